"""Closed forms that bound a sum of powers of t, by comparing it with an integral."""

from fractions import Fraction

from bandit_bounds.evidence.prover.formulas import total
from bandit_bounds.formula.arithmetic import log, maximum, minimum, sqrt
from bandit_bounds.formula.expression import Expression, as_expression
from bandit_bounds.formula.series import coefficients


def _raised(t: Expression, power: Fraction) -> Expression:
    return t if power == 1 else sqrt(t) if power == Fraction(1, 2) else t**power


def _integral(power: Fraction, start: Expression, end: Expression) -> Expression:
    if power == -1:
        return log(end) - log(start)
    return (_raised(end, power + 1) - _raised(start, power + 1)) / (power + 1)


def at_most(power: Fraction, first: Expression, last: Expression) -> Expression:
    """An upper bound on Σ t^power, for whole ends with first ≥ 1. The sum may be empty."""
    if power == 0:
        return maximum(last - first + 1, 0)
    if power > 0:
        return _integral(power, first, maximum(last + 1, first))
    if power <= -1 and first == as_expression(1):
        return 1 + at_most(power, as_expression(2), last)
    before = as_expression(first.number - 1) if first.operator == "number" else first - 1
    return _integral(power, before, maximum(last, before))


def enclosing(series: Expression) -> tuple[Expression, Expression] | None:
    """A lower and an upper bound on a sum of terms c t^p, for whole ends with 1 ≤ first ≤ last."""
    term, index, first, last = series.operands[:4]
    if not (powers := coefficients(term, index)):
        return None
    # A monotone term adds up to its integral, and something between its values at the two ends.
    ends = [[c * (_integral(p, first, last) + end**p) for end in (first, last)] for p, c in powers.items()]
    return total([minimum(*pair) for pair in ends]), total([maximum(*pair) for pair in ends])
