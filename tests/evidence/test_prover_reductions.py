"""Each reduction proves a lemma, and with no point tried it does not prove the lemma's false neighbour."""

from fractions import Fraction

import mpmath
import pytest

from bandit_bounds.evidence.prover import decision, reductions, tactics
from bandit_bounds.evidence.prover.context import Workspace
from bandit_bounds.evidence.prover.ends import NearZero
from bandit_bounds.evidence.prover.formulas import bare
from bandit_bounds.evidence.prover.gamma import stirling
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.evaluation import evaluate
from bandit_bounds.formula.expression import symbol
from bandit_bounds.formula.parser import parse
from bandit_bounds.reading.statements import read_claim

WHOLE = "n integer; n >= 1"
CHOICE = f"{WHOLE}; k integer; k >= 0; k <= n"
x = symbol("x")


def decided(statement, where, **options):
    claim = read_claim(statement, where.split("; "))
    return decision.decide(claim.statement, claim.region, **options)


def lemma(method, text, where, true, false, *, slow=False):
    """The constant # is `true` in the lemma, and `false` in its neighbour."""
    pair = [(text.replace("#", constant), where.replace("#", constant)) for constant in (true, false)]
    return pytest.param(method, *pair, id=text, marks=[pytest.mark.slow] * slow)


LEMMAS = [
    lemma("square", "sqrt(n S) + sqrt(a) <= sqrt((n + #)(S + a))", "n >= 0; S >= 0; a >= 0", "1", "0.999"),
    lemma("square", "|p - q| <= sqrt(kl(p, q)/#)", "p in (0, 1); q in (0, 1)", "2", "2.01", slow=True),
    lemma("leading term", "kl(d, 1 - d) >= log(1/(# d))", "d in (0, 1)", "2.4", "2.3"),
    lemma("leading term", "log(T)^3 <= # T", "T >= 1", "1.35", "1.34"),
    lemma("leading term", "log(x) log(1 - x) <= #", "x in (0, 1)", "0.481", "0.48"),
    lemma("With u = log(x)", "log(log(x))^2 <= # log(x)", "x >= 3", "0.55", "0.54", slow=True),
    lemma("At x = 1 − y", "x log(x) + y log(y) >= -log(2)", "x > 0; y > 0; x + y = #", "1", "0.999", slow=True),
    lemma("Subtract", "x >= a log(x)", "a > 0; x > 0; x >= # a log(a)", "2", "1.5", slow=True),
    lemma(
        "exponentials",
        "t <= log(# log((1 + a)/(c w))/w)/c",
        "t >= 1; a in (0, 1); c > 0; w in (0, 1]; log(log((1 + a) t)/w)/t >= c",
        "2",
        "1",
        slow=True,
    ),
    lemma("", "q <= p + sqrt(c/#)", "p in (0, 1); q in (0, 1); c > 0; kl(p, q) <= c", "2", "2.1", slow=True),
    lemma("two parts", "binom(n, k) <= (# n/k)^k", f"{CHOICE}; k >= 1", "e", "2.7", slow=True),
    lemma("Stirling", "Gamma(n + 1) <= # sqrt(n) (n/e)^n", WHOLE, "e", "2.718", slow=True),
    lemma("Stirling", "binom(2 n, n) <= 4^n/sqrt(# n)", WHOLE, "pi", "3.1416"),
    lemma("Stirling", "Gamma(x + 1/2) <= # sqrt(x) Gamma(x)", "x >= 1", "1", "0.9999"),
    lemma(
        "Stirling",
        "(k/n)^k (1 - k/n)^(n - k) <= # sqrt(n) Gamma(k + 1/2) Gamma(n - k + 1/2)/(pi Gamma(n + 1))",
        CHOICE,
        "2",
        "1.99",
        slow=True,
    ),
]


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(decision, "MOST_WORK", 400_000)
    monkeypatch.setattr(decision, "MOST_NODES", 1000)
    monkeypatch.setattr(tactics, "BOX_NODES", 1000)
    monkeypatch.setattr(reductions, "BOX_NODES", 5000)


