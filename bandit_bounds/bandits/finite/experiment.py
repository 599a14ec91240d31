"""A policy that keeps the exact posterior of a finite model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from bandit_bounds.bandits.finite.model import MEAN_TIE, CategoricalArms, FiniteModel
from bandit_bounds.bandits.finite.policies import POLICIES, SCORE_TIE, Mixture, PosteriorPolicy
from bandit_bounds.bandits.finite.recursion import exact_periods
from bandit_bounds.bandits.play import draw_arm, each_run, rounds
from bandit_bounds.bandits.rounding import GAP_ERROR, rounded_regret
from bandit_bounds.core.sampler import Floats, Sampler, checkpoints_to
from bandit_bounds.core.verdict import Estimate


class _PosteriorPlayer:
    """It adds up δ(h), the period's regret averaged over the posterior and the action."""

    def __init__(self, model: FiniteModel, policy: PosteriorPolicy, rng: np.random.Generator) -> None:
        self.model, self.policy, self.rng = model, policy, rng
        self.posterior, self.regret = model.prior, 0.0

    def select(self) -> int:
        actions = self.policy(self.model, self.posterior[None, :])[0]
        self.regret += self.posterior @ self.model.gaps @ actions
        return draw_arm(actions, self.rng)

    def update(self, arm: int, reward: float) -> None:
        joint = self.posterior * self.model.outcomes[:, arm, int(reward)]
        self.posterior = joint / joint.sum()


def plain_run(
    model: FiniteModel, policy: PosteriorPolicy, checkpoints: tuple[int, ...], rng: np.random.Generator
) -> list[float]:
    """Σ δ(h) at each checkpoint. The kernel is tested against this, path by path."""
    laws = model.outcomes[draw_arm(model.prior, rng)]
    # Outcomes that pay alike may tell different things, so the player is paid the outcome's index.
    arms = CategoricalArms(tuple(map(tuple, laws.tolist())), tuple(1.0 - y for y in range(model.n_outcomes)))
    player = _PosteriorPlayer(model, policy, rng)
    return [player.regret for t, *_ in rounds(player, arms, checkpoints[-1], rng) if t in checkpoints]


def _kernel_runs(
    model: FiniteModel, policy: Mixture, checkpoints: tuple[int, ...], key: int, first_run: int, n_runs: int
) -> Floats:
    from bandit_bounds.bandits.kernels.finite.posterior import summed_regrets

    shares = (policy.thompson, policy.greedy, policy.uniform)
    tables = (model.prior, model.outcomes, model.gaps, model.optimal_arm)
    return summed_regrets(*tables, shares, SCORE_TIE, np.array(checkpoints), key, first_run, n_runs)


@dataclass(frozen=True)
class ModelPolicy:
    name: str
    """A key of POLICIES."""

    @property
    def rule(self) -> PosteriorPolicy:
        return POLICIES[self.name]

    def sampler(self, model: FiniteModel, horizon: int) -> Sampler:
        rule, checkpoints = self.rule, checkpoints_to(horizon)
        if isinstance(rule, Mixture):
            draw = partial(_kernel_runs, model, rule, checkpoints)
            seconds_per_period, largest = 4e-8 + 5e-10 * model.outcomes.size, rule.largest_regret(model)
        else:
            draw = partial(each_run, partial(plain_run, model, rule, checkpoints))
            pairs = model.n_arms**2 if self.name == "ids" else 0
            seconds_per_period, largest = 5e-4 + 4e-8 * (model.outcomes.size + pairs), float(model.gaps.max())
        return Sampler(
            draw=draw,
            label=f"{self} {model} {horizon}",
            seconds_per_run=horizon * seconds_per_period,
            low=0.0,
            high=horizon * largest,
            checkpoints=checkpoints,
        )

    def exact_regret(self, model: FiniteModel, horizon: int) -> Mapping[int, Estimate]:
        regrets = exact_periods(model, self.rule, horizon).regrets.cumsum()
        return {t: _rounded(model, regrets[t - 1], t) for t in checkpoints_to(horizon)}


def _rounded(model: FiniteModel, regret: float, t: int) -> Estimate:
    # A mean has a term for each outcome, and the model takes a gap below MEAN_TIE for none.
    largest = max(map(abs, model.reward_range))
    scale = model.n_outcomes * largest + model.reward_span * MEAN_TIE / GAP_ERROR
    return rounded_regret(regret, t, size=regret, steps=t, spread=float(model.gaps.max()), scale=scale)
