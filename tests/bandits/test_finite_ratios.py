"""Information-directed sampling against duality, and the ratio at one posterior against its definition."""

import math

import mpmath
import numpy as np
import pytest

from bandit_bounds.bandits.finite.information import information_gains
from bandit_bounds.bandits.finite.model import FiniteModel
from bandit_bounds.bandits.finite.policies import POLICIES, information_directed
from bandit_bounds.bandits.finite.recursion import reachable_states
from bandit_bounds.core.errors import InputError
from bandit_bounds.papers.russo.precise import precise_ratio
from bandit_bounds.papers.russo.proof import regret_by_histories

KNOWN_ARM = FiniteModel.bernoulli([0.75, 0.25], [[0.5, 0.25], [0.5, 0.75]])


@pytest.mark.parametrize("n_arms", [2, 3, 7])
def test_no_distribution_beats_information_directed_sampling(n_arms):
    # δ²/I ≥ 2λδ − λ²I for any λ. The right side is linear in the distribution, so single arms bound them all.
    rng = np.random.default_rng(n_arms)
    model = FiniteModel.bernoulli(np.full(12, 1 / 12), rng.random((12, n_arms)))
    posteriors = rng.dirichlet(np.full(12, 0.5), 2000)
    actions = information_directed(model, posteriors)
    regrets, gains = posteriors @ model.gaps, information_gains(model, posteriors)
    regret, information = ((actions * side).sum(axis=1, keepdims=True) for side in (regrets, gains))
    slope = regret / information
    assert (2 * slope * regrets - slope**2 * gains).min(axis=1) == pytest.approx((slope * regret)[:, 0], rel=1e-5)
    assert actions.sum(axis=1) == pytest.approx(1)
    assert set((actions > 0).sum(axis=1)) == {1, 2}


@pytest.mark.parametrize("doubt", [0.25, 1e-3, 1e-100])
def test_an_arm_that_tells_nothing_is_mixed_in_by_its_closed_form(doubt):
    # (Δ_0 + w (Δ_1 − Δ_0))²/(w g) is least at w = Δ_0/(Δ_1 − Δ_0), whatever g is.
    weight = information_directed(KNOWN_ARM, np.array([[1 - doubt, doubt]]))[0, 1]
    assert weight == pytest.approx(doubt / (1 - 2 * doubt), rel=1e-12, abs=0)


def test_with_nothing_left_to_learn_it_plays_the_best_arm():
    assert information_directed(KNOWN_ARM, np.eye(2)).tolist() == [[1, 0], [0, 1]]


def test_it_refuses_too_many_arms():
    with pytest.raises(InputError, match="at most 200 arms"):
        information_directed(FiniteModel.bernoulli([1], [[0.5] * 201]), np.ones((1, 1)))


@pytest.mark.parametrize("half_gap", [0.5, 0.25, 2.0**-40])
def test_the_precise_ratio_has_its_closed_form(half_gap):
    high, low, even = 0.5 + half_gap, 0.5 - half_gap, np.array([0.5, 0.5])
    model = FiniteModel(even, [[[low, high], [high, low]], [[high, low], [low, high]]], [0, 1])
    with mpmath.workdps(60):
        information = sum(p * mpmath.log(2 * p) for p in (high, low) if p)
    assert precise_ratio(model, even, even) == pytest.approx(float(half_gap**2 / information), rel=1e-15)


def test_the_precise_ratio_keeps_the_conventions_for_no_information():
    first_arm = np.array([1.0, 0.0])
    assert precise_ratio(KNOWN_ARM, KNOWN_ARM.prior, first_arm) == math.inf
    assert precise_ratio(KNOWN_ARM, np.array([1.0, 0.0]), first_arm) == 0


def test_every_reachable_posterior_is_visited_with_its_mass():
    _, (masses, posteriors, _) = reachable_states(KNOWN_ARM, POLICIES["uniform"], 2)
    order = posteriors[:, 1].argsort()
    assert posteriors[order, 1] == pytest.approx([0.1, 0.25, 0.5])
    assert masses[order, 0] == pytest.approx([5 / 16, 1 / 2, 3 / 16])


def test_histories_are_charged_the_gaps_of_their_arms():
    assert regret_by_histories(KNOWN_ARM, POLICIES["greedy"], 6) == pytest.approx(6 / 16)
    assert regret_by_histories(KNOWN_ARM, POLICIES["uniform"], 4) == pytest.approx(4 / 8)
