"""A statement about named laws at one exact point. Each mean and chance is a fraction, or a ball that holds it.

A ball may be a confidence interval instead, and then `is_sampled` is set.
Every verdict that rests on such a value rests on this module and those that it calls: the search only proposes points.
"""

import contextlib
import functools
import hashlib
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from flint import fmpq

from bandit_bounds.evidence.draws import lattices, quadrature, sampling
from bandit_bounds.evidence.draws.paths import Walk
from bandit_bounds.evidence.draws.reduction import Reduction, draws_in, unrolled
from bandit_bounds.evidence.draws.spans import CALL, Values
from bandit_bounds.evidence.draws.variables import Continuous, Lattice, Poisson, at_least_once, between, every_time
from bandit_bounds.evidence.lemmas.balls import Exact, Indices
from bandit_bounds.evidence.prover.formulas import fraction
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import Expression, as_expression, node, rewrite, substitute, walk
from bandit_bounds.formula.laws import OVER_DRAWS
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import at_indices

ENDLESS = as_expression(math.inf)
MOST_LEVELS, MOST_TIMES = 200, 100
_MIRRORED = {"≤": "≥", "<": ">", "≥": "≤", ">": "<"}


def numbers_of(region: Region) -> Region:
    return replace(region, arrays={name: array for name, array in region.arrays.items() if not array.law})


def _quantified(event: Expression, is_random: Callable[[Expression], Any]) -> Expression:
    """max_t Y_t ≥ c as "for some t", and the like. Two quantifiers over one range are joined."""
    if event.operator in ("and", "or"):
        a, b = (_quantified(part, is_random) for part in event.operands)
        if a.operator == b.operator == {"and": "every", "or": "some"}[event.operator] and a.ends == b.ends:
            term = node(event.operator, a.term, at_indices(b.term, {b.index.name: a.index}))
            return node(a.operator, term, *a.operands[1:])
        return node(event.operator, a, b)
    if event.operator in _MIRRORED:
        for sign, (x, c) in ((event.operator, event.operands), (_MIRRORED[event.operator], event.operands[::-1])):
            if x.operator in ("largest", "smallest") and is_random(x) and not is_random(c):
                kind = "some" if (x.operator == "largest") == (sign in "≥>") else "every"
                return node(kind, node(sign, x.term, c), *x.operands[1:])
    return event


