"""Lemma 19: the second-order bound on one step of Φ at α = 1/2, for any estimate and with no expectation."""

from typing import Any

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import Floats, Var, check, control, maximum
from bandit_bounds.papers.tsallis import states
from bandit_bounds.papers.tsallis.lemma11 import HALF_AND_SYMMETRIC
from bandit_bounds.papers.tsallis.potential import potential_gap
from bandit_bounds.papers.tsallis.sources import paper
from bandit_bounds.papers.tsallis.states import K, State, eta, w

estimate = Var("estimate", authoring.reals(-1e12, 1e12), "the vector l, which the paper writes ℓ̂_t")
x = Var("x", authoring.real(-1e3, 1e3), "the shift; 0 by default", 0.0)
state = authoring.apply(states.whole_state, authoring.GIVEN)


@authoring.quantity(
    "⟨w, l⟩ + Φ_t(−L̂ − l) − Φ_t(−L̂)", r"\langle w, l \rangle + \Phi_t(-\hat L - l) - \Phi_t(-\hat L)", precise=True
)
def potential_step(state: State, w: Any, eta: Any, estimate: Any) -> authoring.Computed:
    """One step with the real Φ, at the given state."""
    gap = potential_gap(w / np.sum(w, axis=0), estimate, eta, alpha=0.5)
    return authoring.Computed(gap, tolerance=states.ABSOLUTE_ERROR, where=state)


def _is_shift_small(state: State) -> bool:
    z = state["eta"] * (np.array(state["estimate"]) - state["x"]) * np.sqrt(state["w"])
    return bool(z.min() >= -1 - authoring.ROUNDING)


SMALL_SHIFT = authoring.Hypothesis(
    "shift", authoring.apply(_is_shift_small, state), "η (l_i − x) √w_i ≥ −1 for every arm"
)


def _searched_states(given: authoring.Instance, is_shift_small: bool) -> list[authoring.Family]:
    """The search is over z_i = η (l_i − x) √w_i, as a direction times a size, so the hypothesis is a box."""
    if "estimate" in given:
        if "w" not in given or "eta" not in given:
            raise authoring.InputError("estimate= needs w= and eta=, on which the lemma's hypothesis depends")
        return []

    def point(direction: Floats, size: Floats, w: Floats, eta: float) -> State:
        # Rounding up keeps a point on the edge of the hypothesis inside it.
        estimate = np.nextafter(given["x"] + size * direction / (eta * np.sqrt(w)), np.inf)
        return {"w": w, "eta": eta, "estimate": estimate}

    coordinates = {
        "direction": authoring.between(-1 if is_shift_small else -3, 4, entries=1),
        "size": authoring.between(1e-4, 1, log=True),
    }
    # At a fixed z both sides are proportional to 1/η, so one η covers all.
    pinned = {"eta": given.get("eta", 1.0)}
    if "w" in given:
        pinned["w"] = np.array(given["w"])[:, None]
    else:
        coordinates["w"] = states.WEIGHTS
    return states.families(coordinates, states.arm_counts(given), point, **pinned)


quadratic_term = authoring.sum_over(lambda w_i, l_i: eta / 2 * w_i**1.5 * (l_i - x) ** 2, w, estimate)
cubic_term = authoring.Constant(
    authoring.sum_over(lambda w_i, l_i: eta**2 / 2 * w_i**2 * maximum(x - l_i, 0) ** 3, w, estimate)
)

lemma19 = paper.claim(
    "lemma19",
    "Lemma 19, p. 36",
    potential_step(state, w, eta, estimate) <= quadratic_term + cubic_term,
    title="One step of the potential at α = 1/2, for any estimate",
    settings=[K],
    hypotheses=[HALF_AND_SYMMETRIC, SMALL_SHIFT],
    search=authoring.apply(_searched_states, authoring.GIVEN, SMALL_SHIFT.is_assumed),
    faults={"no-cubic-term": authoring.Fault("the bound lacks its cubic term", {cubic_term: 0})},
    notes=[
        "w is the weight vector at L̂, η = η_t, and l is the paper's ℓ̂_t: any real vector.",
        "Both sides depend on l and x only through l − x, so a search over l covers every x.",
    ],
    cases=[
        check(),
        check("w=0.01,0.99 eta=1", why="Every estimate at one state."),
        check("w=0.01,0.99 eta=1 estimate=-10,0", why="On the edge of the hypothesis, where the cubic term is needed."),
        check("w=0.2,0.3,0.5 eta=0.5 estimate=5,0,0 x=1", why="An IW estimate with x = ℓ_{t,I_t}, as in Lemma 11."),
        check("w=0.01,0.99 eta=1 estimate=-15,0", expected="not-applicable"),
        control("K=2 scale=0.9"),
        control("K=2 fault=no-cubic-term"),
        control("K=2 waive=shift"),
        control("w=0.01,0.99 eta=1 estimate=-10,0 fault=no-cubic-term"),
        control("w=0.01,0.99 eta=1 estimate=-15,0 waive=shift"),
    ],
)
