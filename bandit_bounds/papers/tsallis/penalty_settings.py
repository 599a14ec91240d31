"""The settings that describe a deterministic path, and the ranges in which the rest of it is searched."""

import math
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import Floats, Var
from bandit_bounds.papers.tsallis.penalty_paths import Path
from bandit_bounds.papers.tsallis.rising_rates import HALF_BY_DEFAULT, THEOREM_RATES, rises

MAX_ENTRIES = 1000
"""Arms times phases: each costs mpmath some milliseconds."""
MAX_SEARCHED_ARMS = 16
SEARCHED_PHASES = 4
SEARCHED_ALPHAS = (0.0, 0.1, 0.5, 0.9, 1.0)
LEAST_RISE = 1.05
"""Under rate=rising. Left alone, a search settles on a constant rate, where the amended lemmas are tight too."""
TOLERANCE = 1e-20
"""Absolute. The settings' ranges keep every term below 1e33, so mpmath has digits to spare."""
PATH_SETTINGS = ("rounds", "eta", "losses", "xi", "u", "x")


def _read_x(text: str) -> float:
    return math.inf if text.lower() in ("inf", "∞") else authoring.real(1, 20)(text)


def _read_rounds(text: str) -> tuple[int, ...]:
    rounds = authoring.reals(1, 1e12)(text)
    if any(length % 1 for length in rounds):
        raise authoring.InputError("must be whole numbers")
    return tuple(map(int, rounds))


def n_phases(instance: authoring.Instance) -> int:
    if instance.get("rate") in THEOREM_RATES:
        return instance["T"]
    for name in ("rounds", "eta"):
        if name in instance:
            return len(instance[name])
    return 1 if "rate" not in instance.variables else min(SEARCHED_PHASES, instance.get("T", SEARCHED_PHASES))


def _n_arms(instance: authoring.Instance) -> int:
    return next((len(instance[name]) for name in ("xi", "u", "losses") if name in instance), 3)


def _horizon(instance: authoring.Instance) -> int | None:
    if "rounds" in instance:
        return sum(instance["rounds"])
    if instance.get("rate") in THEOREM_RATES:
        return 12
    return n_phases(instance) if n_phases(instance) > 1 and "eta" in instance else None


def _rates(instance: authoring.Instance) -> Floats:
    if instance.get("rate") not in THEOREM_RATES:
        return np.array(instance["eta"])
    rate = THEOREM_RATES[instance["rate"]](instance["K"], instance["alpha"])
    eta = np.asarray(rate(np.arange(1.0, instance["T"] + 1)))
    eta[0] = eta[0] or rate(2.0)  # Theorem 3 has η_1 = 0, and w_1 is the same for every η_1.
    return eta


def never_rises(instance: authoring.Instance) -> bool:
    if instance.get("rate") in THEOREM_RATES:
        return not rises(THEOREM_RATES[instance["rate"]](instance["K"], instance["alpha"]), instance["T"])
    return instance.get("rate") != "rising" and bool((np.diff(instance.get("eta", ())) <= 0).all())


def refuse_a_mismatch(instance: authoring.Instance) -> None:
    arms, phases = instance["K"], n_phases(instance)
    if arms < 2:
        raise authoring.InputError("the penalty needs at least 2 arms")
    if arms * phases > MAX_ENTRIES:
        raise authoring.InputError(
            f"{arms} arms and {phases:,} rates are too many; their product may be {MAX_ENTRIES:,} at most"
        )
    if "rate" in instance and "eta" in instance:
        raise authoring.InputError("rate= and eta= each describe the rates; give one")
    if instance.get("rate") in THEOREM_RATES and "rounds" in instance:
        raise authoring.InputError(f"rate={instance['rate']} changes in every round; give T= in place of rounds=")
    if instance.get("rate") == "rising" and phases < 2:
        raise authoring.InputError("rate=rising needs at least 2 phases")
    for name, lengths in {"xi": [arms], "u": [arms], "eta": [1, phases], "losses": [arms, arms * phases]}.items():
        if name in instance and len(instance[name]) not in lengths:
            raise authoring.InputError(
                f"{name}= has {len(instance[name])} entries, but K={arms} and there are {phases} phases"
            )
    if "rounds" in instance and instance["T"] != sum(instance["rounds"]):
        raise authoring.InputError(f"T={instance['T']}, but rounds= adds up to {sum(instance['rounds'])}")
    if instance.get("T", phases) < phases:
        raise authoring.InputError(f"T={instance['T']} is less than the {phases} phases")
    if "u" in instance and abs(sum(instance["u"]) - 1) > 1e-9:
        raise authoring.InputError("u= must add up to 1")


