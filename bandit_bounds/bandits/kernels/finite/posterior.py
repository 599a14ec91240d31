"""Simulates a finite model while keeping its exact posterior."""

import numpy as np
from numpy.typing import NDArray

from bandit_bounds.bandits.kernels.compiling import inline, is_raised, kernel, stoppable
from bandit_bounds.bandits.kernels.streams import run_start, uniform_at

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

RULED_OUT = 1e-30
"""A posterior mass below this is set to 0. By Ville's inequality the true parameter ever suffers that with
probability at most 1e-30 per parameter. Once one parameter is left, every later period costs the same."""


@inline
def _sample(masses: Floats, uniform: float) -> int:
    """Never an entry of no mass, even where the masses add up to a little under 1."""
    chosen, below = 0, 0.0
    for index in range(len(masses)):
        if (below < uniform) & (masses[index] > 0):
            chosen = index
        below += masses[index]
    return chosen


@inline
def _first_least(scores: Floats, tie: float) -> int:
    least = scores[0]
    for score in scores:
        least = min(least, score)
    index = 0
    while scores[index] > least + tie * least:
        index += 1
    return index


@inline
def _update(posterior: Floats, outcomes: Floats, x: int, y: int) -> int:
    """Apply Bayes' rule in place, and count the parameters that remain possible."""
    total, n_possible = 0.0, 0
    for theta in range(len(posterior)):
        posterior[theta] *= outcomes[theta, x, y]
        total += posterior[theta]
    for theta in range(len(posterior)):
        posterior[theta] /= total
        if posterior[theta] < RULED_OUT:
            posterior[theta] = 0.0
        else:
            n_possible += 1
    return n_possible


@stoppable
@kernel("f8[:, ::1](f8[::1], f8[:, :, ::1], f8[:, ::1], i8[::1], UniTuple(f8, 3), f8, i8[::1], i8, i8, i8, u1[::1])")
def summed_regrets(
    prior: Floats,
    outcomes: Floats,
    gaps: Floats,
    optimal_arm: Integers,
    shares: tuple[float, float, float],
    tie: float,
    checkpoints: Integers,
    key: int,
    first_run: int,
    n_runs: int,
    stop: NDArray[np.uint8],
) -> Floats:
    """Σ δ(h) as [run, checkpoint], for a mixture of Thompson Sampling, greedy and uniform play in these `shares`."""
    n_parameters, n_arms = gaps.shape
    thompson, greedy, uniform = shares
    regrets = np.empty((n_runs, len(checkpoints)))
    posterior, actions, expected_gaps = np.empty(n_parameters), np.empty(n_arms), np.empty(n_arms)
    for run in range(n_runs):
        stream = run_start(key, first_run + run)
        truth = _sample(prior, uniform_at(stream, 0))
        for theta in range(n_parameters):
            posterior[theta] = prior[theta]
        t, regret, n_possible = 0, 0.0, n_parameters
        for column in range(len(checkpoints)):
            while t < checkpoints[column]:
                if is_raised(stop):
                    return regrets
                for x in range(n_arms):
                    actions[x], expected_gaps[x] = uniform / n_arms, 0.0
                for theta in range(n_parameters):
                    mass = posterior[theta]
                    if mass != 0:
                        actions[optimal_arm[theta]] += thompson * mass
                        for x in range(n_arms):
                            expected_gaps[x] += mass * gaps[theta, x]
                if greedy > 0:
                    actions[_first_least(expected_gaps, tie)] += greedy
                periods = checkpoints[column] - t if n_possible == 1 else 1
                for x in range(n_arms):
                    regret += periods * actions[x] * expected_gaps[x]
                t += periods

                arm = _sample(actions, uniform_at(stream, 2 * t - 1))
                outcome = _sample(outcomes[truth, arm], uniform_at(stream, 2 * t))
                n_possible = _update(posterior, outcomes, arm, outcome)
            regrets[run, column] = regret
    return regrets
