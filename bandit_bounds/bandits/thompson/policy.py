"""Thompson Sampling as a policy: compiled on Bernoulli arms, and the reference elsewhere."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from bandit_bounds.bandits.environments import Adaptive, Bernoulli, Environment, Oblivious, UniformPrior
from bandit_bounds.bandits.experiment import Engine, Policy
from bandit_bounds.bandits.general.rules import PULLS, TOTAL, IndexRule
from bandit_bounds.bandits.measures import Measure
from bandit_bounds.bandits.rounding import rounded_regret
from bandit_bounds.bandits.thompson.exact import expected_pulls
from bandit_bounds.bandits.thompson.reference import ThompsonPlayer
from bandit_bounds.core.sampler import Floats, Integers, Sampler, checkpoints_to
from bandit_bounds.core.verdict import Estimate
from bandit_bounds.formula.expression import node

SKIP_BELOW, CAUTION = 0.15, 1.0
"""The kernel's two settings, which change its speed only."""
SECONDS_PER_SAMPLE = 1e-7
SECONDS_PER_QUADRATURE = 3e-4


def _growth_since_first_checkpoint(engine: Engine, key: int, first_run: int, n_runs: int) -> Floats:
    totals = engine.draw(key, first_run, n_runs)
    return totals[:, 1:] - totals[:, :1]


class _BetaPosteriors(Policy):
    sharpness: float = 1.0
    prior: tuple[float, ...] = (1, 1)

    def player(self, n_arms: int, rng: np.random.Generator) -> ThompsonPlayer:
        return ThompsonPlayer(n_arms, rng, self.sharpness, self.prior)

    def rule(self, environment: Environment) -> IndexRule | None:
        """The kernel knows no probabilities for an adversary to see, and takes rewards to be 0 or 1."""
        arms = environment.underlying
        has_coins = arms.is_bernoulli if isinstance(arms, Oblivious) else arms == UniformPrior(arms.n_arms)
        shapes = self.sharpness * TOTAL + self.prior[0], self.sharpness * (PULLS - TOTAL) + self.prior[1]
        return IndexRule(arms.n_arms, node("beta", *shapes), tries_each_arm=False) if has_coins else None

    def plain_seconds_per_round(self, environment: Environment) -> float:
        quadrature = environment.n_arms**2 * SECONDS_PER_QUADRATURE * isinstance(environment.underlying, Adaptive)
        return super().plain_seconds_per_round(environment) + environment.n_arms * SECONDS_PER_SAMPLE + quadrature


@dataclass(frozen=True)
class ThompsonFromPrior(_BetaPosteriors):
    prior: tuple[float, ...]


@dataclass(frozen=True)
class Thompson(_BetaPosteriors):
    sharpness: float = 1.0

    def pulls(self, arms: Bernoulli, checkpoints: Sequence[int], key: int, first_run: int, n_runs: int) -> Integers:
        """N_a at each checkpoint, as [run, checkpoint, arm]. The checkpoints must increase."""
        from bandit_bounds.bandits.kernels.thompson.skipping import count_pulls

        means, horizons = np.array(arms.rewards, dtype=float), np.array(checkpoints, dtype=np.int64)
        if arms.n_arms == 1:
            return np.tile(horizons[:, None], (n_runs, 1, 1))
        return count_pulls(means, self.sharpness, horizons, SKIP_BELOW, CAUTION, key, first_run, n_runs)

    def cost_engine(self, arms: Bernoulli, checkpoints: Sequence[int], cost_per_pull: Sequence[float]) -> Engine:
        """Draws Σ_a cost_a N_a as [run, checkpoint, 1]. With the gaps for costs, that is the regret."""
        seconds = self.seconds_per_run(arms, checkpoints[-1])
        block = next((size for size in (1024, 128, 16) if size * seconds < 0.5), 1)
        return Engine(partial(self._costs, arms, checkpoints, np.array(cost_per_pull)), seconds, block)

    def _costs(self, arms: Bernoulli, checkpoints: Sequence[int], cost_per_pull: Floats, *runs: int) -> Floats:
        return (self.pulls(arms, checkpoints, *runs) * cost_per_pull).sum(axis=2, keepdims=True)

    def window_sampler(self, arms: Bernoulli, cost_per_pull: Sequence[float], start: int, horizon: int) -> Sampler:
        """Draws how much Σ_a cost_a N_a grows after round `start`."""
        window = tuple(t for t in checkpoints_to(horizon) if t > start)
        engine = self.cost_engine(arms, (start, *window), cost_per_pull)
        # No upper limit is declared: it grows like T, and an interval that rests on it would decide nothing.
        return Sampler(
            draw=partial(_growth_since_first_checkpoint, engine),
            label=f"{self} {arms} from {start} to {horizon}",
            seconds_per_run=engine.seconds_per_run,
            low=0.0,
            checkpoints=window,
            block=engine.block,
        )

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
        if isinstance(environment, Bernoulli) and not measure.needs_every_loss:
            return self.cost_engine(environment, checkpoints, measure.cost_per_pull(environment.gaps))
        return super().measuring(measure, environment, checkpoints)

    def exact_regret(self, environment: Environment, horizon: int) -> Mapping[int, Estimate]:
        if not isinstance(environment, Bernoulli) or self.sharpness != 1:
            return super().exact_regret(environment, horizon)
        if environment.n_arms == 1:
            return {horizon: Estimate.exactly(0.0)}
        if not (spread := max(environment.gaps)):
            return {horizon: rounded_regret(0.0, horizon, size=0, steps=0, spread=0)}
        regrets = expected_pulls(environment.rewards, horizon) @ environment.gaps
        return {t: rounded_regret(r, t, size=r, steps=t, spread=spread) for t, r in enumerate(regrets, start=1)}
