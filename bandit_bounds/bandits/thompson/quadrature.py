"""Each arm's chance of the largest sample, among Beta laws."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from bandit_bounds.bandits.thompson.beta import log_odds_density, log_odds_modes
from bandit_bounds.core.sampler import Floats

_MOST_NODES = 256
_NODES_PER_PANEL = 24
_PANEL_EDGES = np.array([0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 33, 40])
"""In standard deviations of the log-odds, whose tails are exponential at worst."""


def win_probabilities(successes: ArrayLike, failures: ArrayLike) -> Floats:
    """Each arm's chance of the largest sample: the integral of its density times the other arms' cdfs.

    Arms lie along the last axis. The result is right to rounding for whole counts that add up to 500 or so,
    and to 1e-10 for fractional ones and for larger ones up to 1e15.
    """
    wins, losses = np.broadcast_arrays(np.asarray(successes, dtype=float), np.asarray(failures, dtype=float))
    degree = (wins + losses + 1).sum(axis=-1).max() - 1
    if degree < 2 * _MOST_NODES and not (wins % 1).any() and not (losses % 1).any():
        nodes, weights = gauss_legendre(int(degree) // 2 + 1)
        densities, cdfs = posterior_at(nodes, wins, losses)
    elif wins.ndim > 1:
        return np.array([win_probabilities(*state) for state in zip(wins, losses, strict=True)])
    else:
        densities, cdfs, weights = _on_panels(wins + 1, losses + 1)
    # A cdf that underflows takes the whole product with it, so any positive divisor gives the right 0.
    others = cdfs.prod(axis=-2, keepdims=True) / np.maximum(cdfs, np.finfo(float).tiny)
    return (densities * others) @ weights


def posterior_at(nodes: Floats, successes: Floats, failures: Floats) -> tuple[Floats, Floats]:
    """The density and the cdf of Beta(successes + 1, failures + 1), with the nodes along a new last axis."""
    from scipy.special import betainc, betaln, xlog1py, xlogy

    a, b = successes[..., None] + 1, failures[..., None] + 1
    return np.exp(xlogy(a - 1, nodes) + xlog1py(b - 1, -nodes) - betaln(a, b)), betainc(a, b, nodes)


@cache
def gauss_legendre(n_nodes: int) -> tuple[Floats, Floats]:
    """Nodes and weights on [0, 1] that integrate every polynomial of degree below 2 `n_nodes`."""
    nodes, weights = np.polynomial.legendre.leggauss(n_nodes)
    return (nodes + 1) / 2, weights / 2


@cache
def _running_integral() -> Floats:
    """From a function's values at one panel's nodes to its integrals up to each of them, as [value, integral]."""
    legendre, nodes = np.polynomial.legendre, 2 * gauss_legendre(_NODES_PER_PANEL)[0] - 1
    coefficients = np.linalg.inv(legendre.legvander(nodes, _NODES_PER_PANEL - 1))
    return np.asarray(legendre.legval(nodes, legendre.legint(coefficients, lbnd=-1)) / 2, dtype=float)


def _on_panels(a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
    """The densities and cdfs of the log-odds, and the weights of a rule that resolves each, however narrow."""
    deviations = np.sqrt(1 / a + 1 / b)
    # Doubles are densest at 0, so that is put where the largest sample is likely to fall.
    modes = log_odds_modes(a, b, int((np.log(a / b) - _PANEL_EDGES[-1] * deviations).argmax()))[:, None]
    # On a binary grid, arms that are alike share their edges.
    grid = 2 ** np.floor(np.log2(deviations / 2))[:, None]
    edges = np.unique(np.round((modes + np.outer(deviations, np.r_[-_PANEL_EDGES, _PANEL_EDGES])) / grid) * grid)
    nodes, weights = gauss_legendre(_NODES_PER_PANEL)
    widths = np.diff(edges)[:, None]
    points = edges[:-1, None] + widths * nodes
    densities = log_odds_density(a[:, None, None], b[:, None, None], points - modes[:, None])
    densities /= ((densities * widths) @ weights).sum(axis=1)[:, None, None]
    masses = (densities * widths) @ weights
    cdfs = (masses.cumsum(axis=1) - masses)[..., None] + (densities * widths) @ _running_integral()
    return densities.reshape(len(a), -1), cdfs.clip(0, 1).reshape(len(a), -1), (widths * weights).ravel()
