"""A statement about sequences at one exact point. A value is a fraction while it can be, and then a ball.

Every counterexample about sequences rests on this module alone: the search only proposes points.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from bandit_bounds.core.digits import working_bits
from bandit_bounds.evidence.prover.formulas import ALLOWED, Signs, fraction
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, UndefinedError
from bandit_bounds.formula.expression import OVER_AN_INDEX, Expression, walk
from bandit_bounds.formula.operators import OPERATORS
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import elements_in

BITS, MOST_EXACT_BITS = 320, 3000
MOST_STEPS = 1_500_000
"""Operations at one point: a few seconds."""
ORDERS = ("≻", "⪰")
FOLDS = {"series": "+", "product": "*", "largest": "max", "smallest": "min"}

Indices = Mapping[str, int]
Cell = tuple[str, tuple[int, ...]]
"""A name, and a place in its array."""


class MissingEntryError(NoEnclosureError):
    """A sequence has no entry at this index."""


@dataclass(frozen=True)
class Exact:
    """A point. Each name has an array of Fractions, with a sequence's indices first. A number's has no axis."""

    arrays: Mapping[str, Any]
    first_indices: Mapping[str, Sequence[int]] = field(default_factory=dict)

    @staticmethod
    def of(values: Mapping[str, Any], first_indices: Mapping[str, Sequence[int]] | None = None) -> "Exact":
        return Exact({name: np.array(value, dtype=object) for name, value in values.items()}, first_indices or {})

    @property
    def values(self) -> dict[str, Any]:
        def nested(part: Any) -> Any:
            return tuple(map(nested, part)) if isinstance(part, list) else part

        return {name: nested(array.tolist()) for name, array in self.arrays.items()}

    def __getitem__(self, cell: Cell) -> Fraction:
        return self.arrays[cell[0]][cell[1]]

    def but(self, changes: Mapping[Cell, Fraction]) -> "Exact":
        copies = {name: self.arrays[name].copy() for name in {name for name, _ in changes}}
        for (name, place), value in changes.items():
            copies[name][place] = value
        return Exact({**self.arrays, **copies}, self.first_indices)


def _exact(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _tidy(x: Any) -> Any:
    if isinstance(x, fmpq):
        return x if x.height_bits() <= MOST_EXACT_BITS else arb(x)
    if isinstance(x, np.ndarray):
        return np.frompyfunc(_tidy, 1, 1)(x)
    if not (x := arb(x)).is_finite():
        raise NoEnclosureError
    if x.is_exact() and abs((parts := x.man_exp())[1]) < MOST_EXACT_BITS:
        return fmpq(parts[0]) * fmpq(2) ** int(parts[1])
    return x


def _signs(x: Any) -> Signs:
    return frozenset(sign for sign, never in ((-1, x >= 0), (0, x > 0 or x < 0), (1, x <= 0)) if not never)


def _power(x: Any, y: Any) -> Any:
    if x == 0:
        if y < 0:
            raise UndefinedError
        if y == 0 or y > 0:
            return fmpq(int(y == 0))
    if isinstance(y, fmpq) and y.q == 1:
        is_short = isinstance(x, fmpq) and x.height_bits() * abs(y.p) <= MOST_EXACT_BITS
        if is_short or y == 2:  # flint has no power of a ball that holds 0.
            return x ** int(y.p) if is_short else x * x
        return arb(x) ** int(y.p)
    if not x > 0:
        raise NoEnclosureError
    return _operate("sqrt", x) if y == fmpq(1, 2) else arb(x) ** arb(y)


def _operate(name: str, *xs: Any) -> Any:
    x, y = xs[0], xs[-1]
    if name in ("+", "-", "*", "neg", "abs"):
        return _tidy(OPERATORS[name].compute(*xs))
    if (name == "/" and y == 0) or (name == "log" and x <= 0) or (name == "sqrt" and x < 0):
        raise UndefinedError
    if name in ("/", "^"):
        return _tidy(x / y if name == "/" else _power(x, y))
    if all(isinstance(part, fmpq) for part in xs):
        if name in ("min", "max"):
            return min(xs) if name == "min" else max(xs)
        if name in ("floor", "ceil"):
            return fmpq(getattr(x, name)())
        if name == "sqrt" and (root := fmpq(x.p.isqrt(), x.q.isqrt())) ** 2 == x:
            return root
    return _tidy(OPERATORS[name].compute(*map(arb, xs)))


def _flint_matrix(matrix: Any) -> Any:
    return (fmpq_mat if all(isinstance(x, fmpq) for x in matrix.flat) else arb_mat)(matrix.tolist())


def _inverse(matrix: Any) -> Any:
    try:
        return np.array((held := _flint_matrix(matrix)).inv().tolist(), dtype=object)
    except ZeroDivisionError:
        raise UndefinedError if isinstance(held, fmpq_mat) else NoEnclosureError from None


def _is_definite(matrix: Any, *, is_strict: bool) -> bool | None:
    """By elimination. A matrix that is not symmetric is not definite."""
    skew = [_signs(matrix[i, j] - matrix[j, i]) for i in range(len(matrix)) for j in range(i)]
    if any(0 not in signs for signs in skew):
        return False
    while len(matrix):
        pivot, row, rest = matrix[0, 0], matrix[0, 1:], matrix[1:, 1:]
        if pivot < 0 or (pivot == 0 and (is_strict or any(0 not in _signs(x) for x in row))):
            return False
        if not (pivot > 0 or all(x == 0 for x in matrix[0])):
            return None
        matrix = _tidy(rest - np.outer(row, row) / pivot) if pivot > 0 else rest
    return all(signs == {0} for signs in skew) or None


_OF_ARRAYS: Mapping[str, Callable[..., Any]] = {
    "scaled": lambda c, x: x * c,
    "matmul": operator.matmul,
    "inner": lambda x, y: (x * y).sum(),
    "outer": np.outer,
    "transpose": np.transpose,
    "inverse": _inverse,
    "det": lambda matrix: _flint_matrix(matrix).det(),
    "trace": np.trace,
    "norm": lambda x: _operate("sqrt", (x * x).sum()),
}


def as_double(x: Any) -> float:
    with working_bits(BITS):
        return float(arb(x))


class Balls:
    """Raises UndefinedError for what is certainly undefined, and NoEnclosureError for what it cannot compute."""

    def __init__(self, region: Region, point: Exact) -> None:
        self.region, self.point = region, point
        self.steps = 0
        self.conventions: dict[str, None] = {}
        self.read: dict[Cell, None] = {}
        """The numbers, entries, vectors and matrices that were looked at."""
        self._known: dict[Any, Any] = {}

    def __call__(self, tree: Expression, at: Indices) -> Any:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise NoEnclosureError
        match tree.operator:
            case "number":
                return _exact(tree.number)
            case "entry":
                return fmpq(at[tree.name])
            case "pi":
                return arb.pi()
            case "symbol" | "element":
                return self._element(tree.name, tuple(self.whole(index, at) for index in tree.arguments))
            case "identity":
                return np.eye(self.whole(tree.argument, at), dtype=object) * fmpq(1)
            case "limit":
                if 0 in (signs := _signs(self(tree.right, at))) and len(signs) > 1:
                    raise NoEnclosureError
                return self(tree.operands[2 if 0 in signs else 0], at)
            case "*" if self._is_zero_log_zero(tree, at):
                self.conventions["0 log 0 = 0"] = None
                return fmpq(0)
            case name if name in OPERATORS:
                operands = [self(operand, at) for operand in tree.operands]
                if name == "^" and operands[0] == 0 and operands[1] == 0:
                    self.conventions["0^0 = 1"] = None
                return _operate(name, *operands)
            case name if name in OVER_AN_INDEX:
                return self._folded(tree, at)
            case name if name in _OF_ARRAYS:
                if (key := (tree, *(at[entry] for entry in sorted(tree.unbound)))) not in self._known:
                    operands = [self(operand, at) for operand in tree.operands]
                    self.steps += sum(map(np.size, operands))
                    if any(np.ndim(x) == 0 for x in operands[name == "scaled" :]):  # An empty sum has no shape.
                        raise NoEnclosureError
                    self._known[key] = _tidy(_OF_ARRAYS[name](*operands))
                return self._known[key]
        raise NoEnclosureError

    def whole(self, tree: Expression, at: Indices) -> int:
        if tree.operator == "entry":
            return at[tree.name]
        if not isinstance(value := self(tree, at), fmpq) or value.q != 1:
            raise NoEnclosureError
        return int(value.p)

    def _is_zero_log_zero(self, tree: Expression, at: Indices) -> bool:
        return any(
            other.operator == "log" and self(factor, at) == 0 and self(other.argument, at) == 0
            for factor, other in (tree.operands, tree.operands[::-1])
        )

    def _element(self, name: str, indices: tuple[int, ...]) -> Any:
        if name in self.region.recurrences:
            return self._by_recurrence(name, indices)
        if name not in self.point.arrays:
            raise MissingEntryError
        array = self.point.arrays[name]
        place = tuple(k - first for k, first in zip(indices, self.point.first_indices.get(name, ()), strict=True))
        if not all(0 <= k < length for k, length in zip(place, array.shape, strict=False)):
            raise MissingEntryError
        self.read[name, place] = None
        return _exact(array[place]) if len(place) == array.ndim else np.frompyfunc(_exact, 1, 1)(array[place])

    def _by_recurrence(self, name: str, indices: tuple[int, ...]) -> Any:
        """From its start upward, so that the recursion stays shallow. A failure is kept until its value is needed."""
        recurrence, others = self.region.recurrences[name], indices[1:]
        values = self._known.setdefault((name, others), [])
        while (done := len(values)) <= indices[0] - recurrence.start:
            at = dict(zip(recurrence.indices, (recurrence.start + done, *others), strict=True))
            values.append(NoEnclosureError)  # Stands in, should the rule need the value that it defines.
            try:
                values[done] = self(recurrence.initial[done] if done < len(recurrence.initial) else recurrence.rule, at)
            except NoEnclosureError as error:
                values[done] = type(error)
                if self.steps > MOST_STEPS:
                    raise
        value = values[indices[0] - recurrence.start] if indices[0] >= recurrence.start else MissingEntryError
        if isinstance(value, type):
            raise value
        return value

    def _folded(self, tree: Expression, at: Indices) -> Any:
        """The partial results are kept, from the end that does not move."""
        (first, last), index = (self.whole(end, at) for end in tree.ends), tree.index.name
        if last < first:
            if tree.operator in ("largest", "smallest"):
                raise UndefinedError
            return fmpq(int(tree.operator == "product"))
        start, step = (last, -1) if tree.ends[0].unbound else (first, 1)
        outer = (at[entry] for entry in sorted(tree.term.unbound - {index}))
        partial = self._known.setdefault((tree.operator, tree.term, index, start, step, *outer), [])
        while (done := len(partial)) <= last - first:
            term = self(tree.term, {**at, index: start + step * done})
            if len(partial) == done:
                partial.append(_operate(FOLDS[tree.operator], partial[-1], term) if partial else term)
        return partial[last - first]

    def truth(self, condition: Expression, at: Indices) -> bool | None:
        """True or False where that is certain."""
        if condition.operator in ("and", "or"):
            decisive = condition.operator == "or"
            if (first := self.truth(condition.left, at)) is decisive:
                return decisive
            second = self.truth(condition.right, at)
            return second if first is not None or second is decisive else None
        if condition.operator not in (*ALLOWED, *ORDERS):
            raise NoEnclosureError
        difference = self(condition.left, at) - self(condition.right, at)
        if condition.operator in ORDERS:
            return _is_definite(np.atleast_2d(difference), is_strict=condition.operator == "≻")
        allowed, each = ALLOWED[condition.operator], [_signs(x) for x in np.ravel(difference)]
        return False if any(not signs & allowed for signs in each) else all(s <= allowed for s in each) or None

    def instances(self, condition: Expression, at: Indices) -> Iterator[tuple[Expression, Indices]]:
        """A condition at each index at which its elements may exist."""
        if condition.operator != "forall":
            yield condition, at
            return
        for k in self.span(condition):
            yield from self.instances(condition.term, {**at, condition.index.name: k})

    def span(self, forall: Expression) -> range:
        """It ends where an element is missing, if any ever is."""
        firsts, parts = self.point.first_indices, list(elements_in(forall))
        starts = [self.region.recurrences[x.name].start for x in parts if x.name in self.region.recurrences]
        starts += [k for part in parts for k in firsts.get(part.name, ())]
        lag = sum(abs(x.number) for part in parts for x in walk(part) if x.operator == "number")
        farthest = max((k for name in firsts for k in self._stops(name)), default=1) + math.ceil(lag) + 2
        return range(0 if min(starts, default=1) <= 0 else 1, min([*self._own_stops(forall), farthest]) + 1)

    def _stops(self, name: str) -> list[int]:
        """For each index of a free sequence, the first value past its end."""
        firsts = self.point.first_indices.get(name, ())
        return [first + self.point.arrays[name].shape[axis] for axis, first in enumerate(firsts)]

    def _own_stops(self, forall: Expression) -> list[int]:
        """Of the free sequences that have its index as one of theirs."""
        pairs = (zip(part.arguments, self._stops(part.name), strict=False) for part in elements_in(forall))
        return [stop for each in pairs for index, stop in each if index == forall.index]

    def _meets(self, condition: Expression, at: Indices) -> bool | None:
        """None if its elements do not exist. A condition on endlessly many indices is never certain."""
        if condition.operator != "forall":
            if at and condition.operator in ("and", "or") and self._lacks_an_entry(condition, at):
                return None
            try:
                return self.truth(condition, at) is True
            except MissingEntryError:
                return None
            except NoEnclosureError:
                return False
        each = []
        for k in self.span(condition):
            each.append(self._meets(condition.term, {**at, condition.index.name: k}))
            if each[-1] is False:
                return False
        is_endless = each[-1] and not self._own_stops(condition)
        return False if is_endless else any(each) or None

    def _lacks_an_entry(self, condition: Expression, at: Indices) -> bool:
        """In any of its parts, though another may decide it."""
        if condition.operator in ("and", "or"):
            return any(self._lacks_an_entry(part, at) for part in condition.operands)
        return self._meets(condition, at) is None

    def is_inside(self) -> bool:
        domains = {**self.region.domains, **{name: array.domain for name, array in self.region.arrays.items()}}
        for name, domain in domains.items():
            if not all(x in domain and not (domain.whole and x % 1) for x in set(self.point.arrays[name].flat)):
                return False
        met = ((condition, self._meets(condition, {})) for condition in self.region.conditions)
        return all(is_met or (is_met is None and condition.operator == "forall") for condition, is_met in met)

    def judged(self, statement: Expression) -> bool | None:
        """The truth of the statement, or None if that is unsure or the point may lie outside the region."""
        with working_bits(BITS):
            try:
                truth = self.truth(statement, {})
            except UndefinedError:
                if self.is_inside():
                    raise
                return None
            except NoEnclosureError:
                return None
            return truth if truth is not None and self.is_inside() else None

    def sides(self, statement: Expression) -> list[float]:
        """None are given for matrices, or where they cannot be computed."""
        with working_bits(BITS):
            try:
                sides = [self(side, {}) for side in statement.operands]
            except NoEnclosureError:
                return []
            return [] if any(map(np.ndim, sides)) else [as_double(side) for side in sides]

    def residual(self, equation: Expression, at: Indices) -> Fraction | None:
        """The left side less the right, if that is a fraction. A norm is squared, to keep it one."""
        sides = list(equation.operands)
        if any(side.operator == "norm" for side in sides):
            sides = [Expression("inner", x.operands * 2) if x.operator == "norm" else x * x for x in sides]
        with working_bits(BITS):
            try:
                difference = self(sides[0], at) - self(sides[1], at)
            except NoEnclosureError:
                return None
        return fraction(difference) if isinstance(difference, fmpq) else None
