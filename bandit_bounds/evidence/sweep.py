"""Tries a scalar statement at the corners of its region, and at seeded points that crowd its edges."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np

from bandit_bounds.claims.trial import Trial
from bandit_bounds.core.errors import InputError, TooLargeError
from bandit_bounds.core.verdict import Comparison, Relation, Verdict, judge
from bandit_bounds.evidence.comparing import DIGITS, as_sampled, compare_at_point
from bandit_bounds.formula.domain import LARGEST_WHOLE, Domain

SWEEP_POINTS = 200
MOST_CORNERS = 600
NEAREST = -40
"""The power of ten by which a corner stays inside an open end."""
_DECIMALS = Context(prec=100)


def _decimal(value: Fraction | float) -> Decimal:
    value = Fraction(value)
    return _DECIMALS.divide(value.numerator, value.denominator)


@cache
def _anchors(domain: Domain) -> list[Decimal]:
    """Where inequalities tend to be tight: the ends, 0 and 1."""
    return [
        _decimal(x)
        for x in dict.fromkeys((domain.low, domain.high, 0, 1))
        if math.isfinite(x) and domain.low <= x <= domain.high
    ]


def _typed(domain: Domain, values: Iterable[Decimal]) -> list[str]:
    rounded = (value.to_integral_value() if domain.whole else value for value in values)
    inside = (x for x in rounded if x in domain and (not domain.whole or abs(x) <= LARGEST_WHOLE))
    return list(dict.fromkeys(f"{_DECIMALS.normalize(x):{'f' if -7 < x.adjusted() < 7 else 'g'}}" for x in inside))


def _powers(domain: Domain) -> tuple[int, int]:
    return (0, 18) if domain.whole else (NEAREST, -NEAREST) if domain.beyond_doubles else (-12, 30)


def _edges(domain: Domain) -> list[str]:
    nearest, farthest = (Decimal(10) ** power for power in _powers(domain))
    steps = {anchor: (0,) if anchor in domain else (nearest, -nearest) for anchor in _anchors(domain)}
    beside = (_DECIMALS.add(anchor, step) for anchor in steps for step in steps[anchor])
    return _typed(domain, [Decimal(2), Decimal("0.5"), *beside, farthest, -farthest])


def _draw(domain: Domain, rng: np.random.Generator) -> str:
    """An anchor ± 10^u with u uniform, so that points are as dense near an edge as far from it."""
    anchors, (nearest, farthest) = _anchors(domain), _powers(domain)
    for _ in range(1000):
        band = [(1.5 * nearest, 0), (-2, 0), (0, 3), (3, farthest)][rng.integers(4)]
        power, fraction = divmod(rng.uniform(*band), 1)
        step = Decimal(f"{(-1) ** int(rng.integers(2)) * math.floor(10 ** (fraction + 3))}e{int(power) - 3}")
        if typed := _typed(domain, [_DECIMALS.add(anchors[rng.integers(len(anchors))], step)]):
            return typed[0]
    return _edges(domain)[0]


def _points(free: Mapping[str, Domain], rng: np.random.Generator) -> Iterator[dict[str, str]]:
    edges = [_edges(domain) for domain in free.values()]
    if math.prod(map(len, edges)) <= MOST_CORNERS:
        corners: Iterable[Iterable[str]] = itertools.product(*edges)
    else:
        corners = ([values[rng.integers(len(values))] for values in edges] for _ in range(MOST_CORNERS))
    yield from (dict(zip(free, corner, strict=True)) for corner in corners)
    yield from ({name: _draw(domain, rng) for name, domain in free.items()} for _ in range(SWEEP_POINTS))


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
        raise InputError("with these settings no point was found that meets the hypotheses")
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
    return as_sampled(tightest(trial, _points(free, trial.instance.generator("sweep"))), trial.claim.relation)
