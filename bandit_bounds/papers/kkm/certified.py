"""An upper bound on how often Thompson Sampling draws a worse arm, by the argument of Agrawal and Goyal (2013).

Take a threshold y between μ_a and μ_1, and let G be an arm's posterior mass above y after s draws. A draw of arm a
with its sample at most y is at most (1 − G_1)/G_1 times as likely as a draw of the best arm. One with its sample above
y happens once at most for each s, and with probability at most T G_a. So

    E N_a(T) ≤ Σ_s E[(1 − G_1)/G_1] + Σ_s E min(1, T G_a).

The first sum is the cost of a starved best arm. docs/papers/kkm.md derives the tails of both.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from bandit_bounds.authoring import Floats, InputError, kl, quantity
from bandit_bounds.papers.kkm.setting import Means

MOST_UNLIKE_MEANS = 50
CLOSEST = 1e-4
MOST_TERMS = 1500
"""Of a sum that are added one by one. The rest are charged their closed-form bound."""
NEGLIGIBLE = 0.1
ALLOWANCE = 1 + 1e-8
"""For rounding: a term is a sum of exponentials of log-factorials, each good to 1e-11."""
SHARES = (0.5, 0.6, 0.7, 0.8, 0.9)
"""The thresholds tried, as shares of the way from μ_a to μ_1."""


def _laws(mean: float, y: float, terms: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For s = 0, 1, ...: the logarithms of Pr(S successes), of G = Pr(Bin(s + 1, y) ≤ S) and of 1 − G."""
    from scipy.special import gammaln

    factorials, k = gammaln(np.arange(terms + 2) + 1.0), np.arange(terms + 1)

    def masses(n: int, p: float) -> Floats:
        choices = factorials[n] - factorials[: n + 1] - factorials[: n + 1][::-1]
        return choices + k[: n + 1] * math.log(p / (1 - p)) + n * math.log1p(-p)

    for s in range(terms):
        of_y = masses(s + 1, y)
        yield masses(s, mean), np.logaddexp.accumulate(of_y[:-1]), np.logaddexp.accumulate(of_y[:0:-1])[::-1]


def starvation_tail(mu_1: float, y: float, first: int) -> float:
    """At least Σ_{s ≥ first} E[(1 − G_1)/G_1]. One part is for fewer than y (s + 1) successes, and one for more."""
    odds = mu_1 * (1 - y) / (y * (1 - mu_1))
    slow = -2 * math.log1p(-(math.dist((y**0.5, (1 - y) ** 0.5), (mu_1**0.5, (1 - mu_1) ** 0.5)) ** 2) / 2)
    parts = (odds ** (y + 1) / ((1 - y) * (odds - 1)), kl(y, mu_1)), (2 * (1 - y + y * math.sqrt(odds)), slow)
    return sum(factor * math.exp(-first * rate) / -math.expm1(-rate) for factor, rate in parts)


@lru_cache(maxsize=1024)
def starvation_cost(mu_1: float, y: float) -> float:
    """At least Σ_s E[(1 − G_1)/G_1], over every s."""
    terms = next((n for n in range(0, MOST_TERMS, 25) if starvation_tail(mu_1, y, n) < NEGLIGIBLE), MOST_TERMS)
    summed = sum(np.exp(chance + below - above).sum() for chance, above, below in _laws(mu_1, y, terms))
    return ALLOWANCE * float(summed + starvation_tail(mu_1, y, terms))


def decay(mu_a: float, y: float, beta: float) -> float:
    """A κ with E min(1, T G_a) ≤ T^β exp(−κ s), for β in (0, 1]. As β falls to 0, κ/β rises to kl(μ_a, y)."""
    step = math.log(y * (1 - mu_a) / (mu_a * (1 - y))) / (1 + beta)
    return -beta * math.log1p(y * math.expm1(-step)) - math.log1p(mu_a * math.expm1(beta * step))


def _geometric_sum(horizon: int, beta: float, kappa: float, first: int) -> float:
    """At least Σ_{s ≥ first} min(1, T^β exp(−κ s))."""
    start = max(first, math.ceil(beta * math.log(horizon) / kappa))
    return start - first + math.exp(beta * math.log(horizon) - kappa * start) / -math.expm1(-kappa)


