"""Takes Pr[event] ≤ bound apart, down to deviations of one sum: unions, moduli, extremes, and "for some t"."""

from collections.abc import Iterator
from functools import partial

from bandit_bounds.evidence.prover.conventions import INFINITY
from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, negation, slack
from bandit_bounds.evidence.prover.sequences.indices import shifted, term_at
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.evidence.prover.tails.deviations import AT_ONE_TIME, MAXIMAL, level_of
from bandit_bounds.evidence.prover.tails.known import FINAL, Known, first_of, has
from bandit_bounds.evidence.prover.tails.sums import Laws, Part, Sum, sum_of
from bandit_bounds.formula.expression import PI, RELATIONS, Expression, conjuncts, equals, node, substitute

_OPPOSITE = {"and": "or", "or": "and", "some": "every", "every": "some"}
_SPREAD = {"max": "or", "min": "and", "largest": "some", "smallest": "every"}
"""What it takes for each to be above a number."""


def complement(event: Expression) -> Expression:
    if event.operator in RELATIONS:
        return negation(event)
    if event.operator in ("and", "or"):
        return node(_OPPOSITE[event.operator], *map(complement, event.operands))
    if event.operator not in _OPPOSITE:
        raise NotShownError
    return node(_OPPOSITE[event.operator], complement(event.term), *event.operands[1:])


def at_any_index(over: Expression, known: Known) -> tuple[Expression, Known]:
    first, last = over.ends
    inside = known.given()
    return inside.index(over.index.name, known.whole(first), last if last == INFINITY else known.whole(last)), inside


