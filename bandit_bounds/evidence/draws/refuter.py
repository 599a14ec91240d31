"""Looks for numbers at which a statement about named laws fails. Each point is judged in balls, and work is counted."""

import contextlib
import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from bandit_bounds.core.digits import working_bits
from bandit_bounds.evidence.draws.sampling import CAREFUL_DRAWS, ERROR
from bandit_bounds.evidence.draws.values import ENDLESS, Draws, numbers_of
from bandit_bounds.evidence.lemmas.balls import BITS, Exact
from bandit_bounds.evidence.lemmas.corners import away_from_corners
from bandit_bounds.evidence.lemmas.repairs import settled
from bandit_bounds.evidence.lemmas.shrinking import shrunk, to_digits
from bandit_bounds.evidence.optimising import Point, corners, scattered
from bandit_bounds.evidence.prover.outcome import Closest, Decision
from bandit_bounds.evidence.prover.steps import said
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import RELATIONS, Expression, walk
from bandit_bounds.formula.laws import speaks_of_draws
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region

QUICK_WORK, LONG_WORK, SHRINKING_WORK, POINT = 6e7, 1.2e9, 3e8, 30_000
"""In the units of `Values.work`, of which a second has about 2e8."""
SIZES = (0, 1, 2, 4, 9, 29, 99, 299, 999, 2999, 9999, 29_999, 99_999, 999_999)
"""How far above its least value a whole variable is tried."""
HORIZONS, CAREFUL_HORIZONS = (200, 30), (30, 200, 1000, 10_000, 100_000)
MOST_WEIGHTS, FINALISTS = 8, 3
SAMPLED = (
    f"A chance was estimated from {CAREFUL_DRAWS:,} fresh draws. "
    f"The verdict is wrong with probability at most {ERROR:.0e}."
)
WORST = -1e18


@dataclass(frozen=True)
class Look:
    truth: bool | None = None
    """None if that is unsure, or if the point may lie outside the region."""
    sides: Sequence[float] = ()
    scores: tuple[float, float] = (-math.inf, -math.inf)
    """The logarithm of the ratio of the sides, and that as a share of their logarithms. Above 0 it fails."""
    promise: float = 0.0
    """By how many radii the middles of the balls fail."""
    notes: Sequence[str] = ()
    sampled: str = ""
    """A sample can refute a statement in a careful look, and never confirms one."""
    work: float = 0.0


def _scores(small: Any, large: Any) -> tuple[float, float]:
    """The second is the same for all n in a bound like exp(−c n), and does not favour sides that both tend to 1."""
    if not small * large > 0:
        return (-WORST, 1.0) if small > large else (0.0, 0.0) if small == large else (WORST, -2.0)
    logs = [min(max(float(abs(side).log()), WORST), -WORST) for side in (small, large)]
    ratio = (logs[0] - logs[1]) * (1 if small > 0 else -1)
    return ratio, ratio / (abs(logs[0]) + abs(logs[1]) + 1e-9)


def look(statement: Expression, region: Region, point: Exact, *, is_careful: bool = False) -> Look:
    """A careful look follows an event over all times ever further, until that decides or costs too much."""
    seen, work = Look(), float(POINT)
    for horizon in CAREFUL_HORIZONS if is_careful else HORIZONS:
        draws = Draws(region, point, is_careful=is_careful, horizon=horizon)
        with working_bits(BITS), contextlib.suppress(ArithmeticError):
            if statement.operator in RELATIONS and draws.is_inside():
                seen = _seen(statement, draws)
        work += draws.work
        is_enough = seen.truth is not None or not draws.is_cut_short if is_careful else bool(seen.sides)
        if is_enough or ENDLESS not in walk(statement):
            break
    return replace(seen, work=work)


def _note(name: str, side: Expression, value: Any, shown: Any, *, is_wide: bool) -> str:
    """What the double that is shown for a side leaves unsaid."""
    if is_wide:
        return f"The {name} side is at {'least' if shown < value.mid() else 'most'} the value shown."
    if speaks_of_draws(side) and isinstance(value, fmpq) and value.q > 1 and value.height_bits() < 130:
        return f"The {name} side is exactly {value}."
    is_tiny = 0 < abs(shown) < 1e-300
    return f"The {name} side is about {shown.str(8, radius=False)}." if is_tiny else ""


