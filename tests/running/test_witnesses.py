import json
from pathlib import Path

import numpy as np
import pytest

import bandit_bounds

FORMAT_1 = {
    "format": 1,
    "kind": "witness",
    "claim": "bayes-ts.bound",
    "variant": "printed",
    "formula": None,
    "method": "exact",
    "settings": {"K": "3", "T": "2"},
    "files": {},
    "runs": None,
    "seed": 1,
    "verdict": "violated",
}


def test_a_format_1_witness_replays(cli):
    Path("witness.json").write_text(json.dumps(FORMAT_1))
    outcome = cli("replay witness.json --json")
    assert (outcome.status, outcome.json["measured"]["value"]) == (1, pytest.approx(17 / 36))


def test_the_verdict_is_computed_and_not_read(cli):
    Path("witness.json").write_text(json.dumps(FORMAT_1 | {"formula": "0.48"}))
    assert cli("replay witness.json --json").json["verdict"] == "holds"


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("losses.csv", "1,0\n" * 50, "tsallis.thm1.adversarial table=losses.csv"),
        ("model.toml", "prior = [0.5, 0.5]\nmeans = [[0.9, 0.1], [0.1, 0.9]]", "russo.bound model=model.toml T=5"),
    ],
    ids=["table", "model"],
)
def test_a_witness_carries_its_formula_and_its_file(cli, name, content, line):
    Path(name).write_text(content)
    checked = cli(f"check {line} --bound '0.01√T' --json")
    assert (checked.status, checked.json["reading"]) == (1, "0.01 √(T)")
    Path(name).unlink()
    Path("result.json").write_text(checked.out, "utf-8")
    replayed = cli("replay result.json --json").json
    assert (replayed["verdict"], replayed["measured"]) == ("violated", checked.json["measured"])


def test_check_saves_a_witness_on_request(cli):
    assert cli("check bayes-ts.bound K=3 T=2 --variant printed --exact --witness w.json").status == 1
    assert json.loads(Path("w.json").read_text()) == FORMAT_1 | {"format": 3, "asymptotic": False, "where": []}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "nested"),
        ("[]", "JSON object"),
        ('{"witness": null}', "holds no witness"),
        (json.dumps(FORMAT_1 | {"format": 4}), "format 4"),
        (json.dumps(FORMAT_1 | {"format": 2, "binary_files": {"table": "?"}}), "base64"),
        (json.dumps(FORMAT_1 | {"seed": "one"}), "'seed' is missing or has the wrong type"),
        (json.dumps(FORMAT_1 | {"settings": {"K": 3}}), "'settings'"),
        (json.dumps(FORMAT_1 | {"claim": "bayes-ts.bond"}), "did you mean"),
    ],
    ids=range(9),
)
def test_a_bad_witness_is_named_and_left_alone(cli, text, message):
    Path("witness.json").write_text(text)
    outcome = cli("replay witness.json")
    assert (outcome.status, Path("witness.json").read_text()) == (2, text)
    assert message in outcome.err


@pytest.mark.parametrize("form", ["utf-16", "cp1252", "npy", "array", "frame"])
def test_a_witness_of_any_table_replays_without_it(tmp_path, monkeypatch, form):
    folder = tmp_path / "tables"
    folder.mkdir()
    monkeypatch.setattr("bandit_bounds.core.table_files.tables_folder", lambda: folder)
    rewards = np.array([[0.25, 1, 0.5]])
    if form == "npy":
        np.save(table := folder / "table.npy", rewards)
    elif form in ("array", "frame"):
        table = rewards if form == "array" else pytest.importorskip("pandas").DataFrame(rewards)
    else:
        (table := folder / "table.csv").write_text("é;ü;€\n0,25;1;0,5\n", form)
    checked = bandit_bounds.check("tsallis.thm1.adversarial", table=table, values="rewards", bound="0.1", exact=True)
    [file] = folder.iterdir()
    file.unlink()
    (tmp_path / "witness.json").write_text(json.dumps(checked.witness))
    replayed = bandit_bounds.replay(tmp_path / "witness.json")
    # The first round is uniform.
    assert (replayed.verdict, replayed.measured.value) == ("violated", pytest.approx(1 - 1.75 / 3))
    assert replayed.notes == checked.notes


