"""What every report is made of. A record is laid out as blocks once, and each medium has a writer for them.

Any string in a block may be a `Text`, with formulas and spans among its parts. All else in it stays text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from bandit_bounds.formula.notation import Notation
from bandit_bounds.report.curves import Curve

Style = Literal["code", "strong", "quiet", "good", "alarm", "link"]


class Span(str):
    """A medium that lacks the style shows plain text. A link leads to the heading with the same words."""

    style: Style

    def __new__(cls, text: str, style: Style) -> Self:
        span = super().__new__(cls, text)
        span.style = style
        return span


@dataclass
class Heading:
    text: str
    level: int = 3


@dataclass
class Paragraph:
    text: str


@dataclass
class Facts:
    """Labelled lines. Those in a row with the same label belong together."""

    lines: Sequence[tuple[str, str]]

    @property
    def labelled_once(self) -> Iterator[tuple[str, str]]:
        for place, (label, text) in enumerate(self.lines):
            yield "" if place and label == self.lines[place - 1][0] else label, text


@dataclass
class Items:
    """A list. An item's own items are indented under it by two spaces, as the steps of a proof are."""

    lines: Sequence[str]


@dataclass
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass
class Command:
    line: str


@dataclass
class Formulas:
    """Set off from the text, each under its label."""

    forms: dict[str, Notation]


Block = Heading | Paragraph | Facts | Items | Table | Command | Formulas | Curve
