"""An environment and a measure as plain numbers, which is how a compiled loop takes them."""

from typing import NamedTuple

import numpy as np

from bandit_bounds.bandits.environments import (
    FOREVER,
    REACH,
    THRESHOLD_ALLOWANCE,
    WARP,
    Arms,
    Environment,
    Favourite,
    GaussianArms,
    Oblivious,
    PlannedAdversary,
    ThresholdAdversary,
    WorstCase,
)
from bandit_bounds.bandits.kernels import codes
from bandit_bounds.bandits.measures import Measure
from bandit_bounds.core.sampler import Floats, Integers


class Opponent(NamedTuple):
    options: Integers
    """At the places that `codes` names."""
    numbers: Floats
    phase_ends: Integers
    phase_means: Floats


def can_be_compiled(environment: Environment) -> bool:
    arms = environment.underlying
    is_known = isinstance(arms, Oblivious | GaussianArms | ThresholdAdversary | Favourite | PlannedAdversary)
    return is_known or not isinstance(arms, Arms | WorstCase)


def opponent(arms: Arms, environment: Environment, measure: Measure, horizon: int) -> Opponent:
    """`arms` are those that a run of `environment` drew."""
    options, numbers = np.zeros(codes.N_OPTIONS, dtype=np.int64), np.zeros(codes.N_NUMBERS)
    ends, means, feedback = np.array([FOREVER]), np.zeros((1, arms.n_arms)), environment.feedback
    source, noise = codes.BY_PHASE, codes.NO_NOISE
    match arms:
        case Oblivious():
            (ends, means), noise = arms.phases, codes.BERNOULLI if arms.is_bernoulli else codes.NO_NOISE
        case GaussianArms():
            means, noise, numbers[codes.SIGMA] = arms.mean_losses(1)[None], codes.GAUSSIAN, arms.sigma
        case ThresholdAdversary():
            source, options[codes.SWITCH_ROUND] = codes.BY_THRESHOLD, min(arms.switch_round, horizon)
            numbers[[codes.FIRST_LEVEL, codes.OTHER_LEVEL]] = arms.levels
        case Favourite():
            source = codes.BY_FAVOURITE
        case PlannedAdversary():
            source, numbers[[codes.WARP, codes.REACH]] = codes.BY_PLAN, (WARP, REACH)
    numbers[codes.ALLOWANCE] = THRESHOLD_ALLOWANCE
    kind = {"regret": codes.REGRET, "realised_regret": codes.REALISED, "pulls": codes.PULLS}[measure.kind]
    options[[codes.N_ARMS, codes.SOURCE, codes.NOISE]] = arms.n_arms, source, noise
    options[[codes.MEASURE, codes.COUNTED_ARM, codes.IS_FULL]] = kind, measure.arm, feedback.is_full
    options[codes.MAY_AVERAGE] = measure.may_average
    # A reward that is due after the horizon never arrives, however long after.
    options[[codes.BATCH, codes.DELAY]] = min(feedback.batch, horizon + 1), min(feedback.delay, horizon)
    options[codes.DEPTH] = min(feedback.batch + feedback.delay, horizon)
    return Opponent(options, numbers, ends.astype(np.int64), np.ascontiguousarray(means, dtype=float))
