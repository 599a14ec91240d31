"""Looks for a point at which a statement fails or is undefined. It only proposes points: `truth_on` certifies them."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from bandit_bounds.evidence.prover.algebra import Algebra
from bandit_bounds.evidence.prover.equations import solutions
from bandit_bounds.evidence.prover.formulas import NotShownError, fraction, minus, slack
from bandit_bounds.evidence.prover.points import Point, box_at, corners, is_met, scattered, sides_at, truth_on
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, UndefinedError, can_enclose, derivative, enclose
from bandit_bounds.evidence.prover.terms import Atoms
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import RELATIONS, Expression, conjuncts, symbols_in, walk

POINTS = 200
REACHES = (3, 40)
POWERS_OF_TEN = (3, 6, 9, 12, 15, 18, 24, 30, 50, 100, 300)
BASES = 8
"""How many points have one variable moved to a special value."""
MOST_SPECIAL_POINTS = 400
STARTS, MOVES = 4, 50
"""Of the descents, and for each variable in one."""
MOST_MOVES = 120
DIGITS = 15


def _rounded(value: Fraction, unit: Fraction) -> Fraction:
    """To a multiple of a power of ten near the unit, so that a counterexample is short enough to type."""
    step = Fraction(10) ** math.floor(math.log10(unit.numerator) - math.log10(unit.denominator))
    return round(value / step) * step


class Search:
    def __init__(self, statement: Expression, domains: Mapping[str, Domain], assumptions: Sequence[Expression]) -> None:
        self.statement, self.domains, self.assumptions = statement, domains, assumptions
        self.undefined_at: Point | None = None
        self._has_sum = any(part.operator == "series" for part in walk(statement))
        self._relations = [part for part in conjuncts(statement) if part.operator in RELATIONS]
        self._met: dict[tuple[Fraction, ...], Point] = {}
        """The points tried that meet the assumptions."""

    def among_samples(self) -> Point | None:
        """Corners, scattered points, and huge values."""
        count = POINTS // 8 if self._has_sum else POINTS
        drawn = (scattered(self.domains, count, reach) for reach in REACHES)
        return self._first(itertools.chain(corners(self.domains), *drawn, self._huge()))

    def in_earnest(self) -> Point | None:
        """Poles, critical points and edges of the side conditions, and then descents from the tightest points."""
        return self._first(itertools.chain(itertools.islice(self._special(), MOST_SPECIAL_POINTS), self._descents()))

    def _admits(self, point: Point) -> bool:
        if not all(point[name] in d and not (d.whole and point[name] % 1) for name, d in self.domains.items()):
            return False
        box = box_at(point)
        return all(is_met(assumption, box) for assumption in self.assumptions)

    def _first(self, points: Iterable[Point]) -> Point | None:
        for point in points:
            if (key := tuple(point.values())) not in self._met and self._admits(point):
                self._met[key] = point
                try:
                    if truth_on(self.statement, box_at(point)) is False:
                        return point
                except UndefinedError:
                    self.undefined_at = point if self.undefined_at is None else self.undefined_at
        return None

    def _bases(self) -> list[Point]:
        inside = itertools.islice(scattered(self.domains, POINTS, 0), BASES)
        return [*itertools.islice(corners(self.domains), BASES), *inside]

    def _huge(self) -> Iterator[Point]:
        ends = [(name, end) for name, d in self.domains.items() for end in (d.low, d.high) if abs(end) == math.inf]
        for power, (name, end), base in itertools.product(POWERS_OF_TEN, ends, self._bases()[::BASES]):
            yield {**base, name: Fraction(10**power if end > 0 else -(10**power))}

    def _vanishing(self, name: str) -> Iterator[Expression]:
        """The formulas whose zeros are worth a try."""
        for part in (part for whole in (self.statement, *self.assumptions) for part in walk(whole)):
            if part.operator in RELATIONS:
                yield minus(*part.operands)
            elif part.operator in ("/", "log", "sqrt", "abs", "^"):
                yield part.operands[part.operator == "/"]
            elif part.operator in ("min", "max"):
                yield minus(part.operands[0], part.operands[-1])
        yield from (derivative(slack(part), name, {}) for part in self._relations if can_enclose(slack(part)))

    def _special(self) -> Iterator[Point]:
        hopeful = Algebra(Atoms(), lambda _: frozenset({1}))
        values = dict.fromkeys(
            (name, value)
            for name in self.domains
            for tree in dict.fromkeys(self._vanishing(name))
            for value in solutions(tree, name, hopeful)
            if symbols_in(value) <= self.domains.keys()
        )
        for base, (name, value) in itertools.product(self._bases(), values):
            try:
                low, high = map(fraction, enclose(value, box_at(base), {}))
            except NoEnclosureError:
                continue
            if low == high:
                yield {**base, name: low}
            unit = Fraction(1) if self.domains[name].whole else (abs(low) or Fraction(1)) / 10**DIGITS
            yield from ({**base, name: _rounded(low + way * unit, unit)} for way in (0, 1, -1))

    def _margin(self, relation: Expression, point: Point, *, is_relative: bool) -> Fraction | float:
        """Infinite where the sides are equal to many digits, or a descent would end on every true equality."""
        try:
            sides = sides_at(relation, point)
        except (NoEnclosureError, NotShownError):
            return math.inf
        if any(isinstance(side, float) for side in sides):
            return math.inf
        small, large = map(fraction, sides[:: 1 if relation.operator in "≤<" else -1])
        if abs(large - small) * 10 ** (2 * DIGITS) <= (size := abs(small) + abs(large)):
            return math.inf
        return (large - small) / size if is_relative else large - small

    def _descents(self) -> Iterator[Point]:
        """A relative margin shows a constant that is wrong near an equality, and an absolute one a narrow dip."""
        if self._has_sum or not self.domains:
            return
        rng = random.Random(0)
        points = [p for p in self._met.values() if all(not x or 1e-9 < abs(x) < 1e9 for x in p.values())]
        points = points or list(self._met.values())
        for relation, is_relative in itertools.product(self._relations, (True, False)):
            margins = sorted((self._margin(relation, p, is_relative=is_relative), i) for i, p in enumerate(points))
            # The very tightest tend to lie together, so the ranks are spread.
            for rank in dict.fromkeys(len(margins) * k**2 // (2 * STARTS**2) for k in range(STARTS) if margins):
                end = self._descend(relation, points[margins[rank][1]], rng, is_relative=is_relative)
                for largest in (10, 1000, 10**6):
                    yield {name: value.limit_denominator(largest) for name, value in end.items()}
                yield end

    def _moved(self, name: str, value: Fraction, step: Fraction) -> Fraction:
        domain, moved = self.domains[name], _rounded(value + step, abs(step) / 10)
        if moved not in domain:
            end = Fraction(domain.high if moved >= domain.high else domain.low)
            moved = end if end in domain else end + (value - end) / 10
        return Fraction(round(moved)) if domain.whole else moved

    def _descend(self, relation: Expression, point: Point, rng: random.Random, *, is_relative: bool) -> Point:
        """Along each variable in turn, with a step that grows on success. A second one may move too, to slide along."""
        least, names = self._margin(relation, point, is_relative=is_relative), list(self.domains)
        steps = {name: max(abs(value) / 4, Fraction(1, 10)) for name, value in point.items()}
        for name in itertools.islice(itertools.cycle(names), min(MOVES * len(names), MOST_MOVES)):
            if least < 0:
                break
            moved = {**point, name: self._moved(name, point[name], steps[name])}
            if not (is_inside := self._admits(moved)) and (other := rng.choice(names)) != name:
                moved[other] = self._moved(other, point[other], steps[name] * Fraction(rng.randrange(-39, 40, 2), 20))
                is_inside = self._admits(moved)
            if is_inside and (margin := self._margin(relation, moved, is_relative=is_relative)) < least:
                point, least, steps[name] = moved, margin, 2 * steps[name]
            else:
                steps[name] *= Fraction(-3, 5)
        return point
