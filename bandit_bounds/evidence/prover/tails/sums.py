"""A formula that is a number plus weighted sums of draws, with one sum for each random name."""

from collections.abc import Mapping
from dataclasses import dataclass

from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, total
from bandit_bounds.evidence.prover.sequences.indices import term_at
from bandit_bounds.evidence.prover.tails.draws import Draw
from bandit_bounds.evidence.prover.tails.known import Known, times
from bandit_bounds.formula.expression import Expression, node

Laws = Mapping[str, Draw]


@dataclass(frozen=True)
class Part:
    atom: Expression
    """An element or a series."""
    draw: Draw
    mean: Expression
    squares: Expression
    """The sum of the squares of the weights."""
    weight: Expression | None
    """If every draw has the same."""
    count: Expression


@dataclass(frozen=True)
class Sum:
    """It is defined for every outcome."""

    parts: tuple[Part, ...]
    mean: Expression

    @property
    def proxy(self) -> Expression:
        return total([times(part.squares, part.draw.subgaussian[0]) for part in self.parts])

    @property
    def why_subgaussian(self) -> str:
        return " and ".join(dict.fromkeys(part.draw.subgaussian[1] for part in self.parts))

    @property
    def variance(self) -> Expression:
        """An upper bound. A martingale's differences are uncorrelated, like independent draws."""
        variances = [times(part.squares, part.draw.variance) for part in self.parts if part.draw.variance is not None]
        if len(variances) < len(self.parts):
            raise NotShownError
        return total(variances)

    def plain(self, known: Known) -> tuple[Part, int, Expression]:
        """Its one part, with the sign and the size of the weight that all of its draws have."""
        part = self.parts[0]
        if len(self.parts) > 1 or part.weight is None:
            raise NotShownError
        way = known.sign(part.weight)
        return part, way, part.weight if way > 0 else -part.weight


def _of_element(atom: Expression, size: Expression, known: Known, laws: Laws) -> Part:
    for index in atom.arguments:
        known.whole(index)
    draw = laws[atom.name]
    return Part(atom, draw, size * draw.copies * draw.mean, size**2 * draw.copies, size, draw.copies)


def _of_series(atom: Expression, size: Expression, known: Known, laws: Laws) -> Part:
    weight, x, rest = known.line(atom.term)
    if x.operator != "element" or x.name not in laws or x.arguments.count(atom.index) != 1:
        raise NotShownError
    draw, terms = laws[x.name], known.count(*atom.ends)
    if draw.family == "martingale" and len(x.arguments) > 1:
        raise NotShownError
    for index in x.arguments:
        if index != atom.index:
            known.whole(index)

    def added(term: Expression) -> Expression:
        if atom.index.name not in term.unbound:
            return terms * known.finite(term)
        inside, series = known.given(), node("series", term, *atom.operands[1:])
        is_zero = inside.simple(term_at(series, inside.index(atom.index.name, *atom.ends))) == ZERO
        return ZERO if is_zero else known.finite(series)

    squares, each = added(weight**2), times(draw.copies, draw.mean)
    mean = added(weight * each + rest)
    if mean != ZERO and weight.unbound:
        mean = each * added(weight) + added(rest)
    common = None if weight.unbound else known.simple(size * weight)
    return Part(atom, draw, size * mean, size**2 * draw.copies * squares, common, times(terms, draw.copies))


def sum_of(tree: Expression, known: Known, laws: Laws) -> Sum:
    monomials = known.monomials(tree)
    rest, parts = known.finite(monomials.pop((), ZERO)), []
    for key, size in monomials.items():
        if len(key) > 1 or key[0].operator not in ("element", "series"):
            raise NotShownError
        read = _of_element if key[0].operator == "element" else _of_series
        parts.append(read(key[0], ONE if size == ONE else known.simple(size), known, laws))
    if not parts or len({id(part.draw) for part in parts}) < len(parts):  # Two sums may share draws.
        raise NotShownError
    return Sum(tuple(parts), known.simple(total([rest, *(part.mean for part in parts)])))
