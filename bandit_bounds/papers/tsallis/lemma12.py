"""Lemma 12: the penalty of any unbiased estimator, checked with the estimator ℓ̂ = ℓ."""

from bandit_bounds import authoring
from bandit_bounds.authoring import check, control, log, maximum
from bandit_bounds.papers.tsallis import penalty_settings as settings
from bandit_bounds.papers.tsallis.penalty_settings import K, T, of_path, path, penalty, x
from bandit_bounds.papers.tsallis.rising_rates import HALF_BY_DEFAULT as alpha
from bandit_bounds.papers.tsallis.sources import paper

DEFINITIONS = (
    "P_T = E[Σ_t (Φ_t(−L̂_{t−1}) − Φ_t(−L̂_t) − ℓ_{t,i*_T})], d_1 = 1/η_1 and d_t = 1/η_t − 1/η_{t−1}. "
    "The checks take ℓ̂ = ℓ, so nothing is random."
)
AMENDED = "For any positive rates, with R = Σ_{t=2..T} (t−1) (η_t/η_{t−1} − 1)⁺. Theorem 3's η_1 = 0 is read as η_2."
NEARLY_TIGHT = "losses=0,1,1,1 eta=0.01 T=1e5"
LATE_RISE = "losses=0,1 eta=0.01,10 rounds=9,1"

unbiased = authoring.Hypothesis("unbiased", "the estimates are unbiased given the past")
monotone = authoring.Hypothesis(
    "monotone",
    authoring.apply(settings.never_rises, authoring.GIVEN),
    "the rate never rises (`bandit-bounds check tsallis.rates rate=… alpha=…` names the rounds in which a "
    "theorem's rate does; --variant derived allows rises)",
)
non_negative = authoring.Hypothesis("non-negative", "the estimates are not negative, as under importance weighting")

eta_T, R, d, p, xi_i = map(of_path, ("eta_T", "R", "d", "p", "xi_i"))
paths = settings.open_settings(falling=monotone.is_assumed, losses=(0, 1), longest_phase=1e6)

arms_factor = authoring.with_limit((K ** (1 - alpha) - 1) / (1 - alpha), 1 - alpha, log(K))
horizon_factor = authoring.with_limit((1 - T**-alpha) / alpha, alpha, log(T))
remainder = authoring.Constant(1)

part1 = paper.claim(
    "lemma12.part1",
    "Lemma 12, part 1, p. 20",
    penalty(path) <= arms_factor * horizon_factor / eta_T + remainder,
    title="The penalty of the symmetric regulariser",
    variants={
        "corrected": authoring.Variant("printed"),
        "derived": authoring.Variant(
            "derived", AMENDED, {remainder: remainder.content + R}, assumes=[non_negative], drops=[monotone]
        ),
    },
    settings=[*settings.PHASES, settings.RATE],
    hypotheses=[unbiased, monotone, authoring.Hypothesis("symmetric", "every ξ_i = 1")],
    uses=["tsallis.lemma20"],
    search=paths,
    trivial=settings.LARGEST_PENALTY,
    notes=[DEFINITIONS],
    cases=[
        check(NEARLY_TIGHT, why="One arm is always best, and the penalty nears the whole range of Ψ/η."),
        control(f"{NEARLY_TIGHT} scale=0.9"),
        check("alpha=0.5"),
        check(nightly=True),
        control("alpha=0.5 scale=0.9"),
        check(LATE_RISE, expected="not-applicable"),
        control(f"{LATE_RISE} waive=monotone", why="A last large rate shrinks the bound after the penalty is paid."),
        check("losses=0,1 eta=0.01,0.02 rounds=100,1e4", variant="derived"),
        check("rate=rising alpha=1", variant="derived"),
        control("rate=rising alpha=1 scale=0.9", variant="derived"),
        check("alpha=0.25", variant="derived"),
        check(variant="derived", nightly=True),
        check("rate=tsallis-rv losses=0,1,1 T=40"),
        check("rate=tsallis-alpha", expected="not-applicable", why="η_2 > η_1 = 0."),
        check("rate=tsallis-alpha alpha=0.25 K=2", variant="derived"),
        check("rate=rising K=6", variant="derived", nightly=True),
    ],
)


def shape(p: authoring.Expression) -> authoring.Expression:
    """The paper's (p^α − α p)/(1−α), in a form that keeps its digits near α = 1."""
    return p**alpha * authoring.with_limit((1 - p ** (1 - alpha)) / (1 - alpha), 1 - alpha, -log(p)) + p


# The vectors d, p and xi_i have an entry for each pair of a round t and an arm i ≠ i*_T.
PAIRS = "t, i≠i*_T"
total = authoring.Constant(authoring.sum_over(lambda d_t, p, xi_i: d_t * shape(p) / xi_i, d, p, xi_i, index=PAIRS))
amended_total = authoring.sum_over(lambda d_t, p, xi_i: maximum(d_t, 0) * shape(p) / xi_i, d, p, xi_i, index=PAIRS)
horizon_factor = authoring.with_limit((1 - T ** -(alpha * x)) / alpha, alpha, log(T**x))
remainder = authoring.Constant(T ** (1 - x))

part2 = paper.claim(
    "lemma12.part2",
    "Lemma 12, part 2, pp. 20-21",
    penalty(path) <= horizon_factor * total + remainder,
    title="The penalty in terms of the probabilities of the suboptimal arms",
    variants={
        "corrected": authoring.Variant("printed"),
        "derived": authoring.Variant(
            "derived",
            AMENDED,
            {total: amended_total, remainder: remainder.content + R},
            assumes=[non_negative],
            drops=[monotone],
        ),
    },
    settings=[*settings.PHASES, settings.RATE, settings.XI],
    hypotheses=[unbiased, monotone],
    uses=["tsallis.lemma20"],
    search=paths,
    trivial=settings.LARGEST_PENALTY,
    notes=[
        DEFINITIONS,
        "p_{t,i} = E[w_{t,i}]. Theorem 1 uses x = ∞, and Theorem 4 uses x = 1.",
        "Theorem 1 (p. 22) leaves out the arm i* of gap 0 in place of i*_T. At x = ∞ with every ξ_i = 1 any one arm "
        "may be left out, as Ψ has one value at every vertex.",
    ],
    cases=[
        check(f"{NEARLY_TIGHT} x=inf"),
        check("alpha=0.5"),
        check(nightly=True),
        control("alpha=0.5 scale=0.9"),
        control("alpha=0.5 waive=monotone", why="A rise makes d_t negative."),
        check("rate=rising alpha=1", variant="derived"),
        control("rate=rising alpha=1 scale=0.9", variant="derived"),
        check("alpha=0.25", variant="derived"),
        check(variant="derived", nightly=True),
        check("rate=tsallis-gap-tuned alpha=0.65 losses=0,1"),
        check("rate=tsallis-gap-tuned alpha=0.64", expected="not-applicable", why="η_4 > η_3."),
        check("rate=tsallis-gap-tuned alpha=0.1 K=2 x=1", variant="derived"),
        check("rate=rising K=6", variant="derived", nightly=True),
    ],
)
