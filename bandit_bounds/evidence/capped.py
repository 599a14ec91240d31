"""Runs the prover in a child process, under caps on processor time and memory.

The prover counts its own work, but z3 can overrun the count. The cap is on processor time, which a busy machine does
not use up.
"""

import atexit
import os
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from bandit_bounds.core.workers import WorkerDiedError, Workers, cap
from bandit_bounds.evidence.prover.decision import decide
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.evidence.prover.hints import Hint
from bandit_bounds.evidence.prover.outcome import Decision
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.region import Region

MOST_SECONDS = 60
MOST_BYTES = 2 * 2**30

T = TypeVar("T")

_OUT_OF_MEMORY = 99


class CapReachedError(Exception):
    """The message is a sentence that names the cap."""


@dataclass(frozen=True)
class Stopped(Decision):
    """Nothing was decided, because a cap was reached."""

    note: str = ""


@cache
def _workers(process_id: int) -> Workers:
    """They serve a process until it exits. A fork of it must not share them."""
    workers = Workers(is_quiet=True)
    atexit.register(workers.close)
    return workers


def _under_caps(work: Callable[[], T], seconds: int, size: int) -> T:
    cap(seconds, size)
    try:
        return work()
    except Exception as error:
        if isinstance(error, MemoryError) or "out of memory" in str(error):
            os._exit(_OUT_OF_MEMORY)  # What it holds would count against the next proof.
        raise


def _why(status: int) -> str:
    memory = f"its limit of {MOST_BYTES / 2**30:g} GB of memory"
    if sys.platform != "win32" and status == -signal.SIGXCPU:
        return f"The prover was stopped at its limit of {MOST_SECONDS} s of processor time."
    if status == _OUT_OF_MEMORY:
        return f"The prover was stopped at {memory}."
    return f"The prover's process ended with status {status}, as it may when it reaches {memory}."


def capped(function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Call the function in a child. Raises what it raises, or CapReachedError."""
    work = partial(function, *arguments, **keywords)
    try:
        return _workers(os.getpid()).call(partial(_under_caps, work, MOST_SECONDS, MOST_BYTES))
    except WorkerDiedError as error:
        raise CapReachedError(_why(error.status)) from None


def decide_capped(
    statement: Expression, region: Region, hints: Sequence[Hint] = (), *, refutes: bool = True
) -> Decision:
    """As `decide`. If a cap is reached, the result is a `Stopped`, whose `note` names it."""
    try:
        return capped(decide, bare(statement), bare_region(region), hints, refutes=refutes)
    except CapReachedError as error:
        return Stopped(note=str(error))
