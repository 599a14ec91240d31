"""The penalty, and what the lemmas bound it by, on deterministic paths: those with ℓ̂ = ℓ."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_bounds.authoring import MissingParameterError
from bandit_bounds.papers.tsallis.potential import maximiser, potential, regulariser

Array = NDArray[Any]


class Path:
    """A few phases in which the losses and the rate stay fixed, in doubles or in mpmath.

    Within a phase the penalty telescopes and d_t = 0, so a phase of any length costs as much as one round.
    `settings` holds rounds and eta by phase, losses by phase and then arm, and xi and u by arm. In a search, each has
    the candidates as its last axis. The attributes that have a symbol's name are the variables of the bounds.
    """

    def __init__(self, settings: Mapping[str, Array], alpha: Any) -> None:
        self.settings, self.alpha = settings, alpha
        self.rounds, self.eta = settings["rounds"], settings["eta"]

    @cached_property
    def losses(self) -> Array:
        """[arm, phase]"""
        if "losses" not in self.settings:
            raise MissingParameterError("missing losses=… (this depends on the whole path)")
        return self.settings["losses"].reshape(len(self.eta), -1, *self.eta.shape[1:]).swapaxes(0, 1)

    @cached_property
    def xi(self) -> Array:
        return self.settings.get("xi", 1 + 0 * self.losses[:, 0])

    @cached_property
    def _after(self) -> Array:
        return np.cumsum(self.losses * self.rounds, axis=1)

    @cached_property
    def _before(self) -> Array:
        return np.concatenate([0 * self._after[:, :1], self._after[:, :-1]], axis=1)

    @cached_property
    def _weights(self) -> Array:
        """w_t in the first round of each phase."""
        return maximiser(self._before, self.eta, self.alpha, self.xi[:, None])

    @property
    def totals(self) -> Array:
        return self._after[:, -1]

    @property
    def penalty(self) -> Any:
        """P_T = Σ_t (Φ_t(−L̂_{t−1}) − Φ_t(−L̂_t)) − min_i L̂_{T,i}."""
        ends = np.stack([self._before, self._after], axis=1)
        before, after = potential(ends, self.eta[None], self.alpha, self.xi[:, None, None], centred=True)
        return (before - after).sum(axis=0) - self.totals.min(axis=0)

    @property
    def largest_penalty(self) -> Any:
        """Φ is convex, so a round adds at most ⟨w_t, ℓ̂_t⟩ − ℓ̂_{t,i*}."""
        return (self.rounds * np.maximum(np.ptp(self.losses, axis=0), 1)).sum(axis=0)

    @property
    def eta_T(self) -> Any:
        return self.eta[-1]

    @property
    def d_t(self) -> Array:
        return np.diff(1 / self.eta, axis=0, prepend=0)

    @property
    def R(self) -> Any:
        return (np.cumsum(self.rounds, axis=0)[:-1] * np.maximum(self.eta[1:] / self.eta[:-1] - 1, 0)).sum(axis=0)

    def _off_the_best_arm(self, values: Array) -> Array:
        """An entry for each phase and each arm i ≠ i*_T."""
        others = np.argsort(self.totals, axis=0, kind="stable")[1:, None]
        return np.concatenate(np.take_along_axis(np.broadcast_to(values, self.losses.shape), others, axis=0))

    @property
    def d(self) -> Array:
        return self._off_the_best_arm(self.d_t)

    @property
    def p(self) -> Array:
        p = self._off_the_best_arm(self._weights)
        # Doubles only steer a search, and there a weight that underflows must not give 0 · ∞.
        return p if p.dtype == object else np.maximum(p, 1e-300)

    @property
    def xi_i(self) -> Array:
        return self._off_the_best_arm(self.xi[:, None])

    @property
    def Psi_w(self) -> Array:
        """Centred, as is Ψ(u): the constant cancels, since Σ_t d_t = 1/η_T."""
        return regulariser(self._weights, self.alpha, self.xi[:, None], centred=True)

    def comparator(self, rate_factor: Any) -> Array:
        """The given u, or else the weights at L̂_T. With a `rate_factor` of 1 they make Lemma 20's right side least."""
        if "u" in self.settings:
            return self.settings["u"] / self.settings["u"].sum(axis=0)
        return maximiser(self.totals, rate_factor * self.eta_T, self.alpha, self.xi)

    def Psi(self, u: Array) -> Any:
        return regulariser(u, self.alpha, self.xi, centred=True)

    def regret_of(self, u: Array) -> Any:
        return (u * (self.totals - self.totals.min(axis=0))).sum(axis=0)
