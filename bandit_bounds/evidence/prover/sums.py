"""Bounds a sum whose ends are variables, by one that telescopes."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from bandit_bounds.evidence.prover.context import Context
from bandit_bounds.evidence.prover.conventions import MOST_TERMS, rational
from bandit_bounds.evidence.prover.formulas import bare, is_whole, slack, term_at, total
from bandit_bounds.evidence.prover.hints import Hint, Telescope
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import (
    Expression,
    as_expression,
    equals,
    fresh,
    node,
    substitute,
    symbol,
    symbols_in,
    walk,
)

MOST_PEELED = 3
Establish = Callable[[Expression, Context], Steps | None]


def open_sum(tree: Expression) -> Expression | None:
    """The outermost sum that cannot be written out."""
    for part in walk(tree):
        if part.operator == "series":
            first, last = map(rational, part.ends)
            if (first is None or last is None or last - first > MOST_TERMS) and not any(
                inner.operator == "entry" for end in part.ends for inner in walk(end)
            ):
                return part
    return None


def _shifted(tree: Expression, by: int) -> Expression:
    if (value := rational(tree)) is not None:
        return as_expression(value + by)
    return tree if not by else tree + by if by > 0 else tree - -by


def _proposals(statement: Expression, series: Expression, t: Expression, hints: Sequence[Hint]) -> Iterator[Expression]:
    """The hints, and then the bound itself as a function of either end, which makes the proof an induction."""
    yield from (substitute(bare(h.formula), {h.index: t}) for h in hints if isinstance(h, Telescope))
    if series in statement.operands:
        bound = statement.operands[statement.left == series]
    else:
        without, with_one = (substitute(slack(statement), {series: value}) for value in (0, 1))
        bound = without / (without - with_one)
    for end, formula in ((series.ends[1], bound), (series.ends[0], -bound)):
        for name, shift in itertools.product(sorted(symbols_in(end) & symbols_in(bound)), (0, 1)):
            yield formula.at(**{name: _shifted(t, shift)})


def by_telescoping(
    statement: Expression, series: Expression, region: Context, hints: Sequence[Hint], establish: Establish
) -> Steps | None:
    """The first few terms may be kept as they are. A sum whose last index is below its first is 0."""
    first, last = series.ends
    if not (is_whole(first, region.domains) and is_whole(last, region.domains)):
        return None
    t = symbol(index := fresh(series.index.name, region.domains))
    value = symbol(name := fresh("S", {**region.domains, index: None}))
    relations = ["≤", "≥"] if (statement.operator in "≤<") == (series in walk(statement.left)) else ["≥", "≤"]
    for relation, peeled, G in itertools.product(
        relations, range(MOST_PEELED), _proposals(statement, series, t, hints)
    ):
        if open_sum(G) is not None or not symbols_in(G) <= {*region.domains, index}:
            continue
        head, before = [term_at(series, _shifted(first, k)) for k in range(peeled)], _shifted(first, peeled - 1)
        bound = total([*head, G.at(**{index: last})]) - G.at(**{index: before})
        step = node(relation, term_at(series, t), G - G.at(**{index: t - 1}))
        if region.given(last >= before).is_seen_to_fail(substitute(statement, {series: bound})):
            continue
        inside = region.with_variable(index, Domain(whole=True)).given(t > before, t <= last)
        bounded = region.given(last >= before).with_variable(name, Domain()).given(node(relation, value, bound))
        cases = [
            (said("For {} > {}, {}:", t, before, step), step, inside),
            (said("So the sum {} {} {}:", value, relation, bound), substitute(statement, {series: value}), bounded),
        ]
        for count in range(max(1, peeled)):
            condition = equals(last, _shifted(first, count - 1)) if count else last < first
            short = substitute(statement, {series: total(head[:count])})
            cases.append((said("Where {}:", condition), short, region.given(condition)))
        cases = [case for case in cases if not case[2].is_empty]
        if any(part.is_seen_to_fail(goal) for _, goal, part in cases):
            continue
        # The argument takes the sum for a real number, so its terms must be defined and finite.
        finite = [(term_at(series, t), inside), (bound, region.given(last >= before))]
        if not all(establish(part >= part, where) for part, where in finite):
            continue
        steps = []
        for heading, goal, part in cases:
            if not (own := establish(goal, part)):
                break
            steps += under(heading, own)
        else:
            return steps
    return None
