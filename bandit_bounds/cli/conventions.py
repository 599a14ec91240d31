"""What every command shares: its options, its exit status and its JSON."""

import json
import sys
from collections.abc import Iterable
from typing import Any

import click

from bandit_bounds.cli.output import ExitStatus as ExitStatus
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import destination, require_writable, user_path
from bandit_bounds.core.overwriting import reserve_output
from bandit_bounds.formula.domain import integer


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


def refuse_both(as_json: bool, latex: bool) -> None:
    if as_json and latex:
        raise click.UsageError("give --latex or --json, not both")


def save_figure(record: Any, path: str | None) -> None:
    if path:
        from bandit_bounds.report.figures import figure

        figure(record, path)


def read_destination(_context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    """Find out before the work whether its file can be written."""
    if name is None or (name, option.name) == ("-", "csv"):
        return name
    reserve_output(destination(name))
    if option.name == "figure":
        from bandit_bounds.report.figures import format_of

        format_of(name)
    return name


def read_folder(context: click.Context, option: click.Parameter, name: str) -> str:
    """The default is not tried, since the command may have nothing to save."""
    if context.get_parameter_source(str(option.name)) is not click.core.ParameterSource.DEFAULT:
        require_writable(user_path(name))
    return str(user_path(name))


def read_count(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    try:
        return None if text is None else integer(1)(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


claim_argument = click.argument("claim_id", metavar="ID")
settings_argument = click.argument("settings", metavar="NAME=VALUE...", nargs=-1)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
latex_option = click.option("--latex", is_flag=True, help="Print a paragraph of LaTeX, to paste into a report.")
figure_option = click.option(
    "--figure", metavar="FILE", callback=read_destination, help="Save a PDF, SVG or PNG figure."
)
method_option = click.option("--method", metavar="NAME", help="One of the claim's methods; see `show`.")
variant_option = click.option("--variant", metavar="V", help="corrected, printed, derived, ...; see `show`.")
where_option = click.option(
    "--where", multiple=True, metavar='"x > 0"', help='A range, a side condition, "x real" or "n integer".'
)
bound_option = click.option("--bound", metavar="FORMULA", help="Your own right side, typed or in LaTeX.")
claims_option = click.option(
    "--claims",
    type=click.Path(),
    multiple=True,
    envvar="BANDIT_BOUNDS_CLAIMS",
    help="A Python file of your own claims.",
)
runs_option = click.option("--runs", metavar="N", callback=read_count, help="Sample exactly this many runs.")
exact_option = click.option("--exact", is_flag=True, help="Compute the expectation instead of sampling it.")
asymptotic_option = click.option(
    "--asymptotic", is_flag=True, help="Accept a normal interval, with no guarantee, where no other is within reach."
)
seed_option = click.option("--seed", type=int, default=1, metavar="N", show_default=True, help="Fixes every number.")
jobs_option = click.option("--jobs", type=int, metavar="N", help="Cores to use; all by default. No result changes.")
