"""A NumPy Generator with the calls that bandit code makes and numba lacks. Each reads the stream as NumPy's does.

It is a numba type of its own, so that nothing changes for other code that uses numba.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numba.core.datamodel import default_manager
from numba.core.imputils import impl_ret_borrowed
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_cast, overload, overload_method, register_model
from numba.np.random import generator_methods  # noqa: F401  (It registers the model of numba's own type.)

_NUMBAS = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")
_VECTORS = types.Array, types.List, types.ListType
SUM_TOLERANCE = float(np.sqrt(np.finfo(float).eps))
"""NumPy's own, on the probabilities of `choice`."""


class _GeneratorType(types.NumPyRandomGeneratorType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Generator")
        self.name = "Generator"

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == _NUMBAS else None


GENERATOR = _GeneratorType()
register_model(_GeneratorType)(type(default_manager[_NUMBAS]))
lower_cast(types.NumPyRandomGeneratorType, _GeneratorType)(lambda context, builder, old, new, value: value)


@intrinsic  # type: ignore[untyped-decorator]
def _numbas(_: Any, rng: Any) -> Any:
    return _NUMBAS(rng), lambda context, builder, _, values: impl_ret_borrowed(context, builder, _NUMBAS, values[0])


def _is_absent(kind: Any) -> bool:
    return kind is None or isinstance(kind, types.NoneType | types.Omitted)


def _count(options: Any) -> Any: ...
def _option(options: Any, place: Any) -> Any: ...
def _entry(value: Any, place: Any) -> Any: ...
def _length(first: Any, second: Any) -> Any: ...


def _supply(stub: Callable[..., Any], choose: Callable[..., Any]) -> None:
    overload(stub, strict=False)(choose)


_supply(_count, lambda a: (lambda a: a) if isinstance(a, types.Integer) else (lambda a: len(a)))
_supply(_option, lambda a, _: (lambda a, i: i) if isinstance(a, types.Integer) else (lambda a, i: a[i]))
_supply(_entry, lambda x, _: (lambda x, i: x[i]) if isinstance(x, _VECTORS) else (lambda x, i: x))
_supply(_length, lambda x, _: (lambda x, y: len(x)) if isinstance(x, _VECTORS) else (lambda x, y: len(y)))


def _choice(rng: Any, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
    def evenly(rng: Any, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        return _option(a, _numbas(rng).integers(0, _count(a)))

    def weighted(rng: Any, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        total = least = 0.0
        for share in p:
            total, least = total + share, min(least, share)
        if len(p) != _count(a) or least < 0 or not abs(total - 1) <= SUM_TOLERANCE:
            raise ValueError("not probabilities")
        uniform, below, place = _numbas(rng).random(), 0.0, 0
        for share in p:
            below += share
            place += below / total <= uniform
        return _option(a, place)

    return None if not _is_absent(size) else evenly if _is_absent(p) else weighted


def _integers(rng: Any, low: Any, high: Any = None) -> Any:
    if _is_absent(high):
        return lambda rng, low, high=None: _numbas(rng).integers(0, low)
    return lambda rng, low, high=None: _numbas(rng).integers(low, high)


def _broadcast(one: Callable[..., Any], first: Any, second: Any, size: Any) -> Any:
    """`one(rng, first, second)` for each entry, where either may be a vector."""
    draw = njit(one)

    def each(rng: Any, first: Any, second: Any, count: int) -> Any:
        return np.array([draw(_numbas(rng), _entry(first, i), _entry(second, i)) for i in range(count)])

    draws = njit(each, boundscheck=True)
    if not _is_absent(size):
        return njit(lambda rng, first, second, size: draws(rng, first, second, size))
    if isinstance(first, _VECTORS) or isinstance(second, _VECTORS):
        return njit(lambda rng, first, second, size: draws(rng, first, second, _length(first, second)))
    return njit(lambda rng, first, second, size: draw(_numbas(rng), first, second))


def _valid_beta(rng: Any, a: float, b: float) -> Any:
    if not (a > 0 and b > 0):
        raise ValueError("not shapes")
    return rng.beta(a, b)


def _valid_normal(rng: Any, loc: float, scale: float) -> Any:
    if scale < 0:
        raise ValueError("not a scale")
    return rng.normal(loc, scale)


def _valid_gamma(rng: Any, shape: float, scale: float) -> Any:
    if shape < 0 or scale < 0:
        raise ValueError("not a shape and a scale")
    return rng.gamma(shape, scale)


def _beta(rng: Any, a: Any, b: Any, size: Any = None) -> Any:
    draw = _broadcast(_valid_beta, a, b, size)
    return lambda rng, a, b, size=None: draw(rng, a, b, size)


def _normal(rng: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    draw = _broadcast(_valid_normal, loc, scale, size)
    return lambda rng, loc=0.0, scale=1.0, size=None: draw(rng, loc, scale, size)


def _gamma(rng: Any, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
    draw = _broadcast(_valid_gamma, shape, scale, size)
    return lambda rng, shape, scale=1.0, size=None: draw(rng, shape, scale, size)


for _method in (_choice, _integers, _beta, _normal, _gamma):
    overload_method(_GeneratorType, _method.__name__[1:], strict=False)(_method)
