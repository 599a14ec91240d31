"""What the prover proves, and above all what it does not. With `refutes=False` only its logic stands in the way."""

import itertools
import random
from fractions import Fraction
from functools import partial

import mpmath
import pytest

from bandit_bounds.evidence.prover import decision, search, tactics
from bandit_bounds.evidence.prover.axioms import AXIOMS
from bandit_bounds.evidence.prover.context import Workspace
from bandit_bounds.evidence.prover.formulas import ONE, NotShownError
from bandit_bounds.evidence.prover.hints import Lemma, Telescope
from bandit_bounds.evidence.prover.limits import Limit
from bandit_bounds.evidence.prover.ranges import enclose
from bandit_bounds.formula.arithmetic import Sum, exp, kl, log, maximum, minimum, quotient, sqrt, with_limit
from bandit_bounds.formula.domain import Domain, integer, interval
from bandit_bounds.formula.evaluation import evaluate
from bandit_bounds.formula.expression import PI, Var, as_expression, equals, node, symbol
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region

x, y, n, m, t = map(symbol, "xynmt")
REAL, POSITIVE, UNIT, FROM_ZERO = "(-inf, inf)", "(0, inf)", "[0, 1]", "[0, inf)"
Phi, ceil, floor = (partial(node, operator) for operator in ("Phi", "ceil", "floor"))
ROOTS = Sum(1 / sqrt(maximum(1, t)), t, 0, n - 1)


def decided(statement, where, **options):
    domains = {name: interval(d) if isinstance(d, str) else d for name, d in where.items() if name in "xynm"}
    return decision.decide(statement, Region(domains).given(*where.get("given", ())), where.get("hints", ()), **options)


def each(cases):
    return pytest.mark.parametrize(("statement", "where"), cases, ids=[to_text(case[0]) for case in cases])


@pytest.fixture
def few_boxes(monkeypatch):
    monkeypatch.setattr(search, "POINTS", 20)
    monkeypatch.setattr(decision, "FIRST_NODES", 2000)
    monkeypatch.setattr(tactics, "BOX_NODES", 2000)


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(search, "POINTS", 40)
    monkeypatch.setattr(decision, "MOST_WORK", 250_000)
    monkeypatch.setattr(decision, "MOST_NODES", 1000)
    monkeypatch.setattr(tactics, "BOX_NODES", 1000)


@each(
    [
        (log(x) <= 2 * (sqrt(x) - 1), {"x": POSITIVE}),
        (exp(x) > 1 + x, {"x": POSITIVE}),
        (exp(x) >= 1 + x + x**2 / 2 + x**3 / 6 + x**4 / 24, {"x": FROM_ZERO}),
        (log(x) <= 3 * x / 8, {"x": POSITIVE}),
        (x**y <= 1 - y + y * x, {"x": FROM_ZERO, "y": UNIT}),
        (x * exp(y) <= y * exp(y), {"x": REAL, "y": REAL, "given": [x <= y]}),
        (minimum(quotient(1, x), 2) * x <= 1, {"x": FROM_ZERO}),
        (with_limit((exp(x) - 1) / x, x, 1) > 0, {"x": REAL}),
        (equals(log(x * y**2), log(x) + 2 * log(y)), {"x": POSITIVE, "y": POSITIVE}),
        (n <= n**3, {"n": integer(0)}),
        (m + 1 <= n, {"m": Domain(whole=True), "n": Domain(whole=True), "given": [m < n]}),
        (ROOTS <= 2 * sqrt(n), {"n": integer(1)}),
        (Sum(1 / t, t, 1, n) >= log(n + 1), {"n": integer(0)}),
        (Sum(1 / t**2, t, m + 1, n) <= 1 / m, {"m": integer(1), "n": integer(1)}),
        (Sum(1 / t**2, t, 1, n) <= 2, {"n": integer(1), "hints": [Telescope(-1 / t, t)]}),
        (equals(Phi(x) + Phi(-x), 1), {"x": REAL}),
        (Phi(x) < Phi(y), {"x": REAL, "y": REAL, "given": [x < y]}),
        (Phi(-x) < exp(-(x**2) / 2) / (x * sqrt(2 * PI)), {"x": POSITIVE}),
        (2 * floor(x) > x, {"x": "[1, inf)"}),
        (n * x >= 8, {"n": integer(0), "x": POSITIVE, "given": [n >= ceil(8 / x)]}),
        (ceil(n / 2) + floor(n / 2) < n + 1, {"n": integer(0)}),
        (log(1 + x) >= x * log(2 * ONE), {"x": UNIT}),
        (x * exp(-y * x**2) <= 1 / sqrt(2 * exp(ONE) * y), {"x": FROM_ZERO, "y": POSITIVE}),
        (x >= y * log(x), {"x": "[1, inf)", "y": "[3, inf)", "given": [x >= 2 * y * log(y)]}),
    ]
)
@pytest.mark.usefixtures("few_boxes")
def test_it_proves(statement, where):
    assert decided(statement, where).is_proved


