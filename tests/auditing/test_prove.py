import functools
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bandit_bounds import InputError, prove
from bandit_bounds.evidence import capped
from bandit_bounds.evidence.prover import boxes, decision
from bandit_bounds.evidence.prover.ranges import Range
from bandit_bounds.formula.evaluation import evaluate
from bandit_bounds.formula.expression import as_expression, node, symbol
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.parser import parse


@pytest.mark.parametrize(
    ("inequality", "where"),
    [
        ("x <= 0.1", ["x in [0, 0.1]"]),
        ("x(1 − x) ≤ 1/4", ["0 <= x <= 1"]),
        ("exp(-x) <= 1 - x + x^2/2", ["x in [0, 10]"]),
        (r"e^x \geq 1 + x", ["x ∈ [-1, 2]"]),
        ("(1 - (1-α)/4)^(-(2-α)/(1-α)) < 1.78", ["alpha in [0, 0.99]"]),
        ("sqrt(xy) <= (x + y)/2 + 0.01", ["x, y in [0.1, 2]"]),
        ("min(x, 1 - x) <= 1/2", ["x in [0, 1]"]),
        ("x^2 < 10", ["x in (0, pi)"]),
        ("pq <= 1", ["p in [0, 1], q in [0, 1]"]),
        ("e^pi > pi^e", []),
        (r"\eta_t w_{t,i} \le w_{t,i}", [r"\eta_t \in (0, 1]", r"w_{t,i} \geq 0"]),
        ("a^2 <= a b", ["0 <= a <= b"]),
        ("n^3 >= n", ["n >= 0", "n integer"]),
        ("x^2 > 0", ["x != 0"]),
        (r"\[ \sum_{t=1}^T \frac{1}{\sqrt t} \le 2\sqrt{T} \]", [r"\( T \in \mathbb{N} \)"]),
        ("x < 1", ["x in [0, 1)"]),
        ("x <= pi", ["x in [0, pi]"]),
        ("sqrt(xy) <= (x + y)/2", ["x, y in [0, 2]"]),
    ],
)
def test_true_inequalities_are_proved_even_where_they_touch(inequality, where):
    proof = prove(inequality, where)
    assert (proof.verdict, proof.evidence) == ("holds", "interval")


@pytest.mark.parametrize(
    ("inequality", "where", "fails"),
    [
        ("(x - 0.7312)^2 >= 2.5e-13", ["x in [0, 1]"], lambda x: abs(x - Fraction("0.7312")) < 5e-7),
        ("x^2 - 1.4624x + 0.7312^2 >= 2.5e-13", ["x in [0, 1]"], lambda x: abs(x - Fraction("0.7312")) < 5e-7),
        ("exp(-1e7((x-0.3)^2 + (y-0.8)^2)) <= 0.05", ["x,y in [0,1]"], lambda x, y: abs(x - 0.3) + abs(y - 0.8) < 1e-3),
        ("x <= 0.999999", ["x in [0, 1)"], lambda x: Fraction("0.999999") < x < 1),
        ("x < 1", ["x in [0, 1]"], lambda x: x == 1),
        ("1/x <= 10", ["x in [-1, 1]"], lambda x: 0 < x < 0.1),
    ],
)
def test_a_failure_on_a_millionth_of_the_box_is_found(inequality, where, fails):
    proof = prove(inequality, where)
    assert proof.verdict == "violated"
    assert fails(*map(Fraction, proof.exact_witness.values()))


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(capped, "decide_capped", decision.decide)  # A child process would have the full budgets.
    monkeypatch.setattr(decision, "MOST_NODES", 20_000)
    monkeypatch.setattr(decision, "MOST_WORK", 300_000)


@pytest.mark.usefixtures("small_budget")
def test_what_is_undefined_is_named_and_left_undecided(cli):
    outcome = cli("prove '-1 <= sqrt(x)' --where 'x in [-1, 3]' --json")
    assert (outcome.status, outcome.json["verdict"]) == (3, "inconclusive")
    assert outcome.json["undecided"] == [{"x": [-1, 0]}]
    assert outcome.json["notes"] == ["A side is undefined at x = -1."]
    assert outcome.json["undefined_at"] == {"x": -1}


def test_a_proof_is_shown_with_its_conventions(cli):
    shown = cli("prove 'x log(x) >= x - 1' --where 'x in [0, 3]'").out
    assert "At x = 0:" in shown
    assert "By convention, 0 log 0 = 0." in shown


@pytest.mark.parametrize(
    ("inequality", "where", "message"),
    [
        ("x <= 1", [], "give each variable a range"),
        ("x <= y", ["x in [0, 1]"], "unknown name 'y'"),
        ("x + 1", ["x in [0, 1]"], "needs 1 to 40"),
        ("x <= 1", ["x in [1, 0]"], "empty"),
        ("x <= 1", ["x > 1", "x <= 1"], "empty"),
        ("x <= 1", ["x > inf"], "empty"),
        ("n <= 0", ["0 < n < 1", "n integer"], "empty"),
        ("x <= y", ["x + y > 2", "x, y in [0, 1]"], "empty"),
        ("x <= 1", ["x small"], "must read like"),
        ("x <= 1", ["x in {1, 3, ..., 9}"], "must read like"),
        ("x <= 1", ["x > 0", "sqr(x) < 1"], "did you mean 'sqrt'"),
        ("sqr(x) <= 1", ["x > 0"], "did you mean 'sqrt'"),
        ("x <= 1", ["log in [0, 1]"], "cannot be the name"),
        ("x != 1", ["x real"], "compares two numbers"),
    ],
)
def test_bad_input(inequality, where, message):
    with pytest.raises(InputError, match=message):
        prove(inequality, where)


