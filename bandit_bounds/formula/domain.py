"""The set of numbers that a variable ranges over. It reads typed text, and gives searches and proofs their region."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_bounds.core.errors import InputError, unknown

Reader = Callable[..., Any]
"""From a setting's text to its value."""

MAX_ENTRIES = 100_000
MAX_TYPED_CHARACTERS = 200
LARGEST_POWER_OF_TEN = 10**6
LARGEST_WHOLE = 10**18
_DECIMALS = Context(prec=2 * MAX_TYPED_CHARACTERS, Emax=10 * LARGEST_POWER_OF_TEN, Emin=-10 * LARGEST_POWER_OF_TEN)


def typed_decimal(text: str) -> Decimal:
    """A decimal, or a fraction such as 1/3, with all the digits that were typed."""
    numerator, slash, denominator = text.strip().replace("−", "-").partition("/")
    try:
        value = _DECIMALS.divide(Decimal(numerator), Decimal(denominator)) if slash else Decimal(numerator)
    except ArithmeticError:
        raise InputError(f"{text[:40]!r} is not a number") from None
    if not value.is_finite():
        raise InputError(f"{text[:40]!r} is not a finite number")
    return value


def _as_text(end: Fraction | float) -> str:
    return str(end) if isinstance(end, Fraction) and 2 < end.denominator < 10 else f"{float(end):g}"


@dataclass(frozen=True)
class Domain:
    """An interval, its whole numbers, or vectors with entries in it. A finite end is an exact Fraction."""

    low: Fraction | float = -math.inf
    high: Fraction | float = math.inf
    is_low_open: bool = False
    is_high_open: bool = False
    whole: bool = False
    entries: int | None = None
    """None for a number. For a vector, its length in a search, or 0 for any."""
    beyond_doubles: bool = False
    """Whether 1e400, or forty nines after "0.", may be typed. High precision then uses the digits as typed."""
    logarithmic: bool = False
    """Whether a search spreads its points evenly in the logarithm."""
    points: int = 2
    """How many values a grid takes, ends included."""

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            if abs(end := getattr(self, name)) != math.inf and not isinstance(end, Fraction):
                object.__setattr__(self, name, Fraction(str(end)))

    @property
    def brackets(self) -> tuple[str, str]:
        return "[("[self.is_low_open or self.low == -math.inf], "])"[self.is_high_open or self.high == math.inf]

    def __str__(self) -> str:
        return f"{_as_text(self.low)}, {_as_text(self.high)}".join(self.brackets)

    def narrowed(self, end: Fraction, *, is_low: bool, is_open: bool) -> "Domain":
        """With this end, unless its own is tighter."""
        if is_low and end >= self.low:
            return replace(self, low=end, is_low_open=is_open or (end == self.low and self.is_low_open))
        if not is_low and end <= self.high:
            return replace(self, high=end, is_high_open=is_open or (end == self.high and self.is_high_open))
        return self

    @property
    def ends(self) -> list[Fraction]:
        """Those that are finite."""
        return [end for end in (self.low, self.high) if isinstance(end, Fraction)]

    @property
    def is_bounded(self) -> bool:
        return len(self.ends) == 2

    @property
    def is_empty(self) -> bool:
        if not self.is_bounded:
            return False
        first = math.ceil(self.low)
        return not any(x in self for x in ((first, first + 1) if self.whole else ((self.low + self.high) / 2,)))

    def __contains__(self, value: Any) -> bool:
        is_above = value > self.low if self.is_low_open else value >= self.low
        return is_above and (value < self.high if self.is_high_open else value <= self.high)

    def __call__(self, text: str) -> Any:
        """Read a setting. In a vector, 0.5x3 stands for 0.5,0.5,0.5."""
        if self.entries is None:
            return self._read_whole(text) if self.whole else self._read_real(text)
        read_entry, read_count = replace(self, entries=None), integer(1, MAX_ENTRIES)
        values: list[float] = []
        for entry in text.strip("[]() ").split(","):
            number, repeated, count = entry.partition("x")
            values += [read_entry(number)] * (read_count(count) if repeated else 1)
            if len(values) > MAX_ENTRIES:
                raise InputError(f"has more than {MAX_ENTRIES:,} entries")
        return tuple(values)

    def _read_real(self, text: str) -> float:
        typed = typed_decimal(text)
        if self.beyond_doubles and (len(text) > MAX_TYPED_CHARACTERS or abs(typed.adjusted()) > LARGEST_POWER_OF_TEN):
            raise InputError(f"may have {MAX_TYPED_CHARACTERS} characters, and a power of ten up to 1e6")
        if not self.beyond_doubles and math.isinf(typed):
            raise InputError(f"{text[:40]!r} is not a finite number")
        # Unless all its digits are kept, the double that will be used must be inside.
        if (typed if self.beyond_doubles else Decimal(repr(float(typed)))) not in self:
            if self.high == math.inf:
                raise InputError(
                    f"{text[:40]} must be {'above' if self.is_low_open else 'at least'} {_as_text(self.low)}"
                )
            raise InputError(f"{text[:40]} must be in {self}")
        return float(typed)

    def _read_whole(self, text: str) -> int:
        try:
            value = typed_decimal(text)
        except InputError:
            value = None
        if value is None or "/" in text or value != value.to_integral_value():
            raise InputError("must be a whole number, such as 1000 or 1e6")
        low, high = max(self.low + self.is_low_open, -LARGEST_WHOLE), min(self.high - self.is_high_open, LARGEST_WHOLE)
        if not low <= value <= high:
            raise InputError(f"must be at least {low}" if value < low else f"must be at most {float(high):g}")
        return int(value)

    def _along(self, shares: Any) -> Any:
        low, high = float(self.low), float(self.high)
        return np.clip(
            low * (high / low) ** shares if self.logarithmic else low * (1 - shares) + high * shares, low, high
        )

    def rounded(self, value: Any) -> float:
        """To few digits, since it ends up in commands that people read."""
        value = min(float(self.high), max(float(self.low), float(f"{float(value):.{12 if self.whole else 4}g}")))
        return round(value) if self.whole else value

    def at(self, share: float) -> float:
        """The value this far along."""
        return self.rounded(self._along(share))

    def moved(self, value: Fraction, move: float) -> Fraction:
        """A move of 1 is about the distance to the nearest end or 0. Longer ones grow exponentially."""
        unit = min((abs(value - x) for x in (*self.ends, Fraction(0)) if x != value), default=Fraction(1))
        growth, end = Fraction(f"{math.expm1(min(abs(move), 200)):.15g}"), self.high if move > 0 else self.low
        if self.logarithmic:
            step = value * growth / (1 if move > 0 else 1 + growth)
        else:
            step = (max(unit, Fraction(2)) if self.whole else unit) * growth
        if isinstance(end, Fraction):  # A closed end is reached, and an open one only approached.
            room = abs(end - value)
            step = min(step, room) if end in self else step * room / (step + room)
        moved = value + step if move > 0 else value - step
        return Fraction(round(moved)) if self.whole else moved

    def spread(self, positions: NDArray[np.float64]) -> NDArray[np.float64]:
        """Values for an optimiser. Extremes often lie on an edge, so each edge takes up some of the positions."""
        values = self._along(np.clip(1.1 * positions - 0.05, 0, 1))
        return np.round(values) if self.whole else values


