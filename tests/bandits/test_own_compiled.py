"""A user's class gives the same runs compiled as plain, and where it cannot be compiled the line is named."""

import inspect
from pathlib import Path

import numpy as np
import pytest

from bandit_bounds.bandits import environments as envs
from bandit_bounds.bandits.feedback import Feedback
from bandit_bounds.bandits.measures import Measure
from bandit_bounds.bandits.own import OwnPolicy
from bandit_bounds.bandits.play import play_runs
from bandit_bounds.core.errors import NumericalError
from bandit_bounds.running.claim_files import import_file

own = import_file(Path(__file__).with_name("own_policies.py"))
ARMS = envs.Bernoulli((0.5, 0.3, 0.6))
ROUNDS = (10, 700)


def policy(kind):
    return OwnPolicy(kind.__name__, kind, {"T": 700} if kind is own.Exp3 else {})


@pytest.mark.parametrize(
    ("kind", "environment", "measure"),
    [
        (own.Exp3, ARMS, Measure()),
        (own.Exp3, envs.Alternating((0.2, 0, 0.3)), Measure("realised_regret")),
        pytest.param(own.Exp3, envs.UniformPrior(3), Measure("pulls", 1), marks=pytest.mark.slow),
        pytest.param(own.Exp3, envs.ThresholdAdversary(3, 500), Measure(), marks=pytest.mark.slow),
        pytest.param(own.Exp3, envs.Favourite(3), Measure("realised_regret"), marks=pytest.mark.slow),
        (own.Exp3, envs.WithFeedback(ARMS, Feedback(is_full=True, batch=7)), Measure()),
        pytest.param(own.Sampler, envs.GaussianArms((0.1, 0.9, 0.6), 0.5), Measure(), marks=pytest.mark.slow),
        pytest.param(own.Sampler, envs.Favourite(3), Measure(), marks=pytest.mark.slow),
        (own.SamplerWithLists, ARMS, Measure()),
        (own.WithLists, envs.WithFeedback(ARMS, Feedback(batch=3, delay=5)), Measure()),
    ],
)
def test_compiled_runs_are_the_plain_ones(kind, environment, measure, monkeypatch):
    expected = play_runs(policy(kind).player, environment, ROUNDS, 7, 3, 4, measure)
    engine = policy(kind).measuring(measure, environment, ROUNDS)
    assert not engine.is_plain, engine.notes
    monkeypatch.setattr("bandit_bounds.bandits.play.play", None)  # No run may fall back.
    assert engine.draw(7, 3, 4) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("kind", [own.WithADict, own.WithGlobalDraws, own.WithAnUnknownCall, own.CutsAFloat])
def test_the_line_that_stops_compiling_is_named(kind):
    lines, first = inspect.getsourcelines(kind)
    line = first + next(number for number, text in enumerate(lines) if "stops here" in text)
    engine = policy(kind).measuring(Measure(), ARMS, ROUNDS)
    assert engine.is_plain
    assert f"own_policies.py, line {line}: " in engine.notes[0]
    assert np.isfinite(engine.draw(1, 0, 1)).all()


def test_an_index_out_of_range_is_pythons_own_error():
    engine = policy(own.RunsOffItsArray).measuring(Measure(), ARMS, ROUNDS)
    assert not engine.is_plain
    with pytest.raises(NumericalError, match=r"own_policies.py, line \d+: IndexError: index 500 is out of bounds"):
        engine.draw(1, 0, 1)
