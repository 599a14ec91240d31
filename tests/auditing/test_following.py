import math

import pytest

from bandit_bounds.auditing.following import Budget, Probe, is_steady

LOGARITHMIC = "'E[regret] <= sum(8 log T/Delta_i + 5 Delta_i)' policy=index"
TIED = "policy=ucb1 rewards=a+eps,a --where 'eps = sqrt(K a/T)/100'"


def test_a_projection_charges_the_starved_runs_alone():
    probe = Probe({}, horizon=1000, runs=200, starved=2, mean=7.0, worst_per_round=0.1)
    assert probe.projected(11_000) == pytest.approx(7 + 2 * 0.1 * 10_000 / 200)


def test_a_budget_refuses_what_it_cannot_pay_for():
    budget = Budget(1000)
    assert [budget.spend(600), budget.spend(600), budget.spend(400)] == [True, False, True]


def test_means_that_are_formulas_play_as_their_values(cli):
    tied = cli(f"check 'E[regret] <= 1' {TIED} a=0.5 T=100 --runs 64 --json").json
    plain = cli("check 'E[regret] <= 1' policy=ucb1 rewards=0.501,0.5 T=100 --runs 64 --json").json
    assert tied["measured"]["value"] == pytest.approx(plain["measured"]["value"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"check 'E[regret] <= 1' {TIED} a=1 T=100", "comes to 1.001"),
        ("check 'E[regret] <= 1' policy=ucb1 rewards=Delta_min,0 T=9", "not the arms"),
        ("check 'E[regret] <= 1' policy=ucb1 adversary=favourite against=oblivious K=2 T=9", "watches the player"),
        ("audit 'E[regret] <= 1' policy=ucb1 --budget soon", "must be a time"),
    ],
)
def test_refusals(cli, line, message):
    outcome = cli(line)
    assert (outcome.status, message in outcome.err) == (2, True)


@pytest.mark.slow
def test_a_lower_bound_is_refuted_on_the_instance_that_it_names(cli):
    """No policy pays more than eps T = sqrt(T)/100 there."""
    audit = cli(f"audit 'E[regret] >= sqrt(K T)/20' {TIED} a=0.5 --json").json
    assert (audit["status"], audit["corner"]) == ("refuted", None)
    assert cli(f"replay {audit['witness_file']}").status == 1


@pytest.mark.slow
def test_gaussian_means_are_searched_beyond_1(cli):
    line = "'E[regret] <= sum(24 log T/Delta_i + 3)' policy=index index='mean + sqrt(6 log t/pulls)' against=gaussian"
    audit = cli(f"audit {line} K=2 --json").json
    settings = audit["witness"]["settings"]
    first, second = map(float, settings["rewards"].split(","))
    gap, horizon = abs(first - second), int(settings["T"])
    assert (horizon > 1, audit["corner"]) == (True, None)
    assert gap > 24 * math.log(horizon) / gap + 3  # The one forced pull of the worse arm is enough.


@pytest.mark.slow
def test_a_bound_that_fails_only_in_the_first_round_is_a_corner(cli):
    """From T = 2 on it is above T, which no policy's regret can pass."""
    audit = cli("audit 'E[regret] <= 3 (T - 1)' policy=ucb1 K=2 --json").json
    assert (audit["status"], audit["corner"]) == ("refuted", "T = 1")


@pytest.mark.slow
def test_a_policy_that_often_starves_its_best_arm_is_refuted(cli):
    assert cli(f"audit {LOGARITHMIC} index='mean + sqrt(1/pulls)' --budget 5m --json").json["status"] == "refuted"


@pytest.mark.slow
@pytest.mark.parametrize(("bonus", "is_linear"), [("2", True), ("2 log t", False)])
def test_rare_starvation_is_reported_as_linear_growth(cli, bonus, is_linear):
    audit = cli(f"audit {LOGARITHMIC} index='mean + sqrt({bonus}/pulls)' --json").json
    assert (audit["status"], any("grows linearly" in note for note in audit["notes"])) == ("unsupported", is_linear)


@pytest.mark.slow
def test_a_tail_says_how_near_its_quantile_came(cli):
    audit = cli("audit 'Pr[regret > 10 sqrt(K T)] <= 0.05' policy=moss K=2 --json").json
    assert 0 < audit["nearness"] < 1


@pytest.mark.parametrize(("starved", "expected"), [(18, True), (5, False)])
def test_a_share_that_dies_out_is_not_called_linear(starved, expected):
    chain = [Probe({}, 20_000, 4096, 24, 1.0, 0.1), Probe({}, 200_000, 4096, starved, 1.0, 0.1)]
    assert is_steady(chain) is expected


@pytest.mark.slow
@pytest.mark.parametrize(("budget", "status"), [("5m", "refuted"), ("0.01s", "unsupported")])
def test_a_rising_ratio_is_followed_as_far_as_the_budget_allows(cli, budget, status):
    """Exploration costs at most T/20, which passes the bound only beyond the families' longest horizon."""
    line = f"audit 'E[regret] <= 60 sqrt(T)' policy=epsilon-greedy epsilon=0.1 rewards=1,0 --budget {budget} --json"
    assert cli(line).json["status"] == status
