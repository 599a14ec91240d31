"""(8.8): the information ratio and the entropy of the optimal action bound the Bayesian regret."""

import math

from bandit_bounds import authoring
from bandit_bounds.authoring import GIVEN, Var, apply, check, control, sqrt
from bandit_bounds.bandits.finite.recursion import exact_periods
from bandit_bounds.papers.russo import recursions, setting
from bandit_bounds.papers.russo.examples import model, models
from bandit_bounds.papers.russo.setting import H, T, faulty_thompson, paper, policy, refusing, rule


def root_bound(ratio: authoring.Expression, budget: authoring.Expression) -> authoring.Expression:
    """√(Γ̄ H T). An infinite ratio bounds nothing, even when H = 0."""
    return authoring.with_limit(sqrt(ratio * budget * T), 1 / ratio, math.inf)


last_period = Var("last_period", meaning="the horizon of the one recursion that serves a whole curve", default=T)
unit, uninformed = authoring.Constant(1), authoring.Constant(math.inf)
ratios = apply(recursions.Ratios, policy, model, last_period, setting.POLICY, unit, uninformed)
FAULTS = {
    "bits": authoring.Fault("I_t is measured in bits, and H in nats", {unit: math.log(2)}),
    "skips": authoring.Fault("a period with I_t = 0 is left out of the largest ratio", {uninformed: 0}),
}

_ONE_LOOK = "example=one-good-arm epsilon=1 T=1"
_BITS = "example=bits policy=most-informative T=5"
_NEVER_LEARNS = "example=known-arm policy=greedy T=16"
_NO_INFORMATION = (
    "The page takes Γ̄ = max Γ_t, and leaves unsaid what Γ_t is when I_t = 0. Here 0/0 = 0 and a/0 = ∞, "
    "and an infinite Γ̄ is vacuous."
)

chosen_limit = authoring.Constant(recursions.ratio_limit(ratios, T))
Gamma = Var("Gamma", authoring.real(0), "a limit on the information ratio of every period", chosen_limit)

bound = paper.claim(
    "bound",
    "(8.8), p. 76",
    recursions.regret(policy, model, T) <= root_bound(Gamma, H),
    title="The information ratio bounds the Bayesian regret of any policy",
    settings=[*models(), T, setting.POLICY, Gamma, H],
    hypotheses=[
        authoring.Hypothesis(
            "ratio", apply(recursions.limits_every_ratio, GIVEN, ratios), "δ_t² ≤ Γ̄ I_t in every period t ≤ T"
        ),
        setting.LIMITS_ENTROPY,
    ],
    reports=[Gamma, H],
    uses=["russo.additivity", "russo.cauchy-schwarz", "russo.entropy-budget"],
    faults={
        "explores": faulty_thompson(
            "Thompson Sampling plays uniformly one period in ten, and is still held to its own ratio K L²/2",
            "exploring-thompson",
            {chosen_limit: recursions.a_priori_ratio(ratios, T)},
        ),
        **FAULTS,
    },
    notes=[
        "δ_t is period t's expected regret and I_t its information about the optimal arm, each averaged over "
        "histories before the ratio Γ_t = δ_t²/I_t is formed, as in (8.7) and its footnote, p. 75.",
        _NO_INFORMATION,
        "Any larger Γ̄ serves too, so Gamma= may be any number with δ_t² ≤ Γ̄ I_t in every period.",
    ],
    cases=[
        check(_ONE_LOOK, method="exact", why="Equality: one look settles which of two arms pays."),
        check(f"{_ONE_LOOK} policy=greedy", method="exact", why="Equality."),
        check(f"{_ONE_LOOK} policy=uniform", method="exact", why="Equality."),
        check(_BITS, method="exact", why="Equality at any T: each period buys one of T bits at a regret of 1."),
        check("example=one-good-arm K=8 epsilon=1 T=7", method="exact", why="The information adds up to H exactly."),
        check("example=one-good-arm T=100", method="exact"),
        check("example=one-good-arm T=100 policy=greedy", method="exact"),
        check("example=one-good-arm T=10 policy=uniform", method="exact"),
        check("example=one-good-arm K=3 T=12 Gamma=1.5", method="exact"),
        check("example=known-arm T=100", method="exact"),
        check("example=known-arm T=50 policy=ids", method="exact"),
        check("example=scattered K=3 T=15 policy=ids Gamma=1.5", method="exact"),
        check("example=one-good-arm epsilon=0.8 T=30 policy=ids", method="simulation", nightly=True),
        check(
            "example=known-arm T=100 policy=greedy",
            method="exact",
            expected="vacuous",
            why="Greedy play stays on the known arm: it loses 1/16 a period and learns nothing, so Γ̄ = ∞.",
        ),
        check("example=one-good-arm T=20 Gamma=0.25", method="exact", expected="not-applicable"),
        check("example=one-good-arm T=1e4", method="simulation"),
        check("example=one-good-arm K=10 epsilon=0.2 T=1000", method="simulation"),
        check("example=one-good-arm T=1e4 policy=greedy", method="simulation"),
        check("example=one-good-arm epsilon=0.1 T=150 policy=uniform", method="simulation"),
        check("example=one-good-arm K=3 T=10"),
        check("example=one-good-arm K=3 T=1000"),
        check("example=one-good-arm T=1000", method="exact", nightly=True),
        check("example=one-good-arm K=50 epsilon=0.1 T=1e4", method="simulation", nightly=True),
        check("example=one-good-arm T=1e6", method="simulation", nightly=True, budget=2**15),
        control(f"{_ONE_LOOK} scale=0.999999", method="exact"),
        control(f"{_BITS} fault=bits", method="exact"),
        control("example=known-arm T=100 policy=greedy fault=skips", method="exact"),
        control("example=one-good-arm epsilon=1 T=400 fault=explores", method="exact"),
        control(f"{_ONE_LOOK} Gamma=0.36 waive=ratio", method="exact"),
        control("example=one-good-arm T=1e4 fault=explores", method="simulation"),
        control("example=known-arm T=100 policy=greedy fault=skips", method="simulation"),
        control("example=one-good-arm K=3 T=1e4 fault=explores"),
    ],
)

