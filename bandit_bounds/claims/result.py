"""The record of one case's outcome, and its JSON form."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

from bandit_bounds.claims.case import Role
from bandit_bounds.core.shown import Shown
from bandit_bounds.core.verdict import CurvePoint, Estimate, Evidence, Verdict
from bandit_bounds.formula.notation import Notation


@dataclass(frozen=True)
class Heading:
    """What a record is about, for whatever typesets it. It is not stored."""

    source: str
    """Empty for a typed statement."""
    statement: Notation
    measured: Notation
    """The left side of what was tested, which for a proxy is not the statement's."""
    context: tuple[str, ...] = ()
    """What is owed to the authors wherever a verdict is quoted: which text was read, and what still stands."""


@dataclass(frozen=True, kw_only=True)
class Result(Shown):
    """Depends on the seed and the case only. docs/formats.md describes each field."""

    claim: str
    variant: str
    case: str
    verdict: Verdict
    evidence: Evidence | None = None
    proxy: bool = False
    measured: Estimate | None = None
    relation: str
    bound: float | None = None
    bound_varies: bool = False
    tightness: float | None = None
    seed: int
    replay: str
    role: Role
    expected: Verdict
    method: str
    settings: Mapping[str, str]
    reading: str | None = None
    witness: Mapping[str, Any] | None = None
    runs: int | None = None
    error_probability: float | None = None
    tolerance: float = 0.0
    where: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    curve: tuple[CurvePoint, ...] = ()
    proof: tuple[str, ...] = ()
    hand_steps: tuple[str, ...] = ()
    provenance: str | None = None
    heading: Heading | None = field(default=None, repr=False, compare=False)

    @property
    def id(self) -> str:
        return f"{self.claim} {self.case}"

    @property
    def as_expected(self) -> bool:
        return self.verdict is self.expected

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Result:
        def number(value: Any) -> Any:
            return math.nan if value is None else float(value)

        def optional(read: Any, name: str) -> Any:
            return None if record[name] is None else read(record[name])

        def point(at: Mapping[str, Any]) -> CurvePoint:
            bound = None if at["bound"] is None else float(at["bound"])
            return CurvePoint(int(at["T"]), number(at["value"]), number(at["low"]), number(at["high"]), bound)

        converted = {
            "verdict": Verdict(record["verdict"]),
            "expected": Verdict(record["expected"]),
            "role": Role(record["role"]),
            "evidence": optional(Evidence, "evidence"),
            "measured": optional(lambda at: Estimate(*(number(at[f.name]) for f in fields(Estimate))), "measured"),
            "bound": optional(float, "bound"),
            "tightness": optional(float, "tightness"),
            "notes": tuple(record["notes"]),
            "proof": tuple(record.get("proof", ())),
            "hand_steps": tuple(record.get("hand_steps", ())),
            "curve": tuple(map(point, record["curve"])),
        }
        return cls(**{f.name: record[f.name] for f in fields(cls) if f.repr and f.name in record} | converted)


def to_json(value: Any) -> Any:
    """Turn a record into strict JSON data: infinities become "inf" and "-inf", and NaN becomes null."""
    if is_dataclass(value):
        return {f.name: to_json(getattr(value, f.name)) for f in fields(value) if f.repr}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.ndarray | np.generic):
        return to_json(value.tolist())
    if isinstance(value, Mapping):
        return {str(name): to_json(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(entry) for entry in value]
    if isinstance(value, str):
        return str(value)  # xdist sends no subclass, such as a step that keeps its formulas.
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
