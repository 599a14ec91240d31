"""Builds a law of a class from a few coordinates in a box, so that it has the right range, mean and variance.

The same rational steps serve doubles and fractions. Nothing rests on them: every condition is checked afterwards.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from bandit_bounds.evidence.draws.classes.values import MIRRORED, Values
from bandit_bounds.evidence.draws.classes.walks import Atoms
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import (
    Expression,
    as_expression,
    conjuncts,
    equals,
    node,
    substitute,
    symbol,
    symbols_in,
    walk,
)
from bandit_bounds.formula.laws import Distribution, speaks_of_draws, unaveraged
from bandit_bounds.formula.sequences import element

CENTRED = ("martingale", "subgaussian")
SHARE = Domain(0, 1)


@dataclass(frozen=True)
class Recipe:
    n_atoms: int
    is_tight: bool = True
    """Whether a bound on a moment is met with equality."""
    is_mirrored: bool = False
    """Whether a variance settles the lower of two atoms, and not the upper."""


def _is_fixed(tree: Expression) -> bool:
    return not any(part.operator == "element" for part in walk(tree))


def _either_way(condition: Expression) -> Iterator[tuple[Expression, str, Expression]]:
    if condition.operator in MIRRORED:
        yield condition.left, condition.operator, condition.right
        yield condition.right, MIRRORED[condition.operator], condition.left


def _ends(side: Expression, end: Expression, draw: Expression, *, is_high: bool) -> Iterator[tuple[bool, Expression]]:
    """The ends of the draw's range that follow from an end of a formula in it."""
    if side == draw:
        yield is_high, end
    elif side.operator in ("+", "-") and _is_fixed(side.right):
        yield from _ends(
            side.left, end - side.right if side.operator == "+" else end + side.right, draw, is_high=is_high
        )
    elif side.operator == "-" and _is_fixed(side.left):
        yield from _ends(side.right, side.left - end, draw, is_high=not is_high)
    elif is_high and (side.operator == "abs" or (side.operator == "^" and side.right == as_expression(2))):
        radius = end if side.operator == "abs" else node("sqrt", end)
        yield from _ends(side.left, radius, draw, is_high=True)
        yield from _ends(side.left, -radius, draw, is_high=False)


