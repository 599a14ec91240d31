"""The commands as one program."""

from collections.abc import Sequence
from typing import Any

import click

from bandit_bounds.cli import catalogue, checking, reviewing, running, verifying
from bandit_bounds.cli.output import ExitStatus
from bandit_bounds.core.errors import InputError


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """A user's code may raise these. click would exit with status 0 or 1 on them, or take them for Ctrl-C."""
        try:
            return super().invoke(ctx)
        except (SystemExit, BrokenPipeError, EOFError) as error:
            raise RuntimeError(f"the command was ended by {error!r}") from error


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="bandit-bounds")
def program() -> None:
    """Check the regret bounds that bandit papers print. Start with `bandit-bounds run`.

    Exit status: 0 as expected, 1 not, 2 bad input, 3 undecided.
    """


for _command in (
    command for group in (catalogue, checking, reviewing, running, verifying) for command in group.COMMANDS
):
    program.add_command(_command)


def carry_out(arguments: Sequence[str] | None) -> int:
    try:
        return int(program.main(arguments, "bandit-bounds", standalone_mode=False) or ExitStatus.AS_EXPECTED)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return ExitStatus.BAD_INPUT
    except click.UsageError as error:
        raise InputError(error.format_message()) from None
    except click.Abort:
        raise KeyboardInterrupt from None
