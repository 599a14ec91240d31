"""The points that are passed when one variable moves from an anchor to its value in a region."""

import math

from bandit_bounds.evidence.prover.context import Context
from bandit_bounds.evidence.prover.formulas import membership
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, fresh, node, symbol, symbols_in


def swept(side: Context, name: str, anchor: Expression, way: int, *, is_open: bool) -> Context:
    """A region that holds every such segment, with or without its ends. `way` is 1 above the anchor and −1 below it.

    The variable takes all real values on the way, and a condition on it is kept only if it is shown to hold there.
    """
    x, domain = symbol(name), side.domains[name]
    upper = Domain(-math.inf, domain.high, is_high_open=is_open or domain.is_high_open)
    lower = Domain(domain.low, math.inf, is_low_open=is_open or domain.is_low_open)
    far, near = (upper, lower) if way > 0 else (lower, upper)
    beyond = ("≥>" if way > 0 else "≤<")[is_open]
    kept = [node(beyond, x, anchor)]
    doubtful = membership(x, near) if symbols_in(anchor) else []
    doubtful += [condition for condition in side.conditions if name in symbols_in(condition)]
    if doubtful:
        end = symbol(end_name := fresh(name, side.domains))
        conditions = [*(condition.at(**{name: end}) for condition in side.conditions), *kept, node(beyond, end, x)]
        between = side.workspace.region({**side.domains, end_name: domain, name: far}, conditions)
        kept += filter(between.implies, doubtful)
    others = [condition for condition in side.conditions if name not in symbols_in(condition)]
    return side.workspace.region({**side.domains, name: far}, [*others, *kept])


def line(region: Context, name: str, domain: Domain | None) -> Context:
    """The variable ranges over the domain, or is left out, and the conditions on it are dropped."""
    domains = {other: own for other, own in {**region.domains, name: domain}.items() if own is not None}
    return region.workspace.region(domains, (c for c in region.conditions if name not in symbols_in(c)))