@pytest.mark.usefixtures("few_boxes")
@pytest.mark.parametrize(
    ("statement", "where", "method"),
    [
        (log(1 + 1 / x) > 1 / (x + 0.5) + 1 / (12 * (x + 0.5) ** 3), {"x": POSITIVE}, "limit"),
        (exp(-x) <= 1 - (1 - exp(-ONE)) * x, {"x": UNIT}, "end of the range"),
    ],
)
def test_a_method_works_without_boxes(statement, where, method, monkeypatch):
    monkeypatch.setattr(tactics.Tactics, "_by_boxes", lambda *_: None)
    monkeypatch.setattr(tactics.Tactics, "_by_solver", lambda *_: None)
    monkeypatch.setattr(tactics.Tactics, "_by_monotonicity", lambda *_: None)
    monkeypatch.setattr(decision, "can_enclose", lambda _: False)
    assert method in " ".join(decided(statement, where).steps)


@pytest.mark.parametrize(
    "tree",
    [(2 * x + 1) / (x - 3), x**3 * exp(-x), log(x) / sqrt(x), log((3 * x + 1) / x), Phi(x) - x * Phi(-x), x / exp(x)],
    ids=to_text,
)
def test_a_limit_is_the_value_far_out(tree):
    limit = Limit("x", 1, Workspace(10**6, samples=False).region({}))(tree)
    with mpmath.workdps(50):
        assert float(enclose(limit, {}, {}).low) == pytest.approx(
            float(evaluate(tree, {"x": mpmath.mpf(10) ** 30})), abs=1e-9
        )


@pytest.mark.parametrize("tree", [log(x), (x + 1) - x, x * exp(1 / x) - x, 1 / exp(-x), log(exp(-x)) / x], ids=to_text)
def test_no_limit_is_read_from_leading_terms_that_do_not_tell(tree):
    with pytest.raises(NotShownError):
        Limit("x", 1, Workspace(10**6, samples=False).region({}))(tree)


