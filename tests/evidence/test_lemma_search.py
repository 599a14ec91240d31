"""Each counterexample is checked here in plain Python, against the statement and its conditions."""

import itertools
import math
from fractions import Fraction

import pytest

from bandit_bounds.core.errors import InputError
from bandit_bounds.evidence.lemmas.balls import Exact
from bandit_bounds.evidence.lemmas.refuter import Refuter, ScalarRefuter
from bandit_bounds.evidence.lemmas.search import QUICK_WORK
from bandit_bounds.evidence.prover.decision import decide
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.reading.statements import read_claim


def decided(text, where):
    claim = read_claim(text, where.split(";"))
    return decide(claim.statement, claim.region)


def refuter(text, where, kind=Refuter):
    claim = read_claim(text, where.split(";"))
    return kind(bare(claim.statement), bare_region(claim.region))


def is_falling(a):
    return all(x >= y for x, y in itertools.pairwise(a))


def dot(x, y):
    return sum(u * v for u, v in zip(x, y, strict=True))


FALSE = [
    (
        r"\sum_{i=1}^K \sqrt{p_i} \le 0.98 \sqrt{K}",
        r"p_i >= 0; \sum_{i=1}^K p_i = 1; K in N",
        lambda K, p: sum(p) == 1 and sum(map(math.sqrt, p)) > 0.98 * math.sqrt(K),
    ),
    (
        r"\sum_{i=1}^K \sqrt{N_i} \le 0.99 \sqrt{K T}",
        r"N_i \in \mathbb{N}; \sum_{i=1}^K N_i = T; K, T in N",
        lambda K, T, N: sum(N) == T and not any(n % 1 for n in N) and sum(map(math.sqrt, N)) > 0.99 * math.sqrt(K * T),
    ),
    (
        r"n \sum_{i=1}^n a_i b_i \le (\sum_{i=1}^n a_i) (\sum_{i=1}^n b_i)",
        r"a_{i+1} \le a_i; b_{i+1} \le b_i; n in N",
        lambda n, a, b: is_falling(a) and is_falling(b) and n * dot(a, b) > sum(a) * sum(b),
    ),
    (
        r"\sum_{i=1}^n x_i^4 \ge 1.1/n",
        r"\sum_{i=1}^n x_i^2 = 1; x_i real; n in N",
        lambda n, x: dot(x, x) == 1 and sum(u**4 for u in x) < 1.1 / n,
    ),
    (
        r"\sum_{i=1}^n x_i^3 \le \sum_{i=1}^n x_i^2/2",
        r"\sum_{i=1}^n x_i = 0; x_i \in [-1, 1]; n in N",
        lambda n, x: sum(x) == 0 and max(map(abs, x)) <= 1 and sum(u**3 for u in x) > dot(x, x) / 2,
    ),
    (
        r"\sum_{k=1}^n z_k \le 10 n",
        r"0 \le z_k \le 1 + \sum_{i=1}^{k-1} z_i; n in N",
        lambda n, z: all(0 <= x <= 1 + sum(z[:k]) for k, x in enumerate(z)) and sum(z) > 10 * n,
    ),
    (
        r"\sum_{t=1}^T \sum_{i=1}^K \sqrt{p_{t,i}} \le T \sqrt{K - 1} + 1",
        r"p_{t,i} >= 0; \sum_{i=1}^K p_{t,i} = 1; K, T in N",
        lambda K, T, p: {sum(row) for row in p} == {1} and sum(x**0.5 for r in p for x in r) > T * (K - 1) ** 0.5 + 1,
    ),
    (
        r"\|\sum_{t=1}^T x_t\| \le 2 \sqrt{T}",
        r"x_t \in \mathbb{R}^d; \|x_t\| \le 1; d, T in N",
        lambda d, T, x: all(dot(v, v) <= 1 for v in x) and sum(sum(c) ** 2 for c in zip(*x, strict=True)) > 4 * T,
    ),
    (
        r"\det(A) \le (\mathrm{tr}(A)/3)^2",
        r"A \in \mathbb{R}^{2 \times 2}; A \succ 0",
        lambda A: (
            A[0][1] == A[1][0] and A[0][0] > 0 and A[0][0] * A[1][1] - A[0][1] ** 2 > (A[0][0] + A[1][1]) ** 2 / 9
        ),
    ),
    ("x y z <= 1/27.1", "x, y, z > 0; x + y + z <= 1", lambda x, y, z: x + y + z <= 1 and x * y * z > 1 / 27.1),
    ("x + y <= 1.41", "x, y > 0; x^2 + y^2 = 1", lambda x, y: x * x + y * y == 1 and x + y > 1.41),
]


