"""Hands goals to the scalar prover, each with a budget of its own."""

import contextlib
from collections.abc import Mapping, Sequence

from bandit_bounds.evidence.prover.context import SAMPLES, Context, OutOfWorkError, Workspace
from bandit_bounds.evidence.prover.formulas import NotShownError
from bandit_bounds.evidence.prover.hints import Hint
from bandit_bounds.evidence.prover.statements import Prover
from bandit_bounds.evidence.prover.steps import Steps
from bandit_bounds.formula.expression import RELATIONS, Expression, symbols_in
from bandit_bounds.formula.region import Region

QUICK, THOROUGH = 300_000, 3_000_000
"""For a sign or a side fact, and for the goal that a reduction ends in, in z3's steps."""
MOST_WORK = 30_000_000
COST_OF_GOAL, COST_OF_QUESTION = 3_000, 300


class _Metered(Workspace):
    @property
    def used(self) -> int:
        return self._spent + self.solver.work


def _about(names: set[str], region: Region) -> Region:
    """What is known of these variables alone. Leaving a condition out keeps a proof a proof."""
    domains = {name: domain for name, domain in region.domains.items() if name in names}
    return Region(domains, tuple(condition for condition in region.conditions if symbols_in(condition) <= names))


def _connected(names: set[str], region: Region) -> set[str]:
    reached = names.union(*(own for own in map(symbols_in, region.conditions) if own & names))
    return names if reached == names else _connected(reached, region)


class Goals:
    def __init__(self, hints: Sequence[Hint], *, samples: bool) -> None:
        self.hints, self.samples = hints, samples
        self.conventions: dict[str, None] = {}
        self.left: tuple[Expression, Region, Mapping[Expression, Expression]] | None = None
        """The first goal that ended a reduction, held at the samples and was not proved, and what its names mean."""
        self._shared = Workspace(MOST_WORK, samples=False)
        self._tried: dict[tuple[Expression, tuple[object, ...], int], tuple[Steps | None, bool]] = {}

    def context(self, region: Region) -> Context:
        """For normal forms. It raises OutOfWorkError once the budget of the whole proof is spent."""
        self._shared.spend(COST_OF_QUESTION)
        return self._shared.region(region.domains, region.conditions)

    def implies(self, condition: Expression, region: Region) -> bool:
        """For a condition on indices."""
        whole = _about({name for name, domain in region.domains.items() if domain.whole}, region)
        names = _connected(symbols_in(condition), whole)
        return self.context(_about(names, region)).implies(condition)

    def simplified(self, tree: Expression, region: Region) -> Expression:
        """Raises NotShownError unless it is defined on all of the region."""
        context = self.context(_about(_connected(symbols_in(tree), region), region))
        return context.atoms.written(context.term(context.reading().finite(tree)))

    def factored(self, tree: Expression, region: Region) -> Expression:
        context = self.context(region)
        return context.atoms.factored(context.term(tree))

    def prove(
        self, goal: Expression, region: Region, budget: int, atoms: Mapping[Expression, Expression]
    ) -> Steps | None:
        """First with the conditions on its own variables alone, since each further variable slows the prover."""
        pinned = {name: own.low for name, own in region.domains.items() if own.low == own.high}
        goal, region = goal.at(**pinned), Region(region.domains, tuple(own.at(**pinned) for own in region.conditions))
        names = symbols_in(goal)
        for part in (_about(names, region), _about(_connected(names, region), region)):
            if (key := (goal, (*part.domains.items(), *part.conditions), budget)) not in self._tried:
                self._tried[key] = self._attempt(goal, part, budget)
            steps, is_likely = self._tried[key]
            if steps:
                return steps
        if is_likely and budget == THOROUGH and not self.left:
            self.left = goal, part, atoms
        return None

    def _attempt(self, goal: Expression, region: Region, budget: int) -> tuple[Steps | None, bool]:
        workspace, prover, steps = _Metered(budget, samples=self.samples), Prover(self.hints), None
        is_likely = False
        with contextlib.suppress(OutOfWorkError, NotShownError):
            context = workspace.region(region.domains, region.conditions)
            is_false = goal.operator in RELATIONS and context.is_seen_to_fail(goal)
            is_likely = not is_false and len(context.samples) == SAMPLES
            steps = None if is_false else prover.prove(goal, context)
        if steps:
            self.conventions |= prover.conventions
        self._shared.spend(COST_OF_GOAL + workspace.used)
        return steps, is_likely
