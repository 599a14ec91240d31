"""E and Pr stand anywhere in a formula. Uniform play on two arms pulls the worse one Binomial(T, 1/2) times."""

import math

import pytest
from scipy.stats import binom

import bandit_bounds as bb
from bandit_bounds.authoring import E, Paper, Play, Pr, T, check, control, sqrt

PLAY = {"policy": "uniform", "rewards": "0.7,0.4", "T": 6}
GAP, PULLS = 0.3, binom(6, 0.5)
SQUARE = GAP**2 * PULLS.moment(2)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("left", "value"),
    [
        ("E[regret]/T", GAP / 2),
        ("E[regret/T + 1]", GAP / 2 + 1),
        ("E[regret^2]", SQUARE),
        ("E[regret]^2", (3 * GAP) ** 2),
        ("sqrt(E[regret^2] - E[regret]^2 + 1)", math.sqrt(GAP**2 * PULLS.var() + 1)),
        ("E[exp(-regret)]", PULLS.expect(lambda n: math.e ** (-GAP * n))),
        ("E[floor(regret/0.3)]", 3),
        ("E[min(regret, 1.2)]", GAP * (3 - PULLS.pmf(5) - 2 * PULLS.pmf(6))),
        ("1 - Pr[regret <= 0.9]", PULLS.sf(3)),
        ("Pr[0.3 < regret <= 0.9]", PULLS.cdf(3) - PULLS.cdf(1)),
        (r"\Pr\left(|\bar R_n - 0.9| \ge 0.6 \text{ or } \bar R_n = 0.9\right)", 2 * PULLS.cdf(1) + PULLS.pmf(3)),
        ("E[regret]/Pr[regret > 0]", 3 * GAP / PULLS.sf(0)),
    ],
)
def test_a_formula_in_means_is_held_on_both_sides_of_its_value(left, value, exact):
    above, below = (bb.check(f"{left} <= {value * factor}", exact=exact, **PLAY) for factor in (1.08, 0.92))
    assert (above.verdict, below.verdict) == ("holds", "violated")
    assert above.evidence == ("exact" if exact else "finite-sample")
    assert above.measured.low - 1e-12 <= value <= above.measured.high + 1e-12


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("factor", "verdict"), [(0.33, "holds"), (0.27, "violated")])
def test_both_sides_may_be_means(factor, verdict, exact):
    assert bb.check(f"E[regret] <= {factor} E[pulls]", arm=2, exact=exact, **PLAY).verdict == verdict
    assert bb.check(f"E[regret]^2 <= {factor} E[pulls] E[regret]", arm=2, exact=exact, **PLAY).verdict == verdict


@pytest.mark.parametrize("policy", ["ucb1", "thompson", "exp3", "tsallis-rv", "kl-ucb"])
def test_the_random_parts_of_one_event_are_of_the_same_run(policy):
    result = bb.check("Pr[regret = 0.3 pulls] >= 0.5", **PLAY | {"policy": policy, "T": 300, "arm": 2}, runs=256)
    assert result.measured.value == 1


@pytest.mark.parametrize(
    ("event", "chance"),
    [
        ("exp(-50 regret) > 0", 1),
        ("exp(-9 pulls) < 1e-12", PULLS.sf(3)),
        ("regret < 0.9000000001", PULLS.cdf(3)),
        ("regret < 0.9", PULLS.cdf(2)),
        ("regret - 0.9 >= 0", PULLS.sf(2)),
        ("0.9 - regret >= 0", PULLS.cdf(3)),
        ("regret > E[regret] + 0.1", PULLS.sf(3)),
    ],
)
def test_only_rounding_makes_a_tie(event, chance):
    result = bb.check(f"Pr[{event}] <= 0.01", exact=True, **PLAY | {"arm": 2} if "pulls" in event else PLAY)
    assert (result.verdict, result.measured.value) == ("violated", pytest.approx(chance))


@pytest.mark.parametrize(
    ("left", "message"),
    [
        ("E[(regret - E[regret])^2]", "one mean inside another"),
        ("E[1/regret]", "infinite on some runs"),
        ("Pr[exp(-1e4 regret) > 0]", "too small for doubles"),
        ("Pr[regret > 1 | regret > 0]", "typed as a ratio"),
    ],
)
def test_what_cannot_be_sampled_is_refused(left, message):
    with pytest.raises(bb.InputError, match=message):
        bb.check(f"{left} <= 0.5", **PLAY)


