"""What the prover knows on a region: signs, normal forms, and a few samples.

A condition that is not shown to be defined is left out. That only enlarges the region, so a proof stays a proof.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from bandit_bounds.evidence.optimising import scattered
from bandit_bounds.evidence.prover.algebra import Algebra
from bandit_bounds.evidence.prover.conventions import Conventions
from bandit_bounds.evidence.prover.formulas import (
    ALLOWED,
    NotShownError,
    Signs,
    fraction,
    is_strict,
    is_whole,
    membership,
    minus,
    negation,
    slack,
)
from bandit_bounds.evidence.prover.points import Box, box_at, is_met, signs_on
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, Range
from bandit_bounds.evidence.prover.solver import Fact, Solver, compared, joined
from bandit_bounds.evidence.prover.terms import Atoms, Polynomial, Term, linear_in, places_in
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, node, symbol, symbols_in
from bandit_bounds.formula.region import Region

SAMPLES, DRAWS = 30, 120
COST_OF_SAMPLING = 100
COST_OF_NODE = 10
"""Of enclosing one operation, in z3's steps."""
_RELATION_OF = {-1: "<", 0: "=", 1: ">"}


class OutOfWorkError(Exception):
    pass


class OverBudgetError(OutOfWorkError):
    """The budget itself ran out, and no interlude stopped the proof."""


class Workspace:
    """What the regions of one proof share. Without `samples`, only the logic keeps a false goal from being proved."""

    def __init__(self, budget: int, *, samples: bool) -> None:
        self.solver, self.budget, self.samples = Solver(), budget, samples
        self.interlude: tuple[int, Callable[[], None]] | None = None
        """What to do, once, when that much has been spent."""
        self._spent, self._first_budget = 0, budget
        self._regions: dict[tuple[tuple[str, Domain], ...], Context] = {}

    def spend(self, work: int) -> None:
        self._spent += work
        if self.interlude and self._spent + self.solver.work > self.interlude[0]:
            action, self.interlude = self.interlude[1], None
            action()
        if self._spent + self.solver.work > self.budget:
            raise OverBudgetError

    def extend(self) -> None:
        """Doubles the budget that it began with, however often it is asked."""
        self.budget = 2 * self._first_budget

    def region(self, domains: Mapping[str, Domain], conditions: Iterable[Expression] = ()) -> Context:
        if (key := tuple(domains.items())) not in self._regions:
            self._regions[key] = Context(self, {name: tidied(domain) for name, domain in key}, (), (), Atoms())
        return self._regions[key].given(*conditions)


def tidied(domain: Domain) -> Domain:
    """A domain of whole numbers gets whole, closed ends."""
    if not domain.whole:
        return domain
    low, high = domain.low, domain.high
    if low > -math.inf:
        low = math.floor(low) + 1 if domain.is_low_open else math.ceil(low)
    if high < math.inf:
        high = math.ceil(high) - 1 if domain.is_high_open else math.floor(high)
    return Domain(low, high, whole=True)


