"""Thompson Sampling and greedy play on independent arms, one run after another."""

import math

import numpy as np
from numpy.typing import NDArray

from bandit_bounds.bandits.kernels.bayesian.truncated import mean_in_unit_interval, normal_in_unit_interval
from bandit_bounds.bandits.kernels.compiling import inline, is_raised, kernel, stoppable
from bandit_bounds.bandits.kernels.streams import run_start, uniform_at
from bandit_bounds.bandits.kernels.variates import gamma, gamma_step, normal

BETA, TRUNCATED_NORMAL, NORMAL = range(3)
"""The family of the posterior. The first has Bernoulli rewards, and the others have N(0, 1) noise."""

Posterior = tuple[float, float, float, float]
"""Two gamma shapes and their steps for BETA; otherwise a centre, a standard deviation and padding."""


@inline
def _posterior(family: int, prior_sd: float, pulls: float, total: float) -> Posterior:
    if family == BETA:
        a, b = 1 + total, 1 + pulls - total
        return a, b, gamma_step(a), gamma_step(b)
    precision = pulls + (1 / prior_sd**2 if family == NORMAL else 0.0)
    return total / precision, 1 / math.sqrt(precision), 0.0, 0.0


@inline
def _posterior_mean(family: int, prior_sd: float, pulls: float, total: float) -> float:
    if family == BETA:
        return (total + 1) / (pulls + 2)
    centre, sd, _, _ = _posterior(family, prior_sd, pulls, total)
    if family == NORMAL:
        return centre
    return mean_in_unit_interval(centre, sd) if pulls else 0.5


@inline
def _sample(family: int, posterior: Posterior, start: np.uint64, position: int) -> tuple[float, int]:
    if family == BETA:
        a, b, step_a, step_b = posterior
        successes, position = gamma(a, step_a, start, position)
        failures, position = gamma(b, step_b, start, position)
        return successes / (successes + failures), position
    centre, sd, _, _ = posterior
    if family == NORMAL:
        z, position = normal(start, position)
        return centre + sd * z, position
    if sd == math.inf:
        return uniform_at(start, position), position + 1
    return normal_in_unit_interval(centre, sd, start, position)


@inline
def _draw_mean(family: int, prior_sd: float, start: np.uint64, position: int) -> tuple[float, int]:
    if family == NORMAL:
        z, position = normal(start, position)
        return prior_sd * z, position
    return uniform_at(start, position), position + 1


@inline
def _draw_reward(family: int, mean: float, start: np.uint64, position: int) -> tuple[float, int]:
    if family == BETA:
        return (1.0 if uniform_at(start, position) < mean else 0.0), position + 1
    z, position = normal(start, position)
    return mean + z, position


@stoppable
@kernel("f8[:, ::1](b1, i8, f8, i8, f8[::1], i8[::1], i8, i8, i8, u1[::1])")
def regrets(
    samples: bool,
    family: int,
    prior_sd: float,
    n_arms: int,
    fixed_means: NDArray[np.float64],
    checkpoints: NDArray[np.int64],
    key: int,
    first_run: int,
    n_runs: int,
    stop: NDArray[np.uint8],
) -> NDArray[np.float64]:
    """Pseudo-regret as [run, checkpoint]. Each run draws its means from the prior if `fixed_means` is empty.

    An arm's score is a draw from its posterior if `samples`, and otherwise its posterior mean.
    """
    result = np.full((n_runs, len(checkpoints)), np.nan)
    means, pulls, totals = np.empty(n_arms), np.empty(n_arms), np.empty(n_arms)
    scores, laws = np.empty(n_arms), np.empty((n_arms, 4))
    for run in range(n_runs):
        start, position, t = run_start(key, first_run + run), 0, 0
        best_mean = -math.inf
        for i in range(n_arms):
            if len(fixed_means):
                means[i] = fixed_means[i]
            else:
                means[i], position = _draw_mean(family, prior_sd, start, position)
            best_mean = max(best_mean, means[i])
            pulls[i] = totals[i] = 0.0
            laws[i, 0], laws[i, 1], laws[i, 2], laws[i, 3] = _posterior(family, prior_sd, 0.0, 0.0)
            scores[i] = _posterior_mean(family, prior_sd, 0.0, 0.0)

        for column in range(len(checkpoints)):
            while t < checkpoints[column]:
                if is_raised(stop):
                    return result
                arm, best, ties = 0, -math.inf, 0
                for i in range(n_arms):
                    score = scores[i]
                    if samples:
                        law = laws[i, 0], laws[i, 1], laws[i, 2], laws[i, 3]
                        score, position = _sample(family, law, start, position)
                    if score > best:
                        arm, best, ties = i, score, 1
                    elif score == best:  # The n-th of equals takes over with probability 1/n.
                        ties += 1
                        arm = i if uniform_at(start, position) * ties < 1 else arm
                        position += 1
                    elif math.isnan(score):
                        return result  # Its NaNs name this run and checkpoint.
                reward, position = _draw_reward(family, means[arm], start, position)
                pulls[arm] += 1
                totals[arm] += reward
                if samples:
                    law = _posterior(family, prior_sd, pulls[arm], totals[arm])
                    laws[arm, 0], laws[arm, 1], laws[arm, 2], laws[arm, 3] = law
                else:
                    scores[arm] = _posterior_mean(family, prior_sd, pulls[arm], totals[arm])
                t += 1
            regret = 0.0
            for i in range(n_arms):
                regret += pulls[i] * (best_mean - means[i])
            result[run, column] = regret
    return result
