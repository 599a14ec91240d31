"""Thompson Sampling: its definition, its plain player, and where a kernel or a recursion stands in for that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bandit_bounds.bandits.environments import Adaptive, Bernoulli, Environment, Oblivious, UniformPrior
from bandit_bounds.bandits.experiment import Engine
from bandit_bounds.bandits.general.rules import PULLS, TOTAL, IndexRule
from bandit_bounds.bandits.measures import PSEUDO_REGRET, Measure
from bandit_bounds.bandits.play import run_generator
from bandit_bounds.bandits.rounding import rounded_regret
from bandit_bounds.bandits.thompson.exact import expected_pulls
from bandit_bounds.bandits.thompson.matched import BayesianPolicy, Tally
from bandit_bounds.bandits.thompson.posteriors import Beta, Normal
from bandit_bounds.bandits.thompson.quadrature import win_probabilities
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats, Integers
from bandit_bounds.core.verdict import Estimate
from bandit_bounds.formula.expression import node

SKIP_BELOW, CAUTION = 0.15, 1.0
"""The skipping kernel's two settings, which change its speed only."""
SKIPPING_ROUNDS_PER_ARM = 2000
"""Under a prior and at shorter horizons, the arms are seldom told apart soon enough for skipping to pay."""
SECONDS_PER_SAMPLE = 1e-7
SECONDS_PER_QUADRATURE = 3e-4


class ThompsonPlayer(Tally):
    def __init__(self, policy: "Thompson", n_arms: int, rng: np.random.Generator) -> None:
        super().__init__(n_arms, rng)
        self.policy = policy

    def select(self) -> int:
        self.samples = self.policy.posterior.sample(*self.policy.counted(self.pulls, self.totals), self.rng)
        return int(self.samples.argmax())


class _OnCoins(ThompsonPlayer):
    """Beta posteriors take rewards of 0 or 1, and they alone have probabilities that are right to rounding."""

    def update(self, arm: int, reward: float) -> None:
        if reward not in (0, 1):
            raise InputError(f"Thompson Sampling with Beta posteriors needs rewards of 0 or 1, and got {reward:g}")
        super().update(arm, reward)

    def probabilities(self) -> Floats:
        return self.policy.chances(self.totals, self.pulls - self.totals)


