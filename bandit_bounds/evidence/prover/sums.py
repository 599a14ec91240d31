"""Bounds a sum whose ends are variables, or a series to ∞, by one that telescopes."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from bandit_bounds.evidence.prover.context import Context
from bandit_bounds.evidence.prover.conventions import INFINITY, MOST_TERMS, rational
from bandit_bounds.evidence.prover.formulas import NotShownError, bare, is_whole, slack, term_at, total
from bandit_bounds.evidence.prover.hints import Hint, Telescope
from bandit_bounds.evidence.prover.ranges import derivative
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


def antiderivative(tree: Expression, name: str) -> Expression:
    """A proposal. It is right for a power of a linear function, other than the −1st, and for an exponential."""
    slope = derivative(tree, name, {})
    return tree**2 * slope / (2 * slope**2 - tree * derivative(slope, name, {}))


def _tails(term: Expression, t: Expression) -> Iterator[Expression]:
    """Less what is left of a series after term t: of a geometric one, and by an integral from t + 1/2 or from t."""
    following = substitute(term, {t: t + 1})
    yield following / (following / term - 1)
    with contextlib.suppress(NotShownError):
        integral = antiderivative(term, t.name)
        yield from (substitute(integral, {t: t + Fraction(1, 2)}), integral)


def _to_infinity(
    statement: Expression, series: Expression, region: Context, hints: Sequence[Hint], establish: Establish
) -> Steps | None:
    """With no negative term, and a G ≤ 0 whose steps bound the terms, no partial sum exceeds the head less G."""
    first = series.ends[0]
    t = symbol(index := fresh(series.index.name, region.domains))
    value = symbol(name := fresh("S", {**region.domains, index: None}))
    term, every = term_at(series, t), region.with_variable(index, Domain(whole=True)).given(t >= first)
    if open_sum(term) is not None or not is_whole(first, region.domains):
        return None
    if not (establish(term >= term, every) and (signs := establish(term >= 0, every))):
        return None
    hinted = [substitute(bare(h.formula), {h.index: t}) for h in hints if isinstance(h, Telescope)]
    for peeled, proposal in itertools.product(range(MOST_PEELED + 1), [*hinted, *_tails(term, t)]):
        before, G = _shifted(first, peeled - 1), proposal
        if open_sum(G) is not None or not symbols_in(G) <= {*region.domains, index}:
            continue
        inside = every.given(t > before)
        with contextlib.suppress(NotShownError):
            G = inside.atoms.factored(inside.term(G))
        bound = total([term_at(series, _shifted(first, k)) for k in range(peeled)]) - G.at(**{index: before})
        step, rest = term <= G - G.at(**{index: t - 1}), substitute(statement, {series: value})
        if region.is_seen_to_fail(substitute(statement, {series: bound})) or inside.is_seen_to_fail(step):
            continue
        bounded = region.with_variable(name, Domain(0)).given(value <= bound)
        cases = [
            (said("For {} > {}, {}:", t, before, step), step, inside),
            (said("There, {}:", G <= 0), G <= 0, inside),
            (said("So the series converges, and its sum {} ≤ {}:", value, bound), rest, bounded),
        ]
        is_finite = establish(bound >= bound, region) and establish(G >= G, inside)
        if is_finite and (steps := _each(cases, establish)):
            return under("No term is negative:", signs) + steps
    return None


def _each(cases: Sequence[tuple[str, Expression, Context]], establish: Establish) -> Steps | None:
    steps = []
    for heading, goal, part in cases:
        if not (own := establish(goal, part)):
            return None
        steps += under(heading, own)
    return steps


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
    if last == INFINITY:
        return _to_infinity(statement, series, region, hints, establish)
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
        if steps := _each(cases, establish):
            return steps
    return None
