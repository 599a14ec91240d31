"""Random classes, compiled and plain. A compiled method gives Python's value, type and bits, or gives up."""

import math
import random
import warnings

import numpy as np
import pytest
from numba import njit

from bandit_bounds.bandits.kernels.own.classes import as_number, held
from bandit_bounds.bandits.kernels.own.program import Program
from bandit_bounds.bandits.kernels.own.translation import translated_method
from bandit_bounds.bandits.kernels.own.values import FLOAT, Unsure
from bandit_bounds.core.python_files import import_file

SCALAR = [
    *(f"{{x}} {sign} {{x}}" for sign in ("+", "-", "*", "/", "//", "%", "<", "==", ">=", "&", "and", "or")),
    *(f"{name}({{x}})" for name in ("-", "abs", "int", "round", "float", "math.floor", "math.exp", "math.log")),
    *("{x} ** self.n", "self.n ** -self.m", "{x} << self.m", "min({x}, {x})", "max({x}, {x})", "np.exp({x})"),
]
MORE_SCALAR = [
    *(f"{name}({{x}})" for name in ("~", "not ", "bool", "math.ceil", "math.sqrt", "math.log1p", "np.log", "np.abs")),
    *("{x} >> self.m", "{x} ^ {x}", "{x} != {x}", "{x} < {x} <= {x}", "{x} if {x} else {x}", "float({x}) ** {x}"),
    *("math.pow({x}, {x})", "math.log({x}, {x})", "math.isnan({x})", "np.maximum({x}, {x})", "np.power({x}, {x})"),
    *("np.clip({x}, {x}, {x})", "np.floor({x})", "np.isinf({x})", "sum([{x}, {x}, 0.1])", "{x} in [{x}, 1]"),
    *("([{x}] * self.m + [{x}])[self.n]", "len(range(self.n, 7, self.m))", "any(i > {x} for i in range(self.m))"),
    *("self.rng.beta({x}, {x})", "self.rng.normal({x}, {x})", "self.rng.gamma({x})", "self.rng.uniform({x}, {x})"),
    *("self.rng.integers({x})", "self.rng.choice(self.m)", "self.rng.exponential({x})", "self.rng.random()"),
]
OF_VECTORS = [
    *(f"{{v}}.{name}()" for name in ("sum", "mean", "max", "min", "argmax", "argmin", "any", "all")),
    *("{v}[self.n]", "{v} @ {v}", "sum({v})", "max({v})", "{v}.tolist()[1]", "np.abs({v}).cumsum().searchsorted({x})"),
    *("self.rng.choice({v})", "self.rng.choice(len(self.u), p=np.abs(self.u) / np.abs(self.u).sum())"),
    *("stored({v}, self.n, {x})", "added({v}, {v})", "masked({v}, {x})", "{v}[self.n : self.m].sum()"),
]
VECTOR = [
    *(f"{{v}} {sign} {other}" for sign in ("+", "-", "*", "/", "<", "==", "&", "|", "^") for other in ("{v}", "{x}")),
    *(f"np.{name}({{v}})" for name in ("exp", "log", "sqrt", "abs", "cumsum", "floor", "isnan", "square", "tanh")),
    *("-{v}", "~{v}", "{x} - {v}", "{v} ** {x}", "{v} ** self.n", "self.n ** {v}", "{v} // {x}", "{v} % {x}"),
    *("np.where({v}, {x}, {v})", "np.minimum({v}, {x})", "np.clip({v}, {x}, {x})", "{v}.astype(int)"),
    *("np.array([item * {x} for item in {v}])", "np.full(len(self.u), {x})", "np.ones_like({v})", "{v}[{v} > 0]"),
    *("self.rng.permutation({v})", "self.rng.beta(np.abs({v}) + 0.01, 1)", "self.rng.random(len(self.u))"),
]
HEAD = """
import math
import numpy as np

def stored(v, i, x):
    v = v.copy()
    v[i] = x
    return v[i]

def added(v, w):
    same = v = v.copy()
    v += w
    return same.sum()

def masked(v, x):
    v = v.copy()
    v[v > 0] = x
    return v.sum()

class Drawn:
    def value(self):
"""


