import math
from fractions import Fraction

import numpy as np
import pytest

from bandit_bounds.bandits.enumeration import enumerate_regret
from bandit_bounds.bandits.environments import Alternating, Bernoulli, complement
from bandit_bounds.bandits.thompson.exact import expected_pulls
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.thompson.quadrature import win_probabilities
from bandit_bounds.core.errors import InputError


def chance_that_second_wins(a1, b1, a2, b2):
    """The closed form for two Beta laws and a whole a2."""

    def log_beta(x, y):
        return math.lgamma(x) + math.lgamma(y) - math.lgamma(x + y)

    return sum(
        math.exp(log_beta(a1 + i, b1 + b2) - log_beta(1 + i, b2) - log_beta(a1, b1)) / (b2 + i) for i in range(a2)
    )


@pytest.mark.parametrize(
    ("successes", "failures"),
    [((0, 0), (0, 0)), ((7, 2), (3, 4)), ((7000, 20), (3000, 15)), ((900, 880), (100, 120)), ((0.7, 1), (0.1, 1.4))],
)
def test_win_probabilities_match_the_closed_form(successes, failures):
    second = chance_that_second_wins(successes[0] + 1, failures[0] + 1, successes[1] + 1, failures[1] + 1)
    assert win_probabilities(successes, failures) == pytest.approx([1 - second, second], abs=1e-9)


@pytest.mark.parametrize("scale", [1, 1000])
def test_with_no_failures_an_arm_wins_in_proportion_to_its_successes_plus_one(scale):
    successes = scale * np.array([[0, 1, 5], [2, 2, 0]])
    expected = (successes + 1) / (successes + 1).sum(axis=1, keepdims=True)
    assert win_probabilities(successes, 0) == pytest.approx(expected, abs=1e-9)


def test_the_player_selects_with_its_stated_probabilities():
    player = Thompson(sharpness=0.5).player(3, np.random.default_rng(1))
    for arm, reward in [(0, 1), (0, 1), (0, 1), (1, 0), (1, 0), (2, 1)]:
        player.update(arm, reward)
    frequencies = np.bincount([player.select() for _ in range(10_000)]) / 10_000
    assert frequencies == pytest.approx(player.probabilities(), abs=0.025)  # Five standard errors.


def test_a_fractional_reward_is_refused():
    with pytest.raises(InputError, match=r"0 or 1, and got 0\.25"):
        Thompson().player(2, np.random.default_rng(1)).update(0, 0.25)


def test_two_rounds_by_hand():
    # After one draw, that arm is drawn again with chance 2/3 if it paid and 1/3 if not.
    best, other = Fraction(7, 10), Fraction(4, 10)
    pulls_of_other = Fraction(1, 2) + ((1 + other) / 3 + 1 - (1 + best) / 3) / 2
    assert expected_pulls((0.7, 0.4), 2)[-1, 1] == pytest.approx(float(pulls_of_other), rel=1e-14)


@pytest.mark.parametrize(("means", "horizon"), [((0.4, 0.7), 6), ((0.2, 1.0, 0.5), 4)])
def test_the_recursion_matches_a_walk_of_every_path(means, horizon):
    arms = Bernoulli(complement(means))
    recursion, walk = Thompson().exact_regret(arms, horizon), enumerate_regret(Thompson().player, arms, horizon)
    assert [at.value for at in recursion.values()] == pytest.approx([at.value for at in walk.values()], abs=1e-13)


@pytest.mark.parametrize(("n_arms", "horizon"), [(2, 10**12), (10, 50), (100_000, 2)])
def test_a_recursion_that_is_too_large_is_refused(n_arms, horizon):
    with pytest.raises(InputError, match="too many states"):
        expected_pulls((0.5,) * n_arms, horizon)


@pytest.mark.parametrize("losses", [(0.3,), (0.5, 0.5)])
def test_equal_arms_have_no_regret_at_any_horizon(losses):
    regret = Thompson().exact_regret(Bernoulli(losses), 10**12)[10**12]
    # Two means that are equal as doubles may have been typed 1e-17 apart.
    assert regret.value == 0
    assert regret.high == 0 if len(losses) == 1 else 1e-5 < regret.high < 1e-2


def test_other_environments_fall_back_on_the_reference():
    arms = Alternating((0.0, 0.3))
    regrets = Thompson().engine(arms, (5,)).draw(1, 0, 1000).ravel()
    exact = Thompson().exact_regret(arms, 5)[5].value
    assert regrets.mean() == pytest.approx(exact, abs=5 * regrets.std() / math.sqrt(1000))
