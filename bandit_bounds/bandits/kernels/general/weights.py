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

RESIDUAL = 1e-10


@inline
def _exponential(estimates: Rows, n_arms: int, lowest: Lanes, eta: float, gamma: float, probabilities: Rows) -> None:
    total = spread(0)
    for arm in range(n_arms):
        weight = exp(eta * (lowest - load(estimates, arm)))
        store(probabilities, arm, weight)
        total = total + weight
    scale = (1 - gamma) / total
    for arm in range(n_arms):
        store(probabilities, arm, scale * load(probabilities, arm) + gamma / n_arms)


@helper
def _bias(rows: Rows, row: int, beta: float) -> bool:
    """From −g/p to log(1 − β g/p)/β. Return whether that is defined."""
    for lane in range(WIDTH):
        rows[row, lane] = np.log1p(beta * rows[row, lane]) / beta
    return everywhere(load(rows, row) > -np.inf)


@inline
def _deliver(rows: Rows, options: Vector, queue: int, t: int) -> Lanes:
    """Add the estimates that arrive as round t ends, and return the smallest sum."""
    n_arms, lowest = options[codes.N_ARMS], spread(np.inf)
    earliest, beyond = world.arriving(t, options[codes.BATCH], options[codes.DELAY])
    for played in range(earliest, beyond):
        slot, estimates = world.slot(queue, played, options[codes.DEPTH], n_arms), block(codes.ESTIMATES, n_arms)
        for arm in range(n_arms):
            store(rows, estimates + arm, load(rows, estimates + arm) + load(rows, slot + arm))
    for arm in range(n_arms):
        lowest = smaller(lowest, load(rows, block(codes.ESTIMATES, n_arms) + arm))
    return lowest


@inline
def _has_share(schedule: Vector) -> bool:
    most = 0.0
    for step in range(len(schedule)):
        most = max(most, schedule[step, 1])
    return most > 0


