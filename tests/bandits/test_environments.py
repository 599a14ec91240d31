import math

import numpy as np
import pytest

from bandit_bounds.bandits.enumeration import enumerate_regret
from bandit_bounds.bandits.environments import (
    Alternating,
    Bernoulli,
    CorruptedStart,
    GaussianPrior,
    LossTable,
    ThresholdAdversary,
    UniformPrior,
)
from bandit_bounds.bandits.play import play, play_runs
from bandit_bounds.bandits.settings import ANY_ENVIRONMENT
from bandit_bounds.formula.instance import Instance


class WinStayLoseShift:
    def __init__(self, n_arms, rng):
        self.n_arms, self.arm = n_arms, 0

    def probabilities(self):
        return np.eye(self.n_arms)[self.arm]

    def select(self):
        return self.arm

    def update(self, arm, reward):
        self.arm = (arm + (reward < 1)) % self.n_arms


def test_alternating_phases_grow_by_1_6_rounded_up():
    arms = Alternating((0.25, 0.0))
    best = [arms.mean_losses(t)[1] for t in range(1, 27)]
    assert best == [0] * 1 + [0.75] * 2 + [0] * 4 + [0.75] * 7 + [0] * 12
    assert arms.mean_losses(2).tolist() == [1, 0.75]
    assert arms.regret_range(1000) == (0, 250)


def test_a_corrupted_start_hides_the_gaps():
    arms = CorruptedStart((0, 0.25), 10)
    assert [arms.mean_losses(t).tolist() for t in (10, 11)] == [[1, 1], [0.375, 0.625]]
    assert arms.regret_range(110) == (0, 25)


def test_the_threshold_adversary_relents_on_the_first_arm_only():
    adversary, weights = ThresholdAdversary(4, 10), np.array([0.25, 0.06, 0.0625, 0.6275])
    assert adversary.mean_losses(10, weights).tolist() == [1, 0, 1, 1]
    assert adversary.mean_losses(11, weights).tolist() == [0, 0, 1, 1]
    assert adversary.mean_losses(10, weights[[2, 0, 1, 3]])[0] == 0


def test_a_tables_best_arm_depends_on_the_horizon():
    table = LossTable(np.array([[0, 1], [1, 0], [1, 0.5]]))
    assert (table.best_arm(1), table.best_arm(3)) == (0, 1)
    assert table.regret_range(3) == (-1, 1.5)


def test_the_worst_regret_under_a_prior_is_the_expected_range_of_the_means():
    assert UniformPrior(3).worst_regret(10) == 5
    assert GaussianPrior(2, 3.0).worst_regret(10) == pytest.approx(10 * 3 * 2 / math.sqrt(math.pi))


def test_losses_and_rewards_name_the_same_instance():
    by_losses, by_rewards = ({"losses": "0.3,0.7"}, {"rewards": "0.7,0.3"})
    variables = [ANY_ENVIRONMENT, *ANY_ENVIRONMENT.needs]
    assert Instance(variables, by_losses)["environment"] == Instance(variables, by_rewards)["environment"]


def test_regret_is_charged_by_means_and_not_by_lucky_rewards():
    class Scripted:
        arms = iter([1, 1, 0])

        def select(self):
            return next(self.arms)

        def update(self, arm, reward):
            assert reward == 1

    class Lucky:
        def random(self):
            return 0.99

    assert play(Scripted(), Bernoulli((0.1, 0.5)), [3], Lucky()).item() == pytest.approx(0.8)


def test_enumeration_and_play_agree_with_a_markov_chain():
    on_worse_arm, expected = 1.0, 0.0
    for _ in range(6):
        expected += 0.4 * on_worse_arm
        on_worse_arm = 0.3 * on_worse_arm + 0.3 * (1 - on_worse_arm)
    arms = Bernoulli((0.7, 0.3))
    assert enumerate_regret(WinStayLoseShift, arms, 6)[6].value == pytest.approx(expected, rel=1e-12)
    runs = play_runs(WinStayLoseShift, arms, [6], 5, 0, 1000).ravel()
    assert abs(runs.mean() - expected) < 5 * runs.std() / math.sqrt(1000)
