"""Proves a statement on a region, refutes it, or says what is left. All budgets are counted, and none is timed."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

from bandit_bounds.evidence.lemmas.balls import Balls, Exact
from bandit_bounds.evidence.lemmas.refuter import Refuter, ScalarRefuter
from bandit_bounds.evidence.prover.boxes import cover
from bandit_bounds.evidence.prover.context import OutOfWorkError, Workspace, tidied
from bandit_bounds.evidence.prover.formulas import bare, bare_region, is_strict, slack
from bandit_bounds.evidence.prover.hints import Hint
from bandit_bounds.evidence.prover.outcome import Closest, Decision
from bandit_bounds.evidence.prover.ranges import UndefinedError, can_enclose
from bandit_bounds.evidence.prover.sequences import prove_for_every_length
from bandit_bounds.evidence.prover.statements import Prover
from bandit_bounds.evidence.prover.steps import by_boxes, said
from bandit_bounds.evidence.prover.terms import MOST_BITS
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, walk
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import OF_ARRAYS

FIRST_WORK, MOST_WORK = 2_500_000, 10_000_000
"""For the tactics, before the long search for a counterexample and in all, in z3's steps: several seconds."""
FIRST_NODES, MOST_NODES = 20_000, 1_500_000
"""For branch and bound, before the tactics and after them, in operations enclosed: several seconds."""


def _has_long_end(domain: Domain) -> bool:
    return any(part.bit_length() > MOST_BITS for end in domain.ends for part in end.as_integer_ratio())


def is_about_sequences(statement: Expression, region: Region) -> bool:
    operators = {part.operator for tree in (statement, *region.conditions) for part in walk(tree)}
    return bool(region.arrays or region.recurrences or operators & {"product", "largest", "smallest", *OF_ARRAYS})


def decide(statement: Expression, region: Region, hints: Sequence[Hint] = (), *, refutes: bool = True) -> Decision:
    """Whether the statement is defined and true on the whole region: a quick search, a proof, and a long search.

    Without `refutes`, no point is tried, either for a counterexample or to rule out a subgoal.
    """
    statement, region = bare(statement), bare_region(region)
    tidy = replace(region, domains={name: tidied(domain) for name, domain in region.domains.items()})
    if region.laws:
        return _of_draws(statement, tidy, hints, refutes=refutes)
    if is_about_sequences(statement, region):
        refuter = Refuter(statement, tidy)
        decision = _of_sequences(refuter, hints, refutes=refutes)
    else:
        refuter = ScalarRefuter(statement, tidy)
        decision = _of_scalars(refuter, hints, refutes=refutes)
    if not refutes or decision.counterexample is not None or decision.sides:
        return decision
    if pinned := _by_its_sides(refuter):
        return replace(decision, sides=pinned.sides) if decision.is_proved else pinned
    return decision if decision.is_proved else _with_search(decision, refuter)


def refute_quickly(statement: Expression, region: Region) -> Decision:
    """Only the first search that `decide` makes, for a statement about sequences or laws."""
    statement, region = bare(statement), bare_region(region)
    region = replace(region, domains={name: tidied(domain) for name, domain in region.domains.items()})
    if region.laws:
        return search_among_laws(region)(statement, region, is_quick=True)
    refuter = Refuter(statement, region)
    refuter.batches.require_within_limits()
    return _refuted(refuter, point) if (point := refuter.quickly()) else Decision()


def _refuted(refuter: Refuter, point: Exact) -> Decision:
    point, corner = refuter.presented(point)
    sides = refuter.sides(point)
    return Decision(counterexample=point.values, sides=sides, corner=corner, first_indices=point.first_indices)


def _by_its_sides(refuter: Refuter) -> Decision | None:
    """If every variable is pinned, and the sides can be told apart or are the same fraction."""
    statement, region = refuter.statement, refuter.region
    if region.arrays or not all(d.low == d.high and not d.is_empty for d in region.domains.values()):
        return None
    point = Exact.of({name: domain.low for name, domain in region.domains.items()})
    balls = Balls(region, point)
    try:
        truth = balls.judged(statement)
    except UndefinedError:
        return None
    if not truth:
        return None if truth is None else Decision(counterexample=point.values, sides=balls.sides(statement))
    steps = [said("{}, by computing both sides in interval arithmetic.", statement)]
    return Decision(steps, list(balls.conventions), sides=balls.sides(statement))


