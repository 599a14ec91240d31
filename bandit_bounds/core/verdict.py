"""Verdicts, and the one rule that turns a comparison into one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

ERROR_PROBABILITY = 1e-10
"""The most that one finite-sample verdict can be wrong with: 1e-6 over a run of 10,000 cases."""

ROUNDING = 1e-12
"""The relative tolerance of a comparison in doubles: a few thousand units in the last place."""


class Verdict(StrEnum):
    """In order of precedence: the first that fits is given."""

    ERROR = "error"
    NOT_APPLICABLE = "not-applicable"
    VIOLATED = "violated"
    VACUOUS = "vacuous"
    HOLDS = "holds"
    NOT_CERTIFIED = "not-certified"
    INCONCLUSIVE = "inconclusive"


class Evidence(StrEnum):
    """Strongest first."""

    INTERVAL = "interval"
    EXACT = "exact"
    FINITE_SAMPLE = "finite-sample"
    ASYMPTOTIC = "asymptotic"
    SAMPLED = "sampled"


class Relation(StrEnum):
    AT_MOST = "≤"
    AT_LEAST = "≥"
    EQUALS = "="


@dataclass(frozen=True)
class Estimate:
    """A value with the interval that contains the truth. `stderr` is 0 when nothing was sampled."""

    value: float
    stderr: float
    low: float
    high: float

    @classmethod
    def exactly(cls, value: float, error: float = 0.0) -> Estimate:
        return cls(float(value), 0.0, float(value - error), float(value + error))


@dataclass(frozen=True)
class CurvePoint:
    """The left side and the bound at one horizon. The band is two standard errors: it guides the eye only."""

    T: int
    value: float
    low: float
    high: float
    bound: float | None = None


@dataclass(frozen=True)
class Comparison:
    """What a method found out about the two sides of a claim."""

    measured: Estimate
    bound: float
    evidence: Evidence
    trivial_bound: float | None = None
    """What the left side cannot pass whatever the policy does. A bound beyond it is vacuous."""
    tolerance: float = 0.0
    """The absolute allowance for rounding."""
    margin: float = 0.0
    """How closely a sampled identity must be confirmed."""
    excess: tuple[float, float] | None = None
    """Encloses left side − bound, where the method knows it better than a subtraction of doubles would."""
    is_strict: bool = False
    """The sides must differ, so a tie within the tolerance decides nothing."""
    upper_estimate: bool = False
    """`measured` only dominates the left side, so it can certify the bound but not refute it."""
    bound_varies: bool = False
    """The right side was itself sampled or searched for, so another seed gives another."""
    runs: int | None = None
    error_probability: float | None = None
    where: Mapping[str, Any] = field(default_factory=dict)
    """The point at which a search or a proof took `measured` and `bound`."""
    curve: tuple[CurvePoint, ...] = ()
    notes: tuple[str, ...] = ()
    proof: tuple[str, ...] = ()
    """The steps that the machine checked. A step's own steps are indented under it."""
    hand_steps: tuple[str, ...] = ()
    """The steps of the proof that it did not check."""


def judge(comparison: Comparison, relation: Relation) -> Verdict:
    measured, bound, tolerance = comparison.measured, comparison.bound, comparison.tolerance
    if any(map(math.isnan, (measured.value, measured.low, measured.high, bound, *(comparison.excess or ())))):
        return Verdict.ERROR
    least, most = comparison.excess or (measured.low - bound, measured.high - bound)

    if relation is Relation.EQUALS:
        if least > tolerance or most < -tolerance:
            return Verdict.VIOLATED
        allowed = tolerance + comparison.margin
        return Verdict.HOLDS if -allowed <= least and most <= allowed else Verdict.INCONCLUSIVE

    sign = 1 if relation is Relation.AT_MOST else -1
    if sign < 0:
        least, most = -most, -least
    if least > tolerance and not comparison.upper_estimate:
        return Verdict.VIOLATED
    trivial = math.inf if comparison.trivial_bound is None else sign * comparison.trivial_bound
    is_tied = comparison.is_strict and sign * bound == trivial < math.inf
    if sign * bound >= trivial and not is_tied and measured.value != sign * math.inf:  # Both may be beyond doubles.
        return Verdict.VACUOUS
    if most < -tolerance if comparison.is_strict else most <= tolerance:
        return Verdict.HOLDS
    if comparison.upper_estimate and least > tolerance:
        return Verdict.NOT_CERTIFIED
    return Verdict.INCONCLUSIVE
