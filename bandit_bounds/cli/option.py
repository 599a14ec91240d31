"""The arguments and options that several commands take."""

from collections.abc import Callable
from typing import Any

import click

from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import destination, require_writable, user_path
from bandit_bounds.core.overwriting import reserve_output
from bandit_bounds.formula.domain import integer

Command = Callable[..., Any]


def _read_destination(_context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    """Find out before the work whether its file can be written."""
    if name is None or (name, option.name) == ("-", "csv"):
        return name
    reserve_output(destination(name))
    if option.name == "figure":
        from bandit_bounds.report.figures import format_of

        format_of(name)
    return name


def _read_folder(context: click.Context, option: click.Parameter, name: str) -> str:
    """The default is not tried, since the command may have nothing to save."""
    if context.get_parameter_source(str(option.name)) is not click.core.ParameterSource.DEFAULT:
        require_writable(user_path(name))
    return str(user_path(name))


def _read_count(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    try:
        return None if text is None else integer(1)(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


def _read_latex(context: click.Context, _option: click.Parameter, is_given: bool) -> bool:
    if is_given and context.params.get("as_json"):
        raise click.UsageError("give --latex or --json, not both")
    return is_given


def output_file(name: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(name, metavar="FILE", callback=_read_destination, help=meaning)


def folder(meaning: str) -> Callable[[Command], Command]:
    return click.option(
        "--out", default="reports", metavar="DIR", callback=_read_folder, show_default=True, help=meaning
    )


def count(name: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(name, metavar="N", callback=_read_count, help=meaning)


def sampling(command: Command) -> Command:
    return runs(exact(asymptotic(seed(jobs(command)))))


claim_id = click.argument("claim_id", metavar="ID")
patterns = click.argument("patterns", metavar="[ID]...", nargs=-1)
settings = click.argument("settings", metavar="NAME=VALUE...", nargs=-1)
as_json = click.option("--json", "as_json", is_flag=True, is_eager=True, help="Print one JSON document.")
latex = click.option("--latex", is_flag=True, callback=_read_latex, help="Print a paragraph of LaTeX for a report.")
figure = output_file("--figure", "Save a PDF, SVG or PNG figure.")
method = click.option("--method", metavar="NAME", help="One of the claim's methods; see `show`.")
variant = click.option("--variant", metavar="V", help="corrected, printed, derived, ...; see `show`.")
where = click.option(
    "--where", multiple=True, metavar='"x > 0"', help='A range, a side condition, "x real" or "n integer".'
)
bound = click.option("--bound", metavar="FORMULA", help="Your own right side, typed or in LaTeX.")
claims = click.option(
    "--claims",
    type=click.Path(),
    multiple=True,
    envvar="BANDIT_BOUNDS_CLAIMS",
    help="A Python file of your own claims.",
)
runs = count("--runs", "Sample exactly this many runs.")
exact = click.option("--exact", is_flag=True, help="Compute the expectation instead of sampling it.")
asymptotic = click.option(
    "--asymptotic", is_flag=True, help="Accept a normal interval, with no guarantee, where no other is within reach."
)
seed = click.option("--seed", type=int, default=1, metavar="N", show_default=True, help="Fixes every number.")
jobs = click.option("--jobs", type=int, metavar="N", help="Cores to use; all by default. No result changes.")
