import math

import pytest

from bandit_bounds import InputError, bound, check, show
from bandit_bounds.formula.evaluation import as_function
from bandit_bounds.formula.expression import substitute
from bandit_bounds.papers.pege import cycles, theorem3_1

REGRET, RISK = "pege.thm3.1.regret", "pege.thm3.1.risk"


@pytest.mark.parametrize(
    ("claim", "variant", "settings", "expected"),
    [
        (REGRET, None, "z=3,-4 T=100", 2 * math.sqrt(2) * 5.2 * 2 * 10),
        (REGRET, None, "z=0,0 T=100", math.inf),
        # ū = 2, J = 8 and λ0 = 1/4, so h3 = 4 and h4 = 2 · 8 · 9 · 4 = 576.
        (REGRET, None, "z=3,-4 axes=2,0.5 sigma=3 T=50", 576 * 5.2 * 2 * 10),
        (REGRET, "sharp", "z=3,-4 axes=2,0.5 sigma=3 T=50", (4 * 5 + 576 / 5) * 2 * 10),
        (RISK, None, "r=10 T=1e4", 4 * math.sqrt(2 * math.pi) * 10 * 100),
        (RISK, None, "z=0.1,0 T=50", 4 * 10 * 2 * 10),
    ],
)
def test_bounds_match_a_hand_calculation(claim, variant, settings, expected):
    assert bound(claim, *settings.split(), variant=variant).value == pytest.approx(expected)


def test_the_sharp_form_is_typeset_with_the_norm():
    assert "/‖z‖" in theorem3_1.regret.notation("sharp").text


@pytest.mark.parametrize("claim", [REGRET, RISK], ids=["regret", "risk"])
def test_no_constant_is_put_down_to_the_paper(claim):
    with pytest.raises(InputError, match="says only that a constant"):
        bound(claim, z="1,0", T=5, variant="printed")
    assert all(method["proxy"] for method in show(claim).methods)


def test_cycles_begun():
    cycle_of_period = [c for c in range(1, 12) for _ in range(3 + c)]
    assert [theorem3_1.cycles_begun(3, T) for T in range(1, len(cycle_of_period) + 1)] == cycle_of_period


@pytest.mark.parametrize(
    ("claim", "exploring", "exploiting"), [(theorem3_1.regret, 2 * 5, 2 / 5), (theorem3_1.risk, 2 * 7, 2 * 7)]
)
def test_the_ledgers_follow_the_constant_of_lemma_3_4(claim, exploring, exploiting):
    # With r = 2, period 10 falls in the third cycle, so each phase is charged 2 · 3 times.
    point = {"z": (3, 4), "M": 7, "r": 2, "T": 10, **theorem3_1.ON_THE_SPHERE}
    for changes, factor in (({}, 1), ({cycles.h1: 4}, 4)):
        steps = [as_function(substitute(step.value, changes), *point)(**point) for step in claim.ledgers[0].steps]
        assert steps == pytest.approx([6 * exploring, 6 * factor * exploiting])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("r=3 T=100", "missing z="),
        ("z=1,0 r=3 T=100", "z= has 2 entries"),
        ("z=1,0 axes=1,2,3 T=100", "axes= has 3 entries"),
        ("z=1e-200,0 T=100", "its norm"),
        ("z=1,0 noise=sign T=100", "simulate this instance"),
        ("z=1,0 axes=2,1 T=100", "simulate this instance"),
    ],
)
def test_bad_settings_are_refused_by_their_cause(settings, message):
    with pytest.raises(InputError, match=message):
        check(REGRET, *settings.split(), method="exact")