FALSE = [
    # By a little.
    (log(x) <= 0.3678 * x, {"x": POSITIVE}),
    (exp(x) > 1 + x, {"x": FROM_ZERO}),
    (exp(x) >= 1 + x + x**2 / 2, {"x": "[-0.001, inf)"}),
    (x**y <= 1 - y + y * x, {"x": FROM_ZERO, "y": "[0, 1.001]"}),
    (kl(x, y) >= 2.0001 * (x - y) ** 2, {"x": "(0, 1)", "y": "(0, 1)"}),
    (log(log(x)) <= 1000, {"x": "[2, inf)"}),
    (x * (x - 1) ** 2 > 0, {"x": POSITIVE}),
    (log(1 + x) >= x * log(2 * ONE) + x / 10**70, {"x": UNIT}),
    (log(1 + x) > x * log(2 * ONE), {"x": "(0, 1]"}),
    (log(1 + x) >= x * log(2 * ONE), {"x": "[0, 1.001]"}),
    (x * exp(-x) < exp(-ONE), {"x": FROM_ZERO}),
    (x * exp(x) > 0, {"x": FROM_ZERO}),
    (Phi(-x) >= 1e-30, {"x": FROM_ZERO}),
    (Phi(x) <= 0.5 + 0.398 * x, {"x": UNIT}),
    # At a jump, where the slope is 0 on either side.
    (ceil(x) <= x + 0.999, {"x": UNIT}),
    (floor(x) <= 0, {"x": UNIT}),
    (floor(x) - x >= -0.999, {"x": "[5, inf)"}),
    (y <= 1, {"x": UNIT, "y": FROM_ZERO, "given": [y <= ceil(2 * x)]}),
    # Between whole numbers, or at one.
    (x <= x**3, {"x": FROM_ZERO}),
    (n < n**3, {"n": integer(1)}),
    (x + 1 <= n, {"x": REAL, "n": Domain(whole=True), "given": [x < n]}),
    # Across a pole, or across a gap in the region.
    (-1 / x >= 1, {"x": "[-1, inf)", "given": [x**2 >= 1]}),
    (x**3 - 3 * x >= -1.375, {"x": FROM_ZERO, "given": [(x <= 0) | (x >= 1)]}),
    (exp(x) - 2 * x >= 1, {"x": FROM_ZERO, "given": [x * (x - 1) >= 0]}),
    (x - y <= 0.2, {"x": UNIT, "y": UNIT, "given": [x + y >= 1.5, y >= x**2 - 0.1]}),
    # At an edge, by a convention.
    (x**y <= 0.5, {"x": "[0, 0]", "y": UNIT}),
    (kl(x, y) <= 1000, {"x": "[1/2, 1/2]", "y": UNIT}),
    (quotient(1, x) * x <= 1, {"x": UNIT}),
    (with_limit(x / x, x, 2) <= 1, {"x": REAL}),
    # Sums.
    (ROOTS <= 1.9999 * sqrt(n), {"n": integer(1)}),
    (Sum(1, t, 1, n) <= n, {"n": integer(-1)}),
    (Sum(1 / t**2, t, 1, n) <= 1.6, {"n": integer(1), "hints": [Telescope(-0.6 / t, t)]}),
    # A false lemma, and true ones used outside their domains.
    (log(x) <= x / 3, {"x": POSITIVE, "hints": [Lemma(log(Var("x", POSITIVE)) <= x / 3)]}),
    (x <= x**2, {"x": POSITIVE, "hints": [Lemma(Var("u", "[1, inf)") <= symbol("u") ** 2, {"u": x})]}),
    (x <= x**2, {"x": POSITIVE, "hints": [Lemma(Var("u", integer(0)) <= symbol("u") ** 2, {"u": x})]}),
    (x > 0, {"x": "[0, 0]", "hints": [Lemma(1 / Var("u", POSITIVE) > 0, {"u": quotient(1, x)})]}),
]
UNDEFINED = [
    (x / x >= 1, {"x": REAL}),
    (exp(log(x)) >= x, {"x": REAL}),
    (sqrt(x) ** 2 >= x, {"x": REAL}),
    (0 * sqrt(x) >= 0, {"x": REAL}),
    (log(x**2) >= 2 * log(x), {"x": "(-inf, 0)"}),
    (ceil(1 / x) - ceil(1 / x) >= 0, {"x": REAL}),
    (minimum(0, 1 / x) <= 0, {"x": REAL}),
    (Sum(1 / t, t, 0, n) ** 2 >= 0, {"n": integer(0), "hints": [Telescope(t, t)]}),
]


@each(FALSE + UNDEFINED)
@pytest.mark.usefixtures("small_budget")
def test_its_logic_proves_nothing_false(statement, where):
    assert not decided(statement, where, refutes=False).is_proved


@each(UNDEFINED)
@pytest.mark.usefixtures("small_budget")
def test_it_names_a_point_where_a_side_is_undefined(statement, where):
    assert min(decided(statement, where).undefined_at.values()) <= 0


