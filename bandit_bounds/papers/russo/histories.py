"""The Bayesian regret from its definition: every history on its own, charged the gaps of the arms that it played."""

import numpy as np

from bandit_bounds.authoring import InputError
from bandit_bounds.bandits.finite.model import FiniteModel
from bandit_bounds.bandits.finite.policies import PosteriorPolicy

MAX_HORIZON = 20
MAX_ENTRIES = 4e6
"""The most histories × parameters."""


def enumerated_regret(model: FiniteModel, policy: PosteriorPolicy, horizon: int) -> float:
    """Σ P(θ, h) Σ_t (μ(x*, θ) − μ(x_t, θ)) over the parameters θ and the histories h of length `horizon`."""
    weights, charges = model.prior[None, :], np.zeros((1, model.n_parameters))
    for _ in range(horizon):
        if horizon > MAX_HORIZON or len(weights) * model.outcomes.size > MAX_ENTRIES:
            raise InputError(f"T={horizon} is too large to list every history of this model; lower T")
        actions = policy(model, weights / weights.sum(axis=1, keepdims=True))
        extended = np.einsum("hp,hx,pxy->hxyp", weights, actions, model.outcomes)
        history, x, y = np.nonzero(extended.any(axis=3))
        weights, charges = extended[history, x, y], charges[history] + model.gaps.T[x]
    return float((weights * charges).sum())
