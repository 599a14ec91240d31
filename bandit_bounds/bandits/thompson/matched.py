"""What Thompson Sampling and greedy play share: a posterior, and the fast ways where it is the prior's own."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import numpy as np

from bandit_bounds.bandits.environments import Bernoulli, Environment, GaussianPrior, UniformPrior
from bandit_bounds.bandits.experiment import Engine, Policy
from bandit_bounds.bandits.feedback import CountsRewards
from bandit_bounds.bandits.thompson.posteriors import Beta, Normal, Posterior, matched_posterior
from bandit_bounds.bandits.thompson.states import bayesian_regret
from bandit_bounds.core.sampler import Floats
from bandit_bounds.core.verdict import Estimate

SECONDS_PER_SAMPLE = 4e-8
SECONDS_PER_COMPARISON = 3e-9
SECONDS_PER_UPDATE = 2e-8


class Tally(CountsRewards):
    def __init__(self, n_arms: int, rng: np.random.Generator) -> None:
        self.pulls, self.totals, self.rng = np.zeros(n_arms), np.zeros(n_arms), rng

    def update(self, arm: int, reward: float) -> None:
        self.pulls[arm] += 1
        self.totals[arm] += reward


@dataclass(frozen=True)
class BayesianPolicy(Policy):
    """Scores each arm from its posterior, and plays the best."""

    posterior: Posterior = field(default_factory=Beta)
    is_sampled: ClassVar[bool]
    """Whether the score is a draw from the posterior, as opposed to its mean."""

    @abstractmethod
    def chances(self, successes: Floats, failures: Floats, t: int = 0) -> Floats:
        """Each arm's chance of being played, with the arms along the last axis."""

    def is_matched(self, environment: Environment) -> bool:
        return self.posterior == matched_posterior(environment)

    def engine(self, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if not (isinstance(environment, UniformPrior | GaussianPrior | Bernoulli) and self.is_matched(environment)):
            return super().engine(environment, checkpoints)
        per_arm = SECONDS_PER_SAMPLE if self.is_sampled else SECONDS_PER_COMPARISON
        seconds = checkpoints[-1] * (SECONDS_PER_UPDATE + environment.n_arms * per_arm)
        return Engine(partial(self._compiled_runs, environment, checkpoints), seconds)

    def _compiled_runs(self, environment: Environment, checkpoints: tuple[int, ...], *runs: int) -> Floats:
        from bandit_bounds.bandits.kernels.bayesian.runs import BETA, NORMAL, TRUNCATED_NORMAL, regrets

        if isinstance(self.posterior, Normal):
            family, sd = NORMAL, self.posterior.sd
        else:
            family, sd = BETA if isinstance(self.posterior, Beta) else TRUNCATED_NORMAL, np.inf
        means = np.array(environment.rewards if isinstance(environment, Bernoulli) else (), dtype=float)
        rounds = np.array(checkpoints, dtype=np.int64)
        return regrets(self.is_sampled, family, sd, environment.n_arms, means, rounds, *runs)[:, :, None]

    def exact_regret(self, environment: Environment, horizon: int) -> Mapping[int, Estimate]:
        if environment == UniformPrior(environment.n_arms) and self.is_matched(environment):
            return bayesian_regret(self.chances, environment.n_arms, horizon)
        return super().exact_regret(environment, horizon)
