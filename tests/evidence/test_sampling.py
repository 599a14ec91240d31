import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Sampler
from bandit_bounds.evidence.sampling import Sample
from bandit_bounds.formula.quantity import Quantity, Sampled
from bandit_bounds.running.execute import execute


def uniforms(key, first_run, n_runs, shape=()):
    bits = np.random.PCG64(key).advance(first_run * int(np.prod(shape)))
    return np.random.Generator(bits).random((n_runs, *shape))


UNIFORM = Sampler(draw=uniforms, label="uniform", seconds_per_run=1e-6, low=0, high=1)


def outcome(sampler, bound, **case):
    claim = Claim("toy", "none", Quantity("m", simulation=lambda: Sampled(sampler))() <= bound, cases=[Case(**case)])
    return execute(claim, claim.cases[0], seed=7)


def test_sampling_stops_sooner_when_the_answer_is_clearer():
    far, near, wrong = outcome(UNIFORM, 0.9), outcome(UNIFORM, 0.53), outcome(UNIFORM, 0.47)
    assert (far.verdict, near.verdict, wrong.verdict) == ("holds", "holds", "violated")
    assert far.runs == 256
    assert 2000 < near.runs < 20_000
    assert (near.evidence, near.error_probability) == ("finite-sample", 1e-10)


def test_asking_for_the_runs_that_were_made_gives_the_same_figures():
    stopped = outcome(UNIFORM, 0.53)
    assert outcome(UNIFORM, 0.53, runs=stopped.runs).measured == stopped.measured


