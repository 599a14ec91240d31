"""Gives a table from Python a file, so that workers, witnesses and replay commands treat it as any other."""

import csv
import hashlib
import io
import os
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import write_atomically


def npy_bytes(table: Any) -> bytes:
    try:
        if np.iscomplexobj(table):
            raise ValueError("it holds complex numbers")
        numbers: Any = np.ma.filled(np.ma.asarray(table, dtype=float), np.nan)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"table= takes a file name, a DataFrame or equally long rows of numbers: {error}") from None
    file = io.BytesIO()
    np.save(file, numbers, allow_pickle=False)
    return file.getvalue()


def _csv_bytes(frame: Any) -> bytes:
    """With its labels, which may say that it holds rewards, a log or a row of means."""
    index = getattr(frame, "index", None)
    if any(getattr(index, "names", ())) or getattr(index, "nlevels", 1) > 1:
        frame = frame.reset_index(allow_duplicates=True)
    rows = np.asarray(frame, dtype=object).tolist()
    # A name such as 0.5 would pass for a loss.
    names = [name if name[:1].isalpha() else f"column {name}" for name in map(str, frame.columns)]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=";", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["index", *names])
    # A frame that was shuffled or joined keeps its old row numbers, and means the order that it is in.
    labels = enumerate(getattr(frame, "index", range(len(rows))))
    writer.writerows([place if isinstance(label, Integral) else label, *rows[place]] for place, label in labels)
    return file.getvalue().encode(errors="replace")


def tables_folder() -> Path:
    return Path(os.environ.get("BANDIT_BOUNDS_CACHE") or platformdirs.user_cache_path("bandit-bounds"), "tables")


def table_file(table: Any) -> Path:
    """Named by its content, so that the same table is always the same case."""
    content, suffix = (_csv_bytes(table), ".csv") if hasattr(table, "columns") else (npy_bytes(table), ".npy")
    path = tables_folder() / (hashlib.sha256(content).hexdigest()[:16] + suffix)
    write_atomically(path, content)
    return path
