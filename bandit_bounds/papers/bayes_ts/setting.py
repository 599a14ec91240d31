"""The post, and the symbols, radii and hypotheses that its steps share. It writes k and n for K and T."""

from collections.abc import Callable
from functools import partial

from bandit_bounds import authoring
from bandit_bounds.authoring import Var, apply, log, maximum, sqrt
from bandit_bounds.bandits.environments import Environment, GaussianPrior
from bandit_bounds.bandits.settings import PRIORS, environment_of

paper = authoring.Paper(
    key="bayes-ts",
    name="Bayesian bandits blog post 2022",
    title="Bayesian Bandits: Thompson Sampling with Implementation and Regret Analysis",
    reference='"Bayesian Bandits: Thompson Sampling with Implementation and Regret Analysis", blog post, '
    "1 September 2022",
    text=authoring.Text(
        authoring.Access.TRANSCRIBED, "the post of 1 September 2022, word for word but without its code"
    ),
    headlines={"bound": "The Bayesian regret of Thompson Sampling"},
)
step_erratum = partial(authoring.Erratum, group="The steps of the blog post")
FOUND_HERE = "We know of no earlier report."
WITNESSED_HERE = "We know of no earlier report, and the witnesses are ours."

K = Var("K", authoring.integer(1), "the number of arms", 2)
T = Var("T", authoring.integer(2), "the horizon", 10)
delta = Var("delta", authoring.real(1e-300, 1, exclusive=True), "the confidence level δ; the post's is 1/T²", T**-2)
N = Var("N", meaning="an arm's pulls so far", default=1)
"""A step about one count makes N a setting. A step about a whole run is handed r(1), and divides it by √N itself."""

printed_radius = sqrt(log(1 / delta) / maximum(1, N))
corrected_radius = sqrt(2 * log(1 / delta) / maximum(1, N))
bounded_rewards_radius = corrected_radius / 2
radius = authoring.Constant(printed_radius, "r(N)")
HALF_RADIUS = {"half-radius": authoring.Fault("the confidence radius is halved", {radius: radius / 2})}

is_clipped = authoring.Constant(False)
"""Whether the upper confidence bound U = m + r(N) is clipped to [0, 1]."""
MENDED: dict[authoring.Expression, object] = {radius: corrected_radius, is_clipped: True}

PRINTED_RADIUS = authoring.Notation("r(N) = √(log(1/δ) / max(1, N))", r"r(N) = \sqrt{\log(1/\delta) / \max(1, N)}")
CORRECTED_RADIUS = authoring.Notation(
    "r(N) = √(2 log(1/δ) / max(1, N))", r"r(N) = \sqrt{2 \log(1/\delta) / \max(1, N)}"
)

good_event_cost = 2 * sqrt(2 * T * K * log(T))
printed_bound = 4 * K + (1 - 2 * K / T) * good_event_cost


def _prior(given: authoring.Instance) -> Environment:
    return environment_of(given.replace(K=given["K"], prior=given["prior"]))


def _has_bounded_means(environment: Environment) -> bool:
    return not isinstance(environment, GaussianPrior)


_name, _noise, sd = PRIORS
PRIOR_SETTINGS = _name.but(default="uniform"), _noise, sd
environment = authoring.environments(K, *PRIOR_SETTINGS, default=_prior)
BOUNDED_MEANS = authoring.Hypothesis(
    "bounded-means", apply(_has_bounded_means, environment), "every mean lies in [0, 1]"
)


def whole_numbers(most_arms: int, most_total: int, least_total: int = 0) -> Callable[[str], tuple[int, ...]]:
    """A reader of a count for each arm."""

    def read(text: str) -> tuple[int, ...]:
        counts = authoring.reals(0, most_total)(text)
        if any(count % 1 for count in counts):
            raise authoring.InputError("must be whole numbers")
        if len(counts) > most_arms:
            raise authoring.InputError(f"has more than {most_arms:,} arms")
        if not least_total <= sum(counts) <= most_total:
            raise authoring.InputError(f"must add up to between {least_total} and {most_total:,}")
        return tuple(map(int, counts))

    return read
