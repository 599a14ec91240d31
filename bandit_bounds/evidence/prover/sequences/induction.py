"""Induction on a length. The state is what the statement holds there: sums, products, extremes and elements."""

import contextlib
from collections.abc import Callable, Iterator

from bandit_bounds.evidence.prover.formulas import ZERO, NotShownError, is_strict, is_whole, slack
from bandit_bounds.evidence.prover.ranges import derivative
from bandit_bounds.evidence.prover.sequences.facts import Facts
from bandit_bounds.evidence.prover.sequences.indices import (
    atoms_in,
    canonical,
    distance,
    is_atom,
    moved,
    position,
    shifted,
)
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.evidence.prover.sums import antiderivative
from bandit_bounds.formula.expression import (
    Expression,
    as_expression,
    fresh,
    node,
    rewrite,
    substitute,
    symbol,
    symbols_in,
    walk,
)
from bandit_bounds.formula.sequences import element

Prove = Callable[[Expression, Facts], Steps | None]
_LENGTH = symbol("#length")
"""Stands for the length in what is to be shown at each."""


def _at(invariant: Expression, length: Expression) -> Expression:
    def collected(part: Expression) -> Expression | None:
        if part.operator == "element":
            return element(part.name, *map(shifted, part.arguments))
        if is_atom(part):
            return node(part.operator, rewrite(part.term, collected), part.index, *map(shifted, part.ends))
        return None

    return rewrite(substitute(invariant, {_LENGTH: length}), collected)


def _lengths(goal: Expression, facts: Facts) -> dict[Expression, list[Expression]]:
    """Each length, with the values at which an induction on it may start."""
    lengths, domains = dict[Expression, list[Expression]](), facts.region.domains
    for atom in (atom for atom in atoms_in(goal) if atom.operator != "element" or atom.name in facts.recurrences):
        last = shifted(position(atom))
        first = as_expression(facts.recurrences[atom.name].start) if atom.operator == "element" else atom.ends[0]
        if atoms_in(first + last) or not is_whole(first + last, domains):
            continue
        for length in [symbol(name) for name in sorted(symbols_in(last)) if domains[name].whole] or [last]:
            starts = [shifted(first + length - last, by) for by in (-1, 0, 1)]
            if length.operator == "symbol":
                starts += map(as_expression, domains[length.name].ends[:1])
            fitting = [start for start in starts if length not in walk(start) and facts.implies(start <= length)]
            lengths[length] = list(dict.fromkeys([*lengths.get(length, []), *fitting]))
    return lengths


def _invariants(goal: Expression, length: Expression) -> list[Expression]:
    """The goal at a shorter length. A length that is not an index, as in a step size 1/√T, may also stay as it is."""

    def in_indices(part: Expression) -> Expression | None:
        if is_atom(part) and part.operator != "element":
            ends = (substitute(end, {length: _LENGTH}) for end in part.ends)
            return node(part.operator, rewrite(part.term, in_indices), part.index, *ends)
        return substitute(part, {length: _LENGTH}) if is_atom(part) else None

    def outside_terms(part: Expression) -> Expression | None:
        return _LENGTH if part == length else in_indices(part)

    everywhere = substitute(goal, {length: _LENGTH})
    return list(dict.fromkeys([everywhere, rewrite(goal, outside_terms), rewrite(goal, in_indices)]))


def _unclipped(tree: Expression, x: Expression) -> Expression:
    def taken(part: Expression) -> Expression | None:
        if part.operator in ("min", "max") and (own := [side for side in part.operands if x in walk(side)]):
            return rewrite(own[0], taken)
        return None

    return rewrite(tree, taken)


def _change(invariant: Expression, t: Expression, step: Facts) -> Expression:
    before = step.scalar(slack(_at(invariant, t - 1)))
    return step.scalar(slack(_at(invariant, t))) - before


def _integrals(invariant: Expression, t: Expression, state: Expression, step: Facts) -> Iterator[Expression]:
    """Functions of the next state that change, to first order in an element, as the difference of the sides does."""
    x, change = step.scalar(state), _change(invariant, t, step)
    following = _unclipped(step.scalar(moved(state, 1)), x)
    for g in sorted(name for name in symbols_in(following) if symbol(name) in step.atoms and symbol(name) != x):
        with contextlib.suppress(NotShownError):
            slope = (derivative(change, g, {}) / derivative(following, g, {})).at(**{g: 0})
            slope = step.goals.simplified(slope, step.region)
            if x.operator == "symbol" and x.name in symbols_in(slope):
                integral = step.goals.factored(antiderivative(slope, x.name), step.region)
                yield substitute(integral, {**step.atoms, x: moved(state, 1)})


