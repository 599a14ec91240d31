"""The classical inequalities for Pr[Z ≥ 0] ≤ bound, where Z is a sum of draws whose mean is −d.

Each is called where 0 ≤ bound < 1. Each of `MAXIMAL` comes from a nonnegative submartingale, so by Doob's inequality it
also bounds the chance that any partial sum exceeds its own mean by d.
"""

from collections.abc import Callable

from bandit_bounds.evidence.prover.formulas import NotShownError
from bandit_bounds.evidence.prover.sequences.goals import THOROUGH
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.evidence.prover.tails.known import Known, first_of
from bandit_bounds.evidence.prover.tails.sums import Sum
from bandit_bounds.formula.expression import Expression, node

Inequality = Callable[[Sum, Expression, Known], Steps | None]


def level_of(bound: Expression, known: Known) -> tuple[Expression, Known]:
    """The L for which the bound is exp(−L), and a branch in which it is positive."""
    level = known.simple(-node("log", bound))
    return level, known.given(level > 0)


def _by_subgaussian(z: Sum, bound: Expression, known: Known) -> Steps:
    d, proxy = known.simple(-z.mean), known.simple(z.proxy)
    level, known = level_of(bound, known)
    heading = said(
        "By {}, the sum is subgaussian with variance proxy V = {}. Chernoff's method bounds the chance of a deviation "
        "d = {} by exp(−d²/(2 V)). That is enough if d > 0 and d² ≥ 2 V L, for L = {}:",
        *(z.why_subgaussian, proxy, d, level),
    )
    last = known.concludes(d**2 >= 2 * proxy * level)
    return under(heading, known.needs(d > 0) + last)


def _by_bernstein(z: Sum, bound: Expression, known: Known) -> Steps | None:
    part, way, size = z.plain(known)
    draw, variance, d = part.draw, known.simple(z.variance), known.simple(-z.mean)
    jump = known.simple(size * draw.jumps[way]) if way in draw.jumps else None
    if jump is None and draw.family != "Exponential":
        raise NotShownError
    scale = known.simple(size * draw.mean if jump is None else jump / 3)
    level, known = level_of(bound, known)
    positive = known.needs(d > 0)
    opening = said(
        "The sum has log-mgf at most V λ²/(2 (1 − c λ)), with V = {} and c = {}. Write d = {} for its deviation, and "
        "L = {}. By Chernoff's method, the chance is at most exp(−L) if d > 0 and ",
        *(variance, scale, d, level),
    )

    def by(condition: str, goal: Expression) -> Steps:
        return under(said("{}{}:", opening, condition), positive + known.concludes(goal))

    def by_bennett() -> Steps:
        if jump is None:
            raise NotShownError
        u = known.simple(jump * d / variance)
        rate = variance / jump**2 * ((1 + u) * node("log", 1 + u) - u)
        heading = said(
            "Bennett's inequality, with variance V = {} and jumps b = {}, bounds the chance of a deviation d = {} by "
            "exp(−(V/b²) ((1 + u) log(1 + u) − u)), where u = b d/V:",
            *(variance, jump, d),
        )
        return under(heading, positive + known.concludes(rate >= level))

    radius = node("sqrt", 2 * variance * level) + scale * level
    return first_of(
        [
            lambda: by(
                "d² ≥ 2 L (V + c d), which is Bernstein's inequality", d**2 >= 2 * level * (variance + scale * d)
            ),
            lambda: by("d ≥ √(2 V L) + c L, which is Bernstein's inequality", d >= radius),
            by_bennett,
        ]
    )


def _by_entropy(z: Sum, bound: Expression, known: Known) -> Steps:
    part, way, size = z.plain(known)
    if not part.draw.is_bounded:
        raise NotShownError
    low, width = part.draw.ends[-1], part.draw.ends[1] - part.draw.ends[-1]
    d, p = known.simple(-z.mean), known.simple((part.draw.mean - low) / width)
    q = known.simple(p + way * d / (size * part.count * width))
    level, known = level_of(bound, known)
    heading = said(
        "Scaled to [0, 1], each draw has at most the mgf of Bernoulli({}), as exp is convex. The average "
        "must reach {}, which it cannot outside [0, 1]. Inside, Chernoff's method bounds the chance by {}:",
        *(p, q, node("exp", -(part.count * node("kl", q, p)))),
    )
    positive = known.needs(d > 0)
    return under(heading, positive + known.given(q >= 0, q <= 1).concludes(part.count * node("kl", q, p) >= level))


def _by_poisson(z: Sum, bound: Expression, known: Known) -> Steps:
    part, way, size = z.plain(known)
    draw = part.draw
    if draw.family != "Poisson" and not (draw.is_bounded and known.shows((draw.ends[-1] >= 0) & (draw.ends[1] <= 1))):
        raise NotShownError
    d, mean = known.simple(-z.mean), known.simple(part.count * draw.mean)
    x = known.simple(mean + way * d / size)
    level, known = level_of(bound, known)
    rate = x * node("log", x / mean) - x + mean
    heading = said(
        "The sum has at most the mgf of Poisson({}). Chernoff's method bounds the chance that it reaches {} by {}:",
        *(mean, x, node("exp", -rate)),
    )
    return under(heading, known.needs(d > 0) + known.concludes(rate >= level))


def _by_markov(z: Sum, bound: Expression, known: Known) -> Steps:
    part, way, size = z.plain(known)
    if -way not in part.draw.ends:
        raise NotShownError
    gap = known.simple(way * size * part.count * (part.draw.mean - part.draw.ends[-way]))
    reach, known = known.simple(gap - z.mean), known.given(bound < 1)
    heading = said(
        "The distance of the sum from the end of its range has mean {}, and must reach {}. By Markov's inequality, "
        "the chance is at most their ratio:",
        *(gap, reach),
    )
    return under(heading, known.needs(reach > 0) + known.concludes(gap <= bound * reach))


def _by_cantelli(z: Sum, bound: Expression, known: Known) -> Steps:
    d, variance = known.simple(-z.mean), known.simple(z.variance)
    known = known.given(bound < 1)
    heading = said(
        "The variance is at most V = {}. Cantelli's inequality bounds the chance of a deviation d = {} by V/(V + d²):",
        *(variance, d),
    )
    last = known.concludes(variance <= bound * (variance + d**2))
    return under(heading, known.needs(d > 0) + last)


def _by_normal_law(z: Sum, bound: Expression, known: Known) -> Steps:
    if any(part.draw.family != "Normal" for part in z.parts):
        raise NotShownError
    chance = node("Phi", known.simple(z.mean / node("sqrt", z.variance)))
    return under(said("The sum is normal, so the chance is {}:", chance), known.needs(chance <= bound, THOROUGH))


MAXIMAL: tuple[Inequality, ...] = (_by_subgaussian, _by_bernstein, _by_entropy, _by_poisson, _by_markov, _by_cantelli)
AT_ONE_TIME: tuple[Inequality, ...] = (*MAXIMAL, _by_normal_law)
