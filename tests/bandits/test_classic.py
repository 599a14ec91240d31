import numpy as np
import pytest

from bandit_bounds import InputError, audit, simulate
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


def test_ucb_v_on_a_table_plays_its_index(tmp_path):
    losses = np.random.default_rng(0).random((400, 2)) * [0.1, 1]
    np.save(tmp_path / "losses.npy", losses)
    regrets = []
    for first, second in (0, 1), (1, 0):
        arms = [first, second]
        for t in range(3, 401):
            seen = [1 - losses[np.flatnonzero(np.equal(arms, arm)), arm] for arm in (0, 1)]
            bounds = [x.mean() + np.sqrt(2 * x.var() * np.log(t) / len(x)) + 3 * np.log(t) / len(x) for x in seen]
            arms.append(np.argmax(bounds))
        regrets.append(losses[range(400), arms].sum() - losses[:, 0].sum())
    for seed in range(3):
        regret = simulate("ucb-v", table=tmp_path / "losses.npy", runs=1, seed=seed).regret.value
        assert np.isclose(regret, regrets, rtol=1e-9).any()


def test_an_audit_refutes_a_bound_that_ucb_v_breaks(tmp_path):
    # Its first two rounds alone cost the gap, and the term 3 log t/pulls brings it back to the worse arm.
    assert audit("E[regret] <= 1", policy="ucb-v", K=2, T=40, jobs=1, out=tmp_path).status == "refuted"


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
