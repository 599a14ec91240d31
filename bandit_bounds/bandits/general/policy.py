"""Policies that are given by formulas."""

from dataclasses import dataclass

import numpy as np

from bandit_bounds.bandits.environments import Environment
from bandit_bounds.bandits.experiment import Policy
from bandit_bounds.bandits.general.formulas import NEVER, Schedule
from bandit_bounds.bandits.general.program import has_program
from bandit_bounds.bandits.general.reference import IndexRulePlayer, WeightsRulePlayer
from bandit_bounds.bandits.general.rules import IndexRule, WeightsRule
from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.expression import Expression
from bandit_bounds.formula.notation import to_text


@dataclass(frozen=True, repr=False)
class Index(Policy):
    """Each arm once, and then the largest index; but with probability ε any arm."""

    index: Expression
    epsilon: Schedule = NEVER

    def __repr__(self) -> str:
        return f"Index({to_text(self.index)}, epsilon={self.epsilon})"

    def player(self, n_arms: int, rng: np.random.Generator) -> IndexRulePlayer:
        return IndexRulePlayer(IndexRule(n_arms, self.index, self.epsilon), rng)

    def rule(self, environment: Environment) -> IndexRule | None:
        return IndexRule(environment.n_arms, self.index, self.epsilon) if has_program(self.index) else None


@dataclass(frozen=True)
class Weights(Policy):
    """The fields are those of `WeightsRule`."""

    eta: Schedule
    gamma: Schedule = NEVER
    ix: Schedule = NEVER
    on_gains: bool = False
    bias: float = 0.0
    alpha: float = 1.0

    def __post_init__(self) -> None:
        if self.bias and not self.on_gains:
            raise InputError("bias= goes with estimate=gains")

    def player(self, n_arms: int, rng: np.random.Generator) -> WeightsRulePlayer:
        return WeightsRulePlayer(WeightsRule(n_arms, **vars(self)), rng)

    def rule(self, environment: Environment) -> WeightsRule:
        return WeightsRule(environment.n_arms, **vars(self))
