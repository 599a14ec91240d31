"""Policies whose prior is the one that draws the means. On fixed arms it is Beta(1, 1)."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, TypeGuard

import numpy as np

from bandit_bounds.bandits.bayesian.recursion import bayesian_regret
from bandit_bounds.bandits.bayesian.reference import Normal, SampledPosterior, SamplingPlayer, TruncatedNormal
from bandit_bounds.bandits.environments import Adaptive, Arms, Bernoulli, Environment, GaussianPrior, UniformPrior
from bandit_bounds.bandits.experiment import Engine, Policy
from bandit_bounds.bandits.general.rules import PULLS, TOTAL, IndexRule
from bandit_bounds.bandits.play import Player, PlayerFactory, run_generator
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.thompson.reference import ThompsonPlayer, win_probabilities
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats
from bandit_bounds.core.verdict import Estimate
from bandit_bounds.formula.arithmetic import sqrt
from bandit_bounds.formula.expression import node

SECONDS_PER_SAMPLE = 4e-8
SECONDS_PER_COMPARISON = 3e-9
SECONDS_PER_UPDATE = 2e-8
SKIPPING_ROUNDS_PER_ARM = 2000
"""At shorter horizons the arms are seldom told apart soon enough for skipping to pay."""


def gaussian_posterior(environment: Environment) -> SampledPosterior | None:
    """The matched posterior where the noise is Gaussian."""
    match environment.underlying:
        case GaussianPrior(sd=sd):
            return Normal(sd)
        case UniformPrior(noise="gaussian"):
            return TruncatedNormal()
    return None


def _compiled_runs(
    samples: bool, environment: Environment, checkpoints: tuple[int, ...], key: int, first_run: int, n_runs: int
) -> Floats:
    from bandit_bounds.bandits.kernels.bayesian.runs import BETA, NORMAL, TRUNCATED_NORMAL, regrets

    if isinstance(environment, GaussianPrior):
        family, sd = NORMAL, environment.sd
    else:
        family, sd = TRUNCATED_NORMAL if gaussian_posterior(environment) else BETA, np.inf
    means = np.array(environment.rewards if isinstance(environment, Bernoulli) else (), dtype=float)
    rounds = np.array(checkpoints, dtype=np.int64)
    return regrets(samples, family, sd, environment.n_arms, means, rounds, key, first_run, n_runs)[:, :, None]


def _skipping_runs(prior: UniformPrior, checkpoints: tuple[int, ...], key: int, first_run: int, n_runs: int) -> Floats:
    """Given its means, a run is one of Thompson Sampling on fixed arms, whose kernel skips the leader's rounds."""
    runs = range(first_run, first_run + n_runs)
    engines = (Thompson().engine(prior.draw(run_generator(key, run)), checkpoints) for run in runs)
    return np.concatenate([engine.draw(key, run, 1) for run, engine in zip(runs, engines, strict=True)])


def _has_beta_posterior(environment: Environment) -> TypeGuard[UniformPrior]:
    return isinstance(environment, UniformPrior) and environment.noise == "bernoulli"


class MatchedPolicy(Policy):
    """Scores each arm from its posterior and plays the best. `player` is the one for the Beta(1, 1) prior."""

    samples: ClassVar[bool]
    """Whether the score is a draw from the posterior, as opposed to its mean."""

    @abstractmethod
    def gaussian_player(self, posterior: SampledPosterior, n_arms: int, rng: np.random.Generator) -> Player: ...

    @abstractmethod
    def beta_probabilities(self, successes: Floats, failures: Floats) -> Floats: ...

    def reference(self, environment: Environment) -> PlayerFactory:
        """The plain player that matches this environment's prior."""
        posterior = gaussian_posterior(environment)
        return partial(self.gaussian_player, posterior) if posterior else self.player

    def engine(self, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if not isinstance(environment, UniformPrior | GaussianPrior | Bernoulli):
            if not isinstance(environment.underlying, Arms | UniformPrior | GaussianPrior):
                raise InputError("this policy knows the posterior only for prior=uniform and prior=gaussian")
            return super().engine(environment, checkpoints)
        per_arm = SECONDS_PER_SAMPLE if self.samples else SECONDS_PER_COMPARISON
        seconds = checkpoints[-1] * (SECONDS_PER_UPDATE + environment.n_arms * per_arm)
        return Engine(partial(_compiled_runs, self.samples, environment, checkpoints), seconds)

    def exact_regret(self, environment: Environment, horizon: int) -> Mapping[int, Estimate]:
        if _has_beta_posterior(environment):
            return bayesian_regret(self.beta_probabilities, environment.n_arms, horizon)
        return super().exact_regret(environment, horizon)


@dataclass(frozen=True)
class MatchedThompson(MatchedPolicy):
    """Thompson Sampling: draw each arm's mean from its posterior, and play the largest."""

    samples = True

    def player(self, n_arms: int, rng: np.random.Generator) -> Player:
        return ThompsonPlayer(n_arms, rng)

    def gaussian_player(self, posterior: SampledPosterior, n_arms: int, rng: np.random.Generator) -> Player:
        return SamplingPlayer(posterior, n_arms, rng)

    def beta_probabilities(self, successes: Floats, failures: Floats) -> Floats:
        return win_probabilities(successes, failures)

    def rule(self, environment: Environment) -> IndexRule | None:
        return Thompson().rule(environment)

    def engine(self, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if isinstance(environment, Arms):
            return Thompson().engine(environment, checkpoints)
        engine = super().engine(environment, checkpoints)
        shortest = SKIPPING_ROUNDS_PER_ARM * environment.n_arms
        if not _has_beta_posterior(environment) or checkpoints[-1] < shortest:
            return engine
        # A gap Δ takes about 1/Δ² rounds to tell, and over the prior min(T, 1/Δ²) averages of the order of √T.
        seconds = engine.seconds_per_run * math.sqrt(shortest / checkpoints[-1])
        return Engine(partial(_skipping_runs, environment, checkpoints), seconds, block=32)

    def exact_regret(self, environment: Environment, horizon: int) -> Mapping[int, Estimate]:
        if isinstance(environment, Arms):
            return Thompson().exact_regret(environment, horizon)
        return super().exact_regret(environment, horizon)


@dataclass(frozen=True)
class GaussianThompson(Policy):
    """Thompson Sampling from N(0, 1) priors, as if the noise were N(0, σ²), whatever it is."""

    sigma: float = 1.0

    def player(self, n_arms: int, rng: np.random.Generator) -> Player:
        return SamplingPlayer(Normal(1.0, self.sigma), n_arms, rng)

    def rule(self, environment: Environment) -> IndexRule | None:
        precision = PULLS + self.sigma**2
        sample = TOTAL / precision + self.sigma / sqrt(precision) * node("normal")
        is_watched = isinstance(environment.underlying, Adaptive)
        return None if is_watched else IndexRule(environment.n_arms, sample, tries_each_arm=False)
