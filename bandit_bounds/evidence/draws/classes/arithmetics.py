"""Arrays of doubles for the search, and arrays of fractions and balls for the certificate. The last axis is the point.

An event's value is 1 or 0, or a ball about both where it cannot be told.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz

from bandit_bounds.evidence.lemmas.balls import _operate, _signs
from bandit_bounds.evidence.prover.formulas import ALLOWED, fraction
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.operators import OPERATORS

TIE = 1e-12
"""The search takes doubles this near for equal. The certificate has no tolerance."""
CALL = 1000
"""The work of one NumPy call, where that of one double is 1."""


class TooLongError(NoEnclosureError):
    """One point, or one batch, would take too much work or memory."""


@cache
def _log_factorials(n: int) -> Any:
    return np.array([math.lgamma(k + 1) for k in range(n + 1)])


class Doubles:
    """What is undefined is NaN."""

    COST, MOST_WORK = 1, 60_000_000

    def __init__(self) -> None:
        self.work = 0

    def spend(self, size: int) -> None:
        self.work += CALL + self.COST * size
        if self.work > self.MOST_WORK:
            raise TooLongError

    def number(self, value: Fraction | int) -> Any:
        return np.array([float(min(max(value, -1e300), 1e300))])

    def wholes(self, values: Any) -> Any:
        return np.asarray(values, dtype=float)

    def pi(self) -> Any:
        return np.array([math.pi])

    def whole(self, x: Any) -> int:
        if x.size != 1 or not float(x.item()).is_integer():
            raise NoEnclosureError
        return int(x.item())

    def operate(self, name: str, *xs: Any) -> Any:
        self.spend(max(x.size for x in xs))
        if name == "/":  # An infinity could vanish in a minimum, and lead the search to a point that is undefined.
            return xs[0] / np.where(xs[1] == 0, np.nan, xs[1])
        return OPERATORS[name].compute(*xs)

    def holds(self, relation: str, left: Any, right: Any) -> Any:
        difference = left - right
        self.spend(4 * (CALL + difference.size))
        signs = np.sign(difference) * (np.abs(difference) >= TIE * (np.abs(left) + np.abs(right)))
        return sum((signs == sign for sign in ALLOWED[relation]), start=0 * signs)

    def rational(self, x: Any, *, is_up: bool) -> Any:
        return x

    def multinomial(self, counts: Any, weights: Sequence[Any]) -> Any:
        """The chance of each row of counts."""
        logs = _log_factorials(n := int(counts[0].sum()))
        ways = logs[n] - logs[counts].sum(axis=1, keepdims=True)
        return np.exp(ways + sum(counts[:, [j]] * np.log(np.maximum(w, 1e-300)) for j, w in enumerate(weights)))

    def average(self, masses: Any, values: Any) -> Any:
        self.spend(2 * (CALL + masses.size))
        return np.where(masses > 1e-290, masses * values, 0).sum(axis=0)


def _holds(relation: str, left: Any, right: Any) -> Any:
    signs, allowed = _signs(left - right), ALLOWED[relation]
    return fmpq(1) if signs <= allowed else arb(0.5, 0.5) if signs & allowed else fmpq(0)


def as_fraction(x: Any) -> Fraction:
    if not isinstance(value := x.item(), fmpq):
        raise NoEnclosureError
    return fraction(value)


class Rigorous(Doubles):
    """For one point. What is undefined raises NoEnclosureError."""

    COST, MOST_WORK = 600, 700_000_000

    def number(self, value: Fraction | int) -> Any:
        return np.array([fmpq(value.numerator, value.denominator)], dtype=object)

    def wholes(self, values: Any) -> Any:
        return np.frompyfunc(lambda k: fmpq(int(k)), 1, 1)(values)

    def pi(self) -> Any:
        return np.array([arb.pi()], dtype=object)

    def whole(self, x: Any) -> int:
        if x.size != 1 or (value := as_fraction(x)).denominator != 1:
            raise NoEnclosureError
        return int(value)

    def operate(self, name: str, *xs: Any) -> Any:
        self.spend(max(x.size for x in xs))
        return np.frompyfunc(partial(_operate, name), len(xs), 1)(*xs)

    def holds(self, relation: str, left: Any, right: Any) -> Any:
        self.spend(2 * max(left.size, right.size))
        return np.frompyfunc(partial(_holds, relation), 2, 1)(left, right)

    def rational(self, x: Any, *, is_up: bool) -> Any:
        """Itself, or a decimal just above or below it. Whoever uses it checks the conditions afterwards."""
        if isinstance(x.item(), fmpq):
            return x
        if not math.isfinite(rough := float(x.item())):
            raise NoEnclosureError
        return self.number(Fraction(f"{rough + abs(rough) * (1e-6 if is_up else -1e-6):.7g}"))

    def multinomial(self, counts: Any, weights: Sequence[Any]) -> Any:
        n = int(counts[0].sum())
        self.spend(len(counts) * (1 + n // 200))
        ways = [math.prod(fmpz.bin_uiui(sum(row[j:]), k) for j, k in enumerate(row)) for row in counts.tolist()]
        masses = self.wholes(np.array(ways, dtype=object)[:, None])
        for j, weight in enumerate(weights):
            masses = self.operate("*", masses, self.operate("^", weight, self.wholes(counts[:, [j]])))
        return masses

    def average(self, masses: Any, values: Any) -> Any:
        self.spend(2 * masses.size)
        return (masses * values).sum(axis=0)
