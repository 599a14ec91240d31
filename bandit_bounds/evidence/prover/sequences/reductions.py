"""The order in which the reductions are tried."""

import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from bandit_bounds.evidence.prover.context import OutOfWorkError, tidied
from bandit_bounds.evidence.prover.conventions import INFINITY
from bandit_bounds.evidence.prover.formulas import NotShownError, bare
from bandit_bounds.evidence.prover.hints import Hint
from bandit_bounds.evidence.prover.sequences.facts import MOST_WRITTEN_OUT, Facts
from bandit_bounds.evidence.prover.sequences.goals import QUICK, THOROUGH, Goals
from bandit_bounds.evidence.prover.sequences.indices import term_at
from bandit_bounds.evidence.prover.sequences.induction import by_induction, by_potential
from bandit_bounds.evidence.prover.sequences.termwise import by_relating, by_terms
from bandit_bounds.evidence.prover.steps import Steps, on_region, said, under
from bandit_bounds.formula.expression import RELATIONS, Expression, node, walk
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import OF_ARRAYS, elements_in
from bandit_bounds.formula.text import joined

MOST_INDUCTIONS = 1
"""One inside another."""


def _by_partial_sums(goal: Expression, facts: Facts, depth: int) -> Steps | None:
    """A series with no negative term converges, and to no more than a bound on all of its partial sums."""
    series, bound = goal.operands if goal.operator == "≤" else goal.operands[::-1]
    if goal.operator not in "≤≥" or series.operator != "series" or series.ends[1] != INFINITY:
        return None
    inside, partial, first = facts.branch(), facts.branch(), series.ends[0]
    facts.branch().finite(bound)
    term = term_at(series, inside.index(series.index.name, first, INFINITY))
    each = node("series", *series.operands[:3], last := partial.index("N", first, INFINITY)) <= bound
    if not (signs := _prove(term >= 0, inside, 0)) or not (steps := _prove(each, partial, depth)):
        return None
    return under(said("No term is negative, {}:", term >= 0), signs) + under(
        said("For every {}, {}:", last, each), steps
    )


def _prove(goal: Expression, known: Facts, depth: int) -> Steps | None:
    if goal.operator == "=":
        halves = [node(sign, *goal.operands) for sign in "≤≥"]
        if (below := _prove(halves[0], known, depth)) and (above := _prove(halves[1], known, depth)):
            return under(said("{}:", halves[0]), below) + under(said("{}:", halves[1]), above)
        return None
    facts, inner = known.branch(), functools.partial(_prove, depth=depth - 1)

    def named(tactic: Callable[[Expression, Facts], Steps | None]) -> Steps | None:
        steps = tactic(facts.scalar(goal), facts)
        return steps and facts.notes + steps

    def directly(scalar: Expression, facts: Facts) -> Steps | None:
        # A goal that is still to be reduced is seldom true of any numbers in place of its sums.
        return facts.shows(scalar, QUICK if depth and facts.notes else THOROUGH)

    reductions: list[Callable[[], Steps | None]] = [
        lambda: _by_partial_sums(goal, known, depth),
        lambda: named(directly),
        lambda: named(functools.partial(by_terms, budget=2 * QUICK)),
        lambda: by_potential(goal, known, inner) if depth else None,
        lambda: named(functools.partial(by_relating, is_quick=True)),
        lambda: named(functools.partial(by_terms, budget=THOROUGH)),
        lambda: by_induction(goal, known, inner) if depth else None,
        lambda: named(functools.partial(by_relating, is_quick=False)),
    ]
    for reduction in reductions:
        with contextlib.suppress(NotShownError):
            if steps := reduction():
                return steps
    return None


def _is_of_numbers(tree: Expression, region: Region) -> bool:
    shapes = {name: own.shape for name, own in region.arrays.items()}
    shapes |= {name: own.shape for name, own in region.recurrences.items()}
    has_array = any(shapes[part.name] or not part.arguments for part in elements_in(tree))
    return not has_array and not any(part.operator in OF_ARRAYS for part in walk(tree))


def _prepared(statement: Expression, region: Region) -> tuple[Expression, Region]:
    """Bare, without conditions on vectors, and with its value in place of each short length that is pinned."""
    domains = {name: tidied(domain) for name, domain in region.domains.items()}
    pinned = {name: d.low for name, d in domains.items() if d.whole and d.low == d.high and d.low <= MOST_WRITTEN_OUT}

    def read(tree: Expression) -> Expression:
        return bare(tree).at(**pinned)

    conditions = tuple(own for own in map(read, region.conditions) if _is_of_numbers(own, region))
    recurrences = {
        name: replace(own, initial=tuple(map(read, own.initial)), rule=read(own.rule))
        for name, own in region.recurrences.items()
    }
    return read(statement), Region(domains, conditions, region.arrays, recurrences)


def _left(goal: Expression, region: Region, atoms: Mapping[Expression, Expression]) -> str:
    totals = {name: atom for name, atom in atoms.items() if name.name in region.domains and atom.operator != "element"}
    meanings = joined("", (said("; {} stands for {}", *pair) for pair in totals.items()))
    return said("{}, for {}{}", goal, str(region), meanings)


def prove_for_every_length(
    statement: Expression, region: Region, hints: Sequence[Hint] = (), *, refutes: bool = True
) -> tuple[Steps | None, str]:
    """The steps of a proof, or None and the goal that is left. Without `refutes`, no sample rules out a goal."""
    whole, goals = on_region(statement, str(region)), Goals(hints, samples=refutes)
    statement, region = _prepared(statement, region)
    trees = [statement, *(tree for own in region.recurrences.values() for tree in (own.rule, *own.initial))]
    if statement.operator not in RELATIONS or not all(_is_of_numbers(tree, region) for tree in trees):
        return None, whole
    if any(array.domain.is_empty for array in region.arrays.values()):
        return None, whole
    with contextlib.suppress(OutOfWorkError):
        facts = Facts(statement, region, goals)
        if steps := _prove(statement, facts, MOST_INDUCTIONS):
            return [*facts.notes, *steps, *(f"This takes {convention}." for convention in goals.conventions)], ""
    return None, _left(*goals.left) if goals.left else whole
