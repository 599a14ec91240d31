"""Tsallis-INF's regulariser Ψ and potential Φ (JMLR 22(28), 2021, pp. 7-8), for α in [0, 1] and any ξ.

Arms lie along the first axis, and further axes hold a batch, over which η and α may vary too. ξ is a number, one
per arm, or one per arm and candidate. If any argument holds an mpmath number, all the work is done in mpmath.

>>> float(potential([0, 0, 0, 0], eta=1, alpha=0.5))
6.0
"""

import functools
import importlib
from typing import Any, TypeAlias

import numpy as np

from bandit_bounds.authoring import NumericalError, exp, expm1, log, log1p

MAX_NEWTON_STEPS = 200
Batch: TypeAlias = Any
"""Whatever NumPy makes an array of, in doubles or in mpmath numbers."""


def _entrywise(function: Any, x: Batch) -> Batch:
    x = np.asarray(x)
    return np.frompyfunc(function, 1, 1)(x) if x.dtype == object else function(x)


_exp, _expm1, _log, _log1p = (functools.partial(_entrywise, function) for function in (exp, expm1, log, log1p))


def _aligned(vectors: list[Batch], scalars: list[Batch]) -> list[Batch]:
    """Arrays in one arithmetic, with the vectors' arms on an axis before those of the batch."""
    arrays = [np.asarray(value) for value in (*vectors, *scalars)]
    if any(array.dtype == object for array in arrays):
        as_mpf = np.frompyfunc(importlib.import_module("mpmath").mpf, 1, 1)
        arrays = [np.asarray(as_mpf(array)) for array in arrays]
    else:
        arrays = [np.asarray(array, dtype=float) for array in arrays]
    per_arm, shared = arrays[: len(vectors)], [array[np.newaxis] for array in arrays[len(vectors) :]]
    axes = max(array.ndim for array in (*per_arm, *shared))
    return [array.reshape(array.shape + (1,) * (axes - array.ndim)) for array in per_arm] + shared


def _deformed(function: Any, a: Batch, x: Batch) -> Batch:
    """function(a x)/a for expm1 or log1p, with its limit x at a = 0."""
    nonzero = np.where(a == 0, 1, a)
    return np.where(a == 0, x, function(a * np.where(a == 0, 0, x)) / nonzero)


def _height(w: Batch, alpha: Batch) -> Batch:
    """−(w^α − α w − (1 − α))/(α (1 − α)): one arm's part of Ψ, less its value at w = 1, with the limits in α."""
    log_w, is_low = _log(np.where(w == 0, w + 1, w)), alpha <= 0.5
    from_zero = w - 1 - _deformed(_expm1, alpha, log_w)
    from_one = 1 - w + w * _deformed(_expm1, np.where(is_low, 0 * alpha, alpha - 1), log_w)
    interior = np.where(is_low, from_zero, from_one) / np.maximum(alpha, 1 - alpha)
    return np.where(w == 0, np.where(alpha == 0, np.inf, 1 / np.where(alpha == 0, 1, alpha)), interior)


def regulariser(w: Batch, alpha: Batch, xi: Batch = 1, *, centred: bool = False) -> Batch:
    """Ψ(w) = −Σ_i (w_i^α − α w_i)/(α (1 − α) ξ_i).

    At α = 0 the summand is (log w_i − w_i + 1)/ξ_i, and at α = 1 it is −(w_i log w_i − w_i + 1)/ξ_i. These are limits
    only after adding Σ_i 1/(α ξ_i), which `centred` does for every α: differences then keep their digits near α = 0.
    """
    w, xi, alpha = _aligned([w, xi], [alpha])
    is_inner = (alpha > 0) & (alpha < 1) & (not centred)
    offset = np.where(is_inner, 1 / np.where(is_inner, alpha, 1), 0)
    return ((_height(w, alpha) - offset) / xi).sum(axis=0)


def _mirror_step(w: Batch, push: Batch, alpha: Batch, xi: Batch) -> tuple[Batch, Batch]:
    """Move from w to the w′ in the simplex with ∇Ψ(w′) = ∇Ψ(w) − push − λ.

    Returns s_i = ξ_i w_i^(1−α) (push_i + λ) and log(w′_i/w_i) = −log(1 + (1−α) s_i)/(1−α). As (Σ w′)^(α−1) is concave
    in λ, Newton's method on it climbs to the root from below.
    """
    beta, log_w = 1 - alpha, _log(w)
    gain = xi * _exp(beta * log_w)
    push = push - push.min(axis=0)
    # Two points below the root: where the first weight reaches 1, and where the tangents at w sum to 1.
    at_vertex = (_deformed(_expm1, beta, log_w) / gain - push).max(axis=0, keepdims=True)
    on_tangent = ((w - w * gain * push).sum(axis=0, keepdims=True) - 1) / (w * gain).sum(axis=0, keepdims=True)
    multiplier = np.maximum(at_vertex, on_tangent)
    residual = 16 * (importlib.import_module("mpmath").eps if w.dtype == object else np.finfo(float).eps)
    for _ in range(MAX_NEWTON_STEPS):
        s = gain * (push + multiplier)
        log_ratio = -_deformed(_log1p, beta, s)
        moved = _exp(log_w + log_ratio)
        total = moved.sum(axis=0, keepdims=True)
        slope = (moved * gain / (1 + beta * s)).sum(axis=0, keepdims=True)
        following = multiplier + total * _deformed(_expm1, beta, _log(total)) / slope
        is_settled = (total - 1 <= residual) | (following == multiplier)
        if is_settled.all():
            return s, log_ratio
        multiplier = np.where(is_settled, multiplier, following)
    raise NumericalError("the weights that maximise the Tsallis-INF potential do not sum to 1")


def maximiser(estimates: Batch, eta: Batch, alpha: Batch, xi: Batch = 1) -> Batch:
    """The w that attains Φ(−L̂): the policy's weights. At η = 0 it is the minimiser of Ψ."""
    estimates, xi, eta, alpha = _aligned([estimates, xi], [eta, alpha])
    push = eta * (estimates - estimates.min(axis=0))
    return _exp(_mirror_step(0 * push + 1, push, alpha, xi)[1])


def potential(estimates: Batch, eta: Batch, alpha: Batch, xi: Batch = 1, *, centred: bool = False) -> Batch:
    """Φ(−L̂) = max over the simplex of −⟨w, L̂⟩ − Ψ(w)/η, for η > 0. `centred` is that of `regulariser`."""
    estimates, xi, eta, alpha = _aligned([estimates, xi], [eta, alpha])
    w = maximiser(estimates, eta[0], alpha[0], xi)
    return -(w * estimates).sum(axis=0) - regulariser(w, alpha[0], xi, centred=centred) / eta[0]


def potential_gap(w: Batch, estimate: Batch, eta: Batch, alpha: Batch, xi: Batch = 1) -> Batch:
    """⟨w, ℓ̂⟩ + Φ(−L̂ − ℓ̂) − Φ(−L̂), for η > 0 and any L̂ whose maximiser is the interior point w.

    Each Φ is of order 1/η and the result of order η, so it is summed as the Bregman divergence D_Ψ(w, w′)/η, whose
    terms are all non-negative. An error in the normaliser enters it only squared.
    """
    w, estimate, xi, eta, alpha = _aligned([w, estimate, xi], [eta, alpha])
    s, log_ratio = _mirror_step(w, eta * estimate, alpha, xi)
    return (w**alpha * (s + _deformed(_expm1, alpha, log_ratio)) / (xi * eta)).sum(axis=0)
