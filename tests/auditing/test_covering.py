"""The proof that a ledger is at most a bound, and the search for dips that a scan would miss."""

from fractions import Fraction

import mpmath
import pytest

from bandit_bounds.auditing.covering import cover
from bandit_bounds.auditing.dips import deepest_dip
from bandit_bounds.auditing.scanning import Account
from bandit_bounds.authoring import Paper, Sum, Var, integer, number, sqrt
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.trial import prepare
from bandit_bounds.evidence.prover.power_sums import at_most, enclosing
from bandit_bounds.formula.evaluation import evaluate
from bandit_bounds.running.catalogue import find_claim

RV, IW = "tsallis.thm1.adversarial", "tsallis.thm1.iw-adversarial"
DIP = "(4 sqrt(KT)+1) min(1, abs(T-5000)/1000)"
t, n = Var("t"), Var("n", integer(1))


def account(claim, formula=None):
    claim = find_claim(claim)[1]
    return Account(claim.ledgers[0], prepare(claim, Case(formula=formula), seed=1))


@pytest.mark.parametrize("claim", [RV, IW])
def test_theorem_1_is_covered_for_every_number_of_arms_and_horizon(claim):
    assert cover(account(claim)).region == "whole K in [1, ∞), whole T in [1, ∞)"


@pytest.mark.slow
def test_a_first_horizon_at_which_the_bound_is_undefined_is_left_out_and_named():
    covering = cover(account(RV, "2 sqrt(KT) + 14 K log T + 16 + K log log T"))
    assert (covering.left_out, covering.region) == (["T = 1"], "whole K in [1, ∞), whole T in [2, ∞)")


def test_a_bound_that_fails_only_beyond_the_scan_is_proved_on_the_scanned_range_alone():
    claim = Paper("notes", "Notes").claim("a", "", n <= 2 * n - n**2 / 10**19, ledger=[n])
    assert cover(account(claim)).region == f"whole n in [1, {10**18}]"


@pytest.mark.parametrize("factor", [1, -1])
def test_a_sum_is_replaced_by_its_integral_only_where_that_is_larger(factor):
    """Σ 1/√t lies below 2√n, so its negative lies above −2√n."""
    claim = Paper("notes", "Notes").claim(
        "a", "", n <= factor * 2 * sqrt(n), ledger=[factor * Sum(1 / sqrt(t), t, 1, n)]
    )
    assert bool(cover(account(claim)).steps) == (factor > 0)


def test_a_ledger_over_vectors_is_not_called_proved():
    covering = cover(account("tsallis.thm4"))
    assert (covering.steps, "no closed form" in covering.why_not) == ((), True)


@pytest.mark.parametrize(
    ("claim", "formula", "horizons"),
    [
        (IW, DIP, range(4950, 5050)),
        (RV, "100 sqrt(20-T)", [20]),
        ("bayes-ts.bound", "100 sqrt(KT log(T/(4K)))", [8]),
        (RV, "14 K log T + 16", range(400_000, 500_001)),
    ],
)
def test_the_deepest_dip(claim, formula, horizons):
    dip = deepest_dip(account(claim, formula), find_claim(claim)[1].families)
    assert dip["K"] == 2
    assert dip["T"] in horizons


def test_the_papers_own_bound_has_no_dip():
    assert deepest_dip(account(RV), find_claim(RV)[1].families) is None


@pytest.mark.parametrize("power", list(map(Fraction, ["-2", "-1", "-1/2", "0", "1/2", "2"])))
def test_the_bounds_on_a_power_sum_against_its_terms(power):
    for first, last in [(1, 0), (1, 1), (1, 40), (2, 2), (16, 3), (16, 15), (16, 200)]:
        terms = mpmath.fsum(mpmath.mpf(s) ** float(power) for s in range(first, last + 1))
        assert terms <= evaluate(at_most(power, number(first), number(last)), {}) + 1e-12
        if first <= last:
            low, high = (evaluate(end, {}) for end in enclosing(Sum(-3 * t**power, t, first, last)))
            assert low - 1e-9 <= -3 * terms <= high + 1e-9
