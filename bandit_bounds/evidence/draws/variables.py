"""The laws that every named one is a shift and a multiple of, and those of their sums and extremes."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz

from bandit_bounds.core.sampler import Floats
from bandit_bounds.evidence.draws.spans import CALL, LIBRARY_ERROR, Values
from bandit_bounds.evidence.prover.formulas import ONE, ZERO
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.arithmetic import Gamma as gamma_function
from bandit_bounds.formula.arithmetic import Phi, exp, log, sqrt
from bandit_bounds.formula.expression import PI, Expression, as_expression
from bandit_bounds.formula.laws import Distribution

MOST_ATOMS, LONGEST_TABLE, LARGEST_SHAPE = 2**22, 1000, 20_000


def between(low: Any, high: Any) -> Any:
    return arb(low).union(arb(high))


@functools.cache
def _log_factorials(bits: int) -> Floats:
    from scipy.special import gammaln

    return gammaln(np.arange(1.0, 2**bits + 1))


class Variable:
    def summed(self, count: int) -> "Variable":
        """The law of a sum of independent copies."""
        if count != 1:
            raise NoEnclosureError
        return self


class Lattice(Variable):
    """On 0, 1, ..., `top`."""

    top: int

    def mass(self, k: int) -> Any:
        raise NotImplementedError

    def log_masses(self) -> tuple[Floats, float]:
        """And a bound on the error of each."""
        masses = [arb(self.mass(k)) for k in range(self.top + 1)]
        if not all(mass == 0 or mass.rel_accuracy_bits() > 60 for mass in masses):
            raise NoEnclosureError
        logs = np.array([-math.inf if mass == 0 else float(mass.log()) for mass in masses])
        return logs, LIBRARY_ERROR * (1 + np.abs(logs[np.isfinite(logs)]).max())


@dataclass(frozen=True)
class Binomial(Lattice):
    top: int
    p: Any

    def summed(self, count: int) -> Variable:
        return Binomial(self.top * count, self.p)

    def mass(self, k: int) -> Any:
        return fmpz.bin_uiui(self.top, k) * self.p**k * (1 - self.p) ** (self.top - k)

    def log_masses(self) -> tuple[Floats, float]:
        ks = np.arange(self.top + 1.0)
        if self.p == 0 or self.p == 1:
            return np.where(ks == self.top * (self.p == 1), 0.0, -math.inf), 0.0
        if not all(arb(x).rel_accuracy_bits() > 60 for x in (self.p, 1 - self.p)):
            raise NoEnclosureError
        up, down = (float(arb(x).log()) for x in (self.p, 1 - self.p))
        factorials = _log_factorials(self.top.bit_length())[: self.top + 1]
        logs = factorials[-1] - factorials - factorials[::-1] + ks * up + ks[::-1] * down
        return logs, LIBRARY_ERROR * (1 + 2 * factorials[-1] - self.top * (up + down))


@dataclass(frozen=True)
class Table(Lattice):
    masses: Sequence[Any]

    @property
    def top(self) -> int:  # type: ignore[override]
        return len(self.masses) - 1

    def summed(self, count: int) -> Variable:
        if self.top * count > LONGEST_TABLE:
            raise NoEnclosureError
        polynomial = fmpq_poly if all(isinstance(mass, fmpq) for mass in self.masses) else arb_poly
        return Table((polynomial(list(self.masses)) ** count).coeffs())

    def mass(self, k: int) -> Any:
        return self.masses[k]


@dataclass(frozen=True)
class Poisson(Lattice):
    """It is listed up to `top`, and `tail` bounds the rest."""

    mean: Any
    reach: int = 1

    @property
    def top(self) -> int:  # type: ignore[override]
        mean = min(float(arb(self.mean)), MOST_ATOMS)
        return math.ceil(mean + self.reach * (30 + 14 * math.sqrt(mean)))

    def summed(self, count: int) -> Variable:
        return Poisson(self.mean * count)

    def mass(self, k: int) -> Any:
        return (k * arb(self.mean).log() - self.mean - arb(k + 1).lgamma()).exp()

    def log_masses(self) -> tuple[Floats, float]:
        if not arb(self.mean).rel_accuracy_bits() > 60:
            raise NoEnclosureError
        mean, log_mean = float(arb(self.mean)), float(arb(self.mean).log())
        factorials = _log_factorials(self.top.bit_length())[: self.top + 1]
        logs = np.arange(self.top + 1) * log_mean - mean - factorials
        return logs, LIBRARY_ERROR * (1 + factorials[-1] + mean + self.top * abs(log_mean))

    def tail(self, r: float) -> tuple[Any, Any, float]:
        """As for a density."""
        return self.mass(int(r)), (arb(r) / self.mean).log(), 0.0


class Continuous(Variable):
    low, high = -math.inf, math.inf
    centre, spread = 0.0, 1.0
    """Roughly."""
    cost = 10 * CALL
    """The work of one `mass`."""

    def below(self, x: Any) -> Any:
        raise NotImplementedError

    def above(self, x: Any) -> Any:
        raise NotImplementedError

    def density(self, x: Expression) -> Expression:
        raise NotImplementedError

    def both_tails(self, x: Expression) -> tuple[Expression, Expression]:
        """`below` and `above` as formulas, where there are any."""
        raise NoEnclosureError

    def tail(self, r: float) -> tuple[Any, Any, float]:
        """(A, s, c) such that the density is at most A exp(−s (|x| − r) − c (|x| − r)²) for |x| ≥ r."""
        raise NoEnclosureError

    def mass(self, a: float, b: float) -> Any:
        """From the nearer tail, which keeps its digits."""
        if a > self.centre:
            return self.above(arb(a)) - (self.above(arb(b)) if b < self.high else 0)
        return (self.below(arb(b)) if b < self.high else arb(1)) - (self.below(arb(a)) if a > self.low else 0)


@dataclass(frozen=True)
class Normal(Continuous):
    def below(self, x: Any) -> Any:
        return Phi(x)

    def above(self, x: Any) -> Any:
        return Phi(-x)

    def density(self, x: Expression) -> Expression:
        return exp(-(x**2) / 2) / sqrt(2 * PI)

    def both_tails(self, x: Expression) -> tuple[Expression, Expression]:
        return Phi(x), Phi(-x)

    def tail(self, r: float) -> tuple[Any, Any, float]:
        return (-(arb(r) ** 2) / 2).exp(), arb(r), 0.5


class HalfNormal(Continuous):
    low = 0.0

    def below(self, x: Any) -> Any:
        return 2 * Phi(x) - 1

    def above(self, x: Any) -> Any:
        return 2 * Phi(-x)

    def density(self, x: Expression) -> Expression:
        return 2 * Normal().density(x)

    def both_tails(self, x: Expression) -> tuple[Expression, Expression]:
        return self.below(x), self.above(x)

    def tail(self, r: float) -> tuple[Any, Any, float]:
        return Normal().tail(r)  # Its A leaves out a factor of 1/√(2π), which is less than 1/2.


class Gamma(Continuous):
    low = 0.0

    def __init__(self, shape: Expression) -> None:
        if shape.number > LARGEST_SHAPE:
            raise NoEnclosureError
        self.shape, self.centre, self.spread = shape, float(shape.number), math.sqrt(shape.number)
        self.cost = int(CALL * (15 + 3 * self.spread))

    def summed(self, count: int) -> Variable:
        return Gamma(as_expression(self.shape.number * count))

    def below(self, x: Any) -> Any:
        """By its series of positive terms, whose rest is below a geometric one. Arb's own fails at a large shape."""
        shape = arb(self.centre)  # It is a multiple of 1/2, and so a double.
        if x > shape:
            return 1 - self.above(x)
        term, series, count = arb(1), arb(0), int(40 + 14 * self.spread)
        for k in range(1, count + 1):
            series, term = series + term, term * x / (shape + k)
        series += between(0, term / (1 - x / (shape + count)))
        return (shape * x.log() - x - (shape + 1).lgamma()).exp() * series

    def above(self, x: Any) -> Any:
        return x.gamma_upper(self.centre, regularized=1) if x > self.centre else 1 - self.below(x)

    def density(self, x: Expression) -> Expression:
        return exp(-x) if self.shape == ONE else exp((self.shape - 1) * log(x) - x - log(gamma_function(self.shape)))

    def both_tails(self, x: Expression) -> tuple[Expression, Expression]:
        return (1 - exp(-x), exp(-x)) if self.shape == ONE else super().both_tails(x)

    def tail(self, r: float) -> tuple[Any, Any, float]:
        shape, far = arb(self.centre), arb(r)
        return ((shape - 1) * far.log() - far - shape.lgamma()).exp(), 1 - (shape - 1).max(0) / far, 0.0


