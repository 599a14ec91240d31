"""Environments with K arms. Everything is stated in losses; a reward is 1 − loss."""

from __future__ import annotations

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bandit_bounds.bandits.feedback import IMMEDIATE, Feedback
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats, Integers


class Environment(ABC):
    """Immutable. Its `repr` names it, and so keys its random numbers."""

    n_arms: int
    feedback = IMMEDIATE

    @property
    def underlying(self) -> Environment:
        """The same with immediate bandit feedback."""
        return self

    @property
    def has_gaussian_noise(self) -> bool:
        return getattr(self.underlying, "noise", None) == "gaussian"

    @abstractmethod
    def regret_range(self, horizon: int) -> tuple[float, float]:
        """Certain limits on one run's regret, with each round charged its mean loss."""

    def worst_regret(self, horizon: int) -> float:
        """The largest expected regret that any policy could have."""
        return self.regret_range(horizon)[1]

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Arms:
        """The arms that one run faces."""


class Arms(Environment):
    """An environment with no prior."""

    is_adaptive = False
    """Whether the losses depend on the learner's probabilities. The best arm is then known only in the mean."""

    def draw(self, rng: np.random.Generator) -> Arms:
        return self

    @abstractmethod
    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        """Each arm's expected loss in round t = 1, 2, ..."""

    def outcomes(self, arm: int, mean_loss: float) -> Sequence[tuple[float, float]]:
        """Each loss that the arm can give, with its probability."""
        return [(mean_loss, 1.0)]

    def loss(self, arm: int, mean_loss: float, rng: np.random.Generator) -> float:
        remaining = rng.random()
        outcomes = self.outcomes(arm, mean_loss)
        for loss, probability in outcomes:
            if (remaining := remaining - probability) < 0:
                return loss
        return outcomes[-1][0]


class Oblivious(Arms):
    """Mean losses that are fixed in advance, and constant within phases."""

    is_bernoulli = True
    """Whether a loss is a coin flip with its mean, as opposed to the mean itself."""

    @property
    @abstractmethod
    def phases(self) -> tuple[Integers, Floats]:
        """The last round of each phase, and the mean losses as [phase, arm]."""

    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        ends, means = self.phases
        return means[ends.searchsorted(t)]

    def outcomes(self, arm: int, mean_loss: float) -> Sequence[tuple[float, float]]:
        return [(1.0, mean_loss), (0.0, 1 - mean_loss)] if self.is_bernoulli else [(mean_loss, 1.0)]

    def phase_lengths(self, horizon: int) -> Floats:
        return np.diff(np.minimum(self.phases[0], horizon), prepend=0).astype(float)

    def best_arm(self, horizon: int) -> int:
        return int((self.phase_lengths(horizon) @ self.phases[1]).argmin())

    def regret_range(self, horizon: int) -> tuple[float, float]:
        means, lengths = self.phases[1], self.phase_lengths(horizon)
        regrets = means - means[:, [self.best_arm(horizon)]]
        return float(lengths @ regrets.min(axis=1)), float(lengths @ regrets.max(axis=1))


FOREVER = np.iinfo(np.int64).max


def complement(values: Sequence[float]) -> tuple[float, ...]:
    """1 − x, rounded so that rewards 0.7 and losses 0.3 name the same instance."""
    return tuple(round(1 - value, 15) for value in values)


def gaps_of(losses: Sequence[float]) -> tuple[float, ...]:
    best = min(losses)
    return tuple(round(loss - best, 15) for loss in losses)


def centred_losses(gaps: Sequence[float]) -> tuple[float, ...]:
    """The mean losses with these gaps that lie evenly about 1/2, where the noise is largest."""
    best = (1 - max(gaps)) / 2
    return tuple(round(best + gap, 15) for gap in gaps)


