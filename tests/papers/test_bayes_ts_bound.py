import math

import pytest

from bandit_bounds import InputError, check
from bandit_bounds.auditing.scanning import Account
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.trial import prepare
from bandit_bounds.papers.bayes_ts.bounds import bounded_rewards_bound, corrected_bound, printed_bound
from bandit_bounds.papers.bayes_ts.final_bound import bound as final_bound


def result_of(settings, **options):
    return check("bayes-ts.bound", *settings.split(), seed=1, jobs=1, **options)


@pytest.mark.parametrize(("K", "T"), [(2, 100), (10, 10**6)])
def test_the_derived_bounds_add_up_from_their_steps(K, T):
    delta = 1 / T**2
    bad_event = 2 * T * K * delta * 2 * T
    for bound, variance in [(corrected_bound, 1), (bounded_rewards_bound, 1 / 4)]:
        radius = math.sqrt(2 * variance * math.log(1 / delta))
        assert bound(K, T) == pytest.approx(bad_event + 2 * radius * 2 * math.sqrt(K * T))


@pytest.mark.parametrize(("variant", "variance"), [("corrected", 1), ("printed", 1), ("bounded-rewards", 1 / 4)])
def test_the_ledger_takes_the_radius_of_the_variant(variant, variance):
    account = Account(final_bound.ledgers[0], prepare(final_bound, Case(variant=variant), seed=1))
    radius = math.sqrt(2 * variance * math.log(100**2))
    values = [value for _, value in account.at({"K": 3, "T": 100}).steps]
    assert values == pytest.approx([4 * 3, 0, 2 * radius * 2 * math.sqrt(3 * 100)])


def test_the_printed_bound_is_violated_at_three_arms_and_two_rounds():
    result = result_of("K=3 T=2", variant="printed", method="exact")
    assert (result.verdict, result.evidence) == ("violated", "exact")
    assert result.measured.value == pytest.approx(17 / 36, rel=1e-14)
    assert result.bound == printed_bound(3, 2) == pytest.approx(12 - 8 * math.sqrt(3 * math.log(2)))


@pytest.mark.parametrize(
    ("settings", "applicable"),
    [
        ("K=2", {"printed", "corrected", "bounded-rewards"}),
        ("K=2 noise=gaussian", {"printed", "corrected"}),
        ("K=2 prior=gaussian", {"printed"}),
        ("rewards=0.7,0.4", set()),
        ("gaps=0,0.1", set()),
    ],
)
def test_each_variant_speaks_only_under_its_own_hypotheses(settings, applicable):
    verdicts = {name: result_of(f"{settings} T=10", variant=name).verdict for name in final_bound.variants}
    assert {name for name, verdict in verdicts.items() if verdict != "not-applicable"} == applicable
    assert "error" not in verdicts.values()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("T=10", "missing K"), ("K=2 T=10 sd=3", "prior=gaussian"), ("K=2 T=1e15 noise=gaussian", "hours")],
)
def test_bad_instances_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        result_of(settings)
