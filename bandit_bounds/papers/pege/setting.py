"""The paper, its standing assumptions, and its policy with the faults that controls plant."""

import math
from collections.abc import Mapping
from typing import Any

from bandit_bounds import authoring
from bandit_bounds.authoring import T, Var, apply, number
from bandit_bounds.bandits.linear.schedule import Schedule
from bandit_bounds.bandits.linear.settings import ANY_LINEAR_BANDIT, r, z

paper = authoring.Paper(
    key="pege",
    name="Rusmevichientong and Tsitsiklis 2010",
    title="Linearly Parameterized Bandits",
    reference='P. Rusmevichientong and J. N. Tsitsiklis, "Linearly Parameterized Bandits", arXiv:0812.3465v2',
    text=authoring.Text(
        authoring.Access.SECOND_HAND, "prove2me/formalpedia, which formalises arXiv:0812.3465v2 in Lean"
    ),
    headlines={"thm2.1": "No policy beats r√T", "thm3.1": "PEGE meets r√T"},
)
run = authoring.Play("pege", against=ANY_LINEAR_BANDIT)

sigma0 = Var("sigma0", meaning="the errors' sub-Gaussian constant", default=lambda given: given["environment"].sigma)
u_max = Var(
    "u_max", meaning="ū, the largest norm of an arm", default=lambda given: given["environment"].arms.largest_norm
)
lambda0 = Var(
    "lambda0",
    meaning="the smallest eigenvalue of Σ b_k b_k'",
    default=lambda given: float(given["exploration"].eigenvalues.min()),
)
least_J = apply(lambda bandit: bandit.arms.sbar_constant, run.environment)
J = Var(
    "J", authoring.real(0, 1e30, exclusive=True), "the constant of SBAR; by default the least that will do", least_J
)
CONSTANTS = (sigma0, u_max, lambda0, J)

ASSUMPTION_1 = authoring.Hypothesis(
    "assumption-1", "the errors are σ0-sub-Gaussian, every arm has ‖u‖ ≤ ū, and λ_min(Σ b_k b_k') ≥ λ0"
)
SBAR = authoring.Hypothesis(
    "sbar",
    (J >= least_J * (1 - authoring.ROUNDING)) & (J < math.inf),
    "every z ≠ 0 has one best arm u*(z), and ‖u*(z) − u*(y)‖ ≤ J ‖z − y‖ for unit z and y; no J does for a polytope",
)
DIMENSION = authoring.Hypothesis("dimension", r >= 2)
HORIZON = authoring.Hypothesis("horizon", T >= r)
NONZERO = authoring.Hypothesis("nonzero", apply(any, z), "z ≠ 0")

STRONGER_THAN_PRINTED = (
    "The paper says only that the constant exists, which no finite experiment can refute. "
    "The derived value makes a stronger statement, and that is what is tested."
)
ZERO_IS_TRIVIAL = (
    "The right side divides by ‖z‖, so z = 0 is left out here; no arm has any regret there. By prove2me/formalpedia's "
    "account, the paper's proof of Lemma 3.6 calls that case trivially true."
)
BOTH_METHODS = ("simulation", "exact")


def facing_away(r: int) -> str:
    """z = −100 (1, ..., 1)/√r, for which exploring costs the most: the tightest instances known."""
    return f"z={-100 / r**0.5:.4g}x{r}"


def faults_in(policies: Mapping[authoring.Expression, Any]) -> dict[str, authoring.Fault]:
    """Every fault, planted in each of these copies of PEGE. Each copy comes with its dimension."""

    def exploiting(periods: str, schedule: Any) -> authoring.Fault:
        broken = {pege: authoring.changed(pege, schedule=number(schedule).at(r=n)) for pege, n in policies.items()}
        return authoring.Fault(f"cycle c exploits for {periods}, not c", broken)

    return {
        "exploit-1": exploiting("1 period", Schedule(power=0)),
        "exploit-sqrt-c": exploiting("⌈√c⌉ periods", Schedule(power=0.5)),
        "exploit-half-c": exploiting("⌈c/2⌉ periods", Schedule(factor=0.5)),
        "exploit-rc": exploiting("r c periods", apply(Schedule, r)),
        "exploit-c-squared": exploiting("c² periods", Schedule(power=2)),
        "last-cycle-only": authoring.Fault(
            "the estimate rests on the last cycle alone, not on all c",
            {pege: authoring.changed(pege, remembers=False) for pege in policies},
        ),
    }


FAULTS = faults_in({run.policy: r})
