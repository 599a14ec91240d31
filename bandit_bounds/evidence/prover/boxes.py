"""Branch and bound on a bounded box.

An inequality often holds with equality somewhere, so a box is also settled by monotonicity, or by the mean value
theorem.
"""

import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from flint import fmpq

from bandit_bounds.evidence.optimising import Point, simplest_between
from bandit_bounds.evidence.prover.formulas import fraction
from bandit_bounds.evidence.prover.points import Box, exactly, is_met, is_zero_on
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, Range, derivative, enclose, has_kink
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression

NODES_PER_BOX = 100
"""What the bookkeeping of one box costs, counted like the budget in operations enclosed."""
NODES_PER_NORMAL_FORM = 500
MOST_HALVINGS = 80
DERIVATIVES = 3
"""How many orders of derivative may be used, which is the order of contact that an equality may have."""


@dataclass(frozen=True)
class Covering:
    boxes: int
    nodes: int
    counterexample: Point | None = None
    undecided: tuple[Box, ...] = ()

    @property
    def is_proved(self) -> bool:
        return self.counterexample is None and not self.undecided


def _centre(box: Box) -> dict[str, Range]:
    return {name: Range(*[(low + high) / 2] * 2) for name, (low, high) in box.items()}


class Ceilings:
    def __init__(self, budget: int) -> None:
        self.nodes, self.budget = 0, budget
        self._slopes: dict[tuple[int, str], tuple[Expression, Expression]] = {}
        self._not_zero: set[tuple[object, ...]] = set()

    def enclosure(self, tree: Expression, box: Box, known: dict[int, Range]) -> Range | None:
        before = len(known)
        try:
            return enclose(tree, box, known)
        except NoEnclosureError:
            return None
        finally:
            self.nodes += 2 + len(known) - before

    def _slope_and_opposite(self, tree: Expression, name: str) -> tuple[Expression, Expression]:
        if (id(tree), name) not in self._slopes:
            slope = derivative(tree, name, {})
            self._slopes[id(tree), name] = slope, -slope
        return self._slopes[id(tree), name]

    def _vanishes(self, tree: Expression, face: Box) -> bool:
        """Whether it is exactly 0 on the face, where rounding would leave a ceiling just above 0."""
        if (key := (id(tree), *(low if low == high else None for low, high in face.values()))) in self._not_zero:
            return False
        middle = self.enclosure(tree, _centre(face), {})
        if middle is not None and middle.low <= 0 <= middle.high:
            self.nodes += NODES_PER_NORMAL_FORM
            if is_zero_on(tree, face):
                return True
        self._not_zero.add(key)
        return False

    def ceiling(self, tree: Expression, box: Box, orders: int) -> tuple[Any, Box]:
        """An upper bound on the tree over the box, and the part of the box that holds its maximum."""
        known: dict[int, Range] = {}
        if (whole := self.enclosure(tree, box, known)) is None:
            return None, box
        free = [name for name, (low, high) in box.items() if low < high]
        if whole.high < 0 or not free or not orders or self.nodes > self.budget:
            return whole.high, box
        rise: Any = 0
        for name in free:
            (slope, opposite), (low, high) = self._slope_and_opposite(tree, name), box[name]
            if (slopes := self.enclosure(slope, box, known)) is None:
                rise = None
                continue
            for falling, limit, end in ((slope, slopes.high, low), (opposite, -slopes.low, high)):
                if limit > 0 and orders > 1:
                    limit = self.ceiling(falling, box, orders - 1)[0]
                if limit is not None and limit <= 0:
                    ceiling, peak = self.ceiling(tree, face := {**box, name: Range(end, end)}, orders)
                    is_zero = (ceiling is None or ceiling > 0) and self._vanishes(tree, face)
                    return (fmpq(0), face) if is_zero else (ceiling, peak)
            rise = None if rise is None else rise + max(slopes.high, -slopes.low) * (high - low) / 2
        middle = None if rise is None else self.enclosure(tree, _centre(box), {})
        return whole.high if middle is None else min(whole.high, middle.high + rise), box


