import math

import mpmath
import numpy as np
import pytest

from bandit_bounds.formula.arithmetic import constant, log, minimum, pi, quotient, smallest_gap, sqrt, sum_over_gaps
from bandit_bounds.formula.expression import symbol
from bandit_bounds.formula.notation import to_latex, to_text

K, T, alpha, gaps = map(symbol, ("K", "T", "alpha", "gaps"))


def body(x):
    return sqrt(x) * log(x) + constant("0.006", like=x) * pi(like=x)


def test_one_body_serves_floats_arrays_and_high_precision():
    with mpmath.workdps(60):
        expected = 4 * mpmath.log(2) + 3 * mpmath.pi / 500
        assert abs(body(mpmath.mpf(4)) - expected) < 1e-58
    assert body(4) == pytest.approx(float(expected), rel=1e-15)
    assert body(np.array([4.0, 1.0])) == pytest.approx([float(expected), 0.006 * math.pi], rel=1e-15)


@pytest.mark.parametrize("number", [float, mpmath.mpf])
def test_a_minimum_never_hides_a_nan(number):
    assert math.isnan(minimum(number(1), number("nan")))
    assert math.isnan(minimum(number("nan"), number(1)))


def test_a_term_divided_by_zero_drops_out_of_a_minimum():
    assert minimum(quotient(1, 0), 3) == 3
    assert quotient(1, np.array([0.0, 4.0])).tolist() == [math.inf, 0.25]


def test_gap_sums_skip_the_best_arm_wherever_it_is():
    assert sum_over_gaps(lambda gap: 1 / gap, (0.5, 0, 0.25)) == 6
    assert smallest_gap((0.5, 0, 0.25)) == 0.25


@pytest.mark.parametrize(
    ("tree", "text", "latex"),
    [
        (2 * sqrt(K * T) + 14 * K * log(T), "2 √(K T) + 14 K log(T)", r"2 \sqrt{K T} + 14 K \log T"),
        (K - (T - 1), "K − (T − 1)", r"K - \left(T - 1\right)"),
        (1 / (2 * K), "1/(2 K)", r"\frac{1}{2 K}"),
        (3 / 2 * sqrt(K), "(3/2) √(K)", r"\frac{3}{2} \sqrt{K}"),
        (K * 2, "K · 2", r"K \cdot 2"),
        (log(K) * T, "log(K) T", r"\log K \cdot T"),
        (log(T) ** 4, "log(T)^4", r"\log^{4} T"),
        (T ** (-alpha), "T^(−α)", r"{T}^{-\alpha}"),
        (0.006 * K, "0.006 K", "0.006 K"),
        (sum_over_gaps(lambda gap: 1 / gap, gaps), "Σ_{i≠i*}(1/Δ_i)", r"\sum_{i \ne i^*} \frac{1}{\Delta_{i}}"),
    ],
)
def test_a_traced_body_is_written_as_a_paper_would(tree, text, latex):
    assert (to_text(tree), to_latex(tree)) == (text, latex)
