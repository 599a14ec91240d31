"""Each counterexample is replayed from its printed law alone, in plain fractions."""

import math
import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from bandit_bounds.core.digits import working_bits
from bandit_bounds.evidence.draws.classes import refute_over_class
from bandit_bounds.evidence.draws.classes.arithmetics import Doubles, Rigorous, as_fraction
from bandit_bounds.evidence.draws.classes.martingales import worst_martingale
from bandit_bounds.evidence.draws.classes.problem import Problem
from bandit_bounds.evidence.draws.classes.recipes import Recipe
from bandit_bounds.evidence.draws.classes.values import Values
from bandit_bounds.evidence.draws.classes.walks import Atoms, Strategy
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.reading.statements import read_claim

SUM = r"S_t = \sum_{i=1}^t X_i"
WALK = (SUM, "n in N", "x > 0")
BOUNDED_STEPS = ("X_i martingale", "|X_i| <= 1", SUM)


def read(text, where):
    claim = read_claim(text, list(where))
    return bare(claim.statement), bare_region(claim.region)


def refuted(text, where):
    problem = read(text, where)
    quick = refute_over_class(*problem, is_quick=True)
    return quick if quick.counterexample is not None else refute_over_class(*problem, is_quick=False)


def lottery(line):
    text = re.split(r", except| where ", line.split(" is ", 1)[1])[0].rstrip(".")
    pairs = re.findall(r"(\S+) with probability ([\d/]+)", text) or [(text, 1)]
    law = {Fraction(x): Fraction(p) for x, p in pairs}
    assert sum(law.values()) == 1
    return law


def is_among(x, text):
    ranges = ([*map(Fraction, part.split(" to "))] for part in text.split(" or "))
    return any(ends[0] <= x <= ends[-1] for ends in ranges)


def step_at(lines, t, total):
    for line in lines[1:]:
        for times, sums in re.findall(r"t = (.+?) and s = ([^;.]+)", line):
            if is_among(t, times) and is_among(total, sums):
                return lottery(line)
    return lottery(lines[0])


def replayed(lines, n, stops):
    """The chance that stops(t, sum) holds at some time up to n."""
    masses, stopped = {0: Fraction(1)}, 0
    for t in range(1, int(n) + 1):
        after = Counter()
        for total, mass in masses.items():
            for move, p in step_at(lines, t, total).items():
                after[total + move] += mass * p
        masses = {total: mass for total, mass in after.items() if not stops(t, total)}
        stopped += sum(after.values()) - sum(masses.values())
    return stopped


def mean(law, f=lambda x: x):
    return sum(p * f(x) for x, p in law.items())


def variance(law):
    return mean(law, lambda x: x * x) - mean(law) ** 2


def at_the_end(lines, n, x):
    return replayed(lines, n, lambda t, total: t == n and total >= x)


