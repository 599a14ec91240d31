"""No rounding decides a ceiling, a floor or the end of a sum. Expected values come from whole-number arithmetic."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import bandit_bounds as bb
from bandit_bounds.formula.evaluation import evaluate
from bandit_bounds.formula.parser import parse


def bound(formula, **settings):
    settings = {"rewards": "0.505,0.5", "T": 1, **settings}
    return bb.check(f"E[regret] <= {formula}", policy="uniform", exact=True, **settings)


def test_a_regret_between_two_steps_is_held_to_the_right_one():
    result = bound("floor(log10(T))", T=1000)
    assert (result.verdict, result.bound, result.measured.value) == ("holds", 3, pytest.approx(2.5))


@pytest.mark.parametrize(
    ("formula", "settings", "value"),
    [
        ("ceil(0.07 T)", {"T": 100}, 7),
        ("sum(floor(1/Delta_i^2))", {"rewards": "0.6,0.5"}, 100),
        ("ceil(1/Delta_min)", {"rewards": "1/3,0"}, 3),
        ("floor(3 c)", {"c": "1/3"}, 1),
        ("floor(c T)", {"c": "0.29", "T": 100}, 29),
        ("floor(1 - exp(-T)) + 5", {"T": 100}, 5),
        ("ceil(exp(-1e4 T))", {}, 1),
        ("floor(floor(0.29 T)/0.29)", {"T": 100}, 100),
        ("sum(1, t, 1, 0.29 T)", {"T": 100}, 29),
        ("sum(floor(log10(t)), t, 1, T)", {"T": 1000}, sum(len(str(t)) - 1 for t in range(1, 1001))),
    ],
)
def test_a_step_in_a_typed_bound(formula, settings, value):
    assert bound(formula, **settings).bound == value


@pytest.mark.parametrize("number", [int, float, mpmath.mpf, np.atleast_1d])
def test_each_arithmetic_agrees_with_whole_numbers(number):
    def value(formula, n):
        return int(np.ravel(evaluate(parse(formula, ["n"]), {"n": number(n)}))[0])

    for n in (3, 100, 243, 1000, 2**29, 10**9 - 1):
        assert value("floor(log10(n))", n) == len(str(n)) - 1
        assert value("ceil(log2(n))", n) == (n - 1).bit_length()
        assert value("ceil(0.07 n)", n) == math.ceil(Fraction(7 * n, 100))
        assert value("floor(sqrt(n) sqrt(n))", n) == n


@pytest.mark.parametrize("formula", ["floor(1 - exp(-1e6 T))", "floor(Phi(1000 T))"])
def test_what_is_too_near_a_step_to_tell_is_refused(formula):
    with pytest.raises(bb.InputError, match="too near 1"):
        bound(formula)


def test_a_kernel_steps_where_the_plain_policy_does():
    """The first term is 7 for every arm, so the mean decides. In doubles it is 8 for an arm with one pull."""
    regret = bb.simulate("index", index="ceil(0.07 (100 pulls))/pulls + mean/2", rewards="1,0", T=50, runs=4).regret
    assert regret.value == 1
