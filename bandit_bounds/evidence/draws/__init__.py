"""Means and chances under the laws that a lemma names, and the search for numbers at which it fails."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.region import Region


def sides_at(statement: Expression, region: Region, point: Mapping[str, Any]) -> tuple[float, float] | None:
    """Quickly, for a figure. A side that is known only within a range is given by one end of it."""
    from bandit_bounds.evidence.draws.refuter import look
    from bandit_bounds.evidence.lemmas.balls import Exact
    from bandit_bounds.evidence.prover.formulas import bare, bare_region

    exact = {name: value if isinstance(value, tuple) else Fraction(str(value)) for name, value in point.items()}
    firsts = {name: (1,) for name, value in point.items() if isinstance(value, tuple)}
    seen = look(bare(statement), bare_region(region), Exact.of(exact, firsts))
    return (seen.sides[0], seen.sides[1]) if seen.sides else None
