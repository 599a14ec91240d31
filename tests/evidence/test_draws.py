"""Means and chances under named laws, against enumeration, SciPy and closed forms, and the search over them."""

import itertools
import math
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq
from scipy import integrate, stats

from bandit_bounds.core.digits import working_bits
from bandit_bounds.evidence.draws import sides_at
from bandit_bounds.evidence.draws.refuter import refute_under_laws
from bandit_bounds.evidence.draws.spans import Span, Spans
from bandit_bounds.evidence.draws.values import Draws
from bandit_bounds.evidence.lemmas.balls import Exact
from bandit_bounds.evidence.prover.context import tidied
from bandit_bounds.evidence.prover.decision import decide
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.arithmetic import entry
from bandit_bounds.formula.expression import node
from bandit_bounds.formula.region import Region
from bandit_bounds.reading.statements import read_claim

SUM = r"S_t = \sum_{i=1}^t X_i"
THIRD = Fraction(1, 3)


def read(text, where):
    claim = read_claim(text, [*where, *[SUM] * ("S_" in text)])
    domains = {name: tidied(domain) for name, domain in claim.region.domains.items()}
    return bare(claim.statement), replace(bare_region(claim.region), domains=domains)


def value(text, *where, is_careful=True):
    statement, region = read(rf"{text} \le 1", where)
    with working_bits(320):
        return Draws(region, Exact.of({}), is_careful=is_careful)(statement.left, {})


def sums(xs):
    return list(enumerate(itertools.accumulate(xs), 1))


LAWS = {
    "Bernoulli(1/3)": {0: 1 - THIRD, 1: THIRD},
    "Rademacher": {-1: Fraction(1, 2), 1: Fraction(1, 2)},
    "Binomial(2, 1/3)": {0: 4 * THIRD**2, 1: 4 * THIRD**2, 2: THIRD**2},
}
OF_SIX_DRAWS = {
    r"\Pr[S_6/6 - 1/3 \ge 1/3]": lambda xs: sum(xs) >= 4,
    r"\Pr[S_6/6 - 1/3 > 1/3]": lambda xs: sum(xs) > 4,
    r"\Pr[S_6 = 2]": lambda xs: sum(xs) == 2,
    r"\Pr[\exists t \le 6: S_t/t \ge 2/3]": lambda xs: any(3 * s >= 2 * t for t, s in sums(xs)),
    r"\Pr[\forall t \le 6: S_t < \sqrt{t}]": lambda xs: all(s < 0 or s * s < t for t, s in sums(xs)),
    r"\Pr[\max_{t=3}^6 |S_t - t/3| \ge 2]": lambda xs: any(abs(3 * s - t) >= 6 for t, s in sums(xs)[2:]),
    r"\Pr[\min_{t=1}^6 S_t \ge 1]": lambda xs: min(s for _, s in sums(xs)) >= 1,
    r"\Pr[\exists t \le 6: \sum_{i=1}^t X_i^2 \ge t/2 + 2]": lambda xs: any(
        2 * s >= t + 4 for t, s in sums(x * x for x in xs)
    ),
    r"\Pr[\exists i \le 6: X_i \ge 1]": lambda xs: max(xs) >= 1,
    r"\Pr[S_6 \ge 2 S_3]": lambda xs: sum(xs) >= 2 * sum(xs[:3]),
    r"\Pr[\sum_{i=1}^6 i X_i \ge 9]": lambda xs: sum(i * x for i, x in enumerate(xs, 1)) >= 9,
    r"E[|S_6 - E[S_6]|^2 - S_6^2] + E[S_6]^2": lambda xs: 0,
    r"E[\max_{t=1}^6 S_t]": lambda xs: max(s for _, s in sums(xs)),
    r"E[\sum_{i=1}^6 (X_i - S_6/6)^2]": lambda xs: sum((x - Fraction(sum(xs), 6)) ** 2 for x in xs),
    r"E[1/(7 + S_6)]": lambda xs: Fraction(1, 7 + sum(xs)),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("text", OF_SIX_DRAWS)
def test_lattice_values_are_those_of_enumeration(law, text):
    paths = itertools.product(LAWS[law], repeat=6)
    expected = sum(OF_SIX_DRAWS[text](xs) * math.prod(LAWS[law][x] for x in xs) for xs in paths)
    expected = fmpq(expected.numerator, expected.denominator)
    assert value(text, f"X_i ~ {law}") == expected
    with working_bits(320):
        quick = arb(value(text, f"X_i ~ {law}", is_careful=False))
        assert quick.overlaps(arb(expected))
    assert quick.rad() < 1e-8


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        (r"\Pr[S_{5000} \ge 2500]", "X_i ~ Bernoulli(0.3)", stats.binom.sf(2499, 5000, 0.3)),
        (r"\Pr[S_{10} > 150]", "X_i ~ Poisson(2)", stats.poisson.sf(150, 20)),
        (r"E[\exp(2 X)]", "X ~ Poisson(3)", math.exp(3 * math.expm1(2))),
        (r"\Pr[|S_9 - 9| \ge 120]", "X_i ~ N(1, 4)", 2 * stats.norm.sf(20)),
        (r"\Pr[\sum_{i=1}^3 i X_i \ge 5]", "X_i ~ N(0, 1)", stats.norm.sf(5 / math.sqrt(14))),
        (r"\Pr[S_4 \ge S_2 + 3]", "X_i ~ N(1, 1)", stats.norm.sf(1 / math.sqrt(2))),
        (r"\Pr[\sum_{i=1}^7 X_i^2 \ge 90]", "X_i ~ N(0, 2)", stats.chi2.sf(45, 7)),
        (r"\Pr[S_5 \le 0.01]", "X_i ~ Exponential(2)", stats.gamma.cdf(0.02, 5)),
        (r"\Pr[S_{3000} \le 2900]", "X_i ~ Exponential(1)", stats.gamma.cdf(2900, 3000)),
        (r"\Pr[X \le 0.4]", "X ~ Beta(300, 200)", stats.beta.cdf(0.4, 300, 200)),
        (r"\Pr[X \ge 0.9]", "X ~ Beta(1/2, 30)", stats.beta.sf(0.9, 0.5, 30)),
        (r"E[X^2]", "X ~ Beta(1/2, 3)", stats.beta.moment(2, 0.5, 3)),
        (r"E[\exp(3 X)]", "X ~ N(1, 4)", math.exp(21)),
        (r"E[\exp(X^2/4)]", "X ~ N(0, 1)", math.sqrt(2)),
        (r"E[|X|]", "X ~ Uniform(-1, 3)", 1.25),
        (r"E[\max_{i=1}^3 X_i]", "X_i ~ N(0, 1)", 1.5 / math.sqrt(math.pi)),
        (r"E[\max_{i=1}^4 X_i]", "X_i ~ Exponential(1)", 25 / 12),
        (r"E[\min_{i=1}^4 X_i]", "X_i ~ Uniform(0, 1)", 0.2),
        (r"\Pr[\max_{i=1}^{50} |X_i| \ge 9]", "X_i ~ N(0, 1)", 100 * stats.norm.sf(9)),
        (r"\Pr[\forall t \le 200: S_t \ge t]", "X_i ~ Bernoulli(1/4)", 0.25**200),
    ],
)
def test_values_keep_their_digits(text, where, expected):
    assert float(arb(careful := value(text, where))) == pytest.approx(expected, rel=1e-8, abs=0)
    assert arb(careful).rad() < 1e-7 * expected
    assert arb(value(text, where, is_careful=False)).overlaps(arb(expected, 1e-11 * expected))


