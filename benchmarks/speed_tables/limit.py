"""How much of a Tsallis-INF round the processor's divider explains.

The kernel takes no square root: at α = 1/2 a weight is a squared reciprocal, and the rates come ready made.
"""

import math
from functools import partial
from itertools import product
from unittest import mock

from llvmlite import ir
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from bandit_bounds.bandits.kernels import codes
from bandit_bounds.bandits.kernels.compiling import helper, inline
from bandit_bounds.bandits.kernels.general import weights
from bandit_bounds.bandits.kernels.lanes import WIDTH, load, new_rows, store
from speed_tables.jobs import ALPHAS, ARM_COUNTS, HORIZON, timed, tsallis_job

RUNS = 128
DIVISIONS_PER_ARM_AND_PASS = {0.5: 1, 0.3: 2}
"""The reciprocal in `weight_and_decay`, and at general α the quotient in `log1p`."""
DIVISIONS_PER_PASS, DIVISIONS_PER_ROUND = 1, 2
"""The slope in `solve`; the importance weight and the Padé form in `play_rounds`."""


@intrinsic
def _square_root(_, lanes):
    def generate(context, builder, signature, arguments):
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        return builder.call(get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f64"), arguments)

    return lanes(lanes), generate


@inline
def _eight_multiply_adds(x):
    value = x
    for _ in range(8):
        value = value * 0.5 + x
    return value


def _seconds_per_number(operation):
    """The rows are independent, so this measures throughput and not latency."""

    @helper
    def sweep(source, target, n_sweeps):
        for _ in range(n_sweeps):
            for row in range(len(source)):
                store(target, row, operation(load(source, row)))

    source, n_sweeps = new_rows(32), 50_000
    source[:] = math.pi
    return timed(partial(sweep, source, new_rows(32), n_sweeps))[1] / (n_sweeps * source.size)


_division = inline(lambda x: 1 / x)


def processor():
    """The processor's limit: time per number in a loop of nothing but vector operations."""
    operations = {
        "division": (_division, 1),
        "square root": (_square_root, 1),
        "multiply-add": (_eight_multiply_adds, 8),
    }
    yield {name: f"{1e9 * _seconds_per_number(each) / count:.3f} ns" for name, (each, count) in operations.items()}


def _passes_per_round(job):
    """A group of lanes makes as many passes over the arms as its slowest lane needs."""
    with mock.patch.object(weights, "play_rounds", wraps=weights.play_rounds) as spy:
        job()
    groups = spy.call_args.args[0]
    return groups[:, codes.PASSES, 0].mean() / HORIZON


def divider():
    """Tsallis-INF: the share of a run's round that its divisions explain. It takes no square root."""
    division = _seconds_per_number(_division)
    for alpha, n_arms in product(ALPHAS, ARM_COUNTS):
        job = tsallis_job(alpha, n_arms, HORIZON, RUNS)
        passes, seconds = _passes_per_round(job), timed(job)[1] / (RUNS * HORIZON)
        divisions = passes * (n_arms * DIVISIONS_PER_ARM_AND_PASS[alpha] + DIVISIONS_PER_PASS) + DIVISIONS_PER_ROUND
        yield {
            "α": alpha,
            "K": n_arms,
            "solver passes": f"{passes:.2f}",
            "divisions": f"{divisions:.1f}",
            "their time": f"{1e9 * divisions * division:.1f} ns",
            "the round": f"{1e9 * seconds:.1f} ns",
            "share": f"{divisions * division / seconds:.0%}",
        }
