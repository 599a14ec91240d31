"""The inequalities behind Theorems 1 and 4, at the probabilities that the policy really has. There they are tight.

The theorems take each round at its worst p, and round their sums up. A broken policy hides in that slack, but not here.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import GAPS, E, Floats, T, Var, check, control
from bandit_bounds.bandits.algorithms import ALPHA as alpha
from bandit_bounds.bandits.environments import Arms, Switching
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.tsallis.rates import IW_RATE, RV_RATE, GapTunedRate, Rate
from bandit_bounds.papers.tsallis import display26, display30, lemma11, lemma12, theorem1, theorem1_proof, theorem4
from bandit_bounds.papers.tsallis.charges import charged
from bandit_bounds.papers.tsallis.display6 import probabilities_by_round, stability, sums_over_paths
from bandit_bounds.papers.tsallis.ledgers import cost_of_rising_rates, inverse_rate_steps
from bandit_bounds.papers.tsallis.policies import faults_of_policy
from bandit_bounds.papers.tsallis.sources import paper

p = Var("p")
PATHWISE = authoring.Variant(
    "derived",
    "The lemmas' terms are concave in p = E w. Here each is taken at a run's own w and averaged, which gives less.",
)
OURS: dict[str, Any] = {"no_printed_form": "the paper goes on to estimate these sums"}
WITH_GAPS = [authoring.regimes.SELF_BOUNDING, authoring.regimes.UNIQUE_BEST_ARM]


def _by_powers(term: authoring.Expression, *names: str) -> dict[Fraction, Any]:
    """A term that is a sum of powers of p, with each coefficient as a function."""
    return {power: authoring.as_function(c, *names) for power, c in (authoring.coefficients(term, p) or {}).items()}


# At x = ∞ it is the same for every T > 1.
_PENALTY_AT_HALF = _by_powers(authoring.summand(theorem1_proof.penalty_sum).at(p=p, xi_i=1, T=2), "d_t")


class Theorem1Charge:
    """Lemma 11, in case 2 for IW and case 3 for RV once η ≤ 1 and as 1 before, and Lemma 12, part 2, at x = ∞."""

    def __init__(self, lemma: Any, rate: Rate) -> None:
        second_order, first_order = authoring.terms(lemma.at())
        self.rate, self.second_order = rate, authoring.as_function(second_order, "eta", "K")
        self.first_order = _by_powers(authoring.summand(first_order).at(p_i=p), "eta")

    def __call__(self, gaps: Sequence[float], t: Floats, w: Floats) -> Floats:
        eta, d_t, is_rival = self.rate(t), inverse_rate_steps(self.rate, t), np.array(gaps)[:, None] > 0
        total = np.where(eta <= 1, self.second_order(eta, len(gaps)), 1).sum()
        root = np.sqrt(w)
        for power, values in {Fraction(1, 2): root, Fraction(1): w, Fraction(3, 2): root * w}.items():
            factors = 0 * t * is_rival
            factors += self.first_order[power](eta) * (eta <= 1) if power in self.first_order else 0
            factors += _PENALTY_AT_HALF[power](d_t) * is_rival if power in _PENALTY_AT_HALF else 0
            total = total + factors.ravel() @ values.reshape(factors.size, -1)
        return total


_CASE_1 = authoring.as_function(
    authoring.summand(authoring.branches(lemma11.case1.at())[0]), "eta", "alpha", "xi_i", "p_i"
)
_CASE_4 = authoring.as_function(
    display26.a_late * p ** (1 - alpha) + display26.b_late * p, "eta", "alpha", "xi_i", "best_xi", "p"
)
_PENALTY = authoring.as_function(display30.COEFFICIENT * lemma12.shape(p), "T", "alpha", "d_t", "xi_i", "p")


def _tuned_stability(alpha: float, gaps: Sequence[float], t: Floats, w: Floats) -> Floats:
    """Lemma 11 in case 4 where its hypothesis is met, and else in case 1."""
    xi_of, eta = display26.tuning(alpha, gaps), GapTunedRate(alpha)(t)
    xi, is_rival = np.array([xi_of[gap] for gap in gaps])[:, None], np.array(gaps) > 0
    is_late = eta.ravel() * xi.max() <= 1 / 4
    early = _CASE_1(eta[~is_late], alpha, xi, w[~is_late])
    late = _CASE_4(eta[is_late], alpha, xi[is_rival], xi_of[0], w[is_late][:, is_rival])
    return early.sum(axis=(0, 1)) + late.sum(axis=(0, 1))


def _theorem4_charge(alpha: float, horizon: int, gaps: Sequence[float], t: Floats, w: Floats) -> Floats:
    xi_of, is_rival = display26.tuning(alpha, gaps), np.array(gaps) > 0
    xi, d_t = np.array([xi_of[gap] for gap in gaps if gap])[:, None], inverse_rate_steps(GapTunedRate(alpha), t)
    penalty = _PENALTY(horizon, alpha, d_t, xi, np.maximum(w[:, is_rival], 1e-300))
    return _tuned_stability(alpha, gaps, t, w) + penalty.sum(axis=(0, 1))


def _sampled(played: TsallisInf, arms: Arms, horizon: int, charge: Any, gaps: Sequence[float]) -> authoring.Sampled:
    """Monte Carlo of the lemmas' terms along each run."""
    return authoring.Sampled(charged(played, arms, horizon, partial(charge, gaps)))


