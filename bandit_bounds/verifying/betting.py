"""A sequential test that actions were drawn from given probabilities.

Before each round, each bet fixes a payoff per arm whose mean is at most 1 under any probabilities within the slack
of the paper's, with any tie-break. A bet's wealth is then a non-negative supermartingale for an honest target, and so
is the average over all bets and scopes. By Ville's inequality that average ever reaches 1/FALSE_ALARM_RATE with at most
that probability.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from bandit_bounds.core.sampler import Floats
from bandit_bounds.verifying.recording import History
from bandit_bounds.verifying.standards.base import Followed

FALSE_ALARM_RATE = 1e-7
"""Of the test on actions. The bound checks add 1e-10 each, which keeps the total under 1e-6."""

WINDOWS = ((0, 12), (12, 60), (60, 300), (300, None), (0, None))
"""Each bet is also scored on these ranges of rounds alone, so that a fault in one is not diluted by the others."""
LONG_WINDOWS = ((0, None), *((1000 * 2**n, end) for n in range(10) for end in (2000 * 2**n, None)))
SMOOTHING = 0.02


def general_bets(paper: Floats, history: History) -> Iterator[tuple[str, Floats]]:
    """Ways of playing otherwise that stand for no particular fault."""
    n_arms = history.n_arms
    for power in (0.5, 0.8, 0.92, 1.08, 1.25, 2):
        tempered = paper.clip(1e-100) ** power
        way = "explores more" if power < 1 else "is greedier"
        name = f"it {way} than the paper, with probabilities about the paper's to the power {power}"
        yield name, tempered / tempered.sum(axis=-1, keepdims=True)
    previous = np.where(np.arange(paper.shape[1])[:, None] > 0, np.eye(n_arms)[np.roll(history.arms, 1, axis=1)], paper)
    others = {
        "a uniformly random arm": np.full(n_arms, 1 / n_arms),
        "the first arm": np.eye(n_arms)[0],
        "the last arm": np.eye(n_arms)[-1],
        "the arm that it played before": previous,
    }
    for name, other in others.items():
        for share in (0.02, 0.1, 0.5, 1):
            yield f"in about {share:.0%} of rounds it plays {name}", (1 - share) * paper + share * other
    is_drawn = np.eye(n_arms)[history.arms]
    is_tried = is_drawn.cumsum(axis=1) > is_drawn
    kept = paper.clip(1e-100) * (is_tried | ~is_tried.any(axis=-1, keepdims=True))
    yield "it keeps to the arms that it has tried", kept / kept.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Winnings:
    """Sums over rounds, by bet. Those of independent batches add up."""

    names: tuple[str, ...]
    log_wealth: Floats
    """As [bet, window]."""
    if_true: Floats
    """The log wealth that each bet would expect, were the target to play as the bet says."""

    def __add__(self, other: "Winnings") -> "Winnings":
        sums = (getattr(self, name) + getattr(other, name) for name in ("log_wealth", "if_true"))
        return Winnings(self.names, *sums)


def gains_of(play: Floats, followed: Followed, counts: np.ndarray) -> Floats:
    """The log of what a bet on `play` pays for each arm."""
    odds = (play + SMOOTHING) / (followed.nearest(play) + SMOOTHING)
    slack = np.where(counts[..., None], followed.slack, 0)
    most_expected = followed.largest_mean(odds) + (slack * np.abs(odds - 1)).sum(axis=-1, keepdims=True)
    return np.log(odds / most_expected) * counts[..., None]


def settle(
    bets: Iterable[tuple[str, Floats]],
    followed: Followed,
    history: History,
    counts: np.ndarray,
    *,
    is_long: bool = False,
) -> Winnings:
    """`counts` marks the rounds that are bet on, as [run, round]; it must not depend on their actions."""
    names, log_wealth, if_true = [], [], []
    for name, play in bets:
        gains = gains_of(play, followed, counts)
        by_round = np.take_along_axis(gains, history.arms[..., None], axis=-1).sum(axis=(0, 2))
        names.append(name)
        log_wealth.append([by_round[start:end].sum() for start, end in (LONG_WINDOWS if is_long else WINDOWS)])
        if_true.append((play * gains).sum())
    return Winnings(tuple(names), np.array(log_wealth), np.array(if_true))


def log_evidence(by_group: list[Winnings], n_groups: int) -> float:
    """The log of the average wealth, over the groups pooled and each alone. A group not yet begun has wealth 1."""
    if not (wealths := [winnings.log_wealth for winnings in by_group]):
        return 0.0
    scopes = np.array([sum(wealths), *wealths, *[wealths[0] * 0] * (n_groups - len(wealths))])
    return float(np.logaddexp.reduce(scopes, axis=None) - math.log(scopes.size))


def is_beyond_chance(evidence: float) -> bool:
    return evidence >= -math.log(FALSE_ALARM_RATE)
