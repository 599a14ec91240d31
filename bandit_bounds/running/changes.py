"""What differs between the results of two runs, beyond noise."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from bandit_bounds.claims.case import Role
from bandit_bounds.claims.result import Result
from bandit_bounds.core.verdict import Evidence, Verdict

NOISE = 6
"""Standard errors. Hundreds of cases are compared every night, and regret is skewed."""
SEARCH_NOISE = 0.05
"""A search or a sweep ends somewhere else with another seed."""
ROUNDING = 1e-6


class ChangeKind(StrEnum):
    """Gravest first."""

    NEW_VIOLATION = "new-violation"
    NEWLY_UNEXPECTED = "newly-unexpected"
    MENDED = "mended"
    VERDICT = "verdict"
    BOUND = "bound"
    TIGHTNESS = "tightness"


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    claim: str
    case: str
    before: str | float | None
    after: str | float
    """Two verdicts, two bounds or two tightnesses. `before` is None for a case that the older run lacks."""

    @property
    def is_alarm(self) -> bool:
        return self.kind in (ChangeKind.NEW_VIOLATION, ChangeKind.NEWLY_UNEXPECTED)


def _change_of_verdict(old: Result | None, new: Result) -> ChangeKind | None:
    if not new.as_expected and (old is None or old.as_expected or old.verdict is not new.verdict):
        return ChangeKind.NEW_VIOLATION if new.verdict is Verdict.VIOLATED else ChangeKind.NEWLY_UNEXPECTED
    if old and not old.as_expected and new.as_expected:
        return ChangeKind.MENDED
    return ChangeKind.VERDICT if old and old.verdict is not new.verdict else None


def _changes(old: Result | None, new: Result) -> Iterator[Change]:
    """A verdict that changed is listed with its bound, if that changed too, since it is the likely cause."""
    if kind := _change_of_verdict(old, new):
        yield Change(kind, new.claim, new.case, old.verdict.value if old else None, new.verdict.value)
    if old is None or old.bound is None or new.bound is None:
        return
    is_elsewhere = old.where != new.where
    has_moved = is_elsewhere or new.bound_varies
    if not has_moved and not math.isclose(old.bound, new.bound, rel_tol=ROUNDING, abs_tol=new.tolerance):
        if not (math.isnan(old.bound) and math.isnan(new.bound)):
            yield Change(ChangeKind.BOUND, new.claim, new.case, old.bound, new.bound)
        return
    # A control need only pass its bound. A search by simulation, or the few points that illustrate a proof, are too
    # rough to end near the same figure.
    is_rough = is_elsewhere and (new.runs or new.evidence is Evidence.INTERVAL)
    is_comparable = not has_moved or (new.role is Role.CHECK and not is_rough)
    if kind or not (is_comparable and old.measured and new.measured) or old.tightness is None or new.tightness is None:
        return
    noise = NOISE * math.hypot(old.measured.stderr / old.bound, new.measured.stderr / new.bound)
    allowance = (SEARCH_NOISE if has_moved else ROUNDING) * max(1, abs(old.tightness))
    if abs(new.tightness - old.tightness) > noise + allowance:
        yield Change(ChangeKind.TIGHTNESS, new.claim, new.case, old.tightness, new.tightness)


def changes_between(old: Sequence[Result], new: Sequence[Result]) -> list[Change]:
    before = {result.id: result for result in old}
    changes = (change for result in new for change in _changes(before.get(result.id), result))
    return sorted(changes, key=lambda change: list(ChangeKind).index(change.kind))
