"""The reference policies, against their definitions worked by hand. The kernels are tested against them in turn."""

from math import exp, log, sqrt

import numpy as np
import pytest
from scipy import stats

from bandit_bounds.bandits.baselines import Greedy
from bandit_bounds.bandits.indices.policy import BayesUcb, KlUcb
from bandit_bounds.bandits.thompson import posteriors as bayesian
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.thompson.quadrature import win_probabilities
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.tunings import exp3_at, ucb1
from bandit_bounds.bandits.weights import weights
from bandit_bounds.core.errors import InputError, NumericalError

HISTORY = [(0, 1), (1, 0), (0, 0), (0, 1), (1, 1), (0, 1), (1, 0)]
"""Arm 0 has 3 successes in 4 pulls, arm 1 has 1 in 3, and arm 2 has not been pulled."""


def after(history, player):
    for arm, reward in history:
        player.update(arm, reward)
    return player


def rng():
    return np.random.default_rng(0)


def truncated(centre, sd):
    return stats.truncnorm(-centre / sd, (1 - centre) / sd, centre, sd)


@pytest.mark.parametrize(
    ("posterior", "pulls", "total", "law"),
    [
        (bayesian.Beta(), 7, 3, lambda: stats.beta(4, 5)),
        (bayesian.Normal(3), 5, 1.7, lambda: stats.norm(1.7 * 9 / 46, sqrt(9 / 46))),
        (bayesian.TruncatedNormal(), 0, 0, stats.uniform),
        (bayesian.TruncatedNormal(), 1, 0.8, lambda: truncated(0.8, 1)),
        (bayesian.TruncatedNormal(), 9, -27, lambda: truncated(-3, 1 / 3)),
        (bayesian.TruncatedNormal(), 9, 36, lambda: truncated(4, 1 / 3)),
    ],
)
def test_a_posterior_has_the_mean_and_quantiles_of_its_law(posterior, pulls, total, law):
    state, levels, law = (np.full(3, float(pulls)), np.full(3, float(total))), np.array([0.1, 0.5, 0.9]), law()
    assert posterior.means(*state) == pytest.approx([law.mean()] * 3)
    assert sorted(posterior.quantiles(*state, levels)) == pytest.approx(law.ppf(levels))


def test_bayesian_players_follow_their_posteriors():
    greedy = Greedy().player(3, rng())
    assert greedy.probabilities() == pytest.approx([1 / 3] * 3)
    assert after(HISTORY, greedy).select() == 0
    assert (list(greedy.pulls), list(greedy.totals)) == ([4, 3, 0], [3, 1, 0])
    assert bayesian.even_over_largest(np.array([[1, 3, 3], [2, 1, 0]])).tolist() == [[0, 0.5, 0.5], [1, 0, 0]]

    player = after(HISTORY, Thompson(bayesian.Normal()).player(3, rng()))
    draws = stats.norm.ppf(rng().random((20, 3)), [3 / 5, 1 / 4, 0], np.sqrt([1 / 5, 1 / 4, 1]))
    assert [player.select() for _ in draws] == list(draws.argmax(axis=1))


def test_ucb1_plays_each_arm_once_and_then_the_largest_index():
    player, luck, rewards = ucb1().player(3, rng()), rng(), [[], [], []]
    for plays in range(300):
        indices = np.array([np.mean(own) + sqrt(2 * log(plays) / len(own)) if own else np.inf for own in rewards])
        leaders = indices == indices.max()
        assert player.probabilities() == pytest.approx(leaders / leaders.sum())
        arm = player.select()
        rewards[arm].append(luck.random() ** (arm + 1))
        player.update(arm, rewards[arm][-1])


@pytest.mark.parametrize("speed", [{}, {"speed": 3}])
def test_exp3_multiplies_the_drawn_arms_weight(speed):
    player, w, gamma = exp3_at(0.3, 3, **speed).player(3, rng()), np.ones(3), 0.3
    for arm, reward in [(0, 0.7), (1, 0.2), (0, 0.4), (2, 0.9), (1, 0.6)]:
        p = (1 - gamma) * w / w.sum() + gamma / 3
        assert player.probabilities() == pytest.approx(p)
        player.update(arm, reward)
        w[arm] *= exp(speed.get("speed", 1) * gamma * reward / (3 * p[arm]))
    player.update(0, 1e6)
    assert player.probabilities() == pytest.approx([0.8, 0.1, 0.1])


