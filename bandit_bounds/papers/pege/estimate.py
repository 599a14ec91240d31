"""PEGE's estimate after cycle c, on its own: its error, and the gap of the arm that it leads to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from bandit_bounds.authoring import Floats, InputError, Sampler
from bandit_bounds.bandits.linear import sphere
from bandit_bounds.bandits.linear.arm_sets import greedy_gap
from bandit_bounds.bandits.linear.bandit import LinearBandit, Noise
from bandit_bounds.bandits.linear.reference import Pege
from bandit_bounds.bandits.play import run_generator

MAX_UNIFORM_ERRORS = 10**7


@dataclass(frozen=True)
class AfterCycle:
    policy: Pege
    bandit: LinearBandit
    c: int

    def mean_squared_error(self) -> float:
        """The estimate is z + B⁻¹ times the arms' mean errors, which are independent."""
        variance = self.bandit.sigma**2 / self.policy.cycles_used(self.c)
        return variance * float((self.policy.exploration.inverse() ** 2).sum())

    def mean_gap(self) -> float:
        sphere.refuse_other_instances(self.policy.exploration, self.bandit)
        return float(sphere.greedy_gaps(self.bandit, np.array([float(self.policy.cycles_used(self.c))]))[0])

    def squared_errors(self) -> Sampler:
        return self._sampler(self._squared_error, high=np.inf)

    def gaps(self) -> Sampler:
        return self._sampler(self._gap, high=self.bandit.largest_gap())

    def _squared_error(self, z: Floats, error: Floats) -> float:
        return float(error @ error)

    def _gap(self, z: Floats, error: Floats) -> float:
        return greedy_gap(self.bandit.arms, z, z + error)

    def _sampler(self, measure: Callable[[Floats, Floats], float], high: float) -> Sampler:
        r = self.bandit.prior.r
        draws = r * self.c if self.bandit.noise is Noise.UNIFORM else r
        if draws > MAX_UNIFORM_ERRORS:
            raise InputError(
                f"uniform errors are drawn one by one, so r times c must be at most {MAX_UNIFORM_ERRORS:,}"
            )
        seconds = 5e-5 + 1e-8 * draws + 3e-7 * r + 5e-8 * self.policy.exploration.inverse().size
        return Sampler(draw=partial(self._draw, measure), label=repr(self), seconds_per_run=seconds, low=0.0, high=high)

    def _draw(self, measure: Callable[[Floats, Floats], float], key: int, first_run: int, n_runs: int) -> Floats:
        bandit, cycles, values = self.bandit, self.policy.cycles_used(self.c), []
        for run in range(first_run, first_run + n_runs):
            rng = run_generator(key, run)
            z = bandit.prior.draw(rng)
            # The fit is linear, so fitting the errors alone gives Ẑ − z with nothing lost beside a large z.
            error = self.policy.exploration.fit(bandit.sigma * bandit.noise.sums(rng, cycles, len(z)) / cycles)
            values.append(measure(z, error))
        return np.array(values)
