"""Lemmas about sequences, vectors and matrices, through `check`, `audit`, `replay` and `paper.claim`."""

import json
import math
from fractions import Fraction

import pytest

from bandit_bounds import InputError, audit, check, replay, show
from bandit_bounds.authoring import Argument, Paper, Var, apply, control, read_claim
from bandit_bounds.authoring import check as case
from bandit_bounds.running.execute import execute

SQUARES = r"\sum_{i=1}^n a_i^2 \le \sum_{i=1}^n a_i", ["a_i in [0, 1]", "n in N"]
FEW = r"(\sum_{i=1}^n a_i)^2 \le 3 \sum_{i=1}^n a_i^2", ["a_i >= 0", "n in N"]
SIMPLEX = r"\sum_{i=1}^K p_i^2 \le 1", ["p_i >= 0", r"\sum_{i=1}^K p_i = 1", "K in N"]
STEPS = r"\sum_{t=1}^T |x_t - x_{t-1}| \le c T", ["x_t in [0, 1]", "c >= 1", "T in N"]
TABLE = r"\sum_{t=1}^T \max_{i=1}^K l_{t,i} \le T", ["l_{t,i} in [0, 1]", "K, T in N"]
TRACE = r"\det(A) \le (\mathrm{tr}(A)/2)^2", [r"A \in \mathbb{R}^{2 \times 2}", r"A \succ 0"]


def result_of(lemma, settings="", **options):
    return check(lemma[0], *settings.split(), where=lemma[1], jobs=1, **options)


def test_a_lemma_is_proved_for_every_length_with_the_figures_of_a_point(tmp_path):
    result = result_of(SQUARES)
    a = [Fraction(text) for text in result.where["a"]]
    assert (result.verdict, result.evidence, bool(result.proof)) == ("holds", "interval", True)
    assert (result.measured.value, result.bound) == pytest.approx((sum(x * x for x in a), sum(a)))
    assert audit(SQUARES[0], where=SQUARES[1], out=tmp_path, jobs=1).status == "supported"


def test_an_empty_region_proves_nothing():
    with pytest.raises(InputError, match="no point was found"):
        result_of((SQUARES[0], [*SQUARES[1], r"\sum_{i=1}^n a_i = 5"]), "n=2")


@pytest.mark.parametrize(("settings", "verdict"), [("", "holds"), ("scale=0.9", "violated")])
def test_a_region_that_is_too_thin_for_a_sweep_is_decided_too(settings, verdict):
    assert result_of(("x y <= 49/48", ["x, y > 0", "3 x + 4 y = 7", "x > 1.1", "y < 0.9"]), settings).verdict == verdict


def test_a_counterexample_has_its_point_and_both_sides_and_replays(tmp_path):
    result = result_of(FEW)
    a = [Fraction(text) for text in result.where["a"]]
    assert (result.verdict, result.evidence, int(result.where["n"])) == ("violated", "interval", len(a))
    assert sum(a) ** 2 > 3 * sum(x * x for x in a)
    assert (result.measured.value, result.bound) == pytest.approx((sum(a) ** 2, 3 * sum(x * x for x in a)))
    (tmp_path / "witness.json").write_text(json.dumps(result.witness))
    assert replay(tmp_path / "witness.json").verdict == "violated"
    assert result_of(FEW, f"a={','.join(result.where['a'])}").verdict == "violated"


@pytest.mark.slow
def test_a_typed_length_is_pinned_and_a_search_gives_its_tightness():
    result = result_of(FEW, "n=2", method="search")
    assert (result.verdict, result.evidence, result.where["n"]) == ("holds", "sampled", "2")
    assert result.tightness == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.slow
def test_what_is_neither_proved_nor_refuted_is_inconclusive_with_its_closest_point():
    result = result_of(TRACE)
    (a, b), (c, d) = ([Fraction(x) for x in row.split(",")] for row in result.where["A"].split(";"))
    assert (result.verdict, result.proof) == ("inconclusive", ())
    assert (result.measured.value, result.bound) == pytest.approx((a * d - b * c, (a + d) ** 2 / 4))


@pytest.mark.parametrize(
    ("lemma", "settings", "options"),
    [
        (SQUARES, "scale=0.9", {}),
        (SQUARES, "scale=0.9", {"method": "search"}),
        (SQUARES, "", {"bound": r"\sum_{i=1}^n a_i^3"}),
        (SIMPLEX, "waive=where1", {}),
        (FEW, "n=4", {}),
        (("x >= 1", "x >= 1"), "", {"bound": r"\prod_{i=1}^3 i"}),
    ],
)
def test_a_planted_fault_or_a_typed_bound_is_refuted(lemma, settings, options):
    assert result_of(lemma, settings, **options).verdict == "violated"


