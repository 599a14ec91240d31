"""Proofs of statements about means and chances."""

from collections.abc import Sequence

from bandit_bounds.evidence.prover.hints import Hint
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.region import Region


def prove_tail(
    statement: Expression, region: Region, hints: Sequence[Hint], *, refutes: bool
) -> tuple[list[str] | None, str]:
    return None, ""
