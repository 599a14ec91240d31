"""A statement about sequences at many points at once, in doubles.

A value's last three axes are the point, the row and the column; a number is 1 × 1, and a vector d × 1. Each sum puts
the axis of its index in front. What is undefined, or reads an entry that does not exist, is NaN.
"""

import functools
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bandit_bounds.core.sampler import Floats
from bandit_bounds.evidence.lemmas.balls import ORDERS
from bandit_bounds.evidence.lemmas.layout import Layout, PastLimitError
from bandit_bounds.evidence.prover.formulas import ZERO, minus
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import OVER_AN_INDEX, RELATIONS, Expression, walk
from bandit_bounds.formula.operators import OPERATORS

MOST_NUMBERS = 8_000_000
"""In one array: 64 MB."""
CALL = 1000
"""The work of one NumPy call, where that of one number is 1."""
BLUR = 1e-13

Axes = Mapping[str, Any]
"""The values of each index that is bound, along its own axis."""

_FOLDS: Mapping[str, tuple[Any, float]] = {
    "series": (np.add, 0.0),
    "product": (np.multiply, 1.0),
    "largest": (np.maximum, -math.inf),
    "smallest": (np.minimum, math.inf),
}


@functools.cache
def _blurs() -> Floats:
    rng = np.random.default_rng(0)
    return 1 + BLUR * rng.uniform(0.3, 1, 100_003) * rng.choice((-1, 1), 100_003)


@functools.lru_cache(maxsize=4096)
def names_in(tree: Expression) -> frozenset[str]:
    return frozenset(part.name for part in walk(tree) if part.operator in ("symbol", "element"))


@functools.lru_cache(maxsize=256)
def _magnitude(tree: Expression) -> Expression:
    """What it would come to if nothing cancelled. Against a side of 0, its own size would make every gap alike."""
    if tree.operator in ("+", "-", "min", "max", "*"):
        return functools.reduce(operator.mul if tree.operator == "*" else operator.add, map(_magnitude, tree.operands))
    if tree.operator in ("series", "/"):
        return Expression(tree.operator, (_magnitude(tree.left), *tree.operands[1:]))
    return _magnitude(tree.argument) if tree.operator == "neg" else abs(tree)


def _total(x: Floats) -> Floats:
    return x.sum(axis=(-2, -1), keepdims=True)


def _where_regular(function: Callable[[Any], Any], matrix: Floats, is_regular: Any) -> Floats:
    """LAPACK refuses a whole batch for one bad matrix."""
    return np.where(is_regular, function(np.where(is_regular, matrix, np.eye(matrix.shape[-1]))), np.nan)


def _det(matrix: Floats) -> Floats:
    return np.linalg.det(matrix)[..., None, None]


def least_eigenvalue(matrix: Floats) -> Floats:
    return _where_regular(lambda x: np.linalg.eigvalsh(x)[..., :1, None], matrix, np.isfinite(_total(matrix)))


_OF_ARRAYS: Mapping[str, Callable[..., Floats]] = {
    "scaled": np.multiply,
    "matmul": np.matmul,
    "inner": lambda x, y: _total(x * y),
    "outer": lambda x, y: x * y.mT,
    "transpose": lambda x: x.mT,
    "inverse": lambda x: _where_regular(np.linalg.inv, x, np.abs(_det(x)) > 0),
    "det": _det,
    "trace": lambda x: np.trace(x, axis1=-2, axis2=-1)[..., None, None],
    "norm": lambda x: np.sqrt(_total(x * x)),
}


def along(spans: Mapping[str, range], behind: int = 3) -> dict[str, Any]:
    """An axis for each index, with the first in front."""
    return {
        name: np.arange(span.start, span.stop, dtype=float).reshape(-1, *[1] * (behind + len(spans) - place - 1))
        for place, (name, span) in enumerate(spans.items())
    }


class Meter:
    """Counts work, so that a budget does not depend on how busy the machine is."""

    def __init__(self) -> None:
        self.work = 0
        self.widest = 1


