"""The best constant of a lemma about sequences or laws, and the figure of a tail."""

from fractions import Fraction

import pytest
from scipy.stats import binom

import bandit_bounds as bb
from bandit_bounds.core.errors import InputError


def test_hoeffdings_lemma_has_an_eighth():
    proof = bb.prove("E[exp(l X)] <= exp(c l^2)", "X random, X in [-1/2, 1/2], E[X] = 0, l real", sharpest="c")
    assert proof.verdict == "holds"
    assert 0.11 < proof.sharpest.low < 1 / 8 <= proof.sharpest.high < 0.14
    assert proof.law


def test_the_best_constant_of_a_sum():
    proof = bb.prove(r"\sum_{i=1}^n a_i (1 - a_i) \le c n", "a_i in [0, 1], n in N", sharpest="c")
    assert 0.24 < proof.sharpest.low < 1 / 4 == proof.sharpest.high
    entries, c = [*map(Fraction, proof.exact_witness["a"])], Fraction(proof.exact_witness["c"])
    assert sum(a * (1 - a) for a in entries) > c * len(entries)


def test_a_constant_of_the_law_is_not_bracketed():
    with pytest.raises(InputError, match="may only give c a range"):
        bb.prove("E[X] <= c", "X ~ Normal(c, 1)", sharpest="c")


@pytest.mark.parametrize("text", ["Pr[B = 0] <= exp(-2 n p)", "exp(-n p) >= Pr[B = 0]"])
def test_the_figure_draws_the_exact_tail(text):
    axes = bb.figure(bb.prove(text, "B ~ Binomial(n, p), n in N, p = 1/10")).axes[0]
    lengths, tails = axes.lines[0].get_data()
    assert len(lengths) > 20
    assert [*tails] == pytest.approx([*binom.pmf(0, lengths, 0.1)], rel=1e-9, abs=0)


def test_a_class_has_no_one_tail_to_draw():
    with pytest.raises(InputError, match="a named law"):
        bb.figure(bb.prove("Pr[X >= 2] <= 1/4", "X random, X >= 0, E[X] = 1"))


@pytest.mark.parametrize("moments", ["E[X] = 2", "E[X] = 0.5, Var[X] >= 0.3"])
def test_a_class_with_no_law_in_it_is_bad_input(moments):
    with pytest.raises(InputError, match="empty"):
        bb.prove("Pr[X >= 1/2] <= 0", f"X random, X in [0, 1], {moments}")
