"""Plays a stretch of rounds of α-Tsallis-INF, for WIDTH runs at once."""

from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels.compiling import helper, inline, is_raised, kernel, stoppable
from bandit_bounds.bandits.kernels.lanes import (
    WIDTH,
    Lanes,
    Rows,
    both,
    everywhere,
    larger,
    load,
    smaller,
    spread,
    store,
    uniforms,
    where,
)
from bandit_bounds.bandits.kernels.solver import moved_weight, series_coefficients, solve
from bandit_bounds.bandits.kernels.streams import run_start, uniform_at

Vector = Any

# Where the mean losses come from: the round's phase, the run's own row of `run_means`, the threshold rule, or a plan.
BY_PHASE, BY_RUN, BY_THRESHOLD, BY_PLAN = range(4)

# The rows of `carried`: what a run keeps from round to round besides its estimates.
# PASSES counts the solver's work for the whole group, in its first cell.
CARRIED_ROWS = 6
MULTIPLIER, LOWEST, RATE, REGRET, EXCESS, PASSES = range(CARRIED_ROWS)

RESIDUAL = 1e-10


@kernel("void(uint64, int64, uint64[::1], float64[:, ::1])")
def start_runs(key: Any, first_run: int, starts: Vector, numbers: Rows) -> None:
    """Find each run's stream, and read its first numbers into `numbers`."""
    for lane in range(WIDTH):
        starts[lane] = run_start(key, first_run + lane)
        for position in range(len(numbers)):
            numbers[position, lane] = uniform_at(starts[lane], position)


@inline
def _threshold_loss(arm: int, w: Lanes, n_arms: int, is_before_switch: bool, levels: Vector) -> Lanes:
    limit = levels[1] if arm > 0 else levels[0] if is_before_switch else np.inf
    return where(w * n_arms >= limit, 1.0, 0.0)


@helper
def _look_up_losses(plan: Vector, t: int, warp: float, reach: float, rows: Rows) -> None:
    """Replace two rows of weights by the losses that the plan gives for them."""
    for lane in range(WIDTH):
        odds = np.log(max(1e-100, rows[0, lane]) / max(1e-100, rows[1, lane]))
        place = odds / (abs(odds) + warp) / reach
        cell = int((min(1.0, place) + 1) * (plan.shape[1] - 1) / 2 + 0.5) if place > -1 else 0
        rows[0, lane], rows[1, lane] = plan[t - 1, cell] & 1, plan[t - 1, cell] >> 1


