"""Theorem 2.1 and its lemmas: on the unit sphere, no policy's risk is of lower order than r√T."""

import math
from typing import Any, NoReturn

from bandit_bounds import authoring
from bandit_bounds.authoring import GIVEN, E, Var, apply, check, control, sqrt
from bandit_bounds.bandits.linear.bandit import LinearBandit
from bandit_bounds.bandits.linear.exploration import AlongAxes
from bandit_bounds.bandits.linear.policy import Pege
from bandit_bounds.bandits.linear.settings import r
from bandit_bounds.papers.pege.posterior import READS_Z, STRATEGIES, PosteriorPolicy, standard_bandit
from bandit_bounds.papers.pege.setting import DIMENSION, paper

POLICIES = tuple(name for name in STRATEGIES if name != READS_Z)
T = Var("T", authoring.integer(1), "the horizon; r² by default", lambda given: given["r"] ** 2)
strategy = authoring.Constant(
    Var("policy", authoring.choice(*POLICIES), "pege, greedy (for the posterior mean) or thompson", "pege")
)
bandit = authoring.environments(r, default=apply(standard_bandit, r))

SETTING = authoring.Hypothesis("setting", "the arms are the unit sphere, the errors are N(0, 1), and Z ~ N(0, I/r)")
LONG_HORIZON = authoring.Hypothesis("horizon", T >= r**2, "T ≥ r²")
CHEATS = {READS_Z: authoring.Fault("the policy reads z, and plays the best arm", {strategy: READS_Z})}
DIRECTIONAL_RISK = (
    "D_k = E[‖Z‖ Σ_t (U_t'S_k)² + (T/‖Z‖) ((Z − Ẑ_T)'S_k)²], where Ẑ_T is the posterior mean and S_1, ..., S_{r−1} are "
    "orthonormal and orthogonal to it. Here they are the principal axes of the arms played, least explored first."
)


def _risk(player: authoring.Expression) -> authoring.Constant:
    return authoring.Constant(E(authoring.Play(player, bandit, T).regret), "Risk(T)")


def _fastest(strategy: str, r: int) -> Pege | PosteriorPolicy:
    """The risk needs no posterior, so PEGE takes its fast path."""
    return Pege(AlongAxes((1.0,) * r)) if strategy == "pege" else PosteriorPolicy(strategy)


theorem2_1 = paper.claim(
    "thm2.1",
    "Theorem 2.1, p. 8",
    _risk(apply(_fastest, strategy, r)) >= 0.006 * r * sqrt(T),
    title="No policy's risk is of lower order than r√T",
    hypotheses=[SETTING, DIMENSION, LONG_HORIZON],
    uses=["pege.lemma2.2", "pege.lemma2.5"],
    faults=CHEATS,
    notes=[
        "It speaks of every policy, and a check tries one. It follows that some z, not every z, has this much regret.",
    ],
    cases=[
        check(),
        check("r=10 T=1e4"),
        check("policy=greedy r=2 T=4", why="The lowest risk found, and still about 100 times the bound."),
        check("policy=thompson r=3 T=9"),
        *(check(f"r={r}", method="exact") for r in (2, 3, 10, 100, 1000)),
        check("r=1000 T=30", method="exact", expected="not-applicable"),
        control(
            "r=1000 T=30 waive=horizon", method="exact", why="A period of exploring costs only E‖Z‖, which is below 1."
        ),
        control(f"fault={READS_Z}", asymptotic=True),
        control("policy=greedy r=2 T=4 scale=150", asymptotic=True),
    ],
)


def _summed_risks(player: PosteriorPolicy, bandit: LinearBandit, horizon: int) -> authoring.Sampled:
    return authoring.Sampled(player.sampler(bandit, horizon, lambda run: run.directional_risks().sum()))


def _only_measured(*_: Any) -> NoReturn:
    raise authoring.InputError(f"missing D=… ({D.meaning})")


def _measuring_D(strategy: str, given: authoring.Instance) -> PosteriorPolicy:
    if "D" in given:
        raise authoring.InputError("D= is for `bound`; a check measures it")
    return PosteriorPolicy(strategy)


player = apply(PosteriorPolicy, strategy)
summed_risks = authoring.Quantity("D", simulation=_summed_risks, exact=_only_measured)
D = Var(
    "D", authoring.real(0), "the sum of the directional risks, which a check measures", summed_risks(player, bandit, T)
)

