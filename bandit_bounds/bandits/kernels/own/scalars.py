"""Operations on single numbers, Python's and NumPy's."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels.own.native import of_c
from bandit_bounds.bandits.kernels.own.values import (
    BOOL,
    EXACT,
    FLOAT,
    INT,
    LARGEST,
    NONE,
    NUMPY,
    TEXT,
    Number,
    as_float,
    as_index,
    boolean,
    case,
    inlined,
    integer,
    jit,
    operation,
    real,
    require,
)

COMPARISONS = operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne
OF_C = "exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "tanh", "sin", "cos"
_pow, _fma = of_c("pow", 2), of_c("fma", 3)


@jit
def _low_bits(whole: float) -> int:
    rest = whole - np.rint(whole / 2.0**64) * 2.0**64
    return int(-rest if rest == 2.0**63 else rest)


@jit
def _excess(low_bits: int, near: float) -> float:
    """By how much a whole number passes a float that is near it. Below LARGEST that is under 2^53, and so exact."""
    return float(np.int64(np.uint64(low_bits) - np.uint64(_low_bits(near))))


@jit
def _large(kind: int, low_bits: int, near: float) -> Number:
    require(abs(near) < LARGEST and not kind & NUMPY)
    return Number(INT, low_bits, near + _excess(low_bits, near))


@inlined
def _kind_of_both(a: Number, b: Number) -> int:
    kind = a.kind | b.kind
    require(kind < TEXT)
    return kind


@inlined
def _are_small(a: Number, b: Number) -> bool:
    return (abs(a.real) < EXACT) & (abs(b.real) < EXACT)


def _ring(function: Callable[[Any, Any], Any]) -> Any:
    is_difference = function is operator.sub

    def apply(a: Number, b: Number) -> Number:
        kind, near = _kind_of_both(a, b), function(a.real, b.real)
        if kind & FLOAT == FLOAT:
            return Number(kind, 0, near)
        if kind == BOOL | NUMPY:
            require(not is_difference)
            return boolean(near != 0, kind)
        low_bits = np.int64(function(np.uint64(a.whole), np.uint64(b.whole)))
        if _are_small(a, b) & (abs(near) < EXACT):
            return Number(kind | INT, low_bits, float(low_bits))
        return _large(kind, low_bits, near)

    return case(function.__name__, Number, Number)(apply)


add, sub, mul = map(_ring, (operator.add, operator.sub, operator.mul))


@jit
def _large_quotient(a: Number, b: Number) -> float:
    """Python rounds the exact quotient of whole numbers once. Some 100 bits of it nearly always settle that."""
    first = a.real / b.real
    rest = (_fma(-first, b.real, a.real) + _excess(a.whole, a.real) - first * _excess(b.whole, b.real)) / b.real
    doubt = abs(first) * 2.0**-96
    require(first + (rest - doubt) == first + (rest + doubt))
    return first + rest if first else first


@case("truediv", Number, Number)
def truediv(a: Number, b: Number) -> Number:
    kind = _kind_of_both(a, b)
    require((b.real != 0) | (kind >= NUMPY))
    if kind & FLOAT == FLOAT or _are_small(a, b):
        return Number(kind | FLOAT, 0, a.real / b.real)
    require(kind < NUMPY)
    return real(_large_quotient(a, b))


def _division(function: Callable[[Any, Any], Any]) -> None:
    @case(function.__name__, Number, Number)
    def _(a: Number, b: Number) -> Number:
        kind = _kind_of_both(a, b)
        require(b.real != 0 and kind != BOOL | NUMPY)
        if kind & FLOAT == FLOAT:
            require(math.isfinite(a.real / b.real) and math.isfinite(b.real))
            return Number(kind, 0, function(a.real, b.real))
        require(max(abs(a.real), abs(b.real)) < (EXACT if kind & NUMPY else 2.0**63))
        whole = function(a.whole, b.whole)
        return Number(kind | INT, whole, float(whole))


@jit
def _whole_power(base: Number, exponent: int) -> Number:
    power = Number(base.kind | INT, 1, 1.0)
    while exponent:
        if exponent & 1:
            power = mul(power, base)
        exponent >>= 1
        if exponent:
            base = mul(base, base)
    return power


@case("pow", Number, Number)
def _(a: Number, b: Number) -> Number:
    kind = _kind_of_both(a, b)
    if kind & FLOAT == FLOAT or (b.real < 0 and kind < NUMPY):
        power = _pow(a.real, b.real)
        require(kind >= NUMPY or math.isfinite(power))  # Python raises, or gives a complex number.
        return Number(kind | FLOAT, 0, power)
    require(0 <= b.real < EXACT and kind != BOOL | NUMPY and (kind < NUMPY or abs(a.real) < EXACT))
    return _whole_power(Number(kind | INT, a.whole, a.real), b.whole)


@case("lshift", Number, Number)
def _(a: Number, b: Number) -> Number:
    require(a.kind & ~NUMPY == INT and as_index(b) >= 0)
    return mul(a, _whole_power(Number(b.kind, 2, 2.0), b.whole))


@case("rshift", Number, Number)
def _(a: Number, b: Number) -> Number:
    require(0 <= as_index(b) < 64)
    whole = as_index(a) >> b.whole
    return Number(a.kind | b.kind, whole, float(whole))


def _bitwise(function: Callable[[Any, Any], Any]) -> None:
    @case(function.__name__, Number, Number)
    def _(a: Number, b: Number) -> Number:
        kind, whole = _kind_of_both(a, b), function(a.whole, b.whole)
        require(kind & FLOAT != FLOAT and _are_small(a, b) and abs(whole) < EXACT)
        return Number(kind, whole, float(whole))


@jit
def _large_difference(a: Number, b: Number) -> float:
    """Of two numbers that have the same nearest float."""
    left = 0.0 if a.kind & FLOAT == FLOAT else _excess(a.whole, a.real)
    right = 0.0 if b.kind & FLOAT == FLOAT else _excess(b.whole, b.real)
    require(left == right or (a.kind | b.kind) < NUMPY)  # NumPy would round first.
    return left - right


def _comparison(function: Callable[[Any, Any], Any]) -> None:
    is_order = function not in (operator.eq, operator.ne)

    @case(function.__name__, Number, Number)
    def _(a: Number, b: Number) -> Number:
        kind = a.kind | b.kind
        if kind >= TEXT:
            require(not is_order and not kind & NUMPY)
            return boolean(function(np.int64(a.kind != b.kind or a.whole != b.whole), 0), 0)
        if kind & ~FLOAT and kind & FLOAT != FLOAT:
            require(_are_small(a, b))
        if a.real == b.real and abs(a.real) >= EXACT:
            return boolean(function(_large_difference(a, b), 0.0), kind & NUMPY)
        return boolean(function(a.real, b.real), kind & NUMPY)


@case("neg", Number)
def neg(a: Number) -> Number:
    if a.kind & FLOAT == FLOAT:
        return Number(a.kind, 0, -a.real)
    require(a.kind != BOOL | NUMPY)
    return sub(integer(0), a)


@case("abs", Number)
def _(a: Number) -> Number:
    if as_float(a) < 0:
        return neg(a)
    return Number(INT if a.kind == BOOL else a.kind, a.whole, abs(a.real))


@case("invert", Number)
def _(a: Number) -> Number:
    if a.kind == BOOL | NUMPY:
        return boolean(a.whole == 0, a.kind)
    require(a.kind & ~NUMPY == INT)
    return sub(integer(-1), a)


@case("truth", Number)
def truth(a: Number) -> bool:
    require(a.kind != TEXT)
    return a.real != 0


def _rounding(name: str, function: Callable[[Any], Any]) -> None:
    takes_bool = name == "int"

    @case(name, Number)
    def _(a: Number) -> Number:
        whole = function(as_float(a))
        if a.kind & FLOAT != FLOAT:
            require(a.kind != BOOL | NUMPY or takes_bool)
            return Number(INT, a.whole, a.real)
        require(abs(whole) < LARGEST)
        return Number(INT, _low_bits(whole), whole + 0.0)


def _of_math(name: str) -> None:
    function = of_c(name)

    @case(f"math_{name}", Number)
    def _(a: Number) -> Number:
        value = function(as_float(a))
        require(math.isfinite(value) or value == a.real)  # Otherwise `math` raises.
        return real(value)


def _test(function: Callable[[Any], Any]) -> None:
    case(f"math_{function.__name__}", Number)(lambda a: boolean(function(as_float(a)), 0))


@case("math_pow", Number, Number)
def _(a: Number, b: Number) -> Number:
    power = _pow(as_float(a), as_float(b))
    require(math.isfinite(power))
    return real(power)


for _function in operator.floordiv, operator.mod:
    _division(_function)
for _function in operator.and_, operator.or_, operator.xor:
    _bitwise(_function)
for _function in COMPARISONS:
    _comparison(_function)
for _name, _rounded in {"int": np.trunc, "round": np.rint, "math_floor": np.floor, "math_ceil": np.ceil}.items():
    _rounding(_name, _rounded)
for _name in OF_C:
    _of_math(_name)
for _predicate in math.isnan, math.isinf, math.isfinite:
    _test(_predicate)

_log, _lt = operation("math_log"), operation("lt")
case("math_log", Number, Number)(lambda a, base: truediv(_log(a), _log(base)))
case("math_fabs", Number)(lambda a: real(abs(as_float(a))))
case("float", Number)(lambda a: real(as_float(a)))
case("bool", Number)(lambda a: boolean(truth(a), 0))
case("is_none", Number)(lambda a: boolean(a.kind == NONE, 0))
case("min", Number, Number)(lambda a, b: b if truth(_lt(b, a)) else a)
case("max", Number, Number)(lambda a, b: b if truth(_lt(a, b)) else a)
