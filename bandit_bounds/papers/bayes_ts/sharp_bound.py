"""The sharp bound beside the post's loose one, on a prior that is hard for Thompson Sampling."""

from bandit_bounds import authoring
from bandit_bounds.authoring import E, K, T, Var, apply, check, control, log, minimum, sqrt
from bandit_bounds.bandits.finite.experiment import ModelPolicy
from bandit_bounds.bandits.finite.model import one_good_arm
from bandit_bounds.papers.bayes_ts.setting import paper

arms = K.but(domain=authoring.integer(2, 200), default=2)
gap = Var(
    "gap",
    authoring.real(1e-6, 1),
    "by how much the good arm is better; 1.5 √(K/T) by default",
    minimum(1, 1.5 * sqrt(arms / T)),
)
run = authoring.Play(
    authoring.Constant(ModelPolicy("thompson")), authoring.environments(default=apply(one_good_arm, arms, gap))
)

paper.claim(
    "bound.sharp",
    "beside the final bound, after Russo and Van Roy (2016), Propositions 1 and 3",
    authoring.Constant(E(run.regret), "BR(T)") <= sqrt(arms * T * log(arms) / 2),
    title="The Bayesian regret of Thompson Sampling, with no log T",
    variants={
        "reported": authoring.Variant(
            "reported", "Russo and Van Roy's bound for rewards in [0, 1]. The post does not claim it."
        )
    },
    no_printed_form="the post does not state it",
    faults={
        name: authoring.Fault(description, {run.policy: ModelPolicy(name)})
        for name, description in {
            "uniform": "the policy ignores its posterior and plays uniformly at random",
            "exploring-thompson": "the policy plays uniformly one round in ten",
        }.items()
    },
    notes=[
        "The one good arm is in each place with the same chance. The default gap is about the hardest to tell.",
        "The bound is below the post's for every K ≤ T, so what meets it meets that one too.",
    ],
    cases=[
        check("K=2 T=4000"),
        check("K=2 T=100", method="exact"),
        check("K=8 T=1000"),
        control("K=2 T=4000 gap=0.05 fault=uniform"),
        control("K=2 T=4000 gap=0.5 fault=exploring-thompson"),
        control("K=2 T=100 scale=0.35", method="exact"),
    ],
)
