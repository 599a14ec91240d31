"""PEGE's estimate after cycle c, on its own: its error, and the gap of the arm that it leads to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bandit_bounds.authoring import Computed, Floats, InputError, Sampled, Sampler
from bandit_bounds.bandits.linear import sphere
from bandit_bounds.bandits.linear.arm_sets import greedy_gap
from bandit_bounds.bandits.linear.bandit import LinearBandit, Noise
from bandit_bounds.bandits.linear.policy import Pege
from bandit_bounds.bandits.play import each_run

MAX_UNIFORM_ERRORS = 10**7


@dataclass(frozen=True)
class AfterCycle:
    policy: Pege
    bandit: LinearBandit
    c: int

    def exact_error(self) -> float:
        """The variance of the estimate, which is linear in the errors."""
        # The estimate is z + B⁻¹ times the arms' mean errors, which are independent.
        variance = self.bandit.sigma**2 / self.policy.cycles_used(self.c)
        return variance * float((self.policy.exploration.inverse() ** 2).sum())

    def exact_gap(self) -> Computed:
        """The mean gap on the unit sphere, by quadrature."""
        sphere.refuse_other_instances(self.policy.exploration, self.bandit)
        gap = float(sphere.greedy_gaps(self.bandit, np.array([float(self.policy.cycles_used(self.c))]))[0])
        return Computed(gap, sphere.RELATIVE_ERROR * gap, limits=(0, self.bandit.largest_gap()))

    def simulated_error(self) -> Sampled:
        """Monte Carlo of the estimate."""
        return Sampled(self._sampler(lambda z, error: error @ error, high=np.inf))

    def simulated_gap(self) -> Sampled:
        """Monte Carlo of the greedy arm's gap."""
        arms, largest = self.bandit.arms, self.bandit.largest_gap()
        return Sampled(self._sampler(lambda z, error: greedy_gap(arms, z, z + error), largest), limits=(0, largest))

    def _sampler(self, measure: Callable[[Floats, Floats], Any], high: float) -> Sampler:
        r = self.bandit.prior.r
        draws = r * self.c if self.bandit.noise is Noise.UNIFORM else r
        if draws > MAX_UNIFORM_ERRORS:
            raise InputError(
                f"uniform errors are drawn one by one, so r times c must be at most {MAX_UNIFORM_ERRORS:,}"
            )
        seconds = 5e-5 + 1e-8 * draws + 3e-7 * r + 5e-8 * self.policy.exploration.inverse().size
        draw = partial(each_run, partial(self._one_run, measure))
        return Sampler(draw=draw, label=repr(self), seconds_per_run=seconds, low=0.0, high=high)

    def _one_run(self, measure: Callable[[Floats, Floats], Any], rng: np.random.Generator) -> float:
        bandit, cycles = self.bandit, self.policy.cycles_used(self.c)
        z = bandit.prior.draw(rng)
        # The fit is linear, so fitting the errors alone gives Ẑ − z with nothing lost beside a large z.
        error = self.policy.exploration.fit(bandit.sigma * bandit.noise.sums(rng, cycles, len(z)) / cycles)
        return measure(z, error)
