"""The numbers that a witness of format 1 or 2 was made with, which are not always those that `check` reads."""

import itertools
import sys

import numpy as np

from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import NPY_MAGIC, decode
from bandit_bounds.core.sampler import Floats
from bandit_bounds.tables.header import is_heading
from bandit_bounds.tables.rows import number, rows_of, separator_of
from bandit_bounds.tables.table import array_table

_INDEX_NAMES = {"", "t", "round", "rounds", "step", "time", "index", "id", "unnamed: 0"}
"""Part of those formats, and so not taken from the reader's words."""


def stored_numbers(content: bytes) -> Floats:
    """The rows stay in the file's order. Every column within [0, 1] is an arm, but for a leading index."""
    if content.startswith(NPY_MAGIC):
        return array_table(content, "number").numbers
    text = decode(content)
    rows = rows_of(text, separator_of(text), sys.maxsize)
    top, header = list(itertools.islice(rows, 1000)), list[str]()
    while top and is_heading(top[0].cells, top[1:]):
        cells = top.pop(0).cells
        header = cells if "".join(cells).strip("-:") else header
    width = len(top[0].cells) if top else 1
    padded = ([*cells, *[""] * width][:width] for _, cells in itertools.chain(top, rows))
    numbers = np.fromiter((number(cell) for cells in padded for cell in cells), float).reshape(-1, width)
    is_arm = np.array(((numbers >= 0) & (numbers <= 1)).all(axis=0))
    for column in range(width - 1):
        is_named_index = len(header) == width and header[column].lower() in _INDEX_NAMES
        is_text = np.isnan(numbers[:, column]).all() and (len(top) > 1 or not top[0].cells[column])
        if not (is_named_index or is_text):
            break
        is_arm[column] = False
    if not (top and is_arm.any()):
        raise InputError("the witness is damaged: its table has no column of numbers in [0, 1]")
    return numbers[:, is_arm]
