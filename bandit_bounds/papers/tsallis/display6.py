"""Display 6: the stability and penalty terms add up to the regret."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import Floats, Var, check, control, equals, policy
from bandit_bounds.bandits.enumeration import NEGLIGIBLE
from bandit_bounds.bandits.environments import Arms, Environment, Oblivious
from bandit_bounds.bandits.settings import environment_of
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.tsallis.rates import ScaledRate
from bandit_bounds.bandits.weights import weights
from bandit_bounds.papers.tsallis.potential import maximiser, potential
from bandit_bounds.papers.tsallis.rising_rates import HALF_BY_DEFAULT, THEOREM_RATES
from bandit_bounds.papers.tsallis.sources import paper

MAX_ESTIMATES = 400_000
"""Paths times arms in the last round."""
MAX_ROUNDS = 200


@dataclass(frozen=True)
class _Round:
    """The law of L̂_{t−1}, and for each way that the round can go its parent, chance, loss and L̂_t."""

    t: int
    states: Floats
    masses: Floats
    mean_losses: Floats
    parents: list[int]
    chances: Floats
    losses: Floats
    successors: Floats


def _rounds(policy: TsallisInf, arms: Arms, horizon: int) -> Iterator[_Round]:
    branches = arms.n_arms * (2 if isinstance(arms, Oblivious) and arms.is_bernoulli else 1)
    if horizon > MAX_ROUNDS or arms.n_arms * branches**horizon > MAX_ESTIMATES:
        longest = sum(arms.n_arms * branches**t <= MAX_ESTIMATES for t in range(1, MAX_ROUNDS + 1))
        raise authoring.InputError(
            f"there are {branches}^{horizon} paths to follow; the check reaches T={longest} here"
        )
    is_drawn = np.eye(arms.n_arms, dtype=bool)
    states, masses = np.zeros((1, arms.n_arms)), np.ones(1)
    for t in range(1, horizon + 1):
        all_weights = policy.probabilities(now := policy.tuning(t), states)
        means = np.array([arms.mean_losses(t, w) for w in all_weights])
        ways = [
            (parent, mass, loss, states[parent] + policy.estimate(now, is_drawn[arm], loss, w))
            for parent, w in enumerate(all_weights)
            for arm in range(arms.n_arms)
            for loss, chance in arms.outcomes(arm, means[parent, arm])
            if (mass := masses[parent] * w[arm] * chance) >= NEGLIGIBLE
        ]
        parents, chances, losses, successors = map(np.array, zip(*ways, strict=True))
        yield _Round(t, states, masses, masses @ means, parents.tolist(), chances, losses, successors)
        states, masses = successors, chances


def probabilities_by_round(policy: TsallisInf, arms: Arms, horizon: int) -> Floats:
    """E w_t, as [round, arm]."""
    xi, rounds = policy.xi_for(arms.n_arms), zip(_rounds(policy, arms, horizon), policy.rates(1, horizon), strict=True)
    return np.array([now.masses @ weights(now.states, eta, policy.alpha, xi) for now, eta in rounds])


@dataclass(frozen=True)
class Sums:
    """Expectations, each summed over the rounds."""

    stability: float
    drop: float
    """Of Φ_t(−L̂_{t−1}) − Φ_t(−L̂_t)."""
    losses: Floats
    """Of each arm."""
    size: float
    """Of the terms' absolute values, which sets the allowance for rounding."""

    def best_arm(self) -> int:
        return int(self.losses.argmin())


def sums_over_paths(policy: TsallisInf, arms: Arms, horizon: int, rate_shift: int = 0) -> Sums:
    """The stability is summed over transitions, with Φ(−L̂_t) at the rate of round t + `rate_shift`."""
    xi, eta = policy.xi_for(arms.n_arms), policy.rates(1, horizon + 1)

    def phi(states: Floats, t: int) -> Floats:
        if eta[t - 1] == 0:  # The limit, up to a constant that cancels.
            return -states @ maximiser(0 * xi, 0, policy.alpha, xi)
        return potential(states.T, eta[t - 1], policy.alpha, xi, centred=True)

    stability = drop = size = 0.0
    totals = np.zeros(arms.n_arms)
    for now in _rounds(policy, arms, horizon):
        before, after = phi(now.states, now.t), phi(now.successors, now.t)
        reached = phi(now.successors, now.t + rate_shift) if rate_shift else after
        stability += float(now.chances @ (now.losses + reached - before[now.parents]))
        drop += float(now.masses @ before - now.chances @ after)
        totals += now.mean_losses
        size += float(1 + now.masses @ abs(before) + now.chances @ abs(after))
    return Sums(stability, drop, totals, size)


