"""The steps in the proof of (8.8): additivity, Cauchy–Schwarz, and the budget of information."""

import math
from operator import getitem

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import GIVEN, Floats, Var, apply, check, control, equals, sum_over
from bandit_bounds.bandits.finite.information import TINY
from bandit_bounds.bandits.finite.model import FiniteModel
from bandit_bounds.bandits.finite.policies import POLICIES, PosteriorPolicy
from bandit_bounds.bandits.finite.recursion import Periods, exact_periods, reachable_states
from bandit_bounds.papers.russo import setting
from bandit_bounds.papers.russo.examples import model, models
from bandit_bounds.papers.russo.recursions import REGRET_NOTATION
from bandit_bounds.papers.russo.regret import FAULTS, root_bound
from bandit_bounds.papers.russo.sequences import sequences_of, sized, summarised_ratios, within_the_hypotheses
from bandit_bounds.papers.russo.setting import H, T, entropy, paper, refusing, rule

MAX_LISTED_PERIODS = 20
MAX_LISTED_ENTRIES = 4e6
"""The most histories × parameters."""
SHORT_PLAY = (*models("scattered"), T.but(default=5), setting.POLICY)
OTHER_POLICIES = ("greedy", "uniform", "ids")
periods = apply(exact_periods, model, rule, T)


@authoring.quantity(*REGRET_NOTATION)
def regret_by_histories(model: FiniteModel, rule: PosteriorPolicy, horizon: int) -> float:
    """Every history on its own, against the recursion that merges them."""
    # Σ P(θ, h) Σ_t (μ(x*, θ) − μ(x_t, θ)) over the parameters θ and the histories h of this length.
    weights, charges = model.prior[None, :], np.zeros((1, model.n_parameters))
    for _ in range(horizon):
        if horizon > MAX_LISTED_PERIODS or len(weights) * model.outcomes.size > MAX_LISTED_ENTRIES:
            raise authoring.InputError(f"T={horizon} is too large to list every history of this model; lower T")
        actions = rule(model, weights / weights.sum(axis=1, keepdims=True))
        extended = np.einsum("hp,hx,pxy->hxyp", weights, actions, model.outcomes)
        history, x, y = np.nonzero(extended.any(axis=3))
        weights, charges = extended[history, x, y], charges[history] + model.gaps.T[x]
    return float((weights * charges).sum())


delta = Var("delta", authoring.reals(), "each period's expected regret", apply(getattr, periods, "regrets"))
listed_rule, listed_periods = authoring.Constant(rule), authoring.Constant(T)

additivity = paper.claim(
    "additivity",
    "proof of (8.8), p. 76",
    equals(
        regret_by_histories(
            refusing(delta, "is computed from the model; leave it out", model), listed_rule, listed_periods
        ),
        sum_over(lambda delta_t: delta_t, delta, index="t"),
    ),
    title="The Bayesian regret is the sum of each period's expected regret",
    settings=SHORT_PLAY,
    faults={
        "short": authoring.Fault("the left side leaves out the last period", {listed_periods: T - 1}),
        "explores": authoring.Fault(
            "the left side is that of Thompson Sampling with uniform play one period in ten",
            {listed_rule: POLICIES["exploring-thompson"]},
        ),
    },
    cases=[
        check(),
        *(check(f"K=3 policy={policy}") for policy in OTHER_POLICIES),
        check("example=known-arm T=8"),
        check("example=bits T=3 policy=most-informative"),
        control("fault=short"),
        control("fault=explores"),
        control("scale=1.0000000001"),
    ],
)

