"""Spreads the blocks of runs of one case over this machine's cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from bandit_bounds.claims.trial import Mapper, PlainWork
from bandit_bounds.core.stopping import FLAG, new_flag
from bandit_bounds.core.workers import Workers, job_count

SECONDS_WORTH_PROCESSES = 3
"""Processes take a while to start, so plain Python stays in this one until there has been so much of it."""


def _can_be_sent(work: PlainWork) -> bool:
    import cloudpickle

    try:
        cloudpickle.dumps(work)
    except Exception:  # A user's class may hold anything, such as a lock.
        return False
    return True


@contextmanager
def threads(jobs: int | None) -> Iterator[Mapper]:
    """Kernels release the GIL, so threads share them. Plain Python holds it, so it goes to processes."""
    n_jobs, stop, plain_seconds = job_count(jobs), new_flag(), list[float]()
    pool = ThreadPoolExecutor(n_jobs, initializer=FLAG.set, initargs=(stop,))
    senders = ThreadPoolExecutor(n_jobs)  # Each waits for a process.

    def mapper(work: Callable[..., Any], *lists: Iterable[Any]) -> Iterable[Any]:
        if not isinstance(work, PlainWork):
            # A search maps over instances, and each maps over runs. A thread must not wait for its own pool.
            is_in_pool = FLAG.get() is stop
            return map(work, *lists) if is_in_pool else pool.map(work, *lists)
        plain_seconds.append(work.seconds)
        if n_jobs > 1 and sum(plain_seconds) > SECONDS_WORTH_PROCESSES and _can_be_sent(work):
            return senders.map(lambda *arguments: workers.call(partial(work, *arguments)), *lists)
        return map(work, *lists)

    with closing(Workers()) as workers:
        try:
            yield mapper
        finally:
            stop[0] = 1
            for executor in (pool, senders):
                executor.shutdown(wait=False, cancel_futures=True)
