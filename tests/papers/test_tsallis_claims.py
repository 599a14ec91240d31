import math

import numpy as np
import pytest

from bandit_bounds import InputError, bound, check, simulate
from bandit_bounds.bandits.algorithms import algorithm
from bandit_bounds.bandits.tsallis import rates
from bandit_bounds.bandits.weights import weights
from bandit_bounds.core.settings import split_settings
from bandit_bounds.formula.instance import Instance
from bandit_bounds.papers.tsallis import bounds
from bandit_bounds.papers.tsallis.display30 import worst_penalty, worst_round


def result_of(name, settings, **options):
    return check(f"tsallis.{name}", *settings.split(), seed=1, **options)


def policy_of(name, settings):
    named = algorithm(name)
    return Instance(named.variables.values(), split_settings(settings.split())).scope()(named.policy)


@pytest.mark.parametrize(
    ("name", "settings", "hypothesis"),
    [
        ("thm1.self-bounding", "losses=0.5 T=10", "unique-best-arm"),
        ("thm1.self-bounding", "gaps=0,0,0.5 T=10", "unique-best-arm"),
        ("thm1.self-bounding", "adversary=threshold K=2 T=10", "self-bounding"),
        ("thm1.self-bounding", "adversary=corrupted gaps=0,0.5 T1=8 T=10 C=1.99", "self-bounding"),
        ("thm1.large-c", "gaps=0,1 T=1 C=5", "large-c"),  # X = 3 + 2 exactly.
        ("thm4", "alpha=0.5 adversary=threshold K=2 T=10", "constrained"),
        ("thm4", "alpha=0.5 adversary=corrupted gaps=0,0.5 T1=1 T=10", "constrained"),
        ("thm4", "alpha=0.5 losses=0.2,0.2 T=10", "unique-best-arm"),
    ],
)
def test_a_broken_hypothesis_is_named(name, settings, hypothesis):
    result = result_of(name, settings)
    assert result.verdict == "not-applicable"
    assert repr(hypothesis) in result.notes[0]


@pytest.mark.parametrize("corrupted_rounds", [0, 3, 9])
def test_the_default_c_makes_the_self_bounding_condition_an_equality(corrupted_rounds):
    """Both sides of the condition, by walking every path of the reference policy."""
    settings, gaps = f"adversary=corrupted gaps=0.5,0,0.2 T1={corrupted_rounds} T=4", np.array([0.5, 0, 0.2])
    policy = policy_of("tsallis-rv", settings)

    def charged_by_gaps(history):
        player = policy.player(3, np.random.default_rng(0))
        for arm in history:
            player.update(arm, 0.0)  # Only corrupted rounds come before the last.
        played = np.array(player.probabilities())
        later = 0 if len(history) == 3 else sum(w * charged_by_gaps([*history, i]) for i, w in enumerate(played))
        return played @ gaps + later

    regret = result_of("thm1.self-bounding", settings, exact=True).measured.value
    slack = charged_by_gaps([]) - regret if corrupted_rounds else 0
    assert bound("tsallis.thm1.self-bounding", *settings.split()).at["C"] == pytest.approx(slack)


@pytest.mark.parametrize(("variant", "eta_squared"), [("printed", math.log(2) / 4), ("corrected", math.log(2) / 8)])
def test_the_entropy_variants_play_different_rates(variant, eta_squared):
    # Round 1 costs 1/2. The bad arm then has the estimate 2 if it was drawn, and else 0.
    by_hand = 1 / 2 + (1 / 2 + 1 / (1 + math.exp(2 * math.sqrt(eta_squared)))) / 2
    result = result_of("thm3.alpha1", "losses=0,1 T=2", variant=variant, method="exact")
    assert result.measured.value == pytest.approx(by_hand, rel=1e-9)


@pytest.mark.parametrize("options", [{"method": "exact"}, {"runs": 8}])
@pytest.mark.parametrize("settings", ["losses=0.5 T=1", "losses=0.5 T=5", "losses=0.2,0.6 T=1"])
@pytest.mark.parametrize("name", ["thm1.adversarial", "thm1.iw-adversarial", "thm3", "thm3.alpha0", "thm3.alpha1"])
def test_one_arm_or_one_round_is_vacuous(name, settings, options):
    assert result_of(name, settings + " alpha=0.3" * (name == "thm3"), **options).verdict == "vacuous"


