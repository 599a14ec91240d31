"""Brackets the best value of a constant. Points push the refuted end inward, and the prover is asked only beyond it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import ClassVar

from bandit_bounds.evidence.capped import CapReachedError, Stopped, capped, decide_capped
from bandit_bounds.evidence.optimising import Point, climb, design, scattered, simplest_between
from bandit_bounds.evidence.prover.decision import refute_quickly
from bandit_bounds.evidence.prover.outcome import Decision
from bandit_bounds.evidence.prover.points import box_at, truth_on
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.evidence.prover.search import Search, excess, shortened
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.region import Region

ROUNDS, LOOKS = 3, 100
"""The climbs toward the best value, and the points that one tries. A sum is dearer, and gets a tenth as many."""
WIDTHS = tuple(map(Fraction, ("1e-6", "1e-6", "1e-3", "1/20", "1")))
"""For each attempt at a proof, how far beyond the refuted end its value may be, as a share of that end."""
BISECTIONS = 14
SMALLEST, LARGEST = Fraction(1, 10**9), 10**12
_POSITIVE = [Fraction(10) ** power for power in (-6, -2, 0, 2, 6)]


@dataclass(frozen=True)
class Refuted:
    value: Fraction
    point: Point
    direction: int
    """1 if larger values are safer, and −1 if smaller ones are."""
    found: Decision = field(default_factory=Decision)
    """With its sides and its law, where the point alone does not give them."""


@dataclass
class Bracket:
    refuted: Refuted | None = None
    proved: Fraction | None = None
    decision: Decision = field(default_factory=Decision)
    """The last attempt at a proof."""
    notes: list[str] = field(default_factory=list)


def _unit(value: Fraction) -> Fraction:
    """The place of the tenth digit, which keeps the refuted end a short decimal."""
    return Fraction(10) ** (math.floor(math.log10(max(abs(value), SMALLEST))) - 9)


@dataclass(frozen=True)
class Constant:
    """One name in a statement, and the values that it may take."""

    statement: Expression
    region: Region
    name: str
    allowed: Domain
    widths: ClassVar[Sequence[Fraction]] = WIDTHS

    @cached_property
    def search(self) -> Search:
        return Search(self.statement, self.region)

    def fails(self, point: Point, value: Fraction) -> bool:
        """Certified in ball arithmetic."""
        try:
            box = box_at({**point, self.name: value})
            return value in self.allowed and abs(value) < LARGEST and truth_on(self.statement, box) is False
        except NoEnclosureError:
            return False

    def start(self) -> Refuted | str:
        """Two neighbouring values of which only one is refuted give the direction. Or else, why there is none."""
        count = 6 if self.search.has_sum else 60
        points = list(filter(self.search.admits, design(self.search.domains, count, count)))
        ends = [end for end in self.allowed.ends if abs(end) < LARGEST]
        near = [end + sign * _unit(end) * 1000 for end in ends for sign in (-1, 0, 1)]
        values = sorted({x for x in (*_POSITIVE, Fraction(0), *(-x for x in _POSITIVE), *near) if x in self.allowed})
        found = {x: next((point for point in points if self.fails(point, x)), None) for x in values}
        # Constants are mostly positive, and one that divides changes sides at 0.
        for low, high in sorted(itertools.pairwise(values), key=lambda pair: pair[0] <= 0):
            for value, other, direction in ((low, high, 1), (high, low, -1)):
                if (point := found[value]) is not None and found[other] is None:
                    return self.climbed(Refuted(value, point, direction), points)
        return self.no_best(is_refuted=any(point is not None for point in found.values()))

    def no_best(self, *, is_refuted: bool) -> str:
        if is_refuted:
            return f"Each value of {self.name} that was tried is refuted, so no best value was found."
        return f"No value of {self.name} that was tried is refuted, so no best value was found."

    def pushed(self, best: Refuted, point: Point) -> Refuted:
        """As far as this point refutes, to ten digits."""
        value, step = best.value, best.direction * _unit(best.value)

        def reaches(other: Fraction) -> bool:
            """It does not leap over 0, beyond which a constant that divides fails again."""
            return self.fails(point, other) and (other * best.value > 0 or self.fails(point, Fraction(0)))

        while reaches(value + step):
            value, step = value + step, 8 * step
        if value == best.value:
            return best
        while abs(step := step / 2) >= _unit(value) / 2:
            value += step * reaches(value + step)
        short = best.direction * math.floor(best.direction * value / _unit(value)) * _unit(value)
        is_shorter = (short - best.value) * best.direction > 0 and self.fails(point, short)
        return Refuted(short if is_shorter else value, point, best.direction)

    def gain(self, best: Refuted, point: Point) -> Fraction | float:
        """How far beyond the refuted end this point refutes, by one step of the secant method."""
        if not self.search.admits(point):
            return -math.inf
        values = best.value, best.value + best.direction * _unit(best.value) * 10**6
        here, beyond = (excess(self.statement, {**point, self.name: value}) for value in values)
        return here / (here - beyond) if -math.inf < beyond < here else -math.inf

    def climbed(self, best: Refuted, points: Sequence[Point] = ()) -> Refuted:
        for point in points:
            best = self.pushed(best, point)
        looks = LOOKS // 10 if self.search.has_sum else LOOKS
        # The best point may be wedged against a condition, so some climbs start from ordinary ones.
        ordinary = filter(self.search.admits, scattered(self.search.domains, 1000) if self.region.conditions else ())
        for start in (*itertools.islice(ordinary, 3), *[None] * ROUNDS):
            top = climb(partial(self.gain, best), start or best.point, self.search.domains, looks)
            for point in filter(self.search.admits, shortened(top)):
                best = self.pushed(best, point)
        return best


class BisectedConstant(Constant):
    """In a statement about sequences or laws. Each value costs a search, so the refuted end has only three digits."""

    widths = tuple(map(Fraction, ("1/100", "1/10", "1/2")))

    def refuted(self, value: Fraction, direction: int) -> Refuted | None:
        found = refute_quickly(self.statement.at(**{self.name: value}), self.region)
        return None if found.counterexample is None else Refuted(value, found.counterexample, direction, found)

    def start(self) -> Refuted | str:
        ends = [Fraction(end) for end in self.allowed.ends if abs(end) < LARGEST]
        inner = [ends[0] + (ends[1] - ends[0]) * k / 16 for k in (1, 15)] if len(ends) == 2 else []
        powers = [sign * Fraction(4) ** power for sign in (1, -1) for power in (-4, -1, 0, 1, 4)]
        values = sorted({x for x in (*powers, *ends, *inner) if x in self.allowed})
        at = cache(partial(self.refuted, direction=1))
        for low, high in sorted(itertools.pairwise(values), key=lambda pair: (pair[0] <= 0, abs(pair[0] - 1))):
            for value, other, direction in ((low, high, 1), (high, low, -1)):
                if (found := at(value)) and not at(other):
                    return self.bisected(replace(found, direction=direction), other)
        return self.no_best(is_refuted=any(map(at, values)))

    def bisected(self, best: Refuted, other: Fraction) -> Refuted:
        for _ in range(BISECTIONS):
            if abs(gap := other - best.value) * 400 <= abs(best.value):
                break
            middle = simplest_between(*sorted((best.value + gap * 2 / 5, other - gap * 2 / 5)))
            if found := self.refuted(middle, best.direction):
                best = found
            else:
                other = middle
        return best

    def climbed(self, best: Refuted, points: Sequence[Point] = ()) -> Refuted:
        """The quick search has already failed beyond it."""
        return best


def _attempts(constant: Constant, result: Bracket) -> Iterator[Fraction]:
    """The simplest values just beyond the refuted end, which moves as they are refuted."""
    tried = set()
    for width in constant.widths:
        assert result.refuted
        end, direction = result.refuted.value, result.refuted.direction
        reach = direction * max(abs(end), SMALLEST) * width
        far = Fraction(min(max(end + reach, constant.allowed.low), constant.allowed.high))
        value = simplest_between(*sorted((end + direction * _unit(end) / 2, far)))
        if value in constant.allowed and value not in tried:
            tried.add(value)
            yield value


def bracket(constant: Constant) -> Bracket:
    result = Bracket()
    try:
        if isinstance(start := capped(constant.start), str):
            return Bracket(notes=[start])
        result.refuted = start
        for value in _attempts(constant, result):
            statement = constant.statement.at(**{constant.name: value})
            result.decision = decide_capped(statement, constant.region)
            if result.decision.is_proved:
                return replace(result, proved=value)
            if isinstance(result.decision, Stopped):
                break
            if (point := result.decision.counterexample) is not None:
                result.refuted = capped(constant.climbed, Refuted(value, point, start.direction, result.decision))
    except CapReachedError as error:
        result.notes.append(str(error))
    return result
