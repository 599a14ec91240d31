"""Operations on lists and ranges, and those of Python's own that go through any sequence."""

import math
import sys
from typing import Any

import numpy as np
from numba import types

from bandit_bounds.bandits.kernels.own.scalars import add, truth
from bandit_bounds.bandits.kernels.own.values import (
    EXACT,
    FLOAT,
    INT,
    NONE,
    NOTHING,
    NUMPY,
    UNSET,
    Listed,
    Matrix,
    Number,
    Span,
    Vector,
    as_index,
    boolean,
    case,
    entry,
    inlined,
    integer,
    jit,
    operation,
    place,
    real,
    require,
)

SEQUENCES = Listed, Vector, Span
HOLDERS = Listed, Vector, Matrix
_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)
_eq = operation("eq")

size = case("size", HOLDERS)(lambda x: len(x.data))
case("size", Span)(lambda x: x.length)
at = case("at", Listed, types.Integer)(lambda x, i: x.data[i])
case("at", Vector, types.Integer)(lambda x, i: entry(x.kind, x.data[i]))
case("at", Matrix, types.Integer)(lambda x, i: Vector(x.kind, x.data[i], x.is_shared))
case("at", Span, types.Integer)(lambda x, i: integer(x.start + i * x.step))
case("get", (*SEQUENCES, Matrix), Number)(lambda x, i: at(x, place(i, size(x))))
case("get", types.UniTuple, Number)(lambda x, i: x[place(i, len(x))])
case("unpacked", (types.UniTuple, types.Tuple))(lambda x: x)
case("len", (*SEQUENCES, Matrix))(lambda x: integer(size(x)))
case("truth", (Listed, Span))(lambda x: size(x) > 0)
case("is_none", HOLDERS)(lambda x: boolean(x.kind == NONE, 0))
case("none_like", Vector)(lambda x: Vector(NONE, x.data, False))
case("none_like", Listed)(lambda x: Listed(NONE, x.data, False))
case("bound", Span)(lambda x: x)


@case("bound", (Number, *HOLDERS))
def _(x: Any) -> Any:
    require(x.kind != UNSET)
    return x


@case("present", HOLDERS)
def _(x: Any) -> Any:
    require(x.kind < NONE)
    return x


@case("range", Number, Number, Number)
def _span(start: Number, stop: Number, step: Number) -> Span:
    require(as_index(step) != 0)
    return Span(start.whole, step.whole, max(0, -((as_index(start) - as_index(stop)) // step.whole)))


case("range", Number, Number)(lambda start, stop: _span(start, stop, integer(1)))
case("range", Number)(lambda stop: Span(0, 1, max(0, as_index(stop))))


@case("list")
def new_list() -> Listed:
    data = [NOTHING]
    data.pop()
    return Listed(0, data, False)


@case("list", SEQUENCES)
def listed(x: Any) -> Listed:
    out = new_list()
    for i in range(size(x)):
        out.data.append(at(x, i))
    return out


@inlined
def _own(x: Any) -> Any:
    require(not x.is_shared)
    return x


case("copy", Listed)(lambda x: listed(_own(x)))


@case("append", Listed, Number)
def _(x: Listed, value: Number) -> Number:
    _own(x).data.append(value)
    return NOTHING


@case("with_item", Listed, Number)
def _(x: Listed, value: Number) -> Listed:
    x.data.append(value)
    return x


@case("put", Listed, Number, Number)
def _(x: Listed, i: Number, value: Number) -> None:
    _own(x).data[place(i, size(x))] = value


_pop = case("pop", Listed, Number)(lambda x, i: _own(x).data.pop(place(i, size(x))))
case("pop", Listed)(lambda x: _pop(x, integer(-1)))


@jit
def _find(x: Any, value: Number) -> int:
    require(not math.isnan(value.real))  # Python would find it by identity.
    for i in range(size(x)):
        if truth(_eq(at(x, i), value)):
            return i
    return -1


@case("index", Listed, Number)
def _index(x: Listed, value: Number) -> Number:
    found = _find(x, value)
    require(found >= 0)
    return integer(found)


@case("remove", Listed, Number)
def _(x: Listed, value: Number) -> Number:
    _pop(x, _index(x, value))
    return NOTHING


case("is_in", Number, SEQUENCES)(lambda value, x: boolean(_find(x, value) >= 0, 0))


@case("add", Listed, Listed)
def _(x: Listed, y: Listed) -> Listed:
    return Listed(0, _own(x).data + _own(y).data, False)


@case("mul", Listed, Number)
def _repeated(x: Listed, times: Number) -> Listed:
    require(times.kind == INT and abs(times.real) * (1 + size(x)) < 2**31)
    return Listed(0, _own(x).data * max(0, times.whole), False)


case("mul", Number, Listed)(lambda times, x: _repeated(x, times))
case("in_place", Number, (Number, Vector))(lambda old, new: new)


@case("in_place", Listed, Listed)
def _(old: Listed, new: Listed) -> Listed:
    old.data.clear()
    old.data.extend(new.data)
    return old


@inlined
def _end(end: Number, default: int) -> int:
    return default if end.kind == NONE else as_index(end)


@case("cut", Listed, Number, Number)
def _(x: Listed, start: Number, stop: Number) -> Listed:
    return Listed(0, x.data[_end(start, 0) : _end(stop, size(x))], x.is_shared)


@case("cut", Vector, Number, Number)
def _(x: Vector, start: Number, stop: Number) -> Vector:
    return Vector(x.kind, x.data[_end(start, 0) : _end(stop, size(x))], x.is_shared)


def _extreme(name: str) -> None:
    better = operation(name)

    @case(name, SEQUENCES)
    def _(x: Any) -> Number:
        require(size(x) > 0)
        best = at(x, 0)
        for i in range(1, size(x)):
            best = better(best, at(x, i))
        return best


_extreme("min")
_extreme("max")


@case("sum", SEQUENCES)
def _(x: Any) -> Number:
    """From Python 3.12 on, the rounding errors of Python's own floats are added back at the end."""
    total, lost, is_rounded, are_floats = integer(0), 0.0, False, True
    for i in range(size(x)):
        term, before = at(x, i), total.real
        total = add(total, term)
        are_floats &= term.kind == FLOAT
        if _SUM_IS_COMPENSATED and total.kind == FLOAT:
            large, small = (before, term.real) if abs(before) >= abs(term.real) else (term.real, before)
            error = (large - total.real) + small
            lost, is_rounded = lost + error, is_rounded or error != 0
    if not is_rounded:
        return total
    require(are_floats)
    return real(total.real + lost) if math.isfinite(lost) else total


@case("tolist", Vector)
def _(x: Vector) -> Listed:
    out = new_list()
    for i in range(size(x)):
        value = at(x, i)
        out.data.append(Number(value.kind & ~NUMPY, value.whole, value.real))
    return out


@case("array", (Listed, Span))
def _(x: Any) -> Vector:
    kind, data, are_small = 0, np.empty(size(x)), True
    for i in range(size(x)):
        value = at(x, i)
        kind, data[i] = kind | value.kind & ~NUMPY, value.real
        are_small &= value.kind & FLOAT == FLOAT or abs(value.real) < EXACT
    require(kind <= FLOAT and are_small and size(x) > 0)
    return Vector(kind, data, False)
