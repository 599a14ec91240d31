"""The command for other people's implementations."""

from typing import Any

import click

import bandit_bounds
from bandit_bounds.cli.conventions import (
    ExitStatus,
    jobs_option,
    json_option,
    present,
    read_count,
    seed_option,
    status_of,
)
from bandit_bounds.cli.progress import showing_progress


@click.command()
@click.argument("words", metavar="[TARGET] NAME=VALUE...", nargs=-1)
@click.option("--log", metavar="FILE", help="Judge this table of arms and rewards, in place of a target.")
@click.option(
    "--as", "policy", required=True, metavar="POLICY", help="The algorithm that it should be, or file.py:Name."
)
@click.option("--budget", metavar="TIME", help="The most time to spend; 60s by default.")
@click.option("--rounds", metavar="N", callback=read_count, help="Rounds to compare with the paper; 60,000 by default.")
@click.option("--longest", metavar="N", callback=read_count, help="Cut the long runs, of 25,000 rounds or T, to N.")
@click.option("--bound/--no-bound", "check_bound", default=True, help="Whether to test the regret bound too.")
@seed_option
@jobs_option
@json_option
def verify(words: tuple[str, ...], policy: str, as_json: bool, **options: Any) -> ExitStatus:
    """Hold an implementation to a paper's algorithm and its bound.

    TARGET is file.py:Name, module:Name or an adapter. Name(n_arms, rng) builds an object with select(),
    update(arm, reward) and optionally probabilities(). Or it is a function (n_arms, rng, pull) with a loop of its own.

    \b
    bandit-bounds verify my_policy.py:MyPolicy --as tsallis-rv
    bandit-bounds verify river:Exp3 --as exp3 gamma=0.5
    bandit-bounds verify --log played.csv --as thompson beta=0.5,0.5 batch=100
    """
    has_target = words and (options["log"] is None or "=" not in words[0])
    target, settings = (words[0], words[1:]) if has_target else (None, words)
    with showing_progress("verifying"):
        record = bandit_bounds.verify(target, policy, *settings, **options)
    present(record, as_json)
    return status_of(record.status)


COMMANDS = (verify,)
