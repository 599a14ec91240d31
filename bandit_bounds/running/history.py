"""The runs that a folder has seen, and `diff`."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from bandit_bounds.claims.result import to_json
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import require_writable, write_atomically, write_json
from bandit_bounds.core.shown import Shown
from bandit_bounds.running.changes import Change, changes_between
from bandit_bounds.running.provenance import environment
from bandit_bounds.running.record import Run, now, read_run
from bandit_bounds.running.witnesses import FOLDER as WITNESSES
from bandit_bounds.running.witnesses import save_witness

FOLDER = "history"
RUNS_SEARCHED = 30


@dataclass(frozen=True)
class Difference(Shown):
    old: str
    new: str
    compared: int
    changes: Sequence[Change]
    only_in_old: Sequence[str]
    only_in_new: Sequence[str]


def diff(old: str | Path, new: str | Path) -> Difference:
    """Compare two stored runs. Each is a file, or a folder of reports."""
    before, after = read_run(Path(old)).results, read_run(Path(new)).results
    old_ids, new_ids = {result.id for result in before}, {result.id for result in after}
    changes = changes_between(before, after)
    return Difference(
        str(old), str(new), len(old_ids & new_ids), changes, sorted(old_ids - new_ids), sorted(new_ids - old_ids)
    )


def new_run_id() -> str:
    """Sorts by time."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z-{uuid.uuid4().hex[:6]}"


def require_room(out: Path) -> None:
    """Find out before the work whether its results can be stored."""
    for folder in (out, out / FOLDER, out / WITNESSES):
        require_writable(folder)


def prepare_folder(out: Path) -> None:
    """Keep a new folder of reports out of the user's git status."""
    if not out.is_dir():
        write_atomically(out / ".gitignore", "*\n")


def _last_comparable(run: Run, out: Path, notices: list[str]) -> Run | None:
    """The newest run of the same profile that has any of these cases; failing that, of another profile."""
    ids, of_other_profile = {result.id for result in run.results}, None
    for path in sorted((out / FOLDER).glob("*.json"), reverse=True)[:RUNS_SEARCHED]:
        try:
            earlier = read_run(path)
        except InputError as error:
            notices.append(f"{error}. It was left as it is.")
            continue
        if any(result.id in ids for result in earlier.results):
            if earlier.profile == run.profile:
                return earlier
            of_other_profile = of_other_profile or earlier
    return of_other_profile


def add_to_history(run: Run, out: Path) -> Run:
    """Complete the record with where it ran and what changed, and store it with its unexpected witnesses."""
    prepare_folder(out)
    notices = list(run.notices)
    earlier = _last_comparable(run, out, notices)
    # A short budget must not pass for a repair.
    if skipped := [result.id for result in (earlier.unexpected if earlier else ()) if result.id in run.not_reached]:
        rest = f", and {len(skipped) - 3} more" if len(skipped) > 3 else ""
        notices.append(f"Unexpected in the last run, and not reached in this one: {'; '.join(skipped[:3])}{rest}.")
    run = replace(
        run,
        id=new_run_id(),
        finished=now(),
        environment=environment(),
        notices=notices,
        compared_with=earlier.id if earlier else None,
        changes=changes_between(earlier.results, run.results) if earlier else (),
    )
    write_json(out / FOLDER / f"{run.id}.json", to_json(run), indent=None)
    for result in run.unexpected:
        if result.witness:
            save_witness(result.witness, out)
    return run
