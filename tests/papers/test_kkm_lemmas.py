import math

import mpmath
import numpy as np
import pytest
from scipy import stats

import bandit_bounds as bb
from bandit_bounds import InputError
from bandit_bounds.bandits.thompson.exact import expected_pulls
from bandit_bounds.bandits.thompson.quadrature import win_probabilities
from bandit_bounds.bandits.thompson.states import count_laws
from bandit_bounds.papers.kkm import bounds
from bandit_bounds.papers.kkm.binomials import sample_below
from bandit_bounds.papers.kkm.bounds import kl
from bandit_bounds.papers.kkm.lemma2 import tails
from bandit_bounds.papers.kkm.lemma3 import all_low
from bandit_bounds.papers.kkm.starvation import starvation_chances


def result_of(name, settings="", **options):
    return bb.check(f"kkm.{name}", *settings.split(), seed=1, jobs=1, **options)


def test_kl_at_a_mean_of_zero():
    assert kl(0, 0.001) == pytest.approx(0.00100050033358, rel=1e-11)


def test_equation_1_agrees_with_the_other_recursion():
    assert result_of("eq1", "T=9").measured.value == pytest.approx(0.3 * expected_pulls((0.7, 0.4), 9)[-1, 1])


@pytest.mark.parametrize("sharpness", [1, 4])
def test_starvation_agrees_with_the_whole_law(sharpness):
    limits = np.array([1, 1, 1, 2, 2, 2, 2, 2, 3, 3])
    _, *laws = count_laws(lambda S, F, t: win_probabilities(sharpness * S, sharpness * F), (0.7, 0.4), 10)
    expected = [law.masses @ ((law.successes + law.failures)[:, 0] <= n) for law, n in zip(laws, limits, strict=True)]
    assert starvation_chances(0.7, 0.4, limits, sharpness) == pytest.approx(expected)


@pytest.mark.parametrize("pulls", [1, 10, 200])
def test_a_sample_strays_as_scipy_says_and_no_more_than_hoeffding_allows(pulls):
    s, thresholds = np.arange(pulls + 1), np.array([0.05, 0.4, 0.65])
    expected = stats.beta.cdf(thresholds[:, None], s + 1, pulls - s + 1) @ stats.binom.pmf(s, pulls, 0.7)
    assert sample_below(pulls, 0.7, thresholds) == pytest.approx(expected, rel=1e-9, abs=0)
    assert (expected <= np.exp(-pulls * (0.7 - thresholds) ** 2)).all()


@pytest.mark.parametrize(("b", "least"), [(0.1, 7793), (0.3, 143), (0.5, 37), (0.9, 12)])
def test_the_least_n_0(b, least):
    assert bb.bound("kkm.lemma1", b=b).value == least + 3


@pytest.mark.parametrize(
    ("name", "settings", "measured", "bound"),
    [
        ("lemma1", "fault=width-0.5", 219.8, 40),
        ("lemma2.tails", "rewards=0.5,0.4 epsilon=0.5 T=1e6", 709.60, 4368.4),
        ("lemma3", "mu_1=0.9 mu_2=0.1 lam=1.5 j=0 g=8", 2**-8, 0.120144),
        ("lemma4", "rewards=0.9,0.1 t=1000 fault=draws-4", 0.02352, 2e-6),
        ("beta-binomial", "a=2 b=3 y=1/2", 11 / 16, 11 / 16),
        ("index-order", "S=0 N=4 t=5 T=9", 1 - (5 * math.log(9)) ** (-1 / 5), 1 - (5 * math.log(9)) ** (-1 / 4)),
    ],
)
def test_known_figures(name, settings, measured, bound):
    result = result_of(name, settings)
    assert (result.measured.value, result.bound) == pytest.approx((measured, bound), rel=3e-4)


def test_the_indices_are_told_apart_where_both_round_to_1():
    point = "S=1000 N=1000 t=1e12 T=1e12"
    assert result_of("index-order", point).verdict == "holds"
    # 1 − q is about 1/(1001 t log T), which is 3.6e-17.
    assert result_of("index-order", point, bound="1 - 1/10^17").verdict == "holds"
    assert result_of("index-order", point, bound="1 - 1/10^16").verdict == "violated"


