"""Random statements about draws, each judged by listing every outcome of one law. They share no code with the package.

Thresholds are values that the sum takes, so that the classical inequalities are often attained.
"""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

EVENTS = {
    "S_n >= #": lambda s, x: s[-1] >= x,
    "S_n <= #": lambda s, x: s[-1] <= x,
    "3 - 2 S_n <= 3 - 2 #": lambda s, x: s[-1] >= x,
    "|S_n| >= #": lambda s, x: abs(s[-1]) >= x,
    "|S_n| < #": lambda s, x: abs(s[-1]) < x,
    "S_n >= # or S_n <= # - 2": lambda s, x: s[-1] >= x or s[-1] <= x - 2,
    "S_n >= # and S_n <= # + 1": lambda s, x: x <= s[-1] <= x + 1,
    r"\max_{t=1}^n S_t >= #": lambda s, x: max(s) >= x,
    r"\min_{t=1}^n S_t <= #": lambda s, x: min(s) <= x,
    r"\min_{t=1}^n S_t >= #": lambda s, x: min(s) >= x,
    r"\exists t \le n: |S_t| >= #": lambda s, x: max(map(abs, s)) >= x,
    r"\exists t \le n: S_t/t >= #/n": lambda s, x: any(y * len(s) >= x * t for t, y in enumerate(s, 1)),
    r"\exists t \le n: S_t <= # - t/2": lambda s, x: any(2 * y <= 2 * x - t for t, y in enumerate(s, 1)),
    r"\forall t \le n: S_t < #": lambda s, x: max(s) < x,
}
INTEGRANDS = {
    r"\exp(S_n)": lambda s, _: math.exp(s[-1]),
    r"\exp(1 - S_n/2)": lambda s, _: math.exp(1 - s[-1] / 2),
    "(S_n - #)^2": lambda s, x: (s[-1] - x) ** 2,
    "|S_n - #|": lambda s, x: abs(s[-1] - x),
    r"\max_{t=1}^n S_t": lambda s, _: max(s),
    "1/(4 + X_1)": lambda s, _: 1 / (4 + s[0]),
    r"\sqrt{3 + X_1}": lambda s, _: math.sqrt(3 + s[0]),
    "X_1^2 - S_n": lambda s, _: s[0] ** 2 - s[-1],
}


@dataclass
class Tail:
    statement: str
    where: list[str]
    is_false: bool


def _law(rng):
    """The masses of one law, and conditions that it meets."""
    p, kind = Fraction(rng.choice([1, 3, 5, 9]), 10), rng.randrange(6)
    if kind == 0:
        return {0: 1 - p, 1: p}, [rf"X_i \sim \mathrm{{Bernoulli}}({p})"]
    if kind == 1:
        return {0: (1 - p) ** 2, 1: 2 * p * (1 - p), 2: p**2}, [rf"X_i \sim \mathrm{{Binomial}}(2, {p})"]
    low, high = -rng.randint(1, 2), rng.randint(1, 2)
    if kind < 4:
        p = Fraction(-low, high - low)
    mean = low + p * (high - low)
    square = (1 - p) * low**2 + p * high**2
    known = [f"X_i >= {low}", f"X_i <= {high}", f"E[X_i^2] <= {square}", f"Var[X_i] <= {square - mean**2}"]
    where = ["X_i martingale"] if kind == 2 else ["X_i iid", f"E[X_i] {rng.choice(['=', '=', '<=', '>='])} {mean}"]
    return {low: 1 - p, high: p}, where + rng.sample(known, rng.randint(2, 4))


def random_tail(rng):
    """Most bounds are just on the wrong side of the value at one length, and the rest well on the right side."""
    (masses, where), n = _law(rng), rng.choice([1, 1, 2, 3, 5])
    x = rng.choice([min(masses), max(masses)]) * n + rng.choice([0, 0, 0, 1, -1])
    is_chance = rng.random() < 0.7
    text, function = rng.choice(list((EVENTS if is_chance else INTEGRANDS).items()))
    paths = itertools.product(masses, repeat=n)
    value = sum(math.prod(map(masses.get, path)) * function([*itertools.accumulate(path)], x) for path in paths)
    is_false, way = rng.random() < 0.75, rng.choice([1, 1, 1, -1])
    bound = Fraction(round(value * 10**7), 10**7) + way * (Fraction(-1, 10**6) if is_false else Fraction(1, 4))
    inside = text.replace("#", f"({x})")
    left = rf"\Pr[{inside}]" if is_chance else f"E[{inside}]"
    length = rng.choice([f"n = {n}", f"n = {n}", f"{n} <= n <= {n + 1}"])
    where += [r"S_t = \sum_{i=1}^t X_i", "n in N", length]
    return Tail(f"{left} {'<=' if way > 0 else '>='} {bound}", where, is_false)
