import math

import mpmath
import numpy as np
import pytest

from bandit_bounds.bandits.indices.formulas import bayes_ucb_headroom
from bandit_bounds.bandits.thompson.beta import beta_quantile
from bandit_bounds.bandits.thompson.quadrature import win_probabilities

mp = mpmath.mp.clone()
mp.dps = 45


def log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def distance_to_quantile(a, b, chance, x):
    """Relative, by one Newton step on the log of the cdf, which is integrated from the density."""
    a, b, x = mp.mpf(a), mp.mpf(b), mp.mpf(x)
    deviation = mp.sqrt(a * b / (a + b) ** 3)

    def relative_density(y):
        return mp.exp((a - 1) * mp.log(y / x) + (b - 1) * mp.log((1 - y) / (1 - x)))

    edges = [x - steps * deviation for steps in (16, 4, 1, 0)]
    ratio = mp.quad(relative_density, edges, method="gauss-legendre", maxdegree=4)
    log_cdf = mp.log(ratio) + (a - 1) * mp.log(x) + (b - 1) * mp.log(1 - x) - log_beta(a, b)
    return float((log_cdf - mp.log(chance)) * ratio / x)


@pytest.mark.parametrize("level", [1.0, 20.0, 45.0])
@pytest.mark.parametrize(
    ("successes", "failures"),
    [(1e8, 999), (1e15, 999), (1e12, 9e5), (1e6, 1e6), (1e18, 1e6), (9e11, 1e11), (9e14, 1e14), (3e17, 7e17)],
)
def test_the_bayes_ucb_index_at_huge_counts(successes, failures, level):
    headroom = float(bayes_ucb_headroom(successes, failures, level))
    # A millionth of the posterior's width, or else the spacing of doubles.
    allowed = max(1e-6 / math.sqrt(failures), 1e-15)
    assert abs(distance_to_quantile(failures + 1, successes + 1, math.exp(-level), headroom)) < allowed


def test_a_quantile_does_not_depend_on_its_batch():
    a, b, chances = np.array([[3, 1000], [1e12, 1e12]]), np.array([[4, 1e9], [1e13, 1e13]]), [[0.1, 1e-9], [1e-9, 1]]
    assert beta_quantile(a, b, chances).tolist() == np.vectorize(beta_quantile)(a, b, chances).tolist()
    assert beta_quantile(a, b, chances)[1, 1] == 1


@pytest.mark.parametrize("n", [10**3, 10**9, 10**12, 10**15])
def test_win_probabilities_of_arms_that_seldom_fail_or_seldom_pay(n):
    (a1, b1), (a2, b2) = (3, n), (5, 2 * n)
    terms = (log_beta(a1 + i, b1 + b2) - log_beta(1 + i, b2) - log_beta(a1, b1) - mp.log(b2 + i) for i in range(a2))
    second = float(sum(map(mp.exp, terms)))
    few, many = (a1 - 1, a2 - 1), (b1 - 1, b2 - 1)
    assert win_probabilities(few, many) == pytest.approx([1 - second, second], abs=1e-10, rel=0)
    assert win_probabilities(many, few) == pytest.approx([second, 1 - second], abs=1e-10, rel=0)


@pytest.mark.parametrize("n", [10**12, 10**15])
def test_win_probabilities_of_close_arms_with_huge_counts(n):
    # The arms' skews cancel in the difference of their log-odds, which is then normal to within about 1/n.
    a, b = (3 * n // 10, 3 * n // 10 + math.isqrt(n)), (7 * n // 10, 7 * n // 10 - math.isqrt(n))
    lead = mp.psi(0, a[1]) - mp.psi(0, b[1]) - mp.psi(0, a[0]) + mp.psi(0, b[0])
    second = float(mp.ncdf(lead / mp.sqrt(sum(mp.psi(1, count) for count in (*a, *b)))))
    chances = win_probabilities(np.array([*a, 1]) - 1, np.array([*b, 10**6]) - 1)
    assert chances == pytest.approx([1 - second, second, 0], abs=1e-10, rel=0)


def test_a_new_arm_beats_a_well_known_one_with_the_chance_that_it_fails():
    assert win_probabilities([3e14 - 1, 0], [7e14 - 1, 0]) == pytest.approx([0.3, 0.7], abs=1e-10, rel=0)


def test_many_like_arms_win_equally_often():
    assert win_probabilities(np.full(1000, 0.5), 1e9) == pytest.approx(np.full(1000, 1e-3), rel=1e-10)
