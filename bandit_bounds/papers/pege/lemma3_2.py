"""Lemma 3.2: priors whose norm, and its reciprocal, have bounded means."""

import math
from typing import Any

from bandit_bounds import authoring
from bandit_bounds.authoring import PI, Var, apply, check, control, exp, sqrt
from bandit_bounds.papers.pege.setting import DIMENSION, paper

LAST_ENCLOSED = 1000
MEAN_INVERSE = "E[1/‖Z‖]", r"\mathbb{E}[1/\|Z\|]"


@authoring.quantity("Γ(#1)/Γ(#2)", r"\frac{\Gamma(#1)}{\Gamma(#2)}", precise=True)
def gamma_ratio(a: Any, b: Any) -> Any:
    import mpmath

    log_gamma = getattr(type(a), "lgamma", mpmath.loggamma)  # A ball has its own.
    return math.inf if a == 0 else exp(log_gamma(a) - log_gamma(b))


def _by_hand(
    made_for: authoring.Expression, steps: list[str], obligations: list[authoring.Expression]
) -> authoring.Argument:
    return authoring.Argument(
        made_for=made_for,
        region="every whole r ≥ 2",
        hand_steps=steps,
        obligations=obligations,
        probes=["r=2", "r=3", "r=10", "r=1000", "r=1e18"],
        scales=(1, math.inf),
    )


# Under N(0, I/r), r‖Z‖² is χ² with r degrees of freedom.
r = Var("r", authoring.integer(1), "the dimension", 2)
mean_inverse = sqrt(r / 2) * gamma_ratio((r - 1) / 2, r / 2)
mean_norm = sqrt(2 / r) * gamma_ratio((r + 1) / 2, r / 2)

normal_inverse = paper.claim(
    "lemma3.2",
    "Lemma 3.2(b), p. 16",
    authoring.Constant(mean_inverse, *MEAN_INVERSE) <= sqrt(PI),
    title="Under N(0, I/r), the mean of 1/‖Z‖ is at most √π",
    hypotheses=[DIMENSION],
    argument=_by_hand(
        mean_inverse <= sqrt(PI),
        [
            "At r = 2 the mean is Γ(1/2)/Γ(1), which equals √π.",
            f"For r > {LAST_ENCLOSED}, Jensen's inequality gives E[1/‖Z‖] ≤ √(E[1/‖Z‖²]) = 1/√(1 − 2x), with x = 1/r.",
        ],
        [
            mean_inverse.at(r=Var("r", authoring.integer(3, LAST_ENCLOSED))) <= sqrt(PI),
            1 / sqrt(1 - 2 * Var("x", f"[0, 1/{LAST_ENCLOSED}]")) <= sqrt(PI),
        ],
    ),
    notes=["The lemma's other statements are pege.lemma3.2.norm and pege.lemma3.2.density."],
    cases=[
        check(),
        check("r=2", why="Equality."),
        check("r=1000"),
        check("r=1", expected="not-applicable"),
        control("scale=0.9"),
        control("scale=0.999999"),
        control("r=1 waive=dimension", why="On the line the mean is infinite."),
    ],
)

norm_of_prior = authoring.Constant(mean_norm, "E‖Z‖", r"\mathbb{E}\|Z\|")

normal_norm = paper.claim(
    "lemma3.2.norm",
    "Lemma 3.2(b), p. 16",
    norm_of_prior <= 1,
    title="Under N(0, I/r), the mean of ‖Z‖ is at most 1",
    hypotheses=[DIMENSION],
    argument=_by_hand(
        mean_norm <= 1,
        [f"For r > {LAST_ENCLOSED}, where the mean tends to 1, Jensen's inequality gives E‖Z‖ ≤ √(E‖Z‖²) = 1."],
        [mean_norm.at(r=Var("r", authoring.integer(2, LAST_ENCLOSED))) <= 1],
    ),
    faults={
        "standard-normal": authoring.Fault(
            "the prior is N(0, I), and not N(0, I/r)", {norm_of_prior: sqrt(r) * mean_norm}
        )
    },
    cases=[
        check(),
        check("r=1000"),
        control("scale=0.9"),
        control("scale=0.999999"),
        control("r=2 fault=standard-normal"),
    ],
)


def _least_M0(p: float, s: float, rho: float) -> float:
    """The largest value of f(x)/x^ρ on (0, ρ], for the density f(x) = (p + 1) x^p/s^(p + 1) on [0, s]."""
    return (p + 1) * min(1, rho / s) ** (p - rho) / s ** (rho + 1) if p >= rho else math.inf


p = Var("p", authoring.real(0, 1e3), "‖Z‖ has a density proportional to x^p on [0, s]", 1.0)
s = Var("s", authoring.real(1e-6, 1e6), "the largest value of ‖Z‖", 1.0)
rho = Var("rho", authoring.real(1e-6, 1), "the exponent of the hypothesis, and the end of its range", 1.0)
least_M0 = apply(_least_M0, p, s, rho)
M0 = Var("M0", authoring.real(0, 1e30), "the constant of the hypothesis; by default the least that will do", least_M0)

density = paper.claim(
    "lemma3.2.density",
    "Lemma 3.2(a), p. 16",
    authoring.Constant((p + 1) / (p * s), *MEAN_INVERSE) <= 1 / rho + M0 * rho**rho / (rho * (rho + 1)),
    title="If the density of ‖Z‖ is small near 0, the mean of 1/‖Z‖ is bounded",
    variants={"derived": authoring.Variant("derived")},
    no_printed_form="the paper says only that a constant M exists",
    hypotheses=[
        authoring.Hypothesis(
            "density",
            (M0 >= least_M0 * (1 - authoring.ROUNDING)) & (M0 < math.inf),
            "‖Z‖ has a density of at most M0 x^ρ on [0, ρ]",
        )
    ],
    proxy=True,
    cases=[
        check(why="The density 2x on [0, 1] attains equality."),
        check("p=0.5 s=0.5 rho=0.5", why="Equality again."),
        check("p=0.01 s=2 rho=0.01"),
        check("p=3 s=0.2 rho=0.7"),
        check("p=0 M0=2", expected="not-applicable"),
        control("p=0 M0=2 waive=density", why="A uniform ‖Z‖ has an infinite E[1/‖Z‖]."),
        control("scale=0.9"),
    ],
)
