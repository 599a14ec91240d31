"""Compact sets of arms in R^r. Where several arms are best, each set picks its first."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from bandit_bounds.core.sampler import Floats
from bandit_bounds.formula.arithmetic import sqrt

Rows: TypeAlias = tuple[tuple[float, ...], ...]

TYPING_ERROR = 1e-9
"""How far a typed arm may miss a surface on which it is meant to lie."""


@dataclass(frozen=True)
class Ellipsoid:
    """{u: Σ (u_k/a_k)² ≤ 1}, or just its surface: the two have the same best and worst arms."""

    semi_axes: tuple[float, ...]

    @property
    def largest_norm(self) -> float:
        return max(self.semi_axes)

    @property
    def sbar_constant(self) -> float:
        """The least J with ‖u*(z) − u*(y)‖ ≤ J ‖z − y‖ for all unit z and y."""
        return max(self.semi_axes) ** 2 / min(self.semi_axes)

    def best_arm(self, z: Floats) -> Floats:
        """An array of mpmath numbers gives the arm in their precision."""
        axes = np.array(self.semi_axes)
        stretched = axes * z if z.any() else np.eye(1, len(z))[0]
        return axes * stretched / sqrt(stretched @ stretched)

    def contains(self, u: tuple[float, ...]) -> bool:
        return math.hypot(*np.divide(u, self.semi_axes)) <= 1 + TYPING_ERROR


@dataclass(frozen=True)
class Polytope:
    """The convex hull of the vertices, or just the vertices."""

    vertices: Rows

    @property
    def largest_norm(self) -> float:
        return max(math.hypot(*vertex) for vertex in self.vertices)

    @property
    def sbar_constant(self) -> float:
        """No J will do: the best arm jumps where two vertices tie."""
        return math.inf

    def best_arm(self, z: Floats) -> Floats:
        vertices = np.array(self.vertices, dtype=float)
        return vertices[np.argmax(vertices @ z)]

    def contains(self, u: tuple[float, ...]) -> bool:
        return u in self.vertices


ArmSet: TypeAlias = Ellipsoid | Polytope


def greedy_gap(arms: ArmSet, z: Floats, estimate: Floats) -> Any:
    """What the arm that is best for `estimate` costs. At 0 every arm ties, and the worst is charged."""
    return (arms.best_arm(z) - arms.best_arm(estimate if estimate.any() else -z)) @ z


def unit_sphere(r: int) -> Ellipsoid:
    """It serves as the unit ball too."""
    return Ellipsoid((1.0,) * r)
