"""A reviewer's formula, read in the symbols of a claim."""

from bandit_bounds.claims.claim import Claim
from bandit_bounds.formula.arithmetic import norm
from bandit_bounds.formula.clauses import sides_of
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, Var, walk
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.observables import is_regret
from bandit_bounds.formula.parser import aliases, parse
from bandit_bounds.formula.quantity import quantity_of
from bandit_bounds.formula.tokens import MAX_CHARACTERS


def _scalars(tree: Expression) -> dict[str, Expression]:
    """The numbers that a formula is written in, with the gaps, and with the norm of a vector in place of the vector."""
    if isinstance(tree, Var):
        is_number = not isinstance(tree.domain, Domain) or tree.domain.entries is None
        return {tree.name: tree} if is_number or tree.name == "gaps" else {}
    quantity = quantity_of(tree)
    if quantity and quantity.text == norm.text and isinstance(tree.operands[1], Var):
        return {to_text(tree): tree}
    if quantity and (shown := [p for n, p in enumerate(tree.operands) if f"#{n}" in (quantity.text or "")]):
        return {name: meaning for part in shown for name, meaning in _scalars(part).items()}
    if quantity or tree.operator == "sum":
        inside = _scalars(tree.term) if tree.operator == "sum" else {}
        return inside | {part.name: part for part in walk(tree) if isinstance(part, Var) and part.name == "gaps"}
    parts = (part for part in tree.operands if isinstance(part, Expression))
    return {name: meaning for part in parts for name, meaning in _scalars(part).items()}


def _without_left_side(claim: Claim, formula: str) -> str:
    sides, signs = sides_of(formula) if len(formula) <= MAX_CHARACTERS else ([], [])
    is_about_regret = claim.notation().text.startswith("Reg")
    return sides[1] if signs == [claim.relation] and is_about_regret and is_regret(sides[0]) else formula


def typed_bound(claim: Claim, formula: str) -> Expression:
    """It may use what the claim's own bounds do, and K and T wherever the claim has them."""
    if claim.read_side:
        return claim.read_side(formula)
    names: dict[str, Expression] = {name: claim.variables[name] for name in ("K", "T") if name in claim.variables}
    for variant in claim.variants:
        names |= _scalars(claim.stated(variant).right)
    short = {
        alias: names[meant.name]
        for alias, meant in aliases({*names, *claim.variables} - ({"K", "T"} - names.keys())).items()
    }
    return parse(_without_left_side(claim, formula), dict(sorted(names.items())) | short)
