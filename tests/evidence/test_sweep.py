from decimal import Decimal

import mpmath
import pytest

from bandit_bounds.authoring import Claim, Hypothesis, InputError, Var, check, equals, exp, log
from bandit_bounds.formula.domain import interval
from bandit_bounds.running.execute import execute

x, y = Var("x", "[0, inf)"), Var("y", "[0, inf)")
p, q = Var("p", "[0, 1]"), Var("q", "[0, 1]")


def result_of(statement, settings="", *, seed=1, method="high-precision", **details):
    claim = Claim("toy", "none", statement, cases=[check(settings, method=method)], **details)
    return execute(claim, claim.cases[0], seed)


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        ("1." + "0" * 44 + "1", "1", "violated"),
        ("1", "1." + "0" * 44 + "1", "holds"),
        ("1/3", "2/6", "holds"),
        ("2e-900", "1e-900", "violated"),
        ("1e-900", "2e-900", "holds"),
        ("2e900", "1e900", "violated"),
    ],
)
def test_a_point_is_decided_beyond_the_digits_and_the_range_of_doubles(left, right, verdict):
    result = result_of(x <= y, f"x={left} y={right}")
    assert (result.verdict, result.evidence) == (verdict, "exact")


def test_precision_rises_until_cancellation_is_overcome():
    result = result_of((exp(x) - 1 - x - x**2 / 2) / x**3 <= y, "x=1.234e-60 y=0.16")
    assert (result.verdict, result.measured.value) == ("violated", pytest.approx(1 / 6))


def test_the_callers_precision_is_neither_used_nor_changed():
    with mpmath.workdps(5):
        assert result_of(x <= y, "x=1.00000000001 y=1").verdict == "violated"
        assert mpmath.mp.dps == 5


@pytest.mark.parametrize("left", [log(x - 2), (x - 2) ** 0.5, (x - 1) / (y - 1)])
def test_a_side_that_is_not_real_is_an_error(left):
    assert result_of(left <= y, "x=1 y=1").verdict == "error"


@pytest.mark.parametrize("left", [exp(x), exp(exp(exp(x))), x**x, 2**x])
def test_a_tower_of_huge_numbers_is_refused_at_a_point_and_passed_over_by_a_sweep(left):
    with pytest.raises(InputError, match="exponent passes"):
        result_of(left <= y, "x=1e1000000 y=1")
    assert result_of(left >= 0.5).verdict == "holds"


def test_a_true_inequality_is_only_ever_sampled_by_a_sweep():
    result = result_of(2 * p * q <= p**2 + q**2)
    assert (result.verdict, result.evidence, result.tightness) == ("holds", "sampled", 1)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_sweep_finds_a_failure_that_hides_beside_an_edge_and_its_witness_replays(seed):
    statement = 1 - p <= 1e20 * (1 - p) ** 2  # False only for 1 − 1e-20 < p < 1.
    swept = result_of(statement, seed=seed)
    assert swept.verdict == "violated"
    assert 0 < 1 - Decimal(swept.where["p"]) < Decimal("1e-20")
    replayed = result_of(statement, "p={p}".format(**swept.where))
    assert (replayed.verdict, replayed.evidence, replayed.measured) == ("violated", "exact", swept.measured)


def test_a_sweep_keeps_a_given_variable_fixed():
    result = result_of(p <= q, "q=1")
    assert (result.verdict, result.evidence, result.where) == ("holds", "sampled", {"p": "1", "q": "1"})


def test_a_sweep_keeps_within_the_hypotheses():
    ordered = [Hypothesis("order", p <= q)]
    assert result_of(p**2 <= q, hypotheses=ordered).verdict == "holds"
    assert result_of(p**2 <= q, "waive=order", hypotheses=ordered).verdict == "violated"


@pytest.mark.parametrize("statement", [p >= q, equals(p, q)])
def test_the_worst_point_follows_the_relation(statement):
    assert result_of(statement, "q=1").verdict == "violated"


def test_exact_refuses_a_partial_point():
    with pytest.raises(InputError, match="missing x=…"):
        result_of(x <= y, "y=1", method="exact")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ten", "not a number"),
        ("1/0", "not a number"),
        ("nan", "not a finite"),
        ("inf", "not a finite"),
        ("0." + "9" * 40, r"must be in \[1, 10\]"),
        ("1." + "0" * 300, "may have 200 characters"),
    ],
)
def test_bad_numbers_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        interval("[1, 10]")(text)


def test_a_sweep_that_finds_nothing_has_only_sampled_and_one_that_finds_a_violation_is_exact():
    kept, broken = result_of(p <= p + 1), result_of(p <= q)
    assert (kept.verdict, kept.evidence, kept.proxy) == ("holds", "sampled", False)
    assert (broken.verdict, broken.evidence) == ("violated", "exact")


def test_sides_of_equal_size_and_opposite_sign_are_not_equal():
    assert result_of(x <= -y, "x=2 y=2").verdict == "violated"


def test_a_range_includes_its_ends():
    assert [interval("[0, 2]")(text) for text in ("0", "2")] == [0, 2]
