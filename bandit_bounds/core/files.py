"""Reading users' files and writing our own."""

import json
import math
import os
import shutil
import stat
import sys
import tempfile
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from bandit_bounds.core.errors import InputError
from bandit_bounds.core.overwriting import note_input, refuse_if_input

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NPY_MAGIC = b"\x93NUMPY"


def user_path(name: str | os.PathLike[str]) -> Path:
    """As a shell reads it: ~ is a home folder, and stays as it is if there is no such user."""
    return Path(os.path.expanduser(name))


def read_bytes(path: str | Path, max_megabytes: int) -> bytes:
    note_input(path := user_path(path))
    limit = max_megabytes * 2**20
    try:
        with path.open("rb") as file:
            content = b"" if os.fstat(file.fileno()).st_size > limit else file.read(limit + 1)
            is_too_large = max(os.fstat(file.fileno()).st_size, len(content)) > limit
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    if is_too_large:
        raise InputError(f"the file is too large: it is over the limit of {max_megabytes} MB")
    return content


def decode(content: bytes) -> str:
    """Text in one of the encodings that Excel and Windows write, with plain line ends."""
    from charset_normalizer import from_bytes

    # Digits are no language, so the tests for one are turned down: they can prefer Windows-1252 to valid UTF-8.
    match = from_bytes(
        content, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            "the file is not text in UTF-8, UTF-16 or Windows-1252; "
            "unpack an archive, and save a workbook or other binary file as text (CSV UTF-8)"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | Path, max_megabytes: int) -> str:
    return decode(read_bytes(path, max_megabytes))


def read_json(path: Path, max_megabytes: int) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path, max_megabytes))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except ValueError as error:
        raise InputError(f"{path} is damaged, or not JSON: {error}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} does not hold a JSON object")
    return document


def require_format(path: Path, document: Mapping[str, Any], newest: int) -> None:
    version = document.get("format")
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{path} is damaged, or not a file of bandit-bounds: it has no format version")
    if version > newest:
        raise InputError(f"{path} has format {version}, and this release reads up to {newest}; upgrade bandit-bounds")


def require_writable(folder: Path) -> None:
    """The folder need not exist yet. Leaves nothing behind."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.is_symlink() or path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from None


def _status(path: Path) -> os.stat_result | None:
    # Only the first finds the pipe behind /dev/stdout, and only the second the file behind missing/../name.
    for spelling in (path, os.path.realpath(path)):
        with suppress(FileNotFoundError):
            return os.stat(spelling)
    return None


def _own_stream(status: os.stat_result) -> int | None:
    """/dev/stdout may lead to a plain file, which the shell holds open and may be appending to."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def _replace(path: Path, content: bytes, old: os.stat_result | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        # The draft of a private file is private from its first moment.
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if old else 0o666)) as file:
            if old and sys.platform != "win32":
                for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
                    with suppress(OSError):  # Only root may give a file away.
                        os.chown(draft, owner, group)
                with suppress(PermissionError):  # Some file systems have no modes.
                    shutil.copystat(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, text: str | bytes) -> None:
    """Leave either the old file or the whole new one, with the old one's mode, whatever happens.

    A symbolic link is followed, and a pipe or a device is written to.
    """
    content = text if isinstance(text, bytes) else text.encode(errors="backslashreplace")
    try:
        old = _status(path)
        if old and ((stream := _own_stream(old)) or not stat.S_ISREG(old.st_mode)):
            with open(stream or path, "wb", closefd=not stream) as file:
                file.write(content)
        else:
            _replace(Path(os.path.realpath(path)), content, old)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def destination(name: str | os.PathLike[str]) -> Path:
    """The path of an output that the user named. Raises InputError if it cannot or must not be written."""
    path = user_path(name)
    try:
        old = _status(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if (old and stat.S_ISDIR(old.st_mode)) or os.path.basename(name) in ("", ".", ".."):
        raise InputError(f"cannot write {name or path}: it is a folder")
    refuse_if_input(path)
    if old and _own_stream(old):
        return path
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    if not old or path.is_file():
        require_writable(Path(os.path.realpath(path)).parent)
    return path


def write_json(path: Path, document: Mapping[str, Any], indent: int | None = 2) -> None:
    write_atomically(path, json.dumps(document, indent=indent, ensure_ascii=False, allow_nan=False) + "\n")
