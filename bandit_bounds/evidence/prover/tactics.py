"""Shows that a continuous formula is not negative on a region. Each tactic returns its steps, or None."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bandit_bounds.evidence.prover.axioms import AXIOMS, LEVELS
from bandit_bounds.evidence.prover.boxes import cover
from bandit_bounds.evidence.prover.context import COST_OF_NODE, Context, at_least_zero
from bandit_bounds.evidence.prover.equations import solutions
from bandit_bounds.evidence.prover.formulas import ALLOWED, ONE, ZERO, NotShownError, minus
from bandit_bounds.evidence.prover.limits import Limit
from bandit_bounds.evidence.prover.ranges import KINKS, derivative, has_kink
from bandit_bounds.evidence.prover.segments import line, swept
from bandit_bounds.evidence.prover.solver import compared
from bandit_bounds.evidence.prover.steps import NO_POINT, Steps, by_boxes, said, under
from bandit_bounds.evidence.prover.terms import Term, linear_in, places_in, product
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import (
    RELATIONS,
    Expression,
    as_expression,
    node,
    substitute,
    symbol,
    symbols_in,
    walk,
)

BOX_NODES = 20_000
CUTS = (1, 8)
_FACTS = ("the signs of", "the tangents of", "Taylor's bounds on")


def _means(tree: Expression, level: int) -> str:
    kinds = {part.operator for part in walk(tree) if part.operator in AXIOMS and symbols_in(part)}
    names = {"Phi": "Φ", "ceil": "ceilings", "floor": "floors", "Gamma": "Γ"}
    facts = ["algebra", *(f"simple bounds on {name}" for kind, name in names.items() if kind in kinds)]
    return ", ".join(facts) + (f" and {_FACTS[level]} exp and log" if kinds - names.keys() else "")


@dataclass(frozen=True)
class Goal:
    """That `tree` is defined, and positive or not negative, on all of the region."""

    tree: Expression
    region: Context
    is_strict: bool = False

    @property
    def relation(self) -> Expression:
        return at_least_zero(self.tree, strictly=self.is_strict)


def core_of(goal: Goal, term: Term) -> Term:
    """A polynomial that is not negative only where the term is not: the factors whose sign is still open."""
    number, factors = term.factors
    kept = [Term.of((number > 0) - (number < 0))]
    for polynomial, power in factors:
        signs = {sign ** abs(power) for sign in goal.region.signs(Term(polynomial))}
        if power < 0 or not goal.is_strict:
            signs -= {0}
        is_known = signs in ({1}, {-1})
        kept.append(Term.of(min(signs)) if is_known else Term(polynomial) ** (2 - power % 2))
    return product(kept)


class Tactics:
    """`depth` is how many derivatives may still be taken."""

    def __init__(self) -> None:
        self._tried: dict[Goal, tuple[float, Steps | None]] = {}
        self._direct: dict[Goal, Steps | None] = {}

    def show(self, goal: Goal, depth: int) -> Steps | None:
        reached, steps = self._tried.get(goal, (-1, None))
        if steps is None and reached < depth:
            self._tried[goal] = depth, None
            try:
                if reached < 0 and goal.region.is_seen_to_fail(goal.relation):
                    self._tried[goal] = math.inf, None
                elif steps := self._show(goal, depth):
                    self._tried[goal] = depth, steps
            except NotShownError:
                self._tried[goal] = math.inf, None
        return steps

    def _show(self, goal: Goal, depth: int) -> Steps | None:
        region = goal.region
        if region.is_empty:
            return [NO_POINT]
        term = region.term(goal.tree)
        if region.signs(term) <= ALLOWED[goal.relation.operator]:
            if term.value == 0:
                return ["The two sides are equal."]
            factored = replace(goal, tree=region.atoms.factored(term))
            shorter = min(said("{}", factored.relation), said("{}", goal.relation), key=len)
            return [said("{}, by {}.", shorter, _means(factored.tree, 1))]
        core = core_of(goal, term)
        reduced = replace(goal, tree=region.atoms.written(core))
        if goal not in self._direct:
            self._direct[goal] = self._by_solver(reduced, core) or self._by_boxes(reduced) or self._by_boxes(goal)
        if steps := self._direct[goal]:
            return steps
        if has_kink(goal.tree):
            return self._by_branches(goal, depth)
        for logarithms in self._in_logarithms(reduced, core):
            if steps := self.show(logarithms, depth):
                where = "" if logarithms.region is region else " where both sides are positive (it is plain elsewhere)"
                return [said("Take logarithms{}, which leaves {}.", where, logarithms.relation), *steps]
        if not depth:
            return None
        for form in dict.fromkeys((goal, *self._isolating(reduced, core), reduced)):
            if steps := self._by_monotonicity(form, depth):
                return steps
        return self._by_limit(goal, depth) or self._by_concavity(goal, depth) or self._by_cutting(goal, depth)

    def _by_solver(self, goal: Goal, core: Term) -> Steps | None:
        opposite = compared(core.above, "≤" if goal.is_strict else "<")
        level = next((level for level in range(LEVELS) if goal.region.refutes(opposite, level=level)), None)
        return None if level is None else [said("{}, by {}.", goal.relation, _means(goal.tree, level))]

    def _by_boxes(self, goal: Goal) -> Steps | None:
        return self.by_boxes(goal, BOX_NODES)

    def by_boxes(self, goal: Goal, budget: int) -> Steps | None:
        region, names = goal.region, symbols_in(goal.tree)
        domains = {name: domain for name, domain in region.domains.items() if name in names}
        if len(domains) > 2 or not all(domain.is_bounded for domain in domains.values()):
            return None
        conditions = [condition for condition in region.conditions if symbols_in(condition) <= names]
        refutes = region.workspace.samples
        covering = cover(-goal.tree, domains, conditions, is_strict=goal.is_strict, budget=budget, refutes=refutes)
        region.workspace.spend(COST_OF_NODE * covering.nodes)
        return by_boxes(goal.relation, covering.boxes) if covering.is_proved else None

    def _by_cases(self, cases: list[tuple[Expression, Goal]], depth: int) -> Steps | None:
        steps = []
        for condition, goal in cases:
            if not (part := goal.region.given(condition)).is_empty:
                if not (own := self.show(replace(goal, region=part), depth)):
                    return None
                steps += under(said("Where {}:", condition), own)
        return steps or None

    def _by_branches(self, goal: Goal, depth: int) -> Steps | None:
        kink = [part for part in walk(goal.tree) if part.operator in KINKS][-1]
        first, *rest = kink.operands
        second = -first if kink.operator == "abs" else node(kink.operator, *rest) if rest[1:] else [first, *rest][-1]
        relation = "≤" if kink.operator == "min" else "≥"
        cases = [
            (node(relation, taken, other), replace(goal, tree=substitute(goal.tree, {kink: taken})))
            for taken, other in ((first, second), (second, first))
        ]
        return self._by_cases(cases, depth)

    def _by_cutting(self, goal: Goal, depth: int) -> Steps | None:
        """Boxes may do the part of a range that is near 0, and another tactic the rest."""
        if len(names := symbols_in(goal.tree)) != 1:
            return None
        domain = goal.region.domains[name := min(names)]
        way = 1 if domain.high >= -domain.low else -1
        cuts = CUTS[:1] if domain.is_bounded else CUTS
        cut = next((way * cut for cut in cuts if domain.low < way * cut < domain.high), None)
        if cut is None:
            return None
        return self._by_cases([(symbol(name) <= cut, goal), (symbol(name) >= cut, goal)], depth)

    def _in_logarithms(self, goal: Goal, core: Term) -> Iterator[Goal]:
        """From a E > b with a, b > 0, where E is an exponential, to log a + log E > log b."""
        region = goal.region
        if any(part.operator == "Phi" and symbols_in(part) for part in walk(goal.tree)):
            return  # One derivative removes Φ, but none removes its logarithm.
        for place in places_in(core.above):
            if (atom := region.atoms.all[place]).kind == "exp" and (parts := linear_in(core.above, place)):
                signs = [region.signs(part) for part in parts]
                if frozenset({1}) not in signs or not atom.argument:
                    continue
                is_rising = signs[0] == {1}
                other, where = parts[is_rising], region
                if signs[is_rising] == {-1, 0}:  # Where it is 0, only the positive part is left.
                    open_factors = core_of(replace(goal, is_strict=True), -other)
                    where = region.given(region.atoms.written(open_factors) > 0)
                if where.signs(other) == {-1}:
                    ratio = where.term(node("log", region.atoms.written(-parts[0] / parts[1])))
                    tree = region.atoms.written(Term.of(1 if is_rising else -1) * (atom.argument + ratio))
                    yield Goal(tree, where, goal.is_strict)
                    return

    def _isolating(self, goal: Goal, core: Term) -> Iterator[Goal]:
        """Divided by the coefficient of a logarithm, which one derivative then removes."""
        region = goal.region
        for place in places_in(core.above):
            atom, parts = region.atoms.all[place], linear_in(core.above, place)
            if (
                atom.kind == "log"
                and symbols_in(atom.tree)
                and parts
                and (signs := region.signs(parts[0])) in ({1}, {-1})
            ):
                yield replace(goal, tree=region.atoms.written(core / (parts[0] * Term.of(min(signs)))))

    def _anchors(self, region: Context, name: str, slope: Expression) -> list[Expression]:
        """Where the least value may be: on a side condition's edge, at an end, at a zero of the slope, at 0 or at 1."""
        domain = region.domains[name]
        edges = [minus(*condition.operands) for condition in region.conditions if condition.operator in RELATIONS]
        anchors = [value for edge in edges for value in solutions(edge, name, region.term)]
        anchors += [as_expression(end) for end in (domain.low, domain.high) if abs(end) != math.inf]
        anchors += solutions(slope, name, region.term)
        others = [symbol(other) for other in region.domains if other != name]
        return [anchor for anchor in dict.fromkeys([*anchors, ZERO, ONE, *others]) if name not in symbols_in(anchor)]

    def _by_monotonicity(self, goal: Goal, depth: int) -> Steps | None:
        region, names = goal.region, symbols_in(goal.tree)
        for name in (name for name in region.domains if name in names):
            slope = derivative(goal.tree, name, {})
            for anchor in self._anchors(region, name, slope):
                ways = zip(region.seen(slope), region.seen(minus(symbol(name), anchor)), strict=True)
                if any({*pair} == {-1, 1} for pair in ways) or -1 in region.seen(goal.tree.at(**{name: anchor})):
                    continue
                try:
                    if steps := self._from_anchor(goal, name, anchor, slope, depth):
                        return steps
                except NotShownError:
                    continue
        return None

    def _by_limit(self, goal: Goal, depth: int) -> Steps | None:
        """It falls toward a limit at infinity, where it holds. The range itself need not reach that far."""
        region = goal.region
        for name, way in itertools.product(sorted(symbols_in(goal.tree)), (1, -1)):
            domain, slope = region.domains[name], derivative(goal.tree, name, {})
            if way in region.seen(slope):
                continue
            onward = replace(domain, high=math.inf) if way > 0 else replace(domain, low=-math.inf)
            ray, others = line(region, name, replace(onward, whole=False)), line(region, name, None)
            try:
                end = Goal(Limit(name, way, others)(goal.tree), others)
                ray.term(goal.tree)
            except NotShownError:
                continue
            if (ends := self.show(end, depth - 1)) and (
                falls := self.show(Goal(-slope if way > 0 else slope, ray, goal.is_strict), depth - 1)
            ):
                toward = said("{} → {}", symbol(name), "∞" if way > 0 else "−∞")
                steps = under("In the limit:", ends) + under("It falls, by its derivative:", falls)
                return under(said("{}, since the left side falls to its limit as {}:", goal.relation, toward), steps)
        return None

    def _by_concavity(self, goal: Goal, depth: int) -> Steps | None:
        """It holds at both ends of a variable's range, and is concave between them."""
        region = goal.region
        for name in sorted(symbols_in(goal.tree)):
            domain, slope = region.domains[name], derivative(goal.tree, name, {})
            if not domain.is_bounded or 1 in region.seen(bend := derivative(slope, name, {})):
                continue
            inside = line(region, name, Domain(domain.low, domain.high, is_low_open=True, is_high_open=True))
            try:
                line(region, name, Domain(domain.low, domain.high)).term(goal.tree)
                inside.term(slope)
            except NotShownError:
                continue
            x, others = symbol(name), line(region, name, None)
            cases = [
                (said("At {} = {}:", x, end), Goal(goal.tree.at(**{name: end}), others, goal.is_strict))
                for end in map(as_expression, (domain.low, domain.high))
            ]
            steps: Steps = []
            for heading, part in [*cases, ("It is concave, by its second derivative:", Goal(-bend, inside))]:
                if not (own := self.show(part, depth - 1)):
                    break
                steps += under(heading, own)
            else:
                heading = said("{}, since the left side is least at an end of the range of {}:", goal.relation, x)
                return under(heading, steps)
        return None

    def _from_anchor(self, goal: Goal, name: str, anchor: Expression, slope: Expression, depth: int) -> Steps | None:
        """It holds at the anchor, and grows with the distance from it: the mean value theorem."""
        region, x, steps = goal.region, symbol(name), []
        at_anchor: Steps = []
        signs, last = region.signs(region.term(x - anchor)), None
        for way in sorted(signs - {0}) or [1]:
            side = region.given(x >= anchor if way > 0 else x <= anchor)
            closed = swept(side, name, anchor, way, is_open=False)
            closed.term(goal.tree)  # Defined, and so continuous, with no pole between the anchor and the point.
            start = Goal(goal.tree.at(**{name: anchor}), closed.at(name, anchor), goal.is_strict)
            growth = Goal(slope if way > 0 else -slope, swept(side, name, anchor, way, is_open=True))
            if goal.is_strict and 0 not in signs and start.region.term(start.tree).value == 0:
                start, growth = replace(start, is_strict=False), replace(growth, is_strict=True)
            if not (grows := self.show(growth, depth - 1)) or not (starts := self.show(start, depth)):
                return None
            moves = "rises" if way > 0 else "falls"
            steps += under(said("It grows as {} {} from {}, by its derivative:", x, moves, anchor), grows)
            at_anchor += under(said("At {} = {}:", x, anchor), starts) if starts != last else []
            last = starts
        return under(said("{}, since the left side is least at {} = {}:", goal.relation, x, anchor), at_anchor + steps)
