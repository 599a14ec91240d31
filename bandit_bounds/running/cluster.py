"""The workers of a dask.distributed cluster."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from bandit_bounds.core.errors import InputError
from bandit_bounds.core.verdict import Verdict
from bandit_bounds.running.provenance import fingerprint
from bandit_bounds.running.tasks import Outcome, Task

CONNECT_SECONDS = 10
UNANSWERED_CALLS = 3
NO_WORKER_SECONDS = 120
"""How long to wait for the first worker, or for another once the last has gone."""
LOOK_EVERY_SECONDS = 0.5

_ONE_CASE_AT_A_TIME = threading.Lock()
"""A worker may have several threads, but mpmath's and flint's precision are global to its process."""


class WorkersLost(InputError):
    """No further task can be carried out, through no fault of any."""


def _on_worker(code: str, function: Callable[..., Any], *arguments: Any) -> Any:
    # Checked for each task, since workers may join at any time.
    if _own_code() != code:
        raise InputError("a worker has other versions of bandit-bounds or of its libraries than this machine")
    return function(*arguments)


def _whole_case(task: Task) -> Outcome:
    with _ONE_CASE_AT_A_TIME:
        return task.outcome()


_own_code = cache(fingerprint)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs dask.distributed: install bandit-bounds with the extra [dask]"
            ) from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a dask scheduler at {address}: {error}") from None
        self._address = address
        self.slots = 1
        self._has_ended, self._why_ended = threading.Event(), ""
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            self._result(self._submit(str))
        except BaseException as error:
            self.close()
            if isinstance(error, Exception) and not isinstance(error, WorkersLost):
                raise InputError(f"the cluster at {address} cannot run the cases: {error}") from None
            raise

    def _end(self, why: str) -> None:
        self._why_ended = self._why_ended or f"the cluster at {self._address} {why}"
        self._has_ended.set()

    def _watch(self) -> None:
        """Follow the cluster's size. dask itself would wait for ever for a worker, or for a silent scheduler."""
        unanswered, last_worker = 0, time.monotonic()
        while not self._has_ended.is_set():
            try:
                threads = sum(self._client.nthreads(callback_timeout=CONNECT_SECONDS).values())
            except Exception:
                unanswered += 1
                if unanswered >= UNANSWERED_CALLS:
                    self._end("has lost its scheduler")
            else:
                # One more than there are threads, so that no worker waits for this machine.
                unanswered, self.slots = 0, threads + 1
                if threads:
                    last_worker = time.monotonic()
                elif time.monotonic() - last_worker > NO_WORKER_SECONDS:
                    self._end(f"has had no worker for {NO_WORKER_SECONDS} seconds")
            self._has_ended.wait(LOOK_EVERY_SECONDS)

    def _require_alive(self) -> None:
        if self._client.status != "running":
            self._end("has lost its scheduler")
        if self._has_ended.is_set():
            raise WorkersLost(self._why_ended)

    def _result(self, future: Any) -> Any:
        """Never blocks inside dask without a timeout: such a call is not woken when the client closes."""
        pause = 0.001
        while True:
            if future.cancelled():
                self._end("has lost its scheduler, or was restarted")
            self._require_alive()
            if future.status == "error":
                raise future.exception(CONNECT_SECONDS)
            if future.status == "finished":
                with suppress(TimeoutError):
                    return future.result(CONNECT_SECONDS)
            self._has_ended.wait(pause := min(2 * pause, 0.05))

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(partial(_on_worker, _own_code(), function, *arguments), pure=False)

    def _map(self, function: Callable[..., Any], *iterables: Iterable[Any]) -> list[Any]:
        futures = [self._submit(function, *arguments) for arguments in zip(*iterables, strict=True)]
        return [self._result(future) for future in futures]

    def carry_out(self, task: Task) -> Outcome:
        """A large case is steered from here, with its blocks of runs spread over the workers.

        If a worker dies, dask gives its tasks to another.
        """
        try:
            if task.is_large:
                outcome = Outcome(task.carry_out(self._map))
            else:
                outcome = self._result(self._submit(_whole_case, task))
        except Exception as error:
            outcome = Outcome(task.failed(error))
        if outcome.result.verdict is Verdict.ERROR:
            self._require_alive()  # The loss of the cluster is not the case's error.
        return outcome

    def close(self) -> None:
        self._end("was left")
        with suppress(OSError):
            self._client.close(timeout=CONNECT_SECONDS)