def _potentials(invariant: Expression, length: Expression, start: Expression, facts: Facts) -> Iterator[Expression]:
    """In a recurrence or partial sum that a term holds, or what a term hands to the next, as in Abel's summation."""
    before = facts.branch()
    t = before.index("t", shifted(start, 2), length)
    step = before.branch()
    with contextlib.suppress(NotShownError):
        change = _change(invariant, t, step)
        outer = set(map(canonical, atoms_in(_at(invariant, t - 1))))
        for name, atom in list(step.atoms.items()):
            ahead = distance(t, position(atom))
            if ahead is None or canonical(atom) in outer or name.name not in symbols_in(change):
                continue
            if atom.operator == "series" or (atom.operator == "element" and atom.name in facts.recurrences):
                state = moved(atom, -ahead - (atom.operator == "series"))
                found = list(_integrals(invariant, t, state, before.branch()))
            elif atom.operator == "element" and ahead == 1:
                handed_on = step.goals.simplified(change - change.at(**{name.name: 0}), step.region)
                found = [substitute(handed_on, step.atoms)]
            else:
                continue
            yield from (substitute(potential, {t: _LENGTH}) for potential in found)


def _gain(before: Expression, after: Expression, step: Facts) -> Expression:
    """That the difference of the sides does not fall. A sum that cancels is put at 0."""
    old, new = step.scalar(slack(before)), step.scalar(slack(after))
    for name in sorted(symbols_in(old) & {own.name for own, atom in step.atoms.items() if atom.operator == "series"}):
        with contextlib.suppress(NotShownError):
            without = [side.at(**{name: 0}) for side in (old, new)]
            if step.goals.simplified(new - old - (without[1] - without[0]), step.region) == ZERO:
                old, new = without
    return new >= old


def _induction(
    invariant: Expression, length: Expression, start: Expression, facts: Facts, prove: Prove
) -> Steps | None:
    left, base = facts.goals.left, prove(_at(invariant, start), facts)
    facts.goals.left = left  # To show the first case would not be enough.
    if not base:
        return None
    step = facts.branch()
    t = step.index(fresh("k", {*facts.arrays, *facts.recurrences}), shifted(start, 1), length)
    before, after = _at(invariant, t - 1), _at(invariant, t)
    gain, given = _gain(before, after, step), step.branch()
    given.assume(before)
    if own := prove(gain, step):
        own = under(said("The difference of the sides does not fall, that is, {}:", gain), own)
    elif own := prove(after, given):
        own = under(said("Given {}, it is to show that {}:", step.scalar(before), step.scalar(after)), own)
    else:
        return None
    steps = under(said("At {} = {}:", t, start), base) + under(said("From {} to {}:", t - 1, t), step.notes + own)
    return under(said("By induction on {} from {} to {}, {}:", t, start, length, after), steps)


def by_induction(goal: Expression, facts: Facts, prove: Prove) -> Steps | None:
    for length, starts in _lengths(goal, facts).items():
        for invariant in _invariants(goal, length):
            for start in starts:
                with contextlib.suppress(NotShownError):
                    if steps := _induction(invariant, length, start, facts, prove):
                        return steps
    return None


def by_potential(goal: Expression, facts: Facts, prove: Prove) -> Steps | None:
    """The induction shows more: the sides differ by at least a potential, which is not negative at the end."""
    for length, starts in _lengths(goal, facts).items():
        for invariant in _invariants(goal, length):
            for start, potential in ((s, own) for s in starts for own in _potentials(invariant, length, s, facts)):
                with contextlib.suppress(NotShownError):
                    end = node(">" if is_strict(goal) else "≥", _at(potential, length), 0)
                    stronger = slack(invariant) >= potential
                    if (last := prove(end, facts)) and (steps := _induction(stronger, length, start, facts, prove)):
                        return steps + under(said("That is enough, since {}:", end), last)
    return None
