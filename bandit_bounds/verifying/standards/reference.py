"""The user's own class as the standard. It is led through the target's history, and asked what it would play."""

from functools import partial

import numpy as np

from bandit_bounds.bandits.feedback import Courier
from bandit_bounds.bandits.global_random import borrowed_globals, seed_globals
from bandit_bounds.bandits.own import OwnPolicy, naming_the_line
from bandit_bounds.bandits.play import probabilities_of, run_generator
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats
from bandit_bounds.verifying.recording import History
from bandit_bounds.verifying.standards.base import TOLERANCE, Followed, Reading, Standard

NEVER_PLAYED = 1e-12
"""A class need not survive being led to an arm to which it gave less probability than this."""


def _led(policy: OwnPolicy, history: History, run: int, stream: int) -> Floats:
    """A round that the class did not live to see is NaN."""
    seed_globals(stream, run)
    player, paper = (
        policy.player(history.n_arms, run_generator(stream, run)),
        np.ones((history.arms.shape[1], history.n_arms)),
    )
    courier, gives_probabilities = Courier(history.feedback, player), callable(getattr(player, "probabilities", None))
    is_led_astray, answered = False, 0
    try:
        for step, move in enumerate(history.moves(run, history.lengths[run])):
            paper[step] = probabilities_of(player) if gives_probabilities else 0
            chosen = player.select()  # Some classes work out in select() what update() needs.
            paper[step, chosen] += not gives_probabilities
            is_led_astray, answered = is_led_astray or paper[step, move.arm] < NEVER_PLAYED, step + 1
            courier.end_round(step + 1, move.arm, move.reward)
    except Exception:
        if not is_led_astray:
            raise
        paper[answered:] = np.nan
    return paper


def _follow(policy: OwnPolicy, is_deterministic: bool, history: History, with_suspects: bool = True) -> Followed:
    with borrowed_globals(), naming_the_line():
        paper = np.array([_led(policy, history, run, 0) for run in range(len(history.arms))])
        again = paper if is_deterministic else paper[:4]  # A class may draw an arm only now and then.
        if not np.allclose(again, [_led(policy, history, run, 1) for run in range(len(again))], equal_nan=True):
            raise InputError(
                f"the reference {policy.name} is random, so it needs a probabilities() fixed by the history"
            )
    slack = np.where(np.isnan(paper), np.inf, 0.0 if is_deterministic else TOLERANCE)
    return Followed(np.nan_to_num(paper, nan=1), slack)


def standard(policy: OwnPolicy, n_arms: int) -> Standard:
    with naming_the_line():
        is_deterministic = not callable(getattr(policy.player(n_arms, run_generator(0, 0)), "probabilities", None))
    readings = [Reading("", partial(_follow, policy, is_deterministic))]
    return Standard(readings=lambda _: readings, is_deterministic=is_deterministic, takes_fractions=False)