def test_the_kl_ucb_index_has_all_its_digits_in_mpmath():
    with mpmath.workdps(40):
        u = bounds.kl_ucb_index(0, 4, mpmath.mpf(5), 9)
        assert abs((1 - u) ** -4 - 5 * mpmath.log(9)) < 1e-35


def test_both_routes_to_the_left_side_of_lemma_3():
    s = np.arange(21)
    expected = stats.binom.pmf(s, 20, 0.7) @ stats.beta.cdf(0.55, s + 1, 21 - s) ** 2.5
    assert result_of("lemma3", "mu_1=0.7 mu_2=0.4 lam=1.05 j=20 g=2.5").measured.value == pytest.approx(expected)
    assert all_low(0.7, 0.55, np.array([20, 0]), 2.5) == pytest.approx([expected, 0.55**2.5])


def test_the_search_finds_where_lemma_3_is_tight():
    assert 0.94 < result_of("lemma3").tightness <= 1


def test_the_streak_chain_is_a_close_lower_bound_on_real_thompson_sampling():
    rng, runs, means = np.random.default_rng(1), 4000, np.array([0.9] + [0.1] * 11)
    counts, streaks, found = np.ones((runs, 12, 2)), np.zeros(runs), 0
    while len(counts):
        samples = rng.beta(counts[..., 1], counts[..., 0])
        arms = samples.argmax(axis=1)
        streaks = (streaks + 1) * (samples[:, 0] <= 0.5) * (arms > 0)
        counts[np.arange(len(arms)), arms, (rng.random(len(arms)) < means[arms]).astype(int)] += 1
        found += (streaks == 3).sum()
        counts, streaks = (values[(arms > 0) & (streaks < 3)] for values in (counts, streaks))
    lower = result_of("lemma3.interval", "K=12 g=3 interval=hindsight", variant="printed").measured.value
    assert lower < found / runs < lower + 0.15


@pytest.mark.parametrize(("K", "g", "blocks"), [(200, 2, 10), (2000, 3, 40), (10_000, 3, 50), (10_000, 5, 100)])
def test_with_hindsight_the_chance_is_at_least_what_the_argument_for_large_k_gives(K, g, blocks):
    rounds = g * blocks
    by_hand = 1 - (1 - 0.5**g) ** blocks - rounds / (K - rounds + 1)
    by_chain = result_of("lemma3.interval", f"K={K} g={g} interval=hindsight", variant="printed").measured.value
    assert 0.8 < by_hand < by_chain < 1


def test_the_recalled_constant_is_enough_for_arms_far_apart():
    result = result_of("lemma2.tails", "rewards=0.7,0.4 T=1e6 fault=recalled")
    assert (result.verdict, result.bound) == ("holds", pytest.approx((1.05 / (0.1 * 0.21)) ** 2))


def test_the_recalled_constant_is_not_given_as_printed():
    assert tails.faults["recalled"].is_misreading
    with pytest.raises(InputError, match="no printed variant"):
        tails.variant("printed")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("lemma3", "mu_1=0.4 mu_2=0.7"),
        ("lemma3", "mu_1=0.9 mu_2=0.1 lam=1.8"),
        ("index-order", "S=3 N=2"),
        ("index-order", "T=2"),
        ("lemma4", "rewards=0.5,0.5"),
    ],
)
def test_outside_the_hypotheses(name, settings):
    assert result_of(name, settings).verdict == "not-applicable"


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("eq1", "T=1e9", "too many states"),
        ("prop1", "b=0.9 T=5000", "too many states"),
        ("prop1", "rewards=0.7,0.4,0.2", "two arms"),
        ("lemma3", "mu_1=0.5", "together"),
        ("beta-binomial", "y=1e-300", "denominator"),
    ],
)
def test_what_cannot_be_done_is_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        result_of(name, settings)
