"""Runs an index's program. Each instruction acts on whole rows, so choosing it costs little beside its arithmetic."""

import math
from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels import codes
from bandit_bounds.bandits.kernels.compiling import helper, inline
from bandit_bounds.bandits.kernels.elementary import log
from bandit_bounds.bandits.kernels.lanes import WIDTH, Rows, both, everywhere, load, root, store, where
from bandit_bounds.bandits.kernels.streams import bits_at, uniform_at
from bandit_bounds.bandits.kernels.variates import gamma, gamma_step, normal_at

Vector = Any


@helper
def _log_gamma_variate(shape: float, start: np.uint64, position: int) -> tuple[float, int]:
    """Below 1, a gamma variate is one of shape + 1 times U^(1/shape), which may underflow."""
    raised = shape + 1 if shape < 1 else shape
    value, position = gamma(raised, gamma_step(raised), start, position)
    return math.log(value) + (math.log(uniform_at(start, position)) / shape if shape < 1 else 0.0), position + 1


@helper
def _scalar(operation: int, x: float, y: float, start: np.uint64) -> float:
    if operation == codes.BETA:  # The log-odds of the draw, which is in the same order.
        first, position = _log_gamma_variate(x, start, 0)
        return first - _log_gamma_variate(y, start, position)[0]
    if operation == codes.NORMAL:
        return normal_at(start, 0)
    if operation == codes.KL:
        if min(x, y) < 0 or max(x, y) > 1:
            return np.nan
        return (x * np.log(x / y) if x else 0.0) + ((1 - x) * np.log((1 - x) / (1 - y)) if x != 1 else 0.0)
    if operation == codes.PHI:
        return math.erfc(-x / math.sqrt(2)) / 2
    if operation in (codes.FLOOR, codes.CEIL):
        x = np.rint(x) if abs(x - np.rint(x)) <= codes.ON_THE_STEP * abs(np.rint(x)) else x
        return np.floor(x) if operation == codes.FLOOR else np.ceil(x)
    if operation in (codes.LOG, codes.EXP):
        return np.log(x) if operation == codes.LOG else np.exp(x)
    return abs(x) if operation == codes.ABS else x**y


@helper
def _lane_by_lane(rows: Rows, operation: int, out: int, a: int, b: int, starts: Vector, position: int) -> None:
    for lane in range(WIDTH):
        rows[out, lane] = _scalar(operation, rows[a, lane], rows[b, lane], bits_at(starts[lane], position))


@inline
def run(program: Vector, rows: Rows, n_rows: int, starts: Vector, position: int) -> None:
    """A draw for row i is seeded by the stream's number at `position` + i."""
    for line in range(len(program)):
        operation, out = program[line, 0], program[line, 1]
        a, a_step, b, b_step = program[line, 2], program[line, 3], program[line, 4], program[line, 5]
        if operation == codes.ADD:
            for row in range(n_rows):
                store(rows, out + row, load(rows, a + row * a_step) + load(rows, b + row * b_step))
        elif operation == codes.MULTIPLY:
            for row in range(n_rows):
                store(rows, out + row, load(rows, a + row * a_step) * load(rows, b + row * b_step))
        else:
            for row in range(n_rows):
                x, y = load(rows, a + row * a_step), load(rows, b + row * b_step)
                if operation == codes.DIVIDE:
                    store(rows, out + row, x / y)
                elif operation == codes.ROOT:
                    store(rows, out + row, root(x))
                elif operation == codes.SUBTRACT:
                    store(rows, out + row, x - y)
                elif operation == codes.LEAST:  # If neither comparison holds, one is NaN, and so is the sum.
                    store(rows, out + row, where(x < y, x, where(x >= y, y, x + y)))
                elif operation == codes.MOST:
                    store(rows, out + row, where(x > y, x, where(x <= y, y, x + y)))
                elif operation == codes.LOG and everywhere(both(x > 1e-300, x < 1e300)):
                    store(rows, out + row, log(x))
                else:
                    _lane_by_lane(
                        rows, operation, out + row, a + row * a_step, b + row * b_step, starts, position + row
                    )