class LawClass:
    """What the conditions on one random name say of its range and moments."""

    def __init__(self, name: str, law: Distribution, free: set[str]) -> None:
        """`free` has the real symbols that may follow from the law."""
        self.name, self.law, self.draw = name, law, element(name)
        self.mean = node("mean", self.draw)
        own = [part for condition in law.conditions for part in conjuncts(condition)]
        self.conditions = [*own, *[equals(self.mean, 0)] * (law.family in CENTRED)]
        self.relations = [each for condition in self.conditions[::-1] for each in _either_way(condition)]
        self.centre = self._own = symbol(self._coordinate("centre"))
        ends = self._range()
        self.free = free.difference(*(symbols_in(tree) for tree in (*(end for _, end in ends), *law.parameters)))
        given = [x for side, sign, x in self.relations if side == self.mean and sign == "=" and _is_fixed(x)]
        if fixed := [x for x in given if not self._may_follow(x)]:
            self.centre = fixed[0]
        self.ends = self._range()

    def _coordinate(self, role: str) -> str:
        return f"{self.name}: {role}"

    def _may_follow(self, tree: Expression) -> bool:
        return tree.operator == "symbol" and tree.name in self.free

    def _range(self) -> list[tuple[bool, Expression]]:
        ends: list[tuple[bool, Expression]] = []
        for side, sign, other in self.relations:
            side, other = (substitute(tree, {self.mean: self.centre}) for tree in (side, other))
            if sign != "=" and _is_fixed(other):
                ends += _ends(side, other, self.draw, is_high=sign in "≤<")
        return ends

    def followers(self, recipe: Recipe) -> dict[str, tuple[Expression, str]]:
        """The symbols that are set to a moment of the law, each with the moment and its relation to the symbol."""
        found: dict[str, tuple[Expression, str]] = {}
        for side, sign, other in sorted(self.relations, key=lambda each: each[1] != "="):
            is_moment = speaks_of_draws(side) and not any(unaveraged(side))
            is_met = sign == "=" or (recipe.is_tight and sign in "≤≥")
            if is_moment and is_met and self._may_follow(other) and other.name not in symbols_in(side):
                found.setdefault(other.name, (side, sign))
        return found

    def variance(self, recipe: Recipe, *, may_follow: bool = True) -> Expression | None:
        """The one that the law is built to have."""
        second, centres = node("mean", self.draw**2), [self.mean, self.centre]
        centres += [other for side, sign, other in self.relations if side == self.mean and sign == "="]
        central = [second - self.mean**2, *(node("mean", (self.draw - centre) ** 2) for centre in centres)]
        for side, sign, other in sorted(self.relations, key=lambda each: each[1] != "="):
            is_met = sign == "=" or (recipe.is_tight and sign in "≤≥")
            is_given = _is_fixed(other) and not (may_follow and self._may_follow(other))
            if is_met and is_given and side in (second, *central):
                return other - self.centre**2 if side == second else other
        return None

    def _sides(self, *, with_centre: bool = True) -> list[list[Expression]]:
        """The lower ends and the upper ends."""
        ends = [(is_high, end) for is_high, end in self.ends if with_centre or self._own not in walk(end)]
        return [[end for is_high, end in ends if is_high == wanted] for wanted in (False, True)]

    def end(self, values: Values, *, is_high: bool, with_centre: bool = True) -> Any:
        if not (ends := [values(end) for end in self._sides(with_centre=with_centre)[is_high]]):
            return None
        tightest = functools.reduce(functools.partial(values.arithmetic.operate, "min" if is_high else "max"), ends)
        return values.arithmetic.rational(tightest, is_up=not is_high)

    def domains(self, recipe: Recipe) -> dict[str, Domain]:
        """A coordinate is a share of the way to an end, or a distance where there is no end."""
        if self.law.family == "subgaussian":
            return {self._coordinate("low"): SHARE, self._coordinate("width"): SHARE}
        if not self.law.is_a_class:
            return {}
        lows, highs = self._sides()
        roles = (
            {"low": SHARE if lows else Domain(0), "high": SHARE if highs else Domain(0)} if recipe.n_atoms > 1 else {}
        )
        has_variance = self.variance(recipe) is not None
        if recipe.n_atoms == 2 and has_variance:
            del roles["low" if recipe.is_mirrored else "high"]
        if recipe.n_atoms == 3:
            roles |= {"middle": Domain(-1, 1)} | ({} if has_variance else {"weight": SHARE})
        if self.centre == self._own:
            roles["mean"] = (Domain(), Domain(0), SHARE)[sum(map(bool, self._sides(with_centre=False)))]
        return {self._coordinate(role): domain for role, domain in roles.items()}

    def _centre(self, values: Values) -> Any:
        if self.centre != self._own:
            return values(self.centre)
        low, high = (self.end(values, is_high=is_high, with_centre=False) for is_high in (False, True))
        x = values.numbers[self._coordinate("mean")]
        if low is None:
            return x if high is None else high - x
        return low + x * (1 if high is None else high - low)

    def built(self, recipe: Recipe, values: Values, numbers: dict[str, Any]) -> Atoms:
        """It adds the mean to `numbers`, which are those of `values`."""
        arithmetic, one = values.arithmetic, values.arithmetic.number(1)
        divide = functools.partial(arithmetic.operate, "/")
        at: Mapping[str, Any] = {name.partition(": ")[2]: numbers[name] for name in self.domains(recipe)}
        if self.law.family == "subgaussian":
            width = 2 * arithmetic.rational(values(self.law.parameters[0]), is_up=False) * at["width"]
            return Atoms([-width * at["low"], width * (one - at["low"])], [one - at["low"], at["low"]])
        if self.law.family == "Rademacher":
            return Atoms.of(dict.fromkeys((Fraction(-1), Fraction(1)), Fraction(1, 2)), arithmetic)
        if self.law.family == "Bernoulli":
            return Atoms([0 * one, one], [one - (p := values(self.law.parameters[0])), p])
        if not self.law.is_a_class:
            raise NoEnclosureError
        mean = numbers[self._own.name] = self._centre(values)
        for name, (moment, _) in self.followers(recipe).items():
            if moment == self.mean:  # The variance may be written with it.
                numbers[name] = mean
        if recipe.n_atoms == 1:
            return Atoms([mean], [one])
        low, high = (self.end(values, is_high=is_high) for is_high in (False, True))
        down = at.get("low", one) * (one if low is None else mean - low)
        up = at.get("high", one) * (one if high is None else high - mean)
        variance = None if (tree := self.variance(recipe)) is None else values(tree)
        if variance is not None and recipe.n_atoms == 2:
            down, up = (divide(variance, up), up) if recipe.is_mirrored else (down, divide(variance, down))
        if recipe.n_atoms == 2:
            return Atoms([mean - down, mean + up], [divide(up, down + up), divide(down, down + up)])
        rise, fall = (arithmetic.operate(name, at["middle"], 0 * one) for name in ("max", "min"))
        middle = rise * up + fall * down
        # Of the law on the outer atoms, this much is gathered in the middle one, which keeps the mean.
        most = arithmetic.operate("min", divide(up, up - middle), divide(down, down + middle))
        spread = (up - middle) * (down + middle)
        inner = most * at["weight"] if variance is None else divide(down * up - variance, spread)
        outer = [divide(up - inner * (up - middle), down + up), divide(down - inner * (down + middle), down + up)]
        return Atoms([mean - down, mean + middle, mean + up], [outer[0], inner, outer[1]])
