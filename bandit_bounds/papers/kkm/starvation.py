"""The chance that Thompson Sampling has hardly drawn the better of two arms: far too rare to sample."""

import numpy as np

from bandit_bounds.authoring import Floats, InputError, Integers
from bandit_bounds.bandits.thompson.exact import Pulls, Tables, after_round

MAX_WORK = 6e8


def _first_arm_wins(log_factorials: Floats, pulls_1: int, pulls_2: int, sharpness: int) -> Floats:
    """Pr(θ_1 > θ_2) as [S_1, S_2]. It is Pr(Bin(c N_1 + 1, θ_2) ≤ c S_1), and that count is beta-binomial."""
    trials, total = sharpness * pulls_1 + 1, sharpness * pulls_2
    rows = log_factorials[np.arange(trials + 1)[:, None] + sharpness * np.arange(pulls_2 + 1)]  # log (i + c S_2)!
    constant = log_factorials[trials] + log_factorials[total + 1] - log_factorials[total + trials + 1]
    log_masses = rows[:-1] + rows[:0:-1, ::-1]
    log_masses += (constant - log_factorials[:trials] - log_factorials[trials:0:-1])[:, None]
    log_masses -= rows[0] + rows[0, ::-1]
    return np.minimum(np.exp(log_masses).cumsum(axis=0)[::sharpness], 1)


def starvation_chances(mu_1: float, mu_2: float, limits: Integers, sharpness: int = 1) -> Floats:
    """Pr(N_1(t) ≤ limits[t − 1]) for each t. States above the largest limit can never count, and are dropped."""
    from scipy.special import gammaln

    horizon, most = len(limits), int(limits.max())
    if sharpness * (horizon * (most + 2)) ** 2 / 4 > MAX_WORK:
        raise InputError(f"the recursion has too many states at T={horizon} with up to {most} draws; lower T or b")
    log_factorials = gammaln(np.arange(sharpness * horizon + 4) + 1.0)

    def played(pulls: Pulls) -> tuple[Floats, Floats]:
        first = _first_arm_wins(log_factorials, pulls[0], pulls[1], sharpness).ravel()
        return first, 1 - first

    chances = []
    law: Tables = {(0, 0): np.ones(1)}
    for limit in limits:
        law = {pulls: mass for pulls, mass in after_round(law, played, (mu_1, mu_2)).items() if pulls[0] <= most}
        chances.append(sum(mass.sum() for pulls, mass in law.items() if pulls[0] <= limit))
    return np.array(chances)