# A true statement, a false one, their conditions, and whether a law and a point meet those and break the false one.
ONE_VARIABLE = {
    "Markov": (
        "Pr[X >= a] <= m/a",
        "Pr[X >= a] < m/a",
        ("X random", "X >= 0", "E[X] = m", "a > 0", "m > 0"),
        lambda law, a, m: min(law) >= 0 and mean(law) == m and mean(law, lambda x: x >= a) == m / a,
    ),
    "Chebyshev": (
        "Pr[|X - m| >= k s] <= 1/k^2",
        "Pr[|X - m| >= k s] <= 0.99/k^2",
        ("X random", "E[X] = m", "E[(X - m)^2] = s^2", "s > 0", "k >= 2"),
        lambda law, m, s, k: (
            (mean(law), variance(law)) == (m, s * s) and mean(law, lambda x: abs(x - m) >= k * s) > 0.99 / k**2
        ),
    ),
    "Cantelli": (
        "Pr[X - E[X] >= a] <= v/(v + a^2)",
        "Pr[X - E[X] >= a] <= 0.98 v/(v + a^2)",
        ("X random", "Var(X) <= v", "v > 0", "a > 0"),
        lambda law, v, a: variance(law) <= v and mean(law, lambda x: x - mean(law) >= a) > 0.98 * v / (v + a * a),
    ),
    "Paley and Zygmund": (
        "Pr[X > c E[X]] >= (1 - c)^2 E[X]^2/E[X^2]",
        "Pr[X > c E[X]] >= (1 - c) E[X]^2/E[X^2]",
        ("X random", "X >= 0", "E[X] > 0", "c in (0, 1)"),
        lambda law, c: (
            min(law) >= 0
            and mean(law, lambda x: x > c * mean(law)) < (1 - c) * mean(law) ** 2 / mean(law, lambda x: x * x)
        ),
    ),
    "Hoeffding's lemma": (
        "E[exp(r X)] <= exp(r^2 (b - a)^2/8)",
        "E[exp(r X)] <= exp(r^2 (b - a)^2/8.2)",
        ("X random", "X in [a, b]", "E[X] = 0", "a < b", "r real"),
        lambda law, a, b, r: (
            a <= min(law) <= max(law) <= b
            and mean(law) == 0
            and mean(law, lambda x: math.exp(r * x)) > math.exp(r * r * (b - a) ** 2 / 8.2)
        ),
    ),
    "Popoviciu": (
        "Var(X) <= (b - a)^2/4",
        "Var(X) <= (b - a)^2/4.1",
        ("X random", "X in [a, b]", "a < b"),
        lambda law, a, b: a <= min(law) <= max(law) <= b and variance(law) > (b - a) ** 2 / 4.1,
    ),
}
SUMS = {
    "Bennett": (
        "Pr[S_n >= x] <= exp(x - (n v + x) log(1 + x/(n v)))",
        "Pr[S_n >= x] <= exp(1.3 (x - (n v + x) log(1 + x/(n v))))",
        ("X_i iid", "X_i <= 1", "E[X_i] = 0", "E[X_i^2] <= v", "v > 0", *WALK),
        lambda lines, law, n, v, x: (
            (max(law) <= 1 and mean(law) == 0 and variance(law) <= v)
            and at_the_end(lines, n, x) > math.exp(1.3 * (x - (n * v + x) * math.log(1 + x / (n * v))))
        ),
    ),
    "Azuma's maximum": (
        r"Pr[\max_{t=1}^n S_t >= x] <= exp(-x^2/(2 n c^2))",
        r"Pr[\max_{t=1}^n |S_t| >= x] <= exp(-x^2/(2 n c^2))",
        ("X_i martingale", "|X_i| <= c", "c > 0", *WALK),
        lambda lines, law, n, c, x: (
            (max(map(abs, law)) <= c and mean(law) == 0)
            and replayed(lines, n, lambda t, total: abs(total) >= x) > math.exp(-x * x / (2 * n * c * c))
        ),
    ),
    "Freedman": (
        r"Pr[\exists t \le n: S_t >= x] <= exp(-x^2/(2 n v + 2x/3))",
        r"Pr[\exists t \le n: S_t >= x] <= exp(-x^2/(2 n v + x/5))",
        ("X_i martingale", "X_i <= 1", "E[X_i^2] <= v", "v > 0", *WALK),
        lambda lines, law, n, v, x: (
            (max(law) <= 1 and mean(law) == 0 and variance(law) <= v)
            and replayed(lines, n, lambda t, total: total >= x) > math.exp(-x * x / (2 * n * v + x / 5))
        ),
    ),
    "subgaussian": (
        "Pr[S_n >= x] <= exp(-x^2/(2 n s^2))",
        "Pr[S_n >= x] <= exp(-x^2/(n s^2))",
        ("X_i subgaussian(s)", *WALK),
        lambda lines, law, n, s, x: (
            (max(law) - min(law) <= 2 * s and mean(law) == 0)
            and at_the_end(lines, n, x) > math.exp(-x * x / (n * s * s))
        ),
    ),
}


@pytest.mark.parametrize("name", ONE_VARIABLE)
def test_the_printed_law_of_one_variable_breaks_the_false_neighbour(name):
    _, false, where, breaks = ONE_VARIABLE[name]
    decision = refuted(false, where)
    assert breaks(lottery(decision.law[0]), **decision.counterexample)


@pytest.mark.parametrize("name", SUMS)
def test_the_printed_law_of_a_sum_breaks_the_false_neighbour(name):
    _, false, where, breaks = SUMS[name]
    decision = refuted(false, where)
    assert breaks(decision.law, lottery(decision.law[0]), **decision.counterexample)
    assert decision.counterexample["n"] > 1
    assert decision.corner is None