def _with_search(decision: Decision, refuter: Refuter) -> Decision:
    """What the search can say of a statement that is left open."""
    if (point := refuter.undefined_at) is not None:
        return replace(decision, undefined_at=point.values, first_indices=point.first_indices, left_to_prove="")
    decision = replace(decision, searched=refuter.searched)
    if (point := refuter.closest()) is None:
        return decision
    return replace(decision, closest=Closest(point.values, refuter.sides(point)), first_indices=point.first_indices)


def search_among_laws(region: Region) -> Callable[..., Decision]:
    from bandit_bounds.evidence.draws.classes import refute_over_class
    from bandit_bounds.evidence.draws.refuter import refute_under_laws

    return refute_over_class if any(law.is_a_class for law in region.laws.values()) else refute_under_laws


def _of_draws(statement: Expression, region: Region, hints: Sequence[Hint], *, refutes: bool) -> Decision:
    from bandit_bounds.evidence.prover.tails import prove_tail

    refute = search_among_laws(region)
    if refutes and (found := refute(statement, region, is_quick=True)).is_settled:
        return found
    steps, left = prove_tail(statement, region, hints, refutes=refutes)
    if steps:
        return Decision(steps)
    found = refute(statement, region, is_quick=False) if refutes else Decision()
    return found if found.is_settled else replace(found, left_to_prove=left)


def _of_sequences(refuter: Refuter, hints: Sequence[Hint], *, refutes: bool) -> Decision:
    if refuter.region.arrays or refuter.region.recurrences:
        refuter.batches.require_within_limits()
    if refutes and (pinned := _by_its_sides(refuter)):
        return pinned
    if refutes and (point := refuter.quickly()):
        return _refuted(refuter, point)
    left = ""
    if refuter.undefined_at is None:
        steps, left = prove_for_every_length(refuter.statement, refuter.region, hints, refutes=refutes)
        if steps:
            return Decision(steps)
    if refutes and (point := refuter.in_earnest()):
        return _refuted(refuter, point)
    return Decision(left_to_prove=left)


def _of_scalars(refuter: ScalarRefuter, hints: Sequence[Hint], *, refutes: bool) -> Decision:
    statement, domains, assumptions = refuter.statement, dict(refuter.region.domains), list(refuter.region.conditions)
    if refutes and (point := refuter.quickly()):
        return _refuted(refuter, point)
    is_boxed = all(d.is_bounded and not d.is_empty for d in domains.values())
    is_boxed = is_boxed and statement.operator in ("≤", "<", "≥", ">") and can_enclose(slack(statement))

    def covered(budget: int) -> Decision:
        if not is_boxed:
            return Decision()
        covering = cover(
            -slack(statement), domains, assumptions, is_strict=is_strict(statement), budget=budget, refutes=refutes
        )
        if covering.counterexample is not None:
            return replace(_refuted(refuter, Exact.of(covering.counterexample)), boxes=covering.boxes)
        steps = by_boxes(statement, covering.boxes) if covering.is_proved else []
        return Decision(steps, boxes=covering.boxes, undecided=covering.undecided)

    if (boxed := covered(min(FIRST_NODES, MOST_NODES))).is_proved or boxed.counterexample is not None:
        return boxed
    prover, workspace = Prover(hints), Workspace(MOST_WORK, samples=refutes)
    searched = functools.cache(refuter.in_earnest)

    def stop_if_false() -> None:
        if searched() is not None or refuter.undefined_at is not None:
            raise OutOfWorkError

    # Most lemmas are proved in less time than the long search takes.
    workspace.interlude = (FIRST_WORK, stop_if_false) if refutes else None
    if refuter.undefined_at is None and not any(map(_has_long_end, domains.values())):
        with contextlib.suppress(OutOfWorkError):
            if steps := prover.prove(statement, workspace.region(domains, assumptions)):
                return Decision(steps, list(prover.conventions))
    if refutes and (point := searched()):
        return _refuted(refuter, point)
    if refuter.undefined_at is not None:
        return boxed
    if (boxed := covered(MOST_NODES)).is_proved or boxed.counterexample is not None:
        return boxed
    return replace(boxed, left_to_prove=prover.left_to_prove)
