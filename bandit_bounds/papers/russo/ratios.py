"""Limits on Thompson Sampling's information ratio that hold before any model is solved."""

from functools import partial

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import Var, apply, check, control
from bandit_bounds.bandits.finite.information import LAW_TIE
from bandit_bounds.bandits.finite.model import MEAN_TIE, FiniteModel
from bandit_bounds.papers.russo import setting
from bandit_bounds.papers.russo.examples import K, model, models
from bandit_bounds.papers.russo.posteriors import PERIODS, Reachable, posterior, priors, ratio_at
from bandit_bounds.papers.russo.setting import L, faulty_thompson, paper, rule

SMALL_LEAD = 0.02
"""The limits are approached as the arms grow alike."""
AT_EVERY_HISTORY = (
    "Γ(h) = δ(h)²/I(h) is the ratio at one history h. A limit on it at every history is a limit on Γ_t, "
    "by Cauchy–Schwarz. Regret with no information is an infinite ratio, and so a violation."
)

ratio = authoring.Quantity("Γ(h)", r"\Gamma(h)", precise=True, exact=ratio_at)(model, rule, posterior)
reachable = apply(Reachable, model, rule, PERIODS)
reward_span = apply(getattr, model, "reward_span")

THOMPSON = authoring.Hypothesis(
    "policy",
    apply(setting.RATIO_LIMITED.__contains__, setting.POLICY),
    "the policy is Thompson Sampling, with ties broken as for x*, or information-directed sampling",
)
RANGE = authoring.Hypothesis(
    "range", reward_span <= L * (1 + authoring.ROUNDING), "the realised rewards lie in one interval of length L"
)
THOMPSON_FAULTS = {
    "explores": faulty_thompson("Thompson Sampling plays uniformly one period in ten", "exploring-thompson"),
    "other-ties": faulty_thompson(
        "Thompson Sampling breaks ties toward the last arm, and x* toward the first", "last-tie-thompson"
    ),
}
proposition = partial(
    paper.claim,
    text=setting.ANALYSIS,
    every=reachable,
    search=priors,
    faults=THOMPSON_FAULTS,
    notes=[
        AT_EVERY_HISTORY,
        "The proposition is printed for Thompson Sampling and L = 1 (Assumption 1, p. 7). The factor L² follows by "
        "rescaling the rewards, and information-directed sampling inherits the limit by russo.ids.",
    ],
)

limit = authoring.Constant(setting.THOMPSON_LIMIT)

arms = proposition(
    "ratio.arms",
    "after Russo and Van Roy 2016, Proposition 3, p. 16",
    ratio <= limit,
    title="Thompson Sampling's information ratio is at most half the number of arms",
    variants={
        "corrected": authoring.Variant("printed"),
        "derived": authoring.Variant("derived", "Sharp for every K.", {limit: (K - 1) * L**2 / 2}),
    },
    settings=[*models("one-good-arm", SMALL_LEAD), PERIODS, setting.POLICY],
    hypotheses=[THOMPSON, RANGE],
    cases=[
        check(),
        check("K=10"),
        check("example=scattered K=3 T=8"),
        check("example=scattered K=3 T=8 policy=ids"),
        check("example=known-arm T=50"),
        check("example=tied-arms", expected="vacuous", why="x* is known from the start."),
        check("payoffs=-1,2", expected="not-applicable", why="The means are in [0, 1], but the rewards are not."),
        check("payoffs=-1,2 L=3", variant="derived"),
        *(check(f"K={K} epsilon=0.01", variant="derived", why="Tight.") for K in (2, 3, 5, 10)),
        check("epsilon=1e-8", variant="derived", why="A difference of entropies would have no digits left."),
        check("K=3", variant="derived", method="search"),
        check("example=scattered K=3", variant="derived", method="search"),
        check("example=scattered K=3 T=16", variant="derived"),
        check("example=scattered K=12", variant="derived", method="search", nightly=True),
        control("epsilon=0.01 payoffs=-1,2 waive=range"),
        control("epsilon=0.4 T=12 fault=explores"),
        control("example=tied-arms fault=other-ties"),
        control("example=known-arm policy=greedy waive=policy", why="Greedy play loses 1/16 and learns nothing."),
        control("K=20 T=1 scale=0.9"),
        control("K=3 scale=0.999", variant="derived"),
        control("K=3 scale=0.9", variant="derived", method="search"),
    ],
)


def _rank(model: FiniteModel) -> int:
    """Vectors with μ(x, θ) = x'θ exist in R^d exactly when the table of means has rank d or less."""
    noise = MEAN_TIE * np.linalg.norm(model.outcomes @ abs(model.rewards))
    return max(1, int(np.linalg.matrix_rank(model.outcomes @ model.rewards, tol=noise)))


rank = apply(_rank, model)
d = Var("d", authoring.integer(1), "the dimension; by default the least that fits the model", rank)

linear = proposition(
    "ratio.linear",
    "after Russo and Van Roy 2016, Proposition 5, p. 18",
    ratio <= d * L**2 / 2,
    title="With linear rewards, Thompson Sampling's information ratio is at most half the dimension",
    settings=[*models("signed-axes", SMALL_LEAD), PERIODS, setting.POLICY],
    hypotheses=[THOMPSON, RANGE, authoring.Hypothesis("linear", rank <= d, "μ(x, θ) = x'θ for vectors in R^d")],
    cases=[
        check(),
        *(check(f"d={d}", why="Tight.") for d in (1, 3, 5)),
        check("epsilon=0.9 T=8"),
        check("epsilon=0.9 T=8 policy=ids"),
        check("K=6 d=2", expected="not-applicable"),
        check("d=3", method="search"),
        control("K=6 d=2 waive=linear", why="The limit (d − 1)/2 fails: unlike the arms, no dimension can be spared."),
        control("scale=0.999"),
        control("d=1 epsilon=0.4 T=12 fault=explores"),
        control("d=3 scale=0.9", method="search"),
    ],
)


def _has_one_signal(model: FiniteModel) -> bool:
    """Whether the arms' outcomes are the same signal under different names, and so have the same likelihoods."""
    by_arm = model.outcomes.transpose(1, 2, 0)
    ordered = np.array([likelihoods[np.lexsort(likelihoods.round(12).T)] for likelihoods in by_arm])
    return bool(np.allclose(ordered, ordered[0], rtol=LAW_TIE, atol=0))


full_information = proposition(
    "ratio.full-information",
    "p. 77, after Russo and Van Roy 2016, Proposition 4, p. 17",
    ratio <= L**2 / 2,
    title="With full information, Thompson Sampling's information ratio is at most 1/2",
    settings=[*models("shared-signal", SMALL_LEAD), PERIODS, setting.POLICY],
    hypotheses=[
        THOMPSON,
        RANGE,
        authoring.Hypothesis(
            "signal",
            apply(_has_one_signal, model),
            "every arm reveals the same signal, of which its reward is a function",
        ),
    ],
    cases=[
        check(why="Tight."),
        check("epsilon=0.4 T=50"),
        check("K=4 epsilon=0.5 T=6"),
        check("K=4 epsilon=0.5 T=6 policy=ids"),
        check("example=one-good-arm K=3", expected="not-applicable"),
        check(method="search"),
        check("K=4 epsilon=0.5", method="search"),
        control("example=one-good-arm K=3 epsilon=0.01 waive=signal"),
        control("scale=0.999"),
        control("epsilon=0.4 T=12 fault=explores"),
        control("scale=0.9", method="search"),
    ],
)
