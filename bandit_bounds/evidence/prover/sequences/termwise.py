"""Compares sums term by term. Multipliers and bounds are only proposed: the scalar prover checks each."""

import contextlib
import itertools
from collections.abc import Container, Iterator, Mapping

from bandit_bounds.evidence.prover.equations import solutions
from bandit_bounds.evidence.prover.formulas import ONE, ZERO, NotShownError, is_strict, slack, total
from bandit_bounds.evidence.prover.ranges import derivative
from bandit_bounds.evidence.prover.sequences.facts import Facts, ends_of
from bandit_bounds.evidence.prover.sequences.goals import QUICK, THOROUGH
from bandit_bounds.evidence.prover.sequences.indices import atoms_in, shifted, term_at
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.formula.expression import Expression, equals, node, substitute, symbol, symbols_in, walk

MOST_SUMS = 6
Fact = tuple[Expression, Steps]
"""With its proof."""
Combination = Mapping[Expression, Expression]
"""A coefficient for each of some named sums. The number of terms is one of them, as the sum of 1."""


def _linear(tree: Expression, names: Container[Expression]) -> dict[Expression, Expression]:
    """The coefficient of each name, and of ONE. A coefficient may hold names too."""
    if tree in names:
        return {tree: ONE}
    if tree.operator in ("+", "-", "neg"):
        parts = {} if tree.operator == "neg" else _linear(tree.left, names)
        for name, size in _linear(tree.operands[-1], names).items():
            signed = size if tree.operator == "+" else -size
            parts[name] = total([parts[name], signed]) if name in parts else signed
        return parts
    orders = {"*": (tree.operands, tree.operands[::-1]), "/": (tree.operands,)}
    for inner, factor in orders.get(tree.operator, ()):
        if (parts := _linear(inner, names)).keys() - {ONE}:
            return {name: node(tree.operator, size, factor) for name, size in parts.items()}
    return {ONE: tree}


def bounds_at(index: Expression, facts: Facts) -> Iterator[Expression]:
    """No term exceeds the largest, or a sum with no negative term."""
    for name, atom in list(facts.atoms.items()):
        if atom.operator in ("element", "product") or not facts.implies(atom.ends[0] <= index, index <= atom.ends[1]):
            continue
        if atom.operator == "smallest":
            yield name <= term_at(atom, index)
        elif atom.operator == "largest" or facts.has_no_negative_term(name):
            yield term_at(atom, index) <= name


class Terms:
    """The terms, at any one index, of the named sums that have the same ends."""

    def __init__(self, names: list[Expression], facts: Facts) -> None:
        self.names, self.facts, self.inside = names, facts, facts.branch()
        self.first, self.last = ends_of(atom := facts.atoms[names[0]])
        self.count = shifted(self.last - self.first, 1)
        self.index = self.inside.index(atom.index.name, self.first, self.last)
        self.terms = {name: self.inside.finite(term_at(facts.atoms[name], self.index)) for name in names}
        if facts.implies(ZERO <= self.count):
            self.terms[self.count] = ONE
        for bound in bounds_at(self.index, self.inside):
            self.inside.assume(bound)

    def local(self, tree: Expression) -> list[str]:
        """Its variables that change with the index."""
        return sorted(symbols_in(tree) - self.facts.region.domains.keys())

    def simplified(self, tree: Expression) -> Expression:
        return self.facts.goals.simplified(tree, self.inside.region)

    def added(self, combination: Combination, sign: str, budget: int) -> Fact | None:
        """That the combination is not negative, or is positive, because it is so at each index."""
        if not combination.keys() <= self.terms.keys() or (sign == ">" and not self.facts.implies(ONE <= self.count)):
            return None
        if any(map(self.local, combination.values())):
            return None
        sizes = {name: self.facts.finite(size) for name, size in combination.items() if size != ZERO}
        each = node(sign, total([_times(size, self.terms[name]) for name, size in sizes.items()]), 0)
        if not (steps := self.inside.shows(each, budget)):
            return None
        summed = node(sign, total([_times(size, name) for name, size in sizes.items()]), 0)
        return summed, [*self.at_each(each, steps), said("Adding these gives {}.", summed)]

    def at_each(self, relation: Expression, steps: Steps) -> Steps:
        heading = said("For each {} from {} to {}, {}:", self.index, self.first, self.last, relation)
        return under(heading, [*self.inside.notes, *steps])


def _times(size: Expression, tree: Expression) -> Expression:
    if size.operator == "neg":
        return -_times(size.argument, tree)
    return tree if size == ONE else size if tree == ONE else size * tree


