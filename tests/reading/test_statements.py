"""Typed statements: how they are read, what an audit finds, and their witnesses."""

import json
import math
import shutil
from pathlib import Path

import pytest

import bandit_bounds as bb
from bandit_bounds.authoring import check, control, log, regret_claim, sqrt
from bandit_bounds.core.python_files import load_class

EXAMPLE = Path(__file__).parents[2] / "docs/examples/tuned_exp3.py"
EXP3 = "policy=exp-weights 'eta=sqrt(2 log K/(T K))'"
UNIFORM = {"policy": "uniform", "rewards": "0.7,0.4,0.6", "T": 3, "exact": True}


@pytest.mark.parametrize(
    "left",
    [
        "E[regret]",
        "E(Regret)",
        "Reg_T",
        r"\mathrm{Reg}_T",
        r"\bar{R}_n",
        r"\overline{R}_T",
        r"$\mathbb{E}\left[R_n\right]$",
        "𝔼[R(T)]",
    ],
)
def test_the_pseudo_regret_in_any_notation(left):
    assert bb.check(f"{left} \\le 1/2", **UNIFORM).measured.value == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("right", "value"),
    [
        ("n + 10 k", 33),
        (r"\Delta_{\max} + \Delta_{\min}", 0.4),
        (r"\sum_{i=1}^K \Delta_i^2", 0.1),
        (r"\sum_{i=1}^K \mu_i", 1.7),
        (r"\mu^* - \mu_2 + \Delta_3", 0.4),
        (
            "sum(1/kl(mu_i, mu_1))",
            sum(1 / (p * math.log(p / 0.7) + (1 - p) * math.log((1 - p) / 0.3)) for p in (0.4, 0.6)),
        ),
        ("ceil(log_+(1/T) + 1/2) + floor(T/2)", 2),
    ],
)
def test_the_names_of_the_right_side(right, value):
    assert bb.check(f"E[regret] <= {right}", **UNIFORM).bound == pytest.approx(value)


def test_other_names_are_settings_and_a_bound_on_pulls_knows_its_arm():
    result = bb.check("E[N_a(T)] <= c/Delta_a", c=0.6, arm=2, **UNIFORM)
    assert (result.measured.value, result.bound) == pytest.approx((1, 2))
    assert (
        bb.check("E[regret] <= 1/eta", policy="exp-weights", eta="c/T", c=2, rewards="0,1", T=4, exact=True).bound == 2
    )


def test_a_pasted_left_side_and_n_in_a_typed_bound():
    assert bb.bound("tsallis.thm1.adversarial", bound=r"\mathrm{Reg}_T \le 2\sqrt{kn}", K=4, T=100).value == 40


def test_mu_1_means_the_best_arm():
    assert bb.check("E[regret] <= mu_1", **UNIFORM | {"rewards": "0.4,0.7"}).verdict == "not-applicable"


def test_a_probability_has_finite_sample_evidence_at_any_horizon():
    result = bb.check("Pr[pulls > 500] <= delta", delta=0.2, arm=2, policy="thompson", rewards="0.7,0.4", T=10**10)
    assert (result.verdict, result.evidence) == ("holds", "finite-sample")


