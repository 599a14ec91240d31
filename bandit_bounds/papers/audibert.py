"""Audibert and Bubeck 2010: full information, Exp3, Poly INF, a high-probability bound, and MOSS.

The paper writes n for the horizon, R_n for a run's regret to its best arm in hindsight, and R̄_n for the pseudo-regret.
"""

from bandit_bounds import authoring
from bandit_bounds.authoring import GAPS, E, K, Pr, T, Var, check, control, log, maximum, minimum, sqrt

paper = authoring.Paper(
    key="audibert",
    name="Audibert and Bubeck 2010",
    title="Regret Bounds and Minimax Policies under Partial Monitoring",
    reference='J.-Y. Audibert and S. Bubeck, "Regret Bounds and Minimax Policies under Partial Monitoring", '
    "Journal of Machine Learning Research 11 (2010), 2785-2836.",
    text=authoring.Text(authoring.Access.FIRST_HAND, "the JMLR version, volume 11"),
    headlines={"thm11": "Poly INF is minimax optimal", "thm24": "MOSS is minimax optimal"},
)
SIZES = authoring.Hypothesis("sizes", (T >= K) & (K >= 2), "T ≥ K ≥ 2, as the whole paper assumes")
ANY = [SIZES, authoring.regimes.ANY_ADVERSARY]


def slowed(run: authoring.Play, name: str, eta: authoring.Expression, **others: object) -> dict[str, authoring.Fault]:
    return {
        "slow-rate": authoring.Fault(
            "it learns 10 times too slowly", {run.policy: authoring.policy(name, eta=eta, **others)}, 0.1
        )
    }


eta = sqrt(8 * log(K) / T)
run = authoring.Play(authoring.policy("exp-weights", eta=eta), authoring.FULL_INFORMATION)

paper.claim(
    "thm4",
    "Theorem 4, p. 2795",
    E(run.realised_regret) <= sqrt(T * log(K) / 2),
    title="Exponential weights with full information",
    hypotheses=ANY,
    faults=slowed(run, "exp-weights", eta / 10),
    notes=["The policy is exp-weights with η = √(8 log K/T), and it sees every arm's reward."],
    cases=[
        check("rewards=0.5x8 T=200", why="On fair coins every policy has this regret."),
        check("adversary=favourite K=2 T=400"),
        check("rewards=0,1 T=200"),
        check("rewards=0.3,0.6 T=4", method="exact"),
        control("rewards=0,1 T=200 fault=slow-rate"),
        check(method="search", nightly=True),
    ],
)

eta = sqrt(5 * log(K) / (4 * T * K))
tuning = {"gamma": minimum(1 / 2, sqrt(4 * K * log(K) / (5 * T))), "estimate": "gains"}
run = authoring.Play(authoring.policy("exp-weights", eta=eta, **tuning), authoring.ANY_ADVERSARY)

paper.claim(
    "thm10",
    "Theorem 10, p. 2798",
    E(run.regret) <= sqrt(16 * T * K * log(K) / 5),
    title="Exp3, tuned to the horizon",
    hypotheses=ANY,
    faults=slowed(run, "exp-weights", eta / 10, **tuning),
    notes=["The policy is exp-weights on gains, with η = √(5 log K/(4 T K)) and γ = min(1/2, √(4 K log K/(5 T)))."],
    cases=[
        check("rewards=0x7,1 T=2000"),
        check("adversary=threshold K=4 T=2000"),
        control("rewards=0x7,1 T=2000 fault=slow-rate"),
        check(method="search", nightly=True),
    ],
)

eta, gamma = sqrt(5 * T), minimum(1 / 2, sqrt(3 * K / T))
run = authoring.Play(authoring.policy("poly-inf", eta=eta, gamma=gamma), authoring.ANY_ADVERSARY)

paper.claim(
    "thm11",
    "Theorem 11, p. 2798",
    E(run.regret) <= 8 * sqrt(T * K),
    title="Poly INF has the minimax rate, with no log K",
    hypotheses=ANY,
    faults=slowed(run, "poly-inf", 10 * eta, gamma=gamma),
    notes=["The policy is poly-inf: ψ(x) = (η/−x)² + γ/K with η = √(5 T) and γ = min(1/2, √(3 K/T))."],
    cases=[
        check("rewards=0x7,1 T=4000"),
        check("adversary=threshold K=4 T=4000"),
        control("rewards=0x7,1 T=4000 fault=slow-rate"),
        control("rewards=0x7,1 T=4000 scale=0.45"),
        check(method="search", nightly=True),
    ],
)

