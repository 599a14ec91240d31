"""The regimes of best-of-both-worlds theorems (Zimmert and Seldin 2021, pp. 5-10), as hypotheses on an environment."""

from bandit_bounds.bandits import settings
from bandit_bounds.bandits.environments import CorruptedStart, Environment, Switching
from bandit_bounds.bandits.settings import GAPS, T
from bandit_bounds.claims.claim import Hypothesis
from bandit_bounds.core.verdict import ROUNDING
from bandit_bounds.formula.domain import real
from bandit_bounds.formula.expression import Var
from bandit_bounds.formula.quantity import apply

ENVIRONMENT = settings.ANY_ADVERSARY


def _least_corruption(environment: Environment, horizon: int) -> float:
    """The smallest C with which an environment that has gaps is known to meet the self-bounding condition.

    A switch is a corruption that adds up to some c in the sup norm, which gives C = 2c (p. 15).
    A corrupted round costs no regret, while a symmetric policy plays each arm with probability 1/K in the mean.
    """
    if isinstance(environment, Switching):
        return 2 * environment.corruption(horizon)
    if not isinstance(environment, CorruptedStart):
        return 0.0
    return min(environment.corrupted_rounds, horizon) * sum(environment.gaps) / environment.n_arms


LEAST_C = apply(_least_corruption, ENVIRONMENT, T)
HAS_GAPS = apply(hasattr, ENVIRONMENT, "gaps")
C = Var(
    "C",
    real(0),
    "the slack in the self-bounding condition; by default the least there is",
    lambda given: _least_corruption(given["environment"], given["T"]) if "adversary" in given else 0.0,
)

ANY_ADVERSARY = Hypothesis("adversary", "the losses lie in [0, 1] and may depend on the past, but not on the arm drawn")
SELF_BOUNDING = Hypothesis(
    "self-bounding",
    HAS_GAPS & (C >= LEAST_C * (1 - ROUNDING)),
    "Reg_T ≥ E[Σ_t Σ_i Δ_i w_{t,i}] − C is known: Bernoulli or alternating losses, "
    "a corrupted start with C ≥ min(T1, T) Σ_i Δ_i/K, or a switch with C at least twice the corruption",
)
CONSTRAINED = Hypothesis(
    "constrained",
    HAS_GAPS & (LEAST_C <= 0),
    "the regime is stochastically constrained: E[ℓ_{t,i} − ℓ_{t,i*} | past] = Δ_i in every round",
)
UNIQUE_BEST_ARM = Hypothesis(
    "unique-best-arm",
    apply(lambda gaps: len(gaps) >= 2 and gaps.count(0) == 1, GAPS),
    "K ≥ 2, and exactly one arm has gap 0",
)
