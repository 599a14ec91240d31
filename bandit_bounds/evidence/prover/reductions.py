"""Trades a goal on which the tactics fail for others that imply it. Each reduction is given a goal that is defined."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from bandit_bounds.evidence.prover.context import Context
from bandit_bounds.evidence.prover.ends import NearZero
from bandit_bounds.evidence.prover.formulas import NotShownError, is_strict, is_whole, negation, slack
from bandit_bounds.evidence.prover.gamma import HALF, constant_in, has_gamma, stirling
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.evidence.prover.tactics import Goal, Tactics, core_of
from bandit_bounds.evidence.prover.terms import RING, Atom, Term, linear_in, places_in
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, as_expression, fresh, node, symbol, symbols_in, walk

MOST_REDUCTIONS = 3
BOX_NODES = 150_000
REACHES = tuple(Fraction(1, 2**bits) for bits in (3, 6, 10, 16, 32, 64))
_POSITIVE = Domain(0, is_low_open=True)

Reduction = tuple[str, list[Goal]]
"""A step, and the goals that it leaves."""
Reducer = Callable[[Goal, Term], Iterator[Reduction]]
"""It is given the goal and its `core_of`."""


def _atoms_in(term: Term, region: Context, *kinds: str) -> Iterator[tuple[int, Atom, Term]]:
    """Those of the numerator that vary, the latest first, each with its place and its argument."""
    for place in reversed(places_in(term.above)):
        if (atom := region.atoms.all[place]).kind in kinds and atom.argument and symbols_in(atom.tree):
            yield place, atom, atom.argument


def _without(region: Context, condition: Expression) -> Context:
    return region.workspace.region(region.domains, (other for other in region.conditions if other != condition))


def _hypotheses(region: Context) -> list[Expression]:
    return [condition for condition in region.conditions if condition.operator in ("<", "≤", "≥", ">")]


def _squaring(goal: Goal, core: Term) -> Iterator[Reduction]:
    """For a r + b, where r is a square root or a modulus, compares (a r)² with b²."""
    region, written = goal.region, goal.region.atoms.written
    for place, atom, argument in _atoms_in(core, region, "root", "abs"):
        if atom.degree > 2:
            continue
        square, r = argument if atom.kind == "root" else argument**2, RING.gen(place)
        parts = [Term.of(0), Term.of(0)]
        for power in range(int(core.above.degrees()[place]) + 1):
            parts[power % 2] += Term(core.above // r**power % r) * square ** (power // 2)
        b, a = parts
        excess = region.term(written(a**2 * square - b**2))
        if -1 not in (signs := region.signs(a)):
            where = (
                region.given(written(b) <= 0 if goal.is_strict else written(b) < 0) if 1 in region.signs(b) else region
            )
            left = [Goal(written(excess), where, goal.is_strict)]
        elif 1 not in signs:
            left = [Goal(written(b), region), Goal(written(-excess), region, goal.is_strict)]
        else:
            continue
        yield said("Move {} to one side, and square:", atom.tree), left


def _exponentiated(term: Term, region: Context) -> Term | None:
    """A term of the same sign as this polynomial, without its logarithm of a logarithm."""
    for place, atom, argument in _atoms_in(term, region, "log"):
        is_nested = any(part.operator == "log" and symbols_in(part) for part in walk(atom.tree.argument))
        if is_nested and (parts := linear_in(term.above, place)) and (signs := region.signs(parts[0])) in ({1}, {-1}):
            power = region.term(node("exp", region.atoms.written(-parts[1] / parts[0])))
            return Term.of(min(signs)) * (argument - power)
    return None


def _exponentiating(goal: Goal, core: Term) -> Iterator[Reduction]:
    if term := _exponentiated(core, goal.region):
        yield "Take exponentials:", [replace(goal, tree=goal.region.atoms.written(term))]


def _subtracting(goal: Goal, core: Term) -> Iterator[Reduction]:
    """Takes away a multiple of a hypothesis that cancels an atom, or half of it, and then does without it."""
    region, written = goal.region, goal.region.atoms.written
    for condition in _hypotheses(region):
        known = region.term(slack(condition))
        if (signs := region.signs(Term(known.below)) - {0}) in ({1}, {-1}):
            known = Term(known.above * min(signs))
            known = _exponentiated(known, region) or known
        for place in places_in(known.above) if known.below.is_one() else ():
            own, other = linear_in(core.above, place), linear_in(known.above, place)
            if own and other and 0 not in region.signs(other[0]) and region.signs(ratio := own[0] / other[0]) == {1}:
                for multiple in (ratio, ratio / Term.of(2)):
                    left = Goal(written(core - multiple * known), _without(region, condition), goal.is_strict)
                    yield (
                        said("By hypothesis {} ≥ 0. Subtract {} times that:", written(known), written(multiple)),
                        [left],
                    )


def _contraposing(goal: Goal, core: Term) -> Iterator[Reduction]:
    for condition in _hypotheses(goal.region):
        if any(part.operator in ("log", "exp", "Phi") and symbols_in(part) for part in walk(condition)):
            failing = negation(goal.relation)
            left = Goal(-slack(condition), _without(goal.region, condition).given(failing), not is_strict(condition))
            yield said("If {}, then the hypothesis {} fails:", failing, condition), [left]


def _forgetting(goal: Goal, core: Term) -> Iterator[Reduction]:
    """A hypothesis that is not needed still slows the solver, and may rule out an anchor."""
    for condition in goal.region.conditions[-1:]:
        yield said("Even without {}:", condition), [replace(goal, region=_without(goal.region, condition))]


def _splitting(goal: Goal, core: Term) -> Iterator[Reduction]:
    """The terms of the highest degree in the variables, and the rest: an entropy, say, and its corrections."""
    region = goal.region
    term, symbols = region.term(goal.tree), [i for i, atom in enumerate(region.atoms.all) if atom.kind == "symbol"]
    degrees = {powers: sum(powers[place] for place in symbols) for powers in term.above.monoms()}
    if len(set(degrees.values())) > 1 and len(term.below) == 1 and any(_atoms_in(term, region, "log")):
        highest = {powers: size for powers, size in term.above.terms() if degrees[powers] == max(degrees.values())}
        top = Term(RING.from_dict(highest), term.below)
        rest = replace(goal, tree=region.atoms.written(term - top))
        if not region.is_seen_to_fail(rest.relation):
            yield "It is the sum of two parts:", [Goal(region.atoms.written(top), region), rest]


def _off_zero(goal: Goal, core: Term) -> Iterator[Reduction]:
    """Stirling's series for x! needs x > 0, so the face x = 0 is taken apart."""
    region = goal.region
    for _, _, argument in _atoms_in(core, region, "Gamma"):
        x = argument - Term.of(constant_in(argument))
        if region.signs(x) == {0, 1} and (zeros := region.zeros(x)):
            faces = [Goal(goal.tree.at(**{name: at}), region.at(name, at), goal.is_strict) for name, at in zeros]
            rest = replace(goal, region=region.given(region.atoms.written(x) > 0))
            yield said("First where {} is 0, and then where it is positive:", region.atoms.written(x)), [*faces, rest]
            return


