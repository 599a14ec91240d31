"""Any policy on the unit sphere, with N(0, 1) errors and Z ~ N(0, I/r), played period by period."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import TypeAlias

import numpy as np

from bandit_bounds.authoring import Estimate, Floats, InputError, Sampler
from bandit_bounds.bandits.linear.arm_sets import unit_sphere
from bandit_bounds.bandits.linear.bandit import LinearBandit, NormalPrior
from bandit_bounds.bandits.linear.exploration import AlongAxes
from bandit_bounds.bandits.linear.policy import Pege
from bandit_bounds.bandits.play import each_run

MAX_DIMENSION = 100
MAX_HORIZON = 10**5


class Run:
    """One draw of Z, and what has been learnt about it. The posterior is normal, with the precision rI + Σ U_t U_t'."""

    def __init__(self, r: int, rng: np.random.Generator) -> None:
        self.rng, self.arms = rng, unit_sphere(r)
        self.z = NormalPrior(r).draw(rng)
        self.periods, self.regret = 0, 0.0
        self.design, self.weighted_rewards = np.zeros((r, r)), np.zeros(r)
        self._prior_precision, self._best_reward = r * np.eye(r), float(np.linalg.norm(self.z))
        self.error = 0.0
        """That of the period last played."""

    def reward_of(self, u: Floats) -> float:
        return float(u @ self.z) + self.error

    def play(self, u: Floats) -> None:
        self.error = self.rng.standard_normal()
        self.periods += 1
        self.regret += self._best_reward - float(u @ self.z)
        self.design += u[:, None] * u
        self.weighted_rewards += u * self.reward_of(u)

    def posterior_mean(self) -> Floats:
        return np.asarray(np.linalg.solve(self._prior_precision + self.design, self.weighted_rewards), dtype=float)

    def posterior_draw(self) -> Floats:
        precision = self._prior_precision + self.design
        noise = np.linalg.cholesky(precision) @ self.rng.standard_normal(len(self.z))
        return np.asarray(np.linalg.solve(precision, self.weighted_rewards + noise), dtype=float)

    def directional_risks(self) -> Floats:
        """‖Z‖ Σ_t (U_t'S_k)² + (T/‖Z‖) ((Z − Ẑ_T)'S_k)², for orthonormal S_k ⊥ Ẑ_T, least explored first."""
        mean = self.posterior_mean()
        across = np.linalg.svd(mean[None])[2][1:]
        explored, rotation = np.linalg.eigh(across @ self.design @ across.T)
        missed = rotation.T @ across @ (self.z - mean)
        return self._best_reward * explored + self.periods / self._best_reward * missed**2


def _best_arm_for(belief: Callable[[Run], Floats], run: Run) -> Iterator[Floats]:
    while True:
        yield run.arms.best_arm(belief(run))


Strategy: TypeAlias = Callable[[Run], Iterator[Floats]]
Measure: TypeAlias = Callable[[Run], float]
REGRET: Measure = attrgetter("regret")
READS_Z = "reads-z"
STRATEGIES: dict[str, Strategy] = {
    "pege": lambda run: Pege(AlongAxes(run.arms.semi_axes)).arms_played(run.arms, run.reward_of),
    "greedy": partial(_best_arm_for, Run.posterior_mean),
    "thompson": partial(_best_arm_for, Run.posterior_draw),
    READS_Z: partial(_best_arm_for, lambda run: run.z),
}


def standard_bandit(r: int) -> LinearBandit:
    """The one bandit whose posterior a Run follows."""
    return LinearBandit(NormalPrior(r), unit_sphere(r))


@dataclass(frozen=True)
class PosteriorPolicy:
    """One of the STRATEGIES, with the posterior kept beside it."""

    strategy: str

    def run(self, r: int, horizon: int, rng: np.random.Generator) -> Run:
        run = Run(r, rng)
        arms = STRATEGIES[self.strategy](run)
        for _ in range(horizon):
            run.play(next(arms))
        return run

    def sampler(self, bandit: LinearBandit, horizon: int, measure: Measure = REGRET) -> Sampler:
        """Every measure sees the same runs, and is never negative."""
        r = bandit.prior.r
        if bandit != standard_bandit(r):
            raise InputError("the posterior is followed only on the unit sphere, with N(0, 1) errors and Z ~ N(0, I/r)")
        if r > MAX_DIMENSION or horizon > MAX_HORIZON:
            raise InputError(f"this is played period by period, up to r={MAX_DIMENSION} and T={MAX_HORIZON:,}")
        return Sampler(
            draw=partial(each_run, lambda rng: measure(self.run(r, horizon, rng))),
            label=f"{self} {r} {horizon}",
            seconds_per_run=1e-4 + horizon * (3e-5 + 3e-8 * r**2),
            low=0.0,
            block=32,
        )

    def exact_regret(self, bandit: LinearBandit, horizon: int) -> Mapping[int, Estimate]:
        raise InputError("the exact risk is known for policy=pege alone; simulate this instance instead")
