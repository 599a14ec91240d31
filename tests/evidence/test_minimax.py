import math
from functools import cache

import pytest

import bandit_bounds
from bandit_bounds import InputError
from bandit_bounds.authoring import GAPS, E, Paper, Play, policy


def minimax(claim="tsallis.thm1.iw-adversarial", **settings):
    return bandit_bounds.check(claim, method="minimax", **settings)


def best_average_regret(better, other, n_arms, horizon):
    """Of the Bayes-optimal policy for a better arm in a uniformly random place, by backward induction."""

    @cache
    def regret(counts, left):
        odds = [(better / other) ** s * ((1 - better) / (1 - other)) ** f for s, f in counts]

        def playing(arm):
            belief = odds[arm] / sum(odds)
            success, (s, f) = other + belief * (better - other), counts[arm]
            after = [tuple(sorted((*counts[:arm], new, *counts[arm + 1 :]))) for new in ((s + 1, f), (s, f + 1))]
            later = success * regret(after[0], left - 1) + (1 - success) * regret(after[1], left - 1)
            return (1 - belief) * (better - other) + later

        return min(map(playing, range(n_arms))) if left else 0.0

    return regret(((0, 0),) * n_arms, horizon)


@pytest.mark.parametrize(("better", "n_arms", "horizon"), [(0.6, 2, 12), (0.53, 2, 20), (0.65, 3, 10), (0.7, 4, 8)])
def test_it_is_below_the_best_policys_regret_and_not_far_below(better, n_arms, horizon):
    least = minimax(rewards=f"{better},0.5x{n_arms - 1}", T=horizon).measured.low
    assert 0.5 < least / best_average_regret(better, 0.5, n_arms, horizon) <= 1


def test_it_refutes_a_logarithm_at_any_horizon_and_never_confirms():
    result = minimax(rewards="0.50000035,0.5", T="1e12", bound="14 K log T + 16")
    assert (result.verdict, result.evidence) == ("violated", "exact")
    assert result.measured.low == pytest.approx(math.sqrt(2e12) / 16, rel=1e-3)
    assert minimax(rewards="0.6,0.5", T=100_000).verdict == "inconclusive"


def test_a_policy_that_is_told_the_gaps_is_beyond_it():
    oracle = Paper("notes", "Notes").claim("a", "", E(Play(policy(lambda *_, gaps: None, gaps=GAPS)).regret) <= 0.01)
    with pytest.raises(InputError, match="one policy"):
        minimax(oracle, rewards="0.6,0.5", T=10)


def test_other_instances_are_refused():
    with pytest.raises(InputError, match="but for one better"):
        minimax(rewards="0.6,0.5,0.4", T=10)


def test_with_only_k_and_t_it_agrees_with_the_closed_form():
    """For two arms the best ε is 1/(2√(2T)), and the regret is then √(2T)/16."""
    assert minimax(K=2, T="1e200").measured.low == pytest.approx(math.sqrt(2e200) / 16, rel=1e-4)


@pytest.mark.parametrize(
    ("bound", "power", "verdict"),
    [
        ("4 sqrt(K) T^0.49", 170, "inconclusive"),  # √T/16 passes 4 T^0.49 at T = 64^100, which is 10^180.6.
        ("4 sqrt(K) T^0.49", 190, "violated"),
        ("4 sqrt(K) T^0.499", 1900, "violated"),
        ("0.1 sqrt(K T)", 100_000, "inconclusive"),
    ],
)
def test_it_has_no_cap_on_the_horizon(bound, power, verdict):
    assert minimax(K=2, T=f"1e{power}", bound=bound).verdict == verdict


def test_it_sees_the_gap_that_doubles_would_lose():
    assert minimax("tsallis.thm1.self-bounding", K=2, T="1e1000").verdict == "inconclusive"
    assert minimax("tsallis.thm1.self-bounding", K=2, T="1e1000", bound="sum(1/Delta_i^0.9)").verdict == "violated"


@pytest.mark.slow
def test_an_audit_refutes_a_rate_just_under_the_root(cli):
    audit = cli("audit tsallis.thm1.adversarial --bound '4 sqrt(K) T^0.49 + 14 K log T + 16' --json").json
    assert audit["status"] == "refuted"
    assert cli(f"replay {audit['witness_file']}").status == 1
