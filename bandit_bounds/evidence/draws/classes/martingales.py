"""The worst martingale on a grid, by backward induction in doubles. It only proposes a strategy.

The best of all centred steps of two atoms is the concave envelope of the next value. A bound on the variance adds
steps that stay put with just the chance that meets it.
"""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from bandit_bounds.core.digits import working_bits
from bandit_bounds.evidence.draws.classes.arithmetics import Doubles, Rigorous, as_fraction
from bandit_bounds.evidence.draws.classes.problem import Problem, gap
from bandit_bounds.evidence.draws.classes.recipes import Recipe
from bandit_bounds.evidence.draws.classes.values import Values, as_crossing, random_parts
from bandit_bounds.evidence.draws.classes.walks import Step, Strategy
from bandit_bounds.evidence.lemmas.balls import BITS
from bandit_bounds.evidence.optimising import Point
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import Expression, walk
from bandit_bounds.formula.laws import OVER_DRAWS

LONGEST = 400
GAIN = 1e-9
"""The share by which another step must beat the usual one, so that rounding adds no exceptions."""


def _centred_steps(below: int, above: int, variance: Fraction | None) -> Iterator[Step]:
    """The widest first."""
    for down, up in itertools.product(range(below, 0, -1), range(above, 0, -1)):
        share = Fraction(1) if variance is None else min(Fraction(1), variance / (down * up))
        step = {-down: share * up / (down + up), 0: 1 - share, up: share * down / (down + up)}
        yield {move: chance for move, chance in step.items() if chance}
    yield {0: Fraction(1)}


def _menu(problem: Problem, name: str, values: Values, fineness: int) -> tuple[Fraction, list[Step]]:
    """A unit that about divides both ends of the range, and the steps on its grid that the class admits."""
    each = problem.classes[name]
    bound = each.variance(Recipe(2), may_follow=False)
    variance = None if bound is None else as_fraction(values.arithmetic.rational(values(bound), is_up=False))
    reach = Fraction(f"{2 * float(abs(variance or 1)) ** 0.5:.1g}")
    ends = (each.end(values, is_high=is_high) for is_high in (False, True))
    down, up = (reach if end is None else abs(as_fraction(end)) for end in ends)
    if not down * up:
        raise NoEnclosureError
    share = min(max((up / (down + up)).limit_denominator(5), Fraction(1, 5)), Fraction(4, 5))
    below, above = fineness * (share.denominator - share.numerator), fineness * share.numerator
    unit = min(down / below, up / above)
    steps = _centred_steps(below, above, None if variance is None else variance / unit**2)
    return unit, [x for x in steps if problem.admits(name, {move * unit: p for move, p in x.items()}, values)]


def _gap_with(problem: Problem, values: Values, average: Expression, value: float) -> float:
    values.averages[average,] = np.array([value])
    return gap(problem.statement.operator, *map(values, problem.statement.operands)).item()


def _induction(values: Values, name: str, body: Expression, unit: Fraction, steps: list[Step], sign: int) -> Any:
    """The largest mean of sign × body, and the strategy that has it."""
    crossing = as_crossing(body, values.names)
    fold, event = (random_parts(body, values.names)[0], body) if crossing is None else (crossing, crossing.term)
    span = values.span(fold, {})
    if not 1 <= (length := span.stop - 1) <= LONGEST:
        raise NoEnclosureError
    low, high = min(map(min, steps)), max(map(max, steps))
    chances = np.array([[float(step.get(move, 0)) for step in steps] for move in range(low, high + 1)])

    def at_time(t: int) -> Any:
        totals = float(unit) * np.arange(low * t, high * t + 1.0)[:, None]
        at = {} if crossing is None else {fold.index.name: t}
        return np.broadcast_to(values(event, at, values.sums(name, t, totals)), totals.shape)[:, 0]

    stop = float(crossing is not None and crossing.operator == "some")
    value, choices = sign * at_time(length), []
    for t in range(length - 1, -1, -1):
        options = np.lib.stride_tricks.sliding_window_view(value, high - low + 1) @ chances
        values.arithmetic.spend(12_000 + options.size)
        value = options.max(axis=1)
        choices.append((options >= (value - GAIN * np.abs(value))[:, None]).argmax(axis=1))
        if crossing is not None and t and t in span:
            stops = at_time(t) == stop
            value, choices[-1] = np.where(stops, sign * stop, value), np.where(stops, 0, choices[-1])
    exceptions = {
        (t + 1, int(k) + low * t): int(row[k]) for t, row in enumerate(choices[::-1]) for k in np.flatnonzero(row)
    }
    return sign * value.item(), Strategy(unit, steps, exceptions, length)


def worst_martingale(
    problem: Problem, recipe: Recipe, coordinates: Point, fineness: int, arithmetics: tuple[Doubles, Rigorous]
) -> tuple[float, Strategy]:
    """By what share the statement fails under it. The problem has one random name."""
    (name,), (doubles, rigorous) = problem.classes, arithmetics
    with working_bits(BITS):
        unit, steps = _menu(problem, name, problem.exactly(recipe, coordinates, rigorous), fineness)
    values = problem.built(recipe, {key: doubles.number(x) for key, x in coordinates.items()}, doubles)
    for average in walk(problem.statement):
        parts = random_parts(average.argument, values.names) if average.operator in OVER_DRAWS else ()
        if steps and parts and parts[0].operator != "element" and not average.unbound:
            rises = _gap_with(problem, values, average, 0.75) >= _gap_with(problem, values, average, 0.25)
            value, strategy = _induction(values, name, average.argument, unit, steps, 1 if rises else -1)
            return _gap_with(problem, values, average, value), strategy
    raise NoEnclosureError