def test_an_undecided_check_says_how_many_runs_would_decide_it():
    undecided = outcome(UNIFORM, 0.56, budget=512)
    assert undecided.verdict == "inconclusive"
    needed = int(re.search(r"About ([\d,]+) runs", undecided.notes[0])[1].replace(",", ""))
    assert outcome(UNIFORM, 0.56, runs=2 * needed).verdict == "holds"
    assert outcome(UNIFORM, 0.56, runs=needed // 4).verdict == "inconclusive"


def test_a_normal_interval_decides_only_if_it_is_asked_to_and_states_no_error_rate():
    for sampler in (replace(UNIFORM, high=np.inf), replace(UNIFORM, high=1e7, checkpoints=(10**7,))):
        result = outcome(sampler, 0.9, asymptotic=True)
        assert (result.verdict, result.evidence, result.error_probability) == ("holds", "asymptotic", None)
        assert "--asymptotic" in result.replay
        assert outcome(sampler, 0.9, runs=20, asymptotic=True).verdict == "inconclusive"
        by_default = outcome(sampler, 0.9)
        assert (by_default.verdict, by_default.evidence) == ("inconclusive", "finite-sample")
        assert by_default.measured.value == pytest.approx(0.5, abs=0.01)
        assert "would decide it" in by_default.notes[0]


def test_a_disaster_that_the_first_runs_miss_is_waited_for():
    """The mean is 12 + 8e5/1,095, which is 743."""
    rare = replace(UNIFORM, draw=lambda *runs: 12 + 8e5 * (uniforms(*runs) < 1 / 1095), high=9e5, checkpoints=(10**7,))
    assert outcome(rare, 100).verdict == "violated"


def test_runs_that_are_cheaper_than_was_thought_get_the_rest_of_the_budget():
    assert outcome(replace(UNIFORM, seconds_per_run=1), 0.56).verdict == "holds"
    assert outcome(replace(UNIFORM, seconds_per_run=1), 0.56, budget=256).verdict == "inconclusive"


def test_one_known_end_of_the_range_gives_finite_sample_evidence_on_its_side():
    violated = outcome(replace(UNIFORM, high=np.inf), 0.3)
    assert (violated.verdict, violated.evidence, violated.measured.high) == ("violated", "finite-sample", np.inf)
    assert outcome(replace(UNIFORM, high=np.inf), 0.3, runs=violated.runs).measured == violated.measured
    assert outcome(replace(UNIFORM, high=20, checkpoints=(10**7,)), 0.9).evidence == "finite-sample"


def test_a_heavy_tail_is_a_reason_for_doubt():
    heavy = replace(UNIFORM, draw=lambda *runs: uniforms(*runs) ** -0.9, high=np.inf)
    assert "Doubt this interval" in outcome(heavy, 1e3, asymptotic=True).notes[0]
    assert outcome(replace(UNIFORM, high=np.inf), 0.9, asymptotic=True).notes == ()


def test_the_largest_mean_is_estimated_and_not_the_mean_of_each_runs_largest():
    three_arms = replace(UNIFORM, draw=lambda *run: uniforms(*run, (1, 3)) * [0.8, 1, 0.9])
    result = outcome(three_arms, 0.6)  # Each run's largest has a mean above 0.67.
    assert result.verdict == "holds"
    assert result.measured.low < 0.5 < result.measured.high


def test_a_nan_is_an_error_that_names_seed_run_and_round():
    def with_a_nan(key, first_run, n_runs):
        values = uniforms(key, first_run, n_runs, (2,))
        values[np.arange(first_run, first_run + n_runs) == 130, 0] = np.nan
        return values

    result = outcome(replace(UNIFORM, draw=with_a_nan, checkpoints=(5, 10)), 0.9)
    assert result.verdict == "error"
    assert result.notes == ("With seed 7: run 130 gave a NaN or an infinity by round 5",)


def test_a_wrong_range_is_an_error_rather_than_a_verdict():
    assert outcome(replace(UNIFORM, high=0.6), 0.9).verdict == "error"


def test_the_curve_pools_the_blocks():
    drawn = []

    def draw(*run):
        drawn.append(uniforms(*run, (2,)))
        return drawn[-1]

    sample = Sample(replace(UNIFORM, draw=draw, checkpoints=(1, 2)), seed=1)
    sample.extend_to(300)
    first = np.concatenate(drawn)[:, 0]
    assert sample.curve()[0].high == pytest.approx(first.mean() + 2 * first.std(ddof=1) / np.sqrt(300))


def test_threads_change_no_figure():
    with ThreadPoolExecutor(4) as pool:
        samples = Sample(UNIFORM, 3), Sample(UNIFORM, 3, pool.map), Sample(UNIFORM, 4)
        for sample in samples:
            sample.extend_to(1000)
    assert samples[0].estimate() == samples[1].estimate() != samples[2].estimate()


def test_a_job_of_days_is_refused():
    with pytest.raises(InputError, match="hours"):
        outcome(replace(UNIFORM, seconds_per_run=1e4), 0.9)


@pytest.mark.parametrize("bound", [0.46, 0.56])
def test_the_runs_that_would_decide_it_follow_the_side_of_the_interval_that_faces_the_bound(bound):
    undecided = outcome(replace(UNIFORM, high=9), bound, runs=300)
    mean = undecided.measured
    # At an error of 1e-10, the normal quantile is 6.467 and the gambler's wealth must reach exp(26.49).
    noise, reach = 6.467 * mean.stderr * np.sqrt(300), 26.49 * (9 - mean.value if bound > mean.value else mean.value)
    enough = next(n for n in range(1, 10**6) if noise / n**0.5 + reach / n <= abs(mean.value - bound))
    needed = int(re.search(r"About ([\d,]+) runs", undecided.notes[0])[1].replace(",", ""))
    assert needed == pytest.approx(enough, rel=0.05)


def test_no_number_of_runs_is_promised_where_none_may_do():
    assert "no number of runs" in outcome(UNIFORM, outcome(UNIFORM, 0.5, runs=300).measured.value, runs=300).notes[0]
    assert outcome(replace(UNIFORM, high=np.inf), 0.9, runs=255, asymptotic=True).notes == (
        "A normal interval needs at least 256 runs.",
    )


@pytest.mark.parametrize("value", [0.01, 1000.0])
def test_a_mean_may_pass_the_bound_by_relative_rounding_and_no_more(value):
    constant = replace(UNIFORM, draw=lambda key, first_run, n_runs: np.full(n_runs, value), high=np.inf)
    assert [outcome(constant, value * (1 - short), asymptotic=True).verdict for short in (1e-13, 1e-11)] == [
        "holds",
        "violated",
    ]


def test_a_handful_of_runs_is_not_taken_for_a_tie():
    near = outcome(UNIFORM, 0.5, runs=3).measured.value
    for result in (outcome(UNIFORM, 0.99, runs=1), outcome(UNIFORM, near, runs=3)):
        assert result.notes == ("Too few runs to tell how many would decide it; try at least 256.",)
