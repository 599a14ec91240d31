"""What is known at one place in a proof, with a scalar's name for each element, sum, product and extreme.

The point, with its lengths and its sequences, is fixed throughout. A shorter sum is only another formula at that point,
so no condition is ever carried over to a prefix. Nothing gets a name until it is shown to be defined and finite.
An entry that the statement does not use is taken to be any number of its sequence's domain.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import itertools
import math
from collections.abc import Iterator

from bandit_bounds.evidence.prover.conventions import INFINITY
from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, is_whole, membership
from bandit_bounds.evidence.prover.sequences.goals import QUICK, Goals
from bandit_bounds.evidence.prover.sequences.indices import (
    atoms_in,
    canonical,
    distance,
    matching,
    moved,
    offset,
    position,
    rule_at,
    shifted,
    term_at,
    uses_in,
)
from bandit_bounds.evidence.prover.steps import Steps, said
from bandit_bounds.formula.domain import Domain, interval
from bandit_bounds.formula.expression import (
    RELATIONS,
    Expression,
    as_expression,
    conjuncts,
    equals,
    fresh,
    node,
    rewrite,
    symbol,
)
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import at_indices, element, elements_in
from bandit_bounds.formula.text import joined

MOST_WRITTEN_OUT = 6
_PRODUCT_RANGES = [interval(text) for text in ("(0, 1]", "[0, 1]", "[1, inf)", "(0, inf)", "[0, inf)", "[-1, 1]")]
"""Each holds 1, and the product of any two of its numbers."""
_RANGES = [*_PRODUCT_RANGES, interval("(-inf, 0]"), Domain()]
_JOINS = {"series": "+", "product": "*", "largest": "max", "smallest": "min"}
_LETTERS = {"series": "SUVW", "product": "PQ", "largest": "M", "smallest": "m"}


class Facts:
    """Its methods add to it. A case, or a step at any one index, is argued in a `branch`."""

    def __init__(self, statement: Expression, region: Region, goals: Goals) -> None:
        self.goals, self.arrays, self.recurrences = goals, region.arrays, region.recurrences
        self.region = Region(region.domains)
        self.values: dict[Expression, Expression] = {}
        """The scalar formula for each atom, under its canonical form."""
        self.atoms: dict[Expression, Expression] = {}
        """What each name stands for."""
        self.bounds: dict[Expression, Expression] = {}
        """What a hypothesis compares a named sum with."""
        self.notes: Steps = []
        conditions = [part for whole in region.conditions for part in conjuncts(whole)]
        self._universal = [condition for condition in conditions if condition.operator == "forall"]
        self._applied: set[Expression] = set()
        self._rising: frozenset[Expression] = frozenset()
        self._earlier: dict[str, tuple[Expression, Domain]] = {}
        """Within an induction on a recurrence: the element at hand, and the range of those before it."""
        others = [condition for condition in conditions if condition.operator != "forall"]
        self._uses = [use for tree in (statement, *others) for use in uses_in(tree, self.recurrences)]
        for condition in sorted(others, key=lambda condition: len(atoms_in(condition))):
            self.assume(condition, is_noted=bool(atoms_in(condition)))

    def branch(self) -> Facts:
        own = copy.copy(self)
        own.values, own.atoms, own.bounds = dict(self.values), dict(self.atoms), dict(self.bounds)
        own.notes, own._applied, own._earlier = [], set(self._applied), dict(self._earlier)
        return own

    def variable(self, name: str, domain: Domain) -> Expression:
        name = fresh(name, self.region.domains)
        self.region = Region({**self.region.domains, name: domain}, self.region.conditions)
        return symbol(name)

    def index(self, name: str, first: Expression, last: Expression) -> Expression:
        """Any whole number between these. Outside a branch, they must be known to leave room for one."""
        index = self.variable(name, Domain(whole=True))
        self.region = self.region.given(index >= shifted(first), *([] if last == INFINITY else [index <= last]))
        return index

    def assume(self, condition: Expression, *, is_noted: bool = False) -> None:
        """It is left out if a part of it cannot be named."""
        with contextlib.suppress(NotShownError):
            scalar = self.scalar(condition)
            self.region = self.region.given(scalar)
            self.notes += [said("By hypothesis, {}.", scalar)] * is_noted
            for name, bound in itertools.permutations(scalar.operands) if scalar.operator in RELATIONS else ():
                if name in self.atoms and self.atoms[name].operator == "series":
                    self.bounds.setdefault(name, bound)

    def implies(self, *conditions: Expression) -> bool:
        """For conditions on indices, each of the form x ≤ y."""
        gaps = [(distance(*condition.operands), condition) for condition in conditions]
        return all(self.goals.implies(own, self.region) if gap is None else gap >= 0 for gap, own in gaps)

    def has_no_negative_term(self, name: Expression) -> bool:
        return name in self._rising

    def shows(self, goal: Expression, budget: int = QUICK) -> Steps | None:
        scalar = self.scalar(goal)
        return self.goals.prove(scalar, self.region, budget, self.atoms)

    def finite(self, tree: Expression) -> Expression:
        """Its scalar formula. The scalar prover takes x ≥ x only where x is defined and finite."""
        scalar = self.scalar(tree)
        if scalar.operator not in ("symbol", "number") and not self.shows(scalar >= scalar):
            raise NotShownError
        return scalar

    def scalar(self, tree: Expression) -> Expression:
        """With names for its atoms. Earlier ones are named first, so that later ones can be written in them."""
        atoms = sorted(dict.fromkeys(atoms_in(tree)), key=lambda atom: offset(position(atom)))
        for atom in atoms:
            self._name(atom)
        for atom in atoms:
            self._apply_conditions_on(atom)
        return rewrite(tree, lambda part: self.values[canonical(part)] if part in atoms else None)

    def _name(self, atom: Expression) -> None:
        if (key := canonical(atom)) in self.values:
            return
        indices = atom.arguments if atom.operator == "element" else atom.ends
        if any(index.unbound or atoms_in(index) or not is_whole(index, self.region.domains) for index in indices):
            raise NotShownError
        if atom.operator == "element":
            atom = key
        if (written := self._written_out(atom)) is None and canonical(moved(atom, -1)) in self.values:
            written = self._unrolled(atom)
        if written is not None:
            self.values[key] = self.finite(written)
            return
        name = self.values[key] = self._new_element(atom) if atom.operator == "element" else self._new_total(atom)
        self.atoms[name] = atom
        if canonical(later := moved(atom, 1)) in self.values and (step := self._unrolled(later)) is not None:
            self.assume(equals(later, step))

    def _written_out(self, atom: Expression) -> Expression | None:
        if atom.operator == "element":
            recurrence = self.recurrences.get(atom.name)
            steps = distance(as_expression(recurrence.start), position(atom)) if recurrence else None
            if recurrence is None or steps is None or not 0 <= steps <= MOST_WRITTEN_OUT:
                return None
            formula = recurrence.initial[steps] if steps < len(recurrence.initial) else recurrence.rule
            return rule_at(recurrence, formula, atom.arguments)
        if (gap := distance(*atom.ends)) is None or gap >= MOST_WRITTEN_OUT:
            return None
        if terms := [self.finite(term_at(atom, shifted(atom.ends[0], k))) for k in range(gap + 1)]:
            return functools.reduce(functools.partial(node, _JOINS[atom.operator]), terms)
        return {"series": ZERO, "product": ONE}.get(atom.operator)

    def _unrolled(self, atom: Expression) -> Expression | None:
        """In terms of the one before it."""
        if atom.operator != "element":
            first, last = atom.ends
            if not self.implies(first <= last):
                return None
            return node(_JOINS[atom.operator], moved(atom, -1), self.finite(term_at(atom, shifted(last))))
        recurrence = self.recurrences.get(atom.name)
        if not recurrence or atom.name in self._earlier:
            return None
        is_by_rule = self.implies(as_expression(recurrence.start + len(recurrence.initial)) <= position(atom))
        return rule_at(recurrence, recurrence.rule, atom.arguments) if is_by_rule else None

    def _is_in(self, tree: Expression, domain: Domain) -> bool:
        return all(map(self.shows, membership(self.finite(tree), domain)))

    def _new_element(self, atom: Expression) -> Expression:
        subscript = ",".join(to_text(index).replace(" ", "") for index in atom.arguments)
        name = f"{atom.name}_{subscript}" if subscript.isalnum() else f"{atom.name}_{{{subscript}}}"
        if atom.name in self.arrays:
            return self.variable(name, self.arrays[atom.name].domain)
        if not self.implies(as_expression(self.recurrences[atom.name].start) <= position(atom)):
            raise NotShownError
        if atom.name in self._earlier:
            at_hand, domain = self._earlier[atom.name]
            if atom.arguments[1:] != at_hand.arguments[1:] or not self.implies(position(atom) + 1 <= position(at_hand)):
                raise NotShownError
            return self.variable(name, domain)
        for domain in _RANGES:
            with contextlib.suppress(NotShownError):
                if self._stays_in(atom, domain):
                    self.notes.append(said("{} is defined{}, by induction on its rule.", atom, _within(domain)))
                    return self.variable(name, domain)
        raise NotShownError

    def _stays_in(self, atom: Expression, domain: Domain) -> bool:
        """Whether a recurrence does, from its start up to this element."""
        recurrence, step, others = self.recurrences[atom.name], self.branch(), atom.arguments[1:]
        firsts = [element(atom.name, recurrence.start + k, *others) for k in range(len(recurrence.initial))]
        if not all(step._is_in(first, domain) for first in firsts):
            return False
        t = step.index("t", as_expression(recurrence.start + len(firsts)), position(atom))
        step._earlier[atom.name] = element(atom.name, t, *others), domain
        return step._is_in(rule_at(recurrence, recurrence.rule, (t, *others)), domain)

    def _new_total(self, atom: Expression) -> Expression:
        inside, (first, last) = self.branch(), atom.ends
        term = inside.finite(term_at(atom, inside.index(atom.index.name, first, last)))
        domain = next(domain for domain in _RANGES if inside._is_in(term, domain))
        if atom.operator == "series" and domain.low >= 0:
            domain = Domain(0, is_low_open=self._is_positive(atom, inside, term, 0 not in domain))
        elif atom.operator == "series":
            domain = Domain(high=0 if domain.high <= 0 else math.inf)
        elif atom.operator == "product":
            domain = domain if domain in _PRODUCT_RANGES else Domain()
        elif not self.implies(first <= last):
            raise NotShownError
        letters = _LETTERS[atom.operator]
        taken = {*self.region.domains, *self.arrays, *self.recurrences}
        name = self.variable(min((fresh(letter, taken) for letter in letters), key=len), domain)
        if atom.operator == "series" and domain.low == 0:
            self._rising |= {name}
        self.notes.append(said("Write {} for {}. By its terms, it is defined{}.", name, atom, _within(domain)))
        return name

    def _is_positive(self, series: Expression, inside: Facts, term: Expression, are_all_positive: bool) -> bool:
        """Whether a sum with no negative term has a positive one: its first, or one beside a weight that is."""
        first, last = series.ends
        if self.implies(first <= last) and (are_all_positive or self.branch().shows(term_at(series, first) > 0)):
            return True
        index = symbol(next(name for name in inside.region.domains if name not in self.region.domains))
        for name in self.bounds:
            if ends_of(self.atoms[name]) == ends_of(series) and self.shows(name > 0):
                weighted = inside.branch()
                weighted.assume(term_at(self.atoms[name], index) > 0)
                if weighted.shows(term > 0):
                    return True
        return False

    def _instances(self, atom: Expression) -> Iterator[Expression]:
        """The conditions about every index, at the indices at which they speak of the atom's elements."""
        for condition, wanted in itertools.product(self._universal, elements_in(atom)):
            body, entries = condition, list[str]()
            while body.operator == "forall":
                body, entries = body.term, [*entries, body.index.name]
            for pattern in (part for part in elements_in(body) if part.name == wanted.name):
                values = {name: index for name, index in matching(pattern, wanted).items() if name in entries}
                if len(values) < len(entries) or canonical(instance := at_indices(body, values)) in self._applied:
                    continue
                is_from_zero = all(self._is_used(element(part.name, 0)) for part in elements_in(body))
                least = ZERO if is_from_zero else ONE
                if self.implies(*(least <= index for index in values.values())) and self._has_all_of(instance):
                    self._applied.add(canonical(instance))
                    yield instance

    def _apply_conditions_on(self, atom: Expression) -> None:
        instances, universal = list(self._instances(atom)), self._universal
        self._universal = []  # One instance must not call for the next without end.
        for instance in instances:
            for part in conjuncts(instance):
                self.assume(part, is_noted=True)
        self._universal = universal

    def _is_used(self, wanted: Expression) -> bool:
        own = (use for use in self._uses if use.element.name == wanted.name)
        ways = (use.reaching(wanted) for use in own if len(use.element.arguments) == len(wanted.arguments))
        return any(conditions is not None and self.implies(*conditions) for conditions in ways)

    def _has_all_of(self, tree: Expression) -> bool:
        for atom in atoms_in(tree):
            if atom.operator == "element":
                is_there = self._is_used(atom)
            else:
                inside = self.branch()
                is_there = inside._has_all_of(term_at(atom, inside.index(atom.index.name, *atom.ends)))
            if not is_there:
                return False
        return True


def ends_of(over: Expression) -> tuple[Expression, Expression]:
    return shifted(over.ends[0]), shifted(over.ends[1])


def _within(domain: Domain) -> str:
    return joined("", (said(" and {} {}", end.operator, end.right) for end in membership(ZERO, domain)))
