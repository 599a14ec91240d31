import copy
import itertools

import numpy as np
import pytest

from bandit_bounds import InputError, simulate
from bandit_bounds.bandits.environments import WorstCase
from bandit_bounds.bandits.tsallis.policy import TsallisInf, against
from bandit_bounds.bandits.tsallis.rates import AlphaRate, InverseRootRate


def most_regret(player, rounds):
    """Tries every adaptive choice of losses, with no grid."""
    if not rounds:
        return 0.0
    w, to_come = player.probabilities(), {}
    for arm, loss in itertools.product((0, 1), repeat=2):
        successor = copy.deepcopy(player)
        successor.update(arm, 1 - loss)
        to_come[arm, loss] = w[arm] * most_regret(successor, rounds - 1)
    return max(w[1] * (b - a) + to_come[0, a] + to_come[1, b] for a, b in itertools.product((0, 1), repeat=2))


@pytest.mark.parametrize(
    "policy",
    [
        TsallisInf(0.5, InverseRootRate(2), "iw"),
        TsallisInf(0.5, InverseRootRate(0.9), "rv"),
        TsallisInf(1.0, AlphaRate(2, 1), "iw"),
    ],
)
def test_the_plan_is_as_bad_as_the_worst_of_all_adversaries(policy):
    worst = most_regret(policy.player(2, None), 5)
    assert against(policy, WorstCase(5)).value == pytest.approx(worst, rel=2e-3)
    assert policy.exact_regret(WorstCase(5), 5)[5].value == pytest.approx(worst, rel=2e-3)


@pytest.mark.parametrize("settings", ["adversary=worst K=2 T=12", "adversary=threshold K=3 T=8 T1=4 levels=1.3,0.7"])
def test_the_kernel_plays_the_adversary_as_the_enumeration_does(settings):
    exact = simulate("tsallis-iw", *settings.split(), exact=True).regret
    sampled = simulate("tsallis-iw", *settings.split(), runs=20_000).regret
    assert abs(sampled.value - exact.value) < 5 * sampled.stderr < 0.05 * exact.value


def test_the_measured_regret_is_what_the_grid_predicts():
    predicted = against(TsallisInf(0.5, InverseRootRate(4), "rv"), WorstCase(1000)).value
    measured = simulate("tsallis-rv", adversary="worst", K=2, T=1000).regret
    assert np.abs(measured.value - predicted) < 5 * measured.stderr + 0.01 * predicted


@pytest.mark.parametrize("line", ["tsallis-rv K=3 T=10", "tsallis-rv K=2 T=1e6", "thompson K=2 T=10"])
def test_refusals(line):
    with pytest.raises(InputError, match="adversary=worst is computed"):
        simulate(*line.split(), adversary="worst")
