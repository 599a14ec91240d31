"""Each exact method's interval must hold the regret of the means as typed, worked out here to 60 digits."""

import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from bandit_bounds.bandits import tunings
from bandit_bounds.bandits.baselines import Greedy, Uniform
from bandit_bounds.bandits.environments import Bernoulli, LossTable, UniformPrior, complement
from bandit_bounds.bandits.finite.experiment import ModelPolicy
from bandit_bounds.bandits.finite.model import FiniteModel
from bandit_bounds.bandits.indices.formulas import HorizonLevel
from bandit_bounds.bandits.indices.policy import KlUcb
from bandit_bounds.bandits.linear.arm_sets import unit_sphere
from bandit_bounds.bandits.linear.bandit import LinearBandit, PointMass
from bandit_bounds.bandits.linear.exploration import AlongAxes
from bandit_bounds.bandits.linear.policy import Pege
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.papers.bayes_ts.histories import best_arm_chance

mp = mpmath.mp.clone()
mp.dps = 60
HORIZON = 3


def nearly_equal(seed, n_arms):
    """Typed means that are equal, or differ in one of the decimal places from the 3rd to the 18th."""
    rng = random.Random(seed)
    centre, step = Fraction(rng.randint(1, 990), 1000), Fraction(1, 10 ** (3 + seed % 16))
    return [centre + (seed % 5 > 0) * rng.randint(0, 9) * step for _ in range(n_arms)]


def even_over_largest(scores):
    return [mp.mpf(score == max(scores)) / scores.count(max(scores)) for score in scores]


def counts(history, n_arms):
    return [(history.count((arm, 1)), history.count((arm, 0))) for arm in range(n_arms)]


def uniform(history, n_arms):
    return even_over_largest([0] * n_arms)


def greedy(history, n_arms):
    return even_over_largest([Fraction(s + 1, s + f + 2) for s, f in counts(history, n_arms)])


def thompson(history, n_arms):
    return [mp.mpmathify(best_arm_chance(*zip(*counts(history, n_arms), strict=True), arm)) for arm in range(n_arms)]


def ucb1(history, n_arms):
    def index(s, n):
        return mp.mpf(s) / n + mp.sqrt(2 * mp.log(len(history)) / n) if n else mp.inf

    return even_over_largest([index(s, s + f) for s, f in counts(history, n_arms)])


def kl_ucb(history, n_arms):
    """Closed forms, which cover the records of two rounds."""
    level = mp.log((len(history) + 1) * mp.log(HORIZON))

    def index(s, f):
        return 1 if not f else (1 + mp.sqrt(1 - mp.exp(-level))) / 2 if s else 1 - mp.exp(-level / f)

    return even_over_largest([index(s, f) for s, f in counts(history, n_arms)])


def exp3(history, n_arms):
    gamma, weights = mp.mpf("0.1"), [mp.one] * n_arms
    for arm, reward in [*history, (0, 0)]:
        chances = [(1 - gamma) * weight / sum(weights) + gamma / n_arms for weight in weights]
        weights[arm] *= mp.exp(gamma * reward / (n_arms * chances[arm]))
    return chances


def tsallis(history, n_arms):
    """α = 1/2 with importance weights and η = 2/√t, by Newton's method from the left of the multiplier."""
    losses = [mp.zero] * n_arms
    for t, (arm, reward) in enumerate([*history, (0, 1)], start=1):
        lags, shift = [(loss - min(losses)) / mp.sqrt(t) for loss in losses], mp.one
        for _ in range(12):
            shift += (sum((lag + shift) ** -2 for lag in lags) - 1) / sum(2 * (lag + shift) ** -3 for lag in lags)
        chances = [(lag + shift) ** -2 for lag in lags]
        losses[arm] += (1 - reward) / chances[arm]
    return chances


