"""Random statements about sequences, each with a plain evaluation that shares no code with the package."""

import itertools
import operator
from dataclasses import dataclass

import mpmath

ENTRIES = [-2, -1, -0.5, 0, 0.25, 0.5, 0.75, 1, 2, 8]
RANGES = {
    "> 0": lambda x: x > 0,
    ">= 0": lambda x: x >= 0,
    "in [0, 1]": lambda x: 0 <= x <= 1,
    ">= 1": lambda x: x >= 1,
    "real": lambda x: True,
}
CONDITIONS = {
    "": lambda a, b: True,
    r"\sum_{i=1}^n a_i = 1": lambda a, b: sum(a) == 1,
    r"\sum_{i=1}^n a_i \ge 2": lambda a, b: sum(a) >= 2,
    r"\sum_{i=1}^n a_i \le n/2": lambda a, b: sum(a) <= len(a) / 2,
    r"a_{i+1} \le a_i": lambda a, b: a == sorted(a, reverse=True),
    r"a_{i+1} \le a_i/2": lambda a, b: all(y <= x / 2 for x, y in itertools.pairwise(a)),
    r"a_i \le 1/n": lambda a, b: all(x * len(a) <= 1 for x in a),
}
UNARY = {
    r"\sqrt{#}": mpmath.sqrt, r"(1 + \log(#))": lambda x: 1 + mpmath.log(x), r"\exp(-(#))": lambda x: mpmath.exp(-x),
    "(#)^2": lambda x: x * x, "abs(#)": abs, "(1 - #)": lambda x: 1 - x, r"\min(1, #)": lambda x: min(1, x),
}  # fmt: skip
BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
TOTALS = {r"\sum": sum, r"\prod": mpmath.fprod, r"\max": max, r"\min": min}
RULES = {
    "x_t - a_t": lambda x, a: x - a,
    "x_t/2 + a_t": lambda x, a: x / 2 + a,
    "x_t (1 - a_t)": lambda x, a: x * (1 - a),
}
TOLERANCE = 1e-30


@dataclass
class Lemma:
    statement: str
    where: list
    is_false: bool
    """It fails, or a side is undefined, at one of the points tried."""


def _real(value):
    if isinstance(value, mpmath.mpc) or not mpmath.isfinite(value):
        raise ValueError
    return value


def _formula(rng, depth, leaf):
    """Its text, and a function of the sequences and an index."""
    if depth == 0 or rng.random() < 0.3:
        return leaf(rng)
    a, f = _formula(rng, depth - 1, leaf)
    if rng.random() < 0.5:
        name = rng.choice(list(UNARY))
        return name.replace("#", a), lambda at, i: _real(UNARY[name](f(at, i)))
    (b, g), sign = _formula(rng, depth - 1, leaf), rng.choice(list(BINARY))
    return f"(({a}) {sign} ({b}))", lambda at, i: _real(BINARY[sign](f(at, i), g(at, i)))


def _term(rng):
    leaves = {
        "a_i": lambda at, i: at["a"][i - 1],
        "b_i": lambda at, i: at["b"][i - 1],
        "x_i": lambda at, i: at["x"][i - 1],
        "i": lambda at, i: mpmath.mpf(i),
        r"(\sum_{j=1}^i a_j)": lambda at, i: mpmath.fsum(at["a"][:i]),
        r"(\sum_{j=1}^{i-1} a_j)": lambda at, i: mpmath.fsum(at["a"][: i - 1]),
    }
    return rng.choices(list(leaves.items()), [8, 2, 1, 1, 1, 1])[0]


def _total(rng):
    if rng.random() < 0.15:
        return "n", lambda at, _: mpmath.mpf(len(at["a"]))
    (text, term), (name,) = _formula(rng, 2, _term), rng.choices(list(TOTALS), [8, 2, 1, 1])
    first = rng.choice([1, 1, 1, 2])

    def value(at, _):
        return mpmath.mpf(TOTALS[name]([term(at, i) for i in range(first, len(at["a"]) + 1)]))

    return f"({name}_{{i={first}}}^n ({text}))", value


def _points(rng, ranges, condition, rule, least):
    for _ in range(300):
        n = rng.choice([least, least, 2, 2, 3, 4, 9])
        levels = [[x for x in ENTRIES if RANGES[name](x)] for name in ranges]
        a, b = ([mpmath.mpf(x) for x in rng.choices(rng.choices(own, k=3), k=n)] for own in levels)
        if CONDITIONS[condition](a, b):
            yield {"a": a, "b": b, "x": list(itertools.accumulate(a, RULES[rule], initial=mpmath.mpf(1)))}


@mpmath.workdps(60)
def random_lemma(rng):
    """Its constant is the largest gap seen between its sides, a little less (so it is false), or a little more."""
    (left, f), (right, g) = _formula(rng, 1, _total), _formula(rng, 1, _total)
    ranges, rule, least = rng.choices(list(RANGES), k=2), rng.choice(list(RULES)), rng.choice([0, 1, 1, 1, 2])
    # With this sum the statement uses all of a, which a condition about every index then covers.
    left, condition = rf"{left} + 0 \cdot (\sum_{{i=1}}^n a_i)", rng.choice(["", "", "", *CONDITIONS])
    gaps, is_undefined = [], False
    for point in _points(rng, ranges, condition, rule, least):
        try:
            gaps.append(f(point, None) - g(point, None))
        except (ArithmeticError, ValueError):
            is_undefined = True
    if is_undefined and rng.random() < 0.85:  # Most would be, and they try little but the first check.
        return random_lemma(rng)
    largest = max(gaps, default=0)
    constant = int(mpmath.nint(max(-1000, min(largest, 1000)) * 1000)) + rng.choice([-1, -1, 0, 0, 1000])
    is_strict, excess = rng.random() < 0.25, largest - mpmath.mpf(constant) / 1000
    statement = f"{left} {'<' if is_strict else '<='} {right} + ({constant}/1000)"
    where = [f"a_i {ranges[0]}", f"n integer and n >= {least}", *[condition] * bool(condition)]
    where += [f"b_i {ranges[1]}"] * ("b_i" in statement) + ["x_1 = 1", f"x_{{t+1}} = {rule}"] * ("x_i" in statement)
    return Lemma(statement, where, is_undefined or (bool(gaps) and (excess > TOLERANCE or (is_strict and excess == 0))))
