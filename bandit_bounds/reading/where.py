"""Turns a typed inequality and its --where into what the prover takes."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from bandit_bounds.core.errors import InputError
from bandit_bounds.evidence.prover.formulas import fraction
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, can_enclose, enclose
from bandit_bounds.formula.clauses import Clause, clauses_of, infinity_sign, is_letter, sides_of, variables_in
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, node, symbol, symbols_in, walk
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.parser import parse
from bandit_bounds.formula.tokens import MAX_CHARACTERS, UnknownNameError, require_distinct_letters


@dataclass(frozen=True)
class Posed:
    statement: Expression
    domains: Mapping[str, Domain]
    assumptions: Sequence[Expression]
    """The side conditions, and the ends such as π that a domain can only round outward."""
    region: Sequence[str]
    notes: Sequence[str]


@dataclass(frozen=True)
class _End:
    """A number that a variable is above, if `sign` is 1, or below, if it is −1."""

    tree: Expression
    sign: int
    is_open: bool
    outer: Fraction
    inner: Fraction

    @property
    def tightness(self) -> tuple[Fraction, bool]:
        return self.sign * self.outer, self.is_open

    def condition(self, name: str) -> Expression:
        return node(("≥>" if self.sign > 0 else "≤<")[self.is_open], symbol(name), self.tree)


def _end(tree: Expression, sign: int, is_open: bool) -> _End:
    try:
        outer, inner = [fraction(end) for end in enclose(tree, {}, {})][::sign]
    except NoEnclosureError:
        raise InputError("an end of a range is undefined or too large") from None
    return _End(tree, sign, is_open, outer, inner)


def _is_empty(domain: Domain) -> bool:
    if math.inf in (-domain.low, domain.high):
        return False
    first = math.ceil(domain.low)
    inside = (first, first + 1) if domain.whole else ((domain.low + domain.high) / 2,)
    return not any(value in domain for value in inside)


@dataclass
class _Region:
    names: Sequence[str]
    ends: list[tuple[str, _End]] = field(default_factory=list)
    whole: set[str] = field(default_factory=set)
    conditions: list[Expression] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def formula(self, text: str) -> Expression:
        return parse(text, self.names)

    def add(self, clause: Clause) -> None:
        self.notes += filter(None, [clause.note])
        self.whole |= {self.formula(name).operands[0] for name in clause.declared if clause.is_whole}
        for sign, groups in zip(clause.signs, itertools.pairwise(clause.groups), strict=True):
            for left, right in itertools.product(*groups):
                order = infinity_sign(right) - infinity_sign(left)
                if not infinity_sign(left) and not infinity_sign(right):
                    self.relate(sign, self.formula(left), self.formula(right))
                elif not order or sign not in ("≤<≠" if order > 0 else "≥>≠"):
                    raise InputError(f"the region is empty: nothing has {left.strip()} {sign} {right.strip()}")

    def relate(self, sign: str, left: Expression, right: Expression) -> None:
        if sign == "≠":
            self.conditions.append((left < right) | (left > right))
            return
        for x, other, direction in ((left, right, 1), (right, left, -1)):
            if x.operator == "symbol" and not symbols_in(other) and can_enclose(other):
                signs = (1, -1) if sign == "=" else (direction if sign in "≥>" else -direction,)
                self.ends += [(x.operands[0], _end(other, side, sign in "<>")) for side in signs]
                return
        self.conditions.append(node(sign, left, right))

    def tightest(self, name: str, sign: int) -> _End | None:
        """One that is too near the tightest to be told from it stays as a side condition."""
        ends = [end for owner, end in self.ends if (owner, end.sign) == (name, sign)]
        if not ends:
            return None
        best = max(ends, key=lambda end: end.tightness)
        rivals = (end for end in ends if end != best and (sign * end.inner, end.is_open) > best.tightness)
        self.conditions += [end.condition(name) for end in rivals]
        return best


def _statement(inequality: str, region: _Region) -> Expression:
    if len(inequality) > 2 * MAX_CHARACTERS:
        raise InputError(f"a side of the inequality is longer than {MAX_CHARACTERS:,} characters")
    require_distinct_letters(inequality)
    sides, signs = sides_of(inequality)
    if len(signs) != 1 or signs[0] not in "≤<≥>":
        raise InputError("the inequality needs exactly one of <=, >=, < and >")
    try:
        return node(signs[0], *map(region.formula, sides))
    except UnknownNameError as error:
        if error.is_called and not is_letter(error.name):
            raise
        name = error.name[:40]
        advice = f'give each variable a range, as in --where "{name} > 0" or --where "{name} real"'
        raise InputError("\n".join([f"unknown name {name!r}; {advice}", *str(error).split("\n")[1:]])) from None


def pose(inequality: str, where: str | Iterable[str], constants: Sequence[str] = ()) -> Posed:
    """`constants` are names that need no mention in `where`."""
    clauses = clauses_of(where)
    region = _Region(variables_in(clauses, constants))
    for clause in clauses:
        region.add(clause)
    statement = _statement(inequality, region)
    domains, rounded, ranges = {}, [], []
    for name in region.names:
        low, high, is_whole = region.tightest(name, 1), region.tightest(name, -1), name in region.whole
        outer = low.outer if low else -math.inf, high.outer if high else math.inf
        domains[name] = Domain(*outer, bool(low and low.is_open), bool(high and high.is_open), is_whole)
        start = f"{'[('[low.is_open]}{to_text(low.tree)}" if low else "(−∞"
        stop = f"{to_text(high.tree)}{'])'[high.is_open]}" if high else "∞)"
        ranges.append(f"{'whole ' * is_whole}{name} in {start}, {stop}")
        if _is_empty(domains[name]):
            raise InputError(f"the range {ranges[-1]} is empty")
        rounded += [end.condition(name) for end in (low, high) if end and end.outer != end.inner]
    ends = (end for part in walk(statement) if part.operator == "series" for end in part.operands[2:])
    loose = {name for end in ends if end.operator not in ("ceil", "floor") for name in symbols_in(end)} - region.whole
    region.notes += [f'The ends of a sum must be whole. If {x} is, add --where "{x} integer".' for x in sorted(loose)]
    shown = [*ranges, *map(to_text, region.conditions)]
    return Posed(statement, domains, [*rounded, *region.conditions], shown, list(dict.fromkeys(region.notes)))