def _not_a_formula(*_: Any) -> float:
    raise authoring.InputError("this side is measured along the policy's runs; use `check`")


lemmas = authoring.Quantity(
    "E Σ_t (S_t(w_t) + P_t(w_t))",
    r"\mathbb{E} \sum_t \left(S_t(w_t) + P_t(w_t)\right)",
    simulation=_sampled,
    exact=_not_a_formula,
)
SAMPLED: dict[str, Any] = {"variants": {"derived": PATHWISE}, "methods": {"simulation": "simulation"}, **OURS}
TERMS = "S_t(w) and P_t(w) are what Lemmas 11 and 12 allow round t at the probabilities w, with the theorem's own rate."


def _theorem1(name: str, run: authoring.Play, charge: Theorem1Charge, lemma: Any, cases: Sequence[Any]) -> None:
    paper.claim(
        f"thm1.{name}",
        "the proof of Theorem 1, pp. 22-23",
        E(run.regret) <= lemmas(run.policy, run.environment, T, charge, GAPS),
        title=f"The inequality behind the gap clauses, at the measured probabilities ({name[:2].upper()})",
        **SAMPLED,
        hypotheses=WITH_GAPS,
        faults=faults_of_policy(run.policy),
        uses=[lemma, lemma12.part2],
        notes=[TERMS],
        cases=cases,
    )


_theorem1(
    "rv-measured",
    theorem1.run,
    Theorem1Charge(lemma11.case3, RV_RATE),
    lemma11.case3,
    [
        check("losses=0.988,1 T=2e5", why="Only small gaps outweigh the terms in η² K."),
        control("losses=0.7,1 T=2e4 fault=zero-rate"),
        check("gaps=0,0.005 T=1e6", nightly=True),
        check("adversary=alternating gaps=0.03x7,0 T=2e5", nightly=True),
    ],
)
_theorem1(
    "iw-measured",
    theorem1.iw_run,
    Theorem1Charge(lemma11.case2, IW_RATE),
    lemma11.case2,
    [
        check("losses=0.9,1 T=1e4"),
        check("adversary=alternating gaps=0.2,0,0.3 T=5000"),
        check("adversary=switch gaps=0,0.2 T1=3000 T=5000", why="The best arm changes."),
        control("losses=0.5,1 T=1e4 fault=quarter-rate"),
        control("losses=0.9,1 T=1e4 fault=fourfold-rate"),
        control("losses=0.9,1 T=1e4 scale=0.55"),
    ],
)

tuned, rate = theorem4.run, display26.rate
charge4 = authoring.apply(partial, _theorem4_charge, alpha, T)
CONSTRAINED = [authoring.regimes.CONSTRAINED, authoring.regimes.UNIQUE_BEST_ARM]

paper.claim(
    "thm4.measured",
    "the proof of Theorem 4, pp. 43-47",
    E(tuned.regret)
    <= lemmas(tuned.policy, tuned.environment, T, charge4, GAPS)
    + display30.REMAINDER
    + authoring.Constant(authoring.apply(float, cost_of_rising_rates(rate, 2, T)), "R"),
    title="The inequality behind Theorem 4, at the measured probabilities",
    **SAMPLED,
    hypotheses=CONSTRAINED,
    faults=faults_of_policy(tuned.policy),
    uses=[lemma11.case1, lemma11.case4, lemma12.part2],
    notes=[TERMS, "R is the cost of the rounds in which the rate rises."],
    cases=[
        check("alpha=0.5 losses=0.25,0.75 T=3000"),
        check("alpha=0.9 losses=0.5,1 T=2000"),
        check("alpha=0.25 adversary=alternating gaps=0.8,0,0.9 T=2000"),
        control("alpha=0.25 losses=0,1 T=3000 fault=quarter-rate"),
        control("alpha=0.5 losses=0.25,0.75 T=3000 scale=0.35"),
        check("alpha=0.5 losses=0.25,0.75 T=1e5", nightly=True, budget=2**17),
    ],
)


@authoring.quantity("Σ_t S_t(E w_t)", r"\sum_t S_t(\mathbb{E} w_t)")
def allowed_stability(played: TsallisInf, arms: Arms, horizon: int, rate: Rate) -> float:
    """Lemma 11, case 1, at the exact E w_t and the theorem's own rate."""
    t, means = np.arange(1.0, horizon + 1)[:, None], probabilities_by_round(played, arms, horizon)
    return float(np.minimum(_CASE_1(rate(t), played.alpha, played.xi_for(arms.n_arms), means).sum(axis=1), 1).sum())


