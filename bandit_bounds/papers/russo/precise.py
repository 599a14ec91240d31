"""The information ratio at one posterior, in rationals and mpmath, to confirm what doubles have found."""

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from bandit_bounds.authoring import Floats, working_digits
from bandit_bounds.bandits.finite.model import FiniteModel

DIGITS = 40


def _rational(values: Floats) -> Any:
    return np.vectorize(Fraction, otypes=[object])(values)


def _distributions(masses: Floats) -> Any:
    """Rationals that add up to exactly 1 along the last axis. The largest takes up the rounding error."""
    exact = _rational(masses)
    is_largest = masses.argmax(axis=-1)[..., None] == np.arange(masses.shape[-1])
    return np.where(is_largest, exact + 1 - exact.sum(axis=-1, keepdims=True), exact)


def _divergence(law: Fraction, marginal: Fraction) -> Any:
    """One outcome's share of a relative entropy, in the form that is never negative."""
    import mpmath

    if law in (0, marginal):
        return mpmath.mpmathify(marginal - law)
    # The terms agree to second order in law/marginal − 1.
    with mpmath.extraprec(2 * max(0, -mpmath.mag(mpmath.mpmathify(law / marginal - 1)))):
        return mpmath.log(mpmath.mpmathify(law / marginal)) * law - mpmath.mpmathify(law - marginal)


def precise_ratio(model: FiniteModel, posterior: Floats, actions: Floats) -> float:
    """Γ(h) = δ(h)²/I(h), with 0/0 = 0 and a/0 = ∞."""
    import mpmath

    masses, shares, laws = _distributions(posterior), _distributions(actions), _distributions(model.outcomes)
    means = laws @ _rational(model.rewards)
    regret = masses @ (means[np.arange(model.n_parameters), model.optimal_arm] - means @ shares)
    joint = masses[:, None, None] * laws
    marginal = joint.sum(axis=0)
    divergence = cache(_divergence)  # A symmetric model has few distinct terms.
    with working_digits(DIGITS):
        information = mpmath.mpf(0)
        for arm in np.unique(model.optimal_arm[posterior > 0]):
            alpha, given = masses[model.optimal_arm == arm].sum(), joint[model.optimal_arm == arm].sum(axis=0)
            for (x, y), mass in np.ndenumerate(given):
                information += divergence(mass / alpha, marginal[x, y]) * (shares[x] * alpha)
        if information == 0:
            return math.inf if regret else 0.0
        return float(mpmath.mpmathify(regret**2) / information)
