"""Lemmas 3.4 and 3.6 and the sum over cycles: what an estimate is worth after c cycles, and what K cycles cost.

The paper says only that h1 to h4 exist. docs/papers/pege.md derives the values that they have here.
"""

from functools import partial
from typing import Any

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import GIVEN, E, Var, apply, check, control, equals, norm
from bandit_bounds.bandits.linear.arm_sets import ArmSet, greedy_gap
from bandit_bounds.bandits.linear.settings import AT_FIXED_Z, AXES, arm_set, r, sigma, z
from bandit_bounds.papers.pege import setting
from bandit_bounds.papers.pege.estimate import AfterCycle
from bandit_bounds.papers.pege.lemma3_5 import lemma3_5
from bandit_bounds.papers.pege.pairs import ANY_PAIR, distance, each, w
from bandit_bounds.papers.pege.setting import J, facing_away, lambda0, paper, run, sigma0, u_max

h1 = authoring.Constant(sigma0**2 / lambda0, "h1", "h_1")
h2 = authoring.Constant(2 * J * h1, "h2", "h_2")
h3 = authoring.Constant(2 * u_max, "h3", "h_3")
h4 = authoring.Constant(h2, "h4", "h_4")

c = Var("c", authoring.integer(1, 1e12), "the cycle", 10)
estimate = apply(AfterCycle, run.policy, run.environment, c)
FORGETS = {"last-cycle-only": setting.FAULTS["last-cycle-only"]}
estimate_claim = partial(paper.claim, settings=[*AT_FIXED_Z, *setting.CONSTANTS], faults=FORGETS)
SKEWED = "b=1,0:0.6,0.8"

squared_error = authoring.Quantity(
    "E‖Ẑ(c) − z‖²",
    r"\mathbb{E}\|\hat{Z}(c) - z\|^2",
    exact=AfterCycle.exact_error,
    simulation=AfterCycle.simulated_error,
)

lemma3_4 = estimate_claim(
    "lemma3.4",
    "Lemma 3.4, p. 16",
    squared_error(estimate) <= h1 * r / c,
    title="The estimate's mean squared error is of order r/c",
    variants={"derived": authoring.Variant("derived", "The printed form, with h1 = σ0²/λ0.")},
    no_printed_form="the paper says only that a constant h1 exists",
    hypotheses=[setting.ASSUMPTION_1],
    uses=["pege.lemma3.4.variance"],
    proxy=True,
    notes=[setting.STRONGER_THAN_PRINTED, "Orthonormal b_k attain equality, which no simulation can decide."],
    cases=[
        check(),
        check("r=1000 c=1e6 noise=sign"),
        check("axes=3,1,0.5 sigma=2"),
        check("vertices=1,0:1,1:-1,0", why="This lemma does not need SBAR."),
        check(f"{SKEWED} noise=uniform", method="simulation", asymptotic=True),
        control("scale=0.9"),
        control("c=2 fault=last-cycle-only"),
        control(f"{SKEWED} noise=uniform c=3 fault=last-cycle-only", method="simulation"),
    ],
)

tau = Var("tau", meaning="a trace", default=lambda given: float((1 / given["exploration"].eigenvalues).sum()))
total_variance = sigma**2 * tau / c

variance = estimate_claim(
    "lemma3.4.variance",
    "derived here, for Lemma 3.4, p. 16",
    equals(squared_error(estimate), total_variance),
    title="The estimate's mean squared error, exactly",
    variants={"derived": authoring.Variant("derived", "τ is the trace of (Σ b_k b_k')⁻¹.")},
    no_printed_form="the paper gives only an inequality",
    margin=0.1 * total_variance,
    methods={"simulation": "simulation"},  # The exact way is this very identity.
    cases=[
        check("r=10", asymptotic=True),
        check("axes=2,1x9 noise=sign sigma=3", asymptotic=True),
        check(f"{SKEWED} noise=uniform c=1", asymptotic=True),
        control("r=10 c=2 fault=last-cycle-only"),
    ],
)

mean_gap = authoring.Quantity(
    "E[max_u z'(u − G(c))]",
    r"\mathbb{E}\left[\max_u z'(u - G(c))\right]",
    simulation=AfterCycle.simulated_gap,
    exact=AfterCycle.exact_gap,
)

