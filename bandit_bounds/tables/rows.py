"""Text to rows of cells, as spreadsheets, NumPy, pandas and R save them. A row is made only when it is asked for."""

import csv
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from bandit_bounds.core.errors import InputError

MAX_LINES_ABOVE, MAX_COLUMNS = 100, 100_000
# A spreadsheet's #DIV/0! or #N/A is a damaged round, not a comment.
_COMMENT = re.compile(r"\s*(```|#(?![A-Z/0]{3,}[!?]|N/?[AV]\b|#+[,;\t]))")
NESTED_LIST = re.compile(r"\s*(?:array\()?\[\s*\[")


class Row(NamedTuple):
    line: int
    cells: list[str]


def number(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        digits = {"true": "1", "false": "0"}.get(cell.lower()) or cell.replace(",", ".").replace("−", "-")
        try:
            return float(digits.removesuffix("%").rstrip() + "e-2") if digits.endswith("%") else float(digits)
        except ValueError:
            return None


def lines_of(text: str) -> Iterator[str]:
    """A nested list, as JSON or a printed array has it, gives a line for each inner list."""
    if opening := NESTED_LIST.match(text):
        lists = re.finditer(r"([^]]*)]", text[opening.end() :].rstrip(") \t\n") + "]")
        return (" ".join(inner[1].lstrip("[, \t\n").split()) for inner in lists)
    return (line[0] for line in re.finditer(r"(?m)^.*", text))


def _is_content(line: str) -> bool:
    return bool(line.strip(' \t,;|"')) and not _COMMENT.match(line)


def separator_of(text: str) -> str:
    """Judged from the last lines, since titles come first. A comma may be a decimal one, so it comes late."""
    lines = lines_of(text) if NESTED_LIST.match(text) else (line[::-1] for line in lines_of(text[::-1]))
    sample = list(itertools.islice(filter(_is_content, lines), 9))
    return next((mark for mark in ";\t|," if 2 * sum(mark in line for line in sample) >= len(sample)), " ")


def with_header_uncommented(text: str) -> str:
    """np.savetxt writes its header as a comment."""
    comments = re.match(r"(\s*#.*\n)*+", text).end()  # type: ignore[union-attr]
    return re.sub(r"(?m)^# ?(?=[^\W\d]\w*+(([,;\t] ?| )[^\W\d]\w*+)++$)", "", text[:comments]) + text[comments:]


def rows_of(text: str, separator: str, most_columns: int = MAX_COLUMNS) -> Iterator[Row]:
    """The cells of each line that has any."""

    def kept() -> Iterator[str]:
        for count, line in enumerate(lines_of(text), 1):
            if len(line) > most_columns and len(line.split(separator.strip(" ") or None, most_columns)) > most_columns:
                raise InputError(f"line {count} has more than {most_columns:,} columns, which is the limit")
            yield line if _is_content(line) else ""

    reader = csv.reader(kept(), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            cells = list(map(str.strip, record))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def is_rule(cells: list[str]) -> bool:
    """Markdown and SQL shells draw one under the header."""
    return not "".join(cells).strip("-:=+ ") and "--" in "".join(cells).replace("=", "-")
