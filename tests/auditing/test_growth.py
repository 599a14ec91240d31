"""The constant that instances force, and its growth. Playing uniformly has regret T Δ (K − 1)/K, by hand."""

import math

import pytest

from bandit_bounds import audit
from bandit_bounds.core.errors import InputError


def test_no_instance_refutes_an_order(tmp_path):
    record = audit("E[regret] = O(sqrt(T))", "policy=uniform", "rewards=1,0", "T=400", out=tmp_path)
    assert (record.status, record.witness, record.growth) == ("unsupported", None, {})
    assert record.hardest.verdict != "violated"
    assert record.forced == pytest.approx(200 / 20, rel=0.02)
    assert not list(tmp_path.iterdir())


def test_only_the_named_constant_is_raised(tmp_path):
    record = audit("E[regret] <= 100 + c^2", "policy=uniform", "rewards=1,0", "T=400", sharpest="c", out=tmp_path)
    assert record.forced == pytest.approx(math.sqrt(200 - 100), rel=0.02)
    assert "c universal" in record.replay


def test_a_short_horizon_leaves_the_gap_free(tmp_path):
    record = audit("E[regret] = O(1/Delta)", "policy=uniform", "K=2", "T=200", out=tmp_path)
    assert record.growth == pytest.approx({"1/Delta": -2}, abs=0.03)


def test_sharpest_needs_a_typed_statement():
    with pytest.raises(InputError, match="typed inequality"):
        audit("tsallis.thm1.adversarial", sharpest="C")


@pytest.mark.slow
def test_exponents_are_those_of_uniform_play(tmp_path):
    record = audit("E[regret] = O((K - 1) T^(1/4) Delta_max/K^2)", "policy=uniform", out=tmp_path)
    # With T in proportion to 1/Δ², T^(3/4) is (1/Δ)^(3/2).
    assert record.growth == pytest.approx({"T": 0.75, "K": 1, "1/Delta": 1.5}, abs=0.03)


@pytest.mark.slow
def test_nothing_finite_refutes_a_limsup(tmp_path):
    record = audit(r"\limsup_{T \to \infty} E[regret]/\sqrt{T} \le 0.001", "policy=ucb1", out=tmp_path)
    assert record.status != "refuted"
    assert record.growth["T"] < 0


@pytest.mark.slow
@pytest.mark.parametrize(("policy", "exponent"), [("moss", 0), ("epsilon-greedy epsilon=0.1", 0.5)])
def test_growth_in_the_horizon(policy, exponent, tmp_path):
    record = audit("E[regret] = O(sqrt(KT))", *f"policy={policy}".split(), out=tmp_path)
    assert record.status != "refuted"
    assert record.growth["T"] == pytest.approx(exponent, abs=0.08)
