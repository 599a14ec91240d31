"""A user's program, written against release 7b37511. It is never edited, and printed.json is what it printed."""

import csv
import json
import tempfile
from pathlib import Path

import numpy as np

import bandit_bounds as bb
from bandit_bounds.authoring import (
    ANY_ADVERSARY,
    ANY_ENVIRONMENT,
    FULL_INFORMATION,
    GAPS,
    PI,
    Argument,
    Computed,
    Constant,
    E,
    Erratum,
    Family,
    Fault,
    Hypothesis,
    K,
    Ledger,
    Paper,
    Play,
    Pr,
    Step,
    Sum,
    T,
    Var,
    Variant,
    between,
    check,
    choice,
    control,
    equals,
    erratum,
    exp,
    integer,
    kl,
    log,
    maximum,
    minimum,
    policy,
    quantity,
    real,
    reals,
    regimes,
    smallest_gap,
    sqrt,
    sum_over,
    sum_over_gaps,
)

OWN = f"{Path(__file__).with_name('own_policy.py')}:Softmax"
TABLE = [[0.0, 1.0], [0.25, 0.5], [1.0, 0.0], [0.0, 0.75]]


class Alternate:
    def __init__(self, n_arms, rng):
        self.n_arms, self.t = n_arms, 0

    def select(self):
        return self.t % self.n_arms

    def update(self, arm, reward):
        self.t += 1


@quantity("H(#1)", "H_{#1}")
def harmonic(n):
    return Computed(sum(1 / k for k in range(1, n + 1)), 1e-13)


@quantity("g(#1, #2)", "g(#1, #2)")
def bump(x, shape):
    return x * (1 - x) if shape == "parabola" else min(x, 1 - x) / 2


def state_lemmas(paper):
    p, q, two = Var("p", "[0, 1]"), Var("q", "(0, 1)"), Constant(2, "c")
    mistake = Erratum("misprint", "It has 4 for 2.", consequence="typo", stands="It holds with 2.", credit="Known.")
    paper.claim(
        "pinsker",
        "Lemma 1",
        kl(p, q) >= two * (p - q) ** 2,
        variants={"corrected": Variant("derived"), "printed": Variant("printed", "It has 4 for 2.", {two: 4})},
        faults={"no-square": Fault("the difference is not squared", {(p - q) ** 2: abs(p - q)})},
        errata=[mistake],
        cases=[check("p=0.5 q=0.6"), erratum("p=0.5 q=0.6", variant="printed"), control("p=0.5 q=0.6 fault=no-square")],
    )
    n, t = Var("n", integer(1, 1000), "how many terms", 10), Var("t")
    paper.claim("harmonic", "Lemma 2", harmonic(n) <= 1 + log(n), cases=[check("n=10"), control("n=10 scale=0.8")])
    paper.claim("gauss", "Lemma 3", equals(Sum(t, t, 1, n), n * (n + 1) / 2), cases=[check("n=7")])
    weights = Var("weights", reals(0, 1))
    paper.claim(
        "squares",
        "Lemma 4",
        sum_over(lambda w: w**2, weights) <= sum_over(lambda w: minimum(w, 1), weights),
        cases=[check("weights=0.2,0.9"), control("weights=0.2,0.9 scale=0.5")],
    )
    x, shape = Var("x", real(0, 1)), Var("shape", choice("parabola", "tent"), default="parabola")
    paper.claim(
        "bump",
        "Lemma 5",
        bump(x, shape) <= PI / 12,
        search=Family({"x": between(0, 1)}),
        cases=[check(), control("scale=0.9")],
    )
    paper.claim(
        "tangent",
        "Lemma 6",
        1 + x <= exp(x),
        hypotheses=[Hypothesis("inside", (x > 0) & (x < 1))],
        argument=Argument(probes=["x=0.5"]),
        cases=[check("x=0.5"), check("x=1", expected="not-applicable")],
    )


def state_theorems(paper):
    eta, loss, t = Var("eta", "(0, inf)"), Var("loss", "[0, 1]"), Var("t")
    stability = paper.claim("stability", "Lemma 7", eta * loss**2 / 2 <= eta / 2, cases=[check()])
    rate = sqrt(2 * log(K) / (T * K))
    run = Play(policy("exp-weights", eta=rate), against=ANY_ADVERSARY)
    steps = [Step("penalty", log(K) / rate), Step("stability", Sum(K * stability.at(eta=rate), t, 1, T))]
    paper.claim(
        "thm1",
        "Theorem 1",
        E(run.regret) <= sqrt(2 * T * K * log(K)),
        title="Exponential weights",
        notes=["The rate knows the horizon."],
        hypotheses=[Hypothesis("arms", K >= 2)],
        ledger=Ledger(steps, over=Family({"K": between(2, 8, whole=True), "T": between(1, 100, whole=True)})),
        trivial=T,
        cases=[check("losses=0,1 T=8", method="exact"), control("losses=0,1 T=8 scale=0.3", method="exact")],
    )
    run = Play(policy(Alternate))
    total = sum_over_gaps(lambda gap: gap, GAPS)
    paper.claim("pulls", "Theorem 2", E(run.pulls(1)) <= 0.8 * T, cases=[check("rewards=0.2,0.7 T=10")])
    paper.claim(
        "gaps",
        "Theorem 3",
        E(run.regret) <= 0.9 * T * maximum(total, smallest_gap(GAPS)),
        cases=[check("rewards=0.2,0.7 T=10")],
    )
    run = Play("uniform", against=FULL_INFORMATION)
    paper.claim("tail", "Theorem 4", Pr(run.realised_regret > T - 1) <= 0.5, cases=[check("rewards=0.2,0.7 T=10")])
    run = Play("uniform", against=ANY_ENVIRONMENT)
    paper.claim("realised", "Theorem 5", E(run.realised_regret) <= 0.9 * T, cases=[check("rewards=0.2,0.7 T=10")])
    run = Play("tsallis-rv", against=ANY_ADVERSARY)
    paper.claim(
        "regimes",
        "Theorem 6",
        E(run.regret) <= 3 + regimes.C,
        hypotheses=[regimes.SELF_BOUNDING, regimes.CONSTRAINED, regimes.UNIQUE_BEST_ARM],
        cases=[check("losses=0,1 T=6", method="exact")],
    )