class Context:
    def __init__(
        self,
        workspace: Workspace,
        domains: Mapping[str, Domain],
        conditions: tuple[Expression, ...],
        facts: tuple[Fact, ...],
        atoms: Atoms,
        wider: Context | None = None,
    ) -> None:
        self.workspace, self.domains, self.conditions, self.atoms = workspace, domains, conditions, atoms
        self.region = Region(domains, conditions)
        self._facts, self._wider = facts, wider
        self.term = Algebra(atoms, self.signs)
        self._signs: dict[str, Signs] = {}
        self._seen: dict[tuple[Expression, int], int | None] = {}
        self._parts: dict[Expression, Context] = {}

    def given(self, *conditions: Expression) -> Context:
        region = self
        for condition in conditions:
            if condition not in region._parts:
                try:
                    region._parts[condition] = region._given(condition)
                except NotShownError:
                    region._parts[condition] = region
            region = region._parts[condition]
        return region

    def _given(self, condition: Expression) -> Context:
        if condition.operator == "and":
            return self.given(*condition.operands)
        if condition.operator == "=" and self.term(slack(self.reading().relation(condition))).value == 0:
            return self
        if condition.operator in ("<", "≤", "≥", ">"):
            condition = self.reading().relation(condition)
            if is_strict(condition) and is_whole(slack(condition), self.domains):
                condition = slack(condition) >= 1
            if domains := self._with_bound(self.term(slack(condition)), is_open=is_strict(condition)):
                return Context(self.workspace, domains, self.conditions, self._facts, self.atoms, self)
        conditions, facts = (*self.conditions, condition), (*self._facts, self._fact(condition))
        return Context(self.workspace, self.domains, conditions, facts, self.atoms, self)

    def _with_bound(self, positive: Term, *, is_open: bool) -> dict[str, Domain] | None:
        """The domains, if the condition only holds one variable to a number."""
        places = places_in(positive.above)
        if not positive.below.is_one() or len(places) != 1 or (atom := self.atoms.all[places[0]]).kind != "symbol":
            return None
        if not (line := linear_in(positive.above, places[0])):
            return None
        name, slope, rest = atom.tree.name, line[0].value, line[1].value
        assert slope is not None
        assert rest is not None
        narrowed = self.domains[name].narrowed(-rest / slope, is_low=slope > 0, is_open=is_open)
        return {**self.domains, name: tidied(narrowed)}

    def _fact(self, condition: Expression) -> Fact:
        if condition.operator in ("and", "or"):
            first, second = condition.operands
            fact, rest = self._fact(first), self.given(first if condition.operator == "and" else negation(first))
            return fact if rest.is_empty else joined(condition.operator, fact, rest._fact(second))
        term = self.term(minus(*self.reading().relation(condition).operands))
        signs = self.signs(Term(term.below)) - {0}
        return compared(term.above * (min(signs) if len(signs) == 1 else term.below), condition.operator)

    def at(self, name: str, value: Expression) -> Context:
        """The face on which the variable has that value, in the other variables."""
        conditions = [*membership(symbol(name), self.domains[name]), *self.conditions]
        others = {other: domain for other, domain in self.domains.items() if other != name}
        return self.workspace.region(others, (condition.at(**{name: value}) for condition in conditions))

    def with_variable(self, name: str, domain: Domain) -> Context:
        return self.workspace.region({**self.domains, name: domain}, self.conditions)

    def reading(self) -> Conventions:
        return Conventions(lambda tree: self.signs(self.term(tree)))

    def refutes(self, *facts: Fact, level: int = 0) -> bool:
        self.workspace.spend(0)
        return self.workspace.solver.refutes((*self._facts, *facts), self.atoms, self.domains, level)

    def implies(self, condition: Expression) -> bool:
        try:
            return self.refutes(joined("not", self._fact(condition)), level=1)
        except NotShownError:
            return False

    @cached_property
    def is_empty(self) -> bool:
        if self.region.has_empty_range:
            return True
        return bool(self._facts) and (self.refutes() or self.refutes(level=1))

    @cached_property
    def samples(self) -> list[Box]:
        if not self.workspace.samples or self.region.has_empty_range:
            return []
        if self._wider:
            added = self.conditions[len(self._wider.conditions) :]
            if len(kept := self._among(self._wider.samples, added)) >= SAMPLES // 2:
                return kept
        return self._among(map(box_at, scattered(self.domains, DRAWS)), self.conditions)

    def _among(self, boxes: Iterable[Box], conditions: Sequence[Expression]) -> list[Box]:
        def is_inside(box: Box) -> bool:
            self.workspace.spend(COST_OF_SAMPLING * (1 + len(conditions)))
            is_in_domains = all(fraction(box[name].low) in domain for name, domain in self.domains.items())
            return is_in_domains and all(is_met(condition, box) for condition in conditions)

        return list(itertools.islice(filter(is_inside, boxes), SAMPLES))

    def seen(self, tree: Expression) -> Iterator[int | None]:
        """The formula's sign at each sample, where that is certain."""
        for number, box in enumerate(self.samples):
            if (tree, number) not in self._seen:
                known: dict[int, Range] = {}
                try:
                    signs = signs_on(tree, box, known)
                except NoEnclosureError:
                    signs = frozenset()
                self._seen[tree, number] = min(signs) if len(signs) == 1 else None
                self.workspace.spend(COST_OF_NODE * len(known))
            yield self._seen[tree, number]

    def is_seen_to_fail(self, relation: Expression) -> bool:
        return any(sign not in (None, *ALLOWED[relation.operator]) for sign in self.seen(minus(*relation.operands)))

    def signs(self, term: Term) -> Signs:
        """It may take no others. The term must be defined on the region."""
        number, factors = term.factors
        signs = {(number > 0) - (number < 0)}
        for polynomial, power in factors:
            own = self._signs_of(polynomial) - ({0} if power < 0 else set())
            signs = {sign * other ** abs(power) for sign in signs for other in own}
        if len(signs) > 1 and len(factors) > 1:
            signs &= self._signs_of(term.above * term.below)
        return frozenset(signs)

    def _signs_of(self, polynomial: Polynomial) -> Signs:
        if (key := str(polynomial)) not in self._signs:
            wider = self._wider._signs_of(polynomial) if self._wider and key in self._wider._signs else {-1, 0, 1}
            self._signs[key] = frozenset(wider) if len(wider) == 1 else self._possible(polynomial, wider)
        return self._signs[key]

    def _possible(self, polynomial: Polynomial, among: Iterable[int]) -> Signs:
        atom, tree = self.atoms.alone(polynomial), self.atoms.written(Term(polynomial))
        if atom and atom.kind in ("exp", "Phi", "Gamma"):
            return frozenset({1})
        if not symbols_in(tree):
            try:
                if len(signs := signs_on(tree, {})) == 1:
                    return signs
            except NoEnclosureError:
                pass
        # Samples spare z3 a question, but drawing them only for this would cost more.
        seen = set(self.seen(tree)) if "samples" in vars(self) else set()
        unseen = [] if seen >= {-1, 1} and not self.conditions else sorted(set(among) - seen)
        for level in (0, 1):
            if unseen and self.refutes(
                joined("or", *(compared(polynomial, _RELATION_OF[s]) for s in unseen)), level=level
            ):
                return frozenset(among) - set(unseen)
            if len(unseen) > 1:
                refuted = {s for s in unseen if self.refutes(compared(polynomial, _RELATION_OF[s]), level=level)}
                among, unseen = set(among) - refuted, [s for s in unseen if s not in refuted]
        return frozenset(among)

    def zeros(self, term: Term) -> list[tuple[str, Expression]] | None:
        """Values of single variables, one of which is taken wherever the term is zero. None if there are no such."""
        found = []
        for polynomial, power in term.factors[1]:
            if power > 0 and 0 in self._signs_of(polynomial):
                if (own := self.zeros_of_factor(polynomial)) is None:
                    return None
                found += own
        return None if term.value == 0 else found

    def zeros_of_factor(self, polynomial: Polynomial) -> list[tuple[str, Expression]] | None:
        if (atom := self.atoms.alone(polynomial)) and atom.argument and atom.kind in ("log", "root", "abs"):
            return self.zeros(atom.argument - Term.of(atom.kind == "log"))
        for place in places_in(polynomial):
            atom, line = self.atoms.all[place], linear_in(polynomial, place)
            if atom.kind == "symbol" and line and 0 not in self.signs(line[0]):
                value = self.atoms.written(-line[1] / line[0])
                if atom.tree.name not in symbols_in(value):
                    return [(atom.tree.name, value)]
        return None


def at_least_zero(tree: Expression, *, strictly: bool) -> Expression:
    return node(">" if strictly else "≥", tree, 0)
