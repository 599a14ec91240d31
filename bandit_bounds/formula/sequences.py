"""Sequences, vectors and matrices in a formula. docs/architecture.md lists their operators."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import OVER_AN_INDEX, Expression, as_expression, fresh, rewrite, walk
from bandit_bounds.formula.laws import Distribution

Shape = tuple[Expression, ...]
"""Empty for a number, (d,) for a vector, and (m, n) for a matrix."""

OF_ARRAYS = ("scaled", "matmul", "inner", "outer", "transpose", "inverse", "det", "trace", "norm", "identity", "≻", "⪰")


@dataclass(frozen=True)
class Array:
    """A name whose entries are free: a sequence with one or two indices, a vector or matrix, or a sequence of those."""

    n_indices: int
    domain: Domain = field(default_factory=Domain)
    """Of every entry."""
    shape: Shape = ()
    law: Distribution | None = None
    """If it is random. Then it may also be one number, with no index."""


@dataclass(frozen=True)
class Recurrence:
    """A sequence that is defined along its first index."""

    indices: tuple[str, ...]
    """The entries that `initial` and `rule` are written in."""
    start: int
    initial: tuple[Expression, ...]
    """Its values at start, start + 1, and so on."""
    rule: Expression
    """Its value at any later index, from earlier ones."""
    shape: Shape = ()


def element(name: str, *indices: Any) -> Expression:
    """a_i, ℓ_{t,i}, or with no index a whole vector or matrix."""
    return Expression("element", (name, *map(as_expression, indices)))


def elements_in(*trees: Expression) -> Iterator[Expression]:
    return (part for tree in trees for part in walk(tree) if part.operator == "element")


def at_indices(tree: Expression, values: Mapping[str, Any]) -> Expression:
    """With formulas in place of entries. A sum's own index is renamed where it would capture one of theirs."""
    formulas = {name: as_expression(value) for name, value in values.items()}

    def replacement(part: Expression) -> Expression | None:
        if not part.unbound & formulas.keys():
            return part
        if part.operator == "entry":
            return formulas[part.name]
        if part.operator not in (*OVER_AN_INDEX, "forall"):
            return None
        inner = {name: formula for name, formula in formulas.items() if name != part.index.name}
        incoming = {name for key, formula in inner.items() if key in part.term.unbound for name in formula.unbound}
        index = part.index
        if index.name in incoming:
            index = Expression("entry", (fresh(index.name, incoming | part.term.unbound),))
        term = at_indices(part.term, inner | {part.index.name: index})
        return Expression(part.operator, (term, index, *(rewrite(end, replacement) for end in part.operands[2:])))

    return rewrite(tree, replacement)