@inline
def _play(is_usual: bool, given: Vector, more: Vector) -> int:
    """`is_usual` is a constant of each call, so the compiler drops what Tsallis-INF's mean regret does not need."""
    groups, all_starts, options, numbers, phase_means, phases, first_round, schedule, queue = given
    checkpoints, records, alpha, xi, beta, plan, trace, stop = more
    n_arms, source, depth = options[codes.N_ARMS], options[codes.SOURCE], options[codes.DEPTH]
    may_average, coefficients = is_usual or options[codes.MAY_AVERAGE] != 0, series_coefficients(alpha)
    is_full, beta = not is_usual and options[codes.IS_FULL] != 0, 0.0 if is_usual else beta
    is_late = not is_usual and (options[codes.BATCH] > 1 or options[codes.DELAY] > 0)
    flips_one_coin = options[codes.NOISE] == codes.BERNOULLI and not world.draws_every_loss(options)
    for group in range(len(groups)):
        rows, starts, phase = groups[group], all_starts[group], -1
        estimates, probabilities = rows[block(codes.ESTIMATES, n_arms) :], rows[block(codes.PROBABILITIES, n_arms) :]
        means, decays = rows[block(codes.MEANS, n_arms) :], rows[block(codes.SCRATCH, n_arms) :]
        checkpoint = world.next_checkpoint(checkpoints, first_round)
        guess, lowest = load(rows, codes.GUESS), load(rows, codes.LOWEST)
        multiplier = delta = per_slope = spread(0)
        for step in range(len(schedule)):
            if is_raised(stop):
                return 0
            t, eta, gamma = first_round + step, schedule[step, 0], 0.0 if is_usual else schedule[step, 1]
            ix, threshold, shift = schedule[step, 2], schedule[step, 3], schedule[step, 4]
            if len(xi):
                multiplier, delta, per_slope, passes = solve(
                    estimates, lowest, eta, alpha, xi, guess, probabilities, decays
                )
                rows[codes.PASSES, 0] += passes
                for arm in range(n_arms):
                    w = moved_weight(load(probabilities, arm), load(decays, arm) * delta, coefficients)
                    store(probabilities, arm, (1 - gamma) * w + gamma / n_arms if gamma else w)
            else:
                _exponential(estimates, n_arms, lowest, eta, gamma, probabilities)
            for arm in range(n_arms if not is_usual and len(trace) else 0):
                store(trace[group], step * n_arms + arm, load(probabilities, arm))
            if source == codes.BY_PLAN:
                world.follow_plan(rows, plan, numbers, t)
            elif source >= codes.BY_THRESHOLD:
                world.let_adversary_choose(rows, options, numbers, t)
            elif source == codes.BY_PHASE and phases[step] != phase:
                phase = phases[step]
                world.enter_phase(rows, phase_means, phase)

            # Lay the probabilities end to end, and draw the arm on which the uniform number falls.
            uniform, best = uniforms(starts, world.first_position(t, n_arms)), load(rows, codes.BEST_MEAN)
            total = mean_gap = drawn = below = drawn_p = drawn_mean = drawn_decay = spread(0)
            for arm in range(n_arms):
                p, mean = load(probabilities, arm), load(means, arm)
                is_reached = both(total <= uniform, p > 0)
                drawn, below = where(is_reached, arm, drawn), where(is_reached, total, below)
                drawn_p, drawn_mean = where(is_reached, p, drawn_p), where(is_reached, mean, drawn_mean)
                drawn_decay = where(is_reached, load(decays, arm), drawn_decay)
                total, mean_gap = total + p, mean_gap + p * (mean - best)
            if not everywhere((total - 1) * (total - 1) <= RESIDUAL**2):
                return t
            if flips_one_coin:  # Where the number fell within the arm's stretch is uniform again.
                loss = where(uniform - below < drawn_p * drawn_mean, 1.0, 0.0)
            else:
                loss = world.drawn_loss(rows, starts, options, numbers[codes.SIGMA], t, drawn, drawn_mean)
            world.charge(rows, options, drawn, mean_gap if may_average else drawn_mean - best, loss)

            surprise = loss - where(drawn_p >= threshold, shift + 0.5, shift)
            jump = surprise / (drawn_p + ix)
            if beta > 0 and not is_full:
                store(rows, codes.RANDOM, jump)
                if not _bias(rows, codes.RANDOM, beta):
                    return -t
                jump = load(rows, codes.RANDOM)
            slot, last_lowest, lowest, pull = world.slot(queue, t, depth, n_arms), lowest, spread(np.inf), spread(0)
            for arm in range(n_arms):
                estimate = load(rows, block(codes.LOSSES, n_arms) + arm) if is_full else where(drawn == arm, jump, 0.0)
                if threshold < np.inf and not is_full:
                    baseline = where(load(probabilities, arm) >= threshold, 0.5, 0.0)
                    estimate, pull = estimate + baseline, pull + baseline * load(probabilities, arm) * load(decays, arm)
                if is_late:
                    store(rows, slot + arm, estimate)
                else:
                    store(estimates, arm, load(estimates, arm) + estimate)
                    lowest = smaller(lowest, load(estimates, arm))
            if is_late:
                lowest = _deliver(rows, options, queue, t)

            # Guess the next λ, which scales with η. After one loss, the baselines act on it to first order, and the
            # drawn arm's weight by a Padé form in its jump.
            if len(xi):
                growth = schedule[min(step + 1, len(schedule) - 1), 0] / eta if eta > 0 else 1.0
                guess = growth * (multiplier + delta)
                if not (is_late or is_full or shift):
                    x, scale = eta * drawn_decay * surprise, growth * per_slope
                    lost = scale * drawn_p * x / (drawn_p + coefficients[0] * larger(-0.5 * drawn_p, x))
                    guess = guess - eta * scale * pull + growth * eta * (lowest - last_lowest) - lost
            if t == checkpoints[checkpoint]:
                world.record(rows, n_arms, records[group, checkpoint])
                checkpoint += 1
        store(rows, codes.GUESS, guess)
        store(rows, codes.LOWEST, lowest)
    return 0


@stoppable
@kernel(
    f"int64({world.COMMON}, float64, float64[::1], float64, uint8[:, ::1], float64[:, :, ::1], u1[::1])",
    allocates=False,
)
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
    beta: float,
    plan: Vector,
    trace: Vector,
    stop: Vector,
) -> int:
    """Return 0, or the round in which the probabilities failed, or minus that in which the biased estimate did.

    A row of `schedule` is a `Tuning`. An empty `xi` stands for plain exponential weights. A `trace` that is not empty
    gets the probabilities, as [group, round and arm, lane].
    """
    given = groups, all_starts, options, numbers, phase_means, phases, first_round, schedule, queue
    more = checkpoints, records, alpha, xi, beta, plan, trace, stop
    is_at_once = options[codes.BATCH] == 1 and not (options[codes.DELAY] or options[codes.IS_FULL])
    if is_at_once and options[codes.MAY_AVERAGE] and not (beta or len(trace) or _has_share(schedule)):
        return _play(True, given, more)
    return _play(False, given, more)