def _by_stirling(goal: Goal, core: Term) -> Iterator[Reduction]:
    """Takes logarithms, unless Γ is in one already, and bounds each log Γ from the safe side."""
    region = goal.region
    if not has_gamma(tree := region.atoms.written(core)):
        yield "By Γ(x + 1) = x Γ(x):", [replace(goal, tree=tree)]
        return
    for place, _, _ in itertools.islice(_atoms_in(core, region, "Gamma"), 1):
        rest = Term(core.above % RING.gen(place))
        if (signs := region.signs(core - rest)) in ({1}, {-1}) and region.signs(rest) == {-min(signs)}:
            core = Term.of(min(signs)) * region.term(node("log", region.atoms.written((rest - core) / rest)))
    for is_sharp in (False, True):
        yield "In logarithms, bound each log Γ by Stirling's series:", [_stirling_goal(goal, core, is_sharp=is_sharp)]


def _stirling_goal(goal: Goal, logarithms: Term, *, is_sharp: bool) -> Goal:
    region, written, bounded = goal.region, goal.region.atoms.written, logarithms
    for place, atom, _ in _atoms_in(logarithms, region, "log"):
        if atom.tree.argument.operator != "Gamma":
            continue
        if not logarithms.below.is_one() or not (parts := linear_in(logarithms.above, place)):
            raise NotShownError
        if has_gamma(written(slope := parts[0])) or (signs := region.signs(slope)) >= {-1, 1}:
            raise NotShownError
        shift = constant_in(z := region.term(atom.tree.argument.argument))
        if shift not in (HALF, 1) or region.signs(z - Term.of(shift)) != {1}:
            shift = Fraction(0)
        x = written(z - Term.of(shift))
        bound = region.term(stirling(x, shift, is_upper=-1 in signs, is_sharp=is_sharp))
        bounded += slope * (bound - Term(RING.gen(place)))
        region = region.given(x > 0) if is_whole(x, region.domains) else region
    if has_gamma(tree := written(bounded)):
        raise NotShownError
    return Goal(tree, region, goal.is_strict)


