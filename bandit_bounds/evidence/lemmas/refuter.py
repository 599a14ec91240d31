"""One face for the search over numbers and the search over sequences, and what becomes of their points."""

import contextlib
from collections.abc import Sequence
from functools import cached_property

from bandit_bounds.evidence.lemmas.balls import MOST_STEPS, Balls, Exact, as_double
from bandit_bounds.evidence.lemmas.batches import names_in
from bandit_bounds.evidence.lemmas.corners import away_from_corners
from bandit_bounds.evidence.lemmas.search import LONG_WORK, QUICK_WORK, LemmaSearch
from bandit_bounds.evidence.lemmas.shrinking import shrunk
from bandit_bounds.evidence.optimising import Point
from bandit_bounds.evidence.prover.points import box_at, sides_at, truth_on
from bandit_bounds.evidence.prover.ranges import UndefinedError
from bandit_bounds.evidence.prover.search import Search
from bandit_bounds.formula.expression import RELATIONS, Expression
from bandit_bounds.formula.region import Region

TRIES, TRIES_WITH_A_SUM = 300, 40
"""To shrink a counterexample among numbers."""


class Refuter:
    """For a statement about sequences, vectors or matrices."""

    def __init__(self, statement: Expression, region: Region) -> None:
        self.statement, self.region = statement, region

    @cached_property
    def batches(self) -> LemmaSearch:
        return LemmaSearch(self.statement, self.region)

    def truth(self, point: Exact) -> bool | None:
        return Balls(self.region, point).judged(self.statement)

    def quickly(self) -> Exact | None:
        return self.batches.quickly()

    def in_earnest(self) -> Exact | None:
        return self.batches.in_earnest()

    def briefly(self) -> Exact | None:
        return self.batches.in_earnest(LONG_WORK // 6)

    @property
    def undefined_at(self) -> Exact | None:
        return self.batches.undefined_at

    def sides(self, point: Exact) -> Sequence[float]:
        return Balls(self.region, point).sides(self.statement) if self.statement.operator in RELATIONS else []

    def shrunk(self, point: Exact) -> Exact:
        return self.batches.shortest(point)

    def closest(self) -> Exact | None:
        return self.batches.closest()

    @property
    def n_points(self) -> int:
        return self.batches.points

    @property
    def searched(self) -> str:
        return f"No counterexample was found among {self.n_points:,} points{self.batches.extent()}."

    def presented(self, point: Exact) -> tuple[Exact, str | None]:
        """A counterexample that is easy to check, away from the corners if it can be, and the corner otherwise."""
        if not names_in(self.statement):
            return point, None

        def search(region: Region, is_earnest: bool) -> Exact | None:
            other = type(self)(self.statement, region)
            return other.quickly() or (other.in_earnest() if is_earnest else other.briefly())

        point, region, corner = away_from_corners(self.region, point, search)
        return type(self)(self.statement, region).shrunk(point), corner


def _exact(point: Point | None) -> Exact | None:
    return None if point is None else Exact.of(point)


class ScalarRefuter(Refuter):
    """Exact points reach any scale, and batches reach thin regions and meet equations."""

    _steps = 0
    """Spent on adding up, term by term, the sums that have no closed bounds."""

    @cached_property
    def points(self) -> Search:
        return Search(self.statement, self.region)

    @cached_property
    def batches(self) -> LemmaSearch:
        return LemmaSearch(self.statement, self.region, self.truth)

    def truth(self, point: Exact) -> bool | None:
        if not self.points.admits(values := point.values):
            return None
        truth = truth_on(self.statement, box_at(values))
        if truth is not None or not self.points.has_sum or not self._is_short(point) or self._steps > MOST_STEPS:
            return truth
        truth = (balls := Balls(self.region, point)).judged(self.statement)
        self._steps += balls.steps
        return truth

    def _is_short(self, point: Exact) -> bool:
        return all(abs(point[name, ()]) <= 10_000 for name in self.batches.size_names)

    def quickly(self) -> Exact | None:
        return _exact(self.points.among_samples())

    def briefly(self) -> Exact | None:
        return self.batches.in_earnest(2 * QUICK_WORK) if self.region.domains else None

    def in_earnest(self) -> Exact | None:
        return _exact(self.points.in_earnest()) or self.briefly()

    @property
    def undefined_at(self) -> Exact | None:
        return _exact(self.points.undefined_at) or self.batches.undefined_at

    def sides(self, point: Exact) -> Sequence[float]:
        if self.points.has_sum and self._is_short(point) and (sides := super().sides(point)):
            return sides
        with contextlib.suppress(ArithmeticError):  # They may be too large or too long to write out.
            if self.statement.operator in RELATIONS:
                return [as_double(side) for side in sides_at(self.statement, point.values)]
        return []

    def shrunk(self, point: Exact) -> Exact:
        def fails(candidate: Exact) -> bool:
            with contextlib.suppress(UndefinedError):
                return self.truth(candidate) is False
            return False

        return shrunk(self.region, point, (), fails, TRIES_WITH_A_SUM if self.points.has_sum else TRIES)

    def closest(self) -> Exact | None:
        return super().closest() or _exact(self.points.tightest())

    @property
    def n_points(self) -> int:
        return self.points.n_points + self.batches.points
