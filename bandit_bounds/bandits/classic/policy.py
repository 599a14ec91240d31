"""UCB1 and Exp3 as policies. Against losses fixed in advance, NumPy plays a block of runs at once.

The general kernels are faster, and play them everywhere else. These random streams stay, as stored witnesses replay on
them.
"""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from bandit_bounds.bandits.classic.reference import Exp3Learner, Learner, Ucb1Learner
from bandit_bounds.bandits.environments import Environment, Oblivious
from bandit_bounds.bandits.experiment import Engine, Policy
from bandit_bounds.bandits.general.formulas import Schedule
from bandit_bounds.bandits.general.policy import Index, Weights
from bandit_bounds.bandits.general.rules import MEAN, PULLS, ROUND
from bandit_bounds.bandits.measures import Measure
from bandit_bounds.bandits.play import run_generator
from bandit_bounds.core.sampler import Floats
from bandit_bounds.formula.arithmetic import log, maximum, sqrt
from bandit_bounds.formula.expression import as_expression

STRETCH = 1024


class _Batched(Policy):
    @abstractmethod
    def learner(self, shape: tuple[int, ...], rng: np.random.Generator | None) -> Learner: ...

    @abstractmethod
    def as_formulas(self, n_arms: int) -> Policy: ...

    def measuring(self, measure: Measure, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        return self.as_formulas(environment.n_arms).measuring(measure, environment, checkpoints)

    def player(self, n_arms: int, rng: np.random.Generator) -> Learner:
        return self.learner((n_arms,), rng)

    def engine(self, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if not isinstance(environment, Oblivious):
            return super().engine(environment, checkpoints)
        seconds = checkpoints[-1] * (4e-7 + 3e-8 * environment.n_arms)
        return Engine(partial(self._regrets, environment, checkpoints), seconds, block=128)

    def _regrets(self, arms: Oblivious, checkpoints: tuple[int, ...], key: int, first_run: int, n_runs: int) -> Floats:
        """Reads each run's random numbers in the order in which `play` does."""
        generators = [run_generator(key, run) for run in range(first_run, first_run + n_runs)]
        learner, identity = self.learner((n_runs, arms.n_arms), None), np.eye(arms.n_arms)
        suffered, by_arm = np.zeros(n_runs), np.zeros(arms.n_arms)
        regrets: list[Floats] = []
        for first in range(1, checkpoints[-1] + 1, STRETCH):
            length = min(STRETCH, checkpoints[-1] + 1 - first)
            uniforms = np.stack([generator.random((length, 2)) for generator in generators], axis=-1)
            for t, (for_arm, for_loss) in enumerate(uniforms, start=first):
                means, probabilities = arms.mean_losses(t), learner.probabilities()
                ends = probabilities.cumsum(axis=1)
                drawn = (ends <= for_arm[:, None] * ends[:, -1:]).sum(axis=1)
                losses = 1.0 * (for_loss < means[drawn]) if arms.is_bernoulli else means[drawn]
                learner.learn(identity[drawn], 1 - losses[:, None], probabilities)
                gaps = means - means.min()  # Or small gaps would be lost in a difference of large totals.
                suffered, by_arm = suffered + gaps[drawn], by_arm + gaps
                if t == checkpoints[len(regrets)]:
                    regrets.append(suffered - by_arm.min())
        return np.array(regrets).T[..., None]


@dataclass(frozen=True)
class Ucb1(_Batched):
    width: float = 2

    def learner(self, shape: tuple[int, ...], rng: np.random.Generator | None) -> Learner:
        return Ucb1Learner(shape, rng, self.width)

    def as_formulas(self, n_arms: int) -> Index:
        return Index(MEAN + sqrt(self.width * log(maximum(ROUND - 1, 1)) / PULLS))


@dataclass(frozen=True)
class Exp3(_Batched):
    gamma: float
    speed: float = 1

    def learner(self, shape: tuple[int, ...], rng: np.random.Generator | None) -> Learner:
        return Exp3Learner(shape, rng, self.gamma, self.speed)

    def as_formulas(self, n_arms: int) -> Weights:
        return exp3(Schedule("gamma", as_expression(self.gamma), is_probability=True), n_arms, self.speed)


def exp3(gamma: Schedule, n_arms: int, speed: float = 1) -> Weights:
    """Where γ changes, the weights are exp(γ_t/K × the summed estimates)."""
    return Weights(Schedule("gamma", speed * gamma.tree / n_arms, first_use=gamma.first_use), gamma, on_gains=True)
