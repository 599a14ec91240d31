"""Does the target keep the theorem's bound? Runs go where they are most likely to show that it does not.

The runs so far decide which come next, as a confidence sequence allows. The clock decides nothing.
"""

import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bandit_bounds.bandits.environments import Environment
from bandit_bounds.bandits.play import run_generator
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.result import Result
from bandit_bounds.claims.trial import Trial, prepare
from bandit_bounds.core.sampler import Floats, Sampler, checkpoints_to
from bandit_bounds.core.settings import split_settings
from bandit_bounds.core.verdict import ERROR_PROBABILITY, Comparison, Evidence, Verdict
from bandit_bounds.evidence.comparing import with_bounds
from bandit_bounds.evidence.sampling import Sample
from bandit_bounds.formula.instance import stream_key
from bandit_bounds.running.catalogue import catalogue
from bandit_bounds.running.execute import blank_result, compared_result
from bandit_bounds.tables.rows import number
from bandit_bounds.verifying.assignment import SWEEP, Assignment
from bandit_bounds.verifying.probing import Traits
from bandit_bounds.verifying.recording import LONGEST_SHOWN, Pulse, Watched
from bandit_bounds.verifying.records import Finding, Kind
from bandit_bounds.verifying.standards import BOUNDS

HORIZONS = [int(step * 10**power) for power in (2, 3, 4) for step in (1, 1.5, 2, 3, 5, 7)]
SHARE_OF_WORST = 0.55
"""The first horizon is the shortest at which the bound is under this share of the worst regret: cheapest to decide."""
SUSPICIOUS = 0.5
CLEARLY_OVER = 1.5
LONGER = 8
"""A broken policy's regret grows like T and a bound like √T, so a suspicious instance is tried this much longer."""
ALLOWANCE, LEAST_ALLOWANCE = 5, 50_000
"""Settling that a bound holds gets so many times `--rounds`. A likely violation is followed whatever it takes."""
LOG_ODDS = math.log(32 / ERROR_PROBABILITY)


def play_run(
    assignment: Assignment, name: str, environment: Environment, horizon: int, run: int, pulse: Pulse
) -> Floats | Finding:
    """Return the run's regrets, or how it failed."""
    key = stream_key(assignment.seed, f"bound {name} {horizon}")
    rng = run_generator(key, run)
    player = Watched(assignment.target(name), environment.n_arms, key, run, pulse, keep=LONGEST_SHOWN)
    return player.play(environment.draw(rng), checkpoints_to(horizon), rng)


@dataclass
class BoundCheck:
    """One instance at one horizon, and the runs made there."""

    assignment: Assignment
    name: str
    horizon: int
    regrets: list[Floats] = field(default_factory=list)
    failure: Finding | None = None
    result: Result | None = None
    has_fixed_horizon: bool = False
    is_lengthened: bool = False
    """Whether it repeats a suspicious check at a longer horizon. Only one is ever lengthened."""

    @cached_property
    def trial(self) -> Trial | None:
        assignment = self.assignment
        if assignment.policy not in BOUNDS:
            return None
        claim_id, variant = BOUNDS[assignment.policy]
        numbers = {name: str(value) for name, value in assignment.numbers(assignment.first_instance).items()}
        if any(number(text) is None for text in assignment.policy_settings.values()):
            return None
        settings = (
            split_settings(shlex.split(self.name)) | assignment.policy_settings | numbers | {"T": str(self.horizon)}
        )
        claim = catalogue().claim(claim_id)
        if not set(settings) <= claim.variables.keys():
            return None
        trial = prepare(claim, Case(settings, variant, claim=claim.id), assignment.seed)
        return None if trial.unmet_hypothesis() else trial

    @cached_property
    def environment(self) -> Environment:
        assert self.trial
        return self.trial.instance["environment"]

    @cached_property
    def bound(self) -> float:
        return float(self.trial.bound()) if self.trial else math.inf

    @property
    def replay(self) -> str:
        words = [*shlex.split(self.name), f"T={self.horizon}"]
        return self.assignment.replay(*([] if self.name.startswith("prior=") else words))

    @property
    def ratio(self) -> float:
        return (self.result.tightness or 0.0) if self.result else 0.0

    @property
    def is_open(self) -> bool:
        return not self.failure and not (self.result and self.result.verdict is not Verdict.INCONCLUSIVE)

    @property
    def is_violated(self) -> bool:
        return self.result is not None and self.result.verdict is Verdict.VIOLATED

    def _placed(self, finding: Finding) -> Finding:
        return replace(finding, instance=f"{self.name} T={self.horizon}", replay=self.replay)

    def rounds_to_decide(self) -> float:
        """A guess, from the growth rate of the best bet on the runs so far."""
        low, high = self.environment.regret_range(self.horizon)
        finals = np.array([regret[-1] for regret in self.regrets])
        finals = finals[:, finals.mean(axis=0).argmax()]
        edge = low if finals.mean() > self.bound else high
        returns = (finals - edge) / (self.bound - edge) - 1
        growth = max(np.log1p(stake * returns).mean() for stake in (0.9, 0.5, 0.25, 0.1))
        return self.horizon * max(1, LOG_ODDS / max(growth, 1e-9) - len(self.regrets))

    def add(self, outcome: Floats | Finding) -> None:
        if isinstance(outcome, Finding):
            self.failure = self.failure or self._placed(outcome)
        elif self.is_open and self.trial:
            self.regrets.append(outcome)
            self.result = self._judge(self.trial)

    def _judge(self, trial: Trial) -> Result:
        low, high = self.environment.regret_range(self.horizon)
        stored = np.array(self.regrets)
        sampler = Sampler(
            draw=lambda _, first, n: stored[first : first + n],
            label="",
            seconds_per_run=0,
            low=low,
            high=high,
            checkpoints=checkpoints_to(self.horizon),
        )
        sample = Sample(sampler, trial.seed)
        sample.extend_to(len(stored))
        *earlier, last = sample.curve()
        comparison = Comparison(
            sample.estimate(Evidence.FINITE_SAMPLE),
            self.bound,
            Evidence.FINITE_SAMPLE,  # At any horizon, since a normal interval is blind to rare disasters.
            trivial_bound=self.environment.worst_regret(self.horizon),
            runs=sample.runs,
            error_probability=ERROR_PROBABILITY,
            # The target may be tuned to the horizon, and then no earlier bound speaks of it.
            curve=(*earlier, *with_bounds(trial, (last,), {}, "simulation")),
        )
        # A witness would replay our own policy, not the target.
        return replace(compared_result(trial, comparison), replay=self.replay, witness=None)

    def conclusion(self) -> Result:
        assert self.trial
        result, failure = self.result, self.failure
        if failure and not self.is_violated:
            verdict, note = Verdict.ERROR, f"With seed {self.trial.seed}, in round {failure.round}: {failure.summary}."
        elif not result:
            verdict, note = Verdict.INCONCLUSIVE, "It was not reached."
        elif result.verdict is Verdict.INCONCLUSIVE:
            more = float(f"{self.rounds_to_decide():.2g}")
            note = f"About {more:,.0f} more rounds would decide it." if more < 1e10 else "It is too close to decide."
            return replace(result, notes=(*result.notes, note))
        else:
            return result
        blank = blank_result(self.trial.claim, self.trial.case, self.trial.seed, verdict, note)
        return replace(blank, replay=self.replay)

    def findings(self) -> Iterator[Finding]:
        if self.failure:
            yield self.failure
        if (result := self.result) and result.measured and self.is_violated:
            summary = (
                f"it breaks {result.claim}: its regret is {result.measured.value:.4g}, and at least "
                f"{result.measured.low:.4g} on {result.evidence} evidence, against a bound of {self.bound:.4g}"
            )
            yield self._placed(Finding(kind=Kind.BOUND, summary=summary))


