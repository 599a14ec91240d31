import numpy as np
import pytest

from bandit_bounds import InputError, simulate
from bandit_bounds.bandits.environments import LossTable
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.tunings import exp3_at


def test_exp3_mixes_a_uniform_share_into_the_normalised_weights():
    player = exp3_at(0.2, 4).player(4, None)
    player.update(0, 5 * np.log(3))  # It multiplies the first weight by 3.
    assert player.probabilities() == pytest.approx([0.45, *[0.55 / 3] * 3])


def test_exp3_after_one_reward():
    player = exp3_at(0.2, 4).player(4, None)
    player.update(1, 0.5)
    weight = np.exp(0.2 * 0.5 / (4 * 0.25))
    assert player.probabilities()[1] == pytest.approx(0.8 * weight / (weight + 3) + 0.05)


def test_ucb1_returns_to_a_worse_arm_when_its_bonus_says_so():
    def choices():
        pulls = [1, 1]
        for n in range(2, 200):
            arm = int(np.sqrt(2 * np.log(n) / pulls[1]) > 1 + np.sqrt(2 * np.log(n) / pulls[0]))
            pulls[arm] += 1
            yield arm

    assert simulate("ucb1", rewards=[1, 0], T=200, runs=1).regret.value == 1 + sum(choices())


def test_a_fractional_reward_is_refused_by_a_bernoulli_policy():
    with pytest.raises(InputError, match="0 or 1"):
        Thompson().player(2, None).update(0, 0.3)


def test_runs_are_the_same_on_one_and_four_workers_and_none_repeats():
    settings = {"losses": [0.3, 0.7], "T": 200}
    assert simulate("tsallis-iw", runs=1000, jobs=1, **settings) == simulate(
        "tsallis-iw", runs=1000, jobs=4, **settings
    )
    arms = LossTable(np.random.default_rng(0).random((60, 3)))
    draw = exp3_at(0.3, 3).engine(arms, (60,)).draw
    assert len(np.unique([draw(1, first, 250) for first in range(0, 1000, 250)])) == 1000
