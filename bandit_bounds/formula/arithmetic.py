"""Functions that follow their argument's type, so that a bound is written once.

The same body then gives a float, a NumPy array, an mpmath value, a python-flint ball or a formula tree:

>>> from bandit_bounds.formula.expression import symbol
>>> from bandit_bounds.formula.notation import to_text
>>> def bound(K, T): return 4 * sqrt(K * T) + 1
>>> bound(4, 100), to_text(bound(symbol("K"), symbol("T")))
(81.0, '4 √(K T) + 1')
"""

import functools
import importlib
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from bandit_bounds.core.errors import TooLargeError
from bandit_bounds.formula.expression import Expression, as_expression, node, substitute
from bandit_bounds.formula.quantity import Quantity, quantity


class Real(Protocol):
    """A float, a NumPy array, an mpmath number, a ball or a formula. They share operators but no base class."""

    def __add__(self, other: Any, /) -> Any: ...
    def __radd__(self, other: Any, /) -> Any: ...
    def __sub__(self, other: Any, /) -> Any: ...
    def __rsub__(self, other: Any, /) -> Any: ...
    def __mul__(self, other: Any, /) -> Any: ...
    def __rmul__(self, other: Any, /) -> Any: ...
    def __truediv__(self, other: Any, /) -> Any: ...
    def __rtruediv__(self, other: Any, /) -> Any: ...
    def __pow__(self, other: Any, /) -> Any: ...
    def __rpow__(self, other: Any, /) -> Any: ...
    def __neg__(self) -> Any: ...
    def __lt__(self, other: Any, /) -> Any: ...
    def __le__(self, other: Any, /) -> Any: ...
    def __gt__(self, other: Any, /) -> Any: ...
    def __ge__(self, other: Any, /) -> Any: ...


R = TypeVar("R", bound=Real)
Vector: TypeAlias = Sequence[Any] | NDArray[Any] | Expression
"""An entry per arm, or the formula that stands for them."""

MOST_EXPONENT_BITS = 16_610
SUBOPTIMAL_ARMS = "i≠i*"


def _library(*values: object) -> str:
    # Asking the type for its module keeps mpmath and flint unloaded until someone passes their numbers.
    return _widest_of(*map(type, values))


@functools.cache
def _widest_of(*types: type) -> str:
    roots = {kind.__module__.partition(".")[0] for kind in types}
    return next((root for root in ("bandit_bounds", "flint", "mpmath") if root in roots), "numpy")


def widest(*values: Any) -> Any:
    """The value in whose arithmetic an expression of all of them is computed."""
    return next((value for value in values if _library(value) == _library(*values)), 0.0)


def require_tractable(exponent: Any) -> None:
    if hasattr(exponent, "context") and MOST_EXPONENT_BITS < exponent.context.mag(exponent) < math.inf:
        raise TooLargeError("at this point an exponent passes 1e5000; take smaller values")


def _apply(name: str, x: Any) -> Any:
    match _library(x):
        case "bandit_bounds":
            return node(name, x)
        case "flint":
            return getattr(x, name)()
        case "mpmath":
            mpmath = importlib.import_module("mpmath")
            require_tractable(x if name.startswith("exp") else 0)
            value = getattr(mpmath, name)(x)
            return mpmath.nan if isinstance(value, mpmath.mpc) else value
    if isinstance(x, float) and 0 < x < 700:  # Nothing can go wrong here, and errstate is slow.
        return float(getattr(np, name)(x))
    with np.errstate(all="ignore"):
        return getattr(np, name)(x) if isinstance(x, np.ndarray) else float(getattr(np, name)(float(x)))


def sqrt(x: R) -> R:
    return _apply("sqrt", x)


def log(x: R) -> R:
    """The natural logarithm."""
    return _apply("log", x)


def exp(x: R) -> R:
    return _apply("exp", x)


def expm1(x: R) -> R:
    return _apply("exp", x) - 1 if isinstance(x, Expression) else _apply("expm1", x)


def log1p(x: R) -> R:
    return _apply("log", 1 + x) if isinstance(x, Expression) else _apply("log1p", x)


def ceil(x: R) -> R:
    return _apply("ceil", x)


