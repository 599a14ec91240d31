"""The law of Thompson Sampling's counts on fixed arms, held as a table over (S_1, ..., S_K) for each (N_1, ..., N_K).

Its chances for a whole table are one matrix product, so this reaches horizons several times those of `count_laws`.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from bandit_bounds.bandits.thompson.quadrature import gauss_legendre, posterior_at
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats

MAX_SECONDS = 30

Pulls = tuple[int, ...]
Tables = dict[Pulls, Floats]
"""For each (N_1, ..., N_K), the mass of every (S_1, ..., S_K), flattened."""


def _seconds(n_arms: int, horizon: int) -> float:
    tuples_of_pulls = math.comb(horizon - 1 + n_arms, n_arms)
    states = math.comb(horizon - 1 + 2 * n_arms, 2 * n_arms)
    return n_arms * (tuples_of_pulls * (4e-5 + 4e-6 * n_arms) + states * (3e-8 + 1e-10 * n_arms * horizon))


def _refuse_if_too_large(n_arms: int, horizon: int) -> None:
    longest = 0
    while _seconds(n_arms, longest + 1) <= MAX_SECONDS and longest < min(horizon, 300):
        longest += 1
    if longest < horizon:
        raise InputError(f"--exact has too many states at T={horizon}; with {n_arms} arms it reaches T={longest}")


def _integrate_products(factors: Sequence[Floats], weights: Floats) -> Floats:
    """Integrate the product of one row from each factor, for every choice of rows, in C order."""
    products = weights[None, :]
    for factor in factors[:-1]:
        products = (products[:, None, :] * factor).reshape(-1, len(weights))
    return (products @ factors[-1].T).ravel()


def table_chances(n_arms: int, horizon: int) -> Callable[[Pulls], Iterator[Floats]]:
    """From the pulls to each arm's chance of being played, at every (S_1, ..., S_K)."""
    # A density times the other arms' cdfs is a polynomial of degree below T + K, so the quadrature is exact.
    nodes, weights = gauss_legendre((horizon + n_arms + 1) // 2)
    tables = (posterior_at(nodes, np.arange(n + 1.0), n - np.arange(n + 1.0)) for n in range(horizon))
    densities, cdfs = zip(*tables, strict=True)

    def chances(pulls: Pulls) -> Iterator[Floats]:
        for arm in range(n_arms):
            factors = [(densities if other == arm else cdfs)[n] for other, n in enumerate(pulls)]
            yield _integrate_products(factors, weights)

    return chances


def after_round(law: Tables, chances: Callable[[Pulls], Iterable[Floats]], means: Sequence[float]) -> Tables:
    following: Tables = {}
    for pulls, mass in law.items():
        for arm, chance in enumerate(chances(pulls)):
            successor = (*pulls[:arm], pulls[arm] + 1, *pulls[arm + 1 :])
            if successor not in following:
                following[successor] = np.zeros(len(mass) // (pulls[arm] + 1) * (pulls[arm] + 2))
            earlier_arms = math.prod(n + 1 for n in pulls[:arm])
            played = (mass * chance).reshape(earlier_arms, pulls[arm] + 1, -1)
            after = following[successor].reshape(earlier_arms, pulls[arm] + 2, -1)
            after[:, :-1] += (1 - means[arm]) * played
            after[:, 1:] += means[arm] * played
    return following


def expected_pulls(means: Sequence[float], horizon: int) -> Floats:
    """E N_a(t) as [t − 1, arm], for t up to the horizon."""
    n_arms = len(means)
    _refuse_if_too_large(n_arms, horizon)
    chances, law = table_chances(n_arms, horizon), {(0,) * n_arms: np.ones(1)}
    pulls = [np.zeros(n_arms)]
    for _ in range(horizon - 1):
        law = after_round(law, chances, means)
        pulls.append(np.array([mass.sum() for mass in law.values()]) @ np.array(list(law)))
    # The law after the last round would be the largest, and only its choices count.
    last = sum(np.array([mass @ chance for chance in chances(state)]) for state, mass in law.items())
    return np.array([*pulls[1:], pulls[-1] + last])
