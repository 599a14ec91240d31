"""What a law, or a class of laws, says of one draw: its mean, its range, and bounds on its log-mgf."""

import contextlib
from dataclasses import dataclass, field

from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, slack, total
from bandit_bounds.evidence.prover.steps import said
from bandit_bounds.evidence.prover.tails.known import Known, has, times
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import RELATIONS, Expression, conjuncts, node, rewrite, substitute, walk
from bandit_bounds.formula.laws import Distribution
from bandit_bounds.formula.sequences import element

_POLYNOMIAL = ("number", "symbol", "entry", "element", "+", "-", "*", "/", "neg")


@dataclass
class Draw:
    """For a martingale's differences, all of it holds given the past. ψ(λ) is log E exp(λ (X − mean))."""

    family: str
    mean: Expression
    ends: dict[int, Expression] = field(default_factory=dict)
    """Of its range: the upper under 1, and the lower under −1."""
    variance: Expression | None = None
    """An upper bound."""
    square: Expression | None = None
    """E[X²], exactly."""
    proxy: Expression | None = None
    """An s² with ψ(λ) ≤ s² λ²/2 for every λ, if the law itself gives one."""
    jumps: dict[int, Expression] = field(default_factory=dict)
    """For each direction, a b ≥ 0 with ψ(λ) ≤ variance (exp(b λ) − 1 − b λ)/b², which is Bennett's bound."""
    copies: Expression = ONE
    """A binomial is a sum of so many, and the other fields are those of one."""

    @property
    def is_bounded(self) -> bool:
        return len(self.ends) == 2

    @property
    def subgaussian(self) -> tuple[Expression, str]:
        """Its variance proxy, and the reason."""
        if self.proxy is not None:
            return self.proxy, f"the mgf of a {self.family} law"
        if not self.is_bounded:
            raise NotShownError
        return (self.ends[1] - self.ends[-1]) ** 2 / 4, "Hoeffding's lemma"


def _named(law: Distribution, known: Known) -> Draw:
    unit = {-1: ZERO, 1: ONE}
    match law.family, [known.finite(parameter) for parameter in law.parameters]:
        case "Bernoulli", [p]:
            return Draw(law.family, p, unit, p * (1 - p))
        case "Binomial", [n, p]:
            return Draw(law.family, p, unit, p * (1 - p), copies=known.whole(n))
        case "Rademacher", []:
            return Draw(law.family, ZERO, {-1: -ONE, 1: ONE}, ONE)
        case "Poisson", [mean]:
            return Draw(law.family, mean, {-1: ZERO}, mean, jumps={1: ONE, -1: ZERO})
        case "Uniform", [a, b]:
            return Draw(law.family, (a + b) / 2, {-1: a, 1: b}, (b - a) ** 2 / 12, proxy=(b - a) ** 2 / 12)
        case "Exponential", [rate]:
            return Draw(law.family, 1 / rate, {-1: ZERO}, 1 / rate**2, jumps={-1: ZERO})
        case "Beta", [a, b]:
            return Draw(law.family, a / (a + b), unit, a * b / ((a + b) ** 2 * (a + b + 1)))
        case "Normal", [mean, variance]:
            return Draw(law.family, mean, {}, variance, proxy=variance)
    raise NotShownError


