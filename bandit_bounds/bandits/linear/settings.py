"""The NAME=VALUE settings that describe a linear bandit."""

import math

import numpy as np

from bandit_bounds.bandits.linear.arm_sets import ArmSet, Ellipsoid, Polytope, Rows
from bandit_bounds.bandits.linear.bandit import LinearBandit, Noise, NormalPrior, PointMass, Prior
from bandit_bounds.bandits.linear.exploration import AlongAxes, Exploration, Skewed
from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.domain import MAX_ENTRIES, choice, integer, real, reals
from bandit_bounds.formula.expression import Var
from bandit_bounds.formula.instance import Instance

MAX_CONDITION = 1e8


def read_vector(text: str) -> tuple[float, ...]:
    z = reals()(text)
    if any(z) and not 1e-30 <= math.hypot(*z) <= 1e30:
        raise InputError("its norm must be 0 or in [1e-30, 1e30]")
    return z


def _read_rows(text: str) -> Rows:
    rows: list[tuple[float, ...]] = []
    for row in text.split(":"):
        rows.append(read_vector(row))
        if len(rows[-1]) != len(rows[0]):
            raise InputError("its arms, which colons separate, must have the same number of entries")
        if len(rows) * len(rows[0]) > MAX_ENTRIES:
            raise InputError(f"has more than {MAX_ENTRIES:,} entries")
    return tuple(rows)


def _lengths(instance: Instance) -> dict[str, int]:
    vectors = {name: len(instance[name]) for name in ("z", "w", "y", "axes") if name in instance}
    return vectors | {name: len(instance[name][0]) for name in ("vertices", "b") if name in instance}


def _dimension(instance: Instance) -> int | None:
    return next(iter(_lengths(instance).values()), None)


def agreed_dimension(instance: Instance) -> int:
    """Refuses settings that disagree on it."""
    r = instance["r"]
    for name, length in _lengths(instance).items():
        if length != r:
            each = " for each arm" if name in ("vertices", "b") else ""
            raise InputError(f"{name}= has {length} entries{each}, but the dimension r is {r}")
    return r


def arm_set(instance: Instance) -> ArmSet:
    agreed_dimension(instance)
    if "vertices" not in instance:
        return Ellipsoid(instance["axes"])
    if "axes" in instance:
        raise InputError("axes= and vertices= each describe the arms; give one")
    return Polytope(instance["vertices"])


def _bandit(instance: Instance, prior: Prior) -> LinearBandit:
    return LinearBandit(prior, arm_set(instance), Noise(instance["noise"]), instance["sigma"])


def _exploration(instance: Instance) -> Exploration:
    arms, r = instance["environment"].arms, instance["r"]
    if "b" not in instance and isinstance(arms, Ellipsoid):
        return AlongAxes(arms.semi_axes)
    rows = instance["b"] if "b" in instance else arms.vertices[:r]
    if len(rows) != r or not np.linalg.cond(rows) <= MAX_CONDITION:
        source = "b=" if "b" in instance else "without b=, the first vertices"
        raise InputError(f"{source} must be {r} independent arms, of condition number at most {MAX_CONDITION:g}")
    for k, row in enumerate(rows, start=1):
        if not arms.contains(row):
            raise InputError(f"arm {k} of b= is not in the set of arms")
    return Skewed(rows)


z = Var("z", read_vector, "the parameter vector, as in z=0.6,-0.8")
r = Var("r", integer(1, MAX_ENTRIES), "the dimension", lambda given: _dimension(given) or 2)
AXES = Var(
    "axes",
    reals(1e-6, 1e6),
    "the semi-axes of an ellipsoid of arms, in place of the unit sphere",
    lambda given: (1.0,) * given["r"],
)
sigma = Var("sigma", real(1e-9, 1e9), "the errors' standard deviation", 1.0)
_ARMS_AND_ERRORS = (
    AXES,
    Var("vertices", _read_rows, "the arms of a polytope, in place of the unit sphere, as in vertices=1,0:0,1"),
    Var("b", _read_rows, "the r arms to explore, as in b=1,0:0.6,0.8; by default the semi-axes or first vertices"),
    Var("noise", choice(*(law.value for law in Noise)), "gaussian, sign (±σ) or uniform errors", "gaussian"),
    sigma,
    Var("exploration", meaning="the arms b_k that are explored", default=_exploration),
)

LINEAR_BANDIT = (
    z,
    r.but(meaning="the dimension; without z=, Z is drawn from N(0, I/r)", default=_dimension),
    Var("T", integer(1), "the horizon"),
    *_ARMS_AND_ERRORS,
    Var(
        "environment",
        meaning="what the policy plays against",
        default=lambda given: _bandit(given, PointMass(given["z"]) if "z" in given else NormalPrior(given["r"])),
    ),
)
AT_FIXED_Z = (
    z.but(meaning=f"{z.meaning}; 1,0,...,0 by default", default=lambda given: (1.0,) + (0.0,) * (given["r"] - 1)),
    r,
    *_ARMS_AND_ERRORS,
    Var(
        "environment",
        meaning="what the policy plays against",
        default=lambda given: _bandit(given, PointMass(given["z"])),
    ),
)
"""For a statement about one z. Every setting has a default."""

ANY_LINEAR_BANDIT = LINEAR_BANDIT[-1].but(needs=LINEAR_BANDIT[:-1])
