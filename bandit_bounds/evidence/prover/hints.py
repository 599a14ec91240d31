"""What a claim may suggest to the prover. The machine checks each hint, so a wrong one can only fail to help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bandit_bounds.formula.expression import Expression


@dataclass(frozen=True)
class Lemma:
    """An inequality in variables of its own: an intermediate bound, or the statement after a substitution.

    It is proved on their domains, and then used with the formulas of `at` in their place, wherever those fall inside.
    """

    statement: Expression
    at: Mapping[str, Any] = field(default_factory=dict)
    assuming: Sequence[Expression] = ()


@dataclass(frozen=True)
class Telescope:
    """A formula G in `index`, such that G(t) − G(t − 1) bounds term t of a sum."""

    formula: Expression
    index: Expression


Hint = Lemma | Telescope
