import math
from fractions import Fraction

import pytest

from bandit_bounds import InputError, prove
from bandit_bounds.auditing import sharpest
from bandit_bounds.evidence.prover.outcome import Decision


@pytest.mark.parametrize(
    ("inequality", "where", "best", "proved_end"),
    [
        ("x (1 - x) <= c", "x real", 0.25, "high"),
        ("x^2 + y^2 >= c x y", "x, y > 0", 2, "low"),
        ("x (1 - x) <= 1/c", "0 < x < 1", 4, "low"),
        ("log(x) <= c x", "x in [1, 9]", 1 / math.e, "high"),
        ("x y <= c", "x, y > 0, x + y <= 7", 12.25, "high"),
        ("x^2 - 3x > c", "x real", -2.25, "low"),
    ],
)
def test_the_best_constant_is_bracketed(inequality, where, best, proved_end):
    proof = prove(inequality, where, sharpest="c")
    assert proof.verdict == "holds"
    assert proof.sharpest.low <= best <= proof.sharpest.high <= proof.sharpest.low + 1e-5
    assert proof.sharpest.value == pytest.approx(getattr(proof.sharpest, proved_end), rel=1e-15)


def test_an_end_that_is_not_proved_is_infinite(monkeypatch):
    monkeypatch.setattr(sharpest, "decide_capped", lambda *_: Decision())
    proof = prove("x (1 - x) <= c", "x real", sharpest="c")
    assert (proof.verdict, proof.sharpest.high) == ("inconclusive", math.inf)
    x, c = (Fraction(proof.exact_witness[name]) for name in "xc")
    assert x * (1 - x) > c >= proof.sharpest.low > 0.2499


def test_no_constant_may_do(cli):
    outcome = cli("prove 'c^2 + x^2 <= -1' --where 'x real' --sharpest c --json")
    assert (outcome.status, outcome.json["sharpest"]) == (3, None)
    assert "Each value of c" in outcome.json["notes"][0]


@pytest.mark.parametrize(("inequality", "where"), [("x <= 1", "x < 1"), ("x <= 2c", "x < c")])
def test_the_constant_is_in_the_inequality_alone(inequality, where):
    with pytest.raises(InputError, match="--sharpest c"):
        prove(inequality, where, sharpest="c")