class Batch:
    """With `is_blurred`, each result is off by about BLUR of itself. What that changes shows the rounding error."""

    def __init__(self, layout: Layout, values: Mapping[str, Floats], meter: Meter, *, is_blurred: bool = False) -> None:
        self.layout, self.values, self.meter, self.is_blurred = layout, dict(values), meter, is_blurred
        self.count = max((value.shape[-3] for value in values.values()), default=1)
        self._filled: dict[str, int] = {}
        self._known: dict[Any, tuple[Floats, Axes]] = {}
        self._calls = 0

    def __call__(self, tree: Expression, at: Axes) -> Floats:
        if tree.operator == "number":
            return np.full((1, 1, 1), float(tree.number))
        if tree.operator == "entry":
            return at[tree.name]
        if (key := (tree, *(id(at[name]) for name in tree.unbound))) not in self._known:
            value = self._computed(tree, at)
            self.meter.work += CALL + value.size
            self.meter.widest = max(self.meter.widest, value.size)
            if self.is_blurred and tree.operator not in ("symbol", "element", "floor", "ceil"):
                value = value if names_in(tree) <= self.layout.sizes.keys() else self._blurred(value)
            self._known[key] = value, at  # Holding the axes keeps their ids from being used again.
        return self._known[key][0]

    def _blurred(self, value: Floats) -> Floats:
        self._calls += 1
        factors = _blurs()[self._calls * 101 % 5000 :]
        factors = factors[: value.size] if value.size <= len(factors) else np.resize(factors, value.size)
        return value * factors.reshape(value.shape)

    def _computed(self, tree: Expression, at: Axes) -> Floats:
        match tree.operator:
            case "pi":
                return np.full((1, 1, 1), math.pi)
            case "symbol" | "element":
                return self._element(tree, at)
            case "identity":
                return np.eye(int(self(tree.argument, at).item()))[None]
            case name if name in OVER_AN_INDEX:
                return self._folded(tree, at)
            case name if name not in OPERATORS and name not in _OF_ARRAYS and name != "limit":
                raise NoEnclosureError
        operands = [self(operand, at) for operand in tree.operands]
        if tree.operator == "limit":
            return np.where(operands[1] == 0, operands[2], operands[0])
        if tree.operator in _OF_ARRAYS:
            self.meter.work += (12 if tree.operator in ("inverse", "det") else 1) * (CALL + operands[0].size)
            return _OF_ARRAYS[tree.operator](*operands)
        value = OPERATORS[tree.operator].compute(*operands)
        if tree.operator == "*":
            for factor, other, part in zip(operands, operands[::-1], tree.operands[::-1], strict=True):
                if part.operator == "log":
                    value = np.where((factor == 0) & (other == -math.inf), 0.0, value)
        return value

    def places(self, tree: Expression, at: Axes) -> tuple[Any, ...]:
        """Where an element is in its array, perhaps outside it."""
        spans = self.layout.ranges.get(tree.name, ())
        indices = (np.rint(self(index, at)[..., 0, 0, 0]).astype(int) for index in tree.arguments)
        return tuple(index - span.start for index, span in zip(indices, spans, strict=True))

    def _element(self, tree: Expression, at: Axes) -> Floats:
        places = self.places(tree, at)
        if tree.name in self.layout.region.recurrences:
            self._fill(tree.name, int(places[0].max()))
        array = self.values[tree.name]
        if all(place.min() >= 0 and place.max() < n for place, n in zip(places, array.shape, strict=False)):
            return array[places]
        inside = tuple(np.clip(place, 0, n - 1) for place, n in zip(places, array.shape, strict=False))
        exists = functools.reduce(np.logical_and, map(np.equal, places, inside))
        return np.where(exists[..., None, None, None], array[inside], np.nan)

    def _fill(self, name: str, last: int) -> None:
        recurrence, spans = self.layout.region.recurrences[name], self.layout.ranges[name]
        if name not in self.values:
            shape = (*map(len, spans), self.count, *(*self.layout.shapes[name], 1, 1)[:2])
            self._require_room(math.prod(shape))
            self.values[name], self._filled[name] = np.full(shape, np.nan), 0
        others = along(dict(zip(recurrence.indices[1:], spans[1:], strict=True)))
        while (done := self._filled[name]) <= min(last, len(spans[0]) - 1):
            self._filled[name] += 1
            known, self._known = self._known, {}
            formula = recurrence.initial[done] if done < len(recurrence.initial) else recurrence.rule
            value = self(formula, {recurrence.indices[0]: np.full((1, 1, 1), float(spans[0][done])), **others})
            self.values[name][done], self._known = value, known

    def _require_room(self, numbers: int) -> None:
        self.meter.widest = max(self.meter.widest, numbers)
        if numbers > MOST_NUMBERS:
            raise PastLimitError("the sums are too long to search")

    def _folded(self, tree: Expression, at: Axes) -> Floats:
        (fold, neutral), index = _FOLDS[tree.operator], tree.index.name
        at = {name: at[name] for name in tree.unbound}  # The value is kept, and may be used outside the other sums.
        first, last = (np.rint(self(end, at)).astype(int) for end in tree.ends)
        span = range(first.min(), max(last.max(), first.min()) + 1)
        behind = max((axis.ndim for axis in at.values()), default=3)
        width = max(map(math.prod, self.layout.shapes.values()), default=1)
        outer = math.prod(at[name].size for name in tree.term.unbound - {index})
        self._require_room(len(span) * outer * self.count * width)
        inner = {**at, **along({index: span}, behind)}
        terms, ks = self(tree.term, inner), inner[index]
        terms = np.broadcast_to(terms, np.broadcast_shapes(terms.shape, ks.shape))
        if first.size > 1 and last.size > 1:
            self._require_room(math.prod(np.broadcast_shapes(terms.shape, first.shape, last.shape)))
            terms = np.where((first <= ks) & (ks <= last), terms, neutral)
        self.meter.work += 4 * CALL + terms.size
        if (first.size > 1) == (last.size > 1):
            result = fold.reduce(terms, axis=0)
        else:
            partial = fold.accumulate(terms if first.size == 1 else terms[::-1], axis=0)
            taken = np.maximum(last - first, 0)
            result = np.take_along_axis(partial, taken.reshape((1,) * (partial.ndim - taken.ndim) + taken.shape), 0)[0]
        return np.where(last < first, neutral if math.isfinite(neutral) else np.nan, result)

    def excess(self, relation: Expression, at: Axes) -> tuple[Floats, Floats]:
        """By how much it fails, and the size of its sides."""
        if relation.operator in ("and", "or"):
            shares = (np.divide(*self.excess(part, at)) for part in relation.operands)
            return (np.maximum if relation.operator == "and" else np.fmin)(*shares), np.ones((1, 1, 1))
        if relation.operator not in (*RELATIONS, *ORDERS):
            raise NoEnclosureError
        left, right = (self(side, at) for side in relation.operands)
        difference, size = left - right, _total(np.abs(left) + np.abs(right)) + 1e-300
        if ZERO in relation.operands:
            size = size + _total(np.abs(self(_magnitude(minus(*relation.operands)), at)))
        if relation.operator in ORDERS:
            self.meter.work += 20 * (CALL + difference.size)
            skew = _total(np.abs(difference - difference.mT))
            return np.where(skew > 1e-9 * size, skew, -least_eigenvalue(difference)), size
        if relation.operator == "=":
            return _total(np.abs(difference)), size
        return (difference if relation.operator in "≤<" else -difference), size
