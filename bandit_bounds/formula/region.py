"""The points that a statement speaks of: a domain for each variable, and the conditions that tie them together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from bandit_bounds.core.digits import working_bits
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.evaluation import Scope
from bandit_bounds.formula.expression import Expression, as_expression, conjuncts, substitute, symbol, unwrapped, walk
from bandit_bounds.formula.laws import Distribution
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.sequences import Array, Recurrence, element
from bandit_bounds.formula.series import rational
from bandit_bounds.formula.text import Text, joined

BITS = 192
LARGEST_EXPONENT = 80_000


@dataclass(frozen=True)
class _End:
    """A number that a condition holds one variable to."""

    name: str
    tree: Expression
    is_low: bool
    is_open: bool

    @property
    def outer(self) -> Fraction | None:
        """The number itself, or a fraction just outside it. None if it is undefined or too large."""
        if (exact := rational(self.tree)) is not None:
            return exact
        from flint import arb

        with working_bits(BITS):
            ball = arb(Scope({}, arb(0))(self.tree))
            if not ball.is_finite():
                return None
            mantissa, exponent = map(int, (ball.lower() if self.is_low else ball.upper()).man_exp())
        return mantissa * Fraction(2) ** exponent if abs(exponent) <= LARGEST_EXPONENT else None


def _is_any_entry(tree: Expression) -> bool:
    indices = tree.arguments if tree.operator == "element" else ()
    return bool(indices) and all(index.operator == "entry" for index in indices) and len(set(indices)) == len(indices)


def _ends(condition: Expression) -> Iterator[_End]:
    while condition.operator == "forall":
        condition = condition.term
    sign = condition.operator
    if sign in ("≤", "<", "≥", ">", "="):
        sides = [unwrapped(side) for side in condition.operands]
        for (x, other), is_above in ((sides, sign in "≥>"), (sides[::-1], sign in "≤<")):
            is_number = not any(
                part.operator in ("symbol", "entry", "element", "call", "value") for part in walk(other)
            )
            if is_number and (x.operator == "symbol" or _is_any_entry(x)):
                for is_low in (True, False) if sign == "=" else (is_above,):
                    yield _End(x.name if x.operator == "symbol" else f"{x.name}[]", other, is_low, sign in "<>")


def _described(draw: Expression, law: Distribution) -> Text:
    parameters = ["(", joined(", ", [*map(Text, law.parameters)]), ")"] if law.parameters else []
    conditions = [Text(substitute(condition, {element(draw.name): draw})) for condition in law.conditions]
    is_independent = bool(draw.arguments) and law.family not in ("iid", "martingale")
    kind = {"martingale": "martingale differences"}.get(law.family, law.family)
    head = Text(draw, " " if law.is_a_class else " ~ ", kind, *parameters, ", independent" * is_independent)
    return Text(head, ", with ", joined(" and ", conditions)) if conditions else head


@dataclass(frozen=True)
class Region:
    domains: Mapping[str, Domain]
    conditions: tuple[Expression, ...] = ()
    """One about every index is wrapped in `forall`, and holds wherever all of its elements exist."""
    arrays: Mapping[str, Array] = field(default_factory=dict)
    recurrences: Mapping[str, Recurrence] = field(default_factory=dict)
    definitions: tuple[Expression, ...] = ()
    """As they were typed, only for print."""

    def given(self, *conditions: Expression) -> Region:
        """A condition that holds one variable to a number narrows its domain, and stays only if that is not exact."""
        domains, kept = (
            {**self.domains, **{f"{name}[]": x.domain for name, x in self.arrays.items()}},
            list(self.conditions),
        )
        for condition in (part for whole in conditions for part in conjuncts(whole)):
            ends = [end for end in _ends(condition) if end.name in domains]
            for end in ends:
                if (value := end.outer) is not None:
                    domains[end.name] = domains[end.name].narrowed(value, is_low=end.is_low, is_open=end.is_open)
            if not ends or rational(ends[0].tree) is None:
                kept.append(condition)
        arrays = {name: replace(array, domain=domains.pop(f"{name}[]")) for name, array in self.arrays.items()}
        return replace(self, domains=domains, arrays=arrays, conditions=tuple(dict.fromkeys(kept)))

    @property
    def laws(self) -> dict[str, Distribution]:
        return {name: array.law for name, array in self.arrays.items() if array.law}

    def without(self, name: str) -> Region:
        return replace(self, domains={other: domain for other, domain in self.domains.items() if other != name})

    @property
    def has_empty_range(self) -> bool:
        return any(domain.is_empty for domain in self.domains.values())

    @property
    def has_undefined_end(self) -> bool:
        return any(end.outer is None for condition in self.conditions for end in _ends(condition))

    @property
    def lines(self) -> list[str]:
        """Each range, with its ends in full, and then the other conditions."""
        ranges, others = [], list(self.conditions)
        for name, domain in self.domains.items():
            ends = {True: as_expression(domain.low), False: as_expression(domain.high)}
            for condition in self.conditions:
                for end in _ends(condition):  # An end such as π is shown in place of its rounding.
                    if end.name == name and end.outer is not None and ends[end.is_low] == as_expression(end.outer):
                        ends[end.is_low], others = end.tree, [other for other in others if other is not condition]
            low, high = ("−∞" if to_text(end) == "-inf" else end for end in ends.values())
            opening, closing = domain.brackets
            ranges.append(Text("whole " * domain.whole, symbol(name), " in ", opening, low, ", ", high, closing))
        for name, array in self.arrays.items():
            entry = element(name, *map(symbol, "ij"[: array.n_indices]))
            if array.law:
                ranges.append(_described(entry, array.law))
                continue
            space = (
                f"ℝ^{{{'×'.join(map(to_text, array.shape))}}}"
                if array.shape
                else str(array.domain).replace("inf", "∞").replace("-", "−", array.domain.low < 0)
            )
            ranges.append(Text("whole " * array.domain.whole, entry, " in ", space))
        return [*ranges, *map(Text, (*self.definitions, *others))]

    def __str__(self) -> str:
        return joined(", ", self.lines)
