"""A statement over classes of laws: how badly it fails at a batch of coordinates, and the certificate at one point."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from bandit_bounds.core.digits import working_bits
from bandit_bounds.evidence.draws.classes.arithmetics import Doubles, Rigorous, as_fraction
from bandit_bounds.evidence.draws.classes.recipes import LawClass, Recipe
from bandit_bounds.evidence.draws.classes.values import Values, entry_name
from bandit_bounds.evidence.draws.classes.walks import Atoms, Strategy
from bandit_bounds.evidence.lemmas.balls import BITS, Balls, Exact, as_double
from bandit_bounds.evidence.optimising import Point
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import OVER_AN_INDEX, RELATIONS, Expression, node, symbols_in, walk
from bandit_bounds.formula.laws import speaks_of_draws, unaveraged
from bandit_bounds.formula.region import Region

NOISE = 1e-10
"""The share of its sides by which a relation may seem to fail through rounding."""
MOST_ENTRIES = 8

Laws = Mapping[str, Atoms | Strategy]


@dataclass(frozen=True)
class Trial:
    """A point and laws that are certain to meet every condition."""

    recipe: Recipe
    coordinates: Point
    point: Exact
    laws: Laws
    sides: Sequence[float]
    fails: bool
    """Certainly."""


def _sizes(trees: Sequence[Expression]) -> set[str]:
    parts = [part for tree in trees for part in walk(tree)]
    places = [x for part in parts if part.operator in OVER_AN_INDEX for x in part.ends]
    places += [x for part in parts if part.operator == "element" for x in part.arguments]
    return set().union(*map(symbols_in, places))


def gap(relation: str, left: Any, right: Any) -> Any:
    """By what share of its sides a relation fails."""
    share = (left - right) / (np.abs(left) + np.abs(right) + 1e-300)
    return np.abs(share) if relation == "=" else share if relation in "≤<" else -share


class Problem:
    def __init__(self, statement: Expression, region: Region) -> None:
        self.statement, self.region = statement, region
        self.sizes = sorted(_sizes([statement, *region.conditions]) & region.domains.keys())
        free = {name for name, d in region.domains.items() if not d.whole and d.low < d.high} - set(self.sizes)
        self.classes: dict[str, LawClass] = {}
        for name, law in region.laws.items():
            self.classes[name] = LawClass(name, law, free)
            free = free.difference(*map(symbols_in, (*law.conditions, *law.parameters)))
        self.sequences = {name: array for name, array in region.arrays.items() if not array.law}

    @property
    def is_searchable(self) -> bool:
        arrays, laws = self.sequences.values(), self.region.laws
        are_plain = all(x.n_indices == 1 for x in arrays) and not any(x.shape for x in self.region.arrays.values())
        is_loose = any(part.name in laws for tree in self.region.conditions for part in unaveraged(tree))
        return are_plain and not is_loose and not self.region.recurrences and self.statement.operator in RELATIONS

    def _entries(self, name: str, sizes: Point) -> list[str]:
        if (length := int(max((sizes[size] for size in self.sizes), default=3))) > MOST_ENTRIES:
            raise NoEnclosureError
        return [entry_name(name, k + 1) for k in range(length)]

    def domains(self, recipe: Recipe, sizes: Point) -> dict[str, Domain]:
        """Of every coordinate, with the sizes pinned."""
        domains = dict(self.region.domains) | {name: Domain(sizes[name], sizes[name]) for name in self.sizes}
        for name, array in self.sequences.items():
            domains |= dict.fromkeys(self._entries(name, sizes), array.domain)
        for each in self.classes.values():
            followers = each.followers(recipe)
            domains = {name: d for name, d in domains.items() if name not in followers} | each.domains(recipe)
        return domains

    def built(self, recipe: Recipe, coordinates: Mapping[str, Any], arithmetic: Doubles) -> Values:
        numbers, laws = dict(coordinates), dict[str, Atoms]()
        for name, each in self.classes.items():
            law = each.built(recipe, Values(arithmetic, numbers, laws), numbers)
            laws[name] = Atoms.of(law.outcomes, arithmetic) if isinstance(arithmetic, Rigorous) else law
            for follower, (moment, sign) in each.followers(recipe).items():
                numbers[follower] = arithmetic.rational(Values(arithmetic, numbers, laws)(moment), is_up=sign == "≤")
        return Values(arithmetic, numbers, laws)

    def _violations(self, values: Values) -> Iterator[Any]:
        for law in values.laws.values():
            assert isinstance(law, Atoms)
            yield from (np.minimum(-weight, 1) for weight in law.weights)
        for name, domain in self.region.domains.items():
            for end, sign, is_open in ((domain.low, "≥", domain.is_low_open), (domain.high, "≤", domain.is_high_open)):
                if isinstance(end, Fraction) and domain.low < domain.high:
                    yield gap(sign, values.numbers[name], values.arithmetic.number(end)) + 2 * NOISE * is_open
        own = [condition for each in self.classes.values() for condition in each.conditions]
        for condition in (*own, *(x for x in self.region.conditions if x.operator != "forall")):
            if condition.operator in RELATIONS and not any(x.name in values.laws for x in unaveraged(condition)):
                left, right = map(values, condition.operands)
                if condition.operator == "=":
                    yield np.abs(left - right) / (1 + np.abs(left) + np.abs(right))
                else:
                    yield gap(condition.operator, left, right) + 2 * NOISE * (condition.operator in "<>")
            else:
                yield 1 - values(node("chance", condition))

    def roughly(self, values: Values) -> tuple[Any, Any, Any]:
        """Both sides, and how far each point is from meeting the conditions."""
        left, right = map(values, self.statement.operands)
        outside = sum((np.where(x <= NOISE, 0, x) for x in self._violations(values)), start=0 * (left + right))
        return left, right, np.where(np.isfinite(outside), outside, 10)

    def admits(self, name: str, outcomes: Mapping[Fraction, Fraction], values: Values) -> bool:
        """Whether one draw with this law is certainly in the class."""
        each, arithmetic = self.classes[name], values.arithmetic
        if min(outcomes.values()) <= 0 or sum(outcomes.values()) != 1:
            return False
        domain, conditions = self.region.arrays[name].domain, [node("chance", x) for x in each.conditions]
        if each.law.family == "subgaussian":  # By Hoeffding's lemma.
            conditions.append(2 * each.law.parameters[0] >= max(outcomes) - min(outcomes))
        under = Values(arithmetic, values.numbers, {**values.laws, name: Atoms.of(outcomes, arithmetic)})
        is_in_range = all(x in domain and not (domain.whole and x % 1) for x in outcomes)
        return is_in_range and all(under(condition).item() == 1 for condition in conditions)

    def exactly(self, recipe: Recipe, coordinates: Point, arithmetic: Rigorous) -> Values:
        return self.built(recipe, {name: arithmetic.number(x) for name, x in coordinates.items()}, arithmetic)

    def tried(
        self, recipe: Recipe, coordinates: Point, arithmetic: Rigorous, strategies: Laws | None = None
    ) -> Trial | None:
        """Every counterexample rests on this. A strategy takes the place of the law that the recipe builds."""
        with working_bits(BITS), contextlib.suppress(NoEnclosureError, ZeroDivisionError):
            built = self.exactly(recipe, coordinates, arithmetic)
            values = Values(arithmetic, built.numbers, {**built.laws, **(strategies or {})})
            for name, law in values.laws.items():
                steps = [law.outcomes] if isinstance(law, Atoms) else map(law.outcomes, law.steps)
                if not all(self.admits(name, outcomes, values) for outcomes in steps):
                    return None
            if (point := self._inside(coordinates, values)) is not None:
                sides = [values(side) for side in self.statement.operands]
                fails = arithmetic.holds(self.statement.operator, *sides).item() == 0
                return Trial(recipe, coordinates, point, values.laws, [as_double(x.item()) for x in sides], fails)
        return None

    def _inside(self, coordinates: Point, values: Values) -> Exact | None:
        numbers: dict[str, Any] = {name: as_fraction(values.numbers[name]) for name in self.region.domains}
        numbers |= {name: [coordinates[x] for x in self._entries(name, coordinates)] for name in self.sequences}
        point = Exact.of(numbers, dict.fromkeys(self.sequences, (1,)))
        plain = tuple(condition for condition in self.region.conditions if not speaks_of_draws(condition))
        if not Balls(Region(self.region.domains, plain, self.sequences), point).is_inside():
            return None
        return point if all(x in plain or values(x).item() == 1 for x in self.region.conditions) else None
