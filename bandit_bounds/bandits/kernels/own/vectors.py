"""NumPy's operations. An array holds floats whatever its kind, and its whole numbers stay where floats are exact."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from bandit_bounds.bandits.kernels.own.native import contracted, loop_of, mapped, reduced
from bandit_bounds.bandits.kernels.own.scalars import COMPARISONS, OF_C
from bandit_bounds.bandits.kernels.own.sequences import at, size
from bandit_bounds.bandits.kernels.own.values import (
    BOOL,
    EXACT,
    FLOAT,
    INT,
    NUMPY,
    TEXT,
    Listed,
    Matrix,
    Number,
    Span,
    Spare,
    Vector,
    as_float,
    as_index,
    boolean,
    case,
    entry,
    inlined,
    integer,
    jit,
    operation,
    require,
)

EITHER, _VECTORS = (Number, Vector), (Vector, Spare)
_array, _mul, _truediv = map(operation, ("array", "mul", "truediv"))
_ADD, _DOT = map(loop_of, (np.add, np.vecdot))

# A number stands for a vector of any length.
each = case("each", Number, types.Integer)(lambda x, i: x.real)
case("each", _VECTORS, types.Integer)(lambda x, i: x.data[i])
_raw = case("raw", Number)(lambda x: x.real)
case("raw", Vector)(lambda x: x.data)
common_size = case("common_size", _VECTORS, Number)(lambda x, y: size(x))
case("common_size", Number, _VECTORS)(lambda x, y: size(y))
case("size", Spare)(lambda x: len(x.data))
case("spare", Vector)(lambda x: Spare(x.kind, x.data))
case("spare", (Number, Listed))(lambda x: x)
_room = case("room", EITHER, EITHER, types.Integer)(lambda x, y, length: np.empty(length))
case("room", Spare, (*EITHER, Spare), types.Integer)(lambda x, y, length: x.data)
case("room", EITHER, Spare, types.Integer)(lambda x, y, length: y.data)
case("asarray", EITHER)(lambda x: x)
case("asarray", (Listed, Span))(lambda x: _array(x))


@case("common_size", _VECTORS, _VECTORS)
def _(x: Vector, y: Vector) -> int:
    require(size(x) == size(y))
    return size(x)


@inlined
def _kind_of_both(x: Any, y: Any) -> int:
    kind = (x.kind | y.kind) & ~NUMPY
    require(kind < TEXT)
    if kind == INT:
        require(is_small(x) and is_small(y))
    return kind


is_small = case("is_small", Number)(lambda x: abs(x.real) < EXACT)
case("is_small", _VECTORS)(lambda x: True)


@jit
def cast(kind: int, value: float) -> float:
    if kind == BOOL:
        return 1.0 if value != 0 else 0.0
    require(abs(value) < EXACT)
    return float(int(value))


@jit
def _cast_all(kind: int, data: Any) -> None:
    for i in range(len(data)):
        data[i] = cast(kind, data[i])


@inlined
def vector(kind: int, data: Any) -> Vector:
    if kind != FLOAT:
        _cast_all(kind, data)
    return Vector(kind, data, False)


def _on_vectors(name: str, function: Callable[..., Any]) -> None:
    for operands in (_VECTORS, (Number, *_VECTORS)), (Number, _VECTORS):
        case(name, *operands)(function)


def _entrywise(name: str, function: Callable[[Any, Any], Any], allowed: tuple[int, ...], result: int = -1) -> None:
    """For the operations that IEEE 754 fixes. `allowed` are the kinds that it takes, and gives if no `result` is."""

    def apply(x: Any, y: Any) -> Vector:
        kind, out = _kind_of_both(x, y), _room(x, y, common_size(x, y))
        require(kind in allowed)
        for i in range(len(out)):
            out[i] = function(each(x, i), each(y, i))
        return vector(kind, out) if result < 0 else Vector(result, out, False)

    _on_vectors(name, apply)


def _binary(name: str, ufunc: Any, least: int) -> None:
    """By NumPy's own loop. `least` is the lowest kind for which its floats give the same values."""
    loop = loop_of(ufunc)

    def apply(x: Any, y: Any) -> Vector:
        kind, out = _kind_of_both(x, y), np.empty(common_size(x, y))
        require(kind >= least)
        mapped(loop, (_raw(x), _raw(y)), out, len(out))
        return vector(kind, out)

    _on_vectors(name, apply)

    @case(f"np_{ufunc.__name__}", Number, Number)
    def _(x: Number, y: Number) -> Number:
        kind = _kind_of_both(x, y)
        require(kind >= least)
        return entry(kind, mapped(loop, (x.real, y.real), 0.0, 1))


def _whole_division(name: str) -> None:
    one = operation(name)

    @case(name, Vector, Number)
    def _(x: Vector, y: Number) -> Vector:
        kind, out = _kind_of_both(x, y), np.empty(size(x))
        require(kind != BOOL)
        for i in range(len(out)):
            out[i] = one(at(x, i), y).real
        return Vector(kind, out, False)


