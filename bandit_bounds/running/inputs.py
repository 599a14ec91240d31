"""The user's files that a process has read, so that a result is resumed only while they are the same.

A file of claims may import its neighbours and open tables at any time, so Python is asked to report each file opened.
"""

import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from bandit_bounds.core.table_files import tables_folder
from bandit_bounds.running.provenance import PACKAGE

_DIGESTS: dict[str, str | None] = {}


def digest_of(path: str) -> str | None:
    with suppress(OSError):
        if os.path.isfile(path):  # Reading a pipe would empty it.
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


@cache
def watch_inputs() -> Mapping[str, str | None]:
    """From now on, this holds a digest of each file as it was when first read, or None if it was missing."""
    libraries = map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))
    ignored = tuple(f"{folder}{os.sep}" for folder in (*libraries, PACKAGE, tables_folder().parent, "/proc", "/sys"))

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if Path(path).parent.name == "__pycache__":
            with suppress(ValueError):
                path = importlib.util.source_from_cache(path)
        if path not in _DIGESTS and not path.startswith(ignored):
            _DIGESTS[path] = None  # The digest opens the file too.
            _DIGESTS[path] = digest_of(path)

    sys.addaudithook(note)
    return _DIGESTS
