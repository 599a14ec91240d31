"""The exit status, and standard output that may fail: a full disk, or a reader that has gone."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from enum import IntEnum
from typing import Any, TextIO, cast


class ExitStatus(IntEnum):
    AS_EXPECTED = 0
    NOT_AS_EXPECTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


class OutputError(Exception):
    """Not an OSError, because click and rich answer a closed pipe with status 1, which here means `violated`."""


def abandon(stream: TextIO) -> None:
    """Python flushes once more as it exits, and would fail again."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class _Guarded:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot write to standard output: {error.strerror or error}") from error

    def write(self, text: str) -> int:
        with self._writing():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._writing():
            self._stream.flush()


@contextmanager
def guarded_stdout() -> Iterator[None]:
    """Inside, output is UTF-8, and a failure to write it raises OutputError."""
    if (stream := sys.stdout) is None:
        raise OutputError("cannot write to standard output: it is closed")
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8")
    try:
        with redirect_stdout(cast(TextIO, _Guarded(stream))) as guarded:
            try:
                yield
            finally:
                guarded.flush()
    except OutputError:
        abandon(stream)
        raise