TREES = st.recursive(
    st.sampled_from([*map(symbol, "xxy"), *map(as_expression, (2, 3, 0.5))]),
    lambda trees: (
        st.builds(node, st.sampled_from([*"+-*/^", "min", "max"]), trees, trees)
        | st.builds(node, st.sampled_from(["sqrt", "log", "exp", "neg", "abs"]), trees)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    TREES,
    st.integers(0, 100),
    st.integers(0, 100),
    st.sampled_from([-1, 0, 1]),
    st.sampled_from([1e-2, 1e-12]),
    st.booleans(),
)
def test_a_false_inequality_never_holds(tree, i, j, low, shortfall, searches):
    """The bound is set just under the value at one point of the box, computed in mpmath."""
    with mpmath.workdps(50), pytest.MonkeyPatch.context() as patch:
        patch.setattr(capped, "decide_capped", functools.partial(decision.decide, refutes=searches))
        patch.setattr(decision, "MOST_NODES", 6000)
        patch.setattr(decision, "MOST_WORK", 100_000)
        try:
            value = evaluate(tree, {"x": low + mpmath.mpf(i) / 50, "y": 1 + mpmath.mpf(j) / 100})
            assume(isinstance(value, mpmath.mpf) and abs(value) < 1e6)
            bound = mpmath.nstr(mpmath.floor((value - shortfall) * 10**20) / 10**20, 30)
            proof = prove(f"{to_text(tree)} <= {bound}", [f"x in [{low}, {low + 2}]", "y in [1, 2]"])
        except (ZeroDivisionError, TypeError, InputError):
            assume(False)
        assert proof.verdict != "holds"
        if proof.verdict == "violated":
            point = {name: mpmath.mpmathify(Fraction(text)) for name, text in proof.exact_witness.items()}
            assert evaluate(tree, point) > mpmath.mpf(bound) - 1e-40


def test_the_mean_value_ceiling_is_sharp_and_never_below_the_maximum():
    """The slope is 1 up to the peak of 0.99 and −1 after it, so a ceiling from the centre has no room to spare."""
    tent = parse("3x - 2x - 2 max(x - 99/100, 0)", ["x"])
    ceiling, _ = boxes.Ceilings(budget=1000).ceiling(tent, {"x": Range(fmpq(0), fmpq(1))}, orders=1)
    assert fmpq(99, 100) <= ceiling <= 1


@pytest.mark.parametrize("left", ["log2 (x)", "log10 (x)", "log2|x|"])
def test_a_logarithm_to_a_base_is_not_a_multiple_of_its_argument(left):
    assert prove(f"{left} >= x/2", "x in [1, 100]").verdict == "violated"


@pytest.mark.parametrize("line", ["'T^2/3 <= T' --where 'T > 1'", "'x <= T' --where 'T > 1, x in [1, T^2/3]'"])
def test_an_ambiguous_rate_is_refused_on_a_side_or_in_a_range(cli, line):
    outcome = cli(f"prove {line}")
    assert (outcome.status, "write T^(2/3)" in outcome.err) == (2, True)


@pytest.mark.usefixtures("small_budget")
def test_a_range_may_pass_the_largest_double(cli):
    where = "--where 'x in [0, exp(700) exp(700)]'"
    assert Fraction(cli(f"prove 'x <= 1' {where} --json").json["exact_witness"]["x"]) > 1
    assert [cli(f"prove '{line}' {where}").status for line in ("x <= 1", "x >= 0", "sqrt(-1 - x) <= 1")] == [1, 0, 3]


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize(("high", "is_narrowed"), [(-1, False), (3, True)])
def test_the_rest_of_the_box_is_spoken_of_only_if_there_is_one(cli, high, is_narrowed):
    shown = cli(f"prove '-1 <= sqrt(x)' --where 'x in [-2, {high}]'").out
    assert ("rest of the box" in shown, "undecided" in shown) == (is_narrowed, is_narrowed)


def test_h_alone_asks_for_help_and_may_begin_an_inequality(cli):
    assert cli("prove -h") == cli("prove --help")
    assert cli("prove '-h <= 0' --where 'h in [0, 1]' --json").json["verdict"] == "holds"


@pytest.mark.usefixtures("small_budget")
def test_what_is_left_to_prove_is_said(cli):
    """It says that √2 is irrational, which takes number theory."""
    outcome = cli("prove '(n^2 - 2m^2)^2 > 0' --where 'n, m in N' --json")
    assert (outcome.status, outcome.json["proof"]) == (3, [])
    assert "n" in outcome.json["left_to_prove"]
