"""Shows that a formula of one variable is positive near an end of its range, where it may have no value or no limit.

The end is moved to y → 0+. On 0 < y ≤ ε each part is y^a ℓ^b times a number in a known range, where ℓ = log(1/y).
"""

import functools
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from bandit_bounds.evidence.prover.formulas import NotShownError
from bandit_bounds.evidence.prover.points import exactly
from bandit_bounds.evidence.prover.ranges import OPERATIONS, NoEnclosureError, Range, enclose
from bandit_bounds.evidence.prover.terms import Atom, Atoms, Polynomial, Term, places_in
from bandit_bounds.formula.expression import symbols_in

DECAY = 32
"""exp(−v) is at most (DECAY/v)^DECAY, for v > 0."""
BOUNDED = Fraction(0), Fraction(0)
"""The growth of a part that has no power of y or of ℓ."""
_times, _raised, _log = OPERATIONS["*"], OPERATIONS["^"], OPERATIONS["log"]


def _just(value: Fraction | int) -> Range:
    return Range(exactly(value), exactly(value))


class Sized(NamedTuple):
    """y^power ℓ^logs times a number in the range."""

    range: Range
    power: Fraction = Fraction(0)
    logs: Fraction = Fraction(0)

    @property
    def growth(self) -> tuple[Fraction, Fraction]:
        return -self.power, self.logs

    def times(self, other: "Sized") -> "Sized":
        return Sized(_times(self.range, other.range), self.power + other.power, self.logs + other.logs)

    def raised(self, power: Fraction | int) -> "Sized":
        return Sized(_raised(self.range, _just(power)), self.power * power, self.logs * power)


class NearZero:
    """For terms in one variable that are defined on (0, `reach`], where `reach` < 1/3."""

    def __init__(self, atoms: Atoms, reach: Fraction) -> None:
        self.atoms, self.reach, self.least_log = atoms, _just(reach), _log(_just(1 / reach))

    def is_positive(self, term: Term) -> bool:
        try:
            above, below = (self._polynomial(part, for_sign=True).range for part in (term.above, term.below))
        except (NoEnclosureError, NotShownError):
            return False
        return bool(_times(above, below).low > 0)

    def _term(self, term: Term) -> Sized:
        return self._polynomial(term.above).times(self._polynomial(term.below).raised(-1))

    def _polynomial(self, polynomial: Polynomial, *, for_sign: bool = False) -> Sized:
        """`for_sign` lets it be divided by its highest power of each exponential that grows."""
        monomials = [(powers, Sized(Range(size, size))) for powers, size in polynomial.terms()]
        for place in places_in(polynomial):
            atom, top = self.atoms.all[place], 0
            if for_sign and atom.kind == "exp" and atom.argument and self._term(atom.argument).growth > BOUNDED:
                top = int(polynomial.degrees()[place]) * (self._term(atom.argument).range.low > 0)
            factor = self._exp(-atom.argument) if top and atom.argument else self._atom(atom)
            monomials = [(k, size.times(factor.raised(abs(top - int(k[place]))))) for k, size in monomials]
        return self._sum(size for _, size in monomials)

    def _sum(self, parts: Iterable[Sized]) -> Sized:
        parts = list(parts) or [Sized(_just(0))]
        _, power, logs = max(parts, key=lambda part: part.growth)
        ranges = (self._bounded(Sized(part.range, part.power - power, part.logs - logs)) for part in parts)
        return Sized(functools.reduce(OPERATIONS["+"], ranges), power, logs)

    def _bounded(self, x: Sized) -> Range:
        """y^a ℓ^b rises with y as long as a ℓ ≥ b, so it is largest at the reach."""
        if x.growth == BOUNDED:
            return x.range
        if x.growth > BOUNDED or exactly(x.power) * self.least_log.low < exactly(x.logs):
            raise NotShownError
        largest = _times(_raised(self.reach, _just(x.power)), _raised(self.least_log, _just(x.logs)))
        return _times(x.range, Range(fmpq(0), largest.high))

    def _atom(self, atom: Atom) -> Sized:
        if not symbols_in(atom.tree):
            return Sized(enclose(atom.tree, {}, {}))
        if atom.argument is None:
            return Sized(_just(1), Fraction(1))
        match atom.kind:
            case "root":
                return self._term(atom.argument).raised(Fraction(1, atom.degree))
            case "log":
                return self._log(atom.argument)
            case "exp":
                return self._exp(atom.argument)
        raise NotShownError

    def _exp(self, argument: Term) -> Sized:
        x = self._term(argument)
        if x.growth <= BOUNDED:
            return Sized(OPERATIONS["exp"](self._bounded(x)))
        if x.range.high >= 0:
            raise NotShownError
        return Sized(Range(fmpq(0), fmpq(DECAY**DECAY))).times(x.times(Sized(_just(-1))).raised(-DECAY))

    def _log(self, argument: Term) -> Sized:
        x = self._term(argument)
        own = Sized(_log(x.range))
        if x.growth == BOUNDED:
            # log u = (u − 1)/v for some v between 1 and u.
            excess, between = (
                self._term(argument - Term.of(1)),
                Range(min(x.range.low, fmpq(1)), max(x.range.high, fmpq(1))),
            )
            return excess.times(Sized(between).raised(-1)) if excess.growth < BOUNDED else own
        # log ℓ lies between 0 and √ℓ.
        log_of_log = Sized(_times(_just(x.logs), Range(fmpq(0), fmpq(1))), logs=Fraction(1, 2))
        return self._sum([Sized(_just(-x.power), logs=Fraction(1)), log_of_log, own])
