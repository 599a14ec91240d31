"""The paper and its model: Bernoulli arms, of which one is best. Its mean is μ_1, wherever it was typed."""

from bandit_bounds import authoring
from bandit_bounds.authoring import T, Var, apply, equals
from bandit_bounds.bandits.environments import Bernoulli, Environment
from bandit_bounds.bandits.settings import environment_of
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.thompson.posteriors import Beta

paper = authoring.Paper(
    key="kkm",
    name="Kaufmann, Korda and Munos 2012",
    title="Thompson Sampling: An Asymptotically Optimal Finite-Time Analysis",
    reference="Emilie Kaufmann, Nathaniel Korda and Rémi Munos. Thompson Sampling: An Asymptotically Optimal "
    "Finite-Time Analysis. arXiv:1205.4217v2.",
    text=authoring.Text(
        authoring.Access.SECOND_HAND, "the Lean formalisation prove2me/formalpedia, which follows arXiv:1205.4217v2"
    ),
    headlines={"thm1": "Thompson Sampling is asymptotically optimal"},
)
REPORTED = "First reported, as far as we know, by the Lean formalisation prove2me/formalpedia."

Means = tuple[float, ...]


def _arms_or_example(instance: authoring.Instance) -> Environment:
    is_described = any(name in instance for name in ("rewards", "losses", "gaps", "K"))
    return environment_of(instance) if is_described else Bernoulli((0.3, 0.6))


def _runner_up(means: Means, suboptimal: Means) -> int:
    return means.index(max(suboptimal, default=means[0])) + 1


def _mean_of_arm(means: Means, arm: int) -> float:
    if arm > len(means):
        raise authoring.InputError(f"arm={arm}, but there are only {len(means)} arms")
    return means[arm - 1]


arms = authoring.BERNOULLI.but(meaning="the arms; rewards=0.7,0.4 by default", default=_arms_or_example)
K = authoring.K.but(default=apply(getattr, arms, "n_arms"))
means = apply(getattr, arms, "rewards")
mu_1 = Var("mu_1", meaning="the best mean reward", default=apply(max, means))
mu = Var(
    "mu",
    meaning="the mean rewards of the suboptimal arms",
    default=apply(lambda means, best: tuple(mean for mean in means if mean < best), means, mu_1),
)
arm = Var(
    "arm",
    authoring.integer(1),
    "the arm a, counted from 1 in the order typed; by default the runner-up",
    apply(_runner_up, means, mu),
)
mu_a = Var("mu_a", meaning="the mean reward of arm a", default=apply(_mean_of_arm, means, arm))
epsilon = Var("epsilon", authoring.real(0, exclusive=True), "the slack in the leading constant", 0.1)
b = Var("b", authoring.real(0, 1, exclusive=True), "the exponent in N_1(t) ≤ t^b", 0.3)

MODEL = (
    authoring.Hypothesis("two-arms", K >= 2, "there are at least two arms"),
    authoring.Hypothesis("unique-best", equals(apply(tuple.count, means, mu_1), 1), "one arm alone is best"),
    authoring.Hypothesis(
        "interior",
        (apply(min, means) > 0) & (mu_1 < 1),
        "every mean lies strictly between 0 and 1 (not printed; the proof needs it)",
    ),
)
HORIZON = authoring.Hypothesis("horizon", T >= 3, "T ≥ 3, so that log log T is positive (not printed)")
ONE_SUBOPTIMAL_ARM = (*MODEL, HORIZON, authoring.Hypothesis("suboptimal", mu_a < mu_1, "arm a is not the best"))

sharpness = authoring.Constant(1)
"""Thompson Sampling draws from Beta(c S + 1, c (N − S) + 1) with this c."""
thompson = apply(Thompson, Beta(), sharpness)
WIDE_POSTERIORS, NARROW_POSTERIORS = (
    {
        f"{kind}-{c}": authoring.Fault(
            f"samples come from Beta({c} S + 1, {c} (N − S) + 1), which is too {kind}", {sharpness: c}, factor=c
        )
        for c in values
    }
    for kind, values in (("wide", (0.5, 0.7, 0.8)), ("narrow", (2, 4)))
)
