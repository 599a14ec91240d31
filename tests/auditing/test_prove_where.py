import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_bounds import InputError
from bandit_bounds.reading.statements import read_claim


@pytest.mark.parametrize(
    ("where", "region"),
    [
        ("x >= 0", "x in [0, ∞)"),
        ("x in [1, inf)", "x in [1, ∞)"),
        (r"$x \in \left(-\infty, 1\right]$", "x in (−∞, 1]"),
        ("0 < x < ∞", "x in (0, ∞)"),
        ("1 >= x > e - 2", "x in (exp(1) − 2, 1]"),
        ("x real", "x in (−∞, ∞)"),
        (r"\forall x \in \mathbb{R}_{>0}", "x in (0, ∞)"),
        ("x, y > 0", "x in (0, ∞); y in (0, ∞)"),
        ("0 < p, q < 1", "p in (0, 1); q in (0, 1)"),
        ("0 < p, q > 1", "p in (0, ∞); q in (1, ∞)"),
        ("0 < p < 1, q <= p", "p in (0, 1); q in (−∞, ∞); q ≤ p"),
        (r"0 \le p \le q \le 1", "p in [0, ∞); q in (−∞, 1]; p ≤ q"),
        ("n and m are integers; n >= 2 and m < 3", "whole n in [2, ∞); whole m in (−∞, 3)"),
        (r"t \in \{1, 2, \dots, T\},\quad T \in \mathbb N", "whole t in [1, ∞); whole T in (0, ∞); t ≤ T"),
        (["x in [0, 2]", "x > 0", "x <= 1", "x < 3"], "x in (0, 1]"),
        (["KT >= 4", "K, T >= 1"], "K in [1, ∞); T in [1, ∞); K T ≥ 4"),
        (["a, t > 0", "eta > 0", "rate < 1"], "a in (0, ∞); t in (0, ∞); η in (0, ∞); rate in (−∞, 1)"),
        (["x^2 >= 1", "Δ_i = 1/2"], "Δ_i in [1/2, 1/2]; x in (−∞, ∞); x^2 ≥ 1"),
        (["x_1 > 0", "x1 < 1"], "x_1 in (0, 1)"),
        ("e in [0, 1]", "e in [0, 1]"),
    ],
)
def test_a_region_is_read_as_papers_write_it(where, region):
    assert "; ".join(read_claim("1 <= 2", where).region.lines) == region


def test_a_sum_asks_for_whole_ends():
    assert "T integer" in read_claim("sum(1/t, t, 1, T) <= T", "T >= 1").notes[0]
    assert not read_claim("sum(1/t, t, 1, T) <= T", "T >= 1, T integer").notes


PIECES = [*"xye()[]{},;<>=-01∞$", " in ", " and ", " integer", r"\le ", "N", "...", "inf", "log", "_", "!="]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_a_region_or_a_message(where):
    try:
        claim = read_claim("1 <= 2", where)
    except InputError as refusal:
        assert str(refusal)  # noqa: PT017
    else:
        assert len(claim.region.lines) >= len(claim.region.domains)