def interval(text: str, *, whole: bool = False) -> Domain:
    """An interval as a paper writes it: "[0, 1)", "(0, inf)", "[1/4, 1]"."""
    if not (parts := re.fullmatch(r"\s*([\[(])(.+),(.+)([\])])\s*", text.replace("∞", "inf").replace("−", "-"))):
        raise InputError(f'the domain {text!r} must read like "[0, 1)" or "(0, inf)"')
    try:
        low, high = (float(end) if "inf" in end else Fraction(end.strip()) for end in (parts[2], parts[3]))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"the ends of the domain {text!r} must be numbers") from None
    domain = Domain(low, high, parts[1] == "(", parts[4] == ")", whole=whole, beyond_doubles=not whole)
    if low > high or (low == high and low not in domain):
        raise InputError(f"the domain {text!r} is empty")
    return domain


def real(low: float = -math.inf, high: float = math.inf, *, exclusive: bool = False) -> Domain:
    """One number that fits a double."""
    return Domain(low, high, exclusive, exclusive)


def integer(low: int, high: float = math.inf) -> Domain:
    """One whole number; 1e6 is one. Up to 1e18 can be typed."""
    return Domain(low, high, whole=True)


def reals(low: float = -math.inf, high: float = math.inf, *, exclusive: bool = False, whole: bool = False) -> Domain:
    """A vector, typed with commas."""
    return Domain(low, high, exclusive, exclusive, whole=whole, entries=0)


def between(
    low: float, high: float, *, log: bool = False, whole: bool = False, entries: int | None = None, points: int = 2
) -> Domain:
    """The range of one coordinate of a search or a scan."""
    return Domain(low, high, whole=whole, entries=entries, logarithmic=log, points=points)


def choice(*names: str) -> Reader:
    def read(text: str) -> str:
        if text.lower() not in names:
            raise unknown("value", text, names)
        return text.lower()

    return read