class Beta(Continuous):
    low, high = 0.0, 1.0

    def __init__(self, a: Expression, b: Expression, values: Values) -> None:
        self.formulas, self.a, self.b = (a, b), arb(values(a, {})), arb(values(b, {}))
        if not self.a + self.b < LARGEST_SHAPE:
            raise NoEnclosureError
        self.centre = float(self.a / (self.a + self.b))
        self.spread = float((self.a * self.b / (self.a + self.b + 1)).sqrt() / (self.a + self.b))
        self.is_uniform = self.a == 1 and self.b == 1
        if self.a + self.b > 60 and any(x.contains_integer() for x in (self.a, self.b, self.a + self.b)):
            self.cost = 4000 * CALL  # Arb then takes a limit in the parameters.

    def below(self, x: Any) -> Any:
        return x if self.is_uniform else x.beta_lower(self.a, self.b, regularized=1)

    def above(self, x: Any) -> Any:
        return 1 - x if self.is_uniform else (1 - x).beta_lower(self.b, self.a, regularized=1)

    def density(self, x: Expression) -> Expression:
        a, b = self.formulas
        scale = log(gamma_function(a + b) / (gamma_function(a) * gamma_function(b)))
        return ONE if self.is_uniform else exp(scale + (a - 1) * log(x) + (b - 1) * log(1 - x))

    def both_tails(self, x: Expression) -> tuple[Expression, Expression]:
        return (x, 1 - x) if self.is_uniform else super().both_tails(x)


