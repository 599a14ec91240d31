"""The value of a formula with E and Pr, under laws of a few atoms or a strategy, in either arithmetic.

A function of sums of the first n draws is averaged over the states at n, and "for some t" by pushing the chances
forward and removing what has crossed. Anything else is averaged over every path, which must then be short.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from bandit_bounds.evidence.draws.classes.arithmetics import Doubles, TooLongError
from bandit_bounds.evidence.draws.classes.walks import Atoms, Strategy
from bandit_bounds.evidence.lemmas.balls import FOLDS as OF_NUMBERS
from bandit_bounds.evidence.lemmas.balls import Indices
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import OVER_AN_INDEX, RELATIONS, Expression, children, substitute, walk
from bandit_bounds.formula.laws import OVER_DRAWS, unaveraged
from bandit_bounds.formula.operators import OPERATORS
from bandit_bounds.formula.sequences import element

FOLDS = {**OF_NUMBERS, "some": "max", "every": "min"}
EMPTY = {"series": 0, "product": 1, "some": 0, "every": 1}
MIRRORED = {"≤": "≥", "<": ">", "≥": "≤", ">": "<", "=": "="}
MOST_PATHS, MOST_TERMS = 256, 5000

Draws = Callable[[Expression, Indices], Any]
"""The values, one row for each outcome, of a random element or fold. None leaves a fold to be added up."""


def entry_name(name: str, *indices: int) -> str:
    """Under which an entry of a sequence that is not random stands among the numbers."""
    return f"{name}{list(indices)}"


@functools.lru_cache(maxsize=4096)
def random_parts(tree: Expression, names: frozenset[str]) -> tuple[Expression, ...]:
    """The outermost random elements and folds that stand in no further E or Pr."""
    if not any(part.name in names for part in unaveraged(tree)):
        return ()
    if tree.operator in ("element", *OVER_AN_INDEX):
        return (tree,)
    return tuple(part for child in children(tree) for part in random_parts(child, names))


@functools.lru_cache(maxsize=1024)
def _of_one_draw(fold: Expression, name: str, names: frozenset[str]) -> Expression | None:
    """Its term, with no index on the draw, if the term depends on the index through that draw alone."""
    draw = element(name, fold.index)
    if any(part.operator == "element" and part.name in names and part != draw for part in walk(fold.term)):
        return None
    if any(part.operator in OVER_AN_INDEX for part in walk(fold.term)):
        return None
    term = substitute(fold.term, {draw: element(name)})
    return None if fold.index.name in term.unbound else term


@functools.lru_cache(maxsize=256)
def as_crossing(body: Expression, names: frozenset[str]) -> Expression | None:
    """As "for some t" or "for every t", if it is that or compares a running maximum or minimum with a number."""
    if body.operator in ("some", "every"):
        return body
    if body.operator in ("≤", "<", "≥", ">"):
        for sign, (fold, level) in ((body.operator, body.operands), (MIRRORED[body.operator], body.operands[::-1])):
            is_extreme = fold.operator in ("largest", "smallest")
            if is_extreme and not random_parts(level, names) and fold.index.name not in level.unbound:
                kind = "some" if (fold.operator == "largest") == (sign in "≥>") else "every"
                return Expression(kind, (Expression(sign, (fold.term, level)), *fold.operands[1:]))
    return None


class Values:
    """Raises NoEnclosureError for what it cannot compute."""

    def __init__(self, arithmetic: Doubles, numbers: Mapping[str, Any], laws: Mapping[str, Atoms | Strategy]) -> None:
        self.arithmetic, self.numbers, self.laws = arithmetic, numbers, laws
        self.names = frozenset(laws)
        self.averages: dict[Any, Any] = {}

    def __call__(self, tree: Expression, at: Indices | None = None, draws: Draws | None = None) -> Any:
        at, arithmetic, kind = at or {}, self.arithmetic, tree.operator
        if kind == "number":
            return arithmetic.number(tree.number)
        if kind == "pi":
            return arithmetic.pi()
        if kind == "entry" and tree.name in at:
            return arithmetic.number(at[tree.name])
        if kind == "element" and tree.name in self.laws and draws:
            return draws(tree, at)
        if kind in ("symbol", "element"):
            name = entry_name(tree.name, *self._indices(tree, at)) if kind == "element" else tree.name
            if name in self.numbers:
                return self.numbers[name]
        if kind in OVER_DRAWS:
            if (key := (tree, *(at.get(name) for name in sorted(tree.unbound)))) not in self.averages:
                self.averages[key] = self._average(tree.argument, at)
            return self.averages[key]
        if kind in OVER_AN_INDEX:
            known = draws(tree, at) if draws and random_parts(tree, self.names) else None
            return self._folded(tree, at, draws) if known is None else known
        if kind not in OPERATORS and kind not in (*RELATIONS, "and", "or"):
            raise NoEnclosureError
        operands = [self(operand, at, draws) for operand in tree.operands]
        if kind in RELATIONS:
            return arithmetic.holds(kind, *operands)
        return arithmetic.operate({"and": "min", "or": "max"}.get(kind, kind), *operands)

    def _indices(self, tree: Expression, at: Indices) -> tuple[int, ...]:
        return tuple(self.arithmetic.whole(self(index, at)) for index in tree.arguments)

    def span(self, fold: Expression, at: Indices) -> range:
        first, last = (self.arithmetic.whole(self(end, at)) for end in fold.ends)
        if max(abs(first), abs(last)) > MOST_TERMS:
            raise TooLongError
        return range(first, last + 1)

    def _folded(self, fold: Expression, at: Indices, draws: Draws | None) -> Any:
        if not (span := self.span(fold, at)):
            if fold.operator not in EMPTY:
                raise NoEnclosureError
            return self.arithmetic.number(EMPTY[fold.operator])
        terms = (self(fold.term, {**at, fold.index.name: k}, draws) for k in span)
        return functools.reduce(functools.partial(self.arithmetic.operate, FOLDS[fold.operator]), terms)

    def _average(self, body: Expression, at: Indices) -> Any:
        if not (parts := random_parts(body, self.names)):
            return self(body, at)
        if all(part.operator != "element" for part in parts):
            name = next(part.name for part in unaveraged(body) if part.name in self.laws)
            for method in (self._at_the_end, self._by_crossing):
                with contextlib.suppress(_ShapeError):
                    return method(body, at, name)
        return self._over_paths(body, at)

    def _at_the_end(self, body: Expression, at: Indices, name: str) -> Any:
        if not (t := len(self.span(random_parts(body, self.names)[0], at))):
            raise _ShapeError
        values = self(body, at, self._in_states(name, t))
        return self.arithmetic.average(self.laws[name].masses(t, self.arithmetic), values)

    def _by_crossing(self, body: Expression, at: Indices, name: str) -> Any:
        law, arithmetic = self.laws[name], self.arithmetic
        crossing = as_crossing(body, self.names)
        if crossing is None or not (span := self.span(crossing, at)) or span.start < 1:
            raise _ShapeError
        if isinstance(law, Atoms) and len(law.atoms) > 2:
            raise _ShapeError
        masses, crossed, one = law.masses(span.start - 1, arithmetic), arithmetic.number(0), arithmetic.number(1)
        for t in span:
            masses = law.moved(masses, t, arithmetic)
            holds = self(crossing.term, {**at, crossing.index.name: t}, self._in_states(name, t))
            stops = holds if crossing.operator == "some" else one - holds
            crossed, masses = crossed + arithmetic.average(masses, stops), masses * (one - stops)
        return crossed if crossing.operator == "some" else arithmetic.average(masses, one)

    def sums(self, name: str, t: int, totals: Any) -> Draws:
        """Where only the sum of the first t draws is known."""

        def draws(part: Expression, at: Indices) -> Any:
            if part.operator != "series" or self._term(part, at, name, t) != element(name):
                raise _ShapeError
            return totals

        return draws

    def _term(self, part: Expression, at: Indices, name: str, t: int) -> Expression:
        term = None if part.operator == "element" else _of_one_draw(part, name, self.names)
        if term is None or self.span(part, at) != range(1, t + 1):
            raise _ShapeError
        return term

    def _in_states(self, name: str, t: int) -> Draws:
        law, arithmetic = self.laws[name], self.arithmetic
        if isinstance(law, Strategy):
            return self.sums(name, t, arithmetic.wholes(law.states(t))[:, None] * arithmetic.number(law.unit))

        def draws(part: Expression, at: Indices) -> Any:
            term, counts = self._term(part, at, name, t), law.states(t)
            terms = [self(term, at, _always(atom)) for atom in law.atoms]
            arithmetic.spend(len(counts) * max(map(np.size, terms)))
            if part.operator in ("series", "product"):
                repeat = "*" if part.operator == "series" else "^"
                each = [arithmetic.operate(repeat, x, arithmetic.wholes(counts[:, [j]])) for j, x in enumerate(terms)]
            else:  # An atom that has not come is replaced by one that has.
                table, commonest = np.array(np.broadcast_arrays(*terms)), counts.argmax(axis=1)
                each = [table[np.where(counts[:, j] > 0, j, commonest)] for j in range(len(terms))]
            return functools.reduce(functools.partial(arithmetic.operate, FOLDS[part.operator]), each)

        return draws

    def _cells(self, tree: Expression, at: Indices) -> Iterator[tuple[str, tuple[int, ...]]]:
        for part in random_parts(tree, self.names):
            if part.operator == "element":
                yield part.name, self._indices(part, at)
            else:
                for k in self.span(part, at):
                    yield from self._cells(part.term, {**at, part.index.name: k})

    def _over_paths(self, body: Expression, at: Indices) -> Any:
        laws: dict[Any, Atoms] = {}
        for cell in self._cells(body, at):
            if not isinstance(law := self.laws[cell[0]], Atoms):
                raise NoEnclosureError
            laws[cell] = law
            self.arithmetic.spend(0)
            if math.prod(len(each.atoms) for each in laws.values()) > MOST_PATHS or len(laws) > 30:
                raise TooLongError
        if not laws:
            return self(body, at)
        paths = np.indices([len(law.atoms) for law in laws.values()]).reshape(len(laws), -1)
        values, masses = {}, self.arithmetic.number(1)
        for (cell, law), path in zip(laws.items(), paths, strict=True):
            values[cell] = np.array(np.broadcast_arrays(*law.atoms))[path]
            masses = masses * np.array(np.broadcast_arrays(*law.weights))[path]
            self.arithmetic.spend(4000 // self.arithmetic.COST + 3 * masses.size)

        def draws(part: Expression, at: Indices) -> Any:
            return values[part.name, self._indices(part, at)] if part.operator == "element" else None

        return self.arithmetic.average(masses, self(body, at, draws))


class _ShapeError(NoEnclosureError):
    """The formula needs more of the path than the state keeps."""


def _always(atom: Any) -> Draws:
    return lambda *_: atom
