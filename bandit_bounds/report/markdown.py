"""Writes blocks as Markdown."""

import re
from collections.abc import Iterable

from bandit_bounds.formula.notation import Notation
from bandit_bounds.formula.text import Text
from bandit_bounds.report.blocks import Block, Command, Facts, Formulas, Heading, Items, Paragraph, Span, Table


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_<>|\[\]$&~]", r"\\\g<0>", re.sub(r"\s+", " ", text))


def _part(part: str | Notation) -> str:
    match part:
        case Span(style="code") if re.fullmatch(r"[^`\r\n]+", part):
            return f"`{part}`"
        case Span(style="strong"):
            return f"**{escaped(part)}**"
        case Span(style="link"):
            return f"[{escaped(part)}](#{re.sub(r'[.()]', '', part).replace(' ', '-').lower()})"
    return escaped(Text(part))


def _inline(text: str) -> str:
    return "".join(map(_part, Text(text).parts)).strip()


def _lines(block: Block) -> list[str]:
    match block:
        case Heading(text, level):
            return [f"{'#' * level} {_inline(text)}"]
        case Paragraph(text):
            return [_inline(text)]
        case Facts(lines):
            return [f"- {label}: {_inline(text)}" for label, text in lines]
        case Items(lines):
            return [f"- {_inline(line)}" for line in lines]
        case Table(columns, rows) if rows:
            head, *body = (f"| {' | '.join(map(_inline, row))} |" for row in (columns, *rows))
            return [head, "|---" * len(columns) + "|", *body]
        case Command(line):
            return [f"    {' '.join(line.splitlines())}"]
        case Formulas(forms):
            return [f"    {label}: {form.text}" for label, form in forms.items()]
    return []


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(lines) for lines in map(_lines, blocks) if lines) + "\n"
