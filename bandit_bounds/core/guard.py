"""Run as a script, this ends a worker, and all that it started, once the worker's parent has gone.

It is a process of its own because a thread of the worker never runs while C code holds the GIL.
"""

import sys
import time
from contextlib import suppress

import psutil

LOOK_EVERY_SECONDS = 0.5


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def guard(parent_id: int, worker_id: int) -> None:
    worker = psutil.Process(worker_id)
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while _is_alive(parent) and _is_alive(worker):
            time.sleep(LOOK_EVERY_SECONDS)
    # In a Windows venv, a launcher stands between the worker and this script. Killing it would end the script.
    spared = {psutil.Process(), psutil.Process().parent()}
    for process in (worker, *set(worker.children(recursive=True)) - spared):
        with suppress(psutil.NoSuchProcess):
            process.kill()


if __name__ == "__main__":
    with suppress(psutil.NoSuchProcess):
        guard(*map(int, sys.argv[1:]))
