"""What can be measured of one run."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from bandit_bounds.bandits.environments import Environment
from bandit_bounds.core.sampler import Floats


@dataclass(frozen=True)
class Measure:
    kind: Literal["regret", "realised_regret", "pulls"] = "regret"
    arm: int = 0
    """Whose pulls are counted, from 0."""
    may_average: bool = field(default=False, compare=False)
    """Whether a round may be charged its mean over the arm drawn. Only the mean of the runs is then the measure's."""

    @property
    def needs_every_loss(self) -> bool:
        return self.kind == "realised_regret"

    def range(self, environment: Environment, horizon: int) -> tuple[float, float]:
        """Certain limits on one run's value."""
        if self.kind == "regret":
            return environment.regret_range(horizon)
        if self.kind == "pulls":
            return 0.0, float(horizon)
        return (-math.inf, math.inf) if environment.has_gaussian_noise else (-float(horizon), float(horizon))

    def cost_per_pull(self, gaps: tuple[float, ...]) -> tuple[float, ...]:
        """On fixed arms, the measures that need no losses are sums of these over the pulls."""
        return gaps if self.kind == "regret" else tuple(float(arm == self.arm) for arm in range(len(gaps)))

    def of_round(self, arm: int, means: Floats, losses: Floats) -> Floats:
        """What a round adds against each comparator. A run's value is the largest of the totals."""
        if self.kind == "pulls":
            return np.array([float(arm == self.arm)])
        return losses[arm] - losses if self.needs_every_loss else means[arm] - means


PSEUDO_REGRET = Measure()
AVERAGED_REGRET = Measure(may_average=True)
