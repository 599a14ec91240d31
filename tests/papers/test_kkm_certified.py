"""The certified bound on Thompson Sampling's pulls, against sums in mpmath and exact pulls."""

import math

import mpmath
import pytest

from bandit_bounds.bandits.thompson.exact import expected_pulls
from bandit_bounds.formula.arithmetic import kl
from bandit_bounds.papers.kkm import certified

PAIRS = [(0.4, 0.7), (0.1, 0.9), (0.02, 0.3), (0.8, 0.99)]


def term(function, mean, y, s):
    """E function(G), with G from the Beta posterior itself."""
    with mpmath.workdps(60):
        mean, y = mpmath.mpf(mean), mpmath.mpf(y)
        chances = (mpmath.binomial(s, k) * mean**k * (1 - mean) ** (s - k) for k in range(s + 1))
        above = (mpmath.betainc(s - k + 1, k + 1, 0, 1 - y, regularized=True) for k in range(s + 1))
        return float(sum(chance * function(G) for chance, G in zip(chances, above, strict=True)))


def test_both_sums_are_the_posteriors_own():
    starvation = sum(term(lambda G: 1 / G - 1, 0.9, 0.4, s) for s in range(45))
    exploration = sum(term(lambda G: min(1, 1000 * G), 0.1, 0.7, s) for s in range(45))
    assert starvation <= certified.starvation_cost(0.9, 0.4) <= starvation + certified.NEGLIGIBLE
    assert exploration <= certified.exploration_cost(0.1, 0.7, 1000) <= exploration + certified.NEGLIGIBLE


@pytest.mark.parametrize(("mu_a", "mu_1"), PAIRS)
@pytest.mark.parametrize("s", [0, 1, 7, 60])
@pytest.mark.parametrize("share", [0.2, 0.9])
def test_each_term_is_below_its_closed_form(mu_a, mu_1, s, share):
    y = mu_a + share * (mu_1 - mu_a)
    allowed = certified.starvation_tail(mu_1, y, s) - certified.starvation_tail(mu_1, y, s + 1)
    assert term(lambda G: 1 / G - 1, mu_1, y, s) <= allowed
    for beta in (1, 0.1):
        assert term(lambda G: min(1, 50 * G), mu_a, y, s) <= 50**beta * math.exp(-certified.decay(mu_a, y, beta) * s)


def test_the_decay_tends_to_the_divergence():
    assert certified.decay(0.4, 0.6, 1e-7) / 1e-7 == pytest.approx(kl(0.4, 0.6), rel=1e-5)


def test_the_bound_is_above_the_exact_pulls():
    assert all(
        pulls <= certified.most_pulls(0.1, 0.9, t) for t, pulls in enumerate(expected_pulls((0.9, 0.1), 40)[:, 1], 1)
    )


@pytest.mark.parametrize("horizon", [3, 10**4, 10**18])
def test_the_constant_covers_the_computed_bound_at_every_horizon(horizon):
    leading = 1.5 * math.log(horizon) / kl(0.1, 0.9)
    assert certified.most_pulls(0.1, 0.9, horizon) <= leading + certified.constant_of_arm(0.1, 0.9, 0.5)
