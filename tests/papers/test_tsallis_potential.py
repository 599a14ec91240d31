import math

import mpmath
import numpy as np
import pytest

from bandit_bounds.bandits.weights import weights
from bandit_bounds.papers.tsallis.potential import maximiser, potential, potential_gap, regulariser

ALPHAS = [0, 1e-9, 0.3, 0.5, 0.8, 1 - 1e-9, 1]
XI = np.array([0.5, 1, 7])
ESTIMATES = np.array([3.0, -1, 0.5])


def psi_by_definition(w, alpha, xi):
    if alpha == 0:
        return -sum((np.log(w) - w + 1) / xi)
    if alpha == 1:
        return sum((w * np.log(w) - w + 1) / xi)
    return -sum((w**alpha - alpha * w) / (alpha * (1 - alpha) * xi))


@pytest.mark.parametrize("alpha", [0, 0.3, 0.5, 0.8, 1])
def test_the_regulariser_is_the_papers(alpha):
    w = np.array([0.2, 0.7, 0.1])
    assert regulariser(w, alpha, XI) == pytest.approx(psi_by_definition(w, alpha, XI), rel=1e-13)


def test_the_centred_regulariser_is_continuous_in_alpha_and_takes_vertices():
    values = regulariser([0.2, 0.7, 0.1], np.array([0, 1e-12, 1 - 1e-12, 1]), XI, centred=True)
    assert values[[1, 2]] == pytest.approx(values[[0, 3]], rel=1e-10)
    assert regulariser([1, 0], np.array([0, 0.5, 1])).tolist() == [math.inf, -2, 1]


def test_a_batch_over_alpha_gives_the_policys_weights():
    expected = np.transpose([weights(ESTIMATES, 0.7, alpha, XI) for alpha in ALPHAS])
    assert maximiser(ESTIMATES, 0.7, np.array(ALPHAS), XI) == pytest.approx(expected, rel=1e-12)
    assert maximiser(ESTIMATES, 0, 0.3, XI) == pytest.approx(weights(ESTIMATES, 0, 0.3, XI), rel=1e-12)


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_the_potential_is_the_maximum_over_the_simplex(alpha):
    first = np.linspace(1e-6, 1 - 1e-6, 20_001)
    w = np.array([first, 1 - first])
    objective = -ESTIMATES[:2] @ w - psi_by_definition(w, alpha, XI[:2, None]) / 0.7
    assert potential(ESTIMATES[:2], 0.7, alpha, XI[:2]) == pytest.approx(objective.max(), abs=1e-7)


def test_in_mpmath_the_entropys_potential_is_a_log_sum_exp():
    with mpmath.workdps(50):
        eta = mpmath.mpf("0.7")
        expected = (mpmath.log(sum(mpmath.exp(-eta * total) for total in ESTIMATES)) - 2) / eta
        assert abs(potential(ESTIMATES, eta, 1) - expected) < 1e-45


@pytest.mark.parametrize("alpha", ALPHAS)
@pytest.mark.parametrize("eta", [1e-7, 0.7])
def test_the_gap_in_doubles_is_the_difference_of_potentials_in_mpmath(alpha, eta):
    step = np.array([0, 40, -2.0])
    with mpmath.workdps(60):
        rate = mpmath.mpf(eta)
        w = maximiser(ESTIMATES, rate, alpha, XI)
        expected = w @ step + potential(ESTIMATES + step, rate, alpha, XI) - potential(ESTIMATES, rate, alpha, XI)
        assert abs(potential_gap(w, step, rate, alpha, XI) / expected - 1) < 1e-35
    assert potential_gap(w.astype(float), step, eta, alpha, XI) == pytest.approx(float(expected), rel=1e-8)
