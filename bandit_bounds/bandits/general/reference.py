"""The typed policies one round at a time, written to be read. The kernels are tested against them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bandit_bounds.bandits.feedback import CountsRounds
from bandit_bounds.bandits.general.rules import IndexRule, WeightsRule, undefined_estimate, undefined_index
from bandit_bounds.bandits.play import draw_arm
from bandit_bounds.bandits.tsallis.reference import weights
from bandit_bounds.core.sampler import Floats
from bandit_bounds.formula.evaluation import Scope


class IndexRulePlayer(CountsRounds):
    def __init__(self, rule: IndexRule, rng: np.random.Generator) -> None:
        super().__init__()
        self.rule, self.rng = rule, rng
        self.pulls, self.totals, self.squares = np.zeros((3, rule.n_arms))

    def indices(self) -> Floats:
        """Each arm's index in the coming round. While some arms have had no reward, theirs is infinite."""
        if not self.pulls.all():
            return np.where(self.pulls == 0, np.inf, -np.inf)
        mean = self.totals / self.pulls
        variance = np.maximum(self.squares / self.pulls - mean * mean, 0)
        values = {"t": self.t, "pulls": self.pulls, "mean": mean, "var": variance}
        if np.isnan(indices := Scope(values)(self.rule.index) + np.zeros(len(mean))).any():
            raise undefined_index(self.rule.index, self.t)
        return indices

    def probabilities(self) -> Floats:
        indices, epsilon = self.indices(), self.rule.epsilon(np.array(self.t))
        is_largest = indices == indices.max()
        return (1 - epsilon) * is_largest / is_largest.sum() + epsilon / len(indices)

    def select(self) -> int:
        return draw_arm(self.probabilities(), self.rng)

    def _count(self, arms: Any, rewards: Any) -> None:
        self.arrival()
        self.pulls[arms] += 1
        self.totals[arms] += rewards
        self.squares[arms] += rewards * rewards

    def update(self, arm: int, reward: float) -> None:
        self._count(arm, reward)

    def observe(self, rewards: Floats) -> None:
        self._count(slice(None), rewards)


class WeightsRulePlayer(CountsRounds):
    """`estimates` are the summed estimates of the losses, or minus those of the gains."""

    def __init__(self, rule: WeightsRule, rng: np.random.Generator) -> None:
        super().__init__()
        self.rule, self.rng, self.estimates = rule, rng, np.zeros(rule.n_arms)

    def probabilities(self) -> Floats:
        gamma, eta = (float(setting(np.array(self.t))) for setting in (self.rule.gamma, self.rule.eta))
        if self.rule.alpha == 1:
            w = np.exp(-eta * (self.estimates - self.estimates.min()))
        else:
            w = weights(self.estimates, eta, self.rule.alpha)
        return (1 - gamma) * w / w.sum() + gamma / len(w)

    def select(self) -> int:
        return draw_arm(self.probabilities(), self.rng)

    def at_play(self) -> tuple[int, Floats]:
        return self.t, self.probabilities() + self.rule.ix(np.array(self.t))

    def update(self, arm: int, reward: float) -> None:
        (t, divisors), beta = self.arrival(), self.rule.bias
        estimate = (-reward if self.rule.on_gains else 1 - reward) / divisors[arm]
        if beta * estimate <= -1:
            raise undefined_estimate(t)
        self.estimates[arm] += math.log1p(beta * estimate) / beta if beta else estimate

    def observe(self, rewards: Floats) -> None:
        self.arrival()
        self.estimates += 1 - rewards
