"""Compares a statement whose left side is a mean, by sampling."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bandit_bounds.claims.trial import Trial
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats, Sampler
from bandit_bounds.core.verdict import Comparison, Evidence
from bandit_bounds.evidence.comparing import allowing_for, compare_at_point, described, graded, measure, with_bounds
from bandit_bounds.evidence.sampling import Sample, compare_mean
from bandit_bounds.formula.evaluation import Scope
from bandit_bounds.formula.expression import Expression, unwrapped, walk
from bandit_bounds.formula.quantity import Sampled, quantity_of

WAY = "simulation"


def _difference(left: Sampler, right: Sampler, offset: float, slope: float, *runs: int) -> Floats:
    ours, theirs = (
        np.reshape(values, (*np.shape(values), 1, 1)[:3])[:, -1:] for values in (left.draw(*runs), right.draw(*runs))
    )
    return ours - (offset + slope * theirs)


def _paired(trial: Trial, scope: Scope, left: Sampled, mean: Expression, details: dict[str, Any]) -> Comparison:
    """Both sides are means, and are taken on the same runs. That needs a right side that is affine in its mean."""
    right = scope.results[mean]

    def bound(value: float) -> float:
        scope.results[mean] = value
        return float(scope(trial.statement.operands[1]))

    offset, slope = bound(0.0), bound(1.0) - bound(0.0)
    if not all(math.isclose(bound(x), offset + slope * x) for x in (0.01, 7.0, 1e6)):
        raise InputError("the right side is itself sampled, so it must be a multiple of that mean plus a constant")
    draw = partial(_difference, left.sampler, right.sampler, offset, slope)
    least, most = sorted(offset + (slope and slope * end) for end in (right.sampler.low, right.sampler.high))
    low, high = left.sampler.low - most, left.sampler.high - least
    seconds = left.sampler.seconds_per_run + right.sampler.seconds_per_run
    differences = replace(
        left.sampler, draw=draw, seconds_per_run=seconds, low=low, high=high, checkpoints=left.sampler.checkpoints[-1:]
    )
    details |= {"trivial_bound": None, "bound_varies": True}
    paired = compare_mean(trial, differences, 0.0, is_difference=True, **details)
    same_runs = Sample(left.sampler, trial.seed, trial.map, asymptotic=paired.evidence is Evidence.ASYMPTOTIC)
    same_runs.extend_to(paired.runs or 0)
    measured, difference = same_runs.estimate(), paired.measured
    excess = difference.low, difference.high
    note = (
        "Both sides were measured on the same runs. The verdict rests on the left side less the right, "
        f"which is {difference.value:.6g}, within [{difference.low:.6g}, {difference.high:.6g}]."
    )
    paired = replace(paired, excess=excess, curve=same_runs.curve(), notes=(note, *paired.notes))
    return replace(paired, measured=measured, bound=measured.value - difference.value)


def sampled_left_side(trial: Trial) -> Sampled | None:
    quantity = quantity_of(unwrapped(left_side := trial.statement.operands[0]))
    left = trial.instance.scope(way=WAY)(left_side) if quantity and WAY in quantity.ways else None
    return left if isinstance(left, Sampled) else None


def simulate(trial: Trial) -> Comparison:
    scope, (left_side, right_side) = trial.instance.scope(way=WAY), trial.statement.operands
    quantity = quantity_of(unwrapped(left_side))
    if quantity and WAY not in quantity.ways:  # A variant has put a computed value in place of the mean.
        return compare_at_point(trial)
    if not (left := sampled_left_side(trial)):
        raise InputError("a simulated quantity must be the whole left side; move the other terms to the right")
    behind = (trial.instance.variables[p.operands[0]] for p in walk(right_side) if p.operator == "symbol")
    roots = right_side, *(variable for variable in behind if variable.name not in trial.instance)
    for part in (part for root in roots for part in walk(root, defaults=True)):
        if (quantity := quantity_of(part)) and WAY in quantity.ways and isinstance(scope(part), Sampled):
            return _paired(trial, scope, left, part, described(trial, [left], [], WAY))
    right, relation = measure(scope, right_side), trial.claim.relation
    bound, margin = float(right.value), float(scope(trial.changed(trial.claim.margin)))
    comparison = compare_mean(
        trial, left.sampler, bound, margin=margin, **described(trial, [left], right.findings, WAY)
    )
    if (left.relative_error or right.low < right.high) and np.isfinite(bound):
        measured = comparison.measured
        error = abs(measured.value) * left.relative_error
        excess = measured.low - error - float(right.high), measured.high + error - float(right.low)
        comparison = allowing_for(error, replace(comparison, excess=excess), relation)
    comparison = replace(comparison, curve=with_bounds(trial, comparison.curve, left.fixed, WAY))
    return graded(trial, comparison, [left], right.findings)


def cheaper_way(trial: Trial) -> str:
    """Which of the two ways the left side's quantity finds within reach."""
    is_cheap = trial.instance.scope(way="automatic")(unwrapped(trial.statement.operands[0]))
    return "exact" if is_cheap else WAY
