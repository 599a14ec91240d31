"""Both sides of a statement about a law, along one of its numbers, for a figure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bandit_bounds.auditing.prove import Proof
from bandit_bounds.core.errors import InputError
from bandit_bounds.evidence import draws
from bandit_bounds.evidence.optimising import Point, design
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.evidence.prover.search import Search
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import symbol
from bandit_bounds.formula.laws import speaks_of_draws
from bandit_bounds.formula.notation import to_text
from bandit_bounds.reading.statements import read_claim

POINTS, USUAL_LENGTH, LONGEST = 60, 30, 300
TYPICAL_TAIL = 0.02


@dataclass(frozen=True)
class TailCurve:
    variable: str
    is_whole: bool
    held: str
    """The values of the other numbers."""
    names: Sequence[str]
    """Of the exact side and of the bound."""
    rows: Sequence[tuple[float, float, float]]
    """The variable, the exact side and the bound."""
    witness: float | None


def _values(domain: Domain, centre: Fraction) -> Iterator[Fraction]:
    reach = max(abs(centre), Fraction(1, 10))
    if domain.whole:
        first = max(1, float(domain.low))
        spread = np.rint(
            np.geomspace(first, max(first, min(float(domain.high), max(LONGEST, 4 * float(centre)))), POINTS)
        )
    elif domain.is_bounded:
        spread = np.linspace(float(domain.low), float(domain.high), POINTS + 1)
    else:
        spread = np.linspace(
            float(max(domain.low, centre - 2 * reach)), float(min(domain.high, centre + 2 * reach)), POINTS
        )
    return (x for x in sorted({centre, *(Fraction(f"{x:.6g}") for x in spread)}) if x in domain)


def tail_curve(proof: Proof) -> TailCurve:
    """Through the witness, or else through a point at which the exact side is neither trivial nor tiny."""
    claim = read_claim(proof.typed, proof.typed_where) if proof.typed else None
    laws = claim.region.laws if claim else {}
    if not claim or claim.links or not laws or any(law.is_a_class for law in laws.values()):
        raise InputError("a figure of a lemma needs one inequality with E or Pr, a named law, and no --sharpest")
    statement, region = bare(claim.statement), bare_region(claim.region)
    free = sorted((x for x, d in region.domains.items() if d.low != d.high), key=lambda x: not region.domains[x].whole)
    if not free:
        raise InputError("there is no figure to draw: every number is pinned")
    name, domain = free[0], region.domains[free[0]]
    order, admits = 1 if speaks_of_draws(statement.left) else -1, Search(statement, region).admits

    def sides(point: Point) -> Sequence[float]:
        return (draws.sides_at(statement, region, point) or ())[::order] if admits(point) else ()

    def oddness(point: Point) -> float:
        found = sides(point)
        return max(abs(math.log(x / TYPICAL_TAIL)) for x in found) if found and min(found) > 0 else math.inf

    if proof.exact_witness:
        base = {x: Fraction(proof.exact_witness[x]) for x in region.domains}
    else:
        usual = {x: Fraction(USUAL_LENGTH) for x, d in region.domains.items() if d.whole and USUAL_LENGTH in d}
        modest = (x for x in design(region.domains, 40, 0) if all(abs(value) <= LONGEST for value in x.values()))
        tried = ({x: value.limit_denominator(100) for x, value in {**point, **usual}.items()} for point in modest)
        base = min(tried, key=oddness, default={})
    along = _values(domain, base[name]) if base else iter(())
    rows = [(float(x), found[0], found[1]) for x in along if (found := sides({**base, name: x}))]
    if len(rows) < 2:
        raise InputError("there is no figure to draw: the two sides could not be computed along any number")
    held = ", ".join(f"{to_text(symbol(x))} = {float(value):.6g}" for x, value in base.items() if x != name)
    names = [to_text(side) for side in claim.statement.operands[::order]]
    return TailCurve(
        to_text(symbol(name)), domain.whole, held, names, rows, float(base[name]) if proof.witness else None
    )
