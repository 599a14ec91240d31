"""Takes the conventions out of a formula: limits, x/0 = ∞, kl, 0 log 0, 0^0, and sums with known ends.

Apart from ceilings and floors, which are never differentiated, what is left is continuous wherever it is defined.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from flint import fmpq

from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, Signs, fraction, minus, term_at, total
from bandit_bounds.evidence.prover.power_sums import enclosing
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, Range, enclose
from bandit_bounds.evidence.prover.terms import HIGHEST_ROOT
from bandit_bounds.formula.expression import RELATIONS, Expression, as_expression, node, rewrite, symbols_in, walk
from bandit_bounds.formula.operators import OPERATORS

INFINITY = as_expression(math.inf)
MOST_TERMS = 500
FIRST_TERMS = 30
"""Of a long sum at a point: these are added up, and the rest is enclosed."""


class SplitError(NotShownError):
    """Which convention applies depends on whether `tree` is zero."""

    def __init__(self, tree: Expression) -> None:
        super().__init__()
        self.tree = tree


def rational(tree: Expression, box: Mapping[str, Range] | None = None) -> Fraction | None:
    """Its value, if that is one known fraction."""
    try:
        low, high = enclose(tree, box or {}, {}) if symbols_in(tree) <= (box or {}).keys() else (None, 0)
    except NoEnclosureError:
        return None
    return fraction(low) if low == high else None


def _without_kinks(tree: Expression, box: Mapping[str, Range]) -> Expression:
    """Each min or max that takes the same operand on all of the box becomes that operand."""

    def taken(part: Expression) -> Expression | None:
        if part.operator in ("min", "max") and len(part.operands) == 2:
            try:
                x, y = (enclose(operand, box, {}) for operand in part.operands)
            except NoEnclosureError:
                return None
            if x.high <= y.low or y.high <= x.low:
                return rewrite(part.operands[(x.high <= y.low) == (part.operator == "max")], taken)
        return None

    return rewrite(tree, taken)


class Conventions:
    """`signs` knows where the formula is read, on a region or a `box`. It raises for what may be undefined there."""

    def __init__(self, signs: Callable[[Expression], Signs], box: Mapping[str, Range] | None = None) -> None:
        self.signs, self.box = signs, box
        self.conventions: list[str] = []

    def __call__(self, tree: Expression) -> Expression:
        match tree.operator, tree.operands:
            case "number" | "symbol" | "pi", _:
                return tree
            case "value", _ if tree == INFINITY:
                return INFINITY
            case "limit", (formula, where, limit):
                if not self._is_zero(self.finite(where)):
                    return self(formula)
                return self._by("a formula is taken at its stated limit where it would divide by 0", self(limit))
            case "quotient", (above, below):
                if not self._is_zero(below := self.finite(below)):
                    return self._combined("/", [self(above), below])
                self.signs(self.finite(above))
                return self._by("x/0 = ∞", INFINITY)
            case "kl", (p, q):
                p, q = self.finite(p), self.finite(q)
                for mass in (p, q, 1 - p, 1 - q):
                    self._require(mass, "≥")
                return self._combined("+", [self._kl_term(p, q), self._kl_term(1 - p, 1 - q)])
            case "series", (_, _, first, last):
                start, end = rational(self.finite(first), self.box), rational(self.finite(last), self.box)
                if start is None or end is None or start % 1 or end % 1:
                    raise NotShownError
                if end - start > MOST_TERMS:
                    return self._long_sum(tree, int(start), int(end))
                return self._written_out(tree, int(start), int(end))
            case operator, operands if operator in OPERATORS:
                return self._combined(operator, [self(operand) for operand in operands])
        raise NotShownError

    def finite(self, tree: Expression) -> Expression:
        if (read := self(tree)) is INFINITY:
            raise NotShownError
        return read

    def relation(self, relation: Expression) -> Expression:
        """Where one side is ∞, the relation becomes one between 0 and 1."""
        if relation.operator not in RELATIONS:
            raise NotShownError
        sides = [self(side) for side in relation.operands]
        if INFINITY in sides:
            self._require_defined(sides)
            sides = [ONE if side is INFINITY else ZERO for side in sides]
            if ZERO not in sides:
                raise NotShownError
        return node(relation.operator, *sides)

    def _written_out(self, series: Expression, first: int, last: int) -> Expression:
        return total([self.finite(term_at(series, t)) for t in range(first, last + 1)])

    def _long_sum(self, series: Expression, first: int, last: int) -> Expression:
        """On a box, a sum of powers becomes a pair of bounds, which can be enclosed but has no normal form."""
        (term, index), start = series.operands[:2], first + FIRST_TERMS
        if self.box is None or start < 1 or any(part.operator == "series" for part in walk(term)):
            raise NotShownError
        tail = {**self.box, index.name: Range(fmpq(start), fmpq(last))}
        if (bounds := enclosing(node("series", _without_kinks(term, tail), index, start, last))) is None:
            raise NotShownError
        return self._written_out(series, first, start - 1) + node("within", *map(self.finite, bounds))

    def _by(self, convention: str, value: Expression) -> Expression:
        self.conventions.append(convention)
        return value

    def _is_zero(self, tree: Expression) -> bool:
        if 0 in (signs := self.signs(tree)) and len(signs) > 1:
            raise SplitError(tree)
        return 0 in signs

    def _require(self, tree: Expression, relation: str) -> None:
        if self.signs(tree) & ({-1} if relation == "≥" else {-1, 0}):
            raise NotShownError(node(relation, tree, 0))

    def _require_defined(self, trees: list[Expression]) -> None:
        for tree in trees:
            if tree is not INFINITY:
                self.signs(tree)

    def _kl_term(self, mass: Expression, other: Expression) -> Expression:
        if self._is_zero(mass):
            return self._by("0 log 0 = 0", ZERO)
        if self._is_zero(other):
            return self._by("kl(p, q) = ∞ where q is 0 or 1 and p is not q", INFINITY)
        return mass * node("log", mass / other)

    def _combined(self, operator: str, parts: list[Expression]) -> Expression:
        if INFINITY in parts:
            return self._with_infinity(operator, parts)
        if operator == "*":
            for factor, other in (parts, parts[::-1]):
                if other.operator == "log" and 0 in self.signs(other.argument) and self._is_zero(factor):
                    self._require(other.argument, "≥")
                    return self._by("0 log 0 = 0", ZERO)
        if operator == "^":
            base, exponent = parts
            is_algebraic = (power := rational(exponent)) and power.denominator <= HIGHEST_ROOT
            if not is_algebraic and self._is_zero(base):
                if self._is_zero(exponent):
                    return self._by("0^0 = 1", ONE)
                self._require(exponent, ">")
                return ZERO
        return minus(*parts) if operator == "-" else node(operator, *parts)

    def _with_infinity(self, operator: str, parts: list[Expression]) -> Expression:
        finite = [part for part in parts if part is not INFINITY]
        self._require_defined(finite)
        if operator == "min" and finite:
            return finite[0] if len(finite) == 1 else node("min", *finite)
        if operator == "/" and parts[0] is not INFINITY:
            return ZERO
        if operator in ("-", "/", "^") and parts[1] is not INFINITY:
            if operator != "-":
                self._require(parts[1], ">")
        elif operator == "*":
            for factor in finite:
                self._require(factor, ">")
        elif operator not in ("+", "min", "max", "abs", "sqrt", "log", "exp"):
            raise NotShownError
        return INFINITY
