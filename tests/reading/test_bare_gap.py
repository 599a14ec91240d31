"""A bare Δ in a condition must not become a number that has nothing to do with the arms."""

import pytest

from bandit_bounds.core.errors import InputError
from bandit_bounds.reading.statements import read_claim


def test_a_range_for_a_bare_gap_is_refused():
    with pytest.raises(InputError, match="Delta_min"):
        read_claim("E[regret] <= 8 log T/Delta + 5", "Delta in (0, 1)", {"policy": "ucb1", "K": "2"})