def outcome(result):
    return [result.verdict, result.evidence, result.measured.value, result.bound]


def sampled(estimate):
    return {"value": estimate.value, "stderr": estimate.stderr}


def typed_statements():
    arms = {"rewards": [0.3, 0.7], "jobs": 1}
    exact = bb.check("E[regret] <= c sqrt(K T)", policy="ucb1", c=0.25, T=8, exact=True, **arms)
    mean = bb.check(r"E[regret] \le \frac{T}{3}", "policy=thompson", T=60, runs=1024, **arms)
    tail = bb.check("Pr[regret > T/5] <= delta", policy="uniform", delta=0.1, T=20, runs=1024, **arms)
    pulls = bb.check("E[pulls] <= 0.9 T", policy="epsilon-greedy", epsilon="1/t", arm=1, T=30, runs=1024, **arms)
    table = bb.check("E[regret] <= T/10", policy="exp3", gamma=0.5, table=np.array(TABLE), exact=True, jobs=1)
    return {
        "exact": outcome(exact),
        "table": outcome(table),
        "sampled": [[r.verdict, r.evidence, sampled(r.measured), r.bound] for r in (mean, tail, pulls)],
        "types": [isinstance(exact, bb.Result), isinstance(exact.measured, bb.Estimate)],
        "enums": [exact.verdict is bb.Verdict("violated"), exact.evidence is bb.Evidence("exact")],
        "latex": [word in bb.to_latex(exact) for word in (r"\sqrt", "bandit-bounds")],
        "figure": len(bb.figure(mean).axes) > 0,
    }


def own_classes():
    exact = bb.simulate(OWN, temperature=2, rewards=[0.3, 0.7], T=6, exact=True)
    drawn = bb.simulate(OWN, "temperature=2", rewards=[0.3, 0.7], T=6, runs=512, jobs=1)
    itself = bb.check("E[regret] <= 0.35 T", policy=Alternate, rewards=[0.3, 0.7], T=10, runs=512, jobs=1)
    return [exact.regret.value, sampled(drawn.regret), itself.verdict, itself.measured.value]


def sweeps(folder):
    checks = bb.sweep("E[regret] <= T/6", policy=["uniform", "thompson"], rewards=[0.3, 0.7], T=[4, 9], exact=True)
    checks.to_csv(folder / "sweep.csv")
    with (folder / "sweep.csv").open(encoding="utf-8-sig", newline="") as file:
        saved = [row["verdict"] for row in csv.DictReader(file)]
    plays = bb.sweep("ucb1", gaps=[[0, 0.1], [0, 0.3]], T=50, runs=256, jobs=1)
    return {
        "columns": dict.fromkeys(checks.columns, True),
        "rows": [[row[name] for name in ("policy", "T", "verdict", "measured", "bound")] for row in checks.rows],
        "saved": saved,
        "plays": [{"value": row["measured"], "stderr": row["stderr"]} for row in plays.rows],
    }


def proofs():
    proved = bb.prove("log(1 + x) <= x", "x > 0")
    refuted = bb.prove("x^2 <= x", "x in [0, 2]")
    return {
        "proved": [proved.verdict, proved.evidence, r"\log" in bb.to_latex(proved)],
        "refuted": [refuted.verdict, float(refuted.witness["x"]) > 1],
        "fields": dict.fromkeys(bb.to_json(proved), True),
    }


def own_paper(folder):
    paper = Paper("notes", "My notes", title="Notes on bandits", headlines={"thm1": "Exponential weights"})
    state_lemmas(paper)
    state_theorems(paper)
    run = bb.run(paper, out=folder, jobs=1)
    return {
        "unexpected": [result.id for result in run.unexpected],
        "results": [[result.claim, result.role, result.verdict] for result in run.results],
        "bound": bb.bound("notes.thm1", K=4, T=100, claims=[paper]).value,
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        return {
            "statements": typed_statements(),
            "classes": own_classes(),
            "sweeps": sweeps(Path(folder)),
            "proofs": proofs(),
            "paper": own_paper(Path(folder)),
        }


if __name__ == "__main__":
    print(json.dumps(main()))
