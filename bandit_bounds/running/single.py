"""`check` and `simulate`: one instance of the user's choosing."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bandit_bounds.claims.case import Role
from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.result import Result
from bandit_bounds.core.errors import InputError, MissingParameterError
from bandit_bounds.core.settings import gather_settings, setting_text
from bandit_bounds.core.shell import command_line
from bandit_bounds.core.shown import Shown
from bandit_bounds.core.verdict import CurvePoint, Estimate, Evidence
from bandit_bounds.evidence.methods import EVERY_POLICY, method_of, methods_of
from bandit_bounds.evidence.sampling import Sample, affordable_runs
from bandit_bounds.formula.instance import Instance
from bandit_bounds.reading.orders import require_named_constants
from bandit_bounds.reading.plays import play_of
from bandit_bounds.running.catalogue import ClaimFiles, find_claim
from bandit_bounds.running.cores import threads
from bandit_bounds.running.execute import execute

DEFAULT_SEED = 1
SIMULATION_SECONDS = 20
SIMULATION_RUNS = 4096


@dataclass(frozen=True)
class Simulation(Shown):
    policy: str
    regret: Estimate
    runs: int
    evidence: Evidence
    seed: int
    curve: tuple[CurvePoint, ...]
    notes: list[str]


def _refuse_runs_with_exact(runs: int | None, exact: bool) -> None:
    if exact and runs is not None:
        raise InputError("--runs and --exact exclude each other")


def _example(claim: Claim, method: str | None) -> str:
    """A whole set of settings, so that the missing ones need not be found one refusal at a time."""
    for case in claim.cases:
        if case.role is Role.CHECK and case.settings and method_of(claim, case.method) is method_of(claim, method):
            return f"; for example: {command_line(f'{name}={text}' for name, text in case.settings.items())}"
    return ""


def check(
    claim_id: str | Claim,
    /,
    *words: str,
    where: str | Iterable[str] = (),
    variant: str | None = None,
    bound: str | None = None,
    method: str | None = None,
    runs: int | None = None,
    exact: bool = False,
    asymptotic: bool = False,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    claims: ClaimFiles = (),
    **values: Any,
) -> Result:
    """Test a claim, or a typed statement about `policy=`, on one instance.

    Sampling stops when the verdict is clear, or after exactly `runs` runs.
    A vacuous bound that would be costly to simulate has no `measured`, unless `runs` asks for it.

    >>> check("bayes-ts.bound", K=3, T=2, variant="printed", exact=True).verdict.value
    'violated'
    """
    _refuse_runs_with_exact(runs, exact or method == "exact")
    settings = gather_settings(words, values)
    known, claim = find_claim(claim_id, claims, settings, where)
    if method != EVERY_POLICY:
        require_named_constants(claim)
    if exact and method not in (None, "exact"):
        raise InputError("--method and --exact exclude each other")
    if exact:
        method = "exact"
    elif runs is not None and method is None and any(other.name == "simulation" for other in methods_of(claim)[1:]):
        method = "simulation"
    case = known.new_case(
        claim, settings, variant=variant, method=method, runs=runs, formula=bound, asymptotic=asymptotic
    )
    is_listed = any((listed.settings, listed.formula) == (case.settings, bound) for listed in claim.cases)
    try:
        with threads(jobs) as mapper:
            return execute(claim, case, seed, mapper, verdict_only=runs is None and not is_listed)
    except MissingParameterError as error:
        raise MissingParameterError(f"{error}{_example(claim, method)}") from None


def simulate(
    policy: str | type,
    /,
    *words: str,
    runs: int | None = None,
    exact: bool = False,
    asymptotic: bool = False,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    **values: Any,
) -> Simulation:
    """Estimate a policy's pseudo-regret, or its Bayesian regret under a prior."""
    _refuse_runs_with_exact(runs, exact)
    policy, settings = setting_text(policy), gather_settings(words, values)
    run, variables = play_of(policy, settings)
    instance = Instance(variables.values(), settings)
    played, environment, horizon = instance.scope()(run.policy), instance["environment"], instance["T"]
    notes = instance.readings
    if exact:
        regrets = played.exact_regret(environment, horizon)
        curve = tuple(CurvePoint(t, at.value, at.low, at.high) for t, at in regrets.items())
        return Simulation(policy, regrets[max(regrets)], 0, Evidence.EXACT, seed, curve, notes)
    sampler = played.sampler(environment, horizon)
    with threads(jobs) as mapper:
        sample = Sample(sampler, seed, mapper, asymptotic=asymptotic)
        sample.extend_to(affordable_runs(sampler, SIMULATION_SECONDS, SIMULATION_RUNS) if runs is None else runs)
    doubts = sample.doubts() if sample.evidence is Evidence.ASYMPTOTIC else ()
    return Simulation(
        policy, sample.estimate(), sample.runs, sample.evidence, seed, sample.curve(), [*notes, *doubts, *sampler.notes]
    )
