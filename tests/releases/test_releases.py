"""What was written against a release, or stored by it, keeps working. Each folder here was made with that release."""

import importlib
import inspect
import json
import math
import runpy
import shutil
from functools import partial
from pathlib import Path

import pytest

import bandit_bounds
from bandit_bounds.reading.statements import is_statement
from bandit_bounds.running.catalogue import catalogue
from bandit_bounds.running.journal import open_journal
from bandit_bounds.running.migrations import MISREADINGS
from bandit_bounds.running.record import read_run
from bandit_bounds.running.tasks import saved_witnesses

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/program.py"))
WITNESSES = [path for release in RELEASES for path in sorted(release.glob("stored/witnesses/*.json"))]
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
STANDARD_ERRORS = 5


def assert_same_mean(then, now, place):
    """A seed fixes the digits within a release only. A larger sample may replace this one, but no much noisier one."""
    assert now["stderr"] <= 2 * then["stderr"], place
    allowed = STANDARD_ERRORS * math.hypot(then["stderr"], now["stderr"])
    assert now["value"] == pytest.approx(then["value"], rel=1e-9, abs=allowed), place


def assert_still_holds(then, now, place="top"):
    """Fields may have been added. Another processor may round differently."""
    if isinstance(then, dict) and then.keys() == {"value", "stderr"}:
        assert_same_mean(then, now, place)
    elif isinstance(then, dict) and then.keys() == {"about", "stderr"}:  # The program prints this figure bare.
        assert_same_mean({"value": then["about"], "stderr": then["stderr"]}, then | {"value": now}, place)
    elif isinstance(then, dict):
        for name, value in then.items():
            assert name in now, f"{place} has lost {name}"
            assert_still_holds(value, now[name], f"{place}/{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for pair in zip(then, now, strict=True):
            assert_still_holds(*pair, place)
    else:
        assert now == (pytest.approx(then, rel=1e-9, abs=0) if isinstance(then, float) else then), place


def load(path):
    return json.loads(path.read_text("utf-8"))


def witness_in(path):
    """The --json output of `audit` holds one too."""
    document = load(path)
    return document.get("witness", document)


@every_release
def test_its_program_prints_what_it_printed(release, capsys):
    runpy.run_path(str(release / "program.py"), run_name="__main__")
    then = load(release / "printed.json")
    for (claim, variant), fault in MISREADINGS.items():  # These names are asked for as faults, not as variants.
        if entry := then.get("claims", {}).get(claim):
            entry["faults"][fault] = entry["variants"].pop(variant)
    assert_still_holds(then, json.loads(capsys.readouterr().out))


@every_release
def test_its_bound_functions_take_the_same_arguments(release):
    for paper, functions in load(release / "bound_functions.json").items():
        module = importlib.import_module(f"bandit_bounds.papers.{paper}.bounds")
        for name, arguments in functions.items():
            parameters = list(inspect.signature(getattr(module, name)).parameters.values())
            assert [parameter.name for parameter in parameters[: len(arguments)]] == arguments
            assert all(added.default is not added.empty for added in parameters[len(arguments) :])


@every_release
def test_its_run_opens_whole(release):
    (path,) = release.glob("stored/history/*.json")
    assert_still_holds(load(path), bandit_bounds.to_json(read_run(path)))


@every_release
def test_its_journal_gives_back_every_result(release, tmp_path):
    shutil.copytree(release / "stored", tmp_path, dirs_exist_ok=True)
    (manifest,) = map(load, tmp_path.glob("journal/*/run.json"))
    (run,) = map(load, tmp_path.glob("history/*.json"))
    with open_journal(tmp_path, manifest["selection"], manifest["code"], seed=None, resume=True) as journal:
        for result in run["results"]:
            assert_still_holds(result, bandit_bounds.to_json(journal.get(f"{result['claim']} {result['case']}").result))
        assert not journal.notices


@pytest.mark.parametrize("path", WITNESSES, ids=lambda path: f"{path.parents[2].name}-{path.stem}")
def test_its_witness_replays_to_the_same_two_sides(path):
    """replayed.json has what the release itself found, but no figures where the method chooses the point."""
    release, stored = path.parents[2], path.read_bytes()
    policy = witness_in(path)["settings"].get("policy", "")
    replay = partial(bandit_bounds.replay, path, policy=str(release / policy) if ".py:" in policy else None, jobs=1)
    if (result := replay()).verdict == "inconclusive" and path.stem == "asymptotic-statement":
        result = replay(asymptotic=True)  # Its left side has no upper limit, so no sample can guarantee the verdict.
    assert result.verdict == "violated", result.notes
    assert path.read_bytes() == stored
    if then := load(release / "replayed.json")[path.stem]:
        assert_still_holds(then["bound"], result.bound)
        if isinstance(then["measured"], dict):
            assert_same_mean(then["measured"], bandit_bounds.to_json(result.measured), path.stem)
        else:
            assert result.measured.value == pytest.approx(then["measured"], rel=1e-9, abs=result.tolerance)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("T^2/3", 12),
        ("e^-T/2", math.exp(-6) / 2),
        (r"\log{K}T + \log{\frac{T}{2}}^2", 6 * math.log(2) + math.log(3) ** 2),
        ("log 2 (T)", 6 * math.log(2)),
        ("min(7,500,T)", 6),
    ],
)
def test_a_formula_of_format_2_is_read_as_it_was(formula, value, tmp_path):
    settings = {"policy": "exp-weights", "eta": "T^-2/3", "rewards": "1,0", "T": "6"}
    witness = {"format": 2, "kind": "witness", "claim": f"E[regret] <= {formula}", "settings": settings}
    (tmp_path / "w.json").write_text(json.dumps(witness | {"method": "exact", "files": {}, "seed": 1}))
    assert bandit_bounds.replay(tmp_path / "w.json").bound == pytest.approx(value)


@every_release
def test_a_run_in_its_folder_is_compared_with_its_history(release, tmp_path):
    shutil.copytree(release / "stored", tmp_path, dirs_exist_ok=True)
    (earlier,) = tmp_path.glob("history/*.json")
    run = bandit_bounds.run(load(earlier)["results"][0]["claim"], out=tmp_path, jobs=1)
    assert (run.compared_with, list(run.changes), list(run.notices)) == (earlier.stem, [], [])
    assert earlier.read_bytes() == (release / "stored/history" / earlier.name).read_bytes()


@every_release
def test_a_nightly_run_expects_its_witnesses_to_stay_violated(release):
    notices = []
    tasks = saved_witnesses(release / "stored", catalogue(), set(catalogue().claims), notices)
    assert not notices
    listed = [path for path in release.glob("stored/witnesses/*") if not is_statement(witness_in(path)["claim"])]
    assert [task.case.expected for task in tasks] == ["violated"] * len(listed)
