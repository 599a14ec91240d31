"""Leads a weights policy and its faulty copies through a history, with state as [copy, run, arm].

Such a policy divides by its own probabilities, so a solver's small error can grow. Where the target reports its
probabilities they are the divisors, which stops that. What uncertainty is left is measured by four more copies of the
policy, each with a biased solver, and a run is followed only while they agree.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.weights import Tuning, Weights
from bandit_bounds.core.sampler import Floats
from bandit_bounds.verifying.recording import History
from bandit_bounds.verifying.standards import faults
from bandit_bounds.verifying.standards.base import ARRIVALS, TOLERANCE, Followed, Reading, Standard
from bandit_bounds.verifying.standards.faults import Suspect

SOLVER_ERROR = 5e-5
MOST_SLACK = 0.02
COPIES = 5
"""The paper's policy and its four biased copies. The suspects come after."""

PAPERS_WEIGHT, WEIGHT_ONE, UNIFORM_WEIGHT, UNCOUNTED, FORGOTTEN = FORCED_PULLS = (
    "weights those rounds by the algorithm's own probabilities",
    "gives those rounds the weight 1",
    "weights those rounds by 1/K",
    "learns nothing from those rounds",
    "starts afresh after those rounds",
)
"""How a target may treat forced first pulls."""


def _divisors(history: History, step: int, treatment: str | None, weights: Floats) -> Floats:
    if treatment in (WEIGHT_ONE, UNIFORM_WEIGHT):
        return np.full_like(weights, 1 if treatment == WEIGHT_ONE else 1 / history.n_arms)
    # During forced pulls a target reports either a certainty or, more usefully, the weights that it will divide by.
    if history.reported is not None and (treatment is None or history.reported[:, step].max() < 1):
        return history.reported[:, step]
    if history.propensities is not None and history.rounding < 1e-9 and treatment is None:
        is_drawn = np.arange(history.n_arms) == history.arms[:, step, None]
        return np.where(is_drawn, history.propensities[:, step, None], weights)
    return weights


def _lead(
    policy: Weights, suspects: Sequence[Suspect], history: History, forced: str | None, clock: np.ndarray
) -> tuple[Floats, Floats]:
    """What each copy plays, as [copy, run, round, arm], and its last estimates."""
    (n_runs, horizon), n_arms = history.arms.shape, history.n_arms
    rounds = np.maximum(1.0, clock + 1 - n_arms * (forced == FORGOTTEN))
    papers, others = policy.schedule(rounds), dict(enumerate(suspects, COPIES))
    tables = np.stack([*[papers] * COPIES, *(suspect.policy.schedule(rounds) for suspect in suspects)], axis=-1)
    tables, is_drawn = tables[..., None, None], history.arms[..., None] == np.arange(n_arms)
    others = {copy: suspect for copy, suspect in others.items() if any(suspect[1:])}
    alternating, bias = (-1.0) ** np.arange(n_arms), np.zeros((COPIES + len(suspects), 1, n_arms))
    bias[1:COPIES, 0] = SOLVER_ERROR * np.array([abs(alternating), -abs(alternating), alternating, -alternating])
    estimates, played = np.zeros((len(bias), n_runs, n_arms)), np.empty((len(bias), n_runs, horizon, n_arms))
    for step in range(horizon):
        played[:, :, step] = policy.probabilities(Tuning(*tables[step]), estimates)
        for copy, suspect in others.items():
            if suspect.unnormalised:
                weights = suspect.unnormalised(policy, papers[step, 0] * estimates[copy])
                played[copy, :, step] = weights / weights.sum(axis=-1, keepdims=True)
        for earlier in history.arriving(step):
            if (treatment := forced if earlier < n_arms else None) in (UNCOUNTED, FORGOTTEN):
                continue
            weights = _divisors(history, earlier, treatment, played[:, :, earlier])
            divisors = np.maximum(np.maximum(weights + bias, weights / 4), 1e-12)
            seen, then = (is_drawn[:, earlier], 1 - history.rewards[:, earlier, None]), Tuning(*papers[earlier])
            added = policy.estimate(Tuning(*tables[earlier]), *seen, divisors)
            for copy, suspect in others.items():
                if suspect.estimate:
                    added[copy] = suspect.estimate(policy, then, *seen, divisors[copy])
                elif suspect.divides_on_arrival:
                    on_arrival = policy.probabilities(Tuning(*papers[step]), estimates[copy])
                    added[copy] = policy.estimate(then, *seen, np.maximum(on_arrival, 1e-12))
            estimates += np.maximum(added, -1e15)  # An undefined estimate must not make the rest NaN.
    return played, estimates


def _follow(
    policy: Weights, forced: str | None, counts_arrivals: bool, history: History, with_suspects: bool = True
) -> Followed:
    suspects = _suspects(policy, history) if with_suspects else {}
    clock = history.arrived if counts_arrivals else np.arange(history.arms.shape[1])
    played, _ = _lead(policy, list(suspects.values()), history, forced, clock)
    spread = np.abs(played[1:COPIES] - played[0]).max(axis=0)
    slack = TOLERANCE + 2 * np.maximum.accumulate(spread.max(axis=-1, keepdims=True), axis=1)
    slack = np.broadcast_to(np.where(slack <= MOST_SLACK, slack, np.inf), spread.shape)
    return Followed(played[0], slack, dict(zip(suspects, played[COPIES:], strict=True)))


def _suspects(policy: Weights, history: History) -> Mapping[str, Suspect]:
    if isinstance(policy, TsallisInf):
        return faults.of_tsallis_inf(policy)
    return faults.of_exponential_weights(policy, history.n_arms, history.feedback.is_late)


def _readings(policy: Weights, is_late: bool, has_forced_pulls: bool) -> list[Reading]:
    forced = "It begins by playing each arm once, which the paper does not, and {}. The rest was judged."
    treatments = {forced.format(how): how for how in FORCED_PULLS} if has_forced_pulls else {"": ""}
    return [
        Reading(f"{note} {ARRIVALS * counts_arrivals}".strip(), partial(_follow, policy, how or None, counts_arrivals))
        for counts_arrivals in ((False, True) if is_late else (False,))
        for note, how in treatments.items()
    ]


def _explain(policy: Weights, history: History, run: int, step: int) -> str | None:
    assert history.reported is not None
    _, estimates = _lead(policy, [], history.beginning(step, run), None, np.arange(step))
    if faults.is_a_wrong_root(estimates[0, 0], policy.tuning(step + 1).eta, history.reported[run, step]):
        return "the normaliser lands on the wrong root, above the smallest estimate, and dividing by the sum hides it"
    return None


def standard(policy: Weights, *, is_late: bool = False) -> Standard:
    return Standard(
        readings=partial(_readings, policy, is_late),
        is_uniform=getattr(policy.rate, "constant", None) == 0 or getattr(policy.gamma, "constant", None) == 1,
        is_adversarial=policy.xi is None,
        explain=partial(_explain, policy) if isinstance(policy, TsallisInf) and policy.alpha == 0.5 else None,
    )
