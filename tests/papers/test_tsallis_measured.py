"""What the lemmas charge a run, against a second transcription on the plain player."""

import math
import re

import numpy as np
import pytest

import bandit_bounds as bb
from bandit_bounds.bandits.tsallis.policy import TsallisInf
from bandit_bounds.bandits.tsallis.rates import IW_RATE, RV_RATE, GapTunedRate

LOSSES, GAPS, T = (0.9, 0.4, 0.7), (0.5, 0, 0.3), 40


def iw(t, w):
    stability = 1 if t < 4 else 2 / t + sum(math.sqrt(p / t) * (1 - p) for p in w)
    return stability + 2 * (math.sqrt(t) - math.sqrt(t - 1)) * sum(math.sqrt(p) - p / 2 for p in w[::2])


def rv(t, w):
    stability = 1 if t < 16 else 14 * 3 / t + sum(math.sqrt(p / t) * (1 - p) / 2 for p in w)
    return stability + (math.sqrt(t) - math.sqrt(t - 1)) * sum(math.sqrt(p) - p / 2 for p in w[::2])


def tuned(t, w):
    """At α = 1/2 every ξ is 1, and the remainder and the rises are added with the first round."""
    eta = GapTunedRate(0.5)
    early = eta(t) > 1 / 4
    stability = eta(t) / 2 * (sum(map(math.sqrt, w)) if early else sum(math.sqrt(p) + 3 * p for p in w[::2]))
    step = max(0, 1 / eta(t) - (1 / eta(t - 1) if t > 1 else 0))
    rise = (t - 1) * max(0, eta(t) / eta(t - 1) - 1) if t > 1 else 1
    return stability + rise + 2 * (1 - T**-0.5) * step * sum(2 * math.sqrt(p) - p for p in w[::2])


@pytest.mark.parametrize(
    ("claim", "policy", "charge"),
    [
        ("tsallis.thm1.iw-measured", TsallisInf(0.5, IW_RATE, "iw"), iw),
        ("tsallis.thm1.rv-measured", TsallisInf(0.5, RV_RATE, "rv"), rv),
        ("tsallis.thm4.measured alpha=0.5", TsallisInf(0.5, GapTunedRate(0.5), "iw"), tuned),
    ],
)
def test_the_right_side_is_the_lemmas_along_a_run(claim, policy, charge):
    rng, totals = np.random.default_rng(1), np.zeros(150)
    for run in range(len(totals)):
        player = policy.player(3, rng)
        for t in range(1, T + 1):
            totals[run] += charge(t, player.probabilities())
            player.update(arm := player.select(), float(rng.random() > LOSSES[arm]))
    result = bb.check(*claim.split(), losses=LOSSES, T=T, runs=8192)
    assert result.bound == pytest.approx(totals.mean(), abs=4.5 * totals.std() / math.sqrt(len(totals)))
    assert result.evidence == "finite-sample"


def test_where_both_sides_are_sampled_the_interval_of_their_difference_is_given():
    result = bb.check("tsallis.thm4.measured", alpha=0.5, losses=[0.25, 0.75], T=3000, runs=256)
    intervals = re.findall(r"(less the right|of the difference).*?\[(\S+), (\S+)\]", " ".join(result.notes))
    (_, low, high), (_, rough_low, rough_high) = intervals
    assert (result.verdict, float(high) > 0) == ("inconclusive", True)
    assert max(float(low), float(rough_low)) < result.measured.value - result.bound < float(rough_high) < 0
    assert "that decided" not in result._repr_html_()
