"""Theorem 3.1: PEGE's regret and risk are of order r√T. The paper says only that a1 and a2 exist."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from bandit_bounds import authoring
from bandit_bounds.authoring import E, Sum, T, Var, apply, check, control, maximum, norm, number, quotient, sqrt
from bandit_bounds.bandits.linear.bandit import LinearBandit, NormalPrior
from bandit_bounds.bandits.linear.settings import LINEAR_BANDIT, r, z
from bandit_bounds.papers.pege import setting
from bandit_bounds.papers.pege.cycles import c, cycle_sum, h3, h4, lemma3_4, lemma3_6
from bandit_bounds.papers.pege.lemma3_2 import normal_inverse, normal_norm
from bandit_bounds.papers.pege.lemma3_5 import lemma3_5
from bandit_bounds.papers.pege.setting import facing_away, paper, run

REGRET = authoring.Constant(E(run.regret), "Regret(z, T)")
RISK = authoring.Constant(E(run.regret), "Risk(T)")
SEARCHED = {"r": authoring.between(2, 1000, log=True, whole=True), "T": authoring.between(2, 1e8, log=True, whole=True)}
SCANNED = {
    "r": authoring.between(2, 1e12, log=True, whole=True, points=13),
    "T": authoring.between(2, 1e18, log=True, whole=True, points=19),
}
ROUTE = "the paper's route, with derived constants"
REGION = "the unit sphere with N(0, 1) errors, 2 ≤ r ≤ 1e12, r ≤ T ≤ 1e18"
ON_THE_SPHERE = {constant.name: 1.0 for constant in setting.CONSTANTS}
normal_moment_bound = authoring.as_function(maximum(normal_norm.at(), normal_inverse.at()), "r")
theorem = partial(
    paper.claim, settings=[*LINEAR_BANDIT, *setting.CONSTANTS], proxy=True, asymptotic=True, faults=setting.FAULTS
)


def cycles_begun(r: int, T: int) -> int:
    """The least K with r K + K (K + 1)/2 ≥ T."""
    K = (math.isqrt((2 * r + 1) ** 2 + 8 * T) - 2 * r - 1) // 2
    return K if r * K + K * (K + 1) // 2 >= T else K + 1


def _steps(exploring_at: authoring.Expression, exploiting_at: authoring.Expression) -> list[authoring.Step]:
    """The cost of all the cycles begun, each phase at its own z."""
    K = apply(cycles_begun, r, T)
    return [
        authoring.Step(
            "exploring: r periods of each cycle begun, at h3 ‖z‖ each",
            authoring.terms(cycle_sum.at(z=exploring_at, K=K))[0],
        ),
        authoring.Step("exploiting: h4 r/‖z‖ for each cycle begun", Sum(c * lemma3_6.at(z=exploiting_at), c, 1, K)),
    ]


def _on_the_sphere(r: int, T: int, length: float = 1.0) -> Mapping[str, Any] | None:
    """A bound sees z only through its norm."""
    return {"r": r, "T": T, "z": (length,), **ON_THE_SPHERE, "M": normal_moment_bound(r)} if r <= T else None


a1 = authoring.Constant(sqrt(number(2)) * maximum(h3, h4), "a1", "a_1")
regret_bound = authoring.Constant(a1 * (norm(z) + 1 / norm(z)) * r * sqrt(T))

regret = theorem(
    "thm3.1.regret",
    "Theorem 3.1, p. 15",
    REGRET <= regret_bound,
    title="PEGE's regret is of order r√T at every z ≠ 0",
    variants={
        "derived": authoring.Variant("derived", "The printed form, with a1 = √2 max(h3, h4)."),
        "sharp": authoring.Variant(
            "derived",
            "Keeps h3 and h4 apart, so is never larger.",
            {regret_bound: (h3 * norm(z) + h4 / norm(z)) * r * sqrt(2 * T)},
        ),
    },
    no_printed_form="the paper says only that a constant a1 exists",
    hypotheses=[setting.ASSUMPTION_1, setting.SBAR, setting.NONZERO, setting.DIMENSION, setting.HORIZON],
    uses=[lemma3_4, lemma3_5, lemma3_6, cycle_sum],
    ledger=authoring.Ledger(
        _steps(z, z),
        route=ROUTE,
        over=authoring.Family(SCANNED | {"length": authoring.between(1e-6, 1e6, log=True, points=13)}, _on_the_sphere),
        example={"r": 10, "T": 10**6, "length": 1},
        region=f"{REGION}, and ‖z‖ from 1e-6 to 1e6",
        trivial=2 * norm(z) * T,
    ),
    families=[
        authoring.Family(
            SEARCHED | {"length": authoring.between(0.01, 100, log=True)},
            lambda r, T, length: f"z={-length / r**0.5:.3g}x{r} T={T}",
            method="exact",
        )
    ],
    notes=[setting.STRONGER_THAN_PRINTED],
    cases=[
        check("z=0.6,-0.8 T=1e4"),
        check("z=0.6,-0.8 T=1e9"),
        check("z=0.06,-0.08 T=1e9"),
        check("z=1,0,0 T=1e5"),
        check("z=1,0x9 T=1e9"),
        check("z=1,0x99 T=2e6"),
        check(f"{facing_away(1000)} T=2.1e6"),
        check("z=1,0x99 T=1e9", nightly=True),
        check("z=1,0x999 T=1e9", nightly=True),
        check(f"{facing_away(2)} T=1e9", why="The tightest instance known."),
        check(f"{facing_away(1000)} T=1e9", nightly=True),
        check("z=1,1 noise=sign T=1e5", why="The estimate can be exactly 0, and then every arm is greedy."),
        check("z=-3,-4,1 axes=2,1,1.5 noise=uniform sigma=0.5 T=1e5", variant="sharp"),
        *(check(f"z=1,0x{r - 1} T=1e9", method="exact") for r in (2, 3, 10, 100, 1000)),
        *(check(f"{facing_away(r)} T=1e9", method="exact") for r in (2, 3, 10, 100, 1000)),
        check("z=0.01,0 T=1e9", method="exact"),
        check("z=-7,-7 sigma=0.1 T=1e9", method="exact", variant="sharp"),
        check("z=1,0x999 T=1e6", method="exact", expected="vacuous", why="The bound is above 2‖z‖T until T = 8r²."),
        check("z=-3,-4 b=0.5,0:0,0.5 T=1e5", why="The unit ball, explored from inside."),
        check("z=-3,-4 b=1,0:0.6,0.8 noise=uniform T=1e7", variant="sharp"),
        check("z=-30,-4,10 axes=2,1,1.5 b=2,0,0:1,0.8,0:1,0,1.2 noise=sign sigma=0.5 T=1e7", variant="sharp"),
        check("z=0.7105,0.7037 vertices=1,0:0,1 T=1e9", expected="not-applicable"),
        control(
            "z=0.7105,0.7037 vertices=1,0:0,1 J=1 T=1e9 waive=sbar",
            why="Two arms, 1.2 T^(−1/4) apart. It is the hypothesis that fails here, not the theorem.",
        ),
        check("z=0,0 T=100", expected="not-applicable"),
        check("z=1,0x9 T=9", expected="not-applicable"),
        *(
            control(settings, method=method)
            for settings in (
                f"{facing_away(2)} T=1e9 scale=0.5",
                f"{facing_away(2)} T=1e9 fault=exploit-half-c",
                "z=0.6,-0.8 T=1e3 fault=exploit-1",
                "z=0.6,-0.8 T=1e5 fault=exploit-sqrt-c",
                "z=0.6,-0.8 T=1e3 fault=last-cycle-only",
            )
            for method in setting.BOTH_METHODS
        ),
        control("z=0.6,-0.8 T=1e9 fault=exploit-c-squared", method="exact"),
        control("z=1,0x999 T=1e9 fault=exploit-rc", method="exact", why="Of order √T, but not with one a1 for all r."),
        control("z=-7,-7 sigma=0.1 T=1e9 fault=exploit-half-c", method="exact", variant="sharp"),
    ],
)


def _moment_bound(bandit: LinearBandit) -> float:
    prior = bandit.prior
    if isinstance(prior, NormalPrior):
        return normal_moment_bound(prior.r) if prior.r >= 2 else math.inf
    return max(prior.mean_norm, quotient(1, prior.mean_norm))


M = Var("M", meaning="a bound on both E‖Z‖ and E[1/‖Z‖]", default=apply(_moment_bound, run.environment))
MOMENTS = authoring.Hypothesis("moments", M < math.inf, "E‖Z‖ ≤ M and E[1/‖Z‖] ≤ M for a finite M")
a2 = authoring.Constant(sqrt(number(2)) * (h3 + h4) * M, "a2", "a_2")

risk = theorem(
    "thm3.1.risk",
    "Theorem 3.1, p. 15",
    RISK <= a2 * r * sqrt(T),
    title="PEGE's Bayes risk is of order r√T",
    variants={"derived": authoring.Variant("derived", "The printed form, with a2 = √2 (h3 + h4) M.")},
    no_printed_form="the paper says only that a constant a2 exists",
    hypotheses=[setting.ASSUMPTION_1, setting.SBAR, setting.DIMENSION, MOMENTS, setting.HORIZON],
    uses=[regret, normal_inverse, normal_norm],
    ledger=authoring.Ledger(
        _steps(M, 1 / M),  # One step is proportional to ‖Z‖ and the other to 1/‖Z‖, and M bounds the mean of each.
        route=ROUTE,
        over=authoring.Family(SCANNED, _on_the_sphere),
        example={"r": 10, "T": 10**6},
        region=f"{REGION}, and the prior N(0, I/r)",
        trivial=2 * T,
    ),
    families=[authoring.Family(SEARCHED, lambda r, T: f"r={r} T={T}", method="exact")],
    notes=[
        setting.STRONGER_THAN_PRINTED,
        "With r= the prior is N(0, I/r), and M = √π. With z= it is the point mass at z.",
    ],
    cases=[
        check("r=2 T=1e4"),
        check("r=2 T=1e9"),
        check("r=10 T=1e8"),
        check("r=100 T=2e6"),
        check("r=1000 sigma=0.1 T=7e6", why="With σ = 1 the bound is vacuous until T = 25r²."),
        check("r=100 T=1e9", nightly=True),
        check("r=1000 T=1e9", nightly=True),
        *(check(f"r={r} T=1e9", method="exact") for r in (2, 3, 10, 100, 1000)),
        check("axes=2,1,1.5 noise=sign T=1e6"),
        check("b=1,0:0.6,0.8 noise=uniform T=1e6"),
        check("vertices=1,0:0,1:-1,-1 T=1e4", expected="not-applicable"),
        check("r=1 T=100", expected="not-applicable"),
        check("z=0,0 T=100", expected="not-applicable", why="An atom at 0 makes E[1/‖Z‖] infinite."),
        *(
            control(settings, method=method)
            for settings in ("r=2 T=1e4 fault=exploit-1", "r=2 T=1e7 fault=exploit-sqrt-c")
            for method in setting.BOTH_METHODS
        ),
        control("r=1000 T=1e11 fault=exploit-rc", method="exact"),
    ],
)
