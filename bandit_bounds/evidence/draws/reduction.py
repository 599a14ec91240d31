"""Rewrites a formula in many draws as one in a few independent variables, such as the number of ones among them.

Each variable is an entry, so `unbound` tells which parts are random. What does not fit raises NoEnclosureError.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from bandit_bounds.evidence.draws import variables
from bandit_bounds.evidence.draws.spans import CALL, Values
from bandit_bounds.evidence.draws.variables import Continuous, Lattice, Normal, Poisson, Variable
from bandit_bounds.evidence.prover.formulas import ONE, ZERO, fraction
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.arithmetic import entry, sqrt
from bandit_bounds.formula.expression import (
    OVER_AN_INDEX,
    RELATIONS,
    Expression,
    as_expression,
    children,
    node,
    rewrite,
)
from bandit_bounds.formula.laws import OVER_DRAWS, Distribution
from bandit_bounds.formula.sequences import at_indices

DRAW = entry("#")
MOST_UNROLLED, MOST_VALUES = 16, 200
_JOINED_BY = {"series": "+", "product": "*", "largest": "max", "smallest": "min", "some": "or", "every": "and"}

Laws = Mapping[str, Distribution]


@functools.lru_cache(maxsize=8192)
def _elements(tree: Expression) -> frozenset[Expression]:
    if tree.operator in ("element", *OVER_DRAWS):
        return frozenset([tree] if tree.operator == "element" else [])
    return frozenset[Expression]().union(*map(_elements, children(tree)))


def draws_in(tree: Expression, laws: Laws) -> list[Expression]:
    """Those that stand in no E or Pr."""
    return [part for part in _elements(tree) if part.name in laws]


def affine(tree: Expression, name: str) -> tuple[Expression, Expression] | None:
    """(a, b) such that it is a + b x, for the entry of this name."""
    if name not in tree.unbound:
        return tree, ZERO
    if tree.operator == "entry":
        return ZERO, ONE
    if tree.operator not in ("+", "-", "neg", "*", "/"):
        return None
    parts = [pair for operand in tree.operands if (pair := affine(operand, name))]
    if len(parts) < len(tree.operands):
        return None
    if tree.operator in ("+", "-", "neg"):
        return node(tree.operator, *(a for a, _ in parts)), node(tree.operator, *(b for _, b in parts))
    if name not in tree.right.unbound:
        return node(tree.operator, parts[0][0], tree.right), node(tree.operator, parts[0][1], tree.right)
    is_scaled = tree.operator == "*" and name not in tree.left.unbound
    return (tree.left * parts[1][0], tree.left * parts[1][1]) if is_scaled else None


def unrolled(tree: Expression, laws: Laws, values: Values) -> Expression:
    """With each short sum, product, extreme or quantifier over draws written out."""

    def replacement(part: Expression) -> Expression | None:
        if not draws_in(part, laws):
            return part
        if part.operator not in OVER_AN_INDEX:
            return None
        first, last = (values.whole(end, {}) for end in part.ends)
        if last - first >= MOST_UNROLLED or (last < first and part.operator not in ("series", "product")):
            raise NoEnclosureError
        values.spend(8 * CALL * max(last - first + 1, 0))
        terms = [rewrite(at_indices(part.term, {part.index.name: k}), replacement) for k in range(first, last + 1)]
        joined = functools.partial(node, _JOINED_BY[part.operator])
        return functools.reduce(joined, terms) if terms else as_expression(int(part.operator == "product"))

    return rewrite(tree, replacement)


class Reduction:
    """With `time`, sums may end at that entry. Such a sum has no count, and `first` is where it starts."""

    def __init__(self, tree: Expression, laws: Laws, values: Values, time: Expression | None = None) -> None:
        self.laws, self.values, self.time, self.first = laws, values, time, 1
        self.sums: dict[str, tuple[Variable, int | None]] = {}
        """For each variable, the law of a term and how many are added."""
        self._claims: dict[Any, Expression] = {}
        self.tree = rewrite(tree, self._replacement)
        if len(self.sums) > 1 and all(isinstance(law, Normal) and count for law, count in self.sums.values()):
            self._merge_normals()

    @property
    def variables(self) -> dict[str, Variable]:
        return {name: law.summed(count or 1) for name, (law, count) in self.sums.items()}

    def _replacement(self, part: Expression) -> Expression | None:
        if not draws_in(part, self.laws):
            return part
        if part.operator == "element":
            shift, scale, law = variables.standardised(self.laws[part.name], self.values)
            return self._line(shift, ONE, scale, self._variable(part, None, (0, 0), "sum", law, 1))
        if part.operator in ("series", "largest", "smallest"):
            return self._folded(part)
        if part.operator in OVER_AN_INDEX:
            raise NoEnclosureError
        return None

    def _is(self, tree: Expression, number: int) -> bool:
        return not tree.unbound and bool(self.values(tree, {}) == number)

    def _line(self, shift: Expression, count: Expression, scale: Expression, x: Expression) -> Expression:
        """Shift × count + scale × x. An operation that is left out adds no rounding."""
        scaled = x if self._is(scale, 1) else scale * x
        return scaled if self._is(shift, 0) else (shift if count == ONE else shift * count) + scaled

    def _variable(
        self, draw: Expression, index: Any, ends: tuple[int, float], kind: Any, law: Variable, count: int | None
    ) -> Expression:
        """Two different variables may not share a draw."""
        block = tuple(ends if x == index else (self._whole(x),) * 2 for x in draw.arguments)
        if (key := (draw.name, block, kind)) not in self._claims:
            for name, other, _ in self._claims:
                if name == draw.name and all(a <= d and c <= b for (a, b), (c, d) in zip(block, other, strict=True)):
                    raise NoEnclosureError
            self._claims[key] = entry(f"#{len(self._claims)}")
            self.sums[self._claims[key].name] = law, count
        return self._claims[key]

    def _whole(self, tree: Expression) -> int:
        if tree.unbound:
            raise NoEnclosureError
        return self.values.whole(tree, {})

    def _term(self, fold: Expression) -> Expression:
        """With only its own draws left, and with E[f(X_i)] freed of the index."""
        index = fold.index.name

        def replacement(part: Expression) -> Expression | None:
            if index not in part.unbound:
                return rewrite(part, self._replacement)
            if part.operator in OVER_DRAWS:
                draws = draws_in(part.argument, self.laws)
                is_alike = len(draws) == 1 and fold.index in draws[0].arguments
                if is_alike and index not in _with(part.argument, draws[0], ONE).unbound:
                    return at_indices(part, {index: 1})
                return part
            if part.operator in OVER_AN_INDEX and draws_in(part, self.laws):
                raise NoEnclosureError
            return None

        return rewrite(fold.term, replacement)

    def _folded(self, fold: Expression) -> Expression:
        term, index, first = self._term(fold), fold.index, self._whole(fold.ends[0])
        draws = draws_in(term, self.laws)
        if len(draws) > 1 and fold.operator == "series" and term.operator in ("+", "-"):
            halves = (node("series", half, *fold.operands[1:]) for half in term.operands)
            return node(term.operator, *(rewrite(half, self._replacement) for half in halves))
        if not draws:
            return node(fold.operator, term, *fold.operands[1:])
        if len(draws) > 1 or draws[0].arguments.count(index) != 1:
            raise NoEnclosureError
        if fold.ends[1] == self.time and fold.operator == "series":
            self.first, last, count = first, math.inf, None
            length = fold.ends[1] if first == 1 else fold.ends[1] - (first - 1)
        elif (count := (last := self._whole(fold.ends[1])) - first + 1) < 1:
            return node(fold.operator, ZERO, *fold.operands[1:])
        else:
            length = as_expression(count)
        shift, scale, law = variables.standardised(self.laws[draws[0].name], self.values)
        term = _with(term, draws[0], self._line(shift, ONE, scale, DRAW))
        variable = functools.partial(self._variable, draws[0], index, (first, last))
        if fold.operator != "series":
            return self._extreme(fold, term, law, count or 0, variable)
        is_alike, line = index.name not in term.unbound, affine(term, DRAW.name)
        if line and index.name not in line[1].unbound:
            if isinstance(law, Normal) and count:
                total = sqrt(length) * variable("sum", law, 1)
            else:
                total = variable("sum", law, count)
            if is_alike:
                return self._line(line[0], length, line[1], total)
            return node("series", line[0], *fold.operands[1:]) + line[1] * total
        if line and isinstance(law, Normal) and count:
            mean, variance = (node("series", part, *fold.operands[1:]) for part in (line[0], line[1] ** 2))
            return mean + sqrt(variance) * variable(line[1], law, 1)
        if is_alike and isinstance(law, variables.Binomial) and law.top == 1:
            at_0, at_1 = (at_indices(term, {DRAW.name: k}) for k in (0, 1))
            return self._line(at_0, length, at_1 - at_0, variable("sum", law, count))
        if is_alike and isinstance(law, Normal) and term.operator == "^" and self._is(term.right, 2):
            half = variables.Gamma(as_expression(Fraction(1, 2)))
            return 2 * self._slope(term.left) ** 2 * variable("squares", half, count)
        if term.unbound == {DRAW.name} and isinstance(law, Lattice) and not isinstance(law, Poisson):
            least, unit, table = self._tabulated(term, law)
            return self._line(least, length, unit, variable(term, table, count))
        raise NoEnclosureError

    def _slope(self, tree: Expression) -> Expression:
        """Of a multiple of the draw."""
        if not (line := affine(tree, DRAW.name)) or not self._is(line[0], 0):
            raise NoEnclosureError
        return line[1]

    def _tabulated(self, term: Expression, law: Lattice) -> tuple[Expression, Expression, Variable]:
        if law.top > MOST_VALUES:
            raise NoEnclosureError
        exact = [self.values(term, {DRAW.name: k}) for k in range(law.top + 1)]
        if not all(isinstance(value, fmpq) for value in exact):
            raise NoEnclosureError
        gaps = [fraction(value - min(exact)) for value in exact]
        unit = Fraction(math.gcd(*(x.numerator for x in gaps)) or 1, math.lcm(*(x.denominator for x in gaps)))
        if max(gaps) / unit > variables.LONGEST_TABLE:
            raise NoEnclosureError
        masses = [fmpq(0)] * (int(max(gaps) / unit) + 1)
        for k, gap in enumerate(gaps):
            masses[int(gap / unit)] += law.mass(k)
        return as_expression(fraction(min(exact))), as_expression(unit), variables.Table(masses)

    def _extreme(self, fold: Expression, term: Expression, law: Variable, count: int, variable: Any) -> Expression:
        if term.unbound != {DRAW.name} or not isinstance(law, Continuous):
            raise NoEnclosureError
        if isinstance(law, Normal) and term.operator == "abs":
            term, law = abs(self._slope(term.argument)) * DRAW, variables.HalfNormal()
        if not (line := affine(term, DRAW.name)):
            raise NoEnclosureError
        if not ((slope := self.values(line[1], {})) > 0 or slope < 0):
            raise NoEnclosureError
        is_largest = (fold.operator == "largest") == (slope > 0)
        extreme = variables.Extreme(law, count, is_largest=is_largest)
        return self._line(line[0], ONE, line[1], variable((type(law), is_largest), extreme, 1))

    def _merge_normals(self) -> None:
        """If they occur in just one linear combination, that is one normal variable."""
        names, found = list(self.sums), set()

        def replacement(part: Expression) -> Expression | None:
            if not part.unbound:
                return part
            if part.operator in RELATIONS and part.left.unbound and part.right.unbound:
                return rewrite(node(part.operator, part.left - part.right, 0), replacement)
            if (slopes := _slopes(part, names)) is None:
                return None
            found.add(part)
            variance = functools.reduce(Expression.__add__, (slope**2 for slope in slopes))
            return at_indices(part, dict.fromkeys(names, 0)) + sqrt(variance) * entry(names[0])

        merged = rewrite(self.tree, replacement)
        if len(found) == 1:
            self.tree, self.sums = merged, {names[0]: (Normal(), 1)}


def _slopes(tree: Expression, names: Sequence[str]) -> list[Expression] | None:
    slopes = [line[1] for name in names if (line := affine(tree, name)) and not line[1].unbound]
    return slopes if len(slopes) == len(names) else None


def _with(tree: Expression, draw: Expression, value: Expression) -> Expression:
    """A draw inside another E or Pr is not this one."""
    return rewrite(tree, lambda part: value if part == draw else part if part.operator in OVER_DRAWS else None)