def _stability(
    name: str,
    theorem: str,
    run: authoring.Play,
    own_rate: Any,
    hypotheses: Sequence[authoring.Hypothesis],
    cases: Sequence[Any],
) -> None:
    paper.claim(
        name,
        f"the proof of {theorem}",
        stability(authoring.apply(sums_over_paths, run.policy, run.environment, T))
        <= allowed_stability(run.policy, run.environment, T, own_rate),
        title=f"The stability of the policy of {theorem.partition(',')[0]}, exactly, against Lemma 11",
        variants={"derived": authoring.Variant("derived", "Lemma 11, case 1, added over the rounds.")},
        **OURS,
        hypotheses=hypotheses,
        trivial=T,
        faults=faults_of_policy(run.policy),
        uses=[lemma11.case1],
        notes=["A rate that is too large need not raise the regret, but it does raise the stability."],
        cases=cases,
    )


_stability(
    "thm4.stability",
    "Theorem 4, p. 44",
    tuned,
    rate,
    CONSTRAINED,
    [
        check("alpha=0.5 losses=0.8,1 T=8"),
        check("alpha=0.25 losses=0.9,1,0.7,1,1 T=4"),
        control("alpha=0.25 losses=0.9,1,0.7,1,1 T=4 fault=fourfold-rate"),
        control("alpha=0.25 losses=0.9,1,0.7,1,1 T=4 fault=double-rate"),
        control("alpha=0.25 losses=0.9,1,0.7,1,1 T=4 scale=0.65"),
    ],
)


def _weighted_gaps(gaps: Sequence[float], t: Floats, w: Floats) -> Floats:
    return np.array(gaps) @ w.sum(axis=0)


run, two = theorem1.run, authoring.Constant(2)
played_gaps = authoring.Quantity(
    "Σ_t Σ_i Δ_i E w_{t,i}", r"\sum_t \sum_i \Delta_i \mathbb{E} w_{t,i}", simulation=_sampled
)
c = Var(
    "c",
    meaning="the total corruption, in the sup norm",
    default=authoring.apply(Switching.corruption, run.environment, T),
)

paper.claim(
    "display5",
    "Display 5, p. 15",
    played_gaps(run.policy, run.environment, T, _weighted_gaps, GAPS) <= E(run.regret) + two * c,
    title="A total corruption of c gives the self-bounding condition with C = 2c",
    methods={"simulation": "simulation"},
    hypotheses=[
        authoring.Hypothesis(
            "switch",
            authoring.apply(isinstance, run.environment, Switching),
            "the corruption is that of adversary=switch",
        )
    ],
    faults={"no-two": authoring.Fault("the corruption is charged once, and not twice", {two: 1})},
    notes=["The corruption reverses the order of the arms for T1 rounds. If T1 > T/2, the best arm changes."],
    cases=[
        check("adversary=switch gaps=0,0.5 T1=400 T=1000"),
        check("adversary=switch gaps=0,0.5 T1=700 T=1000", why="The best arm changes."),
        control("adversary=switch gaps=0,0.5 T1=400 T=1000 fault=no-two"),
    ],
)


def _by_ledger(name: str, theorem: Any, run: authoring.Play, steps: Sequence[Any], cases: Sequence[Any]) -> None:
    total = Var(
        "L",
        meaning="the ledger's total",
        default=sum((step.value for step in steps[1:]), steps[0].value),
        shown="ledger(T)",
    )
    paper.claim(
        name,
        f"derived here, for {theorem.citation.partition(';')[0]}",
        E(run.regret) <= total,
        title=f"The regret against the round-by-round ledger of {theorem.citation.partition(',')[0]}",
        variants={
            "derived": authoring.Variant("derived", "Lemmas 11 and 12 at each round's worst p, with no sum estimated.")
        },
        **OURS,
        hypotheses=theorem.hypotheses,
        faults=faults_of_policy(run.policy),
        uses=theorem.uses,
        cases=cases,
    )


_by_ledger(
    "thm1.ledger",
    theorem1.self_bounding,
    theorem1.run,
    theorem1_proof.SELF_BOUNDING.steps,
    [check("gaps=0,0.05 T=4e4"), check("losses=0.625x7,0.375 T=2e4"), control("gaps=0,0.1 T=4e4 fault=zero-rate")],
)
_by_ledger(
    "thm4.ledger",
    theorem4.gap_tuned,
    tuned,
    theorem4.ROUND_BY_ROUND.steps,
    [
        check("alpha=0.5 losses=0.25,0.75 T=2e4"),
        check("alpha=0.9 losses=0.05,0.95 T=2e4"),
        control("alpha=0.5 losses=0.25,0.75 T=2e4 fault=slow-rate"),
    ],
)
