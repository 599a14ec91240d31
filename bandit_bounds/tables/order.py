"""The order in which the rows of a table or a log were played."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats, Integers
from bandit_bounds.tables.rows import number
from bandit_bounds.tables.words import rank_of, role_of

ORDERING = ("round", "time", "index")
LATEST_FIRST_ROUND = 10**6
"""A column t that starts above this holds times."""


def _moment(cell: str, is_day_first: bool) -> float | None:
    """A number, a label with one number in it, or a date or a time in seconds."""
    if (value := number(cell)) is not None or len(digits := re.findall(r"\d+", cell)) < 2:
        return value if value is not None or not digits else float(digits[0])
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        from dateutil import parser  # type: ignore[import-untyped]

        try:
            with warnings.catch_warnings(action="ignore"):
                moment = parser.parse(cell[:100], default=datetime(2000, 1, 1), dayfirst=is_day_first)
        except (ValueError, ArithmeticError):
            return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


@dataclass(frozen=True)
class Clock:
    """The column that tells when each row was played."""

    name: str
    role: str
    readings: Floats
    """A row for each way to read the column, as 01/02 may be in January or in February."""
    lines: Integers

    def order(self, rows: Integers) -> Integers:
        """Rounds may come in any order. Times must rise or fall, as clocks go round and get put back."""
        own = self.readings[:, rows]
        if self.role == "round":
            rows = rows[own[0].argsort(kind="stable")]
            if len(repeats := np.flatnonzero(np.diff(self.readings[0, rows]) == 0)):
                first, second = rows[repeats[0] : repeats[0] + 2]
                raise InputError(
                    f"lines {self.lines[first]} and {self.lines[second]} are both {self.name} "
                    f"{self.readings[0, first]:.0f}; pivot a table in long form, or give a log's runs a column run"
                )
            return rows
        steps = np.diff(own)
        rises, falls = (steps >= 0).all(axis=1).any(), len(rows) > 1 and (steps < 0).all(axis=1).any()
        if self.role == "time" and rises != falls:
            return rows if rises else rows[::-1]
        # An index that neither falls nor counts the rows holds names, such as those of users.
        if self.role == "index" and (rises or not (falls or np.ptp(own[0]) < len(rows))):
            return rows
        raise InputError(
            f"line {self.lines[rows[(steps < 0).any(axis=0).argmax() + 1]]}: the column {self.name!r} goes back, and "
            "does not settle the order of the rows; number them in a column round, or delete it if they are in order"
        )


def clock_of(columns: Iterable[tuple[str, Any]], lines: Integers) -> Clock | None:
    """From the heading and the cells of each column that might be one."""
    clock = None
    for name, cells in sorted(columns, key=lambda column: rank_of(column[0])):
        role = role if (role := role_of(name)) in ORDERING else "index"
        if clock and not clock.role == role == "time":
            break
        if _moment(cells[0], False) is None and (role == "index" or not any(re.search(r"\d", cell) for cell in cells)):
            continue
        ways = (False, True) if re.match(r"\d\d?[./-]\d\d?[./-]", cells[0]) else (False,)
        readings = np.array([np.fromiter((_moment(cell, way) for cell in cells), float) for way in ways])
        if len(unread := np.flatnonzero(~np.isfinite(readings).all(axis=0))):
            if role == "index":
                continue
            raise InputError(
                f"line {lines[unread[0]]}: the {role} {cells[unread[0]][:30]!r} is not a number, "
                "nor a date such as 2024-01-31 09:30"
            )
        if role == "round" and ((readings % 1).any() or readings.min() > LATEST_FIRST_ROUND or ":" in cells[0]):
            role = "time"
        if clock:  # A time of day orders the rows of one date. Complex numbers sort by one part and then the other.
            ranks = [np.unique(dates + 1j * readings[0], return_inverse=True)[1] for dates in clock.readings]
            return replace(clock, readings=np.array(ranks, float))
        if role == "round" or np.ptp(readings[0]):
            clock = Clock(name[:40] or "index", role, readings, lines)
    return clock
