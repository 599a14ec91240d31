import math

import mpmath
import numpy as np
import pytest
from flint import arb

from bandit_bounds.formula.arithmetic import Gamma
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.parser import parse


@pytest.mark.parametrize("word", ["Gamma", "Γ", r"\Gamma"])
def test_gamma_is_read(word):
    assert to_text(parse(f"{word}(x + 1)", ["x"])) == "Γ(x + 1)"


@pytest.mark.parametrize("kind", [float, np.array, mpmath.mpf, arb])
def test_gamma_is_defined_above_zero_only(kind):
    assert float(Gamma(kind(2.5))) == pytest.approx(0.75 * math.sqrt(math.pi))
    assert all(math.isnan(float(Gamma(kind(x)))) for x in (0.0, -0.5, -1.0))


def test_a_factorial_is_an_exact_ball():
    assert Gamma(arb(101)) == arb(math.prod(range(1, 101)))
