"""What the guide says is enough to state a paper."""

import re

import numpy as np
import pytest

import bandit_bounds as bb
from bandit_bounds import authoring
from bandit_bounds.authoring import GAPS, E, Family, Paper, Play, Sampled, Sampler, T, Var, between, log, quantity

p = Var("p", "[0, 1]")


def claim_of(statement, **details):
    return Paper("notes", "My notes").claim("lemma", "Lemma 1", statement, **details)


def test_every_public_name_is_in_the_guide(pytestconfig):
    guide = (pytestconfig.rootpath / "docs/own-claims.md").read_text("utf-8")
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", guide))))
    assert set(authoring.__all__) - quoted == set()


def tosses(p):
    def draw(key, first, count):
        return np.array([np.random.default_rng([key, run]).random() < p for run in range(first, first + count)], float)

    return Sampler(draw=draw, label="coin", seconds_per_run=1e-4, low=0, high=1)


def coin(p):
    return Sampled(tosses(p))


def annotated(p) -> Sampled:
    return coin(p)


@pytest.mark.parametrize("function", [coin, annotated])
@pytest.mark.parametrize(("bound", "verdict"), [(0.7, "holds"), (0.3, "violated")])
def test_a_quantity_may_return_a_mean(function, bound, verdict):
    heads = quantity("heads(#1)")(function)
    for result in (bb.check(claim_of(heads(p) <= bound), p=0.5), bb.check(claim_of(heads(0.5) <= bound), runs=2048)):
        assert (result.verdict, result.evidence) == (verdict, "finite-sample")
        assert result.measured.low < 0.5 < result.measured.high


def test_a_mean_that_cannot_be_foreseen_is_told_what_to_add():
    heads = quantity("heads(#1)")(lambda p: coin(p))
    with pytest.raises(bb.InputError, match="-> Sampled"):
        bb.check(claim_of(heads(p) <= 0.7), p=0.5)


@pytest.mark.parametrize("kind", [ValueError, TypeError])
def test_an_exception_in_a_search_is_the_users_own(kind):
    @quantity("f(#1)")
    def broken(p):
        raise kind("my own mistake")

    result = bb.check(claim_of(broken(p) <= 1, search=[Family({"p": between(0, 1)})]))
    assert result.verdict == "error"
    assert f"{kind.__name__}: my own mistake" in result.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize(("constant", "status"), [(8, "scanned"), (16, "unsupported")])
def test_a_list_is_a_ledger_over_the_gaps_too(constant, status):
    def terms(c):
        return authoring.sum_over_gaps(lambda gap: c * log(T) / gap + 5 * gap, GAPS)

    claim = claim_of(E(Play("ucb1").regret) <= terms(8), ledger=[terms(constant)])
    audit = bb.audit(claim, rewards=[0.9, 0.1], T=4)
    assert audit.status == status
    assert audit.ledger.largest_ratio == pytest.approx(constant / 8, rel=1e-3)