def groups_in(goal: Expression, facts: Facts) -> Iterator[Terms]:
    """The sums of a scalar goal, by their ends, each with those that the hypotheses bound."""
    sums = [
        part for part in dict.fromkeys(walk(goal)) if part in facts.atoms and facts.atoms[part].operator == "series"
    ]
    for ends in dict.fromkeys(ends_of(facts.atoms[name]) for name in sums):
        names = [name for name in dict.fromkeys([*sums, *facts.bounds]) if ends_of(facts.atoms[name]) == ends]
        with contextlib.suppress(NotShownError):
            yield Terms(names[:MOST_SUMS], facts)


def _multipliers(terms: Terms, sizes: Combination, held: Combination, weight: Expression) -> Combination:
    """Those of the tangent at the point where each held sum is spread as the weight is."""
    context, goals = terms.facts.goals.context(terms.inside.region), terms.facts.goals
    share, anchor, moving = terms.terms[weight] / held.get(weight, weight), dict[str, Expression](), {}
    for name in (name for name in held if name != weight):
        free = [x for x in terms.local(terms.terms[name]) if x not in anchor and x not in terms.local(share)]
        for x in free[:1]:
            for value in list(solutions(terms.terms[name] - held[name] * share, x, context.term))[:1]:
                anchor[x], moving[name] = value, x
    own = total([size * terms.terms[name] for name, size in sizes.items()])
    multipliers = {}
    for name, x in moving.items():
        ratio = (-derivative(own, x, {}) / derivative(terms.terms[name], x, {})).at(**anchor)
        multipliers[name] = goals.simplified(ratio.at(**dict.fromkeys(terms.local(ratio), ONE)), terms.facts.region)
    return multipliers


def _combinations(goal: Expression, terms: Terms) -> Iterator[Combination]:
    """What is not a sum is spread over the terms, evenly or as a held sum is, at first with no multiplier."""
    sizes = _linear(slack(goal), terms.names)
    rest = sizes.pop(ONE, ZERO)
    inner = {part for tree in (rest, *sizes.values()) for part in walk(tree)}
    bounds = terms.facts.bounds
    held = {name: bounds.get(name, name) for name in terms.names if name in bounds or name in inner}
    weights = [name for name in (*held, terms.count) if name in terms.terms]
    for is_tangent, weight in itertools.product((False, True), weights):
        with contextlib.suppress(NotShownError):
            multipliers = _multipliers(terms, sizes, held, weight) if is_tangent else {}
            left = total([rest, *(-(size * held[name]) for name, size in multipliers.items())])
            spread = {weight: left / held.get(weight, weight)} if left != ZERO else {}
            parts = [sizes, multipliers, spread]
            names = dict.fromkeys(name for part in parts for name in part)
            summed = {name: total([part[name] for part in parts if name in part]) for name in names}
            yield {name: terms.facts.goals.simplified(size, terms.facts.region) for name, size in summed.items()}


def by_terms(goal: Expression, facts: Facts, *, budget: int) -> Steps | None:
    """The goal is a sum of inequalities, one for each index: by linearity alone, or with tangent lines."""
    for terms in groups_in(goal, facts):
        for combination, sign in itertools.product(_combinations(goal, terms), "≥>" if is_strict(goal) else "≥"):
            with contextlib.suppress(NotShownError):
                summed = total([_times(size, name) for name, size in combination.items()])
                enough = node(">" if is_strict(goal) and sign == "≥" else "≥", slack(goal), summed)
                if (closing := facts.shows(enough)) and (found := terms.added(combination, sign, budget)):
                    return found[1] + under(said("So {}, since {}:", goal, enough), closing)
    return None


def _in_sums(pieces: list[Expression], terms: Terms) -> Combination:
    """Each piece as a multiple of one of the terms."""
    context, sizes = terms.facts.goals.context(terms.inside.region), dict[Expression, Expression]()
    for piece in (piece for piece in map(context.term, pieces) if piece.value != 0):
        for name, term in terms.terms.items():
            with contextlib.suppress(NotShownError):
                if (own := context.term(term)).value != 0 and not terms.local(
                    size := context.atoms.written(piece / own)
                ):
                    sizes[name] = sizes[name] + size if name in sizes else size
                    break
        else:
            raise NotShownError
    return sizes


