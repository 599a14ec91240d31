"""The proof of Theorem 1 (pp. 21-23), as ledgers of Lemmas 11 and 12."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from bandit_bounds import authoring
from bandit_bounds.authoring import GAPS, K, Real, Sum, T, Var, maximum, minimum, sqrt
from bandit_bounds.authoring.regimes import C
from bandit_bounds.bandits.tsallis.rates import IW_RATE, RV_RATE
from bandit_bounds.papers.tsallis import ledgers, lemma11, lemma12
from bandit_bounds.papers.tsallis.ledgers import UNIFORM, inverse_rate_steps, t, worst_over_p

iw_stability, at_most_one = authoring.branches(
    lemma11.case1.at(eta=IW_RATE(t), alpha=1 / 2, xi=authoring.repeated(1, K), p=UNIFORM)
)
second_order, first_order = authoring.terms(lemma11.case3.at(eta=RV_RATE(t), p=UNIFORM))


def _early_and_second_order(weight: Real) -> list[authoring.Step]:
    """With η_t = 4/√t, the RV estimate is the IW one for t ≤ 15, and case 3 applies after."""
    return [
        authoring.Step("stability of rounds 1 to 15, at most 1 each", weight * minimum(T, 15) * at_most_one),
        authoring.Step("stability after: Σ (7/8) η² K", weight * Sum(second_order, t, 16, T)),
    ]


ADVERSARIAL = authoring.Ledger(
    [
        *_early_and_second_order(weight=1),
        authoring.Step("stability after: Σ (η/8) √p (1 − p), at uniform p", Sum(first_order, t, 16, T)),
        authoring.Step("penalty", lemma12.part1.at(alpha=1 / 2, eta_T=RV_RATE(T))),
    ],
    over=authoring.Family(
        {
            "K": authoring.between(1, 1e12, log=True, whole=True, points=25),
            "T": authoring.between(1, 1e18, log=True, whole=True, points=37),
        }
    ),
    region="K ≤ 1e12 and T ≤ 1e18",
    example={"K": 100, "T": 10**6},
    trivial=T,
    constants=[lemma11.SEVEN_EIGHTHS],
)

IW_ADVERSARIAL = replace(
    ADVERSARIAL,
    steps=[
        authoring.Step("stability of rounds 1 to K, at most 1 each", minimum(K, T) * at_most_one),
        authoring.Step("stability after: Σ (η/2) √p, at uniform p", Sum(iw_stability, t, K + 1, T)),
        authoring.Step("penalty", lemma12.part1.at(alpha=1 / 2, eta_T=IW_RATE(T))),
    ],
    constants=[lemma11.ONE_HALF],
)

# One arm's terms in one round, as {power of p: coefficient}.
p, ROOT, LINEAR = Var("p"), Fraction(1, 2), Fraction(1)
penalty_sum, penalty_remainder = authoring.terms(lemma12.part2.at(alpha=1 / 2, x=math.inf))
stability = authoring.coefficients(authoring.summand(first_order).at(p_i=p), p)
penalty = authoring.coefficients(
    authoring.summand(penalty_sum).at(d_t=authoring.apply(inverse_rate_steps, RV_RATE, t), p=p, xi_i=1), p
)


def _with_the_condition(theta: Real) -> list[authoring.Step]:
    """1 + θ times the regret bound, less θ times the self-bounding condition, at the worst p in each round.

    That maximum is exact over 0 ≤ p ≤ 1, so the slip on p. 23 does not enter.
    """
    assert stability
    assert penalty

    def over_rounds(gap: authoring.Expression, s: Real, first: Real, last: Real) -> authoring.Expression:
        # In case 3, √p (1 − p) is at most √p for a suboptimal arm, and at most the others' Σ p for the best.
        a, b = (1 + theta) * (s + penalty[ROOT]), theta * gap - (1 + theta) * (s + penalty[LINEAR])
        return Sum(authoring.apply(worst_over_p, a, 1 / 2, b), t, first, last)

    traded = authoring.sum_over_gaps(
        lambda gap: over_rounds(gap, 0, 1, minimum(T, 15)) + over_rounds(gap, stability[ROOT], 16, T), GAPS
    )
    return [
        *_early_and_second_order(weight=1 + theta),
        authoring.Step(
            "the √p terms of stability and penalty, less θ Σ Δ p",
            traded + (1 + theta) * penalty_remainder,
            lemma12.part2,
        ),
        authoring.Step("θ C, from the self-bounding condition", theta * C),
    ]


SELF_BOUNDING = authoring.Ledger(
    _with_the_condition(theta=1),
    route="the round-by-round ledger of the paper's lemmas",
    over=authoring.Family(
        ledgers.GAP_SPANS | {"one_plus_C": authoring.between(1, 1e12, log=True, points=5)},
        lambda one_plus_C, **coordinates: ledgers.with_gaps(C=one_plus_C - 1, **coordinates),
    ),
    region=f"{ledgers.GAP_REGION}; C from 0 to 1e12",
    example=ledgers.GAP_EXAMPLE | {"one_plus_C": 1},
    trivial=T,
    constants=[lemma11.SEVEN_EIGHTHS],
)


def large_c(X: authoring.Expression, X_in_journal: authoring.Expression) -> authoring.Ledger:
    """Any θ in (0, 1] gives a bound, so one choice serves both versions of the clause."""
    slack = authoring.as_function(maximum(1.001 * X_in_journal, Var("multiple") * X), "T", "gaps", "multiple")

    def above_x(multiple: float, **coordinates: Any) -> dict[str, Any]:
        """C as a multiple of X, but above the journal's X, which is smaller by a fifth at most."""
        point = ledgers.with_gaps(**coordinates)
        return point | {"C": slack(point["T"], point["gaps"], multiple)}

    return replace(
        SELF_BOUNDING,
        steps=_with_the_condition(theta=minimum(1, sqrt(X / C))),
        over=authoring.Family(
            ledgers.GAP_SPANS | {"multiple": authoring.between(0.8, 1e6, log=True, points=5)}, above_x
        ),
        region=f"{ledgers.GAP_REGION}; C from 1.001 times the journal's X to 1e6 X",
        example=ledgers.GAP_EXAMPLE | {"multiple": 10},
    )
