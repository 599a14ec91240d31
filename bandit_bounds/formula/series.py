"""Sums over up to 1e18 rounds, without visiting them."""

import math
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np

from bandit_bounds.core.sampler import Floats
from bandit_bounds.formula.arithmetic import constant, entry, log, sqrt
from bandit_bounds.formula.expression import Expression, as_expression, substitute, unwrapped, walk

TERM_BY_TERM = 1024
MOST_BITS = 100_000
POWER_SUM_ERROR = 1e-12
"""Relative."""

Powers = dict[Fraction, Expression]


def _added(*terms: tuple[Fraction, Expression]) -> Powers:
    total: Powers = {}
    for power, coefficient in terms:
        total[power] = total[power] + coefficient if power in total else coefficient
    return total


@lru_cache(maxsize=1024)
def coefficients(term: Expression, variable: Expression) -> Powers | None:
    """`term` as Σ c_p x^p in a positive variable x, as {p: c_p}. None if it is not of that form."""
    if variable not in walk(term):
        return {Fraction(0): term}
    term = unwrapped(term)
    if term == variable:
        return {Fraction(1): as_expression(1)}
    if term.operator == "limit" and rational(term.operands[1]):
        return coefficients(term.operands[0], variable)
    if term.operator == "sum" and all(unwrapped(vector).operator == "repeated" for vector in term.operands[3:]):
        values, counts = zip(*(unwrapped(vector).operands for vector in term.operands[3:]), strict=True)
        one = substitute(term.term, dict(zip(map(entry, term.operands[2]), values, strict=True)))
        return coefficients(counts[0] * one, variable)
    parts = [coefficients(part, variable) if isinstance(part, Expression) else None for part in term.operands]
    if not parts or None in parts:
        return None
    first, last = list((parts[0] or {}).items()), list((parts[-1] or {}).items())
    match term.operator:
        case "+":
            return _added(*first, *last)
        case "-" | "neg":
            return _added(*first * (term.operator == "-"), *((p, -c) for p, c in last))
        case "*":
            return _added(*((p + q, c * d) for p, c in first for q, d in last))
        case "/" if len(last) == 1:
            return {p - last[0][0]: c / last[0][1] for p, c in first}
        case "sqrt" if len(first) == 1:
            return {p / 2: sqrt(c) for p, c in first}
        case "^" if len(first) == 1 and (exponent := rational(term.right)) is not None:
            return {p * exponent: c**exponent for p, c in first}
    return None


def rational(tree: Expression) -> Fraction | None:
    """Its value, if it is arithmetic on numbers alone."""
    match unwrapped(tree).operator, unwrapped(tree).operands:
        case "number", (value,):
            return value
        case "neg", (inner,):
            return None if (x := rational(inner)) is None else -x
        case "^", (base, exponent):
            x, y = rational(base), rational(exponent)
            if x and y is not None and y.denominator == 1:
                bits = abs(y) * (x.numerator * x.denominator).bit_length()
                return x ** int(y) if bits < MOST_BITS else None
        case "+" | "-" | "*" | "/" as operator, (left, right):
            x, y = rational(left), rational(right)
            if x is not None and y is not None and (y or operator != "/"):
                return x / y if operator == "/" else {"+": x + y, "-": x - y, "*": x * y}[operator]
    return None


@lru_cache(maxsize=1024)
def _head(power: float, first: int, last: int) -> float:
    return sum(t**power for t in range(first, last + 1))


def power_sum(power: Fraction, first: Any, last: Any) -> Any:
    """Σ t^power over 1 ≤ first ≤ t ≤ last, in any arithmetic. Euler–Maclaurin takes over from t = 64."""
    if power == 0:
        return 1.0 * max(last - first + 1, 0)

    def antidifference(t: Any) -> Any:
        p = constant(-power, like=t)
        integral = log(t) if power == -1 else t ** (1 - p) / (1 - p)
        return integral + t**-p * (1 / 2 - p / (12 * t) + p * (p + 1) * (p + 2) / (720 * t**3))

    head = _head(float(power), int(min(first, 65)), int(min(last, 64)))
    start = max(first - 1, 64)
    return head + (antidifference(1.0 * last) - antidifference(0.0 * last + start) if last > start else 0)


@cache
def _nodes() -> tuple[Floats, Floats]:
    x, weights = np.polynomial.legendre.leggauss(8)
    return (x + 1) / 2, weights / 2


@lru_cache(maxsize=64)
def rounds(first: int, last: int) -> tuple[Floats, Floats]:
    """Rounds t and weights such that Σ weights · f(t) is the sum of f over first..last, for a slowly varying f.

    The first terms are taken one by one, and the rest as an integral by Gauss–Legendre panels in log t.
    """
    head = np.arange(first, min(last, TERM_BY_TERM) + 1, dtype=float)
    start = max(first, TERM_BY_TERM + 1) - 0.5
    if last < start:
        return head, np.ones(len(head))
    length = math.log1p((last + 0.5 - start) / start)
    panels, (x, weights) = math.ceil(3 * length) or 1, _nodes()
    t = start * np.exp((np.arange(panels)[:, None] + x).ravel() * length / panels)
    return np.r_[head, t], np.r_[np.ones(len(head)), t * np.tile(weights, panels) * length / panels]
