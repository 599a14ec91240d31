"""Searches families of instances for the one that presses a bound hardest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from bandit_bounds.claims.family import Family
from bandit_bounds.claims.trial import Trial
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.sampler import Floats
from bandit_bounds.core.settings import split_settings
from bandit_bounds.core.verdict import Comparison, Relation, Verdict, judge
from bandit_bounds.evidence.comparing import compare_at_point
from bandit_bounds.evidence.families import asks_for_some_instance, families_of
from bandit_bounds.evidence.simulation import is_mean, sampled_left_side, simulate
from bandit_bounds.formula.expression import unwrapped
from bandit_bounds.formula.instance import stream_key

EXPLORED = 12
"""Instances drawn at random in each family."""
STEPS = (0.3, 0.2, 0.15, 0.1, 0.05)
"""The moves then tried from the best instance of each of the two best families, as shares of each span."""


@dataclass(frozen=True)
class Candidate:
    family: Family
    coordinates: Mapping[str, float]
    settings: Mapping[str, str]
    score: float
    """Measured / bound, less two standard errors, so that luck is not what is chosen."""


def _compare(trial: Trial, family: Family) -> Comparison:
    return simulate(trial) if family.method == "simulation" else compare_at_point(trial)


def _score(rough: Trial, family: Family, is_hardest_wanted: bool) -> float:
    relation = rough.claim.relation
    if (left := sampled_left_side(rough)) and left.nearness and is_mean(unwrapped(rough.statement.left)):
        least, most = left.limits
        is_vacuous = rough.bound() >= most if relation is Relation.AT_MOST else rough.bound() <= least
        return math.nan if is_vacuous else left.nearness(rough.bound(), rough.seed, family.screening_runs)
    found = _compare(rough, family)
    if judge(found, relation) is Verdict.VACUOUS or found.bound == -math.inf:
        return math.nan
    if relation is Relation.AT_LEAST and not is_hardest_wanted:
        high = found.measured.value + 2 * found.measured.stderr
        return found.bound / high if high > 0 else 1e9 if found.bound > high else math.nan
    low = found.measured.value - 2 * found.measured.stderr
    return low / found.bound if found.bound > 0 else 1e9 if low > found.bound else math.nan


def _screen(trial: Trial, family: Family, coordinates: Mapping[str, float]) -> Candidate | InputError | None:
    fixed = trial.case.settings
    coordinates = {name: trial.instance[name] if name in fixed else at for name, at in coordinates.items()}
    if (text := family.point(**coordinates)) is None:
        return None
    settings = split_settings(text.split()) | dict(fixed)
    try:
        rough = replace(trial.typed(settings, runs=family.screening_runs), seed=stream_key(trial.seed, "screening"))
        score = math.nan if rough.unmet_hypothesis() else _score(rough, family, asks_for_some_instance(trial))
    except InputError as error:
        return error
    return None if math.isnan(score) else Candidate(family, coordinates, settings, score)


def screen(trial: Trial, family: Family, coordinates: Mapping[str, float]) -> Candidate | None:
    """A rough look, on seeds that no verdict uses. What the trial's own settings fix stays fixed."""
    return found if isinstance(found := _screen(trial, family, coordinates), Candidate) else None


def hunt(trial: Trial, families: Sequence[Family] | None = None) -> list[Candidate]:
    """Return the best instance of each family, the hardest first. If every instance is refused, say why."""
    rng, families = trial.instance.generator("hunt"), families_of(trial) if families is None else families
    outcomes: dict[tuple[int, float], Candidate | InputError | None] = {}

    def look(family: Family, position: Floats) -> tuple[float, Candidate | None, Floats]:
        shares = zip(family.coordinates.items(), position, strict=True)
        coordinates = {name: span.at(share) for (name, span), share in shares}
        if family.largest:
            arms = trial.instance.get("K", coordinates.get("K", 1))
            coordinates["T"] = max(1, min(coordinates["T"], family.largest // arms))
        outcomes[families.index(family), -position.sum()] = found = _screen(trial, family, coordinates)
        return (found.score, found, position) if isinstance(found, Candidate) else (-math.inf, None, position)

    def best_of(family: Family, positions: Iterable[Floats], *earlier: Any) -> Any:
        return max([*earlier, *trial.map(partial(look, family), positions)], key=itemgetter(0))

    leaders = []
    for family in families:
        # A Latin hypercube, with the smallest instance, where lower-order terms matter most, and the largest.
        cube = np.array([(rng.permutation(EXPLORED) + rng.random(EXPLORED)) / EXPLORED for _ in family.coordinates]).T
        leaders.append(best_of(family, [np.zeros(len(family.coordinates)), np.ones(len(family.coordinates)), *cube]))
    refusals = [outcome for _, outcome in sorted(outcomes.items()) if isinstance(outcome, InputError)]
    if refusals and len(refusals) == len(outcomes):
        raise refusals[0]
    if not any(leader[1] for leader in leaders):
        # Before giving up, try few arms, a long horizon and a large gap, where a bound is least often vacuous.
        leaders = [best_of(f, [np.array([float(name != "K") for name in f.coordinates])]) for f in families]
    leaders = sorted((leader for leader in leaders if leader[1]), key=itemgetter(0), reverse=True)
    for rank in range(min(2, len(leaders))):
        for step in STEPS:
            _, candidate, position = leaders[rank]
            move = step * rng.standard_normal(len(position))
            leaders[rank] = best_of(candidate.family, np.clip([position + move, position - move], 0, 1), leaders[rank])
    return [candidate for _, candidate, _ in sorted(leaders, key=itemgetter(0), reverse=True)]


def hardest_instance(trial: Trial) -> Comparison:
    if not (candidates := hunt(trial)):
        raise InputError("no family of adversaries fits these settings")
    best = candidates[0]
    comparison = _compare(trial.typed(best.settings), best.family)
    note = "The instance is the hardest that a search found, measured again on fresh seeds. Harder ones may exist."
    comparison = replace(comparison, where=best.settings, notes=(note, *comparison.notes))
    return replace(comparison, upper_estimate=True) if asks_for_some_instance(trial) else comparison
