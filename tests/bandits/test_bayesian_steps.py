import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.integrate import quad

from bandit_bounds.bandits.environments import GaussianPrior, UniformPrior
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.papers.bayes_ts.deviations import Coin, Spikes, miss_under_uniform_prior
from bandit_bounds.papers.bayes_ts.histories import best_arm_chance, expectations
from bandit_bounds.papers.bayes_ts.improper import chance_first_is_dropped, least_regret
from bandit_bounds.papers.bayes_ts.optimism import OptimisticAnalysis


def test_the_improper_start_drops_the_best_arm_as_often_as_a_plain_simulation_does():
    rng, runs, means = np.random.default_rng(1), 40_000, np.array([0.7, 0.4])
    wins, losses = np.zeros((2, runs, 2))
    for _ in range(25):
        mixed = rng.beta(np.maximum(wins, 1), np.maximum(losses, 1))
        samples = np.select(
            [wins + losses == 0, wins == 0, losses == 0], [rng.integers(2, size=(runs, 2)), 0, 1], mixed
        )
        played = np.eye(2)[(samples + 1e-12 * rng.random((runs, 2))).argmax(axis=1)]
        pays = rng.random((runs, 2)) < means
        wins, losses = wins + played * pays, losses + played * ~pays
    simulated = ((wins[:, 0] == 0) & (losses[:, 0] > 0) & (wins[:, 1] > 0)).mean()
    exact = chance_first_is_dropped(means[:1], means[1:], 100)[0]
    assert exact == pytest.approx(simulated, abs=0.01)
    assert exact == pytest.approx(0.175, abs=1e-3)


def test_the_least_regret_of_the_improper_start_after_two_rounds():
    # Either order of "the best arm fails, its rival succeeds": 1/2 · 3/4 + 1/2 · 1/4 = 1/2 of (1 − p) q.
    # Twice the integral of that times p − q over q < p is 1/120, and two rounds remain.
    assert least_regret(4) == pytest.approx(2 / 120, rel=1e-13)


def test_a_stopped_count_against_every_sequence():
    coin, radius = Coin(0.3), lambda n: 0.8 / math.sqrt(n)
    expected = sum(
        0.3 ** sum(draws) * 0.7 ** (9 - sum(draws))
        for draws in itertools.product((0, 1), repeat=9)
        if any(abs(sum(draws[:n]) / n - 0.3) >= radius(n) for n in range(1, 10))
    )
    assert coin.miss_when_stopped(9, radius) == pytest.approx(expected, rel=1e-12)


def test_a_count_left_by_thompson_sampling_against_every_history():
    def chance(record, rounds):
        (s, f), draws = record[0], sum(record[0])
        if not rounds:
            return draws > 0 and abs(s / (s + f) - 0.3) >= 0.5 / math.sqrt(draws)
        total = 0
        for arm, failed in itertools.product((0, 1), repeat=2):
            after = [list(counts) for counts in record]
            after[arm][failed] += 1
            played = best_arm_chance(*zip(*record, strict=True), arm)
            total += played * (0.7 if failed else 0.3) * chance(after, rounds - 1)
        return total

    computed = Coin(0.3).miss_under_thompson(4, lambda n: 0.5 / math.sqrt(n))
    assert computed == pytest.approx(chance([[0, 0], [0, 0]], 4), rel=1e-12)


def test_spikes_of_half_the_mass_each_are_a_fair_coin():
    assert Spikes(0.5, 0.5).miss(21, 0.2) == pytest.approx(Coin(0.5).miss(21, 0.2), rel=1e-12)
    assert Spikes(1, 0.5).variance_proxy() == pytest.approx(1, rel=1e-13)


def test_the_variance_proxy_of_rare_spikes_is_where_the_moment_bound_starts_to_fail():
    proxy, tilts = Spikes(3.04, 0.0097).variance_proxy(), np.linspace(0.01, 7, 7000)
    moments = 1 - 2 * 0.0097 + 2 * 0.0097 * np.cosh(3.04 * tilts)
    assert (moments <= np.exp(1.0001 * proxy * tilts**2 / 2)).all()
    assert (moments > np.exp(0.9999 * proxy * tilts**2 / 2)).any()


def test_a_miss_under_the_uniform_prior_is_the_average_over_the_means():
    jumps = [s / 4 + side for s in range(5) for side in (-0.3, 0.3) if 0 < s / 4 + side < 1]
    expected, _ = quad(lambda mean: Coin(mean).miss(4, 0.3), 0, 1, points=jumps)
    assert miss_under_uniform_prior(4, 0.3) == pytest.approx(expected, rel=1e-10)


def test_the_chance_of_being_best_in_closed_form():
    assert best_arm_chance((1, 0), (0, 0), 0) == Fraction(2, 3)
    assert best_arm_chance((4, 2, 0), (0, 0, 0), 1) == Fraction(3, 9)  # Beta(a, 1) is the largest of a uniforms.


@pytest.mark.parametrize(("n_arms", "horizon"), [(2, 6), (3, 4)])
def test_enumerated_histories_give_the_regret_of_the_recursion(n_arms, horizon):
    everywhere, _ = expectations(OptimisticAnalysis(UniformPrior(n_arms), horizon, 1.0))
    regret = Thompson().exact_regret(UniformPrior(n_arms), horizon)[horizon].value
    assert everywhere == pytest.approx((1, regret, regret), abs=1e-13)


@pytest.mark.parametrize(("clipped", "sharpness"), [(False, 1.0), (True, 0.5)])
def test_enumeration_and_simulation_agree_on_the_good_event(clipped, sharpness):
    analysis = OptimisticAnalysis(UniformPrior(2), 4, 0.7, clipped, sharpness)
    runs = analysis.play(7, list(range(10_000)))
    for exact, values in zip(expectations(analysis)[1], runs, strict=True):
        on_good = values * runs.good * 1.0
        assert on_good.mean() == pytest.approx(exact, abs=5 * on_good.std() / 100)


def test_a_conditioned_run_lies_in_its_event_and_does_not_depend_on_its_block():
    analysis = OptimisticAnalysis(GaussianPrior(2, 1.0), 5, 1.5)
    assert not analysis.sampler(lambda run: run.good, given_good=False).draw(3, 0, 20).any()
    draw = analysis.sampler(lambda run: run.X, given_good=False).draw
    assert draw(3, 0, 20)[12:].tolist() == draw(3, 12, 8).tolist()
