"""The commands that run policies and checks."""

import sys
from typing import Any

import click

import bandit_bounds
from bandit_bounds.cli.conventions import (
    ExitStatus,
    asymptotic_option,
    bound_option,
    claim_argument,
    claims_option,
    exact_option,
    figure_option,
    jobs_option,
    json_option,
    latex_option,
    method_option,
    present,
    read_destination,
    refuse_both,
    runs_option,
    save_figure,
    seed_option,
    settings_argument,
    status_of,
    status_of_cases,
    variant_option,
    where_option,
)
from bandit_bounds.cli.progress import showing_progress
from bandit_bounds.core.files import destination, user_path, write_atomically, write_json
from bandit_bounds.core.settings import split_settings


@click.command()
@click.argument("policy")
@settings_argument
@runs_option
@exact_option
@asymptotic_option
@seed_option
@jobs_option
@figure_option
@json_option
def simulate(policy: str, settings: tuple[str, ...], figure: str | None, as_json: bool, **options: Any) -> None:
    """Measure a policy's regret.

    \b
    bandit-bounds simulate tsallis-rv losses=0.3,0.7 T=1e5
    bandit-bounds simulate thompson prior=uniform K=3 T=5 --exact
    bandit-bounds simulate index index="mean + sqrt(log t/pulls)" rewards=1,0.5 noise=gaussian T=1e4
    """
    with showing_progress("simulating"):
        simulation = bandit_bounds.simulate(policy, *settings, **options)
    present(simulation, as_json)
    save_figure(simulation, figure)


def _save_witness(result: Any, name: str) -> None:
    if result.witness:
        write_json(destination(name), result.witness)
    elif (path := user_path(name)).is_file() and path.stat().st_size:
        stale = f"{name} is from before this check, and was left as it is"
        print(f"bandit-bounds: there is no witness, as the verdict is {result.verdict.value}; {stale}", file=sys.stderr)


@click.command()
@claim_argument
@settings_argument
@variant_option
@where_option
@bound_option
@method_option
@runs_option
@exact_option
@asymptotic_option
@seed_option
@jobs_option
@click.option(
    "--witness", metavar="FILE", callback=read_destination, help="Save the witness of a violation here, for `replay`."
)
@claims_option
@figure_option
@latex_option
@json_option
def check(
    claim_id: str,
    settings: tuple[str, ...],
    witness: str | None,
    figure: str | None,
    latex: bool,
    as_json: bool,
    **options: Any,
) -> ExitStatus:
    """Test a claim, or a statement that you type, on one instance. Sampling stops as soon as the verdict is clear.

    \b
    bandit-bounds check tsallis.thm3 alpha=0.3 adversary=threshold K=8 T=2e4
    bandit-bounds check bayes-ts.bound K=3 T=2 --variant printed --exact
    bandit-bounds check "E[regret] <= 25 sqrt(KT)" policy=moss rewards=0.9,0.1 T=1e4
    """
    refuse_both(as_json, latex)
    with showing_progress("checking"):
        result = bandit_bounds.check(claim_id, *settings, **options)
    try:
        present(result, as_json, latex)
    finally:  # Output that fails must not cost the witness.
        if witness:
            _save_witness(result, witness)
    save_figure(result, figure)
    return status_of(result.verdict)


@click.command()
@click.argument("subject", metavar="ID|STATEMENT|POLICY")
@settings_argument
@click.option("--variant", metavar="V", multiple=True, help="May be given several times; see `show`.")
@where_option
@bound_option
@method_option
@runs_option
@exact_option
@asymptotic_option
@seed_option
@jobs_option
@click.option("--csv", metavar="FILE", callback=read_destination, help="Save the whole table; - prints it instead.")
@claims_option
@json_option
def sweep(subject: str, settings: tuple[str, ...], csv: str | None, as_json: bool, **options: Any) -> ExitStatus:
    """Check a claim, or simulate a policy, at each combination of settings.

    Part the values of a number by commas. Give any other setting once for each of its values.

    \b
    bandit-bounds sweep tsallis.thm3 alpha=0.3,0.5 T=1e3,1e4 losses=0.3,0.7 --csv table.csv
    bandit-bounds sweep ucb1 gaps=0,0.1 gaps=0,0.3 T=1e4 --runs 256
    """
    if csv == "-" and as_json:
        raise click.UsageError("give --csv - or --json, not both")
    with showing_progress("sweeping"):
        table = bandit_bounds.sweep(subject, *settings, **options)
    if csv == "-":
        print(table.csv_text(), end="")
    else:
        try:
            present(table, as_json)
        finally:
            if csv:
                table.to_csv(csv)
    statuses = {status_of(row.get("verdict", "holds" if row["evidence"] else "error")) for row in table.rows}
    return ExitStatus.NOT_AS_EXPECTED if ExitStatus.NOT_AS_EXPECTED in statuses else max(statuses)


@click.command()
@click.argument("witness")
@click.argument("settings", metavar="[policy=FILE.py:NAME]", nargs=-1)
@asymptotic_option
@jobs_option
@claims_option
@json_option
def replay(witness: str, settings: tuple[str, ...], as_json: bool, **options: Any) -> ExitStatus:
    """Reach a witness's verdict again, from its file alone. One about your own class needs it named again."""
    if (named := split_settings(settings)).keys() - {"policy"}:
        raise click.UsageError("a witness holds its own settings; only policy= may be given")
    with showing_progress("replaying"):
        result = bandit_bounds.replay(witness, policy=named.get("policy"), **options)
    present(result, as_json)
    return status_of(result.verdict)


@click.command()
@click.option(
    "--out", metavar="FILE", callback=read_destination, help="Write the Markdown here instead of printing it."
)
@seed_option
@jobs_option
@json_option
def errata(out: str | None, as_json: bool, **options: Any) -> ExitStatus:
    """Set each printed form beside its correction, and replay the witnesses.

    \b
    bandit-bounds errata --out reports/errata.md
    """
    from bandit_bounds.report.errata import errata_blocks
    from bandit_bounds.report.markdown import markdown

    with showing_progress("replaying witnesses"):
        record = bandit_bounds.errata(**options)
    if out:
        write_atomically(destination(out), markdown(errata_blocks(record)))
    if as_json:
        present(record, as_json)
    elif not out:
        print(markdown(errata_blocks(record)), end="")
    return status_of_cases(witness for entry in record.errata for witness in entry.witnesses)


COMMANDS = (simulate, check, sweep, replay, errata)
