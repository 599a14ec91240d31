"""Tries a scalar statement at the corners of its region, and at seeded points that crowd its edges."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Context
from fractions import Fraction
from operator import itemgetter
from typing import Any

from bandit_bounds.claims.trial import Trial
from bandit_bounds.core.errors import InputError, TooLargeError
from bandit_bounds.core.verdict import Comparison, Relation, Verdict, judge
from bandit_bounds.evidence.comparing import DIGITS, as_sampled, compare_at_point
from bandit_bounds.evidence.optimising import Domains, Point, design

DRAWS, MOST_EXTREMES = 100, 600
_DECIMALS = Context(prec=100)


class NoPointError(InputError):
    def __init__(self, message: str = "with these settings no point was found that meets the hypotheses") -> None:
        super().__init__(message)


def as_setting(value: Fraction) -> str:
    """Exactly, and as a decimal if it is one."""
    decimal = _DECIMALS.normalize(_DECIMALS.divide(value.numerator, value.denominator))
    return f"{decimal:{'f' if -7 < decimal.adjusted() < 7 else 'g'}}" if decimal == value else str(value)


def _as_settings(points: Iterable[Point], domains: Domains) -> Iterator[dict[str, str]]:
    """So that a witness replays. A point that would be refused as typed is left out."""
    for point in {tuple(point.values()): point for point in points}.values():
        settings = {name: as_setting(value) for name, value in point.items()}
        with suppress(InputError):
            for name, text in settings.items():
                domains[name](text)
            yield settings


def _badness(trial: Trial) -> tuple[bool, Any] | None:
    """A first look at one point: whether it shows anything, and its relative excess. None if it is to be left out."""
    if trial.unmet_hypothesis():
        return None
    with trial.precisely() as scope:
        try:
            left, right = (scope.number(scope(side)) for side in trial.statement.operands)
        except TooLargeError:
            return None
        size = abs(left) + abs(right)
        if size != size:  # Outside a hypothesis, a side may well be undefined.
            return None if "waive" in trial.instance else (True, math.inf)
        excess = (left - right) / size if 0 < size < math.inf else 0 if left == right else 1 if left > right else -1
        excess = {Relation.AT_MOST: excess, Relation.AT_LEAST: -excess, Relation.EQUALS: abs(excess)}[
            trial.claim.relation
        ]
        is_tie = abs(excess) < 10.0**-DIGITS
        return (excess > 0 and not is_tie) or 0 < float(right) < math.inf, 0 if is_tie else excess


def tightest(trial: Trial, points: Iterable[Mapping[str, str]]) -> Comparison:
    """A counterexample among the points, or else the tightest. Those outside a hypothesis are left out."""
    looks = ((_badness(trial.typed(point)), point) for point in points)
    ranked = sorted(((badness, point) for badness, point in looks if badness), key=itemgetter(0), reverse=True)
    if not ranked:
        raise NoPointError
    for (_, excess), point in ranked:  # What only looked like a failure must not hide a real one.
        comparison = compare_at_point(trial.typed(point))
        if excess <= 0 or judge(comparison, trial.claim.relation) in (Verdict.VIOLATED, Verdict.ERROR):
            break
    note = f"The figures are those at the tightest of {len(ranked):,} points."
    return replace(comparison, where={**comparison.where, **point}, notes=(note, *comparison.notes))


def sweep(trial: Trial) -> Comparison:
    """Sweeps the variables that were not typed."""
    if not (free := trial.region.domains):
        return compare_at_point(trial)
    points = design(free, DRAWS, MOST_EXTREMES, int(trial.instance.generator("sweep").integers(2**32)))
    return as_sampled(tightest(trial, _as_settings(points, free)), trial.claim.relation)
