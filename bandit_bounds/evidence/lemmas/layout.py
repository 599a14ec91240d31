"""Which entries each sequence has, once the lengths and dimensions are chosen."""

import bisect
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from bandit_bounds.evidence.lemmas.balls import Balls, Exact, Indices
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import OVER_AN_INDEX, Expression, children, symbols_in, walk
from bandit_bounds.formula.region import Region

MOST_LENGTH, MOST_DIMENSION, MOST_ENTRIES = 20_000, 50, 200_000
"""Of one sum or sequence, of one vector, and of one name in all."""

Use = tuple[str, tuple[int, ...]]


class PastLimitError(NoEnclosureError):
    """The message names the limit."""


def trees_of(statement: Expression, region: Region) -> list[Expression]:
    rules = [tree for recurrence in region.recurrences.values() for tree in (*recurrence.initial, recurrence.rule)]
    return [statement, *region.conditions, *rules]


def dimensions_in(statement: Expression, region: Region) -> set[str]:
    shapes = [size for array in region.arrays.values() for size in array.shape]
    shapes += [size for recurrence in region.recurrences.values() for size in recurrence.shape]
    identities = [part for tree in trees_of(statement, region) for part in walk(tree) if part.operator == "identity"]
    return set().union(*map(symbols_in, (*shapes, *identities)))


def sizes_in(statement: Expression, region: Region) -> list[str]:
    """The variables in ends, indices and shapes. One batch has one value of each."""
    names = dimensions_in(statement, region)
    for part in (part for tree in trees_of(statement, region) for part in walk(tree)):
        if part.operator in (*OVER_AN_INDEX, "element"):
            names.update(*map(symbols_in, part.arguments if part.operator == "element" else part.ends))
    return [name for name in region.domains if name in names]


def opened_forall(condition: Expression) -> tuple[Expression, list[Expression]]:
    """What must hold, and the `forall`s around it, from the outermost."""
    if condition.operator != "forall":
        return condition, []
    body, inner = opened_forall(condition.term)
    return body, [condition, *inner]


class Layout:
    """Indices are followed at the ends of each sum only. If that misses an entry, no point can be confirmed."""

    def __init__(self, statement: Expression, region: Region, sizes: Mapping[str, Fraction]) -> None:
        self.region, self.sizes = region, sizes
        self._whole = Balls(region, Exact.of(sizes)).whole
        self.ranges: dict[str, list[range]] = {}
        """For each index of each sequence, free or defined."""
        for tree in (statement, *(condition for condition in region.conditions if condition.operator != "forall")):
            for name, indices in self._uses(tree, {}):
                self._include(name, indices)
        longest = max((span.stop - 1 for spans in self.ranges.values() for span in spans), default=1)
        for name, array in region.arrays.items():
            self.ranges.setdefault(name, [range(1, longest + 1)] * array.n_indices)
        for name, recurrence in region.recurrences.items():
            spans = self.ranges.get(name) or [range(1, longest + 1)] * len(recurrence.indices)
            self.ranges[name] = [range(recurrence.start, max(spans[0].stop, longest + 2)), *spans[1:]]
        self.shapes = {name: self._shape(array.shape) for name, array in region.arrays.items()}
        self.shapes |= {name: self._shape(recurrence.shape) for name, recurrence in region.recurrences.items()}
        self.first_indices = {n: [span.start for span in self.ranges[n]] for n in region.arrays if self.ranges[n]}
        if any(math.prod(self.axes(name)) > MOST_ENTRIES for name in self.shapes):
            raise PastLimitError(f"a sequence may have {MOST_ENTRIES:,} numbers in all")
        blank = {name: np.empty(self.axes(name)) for name in region.arrays}
        self._span = Balls(region, Exact(blank, self.first_indices)).span
        self.spans = {condition: self._spans(condition) for condition in region.conditions}
        """For each condition, the indices at which it must hold. None if there are none."""

    def axes(self, name: str) -> tuple[int, ...]:
        return (*map(len, self.ranges.get(name, ())), *self.shapes.get(name, ()))

    def _shape(self, shape: Sequence[Expression]) -> tuple[int, ...]:
        sizes = tuple(self._whole(size, {}) for size in shape)
        if max(sizes, default=1) > MOST_DIMENSION:
            raise PastLimitError(f"a dimension may be at most {MOST_DIMENSION}")
        if min(sizes, default=1) < 1:
            raise NoEnclosureError
        return sizes

    def _uses(self, tree: Expression, at: Indices) -> Iterator[Use]:
        if tree.operator == "element":
            yield tree.name, tuple(self._whole(index, at) for index in tree.arguments)
        elif tree.operator in OVER_AN_INDEX:
            first, last = (self._whole(end, at) for end in tree.ends)
            if last - first >= MOST_LENGTH:
                raise PastLimitError(f"a sum or a product over a sequence may have {MOST_LENGTH:,} terms")
            for k in {first, last} if first <= last else ():
                yield from self._uses(tree.term, {**at, tree.index.name: k})
        else:
            for child in children(tree):
                yield from self._uses(child, at)

    def _behind(self, name: str, indices: tuple[int, ...]) -> Iterator[Use]:
        """What a recurrence reads in its first steps and in its last."""
        recurrence = self.region.recurrences[name]
        formulas = [*enumerate((*recurrence.initial, recurrence.rule), recurrence.start)]
        formulas += [(indices[0], recurrence.rule)] * (indices[0] > formulas[-1][0])
        for k, formula in formulas:
            if k <= indices[0]:
                yield from self._uses(formula, dict(zip(recurrence.indices, (k, *indices[1:]), strict=True)))

    def _include(self, name: str, indices: tuple[int, ...]) -> None:
        old = self.ranges.get(name)
        spans = zip(indices, old or [range(1, 1)] * len(indices), strict=True)
        self.ranges[name] = new = [range(min(k, span.start), max(k + 1, span.stop)) for k, span in spans]
        if any(span.stop - span.start > MOST_LENGTH + 2 for span in new):
            raise PastLimitError(f"a sequence may have {MOST_LENGTH:,} terms")
        if name in self.region.recurrences and new != old:
            for use in self._behind(name, indices):
                self._include(*use)

    def _exists(self, name: str, indices: tuple[int, ...]) -> bool:
        if not all(k in span for k, span in zip(indices, self.ranges[name], strict=True)):
            return False
        behind = self._behind(name, indices) if name in self.region.recurrences else ()
        return all(self._exists(*use) for use in behind if use[0] in self.region.arrays)

    def _spans(self, condition: Expression) -> dict[str, range] | None:
        body, foralls = opened_forall(condition)
        spans = {forall.index.name: self._span(forall) for forall in foralls}

        def exists(at: Indices) -> bool:
            return all(self._exists(*use) for use in self._uses(body, at))

        def narrowed(name: str, base: Indices) -> range:
            rest = range(base[name], spans[name].stop)
            return rest[: bisect.bisect_left(rest, True, key=lambda k: not exists({**base, name: k}))]

        bases = (dict(zip(spans, ks, strict=True)) for ks in itertools.product(*(x[:4] for x in spans.values())))
        base = next(filter(exists, bases), None)
        return None if base is None else {name: narrowed(name, base) for name in spans}
