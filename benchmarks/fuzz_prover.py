"""Fuzzes the parser and the prover. It exits with 1 on a traceback, or on a proof that mpmath contradicts.

python benchmarks/fuzz_prover.py --texts 20000 --inequalities 300 --lemmas 300 --tails 300
"""

import argparse
import collections
import itertools
import operator
import random
import sys
from fractions import Fraction

import mpmath
from random_lemmas import random_lemma
from random_tails import random_tail

from bandit_bounds.core.errors import InputError
from bandit_bounds.evidence import capped
from bandit_bounds.evidence.prover import decision
from bandit_bounds.evidence.prover.sequences import goals
from bandit_bounds.evidence.prover.tails import statements
from bandit_bounds.formula.notation import to_latex, to_text
from bandit_bounds.reading.statements import read_claim

PIECES = [
    *"xxyyte()[]{}|^_+-*/,.$\\ 0129√Σ²α⌈⌉⌊⌋Φ=<>;",
    *("log", "log_+", "min", "kl", "cosh", "erfc", "sum(", ", t, 1, ", r"\sum_{t=1}^", r"\frac", r"\sqrt", "1e9", ".."),
    *(" in ", " and ", " integer", "inf", r"\le ", r"\mathbb{N}"),
]
GOOD_FORMULAS = [
    r"\sum_{t=1}^{y} \frac{x}{\sqrt{t}}", "sum(1/t^2, t, 1, ⌈x⌉)", "kl(α, 1/2) + log_+(x y)", r"\Phi(-x) \cosh^2 y",
    r"\left\lfloor x/2 \right\rfloor + |y|", "Σ_{t=1..9}(t x)",
]  # fmt: skip
GOOD_REGIONS = [
    "0 < x, y <= 1 and x^2 != y", r"x \in [1, \infty), y integer", r"t \in \{1, \dots, T\}",
    r"w_{t,i} \in \mathbb{R}_+",
]  # fmt: skip
LEMMA_PIECES = [
    *PIECES, "a_i", "_{t+1}", "_{t,i}", r"\prod_{i=1}^", r"\max_{i=1}^", r"\infty", r"\|", r"^\top", "^{-1}", r"\det",
    r"\succeq ", r"\langle ", r"\rangle ", r"\Rightarrow ", "&", r"\\", "!", "'", "I", r"\mathbb{R}^d", " <= ",
    r"\Pr[", r"\mathbb{E}[", "Var[", r"\sim ", r"\exists t \le n: ", r"\forall ", " or ", " iid", "X_i", "X", "S_t",
]  # fmt: skip
GOOD_LEMMAS = [
    [r"\sum_{t=1}^T a_t/S_t \le 1 + \log(S_T)", "a_t >= 1", r"S_t = \sum_{s=1}^t a_s", "T in N"],
    [r"\prod_{i=1}^K p_i \le \max_{i=1}^K p_i", "p_i > 0", r"\sum_{i=1}^K p_i = 1", r"p_{i+1} \le p_i", "K in N"],
    [r"\sum_{t=1}^T g_t x_t \le T", "x_1 = 0", r"x_{t+1} = x_t - \eta g_t", "g_t in [0, 1]", r"\eta > 0", "T in N"],
    [r"\sum_{t=1}^T \min_{i=1}^K \ell_{t,i} \le T", r"\ell_{t,i} \in [0, 1]", "K, T in N"],
    [r"x > 1 \Rightarrow F(x, y) \le x^2 \le x^3 + \Gamma(x)", "F(u, v) = u v", "y = log(x)", "x > 0"],
    [r"\binom{n}{k} &\le n! \\ &\le n^n \label{last}", "n in N", r"k \in \{0, \dots, n\}"],
    [r"\sum_{t=1}^\infty q^t = q/(1 - q)", "q in (0, 1)"],
    [r"\langle x, A x \rangle \le \mathrm{tr}(A) \|x\|^2", r"x \in \mathbb{R}^d", r"A \in \mathbb{R}^{d \times d}",
     r"A \succ 0", "d in N"],
    [r"\|x_T\|_{V_T^{-1}} \le \det(V_T)", r"x_t \in \mathbb{R}^d", r"V_t = I + \sum_{s=1}^t x_s x_s^\top", "d, T in N"],
    [r"\Pr[\exists t \le n: |S_t| \ge x] \le 2 \exp(-x^2/(2n))", "X_i martingale", "X_i in [-1, 1]",
     r"S_t = \sum_{i=1}^t X_i", "n in N", "x > 0"],
    [r"\Pr[|X - m| \ge x] \le v/x^2", "X random", "E[X] = m", r"Var[X] \le v", "x, v > 0"],
    [r"\mathbb{E}[\max_{i=1}^n X_i] \le \sqrt{2 v \log n}", r"X_i \sim \mathcal{N}(0, v)", "n in N"],
    [r"\Pr[B \le x \text{ and } B > 0] \le E[B]", r"B \sim \mathrm{Binomial}(n, p)", "n in N", "x > 0"],
]  # fmt: skip
# Written apart from the package's own evaluation, so that a misreading shows too.
UNARY = {
    "sqrt": mpmath.sqrt, "log": mpmath.log, "exp": mpmath.exp, "abs": abs, "-": operator.neg, "Phi": mpmath.ncdf,
    "cosh": mpmath.cosh, "tanh": mpmath.tanh, "ceil": mpmath.ceil, "floor": mpmath.floor,
}  # fmt: skip
BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow}
SPREAD = [Fraction(x) for x in ("0", "1e-9", "1/64", "1/4", "1/2", "3/4", "1", "3/2", "2", "3", "7", "40")]
RANGES = {
    "in [0, 1]": lambda x: 0 <= x <= 1,
    "in [1, 3]": lambda x: 1 <= x <= 3,
    "in (-1, 2)": lambda x: -1 < x < 2,
    "> 0": lambda x: x > 0,
    ">= 1": lambda x: x >= 1,
    "real": lambda x: True,
}
TOLERANCE = 1e-40