class Events:
    def __init__(self, laws: Laws) -> None:
        self.laws = laws

    def bounded(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        """The event must have been shown to be defined."""
        known = known.given()
        bound = known.finite(bound)
        if known.shows(bound >= 1):
            return [said("No chance exceeds {}, which is at least 1.", bound)]
        if bound.operator == "min":
            cases = [self.bounded(event, part, known) for part in bound.operands]
            return [step for steps in cases for step in steps or ()] if all(cases) else None
        known.needs(bound >= 0)
        event = self._opened(event, known)
        ways = (self._by_divergence, self._by_chebyshev, self._by_deviation, self._by_parts, self._over_time)
        steps = first_of(partial(way, event, bound, known) for way in ways)
        return steps and under(
            said("{}, wherever that is below 1:", node("chance", event) <= bound), known.notes + steps
        )

    def require_defined(self, event: Expression, known: Known) -> None:
        event = self._opened(event, known := known.given())
        if event.operator in ("and", "or"):
            for part in event.operands:
                self.require_defined(part, known)
        elif event.operator in ("some", "every"):
            index, inside = at_any_index(event, known)
            self.require_defined(term_at(event, index), inside)
        elif event.operator not in RELATIONS:
            raise NotShownError
        elif not known.is_random(event):
            known.finite(slack(event))
        elif any(key and key[0].operator == "kl" for key in known.monomials(slack(event))):
            self._divergence(event, known)
        else:
            sum_of(slack(event), known, self.laws)

    def _opened(self, event: Expression, known: Known) -> Expression:
        """An event that holds whenever this one does, with no modulus or extreme as its one random part."""
        if event.operator not in RELATIONS:
            return event
        try:
            way, part, end = known.solved(slack(event))
        except NotShownError:
            return event
        sign = "≥" if way > 0 else "≤"
        if part.operator == "abs":
            part = node("max", part.argument, -part.argument)
        if part.operator not in _SPREAD:
            return event
        join = _SPREAD[part.operator] if way > 0 else _OPPOSITE[_SPREAD[part.operator]]
        if part.operator in ("max", "min"):
            first, *others = part.operands
            rest = others[0] if len(others) == 1 else node(part.operator, *others)
            return node(join, node(sign, first, end), node(sign, rest, end))
        known.needs(known.count(*part.ends) >= 1)
        return node(join, node(sign, part.term, end), *part.operands[1:])

    def _by_deviation(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        if event.operator not in RELATIONS:
            return None
        z = sum_of(slack(event), known, self.laws)
        return first_of(partial(inequality, z, bound, known) for inequality in AT_ONE_TIME)

    def _by_chebyshev(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        if event.operator != "or" or any(side.operator != "≥" for side in event.operands):
            return None
        (x, end), other = event.left.operands, event.right
        if other != (-x >= end):
            return None
        z = sum_of(x, known, self.laws)
        square, end = known.simple(z.variance + z.mean**2), known.finite(end)
        known = known.given(bound < 1)
        heading = said("By Chebyshev's inequality, since {}:", node("mean", x**2) <= square)
        last = known.needs(square <= bound * end**2)
        return under(heading, known.needs(end > 0) + last)

    def _by_parts(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        if event.operator == "and":
            steps = first_of(partial(self.bounded, part, bound, known) for part in event.operands)
            return steps and ["The event implies each of its parts.", *steps]
        if event.operator != "or":
            return None
        parts = _disjuncts(event)
        shares = [[bound / len(parts)] * len(parts)]
        if bound.operator == "+" and len(parts) == 2:
            shares = [[bound.left, bound.right], [bound.right, bound.left], *shares]

        def by_union(own: list[Expression]) -> Steps | None:
            steps = ["By a union bound, the chances of its parts add up."]
            for part, share in zip(parts, own, strict=True):
                if not (more := self.bounded(part, share, known)):
                    return None
                steps += more
            return steps

        return first_of(partial(by_union, own) for own in shares)

    def _over_time(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        if event.operator not in ("some", "every"):
            return None
        first, last = event.ends
        if event.operator == "every":
            known.needs(known.count(first, last) >= 1)
            steps = self.bounded(term_at(event, last), bound, known)
            return steps and ["The event implies its last part.", *steps]
        if last != INFINITY:
            known = known.given(first <= last)  # Otherwise the event is empty.
        ways = (self._by_peeling, self._by_doob, self._by_ville, self._by_sides, self._by_union_over_time)
        return first_of(partial(way, event, bound, known) for way in ways)

    def _by_sides(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        """Some t has A or B if some t has A or some t has B."""
        t, inside = at_any_index(event, known)
        each = self._opened(term_at(event, t), inside)
        if each.operator not in ("and", "or") or inside.atoms.keys() != known.atoms.keys():
            return None
        parts = [node("some", substitute(part, {t: event.index}), *event.operands[1:]) for part in each.operands]
        return self._by_parts(node(each.operator, *parts), bound, known)

    def _walk(self, event: Expression, t: Expression, known: Known) -> Sum:
        """The event at time t as Z ≥ 0, where the random part of Z is a partial sum whose terms do not depend on t."""
        if event.term.operator not in RELATIONS:
            raise NotShownError
        _, series, _ = known.line(slack(event.term))
        if series.operator != "series" or series.ends[1] != event.index:
            raise NotShownError
        if event.index.name in series.ends[0].unbound | (series.term.unbound - {series.index.name}):
            raise NotShownError
        way, part, end = known.solved(slack(term_at(event, t)))
        return sum_of(part - end if way > 0 else end - part, known, self.laws)

    def _walk_at_any_time(self, event: Expression, known: Known) -> tuple[Sum, int, Known]:
        """With the direction of the event, which is the same at every time."""
        t, inside = at_any_index(event, known)
        return self._walk(event, t, inside), inside.solved(slack(term_at(event, t)))[0], inside

    def _by_doob(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        if (last := event.ends[1]) == INFINITY:
            return None
        final = self._walk(event, last, known)
        each, _, inside = self._walk_at_any_time(event, known)
        lowest = (
            [] if each.mean == final.mean else inside.needs(inside.simple(-each.mean) >= inside.simple(-final.mean))
        )
        steps = first_of(partial(inequality, final, bound, known) for inequality in MAXIMAL)
        heading = (
            "No time needs a smaller deviation than the last, so Doob's maximal inequality gives its bound to all:"
        )
        return steps and under(heading, lowest + steps)

    def _by_ville(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        first, last = event.ends

        def tangent(t: Expression) -> Expression:
            z = self._walk(event, t, known)
            return known.simple(-z.mean / z.proxy)

        def parallel(t: Expression) -> Expression:
            z, later = self._walk(event, t, known), self._walk(event, shifted(t, 1), known)
            return known.simple(2 * (z.mean - later.mean) / (later.proxy - z.proxy))

        def with_rate(propose: partial[Expression]) -> Steps:
            rate = propose()
            level, positive = level_of(bound, known)
            z, _, inside = self._walk_at_any_time(event, positive)
            heading = said(
                "By {}, exp(λ D − λ² V/2) is a supermartingale, for the deviation D of the sum, V = {} and λ = {}. By "
                "Ville's inequality it ever reaches exp(L), for L = {}, with chance at most exp(−L). It does so on the "
                "event:",
                *(z.why_subgaussian, z.proxy, rate, level),
            )
            reaches = inside.concludes(-rate * z.mean - rate**2 * z.proxy / 2 >= level)
            return under(heading, positive.needs(rate >= 0) + reaches)

        rates = [partial(tangent, first), partial(parallel, first), *[partial(tangent, last)] * (last != INFINITY)]
        return first_of(partial(with_rate, rate) for rate in rates)

    def _by_union_over_time(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        t, inside = at_any_index(event, known)

        def with_share(share: Expression) -> Steps | None:
            steps = self.bounded(term_at(event, t), share, inside)
            return steps and under(
                said("By a union bound over {}, with shares that add up to at most {}:", t, bound), steps
            )

        return first_of(partial(with_share, share) for share in _shares(event, t, bound, known))

    def _divergence(self, event: Expression, known: Known) -> tuple[Part, Expression]:
        """The sum and the x of n kl(average of n draws in [0, 1], their mean) ≥ x. It gives x = 0 for ≤."""
        way, divergence, end = known.solved(slack(event))
        if divergence.operator != "kl":
            raise NotShownError
        z = sum_of(divergence.left, known, self.laws)
        part, direction, size = z.plain(known)
        if direction < 0 or not part.draw.is_bounded:
            raise NotShownError
        low, high, mean = part.draw.ends[-1], part.draw.ends[1], part.draw.mean
        for goal in (low >= 0, high <= 1, equals(size * part.count, 1), equals(z.mean, mean)):
            known.needs(goal)
        known.needs(equals(divergence.right, mean))
        return part, known.simple(part.count * end) if way > 0 else ZERO

    def _sided_divergence(self, event: Expression, known: Known) -> tuple[Part, Expression, Expression]:
        """Also on how many sides of its mean the event lets the average lie."""
        parts = [part for part in conjuncts(event) if part.operator in RELATIONS and known.is_random(part)]
        own = next((part for part in parts if known.line(slack(part))[1].operator == "kl"), None)
        if own is None:
            raise NotShownError
        part, level = self._divergence(own, known)
        sides = (sum_of(slack(other), known, self.laws) for other in parts if other is not own)
        is_one_sided = any(z.parts[0].atom == part.atom and z.plain(known) and known.shows(z.mean <= 0) for z in sides)
        return part, level, ONE if is_one_sided else ONE + 1

    def _by_divergence(self, event: Expression, bound: Expression, known: Known) -> Steps:
        _, level, sides = self._sided_divergence(event, known)
        heading = said(
            "A draw in [0, 1] has at most the mgf of a Bernoulli with its mean. So by Chernoff's method, n kl(average, "
            "mean) reaches x = {} on one side of the mean with chance at most exp(−x):",
            level,
        )
        return under(heading, known.concludes(sides * node("exp", -level) <= bound))

    def _by_peeling(self, event: Expression, bound: Expression, known: Known) -> Steps | None:
        t, inside = at_any_index(event, known)
        part, x, sides = self._sided_divergence(term_at(event, t), inside)
        series, last = part.atom, known.whole(event.ends[1])
        if series.operator != "series" or part.count != t or has(series.term, t) or series.ends != (ONE, t):
            return None
        if has(x, t) or inside.atoms.keys() != known.atoms.keys():
            return None
        chance = sides * node("exp", 1) * node("ceil", x * node("log", last)) * node("exp", -x)
        heading = said(
            "Peeling (Garivier and Cappé 2011). For x = {} > 1 and {}, cut time into {} slices whose ends have the "
            "ratio x/(x − 1). On each, and on each side of the mean, the Bernoulli mgf and Ville's inequality bound "
            "the chance by exp(1 − x). For 0 < x ≤ 1 the same total is at least 1:",
            *(x, last >= 2, node("ceil", x * node("log", last))),
        )
        return under(heading, known.needs(x > 0) + known.needs(last >= 2) + known.needs(chance <= bound, FINAL))


def _disjuncts(event: Expression) -> list[Expression]:
    return [part for side in event.operands for part in _disjuncts(side)] if event.operator == "or" else [event]


def _shares(event: Expression, t: Expression, bound: Expression, known: Known) -> Iterator[Expression]:
    """Formulas in t whose sum over the event's times is at most the bound."""
    first, last = event.ends
    if (series := known.atoms.get(bound)) is not None and series.operator == "series" and series.ends == event.ends:
        yield term_at(series, t)
    if last != INFINITY:
        yield bound / shifted(last - first, 1)
    k = t if known.shows(first >= 1) else shifted(t - first, 1)
    yield bound / (k * (k + 1))
    yield 6 * bound / (PI**2 * k**2)
