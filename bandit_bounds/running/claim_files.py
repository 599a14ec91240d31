"""Loads a user's own Python file of claims. Only a file that the user names is ever run."""

from pathlib import Path

from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.paper import Paper
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.python_files import import_file


def claims_in_file(path: str) -> list[Claim]:
    """Those that it names, and those of the papers that it names."""
    named = vars(import_file(Path(path))).values()
    found = [
        claim
        for value in named
        for claim in (value.claims if isinstance(value, Paper) else [value])
        if isinstance(claim, Claim)
    ]
    if not found:
        raise InputError(f"{path} defines no claim; assign a Paper, or the result of regret_claim(), to a name")
    return list(dict.fromkeys(found))