sequences = apply(sequences_of, GIVEN)
regrets, information = apply(getitem, sequences, 0), apply(getitem, sequences, 1)
largest, mean = (apply(summarised_ratios, summary, regrets, information) for summary in (np.max, np.mean))
spent = sum_over(lambda I_t: I_t, information, index="t")
Gamma = Var("Gamma", sized(authoring.real(0)), "a limit on every δ_t²/I_t", largest)
Gamma_mean = Var("Gamma_mean", authoring.real(0), "the mean of δ_t²/I_t", mean)
budget = Var("H", sized(authoring.real(0)), "a limit on Σ I_t", spent)
ratio = authoring.Constant(Gamma)
summed = refusing(Gamma_mean, "is computed from the sequences; leave it out", regrets)
_EVEN = "delta=0.5x8 information=0.125x8"
_UNEVEN = "delta=1,0.5,-0.25 information=1,0.5,0.5"

cauchy_schwarz = paper.claim(
    "cauchy-schwarz",
    "proof of (8.8), p. 76",
    sum_over(lambda delta_t: delta_t, summed, index="t") <= root_bound(ratio, budget),
    title="A limit on each ratio and a budget of information bound the summed regret",
    variants={
        "corrected": authoring.Variant("printed"),
        "derived": authoring.Variant(
            "derived", "The mean of the Γ_t serves as well as their max.", {ratio: Gamma_mean}
        ),
    },
    settings=[
        *models(),
        setting.POLICY,
        Var("delta", sized(authoring.reals()), "each period's regret δ_t, of either sign"),
        Var("information", sized(authoring.reals(0)), "each period's information I_t"),
        Var("T", authoring.integer(1), "the horizon", lambda given: len(given["delta"]) if "delta" in given else 5),
    ],
    hypotheses=[
        authoring.Hypothesis(
            "ratio", largest <= Gamma * (1 + authoring.ROUNDING / 2), "δ_t² ≤ Γ̄ I_t in every period t ≤ T"
        ),
        authoring.Hypothesis("budget", spent <= budget * (1 + authoring.ROUNDING / 2), "Σ I_t ≤ H"),
    ],
    reports=[Gamma, Gamma_mean, budget],
    trivial=apply(lambda information: math.inf if information.any() else 0.0, information),
    search=within_the_hypotheses,
    argument=authoring.Argument(
        made_for=sum_over(lambda delta_t: delta_t, summed, index="t")
        <= authoring.with_limit(authoring.sqrt(Gamma * budget * T), 1 / Gamma, math.inf),
        region="every T, and all sequences that meet the hypotheses",
        hand_steps=["the hypotheses give δ_t ≤ √Γ̄ √I_t and Σ I_t ≤ H. Below, x_t stands for I_t."],
        obligations=[
            authoring.read_claim(r"\sum_{t=1}^T \sqrt{x_t} \le \sqrt{T \sum_{t=1}^T x_t}", ["x_t >= 0", "T in N"])
        ],
        probes=[_EVEN],
        scales=(1, math.inf),
    ),
    methods={"automatic": "search", "exact": "exact", "proof": "proof"},
    notes=[
        "The page prints Σ_t δ_t ≤ √(Γ̄ T Σ_t I_t), by Jensen's inequality, and then puts H for the sum. "
        "Its δ_t are regrets, and so not negative; the step holds for either sign.",
    ],
    cases=[
        check(),
        check(variant="derived"),
        check(method="proof", nightly=True),
        control("scale=0.9", method="proof", nightly=True),
        check(_EVEN, why="Equality."),
        check(_UNEVEN),
        check(_UNEVEN, variant="derived"),
        check("example=scattered T=20", method="exact"),
        check("example=scattered T=20", method="exact", variant="derived"),
        check("delta=1,1 information=1,0", expected="vacuous", why="Regret with no information has no finite ratio."),
        control("scale=0.9"),
        control("scale=0.9", variant="derived"),
        control(f"{_EVEN} scale=0.999999999", method="exact"),
        control(f"{_EVEN} Gamma=1.99 waive=ratio"),
        control(f"{_EVEN} H=0.99 waive=budget"),
    ],
)


