"""The exact chance that an arm's average reward misses its mean by a given radius or more."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bandit_bounds.authoring import Floats
from bandit_bounds.bandits.thompson.exact import Tables, after_round, table_chances

Radius = Callable[[int], float]
"""The radius after so many draws."""


@dataclass(frozen=True)
class GaussianNoise:
    """N(0, 1)."""

    def miss(self, draws: int, radius: float) -> float:
        return math.erfc(radius * math.sqrt(draws / 2))


@dataclass(frozen=True)
class Spikes:
    """Noise that is +size or −size with probability `mass` each, and otherwise 0."""

    size: float
    mass: float

    def miss(self, draws: int, radius: float) -> float:
        law = np.ones(1)
        for _ in range(draws):
            law = np.convolve(law, [self.mass, 1 - 2 * self.mass, self.mass])
        return float(law[self.size * np.abs(np.arange(-draws, draws + 1)) / draws >= radius].sum())

    def variance_proxy(self) -> float:
        """The least σ² with E exp(λ noise) ≤ exp(σ² λ²/2), over a fine grid of λ and the limit λ → 0."""
        tilts = np.geomspace(1e-3, 700, 50_000)  # λ times the size
        log_moments = np.log1p(4 * self.mass * np.sinh(tilts / 2) ** 2)
        return self.size**2 * max(2 * self.mass, float((2 * log_moments / tilts**2).max()))


@dataclass(frozen=True)
class Coin:
    """Rewards of 0 or 1. The average of no draws is 0."""

    mean: float

    def _misses(self, draws: int, radius: float) -> Floats:
        """1 for each number of successes that misses, and 0 for the others."""
        return np.where(np.abs(np.arange(draws + 1) / max(1, draws) - self.mean) >= radius, 1.0, 0.0)

    def miss(self, draws: int, radius: float) -> float:
        from scipy.stats import binom

        return float(binom.pmf(np.arange(draws + 1), draws, self.mean) @ self._misses(draws, radius))

    def miss_when_stopped(self, most_draws: int, radius: Radius) -> float:
        """Under a policy that leaves the arm at its first miss."""
        law, missed = np.ones(1), 0.0
        for draws in range(1, most_draws + 1):
            law = np.convolve(law, [1 - self.mean, self.mean])
            leaving = law * self._misses(draws, radius(draws))
            law, missed = law - leaving, missed + leaving.sum()
        return float(missed)

    def miss_under_thompson(self, rounds: int, radius: Radius) -> float:
        """After Thompson Sampling has played two such arms, counting only runs in which the arm was drawn."""
        chances = table_chances(2, rounds)
        law: Tables = {(0, 0): np.ones(1)}
        for _ in range(rounds):
            law = after_round(law, chances, (self.mean, self.mean))
        records = {n: mass.reshape(n + 1, -1).sum(axis=1) for (n, _), mass in law.items() if n}
        return math.fsum(record @ self._misses(n, radius(n)) for n, record in records.items())


def miss_under_uniform_prior(draws: int, radius: float) -> float:
    """For a coin whose mean is U(0, 1): every number of successes is as likely, and the two tails are equal."""
    from scipy.special import betainc

    successes = np.arange(draws + 1)
    return float(2 * betainc(successes + 1, draws - successes + 1, np.maximum(successes / draws - radius, 0)).mean())
