"""Exponential weights, with Exp3 and Poly INF, and their usual faults."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bandit_bounds.bandits.general.policy import Weights
from bandit_bounds.bandits.tsallis.reference import weights as tsallis_weights
from bandit_bounds.core.sampler import Floats
from bandit_bounds.verifying.recording import History
from bandit_bounds.verifying.standards import weighted
from bandit_bounds.verifying.standards.base import Followed, Standard


@dataclass(frozen=True)
class Lane:
    """The algorithm with at most one thing changed."""

    description: str
    eta: Floats
    gamma: Floats
    """Both by round."""
    offset: float
    sign: float = -1.0
    """A reward x adds (offset + sign x)/p to the estimated loss."""
    is_weighted: bool = True


def _variants(policy: Weights, K: int, horizon: int, with_suspects: bool) -> list[Lane]:
    rounds = np.arange(1.0, horizon + 1)
    eta, gamma, offset = policy.eta(rounds), policy.gamma(rounds), float(not policy.on_gains)
    lane = partial(Lane, eta=eta, gamma=gamma, offset=offset)
    lanes = [lane("")] * weighted.COPIES
    if not with_suspects:
        return lanes
    ours, other = ("rewards", "losses") if policy.on_gains else ("losses", "rewards")
    lanes += [
        lane("rewards are taken for losses", offset=offset - 1, sign=1.0),
        lane(f"{other} are importance-weighted in place of {ours}", offset=1 - offset),
        lane("the reward is not divided by the arm's probability (no importance weighting)", is_weighted=False),
        lane("the exponent lacks its division by K", eta=K * eta),
        *(
            lane(f"the exponent is off by a factor, about {f} times the paper's", eta=f * eta)
            for f in (0.5, 0.9, 1.1, 2)
        ),
    ]
    if policy.gamma.constant == 0:
        return lanes
    mixings = {
        "no uniform share is mixed in": 0 * gamma,
        "γ/K is added without the factor 1 − γ, and the sum divided out": gamma / (1 + gamma),
        "γ is added in place of γ/K": gamma * K / (1 - gamma + gamma * K),
        "γ and 1 − γ are swapped": 1 - gamma,
    }
    return [*lanes, *(lane(f"the mixing is wrong: {how}", gamma=share) for how, share in mixings.items())]


class _Lanes:
    def __init__(self, policy: Weights, lanes: list[Lane], history: History) -> None:
        self._policy, self._ix = policy, policy.ix(np.arange(1.0, history.arms.shape[1] + 1))
        self._columns = {
            name: np.array([vars(lane)[name] for lane in lanes]).T[..., None, None] for name in vars(lanes[0])
        }
        self._estimates = np.zeros((len(lanes), len(history.arms), history.n_arms))

    def probabilities(self, t: int) -> Floats:
        scaled, gamma = self._columns["eta"][t - 1] * self._estimates, self._columns["gamma"][t - 1]
        if self._policy.alpha == 1:
            w = np.exp(scaled.min(axis=-1, keepdims=True) - scaled)
        else:
            w = tsallis_weights(scaled, 1.0, self._policy.alpha)
        return (1 - gamma) * w / w.sum(axis=-1, keepdims=True) + gamma / w.shape[-1]

    def learn(self, t: int, is_drawn: Floats, rewards: Floats, weights: Floats) -> None:
        lane, beta = self._columns, self._policy.bias
        divisors = np.where(lane["is_weighted"], weights + self._ix[t - 1], 1)
        estimate = is_drawn * (lane["offset"] + lane["sign"] * rewards) / divisors
        self._estimates += np.log1p((beta * estimate).clip(1e-15 - 1)) / beta if beta else estimate


def _follow(policy: Weights, manner: weighted.Manner, history: History, with_suspects: bool = True) -> Followed:
    lanes = _variants(policy, history.n_arms, history.arms.shape[1], with_suspects)
    suspects = [lane.description for lane in lanes[weighted.COPIES :]]
    followed = weighted.follow(_Lanes(policy, lanes, history), suspects, history, manner)
    if with_suspects and history.feedback.is_late:
        stale = _Lanes(policy, lanes[: weighted.COPIES], history)
        late = weighted.follow(stale, [], history, manner, divides_on_arrival=True)
        return Followed(followed.paper, followed.slack, {**followed.suspects, weighted.DIVIDES_ON_ARRIVAL: late.paper})
    return followed


def standard(policy: Weights, *, is_late: bool) -> Standard:
    return Standard(
        readings=partial(weighted.readings, partial(_follow, policy), is_late),
        is_uniform=policy.eta.constant == 0 or policy.gamma.constant == 1,
        is_adversarial=True,
    )
