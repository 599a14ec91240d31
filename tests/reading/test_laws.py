"""Laws, E and Pr in a lemma, as people type and paste them."""

import re

import pytest

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.notation import to_latex, to_text
from bandit_bounds.reading.statements import read_claim

SUM = r"S_t = \sum_{i=1}^t X_i, n in N"


@pytest.mark.parametrize(
    ("typed", "family", "parameters"),
    [
        ("X_i ~ Bernoulli(p)", "Bernoulli", ["p"]),
        ("X_i~bernoulli(1/2)", "Bernoulli", ["1/2"]),
        (r"X_1, \ldots, X_n \overset{iid}{\sim} \mathrm{Ber}(p)", "Bernoulli", ["p"]),
        (r"X_i \sim \mathcal{N}(0, \sigma^2)", "Normal", ["0", "σ^2"]),
        (r"X_i ~ \mathcal N\left(m, 1\right) i.i.d.", "Normal", ["m", "1"]),
        ("X_i ~ U[0, b]", "Uniform", ["0", "b"]),
        ("X_i ∼ Rademacher", "Rademacher", []),
        ("X_i are i.i.d.", "iid", []),
        ("X_i martingale differences", "martingale", []),
        ("X_i sub-Gaussian(2)", "subgaussian", ["2"]),
    ],
)
def test_a_law(typed, family, parameters):
    law = read_claim("Pr[S_n >= 1] <= 1", [typed, SUM]).region.laws["X"]
    assert (law.family, [*map(to_text, law.parameters)]) == (family, parameters)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (r"\mathbb{P}\left(\exists t \in [n] : S_t > t\right)", "Pr[∃ 1 ≤ t ≤ n: S_t > t]"),
        (r"P\{\exists\, 2 \le t < n \text{ s.t. } S_t = 0\}", "Pr[∃ 2 ≤ t ≤ n − 1: S_t = 0]"),
        (r"\Pr[\forall t \in \mathbb{N}, S_t \le t]", "Pr[∀ 1 ≤ t ≤ ∞: S_t ≤ t]"),
        (r"Pr[exists t >= 1: S_t > 1 or S_t < 0]", "Pr[∃ 1 ≤ t ≤ ∞: S_t > 1 or S_t < 0]"),
        ("Pr[S_n > 1, X_1 = 0]", "Pr[S_n > 1 and X_1 = 0]"),
        (r"\mathrm{Var}[S_n]", "E[S_n^2] − E[S_n]^2"),
    ],
)
def test_a_chance_or_a_mean(typed, read):
    statement = read_claim(f"{typed} <= 1", ["X_i ~ Rademacher", SUM]).statement
    assert to_text(statement.left) == read
    assert "mathrm{chance}" not in to_latex(statement)


def test_conditions_on_a_draw_narrow_its_class_and_a_law_limits_its_parameters():
    region = read_claim("Pr[S_n > m] <= 1", ["X_i iid, X_i in [0, b], m = E[X_i], b > 0", SUM]).region
    assert [*map(to_text, region.laws["X"].conditions)] == ["0 ≤ X", "X ≤ b", "m = E[X]"]
    assert not region.conditions
    domain = read_claim("E[X] <= 1", "X ~ Bernoulli(p)").region.domains["p"]
    assert (domain.low, domain.high) == (0, 1)


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("Pr[X > 1] <= x", "x > 0", "say what is random"),
        ("E[X] <= X", "X random", "X is random"),
        ("E[X] <= 1", "X ~ Cauchy(0, 1)", "no law that is taken"),
        ("E[X] <= 1", "X ~ Normal(1)", "Normal(mean, variance)"),
        ("E[X] <= 1", "X ~ Bernoulli(2)", "needs 2 ≤ 1"),
        ("E[X] <= 1", "X ~ Binomial(n, 1/2), n > 0", "must be whole"),
        ("E[X] <= 1", "X ~ Normal(0, 1), X > 0", "takes no condition"),
        ("E[X] <= 1", "X ~ Normal(0, 1), X ~ Rademacher", "two laws"),
        ("E[X] <= 1", "X ~ Bernoulli(Y), Y ~ Uniform(0, 1)", "not random"),
        ("E[X Y] <= 1", "X, Y random", "independent"),
        ("E[X] <= 1", "X random, E[0] = m", "nothing random"),
        ("E[S_n] <= 1", f"X_i martingale, X_i in [0, 1], {SUM}", "differences"),
        ("E[X] <= 1", "X iid", "of a sequence"),
        ("E[S_n] <= 1", f"X_i random, {SUM}", "iid or martingale"),
        ("E[S_n] <= 1", f"X_i ~ Bernoulli(p_i), {SUM}", "the same numbers for every draw"),
        ("E[S_n] <= 1", f"X_i iid, X_i <= i, {SUM}", "the same for every draw"),
        ("E[S_n] <= 1", f"X_i iid, S_n <= 1, {SUM}", "any one draw"),
        ("E[S_n] <= 1", f"X_i iid, X_1 <= 1, {SUM}", "any one draw"),
        (r"Pr[\exists t: S_t > 1] <= 1", f"X_i iid, {SUM}", "a range"),
        ("Pr[X > 0,5] <= 1", "X random", "decimals"),
    ],
)
def test_a_refusal_names_its_cause(text, where, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_claim(text, where)


def test_a_moment_in_round_brackets_defines_no_function():
    law = read_claim("E[X] <= 1", "X random, E(X) = m, Var(X) = v").region.laws["X"]
    assert [*map(to_text, law.conditions)] == ["E[X] = m", "E[X^2] − E[X]^2 = v"]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"x > 0~\text{and}~y > 0", "x > 0, y > 0"),
        (r"x~\text{real}", "x real"),
        ("x~integer", "x integer"),
        ("x > 0,~eps > 0", "x > 0, eps > 0"),
        (r"x \ge~Phi(1)", "x >= Phi(1)"),
    ],
)
def test_a_tilde_before_no_law_is_a_space(typed, plain):
    assert read_claim("x >= 0", typed).region == read_claim("x >= 0", plain).region


def test_a_variable_may_be_called_o():
    assert to_text(read_claim("o (1 + x) >= 0", "o, x > 0").statement) == "o (1 + x) ≥ 0"
