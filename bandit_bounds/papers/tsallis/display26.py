"""Display 26: the total stability under Theorem 4's tuning, added up from Lemma 11 against the worst adversary."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import GAPS, T, Var, check, control, log, minimum
from bandit_bounds.bandits.algorithms import ALPHA as alpha
from bandit_bounds.bandits.tsallis.rates import GapTunedRate, Rate, gap_tuned_xi
from bandit_bounds.papers.tsallis import lemma11
from bandit_bounds.papers.tsallis.ledgers import worst_over_p
from bandit_bounds.papers.tsallis.policies import faults_of_rate
from bandit_bounds.papers.tsallis.sources import paper

BLOCK_GROWTH = 1.001
"""Rounds are added in blocks that end at most this factor after they start, so the first thousand go one by one."""
MAX_UNLIKE_GAPS = 1000
SMALLEST_GAP = 1e-100

TUNING_GAPS = GAPS.but(default=(0.0, 1.0))
rate = authoring.Constant(authoring.apply(GapTunedRate, alpha))

_ratio = authoring.quotient(16, authoring.smallest_gap(GAPS) ** 2)
T_0 = _ratio * log(_ratio) ** 2
"""The round after which η_t ξ_i ≤ Δ_i/4 (p. 44)."""
last_early_round = authoring.apply(lambda *ends: int(min(ends)), T_0, T)

# In Lemma 11 an arm adds a p^(1−α) in case 1, and a p^(1−α) + b p in case 4. At p = 1 the terms are a and b.
gap, best_xi = Var("gap"), Var("best_xi")
a_early = authoring.summand(authoring.branches(lemma11.case1.at())[0]).at(p_i=1)
a_late, b_late = authoring.terms(authoring.summand(lemma11.case4.at(xi=authoring.repeated(best_xi, 1), j=1)).at(p_i=1))

# What an arm adds in one round, less Δ p/2, at its worst p. Case 4 leaves out the best arm.
BEST_ARM_IN_CASE_1 = a_early.at(xi_i=best_xi)
ARM_IN_CASE_1 = authoring.apply(worst_over_p, a_early, 1 - alpha, gap / 2)
ARM_IN_CASE_4 = authoring.apply(worst_over_p, a_late, 1 - alpha, gap / 2 - b_late)


def tuning(alpha: float, gaps: Sequence[float]) -> dict[float, float]:
    """The ξ of each gap. The gaps only tune the policy, and their powers must stay within a double's range."""
    if any(0 < gap < SMALLEST_GAP for gap in gaps):
        raise authoring.InputError(f"a gap must be 0 or at least {SMALLEST_GAP:g}")
    return dict(zip(gaps, gap_tuned_xi(alpha, gaps), strict=True))


@authoring.quantity(
    "Σ_{t≤T} S_t − Σ_{i≠i*} Σ_{t≤T} Δ_i p_{t,i}/2",
    r"\sum_{t \le T} S_t - \sum_{i \ne i^*} \sum_{t \le T} \frac{\Delta_i p_{t,i}}{2}",
)
def total_stability(rate: Rate, alpha: float, gaps: Sequence[float], horizon: int, burn_in: int) -> authoring.Computed:
    """Lemma 11 added over the rounds, each at its worst p: an upper estimate.

    It holds for any adversary, if η_t t^α does not fall. Each round takes case 4 with j = i* if it is past T_0 and
    meets that case's hypothesis, else case 1.
    """
    xi_of = tuning(alpha, gaps)
    if len(xi_of) > MAX_UNLIKE_GAPS:
        raise authoring.InputError(f"gaps= may hold at most {MAX_UNLIKE_GAPS:,} different values")
    grown = (BLOCK_GROWTH ** np.arange(math.log(horizon, BLOCK_GROWTH))).astype(np.int64)
    edges = np.unique([0, burn_in, horizon, *grown[grown < horizon]])
    first, last = edges[:-1] + 1, edges[1:]
    eta = rate(last.astype(float)) * (last / first) ** alpha
    is_case_4 = (first > burn_in) & (eta * max(xi_of.values()) <= (1 + authoring.ROUNDING) / 4)

    per_round = np.where(
        is_case_4, 0, authoring.as_function(BEST_ARM_IN_CASE_1, "eta", "alpha", "best_xi")(eta, alpha, xi_of[0])
    )
    for gap, arms in Counter(gap for gap in gaps if gap > 0).items():
        for rounds, worst in ((~is_case_4, ARM_IN_CASE_1), (is_case_4, ARM_IN_CASE_4)):
            added = authoring.as_function(worst, "eta", "alpha", "gap", "xi_i", "best_xi")
            per_round[rounds] += arms * added(eta[rounds], alpha, gap, xi_of[gap], xi_of[0])
    return authoring.Computed(float(np.diff(edges) @ per_round), one_sided="upper")


m = minimum(authoring.quotient(1, 1 - alpha), log(T))
plus_one = authoring.Constant(1)

display26 = paper.claim(
    "display26",
    "Display 26, p. 45",
    total_stability(rate, alpha, GAPS, T, last_early_round)
    <= authoring.sum_over_gaps(lambda gap: 2 * m * (log(T) + plus_one) / gap, GAPS)
    + 4 * log(T_0) ** 4 / authoring.smallest_gap(GAPS),
    title="The total stability of α-Tsallis-INF that knows the gaps",
    settings=[TUNING_GAPS, T.but(default=10**6), alpha.but(default=0.5)],
    hypotheses=[authoring.regimes.ANY_ADVERSARY, authoring.regimes.UNIQUE_BEST_ARM],
    trivial=T,
    faults=faults_of_rate(rate, "fast-rate", "frozen-rate"),
    uses=["tsallis.lemma11.case1", "tsallis.lemma11.case4", "tsallis.lemma14", "tsallis.lemma16"],
    notes=[
        "The paper has the terms in p_{t,i} = E[w_{t,i}] on the right. The gaps only tune the policy of Theorem 4: "
        "the adversary is arbitrary.",
        "By default gaps=0,1, T=1e6 and alpha=0.5. As S_t ≤ 1, the display cannot fail for T ≤ 2,144.",
    ],
    cases=[
        check(),
        check("T=1e9"),
        *(check(f"alpha={alpha} gaps=0,0.1,0.5 T=1e9") for alpha in (0, 0.01, 0.25, 0.75, 0.99, 1)),
        *(
            check(f"alpha={alpha} gaps=0,1x999 T=1e18", why="With many arms the log⁴ term no longer hides the rest.")
            for alpha in (0.5, 0.9, 1)
        ),
        check("T=2144", expected="vacuous"),
        check("gaps=0,0,1", expected="not-applicable"),
        control("T=1e9 fault=fast-rate", expected="not-certified"),
        control("fault=frozen-rate", expected="not-certified"),
        control("alpha=0.9 gaps=0,1x999 T=1e18 scale=0.5", expected="not-certified"),
    ],
)
