"""Reads a log of arms and rewards, as programs, databases and spreadsheets save it. docs/formats.md has the rules."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from bandit_bounds.bandits.table_layout import SUMMARY_ROW, words_of
from bandit_bounds.bandits.table_text import MAX_LINES_ABOVE, Row, number, rows_of
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import read_text
from bandit_bounds.core.sampler import Floats, Integers

MAX_MEGABYTES, MAX_ROWS = 128, 10**6
_PLAYED = "chosen|selected|played|pulled"
_NAMES = {
    "arm": rf"(({_PLAYED}) )?(arm|action|choice|variant|item)( (id|index|idx|name|{_PLAYED}))?",
    "reward": r"(observed )?(rewards?|payoff|click(ed)?|conver(sion|ted)|success)",
    "loss": r"loss",
    "run": r"(run|seed|episode|simulation|sim|rep|replicate|repetition|experiment)( (id|num|number))?",
    "probability": r"((action|arm) )?(probability|prob|propensity|pscore)( score)?|p",
    "round": r"t|round|step|time ?step|iteration",
}


@dataclass(frozen=True)
class LoggedRun:
    name: str
    arms: Integers
    rewards: Floats
    probabilities: Floats | None
    lines: Integers


@dataclass(frozen=True)
class Log:
    runs: Sequence[LoggedRun]
    labels: Sequence[str]
    rounding: float
    """The most by which a printed probability may be off."""
    reading: str


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """A column with the very name goes before one with a similar name."""
    found: dict[str, int] = {}
    for role, pattern in _NAMES.items():
        names = [words_of(cell) for cell in cells]
        fitting = [i for i, name in enumerate(names) if name == role] or [
            i for i, name in enumerate(names) if re.fullmatch(pattern, name)
        ]
        if len(fitting) > 1 and role in ("arm", "reward", "run"):
            first, second = (cells[column][:40] for column in fitting[:2])
            raise InputError(
                f"the columns {first!r} and {second!r} could each be the {role}; name just one of them {role}"
            )
        found |= {role: fitting[0]} if fitting else {}
    return found


def _json_rows(text: str) -> Iterator[Row]:
    """One object to a line, or one list of them."""
    try:
        lines = enumerate(text.split("\n"), 1)
        records = (
            enumerate(json.loads(text), 1)
            if text.lstrip()[0] == "["
            else ((n, json.loads(line)) for n, line in lines if line.strip())
        )
        names: list[str] = []
        for line, record in records:
            if not names:
                yield Row(0, names := list(record))
            yield Row(line, ["" if record.get(name) is None else str(record[name]) for name in names])
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"a log in JSON must have an object for each round: {error}") from None


def _table(text: str) -> tuple[dict[str, int], Iterator[Row]]:
    rows = (
        _json_rows(text)
        if re.match(r"\s*(\[\s*)?\{", text)
        else rows_of(
            re.sub(r"(?m)^# ?(?=.*\barm\b.*\breward\b)(?=\w+([,;\t] ?\w+| \w+)+$)", "", text, count=1, flags=re.I)
        )
    )
    for header in itertools.islice(rows, MAX_LINES_ABOVE):
        columns = _columns(header.cells) if len(header.cells) > 1 else {}
        if "arm" in columns and columns.keys() & {"reward", "loss"}:
            break
    else:
        raise InputError("found no header with the columns arm and reward; run and probability are optional")
    body = (row for row in rows if row.cells != header.cells and "".join(row.cells).strip("-:=+ "))
    if (first := next(body, None)) is None:
        raise InputError("the log has a header and no rows")
    extra = len(first.cells) - len(header.cells)
    if extra > 1 or (extra == 1 and not first.cells[0].isdigit()):
        raise InputError(f"line {first.line} has {len(first.cells)} columns, and the header {len(header.cells)}")

    def checked() -> Iterator[Row]:
        for count, row in enumerate(itertools.chain([first], body)):
            if count == MAX_ROWS:
                raise InputError(f"the log has more than {MAX_ROWS:,} rows; keep its first ones")
            if len(row.cells) > max(len(first.cells), len(header.cells)):
                raise InputError(f"line {row.line} has {len(row.cells)} columns, and the header {len(header.cells)}")
            yield row

    # R, and a printed DataFrame, leave the row numbers out of the header.
    return {role: column + max(extra, 0) for role, column in columns.items()}, checked()


def _numbers(cells: Sequence[str], lines: Integers, role: str) -> Floats:
    words = {"yes": 1.0, "no": 0.0} if role == "reward" else {}
    known = {cell: words.get(cell.lower(), number(cell)) for cell in set(cells)}
    values = np.array([known[cell] for cell in cells], dtype=float)
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        raise InputError(
            f"line {lines[row]}: the {role} " + (f"{cells[row][:30]!r} is not a number" if cells[row] else "is missing")
        )
    return values


def _labels(cells: Sequence[str], lines: Integers, n_arms: int | None) -> tuple[list[str], Mapping[str, int]]:
    if "" in cells:
        raise InputError(f"line {lines[cells.index('')]}: the arm is missing")
    values = {cell: number(cell) for cell in set(cells)}
    whole = {cell: int(value) for cell, value in values.items() if value is not None and value.is_integer()}
    if len(whole) < len(values):
        if len(whole) > len(values) / 2 or len({cell.casefold() for cell in values}) < len(values):
            odd = min((cell for cell in values if cell not in whole), key=cells.count)
            raise InputError(f"line {lines[cells.index(odd)]}: the arm {odd[:30]!r} is not written like the others")
        if SUMMARY_ROW.fullmatch(cells[-1].rstrip(":")) and cells.count(cells[-1]) == 1:
            raise InputError(f"line {lines[-1]} is labelled {cells[-1]!r}, which looks like a summary; delete it")
        labels = sorted(values)
        places = {label: place for place, label in enumerate(labels)}
    else:
        numbers = sorted(set(whole.values()))
        first = 0 if numbers[0] == 0 or (n_arms and numbers[-1] < n_arms) else 1
        # Small numbers count the arms, and may skip one that was never played. Large ones are names.
        if numbers[0] >= 0 and numbers[-1] - first < (n_arms or 2 * len(numbers)):
            numbers = list(range(first, first + (n_arms or numbers[-1] + 1 - first)))
        labels, place_of = list(map(str, numbers)), {value: place for place, value in enumerate(numbers)}
        places = {cell: place_of[value] for cell, value in whole.items()}
    if n_arms and len(labels) > n_arms:
        raise InputError(f"K={n_arms}, but the log has {len(labels)} arms")
    return labels + ["(never played)"] * ((n_arms or 0) - len(labels)), places


def _in_order(rows: Integers, rounds: Floats | None, lines: Integers) -> list[Integers]:
    """The runs among these rows. A round that goes back to the first begins another."""
    if rounds is None:
        return [rows]
    own = rounds[rows]
    if (own == own.min()).sum() == 1:
        runs = [rows[own.argsort(kind="stable")]]
    else:
        runs = np.split(rows, np.flatnonzero(own == own[0])[1:])
    for run in runs:
        if own.min() > 1:
            raise InputError(
                f"line {lines[run[0]]}: the run starts in round {own.min():g}, "
                "but a policy can be followed only from its first"
            )
        if len(skips := np.flatnonzero(np.diff(rounds[run]) != 1)):
            before, after = rounds[run[skips[0] : skips[0] + 2]]
            raise InputError(
                f"line {lines[run[skips[0] + 1]]}: round {after:g} follows round {before:g}; "
                "every round is needed, once, and several runs need a column run"
            )
    return runs


def _rounding(cells: Sequence[str]) -> float:
    """Half a unit of the last place of the longest large value, as zeros at the end may be left out."""
    values = {number(cell) or 0.0 for cell in set(cells[:10_000])}
    large = [value for value in values if value >= 0.1] or values
    places = [-int(Decimal(repr(value)).normalize().as_tuple().exponent) for value in large]
    return 0.5 * 10.0 ** -min(max([*places, 1]), 15)


def _read(text: str, n_arms: int | None) -> Log:
    columns, rows = _table(text)
    measure = "reward" if "reward" in columns else "loss"
    cells: dict[str, list[str]] = {role: [] for role in columns}
    line_list = []
    for line, row in rows:
        line_list.append(line)
        for role, column in columns.items():
            cells[role].append(row[column] if column < len(row) else "")
    lines = np.array(line_list)
    values = _numbers(cells[measure], lines, measure)
    labels, places = _labels(cells["arm"], lines, n_arms)
    arms, rewards = np.array([places[cell] for cell in cells["arm"]]), values if measure == "reward" else 1 - values
    chances = _numbers(cells["probability"], lines, "probability") if any(cells.get("probability", ())) else None
    if chances is not None and len(bad := np.flatnonzero((chances < 0) | (chances > 1))):
        raise InputError(f"line {lines[bad[0]]}: the probability {chances[bad[0]]:g} is not in [0, 1]")
    is_counted = "round" in cells and number(cells["round"][0]) is not None  # A column t may hold times.
    rounds = _numbers(cells["round"], lines, "round") if is_counted else None
    rounds = None if rounds is None or (rounds % 1).any() or rounds.min() > MAX_ROWS else rounds

    by_run: dict[str, list[int]] = {}
    for row_number, name in enumerate(cells.get("run") or [""] * len(lines)):
        if "run" in cells and not name:
            raise InputError(f"line {lines[row_number]}: the run is missing")
        by_run.setdefault(name, []).append(row_number)
    # One count over the whole file numbers the rows, and not the rounds of a run.
    rounds = None if rounds is not None and len(by_run) > 1 and len(set(rounds.tolist())) == len(rounds) else rounds
    runs = [
        LoggedRun(name, arms[part], rewards[part], None if chances is None else chances[part], lines[part])
        for name, members in by_run.items()
        for part in _in_order(np.array(members), rounds, lines)
    ]
    shown = ", ".join(label[:20] for label in labels[:8]) + ", …" * (len(labels) > 8)
    reading = f"The log was read as {len(lines):,} rounds in {len(runs):,} run{'s' * (len(runs) > 1)}"
    reading += f", on {len(labels)} arms ({shown})"
    reading += ", with each reward 1 − loss" * (measure == "loss") + ", with probabilities" * (chances is not None)
    reading += "." if n_arms else ". If an arm was never played, give K=."
    return Log(runs, labels, 0.0 if chances is None else _rounding(cells["probability"]), reading)


def read_log(path: str, n_arms: int | None = None) -> Log:
    try:
        return _read(read_text(path, MAX_MEGABYTES), n_arms)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