Gamma = Var(
    "Gamma", authoring.real(0), "the largest information ratio of any period", recursions.largest_ratio(ratios, T)
)
exact_regret = authoring.Quantity(*recursions.REGRET_NOTATION, exact=recursions.regret.way("exact"))
_COMPUTED = "is the largest Γ_t here, and is computed; russo.bound takes a Gamma of your own"
INFORMED = authoring.Hypothesis(
    "information",
    apply(lambda periods: periods.information.all(), apply(exact_periods, model, rule, last_period)),
    "I_t > 0 in every period, so that each ratio is defined",
)

paper.claim(
    "max-ratio",
    "(8.8), p. 76",
    exact_regret(policy, refusing(Gamma, _COMPUTED, model), T) <= root_bound(Gamma, H),
    title="The bound with Γ̄ taken literally, as the largest information ratio of any period",
    variants={
        "corrected": authoring.Variant("printed"),
        "printed": authoring.Variant("printed", assumes=[INFORMED]),
    },
    settings=[*models("known-arm"), T.but(default=16), setting.POLICY, Gamma, H],
    hypotheses=[setting.LIMITS_ENTROPY],
    reports=[Gamma, H],
    uses=[bound],
    faults={
        **FAULTS,
        "skips": authoring.Fault(
            "a/0 is 0, or periods with no information are skipped. Page 76 takes the largest ratio over every "
            "period from 1 to T, and proposes neither",
            {uninformed: 0},
            is_misreading=True,
        ),
    },
    notes=[_NO_INFORMATION, "The variant named printed takes no convention, and asks that every I_t be positive."],
    cases=[
        check(),
        check(variant="printed"),
        check("policy=ids"),
        check(_BITS, why="Equality."),
        check("example=one-good-arm epsilon=1 T=4", why="After the first period δ_t = I_t = 0, which counts as 0."),
        check(_NEVER_LEARNS, expected="vacuous"),
        check(_NEVER_LEARNS, variant="printed", expected="not-applicable"),
        control(f"{_NEVER_LEARNS} fault=skips", why="Greedy play loses T/16, against a bound of 0."),
        control(f"{_BITS} fault=bits"),
        control(f"{_BITS} scale=0.9"),
    ],
)
