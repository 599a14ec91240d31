"""The geometry of the page's plots. The templates draw them as SVG: Matplotlib takes 0.25 s and 55 kB for each."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bandit_bounds.report.curves import Curve

TIGHTNESS_DECADES = 4
LEFT, RIGHT, TOP, BOTTOM = 56, 424, 26, 236
FLOOR_GAP = 22
"""What a logarithmic axis has no place for gets a row of its own, this far below it."""


def _power_of_ten(power: int) -> str:
    return f"{10.0**power:g}" if abs(power) < 4 else f"1e{power}"


@dataclass(frozen=True)
class LogAxis:
    """Runs over whole decades."""

    first: int
    last: int
    start: float
    end: float

    @classmethod
    def covering(cls, values: Sequence[float], start: float, end: float) -> "LogAxis":
        first = math.floor(math.log10(min(values)))
        return cls(first, min(308, max(first + 1, math.ceil(math.log10(max(values))))), start, end)

    def has(self, value: float) -> bool:
        return value > 0 and math.log10(value) >= self.first

    def __call__(self, value: float) -> float:
        if not self.has(value):
            return self.start + FLOOR_GAP
        share = min(1, (math.log10(value) - self.first) / (self.last - self.first))
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        powers = range(self.first, self.last + 1, math.ceil((self.last - self.first) / 7))
        return [(self(10.0**power), _power_of_ten(power)) for power in powers]


class CurvePlot:
    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        shown, ends = curve.positive, [curve.interval.low, curve.interval.high] if curve.interval else []
        # The ends of an interval may widen the axis, but an end that is nearly 0 must not flatten the curve.
        shown += [end for end in ends if min(shown) / 10 < end < math.inf]
        self.y = LogAxis.covering(shown, BOTTOM - FLOOR_GAP, TOP)
        below = [height for height in (*curve.heights, *ends) if not self.y.has(height)]
        self.floor = "" if not below else "0" if not any(below) else "≤ 0" if max(below) <= 0 else "less"
        if not below:
            self.y = LogAxis.covering(shown, BOTTOM, TOP)
        self.x = LogAxis.covering([point.T for point in curve.points], LEFT, RIGHT)

    def line(self, pairs: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x(horizon)},{self.y(height)}" for horizon, height in pairs)

    @property
    def measured(self) -> str:
        return self.line((point.T, point.value) for point in self.curve.points)

    @property
    def band(self) -> str:
        points, bottom = self.curve.points, 10.0**self.y.first
        edges = [*((point.T, point.high) for point in points), *((point.T, point.low) for point in reversed(points))]
        return self.line((horizon, edge if self.floor else max(edge, bottom)) for horizon, edge in edges)

    @property
    def interval(self) -> str:
        """An end with no limit is an arrow."""
        assert self.curve.interval
        at, low, high = self.x(self.curve.points[-1].T), self.curve.interval.low, self.curve.interval.high
        top = "m-4,6l4,-6l4,6" if high == math.inf else "m-4,0h8"
        bottom = "m-4,-6l4,6l4,-6" if low == -math.inf else "m-4,0h8"
        return f"M{at},{self.y(low)}V{self.y(high)}{top}M{at},{self.y(low)}{bottom}"


def tightness_position(closeness: float) -> float:
    """Percent along a logarithmic track on which 1 lies at 80%."""
    decades = math.log10(closeness) if closeness > 0 else -TIGHTNESS_DECADES
    return round(min(100, max(0, 80 + 80 * decades / TIGHTNESS_DECADES)), 1)
