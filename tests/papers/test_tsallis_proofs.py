"""The scalar lemmas are proved from their own statements, and their long sums agree with mpmath's."""

from dataclasses import replace

import mpmath
import pytest
from mpmath import mpf, sqrt

from bandit_bounds import InputError, check
from bandit_bounds.claims import case
from bandit_bounds.evidence.prover import decision
from bandit_bounds.formula.expression import conjuncts
from bandit_bounds.formula.region import Region
from bandit_bounds.papers.tsallis import scalars
from bandit_bounds.running.execute import execute

LEMMAS = ["lemma13", "lemma14", "lemma14_monotone", "lemma14_limit", "lemma15", "lemma16", "lemma17"]


def result_of(name, settings=""):
    return execute(getattr(scalars, name), case.check(settings), seed=1)


def test_no_lemma_has_a_step_by_hand():
    """So where checks/ finds that one holds on its whole region, the machine has proved it."""
    assert [name for name in LEMMAS if getattr(scalars, name).argument.hand_steps] == []


@pytest.mark.parametrize("name", LEMMAS)
def test_a_false_left_side_is_not_proved_even_with_the_hints(name, monkeypatch):
    """Each lemma but 13 and 17 is tight somewhere. Their best constants are 0.2301… and 16/9."""
    monkeypatch.setattr(decision, "MOST_WORK", 1_000_000)
    claim = getattr(scalars, name)
    left, right = claim.statement.operands
    factor = {"lemma13": 1.087, "lemma17": 1.126}.get(name, 1.000001)
    domains = {name: variable.domain for name, variable in claim.variables.items()}
    conditions = [c for h in claim.hypotheses if h.condition is not None for c in conjuncts(h.condition)]
    assert not decision.decide(
        factor * left <= right, Region(domains).given(*conditions), claim.argument.hints, refutes=False
    ).is_proved


def test_a_true_bound_written_another_way_is_proved_too():
    left, right = scalars.lemma14.statement.operands
    result = execute(replace(scalars.lemma14, statement=left <= right + 1), case.check(), seed=1)
    assert (result.verdict, result.evidence, result.hand_steps) == ("holds", "interval", ())
    assert result.proof


def test_the_best_constant_of_lemma_17_is_sixteen_ninths():
    assert result_of("lemma17", "scale=0.8889").verdict == "holds"
    # False by less than the probes can see.
    assert result_of("lemma17", "scale=0.8888888888").verdict == "violated"


@pytest.mark.parametrize(("name", "settings"), [("lemma13", "scale=0.92"), ("lemma15", "scale=0.999")])
def test_a_failure_of_a_long_sum_is_certified_in_balls(name, settings):
    result = result_of(name, settings)
    assert (result.verdict, result.evidence) == ("violated", "interval")


def test_the_simplex_rests_on_one_step_by_hand():
    result = result_of("simplex_max")
    assert (result.verdict, result.evidence, len(result.hand_steps)) == ("holds", "interval", 1)


def test_lemma_13_adds_up_every_term():
    with mpmath.workdps(40):
        for T in (2, 3, 101, 3000):
            total = mpmath.fsum(sqrt(t) - sqrt(t - 1) - 1 / (2 * sqrt(t)) for t in range(2, T + 1))
            assert check("tsallis.lemma13", T=T).measured.value == pytest.approx(float(total), rel=1e-13)
    whole = -(1 + mpmath.zeta(0.5)) / 2
    assert result_of("lemma13", "T=1e18").measured.value == pytest.approx(float(whole), abs=1e-9)


@pytest.mark.parametrize(("c", "T0", "T"), [(0.5, 1, 2), (0.99, 1, 1001), (0.99, 1, 1030), (9, 82, 5000)])
def test_lemma_15_encloses_the_sum_of_every_term(c, T0, T):
    with mpmath.workdps(40):
        total = float(mpmath.fsum(1 / (mpf(t) ** 1.5 - mpf(str(c)) * t) for t in range(T0 + 1, T + 1)))
    measured = result_of("lemma15", f"b=1 c={c} T0={T0} T={T}").measured
    assert measured.low <= total <= measured.high < measured.low * (1 + 1e-7)


@pytest.mark.parametrize(
    ("name", "settings", "verdict"),
    [
        ("lemma15", "b=1 c=1e-30 T0=1e17 T=1e18", "holds"),
        ("lemma15", "b=2/3 c=2 T0=9 T=10", "not-applicable"),
        ("lemma15", "b=1 c=1 T0=9 T=9", "not-applicable"),
        ("lemma17", "loss=-2", "not-applicable"),
        ("lemma17", "alpha=0 w=1 eta_xi=2 loss=-1 waive=small-step", "not-applicable"),
        ("simplex_max", "z=0.5,0.6 alpha=0.5", "not-applicable"),
        ("simplex_max", "z=1/3x3 alpha=0.1", "holds"),
        ("simplex_max", "K=1e18 alpha=0.999", "holds"),
    ],
)
def test_typed_points(name, settings, verdict):
    assert result_of(name, settings).verdict == verdict


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("simplex_max", "alpha=0.5", "missing K="),
        ("simplex_max", "K=3 z=0.5,0.5 alpha=0.5", "2 entries"),
    ],
)
def test_bad_points_are_refused(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        result_of(name, settings)
