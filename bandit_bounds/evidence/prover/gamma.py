"""What the prover knows of Γ: its exact values, its recurrence, and Stirling's bounds."""

import math
from collections.abc import Callable
from fractions import Fraction

from bandit_bounds.evidence.prover.formulas import Signs, fraction
from bandit_bounds.evidence.prover.terms import RING, Atoms, Term, product
from bandit_bounds.formula.expression import PI, Expression, node, symbols_in, walk

LARGEST_EXACT, LONGEST_SHIFT = 300, 8
HALF = Fraction(1, 2)


def constant_in(x: Term) -> Fraction:
    return fraction(x.above(*[0] * RING.nvars())) if x.below.is_one() else Fraction(0)


def normal_gamma(x: Term, atoms: Atoms, signs: Callable[[Term], Signs]) -> Term:
    """Of a positive term. Γ(x + 1) = x Γ(x) brings its constant into (0, 1], as far as it stays positive."""
    shift = math.ceil(constant_in(x)) - 1
    if abs(shift) > (LONGEST_SHIFT if x.value is None else LARGEST_EXACT):
        shift = 0
    while shift > 0 and signs(x - Term.of(shift)) != {1}:
        shift -= 1
    start = x - Term.of(shift)
    steps = product([start + Term.of(k) if shift > 0 else x + Term.of(k) for k in range(abs(shift))])
    if start.value == 1:
        first = Term.of(1)
    else:
        first = atoms.applied("root", atoms.leaf(PI), 2) if start.value == HALF else atoms.applied("Gamma", start)
    return first * steps if shift > 0 else first / steps


def has_gamma(tree: Expression) -> bool:
    return any(part.operator in ("Gamma", "binom") and symbols_in(part) for part in walk(tree))


def stirling(x: Expression, shift: Fraction, *, is_upper: bool, is_sharp: bool) -> Expression:
    """A bound on log Γ(x + shift), for x > 0 and a shift of 0, 1/2 or 1.

    The value lies between any two partial sums in a row of Stirling's series.
    """
    leading = (x + (shift - HALF)) * node("log", x) - x + node("log", 2 * PI) / 2
    first, second = (-1 / (24 * x), 7 / (2880 * x**3)) if shift == HALF else (1 / (12 * x), -1 / (360 * x**3))
    if is_upper != (shift == HALF):
        return leading + first
    return leading + first + second if is_sharp else leading