def at_least_once(chance: Any, count: int) -> Any:
    if isinstance(chance, fmpq) and chance.height_bits() * count < 3000:
        return 1 - (1 - chance) ** count
    ends = (arb(chance).lower().max(0), arb(chance).upper())
    return between(*(-(count * (-p).log1p()).expm1() if p < 1 else 1 for p in ends))


def every_time(chance: Any, count: int) -> Any:
    if isinstance(chance, fmpq) and chance.height_bits() * count < 3000:
        return chance**count
    return between(*(p**count if p > 0 else 0 for p in (arb(chance).lower(), arb(chance).upper())))


class Extreme(Continuous):
    """The largest or the smallest of independent copies."""

    def __init__(self, law: Continuous, count: int, *, is_largest: bool) -> None:
        self.law, self.count, self.is_largest, self.cost = law, count, is_largest, 2 * law.cost
        self.low, self.high, self.centre, self.spread = law.low, law.high, law.centre, law.spread

    def below(self, x: Any) -> Any:
        return (every_time if self.is_largest else at_least_once)(self.law.below(x), self.count)

    def above(self, x: Any) -> Any:
        return (at_least_once if self.is_largest else every_time)(self.law.above(x), self.count)

    def density(self, x: Expression) -> Expression:
        return self.count * self.law.both_tails(x)[not self.is_largest] ** (self.count - 1) * self.law.density(x)

    def tail(self, r: float) -> tuple[Any, Any, float]:
        height, slope, curvature = self.law.tail(r)
        return self.count * height, slope, curvature


def standardised(law: Distribution, values: Values) -> tuple[Expression, Expression, Variable]:
    """(a, b, U) such that a draw is a + b U, with b > 0."""
    if any(parameter.unbound for parameter in law.parameters) or law.conditions:
        raise NoEnclosureError
    match law.family, law.parameters:
        case "Bernoulli", (p,):
            return ZERO, ONE, Binomial(1, values(p, {}))
        case "Binomial", (n, p):
            return ZERO, ONE, Binomial(values.whole(n, {}), values(p, {}))
        case "Rademacher", ():
            return as_expression(-1), as_expression(2), Binomial(1, fmpq(1, 2))
        case "Poisson", (mean,):
            return ZERO, ONE, Poisson(values(mean, {}))
        case "Uniform", (a, b):
            return a, b - a, Beta(ONE, ONE, values)
        case "Exponential", (rate,):
            return ZERO, 1 / rate, Gamma(ONE)
        case "Beta", (a, b):
            return ZERO, ONE, Beta(a, b, values)
        case "Normal", (mean, variance):
            return mean, sqrt(variance), Normal()
    raise NoEnclosureError