def test_a_tail_below_the_least_double():
    exact = sum(math.comb(4000, k) for k in range(3800, 4001))
    ball = value(r"\Pr[S_{4000} \ge 3800]", "X_i ~ Bernoulli(1/2)") * 2**4000 / exact
    assert ball.contains(1)
    assert ball.rad() < 1e-7


@pytest.mark.parametrize(
    ("n", "expected"), [(10, 0.021484375), (100, 0.0628956491), (1000, 0.1062879809), (100_000, 0.1884111249)]
)
def test_a_crossing_has_its_reference_value(n, expected):
    ball = arb(value(rf"\Pr[\exists t \le {n}: S_t/t - 1/2 \ge \sqrt{{\log(20)/(2t)}}]", "X_i ~ Bernoulli(1/2)"))
    assert float(ball) == pytest.approx(expected, abs=1e-10)
    assert ball.rad() < 1e-8


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        # By Sparre Andersen's theorem.
        (r"\Pr[\forall t \le 8: S_t > 0]", "X_i ~ N(0, 3)", math.comb(16, 8) / 4**8),
        (r"\Pr[\exists t \le 8: S_t < 0]", "X_i ~ Uniform(-1, 1)", 1 - math.comb(16, 8) / 4**8),
        (r"\Pr[S_4 \le 1]", "X_i ~ Uniform(0, 1)", 1 / 24),
        # By the ballot theorem.
        (
            r"\Pr[\forall t \le 30: S_t < t]",
            "X_i ~ Poisson(1/2)",
            stats.poisson(15).expect(lambda k: 1 - k / 30, ub=30),
        ),
        (r"\Pr[X_1 X_2 \le 1/2]", "X_i ~ Uniform(0, 1)", (1 + math.log(2)) / 2),
    ],
)
def test_a_coarser_method_still_encloses_the_chance(text, where, expected):
    assert (ball := value(text, where)).overlaps(arb(expected, 1e-12))
    assert ball.rad() < 0.015


@pytest.mark.parametrize(
    ("text", "where"),
    [(r"E[\exp(X)]", "X ~ Exponential(1)"), (r"E[\exp(X^2/2)]", "X ~ N(0, 1)"), ("E[1/X]", "X ~ Binomial(5, 1/2)")],
)
def test_a_mean_that_does_not_exist_has_no_value(text, where):
    with pytest.raises(NoEnclosureError):
        value(text, where)


