"""Stores into arrays, and indices that are arrays themselves."""

from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels.own.sequences import at, size
from bandit_bounds.bandits.kernels.own.values import (
    BOOL,
    FLOAT,
    INT,
    NOTHING,
    Listed,
    Matrix,
    Number,
    Vector,
    as_float,
    case,
    entry,
    inlined,
    jit,
    operation,
    place,
    require,
)
from bandit_bounds.bandits.kernels.own.vectors import EITHER, cast, common_size, copied, each, is_small, nonzero

_array = operation("array")


@inlined
def _store(x: Vector, i: int, value: float) -> None:
    require(not x.is_shared)
    x.data[i] = value if x.kind == FLOAT else cast(x.kind, value)


@inlined
def _stored(value: Number) -> float:
    require(value.kind & FLOAT == FLOAT or abs(as_float(value)) < 2.0**63)
    return value.real


@case("put", Vector, Number, Number)
def _put(x: Vector, i: Number, value: Number) -> None:
    _store(x, place(i, size(x)), _stored(value))


@jit
def _places(x: Vector, chosen: Vector) -> Vector:
    require(chosen.kind == INT or (chosen.kind == BOOL and size(chosen) == size(x)))
    return nonzero(chosen) if chosen.kind == BOOL else copied(chosen)


@case("get", Vector, Vector)
def _get(x: Vector, chosen: Vector) -> Vector:
    places = _places(x, chosen)
    for i in range(size(places)):
        places.data[i] = x.data[place(at(places, i), size(x))]
    return Vector(x.kind, places.data, False)


@case("get", Vector, Listed)
def _(x: Vector, chosen: Listed) -> Vector:
    require(not chosen.is_shared)  # It may be a tuple, which means something else here.
    return _get(x, _array(chosen))


_apart = case("apart", Number)(lambda value: entry(FLOAT, _stored(value)))
case("apart", Vector)(lambda value: copied(value))


@case("put", Vector, Vector, EITHER)
def _(x: Vector, chosen: Vector, values: Any) -> None:
    places, source = _places(x, chosen), _apart(values)
    require(not x.is_shared and _is_apart(x, values) and _is_apart(x, chosen))
    for i in range(common_size(places, source)):
        _store(x, place(at(places, i), size(x)), each(source, i))
    if size(places) == 0 and x.kind != FLOAT:
        require(is_small(values))


_is_apart = case("is_apart", Vector, Number)(lambda x, y: True)


@case("is_apart", Vector, Vector)
def _(x: Vector, y: Vector) -> bool:
    first, second = np.int64(x.data.ctypes.data), np.int64(y.data.ctypes.data)
    return first + 8 * size(x) <= second or second + 8 * size(y) <= first


@case("assign", Vector, EITHER)
def _assign(x: Vector, values: Any) -> Number:
    source = _apart(values)
    require(size(x) > 0)
    for i in range(common_size(x, source)):
        _store(x, i, each(source, i))
    return NOTHING


case("fill", Vector, Number)(lambda x, value: _assign(x, value))


@case("in_place", Vector, Vector)
def _(old: Vector, new: Vector) -> Vector:
    require(new.kind == old.kind and not old.is_shared)
    for i in range(common_size(old, new)):
        old.data[i] = new.data[i]
    return old


case("get", Matrix, Number, Number)(lambda x, i, j: _get(_get(x, i), j))
case("put", Matrix, Number, Number, Number)(lambda x, i, j, value: _put(_get(x, i), j, value))
case("put", Matrix, Number, EITHER)(lambda x, i, values: _assign(_get(x, i), values))
