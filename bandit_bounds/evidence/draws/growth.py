"""Bounds what the far tail of an unbounded variable adds to a mean, from how fast the formula can grow."""

import math
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from bandit_bounds.evidence.draws.spans import Span, Spans, Values
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.arithmetic import exp, log
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.operators import OPERATORS


class Growth(NamedTuple):
    """For |x| = r y with y ≥ 1, the size of a formula is at most height × y^degree × exp(linear y + square y²)."""

    height: Any
    degree: Any = 0
    linear: Any = 0
    square: Any = 0


def _growth(tree: Expression, far: Spans, r: float) -> Growth:
    low, high = (float(np.ravel(end)[0]) for end in far(tree))
    if not low <= high and tree.operator in ("sqrt", "log", "^"):  # The others' operands show if they are defined.
        raise NoEnclosureError
    if math.isfinite(low) and math.isfinite(high):
        return Growth(arb(max(-low, high)))
    if tree.operator == "entry":
        return Growth(arb(r), 1)
    if tree.operator not in OPERATORS:
        raise NoEnclosureError
    if tree.operator == "^" and tree.right.unbound:
        return _growth(exp(tree.right * log(tree.left)), far, r)
    x = _growth(tree.left, far, r)
    match tree.operator:
        case "neg" | "abs":
            return x
        case "floor" | "ceil":
            return x._replace(height=x.height + 1)
        case "+" | "-" | "min" | "max":
            heights, *rates = zip(*(_growth(part, far, r) for part in tree.operands), strict=True)
            return Growth(sum(heights), *(max(arb(rate).upper() for rate in each) for each in rates))
        case "*":
            y = _growth(tree.right, far, r)
            return Growth(x.height * y.height, *(a + b for a, b in zip(x[1:], y[1:], strict=True)))
        case "/" if (least := float(np.ravel(far(abs(tree.right)).low)[0])) > 0:
            return x._replace(height=x.height / least)
        case "log":
            return x._replace(height=x.height + abs(arb(float(np.ravel(far(tree.left).low)[0])).log()))
        case "sqrt" | "^" if (power := arb(0.5 if tree.operator == "sqrt" else far.values(tree.right, {}))) > 0:
            return Growth(x.height.upper() ** power, *(rate * power for rate in x[1:]))
        case "exp" if x.linear == 0 and x.square == 0 and x.degree <= 2:
            return Growth(arb(1), 0, x.height, 0) if x.degree <= 1 else Growth(arb(1), 0, 0, x.height)
    raise NoEnclosureError


def beyond(tree: Expression, name: str, law: Any, end: float, values: Values) -> Any:
    """A ball that holds the mean of the formula times the indicator that x is further from 0 than `end`, on its side.

    It is not finite if the law's tail does not yet outweigh the formula's growth there.
    """
    r, ends = abs(end), (end, math.inf) if end > 0 else (-math.inf, end)
    growth = _growth(tree, Spans(values, {name: Span(*(np.array([x]) for x in ends))}), r)
    height, slope, curvature = law.tail(r)
    fall = slope - arb(growth.degree + growth.linear + 2 * growth.square) / r
    if not (fall > 0 and arb(growth.square) / r / r <= curvature):
        return arb("nan")
    # The product falls as fast as exp(−fall (|x| − r)), whose sum and integral are below 1 + 1/fall.
    size = growth.height * arb(growth.linear + growth.square).exp() * height * (1 + 1 / fall)
    return size.union(-size)