@pytest.mark.parametrize("is_quick", [True, pytest.param(False, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", [*ONE_VARIABLE, *SUMS])
def test_a_true_inequality_is_not_refuted(name, is_quick):
    true, _, where, _ = {**ONE_VARIABLE, **SUMS}[name]
    decision = refute_over_class(*read(true, where), is_quick=is_quick)
    assert decision.counterexample is None
    assert "No counterexample was found" in decision.searched


@pytest.mark.parametrize("fineness", [1, 2])
@pytest.mark.parametrize(("n", "x", "worst"), [(10, 4, 0.226562), (20, 9, 0.041389), (100, 25, 0.012033)])
def test_the_worst_martingale_has_the_chance_that_a_fair_walk_ever_gets_there(n, x, worst, fineness):
    problem = Problem(*read("Pr[S_n >= x] <= 0.001", (*BOUNDED_STEPS, f"n = {n}", f"x = {x}")))
    coordinates = {"n": Fraction(n), "x": Fraction(x), "X: low": Fraction(1), "X: high": Fraction(1)}
    _, strategy = worst_martingale(problem, Recipe(2), coordinates, fineness, (Doubles(), Rigorous()))
    ends = {2 * k - n: Fraction(math.comb(n, k), 2**n) for k in range(n + 1)}
    by_reflection = mean(ends, lambda total: (total >= x) + (total > x))
    trial = problem.tried(Recipe(2), coordinates, Rigorous(), {"X": strategy})
    assert trial.sides[0] == pytest.approx(by_reflection, rel=1e-12)
    assert trial.sides[0] == pytest.approx(worst, abs=1e-6)


@pytest.mark.parametrize(("bound", "conditions"), [("0.2", ()), ("0.085", ("E[X_i^2] <= 1/2",))])
def test_a_strategy_that_beats_independent_draws_is_printed_in_full(bound, conditions):
    decision = refuted(f"Pr[S_{{10}} >= 4] <= {bound}", (*BOUNDED_STEPS, *conditions))
    assert len(decision.law) > 1
    for step in map(lottery, decision.law):
        assert mean(step) == 0
        assert max(map(abs, step)) <= 1
        assert variance(step) <= (Fraction(1, 2) if conditions else 1)
    assert float(at_the_end(decision.law, 10, 4)) == pytest.approx(decision.sides[0], rel=1e-12)
    assert decision.sides[0] > float(bound)


@pytest.mark.parametrize(
    "step", [{-1: Fraction(1, 3), 1: Fraction(2, 3)}, {-2: Fraction(1, 3), 1: Fraction(2, 3)}, {0: Fraction(2)}]
)
def test_a_strategy_with_one_step_outside_the_class_is_no_counterexample(step):
    problem = Problem(*read("Pr[S_3 >= 1] <= 0.01", BOUNDED_STEPS))
    fair, coordinates = {-1: Fraction(1, 2), 1: Fraction(1, 2)}, {"X: low": Fraction(1), "X: high": Fraction(1)}

    def tried(other):
        strategy = Strategy(Fraction(1), [fair, other], {(2, 1): 1}, 3)
        return problem.tried(Recipe(2), coordinates, Rigorous(), {"X": strategy})

    assert tried({0: Fraction(1)}).fails
    assert tried(step) is None


@pytest.mark.parametrize(
    ("text", "of_path"),
    [
        ("Pr[S_4 >= 3/10]", lambda xs, sums: sums[3] >= Fraction(3, 10)),
        ("Pr[S_4 > 3/10]", lambda xs, sums: sums[3] > Fraction(3, 10)),
        (r"Pr[\exists t \le 4: S_t/t >= 1/20]", lambda xs, sums: any(20 * s > t for t, s in enumerate(sums))),
        (r"Pr[\max_{t=2}^4 S_t < 1/5]", lambda xs, sums: max(sums[1:]) < Fraction(1, 5)),
        (r"Pr[1/10 >= \min_{t=1}^4 S_t]", lambda xs, sums: min(sums) <= Fraction(1, 10)),
        (r"E[\max_{t=1}^4 S_t^2]", lambda xs, sums: max(s * s for s in sums)),
        (r"E[\min_{i=1}^4 X_i]", lambda xs, sums: min(xs)),
        (r"E[S_4 \prod_{i=1}^4 (1 + X_i)]", lambda xs, sums: sums[3] * math.prod(1 + x for x in xs)),
        (r"E[S_4^2 / (\sum_{i=1}^4 (1 + X_i^2))]", lambda xs, sums: sums[3] ** 2 / sum(1 + x * x for x in xs)),
        (r"E[(\sum_{i=1}^4 i X_i)^2]", lambda xs, sums: sum((i + 1) * x for i, x in enumerate(xs)) ** 2),
        ("E[S_2 S_4 + X_1 X_3]", lambda xs, sums: sums[1] * sums[3] + xs[0] * xs[2]),
    ],
)
@pytest.mark.parametrize("shares", [(1, 2), (1, 2, 4)])
def test_both_arithmetics_agree_with_a_sum_over_every_path(text, of_path, shares):
    law = {Fraction(k, 10): Fraction(share, sum(shares)) for k, share in zip((0, 1, -2), shares, strict=False)}
    paths = ([list(law)[k] for k in path] for path in np.ndindex(*[len(law)] * 4))
    expected = sum(math.prod(map(law.get, xs)) * of_path(xs, list(np.cumsum(xs))) for xs in paths)
    tree = read(f"{text} <= 1", ("X_i iid", SUM))[0].left
    with working_bits(200):
        exact, rough = (Values(each, {}, {"X": Atoms.of(law, each)})(tree) for each in (Rigorous(), Doubles()))
    assert as_fraction(exact) == expected
    assert rough.item() == pytest.approx(expected)


def test_a_chance_over_all_times_is_refuted_by_some_time():
    decision = refuted(r"Pr[\exists t \ge 1: S_t >= 2] <= 0.4", ("X_i iid", "E[X_i] = 0", "|X_i| <= 1", SUM))
    last = int(re.search(r"by time (\d+)", decision.law[1])[1])
    assert decision.counterexample == {}
    assert replayed(decision.law[:1], last, lambda t, total: total >= 2) > 0.4


def test_a_lower_bound_over_all_times_is_not_refuted_by_some_time():
    where = ("X_i iid", "E[X_i] = 0", "|X_i| <= 1", "E[X_i^2] = 1", SUM)
    assert refuted(r"Pr[\exists t \ge 1: S_t >= 2] >= 0.9", where).counterexample is None


def test_a_failure_for_one_draw_alone_is_a_corner():
    where = ("X_i iid", "E[X_i] = 0", "|X_i| <= 1", SUM, "n in N")
    assert refuted("E[S_n^2] <= n^2/2", where).corner == "n = 1"


@pytest.mark.parametrize(("mean_of_x", "has_a_law"), [("1/3", True), ("1", True), ("1.000000000000001", False)])
def test_nothing_fails_over_an_empty_class(mean_of_x, has_a_law):
    decision = refuted("E[X^2] <= 0", ("X random", "X in [0, 1]", f"E[X] = {mean_of_x}"))
    assert (decision.counterexample is not None) == has_a_law


@pytest.mark.slow
def test_a_constant_that_fails_only_for_long_sums_is_refuted():
    where = ("X_i iid", "X_i in [0, 1]", "E[X_i] = m", *WALK)
    decision = refuted("Pr[S_n >= n (m + x)] <= exp(-2.15 n x^2)", where)
    law, (n, m, x) = lottery(decision.law[0]), map(decision.counterexample.get, "nmx")
    (low, p), (high, q), n = *law.items(), int(n)
    counts = (k for k in range(n + 1) if k * high + (n - k) * low >= n * (m + x))
    assert 0 <= low < high <= 1
    assert mean(law) == m
    assert sum(math.comb(n, k) * q**k * p ** (n - k) for k in counts) > math.exp(-2.15 * n * x * x)


def test_a_normal_law_breaks_what_no_bounded_subgaussian_law_does():
    decision = refuted("E[X^4] <= 2 s^4", ("X subgaussian(s)",))
    assert "normal" in decision.law[0]
    assert decision.sides[0] == pytest.approx(3 * decision.counterexample["s"] ** 4)
