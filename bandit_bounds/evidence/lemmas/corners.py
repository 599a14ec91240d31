"""Tells a failure at the least value of a whole variable, such as T = 1, from one that goes on beyond it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from bandit_bounds.evidence.lemmas.balls import Exact
from bandit_bounds.formula.expression import symbol
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region


def _beyond(region: Region, names: Iterable[str]) -> Region:
    raised = {name: replace(region.domains[name], low=region.domains[name].low + 1) for name in names}
    return replace(region, domains={**region.domains, **raised})


def away_from_corners(
    region: Region, point: Exact, search: Callable[[Region, bool], Exact | None]
) -> tuple[Exact, Region, str | None]:
    """A counterexample, the part of the region to keep it in, and the corner if none was found beyond it.

    Whole domains have closed ends here. `search` is told whether to search in earnest.
    """
    whole = [name for name, d in region.domains.items() if d.whole and d.ends[:1] == [d.low] and d.low < d.high]
    cornered = [name for name in whole if point[name, ()] == region.domains[name].low]
    inner = _beyond(region, whole)
    if found := search(inner, True) if cornered else point:
        return found, inner, None
    stuck = [name for name in cornered if len(whole) == 1 or not search(_beyond(region, [name]), False)]
    places = (f"{to_text(symbol(name))} = {region.domains[name].low}" for name in stuck or whole)
    kept = _beyond(region, [name for name in whole if name not in cornered])
    return point, kept, (", " if stuck else " or ").join(places)
