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


def _led(policy: OwnPolicy, history: History, run: int, stream: int) -> Floats:
    seed_globals(stream, run)
    player, paper = (
        policy.player(history.n_arms, run_generator(stream, run)),
        np.ones((history.arms.shape[1], history.n_arms)),
    )
    courier, gives_probabilities = Courier(history.feedback, player), callable(getattr(player, "probabilities", None))
    for step, move in enumerate(history.moves(run, history.lengths[run])):
        paper[step] = probabilities_of(player) if gives_probabilities else 0
        chosen = player.select()  # Some classes work out in select() what update() needs.
        paper[step, chosen] += not gives_probabilities
        courier.end_round(step + 1, move.arm, move.reward)
    return paper


def _follow(policy: OwnPolicy, is_deterministic: bool, history: History, with_suspects: bool = True) -> Followed:
    with borrowed_globals(), naming_the_line():
        paper = np.array([_led(policy, history, run, 0) for run in range(len(history.arms))])
        again = paper if is_deterministic else paper[:4]  # A class may draw an arm only now and then.
        if not np.allclose(again, [_led(policy, history, run, 1) for run in range(len(again))]):
            raise InputError(
                f"the reference {policy.name} is random, so it needs a probabilities() fixed by the history"
            )
    return Followed(paper, np.full(paper.shape, 0.0 if is_deterministic else TOLERANCE))


def standard(policy: OwnPolicy, n_arms: int) -> Standard:
    with naming_the_line():
        is_deterministic = not callable(getattr(policy.player(n_arms, run_generator(0, 0)), "probabilities", None))
    readings = [Reading("", partial(_follow, policy, is_deterministic))]
    return Standard(readings=lambda _: readings, is_deterministic=is_deterministic, takes_fractions=False)
