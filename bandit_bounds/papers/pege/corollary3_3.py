"""Corollary 3.3: on the unit sphere, the upper bounds match the lower bound with one absolute constant."""

from functools import partial

import numpy as np

from bandit_bounds.authoring import GIVEN, Constant, Hypothesis, T, Variant, apply, check, control, norm, number, sqrt
from bandit_bounds.bandits.linear.arm_sets import TYPING_ERROR, unit_sphere
from bandit_bounds.bandits.linear.bandit import LinearBandit
from bandit_bounds.bandits.linear.settings import LINEAR_BANDIT, r, z
from bandit_bounds.papers.pege import sbar, setting, theorem3_1
from bandit_bounds.papers.pege.lemma3_2 import normal_inverse, normal_norm
from bandit_bounds.papers.pege.setting import facing_away, paper, run


def _is_standard(bandit: LinearBandit) -> bool:
    return (bandit.arms, bandit.noise, bandit.sigma) == (unit_sphere(bandit.prior.r), "gaussian", 1)


def _closing_up(n: int) -> str:
    """Two unit arms at an angle of about 2/n."""
    return f"z=1,0 b=1,0:{n * n - 1}/{n * n + 1},{2 * n}/{n * n + 1}"


STANDARD = Hypothesis(
    "setting", apply(_is_standard, run.environment), "the arms are the unit sphere, and the errors are N(0, 1)"
)
ORTHONORMAL = Hypothesis(
    "orthonormal",
    apply(lambda pege: np.abs(pege.exploration.eigenvalues - 1).max() <= 4 * TYPING_ERROR, run.policy),
    "the exploration arms b_k are orthonormal",
)
NORMAL_PRIOR = Hypothesis("prior", apply(lambda given: "z" not in given, GIVEN), "Z ~ N(0, I/r)")

# √2 (h3 E‖Z‖ + h4 E[1/‖Z‖]), where h3 = h4 = 2.
a3 = Constant(2 * sqrt(number(2)) * (normal_norm.at() + normal_inverse.at()), "a3", "a_3")
corollary = partial(
    paper.claim,
    variants={"derived": Variant("derived", "The printed form, with a3 = 2√2 (1 + √π).")},
    no_printed_form="the paper says only that a constant a3 exists",
    settings=LINEAR_BANDIT,
    proxy=True,
    faults=setting.FAULTS,
)

regret = corollary(
    "cor3.3",
    "Corollary 3.3, p. 16",
    theorem3_1.REGRET <= a3 * (norm(z) + 1 / norm(z)) * r * sqrt(T),
    title="On the unit sphere, one absolute constant bounds PEGE's regret",
    hypotheses=[STANDARD, ORTHONORMAL, setting.NONZERO, setting.DIMENSION, setting.HORIZON],
    uses=[theorem3_1.regret, sbar.sphere],
    notes=[
        setting.STRONGER_THAN_PRINTED,
        "The exploration arms are taken orthonormal, as in the paper's proof (λ0 = 1); prove2me/formalpedia notes "
        "this convention. The controls show why it matters: as two arms close up, the constant needed grows.",
        "Its statement on the risk is pege.cor3.3.risk.",
    ],
    cases=[
        check("z=1,0 T=1e6"),
        check("z=1,0 b=0.6,0.8:-0.8,0.6 T=1e6"),
        *(check(f"{facing_away(r)} T=1e9", method="exact") for r in (2, 1000)),
        check(f"{_closing_up(20)} T=1e6", expected="not-applicable"),
        check("z=1,0 noise=sign T=1e6", expected="not-applicable"),
        control(f"{_closing_up(20)} T=1e6 waive=orthonormal", why="Arms 0.1 radians apart need more than this a3."),
        control(f"{_closing_up(200)} T=1e6 waive=orthonormal scale=10", why="Ten times closer, 10 a3 fails too."),
        control(f"{_closing_up(2000)} T=1e8 waive=orthonormal scale=100", why="Ten times closer again, 100 a3 fails."),
        *(control("z=0.6,-0.8 T=1e5 fault=exploit-1", method=method) for method in setting.BOTH_METHODS),
    ],
)

risk = corollary(
    "cor3.3.risk",
    "Corollary 3.3, p. 16",
    theorem3_1.RISK <= a3 * r * sqrt(T),
    title="On the unit sphere, one absolute constant bounds PEGE's risk",
    hypotheses=[STANDARD, ORTHONORMAL, NORMAL_PRIOR, setting.DIMENSION, setting.HORIZON],
    uses=[theorem3_1.risk, sbar.sphere, normal_inverse, normal_norm],
    notes=[
        setting.STRONGER_THAN_PRINTED,
        "It needs orthonormal exploration arms, for the reason given under pege.cor3.3.",
    ],
    cases=[
        check("r=2 T=1e6", asymptotic=True),
        *(check(f"r={r} T=1e9", method="exact") for r in (2, 100, 1000)),
        *(control("r=2 T=1e4 fault=exploit-1", method=method) for method in setting.BOTH_METHODS),
    ],
)
