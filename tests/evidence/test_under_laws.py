"""Statements about random variables, through `check`, `show`, `replay` and `paper.claim`."""

import itertools
import json
import math
from fractions import Fraction

import pytest

from bandit_bounds import InputError, check, replay, show
from bandit_bounds.authoring import Paper
from bandit_bounds.evidence import under_laws
from bandit_bounds.evidence.prover.outcome import Decision

COINS = ["X_i ~ Bernoulli(p)", r"S_t = \sum_{i=1}^t X_i", "p in (0, 1)", "n in N"]
ALL_HEADS = r"\Pr[S_n \ge n] \le p/2", COINS
SQUARE = r"E[X^2] \le m", ["X random", "X in [0, b]", "E[X] = m", "b > 0"]


def result_of(lemma, settings="", **options):
    return check(lemma[0], *settings.split(), where=lemma[1], jobs=1, **options)


@pytest.mark.parametrize(("n", "verdict"), [(2, "violated"), (3, "holds")])
def test_pinned_numbers_give_both_sides(n, verdict):
    result = result_of(ALL_HEADS, f"n={n} p=2/3", exact=True)
    assert (result.verdict, result.evidence) == (verdict, "interval")
    assert (result.measured.value, result.bound) == pytest.approx(((2 / 3) ** n, 1 / 3))


def test_the_exact_method_asks_for_every_number():
    with pytest.raises(InputError, match="missing p="):
        result_of(ALL_HEADS, "n=3", exact=True)


def test_typed_weights_are_refused_and_not_ignored():
    weighted = r"E[\sum_{i=1}^n a_i X_i] \le 1", ["X_i ~ Bernoulli(1/2)", "a_i >= 0", "n in N"]
    with pytest.raises(InputError, match="only numbers"):
        result_of(weighted, "a=1,1")


def test_a_counterexample_has_its_numbers_and_replays(tmp_path):
    result = result_of(ALL_HEADS)
    n, p = int(result.where["n"]), Fraction(result.where["p"])
    assert p**n > p / 2
    assert result.measured.value == pytest.approx(p**n)
    (tmp_path / "witness.json").write_text(json.dumps(result.witness))
    assert replay(tmp_path / "witness.json", jobs=1).verdict == "violated"


def test_a_counterexample_in_a_class_prints_its_law():
    result = result_of(SQUARE, "b=3 m=1")
    assert result.verdict == "violated"
    assert 1 < result.measured.value <= 3
    assert any("X" in note and "3" in note for note in result.notes)


@pytest.mark.slow
def test_a_search_proves_nothing_and_finds_the_tight_law():
    result = result_of(SQUARE, "b=1 m=0.3", method="search")
    assert (result.verdict, result.evidence, result.proof) == ("holds", "sampled", ())
    assert result.measured.value == pytest.approx(0.3, rel=1e-3)


def test_an_empty_class_proves_nothing():
    with pytest.raises(InputError, match="no point was found"):
        result_of(SQUARE, "b=1 m=2")


@pytest.mark.parametrize(
    ("steps", "method", "verdict"),
    [((), "proof", "inconclusive"), ((), "search", "inconclusive"), (("A step.",), "proof", "holds")],
)
def test_where_no_side_can_be_computed_only_a_proof_decides(monkeypatch, steps, method, verdict):
    answers = iter([Decision(steps), Decision(counterexample={})])
    monkeypatch.setattr(under_laws, "decide_capped", lambda *_: next(answers))
    monkeypatch.setattr(under_laws, "_searched", lambda *_: next(answers))
    result = result_of(ALL_HEADS, method=method)
    assert (result.verdict, result.measured) == (verdict, None)
    assert verdict in str(result)


def test_show_gives_the_law_and_the_definitions():
    shown = show(Paper("coins", "A submission").claim("lemma1", "Lemma 1", ALL_HEADS[0], where=COINS))
    assert "Bernoulli(p)" in shown.hypotheses[0]["text"]
    assert any("S_t" in note for note in shown.notes)


def test_theorem_10_of_garivier_and_cappe_agrees_with_every_path():
    n, mu, delta = 8, 0.7, 2.2

    def index_is_low(draws):
        m = sum(draws) / len(draws)
        kl = sum(x * math.log(x / y) for x, y in ((m, mu), (1 - m, 1 - mu)) if x)
        return m < mu and len(draws) * kl > delta

    low = [x for x in itertools.product((0, 1), repeat=n) if any(index_is_low(x[:t]) for t in range(1, n + 1))]
    result = check("garivier.thm10.bernoulli", n=n, mu=mu, delta=delta, jobs=1)
    assert result.measured.value == pytest.approx(sum(mu ** sum(x) * (1 - mu) ** (n - sum(x)) for x in low))
    assert result.bound == pytest.approx(5 * math.exp(1 - delta))