def fuzz_parser(rng, count, counts):
    for _ in range(count):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 8)))
        is_formula = rng.random() < 0.6
        if rng.random() < 0.7:  # Pure noise is mostly refused at its first sign, so most texts are damaged good ones.
            good = rng.choice([*GOOD_FORMULAS, formula(rng, 2)[0]] if is_formula else GOOD_REGIONS)
            at = rng.randrange(len(good) + 1)
            text = good[:at] + rng.choice(PIECES) + good[at + rng.randrange(3) :]
        inequality, where = (f"{text} <= 1", "x, y, α real") if is_formula else ("1 <= 2", text)
        read(inequality, where, counts)


def read(statement, where, counts):
    try:
        claim = read_claim(statement, where)
        counts["texts read"] += bool(to_text(claim.statement) and to_latex(claim.statement) and str(claim.region))
    except InputError:
        counts["texts refused"] += 1
    except Exception as error:
        counts["FAULTS"] += 1
        print(f"{statement!r} where {where!r}: {error!r}")


def fuzz_lemma_reader(rng, count, counts):
    """A good lemma has one of its lines damaged, dropped, or taken from another lemma."""
    for _ in range(count):
        lines = list(rng.choice(GOOD_LEMMAS))
        line, kind = lines[place := rng.randrange(len(lines))], rng.random()
        at = rng.randrange(len(line) + 1)
        if kind < 0.7:
            lines[place] = line[:at] + rng.choice(LEMMA_PIECES) + line[at + rng.randrange(3) :]
        elif kind < 0.8:
            lines[place] = "".join(rng.choices(LEMMA_PIECES, k=rng.randint(1, 8)))
        else:
            lines[place : place + rng.randrange(2)] = rng.sample(rng.choice(GOOD_LEMMAS), 1 if kind < 0.95 else 0)
        read(lines[0], lines[1:], counts)


def real(value):
    if isinstance(value, mpmath.mpc) or abs(value) > 1e15:
        raise ArithmeticError
    return value