def _seen(statement: Expression, draws: Draws) -> Look:
    truth, way = draws.truth(statement, {}), -1 if statement.operator in "≥>" else 1
    balls = [arb(draws(side, {})) for side in statement.operands]
    small, large = balls[::way]
    if statement.operator == "=" and small.mid() < large.mid():
        small, large, way = large, small, -1
    # A wide ball is reported by the end that decides the verdict.
    ends = ([small.upper(), large.lower()] if truth else [small.lower(), large.upper()])[::way]
    sides, notes = list[float](), list[str]()
    for name, side, ball, end in zip(("left", "right"), statement.operands, balls, ends, strict=True):
        is_wide = bool(ball.rad() > 1e-5 * abs(ball.mid()) and (abs(ball.mid()) > ball.rad() or ball.rad() > 1e-50))
        sides.append(float(shown := end if is_wide else ball.mid()))
        notes += filter(None, [_note(name, side, draws(side, {}), shown, is_wide=is_wide)])
    notes += [f"An event over all times was followed for {draws.horizon:,} steps."] * draws.is_cut_short
    if draws.is_sampled and (truth or not draws.is_careful):
        truth = None
    gap = small - large
    promise = float(gap.mid() / gap.rad()) if truth is None and gap.rad() > 0 and not draws.is_cut_short else 0.0
    return Look(truth, sides, _scores(small.lower(), large.upper()), promise, notes, SAMPLED * draws.is_sampled)


class _StopError(Exception):
    """A counterexample was found, or the work is spent."""


