"""Runs a file of Python that the user has named."""

import hashlib
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from bandit_bounds.core.errors import InputError, unknown
from bandit_bounds.core.files import user_path
from bandit_bounds.core.overwriting import note_input


def import_file(path: Path) -> ModuleType:
    """Run a file as `python FILE` would, so that it can import its neighbours."""
    import cloudpickle

    resolved = Path(os.path.realpath(user_path(path)))
    name = f"{resolved.stem}_{hashlib.sha256(bytes(resolved)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, resolved)
    if not resolved.is_file() or spec is None or spec.loader is None:
        raise InputError(f"{path} is not a Python file")
    sys.path.insert(0, str(resolved.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    cloudpickle.register_pickle_by_value(module)  # No worker could import it by this name.
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(resolved)]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{place}: {type(error).__name__}: {error}") from None
    note_input(resolved)
    return module


def load_class(name: str) -> Callable[..., Any]:
    """From file.py:Name or module:Name."""
    source, _, attribute = name.rpartition(":")
    if not (source and attribute):
        raise InputError(f"{name!r} must be file.py:Name or module:Name")
    if source.endswith(".py"):
        module = import_file(Path(source))
    else:
        sys.path.append(str(Path.cwd()))
        try:
            module = importlib.import_module(source)
        except Exception as error:
            raise InputError(f"cannot import {source}: {type(error).__name__}: {error}") from None
        note_input(getattr(module, "__file__", None) or source)
    if not callable(getattr(module, attribute, None)):
        raise unknown(f"class in {source}", attribute, (key for key, value in vars(module).items() if callable(value)))
    return getattr(module, attribute)
