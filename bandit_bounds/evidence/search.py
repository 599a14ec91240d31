"""Drives a statement toward its worst point in doubles, and confirms what it finds there in high precision."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from bandit_bounds.claims.family import Family
from bandit_bounds.claims.trial import Trial, is_closed_form
from bandit_bounds.core.errors import InputError, NumericalError
from bandit_bounds.core.sampler import Floats
from bandit_bounds.core.verdict import ROUNDING, Comparison, Relation
from bandit_bounds.evidence.comparing import as_sampled, compare_at_point
from bandit_bounds.evidence.optimising import maximise
from bandit_bounds.formula.quantity import Computed

CLEAR_EXCESS = 1e-4
"""Below this relative excess, a point that is vacuous or tiny may owe it to rounding."""

Point = Mapping[str, Any]


def _badness(trial: Trial, point: Point | None, *, way: str, floor: float = 0.0, is_batched: bool = True) -> Floats:
    """Above 1 where the statement fails. Points that show little come last, and those outside a hypothesis never."""
    if point is None:
        return np.array([-np.inf])
    scope = trial.instance.replace(**point).scope(way=way, is_batched=is_batched)
    sides = [scope(side) for side in trial.statement.operands]
    left, right = (np.clip(np.array(side, dtype=float, ndmin=1), -1e300, 1e300) for side in sides)
    relation, size = trial.claim.relation, np.maximum(abs(left), abs(right))
    sign = -1 if relation is Relation.AT_LEAST else 1
    # Below this size, a quantity's own absolute tolerance counts for more than rounding does.
    blurred = sum(result.tolerance for result in scope.results.values() if isinstance(result, Computed)) / ROUNDING
    excess = sign * (left - right) / np.maximum(size, max(floor, blurred, np.finfo(float).tiny))
    if all(isinstance(side, Fraction) for side in sides) and sides[0] != sides[1]:  # Their doubles may be equal.
        excess = sign * (1 if sides[0] > sides[1] else -1) * np.maximum(abs(excess), 1e-15)
    shows_little = size <= floor
    if relation is Relation.EQUALS:
        excess, shows_little = abs(excess), np.array(False)
    elif trial.claim.trivial is not None:
        trivial = scope(trial.changed(trial.claim.trivial))
        shows_little = shows_little | (sign * right > sign * trivial - 1e-3 * abs(trivial))
    scores = 1 + excess - 4 * (shows_little & (excess < CLEAR_EXCESS))
    for condition in filter(is_closed_form, trial.conditions):
        scores = np.where(scope(condition), scores, -np.inf)
    return scores


def _candidate(batch: Point, index: int) -> dict[str, Any]:
    """One of a batch, in plain numbers and tuples. An array with one candidate serves them all."""

    def of(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        plain = (value[..., min(index, value.shape[-1] - 1)] if value.ndim else value).tolist()
        return tuple(plain) if isinstance(plain, list) else plain

    return {name: of(value) for name, value in batch.items()}


def _worst_in(trial: Trial, family: Family, rng: np.random.Generator, way: str) -> tuple[float, Point | None]:
    badness = partial(_badness, trial, way=way, floor=family.floor)
    point = family.point(**maximise(lambda **batch: badness(family.point(**batch)), family, rng))
    return float(badness(point)[0]), point and _candidate(point, 0)


def _is_numeric(value: Any) -> bool:
    return all(isinstance(entry, int | float | str) for entry in (value if isinstance(value, tuple) else [value]))


def _confirmed(trial: Trial, point: Point | None, way: str, note: str) -> Comparison:
    found = trial.at(**point or {})
    if point is None or found.unmet_hypothesis():
        raise InputError("with these settings no point was found that meets the hypotheses")
    comparison = compare_at_point(found, way)
    where = {name: value for name, value in point.items() if _is_numeric(value)}
    return replace(comparison, where={**where, **comparison.where}, notes=(note, *comparison.notes))


def worst_found(trial: Trial, families: Iterable[Family], way: str, purpose: str = "search") -> Comparison:
    rng = trial.instance.generator(purpose)
    _, point = max((_worst_in(trial, family, rng, way) for family in families), key=lambda found: found[0])
    comparison = _confirmed(trial, point, way, "The figures are those at the worst point that a search found.")
    return as_sampled(comparison, trial.claim.relation)


def worst_of(trial: Trial, batches: Iterable[Point], way: str) -> Comparison:
    """A mapping that holds arrays is a batch of points, and any other is one point."""
    worst, point, count = -np.inf, None, 0
    for batch in batches:
        is_batched = any(isinstance(value, np.ndarray) for value in batch.values())
        scores = _badness(trial, batch, way=way, is_batched=is_batched)
        if np.isnan(scores).any():
            raise NumericalError(f"one side is not a number at {_candidate(batch, int(np.isnan(scores).argmax()))}")
        count += len(scores)
        if scores.max() > worst:
            worst, point = scores.max(), _candidate(batch, int(scores.argmax()))
    return _confirmed(trial, point, way, f"The figures are those at the worst of all {count:,} points.")
