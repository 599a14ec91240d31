"""Each figure of a sample, from a fixed table of runs: above all, how the error probability is shared out."""

from dataclasses import replace
from statistics import fmean, stdev

import numpy as np
import pytest

from bandit_bounds.core.errors import InputError, NumericalError
from bandit_bounds.core.sampler import Sampler
from bandit_bounds.evidence.confidence import asymptotic_radius, betting_lower_limit, betting_upper_limit
from bandit_bounds.evidence.sampling import Sample, affordable_runs, looks, refuse_if_too_long

# [run, checkpoint, comparator]. Comparator 1 has the largest final mean, and comparator 2 the widest spread.
RUNS = (np.random.default_rng(0).random((300, 3, 3)) - 0.5) * [1, 0.5, 6] + [[4, 1, 1], [1, 1, 4], [3, 5, 4.7]]
FINALS = RUNS[:, -1].T


def sampler_of(table=RUNS, **fields):
    return Sampler(draw=lambda key, first, n: table[first : first + n], label="table", seconds_per_run=1, **fields)


def sample_of(runs=300, table=RUNS, asymptotic=True, **fields):
    sample = Sample(sampler_of(table, **fields), seed=1, error_probability=1e-6, asymptotic=asymptotic)
    sample.extend_to(runs // 2 + 1)
    sample.extend_to(runs)
    return sample


def stderr(column):
    return stdev(column) / len(column) ** 0.5


def test_each_side_gets_half_the_error_and_the_lower_pays_for_every_comparator():
    estimate = sample_of(low=1, high=9).estimate()
    assert (estimate.value, estimate.stderr) == pytest.approx((fmean(FINALS[1]), stderr(FINALS[1])))
    assert estimate.low == pytest.approx(betting_lower_limit(FINALS[1], 1, 1e-6 / 6))
    assert estimate.high == pytest.approx(betting_upper_limit(FINALS[2], 9, 1e-6 / 2))


def test_a_normal_interval_shares_the_error_in_the_same_way():
    estimate = sample_of().estimate()
    assert estimate.low == pytest.approx(
        fmean(FINALS[1]) - stderr(FINALS[1]) * asymptotic_radius(FINALS.shape[1], 1e-6 / 6)
    )
    assert estimate.high == pytest.approx(
        fmean(FINALS[2]) + stderr(FINALS[2]) * asymptotic_radius(FINALS.shape[1], 1e-6 / 2)
    )


def test_few_runs_give_no_normal_interval_and_one_gives_no_standard_error():
    assert sample_of(255).estimate().high == np.inf > sample_of(256).estimate().high
    assert sample_of(1).estimate().stderr == np.inf
    assert sample_of(2).estimate().stderr == pytest.approx(stderr(FINALS[FINALS[:, :2].mean(axis=1).argmax(), :2]))


def test_a_normal_interval_is_taken_only_when_asked_for_and_only_past_a_million_rounds():
    assert sample_of(asymptotic=False).evidence == "finite-sample"
    evidence = [sample_of(low=1, high=9, checkpoints=(1, 2, T)).evidence for T in (10**6, 10**6 + 1)]
    assert evidence == ["finite-sample", "asymptotic"]


@pytest.mark.parametrize("runs", [2, 300])
def test_the_curve_follows_the_leading_comparator_at_each_checkpoint(runs):
    for point, T, table in zip(
        sample_of(runs, checkpoints=(1, 2, 5)).curve(), (1, 2, 5), RUNS.T.swapaxes(0, 1), strict=True
    ):
        leader = max(table[:, :runs], key=fmean)
        mean, band = fmean(leader), 2 * stderr(leader)
        assert (point.T, point.value, point.low, point.high) == pytest.approx((T, mean, mean - band, mean + band))


@pytest.mark.parametrize(("low", "high", "rounding"), [(0.0, 0.01, 1e-9), (-5e3, 5e3, 5e-6)])
def test_a_run_may_leave_its_range_by_rounding_and_no_more(low, high, rounding):
    for edge, outward in ((low, -rounding), (high, rounding)):
        assert sample_of(2, np.array([edge + 0.9 * outward] * 2), low=low, high=high).runs == 2
        with pytest.raises(NumericalError, match="left the range"):
            sample_of(2, np.array([edge + 1.1 * outward] * 2), low=low, high=high)


def test_looks_are_whole_pairs_of_blocks_and_end_at_the_budget():
    assert list(looks(3000, 128)) == [256, 512, 768, 1280, 1792, 2560, 3000]
    assert list(looks(1400, 100)) == [400, 600, 1000, 1400]
    assert list(looks(100, 128)) == [100]


def test_the_budget_is_what_the_time_affords_within_its_limits():
    costs = (0, 0.1, 100)
    assert [affordable_runs(replace(sampler_of(), seconds_per_run=c), 120, 5000) for c in costs] == [5000, 1200, 256]


def test_the_limits_are_a_day_and_ten_million_runs():
    free = replace(sampler_of(), seconds_per_run=0)
    for sampler, most, message in ((sampler_of(), 86_400, "about 24 hours .* limit is 24;"), (free, 10**7, "between")):
        refuse_if_too_long(sampler, most)
        with pytest.raises(InputError, match=message):
            refuse_if_too_long(sampler, most + 1)
    with pytest.raises(InputError, match="between"):
        refuse_if_too_long(free, 0)
