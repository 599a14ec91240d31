"""Which step keeps a proof from giving a bound, and what its constant would have to be."""

import math
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from bandit_bounds.auditing.covering import cover
from bandit_bounds.auditing.scanning import Balance, Position, Scan, falls_short
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.ledger import LemmaConstant, Step
from bandit_bounds.claims.result import to_json
from bandit_bounds.claims.trial import prepare
from bandit_bounds.core.digits import working_digits
from bandit_bounds.evidence.methods import method_of
from bandit_bounds.formula.evaluation import evaluate
from bandit_bounds.formula.expression import Expression, as_expression, substitute

Share = Callable[[Balance], Any]
"""The part of a ledger's total that is to be scaled."""


@dataclass(frozen=True)
class Trying:
    """A ledger with another value for one constant."""

    value: float
    effect: str | None
    """The term of the theorem that it leads to."""
    largest_ratio: float
    closes_gap: bool
    where: Mapping[str, Any] | None = None
    proved_for: str | None = None
    """The region on which it is proved to close the gap."""


@dataclass(frozen=True)
class Blame:
    claim: str | None
    constant: str
    value: float
    """1 where the step has no named constant, and is scaled as a whole."""
    needed: float | None = None
    """The largest value with which the ledger stays under the bound, over the range scanned."""
    needed_in_the_limit: float | None = None
    forced: Trying | None = None
    """The largest value that a searched instance forces: any valid constant is at least this."""
    sharpened: Trying | None = None
    """The value derived here."""


def _factor_needed(balance: Balance, share_of: Share) -> Any:
    share, room = share_of(balance), balance.bound - balance.total
    if balance.bound >= balance.trivial or (not share and not falls_short(balance.ratio())):
        return math.inf
    return 1 + room / share if share else -math.inf


def _least_factor(scan: Scan, share_of: Share) -> tuple[float, Position]:
    # The step may be a millionth of the sum, whose rounding then shows in the factor.
    position = scan.worst(lambda balance: -round(min(1e9, max(-1e9, _factor_needed(balance, share_of))), 6))
    return float(round(_factor_needed(scan.balance(position), share_of), 6)) + 0.0, position


def _limit(scan: Scan, position: Position, share_of: Share) -> float | None:
    """Follows the hardest point outwards. What is left falls like 1/log T, so it is extrapolated in 1/power."""

    if not scan.account.in_any_arithmetic or all(position[name] < span.at(1) for name, span in scan.spans.items()):
        return None
    with working_digits(1500):
        balances = [scan.far_beyond(position, power) for power in (32, 64)]
        near, far = (float(_factor_needed(balance, share_of)) if balance else math.nan for balance in balances)
    return round(2 * far - near, 5) if abs(far - near) < 0.01 else None


def _value(constant: Expression) -> float:
    return float(evaluate(constant, {}))


def _trying(scan: Scan, varied: LemmaConstant, value: float, where: Mapping[str, Any] | None = None) -> Trying:
    def ratio(balance: Balance) -> float:
        return balance.ratio(balance.total - (1 - value / _value(varied.constant)) * balance.shares[varied])

    largest = float(ratio(scan.balance(scan.worst(ratio))))
    return Trying(value, varied.effect(value) if varied.effect else None, largest, not falls_short(largest), where)


def sharpest(varied: LemmaConstant, seed: int) -> tuple[float, Mapping[str, Any]]:
    """The largest value that a searched point of the lemma forces, and that point."""
    lemma = varied.claim
    search = lemma.search if varied.search is None else varied.search
    rearranged = replace(lemma, statement=varied.forced_by, search=search, trivial=None, methods=None)
    found = method_of(rearranged, "search").compare(prepare(rearranged, Case(), seed))
    return found.measured.value / found.bound, to_json(found.where)


def _sharpened(scan: Scan, varied: LemmaConstant, derived: Expression) -> Trying:
    trying, account = _trying(scan, varied, _value(derived)), copy(scan.account)
    account.values = [substitute(value, {varied.constant: derived}) for value in account.values]
    return replace(trying, proved_for=cover(account).region or None) if trying.closes_gap else trying


def fed_back(scan: Scan, varied: LemmaConstant, seed: int) -> Blame:
    """What becomes of the theorem with the lemma's sharpest constant, and with that of its derived variant."""
    derived = (variant.changes for variant in varied.claim.variants.values() if variant.provenance == "derived")
    sharpened = next(
        (as_expression(changes[varied.constant]) for changes in derived if varied.constant in changes), None
    )
    return Blame(
        varied.claim.id,
        varied.name,
        _value(varied.constant),
        forced=None if varied.forced_by is None else _trying(scan, varied, *sharpest(varied, seed)),
        sharpened=None if sharpened is None else _sharpened(scan, varied, sharpened),
    )


def blame(scan: Scan, seed: int) -> Blame | None:
    """A named constant if one can close the gap, or else the step that would have to shrink least."""
    for varied in scan.ledger.constants:

        def share_of(balance: Balance, varied: LemmaConstant = varied) -> Any:
            return balance.shares[varied]

        factor, position = _least_factor(scan, share_of)
        if factor >= -1e-4:
            limit = _limit(scan, position, share_of)
            needed, far = (None if f is None else max(0.0, f) * _value(varied.constant) for f in (factor, limit))
            return replace(fed_back(scan, varied, seed), needed=needed, needed_in_the_limit=far)

    def scaled_alone(step: Step) -> Blame:
        factor, _ = _least_factor(scan, lambda balance: dict(balance.steps)[step])
        return Blame(step.claim and step.claim.id, f'the factor 1 on the step "{step.description}"', 1, factor)

    least = max(map(scaled_alone, scan.ledger.steps), key=lambda blamed: blamed.needed or 0)
    return least if least.needed is not None and least.needed >= 0 else None
