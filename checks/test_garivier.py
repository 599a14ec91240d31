"""Garivier and Cappé, 2011: the deviation inequalities behind KL-UCB.

There is a test for each case that the claims list, in the order of the source. `-k thm10` picks by name.
"""

import pytest


@pytest.mark.claims("garivier")
def test_case(claim_case):
    claim_case.assert_expected_verdict()
