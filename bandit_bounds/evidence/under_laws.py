"""The methods for a statement about random variables, such as a tail inequality. The typed numbers are pinned."""

from dataclasses import replace

from bandit_bounds.claims.claim import Argument
from bandit_bounds.claims.trial import Trial, UnmeasuredError
from bandit_bounds.core.errors import InputError, MissingParameterError
from bandit_bounds.core.verdict import Comparison, Evidence
from bandit_bounds.evidence.capped import CapReachedError, Stopped, capped, decide_capped
from bandit_bounds.evidence.proofs import concluded
from bandit_bounds.evidence.prover.decision import search_among_laws
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.evidence.prover.outcome import Decision
from bandit_bounds.evidence.sweep import NoPointError
from bandit_bounds.evidence.typed_point import has_typed_array, pinned_region
from bandit_bounds.evidence.whole import failure_in, figures, proof_notes
from bandit_bounds.formula.expression import Expression, node
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region


def _free_numbers(region: Region) -> list[str]:
    return [name for name, domain in region.domains.items() if domain.low != domain.high]


def _searched(statement: Expression, region: Region) -> Decision:
    """With no proof, so that it also tests the classical inequalities that the prover trusts."""
    refute = search_among_laws(region)
    try:
        found = capped(refute, bare(statement), bare_region(region), is_quick=True)
        return found if found.is_settled else capped(refute, bare(statement), bare_region(region), is_quick=False)
    except CapReachedError as error:
        return Stopped(note=str(error))


def _figures_of(decision: Decision, region: Region) -> Comparison | None:
    if decision.sides:
        point = {name: domain.low for name, domain in region.domains.items()}
        return figures(point, tuple(decision.sides), Evidence.SAMPLED, *decision.law, *decision.remarks)
    if decision.closest is None:
        return None
    note = "The figures are those at the tightest point that a search found."
    return figures(
        decision.closest.point, tuple(decision.closest.sides), Evidence.SAMPLED, note, *decision.law, *decision.remarks
    )


def _require_a_point(region: Region) -> None:
    """Anything can be proved of an empty region. A counterexample to 1 ≤ 0 is a point of it, with a law."""
    if decide_capped(node("≤", 1, 0), region).counterexample is None:
        raise NoPointError


def _graded(comparison: Comparison, decision: Decision) -> Comparison:
    if not decision.sampled:
        return comparison
    return replace(comparison, evidence=Evidence.FINITE_SAMPLE, notes=(*comparison.notes, decision.sampled), proof=())


def decided_under_laws(way: str, trial: Trial) -> Comparison:
    """What is neither proved nor refuted is inconclusive, or by the way "search" holds on sampled evidence."""
    if has_typed_array(trial):
        raise InputError("in a statement about random variables only numbers can be given, and no sequence")
    claim, region = trial.claim, pinned_region(trial)
    if (free := _free_numbers(region)) and way == "exact":
        raise MissingParameterError(f"missing {free[0]}=…; give a whole point, or leave out --exact for a proof")
    hints = (claim.argument or Argument()).hints
    decision = _searched(trial.statement, region) if way == "search" else decide_capped(trial.statement, region, hints)
    if failure := failure_in(decision, claim.relation):
        return _graded(failure, decision)
    if decision.is_proved:
        notes, proof = proof_notes(decision, region), {"proof": tuple(decision.steps)}
    else:
        left = f"Left to prove: {decision.left_to_prove or to_text(trial.statement)}."
        notes, proof = (
            [decision.note if isinstance(decision, Stopped) else left, *filter(None, [decision.searched])],
            {},
        )
    if (there := _figures_of(decision, region)) is None:
        if decision.is_proved:
            _require_a_point(region)
        raise UnmeasuredError(notes, tuple(decision.steps))
    if way == "search" and (free or any(law.is_a_class for law in region.laws.values())) and not decision.is_proved:
        return replace(there, excess=(0.0, 0.0), notes=(*there.notes, *filter(None, [decision.searched])))
    if claim.trivial is not None and not free:
        there = replace(there, trivial_bound=float(trial.value(trial.changed(claim.trivial))))
    return _graded(concluded(there, claim.relation, notes, **proof)[0], decision)
