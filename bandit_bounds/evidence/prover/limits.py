"""The limit of a formula as one variable goes to an infinity and the others stay as they are."""

from fractions import Fraction
from typing import NamedTuple

from bandit_bounds.evidence.prover.context import Context
from bandit_bounds.evidence.prover.conventions import rational
from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, Signs
from bandit_bounds.formula.expression import Expression, as_expression, node, symbols_in


class Leading(NamedTuple):
    """The formula is (size + o(1)) |x|^order. The size may be 0."""

    size: Expression
    order: Fraction = Fraction(0)


_FAST_DECAY = Leading(ZERO, Fraction(-100))
_SLOW_GROWTH = Leading(ZERO, Fraction(1, 100))


class Limit:
    """`others` is the region of the other variables, and `way` is 1 for ∞ and −1 for −∞.

    It is for a formula that is defined all the way there, and raises NotShownError where leading terms do not tell.
    """

    def __init__(self, name: str, way: int, others: Context) -> None:
        self.name, self.way, self.others = name, way, others

    def __call__(self, tree: Expression) -> Expression:
        return self._finite(self._leading(tree))

    def _finite(self, x: Leading) -> Expression:
        if x.order > 0:
            raise NotShownError
        return ZERO if x.order else x.size

    def _signs(self, x: Leading) -> Signs:
        return self.others.signs(self.others.term(x.size))

    def _leading(self, tree: Expression) -> Leading:
        if self.name not in symbols_in(tree):
            return Leading(tree)
        match tree.operator, tree.operands:
            case "symbol", _:
                return Leading(as_expression(self.way), Fraction(1))
            case "neg", (operand,):
                x = self._leading(operand)
                return Leading(-x.size, x.order)
            case "+" | "-", (first, second):
                both = self._leading(first), self._leading(second)
                order = max(x.order for x in both)
                return Leading(node(tree.operator, *(x.size if x.order == order else ZERO for x in both)), order)
            case "*" | "/", (first, second):
                x, y = self._leading(first), self._raised(second, Fraction(1 if tree.operator == "*" else -1))
                return Leading(x.size * y.size, x.order + y.order)
            case "sqrt", (base,):
                return self._raised(base, Fraction(1, 2))
            case "^", (base, exponent) if power := rational(exponent):
                return self._raised(base, power)
            case "log", (operand,) if self._signs(x := self._leading(operand)) == {1}:
                return _SLOW_GROWTH if x.order else Leading(node("log", x.size))
            case "exp" | "Phi", (operand,):
                x = self._leading(operand)
                if x.order > 0 and self._signs(x) == {-1}:
                    return _FAST_DECAY
                if x.order > 0 and self._signs(x) == {1} and tree.operator == "Phi":
                    return Leading(ONE)
                return Leading(node(tree.operator, self._finite(x)))
        raise NotShownError

    def _raised(self, base: Expression, power: Fraction) -> Leading:
        if power == 1:
            return self._leading(base)
        if base.operator == "exp":
            return self._leading(node("exp", power * base.argument))
        if base.operator == "*" and power == -1:
            return self._leading(1 / base.left / base.right)
        x = self._leading(base)
        self.others.term(size := x.size**power)  # Raises unless it is defined.
        return Leading(size, x.order * power)
