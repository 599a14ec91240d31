"""A statement is read as its author meant it, or refused."""

import pytest

import bandit_bounds as bb
from bandit_bounds.authoring import Paper, Var

FIRST = """
class First:
    def __init__(self, n_arms, rng): ...
    def select(self): return 0
    def update(self, arm, reward): ...
"""


@pytest.mark.parametrize(
    ("inequality", "where", "verdict"),
    [
        (r"\pi^2 p_i/6 <= 1", "p_i in [0,1]", "violated"),
        ("pi^2 p_i/6 <= 1", "p_i in [0,1]", "violated"),
        (r"x_i <= \xi", r"x_i, \xi in [0,1]", "violated"),
        ("x/(1+e) <= x/2", "x > 0, e > 0", "violated"),
        ("x/(1+e) <= x/2", "x > 0", "holds"),
        ("log(x) >= 1", "x > e", "holds"),
        (r"e <= \mathrm{e}", "e in [0, 5]", "violated"),
        ("x <= pi x", "x > 0, 0 < pi", "violated"),
        ("wi (1 - wi) <= 1/4", "w_i in [0, 1]", "holds"),
        (r"\varepsilon^2 <= \varepsilon", "epsilon in [0, 1]", "holds"),
    ],
)
def test_two_names_never_merge_and_a_declared_name_is_the_users(inequality, where, verdict):
    assert bb.prove(inequality, where).verdict == verdict


@pytest.mark.parametrize(
    ("inequality", "where", "message"),
    [
        (r"x_i <= \xi", "x_i in [0, 1]", "unknown name 'xi'"),
        ("pi (1 - pi) <= 1/4", "p_i in [0, 1]", r"write \\pi or p_i"),
        (r"\theta <= \vartheta", "theta in [0, 1]", "cannot both be used"),
        ("ℓ <= l", "l > 0", "cannot both be used"),
        ("2e-1 <= e", "e in [0, 1]", "ambiguous where e is a variable"),
    ],
)
def test_names_that_could_be_one_or_two_are_refused(inequality, where, message):
    with pytest.raises(bb.InputError, match=message):
        bb.prove(inequality, where)


def test_a_setting_named_like_a_gap_is_the_users():
    result = bb.check("E[regret] <= 1/Delta", Delta=0.25, policy="uniform", rewards="1,0", T=2, exact=True)
    assert result.bound == 4


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("E[regret] < T/2", "inconclusive"),
        ("E[regret] > T/2", "inconclusive"),
        ("E[regret] <= T/2", "holds"),
        ("E[regret] < T/2 + 0.001", "holds"),
        ("E[regret] > T/2 + 0.001", "violated"),
        ("E[regret] < T", "holds"),
    ],
)
def test_a_strict_sign_is_not_met_by_equality(statement, verdict):
    result = bb.check(statement, policy="uniform", rewards="1,0", T=6, exact=True)
    assert (result.verdict, result.measured.value) == (verdict, pytest.approx(3))
    assert f" {result.relation} " in statement.replace("<=", "≤")


def test_a_lemma_may_be_strict():
    x, paper = Var("x", "[0, 1]"), Paper("notes", "Notes")
    assert bb.check(paper.claim("a", "", x * (1 - x) < 0.26)).verdict == "holds"
    assert bb.check(paper.claim("b", "", x * (1 - x) < 0.25)).verdict == "violated"


@pytest.mark.parametrize(
    "statement",
    ["E[regret] <= 100 log(log(T))", "E[regret] <= kl(2,3 T)", "E[regret] >= 1/log(T)", "E[regret] <= kl(2,3)"],
)
def test_an_undefined_bound_is_not_violated(statement):
    with pytest.raises(bb.InputError, match="undefined"):
        bb.check(statement, policy="ucb1", rewards="0.1,0.9", T=1)


@pytest.mark.parametrize("exact", [False, True])
def test_regret_can_be_negative_where_the_best_arm_changes(exact):
    """UCB follows the switch, and so loses less than either arm, which each lose half of the rounds."""
    settings = {"policy": "ucb1", "adversary": "switch", "gaps": "0,1"}
    horizon = {"T1": 5, "T": 10} if exact else {"T1": 1000, "T": 2000}
    result = bb.check("E[regret] >= 0", **settings | horizon, exact=exact)
    assert (result.verdict, result.measured.high < 0) == ("violated", True)


def test_an_audit_keeps_the_arms_that_the_user_fixed(cli, tmp_path):
    (tmp_path / "mine.py").write_text(FIRST)
    audit = cli("audit 'E[regret] <= 0.1' policy=mine.py:First rewards=0.6,0.5 T=1e3 --json").json
    assert (audit["status"], audit["hardest"]["measured"]["value"]) == ("unsupported", 0)


@pytest.mark.parametrize(
    "right",
    [
        r"\sum_{i=2}^K \min(T\Delta_i, 8\log(T)/\Delta_i + 5\Delta_i)",
        r"\sum_{i=1}^{K-1} T\Delta_i",
        r"T \Delta_2",
    ],
)
def test_a_formula_that_leaves_an_arm_out_takes_it_for_the_best(cli, right):
    assert cli(f"audit 'E[regret] <= {right}' policy=ucb1 K=2 T=500 --json").json["status"] == "unsupported"


@pytest.mark.parametrize("statement", ["E[regret] >= sqrt(K T)/20", "Pr[regret < sqrt(K T)/20] <= 0.5"])
def test_a_lower_bound_asks_for_some_instance(cli, statement):
    audit = cli(f"audit '{statement}' policy=moss K=2 T=400 --json").json
    assert (audit["status"], audit["witness"], audit["hardest"]["verdict"]) == ("unsupported", None, "holds")
    assert cli(f"audit '{statement}' policy=moss rewards=0.501,0.5 T=400").status == 1


def test_a_lower_bound_that_no_instance_reaches_is_still_not_refuted(cli):
    assert cli("audit 'E[regret] >= 0.9 T' policy=moss K=2 T=400").status == 3
    assert cli("check 'E[regret] >= 0.9 T' policy=moss K=2 T=400 --method search").status == 3