lemma3_6 = estimate_claim(
    "lemma3.6",
    "Lemma 3.6, p. 17",
    mean_gap(estimate) <= r * h2 / (c * norm(z)),
    title="The greedy arm's mean gap is of order r/(c‖z‖)",
    variants={"derived": authoring.Variant("derived", "The printed form, with h2 = 2Jσ0²/λ0.")},
    no_printed_form="the paper says only that a constant h2 exists",
    hypotheses=[setting.ASSUMPTION_1, setting.SBAR, setting.NONZERO, setting.DIMENSION],
    uses=[lemma3_4, "pege.lemma3.6.pointwise"],
    proxy=True,
    notes=[
        setting.STRONGER_THAN_PRINTED,
        setting.ZERO_IS_TRIVIAL,
        "Where the estimate is 0 every arm is greedy, and the worst is charged.",
    ],
    cases=[
        check(),
        check("z=1,1 noise=sign c=2", why="The estimate is 0 with probability 1/16."),
        check("z=3,-4,1 axes=2,1,1.5 noise=uniform"),
        check(f"z=0.6,-0.8 {SKEWED} c=30"),
        *(check(f"r={r} c=1e6", method="exact") for r in (2, 1000)),
        check("z=0,0", expected="not-applicable"),
        check("z=0.7237,0.6901 vertices=1,0:0,1 c=1000", expected="not-applicable"),
        control("z=0.7237,0.6901 vertices=1,0:0,1 J=1 c=1000 waive=sbar", why="Two arms, 1.063/√c apart."),
        *(control("c=20 fault=last-cycle-only", method=method) for method in setting.BOTH_METHODS),
    ],
)


@authoring.quantity("#1'(u*(#1) − u*(#2))", "#1'(u^*(#1) - u^*(#2))", precise=True)
def gap(z: Any, w: Any, arms: ArmSet) -> Any:
    return each(partial(greedy_gap, arms), z, w)


trusted = authoring.Constant(w)

pointwise = paper.claim(
    "lemma3.6.pointwise",
    "derived here, for Lemma 3.6, p. 17",
    gap(z, trusted, apply(arm_set, GIVEN)) <= 2 * J * distance(w, z) ** 2 / norm(z),
    title="The greedy arm's gap is at most quadratic in the estimate's error",
    variants={"derived": authoring.Variant("derived")},
    no_printed_form="the paper states only its mean, as Lemma 3.6",
    settings=[z, w, r, AXES, Var("J", meaning="that of SBAR", default=lambda given: arm_set(given).sbar_constant)],
    hypotheses=[setting.NONZERO, setting.DIMENSION],
    uses=[lemma3_5],
    search=ANY_PAIR,
    faults={
        "worst-arm": authoring.Fault(
            "the arm played is the worst for the estimate, and not the best", {trusted: apply(np.negative, w)}
        )
    },
    notes=["On the sphere, equality is approached as w = −εz goes to 0. At w = 0 the worst arm is charged."],
    cases=[
        check(),
        check("axes=2,1"),
        check("z=3,4 w=0,0"),
        check("z=0,0 w=1,0", expected="not-applicable"),
        control("scale=0.9"),
        control("z=3,4 w=3,3 fault=worst-arm"),
    ],
)

K = Var("K", authoring.integer(1, 1e6), "the number of cycles", 100)
end_of_cycle = apply(lambda r, K: r * K + K * (K + 1) // 2, r, K)
T = Var("T", meaning="the period at which cycle K ends", default=end_of_cycle)

cycle_sum = paper.claim(
    "cycle-sum",
    "proof of Theorem 3.1, p. 18",
    authoring.Constant(E(run.regret), "Regret(z, r K + K (K + 1)/2)") <= h3 * r * norm(z) * K + h4 * r * K / norm(z),
    title="Each cycle costs at most h3 r‖z‖ to explore and h4 r/‖z‖ to exploit",
    variants={"derived": authoring.Variant("derived", "The printed form, with h3 = 2ū and h4 = h2.")},
    no_printed_form="the paper says only that constants h3 and h4 exist",
    settings=[*AT_FIXED_Z, *setting.CONSTANTS, K, T],
    hypotheses=[
        setting.ASSUMPTION_1,
        setting.SBAR,
        setting.NONZERO,
        setting.DIMENSION,
        authoring.Hypothesis("whole-cycles", equals(T, end_of_cycle), "the horizon is the end of cycle K"),
    ],
    uses=[lemma3_6],
    proxy=True,
    faults=setting.FAULTS,
    notes=[setting.STRONGER_THAN_PRINTED, setting.ZERO_IS_TRIVIAL],
    cases=[
        check(),
        check("z=-30,-4,10 axes=2,1,1.5 b=2,0,0:1,0.8,0:1,0,1.2 noise=sign sigma=0.5"),
        check(f"z=-30,-40 {SKEWED} noise=uniform K=2000", asymptotic=True),
        *(check(f"{facing_away(2)} K=2000", method=method, asymptotic=True) for method in setting.BOTH_METHODS),
        check("r=1000 K=1e4", method="exact"),
        check("z=0,0", expected="not-applicable"),
        check("vertices=1,0:0,1", expected="not-applicable"),
        control(f"{facing_away(2)} K=2000 scale=0.8", method="exact"),
        *(control(f"{facing_away(2)} K=2000 fault=exploit-half-c", method=method) for method in setting.BOTH_METHODS),
    ],
)