@pytest.mark.parametrize(
    ("lemma", "settings", "verdict", "sides"),
    [
        (FEW, "a=1,2,3", "holds", (36, 42)),
        (FEW, "a=1x3 n=3", "holds", (9, 9)),
        (FEW, "a=1e-400x4", "violated", (0, 0)),
        (SIMPLEX, "p=1/3x3", "holds", (1 / 3, 1)),
        (SIMPLEX, "p=1,1 waive=where1", "violated", (2, 1)),
        (STEPS, "x=0,1,0.5 c=2", "holds", (1.5, 4)),
        (TABLE, "l=0,1;0.5,0;0,0", "holds", (1.5, 3)),
        (TRACE, "A=2,1;1,2", "holds", (3, 4)),
        ((r"\sum_{i=1}^n \sqrt{a_i} \ge \sqrt{8}", FEW[1]), "a=2,2", "holds", (math.sqrt(8),) * 2),
        ((r"\sum_{i=1}^n a_i < 2", FEW[1]), "a=1,1", "violated", (2, 2)),
    ],
)
def test_typed_arrays_give_that_point(lemma, settings, verdict, sides):
    result = result_of(lemma, settings)
    assert (result.verdict, result.evidence) == (verdict, "exact")
    assert (result.measured.value, result.bound) == pytest.approx(sides)


@pytest.mark.parametrize(("lemma", "settings"), [(SIMPLEX, "p=0.5,0.6"), (TRACE, "A=1,2;2,1")])
def test_a_typed_point_outside_a_hypothesis_is_not_applicable(lemma, settings):
    assert result_of(lemma, settings).verdict == "not-applicable"


@pytest.mark.parametrize(
    ("lemma", "settings", "cause"),
    [
        (FEW, "a=1,2 n=3", "a has 2 entries"),
        (FEW, "a=1,-2", "must be at least 0"),
        (STEPS, "x=0,1", "missing c="),
        (TABLE, "l=0,1;1", "same length"),
        (("x <= 2 x <= 3 x", "x > 0"), "scale=0.1", "a chain has no one bound"),
    ],
)
def test_bad_settings_are_refused(lemma, settings, cause):
    with pytest.raises(InputError, match=cause):
        result_of(lemma, settings)


def test_an_audit_refutes_a_false_lemma(tmp_path):
    record = audit(FEW[0], where=FEW[1], out=tmp_path, jobs=1)
    assert record.status == "refuted"
    assert replay(record.witness_file).verdict == "violated"


def test_a_probe_finds_a_failure_that_doubles_cannot_see():
    text, argument = r"\sum_{i=1}^K \sqrt{p_i} \le \sqrt{K}", Argument(probes=["p=1,1", "p=1/3x3"])
    claim = Paper("notes", "My notes").claim("roots", "Lemma 1", text, where=SIMPLEX[1], argument=argument)
    result = execute(claim, case("scale=0." + "9" * 30), seed=1)
    assert (result.verdict, result.where["K"]) == ("violated", "3")


@pytest.mark.parametrize(("lemma", "verdict"), [(SQUARES, "holds"), (FEW, "inconclusive")])
def test_steps_by_hand_may_rest_on_a_lemma_about_sequences_only_if_it_is_proved(lemma, verdict):
    beyond_the_prover = apply(abs, Var("x", "[0, 1]")) <= 1
    argument = Argument(
        made_for=beyond_the_prover, hand_steps=["see below."], obligations=[read_claim(*lemma)], probes=["x=1"]
    )
    claim = Paper("notes", "My notes").claim("size", "Lemma 1", beyond_the_prover, argument=argument)
    assert execute(claim, case(), seed=1).verdict == verdict


def test_a_paper_states_one_with_its_cases():
    cases = [case("a=0.5,1"), control("scale=0.9")]
    claim = Paper("notes", "My notes").claim("squares", "Lemma 1", SQUARES[0], where=SQUARES[1], cases=cases)
    assert [execute(claim, own, seed=1).verdict for own in claim.cases] == ["holds", "violated"]
    assert {"a", "n"} <= show(claim).parameters.keys()
