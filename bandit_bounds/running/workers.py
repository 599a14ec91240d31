"""Processes on this machine, each of which takes whole cases."""

import queue
import threading
from concurrent.futures import BrokenExecutor
from typing import TYPE_CHECKING, Any, Protocol

from bandit_bounds.claims.result import Result
from bandit_bounds.core.errors import InputError
from bandit_bounds.running.cores import job_count, process_pool

if TYPE_CHECKING:
    from bandit_bounds.running.tasks import Task

ATTEMPTS = 3
"""A worker may die through no fault of its case. One that dies this often is the case's `error`."""


class WorkersLost(InputError):
    """No further task can be carried out, through no fault of any."""


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks to keep under way just now."""

    def carry_out(self, task: "Task") -> Result:
        """Blocks. Called from as many threads as there are slots. May raise `WorkersLost`."""

    def close(self) -> None:
        """Abandon whatever is under way."""


class Processes:
    """For whole cases: many are plain Python, and mpmath's precision is global to a process.

    Each process is a pool of its own, so that its death touches no other case.
    """

    def __init__(self, jobs: int | None) -> None:
        self.slots = job_count(jobs)
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._pools: list[Any] = []
        self._lock, self._is_closed = threading.Lock(), False

    def _submit(self, task: "Task") -> tuple[Any, Any]:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the run has stopped")
            if self._idle.empty():
                pool = process_pool()
                self._pools.append(pool)
            else:
                pool = self._idle.get()
            return pool, pool.submit(task.carry_out)

    def carry_out(self, task: "Task") -> Result:
        for _ in range(ATTEMPTS):
            try:
                pool, future = self._submit(task)
                result = future.result()
            except (BrokenExecutor, SystemExit):
                continue
            self._idle.put(pool)
            return result
        return task.failed(RuntimeError(f"the worker died on each of {ATTEMPTS} attempts"))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for pool in self._pools:
            pool.shutdown(kill_workers=True)
