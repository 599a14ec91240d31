"""The ways in which published code gets a weights policy wrong. Each is the policy with one thing changed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bandit_bounds.bandits.tsallis.rates import FrozenRate, ScaledRate
from bandit_bounds.bandits.weights import Tuning, Weights
from bandit_bounds.core.sampler import Floats


class Suspect(NamedTuple):
    policy: Weights
    estimate: Callable[[Weights, Tuning, Any, Floats, Floats], Floats] | None = None
    """In place of `Weights.estimate`."""
    unnormalised: Callable[[Weights, Floats], Any] | None = None
    """From η L̂ to weights that are divided by their sum, in place of `Weights.probabilities`."""
    divides_on_arrival: bool = False


def _on_rewards(policy: Weights, now: Tuning, is_drawn: Any, loss: Floats, p: Floats) -> Floats:
    return policy.estimate(now, is_drawn, 1 - loss, p)


def _unweighted(policy: Weights, now: Tuning, is_drawn: Any, loss: Floats, p: Floats) -> Floats:
    return policy.estimate(now._replace(ix=1 - p), is_drawn, loss, p)


def _shifted(scaled: Floats) -> Floats:
    return scaled - scaled.min(axis=-1, keepdims=True)


def _unsolved(policy: Weights, scaled: Floats) -> Floats:
    alpha, xi = policy.alpha, policy.xi_for(scaled.shape[-1])
    if alpha == 1:
        return np.exp(-xi * _shifted(scaled))
    bases = np.abs(1 + (1 - alpha) * xi * scaled).clip(1e-9)
    return (bases / bases.min(axis=-1, keepdims=True)) ** (-1 / (1 - alpha))


def _copies(policy: Weights, field: str, values: dict[str, Any]) -> dict[str, Suspect]:
    return {name: Suspect(replace(policy, **{field: value})) for name, value in values.items()}


def of_exponential_weights(policy: Weights, K: int, is_late: bool) -> dict[str, Suspect]:
    ours, other = ("rewards", "losses") if policy.on_gains else ("losses", "rewards")
    gamma, factors = policy.gamma, {"the exponent lacks its division by K": float(K)}
    factors |= {f"the exponent is off by a factor, about {f} times the paper's": f for f in (0.5, 0.9, 1.1, 2)}
    suspects = {
        "rewards are taken for losses": Suspect(policy, _on_rewards),
        **_copies(policy, "on_gains", {f"{other} are importance-weighted in place of {ours}": not policy.on_gains}),
        "the reward is not divided by the arm's probability (no importance weighting)": Suspect(policy, _unweighted),
        **_copies(policy, "rate", {name: ScaledRate(policy.rate, factor) for name, factor in factors.items()}),
    }
    mixings = {
        "no uniform share is mixed in": lambda t: 0 * t,
        "γ/K is added without the factor 1 − γ, and the sum divided out": lambda t: gamma(t) / (1 + gamma(t)),
        "γ is added in place of γ/K": lambda t: gamma(t) * K / (1 + gamma(t) * (K - 1)),
        "γ and 1 − γ are swapped": lambda t: 1 - gamma(t),
    }
    if getattr(gamma, "constant", None) != 0:
        suspects |= _copies(policy, "gamma", {f"the mixing is wrong: {how}": share for how, share in mixings.items()})
    late = "a late reward is divided by the arm's probability when it arrives, and not when the arm was played"
    return suspects | ({late: Suspect(policy, divides_on_arrival=True)} if is_late else {})


_WRONG_BASELINES = {
    "the baseline is misplaced: it is added to the drawn arm only": (
        lambda policy, now, is_drawn, loss, p: is_drawn * policy.estimate(now, is_drawn, loss, p)
    ),
    "the baseline is subtracted and never added back": (
        lambda policy, now, is_drawn, loss, p: policy.estimate(now, is_drawn, loss, p) - 0.5 * (p >= now.threshold)
    ),
    "the baseline is always 1/2, also where w < η²": (
        lambda policy, now, *seen: policy.estimate(now._replace(threshold=0), *seen)
    ),
}


def of_tsallis_inf(policy: Weights) -> dict[str, Suspect]:
    rate, unsolved = policy.rate, "the normaliser is not solved for: it is {}, and the weights are divided by their sum"
    rates = {
        "the policy never learns: it plays uniformly": ScaledRate(rate, 0),
        "the learning rate is frozen at η_2": FrozenRate(rate),
        "the learning rate is that of the round before, η_{t−1}": lambda t: rate(np.maximum(t - 1, 1)),
        "the learning rate is that of the round after, η_{t+1}": lambda t: rate(t + 1),
    }
    scaled = {
        f"the learning rate is off by a factor, about {factor:.3g} times the paper's": ScaledRate(rate, factor)
        for factor in (0.1, 0.25, 0.5, 0.707, 0.9, 1.1, 1.41, 2, 4, 10)
    }
    suspects = {
        "rewards are taken for losses": Suspect(policy, _on_rewards),
        "the policy is greedy on the estimates": Suspect(policy, unnormalised=lambda _, z: _shifted(z) < 1e-9),
        "the loss is not divided by the arm's probability (no importance weighting)": Suspect(policy, _unweighted),
        **_copies(policy, "rate", rates),
        unsolved.format("0"): Suspect(policy, unnormalised=_unsolved),
        unsolved.format("min L̂"): Suspect(policy, unnormalised=lambda own, z: _unsolved(own, _shifted(z))),
        # The root beyond the poles gives the weights of −L̂.
        "the normaliser is the wrong root, as when Newton's method starts beyond the poles": Suspect(
            policy, lambda own, *seen: -own.estimate(*seen)
        ),
        **_copies(policy, "on_gains", {"rewards are importance-weighted in place of losses": True}),
        **_copies(policy, "rate", scaled),
    }
    if policy.estimator == "iw":
        return suspects | _copies(policy, "estimator", {"the estimates have the reduced-variance baseline": "rv"})
    missing = "the baseline is missing: the estimates are plain importance-weighted ones"
    suspects |= {name: Suspect(policy, estimate) for name, estimate in _WRONG_BASELINES.items()}
    return suspects | _copies(policy, "estimator", {missing: "iw"})


def is_a_wrong_root(estimates: Floats, eta: float, played: Floats) -> bool:
    """Whether, at α = 1/2, `played` ∝ (L̂ − x)^−2 for an x above min L̂ where Σ w is 1 or as near as it gets."""
    low, roots = int(estimates.argmin()), np.sqrt(np.abs(played))
    with np.errstate(all="ignore"):
        candidates = [(estimates * roots + s * estimates[low] * roots[low]) / (roots + s * roots[low]) for s in (1, -1)]
        for x in np.concatenate(candidates):
            w = 4 / (eta * (estimates - x)) ** 2
            slopes = w / (estimates - x)
            is_an_end_point = abs(w.sum() - 1) < 0.01 or abs(slopes.sum()) < 0.01 * np.abs(slopes).sum()
            if x > estimates[low] and is_an_end_point and np.abs(w / w.sum() - played).max() < 1e-3:
                return True
    return False
