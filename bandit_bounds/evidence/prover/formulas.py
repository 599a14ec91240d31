"""Small operations on the trees that the prover works with."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, as_expression, node, rewrite, symbol, unwrapped
from bandit_bounds.formula.region import Region

Signs = frozenset[int]
"""The signs that a formula may take, among −1, 0 and 1."""

ZERO, ONE = as_expression(0), as_expression(1)
ROUNDINGS = ("ceil", "floor")
ALLOWED: Mapping[str, Signs] = {
    "≥": frozenset({0, 1}),
    ">": frozenset({1}),
    "≤": frozenset({-1, 0}),
    "<": frozenset({-1}),
    "=": frozenset({0}),
}
"""For the left side less the right."""
_NEGATED = {"≥": "<", ">": "≤", "≤": ">", "<": "≥", "and": "or", "or": "and"}


class NotShownError(ArithmeticError):
    """A formula could not be worked with. It would have been defined if one of `needs` had been known."""

    def __init__(self, *needs: Expression) -> None:
        self.needs = needs


def bare(tree: Expression) -> Expression:
    """Without names, citations, the variables' defaults, and the quantity that speeds up a long sum."""

    def replacement(part: Expression) -> Expression | None:
        if (inner := unwrapped(part)) is not part:
            return bare(inner)
        if part.operator == "series":
            return node("series", *map(bare, part.operands[:4]))
        return symbol(part.name) if part.operator == "symbol" else None

    return rewrite(tree, replacement)


def bare_region(region: Region) -> Region:
    recurrences = {
        name: replace(recurrence, initial=tuple(map(bare, recurrence.initial)), rule=bare(recurrence.rule))
        for name, recurrence in region.recurrences.items()
    }
    arrays = dict(region.arrays)
    for name, law in region.laws.items():
        parameters, conditions = (tuple(map(bare, trees)) for trees in (law.parameters, law.conditions))
        arrays[name] = replace(arrays[name], law=replace(law, parameters=parameters, conditions=conditions))
    return replace(region, conditions=tuple(map(bare, region.conditions)), recurrences=recurrences, arrays=arrays)


def fraction(exact: Any) -> Fraction:
    return Fraction(int(exact.p), int(exact.q))


def minus(x: Expression, y: Expression) -> Expression:
    return x if y == ZERO else -y if x == ZERO else x - y


def slack(relation: Expression) -> Expression:
    """The side that should be the larger, less the other."""
    left, right = relation.operands
    return minus(right, left) if relation.operator in "≤<" else minus(left, right)


def is_strict(relation: Expression) -> bool:
    return relation.operator in "<>"


def negation(condition: Expression) -> Expression:
    if condition.operator == "=":
        return node("<", *condition.operands) | node(">", *condition.operands)
    is_compound = condition.operator in ("and", "or")
    return node(
        _NEGATED[condition.operator], *(map(negation, condition.operands) if is_compound else condition.operands)
    )


def total(terms: Sequence[Expression]) -> Expression:
    """A long sum is halved, to keep the tree shallow."""
    if len(terms) > 8:
        return total(terms[: len(terms) // 2]) + total(terms[len(terms) // 2 :])
    return functools.reduce(lambda x, y: x - y.argument if y.operator == "neg" else x + y, terms or [ZERO])


def term_at(series: Expression, value: Any) -> Expression:
    term, index = series.operands[:2]

    def replacement(part: Expression) -> Expression | None:
        if part.operator == "series" and part.index == index:  # An inner sum that binds the same name.
            return node("series", *part.operands[:2], *(rewrite(end, replacement) for end in part.operands[2:]))
        return as_expression(value) if part == index else None

    return rewrite(term, replacement)


def membership(value: Expression, domain: Domain) -> list[Expression]:
    """That the value lies between the domain's ends."""
    ends = ("≥>"[domain.is_low_open], domain.low), ("≤<"[domain.is_high_open], domain.high)
    return [node(sign, value, end) for sign, end in ends if abs(end) != math.inf]


def is_whole(tree: Expression, domains: Mapping[str, Domain]) -> bool:
    match tree.operator, tree.operands:
        case "number", (value,):
            return value.denominator == 1
        case "symbol", (name,):
            return domains[name].whole
    is_closed = tree.operator in ("+", "-", "*", "neg", "abs", "min", "max")
    return tree.operator in ROUNDINGS or (is_closed and all(is_whole(part, domains) for part in tree.operands))
