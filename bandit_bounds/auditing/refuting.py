"""From below: look for an instance that breaks the bound, confirm it on fresh seeds, and shrink it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from bandit_bounds.claims.case import Role
from bandit_bounds.claims.family import SIZES
from bandit_bounds.claims.result import Result
from bandit_bounds.claims.trial import Trial
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.verdict import Verdict
from bandit_bounds.evidence import minimax
from bandit_bounds.evidence.families import asks_for_some_instance, families_of
from bandit_bounds.evidence.hunting import Candidate, hunt, screen
from bandit_bounds.evidence.methods import method_of, methods_of
from bandit_bounds.running.execute import execute

CONFIRMING_RUNS = 4096
"""For an instance of the largest size searched. A smaller one gets more, at the same cost."""
MOST_SHRINKS = 40


@dataclass(frozen=True)
class Attack:
    hardest: Result | None
    """`violated` if the bound was refuted."""
    instances: str


def _confirm(trial: Trial, settings: Mapping[str, str], method: str | None, budget: int | None) -> Result | None:
    case = replace(
        trial.case,
        settings=settings,
        method=None if method == method_of(trial.claim, None).name else method,
        budget=budget,
    )
    try:
        return execute(trial.claim, case, trial.seed, trial.map)
    except InputError:  # A typed bound may be undefined on an instance.
        return None


def _confirm_candidate(trial: Trial, candidate: Candidate) -> Result | None:
    size = candidate.coordinates.get("K", 1) * candidate.coordinates.get("T", 1)
    work = 2e8 * min(1, (candidate.family.largest or math.inf) / 400_000)
    budget = int(min(2**17, max(CONFIRMING_RUNS, work / size)))
    return _confirm(trial, candidate.settings, candidate.family.method, budget)


def _is_refutation(result: Result | None) -> bool:
    return result is not None and result.verdict is Verdict.VIOLATED


def _as_an_example(hardest: Result | None) -> Result | None:
    """Of a lower bound, which no single instance can break."""
    if hardest is None:
        return None
    verdict = Verdict.INCONCLUSIVE if _is_refutation(hardest) else hardest.verdict
    return replace(hardest, verdict=verdict, witness=None)


def _smaller(candidate: Candidate, fixed: Mapping[str, str]) -> Iterator[dict[str, float]]:
    for name in SIZES:
        if name in candidate.coordinates and name not in fixed:
            now, least = candidate.coordinates[name], int(candidate.family.coordinates[name].low)
            values = dict.fromkeys(max(least, int(now * share)) for share in (0, 0.1, 0.5, 0.75))
            yield from ({**candidate.coordinates, name: value} for value in values if value < now)


def _shrunk(trial: Trial, candidate: Candidate) -> list[Candidate]:
    """Ever smaller instances that still look clearly violated."""
    chain, clear = [candidate], min(candidate.score, 1.1)
    for _ in range(MOST_SHRINKS):
        tried = (
            screen(trial, candidate.family, coordinates) for coordinates in _smaller(chain[-1], trial.case.settings)
        )
        if not (smaller := next((other for other in tried if other and other.score >= clear), None)):
            break
        chain.append(smaller)
    return chain


def _size(result: Result) -> float:
    return float(result.settings.get("T", 1)) * float(result.settings.get("K", 1))


def _moved(trial: Trial, hardest: Sequence[Candidate], sizes: Mapping[str, float]) -> Iterator[Candidate]:
    """The hardest instance of each family, and then a typical one, at other sizes."""
    starts = [(candidate.family, candidate.coordinates) for candidate in hardest]
    for family in trial.claim.families:
        starts.append((family, {name: span.at(0.5) for name, span in family.coordinates.items()} | {**family.typical}))
    for family, coordinates in starts:
        fits = all(x in family.coordinates[name] or (name == "T" and family.largest) for name, x in sizes.items())
        if fits and (candidate := screen(trial, family, {**coordinates, **sizes})):
            yield candidate


def _by_minimax(trial: Trial) -> Iterator[Result | None]:
    if any(method.kind == "minimax" for method in methods_of(trial.claim)):
        for settings in islice(minimax.instances_that_break(trial), 1):
            yield _confirm(trial, settings, "minimax", None)


def attack(trial: Trial, suspect: Mapping[str, float] | None = None) -> Attack:
    """`suspect` gives sizes at which the bound is known to be low."""
    claim, results = trial.claim, []
    known = [
        case for case in claim.cases if case.role is Role.ERRATUM or (case.role is Role.CHECK and not claim.families)
    ]
    for case in known:
        if not case.nightly and (case.role is Role.CHECK or case.variant == trial.variant_name):
            results.append(_confirm(trial, {**case.settings, **trial.case.settings}, case.method, case.budget or 2**15))
            if _is_refutation(results[-1]) and not claim.families:
                break
    families = families_of(trial)
    candidates = hunt(trial, families)
    searched = (
        f"{len(families)} {'families' if families[1:] else 'family'} of instances"
        if families
        else "the claim's own cases"
    )
    if asks_for_some_instance(trial) and not any(map(_is_refutation, results)):
        return Attack(_as_an_example(_confirm_candidate(trial, candidates[0]) if candidates else None), searched)
    if suspect and not any(candidate.score > 1 for candidate in candidates):
        candidates = next(([moved] for moved in _moved(trial, candidates, suspect) if moved.score > 1), candidates)
    for candidate in [candidate for candidate in candidates if candidate.score > 1][:2] or candidates[:1]:
        chain = _shrunk(trial, candidate) if candidate.score > 1 else [candidate]
        # The smallest looked violated on the screening seeds only, so fall back toward the first if it is not.
        for index in dict.fromkeys((len(chain) - 1, len(chain) // 2, 0)):
            results.append(_confirm_candidate(trial, chain[index]))
            if _is_refutation(results[-1]):
                break
    if not any(map(_is_refutation, results)):
        results += filter(_is_refutation, _by_minimax(trial))
    measured = [result for result in results if result and result.measured and result.bound != -math.inf]
    sign = -1 if claim.relation == "≥" else 1
    hardest = max(measured, key=lambda result: sign * (result.tightness or 0), default=None)
    refutations = [result for result in measured if _is_refutation(result)]
    return Attack(min(refutations, key=_size, default=hardest), searched)
