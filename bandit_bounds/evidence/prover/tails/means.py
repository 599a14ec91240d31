"""Bounds on an expectation: by the mgf, by the second moment, and by a line that lies above the integrand."""

from functools import partial

from bandit_bounds.evidence.prover.formulas import ONE, NotShownError
from bandit_bounds.evidence.prover.ranges import derivative
from bandit_bounds.evidence.prover.sequences.indices import term_at
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.evidence.prover.tails.events import at_any_index
from bandit_bounds.evidence.prover.tails.known import FINAL, TWO, Known, first_of, is_smooth
from bandit_bounds.evidence.prover.tails.sums import Laws, sum_of
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import OVER_AN_INDEX, Expression, node, substitute, walk
from bandit_bounds.formula.laws import OVER_DRAWS
from bandit_bounds.formula.sequences import elements_in


def _by_subgaussian(f: Expression, bound: Expression, known: Known, laws: Laws) -> Steps | None:
    if f.operator != "exp":
        return None
    z = sum_of(f.argument, known, laws)
    exponent = known.simple(z.mean + z.proxy / 2)
    heading = said("By {}, the mean is at most {}:", z.why_subgaussian, node("exp", exponent))
    return under(heading, known.concludes(exponent <= node("log", bound)))


def _by_convexity_of_exp(f: Expression, bound: Expression, known: Known, laws: Laws) -> Steps | None:
    if f.operator != "exp":
        return None
    z = sum_of(f.argument, known, laws)
    part = z.parts[0]
    if len(z.parts) > 1 or part.weight is None or not part.draw.is_bounded:
        return None
    low, high, mean, weight = part.draw.ends[-1], part.draw.ends[1], part.draw.mean, part.weight
    chord = ((high - mean) * node("exp", weight * low) + (mean - low) * node("exp", weight * high)) / (high - low)
    chord, rest = known.simple(chord), known.simple(z.mean - weight * part.count * mean)
    most = node("exp", rest) * (chord if part.count == ONE else chord**part.count)
    heading = said("As exp is convex, it lies below its chord on [{}, {}], so the mean is at most {}:", low, high, most)
    return under(heading, known.concludes(most <= bound))


def _by_bennett(f: Expression, bound: Expression, known: Known, laws: Laws) -> Steps | None:
    if f.operator != "exp":
        return None
    z = sum_of(f.argument, known, laws)
    part, way, size = z.plain(known)
    if way not in part.draw.jumps:
        return None
    jump = size * part.draw.jumps[way]
    exponent = known.simple(z.mean + z.variance * (node("exp", jump) - 1 - jump) / jump**2)
    heading = said("By Bennett's bound on the mgf, the mean is at most {}:", node("exp", exponent))
    return under(heading, known.concludes(exponent <= node("log", bound)))


def _by_second_moment(f: Expression, bound: Expression, known: Known, laws: Laws) -> Steps | None:
    is_square = f.operator == "^" and f.right == TWO
    if not is_square and f.operator != "abs":
        return None
    z = sum_of(f.left, known, laws)
    square = known.simple(z.variance + z.mean**2)
    heading = said("The variances add up, so {}", node("mean", f.left**2) <= square)
    if is_square:
        return under(said("{}:", heading), known.concludes(square <= bound))
    steps = known.needs(bound >= 0) + known.concludes(square <= bound**2)
    return under(said("{}. By Jensen's inequality, the mean of the modulus is at most its root:", heading), steps)


def _by_maximum(f: Expression, bound: Expression, known: Known, laws: Laws) -> Steps | None:
    if f.operator != "largest":
        return None
    count = known.count(*f.ends)
    known.needs(count >= 1)
    if is_modulus := f.term.operator == "abs":
        f, count = node("largest", f.term.argument, *f.operands[1:]), 2 * count
    final = sum_of(term_at(f, f.ends[1]), known, laws)
    centre, proxy = abs(final.mean) if is_modulus else final.mean, known.simple(final.proxy)
    index, inside = at_any_index(f, known)
    each = sum_of(term_at(f, index), inside, laws)
    inside.needs((abs(each.mean) if is_modulus else each.mean) <= centre)
    inside.needs(each.proxy <= proxy)
    heading = said(
        "By {}, each of the K = {} terms is subgaussian, with variance proxy at most V = {} and mean at most m = {}. "
        "By Jensen's inequality, exp(λ E[max]) is at most the sum of their mgfs. The best λ gives m + √(2 V log K):",
        *(each.why_subgaussian, count, proxy, centre),
    )
    room = known.simple(bound - centre)
    return under(heading, known.needs(room >= 0) + known.concludes(2 * proxy * node("log", count) <= room**2))


def by_line(f: Expression, sign: str, bound: Expression, known: Known, laws: Laws) -> Steps | None:
    """For a function of one draw: E f ≤ bound or E f ≥ bound, by its chord or by its tangent at the mean."""
    draws = {part for part in elements_in(f) if part.name in laws}
    if len(draws) != 1 or any(part.operator in (*OVER_AN_INDEX, *OVER_DRAWS) for part in walk(f)):
        return None
    [own] = draws
    draw = sum_of(own, known, laws).parts[0].draw
    ends, mean = {way: draw.copies * end for way, end in draw.ends.items()}, known.simple(draw.copies * draw.mean)
    known.scalar(substitute(f, {own: ONE}))  # Whatever else needs a name gets it before the branch.
    inside = known.given()
    x = inside.variable("x", Domain())
    for way, end in ends.items():
        inside.assume(x <= known.simple(end) if way > 0 else x >= known.simple(end))

    def at(value: Expression) -> Expression:
        return substitute(f, {own: value})

    def by(name: str, start: Expression, slope: Expression) -> Steps:
        # The mean of a line is finite, so that of f exists, though it may be infinite on the side that does no harm.
        height, slope = known.simple(at(start)), known.simple(slope)
        line, value = height + slope * (x - start), height + slope * (mean - start)
        last = known.concludes(node(sign, value, bound))
        heading = said("The integrand is on one side of its {}, whose mean is {}:", name, value)
        return under(heading, inside.needs(node(sign, inside.finite(at(x)), line), FINAL) + last)

    def by_chord() -> Steps:
        if not draw.is_bounded:
            raise NotShownError
        return by("chord", ends[-1], (at(ends[1]) - at(ends[-1])) / (ends[1] - ends[-1]))

    def by_tangent() -> Steps:
        if not is_smooth(at(x)):
            raise NotShownError
        return by("tangent at the mean (Jensen)", mean, substitute(derivative(at(x), x.name, {}), {x: mean}))

    return first_of([by_chord, by_tangent])


def at_most(f: Expression, bound: Expression, known: Known, laws: Laws) -> Steps | None:
    ways = (_by_subgaussian, _by_convexity_of_exp, _by_bennett, _by_second_moment, _by_maximum)
    attempts = [partial(way, f, bound, known, laws) for way in ways]
    return first_of([*attempts, partial(by_line, f, "≤", bound, known, laws)])
