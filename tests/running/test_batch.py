"""Runs that are broken off, resumed, doubled, or spread over a cluster."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

import bandit_bounds

# Each case's policy logs its first use, and misbehaves when a file named for its T is there.
CLAIMS = """
import os, signal, time
from pathlib import Path
from bandit_bounds.authoring import check, control, regret_claim

HERE = Path(__file__).parent
seen = set()

class Coin:
    def __init__(self, n_arms, rng, T):
        self.rng = rng
        if T not in seen:
            seen.add(T)
            with open(HERE / "log", "a") as log:
                print(T, file=log)
        if (HERE / f"die-once-{T}").exists():
            (HERE / f"die-once-{T}").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        if (HERE / f"die-{T}").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        if (HERE / f"spin-{T}").exists():
            sum(range(10**13))
        while (HERE / f"wait-{T}").exists():
            time.sleep(0.02)

    def select(self):
        return int(self.rng.random() < 0.5)

    def update(self, arm, reward):
        pass

CLAIM = regret_claim(
    "coin", title="", citation="", bound=lambda T: 0.75 * T, policy=Coin,
    cases=[*(check(f"losses=0,1 T={T}") for T in (1, 2, 3, 4)), control("losses=0,1 T=5 scale=0.2")],
)
"""


@pytest.fixture
def coin(cli):
    Path("coin.py").write_text(CLAIMS)
    return lambda options="": cli(f"run coin.py --json {options}")


def started():
    log = Path("log")
    return [int(T) for T in log.read_text().split()] if log.exists() else []


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("waited a minute in vain")


def start_until_case(T, options=""):
    Path(f"wait-{T}").touch()
    command = [sys.executable, "-m", "bandit_bounds", "run", "coin.py", "--jobs", "1", *options.split()]
    # A shell starts background jobs with Ctrl-C ignored, and a child would inherit that.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    )
    wait_for(lambda: T in started() and len(list(Path().glob("reports/journal/*/*.json"))) == T)
    return process


def test_a_run_killed_three_times_and_resumed_equals_an_unbroken_one(coin):
    for T, ending in ((1, signal.SIGKILL), (3, signal.SIGINT), (5, signal.SIGKILL)):
        process = start_until_case(T, "--profile nightly --resume")
        process.send_signal(ending)
        # The pipes close only when the worker has gone too.
        _, err = process.communicate(timeout=60)
        assert "Traceback" not in err
        Path(f"wait-{T}").unlink()
    resumed = coin("--profile nightly --resume").json
    assert (started(), resumed["resumed"]) == ([1, 1, 2, 3, 3, 4, 5, 5], 4)
    assert resumed["results"] == coin(f"--profile nightly --seed {resumed['seed']} --out unbroken").json["results"]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("line", ["run coin.py", "verify stuck.py:Stuck --as ucb1 --budget 1h"])
def test_a_worker_stuck_in_c_code_does_not_outlive_a_killed_parent(coin, line):
    Path("spin-1").touch()
    Path("stuck.py").write_text(
        CLAIMS + "class Stuck(Coin):\n  def __init__(self, n_arms, rng): super().__init__(2, rng, 1)"
    )
    parent = psutil.Popen([sys.executable, "-m", "bandit_bounds", *line.split(), "--jobs", "1"])
    family = [parent]
    try:
        wait_for(started)
        family += parent.children(recursive=True)
        parent.kill()
        assert len(family) > 1
        wait_for(lambda: not any(map(is_alive, family)))
    finally:
        for process in filter(is_alive, family):
            process.kill()
        parent.wait()


def test_a_run_ends_cleanly_with_no_other_program_on_the_path(coin):
    command = [sys.executable, "-m", "bandit_bounds", "run", "coin.py", "--jobs", "1"]
    outcome = subprocess.run(command, env=os.environ | {"PATH": ""}, capture_output=True, text=True, timeout=120)
    assert (outcome.returncode, outcome.stderr) == (0, "")


def test_an_unwritable_folder_is_refused_before_any_case(coin):
    Path("reports").mkdir()
    Path("reports/history").write_text("mine")
    outcome = coin()
    assert (outcome.status, "cannot write reports/history" in outcome.err, started()) == (2, True, [])


def test_junit_names_a_case_alike_whether_run_or_skipped_and_keeps_its_time_on_resuming(coin):
    def cases():
        return {case.get("name"): case for case in ElementTree.parse("reports/junit.xml").iter("testcase")}

    coin("--budget 0.001s --jobs 1")
    skipped = cases()
    assert [case[0].tag for case in skipped.values()] == ["skipped"] * 5
    coin("--jobs 1")
    times = {name: float(case.get("time")) for name, case in cases().items()}
    assert list(times) == list(skipped)
    assert "control losses=0,1 T=5 scale=0.2" in times
    total = float(ElementTree.parse("reports/junit.xml").find("testsuite").get("time"))
    assert 0 < total == pytest.approx(sum(times.values()))
    assert coin("--resume").json["resumed"] == 5
    assert {name: float(case.get("time")) for name, case in cases().items()} == times


def test_results_are_reused_only_for_the_same_code_and_seed(coin):
    coin("--jobs 1")
    assert coin("--resume").json["resumed"] == 5
    assert coin("--resume --seed 2 --jobs 1").json["resumed"] == 0
    Path("coin.py").write_text(CLAIMS + "# edited")
    assert coin("--resume --seed 2 --jobs 1").json["resumed"] == 0


def test_a_result_is_not_reused_once_a_file_that_it_read_has_changed(cli):
    files = {"neighbour.py": "SHARE = 0.5", "factor.txt": "1", "losses.csv": "a,b\n0.5,0\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    Path("mine.py").write_text("""
