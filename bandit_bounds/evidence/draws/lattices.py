"""Chances and means of a formula in independent variables on the whole numbers. Masses are kept as logarithms."""

import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from flint import arb, fmpq

from bandit_bounds.core.sampler import Floats
from bandit_bounds.evidence.draws.growth import beyond
from bandit_bounds.evidence.draws.paths import FAILS, HOLDS, SPLIT, UNSURE, classified, kind_of
from bandit_bounds.evidence.draws.spans import CALL, LIBRARY_ERROR, ROUNDING, Span, Spans, Values
from bandit_bounds.evidence.draws.variables import MOST_ATOMS, Lattice, Poisson, Table, between
from bandit_bounds.evidence.prover.formulas import ONE
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import Expression

MOST_EXACT, MOST_ONE_BY_ONE = 1100, 3000
"""Outcomes that are added in fractions or balls, and those of one variable that are judged with no bisection."""


def _total(logs: Floats, error: float) -> Any:
    """Of their exponentials."""
    if not len(logs := logs[logs != -math.inf]):
        return arb(0)
    if not math.isfinite(largest := float(logs.max())):
        raise NoEnclosureError
    # What is left out is less than a rounding of the largest term.
    scaled = float(np.exp(logs[logs > largest - 80] - largest).sum())
    return arb(largest, error + LIBRARY_ERROR * (100 + abs(largest)) + ROUNDING * len(logs)).exp() * scaled


class Outcomes:
    def __init__(self, laws: Mapping[str, Lattice], values: Values) -> None:
        self.laws, self.values = laws, values
        self.shape = [law.top + 1 for law in laws.values()]
        self.size = math.prod(self.shape)
        if self.size > MOST_ATOMS:
            raise NoEnclosureError
        values.spend(2 * (4 * CALL + self.size))
        values.spend(sum(3 * CALL * law.top for law in laws.values() if isinstance(law, Table)))
        self.is_exact = values.is_careful and self.size <= MOST_EXACT

    @functools.cached_property
    def _logs(self) -> tuple[Floats, float]:
        logs, errors = zip(*(law.log_masses() for law in self.laws.values()), strict=True)
        return functools.reduce(np.add.outer, logs).ravel(), 2 * sum(errors)

    def _spans(self) -> Spans:
        self.values.spend(self.size * len(self.shape))
        axes = np.indices(self.shape, dtype=float).reshape(len(self.shape), -1)
        return Spans(self.values, {name: Span(axis, axis) for name, axis in zip(self.laws, axes, strict=True)})

    def _at(self, place: Any) -> dict[str, int]:
        return dict(zip(self.laws, map(int, np.unravel_index(place, self.shape)), strict=True))

    def _masses(self) -> list[Any]:
        each = [[law.mass(k) for k in range(law.top + 1)] for law in self.laws.values()]
        return [math.prod(masses) for masses in itertools.product(*each)]

    def _kinds(self, event: Expression) -> Any:
        if len(self.shape) > 1 or self.size <= MOST_ONE_BY_ONE:
            holds, fails = self._spans().truth(event)
            kinds = np.where(holds, HOLDS, np.where(fails, FAILS, UNSURE))
        else:

            def judge(boxes: Any) -> Any:
                holds, fails = Spans(self.values, dict.fromkeys(self.laws, Span(*boxes.astype(float)))).truth(event)
                return np.where(holds, HOLDS, np.where(fails, FAILS, np.where(boxes[0] < boxes[1], SPLIT, UNSURE)))

            kinds = np.full(self.size, FAILS, dtype=np.int8)
            for kind, runs in zip((HOLDS, UNSURE), classified([0, self.size - 1], judge), strict=True):
                for first, last in runs.T.tolist():
                    kinds[first : last + 1] = kind
        for place in np.flatnonzero(kinds == UNSURE):
            kinds[place] = kind_of(self.values.settle(event, self._at(place)))
        return kinds

    def chance(self, event: Expression) -> Any:
        kinds = self._kinds(event)
        if self.is_exact:
            masses = self._masses()
            sure, unsure = (sum((masses[k] for k in np.flatnonzero(kinds == x)), fmpq(0)) for x in (HOLDS, UNSURE))
        else:
            sure, unsure = (_total(self._logs[0][kinds == kind], self._logs[1]) for kind in (HOLDS, UNSURE))
        return sure if unsure == 0 else between(sure, sure + unsure)

    def mean(self, tree: Expression) -> Any:
        if self.is_exact:
            terms = (mass * self.values(tree, self._at(k)) for k, mass in enumerate(self._masses()) if not mass == 0)  # noqa: SIM201
            return sum(terms, fmpq(0))
        (logs, error), rest = self._logs, arb(0)
        low, high = (np.broadcast_to(end, self.size).copy() for end in self._spans()(tree))
        for place in np.flatnonzero(~(np.isfinite(low) & np.isfinite(high))):
            self.values.spend(4 * CALL)
            low[place] = high[place] = 0
            if logs[place] > -math.inf:
                rest += arb(logs[place], error).exp() * self.values(tree, self._at(place))

        def positive_part(x: Floats) -> Any:
            return _total(logs[x > 0] + np.log(x[x > 0]), error + 750 * LIBRARY_ERROR)

        return rest + between(*(positive_part(end) - positive_part(-end) for end in (low, high)))


def average(tree: Expression, laws: Mapping[str, Lattice], values: Values, *, is_event: bool) -> Any:
    """A Poisson variable is listed ever further, until the rest of it hardly matters."""
    endless = {name: law for name, law in laws.items() if isinstance(law, Poisson)}
    if endless and len(laws) > 1 and not is_event:
        raise NoEnclosureError
    for reach in (1, 4, 32, 256):
        listed = {name: replace(law, reach=reach) for name, law in endless.items()}
        rests = (beyond(ONE if is_event else tree, name, law, law.top + 1.0, values) for name, law in listed.items())
        if not (rest := sum(rests, arb(0))).is_finite():
            continue
        outcomes = Outcomes({**laws, **listed}, values)
        value = outcomes.chance(tree) if is_event else outcomes.mean(tree)
        if rest == 0:
            return value
        if rest.rad() < 1e-14 * abs(arb(value)).upper() or reach == 256 or len(laws) > 1:
            return value + rest
    raise NoEnclosureError
