"""The learning rates of Theorems 1, 3 and 4.

A rate maps a round t, or an array of rounds, to η_t. Give it mpmath numbers, in its fields too, and it answers
in mpmath. Its `repr` is part of the key of a simulation's random numbers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from bandit_bounds.formula.arithmetic import (
    Real,
    constant,
    exp,
    expm1,
    log,
    maximum,
    smallest_gap,
    sqrt,
    with_limit,
)
from bandit_bounds.formula.expression import Expression, as_expression

Rate: TypeAlias = Callable[[Real], Real]


def power_quotient(x: Real, y: Real) -> Real:
    """f(x, y) = (1 − y^(−x))/x of Lemma 14, with its limit log y at x = 0 and no cancellation near it."""
    if isinstance(x, Expression) or isinstance(y, Expression):
        return with_limit((1 - y**-x) / as_expression(x), x, log(y))
    return log(y) if x == 0 else -expm1(-x * log(y)) / x


@dataclass(frozen=True)
class InverseRootRate:
    """η_t = c/√t."""

    c: Real

    def __call__(self, t: Real) -> Any:
        return self.c / sqrt(t)


RV_RATE = InverseRootRate(4)
IW_RATE = InverseRootRate(2)


@dataclass(frozen=True)
class AlphaRate:
    """Theorem 3: η_t = √((K^(1−2α) − K^(−α))/(1−α) · (1 − t^(−α))/(α t)), and its limits at α = 0 and 1."""

    K: Real
    alpha: Real

    def __call__(self, t: Real) -> Any:
        K, alpha = self.K, self.alpha
        return sqrt(K ** (1 - 2 * alpha) * power_quotient(1 - alpha, K) * power_quotient(alpha, t) / t)


@dataclass(frozen=True)
class PrintedEntropyRate:
    """The typo in Theorem 3's parenthesis (p. 12): √(log K · (1 − 1/t)/t), √K times `AlphaRate`'s limit at α = 1."""

    K: Real

    def __call__(self, t: Real) -> Any:
        return sqrt(log(self.K) * (1 - 1 / t) / t)


@dataclass(frozen=True)
class GapTunedRate:
    """Theorem 4: η_t = (16^α/4) (1 − t̄^(α−1))/((1−α) t^α) with t̄ = max(e, t), and its limit at α = 1."""

    alpha: Real

    def __call__(self, t: Real) -> Any:
        t_bar = maximum(exp(constant(1, like=t)), t)
        return 16**self.alpha / 4 * power_quotient(1 - self.alpha, t_bar) / t**self.alpha


def gap_tuned_xi(alpha: Real, gaps: Sequence[Real]) -> tuple[Any, ...]:
    """Theorem 4: ξ_i = Δ_i^(1−2α), where the best arm takes Δ_min for its gap."""
    gap_min = smallest_gap(gaps)
    return tuple((gap if gap > 0 else gap_min) ** (1 - 2 * alpha) for gap in gaps)


@dataclass(frozen=True)
class ScaledRate:
    """A fault: `rate` times `factor`."""

    rate: Rate
    factor: float

    def __call__(self, t: Real) -> Any:
        return self.factor * self.rate(t)


@dataclass(frozen=True)
class FrozenRate:
    """A fault: `rate` stays at η_2, the first value that is positive in every theorem."""

    rate: Rate

    def __call__(self, t: Real) -> Any:
        return self.rate(0 * t + 2)