@pytest.mark.parametrize(
    ("name", "settings", "alpha", "estimator", "eta_at_4"),
    [
        ("tsallis-rv", "", 0.5, "rv", 2),
        ("tsallis-iw", "", 0.5, "iw", 1),
        ("tsallis-alpha", "alpha=0", 0, "iw", math.sqrt(math.log(4) / 4)),
        ("tsallis-gap-tuned", "alpha=0.5", 0.5, "iw", 0.5),
    ],
)
def test_named_policies_have_their_theorems_tuning(name, settings, alpha, estimator, eta_at_4):
    policy = policy_of(name, f"losses=0.2,0.6 T=9 {settings}")
    assert (policy.alpha, policy.estimator, policy.rate(4.0)) == (alpha, estimator, pytest.approx(eta_at_4))


def test_gap_tuning_reads_the_environment():
    assert policy_of("tsallis-gap-tuned", "alpha=0 rewards=0.4,0.9,0.7 T=9").xi == (0.5, 0.2, 0.2)
    assert simulate("tsallis-gap-tuned", alpha=0, losses=0.4, T=3, exact=True).regret.value == 0


@pytest.mark.parametrize(("settings", "cause"), [("prior=uniform K=2", "known gaps"), ("gaps=0,0,1", "unique best")])
def test_gap_tuning_refuses_what_it_cannot_tune_to(settings, cause):
    with pytest.raises(InputError, match=cause):
        policy_of("tsallis-gap-tuned", f"alpha=0.5 T=9 {settings}")


