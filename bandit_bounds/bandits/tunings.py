"""The settings by which a user tunes a named policy, and the policy that they give."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bandit_bounds.bandits.environments import Arms, GaussianArms
from bandit_bounds.bandits.general.formulas import NEVER, OF_ARM, OF_ROUND, Schedule, bound_formula, schedule
from bandit_bounds.bandits.general.rules import MEAN, PULLS, ROUND
from bandit_bounds.bandits.index import Index
from bandit_bounds.bandits.indices.policy import KlUcb
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.thompson.posteriors import Beta, Normal
from bandit_bounds.bandits.weights import Weights
from bandit_bounds.core.errors import InputError, MissingParameterError
from bandit_bounds.formula.arithmetic import log, maximum, sqrt
from bandit_bounds.formula.domain import choice, real, reals
from bandit_bounds.formula.expression import Expression, Setting, Var, as_expression
from bandit_bounds.formula.instance import Instance


def formula(text: str) -> str:
    """It is parsed once the instance's other names are known."""
    return text


def _read_prior(text: str) -> tuple[float, ...]:
    if len(prior := reals(0.5, 1e6)(text)) != 2:  # Below 1/2 the quadrature of the probabilities loses digits.
        raise InputError("takes two numbers, as in beta=0.5,0.5")
    return prior


INDEX = Setting("index", formula, "a formula in mean, var, pulls, t, T and K")
ETA = Setting("eta", formula, "the learning rate, a formula in t, T and K")
GAMMA = Setting("gamma", formula, "the share of uniform exploration, a formula in t, T and K")
IX = Setting("ix", formula, "what is added to p in the estimate, a formula in t, T and K")
EPSILON = Setting("epsilon", formula, "the probability of exploring, a formula in t, T and K")
LEVEL = Setting("level", formula, "the exploration level, a formula in t, T and K")
BIAS = Setting("bias", formula, "β of the estimate −log(1 − β g/p)/β, a formula in T and K")
ESTIMATE = Setting("estimate", choice("losses", "gains"), "losses or gains: what is divided by p", "losses")
Q = Setting("q", real(1.01, 100), "the exponent of Poly INF; 2 by default", 2.0)
BETA = Setting("beta", _read_prior, "a,b of the Beta prior")
POSTERIOR = Setting("posterior", choice("beta", "gaussian"), "beta, or gaussian from N(0, 1) priors")
OF_WEIGHTS = ETA, GAMMA, IX, ESTIMATE, BIAS


@dataclass(frozen=True)
class Typed:
    """One policy's settings: those that a file of claims fixed, and else those of the instance."""

    instance: Instance
    fixed: Mapping[str, Any]
    untuned_policy: Expression | None

    def __contains__(self, setting: Var) -> bool:
        return setting.name in self.fixed or self.instance.gives(setting)

    def __getitem__(self, setting: Var) -> Any:
        if setting in self:
            return self.fixed[setting.name] if setting.name in self.fixed else self.instance[setting.name]
        if setting.default is None:
            raise MissingParameterError(f"missing {setting.name}=… ({setting.meaning})")
        return setting.default

    def schedule(self, setting: Var, otherwise: Schedule | None = None) -> Schedule:
        if otherwise and setting not in self:
            return otherwise
        read = schedule(setting.name, self[setting], self.instance, is_probability=setting.name in ("gamma", "epsilon"))
        return replace(read, first_use=self._first_use(setting))

    def _first_use(self, setting: Var) -> float:
        feedback = self.instance["environment"].feedback
        if setting is IX:  # It enters the estimate of every round, and full feedback needs none.
            return math.inf if feedback.is_full else 1
        if self.n_arms == 1:
            return math.inf
        # An arm with no reward yet has the KL-UCB index 1 at any level. With no reward at all, every rate plays alike.
        return feedback.first_round_with(self.n_arms if setting is LEVEL and not feedback.is_full else 1)

    def constant(self, setting: Var) -> float:
        """0 if it is not given."""
        if (values := self.schedule(setting, NEVER)).constant is None:
            raise InputError(f"{setting.name}= must not depend on the round t here")
        return float(values(1))

    def untuned(self) -> Any:
        assert self.untuned_policy is not None
        return self.instance.scope()(self.untuned_policy.at(**self.fixed))

    @property
    def n_arms(self) -> int:
        return self.instance["environment"].n_arms


