"""Two facts of section 2: a Beta cdf is a binomial tail, and the Bayes-UCB index is at most the KL-UCB index."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import Floats, Var, check, control, equals, log
from bandit_bounds.papers.kkm.indices import bayes_ucb_index, kl_ucb_index
from bandit_bounds.papers.kkm.setting import paper

LARGEST_SHAPE = 12


def _read_fraction(text: str) -> Fraction:
    value = authoring.real(0, 1)(text)
    fraction = Fraction(text.strip().replace("−", "-") if "/" in text else repr(value))
    if fraction.denominator > 10**30:
        raise authoring.InputError("its denominator is above 1e30, which is too long for rational arithmetic")
    return fraction


@authoring.quantity("Pr(Beta(#1, #2) ≤ #3)", r"\Pr(\mathrm{Beta}(#1, #2) \le #3)")
def beta_cdf(a: int, b: int, y: Fraction) -> authoring.Computed:
    """Rational arithmetic, with the density integrated term by term."""
    (top, bottom), common = y.as_integer_ratio(), math.lcm(*range(a, a + b))
    coefficients = [(-1) ** k * math.comb(b - 1, k) * common // (a + k) for k in range(b)]
    integral = Fraction(
        sum(c * top ** (a + k) * bottom ** (b - k) for k, c in enumerate(coefficients)), bottom ** (a + b)
    )
    note = (
        f"A shape that is not given is tried up to {LARGEST_SHAPE}. Both sides are polynomials in y of degree "
        "below a + b, so where y is not given, the points tried settle every y."
    )
    return authoring.Computed(integral / sum(coefficients), where={"a": a, "b": b, "y": str(y)}, notes=(note,))


def binomial_tail(a: int, b: int, y: authoring.Real) -> authoring.Real:
    """1 − Pr(Bin(a + b − 1, y) ≤ a − 1), in the arithmetic of y."""
    n = a + b - 1
    return 1 - sum(math.comb(n, k) * y**k * (1 - y) ** (n - k) for k in range(a))


def _shapes_and_points(given: authoring.Instance) -> Iterator[dict[str, Any]]:
    shapes = [[given[name]] if name in given else range(1, LARGEST_SHAPE + 1) for name in "ab"]
    for a, b in itertools.product(*shapes):
        points = [given["y"]] if "y" in given else [Fraction(k, a + b + 2) for k in range(1, a + b + 2)]
        yield from ({"a": a, "b": b, "y": y} for y in points)


a = Var("a", authoring.integer(1, 100), "the first shape, a whole number")
b = Var("b", authoring.integer(1, 100), "the second shape, a whole number")
y = Var("y", _read_fraction, "the point in [0, 1], a decimal or a fraction")
tail = authoring.Quantity(
    "1 − Pr(Bin(#1 + #2 − 1, #3) ≤ #1 − 1)", r"1 - \Pr(\mathrm{Bin}(#1 + #2 - 1, #3) \le #1 - 1)", exact=binomial_tail
)

beta_binomial = paper.claim(
    "beta-binomial",
    "section 2, p. 3",
    equals(beta_cdf(a, b, y), tail(a, b, y)),
    title="A Beta cdf is a binomial tail",
    every=_shapes_and_points,
    faults={"extra-trial": authoring.Fault("the binomial has a + b trials", {tail(a, b, y): tail(a, b + 1, y)})},
    cases=[check(), check("a=30 b=70 y=1/3"), check("y=0"), check("y=1"), control("fault=extra-trial")],
)


def _counts_and_rounds(given: authoring.Instance) -> list[authoring.Family]:
    def point(failures: Floats, share: Floats, horizon: Floats, progress: Floats) -> dict[str, Any]:
        # The search keeps S < N where it can: at S = N the index u is 1 by convention.
        N = given.get("N", given.get("S", 0) + failures.astype(int))
        S = given.get("S", np.round(share * np.maximum(N - 1, 0)).astype(int))
        T = given.get("T", np.maximum(given.get("t", 3), horizon.astype(int)))
        t = given.get("t", np.minimum(np.round(T**progress).astype(int), T))
        return {"S": S, "N": N, "t": t, "T": T}

    coordinates = {
        "failures": authoring.between(1, 1000, log=True, whole=True),
        "share": authoring.between(0, 1),
        "horizon": authoring.between(3, 1e6, log=True, whole=True),
        "progress": authoring.between(0, 1),
    }
    return [] if all(name in given for name in "SNtT") else [authoring.Family(coordinates, point, generations=60)]


S = Var("S", authoring.integer(0, 10**5), "the arm's successes")
N = Var("N", authoring.integer(0, 10**5), "the arm's draws")
t = Var("t", authoring.integer(1), "the round")
T = Var("T", authoring.integer(1), "the horizon")
level = log(t) + log(log(T))
quantile_level = authoring.Constant(level)

index_order = paper.claim(
    "index-order",
    "section 2, p. 3, quoted from Kaufmann, Cappé and Garivier, Lemma 1, p. 596",
    bayes_ucb_index(S, N, quantile_level) <= kl_ucb_index(S, N, level),
    title="The Bayes-UCB index is at most the KL-UCB index",
    text=authoring.Text(
        authoring.Access.FIRST_HAND,
        "Kaufmann, Cappé and Garivier, On Bayesian Upper Confidence Bounds for Bandit Problems, the PMLR version, "
        "volume 22, 2012",
    ),
    hypotheses=[authoring.Hypothesis("range", (T >= 3) & (t <= T) & (S <= N), "T ≥ 3, t ≤ T and S ≤ N")],
    search=_counts_and_rounds,
    faults={
        "squared-order": authoring.Fault("the quantile has the order 1 − 1/(t log T)²", {quantile_level: 2 * level})
    },
    uses=["kkm.beta-binomial"],
    notes=[
        "q is the quantile of order 1 − 1/(t log T) of Beta(S + 1, N − S + 1).",
        "Their lemma has the order 1 − 1/(t (log T)^c) and the level log t + c log log T; this is its case c = 1. "
        "Its lower limit on q is not checked.",
        "They print ≤. Kaufmann, Korda and Munos, whom we know second-hand, quote it as strict.",
        "They take the largest x > S/N. An arm that has never failed has no such x, and its index is taken to be 1.",
    ],
    cases=[
        check(),
        check("S=0", why="Both indices have closed forms."),
        check("S=5 N=10 t=50 T=100"),
        check("S=1000 N=1000 t=1e12 T=1e12", why="In doubles q all but rounds to 1."),
        control("fault=squared-order"),
        control("scale=0.9"),
    ],
)
