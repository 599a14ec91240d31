"""The draws of a NumPy Generator, by NumPy's own functions and with its checks of their arguments."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from bandit_bounds.bandits.kernels.own.native import of_generator
from bandit_bounds.bandits.kernels.own.sequences import at, size
from bandit_bounds.bandits.kernels.own.values import (
    EXACT,
    FLOAT,
    INT,
    NONE,
    NOTHING,
    TEXT,
    Listed,
    Number,
    Stream,
    Vector,
    as_index,
    case,
    entry,
    inlined,
    integer,
    jit,
    operation,
    real,
    require,
)
from bandit_bounds.bandits.kernels.own.vectors import EITHER, common_size, copied, each

SUM_TOLERANCE = 0.99 * float(np.sqrt(np.finfo(float).eps))
"""Just inside NumPy's own, on the probabilities of `choice`."""
_REAL, _WORD = types.float64, types.int64
uniform = of_generator("random_standard_uniform", _REAL)
standard_normal = of_generator("random_standard_normal", _REAL)
_bounded = of_generator("random_bounded_uint64", _WORD, _WORD, _WORD, _WORD, _WORD)
_interval = of_generator("random_interval", _WORD, _WORD)
_beta, _normal, _gamma, _between = (
    of_generator(f"random_{name}", _REAL, _REAL, _REAL) for name in ("beta", "normal", "gamma", "uniform")
)
_exponential = of_generator("random_exponential", _REAL, _REAL)
_arange = operation("np_arange")


@inlined
def _is_scale(x: float) -> bool:
    return x >= 0 and math.copysign(1, x) > 0


def _distribution(name: str, one: Callable[..., float], is_valid: Callable[..., bool]) -> tuple[Any, Any]:
    """Draws with two parameters, either of which may be a vector, and with or without a size."""
    draw, check = inlined(one), inlined(is_valid)

    @jit
    def several(rng: Stream, a: Any, b: Any, length: int) -> Vector:
        out = Vector(FLOAT, np.empty(length), False)
        require(common_size(out, a) == common_size(out, b) > 0 and (a.kind | b.kind) < TEXT)
        for i in range(length):
            require(check(each(a, i), each(b, i)))
            out.data[i] = draw(rng.address, each(a, i), each(b, i))
        return out

    @case(name, Stream, Number, Number)
    def single(rng: Stream, a: Number, b: Number) -> Number:
        require((a.kind | b.kind) < TEXT and check(a.real, b.real))
        return real(draw(rng.address, a.real, b.real))

    for operands in (Vector, EITHER), (Number, Vector):
        case(name, Stream, *operands)(lambda rng, a, b: several(rng, a, b, common_size(a, b)))
    case(name, Stream, EITHER, EITHER, Number)(lambda rng, a, b, length: several(rng, a, b, as_index(length)))
    return single, several


def _standard(name: str, one: Callable[..., float]) -> None:
    single, several = _distribution(f"{name}_of_two", one, lambda a, b: True)
    case(name, Stream)(lambda rng: single(rng, real(0.0), real(0.0)))
    case(name, Stream, Number)(lambda rng, length: several(rng, real(0.0), real(0.0), as_index(length)))


_distribution("beta", lambda bits, a, b: _beta(bits, a, b), lambda a, b: a > 0 and b > 0)
_distribution("normal", lambda bits, a, b: _normal(bits, a, b), lambda a, b: _is_scale(b))
_distribution("gamma", lambda bits, a, b: _gamma(bits, a, b), lambda a, b: _is_scale(a) and _is_scale(b))
_distribution("uniform", lambda bits, a, b: _between(bits, a, b - a), lambda a, b: _is_scale(b - a) and b - a < np.inf)
_scaled, _ = _distribution("scaled", lambda bits, a, b: _exponential(bits, a), lambda a, b: _is_scale(a))
case("exponential", Stream, EITHER)(lambda rng, scale: _scaled(rng, scale, scale))
case("exponential", Stream, EITHER, Number)(lambda rng, scale, length: _scaled(rng, scale, scale, length))
_standard("random", lambda bits, a, b: uniform(bits))
_standard("standard_normal", lambda bits, a, b: standard_normal(bits))


@inlined
def _below(rng: Stream, count: int) -> int:
    require(0 < count < EXACT)
    return _bounded(rng.address, 0, count - 1, 0, 0)


@case("integers", Stream, Number, Number)
def _integers(rng: Stream, low: Number, high: Number) -> Number:
    start, stop = (0, as_index(low)) if high.kind == NONE else (as_index(low), as_index(high))
    return entry(INT, float(start + _below(rng, stop - start)))


@jit
def _weighted(rng: Stream, p: Vector, count: int) -> int:
    total = least = 0.0
    for share in p.data:
        total, least = total + share, min(least, share)
    require(size(p) == count and least >= 0 and abs(total - 1) <= SUM_TOLERANCE)
    drawn, below, chosen = uniform(rng.address), 0.0, 0
    for share in p.data:
        below += share
        chosen += below / total <= drawn
    return chosen


case("choice", Stream, Number)(lambda rng, count: integer(_below(rng, as_index(count))))
case("choice", Stream, Vector)(lambda rng, options: at(options, _below(rng, size(options))))
case("choice", Stream, Number, Vector)(lambda rng, count, p: integer(_weighted(rng, p, as_index(count))))
case("choice", Stream, Vector, Vector)(lambda rng, options, p: at(options, _weighted(rng, p, size(options))))


@case("shuffle", Stream, (Vector, Listed))
def _shuffle(rng: Stream, x: Any) -> Number:
    require(not x.is_shared)
    for i in range(size(x) - 1, 0, -1):
        j = _interval(rng.address, i)
        x.data[i], x.data[j] = x.data[j], x.data[i]
    return NOTHING


@case("permutation", Stream, Vector)
def _permutation(rng: Stream, x: Vector) -> Vector:
    out = copied(x)
    _shuffle(rng, out)
    return out


case("permutation", Stream, Number)(lambda rng, count: _permutation(rng, _arange(count)))
