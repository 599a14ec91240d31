"""Sequences, vectors and matrices as settings: a=1,2,3, and with rows, l=0,1;1,0."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.domain import MAX_ENTRIES, Domain, integer, typed_decimal
from bandit_bounds.formula.expression import Var
from bandit_bounds.formula.sequences import Array

SEPARATORS = ",;|:"
"""Between entries, between rows, and then between the further levels of a sequence of matrices."""


def typed_fraction(text: str) -> Fraction:
    """Exactly what was typed, once a Domain has accepted it. Three times 1/3 is then 1."""
    above, _, below = text.partition("/")
    return Fraction(typed_decimal(above)) / Fraction(typed_decimal(below or "1"))


def _entries(domain: Domain, text: str) -> tuple[Fraction, ...]:
    """0.5x3 stands for 0.5,0.5,0.5."""
    values: list[Fraction] = []
    for entry in text.strip("[]() ").split(","):
        number, repeated, count = entry.partition("x")
        replace(domain, beyond_doubles=True)(number)
        values += [typed_fraction(number)] * (integer(1, MAX_ENTRIES)(count) if repeated else 1)
        if len(values) > MAX_ENTRIES:
            raise InputError(f"has more than {MAX_ENTRIES:,} entries")
    return tuple(values)


def _read(domain: Domain, levels: int, text: str) -> tuple[Any, ...]:
    if levels == 1:
        return _entries(domain, text)
    rows = tuple(_read(domain, levels - 1, row) for row in text.split(SEPARATORS[levels - 1]))
    if len(set(map(np.shape, rows))) > 1:
        raise InputError("its rows must all have the same length")
    return rows


def array_setting(name: str, array: Array) -> Var:
    levels = array.n_indices + len(array.shape)
    rows = f", with {SEPARATORS[1]} between rows" * (levels > 1)
    return Var(name, partial(_read, array.domain, levels), f"entries in {array.domain}, typed with commas{rows}")
