"""The search for a hard instance, on a toy claim whose hardest instance is known."""

import numpy as np
import pytest

from bandit_bounds.authoring import (
    Claim,
    Family,
    Hypothesis,
    InputError,
    Quantity,
    Sampled,
    Sampler,
    Var,
    between,
    check,
    real,
)
from bandit_bounds.claims.trial import prepare
from bandit_bounds.evidence.hunting import EXPLORED, STEPS, hardest_instance, hunt, screen

x = Var("x", real(-99, 99), "a coordinate")


def family(low, high):
    return Family({"x": between(low, high)}, lambda x: f"x={x}")


def trial_of(*families, bound=0.8, seed=1, settings="", seen=None):
    def peak_at_three(at):
        def draw(key, first_run, n_runs):
            if seen is not None and first_run == 0:
                seen.append((key, at))
            return 5 - abs(at - 3) + (-1.0) ** np.arange(first_run, first_run + n_runs)

        return Sampled(Sampler(draw=draw, label="peak", seconds_per_run=1e-6), limits=(-np.inf, 9))

    statement = Quantity("m", simulation=peak_at_three)(x) <= bound
    claim = Claim("toy", "none", statement, hypotheses=[Hypothesis("small", x < 50)], families=families)
    return prepare(claim, check(settings), seed=seed)


def test_a_score_is_the_ratio_less_two_standard_errors():
    doubt = 2 / np.sqrt(128 - 1)
    assert screen(trial_of(), family(0, 1), {"x": 2}).score == pytest.approx((4 - doubt) / 0.8)
    assert screen(trial_of(settings="x=1"), family(0, 1), {"x": 2}).score == pytest.approx((3 - doubt) / 0.8)


@pytest.mark.parametrize("bound", [0, -0.5])
def test_a_bound_that_is_not_positive_ranks_first_if_broken_and_else_not_at_all(bound):
    assert screen(trial_of(bound=bound), family(0, 1), {"x": 2}).score > 1e6
    assert screen(trial_of(bound=bound), family(0, 1), {"x": 20}) is None


def test_vacuous_inapplicable_and_invalid_instances_are_passed_over():
    assert screen(trial_of(bound=9), family(0, 1), {"x": 2}) is None
    assert screen(trial_of(), family(0, 1), {"x": 100}) is None
    with pytest.raises(InputError, match="no family"):
        hardest_instance(trial_of(family(60, 70)))


@pytest.mark.parametrize("seed", range(3))
def test_families_are_ranked_by_their_hardest_instance_and_the_ends_are_tried(seed):
    found = hunt(trial_of(family(5, 8), family(-9, 2), family(0, 10), seed=seed))
    assert [candidate.coordinates["x"] for candidate in found] == [pytest.approx(3, abs=10 / 12), 2, 5]


def test_the_hardest_is_measured_again_on_a_seed_that_did_not_choose_it():
    seen = []
    comparison = hardest_instance(trial_of(family(5, 8), family(-9, 2), seed=7, seen=seen))
    assert (comparison.measured.value, seen[-1][1]) == (4, 2)
    assert seen[-1][0] not in [key for key, _ in seen[:-1]]


def test_the_moves_come_nearer_the_peak_than_the_first_draws_do():
    def distances(seed):
        seen = []
        hunt(trial_of(family(-20, 20), seed=seed, seen=seen))
        drawn = [abs(x - 3) for _, x in seen]
        return min(drawn[: EXPLORED + 2]), min(drawn), max(drawn[-2:])

    before, after, last_moves = np.mean([distances(seed) for seed in range(60)], axis=0)
    assert after < 0.7 * before
    assert last_moves < 40 * 2 * STEPS[-1]
