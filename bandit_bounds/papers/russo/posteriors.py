"""The ratio Γ(h) at a posterior, and the posteriors at which it is tested."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_bounds.authoring import Computed, Family, InputError, Instance, Var, between, integer
from bandit_bounds.bandits.finite.information import information_gains, information_ratios
from bandit_bounds.bandits.finite.model import FiniteModel
from bandit_bounds.bandits.finite.policies import PosteriorPolicy
from bandit_bounds.bandits.finite.recursion import reachable_states
from bandit_bounds.papers.russo.precise import precise_ratio
from bandit_bounds.papers.russo.setting import NO_INFORMATION

MAX_SEARCHED_PARAMETERS, MAX_SEARCHED_ENTRIES = 32, 10_000
LEAST_SEARCHED_MASS = 1e-6

PERIODS = Var("T", integer(1), "the last period whose posteriors are tested", 3)
posterior = Var("posterior", meaning="the masses of θ at h", default=lambda given: tuple(given["environment"].prior))


def ratio_at(model: FiniteModel, rule: PosteriorPolicy, masses: Any) -> Computed:
    """Γ(h) at every posterior that can be reached.

    A batch [θ, history] is worked out in doubles, and a single posterior again in rationals and mpmath.
    """
    posteriors = np.array(masses, dtype=float, ndmin=2) if np.ndim(masses) == 1 else masses.T
    actions = rule(model, posteriors)
    information = (actions * information_gains(model, posteriors)).sum(axis=1)
    ratios = information_ratios((actions * (posteriors @ model.gaps)).sum(axis=1), information)
    if np.ndim(masses) == 2:
        return Computed(ratios)
    where = {"actions": actions[0].tolist()}
    if ratios[0] == information[0] == 0:
        return Computed(0.0, limits=(0.0, 0.0), where=where, notes=(NO_INFORMATION,))
    return Computed(precise_ratio(model, posteriors[0], actions[0]), where=where)


@dataclass(frozen=True)
class Reachable:
    """Every posterior that a policy can reach, with a batch for each period."""

    model: FiniteModel
    rule: PosteriorPolicy
    horizon: int

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for t, (_, posteriors, _) in enumerate(reachable_states(self.model, self.rule, self.horizon), 1):
            yield {"t": t, "posterior": posteriors.T, "environment": self.model}


def priors(given: Instance) -> list[Family]:
    """The priors on the model's own parameters."""
    model = given["environment"]
    if "T" in given:
        raise InputError("T= does not go with a search over priors, which looks at one period")
    if model.n_parameters > MAX_SEARCHED_PARAMETERS or model.outcomes.size > MAX_SEARCHED_ENTRIES:
        raise InputError(
            f"the model is too large to search: the limits are {MAX_SEARCHED_PARAMETERS} parameters and "
            f"{MAX_SEARCHED_ENTRIES:,} parameters × arms × outcomes; use --exact"
        )
    masses = between(LEAST_SEARCHED_MASS, 1, log=True, entries=model.n_parameters)
    return [Family({"masses": masses}, lambda masses: {"posterior": masses / masses.sum(axis=0), "environment": model})]
