"""The online shortest-path problem, on a chain of stages that each offer two parallel edges."""

import itertools

import numpy as np

from bandit_bounds import authoring
from bandit_bounds.authoring import Var, check, control, equals
from bandit_bounds.bandits.finite.model import MAX_ENTRIES, FiniteModel
from bandit_bounds.papers.russo import ratios
from bandit_bounds.papers.russo.examples import model
from bandit_bounds.papers.russo.posteriors import PERIODS
from bandit_bounds.papers.russo.setting import POLICY, paper

MAX_STAGES = 6


def _bit_strings(length: int) -> np.ndarray:
    return np.array(list(itertools.product((0, 1), repeat=length)))


def _chain(instance: authoring.Instance) -> FiniteModel:
    """An arm picks a side at each stage. An edge's cost is Bernoulli, with mean (1 ± ε)/2."""
    stages, epsilon = instance["stages"], instance["epsilon"]
    if instance["d"] != 2 * stages:
        raise authoring.InputError(
            f"d={instance['d']}, but the chain has two edges a stage, and at most {MAX_STAGES} stages"
        )
    paths = costs = _bit_strings(stages)
    if instance["edges"] == "paired":
        is_dear = np.stack([paths, 1 - paths], axis=2)
    else:
        is_dear = _bit_strings(2 * stages).reshape(-1, stages, 2)
    totals = costs.sum(axis=1)
    seen = totals if instance["feedback"] == "total" else np.arange(len(costs))
    if len(is_dear) * len(paths) * (seen.max() + 1) > MAX_ENTRIES:
        raise authoring.InputError(
            f"stages={stages} is too many here: parameters × paths × outcomes is at most {MAX_ENTRIES:,}"
        )
    # The chance of a string of costs depends on how many of them are their edge's likelier cost.
    likelier = (is_dear[:, np.arange(stages), paths][:, :, None, :] == costs).sum(axis=3)
    laws = ((1 + epsilon) / 2) ** likelier * ((1 - epsilon) / 2) ** (stages - likelier)
    rewards = np.zeros(seen.max() + 1)
    rewards[seen] = -totals / (stages if instance["costs"] == "scaled" else 1)
    return FiniteModel(np.full(len(is_dear), 1 / len(is_dear)), laws @ np.eye(len(rewards))[seen], rewards)


d = Var("d", authoring.integer(1), "the number of edges", lambda given: 2 * given["stages"])
feedback = Var(
    "feedback", authoring.choice("total", "edges"), "the path's total cost, or that of each of its edges", "total"
)
edges = Var(
    "edges",
    authoring.choice("paired", "independent"),
    "paired: one edge of each stage is the cheap one; independent: each is cheap or dear on its own",
    "paired",
)
is_read_rightly = authoring.Constant(
    (ratios.reward_span <= 1 + authoring.ROUNDING) | (equals(feedback, "edges") & equals(edges, "independent"))
)
EITHER_READING = authoring.Hypothesis(
    "reading",
    is_read_rightly,
    "either a path's total cost lies in an interval of length 1 (p. 76), or each edge of the path is observed "
    "and the edges are independent, in the prior and in the noise (Russo and Van Roy 2016, Proposition 6)",
)

shortest_path = paper.claim(
    "shortest-path",
    "p. 76",
    ratios.ratio <= d / 2,
    title="On a graph with d edges, Thompson Sampling's information ratio is at most d/2, however many paths there are",
    variants={
        "corrected": authoring.Variant(
            "printed", "The page assumes that a path's reward, which is minus its cost, lies in [−1, 0]."
        ),
    },
    settings=[
        Var(
            "stages",
            authoring.integer(1, MAX_STAGES),
            "the number of pairs of parallel edges",
            lambda given: min((given.get("d", 6) + 1) // 2, MAX_STAGES),
        ),
        d,
        Var("epsilon", authoring.real(1e-6, 1), "a dear edge's mean cost less a cheap one's", ratios.SMALL_LEAD),
        Var("costs", authoring.choice("unit", "scaled"), "unit: an edge costs 0 or 1; scaled: 0 or 1/stages", "scaled"),
        feedback,
        edges,
        model.but(default=_chain),
        PERIODS,
        POLICY,
    ],
    hypotheses=[ratios.THOMPSON, authoring.Hypothesis("edge-costs", "each edge's cost lies in [0, 1]"), EITHER_READING],
    every=ratios.reachable,
    uses=[ratios.linear],
    faults={
        **ratios.THOMPSON_FAULTS,
        "unscaled": authoring.Fault(
            "only each edge's cost must lie in [0, 1]. Page 76 assumes that the whole path's reward lies in [−1, 0], "
            "which excludes this reading",
            {is_read_rightly: True},
            is_misreading=True,
        ),
    },
    notes=[
        ratios.AT_EVERY_HISTORY,
        "With russo.bound this gives E Regret(T) ≤ √(d H T/2).",
        "The case of independent, observed edges is not the page's. For paths of m edges, Russo and Van Roy 2016 "
        "(Proposition 6, p. 19) give d/(2 m²) when the reward is the mean over the edges, which is d/2 for their sum.",
    ],
    cases=[
        check(why="The total cost lies in [0, 1]."),
        check("stages=4 epsilon=0.8"),
        check("policy=ids epsilon=0.8"),
        check("costs=unit feedback=edges edges=independent", why="Independent edges, each observed."),
        check("stages=2 epsilon=0.8 costs=unit feedback=edges edges=independent T=6"),
        check("costs=unit", expected="not-applicable"),
        check("costs=unit feedback=edges", expected="not-applicable", why="The edges of a stage are dependent."),
        control("stages=3 costs=unit T=1 fault=unscaled"),
        control("stages=4 costs=unit T=1 fault=unscaled"),
        control("costs=unit waive=reading"),
        control("stages=1 epsilon=0.4 T=12 fault=explores"),
    ],
)
