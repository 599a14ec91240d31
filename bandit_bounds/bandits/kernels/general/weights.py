"""Plays a stretch of rounds of exponential or Tsallis weights, mixed with the uniform law."""

import numpy as np

from bandit_bounds.bandits.kernels import codes
from bandit_bounds.bandits.kernels.compiling import helper, inline, is_raised, kernel, stoppable
from bandit_bounds.bandits.kernels.elementary import exp
from bandit_bounds.bandits.kernels.general import world
from bandit_bounds.bandits.kernels.general.world import Vector, block
from bandit_bounds.bandits.kernels.lanes import (
    WIDTH,
    Lanes,
    Rows,
    everywhere,
    load,
    smaller,
    spread,
    store,
    uniforms,
    where,
)
from bandit_bounds.bandits.kernels.solver import moved_weight, series_coefficients, solve

RESIDUAL = 1e-10


@helper
def _tsallis_weights(rows: Rows, eta: float, alpha: float, xi: Vector, lowest: Lanes) -> None:
    n_arms = len(xi)
    estimates, weights = rows[block(codes.ESTIMATES, n_arms) :], rows[block(codes.PROBABILITIES, n_arms) :]
    decays, guess = rows[block(codes.SCRATCH, n_arms) :], load(rows, codes.MULTIPLIER)
    multiplier, delta, _, _ = solve(estimates, lowest, eta, alpha, xi, guess, weights, decays)
    store(rows, codes.MULTIPLIER, multiplier + delta)
    for arm in range(n_arms):
        store(weights, arm, moved_weight(load(weights, arm), load(decays, arm) * delta, series_coefficients(alpha)))


@inline
def _set_probabilities(rows: Rows, n_arms: int, eta: float, gamma: float, alpha: float, xi: Vector) -> bool:
    """Return whether they add up to 1. An empty `xi` stands for plain exponential weights."""
    estimates, probabilities = block(codes.ESTIMATES, n_arms), block(codes.PROBABILITIES, n_arms)
    lowest, total, scale = spread(np.inf), spread(0), spread(1 - gamma)
    for arm in range(n_arms):
        lowest = smaller(lowest, load(rows, estimates + arm))
    if len(xi):
        _tsallis_weights(rows, eta, alpha, xi, lowest)
    else:
        for arm in range(n_arms):
            weight = exp(eta * (lowest - load(rows, estimates + arm)))
            store(rows, probabilities + arm, weight)
            total = total + weight
        scale = scale / total
    excess = spread(-1)
    for arm in range(n_arms):
        p = scale * load(rows, probabilities + arm) + gamma / n_arms
        store(rows, probabilities + arm, p)
        excess = excess + p
    return everywhere(excess * excess <= RESIDUAL**2)


@helper
def _bias(rows: Rows, row: int, beta: float) -> bool:
    """From −g/p to log(1 − β g/p)/β. Return whether that is defined."""
    for lane in range(WIDTH):
        rows[row, lane] = np.log1p(beta * rows[row, lane]) / beta
    return everywhere(load(rows, row) > -np.inf)


@stoppable
@kernel(f"int64({world.COMMON}, float64, float64[::1], boolean, float64, float64[:, :, ::1], u1[::1])", allocates=False)
def play_rounds(
    groups: Vector,
    all_starts: Vector,
    options: Vector,
    numbers: Vector,
    phase_means: Vector,
    phases: Vector,
    first_round: int,
    schedule: Vector,
    queue: int,
    checkpoints: Vector,
    records: Vector,
    alpha: float,
    xi: Vector,
    on_gains: bool,
    beta: float,
    trace: Vector,
    stop: Vector,
) -> int:
    """Return 0, or the round in which the probabilities failed, or minus that in which the biased estimate did.

    A row of `schedule` is η, γ, what is added to p in the estimate, and the least p that has the baseline 1/2. Gains
    are kept as negative losses. A `trace` that is not empty gets the probabilities, as [group, round and arm, lane].
    """
    n_arms, source, depth = options[codes.N_ARMS], options[codes.SOURCE], options[codes.DEPTH]
    estimates, probabilities = block(codes.ESTIMATES, n_arms), block(codes.PROBABILITIES, n_arms)
    for group in range(len(groups)):
        rows, starts, phase = groups[group], all_starts[group], -1
        checkpoint = world.next_checkpoint(checkpoints, first_round)
        for step in range(len(schedule)):
            if is_raised(stop):
                return 0
            t = first_round + step
            if not _set_probabilities(rows, n_arms, schedule[step, 0], schedule[step, 1], alpha, xi):
                return t
            for arm in range(n_arms if len(trace) else 0):
                store(trace[group], step * n_arms + arm, load(rows, probabilities + arm))
            if source >= codes.BY_THRESHOLD:
                world.let_adversary_choose(rows, options, numbers, t)
            elif source == codes.BY_PHASE and phases[step] != phase:
                phase = phases[step]
                world.enter_phase(rows, phase_means, phase)
            drawn = world.drawn_arm(rows, n_arms, uniforms(starts, world.first_position(t, n_arms)))
            loss = world.settle(rows, starts, options, numbers[codes.SIGMA], t, drawn)

            slot, threshold = world.slot(queue, t, depth, n_arms), schedule[step, 3]
            if options[codes.IS_FULL]:
                for arm in range(n_arms):
                    store(rows, slot + arm, load(rows, block(codes.LOSSES, n_arms) + arm))
            else:
                p = world.of_arm(rows, probabilities, n_arms, drawn)
                surprise = loss - 1 if on_gains else loss - where(p >= threshold, 0.5, 0.0)
                store(rows, slot + n_arms, surprise / (p + schedule[step, 2]))
                if beta > 0 and not _bias(rows, slot + n_arms, beta):
                    return -t
                for arm in range(n_arms):
                    baseline = where(load(rows, probabilities + arm) >= threshold, 0.5, 0.0)
                    store(rows, slot + arm, baseline + where(drawn == arm, load(rows, slot + n_arms), 0.0))
            earliest, beyond = world.arriving(t, options[codes.BATCH], options[codes.DELAY])
            for played in range(earliest, beyond):
                slot = world.slot(queue, played, depth, n_arms)
                for arm in range(n_arms):
                    store(rows, estimates + arm, load(rows, estimates + arm) + load(rows, slot + arm))
            if t == checkpoints[checkpoint]:
                world.record(rows, n_arms, records[group, checkpoint])
                checkpoint += 1
    return 0
