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


def kill_family(process_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(process_id)
        # In a Windows venv, a launcher stands between the worker and this script. Killing it would end the script.
        spared = {psutil.Process(), psutil.Process().parent()}
        for process in (worker, *set(worker.children(recursive=True)) - spared):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def guard(parent_id: int, worker_id: int) -> None:
    worker = psutil.Process(worker_id)
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while _is_alive(parent) and _is_alive(worker):
            time.sleep(LOOK_EVERY_SECONDS)
    if _is_alive(worker):  # Otherwise its id may be another's by now.
        kill_family(worker_id)


if __name__ == "__main__":
    guard(*map(int, sys.argv[1:]))