def _first_check(assignment: Assignment, name: str, takes_horizon: bool) -> BoundCheck:
    """A target or a policy that is tuned to the horizon is played to that horizon alone."""
    if assignment.given_horizon or takes_horizon or assignment.policy == "moss":
        return BoundCheck(assignment, name, assignment.horizon, has_fixed_horizon=True)
    checks = [BoundCheck(assignment, name, horizon) for horizon in HORIZONS]
    telling = (a for a in checks if a.trial and a.bound <= SHARE_OF_WORST * a.environment.worst_regret(a.horizon))
    return next(telling, BoundCheck(assignment, name, 5000))


def first_checks(assignment: Assignment, traits: Traits) -> list[BoundCheck]:
    groups = assignment.sweep(traits.gives_probabilities, assignment.general_standard.is_adversarial)[: len(SWEEP)]
    names = [name for group in groups for name in group]
    if assignment.policy == "thompson" and not assignment.own_instance:  # Its only finite bound here is Bayesian.
        names = [f"prior=uniform K={assignment.arms(group[0], 1).n_arms}" for group in groups]
    checks = (_first_check(assignment, name, traits.takes_horizon) for name in names)
    return [check for check in checks if check.trial]


def next_runs(checks: list[BoundCheck], allowance: float) -> list[BoundCheck]:
    """An entry for each run. Look everywhere once; then chase a likely violation; then settle the cheapest."""
    if any(check.is_violated for check in checks):
        return []
    waiting = [check for check in checks if check.is_open]
    if unseen := [check for check in waiting if not check.regrets]:
        return unseen
    if lucky := [check for check in waiting if check.ratio > SUSPICIOUS and len(check.regrets) < 2]:
        return lucky
    suspicious = [
        check for check in checks if check.ratio > SUSPICIOUS and not check.has_fixed_horizon and len(check.regrets) > 1
    ]
    is_busy = any(check.ratio > CLEARLY_OVER for check in waiting) or any(check.is_lengthened for check in checks)
    if suspicious and not is_busy:
        first = max(suspicious, key=lambda check: check.ratio)
        checks.append(BoundCheck(first.assignment, first.name, LONGER * first.horizon, is_lengthened=True))
        return checks[-1:]
    left = allowance - sum(len(check.regrets) * check.horizon for check in checks)
    worth = [check for check in waiting if check.ratio > 1] or [a for a in waiting if a.rounds_to_decide() <= left]
    cheapest = min(worth, key=BoundCheck.rounds_to_decide, default=None)
    return [cheapest] * int(np.clip(20_000 // cheapest.horizon, 2, 8)) if cheapest else []