@pytest.mark.parametrize("name", ["+", "-", "*", "/", "^", "kl", "min", "abs", "sqrt", "log", "exp", "Phi", "ceil"])
def test_spans_hold_the_value_at_every_point_inside(name):
    rng, values = random.Random(0), Draws(Region({}), Exact.of({}))
    tree = node(name, *map(entry, "xy" if name in ("+", "-", "*", "/", "^", "kl", "min") else "x"))
    checked = 0
    for _ in range(150):
        scale = rng.choice([1, 1, 1, 30, 1e-200, -1])
        triples = {x: sorted(rng.choices([scale * rng.random() for _ in range(2)], k=3)) for x in "xy"}
        cells = {x: Span(np.array(triple[:1]), np.array(triple[2:])) for x, triple in triples.items()}
        low, high = (end.item() for end in Spans(values, cells)(tree))
        if low <= high:
            with working_bits(1000):
                exact = arb(values(tree, {x: fmpq(*triple[1].as_integer_ratio()) for x, triple in triples.items()}))
                assert not exact < low
                assert not exact > high
            checked += 1
    assert checked > 50


def test_a_forgotten_union_bound_is_refuted_at_a_small_n():
    text = r"\Pr[\exists t \le n: S_t/t - p \ge \sqrt{\log(1/d)/(2t)}] \le d"
    found = refute_under_laws(*read(text, ["X_i ~ Bernoulli(p)", "n in N", "p, d in (0, 1)"]), is_quick=False)
    p, n, d = (found.counterexample[name] for name in "pnd")
    masses = {0: Fraction(1)}
    for t in range(1, int(n) + 1):
        alive = (k for k in range(t + 1) if k / t - p < math.sqrt(math.log(1 / d) / (2 * t)))
        masses = {k: masses.get(k, 0) * (1 - p) + masses.get(k - 1, 0) * p for k in alive}
    assert n <= 50
    assert 1 - sum(masses.values()) > d
    assert found.sides[0] == pytest.approx(float(1 - sum(masses.values())))


def test_a_pinned_tie_is_decided_exactly():
    where = ["X_i ~ Bernoulli(1/3)", "n = 3"]
    assert decide(*read(r"\Pr[S_n/n - 1/3 \ge 1/3] \le 7/27", where)).is_proved
    assert decide(*read(r"\Pr[S_n/n - 1/3 \ge 1/3] < 7/27", where)).counterexample == {"n": 3}


def test_a_prefix_refutes_an_event_over_all_times_and_never_confirms_it():
    def decided(bound):
        text = rf"\Pr[\exists t \ge 1: S_t \ge 5] \le {bound}"
        return refute_under_laws(*read(text, ["X_i ~ Rademacher"]), is_quick=True)

    assert decided(0.9).counterexample == {}
    assert not decided(0.99999).is_proved


def test_a_sample_refutes_and_says_so_and_never_confirms():
    chance = integrate.quad(lambda x: 2 * stats.norm.pdf(x) * stats.norm.sf(1 / x), 0, np.inf)[0]
    false, true = (
        refute_under_laws(*read(rf"\Pr[X_1 X_2 \ge 1] \le {bound:.3f}", ["X_i ~ N(0, 1)"]), is_quick=True)
        for bound in (chance - 0.02, chance + 0.02)
    )
    assert false.counterexample == {}
    assert "fresh draws" in false.sampled
    assert not true.is_settled


@pytest.mark.slow
def test_a_failure_at_the_least_size_alone_is_a_corner():
    text = r"E[\max_{i=1}^K X_i] \le 2\sqrt{\log(K)}"
    assert refute_under_laws(*read(text, ["X_i ~ Rademacher", "K in N"]), is_quick=True).counterexample is None
    assert refute_under_laws(*read(text, ["X_i ~ Uniform(0, 1)", "K in N"]), is_quick=True).corner == "K = 1"


@pytest.mark.slow
def test_a_constant_that_fails_only_far_out_is_refuted():
    where = ["X_i ~ Rademacher", "n in N", "x > 0"]
    point = refute_under_laws(*read(r"\Pr[S_n \ge n x] \le \exp(-0.51 n x^2)", where), is_quick=False).counterexample
    n, x = int(point["n"]), point["x"]
    tail = np.logaddexp.reduce(stats.binom.logpmf(np.arange(math.ceil(n * (1 + x) / 2), n + 1), n, 0.5))
    assert tail > -0.51 * n * x**2
    true = refute_under_laws(*read(r"\Pr[S_n \ge n x] \le \exp(-0.5 n x^2)", where), is_quick=False)
    assert true.counterexample is None
    assert true.closest.sides[0] <= true.closest.sides[1]


def test_sides_for_a_figure():
    statement, region = read(r"\Pr[X \ge x] \le \exp(-x^2/2)", ["X ~ N(0, 1)", "x > 0"])
    assert sides_at(statement, region, {"x": 2.0}) == pytest.approx((stats.norm.sf(2), math.exp(-2)))
    assert sides_at(statement, region, {"x": -1.0}) is None
