"""α-Tsallis-INF as a policy, and its worst adversary on two arms, found by backward induction.

With the first arm as comparator, all that matters of the past is D = L̂_2 − L̂_1, which the learner's weights reveal.
In each round the adversary picks each arm's loss, 0 or 1, to maximise the regret to come. The states are a grid of
weights, so the values are approximate: what is reported is the regret measured when the policy plays against it.
"""

import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from bandit_bounds.bandits.environments import (
    CELLS,
    REACH,
    WARP,
    Environment,
    PlannedAdversary,
    ThresholdAdversary,
    WorstCase,
)
from bandit_bounds.bandits.experiment import Engine
from bandit_bounds.bandits.weights import MAX_EXACT_ROUNDS, Weights
from bandit_bounds.core.sampler import Floats
from bandit_bounds.core.verdict import Estimate

_PLANNING = threading.Lock()


@lru_cache(maxsize=4)
def _plan(policy: Weights, horizon: int) -> PlannedAdversary:
    places = np.linspace(-REACH, REACH, CELLS)
    odds = WARP * places / (1 - np.abs(places))
    w = 1 / (1 + np.exp([-odds, odds]))
    # Inverting the weights gives η D at each cell.
    z = -np.log(w) if policy.alpha == 1 else np.expm1((policy.alpha - 1) * np.log(w)) / (1 - policy.alpha)
    scaled_lead = z[1] - z[0]
    rates = policy.rates(1, horizon + 1)
    choices, value = np.empty((horizon, CELLS), dtype=np.uint8), np.zeros(CELLS)
    for t in range(horizon, 0, -1):
        eta = rates[t - 1]
        lead = scaled_lead / eta if eta > 0 else np.zeros(CELLS)
        baseline = 0.5 * (w >= policy.baseline_threshold(eta))
        to_come, choice = np.zeros(CELLS), np.zeros(CELLS, dtype=np.uint8)
        for arm, sign in ((0, -1), (1, 1)):
            # An arm's loss changes the state only if that arm is drawn, so the two losses are chosen apart.
            after = [lead + baseline[1] - baseline[0] + sign * (loss - baseline[arm]) / w[arm] for loss in (0, 1)]
            spared, punished = (w[arm] * np.interp(rates[t] * state, scaled_lead, value) for state in after)
            punished += sign * w[1]
            choice |= (punished > spared).astype(np.uint8) << arm
            to_come += np.maximum(spared, punished)
        choices[t - 1], value = choice, to_come
    return PlannedAdversary(choices, float(value[CELLS // 2]))


def against(policy: Weights, environment: Environment) -> Environment:
    """The environment itself, or for `adversary=worst` the adversary planned against this policy."""
    if not isinstance(environment, WorstCase):
        return environment
    with _PLANNING:
        return _plan(policy, environment.horizon)


class TsallisInf(Weights):
    """Weights on losses with no uniform share, against which the worst adversary on two arms can be planned."""

    def engine(self, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if not isinstance(environment, WorstCase):
            return super().engine(environment, checkpoints)
        # Planning is dear, so it waits for the first draw. A run costs what it does against another adversary.
        priced = super().engine(ThresholdAdversary(2, 0), checkpoints)
        return replace(priced, draw=partial(self._against_plan, environment, checkpoints))

    def _against_plan(self, environment: WorstCase, checkpoints: tuple[int, ...], *runs: int) -> Floats:
        return self.engine(against(self, environment), checkpoints).draw(*runs)

    def exact_regret(self, environment: Environment, horizon: int) -> Mapping[int, Estimate]:
        planned = against(self, environment) if horizon <= MAX_EXACT_ROUNDS else environment
        return super().exact_regret(planned, horizon)