def _cutting_ends(goal: Goal, core: Term) -> Iterator[Reduction]:
    """Leading terms settle the goal near each open or infinite end, and boxes may then do the rest."""
    if len(names := symbols_in(goal.tree)) != 1:
        return
    region, x = goal.region, symbol(name := min(names))
    domain, tree, settled = region.domains[name], region.atoms.written(core), []
    for end, is_open, way in ((domain.low, domain.is_low_open, 1), (domain.high, domain.is_high_open, -1)):
        is_infinite = abs(end) == math.inf
        for reach in REACHES if is_open or is_infinite else ():
            near = region.workspace.region({name: Domain(0, reach, is_low_open=True)})
            value, cut = (-way / x, -way / reach) if is_infinite else (end + way * x, end + way * reach)
            with contextlib.suppress(NotShownError):
                if cut in domain and NearZero(near.atoms, reach).is_positive(near.term(tree.at(**{name: value}))):
                    settled.append(x < cut if way > 0 else x > cut)
                    break
    if settled:
        where = said(" and where ".join(["{}"] * len(settled)), *settled)
        left = replace(goal, region=region.given(*map(negation, settled)))
        yield said("Its leading term makes it positive where {}. Elsewhere:", where), [left]


def _changing_variable(goal: Goal, core: Term) -> Iterator[Reduction]:
    """The logarithm, the exponential or a root of a variable takes its place."""
    region = goal.region
    for _, atom, _ in _atoms_in(core, region, "log", "exp", "root"):
        if (x := atom.tree.operands[0]).operator != "symbol" or region.domains[x.name].whole:
            continue
        domain, u = region.domains[x.name], symbol(name := fresh("u", region.domains))
        inverse, image = {
            "log": (node("exp", u), Domain()),
            "exp": (node("log", u), _POSITIVE),
            "root": (u**atom.degree, Domain(0)),
        }[atom.kind]
        ends = ("≥>"[domain.is_low_open], domain.low), ("≤<"[domain.is_high_open], domain.high)
        bounds = [
            node(sign, u, atom.tree.at(**{x.name: as_expression(end)})) for sign, end in ends if abs(end) != math.inf
        ]
        conditions = [*bounds, *(condition.at(**{x.name: inverse}) for condition in region.conditions)]
        changed = region.workspace.region({**region.region.without(x.name).domains, name: image}, conditions)
        tree = changed.atoms.written(changed.term(goal.tree.at(**{x.name: inverse})))
        yield said("With {} = {}:", u, atom.tree), [Goal(tree, changed, goal.is_strict)]


_ANYWHERE: tuple[Reducer, ...] = (_squaring, _exponentiating, _cutting_ends, _splitting, _subtracting, _forgetting)
_FIRST_ONLY = (_contraposing, _changing_variable)
"""These can undo themselves."""


class Reductions:
    def __init__(self, tactics: Tactics) -> None:
        self.tactics = tactics
        self._found: dict[tuple[Goal, Reducer], list[Reduction]] = {}
        self._boxed: dict[Goal, Steps | None] = {}

    def show(self, goal: Goal, depth: int, allowed: int = MOST_REDUCTIONS) -> Steps | None:
        """`depth` is how many derivatives may be taken of the goals that are left."""
        if has_gamma(goal.tree):
            reduce = _off_zero if self._of(goal, _off_zero) else _by_stirling
            return self._by([reduce], goal, depth, allowed) or self.tactics.show(goal, 0)
        if allowed < MOST_REDUCTIONS:
            steps = self.tactics.show(goal, depth) or self._by(_ANYWHERE, goal, depth, allowed)
            return steps or self._by_more_boxes(goal)
        # The first pass has taken derivatives of this goal, perhaps until its budget ran out, so they come last.
        steps = self.tactics.show(goal, 0) or self._by(_ANYWHERE + _FIRST_ONLY, goal, depth, allowed)
        return steps or self.tactics.show(goal, depth)

    def _by(self, reducers: Sequence[Reducer], goal: Goal, depth: int, allowed: int) -> Steps | None:
        for reduce in reducers if allowed else ():
            for heading, goals in self._of(goal, reduce):
                steps: Steps = []
                for left in goals:
                    if not (own := self.show(left, depth, allowed - 1)):
                        break
                    steps += own
                else:
                    return under(heading, steps)
        return None

    def _of(self, goal: Goal, reduce: Reducer) -> list[Reduction]:
        if (goal, reduce) not in self._found:
            found = self._found[goal, reduce] = []
            with contextlib.suppress(NotShownError):
                term = goal.region.term(goal.tree)  # Raises unless the goal is defined.
                if not goal.region.is_seen_to_fail(goal.relation):
                    found.extend(reduce(goal, core_of(goal, term)))
        return self._found[goal, reduce]

    def _by_more_boxes(self, goal: Goal) -> Steps | None:
        if goal not in self._boxed:
            is_worth = len(symbols_in(goal.tree)) == 1 and not goal.region.is_seen_to_fail(goal.relation)
            self._boxed[goal] = self.tactics.by_boxes(goal, BOX_NODES) if is_worth else None
        return self._boxed[goal]