@authoring.quantity("Σ_t I_t", r"\sum_t I_t")
def information_about_the_arm(periods: Periods) -> authoring.Computed:
    """Each I_t by a recursion over tables of counts."""
    return authoring.Computed(
        math.fsum(periods.information), notes=() if periods.information.any() else (setting.NO_INFORMATION,)
    )


@authoring.quantity("Σ_t I_t(θ)", r"\sum_t I_t(\theta)")
def information_about_theta(model: FiniteModel, rule: PosteriorPolicy, horizon: int) -> float:
    def entropies(masses: Floats) -> Floats:
        return -(masses * np.log(np.maximum(masses, TINY))).sum(axis=-1)

    def gains(posteriors: Floats) -> Floats:
        return entropies(np.tensordot(posteriors, model.outcomes, 1)) - posteriors @ entropies(model.outcomes)

    states = reachable_states(model, rule, horizon)
    return math.fsum((masses * actions * gains(posteriors)).sum() for masses, posteriors, actions in states)


@authoring.quantity("E H(x* | h_T)", r"\mathbb{E}\,H(x^* \mid h_T)")
def entropy_left(periods: Periods) -> authoring.Computed:
    # The entropy of a nearly certain x* is known to a few units in the last place of 1, not of itself.
    return authoring.Computed(periods.final_entropy, tolerance=authoring.ROUNDING)


gained = authoring.Constant(information_about_the_arm(periods))
MISMEASURED = {
    "theta": authoring.Fault(
        "I_t is the information about θ, in place of x*", {gained: information_about_theta(model, rule, T)}
    ),
    "bits": authoring.Fault(FAULTS["bits"].description, {gained: gained.content / math.log(2)}),
}
_IDENTITY = authoring.Variant("printed", "The chain rule of mutual information.")

chain_rule = paper.claim(
    "entropy-budget.identity",
    "p. 76, after Russo and Van Roy 2016, proof of Proposition 1, p. 13",
    equals(gained + entropy_left(periods), H),
    title="The information gained and the entropy that is left add up to the entropy of the optimal arm",
    text=setting.ANALYSIS,
    variants={"derived": _IDENTITY, "printed": _IDENTITY},
    settings=SHORT_PLAY,
    hypotheses=[
        authoring.Hypothesis(
            "entropy",
            abs(H - entropy) <= entropy * authoring.ROUNDING / 2,
            "H is the entropy of the optimal arm, in nats",
        )
    ],
    faults=MISMEASURED,
    cases=[
        check(),
        *(check(f"K=3 T=8 policy={policy}") for policy in OTHER_POLICIES),
        check("example=known-arm T=100"),
        check("example=rare-switch"),
        control("fault=theta"),
        control("fault=bits"),
        control("scale=1.0000000001"),
    ],
)


def _most_information(model: FiniteModel, horizon: int, information: float) -> float:
    return horizon * math.log(model.n_outcomes) if information else 0.0


_SPENT = "example=one-good-arm K=8 epsilon=1 T=7"

entropy_budget = paper.claim(
    "entropy-budget",
    "proof of (8.8), p. 76",
    gained <= H,
    title="The information gained about the optimal arm is at most its entropy",
    settings=SHORT_PLAY,
    hypotheses=[setting.LIMITS_ENTROPY],
    trivial=apply(_most_information, model, T, gained),
    uses=[chain_rule],
    faults=MISMEASURED,
    notes=["The budget holds in the mean. Along one history, the sum of I(h) can pass H."],
    cases=[
        check(),
        check(_SPENT, why="Equality: after K − 1 looks x* is known."),
        check("example=bits policy=most-informative", why="Equality."),
        check("example=one-good-arm T=100 policy=ids"),
        check("example=rare-switch T=1"),
        check("example=known-arm policy=greedy", expected="vacuous"),
        control("example=rare-switch T=1 fault=theta"),
        control(f"{_SPENT} fault=bits"),
        control(f"{_SPENT} scale=0.9"),
    ],
)