@stoppable
@kernel(
    "int64(float64, float64[::1], float64[::1], float64[::1], int64,"
    " int64, boolean, float64[:, ::1], int64[::1], int64, float64[:, ::1], int64, float64[::1], uint8[:, ::1],"
    " uint64[::1], float64[:, ::1], float64[:, ::1], float64[:, ::1], float64[:, ::1], float64[:, ::1], u1[::1])",
    allocates=False,
)
def play_rounds(
    alpha: float,
    xi: Vector,
    rates: Vector,
    baseline_thresholds: Vector,
    first_round: int,
    source: int,
    is_bernoulli: bool,
    phase_means: Vector,
    phases: Vector,
    best_arm: int,
    run_means: Rows,
    switch_round: int,
    levels: Vector,
    plan: Vector,
    starts: Vector,
    estimates: Rows,
    arm_losses: Rows,
    carried: Rows,
    weights: Rows,
    decays: Rows,
    stop: Vector,
) -> int:
    """Play a round for each rate. Return 0, or the round in which a lane's EXCESS, Σ w − 1, was not small.

    REGRET gathers ⟨w, mean loss⟩ less the loss of `best_arm`, or of the run's own best arm. Against an adversary
    nothing is taken off, and `arm_losses` gathers each arm's loss. Round t reads number K + t − 1 of the stream.
    `levels` are the threshold adversary's two, or the warp and the reach of a plan's grid.
    """
    n_arms = len(xi)
    coefficients = series_coefficients(alpha)
    multiplier, lowest, regret = load(carried, MULTIPLIER), load(carried, LOWEST), load(carried, REGRET)
    last_eta = carried[RATE, 0]
    best_mean = spread(1 if source == BY_RUN else 0)
    for arm in range(n_arms if source == BY_RUN else 0):
        best_mean = smaller(best_mean, load(run_means, arm))

    for step in range(len(rates)):
        if is_raised(stop):
            return 0
        t, eta, threshold, phase = first_round + step, rates[step], baseline_thresholds[step], phases[step]
        guess = multiplier * (eta / last_eta if last_eta > 0 else 1.0)
        multiplier, delta, per_slope, passes = solve(estimates, lowest, eta, alpha, xi, guess, weights, decays)
        carried[PASSES, 0] += passes

        # Lay the weights end to end, and draw the arm on which the uniform number falls.
        uniform = uniforms(starts, n_arms + t - 1)
        if source == BY_PHASE:
            best_mean = spread(phase_means[phase, best_arm])
        if source == BY_PLAN:
            for arm in range(2):
                store(run_means, arm, moved_weight(load(weights, arm), load(decays, arm) * delta, coefficients))
            _look_up_losses(plan, t, levels[0], levels[1], run_means)
        total = charge = drawn = drawn_w = drawn_u = drawn_mean = drawn_from = spread(0)
        for arm in range(n_arms):
            u = load(decays, arm)
            w = moved_weight(load(weights, arm), u * delta, coefficients)
            if threshold < np.inf:
                store(weights, arm, w)
            if source == BY_PHASE:
                mean = spread(phase_means[phase, arm])
            elif source == BY_RUN:
                mean = load(run_means, arm)
            else:
                if source == BY_PLAN:
                    mean = load(run_means, arm)
                else:
                    mean = _threshold_loss(arm, w, n_arms, t <= switch_round, levels)
                store(arm_losses, arm, load(arm_losses, arm) + mean)
            charge = charge + w * (mean - best_mean)
            is_reached = both(total <= uniform, total + w > total)
            drawn, drawn_from = where(is_reached, arm, drawn), where(is_reached, total, drawn_from)
            drawn_w, drawn_u = where(is_reached, w, drawn_w), where(is_reached, u, drawn_u)
            drawn_mean = where(is_reached, mean, drawn_mean)
            total = total + w
        if not everywhere((total - 1) * (total - 1) <= RESIDUAL**2):
            store(carried, EXCESS, total - 1)
            return t
        regret = regret + charge

        # Where the number fell within the arm's stretch is uniform again, so it also flips the arm's coin.
        loss = where(uniform - drawn_from < drawn_w * drawn_mean, 1.0, 0.0) if is_bernoulli else drawn_mean
        surprise = loss - where(drawn_w >= threshold, 0.5, 0.0)
        jump = surprise / drawn_w
        last_lowest, lowest, pull = lowest, spread(np.inf), spread(0)
        for arm in range(n_arms):
            estimate = load(estimates, arm) + where(drawn == arm, jump, 0.0)
            if threshold < np.inf:
                w = load(weights, arm)
                baseline = where(w >= threshold, 0.5, 0.0)
                estimate, pull = estimate + baseline, pull + baseline * w * load(decays, arm)
            store(estimates, arm, estimate)
            lowest = smaller(lowest, estimate)

        # Guess the next λ: the baselines act to first order, and the drawn arm's weight by a Padé form in its jump.
        x = eta * drawn_u * jump
        lost = drawn_w * x / (1 + coefficients[0] * larger(spread(-0.5), x))
        multiplier = multiplier + delta + eta * (lowest - last_lowest) - (lost + eta * pull) * per_slope
        last_eta = eta

    store(carried, MULTIPLIER, multiplier)
    store(carried, LOWEST, lowest)
    store(carried, REGRET, regret)
    carried[RATE, 0] = last_eta
    return 0
