"""The right sides of Kaufmann, Korda and Munos's statements, as functions.

`mu_1` is the best mean, `mu` holds the means of the suboptimal arms, and `pulls` each E N_a(T). The theorems give
their leading term without the constant C, display 4 its 2 without A and B, and Lemma 1 its N_0 + 3 without C_b.
"""

from bandit_bounds import authoring
from bandit_bounds.papers.kkm import (
    display4,
    equation1,
    lemma1,
    lemma2,
    lemma3,
    lemma4,
    proposition1,
    section2,
    theorems,
)

kl = authoring.kl
equation_1 = equation1.equation1.bound_function("gaps", "pulls")
lai_robbins = equation1.lai_robbins.bound_function("mu_a", "mu_1")
theorem_1 = theorems.theorem1.bound_function("mu", "mu_1", "T", "epsilon")
beta_binomial = section2.binomial_tail
kl_ucb_index = section2.index_order.bound_function("S", "N", "t", "T")
theorem_2 = theorems.theorem2.bound_function("mu_a", "mu_1", "T", "epsilon")
block_ratio = proposition1.proposition1.bound_function("rho")
display_4 = display4.display4.bound_function()
overshoots = display4.overshoot_count.bound_function("T")
lemma_1 = lemma1.lemma1.bound_function("N_0")
lemma_2_chernoff = lemma2.tails.bound_function("x", "mu_a")
lemma_2_recalled = authoring.as_function(lemma2.recalled_D, "mu_a", "mu_1", "epsilon")
lambda_0 = lemma3.largest_exponent
lemma_3 = lemma3.lemma3.bound_function("mu_1", "mu_2", "lam", "j", "g")
lemma_3_printed = lemma3.lemma3.bound_function("mu_1", "mu_2", "lam", "j", "g", variant="printed")
lemma_4 = lemma4.lemma4.bound_function("K", "t")