from bandit_bounds.authoring import check, control, regret_claim

class First:
    def __init__(self, n_arms, rng): pass
    def select(self): return 0
    def update(self, arm, reward): pass

def bound(T):
    import neighbour
    with open("factor.txt") as file:
        return neighbour.SHARE * float(file.read()) * 1.5

CLAIM = regret_claim(
    "mine", title="", citation="", bound=bound, policy=First, adversarial=True,
    cases=[check("table=losses.csv"), control("table=losses.csv scale=0.1")],
)
""")

    def resumed():
        record = cli("run mine.py --resume --jobs 1 --json").json
        return record["resumed"], record["results"][0]["bound"], record["results"][0]["measured"]["value"]

    assert resumed() == (0, 0.75, 0.5)
    Path("unrelated.py").touch()
    assert resumed() == (2, 0.75, 0.5)
    Path("neighbour.py").write_text("SHARE = 0.4375")
    assert resumed() == (0, 0.65625, 0.5)
    Path("factor.txt").write_text("0.875")
    assert resumed() == (0, 0.57421875, 0.5)
    Path("losses.csv").write_text("a,b\n0.25,0\n")
    assert resumed() == (0, 0.57421875, 0.25)


def test_a_dead_worker_costs_nothing_and_a_deadly_case_only_itself(coin):
    Path("die-once-2").touch()
    Path("die-4").touch()
    outcome = coin("--jobs 1")
    verdicts = [result["verdict"] for result in outcome.json["results"]]
    assert (outcome.status, verdicts) == (3, ["holds", "holds", "holds", "error", "violated"])
    assert ElementTree.parse("reports/junit.xml").find("testsuite").get("errors") == "1"
    Path("die-4").unlink()
    mended = coin("--resume").json
    assert (mended["resumed"], [change["kind"] for change in mended["changes"]]) == (4, ["mended"])


def test_a_full_disk_stops_the_run_and_keeps_what_was_stored(coin, monkeypatch):
    def fill_after_two_results(descriptor):
        if len(list(Path().glob("reports/journal/*/*.json"))) > 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_after_two_results)
        outcome = coin("--jobs 1")
    assert (outcome.status, "No space left" in outcome.err) == (2, True)
    resumed = coin("--resume --jobs 1")
    assert (resumed.status, resumed.json["resumed"]) == (0, 2)


def test_the_budget_ends_a_run_and_lists_what_it_did_not_reach(coin):
    Path("wait-5").touch()
    record = coin("--budget 2s --jobs 1").json
    assert "coin losses=0,1 T=5 scale=0.2" in record["not_reached"]
    assert len(record["results"]) + len(record["not_reached"]) == 5
    assert "not reached" in Path("reports/summary.md").read_text("utf-8")


@pytest.mark.slow
def test_a_second_run_in_the_folder_neither_takes_nor_harms_a_live_one(coin):
    first = start_until_case(5)
    second = bandit_bounds.run("tsallis.lemma14.monotone", jobs=1, resume=True)
    Path("wait-5").unlink()
    first.communicate(timeout=60)
    assert (first.returncode, second.unexpected) == (0, [])
    stored = [json.loads(path.read_text("utf-8")) for path in sorted(Path("reports/history").iterdir())]
    assert [len(run["results"]) for run in stored] == [len(second.results), 5]


def test_a_wrong_constant_fails_the_run_shows_in_diff_and_is_replayed_first_next_night(coin, cli):
    coin("--out good --jobs 1")
    Path("coin.py").rename("right.py")
    Path("wrong.py").write_text(CLAIMS.replace("0.75 * T", "0.25 * T"))
    assert cli("run wrong.py --jobs 1").status == 1
    difference = cli("diff good reports/results.json")
    assert (difference.status, difference.out.splitlines()[0]) == (
        1,
        "new violation: coin losses=0,1 T=1: holds → violated",
    )
    page = Path("reports/index.html").read_text("utf-8")
    assert "losses=0,1 T=1" in page

    order = []
    mended = bandit_bounds.run("right.py", profile="nightly", jobs=1, progress=lambda result, *_: order.append(result))
    assert [(result.case.split()[0], result.verdict) for result in order[:4]] == [("witness", "holds")] * 4
    assert [change.kind for change in mended.changes][:4] == ["mended"] * 4


@pytest.mark.parametrize(("text", "named"), [('{"format": 1, "resu', "damaged"), ('{"format": 99}', "format 99")])
def test_a_damaged_or_newer_file_is_named_and_left_untouched(coin, cli, text, named):
    paths = [Path("reports", name) for name in ("results.json", "history/9.json", "witnesses/9.json")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    outcome = coin("--profile nightly --jobs 1")
    assert (outcome.status, [path.read_text() for path in paths]) == (0, [text] * 3)
    assert all(any(str(path) in notice for notice in outcome.json["notices"]) for path in paths)
    refusal = cli("diff reports reports")
    assert (refusal.status, named in refusal.err) == (2, True)