def filled(form, draw, forms, depth):
    def part(options, leaves):
        if depth and draw.random() < 0.4:
            return filled(draw.choice(options), draw, forms, depth - 1)
        return f"self.{draw.choice(leaves)}"

    while "{x}" in form or "{v}" in form:
        form = form.replace("{x}", part(forms, "abc"), 1).replace("{v}", part(VECTOR, "uw"), 1)
    return f"({form})"


def number(draw):
    near = draw.choice([2**53, 2**62, 2**63, 2**64, 2**31, 3037000500, 2**99]) + draw.randint(-2, 2)
    sign, small = draw.choice([1, 1, -1]), draw.randint(-3, 5)
    odd = draw.choice([0.0, -0.0, 0.5, 2.5, 709.0, 710.0, -750.0, 1e308, 5e-324, math.inf, -math.inf, math.nan])
    return draw.choice(
        [
            *(small, small, sign * near, sign * draw.getrandbits(draw.randint(1, 99)), sign * float(near)),
            *(odd, draw.uniform(-3, 9), small > 0, np.bool_(small > 0), np.int64(small), np.float64(odd)),
            *(np.int64(sign * draw.getrandbits(draw.randint(1, 52))), np.float64(draw.uniform(-3, 9))),
        ]
    )


def array(draw, length):
    entries = draw.choice(
        [
            lambda: draw.uniform(-1, 9),
            lambda: float(number(draw)),
            lambda: draw.randint(-2, 5),
            lambda: draw.getrandbits(draw.randint(1, 52)),
            lambda: draw.random() < 0.5,
        ]
    )
    return np.array([entries() for _ in range(length)])


def new_player(kind, seed, which):
    draw, player = random.Random(seed), kind()
    player.which, player.n, player.m = which, draw.randint(-4, 4), draw.choice([0, 1, 2, 3, 62, 63, 64])
    player.a, player.b, player.c, length = number(draw), number(draw), number(draw), draw.choice([1, 2, 3, 9, 140])
    player.u, player.w, player.rng = array(draw, length), array(draw, length), np.random.default_rng(seed)
    return player


def bits(number):
    return number.kind, number.real.hex(), 0 if number.kind & FLOAT == FLOAT else number.whole


def compare(tmp_path, expressions, trials):
    branches = [f"        if self.which == {i}:\n            return {text}\n" for i, text in enumerate(expressions)]
    (tmp_path / "drawn.py").write_text(HEAD + "".join(branches), "utf-8")
    kind = import_file(tmp_path / "drawn.py").Drawn
    program = Program(new_player(kind, 0, 0), {})
    name = translated_method(program, "value")
    start, method = map(program.built().get, ("start", name))
    compiled, fields = njit(lambda values: method(start(values))), program.fields.values()
    answered = raised = 0
    for seed in range(trials * len(expressions)):
        plain, twin = (new_player(kind, seed, seed % len(expressions)) for _ in range(2))
        try:
            with warnings.catch_warnings(action="ignore"):
                expected = as_number(plain.value())
        except (ArithmeticError, ValueError, TypeError, IndexError, AttributeError):
            expected, raised = None, raised + 1
        try:
            value = compiled(held([field.read(twin) for field in fields], [field.sort for field in fields], []))
        except Unsure:
            continue
        answered += 1
        case = expressions[plain.which], vars(plain)
        assert expected is not None, case
        assert bits(value) == bits(expected), case
        assert twin.rng.random() == plain.rng.random(), case
    # Giving up is safe, so it must be rare enough for the test to mean something.
    assert raised > 0
    assert answered > (trials * len(expressions) - raised) / 2


def test_each_operation_on_numbers_is_pythons(tmp_path):
    draw = random.Random(0)
    compare(tmp_path, [filled(form, draw, SCALAR, depth=1) for form in SCALAR], trials=200)


@pytest.mark.slow
@pytest.mark.parametrize("depth", [0, 2])
@pytest.mark.parametrize("part", range(4))
def test_random_classes_compute_what_python_does(tmp_path, part, depth):
    draw, forms = random.Random(part), SCALAR + MORE_SCALAR + OF_VECTORS
    every = forms + [f"({form}){last}" for form in VECTOR for last in (".sum()", "[-1]")]
    compare(tmp_path, [filled(form, draw, forms, depth) for form in every[part::4]], trials=400)
