"""A proof is only as sound as these enclosures, so each is held against the formula's values in mpmath."""

from itertools import product

import mpmath
import pytest
from flint import fmpq

from bandit_bounds.evidence.prover.ranges import NoEnclosureError, Range, derivative, enclose, has_kink
from bandit_bounds.formula.arithmetic import exp, log, maximum, minimum, pi, sqrt
from bandit_bounds.formula.expression import Expression, node, symbol


def magnitude(x):
    return node("abs", x) if isinstance(x, Expression) else abs(x)


# Each names x and y once, so its enclosure is its exact range.
ANYWHERE = [
    lambda x, y: x + y,
    lambda x, y: x - y,
    lambda x, y: -x * y,
    lambda x, y: x**2 + y**3,
    lambda x, y: magnitude(x) * pi(x) + exp(y),
    lambda x, y: minimum(3 * x, 2 * y + 0.1),
    lambda x, y: maximum(3 * x, 2 * y + 0.1, -0.7),
]
WHERE_POSITIVE = [
    lambda x, y: x / y,
    lambda x, y: x**y,
    lambda x, y: x**-2 + y**-3,
    lambda x, y: sqrt(3 * x) - log(2 * y),
    lambda x, y: x**1.5 / (y - 9),
]
SIDES = [(-3, -1), (-3, 2), (-1, 3), (0, 2), (2, 5)]
CASES = [(formula, SIDES) for formula in ANYWHERE] + [(formula, [(0.25, 0.5), (2, 5)]) for formula in WHERE_POSITIVE]
X, Y = symbol("x"), symbol("y")


def over(tree, **sides):
    box = {name: Range(*(fmpq(*float(end).as_integer_ratio()) for end in side)) for name, side in sides.items()}
    return [float(end) for end in enclose(tree, box, {})]


@pytest.mark.parametrize(("formula", "sides"), CASES)
def test_an_enclosure_is_the_range(formula, sides):
    for x, y in product(sides, repeat=2):
        extremes = ([low, high, min(max(0, low), high)] for low, high in (x, y))
        values = [float(formula(*map(mpmath.mpf, point))) for point in product(*extremes)]
        assert over(formula(X, Y), x=x, y=y) == pytest.approx([min(values), max(values)])


@pytest.mark.parametrize(("formula", "sides"), CASES)
def test_a_derivative_is_the_slope(formula, sides):
    for x, y in product([low + 0.125 for low, _ in sides], repeat=2):
        for name, orders in (("x", (1, 0)), ("y", (0, 1))):
            slope = float(mpmath.diff(formula, (x, y), orders))
            assert over(derivative(formula(X, Y), name, {}), x=(x, x), y=(y, y)) == pytest.approx([slope, slope])


def test_the_slope_across_a_kink_covers_both_sides():
    slope = derivative(magnitude(X), "x", {})
    assert [over(slope, x=side) for side in [(-0.5, 0.5), (0, 0.5), (-0.5, 0)]] == [[-1, 1], [1, 1], [-1, -1]]
    assert has_kink(1 + magnitude(X))
    assert not has_kink(1 + sqrt(X))


@pytest.mark.parametrize("x", [-30, -1, 0, 0.5, 9, 20])
def test_the_normal_cdf_keeps_its_digits_in_both_tails(x):
    Phi = node("Phi", X)
    for tree, value in ((Phi, mpmath.ncdf(x)), (1 - Phi, mpmath.ncdf(-x)), (derivative(Phi, "x", {}), mpmath.npdf(x))):
        assert over(tree, x=(x, x)) == pytest.approx([float(value)] * 2, rel=1e-12, abs=0)


def test_rounding_has_a_slope_only_between_its_jumps():
    assert [over(node(name, X), x=(-1.5, 2)) for name in ("ceil", "floor")] == [[-1, 2], [-2, 2]]
    slope = derivative(X * node("floor", X), "x", {})
    assert over(slope, x=(2, 2.5)) == [2, 2]
    with pytest.raises(NoEnclosureError):
        over(slope, x=(2.5, 3))


def test_a_root_reaches_down_to_zero_and_an_exponential_toward_it():
    assert over(X**0.5, x=(0, 4)) == pytest.approx([0, 2])
    assert over(X**0.5, x=(0, 0)) == [0, 0]
    assert over(exp(X), x=(-1e9, 0)) == [0, 1]
    assert enclose(exp(X), {"x": Range(fmpq(-(10**9)), fmpq(0))}, {}).low == 0


@pytest.mark.parametrize(
    ("tree", "side"),
    [(1 / X, (-0.5, 0.5)), (1 / X, (0, 1)), (1 / X, (-1, 0)), (log(X), (0, 1)), (X**0.5, (-1, 1)), (X**-0.5, (0, 1))],
)
def test_what_may_be_undefined_has_no_enclosure(tree, side):
    with pytest.raises(NoEnclosureError):
        over(tree, x=side)
