"""Information-directed sampling has the least information ratio at every posterior."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import GIVEN, Floats, Var, apply, check, control
from bandit_bounds.bandits.finite.information import information_gains, information_ratios
from bandit_bounds.bandits.finite.model import FiniteModel
from bandit_bounds.bandits.finite.policies import POLICIES, PosteriorPolicy, first_least
from bandit_bounds.papers.russo.examples import model, models
from bandit_bounds.papers.russo.posteriors import PERIODS, Reachable, posterior, priors, ratio_at
from bandit_bounds.papers.russo.setting import paper, refusing

MIXTURES = 48
TOLERANCE = 1e-9
"""The policy counts nearly equal ratios as tied."""


def _best_single_arm(model: FiniteModel, posteriors: Floats) -> Floats:
    return first_least(information_ratios(posteriors @ model.gaps, information_gains(model, posteriors)))


def _best_rival(rule: PosteriorPolicy, mixtures: Floats, model: FiniteModel, posteriors: Floats) -> Floats:
    """The best of Thompson Sampling and of steps, long and short, from the policy's own actions toward `mixtures`.

    The ratio is convex in the actions, so wherever they are not the best, some short step improves them.
    """
    own, regrets, gains = rule(model, posteriors), posteriors @ model.gaps, information_gains(model, posteriors)
    steps = np.minimum(np.geomspace(1e-3, 10, len(mixtures)), 1)
    best = POLICIES["thompson"](model, posteriors)
    least = information_ratios(np.einsum("hx,hx->h", best, regrets), np.einsum("hx,hx->h", best, gains))
    moved = [
        (own * side).sum(axis=1, keepdims=True) * (1 - steps) + side @ mixtures.T * steps for side in (regrets, gains)
    ]
    ratios = information_ratios(*moved)
    chosen = ratios.argmin(axis=1)
    step = steps[chosen, None]
    return np.where((ratios.min(axis=1) < least)[:, None], (1 - step) * own + step * mixtures[chosen], best)


def _ratio_of(rival: PosteriorPolicy, model: FiniteModel, masses: Any) -> authoring.Computed:
    ratio = ratio_at(model, rival, masses).value
    return authoring.Computed(ratio, tolerance=TOLERANCE * ratio if np.ndim(ratio) == 0 and np.isfinite(ratio) else 0.0)


def _against_thompson(
    given: authoring.Instance, model: FiniteModel, rule: PosteriorPolicy, masses: Any
) -> authoring.Computed:
    """Against Thompson Sampling alone, at every posterior that can be reached."""
    return _ratio_of(POLICIES["thompson"], model, masses)


def _against_mixtures(
    given: authoring.Instance, model: FiniteModel, rule: PosteriorPolicy, masses: Any
) -> authoring.Computed:
    """Against Thompson Sampling and random distributions, at every posterior that can be reached."""
    mixtures = given.generator("mixtures").dirichlet(np.full(model.n_arms, 0.3), MIXTURES)
    return replace(_ratio_of(partial(_best_rival, rule, mixtures), model, masses), one_sided="upper")


def _over_priors(*arguments: Any) -> authoring.Computed:
    """An optimiser looks for a prior at which Thompson Sampling or a random distribution does better."""
    return _against_mixtures(*arguments)


rule = authoring.Constant(POLICIES["ids"])
rival_ratio = authoring.Quantity(
    "Γ_π(h)", r"\Gamma_\pi(h)", precise=True, mixtures=_against_mixtures, exact=_against_thompson, search=_over_priors
)
Gamma = Var(
    "Gamma",
    authoring.real(0),
    "the other distribution's ratio at the same posterior",
    rival_ratio(GIVEN, model, rule, posterior),
)
own_ratio = authoring.Quantity("Γ_IDS(h)", r"\Gamma_{\mathrm{IDS}}(h)", precise=True, any_method=ratio_at)

ids = paper.claim(
    "ids",
    "after Russo and Van Roy, Operations Research 66(1), 2018",
    own_ratio(refusing(Gamma, "is computed at each posterior; leave it out", model), rule, posterior)
    <= authoring.Constant(Gamma, "Γ_π(h)", r"\Gamma_\pi(h)"),
    title="Information-directed sampling has the least information ratio at every posterior",
    text=authoring.Text(authoring.Access.SECOND_HAND, "the tutorial, which describes the policy in words on p. 87"),
    variants={"corrected": authoring.Variant("unchecked", "π is any distribution over the arms.")},
    settings=[*models("scattered"), PERIODS],
    every=apply(Reachable, model, rule, PERIODS),
    search=priors,
    methods={"mixtures": "exact", "exact": "exact", "search": "search"},
    faults={
        "single-arm": authoring.Fault(
            "the policy plays the one arm of least ratio, and never mixes two", {rule: _best_single_arm}
        )
    },
    notes=[
        "The policy is defined by this minimum. What is tested is that mixing two arms, with a weight in closed form, "
        "attains it. Every limit russo.ratio.* then carries over.",
        "The averaged ratios Γ_t of two policies are not ordered, because the policies reach different posteriors.",
    ],
    cases=[
        check(),
        check("K=5 T=8"),
        check("example=known-arm T=30"),
        check("example=known-arm T=30", method="exact"),
        check("K=4 T=10", method="exact"),
        check("example=one-good-arm K=3 T=8", method="exact"),
        check("example=tied-arms", expected="vacuous", why="x* is known from the start."),
        check("K=3", method="search"),
        control("example=known-arm T=1 fault=single-arm"),
        control("scale=0.9"),
        control("example=known-arm T=2 fault=single-arm", method="exact"),
        control("example=known-arm fault=single-arm", method="search"),
    ],
)
