"""The record of a run, and reading it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bandit_bounds.claims.result import Result
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import read_json, require_format
from bandit_bounds.core.shown import Shown
from bandit_bounds.running.changes import Change, ChangeKind

FORMAT = 1
RESULTS_FILE = "results.json"
MAX_MEGABYTES = 256


@dataclass(frozen=True, kw_only=True)
class Run(Shown):
    """docs/formats.md describes each field."""

    format: int = FORMAT
    id: str = ""
    profile: str
    seed: int
    started: str = ""
    finished: str = ""
    code: str = ""
    environment: Mapping[str, Any] = field(default_factory=dict)
    claim_files: Sequence[str] = ()
    resumed: int = 0
    not_reached: Sequence[str] = ()
    roles_not_reached: Mapping[str, str] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)
    notices: Sequence[str] = ()
    compared_with: str | None = None
    changes: Sequence[Change] = ()
    results: list[Result]

    @property
    def unexpected(self) -> list[Result]:
        return [result for result in self.results if not result.as_expected]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def read_run(path: Path) -> Run:
    """`path` is a stored run, or a folder that has one as its results.json."""
    path = path / RESULTS_FILE if path.is_dir() else path
    document = read_json(path, MAX_MEGABYTES)
    require_format(path, document, FORMAT)
    try:
        converted: dict[str, Any] = {
            "results": [Result.from_json(record) for record in document["results"]],
            "changes": [
                Change(ChangeKind(change["kind"]), change["claim"], change["case"], change["before"], change["after"])
                for change in document.get("changes", ())
            ],
        }
        return Run(**{f.name: document[f.name] for f in fields(Run) if f.name in document} | converted)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path} is damaged, or is not the record of a run ({type(error).__name__}: {error})"
        ) from None
