"""Garivier and Cappé 2011: the two deviation inequalities on which the analysis of KL-UCB rests."""

from bandit_bounds import authoring
from bandit_bounds.authoring import check, control

paper = authoring.Paper(
    key="garivier",
    name="Garivier and Cappé 2011",
    title="The KL-UCB Algorithm for Bounded Stochastic Bandits and Beyond",
    reference='A. Garivier and O. Cappé, "The KL-UCB Algorithm for Bounded Stochastic Bandits and Beyond", COLT 2011, '
    "PMLR 19, pp. 359-376.",
    text=authoring.Text(authoring.Access.FIRST_HAND, "the PMLR version, volume 19; pages are those of the volume"),
)

lemma9 = paper.claim(
    "lemma9",
    "Lemma 9, p. 374",
    r"E[\exp(\lambda X)] \le 1 - \mu + \mu \exp(\lambda)",
    where=["X random", "X in [0, 1]", r"E[X] = \mu", r"\mu in [0, 1]", r"\lambda real"],
    title="Of all laws on [0, 1] with one mean, the Bernoulli has the largest exponential moments",
    cases=[
        check(),
        control("scale=0.999", why="A Bernoulli law attains the bound."),
        control("mu=0.3 lambda=-2 scale=0.999"),
        check(method="search", nightly=True),
    ],
)

n = authoring.Var("n", authoring.integer(1), "the number of rounds")
INDEX_IS_LOW = (
    r"\Pr[\exists t \le n: S_t/t < \mu \text{ and } t \mathrm{kl}(S_t/t, \mu) > \delta]"
    r" \le e \lceil \delta \log(n) \rceil \exp(-\delta)"
)
RANGES = [r"S_t = \sum_{i=1}^t X_i", r"\mu in (0, 1)", r"\delta > 0", "n in N"]
shared = {
    "variants": {"derived": authoring.Variant("derived", "A special case of the printed theorem, with its bound.")},
    "no_printed_form": "only a special case of the theorem is stated here",
    "settings": [n],
    "hypotheses": [authoring.Hypothesis("two-rounds", n >= 2)],
    "trivial": 1,
    "uses": [lemma9],
    "notes": [
        "The paper allows independent rewards in [0, 1] with a common mean. Ours have a common law.",
        "The paper bounds Pr(u(n) < μ) for any previsible choice of the rounds in which the arm is sampled. Ours is "
        "the choice that makes it largest: sample until the index first falls below μ, and then stop.",
        "The paper does not exclude n = 1. There the right side is 0, and one reward of 0 puts the index below μ if "
        "δ < log(1/(1 − μ)). We assume n ≥ 2.",
        "The prover trusts this paper's peeling argument, so its proof is no second opinion. The computed chances "
        "and the search are.",
    ],
}

paper.claim(
    "thm10",
    "Theorem 10, p. 374, for iid rewards",
    INDEX_IS_LOW,
    where=["X_i iid", "X_i in [0, 1]", r"E[X_i] = \mu", *RANGES],
    title="The KL-UCB index seldom falls below the mean, however the arm is sampled",
    **shared,
    cases=[
        check(),
        control("n=2 mu=0.95 delta=2.88 scale=0.15"),
        check(method="search", nightly=True),
        control("scale=0.15", method="search", nightly=True),
    ],
)

paper.claim(
    "thm10.bernoulli",
    "Theorem 10, p. 374, for Bernoulli rewards",
    INDEX_IS_LOW,
    where=[r"X_i ~ Bernoulli(\mu)", *RANGES],
    title="The chance that the index falls below the mean, computed for rewards of 0 or 1",
    **shared,
    cases=[
        check("n=1000 mu=0.5 delta=8"),
        check("n=200 mu=0.9 delta=6"),
        check("n=2 mu=0.95 delta=2.88", why="One reward of 0 is just enough, and the ceiling is only 2."),
        check("n=100 mu=0.5 delta=1", expected="vacuous"),
        check("n=1 mu=0.9 delta=2", expected="not-applicable"),
        control("n=1 mu=0.9 delta=2 waive=two-rounds", why="The corner at which the right side is 0."),
        control("n=2 mu=0.95 delta=2.88 scale=0.15"),
        control("n=1000 mu=0.5 delta=8 scale=0.01"),
        check("n=1e4 mu=0.1 delta=12", nightly=True),
        check(method="search", nightly=True),
        control("scale=0.15", method="search", nightly=True),
    ],
)
