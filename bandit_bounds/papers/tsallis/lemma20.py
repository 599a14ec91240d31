"""Lemma 20: the penalty against a fixed comparator, on one path of any estimates."""

from bandit_bounds import authoring
from bandit_bounds.authoring import Var, check, control, equals
from bandit_bounds.papers.tsallis import penalty_settings as settings
from bandit_bounds.papers.tsallis.lemma12 import LATE_RISE, NEARLY_TIGHT
from bandit_bounds.papers.tsallis.penalty_paths import Path
from bandit_bounds.papers.tsallis.penalty_settings import of_path, path, penalty, precisely
from bandit_bounds.papers.tsallis.sources import paper

ONE_PATH = "Here P_T = Σ_t (Φ_t(−L̂_{t−1}) − Φ_t(−L̂_t)) − min_i L̂_{T,i}, on one path of any real vectors ℓ̂_t."
DERIVED = {
    "derived": authoring.Variant("derived", "The form for one path. Its expectation is the lemma, whose Ψ(v) cancels.")
}
NO_PRINTED_FORM = "the paper states it in expectation, and what is checked is the stronger form for one path"

rate_factor = authoring.Constant(1)
u = precisely(Path.comparator, path, rate_factor)
d_t, Psi_w, eta_T = map(of_path, ("d_t", "Psi_w", "eta_T"))
Psi_u = Var("Psi_u", meaning="follows from the path", default=precisely(Path.Psi, path, u), shown="Ψ(u)")
regret_of_u = Var("regret_of_u", meaning="⟨u, L̂_T⟩ − min_i L̂_{T,i}", default=precisely(Path.regret_of, path, u))
last_term = authoring.Constant(
    regret_of_u, "(⟨u, L̂_T⟩ − min_i L̂_{T,i})", r"(\langle u, \hat L_T \rangle - \min_i \hat L_{T,i})"
)

bound = Psi_u / eta_T - authoring.sum_over(lambda d_t, Psi_w: d_t * Psi_w, d_t, Psi_w, index="t") + last_term
paths = settings.open_settings(falling=False, losses=(-3, 3), longest_phase=1e3)

played = authoring.Constant(path)
slowed = precisely(lambda path: Path({**path.settings, "eta": path.eta / 2}, path.alpha), path)

lemma20 = paper.claim(
    "lemma20",
    "Lemma 20, p. 41",
    penalty(played) <= bound,
    title="The penalty against any fixed comparator u, for any positive rates",
    variants=DERIVED,
    no_printed_form=NO_PRINTED_FORM,
    settings=[*settings.PHASES, settings.ANY_ESTIMATES, settings.RATE, settings.XI, settings.U],
    search=paths,
    trivial=settings.LARGEST_PENALTY,
    faults={
        "half-rate": authoring.Fault("the policy plays half of the rate that the bound takes", {played: slowed}, 0.5)
    },
    notes=[
        ONE_PATH,
        "Ψ_w is Ψ(w_t), d_1 = 1/η_1 and d_t = 1/η_t − 1/η_{t−1}.",
        "The paper's last term, ⟨u − e_{i*_T}, L_T⟩, stands outside the expectation because its L_T is E[L̂_T] (p. 41).",
    ],
    cases=[
        check("alpha=0.5"),
        check("rate=rising alpha=0"),
        control("alpha=0.5 scale=0.9"),
        control(f"{NEARLY_TIGHT} fault=half-rate"),
        check("losses=0,1 eta=0.01,0.02 rounds=100,1e4", why="This lemma allows a rate to rise."),
        check(f"{NEARLY_TIGHT} u=1,0,0,0"),
        check("K=6", nightly=True),
    ],
)

SIGNED = "losses=2,-1,0.5 xi=1,0.2,5 eta=0.3 T=4"
is_constant = authoring.apply(lambda given: len(set(given.get("eta", ()))) <= 1, authoring.GIVEN)

equality = paper.claim(
    "lemma20.equality",
    "Lemma 20, p. 41",
    equals(penalty(path), bound),
    title="Lemma 20 is an equality for a constant rate, with u the weights at L̂_T",
    variants=DERIVED,
    no_printed_form=NO_PRINTED_FORM,
    settings=[*settings.PHASES, settings.ANY_ESTIMATES, settings.XI],
    hypotheses=[authoring.Hypothesis("constant", is_constant, "the rate is constant")],
    faults={"wrong-comparator": authoring.Fault("u is the weight vector of a rate 1% too large", {rate_factor: 1.01})},
    search=paths,
    notes=[ONE_PATH],
    cases=[
        *(check(f"{SIGNED} alpha={alpha}") for alpha in (0, 0.3, 1)),
        check(nightly=True),
        control(f"{SIGNED} alpha=0.3 fault=wrong-comparator"),
        control(f"{LATE_RISE} waive=constant"),
    ],
)
