"""What is known of the numbers that are not random, and how a formula is made of its random parts."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable
from typing import Self, cast

from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, is_whole
from bandit_bounds.evidence.prover.sequences.facts import Facts
from bandit_bounds.evidence.prover.sequences.goals import QUICK, Goals
from bandit_bounds.evidence.prover.sequences.indices import shifted
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.formula.expression import Expression, as_expression, node, walk
from bandit_bounds.formula.laws import speaks_of_draws
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import elements_in

TWO = as_expression(2)
FINAL = 2 * QUICK
"""For the goal that an inequality ends in."""
_SMOOTH = ("number", "symbol", "pi", "+", "-", "*", "/", "neg", "^", "sqrt", "log", "exp")

Monomials = dict[tuple[Expression, ...], Expression]
"""The coefficient of each product of random parts. None is dropped or cancelled, so they are all defined exactly where
the formula is."""


def times(x: Expression, y: Expression) -> Expression:
    return y if x == ONE else x if y == ONE else x * y


def first_of(attempts: Iterable[Callable[[], Steps | None]]) -> Steps | None:
    for attempt in attempts:
        with contextlib.suppress(NotShownError):
            if steps := attempt():
                return steps
    return None


class Known(Facts):
    """It refuses to name anything random, so no draw is ever taken for a fixed number."""

    def __init__(self, statement: Expression, region: Region, goals: Goals) -> None:
        self.laws = region.laws
        super().__init__(statement, region, goals)

    def is_random(self, tree: Expression) -> bool:
        return speaks_of_draws(tree) or any(part.name in self.laws for part in elements_in(tree))

    def scalar(self, tree: Expression) -> Expression:
        if tree.unbound or self.is_random(tree):
            raise NotShownError
        return super().scalar(tree)

    def given(self, *conditions: Expression) -> Self:
        """A branch. A formula that is simplified in it may have names that only it and its own branches know."""
        own = cast("Self", self.branch())
        for condition in conditions:
            own.assume(condition)
        return own

    def simple(self, tree: Expression) -> Expression:
        """Its normal form, if it is defined and finite."""
        scalar = self.scalar(tree)
        try:
            return self.goals.simplified(scalar, self.region)
        except NotShownError:
            return self.finite(scalar)

    def whole(self, tree: Expression) -> Expression:
        if not is_whole(scalar := self.finite(tree), self.region.domains):
            raise NotShownError
        return scalar

    def count(self, first: Expression, last: Expression) -> Expression:
        """Of the whole numbers from the first to the last."""
        count = shifted(self.whole(last) - self.whole(first), 1)
        self.needs(count >= 0)
        return count

    def sign(self, tree: Expression) -> int:
        if self.shows(tree > 0):
            return 1
        self.needs(tree < 0)
        return -1

    def needs(self, goal: Expression, budget: int = QUICK) -> Steps:
        """The goal with its proof under it."""
        if not (steps := self.shows(goal, budget)):
            raise NotShownError
        return steps if steps[0].startswith(said("{}, ", goal)) else under(said("{}:", goal), steps)

    def concludes(self, goal: Expression) -> Steps:
        """For ≤ or ≥."""
        left, right = map(self.simple, goal.operands)
        if left == right:
            return [said("Both sides of that inequality are {}.", left)]
        return self.needs(node(goal.operator, left, right), FINAL)

    def monomials(self, tree: Expression) -> Monomials:
        """Up to the second degree. A random part is whatever is no sum, product, square, or quotient by a number."""
        if not self.is_random(tree):
            return {(): tree}
        match tree.operator, tree.operands:
            case "neg", (x,):
                return {key: -size for key, size in self.monomials(x).items()}
            case "+" | "-", (x, y):
                others = self.monomials(y if tree.operator == "+" else -y)
                return _collected([*self.monomials(x).items(), *others.items()])
            case "/", (x, y) if not self.is_random(y):
                return {key: size / y for key, size in self.monomials(x).items()}
            case "*", (x, y):
                return _product(self.monomials(x), self.monomials(y))
            case "^", (x, y) if y == TWO:
                return _product(own := self.monomials(x), own)
        return {(tree,): ONE}

    def line(self, tree: Expression) -> tuple[Expression, Expression, Expression]:
        """a, Z and b, if it is a Z + b for one random part Z. They are not yet shown to be defined."""
        parts = self.monomials(tree)
        rest = parts.pop((), ZERO)
        if [len(key) for key in parts] != [1]:
            raise NotShownError
        [((part,), slope)] = parts.items()
        return slope, part, rest

    def solved(self, slack: Expression) -> tuple[int, Expression, Expression]:
        """s, Z and c, such that the slack has the sign of s (Z − c)."""
        slope, part, rest = self.line(slack)
        return self.sign(self.simple(slope)), part, self.simple(-rest / slope)


def _collected(terms: Iterable[tuple[tuple[Expression, ...], Expression]]) -> Monomials:
    found: Monomials = {}
    for key, size in terms:
        found[key] = found[key] + size if key in found else size
    return found


def _product(x: Monomials, y: Monomials) -> Monomials:
    if max(map(len, x)) + max(map(len, y)) > 2:
        raise NotShownError
    pairs = itertools.product(x.items(), y.items())
    return _collected((tuple(sorted(a + b, key=repr)), times(c, d)) for (a, c), (b, d) in pairs)


def is_smooth(tree: Expression) -> bool:
    return all(part.operator in _SMOOTH for part in walk(tree))


def has(tree: Expression, part: Expression) -> bool:
    return part in walk(tree)
