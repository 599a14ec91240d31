"""The whole law of the counts (S_a, F_a) of Bernoulli rewards, for a policy that reads only them and the round."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats, Integers
from bandit_bounds.core.verdict import Estimate

MAX_WORK = 3e7
MAX_BAYESIAN_WORK = 300_000
"""States times arms."""
MAX_BAYESIAN_ARMS = 400
"""With the horizons allowed, this keeps the quadrature behind Thompson Sampling's probabilities exact."""
LONGEST_BAYESIAN_HORIZON = 60
ARMS_PER_BATCH = 2048
ERROR_PER_ROUND = 1e-13
"""An allowance for rounding, for each arm."""
_SUCCESS = 2**15
"""An arm's counts are packed as this times its successes, plus its failures."""

Rule = Callable[[Floats, Floats, int], Floats]
"""Each arm's chance in round t, as [state, arm], from the successes and the failures."""


@dataclass(frozen=True)
class CountLaw:
    masses: Floats
    successes: Floats
    """As [state, arm], like `failures`."""
    failures: Floats

    @property
    def expected_pulls(self) -> Floats:
        return self.masses @ (self.successes + self.failures)

    def after_round(self, chances: Floats, pays: Floats, sorts_arms: bool = False) -> "CountLaw":
        """Each arm is played with its chance, and then pays with the chance in `pays`."""
        flows = self.masses[:, None] * chances * np.stack([1 - pays, pays])
        reward, state, arm = np.nonzero(flows)
        records = (self.successes * _SUCCESS + self.failures).astype(np.int32)[state]
        records[np.arange(len(arm)), arm] += np.where(reward, _SUCCESS, 1)
        if sorts_arms:
            records = -np.sort(-records)
        first, merged = distinct_rows(records)
        successes, failures = np.divmod(records[first].astype(float), _SUCCESS)
        return CountLaw(np.bincount(merged, flows[reward, state, arm]).astype(float), successes, failures)


def distinct_rows(table: np.ndarray) -> tuple[Integers, Integers]:
    """Where each distinct row first stands, and which of them each row is. Rows are quickest compared as bytes."""
    rows = np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel()
    return np.unique(rows, return_index=True, return_inverse=True)[1:]


def longest_horizon(n_arms: int) -> int:
    def work(horizon: int) -> int:
        return math.comb(horizon + 2 * n_arms, horizon) * n_arms * (horizon + n_arms)

    return next(horizon for horizon in range(1000) if work(horizon + 1) > MAX_WORK)


def count_laws(rule: Rule, means: Sequence[float], horizon: int) -> Iterator[CountLaw]:
    """The law after 0, 1, ..., T rounds on fixed arms."""
    n_arms = len(means)
    if horizon > (longest := longest_horizon(n_arms)):
        raise InputError(f"the exact law has too many states at T={horizon}; with {n_arms} arms it reaches T={longest}")
    law = CountLaw(np.ones(1), *np.zeros((2, 1, n_arms)))
    yield law
    for t in range(1, horizon + 1):
        law = law.after_round(rule(law.successes, law.failures, t), np.array([means]))
        yield law


def count_states(n_arms: int, horizon: int) -> Floats:
    """The sorted states before each round: multisets of at most `n_arms` records with so many pulls in all."""
    counts = np.zeros((min(n_arms, horizon) + 1, horizon))  # [arms played, pulls in all]
    counts[0, 0] = 1
    for pulls in range(1, horizon):
        for _successes in range(pulls + 1):
            for played in range(1, min(n_arms, horizon - pulls) + 1):
                counts[played, pulls:] += counts[played - 1, :-pulls]
    return counts.sum(axis=0)


def bayesian_regret(rule: Rule, n_arms: int, horizon: int) -> dict[int, Estimate]:
    """The regret after each round, for means from U(0, 1). The rule must treat all arms alike, as they are sorted."""
    if n_arms > MAX_BAYESIAN_ARMS:
        raise InputError(f"--exact takes at most {MAX_BAYESIAN_ARMS:,} arms; use --runs")
    work = n_arms * count_states(n_arms, min(horizon, LONGEST_BAYESIAN_HORIZON)).cumsum()
    if horizon > (longest := int((work <= MAX_BAYESIAN_WORK).sum())):
        raise InputError(f"--exact would visit too many posterior states; with K={n_arms} it reaches T={longest}")
    law = CountLaw(np.ones(1), *np.zeros((2, 1, n_arms)))
    best_mean, size = n_arms / (n_arms + 1), ARMS_PER_BATCH // n_arms
    regret, regrets = 0.0, {}
    for t in range(1, horizon + 1):
        batches = (np.s_[first : first + size] for first in range(0, len(law.masses), size))
        chances = np.concatenate([rule(law.successes[batch], law.failures[batch], t) for batch in batches])
        pays = (law.successes + 1) / (law.successes + law.failures + 2)
        regret += math.fsum(law.masses * (chances * (best_mean - pays)).sum(axis=1))
        regrets[t] = Estimate.exactly(regret, ERROR_PER_ROUND * n_arms * t)
        if t < n_arms:  # Arm t and those after it are unplayed, so it stands for them all.
            chances[:, t - 1] += chances[:, t:].sum(axis=1)
            chances[:, t:] = 0
        if t < horizon:
            law = law.after_round(chances, pays, sorts_arms=True)
    return regrets
