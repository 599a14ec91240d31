"""The Tsallis-INF reference against mpmath and by hand, and its exact regret against the walk over every path."""

import mpmath
import numpy as np
import pytest

from bandit_bounds.bandits.enumeration import enumerate_regret
from bandit_bounds.bandits.environments import Alternating, Bernoulli, LossTable, ThresholdAdversary
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.weights import weights
from bandit_bounds.core.errors import InputError, NumericalError


@pytest.mark.parametrize("alpha", [0, 1e-6, 0.3, 0.5, 1 - 1e-6, 1])
@pytest.mark.parametrize("eta", [0, 0.7])
def test_weights_meet_the_optimality_conditions(alpha, eta):
    estimates, xi = np.array([3.0, -1.0, 40.0, 2.5]), np.array([1, 0.01, 3, 20])
    w = weights(estimates, eta, alpha, xi)
    with mpmath.workdps(50):
        b = 1 - mpmath.mpf(alpha)
        slopes = [(1 - mpmath.mpf(p) ** -b) / b if b else mpmath.log(p) for p in w]  # ξ_i ∂Ψ/∂w_i
        gradient = [float(s / x + eta * e) for s, x, e in zip(slopes, xi, estimates, strict=True)]
    assert w.sum() == pytest.approx(1, abs=2e-14)
    assert np.ptp(gradient) < 1e-12


def test_a_nan_estimate_is_reported():
    with pytest.raises(NumericalError):
        weights(np.array([0, np.nan]), 1.0, 0.5)


def test_the_baseline_goes_to_arms_of_weight_at_least_eta_squared():
    policy, w = TsallisInf(0.5, lambda t: 0.5, "rv"), np.array([0.65, 0.25, 0.1])
    assert policy.estimate(policy.tuning(1), np.arange(3) == 1, 1.0, w).tolist() == [0.5, 2.5, 0]
    assert policy.estimate(policy.tuning(1), np.arange(3) == 2, 1.0, w).tolist() == [0.5, 0.5, 10]


@pytest.mark.parametrize(("alpha", "estimator"), [(0.5, "rv"), (0.3, "iw"), (1, "iw")])
@pytest.mark.parametrize(
    "arms", [Alternating((0, 0.3)), ThresholdAdversary(3, 3), LossTable(np.random.default_rng(0).random((5, 2)))]
)
def test_exact_regret_agrees_with_walking_every_path(alpha, estimator, arms):
    policy = TsallisInf(alpha, lambda t: 0.9 / np.sqrt(t), estimator)
    merged, walked = policy.exact_regret(arms, 5), enumerate_regret(policy.player, arms, 5)
    assert [at.value for at in merged.values()] == pytest.approx([at.value for at in walked.values()], abs=1e-12)


def test_paths_whose_weights_underflow_are_charged_to_the_error():
    regret = TsallisInf(1, lambda t: 4 / np.sqrt(t), "iw").exact_regret(Bernoulli((0.3, 0.7)), 10)[10]
    assert 0 < regret.low <= regret.high < regret.low + 1e-10


def test_exact_regret_refuses_what_it_cannot_finish():
    with pytest.raises(InputError, match="it reaches T="):
        TsallisInf(0.5, np.sqrt, "iw").exact_regret(Bernoulli((0.3, 0.7)), 10**12)
