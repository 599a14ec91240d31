"""Rounds a counterexample to numbers that a person can check by hand. Every step is certified anew."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from bandit_bounds.evidence.lemmas.balls import Cell, Exact
from bandit_bounds.evidence.lemmas.repairs import domains_of, settled
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.region import Region

ROUND_NUMBERS = tuple(map(Fraction, ("1", "0", "2", "1/2", "-1", "3", "4", "5", "10", "1/10", "1/4", "3/4", "-2")))
DIGITS = (1, 2, 3, 4, 6, 9, 13, 17)
MOST_SINGLES = 60
"""A longer sequence is rounded only as a whole."""


def _decade(x: Fraction) -> int:
    return math.floor(math.log10(abs(x.numerator)) - math.log10(x.denominator) + 1e-12)


def _anchor(x: Fraction, domain: Domain) -> Fraction:
    """An end that it is very near, or else 0."""
    return next((end for end in domain.ends if abs(x - end) * 20 < abs(end)), Fraction(0))


def to_digits(x: Fraction, domain: Domain, digits: int) -> Fraction:
    """Of its distance from an end that it is very near, so that it does not land on an open one."""
    if x == (anchor := _anchor(x, domain)):
        return x
    unit = Fraction(10) ** (_decade(x - anchor) + 1 - digits)
    rounded = anchor + round((x - anchor) / unit) * unit
    return Fraction(round(rounded)) if domain.whole else rounded


def _length(x: Fraction) -> float:
    """About how much there is to read in it."""
    if x in ROUND_NUMBERS:
        return ROUND_NUMBERS.index(x) / 20
    parts = (abs(x.numerator), x.denominator)
    as_fraction = sum(map(math.log10, parts))
    if x.denominator.bit_length() > 2000 or (shifted := x * 10**17 / Fraction(10) ** _decade(x)).denominator > 1:
        return 1 + as_fraction
    return 1 + min(as_fraction, len(str(abs(shifted)).rstrip("0")) - 0.5 + abs(_decade(x)) / 2)


def _simpler(x: Fraction, domain: Domain) -> list[Fraction]:
    anchor = _anchor(x, domain)
    options = [*ROUND_NUMBERS, *domain.ends, *(to_digits(x, domain, digits) for digits in DIGITS)]
    options += [x.limit_denominator(most) for most in (10, 100, 10**4)]
    if x != anchor:
        decade, sign = _decade(x - anchor), 1 if x > anchor else -1
        powers = {0, decade, decade + 1, decade // 2, decade * 3 // 4, *(k if decade > 0 else -k for k in (1, 2, 3, 6))}
        options += [anchor + sign * Fraction(10) ** power for power in powers]
        options += [anchor + sign * Fraction(10) ** decade * k for k in (2, 5)]
    allowed = (y for y in set(options) if y in domain and not (domain.whole and y % 1) and _length(y) < _length(x))
    return sorted(allowed, key=lambda y: (_length(y), y))


def cells_of(point: Exact, names: Sequence[str]) -> list[Cell]:
    return [(name, place) for name in names for place in np.ndindex(point.arrays[name].shape)]


def roundings(region: Region, point: Exact, sizes: Sequence[str]) -> Iterator[Exact]:
    """The point with ever more digits, and with its equations met exactly."""
    domains = domains_of(region)
    cells = cells_of(point, [name for name, d in domains.items() if name not in sizes and d.low != d.high])
    for digits in DIGITS:
        short = {key: to_digits(key[1], domains[key[0]], digits) for key in {(c[0], point[c]) for c in cells}}
        yield settled(region, point.but({cell: short[cell[0], point[cell]] for cell in cells}), sizes)


def shrunk(region: Region, point: Exact, sizes: Sequence[str], fails: Callable[[Exact], bool], tries: int) -> Exact:
    """`fails` is asked at most `tries` times. The sizes stay as they are."""
    domains = domains_of(region)
    names = [name for name in domains if name not in sizes]

    def length(candidate: Exact) -> float:
        return sum(_length(x) for name in names for x in candidate.arrays[name].flat)

    def take_first(changes: Iterator[dict[Cell, Fraction]]) -> None:
        nonlocal point, tries
        present = length(point)
        for change in changes:
            if (tries := tries - 1) < 0:
                return
            if fails(moved := settled(region, point.but(change), sizes, list(change))) and length(moved) < present:
                point = moved
                return

    def rescaled(cells: Sequence[Cell]) -> Iterator[dict[Cell, Fraction]]:
        largest = max((abs(point[cell]) for cell in cells), default=Fraction(0))
        for factor in (1 / largest, Fraction(10) ** -_decade(largest)) if largest not in (0, 1) else ():
            yield {cell: point[cell] * factor for cell in cells}

    def together(cells: Sequence[Cell]) -> Iterator[dict[Cell, Fraction]]:
        return (dict.fromkeys(cells, y) for y in _simpler(point[cells[0]], domains[cells[0][0]]))

    for _ in range(3):
        before = point
        take_first(rescaled(cells_of(point, [name for name in names if not domains[name].whole])))
        for name in names:
            cells = cells_of(point, [name])
            if len(cells) > 1:
                take_first(dict.fromkeys(cells, y) for y in (*ROUND_NUMBERS[:2], Fraction(1, len(cells))))
                take_first(rescaled(cells))
                take_first({cell: to_digits(point[cell], domains[name], n) for cell in cells} for n in DIGITS[:4])
            # Equal entries move together, which keeps a matrix symmetric and a level a level.
            levels: dict[Fraction, list[Cell]] = {}
            for cell in cells:
                levels.setdefault(point[cell], []).append(cell)
            for group in levels.values() if len(levels) <= MOST_SINGLES else ():
                take_first(together(group))
        if point is before:
            break
    return point
