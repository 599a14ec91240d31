"""Theorems 1 and 2: Thompson Sampling meets the Lai-Robbins rate, up to a factor 1 + ε and a constant."""

from typing import Any

from bandit_bounds import authoring
from bandit_bounds.authoring import E, T, Var, apply, check, control, kl, log, quotient, sum_over
from bandit_bounds.papers.kkm import setting
from bandit_bounds.papers.kkm.certified import explicit_constant, most_regret
from bandit_bounds.papers.kkm.late_slope import ARM_A_ALONE, LATE_HORIZON, growth_of, late_claim, measured_growth
from bandit_bounds.papers.kkm.setting import arms, epsilon, mu, mu_1, mu_a, paper, thompson

LEADING_TERM_ALONE = {
    "corrected": authoring.Variant(
        "printed", "The leading term. The paper adds a constant C that depends on ε and the means."
    )
}
_NOTES = (
    "The paper's constant C has no usable value, so the bound given here is the leading term alone, "
    "and no finite experiment can confirm or refute the theorem. kkm.thm1.explicit has a constant of our own.",
    "The check is a proxy: from round T0 to round T, the left side must grow no more than the leading term does.",
    "The proxy catches posteriors that are too wide. Those that are too narrow explore less, and can pass it; "
    "kkm.thm1.certified catches those.",
    "Two conventions are added: T ≥ 3, so that log log T is positive, and at least two arms, with means strictly "
    "between 0 and 1.",
)

regret = authoring.Constant(Var("R"), "R(T)", "R(T)")
draws = authoring.Constant(Var("N_a"), "E N_a(T)", r"\mathbb{E} N_a(T)")
C = Var("C")
factor = (1 + epsilon) * (log(T) + log(log(T)))
leading_term = quotient(factor, kl(mu_a, mu_1))

lai_robbins_term = factor * sum_over(
    lambda mu_a: authoring.Constant(mu_1 - mu_a, "Δ_a") / kl(mu_a, mu_1), mu, index="a≠1"
)
explicit_bound = lai_robbins_term + explicit_constant(mu, mu_1, epsilon)
EXPLICIT = authoring.Variant(
    "derived", "With a C for this ε and these means that serves every T, by Agrawal and Goyal's argument."
)
left, right = authoring.Constant(regret - C), authoring.Constant(lai_robbins_term)

theorem1 = late_claim(
    "thm1",
    "Theorem 1, p. 3",
    left <= right,
    title="Thompson Sampling's regret is asymptotically optimal",
    variants={
        **LEADING_TERM_ALONE,
        "derived": authoring.Variant("derived", EXPLICIT.note, {left: regret, right: explicit_bound}),
    },
    settings=[LATE_HORIZON, authoring.BERNOULLI],
    hypotheses=[*setting.MODEL, setting.HORIZON],
    tested_as=lambda right: measured_growth(apply(getattr, arms, "gaps")) <= growth_of(right),
    uses=["kkm.eq1", "kkm.thm2"],
    notes=_NOTES,
    cases=[
        check("rewards=0.7,0.4"),
        check("rewards=0.9,0.8"),
        check("rewards=0.1,0.02"),
        check("rewards=0.3,0.9,0.6"),
        check("rewards=0.5,0.4", nightly=True, why="An unlucky best arm is starved for long, so the tail is heavy."),
        check("rewards=0.1,0.05x3,0.02x3,0.01x3", nightly=True),
        check("rewards=0.7,0.4 epsilon=0.01", nightly=True),
        check("rewards=0.7,0.4 T=1e16", nightly=True),
        check("rewards=0.7,0.7,0.4", expected="not-applicable"),
        control("rewards=0.7,0.4 fault=wide-0.7"),
        control("rewards=0.7,0.4 fault=wide-0.8", nightly=True),
    ],
)

played = authoring.Constant(E(authoring.Play(thompson, authoring.BERNOULLI).regret), "R(T)", "R(T)")
IN_FINITE_TIME: dict[str, Any] = {
    "settings": [authoring.BERNOULLI],
    "hypotheses": [*setting.MODEL, setting.HORIZON],
    "faults": setting.WIDE_POSTERIORS | setting.NARROW_POSTERIORS,
    "no_printed_form": "the paper's constant C has no usable value",
}

paper.claim(
    "thm1.certified",
    "derived here, for Theorem 1, p. 3",
    played <= most_regret(mu, mu_1, T),
    title="Thompson Sampling's regret on one instance, starvation included",
    variants={
        "derived": authoring.Variant("derived", "By the argument of Agrawal and Goyal (2013), with both sums computed.")
    },
    **IN_FINITE_TIME,
    notes=[
        "U(T) = Σ_a Δ_a (Σ_s E[1/G_{1,s} − 1] + Σ_s E min(1, T G_{a,s})), where G_{i,s} is arm i's posterior mass "
        "above a threshold after s draws. The first sum is the cost of a starved best arm."
    ],
    cases=[
        check("rewards=0.7,0.4 T=1e4"),
        check("rewards=0.9,0.1 T=3000"),
        check("rewards=0.3,0.9,0.6 T=3000"),
        check("rewards=0.7,0.4 T=20", method="exact", expected="vacuous"),
        control("rewards=0.8,0.6 T=3e5 fault=narrow-4"),
        control("rewards=0.9,0.1 T=1e4 scale=0.15"),
        check("rewards=0.7,0.4 T=1e6", nightly=True, budget=2**19),
        check("rewards=0.1,0.02 T=1e5", nightly=True),
    ],
)

paper.claim(
    "thm1.explicit",
    "derived here, for Theorem 1, p. 3",
    played <= explicit_bound,
    title="Theorem 1 with a number for its constant",
    variants={"derived": EXPLICIT},
    **IN_FINITE_TIME | {"settings": [authoring.BERNOULLI, epsilon.but(default=0.5)]},
    cases=[
        check("rewards=0.7,0.4 T=1e4"),
        check("rewards=0.9,0.1 T=1e4 epsilon=2"),
        control("rewards=0.9,0.8 T=1e6 epsilon=2 fault=narrow-4"),
    ],
)

theorem2 = late_claim(
    "thm2",
    "Theorem 2, p. 4",
    draws - C <= leading_term,
    title="Each suboptimal arm is drawn at the optimal rate",
    variants=LEADING_TERM_ALONE,
    settings=[LATE_HORIZON, authoring.BERNOULLI],
    tested_as=lambda right: measured_growth(ARM_A_ALONE) <= growth_of(right),
    uses=["kkm.display4", "kkm.lemma1", "kkm.lemma2", "kkm.prop1"],
    notes=_NOTES,
    cases=[
        check("rewards=0.9,0.6,0.3"),
        check("rewards=0.9,0.6,0.3 arm=3"),
        check("rewards=0.01,0.99"),
        check("rewards=0.1,0.05x3,0.02x3,0.01x3 arm=10", nightly=True),
        control("rewards=0.9,0.6,0.3 arm=3 fault=wide-0.7"),
        control("rewards=0.01,0.99 fault=wide-0.5"),
    ],
)
