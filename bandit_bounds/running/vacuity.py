"""What to say of a vacuous bound: why it is, and from which horizon it would bite."""

import math
from bisect import bisect_left

from bandit_bounds.claims.trial import Trial, quantities_in
from bandit_bounds.core.verdict import Comparison, Relation

LONGEST_HORIZON = 10**18


def _bound_at(trial: Trial, horizon: int) -> float:
    """NaN where the claim does not speak, or needs more than the instance to give its bound."""
    later = trial.at(T=horizon)
    try:
        return math.nan if later.unmet_hypothesis() else float(later.bound())
    except Exception:  # A user's bound may fail in any way at a horizon that they never asked about.
        return math.nan


def _when_it_bites(trial: Trial, horizon: int, per_round: float) -> str:
    def bites(at: int) -> bool:
        return _bound_at(trial, at) < per_round * at

    opening = f"At that worst rate, {per_round:.6g} a round,"
    while horizon < LONGEST_HORIZON:
        later = range(horizon + 1, min(2 * horizon, LONGEST_HORIZON) + 1)
        if bites(horizon := later[-1]):
            return f"{opening} the bound bites from T = {later[bisect_left(later, True, key=bites)]:,}."
    return f"{opening} doubling T up to 1e18 finds no horizon at which the bound bites."


def vacuity_notes(trial: Trial, comparison: Comparison) -> list[str]:
    trivial, notes = comparison.trivial_bound, []
    if trivial is not None and math.isfinite(comparison.bound):
        notes.append(f"The left side cannot pass {trivial:.6g} here in any case.")
        # Only a regret has a curve that ends in the claim's own bound, and only a regret's worst case grows with T.
        end = comparison.curve[-1] if comparison.curve else None
        # A bound that is no closed formula may take T steps to evaluate.
        is_closed_form = all(quantity.precise for quantity in quantities_in(trial.right))
        is_searchable = is_closed_form and trial.claim.relation is Relation.AT_MOST and trivial > 0
        if is_searchable and end and end.bound == _bound_at(trial, end.T):
            notes.append(_when_it_bites(trial, end.T, trivial / end.T))
    if comparison.runs == 0:
        reading = f"{trial.reading}, here " if trial.case.formula else ""
        notes.append(
            f"Nothing was simulated, as no outcome could break a bound of {reading}{comparison.bound:.6g}. "
            "--runs N measures the left side all the same."
        )
    return notes