def tsallis(typed: Typed) -> Any:
    policy = typed.untuned()
    if ETA not in typed:
        return policy
    rate = typed.schedule(ETA)
    # The reduced-variance estimate compares each weight with η², from the first round on.
    is_in_estimate = policy.estimator == "rv" and not typed.instance["environment"].feedback.is_full
    return replace(policy, rate=replace(rate, first_use=1) if is_in_estimate else rate)


def thompson(typed: Typed) -> Any:
    arms = getattr(typed.instance["environment"], "underlying", None)
    if (BETA in typed or POSTERIOR in typed) and not isinstance(arms, Arms):
        raise InputError("with prior= or model= the posterior is that prior's; leave out beta= and posterior=")
    if typed[POSTERIOR] == "gaussian" if POSTERIOR in typed else isinstance(arms, GaussianArms) and BETA not in typed:
        if BETA in typed:
            raise InputError("beta= does not go with posterior=gaussian")
        return Thompson(Normal(sigma=arms.sigma if isinstance(arms, GaussianArms) else 1.0))
    return Thompson(Beta(*typed[BETA])) if BETA in typed else typed.untuned()


def kl_ucb(typed: Typed) -> Any:
    return KlUcb(typed.schedule(LEVEL)) if LEVEL in typed else typed.untuned()


def ucb1(width: float = 2) -> Index:
    """The logarithm is that of the rounds already played."""
    return Index(MEAN + sqrt(width * log(maximum(ROUND - 1, 1)) / PULLS))


def exp3_at(gamma: float | Schedule, n_arms: int, speed: float = 1) -> Weights:
    """The weights are exp(γ_t/K × the summed estimates of the gains). `speed` scales that exponent."""
    if not isinstance(gamma, Schedule):
        gamma = Schedule("gamma", as_expression(gamma))
    rate = Schedule("gamma", speed * gamma.tree / n_arms, first_use=gamma.first_use)
    return Weights(rate=rate, gamma=gamma, on_gains=True)


def exp3(typed: Typed) -> Weights:
    return exp3_at(typed.schedule(GAMMA) if GAMMA in typed else 0.1, typed.n_arms)


def index(typed: Typed) -> Index:
    return Index(bound_formula("index", typed[INDEX], typed.instance, (*OF_ROUND, *OF_ARM)))


def moss(typed: Typed) -> Index:
    return Index(MEAN + sqrt(log(maximum(typed.instance["T"] / (typed.n_arms * PULLS), 1)) / PULLS))


def epsilon_greedy(typed: Typed) -> Index:
    return Index(MEAN, typed.schedule(EPSILON))


def exp_weights(typed: Typed) -> Weights:
    rate, gamma, ix = typed.schedule(ETA), typed.schedule(GAMMA, NEVER), typed.schedule(IX, NEVER)
    on_gains, bias = typed[ESTIMATE] == "gains", typed.constant(BIAS)
    if bias and not on_gains:
        raise InputError("bias= goes with estimate=gains")
    return Weights(rate=rate, gamma=gamma, ix=ix, on_gains=on_gains, bias=bias)


def poly_inf(typed: Typed) -> Weights:
    """Less the share γ, the probabilities (η/(C − V_i))^q are Tsallis weights at α = 1 − 1/q, with another rate."""
    q, eta, gamma = typed[Q], typed.schedule(ETA), typed.schedule(GAMMA, NEVER)
    rate = replace(eta, tree=q * (1 - gamma.tree) ** (1 / q) / eta.tree)
    return Weights(1 - 1 / q, rate, gamma=gamma, on_gains=True)