@authoring.quantity("Σ_t S_t", r"\sum_t S_t")
def stability(sums: Sums) -> authoring.Computed:
    note = f"Σ_t S_t = {sums.stability:.12g}."
    return authoring.Computed(
        sums.stability, tolerance=authoring.ROUNDING * sums.size, where={"stability": sums.stability}, notes=(note,)
    )


@authoring.quantity("P_T", "P_T")
def penalty(sums: Sums, comparator: int) -> authoring.Computed:
    value = sums.drop - float(sums.losses[comparator])
    return authoring.Computed(value, where={"penalty": value}, notes=(f"P_T = {value:.12g}.",))


def _policy(given: authoring.Instance, name: str, speed: float) -> TsallisInf:
    if "alpha" in given and name in ("tsallis-rv", "tsallis-iw"):
        raise authoring.InputError("alpha= goes with policy=tsallis-alpha or policy=tsallis-gap-tuned")
    tuned = given.scope()(policy(name))
    return replace(tuned, rate=ScaledRate(tuned.rate, speed))


def _environment(given: authoring.Instance) -> Environment:
    is_described = any(name in given for name in ("losses", "rewards", "gaps", "table", "adversary", "K"))
    return environment_of(given if is_described else given.replace(losses=(0.7, 0.3)))


def _regret(played: TsallisInf, arms: Environment, horizon: int) -> float:
    return played.exact_regret(arms, horizon)[horizon].value


T = Var("T", authoring.integer(1), "the horizon", lambda given: given["table"].n_rounds if "table" in given else 5)
policy_name = Var("policy", authoring.choice(*THEOREM_RATES), ", ".join(THEOREM_RATES), "tsallis-rv")
speed = Var("speed", authoring.real(1e-3, 10), "multiplies the rate; at 1, RV estimates equal IW up to t = 16", 1.0)
played = authoring.apply(_policy, authoring.GIVEN, policy_name, speed)
environment = authoring.environments(*authoring.ANY_ADVERSARY.needs, default=_environment)
regret = Var("Reg_T", meaning="the exact regret", default=authoring.apply(_regret, played, environment, T))

rate_shift = authoring.Constant(0)
sums = authoring.apply(sums_over_paths, played, environment, T, rate_shift)
best_arm = authoring.Constant(authoring.apply(Sums.best_arm, sums))

display6 = paper.claim(
    "display6",
    "Display 6, p. 18",
    equals(stability(sums) + penalty(sums, best_arm), regret),
    title="The regret is the stability term plus the penalty term",
    settings=[T, HALF_BY_DEFAULT],
    hypotheses=[authoring.regimes.ANY_ADVERSARY],
    faults={
        "next-rate": authoring.Fault("the stability term takes Φ_t(−L̂_t) at the next round's rate", {rate_shift: 1}),
        "first-arm": authoring.Fault("the penalty is measured against the first arm, not the best", {best_arm: 0}),
    },
    notes=[
        "S_t = E[ℓ_{t,I_t} + Φ_t(−L̂_t) − Φ_t(−L̂_{t−1})] and P_T = E[Σ_t (Φ_t(−L̂_{t−1}) − Φ_t(−L̂_t) − ℓ_{t,i*_T})].",
        "Φ cancels in the sum, so this tests the indices, the comparator and the law of the paths, but not Φ.",
    ],
    cases=[
        check("policy=tsallis-iw losses=0.7,0.3 T=6"),
        check("policy=tsallis-rv speed=0.1 losses=0.7,0.3 T=6", why="At this rate the baseline is in use."),
        check("policy=tsallis-rv speed=0.2 adversary=threshold K=3 T=7"),
        check("policy=tsallis-alpha alpha=1 adversary=threshold K=2 T=10", why="η_1 = 0, and weights underflow."),
        check("policy=tsallis-gap-tuned alpha=0.25 losses=0.9,0.2,0.5 T=4"),
        control("policy=tsallis-iw losses=0.7,0.3 T=6 fault=next-rate"),
        control("policy=tsallis-rv speed=0.1 losses=0.7,0.3 T=6 fault=first-arm"),
    ],
)