@pytest.mark.parametrize(("method", "true", "false"), LEMMAS)
def test_a_reduction_proves_the_lemma_and_not_its_neighbour(method, true, false, monkeypatch, request):
    """A quick pair has one budget and no search, so the neighbour gets as far as the lemma does."""
    is_slow = bool(request.node.get_closest_marker("slow"))
    monkeypatch.setattr(decision, "MOST_NODES", 1000)
    if not is_slow:
        monkeypatch.setattr(decision, "MOST_WORK", 600_000)
    steps = decided(*true, refutes=is_slow).steps
    assert steps
    assert method in " ".join(steps)
    assert not decided(*false, refutes=False).is_proved


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize(
    ("statement", "where"),
    [
        ("sqrt(x) <= y", "x in [0, 1]; y <= -1"),  # True once it is squared.
        ("sqrt(x) > -y", "x >= 0; y >= 0"),
        ("sqrt(x^2 + y^2) < x + y", "x >= 0; y > 0"),
        ("log(x) >= -1000", "x in (0, 1)"),
        ("x^(1/10) log(x)^2 <= 50", "x in (0, 1)"),  # It fails only near exp(−20).
        ("log(x)^9 <= 1000000 sqrt(x)", "x >= 1"),
        ("Gamma(x) >= 0", "x >= 0"),
        ("x Gamma(x) >= Gamma(x + 1)", "x > -1/2"),
        ("binom(n, 2) > 0", WHOLE),
    ],
)
def test_no_sign_or_end_is_overlooked(statement, where):
    assert not decided(statement, where, refutes=False).is_proved


@pytest.mark.parametrize(
    "statement", ["Gamma(5/2) <= 3 sqrt(pi)/4", "Gamma(1/2)^2 >= pi", "binom(1/2, 1/2) >= 1", "binom(n, 1) <= n"]
)
def test_exact_values_close_an_equality(statement):
    assert decided(statement, WHOLE).is_proved
    assert not decided(statement.replace("=", ""), WHOLE).is_proved


@pytest.mark.parametrize("shift", [Fraction(0), Fraction(1, 2), Fraction(1)])
@pytest.mark.parametrize("is_sharp", [False, True])
def test_stirlings_bounds_are_true(shift, is_sharp):
    bounds = [stirling(x, shift, is_upper=is_upper, is_sharp=is_sharp) for is_upper in (False, True)]
    with mpmath.workdps(80):
        for at in (mpmath.mpf(2) ** power for power in range(-20, 30)):
            low, high = (evaluate(bound, {"x": at}) for bound in bounds)
            assert low < mpmath.loggamma(at + float(shift)) < high


@pytest.mark.parametrize(
    "text",
    [
        "1/1000 + x log(x)",
        "sqrt(x) - x log(x)^4",
        "log(log(1/x)) - 2",
        "-log(x) - 20 log(-log(x))",
        "exp(1/x) - 1/x^7",
        "x^5 - exp(-1/sqrt(x))",
        "log(1 + x) - 0.99 x",
        "x^x - 0.999",
        "1/log(1/x) - 100 sqrt(x + x^2)",
    ],
)
def test_a_sign_near_zero_is_the_sign_at_points_there(text):
    tree, claims = bare(parse(text, ["x"])), 0
    for reach in reductions.REACHES:
        near = Workspace(10**7, samples=False).region({"x": Domain(0, reach, is_low_open=True)})
        for sign in (1, -1):
            if NearZero(near.atoms, reach).is_positive(near.term(sign * tree)):
                claims += 1
                with mpmath.workdps(200):
                    points = (mpmath.mpf(float(reach)) / 2**power for power in range(0, 200, 4))
                    assert all(sign * evaluate(tree, {"x": at}) > 0 for at in points)
    assert claims or "log(log" in text or "log(-log" in text