log_3K, delta = log(3 * K), Var("delta", authoring.real(0, 1, exclusive=True), "the probability that is given up")
eta = 2 * sqrt(log_3K / (K * T))
tuning = {
    "gamma": minimum(authoring.number(2) / 3, 2 * sqrt(K * log_3K / T)),
    "bias": sqrt(log_3K / (2 * K * T)),
    "estimate": "gains",
}
run = authoring.Play(authoring.policy("exp-weights", eta=eta, **tuning), authoring.ANY_ADVERSARY)
biased = {
    "hypotheses": ANY,
    "faults": slowed(run, "exp-weights", eta / 10, **tuning),
    "notes": [
        "The policy is exp-weights with the estimate −log(1 − β g/p)/β, β = √(log(3K)/(2 K T)), η = 2 √(log(3K)/(K T)) "
        "and γ = min(2/3, 2 √(K log(3K)/T)). The estimate can be undefined only where T is so short that the bound "
        "exceeds it."
    ],
}

paper.claim(
    "thm12.tail",
    "Theorem 12, p. 2799",
    Pr(run.realised_regret > 3 * sqrt(T * K * log_3K) + sqrt(2 * T * K / log_3K) * log(K / delta)) <= delta,
    title="A biased estimate gives a bound with high probability",
    **biased,
    cases=[
        check("rewards=0x7,1 T=8000 delta=0.2"),
        check("adversary=favourite K=2 T=1000 delta=0.01"),
        control("rewards=0x7,1 T=8000 delta=0.2 fault=slow-rate"),
        check(method="search", nightly=True),
    ],
)

paper.claim(
    "thm12.mean",
    "Theorem 12, p. 2799",
    E(run.realised_regret) <= (3 + sqrt(authoring.number(2))) * sqrt(T * K * log_3K),
    title="The same policy's expected regret to the best arm in hindsight",
    **biased,
    cases=[
        check("rewards=0x7,1 T=8000"),
        check("adversary=threshold K=4 T=4000"),
        control("rewards=0x7,1 T=8000 fault=slow-rate"),
        check(method="search", nightly=True),
    ],
)

run, gap = authoring.Play("moss"), authoring.smallest_gap(GAPS)
undivided = authoring.policy("index", index="mean + sqrt(log_+(T/(K pulls)))")
HAS_A_GAP = authoring.Hypothesis("a-gap", gap > 0, "some arm is worse than the best")


def moss(display: int, title: str, statement: authoring.Expression, *hypotheses: authoring.Hypothesis) -> None:
    paper.claim(
        f"thm24.display{display}",
        f"Theorem 24, ({display}), p. 2806",
        statement,
        title=title,
        hypotheses=[SIZES, *hypotheses],
        faults={"undivided": authoring.Fault("the bonus is not divided by √N", {run.policy: undivided})},
        notes=["The policy is moss. The theorem is for any rewards in [0, 1]; the checks take Bernoulli ones."],
        cases=[
            check("rewards=0.1,0.9 T=4e4"),
            check("rewards=0.4x3,0.7 T=6e4"),
            control("rewards=0.1,0.9 T=6e4 fault=undivided"),
            *([control("rewards=0.4x3,0.7 T=6e4 scale=0.01")] if display == 22 else []),
            check(method="search", nightly=True),
        ],
    )


def by_the_gap(c: int) -> authoring.Expression:
    return 23 * K / gap * log(maximum(c * T * gap**2 / K, 10**4))


moss(22, "MOSS has logarithmic regret", E(run.regret) <= by_the_gap(110), HAS_A_GAP)
moss(23, "MOSS has the minimax rate", E(run.realised_regret) <= 25 * sqrt(T * K))
moss(
    24,
    "MOSS's regret to the best arm in hindsight is logarithmic too",
    E(run.realised_regret) <= by_the_gap(140),
    authoring.regimes.UNIQUE_BEST_ARM,
)