def _unary(ufunc: Any) -> None:
    loop = loop_of(ufunc)

    @case(f"np_{ufunc.__name__}", Number)
    def _(x: Number) -> Number:
        # NumPy takes a bool as a float16, and a Python number past 64 bits as an object.
        require(x.kind & FLOAT == FLOAT or (x.kind & INT == INT and abs(x.real) < 2.0**63))
        return Number(FLOAT | NUMPY, 0, mapped(loop, (x.real,), 0.0, 1))

    @case(f"np_{ufunc.__name__}", Vector)
    def _(x: Vector) -> Vector:
        require(x.kind != BOOL)
        out = np.empty(size(x))
        mapped(loop, (x.data,), out, len(out))
        return Vector(FLOAT, out, False)


def _simple(name: str, function: Callable[[Any], Any], allowed: tuple[int, ...], result: int = -1) -> None:
    one = inlined(lambda value: function(value))

    @case(name, Vector)
    def _(x: Vector) -> Vector:
        require(x.kind in allowed)
        out = np.empty(size(x))
        for i in range(len(out)):
            out[i] = one(x.data[i])
        return vector(x.kind if result < 0 else result, out)

    if name.startswith("np_"):

        @case(name, Number)
        def _(x: Number) -> Number:
            kind = _kind_of_both(x, x)
            require(kind in allowed)
            return entry(kind if result < 0 else result, np.float64(one(x.real)))


def _extreme(name: str, ufunc: Any, beats: Callable[[Any, Any], Any]) -> None:
    loop = loop_of(ufunc)

    @case(f"np_arg{name}", Vector)
    def where(x: Vector) -> Number:
        require(size(x) > 0)
        best = 0
        for i in range(size(x)):
            if math.isnan(x.data[i]):
                return entry(INT, float(i))
            if beats(x.data[i], x.data[best]):
                best = i
        return entry(INT, float(best))

    @case(f"np_{name}", Vector)
    def _(x: Vector) -> Number:
        require(size(x) > 0)
        return entry(x.kind, reduced(loop, x.data[0], x.data[1:], size(x) - 1))


_ALL, _NUMERIC = (BOOL, INT, FLOAT), (INT, FLOAT)
_entrywise("add", operator.add, _ALL)
_entrywise("mul", operator.mul, _ALL)
_entrywise("sub", operator.sub, _NUMERIC)
_entrywise("truediv", operator.truediv, _ALL, FLOAT)
for _function in COMPARISONS:
    _entrywise(_function.__name__, _function, _ALL, BOOL)
_entrywise("and_", operator.mul, (BOOL,), BOOL)  # A bool is held as the float 0 or 1.
_entrywise("or_", max, (BOOL,), BOOL)
_entrywise("xor", operator.ne, (BOOL,), BOOL)
_binary("np_maximum", np.maximum, BOOL)
_binary("np_minimum", np.minimum, BOOL)
_binary("np_power", np.power, FLOAT)
_whole_division("floordiv")
_whole_division("mod")
for _name in OF_C:
    _unary(getattr(np, _name))
_simple("neg", operator.neg, _NUMERIC)
_simple("invert", operator.not_, (BOOL,))
_simple("abs", abs, _ALL)
_simple("np_absolute", abs, _ALL)
for _ufunc in np.floor, np.ceil:
    _simple(f"np_{_ufunc.__name__}", _ufunc, (FLOAT,))
for _test in np.isnan, np.isinf, np.isfinite:
    _simple(f"np_{_test.__name__}", _test, _ALL, BOOL)
_extreme("max", np.maximum, operator.gt)
_extreme("min", np.minimum, operator.lt)

_power, _sqrt, _pow = map(operation, ("np_power", "np_sqrt", "pow"))


@jit
def _whole_powers(x: Any, y: Any) -> Vector:
    require(_kind_of_both(x, y) == INT)
    out = np.empty(common_size(x, y))
    for i in range(len(out)):
        out[i] = _pow(entry(INT, each(x, i)), entry(INT, each(y, i))).real
    return Vector(INT, out, False)


@case("pow", EITHER, Vector)
def _(x: Any, y: Vector) -> Vector:
    require(size(y) > 1)  # NumPy may take a lone exponent for a scalar.
    return _power(x, y) if _kind_of_both(x, y) == FLOAT else _whole_powers(x, y)


@case("pow", Vector, Number)
def _(x: Vector, y: Number) -> Vector:
    """NumPy has short cuts for these exponents."""
    require(x.kind != BOOL)
    if _kind_of_both(x, y) != FLOAT:
        return _whole_powers(x, y)
    if x.kind == FLOAT and y.real == 2:
        return _mul(x, x)
    if x.kind == FLOAT and y.real == 0.5:
        return _sqrt(x)
    if x.kind == FLOAT and y.real == -1:
        return _truediv(integer(1), x)
    return _power(x, y)


case("np_square", Vector)(lambda x: _pow(x, integer(2)))


