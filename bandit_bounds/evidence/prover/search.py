"""Looks for a point at which a statement fails or is undefined. It only proposes points: `truth_on` certifies them."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from bandit_bounds.evidence.optimising import Point, climb, corners, design, scattered
from bandit_bounds.evidence.prover.algebra import Algebra
from bandit_bounds.evidence.prover.equations import solutions
from bandit_bounds.evidence.prover.formulas import NotShownError, fraction, minus, slack
from bandit_bounds.evidence.prover.points import box_at, is_met, sides_at, truth_on
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, UndefinedError, can_enclose, derivative, enclose
from bandit_bounds.evidence.prover.terms import Atoms
from bandit_bounds.formula.expression import RELATIONS, Expression, conjuncts, symbols_in, walk
from bandit_bounds.formula.region import Region

POINTS = 200
POWERS_OF_TEN = (3, 6, 9, 12, 15, 18, 24, 30, 50, 100, 300)
BASES = 8
"""How many points have one variable moved to a special value."""
MOST_SPECIAL_POINTS = 400
STARTS, LOOKS, MOST_LOOKS = 4, 50, 120
"""The climbs for each margin, and the points that one tries: for each variable, and in all."""
DIGITS = 15


def _rounded(value: Fraction, unit: Fraction) -> Fraction:
    """To a multiple of a power of ten near the unit, so that a counterexample is short enough to type."""
    step = Fraction(10) ** math.floor(math.log10(unit.numerator) - math.log10(unit.denominator))
    return round(value / step) * step


def excess(relation: Expression, point: Point, *, is_relative: bool = False) -> Fraction | float:
    """Positive where the relation fails. It is −inf at a tie, or a climb would end on every true equality."""
    try:
        sides = sides_at(relation, point)
    except (NoEnclosureError, NotShownError):
        return -math.inf
    if any(isinstance(side, float) for side in sides):
        return -math.inf
    small, large = map(fraction, sides[:: 1 if relation.operator in "≤<" else -1])
    if abs(large - small) * 10 ** (2 * DIGITS) <= (size := abs(small) + abs(large)):
        return -math.inf
    return (small - large) / size if is_relative else small - large


def shortened(point: Point) -> Iterator[Point]:
    """Ever nearer points that are easier to read, and then the point itself."""
    for largest in (10, 1000, 10**6, 10**12):
        yield {name: value.limit_denominator(largest) for name, value in point.items()}
    yield point


class Search:
    def __init__(self, statement: Expression, region: Region) -> None:
        self.statement, self.assumptions = statement, region.conditions
        self.domains = {name: replace(domain, beyond_doubles=True) for name, domain in region.domains.items()}
        self.undefined_at: Point | None = None
        self.has_sum = any(part.operator == "series" for part in walk(statement))
        self._relations = [part for part in conjuncts(statement) if part.operator in RELATIONS]
        self._met: dict[tuple[Fraction, ...], Point] = {}
        """The points tried that meet the assumptions."""

    def among_samples(self) -> Point | None:
        count = POINTS // 8 if self.has_sum else POINTS
        return self._first(itertools.chain(design(self.domains, count, count // 4), self._huge()))

    def in_earnest(self) -> Point | None:
        """Poles, critical points and edges of the side conditions, and then climbs from the tightest points."""
        return self._first(itertools.chain(itertools.islice(self._special(), MOST_SPECIAL_POINTS), self._climbs()))

    @property
    def n_points(self) -> int:
        return len(self._met)

    def tightest(self) -> Point | None:
        """Among the points tried, leaving out ties."""
        gaps = [(excess(part, p, is_relative=True), p) for part in self._relations for p in self._met.values()]
        return max((pair for pair in gaps if pair[0] > -math.inf), key=lambda pair: pair[0], default=(0, None))[1]

    def admits(self, point: Point) -> bool:
        if not all(point[name] in d and not (d.whole and point[name] % 1) for name, d in self.domains.items()):
            return False
        box = box_at(point)
        return all(is_met(assumption, box) for assumption in self.assumptions)

    def _first(self, points: Iterable[Point]) -> Point | None:
        for point in points:
            if (key := tuple(point.values())) not in self._met and self.admits(point):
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

    def _excess(self, relation: Expression, point: Point, *, is_relative: bool) -> Fraction | float:
        return excess(relation, point, is_relative=is_relative) if self.admits(point) else -math.inf

    def _climbs(self) -> Iterator[Point]:
        """A relative excess shows a constant that is wrong near an equality, and an absolute one a narrow dip."""
        points = [p for p in self._met.values() if all(not x or 1e-9 < abs(x) < 1e9 for x in p.values())]
        points, looks = points or list(self._met.values()), min(LOOKS * len(self.domains), MOST_LOOKS)
        for relation, is_relative in itertools.product(() if self.has_sum else self._relations, (True, False)):
            ranked = sorted(points, key=partial(excess, relation, is_relative=is_relative), reverse=True)
            # The very tightest tend to lie together, so the ranks are spread.
            for rank in dict.fromkeys(len(ranked) * k**2 // (2 * STARTS**2) for k in range(STARTS) if ranked):
                score = partial(self._excess, relation, is_relative=is_relative)
                yield from shortened(climb(score, ranked[rank], self.domains, looks, enough=0))
