import math

import pytest

from bandit_bounds.authoring import Claim, E, Play, T
from bandit_bounds.claims.case import check
from bandit_bounds.claims.trial import prepare
from bandit_bounds.evidence.methods import method_of
from bandit_bounds.running.catalogue import catalogue


@pytest.mark.parametrize("method", ["exact", "simulation"])
def test_a_comparison_has_the_trivial_bound_and_the_bound_at_each_horizon(method):
    claim = catalogue().claim("tsallis.thm1.iw-adversarial")
    comparison = method_of(claim, method).compare(prepare(claim, check("losses=0.3,0.7 T=5", runs=4), seed=1))
    assert not claim.proxy
    assert comparison.trivial_bound == pytest.approx(5 * 0.4)
    assert comparison.curve[-1].value == pytest.approx(comparison.measured.value)
    for point in comparison.curve:
        assert point.bound == pytest.approx(4 * math.sqrt(2 * point.T) + 1)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("classic.ucb1 rewards=0.1x5 T=2 --exact", "vacuous"),
        ("tsallis.thm1.adversarial losses=0.7,0.700001 T=1 --exact --bound 0.0000005", "holds"),
        ("tsallis.thm1.adversarial losses=0.7,0.700001 T=1 --exact --bound 0.00000049999", "violated"),
        ("tsallis.thm1.adversarial losses=0.7,0.700000000000001 T=1 --exact --bound 5e-16", "inconclusive"),
        ("tsallis.thm1.adversarial losses=0.1x5 T=3 --exact --bound 0", "vacuous"),
        ("tsallis.thm1.adversarial losses=0.1x5 T=3 --exact --bound=-1e-9", "violated"),
        ("tsallis.thm1.adversarial losses=0.1x5 T=1000 --runs 256 --bound 0", "vacuous"),
        ("tsallis.thm1.iw-adversarial losses=0.7x3 T=1000 --runs 256 --bound 0", "vacuous"),
        ("classic.ucb1 rewards=0.1x5 T=100 --runs 256", "vacuous"),
        ("classic.exp3 rewards=0.1x5 T=100 --runs 256 --bound 0", "vacuous"),
        ("classic.ucb1 losses=0.7,0.700000000000001 T=2 --runs 4096 --bound 1e-15", "inconclusive"),
    ],
)
def test_rounding_decides_no_verdict_on_equal_or_nearly_equal_arms(cli, command, verdict):
    assert cli(f"check {command} --jobs 1 --json").json["verdict"] == verdict


def test_a_bundled_policy_that_is_tuned_to_the_horizon_meets_the_bound_only_there():
    claim = Claim("toy", "none", E(Play("kl-ucb").regret) <= T)
    comparison = method_of(claim, "exact").compare(prepare(claim, check("rewards=0.3,0.7 T=5"), seed=1))
    assert [point.T for point in comparison.curve if point.bound is not None] == [5]
