import itertools

import mpmath
import numpy as np
import pytest

from bandit_bounds import InputError, bound, check
from bandit_bounds.auditing.blame import sharpest
from bandit_bounds.bandits.tsallis import rates
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.papers.tsallis.lemma11 import ONE_HALF, SEVEN_EIGHTHS
from bandit_bounds.papers.tsallis.potential import potential

CASE = "tsallis.lemma11.case"


def played_stability(policy, estimates, losses):
    """S_t by its definition: the reference player's own update, and two values of Φ."""
    total, eta = 0.0, policy.rate(1)
    for arm, loss in enumerate(losses):
        player = policy.player(len(losses), np.random.default_rng(0))
        player.estimates = np.array(estimates)
        w = player.probabilities()
        player.update(arm, 1 - loss)
        after, before = (potential(L, eta, policy.alpha, policy.xi) for L in (player.estimates, estimates))
        total += w[arm] * (loss + after - before)
    return w, total


@pytest.mark.parametrize(
    ("name", "alpha", "xi"),
    [("rv", 0.5, (1, 1, 1)), ("iw", 0, (2, 1, 1)), ("iw", 0.3, (1, 5, 1)), ("iw", 1, (1, 1, 3))],
)
def test_one_step_is_the_reference_players_at_given_losses_and_at_the_worst(name, alpha, xi):
    policy, estimates = TsallisInf(alpha, rates.InverseRootRate(0.4), name, xi), [0.0, 0.0, 12.0]
    w, expected = played_stability(policy, estimates, [0.2, 0.9, 0.6])
    assert w[2] < 0.4**2 < w[1], "the arms lie on both sides of the baseline's jump"
    state = {"w": w.tolist(), "eta": 0.4} | ({"alpha": alpha, "xi": xi} if name == "iw" else {})
    claim = CASE + {"iw": "1", "rv": "3"}[name]
    assert check(claim, loss=(0.2, 0.9, 0.6), **state).measured.value == pytest.approx(expected, rel=1e-10)
    worst = max(played_stability(policy, estimates, losses)[1] for losses in itertools.product((0, 1), repeat=3))
    assert expected < worst
    assert check(claim, **state).measured.value == pytest.approx(worst, rel=1e-10)


def test_a_tiny_step_of_the_entropy_keeps_its_digits():
    with mpmath.workdps(50):
        eta = mpmath.mpf(1e-9)
        expected = 1 + mpmath.log((3 + mpmath.exp(-4 * eta)) / 4) / eta
    result = check(CASE + "1", "w=0.25x4", "xi=1x4", alpha=1, eta=1e-9)
    assert result.measured.value == pytest.approx(float(expected), rel=1e-14, abs=0)


@pytest.mark.parametrize(
    ("claim", "settings", "left", "right"),
    [
        (CASE + "3", "w=0.5,0.5 eta=0.75 loss=1,1 fault=no-square-term", 0.2456, 0.0663),
        (CASE + "4", "alpha=0.5 eta=0.25 xi=1,0.01 w=0.01,0.99 loss=1,1 fault=no-linear-term", 0.005542, 0.001244),
        ("tsallis.lemma19", "w=0.01,0.99 eta=1 estimate=-10,0", 0.09954, 0.1),
        ("tsallis.lemma19", "w=0.01,0.99 eta=1 estimate=-15,0 waive=shift", 0.4385, 0.2813),
    ],
)
def test_figures_computed_independently(claim, settings, left, right):
    result = check(claim, *settings.split(), exact=True)
    assert (result.measured.value, result.bound) == pytest.approx((left, right), rel=3e-4)


def test_the_two_forms_of_case_4_differ_as_written():
    settings = ("alpha=1", "eta=0.1", "xi=2,1", "w=0.25,0.75", "j=2")
    assert bound(CASE + "4", *settings).value == pytest.approx(0.1 + 0.05 * (1 + 2 * 2) / 4)
    assert bound(CASE + "4", *settings, variant="printed").value == pytest.approx(0.1 + 0.05 * (2 + 2 * 1) / 4)


@pytest.mark.parametrize("claim", [CASE + "1", CASE + "2", CASE + "3", CASE + "4", "tsallis.lemma19"])
def test_the_search_comes_close_to_equality_at_a_state_that_can_be_typed(claim):
    found = check(claim, K=2, seed=7)
    assert (found.verdict, found.evidence) == ("holds", "sampled")
    assert found.tightness > 0.98
    typed = check(claim, exact=True, **found.where)
    assert (typed.verdict, typed.evidence) == ("holds", "exact")
    assert typed.tightness == pytest.approx(found.tightness)


def test_a_point_found_on_the_edge_of_the_shift_hypothesis_meets_it():
    found = check("tsallis.lemma19", "w=0.3,0.7", eta=1000, x=999.9, fault="no-cubic-term")
    assert found.verdict == "violated"


def test_zero_against_zero_is_no_violation():
    assert check("tsallis.lemma19", "w=0.1,0.2,0.7", "estimate=3x3", eta=1, x=3).verdict == "holds"


@pytest.mark.parametrize(
    ("claim", "settings", "message"),
    [
        (CASE + "3", "w=0.5,0.6", "must sum to 1"),
        (CASE + "1", "w=0.5,0.5 xi=1x3", "disagree on the number of arms"),
        (CASE + "1", "xi=1", "at least 2 arms"),
        (CASE + "4", "K=2 j=3", "only 2 arms"),
        (CASE + "2", "w=0.001x1000", "at most 256 arms"),
        (CASE + "1", "xi=1,2,3,4,5x252", "at most 4 may differ"),
        ("tsallis.lemma19", "estimate=1,2", "needs w= and eta="),
    ],
)
def test_bad_settings_name_their_cause(claim, settings, message):
    with pytest.raises(InputError, match=message):
        check(claim, *settings.split())


def test_a_whole_state_is_checked_for_its_number_of_arms_too():
    with pytest.raises(InputError, match="disagree on the number of arms"):
        check(CASE + "3", "w=0.5,0.5", K=3, eta=0.1, exact=True)


def test_exact_needs_a_whole_state():
    with pytest.raises(InputError, match="missing eta=…"):
        check(CASE + "3", "w=0.5,0.5", exact=True)


def test_the_sharpest_constant_of_case_3_nears_its_limit_in_the_crowded_family():
    # An arm just below w = η² at loss 1 adds η²/3 to S_t, and η²/8 to the leading term.
    value, state = sharpest(SEVEN_EIGHTHS, seed=3)
    arms = len(state["w"])
    assert 0.206 < value == pytest.approx((1 / 3 - 1 / 8) * (1 - 1 / arms), rel=1e-3)


def test_the_sharpest_constant_of_case_1_nears_one_half():
    assert 0.495 < sharpest(ONE_HALF, seed=3)[0] <= 0.5


def test_a_search_is_not_left_on_the_lesser_peak():
    """With this seed the first search of case 1 settles at 0.89 of the bound, whose supremum is 1."""
    assert check("tsallis.lemma11.case1", K=2, seed=920428998).tightness > 0.97