risking = authoring.Constant(strategy)

lemma2_2 = paper.claim(
    "lemma2.2",
    "Lemma 2.2, p. 9",
    _risk(apply(_measuring_D, risking, GIVEN)) >= D / 2,
    title="The risk is at least half the sum of the directional risks",
    variants={"corrected": authoring.Variant("printed", "D is D_1 + ... + D_{r−1}.")},
    hypotheses=[SETTING, DIMENSION],
    methods={"simulation": "simulation"},
    faults={
        READS_Z: authoring.Fault(
            "the risk is that of a policy which reads z, and D that of the honest one", {risking: READS_Z}
        )
    },
    notes=[DIRECTIONAL_RISK],
    cases=[
        check(asymptotic=True),
        *(check(f"policy={policy} r=4 T=8", asymptotic=True) for policy in POLICIES),
        *(check(f"policy={policy} r=5 T=400", asymptotic=True, nightly=True) for policy in POLICIES),
        control("policy=thompson r=4 T=8 scale=2", asymptotic=True, why="The lemma without its half."),
        control(f"r=4 T=8 fault={READS_Z}", asymptotic=True),
    ],
)


@authoring.quantity("P(#2 ≤ ‖Z‖ ≤ #3)", r"\Pr(#2 \le \|Z\| \le #3)", precise=True)
def shell_probability(r: int, theta: Any, beta: Any) -> Any:
    import mpmath

    # r‖Z‖² is χ² with r degrees of freedom.
    inner, outer = (mpmath.gammainc(r / 2, 0, r * x**2 / 2, regularized=True) for x in (theta, max(theta, beta)))
    return outer - inner


theta, beta = Var("theta", "[0, 1e6]", "the inner radius"), Var("beta", "[1e-6, 1e12]", "the outer radius")

lemma2_4 = paper.claim(
    "lemma2.4",
    "Lemma 2.4, p. 11",
    shell_probability(r, theta, beta) >= 1 - 4 * theta**2 - 1 / beta**2,
    title="The parameter's norm is seldom very small or very large",
    settings=[r.but(domain=authoring.integer(1, 1000))],
    hypotheses=[SETTING, DIMENSION, authoring.Hypothesis("radius", theta <= 1 / 2)],
    trivial=0,
    cases=[
        check(),
        check("r=3", nightly=True),
        *(check(f"r={r} theta=0.1 beta=100", method="exact") for r in (2, 3, 1000)),
        check("theta=0.5 beta=2", expected="vacuous"),
        check("r=1 theta=0.1 beta=100", expected="not-applicable"),
        control("r=1 theta=0.1 beta=100 waive=dimension", method="exact"),
        control("r=1 beta=1e3 waive=dimension"),
    ],
)


def _directional_risk(player: PosteriorPolicy, bandit: LinearBandit, horizon: int, k: int) -> authoring.Sampled:
    """Monte Carlo of one directional risk."""
    if k >= bandit.prior.r:
        raise authoring.InputError(f"k={k}, but there are only r − 1 = {bandit.prior.r - 1} directions")
    return authoring.Sampled(
        player.sampler(bandit, horizon, lambda run: run.directional_risks()[k - 1]), limits=(0, math.inf)
    )


directional_risk = authoring.Quantity("D_k", simulation=_directional_risk)
k = Var("k", authoring.integer(1), "the direction, from 1 to r − 1", 1)

lemma2_5 = paper.claim(
    "lemma2.5",
    "Lemma 2.5, p. 11",
    directional_risk(player, bandit, T, k) >= 0.027 * sqrt(T),
    title="Each directional risk is of order at least √T",
    hypotheses=[SETTING, DIMENSION, LONG_HORIZON],
    uses=[lemma2_4],
    faults=CHEATS,
    notes=[DIRECTIONAL_RISK],
    cases=[
        check(),
        check("r=3 k=2"),
        check("policy=greedy r=3"),
        check("policy=thompson r=3"),
        *(check(f"policy={policy} r=5 T=400", asymptotic=True, nightly=True) for policy in POLICIES),
        check("r=3 T=8", expected="not-applicable"),
        control(f"fault={READS_Z}", asymptotic=True),
    ],
)