@pytest.mark.parametrize(
    ("name", "settings", "left", "right"),
    [
        ("lemma14", "x=0.5 y=100", 1.8, 2),
        ("lemma14", "x=1e-900 y=10", math.log(10), math.log(10)),
        ("lemma14", "x=1e300 y=10", 1e-300, 1e-300),
        ("lemma14", "x=1 y=0.5", -1, -math.log(2)),
        ("lemma14", "x=1e300 y=0.5", -math.inf, -math.log(2)),
        ("lemma14.monotone", "x=1 y=2 h=1", 3 / 8, 1 / 2),
        ("lemma14.limit", "x=1 y=0.5", 1 - math.log(2), math.log(2) ** 2),
        ("lemma14.limit", "x=1e-200 y=2", 1e-200 * math.log(2) ** 2 / 2, 1e-200 * math.log(2) ** 2 / 2),
        ("lemma16", "alpha=0.5 z=4", 1, math.sqrt(math.log(4))),
        ("lemma16", "alpha=0 z=1", 0, 1),
        ("lemma16", "alpha=1 z=1e400", 400 * math.log(10), 400 * math.log(10)),
        ("lemma16", f"alpha=0.5 z=1.{'0' * 39}1", 1e-40, 1e-20),
    ],
)
def test_lemmas_at_points_known_in_closed_form(name, settings, left, right):
    result = result_of(name, settings)
    assert (result.verdict, result.evidence) == ("holds", "exact")
    assert (result.measured.value, result.bound) == pytest.approx((left, right), rel=1e-14, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize("claim", ["thm1.self-bounding", "thm1.large-c", "thm4"])
def test_a_search_needs_no_instance_and_ends_on_one_that_meets_the_hypotheses(claim):
    found = result_of(claim, "", method="search")
    again = result_of(claim, "", **found.where)
    assert (found.verdict, again.verdict, again.measured) == ("holds", "holds", found.measured)


def test_the_maximum_of_page_23_is_a_sixth_where_the_print_has_a_seventh():
    result = result_of("round-max", "lam=1 gap=0.5 t=16", variant="printed")
    assert result.verdict == "violated"
    assert (result.measured.value, result.bound, result.where["z"]) == pytest.approx((1 / 6, 1 / 7, 4 / 9))


@pytest.mark.parametrize(("lam", "gap", "t"), [(1, 1, 2), (0.3, 0.7, 50), (0.25, 0.1, 10**4)])
def test_the_maximum_of_page_23_against_a_grid(lam, gap, t):
    z = np.linspace(0, 2, 10**5) ** 2
    on_grid = (2 * (np.sqrt(z) + z / 4) / math.sqrt(t) - lam * gap * z).max()
    assert result_of("round-max", f"lam={lam} gap={gap} t={t}").measured.value == pytest.approx(on_grid, rel=1e-7)


def test_the_maximum_of_page_23_next_to_its_pole_and_at_it():
    # Here T_0 = 2.5e15, and the maximum at T_0 + 1 is 2/(λΔ) to 15 digits.
    result = result_of("round-max", "lam=1e-4 gap=1e-4 t=2500000000000001")
    assert (result.verdict, result.measured.value) == ("holds", pytest.approx(2e8, rel=1e-12))
    with pytest.raises(InputError, match="infinite"):
        result_of("round-max", "gap=0.1 t=25 waive=late")


@pytest.mark.parametrize(("variant", "X"), [(None, 5), ("printed", 5), ("journal", 4)])
def test_each_version_of_the_large_c_clause_has_its_own_threshold(variant, X):
    at, above = (
        result_of("thm1.large-c", f"gaps=0,1 T=1 C={C}", variant=variant, method="exact") for C in (X, X + 0.5)
    )
    assert at.verdict == "not-applicable"
    assert above.bound == pytest.approx(2 * math.sqrt(X * (X + 0.5)) + 1.5 * math.sqrt(2) + 32)


@pytest.mark.parametrize("alpha", [0, 0.3, 0.8, 1])
def test_display_26_adds_up_lemma_11_round_by_round(alpha):
    gaps, horizon = (0, 0.9, 1), 1500
    xi, eta = rates.gap_tuned_xi(alpha, gaps), rates.GapTunedRate(alpha)(np.arange(1.0, horizon + 1))
    is_early, p = np.arange(1, horizon + 1) <= bounds.burn_in(gaps), np.geomspace(1e-8, 1, 400)[:, None]
    expected = (eta * xi[0] / 2)[is_early].sum()
    for arm in (1, 2):
        early = eta * xi[arm] / 2 * p ** (1 - alpha)
        late = bounds.lemma11_case4(eta, alpha, (xi[0], xi[arm]), (1 - p, p), j=1)
        expected += (np.where(is_early, early, late) - gaps[arm] * p / 2).max(axis=0).sum()
    total = check("tsallis.display26", alpha=alpha, gaps=gaps, T=horizon).measured.value
    assert expected <= total <= 1.002 * expected


@pytest.mark.parametrize("alpha", [0, 0.01, 0.5, 0.99, 1])
def test_after_the_burn_in_each_step_is_at_most_a_quarter_of_its_gap(alpha):
    gaps = (0, 0.1, 0.4, 1)
    eta = rates.GapTunedRate(alpha)(np.geomspace(math.ceil(bounds.burn_in(gaps)), 1e18, 500))
    for gap, xi in zip(gaps[1:], rates.gap_tuned_xi(alpha, gaps)[1:], strict=True):
        assert (eta * xi).max() <= gap / 4 * (1 + 1e-12)


@pytest.mark.parametrize("alpha", [0.05, 0.5, 0.95, 1])
def test_the_worst_round_is_the_maximum_over_a_grid(alpha):
    p, c = np.geomspace(1e-12, 1, 100_000), np.array([0, 0.05, 1, 20])
    shape = p - p * np.log(p) if alpha == 1 else (p**alpha - alpha * p) / (1 - alpha)
    assert worst_round(c, alpha, 0.5) == pytest.approx((c[:, None] * shape - p / 8).max(axis=1), abs=1e-6)


def test_display_30s_estimate_dominates_a_real_penalty():
    real = check("tsallis.lemma12.part2", rate="tsallis-gap-tuned", alpha=0.1, losses="0,1", T=30, variant="derived")
    rate = rates.GapTunedRate(0.1)
    played = sum(weights(np.array([0, t - 1.0]), rate(t), 0.1)[1] for t in range(1, 31))
    assert real.measured.value <= real.bound <= worst_penalty(rate, 0.1, (0, 1), 30).value + played / 4


def test_display_30s_sum_runs_on_across_its_chunks():
    # At α = 0 the rate only rises, so the sum is 1 + R and the first round's d_1 log T.
    horizon = 250_000
    rising = 2 * ((2 / 3) / (1 - 1 / math.e) - 1) + sum((t - 1) / (t * (t - 2)) for t in range(4, horizon + 1))
    worst = check("tsallis.display30", alpha=0, gaps="0,1", T=horizon).measured
    assert worst.low <= 1 + rising + 4 / (1 - 1 / math.e) * math.log(horizon) <= worst.high < worst.low + 1e-3


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [("display26", "gaps=0,1e-320", "at least 1e-100"), ("display30", "T=1e12", "at most")],
)
def test_the_displays_name_the_cause_of_bad_input(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        result_of(name, settings)
