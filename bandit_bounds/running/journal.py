"""Keeps each result on disk from the moment that it is known, so that a broken run can go on."""

import hashlib
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bandit_bounds.claims.result import Result, to_json
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import read_json, require_format, write_json
from bandit_bounds.core.verdict import Verdict
from bandit_bounds.running.history import new_run_id
from bandit_bounds.running.inputs import digest_of
from bandit_bounds.running.single import DEFAULT_SEED
from bandit_bounds.running.tasks import Outcome

FORMAT = 1
FOLDER = "journal"
MANIFEST = "run.json"
MAX_MEGABYTES = 32


@dataclass
class Journal:
    """A folder per run, with a file per result. Its lock says that the run is alive."""

    folder: Path
    seed: int
    notices: list[str] = field(default_factory=list)
    _digest: Callable[[str], str | None] = field(default_factory=lambda: cache(digest_of))

    def _path(self, task: str) -> Path:
        return self.folder / f"{hashlib.sha256(task.encode()).hexdigest()[:24]}.json"

    def add(self, outcome: Outcome) -> None:
        # An error may have been the machine's fault, so a resumed run tries again.
        if outcome.result.verdict is not Verdict.ERROR:
            entry = {"format": FORMAT} | outcome._asdict() | {"result": to_json(outcome.result)}
            write_json(self._path(outcome.result.id), entry, indent=None)

    def get(self, task: str) -> Outcome | None:
        if not self._path(task).exists():
            return None
        try:
            entry = _read(self._path(task))
            seconds = None if entry.get("seconds") is None else float(entry["seconds"])
            outcome = Outcome(Result.from_json(entry["result"]), dict(entry.get("inputs", {})), seconds)
            return outcome if all(self._digest(path) == digest for path, digest in outcome.inputs.items()) else None
        except (KeyError, TypeError, ValueError):
            self.notices.append(f"{self._path(task)} could not be read, so its case was run again.")
            return None


def _read(path: Path) -> dict[str, Any]:
    document = read_json(path, MAX_MEGABYTES)
    require_format(path, document, FORMAT)
    return document


def _journals_of(out: Path, selection: Mapping[str, Any], notices: list[str]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The journals of runs of the same cases, newest first."""
    for path in sorted((out / FOLDER).glob(f"*/{MANIFEST}"), reverse=True):
        try:
            manifest = _read(path)
        except InputError as error:
            if path.exists():  # Another run may have just tidied it away.
                notices.append(f"{error}. It was left as it is.")
            continue
        if manifest.get("selection") == selection and isinstance(manifest.get("seed"), int):
            yield path.parent, manifest


def _lock_if_idle(folder: Path) -> FileLock | None:
    lock = FileLock(folder / "lock", blocking=False)
    with suppress(Timeout, FileNotFoundError):
        lock.acquire()
        return lock
    return None


@contextmanager
def open_journal(
    out: Path, selection: Mapping[str, Any], code: str, seed: int | None, resume: bool
) -> Iterator[Journal]:
    """Take up the newest idle journal of the same cases, code and seed, or begin one."""
    if seed is None and selection["profile"] != "nightly":
        seed = DEFAULT_SEED
    notices: list[str] = []
    for folder, manifest in _journals_of(out, selection, notices) if resume else ():
        if manifest.get("code") == code and seed in (None, manifest["seed"]) and (lock := _lock_if_idle(folder)):
            seed = manifest["seed"]
            break
    else:
        if resume:
            notices.append("No earlier run has these cases, this code and this seed, so nothing was resumed.")
        folder, seed = out / FOLDER / new_run_id(), secrets.randbelow(10**9) if seed is None else seed
        write_json(folder / MANIFEST, {"format": FORMAT, "selection": selection, "code": code, "seed": seed})
        lock = _lock_if_idle(folder)
    assert seed is not None
    try:
        yield Journal(folder, seed, notices)
        _tidy(out, selection, keep=folder)
    finally:
        if lock:
            lock.release()


def _tidy(out: Path, selection: Mapping[str, Any], keep: Path) -> None:
    """Drop the journals of earlier runs whose results all reached the history. A broken run's journal stays."""
    (keep / "concluded").touch()
    for folder, _ in list(_journals_of(out, selection, notices=[])):
        if folder != keep and (folder / "concluded").exists() and (lock := _lock_if_idle(folder)):
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()
