"""Runs the prover in a child process, under caps on processor time and memory.

The prover counts its own work, but z3 can overrun the count. The cap is on processor time, which a busy machine does
not use up. A child serves one call after another, and has the same guard as every other worker.
"""

import atexit
import math
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle

from bandit_bounds.core.guard import serve_only
from bandit_bounds.evidence.prover.decision import Decision, decide
from bandit_bounds.evidence.prover.formulas import bare
from bandit_bounds.evidence.prover.hints import Hint
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.region import Region

MOST_SECONDS = 60
MOST_BYTES = 2 * 2**30

T = TypeVar("T")

_START = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as capped; capped.serve(int(sys.argv[1]))"
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
_OUT_OF_MEMORY = 99
_idle: list["subprocess.Popen[bytes]"] = []


class CapReachedError(Exception):
    """The message is a sentence that names the cap."""


@dataclass(frozen=True)
class Stopped(Decision):
    """Nothing was decided, because a cap was reached."""

    note: str = ""


def _cap(seconds: int, size: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    spent = math.ceil(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
    for kind, most in ((resource.RLIMIT_CPU, spent + seconds), (resource.RLIMIT_DATA, size), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):  # The system's own limit is lower, or it has no such limit.
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def serve(parent: int) -> None:
    """The child's loop. Whatever a library prints is kept out of the answers."""
    serve_only(parent)
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            sys.path[:] = pickle.load(sys.stdin.buffer)  # A file of claims may have added its folder.
            function, arguments, keywords, caps = pickle.load(sys.stdin.buffer)
            _cap(*caps)
            try:
                answer: tuple[Any, Any] = function(*arguments, **keywords), None
            except Exception as error:
                if isinstance(error, MemoryError) or "out of memory" in str(error):
                    os._exit(_OUT_OF_MEMORY)
                answer = None, error
            answers.write(cloudpickle.dumps(answer))
            answers.flush()


def _child() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _end(child)
        return child
    command, pipe = [sys.executable, "-P", "-c", _START, str(os.getpid()), *map(str, sys.path)], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=os.environ | _ENVIRONMENT)


def _end(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), child:
        child.kill()
    child.wait()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def _why(status: int) -> str:
    memory = f"its limit of {MOST_BYTES / 2**30:g} GB of memory"
    if sys.platform != "win32" and status == -signal.SIGXCPU:
        return f"The prover was stopped at its limit of {MOST_SECONDS} s of processor time."
    if status == _OUT_OF_MEMORY:
        return f"The prover was stopped at {memory}."
    return f"The prover's process ended with status {status}, as it may when it reaches {memory}."


def capped(function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Call the function in a child. Raises what it raises, or CapReachedError."""
    request = pickle.dumps(sys.path) + cloudpickle.dumps((function, arguments, keywords, (MOST_SECONDS, MOST_BYTES)))
    child = _child()
    assert child.stdin
    assert child.stdout
    try:
        child.stdin.write(request)
        child.stdin.flush()
        result, error = pickle.load(child.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        with suppress(subprocess.TimeoutExpired):
            child.wait(10)
        _end(child)
        raise CapReachedError(_why(child.returncode)) from None
    except BaseException:
        _end(child)
        raise
    _idle.append(child)
    if error is not None:
        raise error
    return result


def decide_capped(
    statement: Expression, region: Region, hints: Sequence[Hint] = (), *, refutes: bool = True
) -> Decision:
    """As `decide`. If a cap is reached, the result is a `Stopped`, whose `note` names it."""
    try:
        return capped(
            decide, bare(statement), Region(region.domains, tuple(map(bare, region.conditions))), hints, refutes=refutes
        )
    except CapReachedError as error:
        return Stopped(note=str(error))
