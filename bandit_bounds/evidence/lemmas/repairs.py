"""Moves points into the region: whole batches in doubles, and then one point exactly. Nothing rests on its success."""

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from bandit_bounds.core.sampler import Floats
from bandit_bounds.evidence.lemmas.balls import ORDERS, Balls, Cell, Exact, Indices
from bandit_bounds.evidence.lemmas.batches import Batch, Meter, along, least_eigenvalue, names_in
from bandit_bounds.evidence.lemmas.layout import Layout, opened_forall
from bandit_bounds.evidence.lemmas.shapes import double_ends
from bandit_bounds.evidence.prover.formulas import ZERO
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import RELATIONS, Expression, walk
from bandit_bounds.formula.region import Region

MARGIN = 1e-11
"""How far inside an inequality a point is put, so that it stays there when it is written in decimals."""
ROUNDS, NEWTON_STEPS = 3, 5
MOST_SWEEPING = 30_000_000
"""The work of meeting one bound that hangs on other entries."""

Values = dict[str, Floats]


def domains_of(region: Region) -> dict[str, Domain]:
    return {**region.domains, **{name: array.domain for name, array in region.arrays.items()}}


def _turn(body: Expression) -> tuple[int, int, bool]:
    """Matrices are built first, from below and from the fewest others. Equations come next."""
    if body.operator in ORDERS:
        return 0, len(names_in(body)), body.left.operator != "element"
    return 1 + (body.operator != "="), 0, False