def _approximations(term: Expression, terms: Terms) -> Iterator[list[Expression]]:
    """Its value at an extreme, and in each variable Taylor's polynomials at 0 and the chord over a bounded range."""
    for extreme, atom in terms.facts.atoms.items():
        if atom.operator in ("largest", "smallest") and ends_of(atom) == (terms.first, terms.last):
            yield [substitute(term, {terms.inside.scalar(term_at(atom, terms.index)): extreme})]
    for name in terms.local(term):
        x, domain = symbol(name), terms.inside.region.domains[name]
        slope = derivative(term, name, {})
        pieces = [
            term.at(**{name: 0}),
            slope.at(**{name: 0}) * x,
            derivative(slope, name, {}).at(**{name: 0}) * x**2 / 2,
        ]
        yield from (pieces[:order] for order in (1, 2, 3))
        if domain.is_bounded and domain.low < domain.high:
            low, high = (term.at(**{name: end}) for end in domain.ends)
            rise = (high - low) / (domain.high - domain.low)
            yield [low - rise * domain.low, rise * x]


def _comparisons(terms: Terms) -> Iterator[Fact]:
    differences = [{x: ONE, y: -ONE} for x, y in itertools.permutations(terms.terms, 2)]
    for name in terms.names:
        for pieces in _approximations(terms.terms[name], terms):
            with contextlib.suppress(NotShownError):
                if (sizes := _in_sums(pieces, terms)) and name not in sizes:
                    differences += [{**sizes, name: -ONE}, {name: ONE} | {x: -size for x, size in sizes.items()}]
    for difference in {frozenset(own.items()): own for own in differences}.values():
        with contextlib.suppress(NotShownError):
            if found := terms.added(difference, "≥", 2 * QUICK):
                yield found


def _cauchy_schwarz(terms: Terms) -> Iterator[Fact]:
    for name in terms.names:
        for x, y in itertools.combinations([other for other in terms.terms if other != name], 2):
            f, g, h = (terms.terms[own] for own in (name, x, y))
            with contextlib.suppress(NotShownError):
                each = (f**2 <= g * h) & (g >= 0) & (h >= 0)
                if terms.simplified(f**2 - g * h) == ZERO and (steps := terms.inside.shows(each)):
                    yield (
                        name**2 <= x * y,
                        [*terms.at_each(each, steps), said("By Cauchy–Schwarz, {}.", name**2 <= x * y)],
                    )


def _at_named_indices(goal: Expression, facts: Facts) -> Iterator[Fact]:
    """At the indices of the goal's elements, and at one where each of its extremes is reached."""
    indices: list[Expression] = []
    for name in (part for part in dict.fromkeys(walk(goal)) if part in facts.atoms):
        if (atom := facts.atoms[name]).operator == "element":
            indices += atom.arguments
        elif atom.operator in ("largest", "smallest"):
            indices.append(index := facts.index(f"{atom.index.name}*", *atom.ends))
            yield (reached := equals(name, term_at(atom, index))), [said("Take {} such that {}.", index, reached)]
    for index in dict.fromkeys(indices):
        for bound in bounds_at(index, facts):
            yield bound, [said("From one of its terms, {}.", bound)]


def _using(found: list[Fact], goals: list[Expression], facts: Facts, budget: int) -> Steps | None:
    own = facts.branch()
    for fact, _ in found:
        own.assume(fact)
    steps = [*(step for _, proof in found for step in proof), *own.notes]
    for goal in goals:
        if not (proof := own.shows(goal, budget)):
            return None
        steps += under(said("So {}:", goal), proof)
    return steps


def _by_replacing(goal: Expression, found: list[Fact], facts: Facts) -> Steps | None:
    """A bound takes the place of a sum, which leaves the scalar prover one variable less."""
    for fact in (fact for fact in found if not atoms_in(fact[0])):
        for name in sorted(symbols_in(goal) & symbols_in(fact[0]) & {own.name for own in facts.atoms}):
            for bound in solutions(slack(fact[0]), name, facts.goals.context(facts.region).term)[:1]:
                weaker = goal.at(**{name: bound})
                beside = [other for other in found if symbols_in(other[0]) <= symbols_in(weaker)]
                if steps := _using([fact, *beside], [slack(goal) >= slack(weaker), weaker], facts, 3 * THOROUGH):
                    return steps
    return None


def by_relating(goal: Expression, known: Facts, *, is_quick: bool) -> Steps | None:
    """The sums are scalars, with the inequalities between them that hold term by term."""
    facts = known.branch()
    found = list(_at_named_indices(goal, facts))
    found += [fact for terms in groups_in(goal, facts) for fact in (*_comparisons(terms), *_cauchy_schwarz(terms))]
    if not found:
        return None
    if is_quick:  # One fact is often enough, and makes the shorter proof.
        return next(filter(None, (_using([fact], [goal], facts, 2 * QUICK) for fact in found)), None)
    return _using(found, [goal], facts, THOROUGH) or _by_replacing(goal, found, facts)