@pytest.mark.parametrize(("text", "where", "refutes"), FALSE)
def test_a_counterexample_meets_the_conditions_exactly(text, where, refutes):
    decision = decided(text, where)
    assert refutes(**decision.counterexample)
    assert decision.corner is None


def test_a_long_counterexample_is_constant_and_as_short_as_that_allows():
    decision = decided(r"\sum_{t=1}^T a_t/t \le 6", r"a_t \in [0, 1]; T in N")
    least = next(n for n, total in enumerate(itertools.accumulate(1 / t for t in range(1, 999)), 1) if total > 6)
    assert least <= decision.counterexample["T"] < 1.05 * least
    assert set(decision.counterexample["a"]) == {1}


def test_a_counterexample_is_rounded():
    ugly = Exact.of({"a": 1 - Fraction(2, 10**19), "x": Fraction(31415926535, 7)})
    point = refuter("x^a <= x^(1 - a)", "a in (0, 1); x > 0", ScalarRefuter).shrunk(ugly).values
    assert point["x"] > 1
    assert 0.5 < point["a"] < 1
    assert max(max(x.as_integer_ratio()) for x in point.values()) <= 10


def test_a_corner_is_told_from_a_failure_beyond_it():
    at_one, beyond = decided("1 <= 2 log(T)", "T in N"), decided("(T - 1) (T - 7)^2 > 0", "T in N")
    assert (at_one.counterexample, at_one.corner, at_one.sides) == ({"T": 1}, "T = 1", [1, 0])
    assert (beyond.counterexample, beyond.corner) == ({"T": 7}, None)


@pytest.mark.slow
def test_a_corner_of_a_sequence():
    assert decided(r"\sum_{t=1}^T a_t/t \le 3 \log(T)", r"a_t \in [0, 1]; T in N").corner == "T = 1"


@pytest.mark.parametrize(
    ("text", "where"),
    [
        (r"\sum_{i=1}^K p_i \log(p_i/q_i) \ge 0", r"p_i, q_i > 0; \sum_{i=1}^K p_i = 1; \sum_{i=1}^K q_i = 1; K in N"),
        (r"\log(\prod_{i=1}^n (1 + a_i)) \le \sum_{i=1}^n a_i", "a_i >= 0; n in N"),
    ],
)
def test_rounding_near_an_equality_refutes_nothing(text, where):
    search = refuter(text, where)
    assert search.batches.in_earnest(QUICK_WORK) is None
    assert search.undefined_at is None
    left, right = search.sides(search.closest())
    assert left == pytest.approx(right, abs=0.05)
    assert "from 1 to" in search.searched


def test_an_undefined_side_is_reported():
    search = refuter(r"\sum_{i=1}^n a_i/a_i \le n", "a_i >= 0; n in N")
    assert search.quickly() is None
    assert 0 in search.undefined_at.values["a"]


def test_a_pinned_statement_is_decided_by_its_sides():
    product = math.prod(1 + 1 / i**2 for i in range(1, 1001))
    for bound in (3.68, 3.67):
        decision = decided(rf"\prod_{{i=1}}^n (1 + 1/i^2) \le {bound}", "n = 1000")
        assert decision.sides == pytest.approx([product, bound])
        assert (decision.is_proved, decision.counterexample is None) == (product < bound,) * 2


@pytest.mark.parametrize(
    ("text", "where", "limit"),
    [
        (r"\sum_{i=1}^n a_i \le n", r"a_i \in [0, 1]; n = 10000000", "20,000 terms"),
        (r"\|x\| \le 1", r"x \in \mathbb{R}^d; d = 1000", "at most 50"),
    ],
)
def test_a_pinned_size_past_the_limit_is_refused(text, where, limit):
    with pytest.raises(InputError, match=limit):
        decided(text, where)
