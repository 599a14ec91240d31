"""PEGE's exact regret and risk on the unit sphere, with normal errors and b_k = e_k.

There the estimate after c cycles is N(z, σ² I/c). docs/papers/pege.md derives what follows.
"""

import math

import numpy as np

from bandit_bounds.bandits.linear.arm_sets import unit_sphere
from bandit_bounds.bandits.linear.bandit import LinearBandit, Noise, NormalPrior
from bandit_bounds.bandits.linear.exploration import AlongAxes, Exploration
from bandit_bounds.bandits.linear.schedule import Timeline
from bandit_bounds.bandits.thompson.quadrature import gauss_legendre
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats

RELATIVE_ERROR = 1e-9
"""Covers the quadrature (under 1e-11) and the log-gamma difference in E‖Z‖ (near 1e-10 at r = 100,000)."""

_REACH = 9.5  # A normal density has less than 1e-20 of its mass beyond this.
_NODES = 48


def cosine_shortfall(m: Floats, r: int) -> Floats:
    """1 − E cos θ, for the angle θ between μ and a draw from N(μ, I_r), at each m = ‖μ‖²."""
    rule = list(zip(*gauss_legendre(_NODES), strict=True))
    shortfall = np.empty_like(m)
    is_large = m > max(100, r)

    # E cos θ = √(2m/π) ∫ cos^r φ exp(−m sin²φ/2) dφ over [0, π/2]; the integrand is below exp(−(m + r) sin²φ/2).
    small = m[~is_large]
    end = np.arcsin(np.minimum(1, _REACH / np.sqrt(small + r)))
    integral = sum(w * np.cos(x * end) ** r * np.exp(-small * np.sin(x * end) ** 2 / 2) for x, w in rule)
    shortfall[~is_large] = 1 - np.sqrt(2 * small / math.pi) * end * integral

    # For large m that subtraction cancels, so it is done under the integral, with v = √m sin φ.
    large = m[is_large]
    integral = sum(
        w * math.exp(-((x * _REACH) ** 2) / 2) * -np.expm1((r - 1) / 2 * np.log1p(-((x * _REACH) ** 2) / large))
        for x, w in rule
    )
    shortfall[is_large] = math.sqrt(2 / math.pi) * _REACH * integral
    return shortfall


def refuse_other_instances(exploration: Exploration, bandit: LinearBandit) -> None:
    unit = unit_sphere(bandit.prior.r)
    if (bandit.arms, exploration, bandit.noise) != (unit, AlongAxes(unit.semi_axes), Noise.GAUSSIAN):
        raise InputError(
            "PEGE's exact regret is known on the unit sphere with Gaussian errors, exploring along the axes; "
            "simulate this instance instead"
        )


def greedy_gaps(bandit: LinearBandit, c: Floats) -> Floats:
    """The mean cost of a greedy period, for an estimate from each number of cycles in `c`."""
    r, norm = bandit.prior.r, bandit.prior.mean_norm
    if isinstance(bandit.prior, NormalPrior):
        return norm * -np.expm1(-np.log1p(r * bandit.sigma**2 / c) / 2)  # 1 − √(c/(c + rσ²))
    return norm * cosine_shortfall(c * (norm / bandit.sigma) ** 2, r)


def expected_regret(bandit: LinearBandit, cycles: Timeline, c: Floats) -> Floats:
    """The regret at each checkpoint, averaged over the prior. `c` counts the cycles behind each estimate."""
    prior = bandit.prior
    mean_z = np.zeros(prior.r) if isinstance(prior, NormalPrior) else np.array(prior.z)
    return cycles.exploration_regret(prior.mean_norm - mean_z) + cycles.exploitation_regret(greedy_gaps(bandit, c))


def cancellation(bandit: LinearBandit, cycles: Timeline, c: Floats) -> Floats:
    """The error at each checkpoint that does not shrink with the regret: ‖z‖ − z_k and 1 − E cos θ are differences."""
    r, norm = bandit.prior.r, bandit.prior.mean_norm
    is_subtracted = c * norm**2 <= max(100, r) * bandit.sigma**2
    greedy = cycles.exploitation_regret(np.where(is_subtracted, 1e-13, 1e-20))
    return norm * (cycles.exploration_regret(np.full(r, 1e-15)) + greedy)