def _completed(instance: authoring.Instance, falling: bool = False, **searched: Floats) -> dict[str, Any]:
    """Each variable as [entry, path]: from the search, or else from the settings, or else by default."""
    arms, phases = instance["K"], n_phases(instance)
    values = {name: np.atleast_2d(value) for name, value in searched.items()}
    if "eta" in values and falling:
        values["eta"] = np.sort(values["eta"], axis=0)[::-1]
    elif "eta" in values and instance.get("rate") == "rising":
        values["eta"] = np.vstack([values["eta"][:-1], np.maximum(values["eta"][-1], LEAST_RISE * values["eta"][-2])])
    elif "eta" not in values:
        values["eta"] = _rates(instance)[:, None]
    values["eta"] = np.broadcast_to(values["eta"], (phases, values["eta"].shape[1]))
    if "u" in values:
        values["u"] = values["u"] / values["u"].sum(axis=0)
    for name in ("rounds", "losses", "xi", "u", "x"):
        if name in instance:
            values[name] = np.array(instance[name], dtype=float).reshape(-1, 1)
    if "rounds" not in instance and ("T" in instance or "rounds" not in values):
        # Each phase has one round, and its share of the rest.
        shares = np.cumsum(values.get("rounds", np.ones((phases, 1))), axis=0)
        values["rounds"] = 1 + np.diff(np.rint(shares / shares[-1] * (instance["T"] - phases)), axis=0, prepend=0)
    values["rounds"] = np.rint(values["rounds"]).astype(int)
    if "losses" in values:  # Fewer loss vectors than phases are stretched over them.
        blocks = values["losses"].reshape(-1, arms, values["losses"].shape[1])
        values["losses"] = np.concatenate(blocks[np.arange(phases) * len(blocks) // phases])
    return values


def _candidates(instance: authoring.Instance, falling: bool, **searched: Floats) -> dict[str, Any]:
    values = _completed(instance, falling, **searched)
    scalars = {"K": instance["K"], "alpha": instance["alpha"]} | ({"x": values.pop("x")[0]} if "x" in values else {})
    return scalars | dict(zip(values, _side_by_side(*values.values()), strict=True))


def _side_by_side(*batches: Floats) -> list[Floats]:
    """What was typed is repeated for each candidate."""
    size = max(batch.shape[1] for batch in batches)
    return [np.broadcast_to(batch, (len(batch), size)) for batch in batches]


def _families(
    instance: authoring.Instance, falling: bool, losses: tuple[float, float], longest_phase: float
) -> list[authoring.Family]:
    if "losses" in instance:
        return []
    refuse_a_mismatch(instance)
    arms, phases, is_theorem_rate = instance["K"], n_phases(instance), instance.get("rate") in THEOREM_RATES
    if arms > MAX_SEARCHED_ARMS:
        raise authoring.InputError(f"a search takes at most {MAX_SEARCHED_ARMS} arms; give losses= to check one path")
    ranges = {
        "losses": authoring.between(*losses, entries=arms * min(phases, SEARCHED_PHASES)),
        "rounds": authoring.between(1, longest_phase, log=True, entries=phases),
        "eta": authoring.between(1e-4, 30, log=True, entries=phases if "rate" in instance.variables else 1),
        "xi": authoring.between(0.01, 100, log=True, entries=arms),
        "u": authoring.between(1e-3, 1, log=True, entries=arms),
        "x": authoring.between(1, 4),
    }
    given = {*instance.settings, *(("eta", "rounds") if is_theorem_rate else ())}
    ranges = {name: domain for name, domain in ranges.items() if name in instance.variables and name not in given}
    alphas = [instance["alpha"]] if "alpha" in instance or is_theorem_rate else SEARCHED_ALPHAS
    points = (partial(_candidates, instance.replace(alpha=alpha), falling) for alpha in alphas)
    return [authoring.Family(ranges, point, generations=50, floor=0.01) for point in points]


def open_settings(
    *, falling: authoring.Expression | bool, losses: tuple[float, float], longest_phase: float
) -> authoring.Expression:
    """A search over whatever is not typed, unless losses= is. With `falling` it tries only rates that never rise."""
    return authoring.apply(_families, authoring.GIVEN, falling, losses, longest_phase)


def _path(instance: authoring.Instance, alpha: Any) -> Path:
    """The path that a search gave, or else the typed one, in the arithmetic of `alpha`."""
    if "losses" in instance and "losses" not in instance.settings:
        values = {name: np.atleast_1d(instance[name]) for name in PATH_SETTINGS if name in instance}
    else:
        refuse_a_mismatch(instance)
        if instance.get("rate") == "rising":
            raise authoring.InputError("rate=rising is for a search; with losses= give the rates by eta=")
        values = {name: column[:, 0] for name, column in _completed(instance).items()}
    if not isinstance(alpha, float):
        values = {name: np.frompyfunc(type(alpha), 1, 1)(value) for name, value in values.items()}
    return Path(values, alpha)


def precisely(function: Callable[..., Any], *arguments: Any) -> authoring.Expression:
    """Like `apply`, for a function that takes batches and mpmath numbers."""
    return authoring.Quantity(None, precise=True, exact=function)(*arguments)


def of_path(name: str) -> Var:
    """A variable of a bound, which is worked out from the path."""
    return Var(name, meaning="follows from the path", default=precisely(attrgetter(name), path))


@authoring.quantity("P_T", "P_T", precise=True)
def penalty(path: Path) -> Any:
    if path.eta.ndim > 1:
        return path.penalty
    where = {name: value.astype(float).tolist() for name, value in path.settings.items()}
    where = {"K": len(path.losses), "alpha": float(path.alpha), **where}
    return authoring.Computed(path.penalty, tolerance=TOLERANCE, where=where)


_LOSSES = "K losses for all rounds, or K for each phase in turn (then give K). Without it the path is searched"
K = Var("K", authoring.integer(2), "the number of arms", _n_arms)
T = Var("T", authoring.integer(1, 1e12), "the horizon", _horizon)
PHASES = (
    K,
    T,
    HALF_BY_DEFAULT,
    Var("losses", authoring.reals(0, 1), _LOSSES),
    Var("rounds", _read_rounds, "the length of each phase"),
    Var("eta", authoring.reals(1e-9, 1e6), "the learning rate of each phase"),
)
ANY_ESTIMATES = Var("losses", authoring.reals(-1e6, 1e6), _LOSSES)
RATE = Var(
    "rate", authoring.choice(*THEOREM_RATES, "rising"), f"{', '.join(THEOREM_RATES)}; or rising, to search with a rise"
)
XI = Var("xi", authoring.reals(1e-6, 1e6), "the regulariser's ξ_i")
U = Var("u", authoring.reals(0, 1), "the comparator, in the simplex; on a typed path by default the worst")
x = Var("x", _read_x, "from 1 to 20, or inf", 1.0)

path = precisely(_path, authoring.GIVEN, HALF_BY_DEFAULT)
LARGEST_PENALTY = precisely(attrgetter("largest_penalty"), path)
