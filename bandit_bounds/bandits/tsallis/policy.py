"""α-Tsallis-INF as a policy."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from bandit_bounds.bandits.environments import Environment, ThresholdAdversary, WorstCase
from bandit_bounds.bandits.experiment import Engine
from bandit_bounds.bandits.tsallis import worst_case
from bandit_bounds.bandits.weights import MAX_EXACT_ROUNDS, Weights
from bandit_bounds.core.sampler import Floats
from bandit_bounds.core.verdict import Estimate


class TsallisInf(Weights):
    """Weights on losses with no uniform share, against which the worst adversary on two arms can be planned."""

    def engine(self, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if not isinstance(environment, WorstCase):
            return super().engine(environment, checkpoints)
        # Planning is dear, so it waits for the first draw. A run costs what it does against another adversary.
        priced = super().engine(ThresholdAdversary(2, 0), checkpoints)
        return replace(priced, draw=partial(self._against_plan, environment, checkpoints))

    def _against_plan(self, environment: WorstCase, checkpoints: tuple[int, ...], *runs: int) -> Floats:
        return self.engine(worst_case.against(self, environment), checkpoints).draw(*runs)

    def exact_regret(self, environment: Environment, horizon: int) -> Mapping[int, Estimate]:
        planned = worst_case.against(self, environment) if horizon <= MAX_EXACT_ROUNDS else environment
        return super().exact_regret(planned, horizon)
