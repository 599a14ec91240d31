"""Text that may hold formulas."""

from collections.abc import Iterable
from typing import Self

from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.notation import Notation, to_latex, to_text

Part = str | Notation | Expression


class Text(str):
    """A plain string that keeps its parts, so that a formula in it can be typeset. An f-string would lose them."""

    parts: list[str | Notation]

    def __new__(cls, *given: Part) -> Self:
        parts: list[str | Notation] = []
        for part in given:
            if isinstance(part, Expression):
                part = Notation(to_text(part), to_latex(part))
            parts += part.parts if isinstance(part, Text) else [part]
        text = super().__new__(cls, "".join(part.text if isinstance(part, Notation) else part for part in parts))
        text.parts = parts
        return text


def joined(separator: str, parts: Iterable[Part]) -> Text:
    return Text(*[piece for part in parts for piece in (separator, part)][1:])
