"""Two classical bounds, for the policies that most libraries ship."""

from bandit_bounds import authoring
from bandit_bounds.authoring import GAPS, PI, E, K, T, Var, check, control, exp, log
from bandit_bounds.bandits import tunings
from bandit_bounds.bandits.algorithms import GAMMA as gamma
from bandit_bounds.bandits.environments import Bernoulli, Environment, Oblivious

paper = authoring.Paper(
    key="classic",
    name="UCB1 and Exp3, 2002",
    title="Finite-time Analysis of the Multiarmed Bandit Problem; The Nonstochastic Multiarmed Bandit Problem",
    reference='P. Auer, N. Cesa-Bianchi and P. Fischer, "Finite-time Analysis of the Multiarmed Bandit Problem"; '
    'P. Auer, N. Cesa-Bianchi, Y. Freund and R. Schapire, "The Nonstochastic Multiarmed Bandit Problem".',
    text=authoring.Text(
        authoring.Access.SECOND_HAND,
        'Jeremy Kun\'s posts "Optimism in the Face of Uncertainty: the UCB1 Algorithm" (28 October 2013) and '
        '"Adversarial Bandits and the Exp3 Algorithm" (8 November 2013), which give the bounds without theorem numbers',
    ),
)
AS_QUOTED = {"corrected": authoring.Variant("unchecked", "As Jeremy Kun states it.")}

run = authoring.Play("ucb1", against=authoring.ANY_ADVERSARY)

ucb1 = paper.claim(
    "ucb1",
    "Auer, Cesa-Bianchi and Fischer, Theorem 1",
    E(run.regret)
    <= 8 * authoring.sum_over_gaps(lambda gap: log(T) / gap, GAPS)
    + (1 + PI**2 / 3) * authoring.sum_over_gaps(lambda gap: gap, GAPS),
    title="UCB1 has logarithmic regret",
    variants=AS_QUOTED,
    hypotheses=[
        authoring.Hypothesis(
            "stochastic",
            authoring.apply(isinstance, run.environment, Bernoulli),
            "each arm's rewards are i.i.d. in [0, 1]",
        )
    ],
    faults={
        "wide-bonus": authoring.Fault(
            "the bonus is 4 times too wide", {run.policy: authoring.apply(tunings.ucb1, 2 * 4**2)}
        )
    },
    cases=[
        check("rewards=0.3,0.7 T=3000"),
        check("rewards=0.9,0.3,0.4,0.1 T=3000"),
        check("adversary=alternating gaps=0,0.3 T=100", expected="not-applicable"),
        control("rewards=0.1,0.9 T=3000 fault=wide-bonus"),
        check("rewards=0.5,0.6,0.4 T=1e5", nightly=True),
    ],
)


def _best_total(arms: Environment, horizon: int) -> float:
    if not isinstance(arms, Oblivious):
        return horizon
    return float(horizon - (arms.phase_lengths(horizon) @ arms.phases[1]).min())


run = authoring.Play("exp3", against=authoring.ANY_ADVERSARY)
best_total = authoring.apply(_best_total, run.environment, T)
G = Var("G", authoring.real(0), "the best arm's total reward", default=best_total)

exp3 = paper.claim(
    "exp3",
    "Auer, Cesa-Bianchi, Freund and Schapire, Theorem 3.1",
    E(run.regret) <= (exp(authoring.number(1)) - 1) * gamma * G + K * log(K) / gamma,
    title="Exp3 against any rewards fixed in advance",
    variants=AS_QUOTED,
    hypotheses=[
        authoring.Hypothesis(
            "oblivious",
            authoring.apply(isinstance, run.environment, Oblivious),
            "the rewards do not depend on the play",
        ),
        authoring.Hypothesis("total", G >= best_total, "G is at least the best arm's total"),
    ],
    faults={
        "slow-weights": authoring.Fault(
            "the exponent of the update is 10 times too small",
            {run.policy: authoring.apply(tunings.exp3_at, gamma, K, 0.1)},
        )
    },
    notes=["For random rewards G is the best arm's expected total, which follows by averaging over the tables."],
    cases=[
        check("rewards=0.1,0.9 T=2000"),
        check("adversary=alternating gaps=0.5,0,0.5 gamma=0.05 T=3000"),
        check("adversary=threshold K=2 T=100", expected="not-applicable"),
        control("rewards=0.1,0.9 gamma=0.03 T=2000 fault=slow-weights"),
        check("rewards=0.2x7,0.5 gamma=0.02 T=1e5", nightly=True),
    ],
)