def formula(rng, depth):
    """Its text, and a function of x and y."""
    if depth == 0 or rng.random() < 0.15:
        leaf = rng.choice(["x", "x", "x", "y", "1", "2", "0.5"])
        return leaf, lambda x, y: {"x": x, "y": y}[leaf] if leaf in "xy" else mpmath.mpf(leaf)
    (a, f), kind = formula(rng, depth - 1), rng.random()
    if kind < 0.4:
        name = rng.choice([*UNARY, "sqrt", "log", "exp"])
        return f"({name}({a}))", lambda x, y: real(UNARY[name](f(x, y)))
    b, g = formula(rng, depth - 1)
    if kind < 0.5:
        pick = rng.choice([min, max])
        return f"{pick.__name__}({a}, {b})", lambda x, y: pick(f(x, y), g(x, y))
    sign = rng.choice(list(BINARY))
    return f"(({a}) {sign} ({b}))", lambda x, y: real(BINARY[sign](f(x, y), g(x, y)))


def values(function, points):
    """A point at which it is undefined or huge is left out, since the prover's conventions may give it a value."""
    for point in points:
        try:
            yield function(*map(mpmath.mpmathify, point))
        except (ArithmeticError, ValueError):
            continue


def decide_briefly(claim):
    decision.MOST_WORK, decision.MOST_NODES = 200_000, 10_000
    goals.MOST_WORK = statements.MOST_WORK = 4_000_000
    return decision.decide(claim.statement, claim.region, refutes=False)


def fuzz_prover(rng, count, counts):
    """Each bound is set at the largest value seen, a little under it (so false), or a little over."""
    while counts["inequalities"] < count:
        (text, function), ranges = formula(rng, 3), rng.choices(list(RANGES), k=2)
        axes = [sorted({x for size in SPREAD for x in (size, -size) if RANGES[name](x)}) for name in ranges]
        points = list(itertools.product(*axes))
        if not (seen := list(values(function, points))):
            continue
        shift = rng.choice([-1e-12, -1e-3, 0, 1e-3, 1])
        bound = mpmath.nstr(mpmath.nint((max(seen) + shift) * 10**15) / 10**15, 40)
        where = [f"{name} {place}" for name, place in zip("xy", ranges, strict=True)]
        try:
            claim = read_claim(f"{text} <= {bound}", where)
        except InputError:
            continue
        counts["inequalities"] += 1
        counts["known to be false"] += max(seen) > mpmath.mpf(bound) + TOLERANCE
        try:
            if not capped.capped(decide_briefly, claim).is_proved:
                continue
        except capped.CapReachedError:
            counts["stopped at a cap"] += 1
            continue
        between = [[rng.uniform(*sorted(rng.sample(axis, 2))) for axis in axes] for _ in range(200)]
        seen += values(function, between)
        counts.update({"proved": 1, "points checked": len(seen)})
        if max(seen) > mpmath.mpf(bound) + TOLERANCE:
            counts["FAULTS"] += 1
            print(f"proved, yet false: {text} <= {bound} where {where}")


def fuzz_lemma_prover(lemmas, kind, counts):
    for lemma in lemmas:
        counts.update({kind: 1, f"{kind} known to be false": lemma.is_false})
        try:
            is_proved = capped.capped(decide_briefly, read_claim(lemma.statement, lemma.where)).is_proved
        except capped.CapReachedError:
            counts["stopped at a cap"] += 1
        except Exception as error:
            counts["FAULTS"] += 1
            print(f"{lemma}: {error!r}")
        else:
            counts[f"{kind} proved"] += is_proved
            if is_proved and lemma.is_false:
                counts["FAULTS"] += 1
                print(f"proved, yet false: {lemma}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=20_000)
    parser.add_argument("--inequalities", type=int, default=300)
    parser.add_argument("--lemmas", type=int, default=300)
    parser.add_argument("--tails", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options, counts = parser.parse_args(), collections.Counter(FAULTS=0)
    mpmath.mp.dps, capped.MOST_SECONDS = 80, 3
    fuzz_parser(random.Random(options.seed), options.texts, counts)
    fuzz_lemma_reader(random.Random(options.seed), options.texts, counts)
    for kind, make, count in (("lemmas", random_lemma, options.lemmas), ("tails", random_tail, options.tails)):
        rng = random.Random(options.seed)
        fuzz_lemma_prover([make(rng) for _ in range(count)], kind, counts)
    fuzz_prover(random.Random(options.seed), options.inequalities, counts)
    print(", ".join(f"{name}: {count:,}" for name, count in counts.items()))
    return int(counts["FAULTS"] > 0)


if __name__ == "__main__":
    sys.exit(main())