class Repairs:
    def __init__(self, layout: Layout, meter: Meter) -> None:
        self.layout, self.meter, self.domains = layout, meter, domains_of(layout.region)
        self.free = [name for name, d in self.domains.items() if name not in layout.sizes and d.low != d.high]
        self.conditions = [
            (opened_forall(condition)[0], spans) for condition, spans in layout.spans.items() if spans is not None
        ]
        self._held: set[str] = set()
        """The names that were built, or that an equation has moved, which later conditions leave alone if they can."""
        ordered = sorted(self.conditions, key=lambda pair: _turn(pair[0]))
        self._moves = [move for body, spans in ordered if (move := self._move_for(body, spans))]

    def __call__(self, values: Values) -> Floats:
        """Changes the values, and returns how far each point is still outside: 0 for one that is inside."""
        for round_ in range(ROUNDS):
            for move in self._moves:
                if not (round_ and move.func == self._as_square):
                    move(values)
            if (outside := self._outside(values)).max() == 0 or len(self._moves) < 2:
                break
        return outside

    def _batch(self, values: Values) -> Batch:
        return Batch(self.layout, values, self.meter)

    def _outside(self, values: Values) -> Floats:
        batch = self._batch(values)
        outside = np.zeros(batch.count)
        for body, spans in self.conditions:
            share = np.nan_to_num(np.divide(*batch.excess(body, along(spans))), nan=1.0)
            is_met = share < 0 if body.operator in "<>≻" else share <= (MARGIN if body.operator in "=⪰" else 1e-15)
            share = np.where(is_met, 0, np.clip(share, 1e-9, 1))
            outside += share.reshape(-1, share.shape[-3]).max(axis=0)
        for name in self.free:
            domain, (low, high), x = self.domains[name], double_ends(self.domains[name]), values[name]
            is_in = (x > low if domain.is_low_open else x >= low) & (x < high if domain.is_high_open else x <= high)
            outside += ~is_in.reshape(-1, *x.shape[-3:]).all(axis=(0, 2, 3))
        return outside

    def _move_for(self, body: Expression, spans: Mapping[str, range]) -> "partial[None] | None":
        def is_free(part: Expression) -> bool:
            return part.operator in ("symbol", "element") and part.name in self.free

        parts = [part for part in walk(body) if is_free(part)]
        if not parts or body.operator not in (*RELATIONS, *ORDERS):
            return None
        alone = [side for side in body.operands if is_free(side)]
        if body.operator in ORDERS:
            if not alone:
                return None
            move = self._as_definite if alone[0].name in self._held else self._as_square
            self._held.add(alone[0].name)
            return partial(move, body, spans, alone[0])
        if len(alone) == 2 and alone[0].name == alone[1].name and spans and body.operator != "=":
            return partial(self._sorted, body, spans)
        alone = [side for side in alone if side.name not in self._held]
        if body.operator == "=":
            alone = [side for side in alone if not self.domains[side.name].whole or side.arguments]
        alone = [side for side in alone if parts.count(side) == 1 and side.unbound == spans.keys()]
        if alone and not self.layout.shapes.get(alone[0].name):
            self._held.update([alone[0].name] * (body.operator == "=" and len(alone[0].arguments) == len(spans)))
            return partial(self._clipped, body, spans, alone[0])
        # Scaling both sides would leave their ratio as it is.
        parts = [part for part in parts if part.name not in self._held] or parts
        arrays = [part for part in parts if part.operator == "element"]
        reals = [part for part in parts if not self.domains[part.name].whole] or parts
        moved = arrays[:1] or [part for part in reals if part.name in names_in(body.left)] or reals
        self._held.update(part.name for part in moved if body.operator == "=")
        return partial(self._scaled, body, spans, list({part.name: part for part in moved}.values()))

    def _put(self, values: Values, part: Expression, spans: Mapping[str, range], value: Floats) -> None:
        array = values[part.name] = values[part.name].copy()
        value = np.clip(value, *double_ends(self.domains[part.name]))
        with contextlib.suppress(ValueError):  # The value may depend on an index that the element lacks.
            array[self._batch(values).places(part, along(spans))] = value

    def _as_square(self, body: Expression, spans: Mapping[str, range], part: Expression, values: Values) -> None:
        """A ≻ B holds for A = B + G Gᵀ."""
        batch, at, is_left = self._batch(values), along(spans), part == body.left
        root = batch(part, at)
        square = root @ root.mT
        self._put(
            values, part, spans, batch(body.operands[is_left], at) + (square + square.mT) / (2 if is_left else -2)
        )

    def _as_definite(self, body: Expression, spans: Mapping[str, range], part: Expression, values: Values) -> None:
        """A matrix that is built already is added to its lower bound, or shrinks below its upper one."""
        batch, at, is_left = self._batch(values), along(spans), part == body.left
        own, other = batch(part, at), batch(body.operands[is_left], at)
        if is_left:
            own = np.where(least_eigenvalue(own - other) < 0, own + other, own)
        else:
            factor = least_eigenvalue(other + 0 * own) / -least_eigenvalue(-own) * (1 - MARGIN)
            own = own * np.where(least_eigenvalue(other - own) < 0, factor, 1)
        self._put(values, part, spans, own)

    def _sorted(self, body: Expression, spans: Mapping[str, range], values: Values) -> None:
        left, right = (self._batch(values).places(side, along(spans)) for side in body.operands)
        for axis, (i, j) in enumerate(zip(left, right, strict=True)):
            if step := np.ravel(i - j)[0]:
                sign = 1 if (step < 0) == (body.operator in "≤<") else -1
                values[body.left.name] = sign * np.sort(sign * values[body.left.name], axis=axis)

    def _clipped(self, body: Expression, spans: Mapping[str, range], part: Expression, values: Values) -> None:
        """A bound on z_k may hang on earlier entries, and then each sweep settles at least one more."""
        at, is_left = along(spans), part == body.left
        other, sign = body.operands[is_left], 1 if (body.operator in "≤<") == is_left else -1
        wanted, end = self._batch(values)(part, at), self.meter.work + MOST_SWEEPING
        for _ in range(math.prod(map(len, spans.values())) if part.name in names_in(other) else 1):
            batch = self._batch(values)
            old, new = batch(part, at), batch(other, at)
            if body.operator != "=":
                inside = sign * new - MARGIN * np.abs(new)
                inside = np.floor(inside + 2 * MARGIN * np.abs(new)) if self.domains[part.name].whole else inside
                new = np.where(sign * wanted > inside, sign * inside, wanted)
            if self.meter.work > end or not (np.abs(new - old) > 0).any():
                break
            self._put(values, part, spans, np.broadcast_to(new, old.shape))

    def _scaled(
        self, body: Expression, spans: Mapping[str, range], parts: Sequence[Expression], values: Values
    ) -> None:
        """Newton's method on the logarithm of a factor, or on a shift where a side is 0. Each index has its own."""
        at, start, is_shift = along(spans), dict(values), ZERO in body.operands and body.operator == "="
        axes = {index.name: j for j, index in enumerate(parts[0].arguments) if index.operator == "entry"}
        tied = [axes.get(name) for name in spans]
        loose = tuple(axis for axis, j in enumerate(tied) if j is None)

        def gap(moves: Floats) -> Floats:
            for part in parts:
                values[part.name] = self._moved(start[part.name], part.name, moves, is_shift=is_shift)
            batch = self._batch(values)
            left, right = (batch(side, at)[..., :1, :1] for side in body.operands)
            gaps = np.where((left > 0) & (right > 0) & (not is_shift), np.log(left / right), left - right)
            gaps = gaps if body.operator == "=" else (gaps if body.operator in "≤<" else -gaps) + MARGIN
            gaps = np.broadcast_to(gaps, (*map(len, spans.values()), batch.count, 1, 1)).max(axis=loose, keepdims=True)
            placed, places = np.zeros_like(moves), [np.zeros((1,) * len(spans), int)] * (moves.ndim - 3)
            for name, j in zip(spans, tied, strict=True):
                if j is not None:
                    places[j] = at[name][..., 0, 0, 0].astype(int) - self.layout.ranges[parts[0].name][j].start
            placed[tuple(places)] = gaps if places else gaps.reshape(placed.shape)
            return placed

        shape = start[parts[0].name].shape
        moves = np.zeros((*(n if j in tied else 1 for j, n in enumerate(shape[:-3])), shape[-3], 1, 1))
        gaps = gap(moves)
        is_off = np.abs(gaps) > 0 if body.operator == "=" else gaps > 0
        steps = np.where(is_off, -0.5, 0.0)
        for _ in range(NEWTON_STEPS if is_off.any() else 0):
            moves, earlier = moves + steps, gaps
            gaps = gap(moves)
            if not (is_off := is_off & (np.abs(gaps) > 1e-13)).any():
                break
            steps = np.where(is_off, np.nan_to_num(gaps * steps / (earlier - gaps), posinf=0, neginf=0), 0)
        for name in (part.name for part in parts if self.domains[part.name].whole):
            axis = max((j for j in range(len(shape) - 3) if j not in tied), default=-2)  # This keeps a whole total.
            values[name] = np.diff(np.floor(np.cumsum(values[name], axis) + 1e-6), axis=axis, prepend=0)

    def _moved(self, value: Floats, name: str, moves: Floats, *, is_shift: bool) -> Floats:
        low, high = double_ends(self.domains[name])
        base = min(max(0, low), high)
        self.meter.work += 10_000 + 4 * value.size
        return np.clip(value + moves if is_shift else base + (value - base) * np.exp(moves), low, high)


