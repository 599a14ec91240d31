import math

import pytest

from bandit_bounds import InputError, check
from bandit_bounds.papers.bayes_ts import paper

STEPS = {claim.id.removeprefix("bayes-ts."): claim for claim in paper.claims}


def result_of(step, settings="", **options):
    return check(f"bayes-ts.{step}", *settings.split(), seed=1, jobs=1, **options)


@pytest.mark.parametrize(
    ("step", "settings", "variant", "expected"),
    [
        ("hoeffding", "N=100 delta=0.05 count=stopped waive=fixed-count", None, 0.05301),
        ("hoeffding", "N=1000 delta=0.05 count=stopped waive=fixed-count", None, 0.10315),
        ("common-radius", "T=100 N=7", "printed", 0.0024065),
        ("probability-matching", "successes=1,0 arm=1 fault=wide-posterior", None, 3 / 5),
        ("width", "N=1 mean=0.5", None, 0.5 + math.sqrt(math.log(100))),
        ("sum-to-integral", "M=1", None, 1),
        ("sum-to-integral", "M=4", None, 2 + 2**-0.5 + 3**-0.5),
        ("sum-to-integral.path", "counts=3,1,0", None, (3 + 2**-0.5) * math.sqrt(math.log(16))),
    ],
)
def test_known_values(step, settings, variant, expected):
    assert result_of(step, settings, variant=variant).measured.value == pytest.approx(expected, rel=1e-4)


def test_a_stopped_count_first_breaks_hoeffding_at_88_draws():
    verdicts = [result_of("hoeffding", f"N={n} delta=0.05 count=stopped waive=fixed-count").verdict for n in (87, 88)]
    assert verdicts == ["holds", "violated"]


@pytest.mark.parametrize("step", ["width", "sum-to-integral", "sum-to-integral.arms", "sum-to-integral.path"])
def test_tight_steps_reach_their_bounds(step):
    assert result_of(step).tightness == pytest.approx(1, abs=0.01)


def test_the_sum_is_proved_and_a_smaller_factor_refuted_on_interval_evidence():
    results = [result_of("sum-to-integral", settings) for settings in ("", "scale=0.995")]
    assert [(r.verdict, r.evidence) for r in results] == [("holds", "interval"), ("violated", "interval")]


def test_the_proof_does_not_pass_a_false_bound_that_no_probe_refutes():
    # The sum is 2 √M − 0.46… for large M, so the first fails only beyond 5e22, where M cannot be typed.
    result = result_of("sum-to-integral", "scale=0.999999999999")
    assert result.verdict == "inconclusive"
    assert any(note.startswith("Left to prove") for note in result.notes)
    assert result_of("sum-to-integral", bound="2 sqrt(M) - M / 10^12").verdict == "violated"


@pytest.mark.parametrize("M", [1000, 1024, 1025, 1026, 50_000])
def test_a_long_sum_by_the_zeta_function_equals_the_sum_of_its_terms(M):
    total = math.fsum(max(1, s) ** -0.5 for s in range(M))
    assert result_of("sum-to-integral", f"M={M}").measured.value == pytest.approx(total, rel=1e-14)
    radii = result_of("sum-to-integral.path", f"counts={M} delta=0.5").measured.value
    assert radii == pytest.approx(total * math.sqrt(math.log(2)), rel=1e-13)


def test_the_improper_start_gives_a_lower_limit_by_either_method_and_so_never_holds():
    results = [result_of("prior", "T=1e4", variant="printed", method=method) for method in ("simulation", "exact")]
    assert [(result.verdict, result.evidence) for result in results] == [("inconclusive", "exact")] * 2


def test_the_fault_halves_the_radius_of_each_variant():
    for variant, factor in [("corrected", 2), ("printed", 1)]:
        half = math.sqrt(factor * math.log(100)) / 2
        chance = result_of("common-radius", "N=9 fault=half-radius", variant=variant).measured.value
        assert chance == pytest.approx(math.erfc(half / math.sqrt(2)), rel=1e-12)


