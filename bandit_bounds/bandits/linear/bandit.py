"""The linear bandit: arm u pays u'z + W. Its parts are plain data."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from bandit_bounds.bandits.linear.arm_sets import ArmSet, greedy_gap
from bandit_bounds.core.sampler import Floats


@dataclass(frozen=True)
class PointMass:
    """The same z in every run, so that the risk is the regret at z."""

    z: tuple[float, ...]

    @property
    def r(self) -> int:
        return len(self.z)

    @property
    def mean_norm(self) -> float:
        return math.hypot(*self.z)

    def draw(self, rng: np.random.Generator) -> Floats:
        return np.array(self.z, dtype=float)


@dataclass(frozen=True)
class NormalPrior:
    """Z ~ N(0, I/r), drawn afresh for each run."""

    r: int

    @property
    def mean_norm(self) -> float:
        return math.sqrt(2 / self.r) * math.exp(math.lgamma((self.r + 1) / 2) - math.lgamma(self.r / 2))

    def draw(self, rng: np.random.Generator) -> Floats:
        return rng.standard_normal(self.r) / math.sqrt(self.r)


Prior: TypeAlias = PointMass | NormalPrior


class Noise(StrEnum):
    """The law of W/σ. Each has mean 0, variance 1 and E exp(xW/σ) ≤ exp(x²/2), so σ0 = σ."""

    GAUSSIAN = "gaussian"
    SIGN = "sign"
    UNIFORM = "uniform"

    def sums(self, rng: np.random.Generator, terms: int, size: int) -> Floats:
        """`size` independent sums, each of `terms` draws."""
        if self is Noise.GAUSSIAN:
            return math.sqrt(terms) * rng.standard_normal(size)
        if self is Noise.SIGN:
            return 2.0 * rng.binomial(terms, 0.5, size) - terms
        return math.sqrt(3) * rng.uniform(-1, 1, (size, terms)).sum(axis=1)


@dataclass(frozen=True)
class LinearBandit:
    prior: Prior
    arms: ArmSet
    noise: Noise = Noise.GAUSSIAN
    sigma: float = 1.0

    def largest_gap(self) -> float:
        """The most that one period can cost; under a prior, an upper limit on its mean."""
        if isinstance(self.prior, NormalPrior):
            return 2 * self.arms.largest_norm * self.prior.mean_norm
        z = np.array(self.prior.z, dtype=float)
        return float(greedy_gap(self.arms, z, -z))

    def worst_regret(self, horizon: int) -> float:
        return horizon * self.largest_gap()
