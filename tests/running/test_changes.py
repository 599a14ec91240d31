from dataclasses import replace

import pytest

from bandit_bounds.claims.case import Role
from bandit_bounds.claims.result import Result
from bandit_bounds.core.verdict import Estimate, Evidence, Verdict
from bandit_bounds.running.changes import changes_between
from bandit_bounds.running.history import add_to_history
from bandit_bounds.running.record import Run


def result(verdict="holds", value=50.0, stderr=1.0, bound=100.0, expected="holds", **fields):
    return Result(
        claim="c",
        variant="corrected",
        case="x",
        verdict=Verdict(verdict),
        measured=Estimate(value, stderr, 0, 99),
        relation="≤",
        bound=bound,
        tightness=value / bound,
        seed=1,
        replay="",
        role=Role.CHECK,
        expected=Verdict(expected),
        method="simulation",
        settings={},
        **fields,
    )


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        (result(), result(value=58), []),
        (result(), result(value=59), ["tightness"]),
        (result(stderr=0), result(value=50.01, stderr=0), ["tightness"]),
        (result(stderr=0, where={"x": 1}), result(value=102, bound=200, stderr=0, where={"x": 2}), []),
        (result(stderr=0, where={"x": 1}), result(value=120, bound=200, stderr=0, where={"x": 2}), ["tightness"]),
        (result(where={"K": 2}, runs=256), result(value=90, where={"K": 8}, runs=256), []),
        (result(where={"x": 1}), result(value=90, where={"x": 2}, evidence=Evidence.INTERVAL), []),
        (result(), result(bound=101), ["bound"]),
        (result(bound_varies=True), result(bound=110, bound_varies=True), []),
        (result(bound_varies=True), result(bound=200, bound_varies=True), ["tightness"]),
        (result(), result("violated"), ["new-violation"]),
        (result(), result("violated", bound=40), ["new-violation", "bound"]),
        (result(), result("violated", value=200), ["new-violation"]),
        (result("violated"), result("violated"), []),
        (result("violated"), result(), ["mended"]),
        (result("violated", expected="violated"), result(expected="violated"), ["newly-unexpected"]),
        (result(), result("vacuous", expected="vacuous"), ["verdict"]),
        (replace(result(), case="other"), result("violated"), ["new-violation"]),
        (replace(result(), case="other"), result("violated", expected="violated"), []),
    ],
)
def test_only_what_is_beyond_noise_is_a_change(old, new, kinds):
    assert [change.kind for change in changes_between([old], [new])] == kinds


@pytest.mark.parametrize(("verdict", "named"), [("inconclusive", ["c skipped."]), ("holds", [])])
def test_a_failure_that_the_budget_left_out_is_named(tmp_path, verdict, named):
    first = Run(profile="nightly", seed=1, results=[result(), replace(result(verdict), case="skipped")])
    add_to_history(first, tmp_path)
    cut = add_to_history(Run(profile="nightly", seed=2, results=[result()], not_reached=["c skipped"]), tmp_path)
    assert [notice.partition(": ")[2] for notice in cut.notices] == named
