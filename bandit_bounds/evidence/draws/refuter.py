"""Looks for numbers at which a statement about named laws fails."""

from bandit_bounds.evidence.prover.decision import Decision
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.region import Region


def refute_under_laws(statement: Expression, region: Region, *, is_quick: bool) -> Decision:
    return Decision()