def _solved(residual: Callable[[Exact], Fraction | None], point: Exact, cells: Sequence[Cell]) -> Exact | None:
    """By one number in which the equation is linear, or else on a sphere."""
    for cell in cells[:4]:
        here, beyond = residual(point), residual(point.but({cell: point[cell] + 1}))
        if here is None or beyond is None or here == beyond:
            continue
        if residual(moved := point.but({cell: point[cell] + here / (here - beyond)})) == 0:
            return moved
    # The line from a rational pole through the point meets the sphere again at a rational point.
    origin = dict.fromkeys(cells, Fraction(0))
    centre, unit = residual(point.but(origin)), residual(point.but({**origin, cells[0]: Fraction(1)}))
    if centre is None or unit is None or centre == unit or (square := centre / (centre - unit)) < 0:
        return None
    radius = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    pole = {**origin, cells[0]: -radius if point[cells[0]] > 0 else radius}

    def on_line(share: Fraction) -> Exact:
        return point.but({cell: pole[cell] + share * (point[cell] - pole[cell]) for cell in cells})

    one, two = residual(point), residual(on_line(Fraction(2)))
    if one is None or two is None or two == 2 * one:
        return None
    return moved if residual(moved := on_line((two - 4 * one) / (two - 2 * one))) == 0 else None


def settled(region: Region, point: Exact, sizes: Sequence[str], kept: Sequence[Cell] = ()) -> Exact:
    """With its equations met exactly, if that can be done without moving the sizes or the `kept` numbers."""
    used, domains = set(kept), domains_of(region)
    for condition in region.conditions:
        if opened_forall(condition)[0].operator != "=":
            continue
        for equation, at in Balls(region, point).instances(condition, {}):
            balls = Balls(region, point)
            is_off = balls.residual(equation, at)
            cells = [
                (name, (*place, *rest))
                for name, place in balls.read
                if name not in sizes and domains[name].low != domains[name].high
                for rest in np.ndindex(point.arrays[name].shape[len(place) :])
            ]
            if is_off and cells:
                cells.sort(key=lambda cell: (cell in used, not cell[1] and domains[cell[0]].whole, -abs(point[cell])))
                point = _solved(partial(_residual, region, equation, at), point, cells) or point
            used.update(cells)
    return point


def _residual(region: Region, equation: Expression, at: Indices, point: Exact) -> Fraction | None:
    return Balls(region, point).residual(equation, at)