class Draws:
    """It adds to `known` what must hold if a class has any law in it."""

    def __init__(self, statement: Expression, known: Known) -> None:
        self.known = known
        self.all: dict[str, Draw] = {}
        for name, law in known.laws.items():
            if law.is_a_class:
                self._of_class(element(name), law, statement)
            else:
                draw = self.all[name] = _named(law, known)
                assert draw.variance is not None
                draw.square = times(draw.copies, draw.variance) + times(draw.copies, draw.mean) ** 2
            draw = self.all[name]
            for way, end in draw.ends.items():
                draw.jumps.setdefault(way, end - draw.mean if way > 0 else draw.mean - end)
            if draw.variance is None and draw.is_bounded:
                draw.variance = draw.jumps[1] * draw.jumps[-1]  # From E[(b − X)(X − a)] ≥ 0.

    def _moment(self, letter: str, moment: Expression) -> Expression:
        name = self.known.variable(letter, Domain())
        self.known.notes.append(said("Write {} for {}, which is taken to be finite.", name, moment))
        return name

    def _stated(self, moment: Expression, conditions: list[Expression]) -> Expression | None:
        for condition in (condition for condition in conditions if condition.operator == "="):
            for own, value in (condition.operands, condition.operands[::-1]):
                if own == moment:
                    with contextlib.suppress(NotShownError):
                        return self.known.finite(value)
        return None

    def _of_class(self, x: Expression, law: Distribution, statement: Expression) -> None:
        known, conditions = self.known, [part for whole in law.conditions for part in conjuncts(whole)]
        is_one_law, stated = law.family in ("random", "iid"), self._stated(node("mean", x), conditions)
        if not is_one_law and stated not in (None, ZERO):
            raise NotShownError
        mean = ZERO if not is_one_law else self._moment("m", node("mean", x)) if stated is None else stated
        draw = self.all[x.name] = Draw(law.family, mean)
        if law.family == "subgaussian":
            draw.proxy = draw.variance = known.finite(law.parameters[0]) ** 2
        if any(self._has_square(tree, x.name) for tree in (*conditions, *[statement] * is_one_law)):
            moment = node("mean", x**2)
            draw.square = self._moment("M", moment) if is_one_law else known.variable("M", Domain())
        for condition in (condition for condition in conditions if condition.operator in RELATIONS):
            with contextlib.suppress(NotShownError):
                self._narrow(draw, self.evaluated(condition), is_one_law=is_one_law)
        for way, end in draw.ends.items():
            known.assume(mean <= end if way > 0 else mean >= end)
        if draw.square is not None and is_one_law:
            known.assume(draw.square >= mean**2)
            if draw.is_bounded:
                known.assume(draw.square - mean**2 <= (draw.ends[1] - mean) * (mean - draw.ends[-1]))
            draw.variance = draw.square - mean**2 if draw.variance is None else draw.variance
        else:
            draw.square = None  # It differs from draw to draw.
        if draw.variance is not None and draw.proxy is None:
            known.assume(draw.variance >= 0)

    def _has_square(self, tree: Expression, name: str) -> bool:
        for part in (part for part in walk(tree) if part.operator == "mean"):
            with contextlib.suppress(NotShownError):
                for key in self.known.monomials(part.argument):
                    if len(key) == 2 and key[0] == key[1] and key[0].operator == "element" and key[0].name == name:
                        return True
        return False

    def _narrow(self, draw: Draw, condition: Expression, *, is_one_law: bool) -> None:
        known, square = self.known, draw.square
        has_square = square is not None and has(condition, square)
        if known.is_random(condition):
            if not has_square and condition.operator != "=":
                self._confine(draw, slack(condition))
            return
        if is_one_law:
            known.assume(condition)
        if square is not None and has_square:
            # The slack is a line in E[X²], for which a draw stands in while it is solved.
            stand_in = element(next(iter(known.laws)))
            way, part, most = known.solved(substitute(slack(condition), {square: stand_in}))
            if part == stand_in and (way < 0 or condition.operator == "="):
                draw.variance = known.simple(most - draw.mean**2)

    def _confine(self, draw: Draw, room: Expression) -> None:
        way, part, end = self.known.solved(room)
        if part.operator == "abs" and way < 0:
            self._confine(draw, end - part.argument)
            self._confine(draw, end + part.argument)
        elif part.operator == "element" and not part.arguments and self.all.get(part.name) is draw:
            other = draw.ends.get(-way)
            draw.ends[-way] = end if other is None else node("max" if way > 0 else "min", end, other)

    def evaluated(self, tree: Expression) -> Expression:
        """With its value in place of each E that the first two moments give."""

        def value(part: Expression) -> Expression | None:
            if part.operator != "mean":
                return None
            inner = self.evaluated(part.argument)
            try:
                return self._expected(inner)
            except NotShownError:
                return node("mean", inner)

        return rewrite(tree, value)

    def _expected(self, tree: Expression) -> Expression:
        terms = []
        for key, size in self.known.monomials(tree).items():
            # No convention, such as 0 log 0 = 0, may come to apply to a coefficient and a mean.
            if not all(part.operator in _POLYNOMIAL for part in walk(size)):
                self.known.finite(size)
            terms.append(times(size, self._of_product(key)))
        return total(terms)

    def _of_product(self, key: tuple[Expression, ...]) -> Expression:
        if not key:
            return ONE
        part = key[0]
        if part.operator == "series" and len(key) == 1:
            term = self._expected(part.term)
            for end in part.ends:
                self._require_whole(end)
            if part.index.name in term.unbound:
                return node("series", term, *part.operands[1:])
            first, last = part.ends
            is_inner = bool(first.unbound | last.unbound)
            return term * (node("max", last - first + 1, 0) if is_inner else self.known.count(first, last))
        if part.operator != "element" or part.name not in self.all:
            raise NotShownError
        for index in part.arguments:
            self._require_whole(index)
        draw = self.all[part.name]
        if len(key) == 1:
            return times(draw.copies, draw.mean)
        if key[1] != part or draw.square is None:
            raise NotShownError
        return draw.square

    def _require_whole(self, index: Expression) -> None:
        if index.operator != "entry":
            self.known.whole(index)
