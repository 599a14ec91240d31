"""A paper whose statements may be given as text."""

from typing import Any

from bandit_bounds.bandits.process import Play
from bandit_bounds.claims import paper
from bandit_bounds.claims.claim import Claim, Hypothesis
from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region
from bandit_bounds.reading.orders import require_named_constants
from bandit_bounds.reading.statements import read_claim


def _laws_of(read: Claim) -> list[Hypothesis]:
    """They are listed with the hypotheses, and cannot be waived."""
    drawn = {name: array for name, array in read.arrays.items() if array.law}
    return [Hypothesis(f"law-{name}", str(Region({}, arrays={name: array}))) for name, array in drawn.items()]


class Paper(paper.Paper):
    def claim(self, name: str, citation: str, statement: Expression | str, **details: Any) -> Claim:
        """A statement in text is read as `prove` and `check` read it, with `where=` and `policy=`."""
        where, policy = details.pop("where", ()), details.pop("policy", None)
        if not isinstance(statement, str):
            if where or policy is not None:
                raise InputError(f"{self.key}.{name}: where= and policy= go with a statement in text")
            return super().claim(name, citation, statement, **details)
        read = read_claim(statement, where, run=policy if policy is None or isinstance(policy, Play) else Play(policy))
        require_named_constants(read)
        for part in ("settings", "hypotheses", "notes"):
            details[part] = [*getattr(read, part), *details.get(part, ())]
        details["hypotheses"][:0] = _laws_of(read)
        details["notes"][:0] = [f"By definition, {to_text(definition)}." for definition in read.definitions]
        for part in ("arrays", "recurrences", "definitions", "links", "read_side"):
            details[part] = getattr(read, part)
        return super().claim(name, citation, read.statement, **details)