def test_a_threshold_that_no_run_can_pass_is_vacuous():
    assert bb.check("Pr[regret > T] <= 0.1", **UNIFORM).verdict == "vacuous"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check 'E[regret] <= T' rewards=0,1 T=5", "missing policy="),
        ("check 'E[reward] <= T' policy=moss", "unknown name 'reward'"),
        ("check 'Pr[R_n > 3] <= 0.1' policy=moss", "say which regret is meant"),
        ("check '0 <= E[regret] <= T' policy=moss", "exactly one of"),
        ("check 'pulls <= T' policy=moss", "must stand inside"),
        ("check 'K <= T' policy=moss", "says nothing of the policy"),
        ("check 'Pr[regret > log(-T)] <= 0.5' policy=moss rewards=0,1 T=5", "undefined"),
        ("check 'E[regret realised_regret] <= 9' policy=moss rewards=0,1 T=5", "same runs"),
        ("check classic.ucb1 --where 'T > 1'", "goes with a typed statement"),
        ("prove 'E[regret] <= 1'", "missing policy="),
        ("check 'E[regret] <= c T' policy=moss rewards=0,1 T=5", "the statement uses c"),
        ("check 'E[regret] <= T' policy=moss rewards=0,1 T=5 etta=1", "unknown parameter 'etta'"),
        ("check 'E[regret] <= log(-T)' policy=moss rewards=0,1 T=5", "undefined"),
        ("check 'E[pulls] <= 2' policy=moss rewards=0,1 T=5 arm=3", "only 2 arms"),
        ("check 'E[regret] <= 1/eta' policy=exp-weights eta=1/t rewards=0,1 T=5", "must not depend on the round"),
        ("check 'E[regret] <= 2' policy=moss rewards=0,2 T=5", "must be in [0, 1]"),
        ("check 'E[regret] <= 2' policy=moss rewards=0,1 sigma=2 T=5", "sigma= goes with"),
        ("check 'E[regret] <= 2' policy=kl-ucb rewards=0,1 noise=gaussian T=5", "needs rewards in [0, 1]"),
        ("check 'E[regret] <= 2' policy=index 'index=__import__(\"os\")' rewards=0,1 T=5", "index=: "),
        ("check tsallis.thm1.adversarial eta=1 rewards=0,1 T=5", "unknown parameter 'eta'"),
        ("audit 'E[regret] <= sqrt(T)' policy=exp-weights eta=-1", "must not be negative"),
        ("audit 'E[regret] <= sqrt(T)' policy=exp-weights", "missing eta="),
        ("audit classic.ucb1 scale=0.1", "plants a fault"),
    ],
)
def test_bad_input_names_its_cause(cli, line, message):
    outcome = cli(line)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.slow
def test_a_dropped_k_is_refuted_by_a_small_witness_that_replays(cli):
    audit = cli(f"audit 'E[regret] <= 1.5 sqrt(2 T log K)' {EXP3} against=adversary --json").json
    assert audit["status"] == "refuted"
    assert int(audit["witness"]["settings"]["T"]) < 200
    assert cli(f"replay {audit['witness_file']} --json").json["measured"] == audit["hardest"]["measured"]
    assert "not replayed" not in cli("run tsallis.lemma15").out


@pytest.mark.slow
def test_so_is_a_claim_about_ones_own_class(tmp_path):
    claim = regret_claim(
        "own.exp3-without-k",
        title="Exp3",
        citation="none",
        policy=load_class(f"{EXAMPLE}:Exp3"),
        bound=lambda K, T: 1.5 * sqrt(2 * T * log(K)),
        cases=[check("losses=0.1,0.9 T=60"), control("losses=0,1 T=100 scale=0.1")],
    )
    assert bb.audit(claim, K=10, T=40, out=tmp_path).status == "refuted"


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("'Pr[realised_regret > sqrt(K T)] <= delta' policy=exp-weights eta=1 K=2", "delta"),
        ("'E[regret] <= 3 sqrt(T)' policy=ucb1 against=gaussian sigma=3 K=2", "noise"),
        ("'E[pulls] <= log T/Delta_i' policy=ucb1 rewards=0.7,0.4", "arm"),
        ("'E[regret] >= sqrt(T)' policy=moss rewards=0.9,0.1", "T"),
        ("'E[regret] <= 10 sqrt(K T)' policy=ucb1 K=2 T=5000 against=adversary", "adversary"),
    ],
)
def test_an_audit_searches_what_is_not_given_and_keeps_the_rest(cli, line, found):
    settings = cli(f"audit {line} --json").json["witness"]["settings"]
    assert found in settings
    assert all(settings[name] == text for name, _, text in (word.partition("=") for word in line.split("'")[2].split()))


@pytest.mark.parametrize("environment", ["against=gaussian", "feedback=full"])
def test_the_minimax_bound_refutes_what_grows_too_slowly(cli, environment):
    audit = cli(f"audit 'E[regret] <= 1e4 log(3T)' policy=moss K=2 {environment} --json").json
    assert audit["status"] == "refuted"
    assert audit["hardest"]["method"] in ("minimax", "every-policy")


