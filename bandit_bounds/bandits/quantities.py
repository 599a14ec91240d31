"""What a statement can say about a policy's play. Each quantity takes the policy, the environment and the horizon."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from bandit_bounds.bandits.environments import Environment
from bandit_bounds.bandits.experiment import Policy
from bandit_bounds.bandits.measures import Measure
from bandit_bounds.bandits.rounding import GAP_ERROR
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats, Sampler
from bandit_bounds.core.verdict import CurvePoint, Estimate
from bandit_bounds.formula.quantity import Computed, Quantity, Sampled

TIE = 1e-9
"""A run's total is a sum of doubles. Within this share of a threshold it counts as equal to it."""


class Measurable(Protocol):
    """A policy, whatever it plays against. Its `repr` holds its tuning."""

    def sampler(self, environment: Any, horizon: int, /) -> Sampler:
        """Runs whose mean is the regret."""

    def exact_regret(self, environment: Any, horizon: int, /) -> Mapping[int, Estimate]:
        """The regret at some horizons, the last among them. Raises InputError if that is out of reach."""


def regret_limits(environment: Any, horizon: int) -> tuple[float, float]:
    """What no policy's expected regret can pass. Where the best arm changes, a policy can beat every fixed arm."""
    least = environment.regret_range(horizon)[0] if isinstance(environment, Environment) else 0.0
    return least, environment.worst_regret(horizon)


def simulated_regret(played: Measurable, environment: Any, horizon: int) -> Sampled:
    """Monte Carlo of the policy, until the confidence interval decides."""
    least, worst = regret_limits(environment, horizon)
    # Runs are charged the gaps as doubles, and those of nearly equal arms have few right digits.
    error = GAP_ERROR * horizon / worst if isinstance(environment, Environment) and worst > 0 else 0.0
    return Sampled(played.sampler(environment, horizon), error, limits=(least, worst))


def exact_regret(played: Measurable, environment: Any, horizon: int) -> Computed:
    """The expected regret by enumeration, recursion or closed form."""
    regrets = played.exact_regret(environment, horizon)
    final, curve = regrets[max(regrets)], tuple(CurvePoint(t, at.value, at.low, at.high) for t, at in regrets.items())
    return Computed(final.value, final.high - final.value, curve=curve, limits=regret_limits(environment, horizon))


REGRET = Quantity("Reg_T", r"\mathrm{Reg}_T", tuned=True, simulation=simulated_regret, exact=exact_regret)


def _armed(played: Any, environment: Any, measure: Measure) -> Policy:
    if not isinstance(played, Policy):
        raise InputError("with model= or a linear bandit, only the expected regret can be measured")
    if measure.arm >= environment.n_arms:
        raise InputError(f"arm={measure.arm + 1}, but there are only {environment.n_arms} arms")
    return played


def simulated_mean(played: Any, environment: Environment, horizon: int, measure: Measure) -> Sampled:
    """Monte Carlo of the policy, until the confidence interval decides."""
    sampler = _armed(played, environment, measure).sampler(environment, horizon, measure)
    return Sampled(sampler, limits=(sampler.low, sampler.high))


def exact_mean(played: Any, environment: Environment, horizon: int, measure: Measure) -> Computed:
    """The expectation over every path."""
    law = _armed(played, environment, measure).exact_law(environment, horizon, measure)
    return Computed(float(law.values @ law.masses), law.error * horizon, limits=measure.range(environment, horizon))


def _happens(values: Any, sign: str, threshold: float) -> Any:
    excess = (values - threshold) * (1 if sign in ">≥" else -1)
    tie = TIE * max(1, min(abs(threshold), 1e18))
    return excess > tie if sign in "<>" else excess >= -tie


def _possible(environment: Environment, horizon: int, measure: Measure, sign: str, at: float) -> tuple[float, float]:
    """The limits of the probability, whatever the policy."""
    if np.isnan(at):
        raise InputError("the threshold inside Pr[…] is undefined on this instance")
    ends = _happens(np.array(measure.range(environment, horizon)), sign, at)
    return float(ends.min()), float(ends.max())


def _finals(sampler: Sampler, *runs: int) -> Floats:
    return sampler.draw(*runs)[:, -1].max(axis=1)


def _indicators(sampler: Sampler, sign: str, threshold: float, *runs: int) -> Floats:
    finals = _finals(sampler, *runs)
    return np.where(np.isnan(finals), np.nan, _happens(finals, sign, threshold))


def _nearness(sampler: Sampler, sign: str, threshold: float, chance: float, key: int, n_runs: int) -> float:
    """The quantile that the statement is about, over the threshold. It is taken two standard errors in."""
    tail = chance if sign in ">≥" else 1 - chance
    order = np.clip(1 - tail - 2 * np.sqrt(abs(tail * (1 - tail)) / n_runs), 0, 1)
    return float(np.quantile(_finals(sampler, key, 0, n_runs), order, method="lower")) / threshold


def simulated_chance(
    played: Any, environment: Environment, horizon: int, measure: Measure, sign: str, at: float
) -> Sampled:
    """The share of runs in which it happens, until the confidence interval decides."""
    limits = _possible(environment, horizon, measure, sign, at)
    runs = _armed(played, environment, measure).sampler(environment, horizon, measure)
    # A run gives 0 or 1 however long it is, so the evidence is finite-sample at any horizon.
    sampler = replace(runs, draw=partial(_indicators, runs, sign, at), low=0.0, high=1.0, checkpoints=())
    return Sampled(sampler, limits=limits, nearness=partial(_nearness, runs, sign, at) if at > 0 else None)


def exact_chance(
    played: Any, environment: Environment, horizon: int, measure: Measure, sign: str, at: float
) -> Computed:
    """The mass of the paths on which it happens."""
    limits = _possible(environment, horizon, measure, sign, at)
    law = _armed(played, environment, measure).exact_law(environment, horizon, measure)
    return Computed(float(law.masses @ _happens(law.values, sign, at)), law.error, limits=limits)


MEAN = Quantity("E[#4]", r"\mathbb{E}\left[#4\right]", tuned=True, simulation=simulated_mean, exact=exact_mean)
CHANCE = {
    sign: Quantity(
        f"Pr[#4 {sign} #6]",
        rf"\Pr\left[#4 {latex} #6\right]",
        tuned=True,
        simulation=simulated_chance,
        exact=exact_chance,
    )
    for sign, latex in {">": ">", "≥": r"\ge", "<": "<", "≤": r"\le"}.items()
}
RUN_REGRET = Quantity("regret", r"\bar R_T", exact=lambda _horizon: Measure("regret"))
REALISED_REGRET = Quantity("realised_regret", "R_T", exact=lambda _horizon: Measure("realised_regret"))
PULLS = Quantity("pulls", r"N_{\mathrm{arm}}(T)", exact=lambda _horizon, arm: Measure("pulls", arm - 1))
