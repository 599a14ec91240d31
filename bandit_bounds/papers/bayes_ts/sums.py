"""Adding up the radii along a run: over one arm's pulls, over the arms, and both together."""

import math
from collections import Counter
from typing import Any

from bandit_bounds import authoring
from bandit_bounds.authoring import Sum, Var, apply, check, control, log, maximum, number, sqrt
from bandit_bounds.papers.bayes_ts.setting import K, T, delta, paper, radius, whole_numbers


@authoring.quantity("ζ(#1, #2)", r"\zeta(#1, #2)", precise=True)
def hurwitz_zeta(s: Any, a: Any) -> Any:
    """On a ball, an mpmath number or a double."""
    import mpmath

    return s.zeta(a) if hasattr(s, "zeta") else getattr(s, "context", mpmath.fp).zeta(s, a)


M, s = Var("M", authoring.integer(1), "the number of pulls of the arm"), Var("s")
inverse_roots = Sum(1 / sqrt(maximum(1, s)), s, 0, M - 1, by=1 + hurwitz_zeta(number(0.5), 1) - hurwitz_zeta(0.5, M))

summed = authoring.Constant(inverse_roots)

sum_to_integral = paper.claim(
    "sum-to-integral",
    "the step from a sum to an integral",
    summed <= 2 * sqrt(M),
    title="The radii of one arm add up to at most an integral",
    faults={
        "half-counts": authoring.Fault(
            "each radius takes half of the pulls", {summed: Sum(1 / sqrt(maximum(1, s / 2)), s, 0, M - 1)}, 0.5
        )
    },
    argument=authoring.Argument(probes=["M=1", "M=2", "M=3", *(f"M=1e{power}" for power in range(1, 19))]),
    cases=[
        check(),
        check("M=1e6", method="exact"),
        control("scale=0.995", why="The factor 1.99 in place of 2."),
        control("scale=0.9"),
        control("M=1e4 scale=0.995", method="exact"),
        control("M=100 fault=half-counts", method="exact"),
    ],
)


def _arms_by_count(given: authoring.Instance) -> Counter[int]:
    """The given counts, or else the most even ones: both sums are concave in each count, so those are the worst."""
    if "counts" not in given:
        each, spare = divmod(given["T"], given["K"])
        return +Counter({each: given["K"] - spare, each + 1: spare})
    if (len(given["counts"]), sum(given["counts"])) != (given["K"], given["T"]):
        raise authoring.InputError("counts= must have K entries that add up to T")
    return Counter(given["counts"])


@authoring.quantity("Σ_i √M_i", r"\sum_i \sqrt{M_i}")
def sum_of_roots(arms: Counter[int]) -> float:
    """The sum at the given counts, or at the worst that add up to T."""
    return math.fsum(n * math.sqrt(count) for count, n in arms.items())


@authoring.quantity("Σ_t #2", r"\sum_t #2")
def sum_of_radii(arms: Counter[int], first_radius: float) -> float:
    """The sum at the given counts, or at the worst that add up to T."""
    one_arm = authoring.as_function(inverse_roots, "M")
    return first_radius * math.fsum(n * one_arm(count) for count, n in arms.items() if count)


arms = Var("arms", meaning="how many arms have each count", default=_arms_by_count)
counted = authoring.Constant(arms)
TWICE = {
    "counted-twice": authoring.Fault(
        "each pull is counted twice",
        {counted: apply(lambda arms: Counter({2 * n: k for n, k in arms.items()}), arms)},
    )
}
PULLS = [
    Var("counts", whole_numbers(1000, 10**15, least_total=1), "each arm's pulls; by default as even as can be"),
    K.but(default=lambda given: len(given["counts"]) if "counts" in given else 2),
    T.but(domain=authoring.integer(1), default=lambda given: sum(given.get("counts", [10_000]))),
]

arm_sum = paper.claim(
    "sum-to-integral.arms",
    "the sum over the arms",
    sum_of_roots(counted) <= sqrt(T * K),
    title="The roots of the arms' counts",
    settings=PULLS,
    faults=TWICE,
    argument=authoring.Argument(
        made_for=sum_of_roots(arms) <= sqrt(T * K),
        region="every K and T, and all counts that add up to T",
        hand_steps=["write the counts as the sequence M_1, …, M_K."],
        obligations=[
            authoring.read_claim(
                r"\sum_{i=1}^K \sqrt{M_i} \le \sqrt{T K}", ["M_i >= 0", r"\sum_{i=1}^K M_i = T", "K, T in N"]
            )
        ],
        probes=["K=2 T=10000"],
        scales=(1, math.inf),
    ),
    methods={"exact": "exact", "proof": "proof"},
    cases=[
        check(why="Equal counts attain the bound."),
        control("fault=counted-twice"),
        check(method="proof", nightly=True),
        control("fault=counted-twice", method="proof", nightly=True),
        check("K=7 T=100"),
        check("counts=90,9,1,0"),
        control("scale=0.9"),
    ],
)

path_sum = paper.claim(
    "sum-to-integral.path",
    "the sum of the radii over the rounds",
    sum_of_radii(counted, radius) <= 2 * sqrt(T * K * log(1 / delta)),
    title="The radii of the arms played, on every path",
    settings=PULLS,
    uses=[sum_to_integral, arm_sum],
    faults=TWICE,
    cases=[
        check(),
        control("fault=counted-twice"),
        check("K=100 T=1e9"),
        check("counts=90,9,1,0"),
        control("scale=0.9"),
    ],
)