def cover(
    excess: Expression,
    domains: Mapping[str, Domain],
    conditions: Sequence[Expression] = (),
    *,
    is_strict: bool,
    budget: int,
    refutes: bool = True,
) -> Covering:
    """Whether `excess` ≤ 0, or < 0, wherever the conditions are met. It `refutes` by stopping at a counterexample."""
    whole = {name: Range(exactly(domain.low), exactly(domain.high)) for name, domain in domains.items()}
    prover, numbers = Ceilings(budget), count()
    stuck: list[Box] = []
    waiting: dict[int, Box] = {}
    by_size: list[tuple[float, int]] = []
    by_ceiling: list[tuple[float, int]] = []

    def share(box: Box, name: str) -> float:
        width = whole[name].high - whole[name].low
        return float((box[name].high - box[name].low) / width) if width else 0.0

    def is_undefined(box: Box) -> bool:
        """At its middle and at two opposite corners: splitting such a box would only spend the budget."""
        corners = ({name: Range(ends[side], ends[side]) for name, ends in box.items()} for side in (0, 1))
        return all(prover.enclosure(excess, point, {}) is None for point in (_centre(box), *corners))

    def admits(box: Box) -> bool:
        """Whether its centre is in the domains, and all of it meets the conditions."""
        is_inside = all(fraction(x.low) in domains[name] for name, x in _centre(box).items())
        return is_inside and all(is_met(condition, box) for condition in conditions)

    def rounded(point: Box) -> Box:
        return {name: Range(*[fmpq(x.low.floor())] * 2) if domains[name].whole else x for name, x in point.items()}

    def examine(box: Box) -> Point | None:
        prover.nodes += NODES_PER_BOX
        number, free = next(numbers), sum(low < high for low, high in box.values())
        # Higher derivatives cost a power of the dimension, and say nothing across a kink.
        ceiling, peak = prover.ceiling(excess, box, 1 if is_kinked or free > 2 else DERIVATIVES + 1 - free)
        if ceiling is not None and (ceiling < 0 or (ceiling == 0 and not is_strict)):
            return None
        if any(is_met(condition, box) is False for condition in conditions):
            return None
        for point in map(rounded, (_centre(box), _centre(peak)) if refutes else ()):
            at = prover.enclosure(excess, point, {})
            if at is not None and (at.low > 0 or (at.low == 0 and is_strict)) and admits(point):
                return {name: fraction(ends.low) for name, ends in point.items()}
        # A peak on an open end is no place to go on looking, and one that a condition may exclude would hide the rest.
        if admits(peak):
            box = peak
        if (size := max((share(box, name) for name in box), default=0.0)) < 2.0**-MOST_HALVINGS or is_undefined(box):
            stuck.append(box)
        else:
            waiting[number] = box
            heapq.heappush(by_size, (-size, number))
            heapq.heappush(
                by_ceiling, (-math.inf if ceiling is None else -float(min(ceiling, fmpq(10) ** 300)), number)
            )
        return None

    is_kinked = has_kink(excess)
    found = examine(whole)
    for turn in count():
        if found is not None or not waiting or prover.nodes > budget:
            break
        # The likeliest box finds a narrow counterexample; the widest keeps one singular edge from taking all the time.
        heap = by_ceiling if turn % 2 else by_size
        while (box := waiting.pop(heapq.heappop(heap)[1], None)) is None:
            continue
        name = max(box, key=partial(share, box))
        low, high = box[name]
        # Two sides tend to touch at a simple fraction, so boxes are cut there.
        cut = exactly(simplest_between(fraction((2 * low + high) / 3), fraction((low + 2 * high) / 3)))
        below, above = (fmpq(cut.floor()), fmpq(cut.floor() + 1)) if domains[name].whole else (cut, cut)
        for half in (Range(low, below), Range(above, high)):
            found = examine({**box, name: half}) if found is None else found
    return Covering(next(numbers), prover.nodes, found, () if found is not None else (*stuck, *waiting.values()))
