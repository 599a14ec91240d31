"""Indices: when two name the same entry, and which entries a statement uses."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bandit_bounds.evidence.prover.conventions import INFINITY
from bandit_bounds.evidence.prover.formulas import total
from bandit_bounds.formula.expression import OVER_AN_INDEX, Expression, as_expression, children, node, rewrite, walk
from bandit_bounds.formula.sequences import Recurrence, at_indices, element

Span = tuple[Expression, Expression, Expression]
"""An entry, with its first and its last value."""


def _multiples(tree: Expression) -> Counter[Expression | None]:
    """How often each part is added. None stands for 1."""
    if tree.operator == "number" and tree.number.denominator == 1:
        return Counter({None: int(tree.number)})
    if tree.operator not in ("+", "-", "neg"):
        return Counter({tree: 1})
    counts = Counter() if tree.operator == "neg" else _multiples(tree.left)
    (counts.update if tree.operator == "+" else counts.subtract)(_multiples(tree.operands[-1]))
    return counts


def offset(index: Expression) -> int:
    """The 1 of t + 1."""
    return _multiples(index)[None]


def shifted(index: Expression, by: int = 0) -> Expression:
    """Collected, so that (t + 1) − 1 is t."""
    counts = _multiples(index)
    constant = counts.pop(None, 0) + by
    ordered = sorted(((part, n) for part, n in counts.items() if part is not None and n), key=repr)
    parts = [part if n == 1 else -part if n == -1 else n * part for part, n in ordered]
    if not parts:
        return as_expression(constant)
    return total(parts) + constant if constant > 0 else total(parts) - -constant if constant else total(parts)


def distance(first: Expression, last: Expression) -> int | None:
    """If it is a known whole number."""
    gap = shifted(last - first)
    return int(gap.number) if gap.operator == "number" and gap.number.denominator == 1 else None


def term_at(over: Expression, index: Expression) -> Expression:
    return at_indices(over.term, {over.index.name: index})


def is_atom(tree: Expression) -> bool:
    """Whether the scalar prover needs a name for it."""
    return tree.operator in ("element", *OVER_AN_INDEX)


def atoms_in(tree: Expression) -> list[Expression]:
    """The outermost."""
    return [tree] if is_atom(tree) else [atom for child in children(tree) for atom in atoms_in(child)]


def position(atom: Expression) -> Expression:
    """The index along which it is built up."""
    return atom.arguments[0] if atom.operator == "element" else atom.ends[1]


def moved(atom: Expression, by: int) -> Expression:
    index = shifted(position(atom), by)
    if atom.operator == "element":
        return element(atom.name, index, *atom.arguments[1:])
    return node(atom.operator, *atom.operands[:3], index)


def canonical(tree: Expression) -> Expression:
    """Equal for two formulas that differ only in how they write an index, or in what a sum calls its own."""

    def replacement(part: Expression) -> Expression | None:
        if part.operator == "element":
            return element(part.name, *map(shifted, part.arguments))
        if part.operator in OVER_AN_INDEX:
            own = Expression("entry", (f"#{sum(inner.operator in OVER_AN_INDEX for inner in walk(part))}",))
            return node(part.operator, canonical(term_at(part, own)), own, *map(shifted, part.ends))
        return None

    return rewrite(tree, replacement)


def matching(pattern: Expression, wanted: Expression) -> dict[str, Expression]:
    """Values of entries that make indices of one element those of another: t = k − 1, from a_{t+1} and a_k."""
    values = {}
    for own, index in zip(pattern.arguments, wanted.arguments, strict=True):
        if (entry := shifted(own, -offset(own))).operator == "entry" and not index.unbound:
            values[entry.name] = shifted(index, -offset(own))
    return values


@dataclass(frozen=True)
class Use:
    """An element of the statement, inside sums over these spans, of which the outermost comes first."""

    element: Expression
    spans: tuple[Span, ...]

    def reaching(self, wanted: Expression) -> list[Expression] | None:
        """Conditions under which that element is among those used."""
        matched, values, conditions = matching(self.element, wanted), dict[str, Expression](), []
        for entry, *ends in self.spans:
            first, last = (at_indices(end, values) for end in ends)
            value = values[entry.name] = matched.get(entry.name, first if last == INFINITY else last)
            conditions += [first <= value] if last == INFINITY else [first <= value, value <= last]
        return conditions if canonical(at_indices(self.element, values)) == canonical(wanted) else None


def rule_at(recurrence: Recurrence, formula: Expression, indices: tuple[Expression, ...]) -> Expression:
    return at_indices(formula, dict(zip(recurrence.indices, indices, strict=True)))


def uses_in(tree: Expression, recurrences: Mapping[str, Recurrence], spans: tuple[Span, ...] = ()) -> Iterator[Use]:
    """Some may be missed, and a condition about every index is then applied at fewer."""
    entry = Expression("entry", (f"#{len(spans)}",))
    if tree.operator in OVER_AN_INDEX:
        yield from uses_in(term_at(tree, entry), recurrences, (*spans, (entry, *tree.ends)))
    elif tree.operator == "element":
        yield Use(tree, spans)
        if recurrence := recurrences.get(tree.name):
            own = element(tree.name, entry, *tree.arguments[1:])
            rule = rule_at(recurrence, recurrence.rule, own.arguments)
            if moved(own, -1) in map(canonical, atoms_in(rule)):  # Each step back is taken.
                span = entry, as_expression(recurrence.start + len(recurrence.initial)), position(tree)
                others = {name: other for name, other in recurrences.items() if name != tree.name}
                yield from uses_in(own + rule, others, (*spans, span))
    else:
        for child in children(tree):
            yield from uses_in(child, recurrences, spans)