def floor(x: R) -> R:
    return _apply("floor", x)


def Phi(x: Any) -> Any:
    """The standard normal distribution function."""
    match _library(x):
        case "bandit_bounds":
            return node("Phi", x)
        case "flint":
            return (-x / _like(x, 2).sqrt()).erfc() / 2
        case "mpmath":
            if abs(x) > 1e150:  # mpmath's own overflows here, and the tail's first term is right to 300 digits.
                return _like(x, 1) if x > 0 else exp(-x * x / 2) / (-x * sqrt(2 * pi(x)))
            return importlib.import_module("mpmath").ncdf(x)
    if isinstance(x, np.ndarray):
        return importlib.import_module("scipy.special").ndtr(x)
    return math.erfc(-x / math.sqrt(2)) / 2


def Gamma(x: Any) -> Any:
    """Euler's Γ, for x > 0. So n! is Γ(n + 1)."""
    match _library(x):
        case "bandit_bounds":
            return node("Gamma", x)
        case "flint":
            if x.is_integer() and 0 < x < 10**5:  # Exact, so that an equality shows.
                return _like(x, math.factorial(int(x.unique_fmpz()) - 1))
            return x.gamma() if x > 0 else x * math.nan
        case "mpmath":
            require_tractable(x)
            return importlib.import_module("mpmath").gamma(x) if x > 0 else x * math.nan
    return np.where(x > 0, importlib.import_module("scipy.special").gamma(x), np.nan)[()]


def binom(n: Any, k: Any) -> Any:
    """n choose k, for n > −1. It is 0 at a whole k below 0 or above a whole n."""
    match _library(n, k):
        case "bandit_bounds":
            return node("binom", n, k)
        case "flint":
            n, k = map(type(widest(n, k)), (n, k))
            if n.is_integer() and k.is_integer() and 0 <= n < 10**5 and k >= 0:  # Exact, so that an equality shows.
                return _like(n, math.comb(int(n.unique_fmpz()), int(k.unique_fmpz())))
            return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma() if n > -1 else n * math.nan
        case "mpmath":
            return importlib.import_module("mpmath").binomial(n, k) if n > -1 else n * math.nan
    return np.where(n > -1, importlib.import_module("scipy.special").binom(n, k), np.nan)[()]


def _extreme(name: str, values: tuple[Any, ...]) -> Any:
    match _library(*values):
        case "bandit_bounds":
            return node(name, *values)
        case "flint":
            ball = importlib.import_module("flint").arb
            return functools.reduce(getattr(ball, name), map(ball, values))
        case "mpmath":
            # Python's min and max drop a NaN or keep it according to its position.
            undefined = [value for value in values if value != value]
            return undefined[0] if undefined else {"min": min, "max": max}[name](values)
    pairwise: Callable[[Any, Any], Any] = np.minimum if name == "min" else np.maximum
    extreme = functools.reduce(pairwise, (x if isinstance(x, np.ndarray) else float(x) for x in values))
    return extreme if isinstance(extreme, np.ndarray) else float(extreme)


def minimum(*values: Real) -> Any:
    return _extreme("min", values)


def maximum(*values: Real) -> Any:
    return _extreme("max", values)


def quotient(numerator: Real, denominator: Real) -> Any:
    """Divide, reading x/0 as +∞: for a term of a minimum that drops out at an edge of its range."""
    if isinstance(numerator, Expression) or isinstance(denominator, Expression):
        return node("quotient", numerator, denominator)
    if isinstance(denominator, np.ndarray):
        with np.errstate(all="ignore"):
            return np.where(denominator == 0, np.inf, numerator / denominator)
    return math.inf if denominator == 0 else numerator / denominator


def _like(like: Any, value: Any) -> Any:
    return type(like)(value)


def constant(value: int | str | Fraction, like: Real) -> Any:
    """Return an exact rational such as "0.006" or "1/3" in the arithmetic of `like`."""
    exact = Fraction(value)
    match _library(like):
        case "bandit_bounds":
            return as_expression(exact)
        case "flint" | "mpmath":
            return _like(like, exact.numerator) / exact.denominator
    return float(exact)