def test_the_steps_are_listed_in_the_order_of_the_post():
    assert " ".join(STEPS) == (
        "prior hoeffding hoeffding.every-law subgaussian-tail subgaussian-tail.every-law common-radius good-event "
        "probability-matching conditioning bad-event width "
        "sum-to-integral sum-to-integral.arms sum-to-integral.path mixture-weight bound bound.sharp"
    )


@pytest.mark.parametrize("step", ["sum-to-integral.arms", "sum-to-integral.path"])
def test_even_counts_are_the_worst(step):
    splits = [f"counts={a},{b},{7 - a - b}" for a in range(8) for b in range(8 - a)]
    worst = max(result_of(step, split).measured.value for split in splits)
    assert result_of(step, "K=3 T=7").measured.value == pytest.approx(worst, rel=1e-14)


@pytest.mark.parametrize("T", range(2, 30))
def test_the_printed_weight_fails_exactly_where_the_good_event_is_dearer(T):
    verdict = result_of("mixture-weight", f"K=3 T={T}", variant="printed").verdict
    assert verdict == ("holds" if 6 * math.log(T) <= T else "violated")


@pytest.mark.parametrize(
    ("step", "settings", "options", "cause"),
    [
        ("prior", "K=3", {"variant": "printed"}, "K=2 only"),
        ("hoeffding", "N=41 count=thompson", {"variant": "printed"}, "reaches N=40"),
        ("subgaussian-tail", "mean=0.5 spike=1", {}, "give one"),
        ("good-event", "T=1e6", {}, "simulated up to"),
        ("probability-matching", "successes=1,0 failures=1", {}, "must agree"),
        ("probability-matching", "successes=1.5,0", {}, "whole numbers"),
        ("conditioning", "T=9", {}, "up to T=8"),
        ("conditioning", "prior=gaussian", {}, "use --runs"),
        ("bad-event", "T=6", {}, "raise delta"),
        ("bad-event", "T=6", {"method": "exact"}, "raise delta"),
        ("sum-to-integral.arms", "counts=1,2 T=4", {}, "add up to T"),
        ("sum-to-integral.path", "counts=0,0", {}, "add up to between"),
    ],
)
def test_bad_instances_are_refused(step, settings, options, cause):
    with pytest.raises(InputError, match=cause):
        result_of(step, settings, **options)


def test_the_sweep_of_histories_reports_the_largest_mismatch():
    def mismatch(settings):
        result = result_of("probability-matching", f"{settings} fault=wide-posterior")
        return abs(result.measured.value - result.bound)

    assert mismatch("") >= mismatch("successes=3,0 failures=0,1 arm=1") > mismatch("successes=3,0 failures=0,3 arm=1")


@pytest.mark.parametrize("T", [10**2, 10**4, 10**8])
def test_the_printed_radius_misses_with_a_chance_of_the_order_of_root_delta(T):
    x = math.sqrt(2 * math.log(T))
    mills = math.sqrt(2 / math.pi) / (x * T)
    assert mills * (1 - 1 / x**2) < result_of("common-radius", f"T={T}", variant="printed").measured.value < mills


def test_a_step_is_called_false_only_on_a_witness_with_bounded_means_and_a_long_horizon():
    false = [claim for claim in STEPS.values() if any(erratum.flaw == "false" for erratum in claim.errata)]
    assert [claim.id for claim in false] == ["bayes-ts.common-radius", "bayes-ts.good-event"]
    for claim in false:
        witnesses = [case.settings for case in claim.cases if case.role == "erratum" and not case.nightly]
        assert any(w.get("prior") != "gaussian" and float(w["T"]) >= 2 * int(w.get("K", 1)) for w in witnesses)


def test_the_errata_on_the_steps_form_one_group_without_the_final_bound():
    groups = {(step == "bound", erratum.group) for step, claim in STEPS.items() for erratum in claim.errata}
    assert groups == {(False, "The steps of the blog post"), (True, None)}
