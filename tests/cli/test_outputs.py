"""Output never destroys input, and what is at an output path keeps its mode and its kind."""

import json
import os
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import bandit_bounds as bb
from bandit_bounds.running import single
from bandit_bounds.running.record import Run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and pipes")

VIOLATED = "check bayes-ts.bound K=3 T=2 --variant printed --exact"
HOLDS = "check 'E[regret] <= 2' policy=uniform rewards=1,0 T=3 --exact"
POLICY = """
class First:
    def __init__(self, n_arms, rng): pass
    def select(self): return 0
    def update(self, arm, reward): pass
"""
INPUTS = {
    "t.csv": "a,b\n0,1\n0,1\n1,1\n",
    "u.csv": "a,b\n0,1\n1,0\n1,1\n",
    "m.json": '{"prior": [0.5, 0.5], "means": [[0.9, 0.1], [0.1, 0.9]]}',
    "p.py": POLICY,
    "neighbour_of_q.py": POLICY,
    "q.py": "from neighbour_of_q import First",
    "importable_policy.py": POLICY,
    "c.py": (Path(__file__).parents[2] / "docs/examples/lemma.py").read_text(),
}


@pytest.fixture
def inputs(cli, monkeypatch):
    """Also fails any simulation that starts, or check that ends."""
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    for work in ("evidence.sampling.Sample.extend_to", "running.execute.compared_result"):
        monkeypatch.setattr(f"bandit_bounds.{work}", lambda *_, **__: pytest.fail("the work began"))
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setenv("HOME", os.getcwd())
    yield
    for module in ("neighbour_of_q", "importable_policy"):
        sys.modules.pop(module, None)
    assert {name: Path(name).read_text() for name in INPUTS} == INPUTS


def refusal(outcome):
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    return outcome.err


@pytest.mark.parametrize(
    "line",
    [
        "sweep exp3 table=t.csv gamma=0.1,0.2 --csv t.csv",
        "sweep exp3 table=t.csv table=u.csv --csv u.csv",
        "sweep 'E[regret] <= 1' policy=exp3 table=t.csv table=u.csv --csv u.csv",
        "sweep thompson model=m.json T=2,3 --csv m.json",
        "sweep p.py:First rewards=0,1 T=2,3 --csv p.py",
        "check 'E[regret] <= 1' policy=exp3 table=t.csv --witness t.csv",
        "check 'E[regret] <= 1' policy=p.py:First rewards=0,1 T=9 --witness p.py",
        "check 'E[regret] <= 1' policy=q.py:First rewards=0,1 T=9 --witness neighbour_of_q.py",
        "check 'E[regret] <= 1' policy=importable_policy:First rewards=0,1 T=9 --witness importable_policy.py",
        f"{VIOLATED} --claims c.py --witness c.py",
    ],
)
def test_an_output_that_is_an_input_is_refused_before_the_work(cli, inputs, line):
    assert "also an input" in refusal(cli(line))


@pytest.mark.parametrize("spelling", ["./t.csv", "~/t.csv", "here/t.csv", "soft.svg", "hard.svg", "new/../t.csv"])
def test_so_is_any_other_name_of_it(cli, inputs, spelling):
    Path("here").symlink_to(".")
    Path("soft.svg").symlink_to("t.csv")
    Path("hard.svg").hardlink_to("t.csv")
    assert "also an input" in refusal(cli(f"sweep exp3 table=t.csv --csv {spelling}"))
    if spelling.endswith(".svg"):
        assert "also an input" in refusal(cli(f"sweep exp3 table={spelling} --csv t.csv"))
        for command in ("simulate exp3", "audit 'E[regret] <= 1' policy=exp3"):
            assert "also an input" in refusal(cli(f"{command} table=t.csv --figure {spelling}"))


