"""The worst law of a class."""

from bandit_bounds.evidence.prover.decision import Decision
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.region import Region


def refute_over_class(statement: Expression, region: Region, *, is_quick: bool) -> Decision:
    return Decision()
