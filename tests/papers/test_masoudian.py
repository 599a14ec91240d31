import math

import pytest

import bandit_bounds as bb

CLAIM = "masoudian.thm3.self-bounding"


@pytest.mark.parametrize(("T", "applies"), [(7, False), (9, True)])
def test_display_6_is_checked_from_the_horizon_that_its_proof_needs(T, applies):
    """Two gaps of 1/2 give S = 4, and S²/(K − 1) = 8."""
    result = bb.check(CLAIM, losses=[0.25, 0.75, 0.75], T=T, jobs=1)
    assert (result.verdict != "not-applicable") == applies


@pytest.mark.parametrize("variant", ["corrected", "printed"])
def test_display_6_has_a_plain_logarithm(variant):
    """T (K − 1)/S² is 2 here, whose logarithm the paper's log₊ would raise to 1."""
    expected = 4 * (math.log(2) + 6) + 28 * 3 * math.log(16) + 1.5 * math.sqrt(3) + 30
    assert bb.bound(CLAIM, variant=variant, losses=[0.25, 0.75, 0.75], T=16).value == pytest.approx(expected)
