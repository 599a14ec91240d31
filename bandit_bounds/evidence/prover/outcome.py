"""What the prover and the searches give back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bandit_bounds.evidence.prover.points import Box

Values = Mapping[str, Any]
"""A Fraction for each number, and nested tuples of them for each array, with a sequence's indices first."""


class Closest(NamedTuple):
    point: Values
    sides: Sequence[float]


@dataclass(frozen=True)
class Decision:
    steps: Sequence[str] = ()
    """The proof, if there is one. A step's own steps are indented under it."""
    conventions: Sequence[str] = ()
    """Those that the proof used, such as "0 log 0 = 0"."""
    counterexample: Values | None = None
    """Certified: it meets the assumptions, and the statement fails there."""
    undefined_at: Values | None = None
    """Likewise certified, if no counterexample was found."""
    left_to_prove: str = ""
    """The goal at which the tactics stopped."""
    boxes: int = 0
    """How many were examined by branch and bound on the whole statement."""
    undecided: Sequence[Box] = ()
    """What that left. If the statement holds on these, it holds."""
    sides: Sequence[float] = ()
    """At the counterexample, or at the one point of a region whose every variable is pinned."""
    corner: str | None = None
    """Such as "T = 1", if every counterexample that was found has a whole variable at its least value."""
    closest: Closest | None = None
    """Where an undecided statement came nearest to failing."""
    searched: str = ""
    """A sentence on where a counterexample was looked for in vain."""
    first_indices: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For each sequence of the point that is reported, where each of its indices starts."""
    law: Sequence[str] = ()
    """Lines that describe the law or the strategy at the point that is reported, where the statement covers a class."""
    remarks: Sequence[str] = ()
    """On how the sides were computed."""
    sampled: str = ""
    """A sentence on the draws and the chance of error, if the verdict rests on a sample."""

    @property
    def is_proved(self) -> bool:
        return bool(self.steps)

    @property
    def is_settled(self) -> bool:
        return self.is_proved or self.counterexample is not None
