"""Turns an optimiser's positions, each in [0, 1], into numbers and sequences."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bandit_bounds.core.sampler import Floats
from bandit_bounds.formula.domain import Domain

SHAPE_GENES = 7
EDGE = 0.08
"""The share of the positions that a closed end takes up, since extremes often lie there."""


def double_ends(domain: Domain) -> tuple[float, float]:
    low, high = (float(min(max(end, -1e300), 1e300)) for end in (domain.low, domain.high))
    return low, high


def level(domain: Domain, positions: Floats, reach: float) -> Floats:
    """Most values are of the order of 1, and some lie 10^±reach from an end or from 0."""
    low, high = double_ends(domain)
    if not domain.ends:
        signed = 2 * positions - 1
        return np.sign(signed) * level(Domain(0, whole=domain.whole), np.abs(signed), reach)
    if domain.low == -math.inf:
        return -level(Domain(-domain.high, is_low_open=domain.is_high_open, whole=domain.whole), positions, reach)
    v = np.clip((2 * positions - 1) / (1 - 2 * EDGE), -1, 1)
    cube = v * v * v
    ratio = np.exp(math.log(10) * (1.2 * v + (reach - 1.2) * cube * (cube * v if reach > 6 else 1)))
    if domain.is_bounded:
        values = np.where(v < 0, low + (high - low) * ratio / (1 + ratio), high - (high - low) / (1 + ratio))
        values = values if domain.is_high_open else np.where(v == 1, high, values)
    else:
        values = low + ratio * (4 if domain.whole else 1)
    values = values if domain.is_low_open else np.where(v == -1, low, values)
    return np.rint(values) if domain.whole else values


def entry_by_entry(domain: Domain, genes: Floats, reach: float) -> Floats:
    """The first two genes can draw all the others toward one level, as near an equality."""
    centre, width = genes[0], np.minimum(1, 10 ** (2.5 - 4 * genes[1]))
    return level(domain, centre + width * (genes[2:] - centre), reach)


def _pick(gene: Floats, options: Sequence[Any]) -> Any:
    return np.choose(np.minimum(gene * len(options), len(options) - 1).astype(int), options)


def by_shape(domain: Domain, genes: Floats, reach: float, rows: int, columns: int) -> Floats:
    """Constant, linear, geometric, a power, a spike, two levels, alternating or periodic.

    A table has its shape down the rows, along them, or along each row from the diagonal. Its first row may differ.
    """
    kind, way, place, has_front = genes[:4]
    a, b, front = level(domain, genes[4:], reach)
    row, column = (axis.reshape(-1, 1) for axis in np.indices((rows, columns)))
    k, n = row, np.full(len(kind), rows)
    if columns > 1:
        k, n = _pick(way, [row, column, (column - row) % columns]), _pick(way, [n, *[np.full_like(n, columns)] * 2])
    base = float(domain.ends[0]) if domain.ends and not domain.low < 0 < domain.high else 0.0
    signed = 2 * place - 1
    cut = np.rint(np.where(signed < 0, n ** (1 + signed) / 2, n - n ** (1 - signed) / 2))  # Fine near both ends.
    rate = np.sign(signed) * np.minimum(300 / n, 3) * (n + 9.0) ** (np.abs(signed) * 1.5 - 1.5)
    shapes = [
        a,
        a + (b - a) * k / np.maximum(n - 1, 1),
        base + (a - base) * np.exp(rate * np.where(domain.is_bounded & (rate > 0), k - n + 1, k)),
        base + (a - base) * np.exp(4 * signed * np.log(k + 1)),
        np.where(k == np.minimum(cut, n - 1), b, a),
        np.where(k < cut, b, a),
        np.where(k % 2 == 0, b, a),
        np.where(k // np.maximum(cut, 1) % 2 == 0, b, a),
    ]
    values = np.clip(np.where((row == 0) & (has_front > 0.7), front, _pick(kind, shapes)), *double_ends(domain))
    return np.rint(values) if domain.whole else values
