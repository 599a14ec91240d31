"""Index policies: the arm played must have the largest index, with any tie-break."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from bandit_bounds.bandits.general.formulas import NEVER, Schedule
from bandit_bounds.bandits.general.rules import undefined_index
from bandit_bounds.bandits.indices.formulas import Headroom, Level
from bandit_bounds.core.sampler import Floats
from bandit_bounds.formula.evaluation import Scope
from bandit_bounds.formula.expression import Expression, symbols_in
from bandit_bounds.verifying.recording import History
from bandit_bounds.verifying.standards.base import ARRIVALS, TOLERANCE, Followed, Reading, Standard

TIE = 2e-4
"""Indices this close count as tied, which admits a root found to four decimals."""
WAITS_TO_EXPLORE = "It plays only arms with no reward yet, until each has one."


@dataclass(frozen=True)
class Seen:
    """Of each arm's rewards before each round, as [run, round, arm]."""

    pulls: Floats
    mean: Floats
    var: Floats
    t: Floats


Index = Callable[[Seen, float], Floats]
"""Its second argument multiplies the level of exploration."""
Clock = Callable[[History], Floats]


def _rounds(history: History) -> Floats:
    return np.arange(1.0, history.arms.shape[1] + 1)


def _follow(
    index: Index,
    epsilon: Schedule,
    clock: Clock,
    history: History,
    with_suspects: bool = True,
    *,
    waits_to_explore: bool = False,
) -> Followed:
    pulls = history.totals_before(np.ones_like(history.rewards))
    mean, square = (history.totals_before(history.rewards**power) / np.maximum(pulls, 1) for power in (1, 2))
    seen = Seen(pulls, mean, np.maximum(square - mean**2, 0), np.maximum(clock(history), 1)[:, None])
    explores, share = epsilon.constant != 0, epsilon(seen.t)

    def play(indices: Floats) -> Floats:
        is_largest = 1.0 * (indices >= indices.max(axis=-1, keepdims=True) - TIE)
        return (
            (1 - share) * is_largest / is_largest.sum(axis=-1, keepdims=True).clip(1) + share / history.n_arms
            if explores
            else is_largest
        )

    suspects, indices = {}, index(seen, 1)
    if with_suspects:
        suspects["rewards are taken for losses"] = play(index(Seen(pulls, 1 - mean, seen.var, seen.t), 1))
    if not explores:
        suspects |= {"the exploration bonus is lost": play(index(seen, 0))} if with_suspects else {}
        return Followed(play(indices), np.zeros_like(mean), suspects, indices)
    # Code breaks ties, and ranks an arm with no reward yet, in its own way. Every arm has its share of ε all the same.
    of_seen = np.where(pulls > 0, indices, -np.inf)
    may_lead = (pulls == 0) | (of_seen >= of_seen.max(axis=-1, keepdims=True) - TIE)
    is_waiting = waits_to_explore & (pulls == 0).any(axis=-1, keepdims=True)
    may_lead, explored = np.where(is_waiting, pulls == 0, may_lead), np.where(is_waiting, 0, share)
    leeway = (1 - explored) * may_lead
    paper = explored / history.n_arms + leeway / may_lead.sum(axis=-1, keepdims=True).clip(1)
    return Followed(paper, np.full(paper.shape, TOLERANCE), suspects, indices, leeway)


def _standard(
    indices: Mapping[str, Index], *, epsilon: Schedule = NEVER, is_late: bool, fractions: bool = True
) -> Standard:
    clocks: dict[str, Clock] = {
        "": _rounds,
        "It counts t as the rounds already played.": lambda history: _rounds(history) - 1,
    }
    if is_late:
        clocks[ARRIVALS] = lambda history: history.arrived.astype(float) + 1
        clocks["It counts t as the rewards that have arrived."] = lambda history: history.arrived.astype(float)
    openings = {"": False} | ({WAITS_TO_EXPLORE: True} if is_late and epsilon.constant != 0 else {})
    readings = [
        Reading(
            " ".join(filter(None, (note, counting, opening))),
            partial(_follow, index, epsilon, clock, waits_to_explore=waits),
            drops_horizon=note in USUAL_LEVELS,
        )
        for opening, waits in openings.items()
        for counting, clock in clocks.items()
        for note, index in indices.items()
    ]
    return Standard(
        readings=lambda _: readings,
        is_deterministic=epsilon.constant == 0,
        is_uniform=epsilon.constant == 1,
        takes_fractions=fractions,
    )


def _typed_index(tree: Expression, tries_each_arm: bool, seen: Seen, factor: float) -> Floats:
    pulls = np.maximum(seen.pulls, tries_each_arm)
    values = {"pulls": pulls, "mean": seen.mean, "total": seen.mean * seen.pulls, "var": seen.var, "t": seen.t}
    indices = Scope({name: values[name] for name in symbols_in(tree)})(tree) + 0 * pulls
    indices = indices if factor == 1 else seen.mean + math.sqrt(factor) * np.nan_to_num(indices - seen.mean)
    if tries_each_arm:
        has_unseen = (seen.pulls == 0).any(axis=-1, keepdims=True)
        indices = np.where(seen.pulls == 0, np.inf, np.where(has_unseen, np.nan_to_num(indices), indices))
    is_declared = factor == 1 and seen.t[-1, 0] == len(seen.t)
    if is_declared and np.isnan(indices).any():
        raise undefined_index(tree, int(np.isnan(indices).any(axis=(0, 2)).argmax()) + 1)
    return indices


def typed(tree: Expression, epsilon: Schedule = NEVER, *, tries_each_arm: bool = True, is_late: bool) -> Standard:
    return _standard({"": partial(_typed_index, tree, tries_each_arm)}, epsilon=epsilon, is_late=is_late)


def _log(t: Floats) -> Floats:
    return np.log(np.maximum(t, 1))


USUAL_LEVELS: dict[str, Level] = {
    "Its level is ln t, the usual choice, in place of the paper's ln t + ln ln T.": np.log,
    "Its level is ln t + ln ln t, in place of the paper's ln t + ln ln T.": lambda t: np.log(t) + _log(np.log(t)),
    "Its level is ln t + 3 ln ln t, in place of the paper's ln t + ln ln T.": lambda t: np.log(t) + 3 * _log(np.log(t)),
}


def by_level(headroom: Headroom, levels: Mapping[str, Level], *, is_late: bool) -> Standard:
    """KL-UCB or Bayes-UCB."""

    def index(level: Level, seen: Seen, factor: float) -> Floats:
        successes = np.round(seen.mean * seen.pulls)
        return 1 - headroom(successes, seen.pulls - successes, factor * level(seen.t) + 0 * successes)

    return _standard({note: partial(index, level) for note, level in levels.items()}, is_late=is_late, fractions=False)