def regret_of(rule, means, rounds, history=()):
    means, total = [mp.mpmathify(mean) for mean in means], 0
    for arm, chance in enumerate(rule(history, len(means))):
        total += chance * (max(means) - means[arm])
        for reward, odds in [(1, means[arm]), (0, 1 - means[arm])] if chance and rounds > 1 else []:
            total += chance * odds * regret_of(rule, means, rounds - 1, (*history, (arm, reward)))
    return total


def assert_encloses(estimate, truth, width=1e-11):
    assert estimate.low <= truth <= estimate.high
    assert estimate.high - estimate.low < width


POLICIES = {
    uniform: Uniform(),
    greedy: Greedy(),
    thompson: Thompson(),
    ucb1: tunings.ucb1(),
    kl_ucb: KlUcb(HorizonLevel(HORIZON)),
    exp3: tunings.exp3_at,
    tsallis: TsallisInf(0.5, lambda t: 2 / np.sqrt(t), "iw"),
}


@pytest.mark.parametrize("rule", POLICIES, ids=lambda rule: rule.__name__)
def test_on_equal_and_nearly_equal_arms(rule):
    for seed in range(16):
        means = nearly_equal(seed, 3 if seed % 4 == 0 else 2)
        arms = Bernoulli(complement([float(mean) for mean in means]))
        policy = POLICIES[rule](0.1, len(means)) if rule is exp3 else POLICIES[rule]
        assert_encloses(policy.exact_regret(arms, HORIZON)[HORIZON], regret_of(rule, means, 3))


@pytest.mark.parametrize("seed", range(4))
def test_a_table_whose_large_gaps_cancel(seed):
    first = nearly_equal(seed + 6, 3000)
    rows = [(loss, 1 - loss) for loss in first] + [(1 - loss, loss) for loss in nearly_equal(seed + 6, 3000)[::-1]]
    table = LossTable(np.array(rows, dtype=float))
    assert sum(a - b for a, b in rows) == 0
    assert_encloses(Uniform().exact_regret(table, 6000)[6000], 0, width=1e-7)


@pytest.mark.parametrize(("policy", "rule"), [(Greedy(), greedy), (Thompson(), thompson)])
def test_under_the_uniform_prior(policy, rule):
    def reward_of(history, rounds):
        total = 0
        for arm, (chance, (s, f)) in enumerate(zip(rule(history, 2), counts(history, 2), strict=True)):
            pays = mp.mpf(s + 1) / (s + f + 2)
            later = [reward_of((*history, (arm, reward)), rounds - 1) if rounds > 1 else 0 for reward in (0, 1)]
            total += chance * (pays * (1 + later[1]) + (1 - pays) * later[0])
        return total

    assert_encloses(policy.exact_regret(UniformPrior(2), 3)[3], 2 - reward_of((), 3))


def test_a_finite_model_with_nearly_equal_arms():
    for seed in range(32):
        low, high = sorted(nearly_equal(seed, 2))
        model = FiniteModel.bernoulli([0.5, 0.5], np.array([[high, low], [low, high]], dtype=float))
        # Thompson Sampling errs with chance 1/2, and then with twice the mean product of the two posteriors.
        second = high * low / (high + low) + (1 - high) * (1 - low) / (2 - high - low)
        assert_encloses(ModelPolicy("thompson").exact_regret(model, 2)[2], (high - low) * (Fraction(1, 2) + second))


def pege(z, horizon):
    bandit = LinearBandit(PointMass(z), unit_sphere(len(z)))
    return Pege(AlongAxes((1.0,) * len(z))).exact_regret(bandit, horizon)[horizon]


@pytest.mark.parametrize("digits", range(3, 12))
def test_pege_where_an_exploring_arm_is_nearly_the_best(digits):
    truth = mp.hypot(mp.mpf("0.7"), mp.mpf(10) ** -digits) - mp.mpf("0.7")
    assert_encloses(pege((0.7, 10.0**-digits), 1), truth)


@pytest.mark.parametrize("z", [5, 7, 8, 9, 11])
def test_pege_where_the_greedy_arm_is_nearly_always_the_best(z):
    assert_encloses(pege((float(z),), 2), 2 * z * mp.ncdf(-z))