def witness_with(text, version, **settings):
    stored = {"format": version, "claim": "tsallis.thm1.adversarial", "variant": None, "formula": "0.001"}
    stored |= {"settings": {"table": "gone.csv", **settings}, "files": {"table": text}}
    Path("witness.json").write_text(json.dumps(FORMAT_1 | stored))


# Each with the numbers that release 7b37511 took from it.
OLD_TABLES = {
    "a,b\n0.25,1\n": [[0.25, 1]],
    "a,b,c\n0.25,1,\n": [[0.25, 1]],
    "a,b,seed\n0.5,1,0\n1,0.5,0\n": [[0.5, 1, 0], [1, 0.5, 0]],
    "round,a,b\n3,0,1\n2,0,0.5\n1,1,0\n": [[0, 1], [0, 0.5], [1, 0]],
    "0.1,0.25,0.5\n0,0,1\n0,1,0\n": [[0.1, 0.25, 0.5], [0, 0, 1], [0, 1, 0]],
    "0,1\n0,1\n1,0\n": [[0, 1], [0, 1], [1, 0]],
    "0,1\n0.0,1.0\n0.5,0.0\n": [[0, 1], [0.5, 0]],
    "Title\ntime;a;day;notes\n0,1;0;1;new\n0,2;0,5;0;odd\n": [[0, 1], [0.5, 0]],
    "0" + ",1" * 11: [[0] + [1] * 11],
}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("text", OLD_TABLES)
def test_an_old_witness_replays_on_the_numbers_that_it_was_made_with(cli, text, version):
    settings = {"values": "rewards"} if version == 2 else {}
    witness_with(text, version, **settings)
    np.save("table.npy", numbers := np.array(OLD_TABLES[text]))
    checked = bandit_bounds.check(
        "tsallis.thm1.adversarial", table="table.npy", K=numbers.shape[1], bound="0.001", exact=True, **settings
    )
    replayed = bandit_bounds.replay("witness.json")
    assert (replayed.verdict, replayed.measured) == (checked.verdict, checked.measured)
    assert replayed.settings == {"table": "gone.csv", **settings} | ({"K": "12"} if numbers.shape[1] == 12 else {})
    is_read_otherwise = text not in ("a,b\n0.25,1\n", "0,1\n0.0,1.0\n0.5,0.0\n")
    assert any("as it was when the witness was saved" in note for note in replayed.notes) == is_read_otherwise


def test_an_old_witness_of_a_typed_statement_keeps_its_table_too(cli):
    witness_with("a,b,seed\n0.25,1,0\n", 2, policy="uniform")
    typed = json.loads(Path("witness.json").read_text()) | {"claim": "E[regret] <= 0.4", "formula": None}
    Path("witness.json").write_text(json.dumps(typed))
    replayed = bandit_bounds.replay("witness.json")
    assert (replayed.verdict, replayed.measured.value) == ("violated", pytest.approx(1.25 / 3))


@pytest.mark.parametrize(
    ("text", "version", "regret"),
    [
        ("reward_a,reward_b\n0.25,1\n", 1, 0.375),
        ("a,b,seed\n0.25,1,0\n", 2, 1.25 / 3),
        ("a,b,seed\n0.25,1,0\n", 3, 0.375),
    ],
)
def test_the_format_says_how_a_table_is_read_whether_held_or_at_its_path(cli, text, version, regret):
    witness_with(text, version)
    assert bandit_bounds.replay("witness.json").measured.value == pytest.approx(regret)
    Path("gone.csv").write_text(text)
    Path("witness.json").write_text(json.dumps(json.loads(Path("witness.json").read_text()) | {"files": {}}))
    assert bandit_bounds.replay("witness.json").measured.value == pytest.approx(regret)