@pytest.mark.usefixtures("small_budget")
def test_it_finds_a_pole_inside_the_region():
    assert decided((7 * x - 22) ** -2 >= 0, {"x": POSITIVE}).undefined_at == {"x": Fraction(22, 7)}


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize(
    ("statement", "where", "is_right"),
    [
        (log(x) < 7 * x / 3 - 1 - log(7 * ONE) + log(3 * ONE), {"x": POSITIVE}, lambda x: x == Fraction(3, 7)),
        (exp(x) - 5 * x + x**2 >= -1.2900331, {"x": REAL}, lambda x: mpmath.exp(x) - 5 * x + x**2 < -1.2900331),
        (log(x) <= 200, {"x": POSITIVE}, lambda x: mpmath.log(int(x)) > 200),
        (Sum(1 / t, t, 1, n) <= 25, {"n": integer(1)}, lambda n: mpmath.harmonic(int(n)) > 25),
        (
            x * y <= 24,
            {"x": POSITIVE, "y": POSITIVE, "given": [equals(3 * x + 7 * y, 50)]},
            lambda x, y: 3 * x + 7 * y == 50 and x * y > 24,
        ),
    ],
    ids=["equality", "sliver", "huge", "long sum", "on a line"],
)
def test_it_finds_a_rare_counterexample(statement, where, is_right):
    assert is_right(**decided(statement, where).counterexample)


def test_a_counterexample_meets_the_assumptions():
    point = decided(x * y <= 10, {"x": POSITIVE, "y": POSITIVE, "given": [x + y <= 7]}).counterexample
    assert point["x"] + point["y"] <= 7
    assert point["x"] * point["y"] > 10


def test_it_names_the_conventions_that_it_used():
    assert decided(x * log(x) >= x - 1, {"x": FROM_ZERO}).conventions == ["0 log 0 = 0"]
    assert decided(x * log(x) >= x - 1, {"x": POSITIVE}).conventions == []


@pytest.mark.usefixtures("small_budget")
def test_it_says_what_is_left():
    left = decided((x >= 0) & (log(log(x)) <= 1000), {"x": "[2, inf)"}).left_to_prove
    assert left == "log(log(x)) ≤ 1000, for x in [2, ∞)"


def test_a_proof_names_its_anchor_and_is_the_same_each_time():
    first, second = (decided(log(x) <= 3 * x / 8, {"x": POSITIVE}).steps for _ in range(2))
    assert first == second
    assert "least at x = 8/3" in first[0]


@pytest.mark.parametrize("kind", AXIOMS)
def test_the_axioms_are_true(kind):
    sizes = [mpmath.mpf(size) for size in ("1e-6", "0.01", "0.5", "0.99", "1", "1.01", "2", "3", "40")]
    with mpmath.workdps(400):
        for a in sizes if kind in ("log", "Gamma") else [0 * sizes[0], *sizes, *(-size for size in sizes)]:
            values = {"a": a, "y": getattr(mpmath, "ncdf" if kind == "Phi" else kind.lower())(a)}
            assert all(evaluate(axiom, values) for axiom in itertools.chain(*AXIOMS[kind]))


def random_tree(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([x, x, x, y, *map(as_expression, (1, 2, 0.5))])
    operator = rng.choice(
        [*"++--**/^", "min", "max", "sqrt", "log", "log", "exp", "exp", "abs", "Phi", "ceil", "floor"]
    )
    return node(operator, *(random_tree(rng, depth - 1) for _ in range(1 + (operator in (*"+-*/^", "min", "max")))))


def false_inequality(seed):
    """Its bound is just under the largest value on a grid, by mpmath, so that it is often nearly true."""
    rng = random.Random(seed)
    tree, where = random_tree(rng, 3), {"x": rng.choice([REAL, FROM_ZERO, POSITIVE, "[1, inf)", UNIT]), "y": "[1, 2]"}
    xs = [value for value in (-30, -2, -1, -0.5, 0, 0.125, 0.5, 1, 2, 3, 30) if value in interval(where["x"])]
    with mpmath.workdps(50):
        values = [evaluate(tree, {"x": mpmath.mpf(a), "y": mpmath.mpf(b)}) for a in xs for b in (1, 1.5, 2)]
        largest = max((value for value in values if abs(value) < 1e9), default=None)
        return None if largest is None else (tree <= Fraction(int(mpmath.floor(largest * 10**9)) - 1, 10**9), where)


@pytest.mark.usefixtures("small_budget")
def test_no_random_false_inequality_is_proved():
    cases = list(filter(None, map(false_inequality, range(30))))
    assert len(cases) > 20
    assert [to_text(case[0]) for case in cases if decided(*case, refutes=False).is_proved] == []
