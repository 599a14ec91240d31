"""Balls and batches against the same formulas in plain Python."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from bandit_bounds.evidence.lemmas.balls import Balls, Exact
from bandit_bounds.evidence.lemmas.batches import Batch, Meter
from bandit_bounds.evidence.lemmas.layout import Layout
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.evidence.prover.ranges import UndefinedError
from bandit_bounds.reading.statements import read_claim


def read(text, where):
    claim = read_claim(text, where.split(";"))
    return bare(claim.statement), bare_region(claim.region)


def momentum(a):
    x = [1, 2]
    for step in a:
        x.append(x[-1] - step * x[-2])
    return x[-1]


def weights(c):
    return sum(math.prod(1 + row[i] for row in c) for i in range(len(c[0])))


def potential(x):
    (p, q, r), total = (1, 0, 1), 0
    for u, v in x:
        total += (r * u * u - 2 * q * u * v + p * v * v) / (p * r - q * q)
        p, q, r = p + u * u, q + u * v, r + v * v
    return total + math.log(p * r - q * q) + p + r


A, C = "a_i > 0; n in N", "c_{t,i} > 0; n, d in N"
FORMULAS = [
    (
        r"\sum_{i=1}^n a_i/\sqrt{1 + \sum_{j=1}^{i-1} a_j}",
        A,
        lambda a: sum(x / (1 + sum(a[:i])) ** 0.5 for i, x in enumerate(a)),
    ),
    (r"\sum_{i=1}^n i \prod_{j=i+1}^n a_j + a_1", A, lambda a: sum(i * math.prod(a[i:]) for i in range(1, 6)) + a[0]),
    (r"\sum_{i=1}^{n-1} \max_{j=i}^{i+1} a_j^i", A, lambda a: sum(max(a[i - 1 : i + 1]) ** i for i in range(1, 5))),
    (
        r"\sum_{i=1}^n \sum_{j=1}^i a_j \log(a_j/a_i)",
        A,
        lambda a: sum(y * math.log(y / x) for i, x in enumerate(a) for y in a[:i]),
    ),
    (
        r"\min_{i=1}^d \sum_{t=1}^n e^{-t c_{t,i}}",
        C,
        lambda c: min(sum(math.exp(-t * c[t - 1][i]) for t in range(1, 6)) for i in (0, 1)),
    ),
    (r"\sum_{i=1}^d w_{n+1,i}", C + "; w_{1,i} = 1; w_{t+1,i} = w_{t,i} (1 + c_{t,i})", weights),
    ("x_{n+2}", A + "; x_1 = 1; x_2 = 2; x_{t+2} = x_{t+1} - a_t x_t", momentum),
    (
        r"\sum_{t=1}^n \|x_t\|_{V_{t-1}^{-1}}^2 + \log(\det(V_n)) + \mathrm{tr}(V_n)",
        r"x_t \in \mathbb{R}^d; V_t = I + \sum_{s=1}^t x_s x_s^\top; n, d in N",
        potential,
    ),
]


@pytest.mark.parametrize(("text", "where", "plainly"), FORMULAS)
def test_values_agree_with_plain_python(text, where, plainly):
    statement, region = read(text + " <= 0", where)
    sizes = {name: Fraction({"n": 5, "d": 2}[name]) for name in region.domains}
    layout, (name,), rng = Layout(statement, region, sizes), region.arrays, random.Random(1)
    axes = layout.axes(name)
    for _ in range(5):
        array = np.array([Fraction(rng.randint(1, 40), 13) for _ in range(math.prod(axes))]).reshape(axes)
        expected = pytest.approx(plainly(array.astype(float).tolist()), rel=1e-10)
        assert Balls(region, Exact.of({**sizes, name: array}, layout.first_indices)).sides(statement)[0] == expected
        doubles = array.astype(float).reshape(*map(len, layout.ranges[name]), 1, -1, 1)
        values = {name: doubles} | {size: np.full((1, 1, 1), float(n)) for size, n in sizes.items()}
        assert Batch(layout, values, Meter())(statement.left, {}).item() == expected


def judged(text, where, entries):
    statement, region = read(text, where + "; n in N")
    values = {"n": Fraction(len(entries)), "a": [Fraction(x) for x in entries]}
    return Balls(region, Exact.of(values, {"a": [1]})).judged(statement)


@pytest.mark.parametrize(
    ("where", "inside", "outside"),
    [
        ("a_i > 0", ["1", "2"], ["1", "0"]),
        (r"a_i > 0; \sum_{i=1}^n a_i = 1", ["1/3", "2/3"], ["1/3", "0.6666666666666666666667"]),
        (r"a_{i+1} \le a_i", ["3", "2", "2"], ["3", "2", "2.01"]),
        (r"a_i > 0; \sum_{j=1}^i a_j \le i", ["1/2", "3/2"], ["1/2", "1.6"]),
        (r"a_k \le \max(1, \sum_{i=1}^{k-1} a_i)", ["1", "1", "2"], ["1.1", "1", "2"]),
        (r"\log(a_i) \le 1", ["1", "2"], ["5/2", "-1"]),
    ],
)
def test_only_a_point_of_the_region_refutes(where, inside, outside):
    assert judged(r"\sum_{i=1}^n a_i \le 0", where, inside) is False
    assert judged(r"\sum_{i=1}^n a_i \le 0", where, outside) is None


def test_a_condition_on_endlessly_many_indices_is_not_taken_as_met():
    where = r"a_i > 0; b_t = a_1 t; b_t \le 100"
    assert judged(r"\sum_{i=1}^n b_i \le 0", where, ["1"]) is None


def test_conventions_ties_and_undefined_values():
    assert judged(r"\sum_{i=1}^n a_i \log(a_i) + \sum_{i=1}^n a_i^{a_i} = 2", "a_i >= 0", ["0", "1"]) is True
    assert judged(r"\sum_{i=1}^n \log(a_i) \le 0", "a_i > 0", ["4/3", "3/4"]) is None
    assert judged(r"\sum_{i=1}^n \sqrt{a_i} < 1", "a_i > 0", ["1/9", "4/9"]) is False
    with pytest.raises(UndefinedError):
        judged(r"\sum_{i=1}^n 1/a_i \le 0", "a_i >= 0", ["1", "0"])


@pytest.mark.parametrize(
    ("rows", "is_definite", "is_semidefinite"),
    [
        ([[2, 1], [1, 1]], True, True),
        ([[1, 1], [1, 1]], False, True),
        ([[0, 1], [1, 5]], False, False),
        ([[2, 1], [0, 2]], False, False),
    ],
)
def test_definite_matrices(rows, is_definite, is_semidefinite):
    point = Exact.of({"d": Fraction(2), "A": [list(map(Fraction, row)) for row in rows]})
    for sign, expected in ((r"\succ", is_definite), (r"\succeq", is_semidefinite)):
        _, region = read(r"\det(A) > 0", rf"A \in \mathbb{{R}}^{{d \times d}}; A {sign} 0; d in N")
        assert Balls(region, point).is_inside() == expected
