"""Reads the laws of a lemma's random variables, and sorts the conditions on them from those on its numbers."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.clauses import Clause
from bandit_bounds.formula.expression import Expression, as_expression, rewrite
from bandit_bounds.formula.laws import FAMILIES, Distribution, speaks_of_draws, unaveraged
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.parser import parse
from bandit_bounds.formula.sequences import element, elements_in
from bandit_bounds.formula.series import rational
from bandit_bounds.formula.tokens import spelling


def drawn(clauses: Sequence[Clause], sequences: Container[str]) -> dict[str, Clause]:
    """Each random name, with the clause that gives its law."""
    found: dict[str, Clause] = {}
    for clause, typed in ((c, name) for c in clauses if c.family for name in c.declared):
        stem, below = spelling(typed)
        name = stem if below and stem in sequences else typed
        if name in found:
            raise InputError(f"{name} is given two laws")
        if name != typed and not below.isalpha():
            raise InputError(f"every draw of {stem} has one law; write it for {stem}_i")
        if clause.family in ("iid", "martingale") and name == typed:
            raise InputError(f'{clause.family} is said of a sequence, as in "{stem}_i {clause.family}"')
        if clause.family == "random" and name != typed:
            raise InputError(f"say how the draws of {stem} depend on each other: iid or martingale")
        found[name] = clause
    if len(found) > 1 and any(clause.family in ("random", "martingale") for clause in found.values()):
        raise InputError("several random names are taken only if they are independent: give each a law, or say iid")
    return found


def law_of(clause: Clause, names: Mapping[str, Expression]) -> Distribution:
    parameters = tuple(parse(text, names) for text in clause.groups[1])
    if any(part.unbound or speaks_of_draws(part) for part in parameters):
        raise InputError(f"the parameters of {clause.family} must be the same numbers for every draw")
    return Distribution(clause.family, parameters)


def _of_one_draw(condition: Expression, name: str, law: Distribution) -> Expression:
    shown, draws = to_text(condition)[:60], set(elements_in(condition))
    if not law.is_a_class:
        raise InputError(f"{shown}: the law of {name} is given in full, so it takes no condition")
    indices = [index for draw in draws for index in draw.arguments]
    if len(draws) > 1 or any(index.operator != "entry" or index.name not in condition.unbound for index in indices):
        raise InputError(f"{shown}: a condition on {name} must speak of any one draw, as in E[{name}_i] = 0")
    condition = rewrite(condition, lambda part: element(name) if part in draws else None)
    if condition.unbound:
        raise InputError(f"{shown}: a condition on {name} must be the same for every draw")
    if law.family == "martingale" and set(condition.operands) == {element(name), as_expression(0)}:
        raise InputError(f"{shown}: {name} stands for a martingale's differences, whose mean is 0, so all would be 0")
    return condition


def with_conditions(
    laws: Mapping[str, Distribution], conditions: Sequence[Expression]
) -> tuple[dict[str, Distribution], list[Expression]]:
    """The laws, narrowed, and the conditions on numbers, with those under which each law exists."""
    narrowed, others = dict(laws), []
    for condition in conditions:
        if name := next((part.name for part in elements_in(condition) if part.name in laws), None):
            own = _of_one_draw(condition, name, laws[name])
            narrowed[name] = replace(narrowed[name], conditions=(*narrowed[name].conditions, own))
        elif speaks_of_draws(condition):
            raise InputError(f"in {to_text(condition)[:60]}, E or Pr is taken of nothing random")
        else:
            others.append(condition)
    for name, law in laws.items():
        if list(elements_in(*law.parameters)):
            raise InputError(f"the parameters of the law of {name} must be plain numbers, and not random")
        for needed in FAMILIES[law.family][1](*law.parameters):
            if (gap := rational(needed.left - needed.right)) is None:
                others.append(needed)
            elif not {"<": gap < 0, "≤": gap <= 0, ">": gap > 0, "≥": gap >= 0}[needed.operator]:
                raise InputError(f"{law.family}({FAMILIES[law.family][0]}) needs {to_text(needed)}, which is false")
    return narrowed, others


def require_averaged(statement: Expression, laws: Container[str]) -> None:
    if loose := [part.name for part in unaveraged(statement) if part.name in laws]:
        raise InputError(f"{loose[0]} is random, so it must stand inside E[…] or Pr[…]")
