"""A finite Bayesian bandit: finitely many parameters θ, arms x and outcomes y."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bandit_bounds.bandits.environments import Arms, Bernoulli, Environment
from bandit_bounds.bandits.play import draw_arm
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats

MAX_ENTRIES = 100_000
"""The most parameters × arms × outcomes."""
MEAN_TIE = 1e-14
"""Means closer than this share of the best one differ by rounding alone."""


class FiniteModel(Environment):
    """θ is drawn from `prior`; arm x then gives y with probability `outcomes[θ, x, y]`, which pays `rewards[y]`.

    The optimal arm x*(θ) is the first of those with the largest mean. Parameters of no mass are left out.
    """

    def __init__(self, prior: ArrayLike, outcomes: ArrayLike, rewards: ArrayLike) -> None:
        masses = np.array(prior, dtype=float)
        self.prior: Floats = masses[masses > 0]
        self.outcomes: Floats = np.ascontiguousarray(np.array(outcomes, dtype=float)[masses > 0])
        self.rewards: Floats = np.array(rewards, dtype=float)
        self.n_parameters, self.n_arms, self.n_outcomes = self.outcomes.shape

        realised = self.rewards[self.outcomes.any(axis=(0, 1))]
        self.reward_range = float(realised.min()), float(realised.max())
        self.reward_span = float(np.ptp(realised))
        # Measured from the least reward, a mean is a sum of positive terms, and so is accurate to its last digits.
        heights = (self.outcomes * (self.rewards - realised.min())).sum(axis=2)
        best = heights.max(axis=1, keepdims=True)
        self.gaps: Floats = np.where(best - heights <= MEAN_TIE * best, 0.0, best - heights)
        """μ(x*, θ) − μ(x, θ) as [θ, x]."""
        self.optimal_arm = self.gaps.argmin(axis=1).astype(np.int64)
        self.candidates = np.unique(self.optimal_arm)
        """The arms that can be x*."""
        self.is_optimal: Floats = (self.optimal_arm[:, None] == np.arange(self.n_arms)).astype(float)
        """1 where x = x*(θ), as [θ, x]."""

    @classmethod
    def bernoulli(cls, prior: ArrayLike, means: ArrayLike) -> FiniteModel:
        """Arms that pay 1 with probability `means[θ, x]`, and else 0."""
        successes = np.array(means, dtype=float)
        # In decimal, 1 − 0.7 is 0.3. Equal likelihoods then stay equal, and the recursion can merge them.
        failures = [[float(1 - Decimal(repr(mean))) for mean in row] for row in successes.tolist()]
        return cls(prior, np.stack([np.array(failures), successes], axis=2), [0.0, 1.0])

    def __repr__(self) -> str:
        digest = hashlib.sha256(b"".join(part.tobytes() for part in (self.prior, self.outcomes, self.rewards)))
        return f"FiniteModel({self.outcomes.shape}, {digest.hexdigest()})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FiniteModel) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    @property
    def entropy(self) -> float:
        """H, the entropy of the optimal arm under the prior, in nats."""
        *rest, largest = np.sort(np.bincount(self.optimal_arm, self.prior))
        # The largest mass may round to 1, so its logarithm is taken from the others.
        return abs(float(largest * np.log1p(-sum(rest)) + sum(mass * np.log(mass) for mass in rest if mass > 0)))

    def draw(self, rng: np.random.Generator) -> Arms:
        """The arms that face a policy which does not know the model, and so takes rewards to lie in [0, 1]."""
        least, most = self.reward_range
        if least < 0 or most > 1:
            raise InputError(f"this policy needs rewards in [0, 1], but the model's run from {least:g} to {most:g}")
        laws = self.outcomes[draw_arm(self.prior, rng)]
        if self.rewards.tolist() == [0, 1]:
            return Bernoulli(tuple(laws[:, 0].tolist()))
        return CategoricalArms(tuple(map(tuple, laws.tolist())), tuple((1 - self.rewards).tolist()))

    def regret_range(self, horizon: int) -> tuple[float, float]:
        return 0.0, horizon * float(self.gaps.max())

    def worst_regret(self, horizon: int) -> float:
        return horizon * float(self.prior @ self.gaps.max(axis=1))


@dataclass(frozen=True)
class CategoricalArms(Arms):
    """Arm x loses `losses[y]` with probability `laws[x][y]`."""

    laws: tuple[tuple[float, ...], ...]
    losses: tuple[float, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_arms", len(self.laws))

    @cached_property
    def _means(self) -> Floats:
        return np.array(self.laws) @ np.array(self.losses)

    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        return self._means

    def outcomes(self, arm: int, mean_loss: float) -> Sequence[tuple[float, float]]:
        return list(zip(self.losses, self.laws[arm], strict=True))

    def regret_range(self, horizon: int) -> tuple[float, float]:
        return 0.0, horizon * float(np.ptp(self.mean_losses(1)))


def one_good_arm(n_arms: int, epsilon: float, payoffs: tuple[float, ...] = (0, 1)) -> FiniteModel:
    """One Bernoulli arm, chosen uniformly, has mean (1 + ε)/2. The others have (1 − ε)/2."""
    if len(payoffs) != 2:
        raise InputError("payoffs= takes two numbers: the rewards of a failure and of a success")
    good, bad = (1 + epsilon) / 2, (1 - epsilon) / 2
    outcomes = np.where(np.eye(n_arms, dtype=bool)[:, :, None], [bad, good], [good, bad])
    return FiniteModel(np.full(n_arms, 1 / n_arms), outcomes, payoffs)