@dataclass(frozen=True)
class Thompson(BayesianPolicy):
    """Draw each arm's mean from its posterior, and play the largest."""

    sharpness: float = 1.0
    """What it multiplies its counts by. Below 1 the posteriors are too wide, and above 1 too narrow."""
    is_sampled = True

    def counted(self, pulls: Any, totals: Any) -> tuple[Any, Any]:
        return (pulls, totals) if self.sharpness == 1 else (self.sharpness * pulls, self.sharpness * totals)

    def shapes(self, pulls: Any, totals: Any) -> tuple[Any, Any]:
        """The parameters of the Beta law that an arm's sample has."""
        assert isinstance(self.posterior, Beta)
        return self.posterior.shapes(*self.counted(pulls, totals))

    def chances(self, successes: Floats, failures: Floats, t: int = 0) -> Floats:
        a, b = self.shapes(successes + failures, successes)
        return win_probabilities(a - 1, b - 1)

    def player(self, n_arms: int, rng: np.random.Generator) -> ThompsonPlayer:
        return (_OnCoins if isinstance(self.posterior, Beta) else ThompsonPlayer)(self, n_arms, rng)

    def rule(self, environment: Environment) -> IndexRule | None:
        """The kernel knows no probabilities for an adversary to see, and refuses no reward."""
        arms = environment.underlying
        has_coins = arms.is_bernoulli if isinstance(arms, Oblivious) else arms == UniformPrior(arms.n_arms)
        if isinstance(self.posterior, Beta) and has_coins:
            sample = node("beta", *self.shapes(PULLS, TOTAL))
        elif isinstance(self.posterior, Normal) and not isinstance(arms, Adaptive):
            pulls, total = self.counted(PULLS, TOTAL)
            sample = self.posterior.means(pulls, total) + self.posterior.deviations(pulls) * node("normal")
        else:
            return None
        return IndexRule(arms.n_arms, sample, tries_each_arm=False)

    def plain_seconds_per_round(self, environment: Environment) -> float:
        quadrature = environment.n_arms**2 * SECONDS_PER_QUADRATURE * isinstance(environment.underlying, Adaptive)
        return super().plain_seconds_per_round(environment) + environment.n_arms * SECONDS_PER_SAMPLE + quadrature

    def is_matched(self, environment: Environment) -> bool:
        return self.sharpness == 1 and super().is_matched(environment)

    def pulls(self, arms: Bernoulli, checkpoints: Sequence[int], key: int, first_run: int, n_runs: int) -> Integers:
        """N_a at each checkpoint, as [run, checkpoint, arm]. The checkpoints must increase, and the prior be flat."""
        from bandit_bounds.bandits.kernels.thompson.skipping import count_pulls

        means, horizons = np.array(arms.rewards, dtype=float), np.array(checkpoints, dtype=np.int64)
        if arms.n_arms == 1:
            return np.tile(horizons[:, None], (n_runs, 1, 1))
        return count_pulls(means, float(self.sharpness), horizons, SKIP_BELOW, CAUTION, key, first_run, n_runs)

    def cost_engine(self, arms: Bernoulli, checkpoints: Sequence[int], cost_per_pull: Sequence[float]) -> Engine:
        """Draws Σ_a cost_a N_a as [run, checkpoint, 1]. With the gaps for costs, that is the regret."""
        seconds = self.seconds_per_run(arms, checkpoints[-1])
        block = next((size for size in (1024, 128, 16) if size * seconds < 0.5), 1)
        return Engine(partial(self._costs, arms, checkpoints, np.array(cost_per_pull)), seconds, block)

    def _costs(self, arms: Bernoulli, checkpoints: Sequence[int], cost_per_pull: Floats, *runs: int) -> Floats:
        return (self.pulls(arms, checkpoints, *runs) * cost_per_pull).sum(axis=2, keepdims=True)

    def seconds_per_run(self, arms: Bernoulli, horizon: int) -> float:
        """Skipping pays for each pull of a rival and for each block, and a tie for the lead allows none."""
        best, *rivals = sorted(arms.rewards, reverse=True)
        log_horizon = math.log(horizon + 1)
        if not rivals:
            rounds = 0.0
        elif rivals[0] == best:
            rounds = math.inf
        else:
            # The squared distance between these points is about kl/2, and unlike kl it stays finite at 0 and 1.
            points = [(math.sqrt(mean), math.sqrt(1 - mean)) for mean in (best, *rivals)]
            pulls = sum(log_horizon / max(2 * math.dist(points[0], point) ** 2, 1e-30) for point in points[1:])
            rounds = 15 * pulls / self.sharpness + 5 * log_horizon**2 * best / (best - rivals[0])
        return 1e-6 + min(horizon, rounds) * arms.n_arms * SECONDS_PER_SAMPLE

    def measuring(self, measure: Measure, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if isinstance(environment, Bernoulli) and self.posterior == Beta() and not measure.needs_every_loss:
            return self.cost_engine(environment, checkpoints, measure.cost_per_pull(environment.gaps))
        return super().measuring(measure, environment, checkpoints)

    def engine(self, environment: Environment, checkpoints: tuple[int, ...]) -> Engine:
        if isinstance(environment, Bernoulli):
            return self.measuring(PSEUDO_REGRET, environment, checkpoints)
        engine, shortest = super().engine(environment, checkpoints), SKIPPING_ROUNDS_PER_ARM * environment.n_arms
        if environment != UniformPrior(environment.n_arms) or self != Thompson() or checkpoints[-1] < shortest:
            return engine
        # A gap Δ takes about 1/Δ² rounds to tell, and over the prior min(T, 1/Δ²) averages of the order of √T.
        seconds = engine.seconds_per_run * math.sqrt(shortest / checkpoints[-1])
        return Engine(partial(self._on_drawn_arms, environment, checkpoints), seconds, block=32)

    def _on_drawn_arms(
        self, prior: Environment, checkpoints: tuple[int, ...], key: int, first_run: int, n_runs: int
    ) -> Floats:
        """Given its means, a run is one on fixed arms, whose kernel skips the leader's rounds."""
        runs = range(first_run, first_run + n_runs)
        engines = (self.engine(prior.draw(run_generator(key, run)), checkpoints) for run in runs)
        return np.concatenate([engine.draw(key, run, 1) for run, engine in zip(runs, engines, strict=True)])

    def exact_regret(self, environment: Environment, horizon: int) -> Mapping[int, Estimate]:
        if not isinstance(environment, Bernoulli) or self != Thompson():
            return super().exact_regret(environment, horizon)
        if environment.n_arms == 1:
            return {horizon: Estimate.exactly(0.0)}
        if not (spread := max(environment.gaps)):
            return {horizon: rounded_regret(0.0, horizon, size=0, steps=0, spread=0)}
        regrets = expected_pulls(environment.rewards, horizon) @ environment.gaps
        return {t: rounded_regret(r, t, size=r, steps=t, spread=spread) for t, r in enumerate(regrets, start=1)}
