"""A proof ledger: the steps of a proof, each a lemma's own right side, adding up to what the proof really gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from bandit_bounds.claims.family import Family
from bandit_bounds.formula.arithmetic import entry
from bandit_bounds.formula.expression import (
    Constant,
    Expression,
    as_expression,
    rewrite,
    substitute,
    symbol,
    unwrapped,
    walk,
)
from bandit_bounds.formula.notation import to_text


def cited_in(tree: Expression) -> list[Any]:
    """The claims whose right sides the formula quotes."""
    return [part.operands[1] for part in walk(tree) if part.operator == "cited"]


def terms(quoted: Expression) -> list[Expression]:
    """The terms of a lemma's right side, for a proof that treats them apart. Each still cites the lemma."""
    if quoted.operator == "cited":
        return [Expression("cited", (term, quoted.operands[1])) for term in terms(quoted.operands[0])]
    whole = unwrapped(quoted)
    return [term for side in whole.operands for term in terms(side)] if whole.operator == "+" else [quoted]


def branches(quoted: Expression) -> list[Expression]:
    """The bounds of which a lemma's right side is the minimum. Each still cites the lemma."""
    right, claim = quoted.operands
    return [Expression("cited", (part, claim)) for part in (right.operands if right.operator == "min" else [right])]


def summand(quoted: Expression) -> Expression:
    """One entry's share of a sum over vectors. The sum's own names, such as p_i, become variables for `at`."""

    def opened(part: Expression) -> Expression | None:
        if part.operator != "sum":
            return None
        return substitute(part.term, {entry(name): symbol(name) for name in part.operands[2]})

    return rewrite(quoted, opened)


class Step:
    """`claim` is the lemma that gives it: by default the first that `value` quotes, and none for a triviality."""

    def __init__(self, description: str, value: Any, claim: Any = None) -> None:
        self.value, self._description = as_expression(value), description
        self.claim = claim or next(iter(cited_in(self.value)), None)

    @property
    def description(self) -> str:
        return self._description or to_text(self.value)


@dataclass(frozen=True, eq=False)
class LemmaConstant:
    """A lemma's constant that an audit may vary. Each step must be affine in it."""

    constant: Constant
    name: str
    """Fits the sentence "... would have to be": "the 7/8 of Lemma 11 case 3"."""
    claim: Any
    _: KW_ONLY
    forced_by: Expression | None = None
    """The lemma rearranged as a ≤ b, so that any valid constant is at least a/b. It is searched as the lemma is."""
    search: Any = None
    """Where to search it, if not where the lemma is searched."""
    effect: Callable[[float], str] | None = None
    """The term of the theorem that a value leads to."""


@dataclass(frozen=True, eq=False)
class Ledger:
    """One route to a claim. A claim's first ledger follows the source, and decides an audit's status."""

    steps: Sequence[Step]
    _: KW_ONLY
    route: str = "the paper's route"
    over: Family | None = None
    """The region to scan, the coordinate to keep smallest first. By default the domains of the steps' variables."""
    region: str = ""
    """That region in words."""
    example: Mapping[str, float] | None = None
    """Ordinary coordinates, at which a report shows the ledger."""
    trivial: Any = float("inf")
    """What the left side cannot pass in any case, such as T."""
    constants: Sequence[LemmaConstant] = ()
    conditional_on: Sequence[str] = ()
    """Each hypothesis of a step that this route leaves unmet, as a sentence."""
