"""Keeps an output that the user names off every file that was read, whichever of the two is known first.

Inputs are noted as they are opened, so nothing here has to know which settings name files.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bandit_bounds.core.errors import InputError

_inputs: set[Path] = set()
_outputs: list[Path] = []


def _is_same(first: str | Path, second: str | Path) -> bool:
    with suppress(OSError):
        return os.path.samefile(first, second)
    return False


def refuse_if_input(output: Path) -> None:
    """Every module counts as read, since a file of policies or claims may import its neighbours."""
    if not os.path.isfile(file := os.path.realpath(output)):  # Writing to a terminal or a pipe destroys nothing.
        return
    # Asking a lazy module for an attribute would load it.
    modules = [module for module in list(sys.modules.values()) if issubclass(type(module), type(sys))]
    sources = (object.__getattribute__(module, "__dict__").get("__file__") for module in modules)
    if any(isinstance(path, str | Path) and _is_same(path, file) for path in (*_inputs, *sources)):
        raise InputError(f"cannot write {output}: it is also an input, and would be lost; name another file")


def note_input(path: str | Path) -> None:
    _inputs.add(Path(path).absolute())
    for output in _outputs:
        refuse_if_input(output)


def reserve_output(path: Path) -> None:
    """From here on, reading this file is refused. Inputs are read first, so that is before the work."""
    if not path.exists() or path.is_file():
        if any(os.path.realpath(path) == os.path.realpath(other) for other in _outputs):
            raise InputError(f"cannot write {path}: it is named for two outputs")
        _outputs.append(path)


@contextmanager
def one_command() -> Iterator[None]:
    """A command's files do not bind the next command in the same process."""
    _inputs.clear()
    try:
        yield
    finally:
        _inputs.clear()
        _outputs.clear()