def test_index_players_take_the_level_of_the_coming_round():
    bayes = after(HISTORY, BayesUcb(log).player(3, rng()))
    assert bayes.policy.indices(bayes.seen) == pytest.approx(stats.beta.ppf(1 - 1 / 8, [4, 2, 1], [2, 3, 1]))
    u = KlUcb(log).indices(after([(0, 0.25), (0, 0.5), (0, 0.0)], KlUcb(log).player(2, rng())).seen)[0]
    assert 3 * stats.entropy([0.25, 0.75], [u, 1 - u]) == pytest.approx(log(4))
    assert list(after([(0, 0)], KlUcb(log).player(3, rng())).probabilities()) == [0, 0.5, 0.5]


@pytest.mark.parametrize("reward", [-0.01, 1.01, -1, 2])
def test_a_reward_outside_the_unit_interval_is_refused(reward):
    for player in (KlUcb(log).player(2, rng()), BayesUcb(log).player(2, rng()), Thompson().player(2, rng())):
        with pytest.raises(InputError, match="rewards"):
            player.update(0, reward)


@pytest.mark.parametrize("c", [1, 3])
def test_thompson_sampling_draws_from_the_sharpened_posteriors(c):
    player = after(HISTORY, Thompson(sharpness=c).player(2, rng()))
    a, b = [3 * c + 1, c + 1], [c + 1, 2 * c + 1]
    player.select()
    assert list(player.samples) == list(rng().beta(a, b))
    first_wins = stats.betabinom.cdf(a[1] - 1, a[1] + b[1] - 1, a[0], b[0])
    assert player.probabilities() == pytest.approx([1 - first_wins, first_wins], rel=1e-12)


@pytest.mark.parametrize("states", [[[2, 5]], [[0.5, 2.25]], [[2, 0.5], [3, 1]], [[3000, 1000], [700, 1]]])
def test_win_probabilities_where_one_kind_of_outcome_was_seen(states):
    # θ^(S+1) is uniform after S successes, so an arm wins in proportion to S + 1. Failures mirror that.
    counts = np.array(states)
    shares = (counts + 1) / (counts + 1).sum(axis=1, keepdims=True)
    assert win_probabilities(counts, 0) == pytest.approx(shares, abs=1e-9)
    assert win_probabilities(0, counts) == pytest.approx(1 - shares, abs=1e-9)


@pytest.mark.parametrize("alpha", [0, 0.3, 0.5, 1])
def test_tsallis_weights_invert_the_regularisers_gradient(alpha):
    w, xi, eta = np.array([[0.6, 0.3, 0.1], [0.05, 0.15, 0.8]]), np.array([0.4, 1.3, 2.5]), 0.7
    z = -np.log(w) if alpha == 1 else (w ** (alpha - 1) - 1) / (1 - alpha)
    assert weights(z / (eta * xi) - 40, eta, alpha, xi) == pytest.approx(w, rel=1e-11)
    assert weights(z / eta + 40, eta, alpha) == pytest.approx(w, rel=1e-11)


@pytest.mark.parametrize("estimator", ["iw", "rv"])
def test_tsallis_estimates_round_by_round(estimator):
    player, total = TsallisInf(0.5, lambda t: 0.9 / np.sqrt(t), estimator).player(3, rng()), np.zeros(3)
    for t, (arm, loss) in enumerate([(0, 0.9), (1, 0.2), (0, 1.0), (2, 0.4), (0, 0.7), (1, 0.1)], 1):
        w = weights(total, 0.9 / sqrt(t), 0.5)
        assert player.probabilities() == pytest.approx(w)
        baseline = 0.5 * (w >= 0.81 / t) * (estimator == "rv")
        total += (np.arange(3) == arm) * (loss - baseline) / w + baseline
        player.update(arm, 1 - loss)
        assert player.estimates == pytest.approx(total)


def test_a_failed_solve_names_its_round():
    player = TsallisInf(0.5, np.sqrt, "iw").player(2, rng())
    player.update(0, np.nan)
    with pytest.raises(NumericalError, match="in round 2"):
        player.select()
