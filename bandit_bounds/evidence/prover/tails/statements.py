"""Solves a statement for its one E or Pr, and hands that to the inequalities that bound it."""

import contextlib
from collections.abc import Sequence
from functools import partial

from bandit_bounds.evidence.prover.context import OutOfWorkError
from bandit_bounds.evidence.prover.formulas import NotShownError, is_strict, slack
from bandit_bounds.evidence.prover.hints import Hint
from bandit_bounds.evidence.prover.sequences.goals import Goals
from bandit_bounds.evidence.prover.steps import NO_POINT, Steps, on_region, said
from bandit_bounds.evidence.prover.tails.draws import Draws
from bandit_bounds.evidence.prover.tails.events import Events, complement
from bandit_bounds.evidence.prover.tails.known import FINAL, Known, first_of
from bandit_bounds.evidence.prover.tails.means import at_most, by_line
from bandit_bounds.evidence.prover.tails.pointwise import by_values
from bandit_bounds.evidence.prover.tails.sums import Laws
from bandit_bounds.formula.expression import RELATIONS, Expression, node
from bandit_bounds.formula.region import Region

MOST_WORK = 20_000_000
"""For the whole proof, in z3's steps: several seconds."""


class _Goals(Goals):
    def __init__(self, hints: Sequence[Hint], *, samples: bool) -> None:
        super().__init__(hints, samples=samples)
        self._shared.budget = MOST_WORK


def _prove(statement: Expression, known: Known, laws: Laws) -> Steps | None:
    if not known.is_random(statement):
        return known.needs(statement, FINAL)
    if statement.operator == "=" or is_strict(statement):
        return None
    way, part, bound = known.solved(slack(statement))
    if part.operator == "log" and part.argument.operator == "mean" and part.argument.argument.operator == "exp":
        # Only from above, where the mean is then known to be finite.
        return at_most(part.argument.argument, node("exp", bound), known, laws) if way < 0 else None
    if part.operator == "mean":
        return (
            at_most(part.argument, bound, known, laws) if way < 0 else by_line(part.argument, "≥", bound, known, laws)
        )
    if part.operator != "chance":
        return None
    events, event, steps = Events(laws), part.argument, []
    if way > 0:
        event, bound, steps = complement(event), known.simple(1 - bound), ["Pass to the complement of the event."]
    elif not known.is_random(statement.right) and statement.left == part:
        bound = statement.right  # As it is written, since its terms may be the shares of a union.
    events.require_defined(event, known)
    own = events.bounded(event, bound, known)
    return own and steps + own


def _by_moments(statement: Expression, known: Known, draws: Draws) -> Steps | None:
    evaluated = draws.evaluated(statement)
    steps = _prove(evaluated, known, draws.all)
    return steps and [said("By the linearity of E, it says that {}.", evaluated)] * (evaluated != statement) + steps


def prove_tail(
    statement: Expression, region: Region, hints: Sequence[Hint] = (), *, refutes: bool = True
) -> tuple[Steps | None, str]:
    """The steps of a proof, or None and the goal that is left. Without `refutes`, no sample rules out a goal."""
    whole, goals = on_region(statement, str(region)), _Goals(hints, samples=refutes)
    has_vectors = any(array.shape or array.domain.is_empty for array in region.arrays.values())
    if statement.operator not in RELATIONS or has_vectors or region.recurrences:
        return None, whole
    with contextlib.suppress(OutOfWorkError, NotShownError):
        known = Known(statement, region, goals)
        draws = Draws(statement, known)
        if goals.context(known.region).is_empty:
            return [NO_POINT], ""
        ways = [partial(_by_moments, statement, known, draws), partial(by_values, statement, known, draws.all)]
        if steps := first_of(ways):
            return [*known.notes, *steps, *(f"This takes {own}." for own in goals.conventions)], ""
    return None, whole
