import numpy as np
import pytest

from bandit_bounds.claims.family import Family
from bandit_bounds.core.errors import NumericalError
from bandit_bounds.evidence.search import maximise
from bandit_bounds.formula.domain import between


def test_it_finds_an_inner_maximum_on_a_log_scale_and_an_edge_exactly():
    def score(rate, weights):
        return rate * np.exp(-1e4 * rate) * 1e4 + weights[0] - weights[1]

    ranges = {"rate": between(1e-9, 1, log=True), "weights": between(0, 1, entries=2)}
    found = maximise(score, Family(ranges), np.random.default_rng(0))
    assert found["rate"].item() == pytest.approx(1e-4, rel=1e-3)
    assert found["weights"].tolist() == [[1], [0]]


def test_a_nan_is_never_passed_over():
    with pytest.raises(NumericalError, match="NaN at"):
        maximise(lambda x: np.where(x > 0.5, np.nan, x), Family({"x": between(0, 1)}), np.random.default_rng(0))


def test_more_starts_leave_a_broad_lesser_peak_for_a_narrow_higher_one():
    def summits(starts):
        def score(x):
            return np.maximum(1 - abs(x - 0.2), 2 - 40 * abs(x - 0.8))

        family = Family({"x": between(0, 1)}, population=8, generations=20, starts=starts)
        return [maximise(score, family, np.random.default_rng(seed))["x"].item() for seed in range(6)]

    assert min(summits(1)) == pytest.approx(0.2, abs=0.01)
    assert summits(24) == pytest.approx([0.8] * 6, abs=0.01)
