"""Exact expectations under U(0, 1) means and Bernoulli rewards, by enumerating every history.

Along one history G is a box of means and the likelihood is a polynomial, so quadrature between the edges of the
boxes is exact.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.polynomial import polynomial

from bandit_bounds.authoring import Floats, InputError, Integers
from bandit_bounds.bandits.environments import UniformPrior
from bandit_bounds.bandits.thompson.quadrature import gauss_legendre, posterior_at
from bandit_bounds.bandits.thompson.states import distinct_rows
from bandit_bounds.papers.bayes_ts.optimism import OptimisticAnalysis, Outcome

MAX_HISTORIES = 2**16
MAX_ARMS = 16
ERROR = 1e-13
"""An allowance for rounding in each expectation, per round."""


def best_arm_chance(successes: Sequence[int], failures: Sequence[int], arm: int) -> Fraction:
    """Pr(this arm has the largest mean | the rewards), by Bayes' rule in rational arithmetic."""
    integrand = np.array([Fraction(1)])
    for i, (s, f) in enumerate(zip(successes, failures, strict=True)):
        likelihood = np.array([Fraction(0)] * s + [Fraction((-1) ** j * math.comb(f, j)) for j in range(f + 1)])
        below = polynomial.polyint(likelihood)
        integrand = np.convolve(integrand, (likelihood if i == arm else below) / below.sum())
    return Fraction(polynomial.polyint(integrand).sum())


def _distinct(*columns: Floats) -> tuple[list[Floats], Integers]:
    """The distinct rows of some [history, arm] arrays taken together, and which of them each history has."""
    first, index = distinct_rows(np.hstack(columns))
    return [column[first] for column in columns], index


def _integrals(successes: Floats, failures: Floats, lows: Floats, highs: Floats) -> tuple[Floats, Floats, Floats]:
    """Of the likelihood over each box, as [history, arm]: where the arm is best, that times its mean, and its mean."""
    from scipy.special import beta, betainc

    (s, f, low, high), index = _distinct(successes, failures, lows, np.maximum(lows, highs))
    edges = np.unique([low, high])
    nodes, weights = gauss_legendre(int((s + f + 1).sum(axis=1).max()) // 2 + 1)
    widths = np.diff(edges)[:, None]
    x, dx = (edges[:-1, None] + widths * nodes).ravel(), (widths * weights).ravel()
    density, cdf = posterior_at(x, s, f)
    density *= (low[..., None] < x) & (x < high[..., None])
    start, end = betainc(s + 1, f + 1, low), betainc(s + 1, f + 1, high)
    below = cdf.clip(start[..., None], end[..., None]) - start[..., None]

    def over_others(values: Floats) -> Floats:
        return np.stack([np.delete(values, arm, axis=1).prod(axis=1) for arm in range(s.shape[1])], axis=1)

    evidence = beta(s + 1, f + 1).prod(axis=1, keepdims=True)
    best = density * over_others(below)
    mean = (density @ (x * dx)) * over_others(end - start)
    return (evidence * (best @ dx))[index], (evidence * (best @ (x * dx)))[index], (evidence * mean)[index]


def _refuse_unless_enumerable(analysis: OptimisticAnalysis) -> None:
    n_arms = analysis.prior.n_arms
    if analysis.prior != UniformPrior(n_arms):
        raise InputError("histories are enumerated only for prior=uniform with Bernoulli rewards; use --runs")
    if n_arms > MAX_ARMS:
        raise InputError(f"histories are enumerated for at most {MAX_ARMS} arms; use --runs")
    longest = int(math.log2(MAX_HISTORIES) / math.log2(2 * n_arms))
    if analysis.horizon > longest:
        raise InputError(f"with K={n_arms} histories are enumerated up to T={longest}; use --runs")


def expectations(analysis: OptimisticAnalysis) -> tuple[Outcome, Outcome]:
    """The expectations of 1, R and X: over all runs, and over those in G."""
    _refuse_unless_enumerable(analysis)
    n_arms = analysis.prior.n_arms
    choices = np.ones(1)  # The policy's share of each history's probability.
    s, f, low, upper_sums, upper_played = np.zeros((5, 1, n_arms))
    high = low + 1
    for _ in range(analysis.horizon):
        average, radius, upper = s / np.maximum(s + f, 1), analysis.radius(s + f), analysis.upper(s + f, s)
        low, high = np.maximum(low, average - radius), np.minimum(high, average + radius)
        (successes, failures), index = _distinct(s, f)
        chances = analysis.policy.chances(successes, failures)[index]
        parent, arm, reward = np.indices((len(s), n_arms, 2)).reshape(3, -1)
        played, won = np.eye(n_arms)[arm], reward[:, None]
        choices = choices[parent] * chances[parent, arm]
        s, f, low, high = s[parent] + played * won, f[parent] + played * (1 - won), low[parent], high[parent]
        upper_sums, upper_played = (upper_sums + upper)[parent], upper_played[parent] + played * upper[parent]

    def over(lows: Floats, highs: Floats) -> Outcome:
        is_best, best_mean, mean = _integrals(s, f, lows, highs)
        mass = is_best.sum(axis=1)
        regret = (analysis.horizon * best_mean - (s + f) * mean).sum(axis=1)
        excess = mass * upper_played.sum(axis=1) - (is_best * upper_sums).sum(axis=1)
        return Outcome(*(math.fsum(choices * part) for part in (mass, regret, regret + excess)))

    return over(np.zeros_like(low), np.ones_like(high)), over(low, high)
