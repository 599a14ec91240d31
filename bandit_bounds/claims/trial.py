"""A trial: one case of one claim, with its variant, its typed bound and what a control plants all substituted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Changes, Claim, Hypothesis, Variant
from bandit_bounds.claims.typed_bound import typed_bound
from bandit_bounds.core.digits import working_digits
from bandit_bounds.core.errors import InputError, MissingParameterError
from bandit_bounds.formula.domain import Domain, choice, real, typed_decimal
from bandit_bounds.formula.evaluation import Scope
from bandit_bounds.formula.expression import (
    Expression,
    Var,
    as_expression,
    conjuncts,
    node,
    substitute,
    symbols_in,
    walk,
)
from bandit_bounds.formula.instance import Instance, variables_in
from bandit_bounds.formula.laws import OVER_DRAWS
from bandit_bounds.formula.notation import notation_of
from bandit_bounds.formula.quantity import Quantity, quantity_of
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import OF_ARRAYS

Mapper = Callable[..., Iterable[Any]]
"""Like `map`. It may spread the calls over threads or machines, and keeps their order."""


@dataclass(frozen=True)
class PlainWork:
    """A function for a mapper that runs in the interpreter and holds the GIL, so that only processes can share it."""

    function: Callable[..., Any]
    seconds: float
    """About how long all its calls take together."""

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


class UnmetHypothesisError(Exception):
    """From a method, about a hypothesis that only it can test. Its argument is the Hypothesis."""


class UnmeasuredError(Exception):
    """From a method that could compute the two sides nowhere. It may have a proof all the same."""

    def __init__(self, notes: Sequence[str], proof: tuple[str, ...]) -> None:
        self.notes, self.proof = notes, proof


CONTROLS = ("scale", "waive", "fault")
DIGITS = 80
MOST_SHARED_DIGITS = 1000
_PROVERS_OWN = ("element", "forall", "product", "largest", "smallest", *OF_ARRAYS, *OVER_DRAWS)


def quantities_in(tree: Expression) -> list[Quantity]:
    """Those with a notation. A plain call only prepares their arguments, or a number for the formula."""
    return [quantity for quantity in map(quantity_of, walk(tree, defaults=True)) if quantity and quantity.text]


def can_be_evaluated(tree: Expression) -> bool:
    """By a Scope. What cannot be is for the prover alone."""
    return not any(part.operator in _PROVERS_OWN for part in walk(tree))


def is_closed_form(tree: Expression) -> bool:
    """Whether it is plain mathematics in numbers. The quantity that speeds up a long sum does not count."""
    if isinstance(tree, Var):
        is_number = isinstance(tree.domain, Domain) and tree.domain.entries is None
        if isinstance(tree.default, Expression):
            return is_closed_form(tree.default) and (is_number or tree.domain is None)
        return is_number and not callable(tree.default)
    parts = tree.operands[:4] if tree.operator == "series" else tree.operands
    return tree.operator not in ("call", "sum") and all(is_closed_form(p) for p in parts if isinstance(p, Expression))


@dataclass(frozen=True)
class Trial:
    claim: Claim
    case: Case
    instance: Instance
    variant_name: str
    variant: Variant
    changes: Changes
    """Those of the variant, the fault and the waiver together."""
    right: Expression
    """The bound that is held to: the variant's or the typed one, before `scale`."""
    statement: Expression
    """What is tested."""
    hypotheses: tuple[Hypothesis, ...]
    seed: int
    map: Mapper = map
    verdict_only: bool = False
    """Nobody asked for the left side's value, so a costly sample that could not change the verdict is left out."""

    def changed(self, part: Any) -> Expression:
        return substitute(as_expression(part), self.changes)

    def at(self, **values: Any) -> Trial:
        return replace(self, instance=self.instance.replace(**values))

    def typed(self, settings: Mapping[str, str], **details: Any) -> Trial:
        """The same with more settings. `details` are Case's fields."""
        case = replace(self.case, settings={**settings, **self.case.settings}, **details)
        return replace(self, case=case, instance=self.instance.retyped(case.settings))

    @property
    def reading(self) -> str:
        return notation_of(self.right).text

    @property
    def notes(self) -> Sequence[str]:
        """How a typed statement was understood, where its reading does not show it."""
        return self.claim.notes if self.claim.is_typed else ()

    @property
    def is_asymptotic(self) -> bool:
        return self.case.asymptotic or self.claim.asymptotic

    @property
    def scale(self) -> Fraction:
        return Fraction(typed_decimal(self.case.settings.get("scale", "1")))

    @cached_property
    def is_closed_form(self) -> bool:
        own = (self.instance.variables.get(part.name, part) for part in walk(self.statement) if isinstance(part, Var))
        return is_closed_form(self.statement) and all(map(is_closed_form, own))

    @property
    def is_for_the_prover(self) -> bool:
        """It has arrays or products, which only the prover evaluates."""
        return not all(map(can_be_evaluated, (self.statement, *self.conditions)))

    @property
    def is_precise(self) -> bool:
        """Whether both sides can be computed in mpmath."""
        own = (self.instance.variables.get(part.name, part) for part in walk(self.statement) if isinstance(part, Var))
        trees = self.statement, *own
        return self.is_closed_form or all(quantity.precise for tree in trees for quantity in quantities_in(tree))

    @contextmanager
    def precisely(self, times: int = 1, way: str = "exact") -> Iterator[Scope]:
        """A scope in mpmath. Terms that nearly cancel share about as many digits as a setting has zeros or nines."""
        import mpmath

        domains = {name: self.instance.variables[name].domain for name in self.instance.settings}
        long = (self.instance.settings[name] for name, d in domains.items() if getattr(d, "beyond_doubles", False))
        shared = sum(min(MOST_SHARED_DIGITS, max(len(text), -typed_decimal(text).adjusted())) for text in long)
        with working_digits(times * (DIGITS + shared)):
            yield self.instance.scope(mpmath.mpf(0), way)

    def value(self, formula: Expression, way: str = "exact") -> Any:
        if not (self.is_closed_form and is_closed_form(formula)):
            return self.instance.scope(way=way)(formula)
        with self.precisely() as scope:
            return scope(formula)

    def bound(self) -> float:
        """The right side as stated, at the instance."""
        return float(self.value(_scaled(self.right, self.scale), way="alone"))

    @property
    def conditions(self) -> list[Expression]:
        """What the hypotheses ask, part by part."""
        return [condition for hypothesis in self.hypotheses for condition in self.conditions_of(hypothesis)]

    @property
    def region(self) -> Region:
        """Of the numbers in the statement that are neither typed nor defaulted, under the hypotheses."""
        variables = self.instance.variables
        used = variables_in([variables[name] for name in sorted(symbols_in(self.statement))])
        free = {
            name: variable.domain
            for name, variable in variables.items()
            if name in used and name not in self.instance and variable.default is None
            if isinstance(variable.domain, Domain) and variable.domain.entries is None
        }
        return Region(free).given(*self.conditions)

    def conditions_of(self, hypothesis: Hypothesis) -> list[Expression]:
        return [] if hypothesis.condition is None else conjuncts(self.changed(hypothesis.condition))

    def unmet_hypothesis(self) -> Hypothesis | None:
        """One that speaks of an array, or of a variable that a search or a proof will range over, is left to them."""
        for hypothesis in self.hypotheses:
            for condition in filter(can_be_evaluated, self.conditions_of(hypothesis)):
                try:
                    if not self.value(condition):
                        return hypothesis
                except MissingParameterError:
                    if not self.may_range:
                        raise
        return None

    @property
    def may_range(self) -> bool:
        claim = self.claim
        return self.is_precise or any(part is not None for part in (claim.search, claim.every, claim.argument))


