"""Laws of a few atoms, and martingales on a grid: the states after t draws, and how their chances move."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from bandit_bounds.evidence.draws.classes.arithmetics import Doubles, TooLongError, as_fraction
from bandit_bounds.evidence.prover.ranges import NoEnclosureError

MOST_STATES = 5000

Step = Mapping[int, Fraction]
"""The chance of each move, in units of the grid."""


@functools.lru_cache(maxsize=512)
def _counts(t: int, n_atoms: int) -> Any:
    """A row for each way to share t draws among the atoms."""
    if (t + 1) ** (n_atoms - 1) > MOST_STATES:
        raise TooLongError
    rest = np.array([row for row in np.ndindex(*[t + 1] * (n_atoms - 1)) if sum(row) <= t], dtype=int)
    return np.column_stack([t - rest.sum(axis=1), rest])


def _range(first: Fraction | int, last: Fraction | int) -> str:
    return str(first) if first == last else f"{first} to {last}"


def _lottery(outcomes: Mapping[Fraction, Fraction]) -> str:
    if len(outcomes) == 1:
        return str(*outcomes)
    parts = [f"{x} with probability {p}" for x, p in sorted(outcomes.items())]
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


@dataclass(frozen=True)
class Atoms:
    """Independent draws of one law. A state is how often each atom has come."""

    atoms: Sequence[Any]
    weights: Sequence[Any]

    def states(self, t: int) -> Any:
        return _counts(t, len(self.atoms))

    def masses(self, t: int, arithmetic: Doubles) -> Any:
        arithmetic.spend(4 * len(self.states(t)) * max(map(np.size, self.weights)))
        return arithmetic.multinomial(self.states(t), self.weights)

    def moved(self, masses: Any, t: int, arithmetic: Doubles) -> Any:
        """From t − 1 draws to t."""
        if len(self.atoms) == 1:
            return masses
        if len(self.atoms) > 2:
            raise NoEnclosureError
        arithmetic.spend(3 * masses.size)
        stay, rise = (masses * weight for weight in np.broadcast_arrays(*self.weights))
        return np.concatenate([stay[:1], stay[1:] + rise[:-1], rise[-1:]])

    @property
    def outcomes(self) -> dict[Fraction, Fraction]:
        """Of an exact law, with equal atoms joined and those of weight 0 left out."""
        joined: dict[Fraction, Fraction] = {}
        for atom, weight in zip(map(as_fraction, self.atoms), map(as_fraction, self.weights), strict=True):
            joined[atom] = joined.get(atom, 0) + weight
        return {atom: weight for atom, weight in sorted(joined.items()) if weight}

    @staticmethod
    def of(outcomes: Mapping[Fraction, Fraction], arithmetic: Doubles) -> "Atoms":
        return Atoms([*map(arithmetic.number, outcomes)], [*map(arithmetic.number, outcomes.values())])

    def lines(self, name: str, n_indices: int) -> list[str]:
        subject = f"The draws of {name} are independent, and each" if n_indices else name
        return [f"{subject} is {_lottery(self.outcomes)}."]


@dataclass(frozen=True)
class Strategy:
    """A martingale whose next step depends on the time and on the sum so far. A state is that sum, in units."""

    unit: Fraction
    steps: Sequence[Step]
    """The first is the usual one."""
    exceptions: Mapping[tuple[int, int], int]
    """Which step is draw t, by t and the state before it."""
    length: int

    def step(self, t: int, state: int) -> Step:
        return self.steps[self.exceptions.get((t, state), 0)]

    @functools.cached_property
    def _reached(self) -> list[list[int]]:
        reached = [[0]]
        for t in range(1, self.length + 1):
            reached.append(sorted({state + move for state in reached[-1] for move in self.step(t, state)}))
        return reached

    def states(self, t: int) -> list[int]:
        if t > self.length:
            raise NoEnclosureError
        return self._reached[t]

    def masses(self, t: int, arithmetic: Doubles) -> Any:
        start = arithmetic.number(1)[None]
        return functools.reduce(lambda masses, s: self.moved(masses, s, arithmetic), range(1, t + 1), start)

    def moved(self, masses: Any, t: int, arithmetic: Doubles) -> Any:
        arithmetic.spend(8 * masses.size)
        after = dict.fromkeys(self.states(t), arithmetic.number(0))
        for state, mass in zip(self.states(t - 1), masses, strict=True):
            for move, chance in self.step(t, state).items():
                after[state + move] = after[state + move] + mass * arithmetic.number(chance)
        return np.array(list(after.values()))

    def outcomes(self, step: Step) -> dict[Fraction, Fraction]:
        return {move * self.unit: chance for move, chance in step.items()}

    def _sums_at(self, t: int, choice: int) -> str:
        """Where a step is taken, with neighbours among the sums that are reached written as a range."""
        taken = {state: self.exceptions.get((t, state)) == choice for state in self.states(t - 1)}
        runs = [list(run) for is_taken, run in itertools.groupby(taken, taken.get) if is_taken]
        return " or ".join(_range(run[0] * self.unit, run[-1] * self.unit) for run in runs)

    def _places(self, choice: int) -> Iterator[str]:
        for sums, run in itertools.groupby(range(1, self.length + 1), lambda t: self._sums_at(t, choice)):
            if sums:
                times = list(run)
                yield f"t = {_range(times[0], times[-1])} and s = {sums}"

    def lines(self, name: str, n_indices: int) -> list[str]:
        others = [
            f"It is {_lottery(self.outcomes(step))} where {places}."
            for choice, step in enumerate(self.steps)
            if choice and (places := "; ".join(self._places(choice)))
        ]
        usual = f"Given the past, {name}_t is {_lottery(self.outcomes(self.steps[0]))}"
        return [usual + ", except as follows, where s is the sum of the earlier draws" * bool(others) + ".", *others]
