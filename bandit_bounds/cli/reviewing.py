"""The reviewer's commands."""

from typing import Any

import click

import bandit_bounds
from bandit_bounds.cli.conventions import (
    ExitStatus,
    asymptotic_option,
    bound_option,
    claim_argument,
    claims_option,
    figure_option,
    jobs_option,
    json_option,
    latex_option,
    present,
    read_folder,
    refuse_both,
    save_figure,
    seed_option,
    settings_argument,
    status_of,
    variant_option,
    where_option,
)
from bandit_bounds.cli.progress import showing_progress


@click.command()
@claim_argument
@settings_argument
@variant_option
@where_option
@bound_option
@asymptotic_option
@seed_option
@jobs_option
@click.option(
    "--out", default="reports", metavar="DIR", callback=read_folder, show_default=True, help="Where a witness is saved."
)
@claims_option
@figure_option
@latex_option
@json_option
def audit(
    claim_id: str, settings: tuple[str, ...], figure: str | None, latex: bool, as_json: bool, **options: Any
) -> ExitStatus:
    """Learn whether a bound is refuted, supported by the proof, or neither.

    `supported` is a proof that the paper's steps add up to no more. Where they were only tried at points, the
    status is `scanned`. A setting that is given stays fixed in the search.

    \b
    bandit-bounds audit tsallis.thm1.adversarial --variant printed
    bandit-bounds audit tsallis.thm1.adversarial --bound "2 sqrt(KT) + 12 K log T + 16"
    bandit-bounds audit "E[regret] <= 2 sqrt(T)" policy=moss against=gaussian
    """
    refuse_both(as_json, latex)
    with showing_progress("auditing"):
        record = bandit_bounds.audit(claim_id, *settings, **options)
    present(record, as_json, latex)
    save_figure(record, figure)
    return status_of(record.status)


class _TakesAnInequality(click.Command):
    """An inequality may begin with a minus sign, as -h <= 1 does, so -h is an option only as a whole word."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["--help" if word == "-h" else word for word in args])


@click.command(
    cls=_TakesAnInequality, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("inequality", metavar='"LEFT <= RIGHT"')
@where_option
@click.option("--sharpest", metavar="NAME", help="Bracket the best value of this constant.")
@latex_option
@json_option
def prove(inequality: str, where: tuple[str, ...], sharpest: str | None, latex: bool, as_json: bool) -> ExitStatus:
    """Prove a scalar inequality, or find a counterexample.

    \b
    bandit-bounds prove "log(1 + x) >= x/(1 + x)" --where "x > -1"
    bandit-bounds prove "kl(p, q) >= c (p - q)^2" --where "p, q in [0, 1]" --sharpest c
    """
    refuse_both(as_json, latex)
    with showing_progress("proving"):
        record = bandit_bounds.prove(inequality, where, sharpest=sharpest)
    present(record, as_json, latex)
    return status_of(record.verdict)


COMMANDS = (audit, prove)
