"""An audit says no more than it tested."""

import pytest

import bandit_bounds as bb
from bandit_bounds.core.errors import InputError


def test_a_paragraph_claims_no_test_where_no_argument_applies(tmp_path):
    paragraph = bb.to_latex(bb.audit("Pr[regret > 10 sqrt(K T)] <= 0.05", out=tmp_path))
    assert "We did not test it." in paragraph
    assert "no violation" not in paragraph


def test_a_small_o_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="limsup"):
        bb.audit("E[regret] <= sum(2 log T/Delta_i) + o(log T)", out=tmp_path)