COMMIT = """
class Commit:
    def __init__(self, n_arms, rng, m):
        self.exploring, self.t, self.lead = 2 * m, 0, 0.0

    def select(self):
        return self.t % 2 if self.t < self.exploring else int(self.lead > 0)

    def update(self, arm, reward):
        self.t += 1
        if self.t <= self.exploring:
            self.lead += reward if arm else -reward
"""


@pytest.mark.parametrize(
    "player", ["mine.py:Commit m=30 rewards=0.3,0.7", "epsilon-greedy epsilon=0 rewards=0.999,0.5"]
)
@pytest.mark.slow
def test_a_rare_wrong_commitment_is_not_taken_for_a_small_regret(cli, player):
    """They commit wrongly in about 1 run of 1,100 and 1 of 2,000, so their regrets are several hundred."""
    Path("mine.py").write_text(COMMIT)
    result = cli(f"check 'E[regret] <= 100' policy={player} T=2e6 --json").json
    assert (result["verdict"] != "holds", result["evidence"]) == (True, "finite-sample")
    assert result["measured"]["high"] > 743


def test_an_undecided_check_shows_the_asymptotic_interval():
    result = bb.check("E[regret] <= 100", policy="moss", rewards="0.9,0.1", T=10**5, runs=256)
    assert result.verdict == "inconclusive"
    assert "lies below the bound" in result.notes[-1]


def test_a_witness_runs_no_python_unless_the_file_is_named_again(cli):
    shutil.copy(EXAMPLE, "mine.py")
    assert cli("check 'E[regret] <= 2' policy=mine.py:Exp3 rewards=0,1 T=20 --witness w.json").status == 1
    assert json.loads(Path("w.json").read_text())["format"] == 3
    Path("mine.py").write_text(EXAMPLE.read_text() + "\nopen('ran', 'w').close()\n")
    refusal = cli("replay w.json")
    assert (refusal.status, Path("ran").exists()) == (2, False)
    assert "policy=mine.py:Exp3" in refusal.err
    assert cli("replay w.json policy=mine.py:Exp3").status == 1


def test_a_plain_class_runs_in_other_processes_to_the_same_result(cli, monkeypatch):
    monkeypatch.setattr("bandit_bounds.running.cores.SECONDS_WORTH_PROCESSES", 0)
    noting = """
import os

def Mine(n_arms, rng, T):
    open(f"{os.getpid()}.pid", "w").close()
    return Exp3(n_arms, rng, T)
"""
    Path("mine.py").write_text(EXAMPLE.read_text() + noting)
    one, two = (cli(f"simulate mine.py:Mine rewards=0,1 T=20 --runs 64 --jobs {jobs} --json").json for jobs in (1, 2))
    assert one == two
    assert len(list(Path().glob("*.pid"))) > 1


def test_a_class_of_a_notebook_is_a_policy_as_it_stands(monkeypatch):
    class Second:
        def __init__(self, n_arms, rng): ...
        def update(self, arm, reward): ...
        def select(self):
            return 1

    instance = {"rewards": [0.7, 0.4], "T": 10, "runs": 8, "jobs": 1}
    with pytest.raises(bb.InputError, match="top level"):
        bb.simulate(Second, **instance)
    Second.__module__, Second.__qualname__ = "__main__", "Second"
    monkeypatch.setattr("__main__.Second", Second, raising=False)
    result = bb.check("E[regret] <= 2", policy=Second, **instance)
    assert "save the class in a file" in " ".join(result.notes)
    regrets = [result.measured.value, bb.simulate(Second, **instance).regret.value]
    regrets += [bb.sweep(Second, **instance).rows[0]["measured"]]
    regrets += [row["measured"] for row in bb.sweep("E[regret] <= 2", policy=[Second, "uniform"], **instance).rows][:1]
    assert regrets == pytest.approx([10 * 0.3] * 4)
