"""Finds where a bound falls far below its ledger. It encloses the bound over cells, since points miss a narrow dip."""

import heapq
import itertools
import math
from collections.abc import Mapping, Sequence

from bandit_bounds.auditing.covering import in_symbols
from bandit_bounds.auditing.scanning import Account
from bandit_bounds.claims.family import SIZES, Family
from bandit_bounds.formula.expression import symbols_in

REACH = 1_000_000
"""The largest K T that is worth simulating for one suspect."""
DEEP = 0.5
"""No instance found uses much more than this share of a ledger."""
MOST_CELLS = 4000

Cell = Mapping[str, tuple[int, int]]


def deepest_dip(account: Account, families: Sequence[Family]) -> dict[str, int] | None:
    """The sizes within reach of a simulation at which bound / ledger is least, if it is low enough to be broken."""
    from flint import fmpq

    from bandit_bounds.evidence.prover.ranges import NoEnclosureError, Range, UndefinedError, can_enclose, enclose

    names = [
        name for name in SIZES if name in account.over.coordinates and all(name in f.coordinates for f in families)
    ]
    bound = in_symbols(account.bound, names)
    if not families or not names or not symbols_in(bound) <= set(names) or not can_enclose(bound):
        return None
    waiting: list[tuple[float, int, int, Cell]] = []
    numbers = itertools.count()

    def least_ratio(cell: Cell) -> float:
        try:
            low = enclose(bound, {name: Range(*map(fmpq, ends)) for name, ends in cell.items()}, {}).low
        except NoEnclosureError as error:
            is_point = all(low == high for low, high in cell.values())
            return math.inf if is_point or isinstance(error, UndefinedError) else 0.0
        top = account.at({**account.example, **{name: high for name, (_, high) in cell.items()}})
        size = min(top.total, top.trivial) if top else math.nan
        return 0.0 if low <= 0 else float(min(low, fmpq(10) ** 300)) / size if size > 0 else math.inf

    def add(cell: Cell) -> None:
        if (size := math.prod(low for low, _ in cell.values())) <= REACH and (ratio := least_ratio(cell)) < DEEP:
            # Cells that are nearly as deep count as equal, and the smallest instance among them comes first.
            heapq.heappush(waiting, (math.floor(ratio * 50), size, next(numbers), cell))

    spans = {name: [family.coordinates[name] for family in families] for name in names}
    add(
        {
            n: (int(min(s.low for s in own)), REACH if n == "T" else int(max(s.high for s in own)))
            for n, own in spans.items()
        }
    )
    for _ in range(MOST_CELLS):
        if not waiting:
            break
        cell = heapq.heappop(waiting)[-1]
        name = max(cell, key=lambda name: cell[name][1] / cell[name][0])
        low, high = cell[name]
        if low == high:
            return {name: value for name, (value, _) in cell.items()}
        cut = min(high - 1, math.isqrt(low * high))
        add({**cell, name: (low, cut)})
        add({**cell, name: (cut + 1, high)})
    return None
