"""`verify --log`: logs as people save them, and what is said of the policy that wrote them."""

import json
import runpy
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest

import bandit_bounds
from bandit_bounds.verifying.log_file import read_log
from bandit_bounds.verifying.sandbox import Sandbox

PLANTED = runpy.run_path(str(Path(__file__).with_name("implementations.py")))


def played(build, runs, rounds, delay=0):
    """Rows of run, arm, reward and probability."""
    rng, rows = np.random.default_rng(1), []
    for run in range(runs):
        player, own = build(3, rng), []
        for t in range(rounds):
            chances = player.probabilities() if hasattr(player, "probabilities") else None
            arm = player.select()
            own.append((run, arm, int(rng.random() < (0.3, 0.7, 0.5)[arm]), chances and chances[arm]))
            if t >= delay:
                player.update(*own[t - delay][1:3])
        rows += own
    return rows


@pytest.fixture
def judge(tmp_path, monkeypatch):
    def submit(_, job):
        (future := Future()).set_result(job([0, 0]))
        return future

    monkeypatch.setattr(Sandbox, "submit", submit)

    def verify(rows, claim, digits=17):
        lines = [f"{run},{arm},{reward},{'' if p is None else round(p, digits)}" for run, arm, reward, p in rows]
        (tmp_path / "log.csv").write_text("\n".join(["run,arm,reward,probability", *lines]))
        return bandit_bounds.verify(None, *claim.split(), log=tmp_path / "log.csv")

    return verify


def exp3(gamma, kind="Exp3"):
    return lambda n_arms, rng: PLANTED[kind](n_arms, rng, gamma)


@pytest.mark.parametrize(
    ("build", "claim", "runs", "rounds", "digits"),
    [
        (PLANTED["Ucb1"], "ucb1", 1, 3000, 17),
        (PLANTED["Thompson"], "thompson", 30, 50, 17),
        (exp3(0.2), "exp3 gamma=0.2", 1, 2500, 17),
        (exp3(0.2), "exp3 gamma=0.2", 3, 300, 2),
        (PLANTED["TsallisRV"], "tsallis-rv", 10, 40, 4),
    ],
)
def test_a_correct_policys_log_conforms_and_says_what_it_could_not_show(judge, build, claim, runs, rounds, digits):
    record = judge(played(build, runs, rounds), claim, digits)
    assert (record.status, record.rounds_played) == ("conforms", runs * rounds)
    assert f"after round {rounds:,}" in record.could_have_missed[-1]


def test_a_short_log_is_too_few_rows_to_show_even_gross_faults(judge):
    assert "that rewards are taken for losses" in judge(played(PLANTED["Thompson"], 1, 8), "thompson").could_have_missed


@pytest.mark.parametrize(
    ("build", "delay", "claim", "fitted"),
    [
        (PLANTED["UcbWithConstant"], 0, "ucb1", "the constant 1.5"),
        (exp3(0.35), 0, "exp3", "γ = 0.35"),
        (exp3(0.2, "DelayedExp3"), 7, "exp3 gamma=0.2", "7 rounds late"),
    ],
)
def test_another_setting_is_found_fitted_and_placed_on_its_line(judge, build, delay, claim, fitted):
    [finding] = judge(played(build, 1, 600, delay), claim).findings
    assert finding.instance == f"line {finding.round + 1}"
    assert fitted in finding.fitted
    assert "--log" in finding.declare


def test_a_correct_log_conforms_with_its_newest_row_first_and_a_number_skipped(judge, tmp_path):
    rows = enumerate(played(PLANTED["Ucb1"], 1, 300))
    lines = [f"{1_700_000_000 + 7 * t},{(1, 2, 4)[arm]},{reward}" for t, (_, arm, reward, _) in rows]
    (tmp_path / "log.csv").write_text("\n".join(["timestamp,arm,reward", *lines[::-1]]))
    assert bandit_bounds.verify(None, "ucb1", K=3, log=tmp_path / "log.csv").status == "conforms"


def test_a_fault_late_in_a_long_log_is_found(judge):
    rows = played(PLANTED["Thompson"], 1, 2600) + [(0, 0, 0, None)] * 60
    [finding] = judge(rows, "thompson").findings
    assert finding.round == pytest.approx(2601, abs=3)


ARMS, REWARDS = [0, 2, 1, 2], [1, 0, 0.5, 1]
ROWS = list(zip(ARMS, REWARDS, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "arm,reward\n0,1\n2,0\n1,0.5\n2,1\n",
        "My experiment\n\nArm;Reward\r\n0;1\r\n2;0\r\n;\r\n1;0,5\r\n2;1",
        ",chosen_arm,reward,note\n0,0,1.0,\n1,2,0.0,\n2,1,0.5,odd\n3,2,1.0,\n",
        '"arm" "reward"\n"1" 0 1\n"2" 2 0\n"3" 1 0.5\n"4" 2 1\n',
        "# arm,reward\n0.0e+00,1\n2.0e+00,0\n1.0e+00,0.5\n2.0e+00,1\n",
        "t\taction\tloss\n4\t3\t0\n3\t2\t0.5\n2\t3\t1\n1\t1\t0\n",
        "time,variant,clicked\n10:00,a,TRUE\n10:01,c,no\n10:02,b,50%\n10:03,c,yes\n",
        "| arm | reward |\n|---|---|\n| 101 | 1 |\n| 307 | 0 |\n| 205 | .5 |\n| 307 | 1 |\n",
        "action,cost\n0,0\n2,1\n1,0.5\n2,0\n",
        "arm,reward\na,1\nz\u00e9,0\nb,0.5\nze\u0301,1\n",
        "trial,arm,reward\n4,2,1\n3,1,0.5\n2,2,0\n1,0,1\n",
        "trial,t,arm,reward\n7,1,0,1\n7,3,1,0.5\n7,2,2,0\n7,4,2,1\n",
        "run,step,arm,reward\na,4,2,1\na,3,1,0.5\na,2,2,0\na,1,0,1\n",
        "timestamp,arm,reward\n1700000009,2,1\n1700000007,1,0.5\n1700000002,2,0\n1700000001,0,1\n",
        "t,arm,reward\n2024-01-02T00:00Z,2,1\n2024-01-02T00:30+01:00,1,0.5\n2024-01-01T09:00Z,2,0\n2023-12-31,0,1\n",
        "date,time,arm,reward\n1/2/24,1:00 PM,2,1\n1/2/24,11:00 AM,1,0.5\n1/2/24,9:30 AM,2,0\n1/1/24,9:45 AM,0,1\n",
        "arm,reward\n0,1\n2,0\narm,reward\n1,0.5\n2,1\n",
        "\n".join(json.dumps({"reward": reward, "arm": arm}) for arm, reward in ROWS),
        json.dumps([{"arm": arm, "reward": reward} for arm, reward in ROWS], indent=1),
    ],
)
def test_a_log_as_it_is_really_saved(tmp_path, text):
    (tmp_path / "log").write_text(text, "utf-8-sig")
    [run] = read_log(str(tmp_path / "log")).runs
    assert (run.arms.tolist(), run.rewards.tolist()) == (ARMS, REWARDS)


