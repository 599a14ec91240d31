"""Looks for the worst law where a lemma covers a class of laws. It can refute, and never proves."""

import math
from dataclasses import replace

import numpy as np

from bandit_bounds.evidence.draws.classes.problem import Problem, Trial
from bandit_bounds.evidence.draws.classes.search import ClassSearch
from bandit_bounds.evidence.draws.refuter import refute_under_laws
from bandit_bounds.evidence.lemmas.balls import Exact
from bandit_bounds.evidence.lemmas.batches import names_in
from bandit_bounds.evidence.lemmas.corners import away_from_corners
from bandit_bounds.evidence.prover.context import tidied
from bandit_bounds.evidence.prover.outcome import Closest, Decision
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, as_expression, fresh, node, symbol
from bandit_bounds.formula.laws import Distribution
from bandit_bounds.formula.region import Region


def _cut_off(statement: Expression, horizon: str) -> Expression:
    """An upper bound on the chance of "for some t", with no last t, fails if it fails up to some time."""
    if statement.operator not in ("≤", "<", "≥", ">"):
        return statement
    sides, smaller = list(statement.operands), int(statement.operator in "≥>")
    event = sides[smaller].argument if sides[smaller].operator == "chance" else statement
    if event.operator == "some" and event.ends[1] == as_expression(math.inf):
        sides[smaller] = node("chance", node("some", *event.operands[:3], symbol(horizon)))
    return node(statement.operator, *sides)


def _under_normal_laws(statement: Expression, region: Region, *, is_quick: bool) -> Decision | None:
    """Normal(0, σ²) is σ-subgaussian."""
    classes = {name: law for name, law in region.laws.items() if law.is_a_class}
    if any(law.family != "subgaussian" or law.conditions for law in classes.values()):
        return None
    arrays = dict(region.arrays)
    for name, law in classes.items():
        arrays[name] = replace(arrays[name], law=Distribution("Normal", (as_expression(0), law.parameters[0] ** 2)))
    decision = refute_under_laws(statement, replace(region, arrays=arrays), is_quick=is_quick)
    if decision.counterexample is None:
        return None
    lines = [
        f"Each draw of {name} is normal, with mean 0 and the largest variance that its class allows."
        for name in classes
    ]
    return replace(decision, law=[*lines, *decision.law])


def _presented(statement: Expression, region: Region, trial: Trial, horizon: str) -> tuple[Trial, str | None]:
    """Away from the corners if it can be, and in round numbers."""
    trials = [trial]

    def search(part: Region, is_earnest: bool) -> Exact | None:
        other = ClassSearch(Problem(statement, replace(part, domains={**region.domains, **part.domains})))
        found = other.counterexample(is_quick=True) or (other.counterexample(is_quick=False) if is_earnest else None)
        trials.extend([found] if found else [])
        return found.point if found else None

    point, kept, corner = away_from_corners(region.without(horizon), trial.point, search)
    problem = Problem(statement, replace(kept, domains={**region.domains, **kept.domains}))
    return ClassSearch(problem).shrunk(next(each for each in trials if each.point is point)), corner


def refute_over_class(statement: Expression, region: Region, *, is_quick: bool) -> Decision:
    """A certified counterexample with its law, or else where the search came closest."""
    horizon = fresh("horizon", region.domains)
    finite, domains = _cut_off(statement, horizon), {name: tidied(d) for name, d in region.domains.items()}
    searched = replace(region, domains=domains | ({} if finite == statement else {horizon: Domain(1, whole=True)}))
    search, trial, corner = ClassSearch(Problem(finite, searched)), None, None
    if search.problem.is_searchable and not searched.has_empty_range:
        with np.errstate(all="ignore"):
            trial = search.counterexample(is_quick=is_quick)
            if trial and names_in(statement):
                trial, corner = _presented(finite, searched, trial, horizon)
    if not trial and (normal := _under_normal_laws(statement, region, is_quick=is_quick)):
        return normal
    if (trial := trial or (None if is_quick else search.closest())) is None:
        return Decision(searched=search.searched)
    point = trial.point.values
    lines = [line for name, law in trial.laws.items() for line in law.lines(name, region.arrays[name].n_indices)]
    if (last := point.pop(horizon, None)) is not None:
        lines.append(f"The chance is that of the event by time {last}, and the whole chance is at least that.")
    decision = Decision(law=lines, first_indices=trial.point.first_indices)
    if trial.fails:
        return replace(decision, counterexample=point, sides=trial.sides, corner=corner)
    return replace(decision, closest=Closest(point, trial.sides), searched=search.searched)
