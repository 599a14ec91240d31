"""Thompson Sampling with an upper confidence bound U kept beside it, and runs of that drawn in batches.

G is the event that before every round every arm's average is within the radius of its mean. With R the regret,
X = Σ_t (μ* − U_t(A*)) + Σ_t (U_t(A_t) − μ_{A_t}) = R + Σ_t (U_t(A_t) − U_t(A*)).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bandit_bounds.authoring import Floats, InputError, Sampler
from bandit_bounds.bandits.environments import GaussianPrior, UniformPrior
from bandit_bounds.bandits.play import run_generator
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.thompson.posteriors import matched_posterior

MAX_ARM_ROUNDS = 20_000
NUMBERS_PER_BLOCK = 2**21
SECONDS_PER_RUN = 3e-5
SECONDS_PER_ARM_ROUND = {"gaussian": 2e-7, "bernoulli": 2e-6}
PILOT_RUNS = 256
RAREST_CONDITION = 1 / 64
_RUNS_PER_ATTEMPT = 2**32
"""Attempt j of a run takes the stream of run + j times this, which no other run uses."""

Prior = UniformPrior | GaussianPrior


class Outcome(NamedTuple):
    """An entry per run, or the expectations over an event."""

    good: Any
    regret: Any
    X: Any


@dataclass(frozen=True)
class OptimisticAnalysis:
    prior: Prior
    horizon: int
    first_radius: float
    """The radius after one pull or none. After N pulls it is this over √N."""
    clipped: bool = False
    """Whether U is clipped to [0, 1]."""
    sharpness: float = 1.0
    """What the policy multiplies its counts by. Only 1 matches the posterior."""

    @property
    def policy(self) -> Thompson:
        return Thompson(matched_posterior(self.prior), self.sharpness)

    def radius(self, pulls: Floats) -> Floats:
        return self.first_radius / np.sqrt(np.maximum(pulls, 1))

    def upper(self, pulls: Floats, totals: Floats) -> Floats:
        upper = totals / np.maximum(pulls, 1) + self.radius(pulls)
        return upper.clip(0, 1) if self.clipped else upper

    def play(self, key: int, runs: list[int]) -> Outcome:
        from scipy.special import ndtri

        n_arms, policy = self.prior.n_arms, self.policy
        shape = (self.horizon + 1, n_arms + 1)
        levels = np.stack([run_generator(key, run).random(shape) for run in runs]).clip(2.0**-54)
        pulls, totals = np.zeros((2, len(runs), n_arms))
        means = policy.posterior.quantiles(pulls, totals, levels[:, 0, 1:])
        rows, best = np.arange(len(runs)), means.argmax(axis=1)
        missed, excess = np.zeros(means.shape, dtype=bool), np.zeros(len(runs))
        for t in range(1, self.horizon + 1):
            missed |= np.abs(totals / np.maximum(pulls, 1) - means) > self.radius(pulls)
            upper, level = self.upper(pulls, totals), levels[:, t, 0]
            arm = policy.posterior.quantiles(*policy.counted(pulls, totals), levels[:, t, 1:]).argmax(axis=1)
            excess += upper[rows, arm] - upper[rows, best]
            mean = means[rows, arm]
            totals[rows, arm] += mean + ndtri(level) if self.prior.noise == "gaussian" else level < mean
            pulls[rows, arm] += 1
        regret = (pulls * (means.max(axis=1, keepdims=True) - means)).sum(axis=1)
        return Outcome(~missed.any(axis=1), regret, regret + excess)

    def sampler(self, value: Callable[[Outcome], Floats], given_good: bool | None = None, **limits: Any) -> Sampler:
        """Samples `value`. Given G or its complement, a run is drawn again until it lies in that event."""
        arm_rounds = self.horizon * self.prior.n_arms
        if arm_rounds > MAX_ARM_ROUNDS:
            raise InputError(f"K times T is {arm_rounds:,}, and this step is simulated up to {MAX_ARM_ROUNDS:,}")
        seconds = SECONDS_PER_RUN + arm_rounds * SECONDS_PER_ARM_ROUND[self.prior.noise]
        if given_good is not None:
            # The pilot only prices the runs, so its own fixed key does not touch the estimate.
            chance = (self.play(0, list(range(PILOT_RUNS))).good == given_good).mean()
            if chance < RAREST_CONDITION:
                event, remedy = ("holds", "lower") if given_good else ("fails", "raise")
                raise InputError(f"G {event} too seldom here to sample runs on which it does; {remedy} delta")
            seconds /= chance

        def draw(key: int, first_run: int, n_runs: int) -> Floats:
            values, waiting, offset = np.empty(n_runs), np.arange(n_runs), first_run
            while len(waiting):
                outcome = self.play(key, (waiting + offset).tolist())
                values[waiting] = value(outcome)
                waiting = waiting[:0] if given_good is None else waiting[outcome.good != given_good]
                offset += _RUNS_PER_ATTEMPT
            return values

        block = min(512, NUMBERS_PER_BLOCK // (arm_rounds + self.horizon))
        return Sampler(draw=draw, label=f"{self!r} {given_good}", seconds_per_run=seconds, block=block, **limits)
