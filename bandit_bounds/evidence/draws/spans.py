"""Interval arithmetic on arrays of doubles, which encloses a formula at many outcomes at once.

NaN stands for a value that may be undefined. NumPy's exp, log and power and SciPy's Φ are trusted to LIBRARY_ERROR.
"""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from bandit_bounds.evidence.lemmas.balls import Balls
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.operators import OPERATORS

ROUNDING, LIBRARY_ERROR, TINY, HUGE = 2.0**-51, 2.0**-46, 1e-300, 1e308
CALL, STEP = 1500, 1200
"""The work of one operation on arrays, and of one in balls, where that of one entry of an array is 1."""


class Span(NamedTuple):
    low: Any
    high: Any


UNKNOWN = Span(np.float64("nan"), np.float64("nan"))
Cells = Mapping[str, Span]
"""The range of each variable, in each of many cells."""


class Values(Balls):
    """Exact values and balls at one point, and a count of the work that was done on arrays there."""

    is_careful = False
    """Whether to spend far more for a narrower ball."""
    array_work = 0

    @property
    def work(self) -> int:
        return self.array_work + STEP * self.steps

    def spend(self, work: float) -> None:
        """Gives up, before the work is done, if it is too much for one point."""
        if self.work + work > (8e8 if self.is_careful else 4e7):
            raise NoEnclosureError
        self.array_work += int(work)

    def settle(self, event: Expression, at: Mapping[str, int]) -> bool | None:
        """An event that doubles cannot decide, such as a tie."""
        self.spend(0)
        try:
            return self.truth(event, at)
        except NoEnclosureError:
            return None


def span_of(value: Any) -> Span:
    ball = arb(value)
    if arb(middle := float(ball)) == ball:
        return Span(np.float64(middle), np.float64(middle))
    return Span(np.nextafter(float(ball.lower()), -math.inf), np.nextafter(float(ball.upper()), math.inf))


def _outward(low: Any, high: Any, error: Any = ROUNDING) -> Span:
    return Span(low - np.abs(low) * error, high + np.abs(high) * error)


def _only(is_defined: Any, x: Span) -> Span:
    return x if np.all(is_defined) else Span(np.where(is_defined, x.low, np.nan), np.where(is_defined, x.high, np.nan))


def _corners(function: Callable[[Any, Any], Any], x: Span, y: Span) -> Span:
    values = [function(a, b) for a in x for b in y]
    return Span(functools.reduce(np.minimum, values), functools.reduce(np.maximum, values))


def _product(x: Span, y: Span) -> Span:
    if x.low.min() >= 0 and y.low.min() >= 0:
        return _outward(x.low * y.low, x.high * y.high)
    return _outward(*_corners(np.multiply, x, y))


def _quotient(x: Span, y: Span) -> Span:
    if x.low.min() >= 0 and y.low.min() > 0:
        low, high = x.low / y.high, x.high / y.low
    else:
        low, high = _only((y.low > 0) | (y.high < 0), _corners(np.divide, x, y))
    # Only equal doubles have the quotient 1, so S/t stays in the domain of kl.
    return Span(low - np.abs(low) * ROUNDING * (low != 1), high + np.abs(high) * ROUNDING * (high != 1))


def _magnitude(x: Span) -> Span:
    return Span(np.maximum(np.maximum(x.low, -x.high), 0), np.maximum(x.high, -x.low))


def _positive(low: Any, high: Any, error: float = LIBRARY_ERROR) -> Span:
    """For a function that may underflow or overflow."""
    with np.errstate(under="ignore"):
        return Span(np.clip(low * (1 - error) - TINY, 0, HUGE), high * (1 + error) + TINY)


def _exp(x: Span) -> Span:
    with np.errstate(under="ignore"):
        return _positive(np.exp(x.low), np.exp(x.high))


def _power(x: Span, y: Span) -> Span:
    if np.ndim(y.low) == 0 and y.low == y.high and y.low % 1 == 0:
        base = x if y.low % 2 else _magnitude(x)
        raised = _outward(base.low ** abs(y.low), base.high ** abs(y.low), LIBRARY_ERROR)
        return _only(x.low <= x.high, raised if y.low >= 0 else _quotient(span_of(1), raised))
    is_defined = ((x.low > 0) & (y.low <= y.high)) | ((x.low == 0) & (y.low > 0))
    return _only(is_defined, _outward(*_corners(np.power, x, y), LIBRARY_ERROR))


