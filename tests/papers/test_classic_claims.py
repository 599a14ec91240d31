import math

import pytest

from bandit_bounds.claims.case import check
from bandit_bounds.core.errors import InputError
from bandit_bounds.running.catalogue import catalogue
from bandit_bounds.running.execute import execute


def test_exp3s_bound_takes_the_best_arms_total_reward():
    result = execute(catalogue().claim("classic.exp3"), check("losses=0.3,0.7 T=50 gamma=0.2", runs=2), seed=1)
    assert result.bound == pytest.approx((math.e - 1) * 0.2 * 35 + 2 * math.log(2) / 0.2)


def test_exp3s_share_of_exploration_is_at_most_one():
    with pytest.raises(InputError, match="gamma"):
        execute(catalogue().claim("classic.exp3"), check("losses=0.3,0.7 T=50 gamma=1.5"), seed=1)
