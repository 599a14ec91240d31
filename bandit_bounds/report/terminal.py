"""Writes blocks for a person at a terminal, or reading a CI log."""

import io
import sys
import textwrap
from collections.abc import Iterable
from typing import TextIO

import rich.box
import rich.table
import rich.text
from rich.console import Console

from bandit_bounds.report.blocks import Block, Command, Facts, Heading, Items, Paragraph, Span, Table

LOG_WIDTH, PARAGRAPH_WIDTH = 200, 112
STYLES = {"good": "green", "alarm": "bold red"}


def _table(block: Table) -> rich.table.Table:
    table = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in block.columns:
        table.add_column(column, overflow="fold", no_wrap=column == "claim")
    for row in block.rows:
        styles = (STYLES.get(cell.style, "") if isinstance(cell, Span) else "" for cell in row)
        table.add_row(*map(rich.text.Text, row, styles))
    return table


def print_blocks(blocks: Iterable[Block], file: TextIO | None = None) -> None:
    """Only paragraphs and tables are broken into lines, so that a command can be copied whole."""
    width = None if file is None and sys.stdout.isatty() else LOG_WIDTH
    # Without markup, users' text stays text. In Jupyter, rich would display each line by itself and print nothing.
    out = Console(
        file=file, markup=False, emoji=False, highlight=False, width=width, force_jupyter=False, soft_wrap=True
    )
    for place, block in enumerate(blocks):
        if place and not isinstance(block, Facts | Items):
            out.print()
        match block:
            case Heading(text):
                out.print(text, style="bold")
            case Paragraph(text):
                out.print(textwrap.fill(text, PARAGRAPH_WIDTH, break_long_words=False, break_on_hyphens=False))
            case Facts():
                for label, text in block.labelled_once:
                    out.print(rich.text.Text.assemble((f"{label:>12}  ", "dim"), text))
            case Items(lines):
                for line in lines:
                    out.print(f"  {line}" if place else line)
            case Table():
                out.print(_table(block), soft_wrap=False)
            case Command(line):
                out.print(f"    {line}")


def plain_text(blocks: Iterable[Block]) -> str:
    print_blocks(blocks, file := io.StringIO())
    return rich.text.Text.from_ansi(file.getvalue()).plain.rstrip()  # FORCE_COLOR colours any file.