def _scaled(right: Expression, scale: Fraction) -> Expression:
    return right if scale == 1 else right * scale


def _controls(claim: Claim) -> list[Var]:
    waivable = (hypothesis.name for hypothesis in claim.all_hypotheses if hypothesis.condition is not None)
    return [
        Var("scale", real(0, exclusive=True), "multiplies the bound"),
        Var("waive", choice(*dict.fromkeys(waivable)), "a hypothesis to ignore"),
        Var("fault", choice(*claim.faults), "a fault to plant"),
    ]


def prepare(claim: Claim, case: Case, seed: int, mapper: Mapper = map, settings: Sequence[Var] = ()) -> Trial:
    """`settings` take the place of the claim's variables of the same name."""
    name, variant = claim.variant(case.variant)
    if claim.links and (case.formula is not None or "scale" in case.settings):
        raise InputError("a chain has no one bound for scale= or --bound to change; check the link by itself")
    planted = Instance(_controls(claim), {key: text for key, text in case.settings.items() if key in CONTROLS})
    hypotheses = tuple(h for h in claim.hypotheses_of(variant) if h.name != planted.get("waive"))
    changes = dict(variant.changes) | {h.is_assumed: False for h in claim.all_hypotheses if h not in hypotheses}
    if "fault" in planted:  # A fault is planted in what the variant has made of the statement.
        faulty = claim.faults[planted["fault"]].changes
        changes |= {old: substitute(as_expression(new), changes) for old, new in faulty.items()}
    left, right = (substitute(side, changes) for side in claim.statement.operands)
    right = right if case.formula is None else typed_bound(claim, case.formula)
    bound = _scaled(right, Fraction(typed_decimal(case.settings.get("scale", "1"))))
    statement = node(claim.statement.operator, left, bound)
    if claim.tested_as:
        statement = substitute(claim.tested_as(bound), changes)
    own = [variable for part in claim.variables.values() if isinstance(variable := substitute(part, changes), Var)]
    variables = variables_in([statement], [*own, *_controls(claim), *settings])
    instance = Instance(variables.values(), case.settings, seed, claim.id)
    return Trial(claim, case, instance, name, variant, changes, right, statement, hypotheses, seed, mapper)
