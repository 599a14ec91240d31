"""A proof must depend on the statement. The claim here is x (1 − x) ≤ 0.3 on [0, 1], whose best constant is 1/4."""

import math
from dataclasses import replace

import pytest

from bandit_bounds.authoring import (
    Argument,
    Claim,
    Constant,
    Fault,
    Hypothesis,
    Var,
    Variant,
    apply,
    check,
    equals,
    integer,
    log,
    quantity,
)
from bandit_bounds.claims.result import Result, to_json
from bandit_bounds.evidence import capped
from bandit_bounds.evidence.prover import decision
from bandit_bounds.report.results import facts
from bandit_bounds.running.execute import execute

x, half, scale = Var("x", "[0, 1]"), Var("x", "[0, 1/2]"), Var("scale")
PROBES = Argument(probes=["x=0.1", "x=0.3"])
PROVED, REFUTED, OPEN = ("holds", "interval"), ("violated", "interval"), ("inconclusive", "sampled")


@pytest.fixture(autouse=True)
def _small_budget(monkeypatch):
    monkeypatch.setattr(capped, "decide_capped", decision.decide)  # A child process would have the full budgets.
    monkeypatch.setattr(decision, "MOST_WORK", 500_000)
    monkeypatch.setattr(decision, "MOST_NODES", 5000)


def result_of(statement, settings="", argument=PROBES, **details):
    return execute(Claim("toy", "", statement, argument=argument, **details), check(settings), seed=1)


def outcome(*arguments, **details):
    result = result_of(*arguments, **details)
    return result.verdict, result.evidence


@pytest.mark.parametrize(
    ("statement", "settings", "expected"),
    [
        (x * (1 - x) <= 0.3, "", PROVED),
        (x * (1 - x) <= 0.25, "", PROVED),
        (x * (1 - x) <= 0.3, "scale=0.9", PROVED),
        (x * (1 - x) <= 0.3, "scale=0.5", REFUTED),
        (x * (1 - x) >= 0.3, "", REFUTED),
        (equals(x * (1 - x), x - x**2), "", PROVED),
        (equals(x * (1 - x), x - x**2), "scale=2", REFUTED),
        # These are false, but not at a probe.
        (x * (1 - x) <= 0.3, "scale=0.8", REFUTED),
        (x * (1.1 - x) <= 0.3, "", REFUTED),
    ],
)
def test_the_statement_itself_is_decided(statement, settings, expected):
    assert outcome(statement, settings) == expected


def test_a_planted_fault_reaches_the_proof():
    one = Constant(1)
    assert outcome(x * (one - x) <= 0.3, "fault=more", faults={"more": Fault("more", {one: 1.1})}) == REFUTED


def test_the_result_names_the_region_the_steps_and_the_tightest_probe():
    result = result_of(x * (1 - x) <= 0.3)
    assert (result.notes[0], result.hand_steps) == ("Proved for x in [0, 1].", ())
    assert (result.where, result.tightness) == ({"x": "0.3"}, pytest.approx(0.7))
    assert ("proof", result.proof[0]) in facts(result)
    assert Result.from_json(to_json(result)) == result


def test_a_hypothesis_bounds_the_region_unless_it_is_waived():
    hypotheses = [Hypothesis("small", x**2 <= 0.1)]
    assert result_of(x * (1 - x) <= 0.22, hypotheses=hypotheses).notes[0] == "Proved for x in [0, 1], x^2 ≤ 0.1."
    assert outcome(x * (1 - x) <= 0.22, "waive=small", hypotheses=hypotheses) == REFUTED


def test_a_hypothesis_that_is_no_formula_serves_neither_a_proof_nor_a_counterexample():
    hypotheses = [Hypothesis("small", apply(lambda value: value <= 0.31, x), "x is small")]
    assert result_of(x * (1 - x) <= 0.3, hypotheses=hypotheses).notes[0] == "Proved for x in [0, 1]."
    assert outcome(x * (1 - x) <= 0.22, hypotheses=hypotheses) == OPEN


@pytest.mark.parametrize(("default", "shown"), [(0.3, "c = 0.3"), (x, "c = x")])
def test_a_variable_with_a_default_is_held_to_it_and_said_to_be(default, shown):
    result = result_of(x * (1 - x) <= Var("c", "[0, 1]", default=default))
    assert (result.verdict, result.notes[0]) == ("holds", f"Proved for x in [0, 1], {shown}.")


def test_a_default_that_is_no_formula_is_not_proved():
    assert outcome(x * (1 - x) <= Var("c", "[0, 1]", default=lambda given: 0.3)) == OPEN


def test_a_side_that_is_not_a_number_is_an_error():
    assert result_of(x <= log(x - 1)).verdict == "error"
    assert result_of(0 * log(x - 0.05) <= 1).verdict == "error"


def test_what_is_left_is_said():
    result = result_of(log(log(Var("x", "[2, inf)"))) <= 1e4, argument=Argument(probes=["x=3"]))
    assert (result.verdict, result.notes[0]) == ("inconclusive", "Left to prove: log(log(x)) ≤ 10000, for x in [2, ∞).")


def test_the_tightest_probe_is_judged_by_ratio_and_not_by_size():
    assert result_of(x * (1 - x) <= x, argument=Argument(probes=["x=0.9", "x=0.01", "x=0.5"])).where == {"x": "0.01"}


@quantity("f(#1)", precise=True)
def parabola(x):
    return x * (1 - x)


BY_HAND = replace(
    PROBES,
    made_for=parabola(x) <= 0.3,
    region="x in [0, 1]",
    hand_steps=["symmetry about 1/2."],
    obligations=[half * (1 - half) <= 0.3 * scale],
    scales=(0, math.inf),
)
n = Var("n", integer(1, 5))
UNIT = Hypothesis("unit", x <= 1)


@pytest.mark.parametrize(
    ("bound", "settings", "changes", "expected"),
    [
        (0.3, "", {}, PROVED),
        (0.3, "scale=0.9", {}, PROVED),
        (0.3, "scale=0.5", {}, REFUTED),
        (0.3, "", {"obligations": [parabola(n) <= 1]}, PROVED),
        # These are false, but not at a probe.
        (0.3, "scale=0.8", {}, OPEN),
        (0.24, "", {}, OPEN),
        # These may be true, but are not what the argument shows.
        (0.3, "scale=2", {"scales": Argument().scales}, OPEN),
        (0.3, "waive=unit", {}, OPEN),
        (0.3, "", {"obligations": []}, OPEN),
        (0.3, "", {"obligations": [parabola(n) >= -19]}, OPEN),
        (0.3, "", {"obligations": [parabola(half) <= 1]}, OPEN),
    ],
)
def test_steps_by_hand_prove_only_what_they_were_made_for(bound, settings, changes, expected):
    assert outcome(parabola(x) <= bound, settings, replace(BY_HAND, **changes), hypotheses=[UNIT]) == expected


def test_steps_by_hand_do_not_cover_a_variant_that_drops_a_hypothesis():
    variants = {"printed": Variant("printed", drops=[UNIT])}
    assert outcome(parabola(x) <= 0.3, "", BY_HAND, hypotheses=[UNIT], variants=variants) == OPEN


def test_steps_by_hand_are_told_from_those_of_the_machine():
    result = result_of(parabola(x) <= 0.3, argument=BY_HAND)
    assert ("by hand", "symmetry about 1/2.") in facts(result)
    assert result.proof[0] == "x (1 − x) ≤ 0.3 · 1, for x in [0, 1/2]:"
