"""The numerics of Lemma 11: S_t at one state, summed over the draws, and where its worst state is looked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_bounds.authoring import Computed, Family, Floats, InputError, Instance, between, quantity
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.tsallis.rates import IW_RATE, RV_RATE
from bandit_bounds.papers.tsallis import states
from bandit_bounds.papers.tsallis.potential import potential_gap
from bandit_bounds.papers.tsallis.states import State

LARGE_STEP = 100.0
"""The largest η ξ_i searched where no hypothesis caps it."""
STEP_SPAN = 1e-7
"""The smallest η ξ_i searched, as a share of the largest."""
MAX_WORK = 1024
"""The most arms times unlike arms: each unlike arm is a draw to be solved over all arms in mpmath."""
FEW_ARMS = (2, 4)
"""Where a sharpest constant is searched arm by arm. Both grow with K, so crowds of like arms are searched too."""


@dataclass(frozen=True)
class Estimator:
    """ℓ̂_i = 1{I = i} (ℓ_i − B_i)/w_i + B_i, with B_i = 1/2 where w_i ≥ `threshold(η)` and 0 elsewhere."""

    threshold: Callable[[Floats], Floats]
    divides_by_weight: bool = True

    def baseline(self, w: Floats, eta: Floats) -> Floats:
        return np.where(w.astype(float) >= self.threshold(eta.astype(float)), 0.5, 0.0)


IW = Estimator(TsallisInf(0.5, IW_RATE, "iw").baseline_threshold)
RV = Estimator(TsallisInf(0.5, RV_RATE, "rv").baseline_threshold)


def _first_alike(*vectors: Any) -> list[int]:
    """For each arm, the first arm that has the same entries in all the vectors given."""
    rows = np.column_stack([vector for vector in vectors if len(vector)]).astype(float)
    seen: dict[bytes, int] = {}
    return [seen.setdefault(row.tobytes(), arm) for arm, row in enumerate(rows)]


def _over_draws(estimator: Estimator, w: Floats, eta: Floats, alpha: Any, xi: Floats, loss: Floats) -> tuple[Any, Any]:
    """S_t and the losses at which it was taken. Vectors are [arm, candidate], in doubles or in mpmath.

    Draw i's term depends on ℓ_i alone and is convex in it, so the worst losses are 0 or 1, arm by arm.
    """
    drawn, kind = np.unique(_first_alike(w, xi, loss), return_inverse=True)
    baseline = estimator.baseline(w, eta)
    # The axes are [arm, loss tried, arm drawn, candidate].
    tried = np.array([loss[drawn]] if len(loss) else [0 * w[drawn], 0 * w[drawn] + 1])
    divisor = w[drawn] if estimator.divides_by_weight else 1
    surprise = tried - baseline[drawn]
    is_drawn = np.equal.outer(np.arange(len(w)), drawn)[:, None, :, None]
    estimate = baseline[:, None, None] + np.where(is_drawn, surprise / divisor, 0)
    gap = potential_gap(w[:, None, None], estimate, eta, alpha, xi[:, None, None])
    # The gap holds ⟨w, ℓ̂⟩ where S_t holds ℓ_I. Their means differ by the bias, written so that none is exactly 0.
    bias = surprise * (1 - w[drawn] / divisor)
    terms = w[drawn] * (gap + bias)
    worst = np.take_along_axis(tried, terms.argmax(axis=0)[None], axis=0)[0]
    return terms.max(axis=0)[kind].sum(axis=0), worst[kind]


@quantity("S_t", precise=True)
def stability(state: State, estimator: Estimator, w: Any, eta: Any, alpha: Any, xi: Any, loss: Any) -> Computed:
    """One step with the real Φ, at the given state.

    S_t = E[ℓ_I + Φ(−L̂ − ℓ̂) − Φ(−L̂)], where L̂ has the weights w. An empty `loss` stands for the worst losses.
    """
    is_batch = np.ndim(w) == 2
    w, xi, loss = (np.asarray(vector) if is_batch else np.asarray(vector)[..., None] for vector in (w, xi, loss))
    w, xi, *_ = np.broadcast_arrays(w / w.sum(axis=0), xi, eta, alpha)
    value, worst = _over_draws(estimator, w, np.atleast_1d(eta), alpha, xi, loss)
    if is_batch:
        return Computed(value)
    where = state | {"loss": worst[:, 0].astype(float).tolist()}
    return Computed(value[0], tolerance=states.ABSOLUTE_ERROR, where=where)


def _refuse_too_much_work(given: Instance) -> None:
    if vectors := [given[name] for name in states.VECTORS if name in given.settings]:
        arms, unlike = len(vectors[0]), len(set(_first_alike(*vectors)))
        if arms * unlike > MAX_WORK:
            raise InputError(f"of {arms} arms at most {MAX_WORK // arms} may differ from each other, not {unlike}")


def affordable_state(given: Instance) -> State:
    """The whole state, unless too many of its arms differ."""
    state = states.whole_state(given)
    _refuse_too_much_work(given)
    return state


def _steps(largest: float, entries: int | None = None) -> Any:
    return between(STEP_SPAN * largest, largest, log=True, entries=entries)


def searched_states(given: Instance, cap: float = LARGE_STEP, is_capped: bool = True) -> list[Family]:
    """What was not typed of w, α and the steps η ξ_i, which a hypothesis may cap."""
    counts, largest = states.arm_counts(given), cap if is_capped else LARGE_STEP
    _refuse_too_much_work(given)
    coordinates, pinned = {"w": states.WEIGHTS, "alpha": between(0, 1)}, {}
    if "xi" in given or "xi" not in given.variables:
        coordinates["eta"] = _steps(largest / max(given.get("xi", [1])))
    else:
        # Both sides depend on η and ξ only through η ξ_i, so a search over ξ covers every η.
        pinned["eta"] = given.get("eta", 1.0)
        coordinates["xi"] = _steps(largest / pinned["eta"], entries=1)
    free = {name: domain for name, domain in coordinates.items() if name in given.variables and name not in given}
    return states.families(free, counts, dict, **pinned)


def _crowd(eta: Floats, share: Floats) -> State:
    """One leader, and all other arms at one weight near the jump of the baseline, which a blind search would miss."""
    crowd = np.tile(share * eta**2, (states.MAX_ARMS - 1, 1))
    return {"w": np.vstack([1 - crowd.sum(axis=0), crowd]), "eta": eta}


HARDEST_FOR_CASE_1: Sequence[Family] = (
    *states.families({"w": states.WEIGHTS, "alpha": between(0, 1), "xi": _steps(LARGE_STEP, 1)}, FEW_ARMS, eta=1.0),
    *states.families({"w": states.WEIGHTS, "eta": _steps(LARGE_STEP)}, [128], alpha=0.5, xi=(1.0,) * 128),
)
HARDEST_FOR_CASE_3: Sequence[Family] = (
    *states.families({"w": states.WEIGHTS, "eta": _steps(1)}, FEW_ARMS),
    Family(
        {"eta": between(1e-4, (2 * states.MAX_ARMS) ** -0.5, log=True), "share": between(0.01, 1 - 1e-6)},
        _crowd,
        population=16,
        generations=25,
    ),
)
