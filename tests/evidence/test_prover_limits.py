"""No proof runs without limits."""

import sys

import pytest

import bandit_bounds as bb
from bandit_bounds.evidence import capped
from bandit_bounds.evidence.prover import solver

CLAIMS = """
from bandit_bounds.authoring import Argument, Paper, Var, check, log

paper = Paper("mine", "My notes")
x = Var("x", "(-1, inf)")
lemma = log(1 + x) <= x
paper.claim("whole", "Lemma 1", lemma, cases=[check()], argument=Argument(probes=["x=1"]))
by_hand = Argument(probes=["x=1"], hand_steps=["It is the same."], obligations=[lemma], made_for=lemma, region="x > -1")
paper.claim("by-hand", "Lemma 2", lemma, cases=[check()], argument=by_hand)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce both caps")
@pytest.mark.parametrize(
    ("work", "cap"),
    [(lambda: sum(range(10**18)), "1 s of processor time"), (lambda: bytearray(2**32), "2 GB of memory")],
)
def test_a_lemma_of_ones_own_is_proved_under_the_caps(monkeypatch, tmp_path, work, cap):
    (claims := tmp_path / "mine.py").write_text(CLAIMS)
    assert bb.check("mine.whole", claims=claims).verdict == "holds"
    monkeypatch.setattr(capped, "MOST_SECONDS", 1)
    monkeypatch.setattr(capped, "decide", lambda *_, **__: work())
    result = bb.check("mine.whole", claims=claims)
    assert result.verdict == "inconclusive"
    assert cap in " ".join(result.notes)


def test_so_is_what_its_steps_by_hand_leave_to_prove(monkeypatch, tmp_path):
    (claims := tmp_path / "mine.py").write_text(CLAIMS)
    assert bb.check("mine.by-hand", claims=claims).hand_steps == ("It is the same.",)
    monkeypatch.setattr(capped, "decide_capped", lambda *_: capped.Stopped(note="A cap."))
    result = bb.check("mine.by-hand", claims=claims)
    assert (result.verdict, result.notes[1]) == ("inconclusive", "A cap.")


def test_z3_gives_up_on_a_question_too_heavy_for_any_effort():
    script = "(declare-const x Real)(declare-const y Real)(assert (< (+ (* x x) (* y y)) (* 2 x y)))"
    assert solver.Solver()._is_unsatisfiable(script, 20_000, 1)
    assert not solver.Solver()._is_unsatisfiable(script, 20_000 // 30_000, 30_000)
