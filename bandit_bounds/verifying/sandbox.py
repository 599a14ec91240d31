"""Runs the target in other processes, so that a hang or a hard crash is a finding and not the end."""

import mmap
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from bandit_bounds.core.workers import WorkerDiedError, Workers, job_count
from bandit_bounds.verifying.recording import RESTING
from bandit_bounds.verifying.records import Finding, Kind


class _HangError(Exception):
    pass


def _pulse_in(path: Path) -> Any:
    """The run and the round under way, as two integers in memory that the processes share."""
    with path.open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("q")


def _in_worker(job: Callable[..., Any], pulse_file: Path) -> Any:
    warnings.simplefilter("ignore")  # A target's warning is no finding.
    return job(_pulse_in(pulse_file))


class Sandbox:
    def __init__(self, jobs: int | None, hang_seconds: float) -> None:
        self.slots, self._hang_seconds = job_count(jobs), hang_seconds
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._workers = Workers(is_quiet=True)  # What a target prints must not end up inside our JSON.
        self._watchers = ThreadPoolExecutor(self.slots)

    def submit(self, job: Callable[..., Any]) -> Future[Any]:
        """The future gives ``job(pulse)``, or a `Finding` if the target hung or killed its process."""
        return self._watchers.submit(self._carry_out, job)

    def _carry_out(self, job: Callable[..., Any]) -> Any:
        if not (pulse_file := Path(self._folder.name, str(threading.get_ident()))).exists():
            pulse_file.write_bytes(bytes(16))
        pulse = _pulse_in(pulse_file)
        pulse[0] = pulse[1] = RESTING
        last, since = pulse.tolist(), time.monotonic()

        def watch() -> None:
            nonlocal last, since
            if pulse.tolist() != last or pulse[1] == RESTING:
                last, since = pulse.tolist(), time.monotonic()
            elif time.monotonic() - since > self._hang_seconds:
                raise _HangError

        try:
            return self._workers.call(partial(_in_worker, job, pulse_file), watch)
        except _HangError:
            kind, summary = Kind.HANG, f"no answer for {self._hang_seconds:.3g} seconds"
        except WorkerDiedError:
            kind, summary = Kind.CRASH, "the process died"
        run, round_ = (None if number == RESTING else number for number in pulse)
        return Finding(kind=kind, summary=summary, run=run, round=round_)

    def close(self) -> None:
        self._workers.close()
        self._watchers.shutdown(cancel_futures=True)
        self._folder.cleanup()
