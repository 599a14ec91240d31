"""From above, with certainty: a proof that a ledger is at most the bound."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bandit_bounds.auditing.scanning import Account
from bandit_bounds.evidence.prover.formulas import bare, is_whole, total
from bandit_bounds.evidence.prover.power_sums import at_most
from bandit_bounds.evidence.prover.steps import under
from bandit_bounds.formula.arithmetic import entry, minimum
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import (
    Expression,
    Var,
    as_expression,
    node,
    rewrite,
    substitute,
    symbol,
    symbols_in,
    unwrapped,
    walk,
)
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.series import coefficients

MOST_LEFT_OUT = 4
"""First values of whole variables at which a bound may be undefined, as log log T is at T = 1."""


@dataclass(frozen=True)
class Covering:
    steps: Sequence[str] = ()
    """The proof, if there is one."""
    region: str = ""
    left_out: Sequence[str] = ()
    suspect: Mapping[str, float] | None = None
    """A point at which the closed form passes the bound. The ledger itself may be a little smaller."""
    why_not: str = ""


class _NoClosedFormError(Exception):
    pass


def in_symbols(tree: Expression, names: Sequence[str]) -> Expression:
    """In these variables alone: others take their defaults, and a sum of equal entries becomes a product."""

    def replacement(part: Expression) -> Expression | None:
        if isinstance(part, Var) and part.name not in names and part.default is not None and not callable(part.default):
            return rewrite(as_expression(part.default), replacement)
        vectors = [unwrapped(rewrite(v, replacement)) for v in part.operands[3:]] if part.operator == "sum" else []
        if not vectors or any(vector.operator != "repeated" for vector in vectors):
            return None
        entries = {entry(name): vector.operands[0] for name, vector in zip(part.operands[2], vectors, strict=True)}
        return vectors[0].operands[1] * rewrite(substitute(part.operands[0], entries), replacement)

    return bare(rewrite(tree, replacement))


def _is_closed(tree: Expression, domains: Mapping[str, Domain]) -> bool:
    return symbols_in(tree) <= domains.keys() and not any(p.operator in ("call", "sum", "given") for p in walk(tree))


def _is_positive(tree: Expression, domains: Mapping[str, Domain]) -> bool:
    if tree.operator in ("*", "/"):
        return all(_is_positive(part, domains) for part in tree.operands)
    if tree.operator == "symbol":
        return domains[tree.name].low > 0
    return tree.operator == "number" and tree.number > 0


def _roots_apart(tree: Expression, domains: Mapping[str, Domain]) -> Expression:
    """√(K T) as √K √T. Each distinct root is one more unknown to the prover."""

    def replacement(part: Expression) -> Expression | None:
        inner = part.argument if part.operator == "sqrt" else part
        if inner is part or inner.operator not in ("*", "/") or not _is_positive(inner, domains):
            return None
        return node(inner.operator, *(rewrite(node("sqrt", side), replacement) for side in inner.operands))

    return rewrite(tree, replacement)


def _has_sum(tree: Expression) -> bool:
    return any(part.operator == "series" for part in walk(tree))


def _above(tree: Expression, domains: Mapping[str, Domain], needs: list[Expression]) -> Expression:
    """With integrals in place of its sums. That is no smaller, provided that what is added to `needs` holds."""
    if not _has_sum(tree):
        return tree
    match tree.operator, tree.operands:
        case "+" | "min" | "max", parts:
            return node(tree.operator, *(_above(part, domains, needs) for part in parts))
        case "*", (factor, rest) if not _has_sum(factor):
            needs.append(factor >= 0)
            return factor * _above(rest, domains, needs)
        case "*" | "/", (rest, factor) if not _has_sum(factor):
            needs.append(factor > 0 if tree.operator == "/" else factor >= 0)
            return node(tree.operator, _above(rest, domains, needs), factor)
        case "series", (term, index, first, last) if is_whole(first, domains) and is_whole(last, domains):
            if powers := coefficients(term, index):
                needs += [first >= 1, *(c >= 0 for c in powers.values())]
                return total([c * at_most(power, first, last) for power, c in powers.items()])
    raise _NoClosedFormError


def _proved(statements: Sequence[Expression], region: Region) -> Covering:
    from bandit_bounds.evidence.capped import Stopped, decide_capped

    left_out, steps = list[str](), []
    for statement in statements:
        while not (decision := decide_capped(_roots_apart(statement, region.domains), region)).is_proved:
            if (point := decision.counterexample) is not None:
                suspect = {name: float(value if value < 1e300 else 1e300) for name, value in point.items()}
                return Covering(suspect=suspect, why_not="its closed form, with integrals for sums, passes the bound")
            place = decision.undefined_at or {}
            firsts = (n for n, domain in region.domains.items() if domain.whole and place.get(n) == domain.low)
            edges = [name for name in firsts if _is_to_blame(statement, name, place[name])]
            if not edges or len(left_out) == MOST_LEFT_OUT:
                where = ", ".join(f"{name} = {value}" for name, value in place.items())
                cause = "the prover reached a limit" if isinstance(decision, Stopped) else "the prover ran out of steps"
                return Covering(why_not=f"a side is undefined at {where}" if place else cause)
            left_out.append(f"{edges[0]} = {place[edges[0]]}")
            region = region.given(symbol(edges[0]) >= place[edges[0]] + 1)
        steps += under(f"{to_text(statement)}:", list(decision.steps))
    return Covering(steps, str(region), left_out)


def _is_to_blame(statement: Expression, name: str, value: object) -> bool:
    """Whether that value alone leaves a part of the bound undefined."""
    from bandit_bounds.evidence.prover.ranges import NoEnclosureError, UndefinedError, enclose

    for part in walk(statement.right.at(**{name: value})):
        try:
            if not symbols_in(part):
                enclose(part, {}, {})
        except UndefinedError:
            return True
        except NoEnclosureError:
            continue
    return False


def cover(account: Account) -> Covering:
    """On the whole range if it can, where whole variables have no upper end, and else on the range that is scanned."""
    from bandit_bounds.evidence.prover.points import truth_on

    spans, names = account.over.coordinates, list(account.over.coordinates)
    scanned = {name: Domain(span.low, span.high, whole=span.whole) for name, span in spans.items()}
    ledger, bound, trivial = (in_symbols(t, names) for t in (total(account.values), account.bound, account.trivial))
    if account.over.point is not dict or not all(_is_closed(tree, scanned) for tree in (ledger, bound)):
        return Covering(why_not="it is no closed form in a fixed number of variables")
    needs: list[Expression] = []
    try:
        ledger = _above(ledger, scanned, needs)
    except _NoClosedFormError:
        return Covering(why_not="it has a sum whose terms are not powers of the round")
    given = [tree for c in account.conditions if _is_closed(tree := in_symbols(c, names), scanned)]
    whole = {name: replace(domain, high=math.inf) if domain.whole else domain for name, domain in scanned.items()}
    has_sums, needs = bool(needs), [n for n in dict.fromkeys(needs) if symbols_in(n) or not truth_on(n, {})]
    found = _proved([ledger <= bound, *needs], Region(whole).given(*given))
    if not found.steps and "undefined" not in found.why_not:
        least = minimum(ledger, trivial) if _is_closed(trivial, scanned) and symbols_in(trivial) else ledger
        if found.suspect and least is not ledger:
            found = _proved([least <= bound, *needs], Region(whole).given(*given))
        if not found.steps and (not found.suspect or any(x not in scanned[n] for n, x in found.suspect.items())):
            found = _proved([least <= bound, *needs], Region(scanned).given(*given))
    heading = ["Each sum over rounds is at most an integral, as its terms are monotone."] * has_sums
    return replace(found, steps=[*heading, *found.steps]) if found.steps else found
