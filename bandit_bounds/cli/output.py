"""A command's exit status, and its record on standard output, which may fail: a full disk, or a reader that left."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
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


def status_of(outcome: str) -> ExitStatus:
    if outcome in ("holds", "supported", "scanned", "conforms"):
        return ExitStatus.AS_EXPECTED
    return ExitStatus.NOT_AS_EXPECTED if outcome in ("violated", "refuted", "deviates") else ExitStatus.UNDECIDED


def status_of_cases(results: Iterable[Any]) -> ExitStatus:
    """A case that broke down, as for lack of memory, has found nothing against its claim."""
    unexpected = {result.verdict for result in results if not result.as_expected}
    if unexpected - {"error"}:
        return ExitStatus.NOT_AS_EXPECTED
    return ExitStatus.UNDECIDED if unexpected else ExitStatus.AS_EXPECTED


def present(record: Any, as_json: bool, latex: bool = False) -> None:
    # Imported here so that --help and --json do not wait for what they do not use.
    if latex:
        from bandit_bounds.report.layout import to_latex

        print(to_latex(record), end="")
    elif as_json:
        from bandit_bounds.claims.result import to_json

        print(json.dumps(to_json(record), indent=2, ensure_ascii=False, allow_nan=False))
    else:
        from bandit_bounds.report.layout import blocks_of
        from bandit_bounds.report.terminal import print_blocks

        print_blocks(blocks_of(record))
    sys.stdout.flush()  # A file that is saved next may be /dev/stdout.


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
