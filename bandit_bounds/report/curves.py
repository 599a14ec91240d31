"""What a plot of a result shows, whether it is drawn for the page or for a paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bandit_bounds.claims.result import Result
from bandit_bounds.core.verdict import CurvePoint, Estimate, Evidence
from bandit_bounds.formula.notation import Notation
from bandit_bounds.running.single import Simulation

REGRET = Notation("regret", r"\mathrm{regret}")
ROUNDED_ZERO = 1e-12
BAND = "± 2 standard errors"
BOUNDS = {"≤": "upper bound", "<": "upper bound", "≥": "lower bound", ">": "lower bound", "=": "right side"}


@dataclass(frozen=True)
class Curve:
    quantity: Notation
    points: Sequence[CurvePoint]
    is_sampled: bool
    bounds: Sequence[tuple[int, float]] = ()
    """Only where the claim speaks: a policy that is tuned to its horizon has a bound there alone."""
    bound_name: str = ""
    interval: Estimate | None = None
    """At the last horizon. It decided, unless both sides were sampled. The band is narrower, and no guarantee."""
    interval_name: str = ""

    @property
    def name(self) -> str:
        return "measured" if self.is_sampled else "computed"

    @property
    def heights(self) -> list[float]:
        return [*(point.value for point in self.points), *(bound for _, bound in self.bounds)]

    @property
    def positive(self) -> list[float]:
        """The heights that a logarithmic axis must show. The others are 0 but for rounding, or less."""
        least = ROUNDED_ZERO * max(1e-280, *map(abs, self.heights))
        return [height for height in self.heights if height > least] or [1]


def curve_of(record: Result | Simulation, quantity: Notation | None = None) -> Curve | None:
    points = [point for point in record.curve if math.isfinite(point.value)]
    if len(points) < 2:
        return None
    is_sampled = record.evidence in (Evidence.FINITE_SAMPLE, Evidence.ASYMPTOTIC) or bool(record.runs)
    if isinstance(record, Simulation):
        return Curve(REGRET, points, is_sampled)
    bounds = {point.T: point.bound for point in points}
    measured = record.measured
    is_the_last = measured is not None and math.isclose(measured.value, points[-1].value, rel_tol=1e-6, abs_tol=1e-9)
    if is_the_last and bounds[points[-1].T] is None:  # A bound that was itself measured is known only at the end.
        bounds[points[-1].T] = record.bound
    return Curve(
        quantity or (record.heading.measured if record.heading else Notation("left side", r"\mathrm{left\ side}")),
        points,
        is_sampled,
        [(horizon, bound) for horizon, bound in bounds.items() if bound is not None and math.isfinite(bound)],
        BOUNDS[record.relation],
        measured if is_the_last and is_sampled else None,
        f"{record.evidence} interval {'of the left side' if record.bound_varies else 'that decided'}",
    )