@dataclass(frozen=True)
class Bernoulli(Oblivious):
    losses: tuple[float, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_arms", len(self.losses))

    @property
    def rewards(self) -> tuple[float, ...]:
        return complement(self.losses)

    @property
    def gaps(self) -> tuple[float, ...]:
        return gaps_of(self.losses)

    @cached_property
    def phases(self) -> tuple[Integers, Floats]:
        return np.array([FOREVER]), np.array([self.losses], dtype=float)


@dataclass(frozen=True)
class _WithGaps(Oblivious):
    gaps: tuple[float, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_arms", len(self.gaps))


class Alternating(_WithGaps):
    """Stochastically constrained: the gaps stay, while all means jump between the bottom and the top of [0, 1].

    The first phase is one round long, and each is 1.6 times the one before, rounded up.
    """

    @cached_property
    def phases(self) -> tuple[Integers, Floats]:
        ends, length = [1], 1
        while ends[-1] < 10**18:
            length = -(-8 * length // 5)
            ends.append(ends[-1] + length)
        shifts = np.arange(len(ends)) % 2 * (1 - max(self.gaps))
        return np.array(ends), np.minimum(shifts[:, None] + self.gaps, 1.0)


@dataclass(frozen=True)
class CorruptedStart(_WithGaps):
    """Every loss is 1 for `corrupted_rounds` rounds, and Bernoulli with these gaps afterwards."""

    corrupted_rounds: int

    @cached_property
    def phases(self) -> tuple[Integers, Floats]:
        means = np.array([np.ones(self.n_arms), centred_losses(self.gaps)])
        return np.array([self.corrupted_rounds, FOREVER]), means


@dataclass(frozen=True)
class Switching(_WithGaps):
    """Bernoulli with these gaps, but with the arms in reverse order for the first `switch_round` rounds."""

    switch_round: int

    @cached_property
    def phases(self) -> tuple[Integers, Floats]:
        losses = centred_losses(self.gaps)
        return np.array([self.switch_round, FOREVER]), np.array([losses[::-1], losses])

    def corruption(self, horizon: int) -> float:
        """How far the early losses are from the late ones, in the sup norm, added over the rounds."""
        return min(self.switch_round, horizon) * float(np.abs(np.diff(self.phases[1], axis=0)).max())


class LossTable(Oblivious):
    """The user's own losses, a row per round and a column per arm."""

    is_bernoulli = False

    def __init__(self, losses: Floats, reading: str = "") -> None:
        self.reading = reading
        self.losses = np.ascontiguousarray(losses, dtype=float)
        self.n_rounds, self.n_arms = self.losses.shape

    def __repr__(self) -> str:
        return f"LossTable({self.n_arms}, {hashlib.sha256(self.losses.data).hexdigest()})"

    @cached_property
    def phases(self) -> tuple[Integers, Floats]:
        return np.arange(1, self.n_rounds + 1), self.losses


class Adaptive(Arms):
    """An adversary that sets each loss to 0 or 1 after seeing the learner's probabilities."""

    is_adaptive = True

    def regret_range(self, horizon: int) -> tuple[float, float]:
        return -float(horizon), float(horizon)


@dataclass(frozen=True)
class ThresholdAdversary(Adaptive):
    """Punishes whichever arms the learner favours, and after `switch_round` stops punishing the first.

    By then the learner's estimate of the first arm is noisy, and it is slow to return.
    """

    n_arms: int
    switch_round: int
    levels: tuple[float, ...] = (1, 1 / 4)
    """The first arm loses while its probability is at least levels[0]/K, and the others at levels[1]/K."""

    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        assert weights is not None
        # Uniform weights sit exactly on the first arm's threshold; the allowance keeps rounding from deciding.
        levels = weights * self.n_arms + THRESHOLD_ALLOWANCE
        losses = (levels >= self.levels[1]).astype(float)
        losses[0] = t <= self.switch_round and levels[0] >= self.levels[0]
        return losses


THRESHOLD_ALLOWANCE = 1e-7


@dataclass(frozen=True)
class Favourite(Adaptive):
    """Only the arm with the largest probability loses, and among equals the first.

    A policy that gives no probabilities is taken to favour the arm that it played last.
    """

    n_arms: int

    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        assert weights is not None
        return 1.0 * (np.arange(self.n_arms) == (weights >= weights.max() - THRESHOLD_ALLOWANCE).argmax())


@dataclass(frozen=True)
class WorstCase(Adaptive):
    """Stands for the worst adversary on two arms, until a policy that can compute it does so."""

    horizon: int
    n_arms: int = 2

    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        raise InputError("adversary=worst is computed against the Tsallis-INF policies only")


CELLS = 2001
WARP, REACH = 4.0, 0.88
"""Cells are even in s/(|s| + WARP) over ±REACH, where s = log(w_1/w_2): fine near even odds, and out to w = 2e-13."""


@dataclass(frozen=True)
class PlannedAdversary(Adaptive):
    """Looks up the losses of two arms by their probabilities."""

    choices: NDArray[np.uint8] = field(repr=False, compare=False)
    """As [round − 1, cell]. Bit i is the loss of arm i."""
    value: float
    """The regret that the grid predicts."""
    n_arms: int = 2

    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        assert weights is not None
        odds = np.log(max(weights[0], 1e-100) / max(weights[1], 1e-100))
        place = np.clip(odds / (abs(odds) + WARP) / REACH, -1, 1)
        choice = self.choices[t - 1, int((place + 1) * (CELLS - 1) / 2 + 0.5)]
        return np.array([choice & 1, choice >> 1], dtype=float)


@dataclass(frozen=True)
class GaussianArms(Arms):
    """Rewards with these means and N(0, σ²) noise."""

    rewards: tuple[float, ...]
    sigma: float = 1.0
    noise = "gaussian"

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_arms", len(self.rewards))

    @property
    def gaps(self) -> tuple[float, ...]:
        return gaps_of(complement(self.rewards))

    def mean_losses(self, t: int, weights: Floats | None = None) -> Floats:
        return 1 - np.array(self.rewards)

    def loss(self, arm: int, mean_loss: float, rng: np.random.Generator) -> float:
        return mean_loss - self.sigma * rng.standard_normal()

    def regret_range(self, horizon: int) -> tuple[float, float]:
        return 0.0, horizon * (max(self.rewards) - min(self.rewards))


@dataclass(frozen=True)
class UniformPrior(Environment):
    """Each run draws its mean rewards independently from U(0, 1)."""

    n_arms: int
    noise: str = "bernoulli"

    def draw(self, rng: np.random.Generator) -> Arms:
        rewards = tuple(rng.random(self.n_arms).tolist())
        return Bernoulli(complement(rewards)) if self.noise == "bernoulli" else GaussianArms(rewards)

    def regret_range(self, horizon: int) -> tuple[float, float]:
        return 0.0, float(horizon)

    def worst_regret(self, horizon: int) -> float:
        return horizon * (self.n_arms - 1) / (self.n_arms + 1)  # The mean of the largest less the smallest.


@dataclass(frozen=True)
class GaussianPrior(Environment):
    """Each run draws its mean rewards independently from N(0, sd²); the noise is N(0, 1)."""

    n_arms: int
    sd: float
    noise = "gaussian"

    def draw(self, rng: np.random.Generator) -> Arms:
        return GaussianArms(tuple(rng.normal(0, self.sd, self.n_arms).tolist()))

    def regret_range(self, horizon: int) -> tuple[float, float]:
        return 0.0, math.inf

    def worst_regret(self, horizon: int) -> float:
        from scipy.special import ndtr

        # E max = ∫ (1 − Φ(x)^K − Φ(−x)^K) dx over x > 0. The integrand is even, so the trapezoid rule is sharp.
        x = np.linspace(0, 12, 1201)
        expected_maximum = np.trapezoid(1 - ndtr(x) ** self.n_arms - ndtr(-x) ** self.n_arms, x)
        return float(2 * horizon * self.sd * expected_maximum)


@dataclass(frozen=True)
class WithFeedback(Environment):
    """Another environment, with full or late feedback."""

    environment: Environment
    feedback: Feedback

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_arms", self.environment.n_arms)

    @property
    def underlying(self) -> Environment:
        return self.environment

    def regret_range(self, horizon: int) -> tuple[float, float]:
        return self.environment.regret_range(horizon)

    def worst_regret(self, horizon: int) -> float:
        return self.environment.worst_regret(horizon)

    def draw(self, rng: np.random.Generator) -> Arms:
        return self.environment.draw(rng)