@jit
def _require_exact_sums(x: Vector) -> None:
    total = 0.0
    for value in x.data:
        total += abs(value)
    require(total < EXACT)


@case("np_sum", Vector)
def _sum(x: Vector) -> Number:
    if x.kind != FLOAT:
        _require_exact_sums(x)
    return entry(x.kind | INT, reduced(_ADD, 0.0, x.data, size(x)))


case("np_mean", Vector)(lambda x: _truediv(_sum(x), integer(size(x))))


@case("np_cumsum", Vector)
def _(x: Vector) -> Vector:
    out = np.empty(size(x))
    for i in range(len(out)):
        out[i] = out[i - 1] + x.data[i] if i else x.data[i]
    return vector(x.kind | INT, out)


@case("np_dot", Vector, Vector)
def _(x: Vector, y: Vector) -> Number:
    require(_kind_of_both(x, y) == FLOAT and common_size(x, y) > 1)
    return entry(FLOAT, contracted(_DOT, x.data, y.data, size(x)))


@case("np_flatnonzero", Vector)
def nonzero(x: Vector) -> Vector:
    out, count = np.empty(size(x)), 0
    for i in range(size(x)):
        out[count] = i
        count += x.data[i] != 0
    return Vector(INT, out[:count], False)


for _name in "np_where", "np_nonzero":
    case(_name, Vector)(lambda x: (nonzero(x),))
case("np_any", Vector)(lambda x: boolean(size(nonzero(x)) > 0, np.int64(NUMPY)))
case("np_all", Vector)(lambda x: boolean(size(nonzero(x)) == size(x), np.int64(NUMPY)))
case("shape", Vector)(lambda x: (integer(size(x)),))
case("shape", Matrix)(lambda x: (integer(size(x)), integer(x.data.shape[1])))
case("np_size", Vector)(lambda x: integer(size(x)))


@case("np_where", Vector, EITHER, EITHER)
def _(mask: Vector, x: Any, y: Any) -> Vector:
    require(common_size(mask, x) == common_size(mask, y))
    out = np.empty(size(mask))
    for i in range(len(out)):
        out[i] = each(x, i) if mask.data[i] != 0 else each(y, i)
    require((x.kind & FLOAT == FLOAT or is_small(x)) and (y.kind & FLOAT == FLOAT or is_small(y)))
    return Vector(_kind_of_both(x, y), out, False)


@inlined
def _clipped(value: float, low: Number, high: Number) -> float:
    # The sign of a zero that meets a zero depends on NumPy's version.
    require(low.real <= high.real)
    for end in (low.real, high.real):
        require(value != end or math.copysign(1, value) == math.copysign(1, end))
    return low.real if value < low.real else high.real if value > high.real else value


@case("np_clip", Number, Number, Number)
def _(x: Number, low: Number, high: Number) -> Number:
    return entry(_kind_of_both(x, x) | _kind_of_both(low, high), _clipped(x.real, low, high))


@case("np_clip", Vector, Number, Number)
def _(x: Vector, low: Number, high: Number) -> Vector:
    out = np.empty(size(x))
    for i in range(len(out)):
        out[i] = _clipped(x.data[i], low, high)
    return vector(_kind_of_both(x, low) | _kind_of_both(x, high), out)


@case("np_searchsorted", Vector, Number, Number)
def _(x: Vector, value: Number, is_right: Number) -> Number:
    """In an array that is out of order, the answer depends on the path of NumPy's search."""
    count, is_sorted = 0, is_small(value)
    for i in range(size(x)):
        is_sorted &= x.data[max(i - 1, 0)] <= x.data[i]
        count += x.data[i] <= as_float(value) if is_right.whole else x.data[i] < as_float(value)
    require(is_sorted)
    return entry(INT, float(count))


@case("astype", Vector, Number)
def _astype(x: Vector, kind: Number) -> Vector:
    return vector(kind.whole, x.data.copy())


copied = case("copy", Vector)(lambda x: Vector(x.kind, x.data.copy(), False))
case("np_array", Vector, Number)(lambda x, kind: copied(x) if kind.whole < 0 else _astype(x, kind))
case("np_asarray", Vector, Number)(lambda x, kind: x if kind.whole in (-1, x.kind) else _astype(x, kind))
_range = operation("range")
case("np_arange", Number)(lambda stop: _array(_range(stop)))
case("np_arange", Number, Number)(lambda start, stop: _array(_range(start, stop)))


@case("np_full", Number, Number, Number)
def _full(length: Number, value: Number, kind: Number) -> Vector:
    own = _kind_of_both(value, value)
    return vector(own if kind.whole < 0 else kind.whole, np.full(as_index(length), value.real))


def _constant(name: str, value: int) -> None:
    case(name, Number, Number)(lambda length, kind: _full(length, entry(FLOAT, float(value)), kind))
    case(f"{name}_like", Vector, Number)(lambda x, kind: _full(integer(size(x)), entry(x.kind, float(value)), kind))


_constant("np_zeros", 0)
_constant("np_ones", 1)
