"""The commands that run the catalogue and compare runs."""

from pathlib import Path
from typing import Any

import click

import bandit_bounds
from bandit_bounds.cli.conventions import (
    ExitStatus,
    claims_option,
    jobs_option,
    json_option,
    present,
    read_folder,
    status_of_cases,
)
from bandit_bounds.cli.progress import showing_progress


@click.command()
@click.argument("patterns", metavar="[ID]...", nargs=-1)
@click.option("--profile", default="ci", metavar="ci|nightly", show_default=True, help="nightly adds the heavy cases.")
@click.option("--seed", type=int, metavar="N", help="1 by default; a fresh one for nightly.")
@jobs_option
@click.option(
    "--out", default="reports", metavar="DIR", callback=read_folder, show_default=True, help="Where the reports go."
)
@click.option("--resume", is_flag=True, help="Do only what the last such run left undone.")
@click.option("--budget", metavar="TIME", help="Stop after this long, such as 30m, and list what was not reached.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed cluster.")
@claims_option
@json_option
def run(patterns: tuple[str, ...], as_json: bool, **options: Any) -> ExitStatus:
    """Run the cases of every claim, or of those that match ids or globs.

    \b
    bandit-bounds run
    bandit-bounds run "tsallis.thm3*" --seed 7
    bandit-bounds run --profile nightly --budget 30m
    """
    from bandit_bounds.report.publish import page_in

    with showing_progress("running") as show:
        record = bandit_bounds.run(
            *patterns, progress=lambda result, done, total: show(f"cases, {result.claim}", done, total), **options
        )
    present(record, as_json)
    if not as_json:
        print(f"The report is {page_in(Path(options['out']))}")
    return status_of_cases(record.results) if record.results else ExitStatus.UNDECIDED


@click.command()
@click.argument("old")
@click.argument("new")
@json_option
def diff(old: str, new: str, as_json: bool) -> ExitStatus:
    """Show what changed between two runs, each a stored file or a folder of reports.

    Exits with 1 if a verdict has become unexpected, and with 3 if the runs share no case.
    """
    difference = bandit_bounds.diff(old, new)
    present(difference, as_json)
    if any(change.is_alarm for change in difference.changes):
        return ExitStatus.NOT_AS_EXPECTED
    return ExitStatus.AS_EXPECTED if difference.compared else ExitStatus.UNDECIDED


COMMANDS = (run, diff)
