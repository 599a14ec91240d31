"""Reads --where: the variables that it declares, each with its range, and the conditions that are left."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.clauses import Clause, clauses_of, infinity_sign, variables_in
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, Var, symbol
from bandit_bounds.formula.parser import parse, related
from bandit_bounds.formula.region import Region


def _conditions(clause: Clause, names: Mapping[str, Expression]) -> Iterator[Expression]:
    for sign, groups in zip(clause.signs, itertools.pairwise(clause.groups), strict=True):
        for left, right in itertools.product(*groups):
            order = infinity_sign(right) - infinity_sign(left)
            if not infinity_sign(left) and not infinity_sign(right):
                yield related(sign, parse(left, names), parse(right, names))
            elif not order or sign not in ("≤<≠" if order > 0 else "≥>≠"):
                raise InputError(f"the region is empty: nothing has {left.strip()} {sign} {right.strip()}")


def read_where(
    where: str | Iterable[str], known: Mapping[str, Expression], constants: Sequence[str] = ()
) -> tuple[dict[str, Var], Sequence[Expression], list[str]]:
    """The new variables, the other conditions, and notes on how it was understood. `constants` come first."""
    clauses = clauses_of(where)
    new = variables_in(clauses, known, constants)
    names = {**known, **{name: symbol(name) for name in new}}
    whole = {parse(name, names).name for clause in clauses if clause.is_whole for name in clause.declared}
    region = Region({name: Domain(whole=name in whole, beyond_doubles=name not in whole) for name in new})
    region = region.given(*(condition for clause in clauses for condition in _conditions(clause, names)))
    if region.has_undefined_end:
        raise InputError("an end of a range is undefined or too large")
    for domain, line in zip(region.domains.values(), region.lines, strict=False):
        if domain.is_empty:
            raise InputError(f"the range {line} is empty")
    # A play needs a value for each name, so there "c = 2" is the same as the setting c=2.
    variables = {
        name: Var(name, domain, str(line), float(domain.low) if known and domain.low == domain.high else None)
        for (name, domain), line in zip(region.domains.items(), region.lines, strict=False)
    }
    return (
        variables,
        [condition.at(**variables) for condition in region.conditions],
        [c.note for c in clauses if c.note],
    )