class Draws(Values):
    """An event over all t is followed for `horizon` steps, which bounds its chance on one side."""

    def __init__(self, region: Region, point: Exact, *, is_careful: bool = False, horizon: int = 200) -> None:
        super().__init__(numbers_of(region), point)
        self.laws, self.is_careful, self.horizon = region.laws, is_careful, horizon
        self.is_cut_short = self.is_sampled = False
        self._closed: dict[Expression, Any] = {}

    def __call__(self, tree: Expression, at: Indices) -> Any:
        if tree.operator in OVER_DRAWS and tree.unbound:
            self.spend(10 * CALL)
            tree = at_indices(tree, {name: at[name] for name in tree.unbound})
        if tree.unbound:
            return super().__call__(tree, at)
        if tree not in self._closed:
            self._closed[tree] = self._average(tree) if tree.operator in OVER_DRAWS else super().__call__(tree, at)
        return self._closed[tree]

    def truth(self, condition: Expression, at: Indices) -> bool | None:
        if condition.operator == "not":
            return None if (truth := self.truth(condition.argument, at)) is None else not truth
        return super().truth(condition, at)

    def is_inside(self) -> bool:
        """A condition on the draws themselves would change their law."""
        return not any(map(self._is_random, self.region.conditions)) and super().is_inside()

    def _is_random(self, tree: Expression) -> bool:
        return bool(draws_in(tree, self.laws))

    def _average(self, tree: Expression) -> Any:
        """By the first method that applies."""
        body, is_event = tree.argument, tree.operator == "chance"
        self.spend(30 * CALL)
        if not self._is_random(body):
            if not is_event:
                return self(body, {})
            return between(0, 1) if (truth := self.truth(body, {})) is None else fmpq(int(truth))
        for extreme in (x for x in walk(body) if x.operator in ("largest", "smallest") and not x.unbound):
            if ENDLESS not in extreme.ends and self.whole(extreme.ends[1], {}) < self.whole(extreme.ends[0], {}):
                raise NoEnclosureError
        reduced = functools.partial(self._reduced, is_event=is_event)

        def written_out(body: Expression) -> Any:
            return reduced(unrolled(body, self.laws, self))

        methods: list[Callable[[Expression], Any]]
        if is_event:
            methods = [reduced, self._of_independent_events, self._of_a_path, self._of_a_last_sum, written_out]
            methods += [self._by_sample]
        else:
            methods = [reduced, self._by_linearity, written_out, self._by_levels]
        for method in methods:
            with contextlib.suppress(NoEnclosureError):
                if isinstance(value := method(body), fmpq) or value.is_finite():
                    return value
        raise NoEnclosureError

    def _reduced(self, body: Expression, *, is_event: bool) -> Any:
        reduction = Reduction(body, self.laws, self)
        if not (laws := reduction.variables):
            return self(node("chance" if is_event else "mean", reduction.tree), {})
        if len(discrete := {name: law for name, law in laws.items() if isinstance(law, Lattice)}) == len(laws):
            return lattices.average(reduction.tree, discrete, self, is_event=is_event)
        (name, law), *others = laws.items()
        if others or not isinstance(law, Continuous):
            raise NoEnclosureError
        return (quadrature.chance_of if is_event else quadrature.mean_of)(reduction.tree, name, law, self)

    def _by_sample(self, event: Expression) -> Any:
        try:
            reduction = Reduction(event, self.laws, self)
            laws = reduction.variables
        except NoEnclosureError:
            reduction = Reduction(unrolled(event, self.laws, self), self.laws, self)
            laws = reduction.variables
        seed = hashlib.sha256(repr((event, self.point.values) if self.is_careful else None).encode()).digest()
        chance = sampling.chance_of(reduction.tree, laws, self, np.random.default_rng(list(seed)))
        self.is_sampled = True
        return chance

    def _times(self, event: Expression) -> tuple[Expression, int, int]:
        if (event := _quantified(event, self._is_random)).operator not in ("some", "every"):
            raise NoEnclosureError
        first = self.whole(event.ends[0], {})
        return event, first, first + self.horizon - 1 if event.ends[1] == ENDLESS else self.whole(event.ends[1], {})

    def _with_the_rest(self, event: Expression, chance: Any) -> Any:
        if event.ends[1] != ENDLESS:
            return chance
        self.is_cut_short = True
        return between(chance, int(event.operator == "some"))

    def _of_independent_events(self, event: Expression) -> Any:
        """Each value of the index has draws of its own."""
        event, first, last = self._times(event)
        index, draws = event.index, draws_in(event.term, self.laws)
        places = {(x.name, x.arguments.index(index) if index in x.arguments else None) for x in draws}
        rebinds = any(part.operands[1:2] == (index,) and len(part.operands) == 4 for part in walk(event.term))
        if rebinds or any(place is None for _, place in places) or len(places) > len(dict(places)):
            raise NoEnclosureError
        combined, count = at_least_once if event.operator == "some" else every_time, max(last - first + 1, 0)
        chances = (self(node("chance", event.term), {index.name: k}) for k in range(first, last + 1))
        unindexed = rewrite(event.term, lambda x: as_expression(0) if x in draws else None)
        if count and index.name not in unindexed.unbound and all(_is_only(index, x) for x in draws):
            return self._with_the_rest(event, combined(next(chances), count))
        if event.operator == "every":
            return self._with_the_rest(event, math.prod(chances, start=fmpq(1)))
        return self._with_the_rest(event, functools.reduce(lambda p, q: p + (1 - p) * q, chances, fmpq(0)))

    def _path(self, fold: Expression) -> tuple[Reduction, str]:
        reduction = Reduction(fold.term, self.laws, self, fold.index)
        if [count for _, count in reduction.sums.values()] != [None]:
            raise NoEnclosureError
        return reduction, next(iter(reduction.sums))

    def _of_a_path(self, event: Expression) -> Any:
        event, first, last = self._times(event)
        if last < first:
            return self._with_the_rest(event, fmpq(int(event.operator == "every")))
        (reduction, total), is_every = self._path(event), event.operator == "every"
        delay = reduction.first - 1
        walker = Walk(node("not", reduction.tree) if is_every else reduction.tree, event.index.name, total, delay, self)
        chances = walker.chances(reduction.sums[total][0], first - delay, last - delay)
        return self._with_the_rest(event, chances[is_every])

    def _of_a_last_sum(self, event: Expression) -> Any:
        """A sum whose law has no closed form."""
        reduction = Reduction(event, self.laws, self)
        if len(reduction.sums) != 1:
            raise NoEnclosureError
        ((total, (law, count)),) = reduction.sums.items()
        return Walk(reduction.tree, "#time", total, 0, self).chances(law, count or 0, count or 0)[0]

    def _by_linearity(self, body: Expression) -> Any:
        """Also a product of formulas in different variables."""
        if body.operator == "series":
            return self(node("series", node("mean", body.term), *body.operands[1:]), {})
        if body.operator not in ("+", "-", "neg", "*", "/"):
            raise NoEnclosureError
        left, right = ({x.name for x in draws_in(part, self.laws)} for part in (body.left, body.operands[-1]))
        if (body.operator == "*" and left & right) or (body.operator == "/" and right):
            raise NoEnclosureError
        return self(node(body.operator, *(node("mean", part) for part in body.operands)), {})

    def _levels(self, extreme: Expression) -> Iterator[Any]:
        """The values that the term of a maximum or minimum can take."""
        first, last = (self.whole(end, {}) for end in extreme.ends)
        if last - first > MOST_TIMES:
            raise NoEnclosureError
        for k in range(first, last + 1):
            reduction = Reduction(at_indices(extreme.term, {extreme.index.name: k}), self.laws, self)
            laws = reduction.variables
            tops = [law.top for law in laws.values() if isinstance(law, Lattice) and not isinstance(law, Poisson)]
            if len(tops) < len(laws) or math.prod(top + 1 for top in tops) > MOST_LEVELS:
                raise NoEnclosureError
            for outcome in itertools.product(*(range(top + 1) for top in tops)):
                self.spend(0)
                if not isinstance(level := self(reduction.tree, dict(zip(laws, outcome, strict=True))), fmpq):
                    raise NoEnclosureError
                yield level

    def _by_levels(self, body: Expression) -> Any:
        """E g(M) for an extreme M, from the chance that it reaches each of its values."""
        extreme = next((x for x in walk(body) if x.operator in ("largest", "smallest") and self._is_random(x)), None)
        if extreme is None or extreme.unbound or any(x.operator in OVER_DRAWS for x in walk(body)):
            raise NoEnclosureError
        if len(levels := sorted(map(fraction, set(self._levels(extreme))))) > MOST_LEVELS:
            raise NoEnclosureError
        heights = [self(substitute(body, {extreme: level}), {}) for level in levels]
        rises = zip(levels[1:], itertools.pairwise(heights), strict=True)
        return heights[0] + sum((b - a) * self(node("chance", extreme >= level), {}) for level, (a, b) in rises)


def _is_only(index: Expression, draw: Expression) -> bool:
    """Whether the index is just one of the draw's own, as it stands."""
    return sum(index.name in argument.unbound for argument in draw.arguments) == 1
