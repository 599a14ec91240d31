"""A typed formula is checked only in the rounds in which play depends on it."""

import itertools

import pytest

import bandit_bounds as bb
from bandit_bounds.bandits.feedback import Feedback

PAPERS_LEVEL = "level=log t + 3 log log t"


def regret(policy, formula, more, **how):
    return bb.simulate(policy, formula, "rewards=0.35,0.7", *more.split(), **how).regret.value


@pytest.mark.parametrize("how", [{"runs": 16, "T": 40}, {"exact": True, "T": 5}])
@pytest.mark.parametrize(
    ("policy", "formula", "mended", "more"),
    [
        # The second formula is the first from its first use on. Before that it is valid, and far from 0.
        ("kl-ucb", PAPERS_LEVEL, "level=log t + 3 log log max(t, 3)", ""),
        ("kl-ucb", "level=sqrt(t - 5)", "level=sqrt(abs(t - 5))", "delay=2"),
        ("epsilon-greedy", "epsilon=2/t", "epsilon=min(0.7, 2/t) + 0.3 max(0, 1 - abs(t - 2))", ""),
        ("exp-weights", "eta=1/sqrt(t - 1)", "eta=1/sqrt(max(t - 1, 1))", ""),
        ("exp-weights", "eta=1/log(t/2)^2", "eta=1/log(max(t, 3)/2)^2", "batch=2"),
        ("exp-weights", "ix=log(t - 9)", "ix=1", "eta=1 feedback=full"),
        ("exp3", "gamma=1/(t - 1)", "gamma=1/max(t - 1, 1)", ""),
        ("poly-inf", "eta=3 sqrt(t - 1)", "eta=3 sqrt(max(t - 1, 1))", ""),
        ("tsallis-iw", "eta=2/sqrt(t - 1)", "eta=2/sqrt(max(t - 1, 1))", ""),
        ("tsallis-gap-tuned", "eta=2/sqrt(t - 1)", "eta=2/sqrt(max(t - 1, 1))", "alpha=0.3"),
        ("index", "index=mean + sqrt(log log t/pulls)", "index=mean + sqrt(log log max(t, 3)/pulls)", ""),
    ],
)
def test_a_formula_may_be_anything_before_its_first_use(monkeypatch, policy, formula, mended, more, how):
    # The formula's text keys the random numbers, and here both are to have the same.
    monkeypatch.setattr("bandit_bounds.evidence.sampling.stream_key", lambda *_: 7)
    assert regret(policy, formula, more, **how) == pytest.approx(regret(policy, mended, more, **how), rel=1e-9)


def test_the_exact_regret_of_kl_ucb_at_its_papers_level():
    # Arm 1 always pays, so its index is 1. Arm 2 ties with it until its one play, which is missed with chance 2^-T.
    simulation = bb.simulate("kl-ucb", PAPERS_LEVEL, rewards=[1, 0], T=6, exact=True)
    assert simulation.regret.value == pytest.approx(1 - 2**-6)


@pytest.mark.parametrize("how", [{"runs": 16}, {"exact": True}])
@pytest.mark.parametrize(
    ("policy", "formula", "more", "message"),
    [
        ("kl-ucb", PAPERS_LEVEL, "feedback=full", "in round 2, and must not be negative"),
        ("kl-ucb", "level=log(t - 3)", "", "undefined in round 3"),
        ("tsallis-rv", "eta=4/sqrt(t - 1)", "", "undefined in round 1"),
        ("exp-weights", "eta=1/(t - 2)^2", "", "undefined in round 2"),
        ("epsilon-greedy", "epsilon=2", "delay=9", "a probability is at most 1"),
    ],
)
def test_it_is_refused_from_its_first_use(policy, formula, more, message, how):
    with pytest.raises(bb.InputError, match=message):
        regret(policy, formula, more, T=5, **how)


def test_the_first_round_with_so_many_rewards():
    for batch, delay, n_rounds in itertools.product(range(1, 5), range(5), range(1, 5)):
        feedback = Feedback(batch=batch, delay=delay)
        first = next(t for t in itertools.count(1) if feedback.arrived_by(t - 1) >= n_rounds)
        assert feedback.first_round_with(n_rounds) == first