@pytest.mark.parametrize(
    "text", ["run,arm,reward\na,0,1\nb,1,0\na,1,1\nb,0,0", "round,arm,reward\n1,0,1\n2,1,1\n1,1,0\n2,0,0"]
)
def test_runs_may_be_interleaved_or_follow_one_another(tmp_path, text):
    (tmp_path / "log").write_text(text)
    assert [run.arms.tolist() for run in read_log(str(tmp_path / "log")).runs] == [[0, 1], [1, 0]]


@pytest.mark.parametrize(("n_arms", "arms"), [(3, [0, 1, 2]), (4, [0, 1, 3])])
def test_the_number_of_arms_settles_a_number_that_is_skipped(tmp_path, n_arms, arms):
    (tmp_path / "log").write_text("arm,reward\n1,1\n2,0\n4,1\n")
    assert read_log(str(tmp_path / "log"), n_arms).runs[0].arms.tolist() == arms


def test_one_count_over_several_runs_orders_each(tmp_path):
    (tmp_path / "log").write_text("t,run,arm,reward\n4,b,0,0\n3,a,1,1\n2,b,1,0\n1,a,0,1\n")
    assert {run.name: run.arms.tolist() for run in read_log(str(tmp_path / "log")).runs} == {"a": [0, 1], "b": [1, 0]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1\n1,0", "found no header"),
        ("arm,reward\n", "no rows"),
        ("arm,reward\n0,1\n1,\n", "line 3: the reward is missing"),
        ("arm,reward\n0,1\n1,n/a\n", "line 3: the reward 'n/a' is not a number"),
        ("arm,reward\n0,1\n1,0.5\n", "line 3: thompson is defined for rewards of 0 or 1"),
        ("arm,reward\n0,1\n1,0\n0,0\nTotal,1\n", "line 5: the arm 'Total'"),
        ("arm,reward\nA,1\nB,0\nTotal,1\n", "line 4 is labelled 'Total'"),
        ("arm,reward\nA,1\nB,0\nA,0\na,1\n", "is not written like the others"),
        ("arm,reward\n0,1\n1,0,5\n", "line 3 has 3 columns"),
        ("arm,reward\n0,1\n0,0\n", "one arm only"),
        ("t,arm,reward\n1,0,1\n3,1,0\n", "round 3 follows round 1"),
        ("t,arm,reward\n501,0,1\n502,1,0\n", "starts in round 501"),
        ("arm,reward\n1,1\n2,0\n4,1\n", "no row has arm 3; give K=3 if there is no such arm, or K=4"),
        ("arm,reward\nred,1\nblue,0\nred,0\nre\u200bd,1\n", "line 5: the arm"),
        ("arm,reward\nred,1\nblue,0\nred,0\n<b>red</b>,1\n", "line 5: the arm"),
        ("time,arm,reward\n23:58,0,1\n23:59,1,0\n00:01,1,0\n", "line 4: the column 'time' goes back"),
        ("timestamp,arm,reward\n9,0,1\n9,1,0\n8,1,0\n", "does not settle the order"),
        ("timestamp,arm,reward\n9,0,1\n,1,0\n", "line 3: the time '' is not a number"),
        (",arm,reward\n0,0,1\n1,1,0\n0,1,0\n1,0,0\n", "line 4: the column 'index' goes back"),
        ("trial,arm,reward\n1,0,1\n1,1,0\n1,1,0\n", "lines 2 and 3 are both trial 1"),
        ("action,cost\n1,0\n2,-1\n", "line 3: a negative cost"),
        ("1:0:0.5 | a b\n2:-1:0.5 | a c\n", "Vowpal Wabbit"),
        ('{"_label_cost": 0, "_label_Action": 1}', "Vowpal Wabbit"),
        ("action,choice,reward\n0,1,1\n", "could each be the arm"),
        ("arm,reward,probability\n0,1,0.5\n1,1,50\n", "line 3: the probability 50"),
        ('{"arm": 0, "reward": 1}\n{"arm": ', "a log in JSON"),
    ],
)
def test_a_doubtful_log_gets_one_message(cli, text, message):
    Path("log.csv").write_text(text)
    outcome = cli("verify --log log.csv --as thompson")
    assert (outcome.status, outcome.err.count("\n"), message in outcome.err) == (2, 1, True), outcome.err