def _kl(p: Span, q: Span) -> Span:
    """It is convex, so it is largest at a corner, and it is least where p and q are nearest."""

    def at(a: Any, b: Any, way: int) -> Any:
        terms = [np.where(x == 0, 0.0, x * np.log(x / y)) for x, y in ((a, b), (1 - a, 1 - b))]
        return sum(terms) + way * LIBRARY_ERROR * (1 + np.abs(terms[0]) + np.abs(terms[1]))

    nearest = np.clip(q.low, p.low, p.high)
    low = np.maximum(at(nearest, np.clip(nearest, q.low, q.high), -1), 0)
    high = np.maximum(at(p.low, q.high, 1), at(p.high, q.low, 1))
    return _only((p.low >= 0) & (p.high <= 1) & (q.low > 0) & (q.high < 1), Span(low, high))


def _each_end(name: str) -> Callable[..., Span]:
    return lambda *xs: Span(*(np.asarray(OPERATORS[name].compute(*ends)) for ends in zip(*xs, strict=True)))


_OPERATIONS: Mapping[str, Callable[..., Span]] = {
    "+": lambda x, y: _outward(x.low + y.low, x.high + y.high),
    "-": lambda x, y: _outward(x.low - y.high, x.high - y.low),
    "neg": lambda x: Span(-x.high, -x.low),
    "*": _product,
    "/": _quotient,
    "^": _power,
    "abs": _magnitude,
    "exp": _exp,
    "kl": _kl,
    "sqrt": lambda x: _only(x.low >= 0, _outward(np.sqrt(x.low), np.sqrt(x.high))),
    "log": lambda x: _only(x.low > 0, _outward(np.log(x.low), np.log(x.high), LIBRARY_ERROR)),
    "Phi": lambda x: _positive(*_each_end("Phi")(x), error=100 * LIBRARY_ERROR),
    **{name: _each_end(name) for name in ("min", "max", "floor", "ceil")},
}


def _operate(name: str, operands: list[Span]) -> Span:
    try:
        with np.errstate(all="ignore", under="raise"):
            low, high = _OPERATIONS[name](*operands)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            low, high = _OPERATIONS[name](*operands)
            low, high = low - TINY, high + TINY
    return Span(low, high)


class Spans:
    """Formulas over a set of cells. A part with no variable in it is computed once, in balls."""

    def __init__(self, values: Values, cells: Cells) -> None:
        self.values, self.cells = values, cells
        self.size = max((np.size(span.low) for span in cells.values()), default=1)
        self._known: dict[Expression, Span] = {}

    def __call__(self, tree: Expression) -> Span:
        if tree not in self._known:
            self._known[tree] = self._computed(tree)
        return self._known[tree]

    def _computed(self, tree: Expression) -> Span:
        if not tree.unbound:
            return span_of(self.values(tree, {}))
        if tree.operator == "entry":
            return self.cells[tree.name]
        if tree.operator not in _OPERATIONS:
            return UNKNOWN
        self.values.spend((CALL + self.size) * (8 if tree.operator in ("kl", "^", "Phi") else 1))
        return _operate(tree.operator, [self(operand) for operand in tree.operands])

    def truth(self, event: Expression) -> tuple[Any, Any]:
        """Where it certainly holds, and where it certainly fails."""
        if event.operator == "not":
            return self.truth(event.argument)[::-1]
        if event.operator in ("and", "or"):
            (a, not_a), (b, not_b) = map(self.truth, event.operands)
            return (a & b, not_a | not_b) if event.operator == "and" else (a | b, not_a & not_b)
        if event.operator not in ("≤", "<", "≥", ">", "="):
            raise NoEnclosureError
        x, y = map(self, event.operands[:: -1 if event.operator in "≥>" else 1])
        if event.operator == "=":
            answers = (x.high <= y.low) & (y.high <= x.low), (x.high < y.low) | (y.high < x.low)
        else:
            answers = (x.high < y.low, x.low >= y.high) if event.operator in "<>" else (x.high <= y.low, x.low > y.high)
        is_defined = np.broadcast_to((x.low <= x.high) & (y.low <= y.high), self.size)
        return answers[0] & is_defined, answers[1] & is_defined