class Search:
    """Climbs at each of a ladder of sizes. A chance jumps at each point of a lattice, so the steps are random."""

    def __init__(self, statement: Expression, region: Region, work: float) -> None:
        self.statement, self.region, self.work, self.rng = statement, region, work, random.Random(0)
        self.numbers = numbers_of(region)
        self.sizes = [name for name, d in region.domains.items() if d.whole and d.low < d.high and d.low > -math.inf]
        weights = {f"{name} {k}": x.domain for name, x in self.numbers.arrays.items() for k in range(MOST_WEIGHTS)}
        self.domains = {**region.domains, **weights}
        self.has_equation = any(part.operator == "=" for x in region.conditions for part in walk(x))
        self.seen: dict[tuple[Fraction, ...], tuple[Point, Look]] = {}
        self.found: Exact | None = None

    def exact(self, point: Point) -> Exact:
        """A sequence that is not random is as long as the largest whole number."""
        values: dict[str, Any] = {name: point[name] for name in self.region.domains}
        longest = max((int(point[name]) for name, d in self.region.domains.items() if d.whole), default=MOST_WEIGHTS)
        for name in self.numbers.arrays:
            values[name] = tuple(point[f"{name} {k % MOST_WEIGHTS}"] for k in range(min(max(longest, 1), 100)))
        exact = Exact.of(values, dict.fromkeys(self.numbers.arrays, (1,)))
        return settled(self.numbers, exact, self.sizes) if self.has_equation else exact

    def _look(self, point: Point) -> Look:
        self.work -= POINT / 10
        if (key := tuple(point[name] for name in self.domains)) not in self.seen:
            seen = look(self.statement, self.region, exact := self.exact(point))
            self.seen[key], self.work = (point, seen), self.work - seen.work
            self.found = exact if seen.truth is False else None
        if self.found or self.work < 0:
            raise _StopError
        return self.seen[key][1]

    def _inside(self, domain: Domain) -> Fraction:
        """An ordinary value, such as a mean of 0.4 or a margin of 0.03."""
        size = 10 ** (self.rng.uniform(-2, 1.5) if self.rng.random() < 0.8 else self.rng.uniform(-6, 4))
        if domain.is_bounded:
            share = self.rng.choice([self.rng.random(), self.rng.random(), 0.5, size / (1 + size)])
            value = domain.low + (domain.high - domain.low) * Fraction(f"{share:.3g}")
        else:
            way = 1 if domain.low > -math.inf else -1 if domain.high < math.inf else self.rng.choice((-1, 1))
            value = sum(domain.ends) + way * Fraction(f"{size:.2g}")
        return Fraction(round(value) if domain.whole else value)

    def _sized(self, size: int) -> dict[str, Fraction]:
        """One whole variable is this large, and each other may be."""
        chosen = self.rng.choice(self.sizes) if self.sizes else None
        steps = {x: size if x == chosen or self.rng.random() < 0.3 else self._up_to(size) for x in self.sizes}
        return {x: Fraction(min(self.domains[x].low + step, self.domains[x].high)) for x, step in steps.items()}

    def _up_to(self, size: int) -> int:
        return self.rng.randint(0, size) if self.rng.random() < 0.5 else int((size + 2) ** self.rng.random()) - 1

    def _drawn(self, size: int) -> Point:
        return {name: self._inside(domain) for name, domain in self.domains.items()} | self._sized(size)

    def _climb(self, point: Point, which: int, looks: int, names: Sequence[str]) -> Point:
        best, scale = self._look(point).scores[which], 0.5
        for _ in range(looks if names else 0):
            moved, step = dict(point), scale * 10 ** self.rng.uniform(-1, 0.5)
            for name in self.rng.sample(names, self.rng.randint(1, len(names))):
                value = (domain := self.domains[name]).moved(point[name], self.rng.gauss(0, step))
                if self.rng.random() < 0.15:  # Ties are at simple fractions.
                    value = value.limit_denominator(self.rng.choice((4, 12, 60)))
                else:
                    value = to_digits(value, domain, 9)
                moved[name] = value if value in domain else point[name]
            if (score := self._look(moved).scores[which]) > best:
                point, best, scale = moved, score, min(2 * scale, 2.0)
            else:
                scale = max(0.92 * scale, 1e-4)
        return point

    def ladder(self, effort: int, sizes: Sequence[int]) -> None:
        free = [name for name, domain in self.domains.items() if domain.low < domain.high]
        reals, leaders = [name for name in free if name not in self.sizes], list[Point]()
        for size in sizes:
            before, allowed = self.work, self.work / 5
            starts: list[Point] = [{**point, **self._sized(size)} for point in leaders]
            for point in itertools.chain(list(starts), (self._drawn(size) for _ in range(effort))):
                starts.append(point)
                self._look(point)
                if before - self.work > allowed / 3:
                    break
            starts = [point for point in starts if tuple(point[name] for name in self.domains) in self.seen]
            looks = min(effort, int(allowed / 3 * len(starts) / (before - self.work)))
            best = [max(starts, key=lambda point: self._look(point).scores[which]) for which in (0, 1)]
            leaders = [self._climb(point, which, looks, reals) for which, point in enumerate(best)]
            if len(free) > len(reals):
                self._climb(leaders[0], 0, looks // 2, free if len(self.sizes) > 1 or size < 100 else reals)

    def _simple(self, count: int) -> Iterator[Point]:
        yield from corners(self.domains)
        yield from scattered(self.domains, count, 1)

    def ranked(self, key: Any) -> list[tuple[Point, Look]]:
        return sorted((pair for pair in self.seen.values() if pair[1].sides), key=lambda pair: -key(pair[1]))

    def run(self, *, is_quick: bool) -> Exact | None:
        if any(array.n_indices != 1 or array.shape for array in self.numbers.arrays.values()):
            return None
        with contextlib.suppress(_StopError):
            for point in self._simple(25 if is_quick else 100):
                self._look(point)
            for effort in (12,) if is_quick else (30, 80, 80, 200):
                self.ladder(effort, SIZES[:7] if is_quick else SIZES)
        return self.found or (None if is_quick else self._among_finalists())

    def _among_finalists(self) -> Exact | None:
        """The points that were too close to call, or whose paths were cut short, get a careful look."""
        promising = [point for point, seen in self.ranked(lambda seen: seen.promise) if seen.promise > 0]
        unsure = [point for point, seen in self.ranked(lambda seen: seen.scores[0]) if seen.truth is None]
        work = LONG_WORK / 2
        for point in itertools.chain(*itertools.zip_longest(promising[:FINALISTS], unsure[: 4 * FINALISTS])):
            if point is not None and work > 0:
                seen = look(self.statement, self.region, exact := self.exact(point), is_careful=True)
                if seen.truth is False:
                    return exact
                work -= seen.work
        return None

    def smallest(self, point: Exact) -> Exact:
        """With smaller whole numbers, and then rounder ones."""
        is_careful = look(self.statement, self.region, point).truth is not False

        def fails(candidate: Exact) -> bool:
            if self.work < 0:
                return False
            seen = look(self.statement, self.region, candidate, is_careful=is_careful)
            self.work -= seen.work
            return seen.truth is False

        for name in self.sizes:
            while self.work > SHRINKING_WORK / 2 and (smaller := self._smaller(point, name, fails)):
                point = smaller
        self.work = SHRINKING_WORK
        found = [point := shrunk(self.numbers, point, self.sizes, fails, 150)]
        for name in self.sizes:
            while self.work > 0 and (smaller := self._afresh_below(point, name)):
                found.append(point := shrunk(self.numbers, smaller, self.sizes, fails, 150))
        return min(found, key=self._length)

    def _length(self, point: Exact) -> float:
        """Halving a size is worth one more character."""
        written = sum(len(str(x)) for name, array in point.arrays.items() for x in array.flat)
        return written + sum(math.log2(abs(point[name, ()]) + 1) for name in self.sizes)

    def _smaller(self, point: Exact, name: str, fails: Any) -> Exact | None:
        low, now = Fraction(self.domains[name].low), point[name, ()]
        shares = (low + (now - low) * Fraction(k, 10) for k in (1, 3, 5, 7, 9))
        sizes = {Fraction(low), *(to_digits(x, replace(self.domains[name], low=0), 2) for x in shares)}
        sizes = {size for size in sizes | ({now - 1} if now <= 30 else set()) if low <= size < now}
        for size in sorted(sizes):
            if fails(candidate := point.but({(name, ()): size})):
                return candidate
        return None

    def _afresh_below(self, point: Exact, name: str) -> Exact | None:
        if (now := point[name, ()]) == (low := self.domains[name].low):
            return None
        highs = {x: point[x, ()] for x in self.sizes} | {name: Fraction((low + now) // 2)}
        domains = {x: replace(d, high=highs[x]) if x in highs else d for x, d in self.region.domains.items()}
        below = Search(self.statement, replace(self.region, domains=domains), allowed := SHRINKING_WORK / 3)
        with contextlib.suppress(_StopError):
            for effort in (30, 80):
                below.ladder(effort, [int(highs[name] - low) // 2, int(highs[name] - low)])
        self.work -= allowed - below.work
        return below.found

    def extent(self) -> str:
        points = [point for point, seen in self.seen.values() if seen.sides]
        if not points:
            return "At no point that was tried could the sides be computed."
        reach = (f"{to_text(Expression('symbol', (x,)))} up to {max(int(p[x]) for p in points):,}" for x in self.sizes)
        return f"No counterexample was found among {len(points):,} points{''.join(f', with {x}' for x in reach)}."


def _judged(statement: Expression, region: Region, point: Exact) -> Look:
    """A careful look may cost too much where a quick one decides."""
    careful = look(statement, region, point, is_careful=True)
    quick = careful if careful.truth is not None else look(statement, region, point)
    return quick if quick.truth is not None or not careful.sides else careful


def _pinned(statement: Expression, region: Region, values: Mapping[str, Any]) -> Decision:
    seen = _judged(statement, region, Exact.of(values))
    if seen.truth is None:
        searched = " ".join([*seen.notes, *["That is from a sample, which proves nothing."] * bool(seen.sampled)])
        searched = searched if seen.sides else "The sides could not be computed."
        return Decision(closest=Closest(values, seen.sides) if seen.sides else None, searched=searched)
    if not seen.truth:
        return Decision(counterexample=values, sides=seen.sides, remarks=seen.notes, sampled=seen.sampled)
    step = said("{}, by computing both sides with a bound on the error.", statement)
    return Decision([step], sides=seen.sides, remarks=seen.notes)


def refute_under_laws(statement: Expression, region: Region, *, is_quick: bool) -> Decision:
    """With every number pinned, it also proves a statement by its two sides."""
    if region.has_empty_range:
        return Decision()
    if not numbers_of(region).arrays and all(d.low == d.high for d in region.domains.values()):
        return _pinned(statement, region, {name: d.low for name, d in region.domains.items()})
    search = Search(statement, region, QUICK_WORK if is_quick else LONG_WORK)
    if (point := search.run(is_quick=is_quick)) is None:
        nearest = search.ranked(lambda seen: seen.scores[0])[:1]
        closest = next((Closest(search.exact(at).values, seen.sides) for at, seen in nearest), None)
        return Decision(closest=closest, searched=search.extent())
    corner = None
    if speaks_of_draws(statement):

        def elsewhere(part: Region, is_earnest: bool) -> Exact | None:
            return Search(statement, part, LONG_WORK / 2 if is_earnest else QUICK_WORK).run(is_quick=not is_earnest)

        point, region, corner = away_from_corners(region, point, elsewhere)
        point = Search(statement, region, SHRINKING_WORK).smallest(point)
    if (seen := _judged(statement, region, point)).truth is not False:
        return Decision(searched=search.extent())
    return Decision(
        counterexample=point.values,
        sides=seen.sides,
        corner=corner,
        remarks=seen.notes,
        sampled=seen.sampled,
        first_indices=point.first_indices,
    )