def pi(like: Real) -> Any:
    """Return π in the arithmetic of `like`."""
    match _library(like):
        case "bandit_bounds":
            return Expression("pi")
        case "flint":
            return importlib.import_module("flint").arb.pi()
        case "mpmath":
            return +importlib.import_module("mpmath").pi
    return math.pi


def kl(p: Real, q: Real) -> Any:
    """The divergence p log(p/q) + (1 − p) log((1 − p)/(1 − q)) between Bernoulli laws, with 0 log 0 = 0.

    >>> kl(0.5, 1.0), kl(0.0, 0.0), round(kl(0.4, 0.7), 6)
    (inf, 0.0, 0.192042)
    """
    if isinstance(p, Expression) or isinstance(q, Expression):
        return node("kl", p, q)

    # The two terms nearly cancel when p is near q, so each is written in the difference.
    def term(mass: Any, difference: Any, other: Any) -> Any:
        if isinstance(mass, np.ndarray):
            with np.errstate(all="ignore"):
                return np.where(mass == 0, 0.0, mass * log1p(quotient(difference, other)))
        return 0.0 if mass == 0 else mass * log1p(quotient(difference, other))

    value, is_outside = term(p, p - q, q) + term(1 - p, q - p, 1 - q), (p < 0) | (p > 1) | (q < 0) | (q > 1)
    if isinstance(is_outside, np.ndarray):
        return np.where(is_outside, np.nan, value)
    return value * math.nan if is_outside else value


def with_limit(formula: Expression, where_zero: Real, limit: Real) -> Expression:
    """`formula`, which is 0/0 where `where_zero` vanishes, and is taken to be its `limit` there."""
    return node("limit", formula, where_zero, limit)


def entry(name: str) -> Expression:
    """A variable that a sum binds."""
    return Expression("entry", (name,))


def sum_over(term: Callable[..., Real], *vectors: Vector, index: str = "i") -> Any:
    """Add `term` over the entries of the vectors. Its argument names are the typeset symbols.

    `index` is the range as typeset, such as "i≠j"; the caller passes just the entries in that range.
    """
    if any(isinstance(vector, Expression) for vector in vectors):
        names = tuple(inspect.signature(term).parameters)
        return Expression("sum", (as_expression(term(*map(entry, names))), index, names, *map(as_expression, vectors)))
    return sum(term(*entries) for entries in zip(*vectors, strict=True))


def repeated(value: Real, count: Real) -> Expression:
    """A vector of equal entries. A sum over it is one product, however long it is."""
    return node("repeated", value, count)


def Sum(term: Real, index: Expression, first: Real, last: Real, *, by: Expression | None = None) -> Expression:
    """The sum of `term` over the whole numbers from `first` to `last`. `by` is a quantity that gives a long one."""
    bound = entry(index.name)
    operands = substitute(as_expression(term), {index: bound}), bound, first, last
    return node("series", *operands, *([] if by is None else [by]))


def _suboptimal(gaps: Iterable[Any]) -> list[Any]:
    return [gap for gap in gaps if gap > 0]


_SUBOPTIMAL = Quantity(None, precise=True, exact=_suboptimal)


def sum_over_gaps(term: Callable[[Any], Real], gaps: Vector) -> Any:
    """Add `term(Δ_i)` over the suboptimal arms. `gaps` includes the best arm's zero, in any position."""
    if isinstance(gaps, Expression):
        return sum_over(lambda Delta_i: term(Delta_i), _SUBOPTIMAL(gaps), index=SUBOPTIMAL_ARMS)
    # A scan has thousands of arms and few distinct gaps. Balls cannot be hashed, so runs are counted instead.
    return sum(term(gap) * len(list(equal)) for gap, equal in itertools.groupby(_suboptimal(gaps)))


@quantity("Δ_min", r"\Delta_{\mathrm{min}}", precise=True)
def smallest_gap(gaps: Sequence[Any]) -> Any:
    """The smallest gap of a suboptimal arm."""
    return minimum(*[gap for gap, _ in itertools.groupby(gaps) if gap > 0] or [math.nan])


@quantity("‖#1‖", r"\left\|#1\right\|", precise=True)
def norm(vector: Any) -> Any:
    return sqrt(sum(entry**2 for entry in np.atleast_1d(vector)))
