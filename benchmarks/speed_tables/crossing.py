"""The chance that a fair coin's mean ever passes a radius, against the same recursion in NumPy."""

import math

import numpy as np

from bandit_bounds.evidence.draws.refuter import look
from bandit_bounds.evidence.lemmas.balls import Exact
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.reading.statements import read_claim
from speed_tables.jobs import timed

N, FLOOR = 100_000, 1e-22


def in_numpy():
    """It drops the same small masses. The boundary is solved by hand, and no error is bounded."""
    firsts = np.ceil((times := np.arange(1, N + 1)) / 2 + np.sqrt(math.log(20) * times / 2)).astype(int).tolist()
    masses, low, crossed, step = np.ones(1), 0, 0.0, np.array([0.5, 0.5])
    for first in firsts:
        masses = np.convolve(masses, step)
        if first - low < len(masses):
            crossed, masses = crossed + masses[first - low :].sum(), masses[: first - low]
        while masses[0] < FLOOR:
            masses, low = masses[1:], low + 1
    return crossed


def against_numpy():
    """Seconds for a crossing probability to n = 1e5, from the typed event to a certified value."""
    claim = read_claim(
        rf"\Pr[\exists t \le {N}: S_t/t - 1/2 \ge \sqrt{{\log(20)/(2t)}}] \le 1",
        ["X_i ~ Bernoulli(1/2)", r"S_t = \sum_{i=1}^t X_i"],
    )
    statement, region = bare(claim.statement), bare_region(claim.region)
    ours, our_seconds = timed(lambda: look(statement, region, Exact.of({}), is_careful=True).sides[0])
    theirs, seconds = timed(in_numpy)
    yield {
        "compiled": f"{our_seconds:.3f}",
        "NumPy": f"{seconds:.3f}",
        "times as fast": f"{seconds / our_seconds:.1f}",
        "values": f"{ours:.10f} and {theirs:.10f}",
    }
