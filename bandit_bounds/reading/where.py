"""Turns a typed inequality and its --where into what the prover takes."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.clauses import Clause, clauses_of, infinity_sign, is_letter, sides_of, variables_in
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, node, symbols_in, walk
from bandit_bounds.formula.parser import parse
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.tokens import MAX_CHARACTERS, UnknownNameError, require_distinct_letters


@dataclass(frozen=True)
class Posed:
    statement: Expression
    region: Region
    notes: Sequence[str]


@dataclass
class _Where:
    names: Sequence[str]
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
        self.conditions.append((left < right) | (left > right) if sign == "≠" else node(sign, left, right))


def _statement(inequality: str, where: _Where) -> Expression:
    if len(inequality) > 2 * MAX_CHARACTERS:
        raise InputError(f"a side of the inequality is longer than {MAX_CHARACTERS:,} characters")
    require_distinct_letters(inequality)
    sides, signs = sides_of(inequality)
    if len(signs) != 1 or signs[0] not in "≤<≥>":
        raise InputError("the inequality needs exactly one of <=, >=, < and >")
    try:
        return node(signs[0], *map(where.formula, sides))
    except UnknownNameError as error:
        if error.is_called and not is_letter(error.name):
            raise
        name = error.name[:40]
        advice = f'give each variable a range, as in --where "{name} > 0" or --where "{name} real"'
        raise InputError("\n".join([f"unknown name {name!r}; {advice}", *str(error).split("\n")[1:]])) from None


def pose(inequality: str, where: str | Iterable[str], constants: Sequence[str] = ()) -> Posed:
    """`constants` are names that need no mention in `where`."""
    clauses = clauses_of(where)
    read = _Where(variables_in(clauses, constants))
    for clause in clauses:
        read.add(clause)
    statement = _statement(inequality, read)
    region = Region({name: Domain(whole=name in read.whole) for name in read.names}).given(*read.conditions)
    if region.has_undefined_end:
        raise InputError("an end of a range is undefined or too large")
    for domain, line in zip(region.domains.values(), region.lines, strict=False):
        if domain.is_empty:
            raise InputError(f"the range {line} is empty")
    ends = (end for part in walk(statement) if part.operator == "series" for end in part.operands[2:])
    loose = {name for end in ends if end.operator not in ("ceil", "floor") for name in symbols_in(end)} - read.whole
    read.notes += [f'The ends of a sum must be whole. If {x} is, add --where "{x} integer".' for x in sorted(loose)]
    return Posed(statement, region, list(dict.fromkeys(read.notes)))