@lru_cache(maxsize=32)
def _likely_states(mean: float, y: float, terms: int) -> tuple[Floats, Floats, float]:
    """The chance and the G of each count of draws and successes that is not very rare, and the chances of the rest."""
    chances, above = np.exp(np.concatenate([np.stack(law[:2]) for law in _laws(mean, y, terms)], axis=1))
    return chances[chances > 1e-12], above[chances > 1e-12], float(chances[chances <= 1e-12].sum())


def exploration_cost(mu_a: float, y: float, horizon: int) -> float:
    """At least Σ_s E min(1, T G_a), over every s."""
    rates = [(beta, decay(mu_a, y, beta)) for beta in (1, 0.5, 0.25, 0.1, 0.03)]

    def tail(first: int) -> float:
        return min(_geometric_sum(horizon, beta, kappa, first) for beta, kappa in rates)

    terms = next((n for n in (100, 200, 400, 800) if tail(n) < NEGLIGIBLE), MOST_TERMS)
    chances, above, left_out = _likely_states(mu_a, y, terms)
    return ALLOWANCE * float(chances @ np.minimum(1, horizon * above) + left_out + tail(terms))


@lru_cache(maxsize=1024)
def most_pulls(mu_a: float, mu_1: float, horizon: int) -> float:
    """At least E N_a(T), whatever the other arms are."""
    least = math.inf
    for y in (mu_a + share * (mu_1 - mu_a) for share in SHARES):
        if (pulls := starvation_cost(mu_1, y) + exploration_cost(mu_a, y, horizon)) > least:
            break  # Any threshold gives a bound, and from here the cost of starvation soars.
        least = pulls
    return least


@lru_cache(maxsize=1024)
def constant_of_arm(mu_a: float, mu_1: float, epsilon: float) -> float:
    """A C with E N_a(T) ≤ (1 + ε) log T/kl(μ_a, μ_1) + C for every T."""
    from scipy.optimize import brentq

    needed = kl(mu_a, mu_1) / (1 + epsilon)
    least = brentq(lambda y: kl(mu_a, y) - needed, mu_a, mu_1)
    constants = [math.inf]
    for y in (least + share * (mu_1 - least) for share in (0.01, 0.03, 0.08, 0.2)):
        betas = (
            beta for beta in np.geomspace(1, 1e-7, 400).tolist() if decay(mu_a, y, beta) >= ALLOWANCE * beta * needed
        )
        if beta := next(betas, None):
            # Of min(1, T^β exp(−κ s)), at most β log T/κ + 1 terms are 1, and the rest are a geometric series.
            constants.append(starvation_cost(mu_1, y) + 1 + ALLOWANCE / -math.expm1(-decay(mu_a, y, beta)))
    return min(constants)


def _over_arms(pulls: Callable[[float], float], mu: Means, mu_1: float) -> float:
    arms = Counter(mu)
    if len(arms) > MOST_UNLIKE_MEANS:
        raise InputError(f"the certified bound takes at most {MOST_UNLIKE_MEANS} different means")
    if not all(CLOSEST <= mean <= mu_1 - CLOSEST and mu_1 <= 1 - CLOSEST for mean in arms):
        raise InputError(f"the certified bound needs means at least {CLOSEST:g} from 0, from 1 and from the best")
    return math.fsum(count * (mu_1 - mean) * pulls(mean) for mean, count in arms.items())


@quantity("U(T)", "U(T)")
def most_regret(mu: Means, mu_1: float, horizon: int) -> float:
    return _over_arms(lambda mu_a: most_pulls(mu_a, mu_1, horizon), mu, mu_1)


@quantity("C(ε, μ)", r"C(\epsilon, \mu)")
def explicit_constant(mu: Means, mu_1: float, epsilon: float) -> float:
    if epsilon < 0.01:
        raise InputError("the constant C is worked out for epsilon ≥ 0.01")
    return _over_arms(lambda mu_a: constant_of_arm(mu_a, mu_1, epsilon), mu, mu_1)
