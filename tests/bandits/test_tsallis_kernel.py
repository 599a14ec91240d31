"""The weights kernel against the reference on the same random numbers, and against exact values."""

import mpmath
import numba
import numpy as np
import pytest

from bandit_bounds.bandits import environments as envs
from bandit_bounds.bandits.general import simulation
from bandit_bounds.bandits.kernels import elementary, lanes
from bandit_bounds.bandits.kernels.general import world
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.tunings import exp3_at
from bandit_bounds.bandits.weights import Weights
from bandit_bounds.core.errors import NumericalError

KEY = 2**64 - 5


def tsallis(alpha, estimator="iw", scale=1.0, xi=None):
    return TsallisInf(alpha, lambda t: scale * np.sqrt((1 - 1 / t) / t), estimator, xi)


def replay(policy, environment, checkpoints, run):
    n_arms = environment.n_arms
    stride = 1 + 2 * n_arms
    [uniforms] = numbers = np.empty((1, stride * (checkpoints[-1] + 1)))
    world.start_runs(np.uint64(KEY), run, np.empty(1, dtype=np.uint64), numbers)
    arms = envs.Bernoulli(tuple(uniforms[:n_arms])) if isinstance(environment, envs.UniformPrior) else environment
    player, regrets = policy.player(n_arms, None), []
    for t, uniform in enumerate(uniforms[stride::stride], start=1):
        w = player.probabilities()
        means = arms.mean_losses(t, w)
        arm = w.cumsum().searchsorted(uniform)
        is_loss = uniform - w[:arm].sum() < w[arm] * means[arm]
        player.update(arm, 1 - (is_loss if getattr(arms, "is_bernoulli", False) else means[arm]))
        regrets.append(w @ means - means)
    to_arm = np.cumsum(regrets, axis=0)[np.array(checkpoints) - 1]
    return to_arm if arms.is_adaptive else to_arm.max(axis=1, keepdims=True)


@pytest.mark.parametrize(
    "policy",
    [
        exp3_at(0.2, 3),
        Weights(0.6, lambda t: 0.2 + 0 * t, gamma=lambda t: 0.3 + 0 * t, on_gains=True, bias=0.05),
        tsallis(0.5, "rv", 2),
        tsallis(0),
        tsallis(1e-6),
        tsallis(0.3, xi=(1, 0.05, 4)),
        tsallis(1 - 1e-6),
        tsallis(1),
    ],
)
@pytest.mark.parametrize(
    "environment",
    [
        envs.Alternating((0.2, 0, 0.4)),
        envs.CorruptedStart((0, 0.3, 0.3), 20),
        envs.LossTable(np.random.default_rng(0).random((100, 3))),
        envs.ThresholdAdversary(3, 60),
        envs.UniformPrior(3),
    ],
)
def test_a_run_follows_the_reference_path(policy, environment, monkeypatch):
    monkeypatch.setattr(simulation, "STRETCH", 16)
    checkpoints = (1, 7, 100)
    regrets = policy.engine(environment, checkpoints).draw(KEY, 3, 40)
    # The kernel's weights are good to about 1e-12, and importance weighting magnifies that from round to round.
    assert regrets[35] == pytest.approx(replay(policy, environment, checkpoints, 38), abs=1e-7)


def test_the_mean_is_the_exact_regret_and_tells_near_misses_apart():
    arms, policy = envs.Bernoulli((0.3, 0.7)), tsallis(0.5, "rv", 1.5)
    sample = policy.engine(arms, (8,)).draw(KEY, 0, 100_000)
    margin = 5 * sample.std() / np.sqrt(sample.size)
    assert abs(sample.mean() - policy.exact_regret(arms, 8)[8].value) < margin
    for other in tsallis(0.5, "rv", 0.75), tsallis(0.5, "iw", 1.5):
        assert abs(sample.mean() - other.exact_regret(arms, 8)[8].value) > margin


@pytest.mark.parametrize("alpha", [0, 0.3, 0.5, 1])
def test_a_run_does_not_depend_on_its_block(alpha):
    draw = tsallis(alpha, "rv", 4).engine(envs.ThresholdAdversary(5, 200), (300,)).draw
    assert np.array_equal(draw(KEY, 0, 70)[13:50], draw(KEY, 13, 37))


@pytest.mark.parametrize("alpha", [0, 1e-6, 0.5, 0.9, 1 - 1e-6, 1])
@pytest.mark.parametrize(("n_arms", "scale", "horizon"), [(1, 4, 50), (2, 40, 2000), (8, 1e4, 300), (1000, 40, 30)])
@pytest.mark.parametrize("estimator", ["iw", "rv"])
def test_extremes_stay_solved(alpha, n_arms, scale, horizon, estimator):
    arms = envs.Bernoulli((0.8,) + (1.0,) * (n_arms - 1))
    policy = tsallis(alpha, estimator, scale, tuple(np.geomspace(1e-2, 1e2, n_arms)))
    regrets = policy.engine(arms, (horizon,)).draw(KEY, 0, 32)
    assert 0 <= regrets.min() <= regrets.max() <= arms.worst_regret(horizon) + 1e-9


def test_a_nan_names_its_round():
    table = envs.LossTable(np.array([[0.5, 0.5], [np.nan, np.nan], [0.5, 0.5]]))
    with pytest.raises(NumericalError, match="in round 3"):
        tsallis(0.5).engine(table, (3,)).draw(KEY, 64, 1)


def test_exp_and_log1p_agree_with_mpmath():
    @numba.njit
    def apply(rows):
        y = lanes.load(rows, 1)
        lanes.store(rows, 0, elementary.exp(lanes.load(rows, 0)))
        lanes.store(rows, 1, elementary.log1p(y, 1 / (1 + y)))

    for low, high in (1e-20, 0.1), (0.1, 3), (3, 599):
        x = np.geomspace(low, high, lanes.WIDTH)
        rows = np.array([-x, np.expm1(x)])
        expected = [[float(mpmath.exp(v)) for v in rows[0]], [float(mpmath.log1p(v)) for v in rows[1]]]
        apply(rows)
        assert (np.abs(rows / expected - 1) < 2e-14 + 2e-16 * x).all()
