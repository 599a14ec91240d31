import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from bandit_bounds import check
from bandit_bounds.auditing.blame import blame
from bandit_bounds.auditing.scanning import Account, Scan, falls_short
from bandit_bounds.authoring import Family, Variant
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.trial import prepare
from bandit_bounds.formula.series import power_sum, rounds
from bandit_bounds.papers.pege.theorem3_1 import cycles_begun
from bandit_bounds.papers.tsallis import lemma11
from bandit_bounds.running.catalogue import catalogue

LEDGERS = {
    f"{claim.id}, {ledger.route}": (claim, ledger) for claim in catalogue().claims.values() for ledger in claim.ledgers
}
NINE_GAPS = (0, *[0.25] * 9)


def steps(name, route=0, changes=None, **symbols):
    """The values of a Tsallis-INF ledger's steps at one point."""
    claim = replace(catalogue().claim(f"tsallis.{name}"), variants={"corrected": Variant("derived", "", changes or {})})
    ledger = replace(claim.ledgers[route], over=Family({}))
    return [value for _, value in Account(ledger, prepare(claim, Case(), seed=0)).at(symbols).steps]


def scan(claim_id, formula=None, variant=None, route=0):
    claim = catalogue().claim(claim_id)
    return Scan(claim.ledgers[route], prepare(claim, Case(variant=variant, formula=formula), seed=0))


def is_covered(scanned):
    return not falls_short(scanned.balance(scanned.worst()).ratio())


@pytest.mark.parametrize(
    ("first", "last"), [(16, 15), (16, 64), (16, 65), (1, 1025), (70, 70), (3000, 10**6), (2, 10**6)]
)
@pytest.mark.parametrize("power", [0.5, 1])
def test_long_sums_against_every_term(power, first, last):
    expected = math.fsum(np.arange(first, last + 1.0) ** -power)
    assert power_sum(-Fraction(power), first, last) == pytest.approx(expected, rel=1e-11)
    t, weights = rounds(first, last)
    assert weights @ t**-power == pytest.approx(expected, rel=1e-8)


def test_theorem_1_against_its_lemmas_round_by_round():
    K, T = 7, 5000
    eta = 4 / np.sqrt(np.arange(16, T + 1))
    stability = 15 + (7 / 8 * eta**2 * K + K * eta / 8 * K**-0.5 * (1 - 1 / K)).sum()
    penalty = (K**0.5 - 1) * (1 - T**-0.5) / (0.25 * eta[-1]) + 1
    assert sum(steps("thm1.adversarial", K=K, T=T)) == pytest.approx(stability + penalty, rel=1e-12)


@pytest.mark.parametrize(("name", "weight"), [("thm1.adversarial", 1), ("thm1.self-bounding", 2)])
def test_changing_lemma_11s_seven_eighths_moves_theorem_1s_ledger(name, weight):
    point = {"K": 10, "T": 5000, "gaps": NINE_GAPS, "C": 0}
    saved = sum(steps(name, **point)) - sum(steps(name, changes={lemma11.seven_eighths: 3 / 8}, **point))
    assert saved == pytest.approx(weight * sum(10 * (16 / t) / 2 for t in range(16, 5001)))


@pytest.mark.parametrize(("name", "route", "step"), [("thm1.iw-adversarial", 0, 1), ("thm3", 0, 0), ("thm4", 1, 0)])
def test_the_stability_under_importance_weighting_is_that_of_lemma_11(name, route, step):
    point = {"K": 10, "T": 5000, "gaps": NINE_GAPS, "alpha": 0.5}
    assert steps(name, route, {lemma11.one_half: 0}, **point)[step] == 0 < steps(name, route, **point)[step]


@pytest.mark.parametrize(
    ("name", "route", "symbols", "expected"),
    [
        ("thm1.iw-adversarial", 0, {}, 1051.1065),
        ("thm1.self-bounding", 0, {"C": 0}, 2138.1452),
        ("thm1.large-c", 0, {"C": 10**4}, 3738.6695),
        ("thm3", 1, {"alpha": 0.25}, 1220.6314),
        ("thm4", 1, {"alpha": 0.25}, 3018.3838),
    ],
)
def test_values_that_were_summed_term_by_term_elsewhere(name, route, symbols, expected):
    assert sum(steps(name, route, K=10, T=10**4, gaps=NINE_GAPS, **symbols)) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_theorem_4s_integrated_penalty_against_its_sum(alpha):
    point = {"T": 10**5, "gaps": NINE_GAPS, "alpha": alpha}
    summed = check("tsallis.display30", **point).measured.value
    assert sum(steps("thm4", 1, **point)[2:]) == pytest.approx(4 * summed, rel=1e-6)


