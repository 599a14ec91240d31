import json
import math

import numpy as np
import pytest

import bandit_bounds as bb
from bandit_bounds import InputError
from bandit_bounds.papers.russo.proof import chain_rule


def result(name, settings="", seed=1, **options):
    return bb.check(f"russo.{name}", *settings.split(), seed=seed, jobs=1, **options)


def model_setting(folder, **fields):
    (folder / "model.json").write_text(json.dumps(fields))
    return f"model={(folder / 'model.json').as_posix()}"


def entropy(*masses):
    return -sum(mass * math.log(mass) for mass in masses)


def coin(mean):
    return entropy(mean, 1 - mean)


def total_cost_ratio(stages, mean):
    """Γ_1 on the chain: each edge of a path is the cheap one by a fair coin, and only the total is seen."""

    def law(means):
        return np.polynomial.polynomial.polyfromroots([1 - 1 / p for p in means]) * np.prod(means)

    given_x_star = sum(
        math.comb(stages, k) / 2**stages * entropy(*law([mean] * k + [1 - mean] * (stages - k)))
        for k in range(stages + 1)
    )
    return (stages * (mean - 0.5)) ** 2 / (entropy(*law([0.5] * stages)) - given_x_star)


FAIR_COIN = 0.01**2 / (coin(0.5) - coin(0.51))


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("ratio.arms", "K=5 epsilon=0.2", 0.16**2 / (coin(0.44) - coin(0.6))),
        ("ratio.arms", "payoffs=-1,2 L=3", 9 * FAIR_COIN),
        ("ratio.linear", "d=3", 3 * FAIR_COIN),
        ("ratio.full-information", "", FAIR_COIN),
        ("shortest-path", "stages=3", total_cost_ratio(3, 0.51) / 9),
        ("shortest-path", "d=8 costs=unit waive=reading", total_cost_ratio(4, 0.51)),
        ("shortest-path", "costs=unit feedback=edges waive=reading", 3 * FAIR_COIN),
        ("entropy-budget", "example=one-good-arm K=4 epsilon=1", coin(1 / 4)),
    ],
)
def test_the_first_period_has_its_closed_form(name, settings, expected):
    assert result(name, f"{settings} T=1").measured.value == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", [2, 3])
@pytest.mark.parametrize(
    ("name", "settings", "options"),
    [
        ("ratio.arms", "K=3", {"method": "search", "variant": "derived"}),
        ("ratio.linear", "d=2", {"method": "search"}),
        ("ratio.full-information", "", {"method": "search"}),
        ("cauchy-schwarz", "T=2", {}),
    ],
)
def test_a_search_reaches_the_limit(name, settings, options, seed):
    found = result(name, settings, seed, **options)
    assert (found.verdict, found.evidence) == ("holds", "sampled")
    assert found.tightness > 0.999


def test_a_search_finds_a_prior_that_the_model_does_not_have(tmp_path):
    model = model_setting(tmp_path, prior=[0.999, 0.001], means=[[0.51, 0.49], [0.49, 0.51]])
    assert result("ratio.arms", f"{model} T=1").measured.value < 0.01
    found = result("ratio.arms", f"{model} scale=0.49", method="search")
    assert (found.verdict, found.evidence) == ("violated", "exact")
    assert found.where["posterior"] == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_every_step_holds_on_models_with_ties_and_sure_outcomes(tmp_path, seed):
    rng = np.random.default_rng(seed)
    means = np.vstack([[[0.7, 0.2, 0.5], [0.1, 0.9, 0.5]], rng.choice([0, 0.3, 0.5, 0.7, 1], (2, 3))])
    model = model_setting(tmp_path, prior=rng.dirichlet(np.ones(4)).tolist(), means=means.tolist())
    for name in ("additivity", "cauchy-schwarz", "entropy-budget.identity", "entropy-budget", "ratio.linear"):
        for policy in ("thompson", "ids"):
            assert result(name, f"{model} T=4 policy={policy}").verdict == "holds", (name, policy)
    assert result("ratio.arms", f"{model} T=5", variant="derived").verdict == "holds"
    assert result("ids", f"{model} T=5").verdict == "holds"


@pytest.mark.parametrize("name", ["entropy-budget", "cauchy-schwarz", "ratio.arms", "ratio.linear", "ids"])
def test_zero_information_is_never_a_pass(tmp_path, name):
    assert result(name, model_setting(tmp_path, prior=[1], means=[[0.7, 0.3]])).verdict == "vacuous"


def test_a_tiny_entropy_does_not_underflow_into_a_violation(tmp_path):
    model = model_setting(tmp_path, prior=[1, 1e-200], means=[[0.7, 0.3], [0.3, 0.7]])
    found = result("max-ratio", f"{model} T=3")
    assert found.verdict == "holds"
    assert found.bound > found.measured.value > 0


@pytest.mark.parametrize(
    ("name", "settings", "value"),
    [
        ("ratio.arms", "K=1000", 500),
        ("ratio.linear", "d=1000 L=2", 2000),
        ("shortest-path", "d=101", 50.5),
        ("additivity", "delta=1,2.5", 3.5),
        ("max-ratio", "Gamma=1 H=0.25 T=100", 5),
    ],
)
def test_a_bound_needs_only_its_own_arguments(name, settings, value):
    assert bb.bound(f"russo.{name}", *settings.split()).value == value


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("additivity", "T=21", "too large to list every history"),
        ("additivity", "delta=1", "is computed"),
        ("max-ratio", "Gamma=1", "is computed"),
        ("ids", "Gamma=1", "is computed"),
        ("cauchy-schwarz", "Gamma_mean=1", "is computed"),
        ("cauchy-schwarz", "delta=1,2 information=1", "an entry per period"),
        ("cauchy-schwarz", "delta=1e-200 information=1", "must be 0, or between"),
        ("ratio.arms", "example=scattered T=1e6", "too large to visit"),
        ("ratio.arms", "payoffs=1", "two numbers"),
        ("ratio.linear", "d=1e6", "at most 200 arms"),
        ("shortest-path", "d=5", "two edges a stage"),
        ("shortest-path", "stages=6 edges=independent", "too many"),
    ],
)
def test_bad_input_names_its_cause(name, settings, message):
    with pytest.raises(InputError, match=message):
        result(name, settings)


def test_ids_is_simulated_on_a_model_and_nowhere_else(tmp_path):
    path = model_setting(tmp_path, prior=[0.75, 0.25], means=[[0.5, 0.25], [0.5, 0.75]]).removeprefix("model=")
    # It plays evenly at first: (1/16 + 3/16)/2.
    assert bb.simulate("ids", model=path, T=1, exact=True).regret.value == pytest.approx(1 / 8)
    with pytest.raises(InputError, match="ids needs model=FILE"):
        bb.simulate("ids", "rewards=0.7,0.3", T=5)


def test_observing_each_edge_adds_a_half_per_stage_to_the_ratio():
    # The three stages are separate two-armed problems, each with a ratio near 1/2.
    found = result("shortest-path", "costs=unit feedback=edges T=1 fault=unscaled")
    assert (found.verdict, found.measured.value) == ("holds", pytest.approx(3 / 2, rel=1e-3))


@pytest.mark.parametrize("variant", ["derived", "printed", "corrected"])
def test_the_chain_rule_is_the_authors_under_each_name(variant):
    assert chain_rule.variant(variant)[1].provenance == "printed"
