"""Chances and means of a formula in one variable that has a density."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from flint import acb, arb

from bandit_bounds.core.digits import working_bits
from bandit_bounds.evidence.draws.growth import beyond
from bandit_bounds.evidence.draws.spans import ROUNDING, STEP, TINY, Span, Spans, Values
from bandit_bounds.evidence.draws.variables import Continuous, between
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.arithmetic import entry
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.operators import OPERATORS

_SCALES = 2.0 ** np.arange(-100, 100)
_EDGES = np.concatenate([[-math.inf], -_SCALES[::-1], [0], _SCALES, [math.inf]])
_SHARES = np.linspace(0, 1, 129)
MOST_UNSURE, MOST_RUNS, REACHES = 200, 200, (9, 14, 24, 40, 80, 200, 700)
NEAREST = 2.0**-44
"""A cell this wide at a finite end is weighed by its mass, since the density may be unbounded there."""


def _mass(law: Continuous, lows: Any, highs: Any, values: Values) -> Any:
    """Of cells that do not overlap. Those that touch are joined."""
    starts, stops = np.setdiff1d(lows, highs).tolist(), np.setdiff1d(highs, lows).tolist()
    if len(starts) > MOST_RUNS:
        raise NoEnclosureError
    values.spend(2 * law.cost * len(starts))
    return sum((law.mass(a, b) for a, b in zip(starts, stops, strict=True)), arb(0))


def chance_of(event: Expression, name: str, law: Continuous, values: Values) -> Any:
    """The line is cut ever finer where the event is undecided, and the distribution function weighs the pieces."""
    edges = np.unique(np.clip(_EDGES, law.low, law.high))
    low, high, held = edges[:-1], edges[1:], []
    for rounds_left in reversed(range(9 if values.is_careful else 5)):
        holds, fails = Spans(values, {name: Span(low, high)}).truth(event)
        held.append((low[holds], high[holds]))
        low, high = low[~holds & ~fails], high[~holds & ~fails]
        if not rounds_left or not 0 < len(low) <= MOST_UNSURE * (10 if values.is_careful else 1):
            break
        is_finite = np.isfinite(high - low)
        a, b = low[is_finite, None], high[is_finite, None]
        cuts = np.hstack([np.minimum(a + (b - a) * _SHARES[:-1], b), b])
        low, high = np.append(cuts[:, :-1], low[~is_finite]), np.append(cuts[:, 1:], high[~is_finite])
        low, high = low[low < high], high[low < high]
    starts, stops = map(np.concatenate, zip(*held, strict=True))
    sure = _mass(law, starts, stops, values)
    return between(sure, sure + _mass(law, low, high, values))


_ANALYTIC: Mapping[str, Callable[..., Any]] = {
    "/": lambda _, x, y: x / y,
    "^": lambda check, x, y: x.pow(y, analytic=check),
    "exp": lambda _, x: x.exp(),
    "log": lambda check, x: x.log(analytic=check),
    "sqrt": lambda check, x: x.sqrt(analytic=check),
    "abs": lambda check, x: x.real_abs(check),
    "Phi": lambda _, x: (-x / acb(2).sqrt()).erfc() / 2,
    "max": lambda check, x, *ys: x.real_max(_ANALYTIC["max"](check, *ys), check) if ys else x,
    "min": lambda check, x, *ys: x.real_min(_ANALYTIC["min"](check, *ys), check) if ys else x,
}
"""With `check`, each is not finite on a ball on which it is not analytic, as Arb's quadrature requires."""


def _by_arb(integrand: Expression, a: float, b: float, size: float, values: Values) -> Any:
    def at(tree: Expression, x: Any, check: bool) -> Any:
        values.array_work += STEP // 2
        if not tree.unbound:
            return acb(values(tree, {}))
        if tree.operator == "entry":
            return x
        operands = [at(operand, x, check) for operand in tree.operands]
        if tree.operator in ("+", "-", "*", "neg"):
            return OPERATORS[tree.operator].compute(*operands)
        return _ANALYTIC[tree.operator](check, *operands) if tree.operator in _ANALYTIC else acb("nan")

    with working_bits(96):
        tolerances = {"rel_tol": 2.0**-46, "abs_tol": size * 2.0**-46}
        return acb.integral(lambda x, check: at(integrand, x, check), a, b, eval_limit=8000, **tolerances).real


def _by_cells(integrand: Expression, name: str, edges: Any, values: Values) -> tuple[Any, float]:
    """The lower and the upper sum, and about the integral of its size."""
    low, high = Spans(values, {name: Span(edges[:-1], edges[1:])})(integrand)
    with np.errstate(all="ignore"):
        widths = np.diff(edges)
        size = float((np.maximum(-low, high) * widths).sum())
        if not math.isfinite(size):
            raise NoEnclosureError
        ends = [float((end * widths).sum()) for end in (low, high)]
    return between(*ends) + arb(0, ROUNDING * len(edges) * size + TINY), size


def mean_of(tree: Expression, name: str, law: Continuous, values: Values) -> Any:
    integrand = tree * law.density(entry(name))
    for reach in REACHES:
        a = law.low + NEAREST if math.isfinite(law.low) else law.centre - reach * law.spread
        b = law.high - NEAREST if math.isfinite(law.high) else law.centre + reach * law.spread
        outside, far = arb(0), arb(0)
        for inner, end in ((a, law.low), (b, law.high)):
            if math.isinf(end):
                far += beyond(tree, name, law, inner, values)
                continue
            cell = sorted((inner, end))
            ends = Spans(values, {name: Span(*(np.array([x]) for x in cell))})(tree)
            values.spend(law.cost)
            outside += law.mass(*cell) * between(*(float(np.ravel(x)[0]) for x in ends))
        if not far.is_finite():
            continue
        count = 2**17 if values.is_careful else 2**11
        near = np.geomspace(NEAREST, law.spread, count // 8)
        edges = np.concatenate([np.linspace(a, b, count), law.low + near, law.high - near])
        inside, size = _by_cells(integrand, name, np.unique(np.clip(edges, a, b)), values)
        if far.rad() < (1e-14 if values.is_careful else 1e-6) * size or reach == REACHES[-1]:
            if values.is_careful and (finer := _by_arb(integrand, a, b, size, values)).rad() < inside.rad():
                inside = finer
            return inside + outside + far
    raise NoEnclosureError