def test_cycles_begun():
    cycle_of_period = [c for c in range(1, 12) for _ in range(3 + c)]
    assert [cycles_begun(3, T) for T in range(1, len(cycle_of_period) + 1)] == cycle_of_period


@pytest.mark.parametrize(("claim", "ledger"), LEDGERS.values(), ids=LEDGERS)
def test_every_ledger_covers_its_claim_and_is_made_of_claims(claim, ledger):
    trial = prepare(claim, Case(), seed=0)
    over = Account(ledger, trial).over
    coarse = {name: replace(span, points=min(span.points, 4)) for name, span in over.coordinates.items()}
    assert is_covered(Scan(replace(ledger, over=replace(over, coordinates=coarse)), trial))
    assert {step.claim for step in ledger.steps} <= {None, *catalogue().claims.values()}


@pytest.mark.parametrize(
    ("claim", "formula", "covered"),
    [
        ("tsallis.thm1.adversarial", "3 sqrt(KT) + 20 K log T + 16", True),
        ("tsallis.thm1.adversarial", "2 sqrt(KT) + 13 K log T + 16", False),
        ("tsallis.thm1.adversarial", "T", True),
        ("tsallis.thm1.iw-adversarial", "3.99 sqrt(KT) + 1", False),
        ("tsallis.thm3.alpha1", "1.999 sqrt(KT log K) + 1", False),
        ("bayes-ts.bound", "4K + 7.9 sqrt(KT log T)", False),
        ("bayes-ts.bound", "3.9K + 8 sqrt(KT log T)", False),
        ("pege.thm3.1.regret", "2.83 (‖z‖ + 1/‖z‖) r √T", True),
        ("pege.thm3.1.regret", r"2.82 (\|z\| + 1/\|z\|) r √T", False),
    ],
)
def test_a_ledger_tells_nearby_constants_apart(claim, formula, covered):
    assert is_covered(scan(claim, formula)) == covered


def test_the_constant_needed_is_computed_for_the_formula_typed():
    blamed = blame(scan("tsallis.thm1.adversarial", "2 sqrt(KT) + 5 K log T + 16"), seed=0)
    harmonic = math.log(1e18) + np.euler_gamma - sum(1 / t for t in range(1, 16))
    assert blamed.needed == pytest.approx(5 * math.log(1e18) / (16 * harmonic), abs=1e-3)
    assert blamed.needed_in_the_limit == pytest.approx(5 / 16, abs=1e-4)
    assert (blamed.forced.closes_gap, blamed.sharpened.closes_gap) == (True, False)


def test_a_step_with_no_named_constant_is_blamed_as_a_whole():
    blamed = blame(scan("tsallis.thm1.adversarial", "1.9 sqrt(KT) + 14 K log T + 16"), seed=0)
    assert (blamed.value, blamed.needed) == (1, pytest.approx(0.9, abs=2e-3))


@pytest.mark.slow
def test_theorem_4_as_printed_lacks_its_plus_one_and_is_covered_all_the_same():
    papers = scan("tsallis.thm4", variant="printed")
    blamed = blame(papers, seed=0)
    assert (is_covered(papers), "+ 1" in blamed.constant, blamed.needed) == (False, True, 0)
    assert is_covered(scan("tsallis.thm4", variant="printed", route=1))


@pytest.mark.slow
@pytest.mark.parametrize("claim", ["tsallis.thm1.self-bounding", "tsallis.thm1.large-c"])
def test_the_journals_gap_clauses_are_covered(claim):
    assert is_covered(scan(claim, variant="journal"))


def test_the_scan_of_large_c_starts_at_the_journals_threshold():
    (ledger,) = catalogue().claim("tsallis.thm1.large-c").ledgers
    # One round and one gap of 1: the journal's X is 3 + 1, and its share of the other X is least.
    point = ledger.over.point(K=2, T=1, gap=1, smallest=1, multiple=float(ledger.over.coordinates["multiple"].low))
    assert point["C"] == pytest.approx(1.001 * 4)
