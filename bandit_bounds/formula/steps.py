"""Ceilings and floors. No rounding may decide on which side of a step their argument lies."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from bandit_bounds.core.digits import working_bits
from bandit_bounds.core.errors import InputError

NEAR = 1e-6
"""A number this near a step, relative to its size, is worked out again in balls."""
ON_THE_STEP = 2.0**-48
"""In a batch of doubles, one this near a step in relative terms is taken to be on it."""
BITS = 8192
LARGEST_DENOMINATOR = 10**5
ROUNDING_OF_A_MEAN = 2e-15


def meant_by(value: Any) -> Fraction:
    """The number that a double stands for: a simple fraction that it rounds, or else its shortest decimal."""
    decimal = Fraction(str(value))
    simple = decimal.limit_denominator(LARGEST_DENOMINATOR)
    return simple if simple.denominator > 1 and abs(simple - decimal) < ROUNDING_OF_A_MEAN else decimal


def stepped_batch(name: str, x: Any, tie: float) -> Any:
    nearest = np.rint(x)
    return getattr(np, name)(np.where(abs(x - nearest) <= tie * abs(nearest), nearest, x))[()]


def stepped(name: str, x: Any, in_balls: Callable[[], tuple[Any, bool]]) -> Any:
    """The ceiling or floor of x. `in_balls` gives x again, and whether a part of it may be too small to show."""
    if not abs(x) < 2**200:  # Far finer than the number's own last digit, or undefined.
        return x
    if abs(x - (nearest := round(float(x)))) > NEAR * max(1, abs(x)):
        return nearest + bool(x > nearest) if name == "ceil" else nearest - bool(x < nearest)
    with working_bits(BITS):
        ball, may_hide_a_part = in_balls()
        if (whole := getattr(ball, name)().unique_fmpz()) is not None:
            return int(whole)
        # A ball that holds a whole number to 2,000 digits is that number, as log 1000/log 10 is.
        if (whole := ball.unique_fmpz()) is not None and ball.rad() * 2 ** (BITS * 7 // 8) < 1 and not may_hide_a_part:
            return int(whole)
    raise InputError(f"the argument of {name} is too near {nearest} to tell on which side it lies")
