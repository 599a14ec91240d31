"""Thompson Sampling on Bernoulli arms that jumps, with no approximation, over the rounds that the leader must win.

A threshold separates the leader's posterior from its rivals'. In each round each arm raises a flag with a fixed
chance, and only a flagged arm's sample can cross the threshold. The rounds before the first flag all go to
the leader, so they cost one geometric and one binomial draw. docs/papers/kkm.md shows that the law is unchanged.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bandit_bounds.bandits.kernels.compiling import helper, inline, is_raised, kernel, stoppable
from bandit_bounds.bandits.kernels.streams import run_start
from bandit_bounds.bandits.kernels.thompson.tails import envelope_area, try_tail
from bandit_bounds.bandits.kernels.thompson.variates import Stream, beta, binomial, uniform

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flag = NDArray[np.uint8]

FAILURES, SUCCESSES = 0, 1
SHORTEST_BLOCK = 4.0
HIGHEST_THRESHOLD = 1 - 1e-12
"""Keeps the threshold from rounding to 1 under a leader that never fails."""


@inline
def _posterior(counts: Integers, arm: int, sharpness: float) -> tuple[float, float]:
    return sharpness * counts[arm, SUCCESSES] + 1, sharpness * counts[arm, FAILURES] + 1


@helper
def _play_rounds(stream: Stream, counts: Integers, means: Floats, sharpness: float, rounds: int, stop: Flag) -> None:
    for _ in range(rounds):
        if is_raised(stop):
            return
        winner, largest = 0, -1.0
        for arm in range(len(means)):
            a, b = _posterior(counts, arm, sharpness)
            sample = beta(stream, a, b)
            if sample > largest:
                winner, largest = arm, sample
        counts[winner, int(uniform(stream) < means[winner])] += 1


@inline
def _leader(counts: Integers, sharpness: float) -> int:
    leader, largest = 0, -1.0
    for arm in range(len(counts)):
        a, b = _posterior(counts, arm, sharpness)
        if a / b > largest:
            leader, largest = arm, a / b
    return leader


@helper
def _plan_block(
    counts: Integers, sharpness: float, leader: int, most_failures: int, margin: float, flags: Floats
) -> float:
    """Return the threshold. Fill `flags[arm]` with the chances that this arm, and that any from it on, is flagged."""
    a, b = _posterior(counts, leader, sharpness)
    b += sharpness * most_failures  # The lowest that the leader's posterior can sink within the block.
    n = a + b
    sd = math.sqrt(a * b / (n + 1)) / n
    # Up to (a − 1)/(n − 1), the envelope of the lowest posterior is the largest in the block.
    threshold = min(a / n - margin * sd, (a - 1) / (n - 1), HIGHEST_THRESHOLD)
    any_later = 0.0
    for arm in range(len(counts) - 1, -1, -1):
        if arm == leader:
            chance = envelope_area(b, a, 1 - threshold)
        else:
            rival_a, rival_b = _posterior(counts, arm, sharpness)
            chance = envelope_area(rival_a, rival_b, threshold)
        any_later = chance + (1 - chance) * any_later
        flags[arm, 0], flags[arm, 1] = chance, any_later
    return threshold


@helper
def _flagged_winner(
    stream: Stream, counts: Integers, sharpness: float, leader: int, threshold: float, flags: Floats
) -> int:
    """The arm played in a round in which at least one flag is up."""
    winner, largest = leader, -1.0
    leader_sample = -1.0
    none_yet = True
    for arm in range(len(counts)):
        if uniform(stream) * (flags[arm, 1] if none_yet else 1.0) < flags[arm, 0]:
            none_yet = False
            a, b = _posterior(counts, arm, sharpness)
            if arm == leader:
                mirrored = try_tail(stream, b, a, 1 - threshold, flags[arm, 0])
                leader_sample = 1 - mirrored if mirrored > 0 else -1.0
            else:
                sample = try_tail(stream, a, b, threshold, flags[arm, 0])
                if sample > largest:
                    winner, largest = arm, sample

    # An arm that did not cross is drawn on its own side of the threshold, where it could still win.
    rival_crossed, leader_crossed = largest >= 0, leader_sample >= 0
    if rival_crossed and not leader_crossed:
        a, b = _posterior(counts, leader, sharpness)
        while leader_sample < threshold:
            leader_sample = beta(stream, a, b)
    elif leader_crossed and not rival_crossed:
        for arm in range(len(counts)):
            a, b = _posterior(counts, arm, sharpness)
            below = -1.0 if arm == leader else 2.0
            while below > threshold:
                below = beta(stream, a, b)
            if below > largest:
                winner, largest = arm, below
    return winner if largest > leader_sample else leader


@helper
def _one_run(
    stream: Stream,
    means: Floats,
    sharpness: float,
    checkpoints: Integers,
    skip_below: float,
    caution: float,
    pulls: Integers,
    stop: Flag,
) -> None:
    counts = np.zeros((len(means), 2), dtype=np.int64)
    flags = np.empty((len(means), 2))
    t, block = 0, SHORTEST_BLOCK
    for row in range(len(checkpoints)):
        while t < checkpoints[row] and not is_raised(stop):
            remaining = checkpoints[row] - t
            leader = _leader(counts, sharpness)
            length = min(int(block), remaining)
            most_failures = length - 1 if means[leader] < 1 else 0
            # With a caution of 1, this many standard deviations flag a near-normal leader in one block out of ten.
            margin = caution * math.sqrt(2 * math.log(2.0 + length))
            if most_failures == 0:
                margin *= margin  # A leader that never fails has an exponential lower tail.
            threshold = _plan_block(counts, sharpness, leader, most_failures, margin, flags)
            if not flags[0, 1] < skip_below:
                # A long block may be at fault. If not, play enough rounds to repay the planning.
                patience = 3 / skip_below - 2 + t / 256 if block < 2 * SHORTEST_BLOCK else 1.0
                rounds = int(patience) if patience < remaining else remaining
                _play_rounds(stream, counts, means, sharpness, rounds, stop)
                t, block = t + rounds, max(SHORTEST_BLOCK, block / 2)
                continue
            before_flag = math.log(uniform(stream)) / math.log1p(-flags[0, 1]) if flags[0, 1] > 0 else math.inf
            skipped = int(before_flag) if before_flag < length else length
            successes = binomial(stream, skipped, means[leader])
            counts[leader, SUCCESSES] += successes
            counts[leader, FAILURES] += skipped - successes
            t += skipped
            # A longer block lowers the threshold and so raises more flags. Seek the length that balances the two.
            if skipped == length:
                block = min(1.2 * block, SHORTEST_BLOCK + t)
            else:
                winner = _flagged_winner(stream, counts, sharpness, leader, threshold, flags)
                counts[winner, int(uniform(stream) < means[winner])] += 1
                t, block = t + 1, max(SHORTEST_BLOCK, 0.9 * block)
        for arm in range(len(means)):
            pulls[row, arm] = counts[arm, SUCCESSES] + counts[arm, FAILURES]


@stoppable
@kernel("int64[:, :, ::1](float64[::1], float64, int64[::1], float64, float64, int64, int64, int64, u1[::1])")
def count_pulls(
    means: Floats,
    sharpness: float,
    checkpoints: Integers,
    skip_below: float,
    caution: float,
    key: int,
    first_run: int,
    n_runs: int,
    stop: Flag,
) -> Integers:
    """N_a as [run, checkpoint, arm], for two arms or more.

    Rounds are skipped while the chance of a flag is below `skip_below`, which is under 1; at 0 all are played.
    `caution` scales the distance from the leader to the threshold. Neither changes the law of a run.
    """
    pulls = np.empty((n_runs, len(checkpoints), len(means)), dtype=np.int64)
    stream = np.empty(2, dtype=np.uint64)
    for run in range(n_runs):
        stream[0], stream[1] = run_start(key, first_run + run), np.uint64(0)
        _one_run(stream, means, sharpness, checkpoints, skip_below, caution, pulls[run], stop)
    return pulls
