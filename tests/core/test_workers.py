import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psutil
import pytest

from bandit_bounds.core.workers import WorkerDiedError, Workers


@pytest.fixture
def workers():
    with closing(Workers()) as workers:
        yield workers


def test_a_crash_costs_only_its_own_call(workers, tmp_path):
    def patient():
        while not (tmp_path / "go").exists():
            time.sleep(0.01)
        return "done"

    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(workers.call, patient)
        try:
            with pytest.raises(WorkerDiedError, match="status 7"):
                workers.call(partial(os._exit, 7))
        finally:
            (tmp_path / "go").touch()
        assert other.result() == "done"


def test_a_child_serves_on_until_its_watch_raises(workers):
    child = workers.call(os.getpid)
    assert workers.call(os.getpid) == child != os.getpid()
    with pytest.raises(ZeroDivisionError):
        workers.call(partial(time.sleep, 600), watch=lambda: 1 / 0)
    assert not psutil.pid_exists(child)


def test_a_daemon_has_workers_and_a_file_in_the_working_folder_hides_no_library(workers, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "random.py").write_text("raise SystemExit")
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    assert workers.call(partial(divmod, 7, 2)) == (3, 1)
