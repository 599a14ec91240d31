import math

import pytest

from bandit_bounds import check
from bandit_bounds.authoring import Computed, Paper, quantity
from bandit_bounds.core.verdict import Comparison, Estimate, Evidence, Relation, judge

INF, NAN = math.inf, math.nan


@pytest.mark.parametrize(
    ("relation", "low", "high", "bound", "details", "verdict"),
    [
        ("≤", 1, 2, 2, {}, "holds"),
        ("≤", 2, 3, 2, {}, "inconclusive"),
        ("≤", 2.1, 3, 2, {}, "violated"),
        ("≤", 2.1, 2.1, 2, {"tolerance": 0.2}, "holds"),
        ("≤", 1, 2, 5, {"trivial_bound": 5}, "vacuous"),
        ("≤", 1, 2, 5, {"trivial_bound": 5.1}, "holds"),
        ("≤", 1, 2, INF, {}, "vacuous"),
        ("≤", 6, 7, 5, {"trivial_bound": 5}, "violated"),
        ("≤", 3, 3, 2, {"upper_estimate": True}, "not-certified"),
        ("≤", 1, 3, 2, {"upper_estimate": True}, "inconclusive"),
        ("≤", 1, 1, 2, {"upper_estimate": True}, "holds"),
        ("≤", 1, 1, 1, {"excess": (1e-40, 1e-40)}, "violated"),
        ("≤", NAN, NAN, 2, {}, "error"),
        ("≤", 1, 1, NAN, {}, "error"),
        ("≤", 1, 1, 2, {"excess": (NAN, NAN)}, "error"),
        ("≥", 2, 3, 2, {}, "holds"),
        ("≥", 1, 3, 2, {}, "inconclusive"),
        ("≥", 1, 1.9, 2, {}, "violated"),
        ("≥", 1, 2, -1, {"trivial_bound": 0}, "vacuous"),
        ("≥", 1, 2, 0.5, {"trivial_bound": 0}, "holds"),
        ("=", 2, 2, 2, {}, "holds"),
        ("=", 1.9, 2.1, 2, {"margin": 0.2}, "holds"),
        ("=", 1.7, 2.1, 2, {"margin": 0.2}, "inconclusive"),
        ("=", 1.9, 2.3, 2, {"margin": 0.2}, "inconclusive"),
        ("=", 2.05, 2.1, 2, {"margin": 0.2}, "violated"),
        ("=", 1, 1.5, 2, {}, "violated"),
    ],
)
def test_the_first_verdict_that_fits_is_given(relation, low, high, bound, details, verdict):
    comparison = Comparison(Estimate((low + high) / 2, 0, low, high), bound, Evidence.EXACT, **details)
    assert judge(comparison, Relation(relation)) == verdict


@pytest.mark.parametrize(
    ("value", "bound", "verdict"),
    [
        (0.1 + 0.2, 0.3, "holds"),
        (0.3 + 1e-11, 0.3, "violated"),
        (2e-30, 1e-30, "violated"),
        (Computed(0.3, 0.02), 0.31, "inconclusive"),
    ],
)
def test_an_exact_comparison_forgives_rounding_and_nothing_more(value, bound, verdict):
    assert check(Paper("notes", "Notes").claim("a", "", quantity("m")(lambda: value)() <= bound)).verdict == verdict
