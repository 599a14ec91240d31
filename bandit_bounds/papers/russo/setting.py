"""The source, and the policies and symbols that its claims share. Entropy and information are in nats."""

from typing import Any

from bandit_bounds import authoring
from bandit_bounds.authoring import GIVEN, Var, apply
from bandit_bounds.bandits.finite.experiment import ModelPolicy
from bandit_bounds.bandits.finite.policies import POLICIES
from bandit_bounds.papers.russo.examples import K, model

paper = authoring.Paper(
    key="russo",
    name="Russo et al. 2018",
    title="A Tutorial on Thompson Sampling",
    reference="D. Russo, B. Van Roy, A. Kazerouni, I. Osband and Z. Wen, A Tutorial on Thompson Sampling, "
    "Foundations and Trends in Machine Learning 11(1), 2018, section 8.1.2",
    text=authoring.Text(authoring.Access.FIRST_HAND, "the tutorial's 96-page PDF of 25 May 2018"),
    headlines={"bound": "The information ratio bounds the regret"},
)
ANALYSIS = authoring.Text(
    authoring.Access.FIRST_HAND,
    "Russo and Van Roy, An Information-Theoretic Analysis of Thompson Sampling, the JMLR version, 17(68), 2016",
)
NO_INFORMATION = "The policy learns nothing here, so there is nothing to test."

RATIO_LIMITED = ("thompson", "ids")
"""The policies whose ratio has a limit on any model. Others can go on losing after they have stopped learning."""
_POLICIES = (*RATIO_LIMITED, "greedy", "uniform", "most-informative")

POLICY = Var("policy", authoring.choice(*_POLICIES), ", ".join(_POLICIES), "thompson")
_played = authoring.Constant(POLICY)
policy, rule = apply(ModelPolicy, _played), apply(POLICIES.get, _played)

T = Var("T", authoring.integer(1), "the horizon")
L = Var("L", authoring.real(0, 1e13), "the length of an interval that holds every reward", 1.0)
THOMPSON_LIMIT = K * L**2 / 2

entropy = apply(getattr, model, "entropy")
H = Var("H", authoring.real(0), "the entropy of the optimal arm, in nats", entropy)
LIMITS_ENTROPY = authoring.Hypothesis(
    "entropy", entropy <= H * (1 + authoring.ROUNDING), "H is at least the entropy of the optimal arm, in nats"
)


def faulty_thompson(
    description: str, name: str, changes: dict[authoring.Expression, Any] | None = None
) -> authoring.Fault:
    """The policy of this name plays in place of Thompson Sampling."""

    def replaced(chosen: str) -> str:
        if chosen != "thompson":
            raise authoring.InputError("this fault goes with policy=thompson")
        return name

    return authoring.Fault(description, {_played: apply(replaced, POLICY), **(changes or {})})


def refusing(typed: Var, why: str, argument: authoring.Expression) -> authoring.Expression:
    """An argument of a left side. It stops a check in which `typed` was given, though `bound` accepts that setting."""

    def passed_on(given: authoring.Instance, value: Any) -> Any:
        if typed.name in given:
            raise authoring.InputError(f"{typed.name}= {why}")
        return value

    return apply(passed_on, GIVEN, argument)
