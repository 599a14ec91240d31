"""Thompson Sampling on two Bernoulli arms from Beta(0, 0), read as the limit of Beta(ε, ε).

An unplayed arm samples 0 or 1 by a fair coin, an arm with only successes samples 1, one with only failures
samples 0, and ties are broken evenly. So an arm with only failures is dropped for good once its rival succeeds.
"""

from collections import defaultdict

import numpy as np

from bandit_bounds.authoring import Floats
from bandit_bounds.bandits.thompson.quadrature import gauss_legendre

ROUNDS_FOLLOWED = 100
"""An arm that is dropped later than this is not counted."""

Record = tuple[bool, bool]
"""Whether an arm has had a success, and whether it has had a failure."""
UNPLAYED, FAILED, SUCCEEDED, MIXED = (False, False), (False, True), (True, False), (True, True)
_UNPLAYED_WINS = {UNPLAYED: 1 / 2, FAILED: 3 / 4, SUCCEEDED: 1 / 4, MIXED: 1 / 2}


def _chance_of_first(first: Record, second: Record) -> float:
    if first == UNPLAYED:
        return _UNPLAYED_WINS[second]
    return 1 - _UNPLAYED_WINS[first] if second == UNPLAYED else 1 / 2


def chance_first_is_dropped(first_mean: Floats, second_mean: Floats, rounds: int) -> Floats:
    """The chance that the first arm is dropped for good within so many rounds, at each pair of means."""
    dropped = np.zeros_like(first_mean)
    masses = {(UNPLAYED, UNPLAYED): dropped + 1}
    for _ in range(rounds):
        after: dict[tuple[Record, Record], Floats] = defaultdict(lambda: np.zeros_like(first_mean))
        for (first, second), mass in masses.items():
            played = _chance_of_first(first, second)
            # Once the first arm has a success it can never be dropped, so that branch is not followed.
            after[FAILED, second] += mass * played * (1 - first_mean)
            after[first, (True, second[1])] += mass * (1 - played) * second_mean
            after[first, (second[0], True)] += mass * (1 - played) * (1 - second_mean)
        dropped += after.pop((FAILED, SUCCEEDED), 0) + after.pop((FAILED, MIXED), 0)
        masses = after
    return dropped


def least_regret(horizon: int) -> float:
    """A lower limit on the Bayesian regret for U(0, 1) means: what is lost after the best arm is dropped."""
    rounds = min(ROUNDS_FOLLOWED, horizon // 2)
    # With the lesser mean as a share of the greater, the integrand is a polynomial that this rule gets exactly.
    nodes, weights = gauss_legendre(rounds // 2 + 2)
    best, share = np.meshgrid(nodes, nodes, indexing="ij")
    loss = chance_first_is_dropped(best, best * share, rounds) * best * (1 - share)
    return float((horizon - rounds) * 2 * weights @ (loss * best) @ weights)