def test_python_does_not_write_over_an_input_either(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (table := tmp_path / "t.csv").write_text(INPUTS["t.csv"])
    (tmp_path / "t.svg").symlink_to(table)
    sweep, simulation = bb.sweep("uniform", table="t.csv", exact=True), bb.simulate("uniform", table=table, exact=True)
    monkeypatch.chdir(tmp_path.parent)
    for write in (lambda: sweep.to_csv(table), lambda: bb.figure(simulation, tmp_path / "t.svg")):
        with pytest.raises(bb.InputError, match="also an input"):
            write()
    assert table.read_text() == INPUTS["t.csv"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{VIOLATED} --witness .", "it is a folder"),
        (f"{VIOLATED} --witness new/", "it is a folder"),
        (f"{VIOLATED} --witness ''", "it is a folder"),
        (f"{VIOLATED} --witness t.csv/w.json", "Not a directory"),
        (f"{VIOLATED} --witness loop", "symbolic links"),
        (f"{VIOLATED} --witness w.svg --figure ./w.svg", "two outputs"),
        ("errata --out .", "it is a folder"),
        ("audit 'E[regret] <= 1' policy=exp3 table=t.csv --out t.csv", "Not a directory"),
        ("run c.py --out c.py", "Not a directory"),
        ("simulate exp3 table=~nosuchuser/x.csv", "No such file"),
        ("simulate thompson model=~nosuchuser/m.json T=2", "No such file"),
        ("simulate ~nosuchuser/p.py:First rewards=0,1 T=2", "not a Python file"),
        ("list --claims ~nosuchuser/c.py", "not a Python file"),
        ("replay ~nosuchuser/w.json", "No such file"),
        ("verify --log ~nosuchuser/log.csv --as ucb1", "No such file"),
    ],
)
def test_a_bad_path_gets_one_message(cli, inputs, line, cause):
    Path("loop").symlink_to("loop")
    assert cause in refusal(cli(line))


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_mode_and_a_link_stays_a_link(cli, mode):
    (real := Path("real.json")).touch()
    real.chmod(mode)
    Path("link.json").symlink_to(real)
    assert cli(f"{VIOLATED} --witness link.json").status == 1
    assert (Path("link.json").readlink(), stat.S_IMODE(real.stat().st_mode)) == (real, mode)
    assert json.loads(real.read_text())["kind"] == "witness"
    assert sorted(os.listdir()) == ["link.json", "real.json"]


def test_a_pipe_and_a_device_are_written_to(cli):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert cli(f"{VIOLATED} --witness pipe").status == 1
        assert json.load(pipe)["kind"] == "witness"
    assert Path("pipe").is_fifo()
    near, far = os.openpty()
    with open(near, "rb", buffering=0) as terminal, open(far, "rb"):
        assert cli(f"{VIOLATED} --witness {os.ttyname(far)}").status == 1
        assert terminal.read(1) == b"{"


def test_standard_output_that_is_a_file_is_added_to(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    (link := tmp_path / "stdout").symlink_to("/dev/fd/1")
    with log.open("a") as file:
        subprocess.run([sys.executable, "-m", "bandit_bounds", *VIOLATED.split(), "--witness", link], stdout=file)
    before, brace, witness = log.read_text().partition('{\n  "format"')
    assert before.startswith("earlier\n")
    assert "violated" in before
    assert json.loads(brace + witness)["kind"] == "witness"


def test_a_check_that_holds_says_that_the_witness_is_an_earlier_one_and_keeps_it(cli):
    assert (cli(f"{HOLDS} --witness w.json").err, os.listdir()) == ("", [])
    cli(f"{VIOLATED} --witness w.json")
    outcome = cli(f"{HOLDS} --witness w.json --json")
    assert (outcome.status, outcome.json["verdict"]) == (0, "holds")
    assert "w.json is from before this check" in outcome.err
    assert cli("replay w.json").status == 1
    assert cli(f"{VIOLATED} --witness w.json").status == 1


@pytest.mark.parametrize(
    ("error", "status"),
    [(MemoryError(), 2), (KeyError("k"), 3), (SystemExit(1), 3), (SystemExit(0), 3), (BrokenPipeError(32, "pipe"), 3)],
)
def test_no_exception_leaves_with_the_status_of_a_verdict(cli, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(single, "execute", fail)
    outcome = cli(HOLDS)
    assert (outcome.status, outcome.out) == (status, "")
    assert outcome.err.startswith("bandit-bounds: ")


def test_nor_does_a_library_that_cannot_be_loaded(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('damaged')")
    process = subprocess.run([sys.executable, "-m", "bandit_bounds", "list"], cwd=tmp_path, capture_output=True)
    assert process.returncode == 3
    assert b"ImportError: damaged" in process.stderr


@pytest.mark.parametrize(("verdicts", "status"), [(["error"], 3), (["error", "violated"], 1), (["holds"], 0)])
def test_nor_does_a_run_whose_cases_only_broke_down(cli, monkeypatch, verdicts, status):
    held = bb.check("E[regret] <= 2", policy="uniform", rewards=[1, 0], T=3, exact=True)
    results = [replace(held, verdict=bb.Verdict(verdict)) for verdict in verdicts]
    record = Run(profile="ci", seed=1, started="", code="", results=results)
    monkeypatch.setattr("bandit_bounds.api.run", lambda *_, **__: record)
    assert cli("run --json").status == status
