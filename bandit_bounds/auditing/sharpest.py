"""Brackets the best value of a constant. Points push the refuted end inward, and the prover is asked only beyond it."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from bandit_bounds.evidence.capped import CapReachedError, Stopped, capped, decide_capped
from bandit_bounds.evidence.prover.decision import Decision
from bandit_bounds.evidence.prover.points import Point, box_at, corners, is_met, scattered, truth_on
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, walk
from bandit_bounds.formula.region import Region

MOVES = 900
"""The points that one climb tries. A sum makes each dearer, and has a tenth as many."""
WIDTHS = tuple(map(Fraction, ("1e-6", "1e-6", "1e-3", "1/20", "1")))
"""For each attempt at a proof, how far beyond the refuted end its value may be, as a share of that end."""
SMALLEST, LARGEST = Fraction(1, 10**9), 10**12
_POSITIVE = [Fraction(10) ** power for power in (-6, -2, 0, 2, 6)]


@dataclass(frozen=True)
class Refuted:
    value: Fraction
    point: Point
    direction: int
    """1 if larger values are safer, and −1 if smaller ones are."""


@dataclass
class Bracket:
    refuted: Refuted | None = None
    proved: Fraction | None = None
    decision: Decision = field(default_factory=Decision)
    """The last attempt at a proof."""
    notes: list[str] = field(default_factory=list)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in [low, high]."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    if (whole := math.ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))


def _unit(value: Fraction) -> Fraction:
    """The place of the tenth digit, which keeps the refuted end a short decimal."""
    return Fraction(10) ** (math.floor(math.log10(max(abs(value), SMALLEST))) - 9)


@dataclass(frozen=True)
class Search:
    statement: Expression
    region: Region
    name: str
    allowed: Domain

    def admits(self, point: Point) -> bool:
        is_inside = all(point[name] in domain for name, domain in self.region.domains.items())
        return is_inside and all(is_met(condition, box_at(point)) for condition in self.region.conditions)

    def fails(self, point: Point, value: Fraction) -> bool:
        """Certified in ball arithmetic."""
        try:
            box = box_at({**point, self.name: value})
            return value in self.allowed and abs(value) < LARGEST and truth_on(self.statement, box) is False
        except NoEnclosureError:
            return False

    @property
    def moves(self) -> int:
        return MOVES // (10 if any(part.operator == "series" for part in walk(self.statement)) else 1)

    def start(self) -> Refuted | str:
        """Two neighbouring values of which only one is refuted give the direction. Or else, why there is none."""
        drawn = (scattered(self.region.domains, self.moves // 15, reach) for reach in (1, 12))
        points = list(filter(self.admits, itertools.chain(corners(self.region.domains), *drawn)))
        ends = [Fraction(end) for end in (self.allowed.low, self.allowed.high) if -LARGEST < end < LARGEST]
        near = [end + sign * _unit(end) * 1000 for end in ends for sign in (-1, 0, 1)]
        values = sorted({x for x in (*_POSITIVE, Fraction(0), *(-x for x in _POSITIVE), *near) if x in self.allowed})
        found = {x: next((point for point in points if self.fails(point, x)), None) for x in values}
        # Constants are mostly positive, and one that divides changes sides at 0.
        for low, high in sorted(itertools.pairwise(values), key=lambda pair: pair[0] <= 0):
            for value, other, direction in ((low, high, 1), (high, low, -1)):
                if (point := found[value]) is not None and found[other] is None:
                    return self.climbed(Refuted(value, point, direction), points)
        if any(point is not None for point in found.values()):
            return f"Each value of {self.name} that was tried is refuted, so no best value was found."
        return f"No value of {self.name} that was tried is refuted, so no best value was found."

    def pushed(self, best: Refuted, point: Point) -> Refuted:
        """As far as this point refutes, to within a small part of the gain."""
        value, unit = best.value, best.direction * _unit(best.value)

        def reaches(other: Fraction) -> bool:
            """It does not leap over 0, beyond which a constant that divides fails again."""
            return self.fails(point, other) and (other * best.value > 0 or self.fails(point, Fraction(0)))

        if not reaches(value + unit):
            return best
        step = unit
        while reaches(value + 16 * step):
            step *= 16
        value, step = value + step, 16 * step
        for _ in range(9):
            if abs(step := step / 2) >= abs(unit) and reaches(value + step):
                value += step
        short = best.direction * math.floor(best.direction * value / _unit(value)) * _unit(value)
        is_shorter = (short - best.value) * best.direction > 0 and self.fails(point, short)
        return Refuted(short if is_shorter else value, point, best.direction)

    def moved(self, point: Point, rng: random.Random) -> Point:
        """A step of any size, or one that scales the distance to an end, to 0 or to another variable."""
        moved, size = dict(point), 10 ** rng.uniform(-5, 0.5)
        for name in rng.sample(list(point), rng.randint(1, len(point))):
            domain, x = self.region.domains[name], point[name]
            places = (domain.low, domain.high, 0, *(moved[other] for other in point if other != name))
            anchor, kind = Fraction(rng.choice([place for place in places if abs(place) != math.inf])), rng.random()
            if kind < 0.05:
                x = anchor
            elif kind < 0.35:
                x = anchor + (x - anchor) * Fraction(f"{10 ** rng.uniform(-2, 2):.2g}")
            else:
                x += (abs(x) if x and kind < 0.8 else 1) * Fraction(f"{rng.gauss(0, size):.2g}")
            moved[name] = Fraction(round(x, None if domain.whole else 24)) if abs(x) < 10**40 else point[name]
        return moved

    def climbed(self, best: Refuted, points: Sequence[Point] = ()) -> Refuted:
        rng = random.Random(0)
        for point in points:
            best = self.pushed(best, point)
        for _ in range(self.moves if self.region.domains else 0):
            if self.admits(point := self.moved(best.point, rng)):
                best = self.pushed(best, point)
        for _ in range(12):
            best = self.pushed(best, best.point)
        return best


def _attempts(search: Search, result: Bracket) -> Iterator[Fraction]:
    """The simplest values just beyond the refuted end, which moves as they are refuted."""
    tried = set()
    for width in WIDTHS:
        assert result.refuted
        end, direction = result.refuted.value, result.refuted.direction
        reach = direction * max(abs(end), SMALLEST) * width
        far = Fraction(min(max(end + reach, search.allowed.low), search.allowed.high))
        value = simplest_between(*sorted((end + direction * _unit(end) / 2, far)))
        if value in search.allowed and value not in tried:
            tried.add(value)
            yield value


def bracket(search: Search) -> Bracket:
    result = Bracket()
    try:
        if isinstance(start := capped(search.start), str):
            return Bracket(notes=[start])
        result.refuted = start
        for value in _attempts(search, result):
            statement = search.statement.at(**{search.name: value})
            result.decision = decide_capped(statement, search.region)
            if result.decision.is_proved:
                return replace(result, proved=value)
            if isinstance(result.decision, Stopped):
                break
            if (point := result.decision.counterexample) is not None:
                result.refuted = capped(search.climbed, Refuted(value, point, start.direction))
    except CapReachedError as error:
        result.notes.append(str(error))
    return result
