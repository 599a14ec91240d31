"""Child processes that each carry out one call at a time, so that a crash, a hang or a cap costs only that call.

A child leaves Ctrl-C to its parent, and does not outlive it (see guard.py). loky starts it without running the user's
main script again. loky's executor is not used, since the death of one of its processes fails the calls of all.
"""

import importlib
import math
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from bandit_bounds.core.errors import InputError

MAX_JOBS = 1024
LOOK_EVERY_SECONDS = 0.1

T = TypeVar("T")

_ONE_THREAD_EACH = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# The safe path keeps a user's random.py, say, from standing in for the library's while the child starts.
_ENVIRONMENT = _ONE_THREAD_EACH | {"PYTHONHASHSEED": "0", "PYTHONSAFEPATH": "1"}
_STARTING = threading.Lock()


class WorkerDiedError(Exception):
    def __init__(self, status: int) -> None:
        """A negative status is the signal that ended it."""
        super().__init__(f"the worker ended with status {status}")
        self.status = status


def job_count(jobs: int | None) -> int:
    import loky

    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be between 1 and {MAX_JOBS}")
    return jobs or loky.cpu_count()


def cap(seconds: int, size: int) -> None:
    """In a child: end it by SIGXCPU after so much more processor time, and refuse it more bytes. Not on Windows."""
    if sys.platform == "win32":
        return
    import resource

    spent = math.ceil(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
    for kind, most in ((resource.RLIMIT_CPU, spent + seconds), (resource.RLIMIT_DATA, size), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):  # The system's own limit is lower, or it has no such limit.
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _serve(pipe: Any, parent: int, is_quiet: bool, modules: tuple[str, ...]) -> None:
    """The child's loop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import cloudpickle

    del os.environ["PYTHONSAFEPATH"]
    multiprocessing.current_process().daemon = False  # A user's code may start processes too.
    command = [sys.executable, "-P", str(Path(__file__).with_name("guard.py")), str(parent), str(os.getpid())]
    _guard = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for stream in (1, 2) if is_quiet else ():
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    for module in modules:
        importlib.import_module(module)
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        while True:
            sys.path[:], request = pipe.recv()  # A user's file may have added its folder.
            work = pickle.loads(request)
            try:
                answer = cloudpickle.dumps((work(), None))
            except Exception as error:
                answer = cloudpickle.dumps((None, error))
            sys.stdout.flush()
            pipe.send_bytes(answer)


class _Child:
    def __init__(self, is_quiet: bool, *modules: str) -> None:
        from loky.backend.process import LokyProcess

        self.pipe, its_end = multiprocessing.Pipe()
        arguments = its_end, os.getpid(), is_quiet, modules
        # multiprocessing ends a daemon when this process exits.
        self.process = LokyProcess(target=_serve, args=arguments, daemon=True, env=_ENVIRONMENT)
        # It also forbids a daemon, such as a dask worker, to have children, lest they be orphans. Ours have a guard.
        with _STARTING, its_end:
            current = multiprocessing.current_process()
            was_daemon, current.daemon = current.daemon, False
            try:
                self.process.start()
            finally:
                current.daemon = was_daemon

    def answer(self, request: bytes, watch: Callable[[], None]) -> bytes:
        with suppress(EOFError, OSError):
            self.pipe.send((sys.path, request))
            while self.process.is_alive():  # A process that it started may hold the pipe open after its death.
                if self.pipe.poll(LOOK_EVERY_SECONDS):
                    return self.pipe.recv_bytes()
                watch()
        self.process.join(10)
        raise WorkerDiedError(self.process.exitcode)

    def kill(self) -> None:
        from loky.backend.utils import kill_process_tree

        if self.process.is_alive():
            kill_process_tree(self.process)


class Workers:
    """As many children as there are calls under way, each kept for the next call. Quiet ones print nothing."""

    def __init__(self, *, is_quiet: bool = False) -> None:
        self._is_quiet, self._is_closed, self._lock = is_quiet, False, threading.Lock()
        self._idle: list[_Child] = []
        self._children: set[_Child] = set()

    def warm_up(self, module: str) -> None:
        """Start the first child ahead of its call, so that it imports `module` while this process does the same."""
        with self._lock:
            if not self._children:
                self._children.add(child := _Child(self._is_quiet, module))
                self._idle.append(child)

    def _take_child(self) -> _Child:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the workers have been stopped")
            while self._idle:
                if (child := self._idle.pop()).process.is_alive():
                    return child
            self._children.add(child := _Child(self._is_quiet))
            return child

    def call(self, work: Callable[[], T], watch: Callable[[], None] = lambda: None) -> T:
        """Return what `work` returns in a child, or raise what it raises, or WorkerDiedError. Any thread may call.

        `watch` is called now and then meanwhile. If it raises, or Ctrl-C is pressed, the child is killed.
        """
        import cloudpickle

        request, child = cloudpickle.dumps(work), self._take_child()
        try:
            result, error = pickle.loads(child.answer(request, watch))
        except BaseException:
            child.kill()
            self._children.discard(child)
            raise
        self._idle.append(child)
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        """Abandon whatever is under way."""
        with self._lock:
            self._is_closed = True
        for child in list(self._children):
            child.kill()


@cache
def lasting_workers(process_id: int) -> Workers:
    """Quiet ones that serve a process until it exits. A fork of it must not share them."""
    return Workers(is_quiet=True)