def test_an_exact_mean_of_a_function_with_no_known_range():
    result = bb.check(r"E[\binom{pulls}{2}] <= 3", arm=2, exact=True, **PLAY)
    assert (result.verdict, result.measured.value) == ("violated", pytest.approx(15 / 4))


def test_the_range_follows_from_the_formula():
    assert bb.check("E[regret^2] <= (0.3 T)^2 + 0.01", **PLAY).verdict == "vacuous"
    assert bb.check("E[regret]/T <= 0.31", exact=True, **PLAY).verdict == "vacuous"
    assert bb.check("10 E[regret] <= 10", exact=True, **PLAY).verdict == "holds"
    unbounded = PLAY | {"noise": "gaussian", "runs": 4096}
    assert bb.check("E[realised_regret^2] <= 1e3", **unbounded).verdict == "inconclusive"
    assert bb.check("E[min(realised_regret^2, 20)] <= 15", **unbounded).verdict == "holds"


def test_against_an_adversary_a_multiple_of_the_regret_is_still_to_the_best_arm_in_the_mean():
    play = {"policy": "exp3", "gamma": 0.5, "adversary": "favourite", "K": 2, "T": 6}
    regret = bb.check("E[regret] <= 5", exact=True, **play).measured.value
    for left, value in (("E[regret/2]", regret / 2), ("3 - E[regret]", 3 - regret)):
        measured = bb.check(f"{left} <= 2.9", runs=20_000, **play).measured
        assert measured.value == pytest.approx(value, abs=5 * measured.stderr + 1e-9)


def test_what_is_measured_may_stand_on_the_right():
    result = bb.check("0.8 <= E[regret]", exact=True, **PLAY)
    assert (result.verdict, result.relation, result.bound) == ("holds", "≥", 0.8)


def test_the_same_in_python():
    run, paper = Play("uniform"), Paper("notes", "Notes")
    claim = paper.claim("a", "", sqrt(E(run.regret**2)) / T + Pr(run.pulls(2) > 5) <= 0.2)
    result = bb.check(claim, rewards="0.7,0.4", T=6, exact=True)
    assert result.measured.value == pytest.approx(math.sqrt(SQUARE) / 6 + 1 / 64)
    assert bb.check(claim, rewards="0.7,0.4", T=6).evidence == "finite-sample"
    with pytest.raises(bb.InputError, match="must stand inside"):
        paper.claim("b", "", run.regret <= 1)


PINSKER = r"\mathrm{kl}(p, q) \ge %s (p - q)^2", r"p, q \in (0, 1)"


@pytest.mark.parametrize(("factor", "verdict", "status"), [(2, "holds", "supported"), (2.1, "violated", "refuted")])
def test_every_command_reads_the_same_lemma(factor, verdict, status, tmp_path):
    text, where = PINSKER[0] % factor, PINSKER[1]
    stated = Paper("notes", "Notes").claim("pinsker", "Lemma 1", text, where=[where])
    found = [bb.prove(text, where), bb.check(text, where=where), bb.check(stated)]
    assert [(record.verdict, record.evidence) for record in found] == [(verdict, "interval")] * 3
    audit = bb.audit(text, where=where, out=tmp_path)
    assert audit.status == status
    assert not audit.witness_file or bb.replay(audit.witness_file).verdict == "violated"


def test_where_gives_a_play_its_constants_and_hypotheses(cli):
    line = "check 'E[regret] <= c T' policy=uniform rewards=0.7,0.4 --where 'c = 0.1, T >= 2 K' --exact --json"
    assert cli(f"{line} T=3").json["verdict"] == "not-applicable"
    violated = cli(f"{line} T=6").json
    assert (violated["verdict"], violated["bound"]) == ("violated", pytest.approx(0.6))
    assert cli(f"{violated['replay']} --json").json["bound"] == violated["bound"]


def test_a_paper_states_a_theorem_in_its_own_latex(tmp_path):
    cases = [check("rewards=0.9,0.1 T=2000"), control("rewards=0.9,0.1 T=2000 scale=0.01")]
    text = r"\mathbb{E}[\bar R_n] \le \sum_{i: \Delta_i > 0} \frac{8 \log n}{\Delta_i} + 5 K"
    claim = Paper("notes", "Notes").claim("thm1", "Theorem 1", text, policy="ucb1", where="T >= K", cases=cases)
    assert [result.verdict for result in bb.run(claim, out=tmp_path, jobs=1).results] == ["holds", "violated"]
