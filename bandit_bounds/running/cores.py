"""How many cores to use, and the threads or processes for the runs of one case."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from bandit_bounds.claims.trial import Mapper, is_plain
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.stopping import FLAG, new_flag

MAX_JOBS = 1024
SECONDS_WORTH_PROCESSES = 3


def job_count(jobs: int | None) -> int:
    import loky

    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be between 1 and {MAX_JOBS}")
    return jobs or loky.cpu_count()


def process_pool(size: int = 1) -> Any:
    import loky

    from bandit_bounds.core.guard import serve_only

    one_thread_each = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    # loky takes a growth of 300 MB for a leak, and restarts the worker with a warning. The compiler alone needs that.
    env = one_thread_each | {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
    return loky.ProcessPoolExecutor(size, initializer=serve_only, initargs=(os.getpid(),), env=env)


class _Cores:
    def __init__(self, jobs: int) -> None:
        self.jobs, self.stop = jobs, new_flag()
        self.threads = ThreadPoolExecutor(jobs, initializer=FLAG.set, initargs=(self.stop,))
        self.processes: Any = None
        self._plain_seconds, self._lock = 0.0, threading.Lock()

    def __call__(self, work: Callable[..., Any], *lists: Iterable[Any]) -> Iterable[Any]:
        if not is_plain(work):
            return self.threads.map(work, *lists)
        with self._lock:
            self._plain_seconds += vars(work)["plain_seconds"]
            is_shared = self.jobs > 1 and self._plain_seconds > SECONDS_WORTH_PROCESSES and _can_travel(work)
            if is_shared and not self.processes:
                self.processes = process_pool(self.jobs)
        return self.processes.map(work, *lists) if is_shared else map(work, *lists)


def _can_travel(work: Callable[..., Any]) -> bool:
    import cloudpickle

    try:
        cloudpickle.dumps(work)
    except Exception:  # A user's class may hold anything, such as a lock.
        return False
    return True


@contextmanager
def threads(jobs: int | None) -> Iterator[Mapper]:
    """For the blocks of runs of one case. Kernels release the GIL and take threads; plain Python takes processes."""
    cores = _Cores(job_count(jobs))
    try:
        yield cores
    finally:
        cores.stop[0] = 1
        cores.threads.shutdown(wait=False, cancel_futures=True)
        if cores.processes:
            cores.processes.shutdown(kill_workers=True)
