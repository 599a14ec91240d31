"""The steps about sequences that are proved for every length, and not only tried at points."""

import pytest

from bandit_bounds import check

pytestmark = pytest.mark.parametrize("claim", ["bayes-ts.sum-to-integral.arms", "russo.cauchy-schwarz"])


@pytest.mark.slow
def test_it_is_proved_after_one_step_by_hand(claim):
    result = check(claim, method="proof")
    assert (result.verdict, result.evidence, len(result.hand_steps)) == ("holds", "interval", 1)


def test_a_smaller_bound_is_refuted_where_the_sides_are_equal(claim):
    result = check(claim, scale=0.999, method="proof")
    assert (result.verdict, result.tightness) == ("violated", pytest.approx(1 / 0.999))
