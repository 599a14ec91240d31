import itertools

import numpy as np
import pytest
from scipy.integrate import quad

from bandit_bounds import InputError, bound, check
from bandit_bounds.bandits.tsallis import rates
from bandit_bounds.bandits.weights import weights
from bandit_bounds.papers.tsallis.rising_rates import THEOREM_RATES, alpha_threshold, rises

PART1, PART2 = "tsallis.lemma12.part1", "tsallis.lemma12.part2"


def drop(estimates, step, eta, alpha, xi=None):
    """Φ(−L̂) − Φ(−L̂ − ℓ̂) with no Φ: the policy's weights are its gradient."""
    return quad(lambda s: weights(estimates + s * step, eta, alpha, xi) @ step, 0, 1)[0]


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_a_path_in_phases_has_the_penalty_of_its_rounds(alpha):
    losses, etas, xi = np.array([[1, 0, 0.5]] * 2 + [[0, 1, 0.25]] * 3), [0.5] * 2 + [0.2] * 3, [1, 2, 0.5]
    starts = np.cumsum(losses, axis=0) - losses
    expected = sum(drop(*step, alpha, xi) for step in zip(starts, losses, etas, strict=True)) - 1.75
    result = check(PART2, K=3, losses="1,0,0.5,0,1,0.25", eta="0.5,0.2", rounds="2,3", xi=xi, alpha=alpha)
    assert result.measured.value == pytest.approx(expected, rel=1e-9)


def test_the_amended_part_2_is_its_formula_summed_round_by_round():
    etas, xi, loss = [0.5, 0.5, 0.8, 0.1, 0.1], np.array([2, 1, 0.5]), np.array([1, 0, 0.5])
    steps = np.maximum(np.diff(1 / np.array(etas), prepend=0), 0)
    p = np.array([weights(t * loss, eta, 0.3, xi) for t, eta in enumerate(etas)])
    total = (steps @ ((p**0.3 - 0.3 * p) / (0.7 * xi)))[[0, 2]].sum()
    expected = (1 - 5**-0.6) / 0.3 * total + 1 / 5 + 2 * 0.6
    path = {"losses": loss, "eta": "0.5,0.8,0.1", "rounds": "2,1,2", "xi": xi, "alpha": 0.3, "x": 2}
    assert check(PART2, variant="derived", **path).bound == pytest.approx(expected)
    assert bound(PART2, variant="derived", **path).value == pytest.approx(expected)


def test_figures_worked_out_independently():
    tight = check(PART1, losses="0,1,1,1", eta=0.01, T=1e5)
    assert (tight.measured.value, tight.bound) == pytest.approx((398.80, 399.74), abs=0.006)
    assert bound(PART1, K=4, eta=0.01, T=1e5).value == pytest.approx(400 * (1 - 10**-2.5) + 1)
    assert check(PART2, losses="0,1,1,1", eta=0.01, T=1e5, x="inf").bound == pytest.approx(450)
    assert check(PART2, losses="0,1", eta=1, T=1, x="inf").bound == 1
    risen = check(PART1, losses="0,1", eta="0.01,10", rounds="9,1", waive="monotone")
    assert (risen.measured.value, risen.bound) == pytest.approx((4.429, 1.113), abs=6e-4)


def test_a_search_comes_close_and_its_path_can_be_typed():
    found = check(PART1, alpha=0.5, K=2)
    typed = check(PART1, exact=True, **found.where)
    assert found.tightness > 0.97
    assert (found.evidence, typed.evidence) == ("sampled", "exact")
    assert (typed.measured, typed.bound) == (found.measured, found.bound)


@pytest.mark.parametrize(("name", "alpha"), list(itertools.product(THEOREM_RATES, [0, 0.01, 0.1, 0.25, 0.5, 0.7, 1])))
def test_rises_agree_with_a_scan_and_decide_whether_lemma_12_applies(name, alpha):
    rate = THEOREM_RATES[name](3, alpha)
    scanned = (np.flatnonzero(np.diff(rate(np.arange(1.0, 301))) > 0) + 2).tolist()
    assert list(rises(rate, 300)) == scanned
    for horizon in (1, 3):
        verdict = check(PART1, rate=name, alpha=alpha, losses="0,1,1", T=horizon).verdict
        assert verdict in (["not-applicable"] if scanned and scanned[0] <= horizon else ["holds", "vacuous"])


def test_rises_at_the_longest_horizon():
    assert rises(rates.GapTunedRate(0), 10**18) == range(3, 10**18 + 1)
    assert rises(rates.GapTunedRate(0.01), 10**18) == range(3, 106)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("tsallis-alpha", [1, 0.283776, 0, 0]), ("tsallis-gap-tuned", [0, 0.143162, 0.643238, 0.420505])],
)
def test_the_thresholds_in_alpha(name, expected):
    assert [alpha_threshold(name, t) for t in range(2, 6)] == pytest.approx(expected, abs=1e-6)


def test_the_two_terms_of_one_round():
    penalty = 0.5 * (0.7 + 0.3) * drop(np.zeros(2), np.array([2.0, 0]), 2, 0.5) - 0.3
    result = check("tsallis.display6", policy="tsallis-iw", losses="0.7,0.3", T=1)
    assert result.where == pytest.approx({"stability": 0.2 - penalty, "penalty": penalty})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (f"{PART1} losses=0,1 T=5", "missing eta"),
        (f"{PART1} losses=0,1 eta=1", "missing T"),
        (f"{PART1} losses=1 eta=1 T=5", "at least 2 arms"),
        (f"{PART1} losses=0,1 eta=2,1 rounds=1,2,3", "eta= has 2 entries"),
        (f"{PART1} rate=tsallis-rv T=1e9", "too many"),
        (f"{PART1} K=100", "at most 16 arms"),
        ("tsallis.lemma20 u=0.5,0.6", "add up to 1"),
        ("tsallis.display6 T=30", "reaches T=8"),
        ("tsallis.lemma20 losses=0,1 rate=rising T=5", "is for a search"),
        ("tsallis.lemma20 rate=rising eta=1,2", "give one"),
    ],
)
def test_bad_input_names_its_cause(words, cause):
    with pytest.raises(InputError, match=cause):
        check(*words.split())
