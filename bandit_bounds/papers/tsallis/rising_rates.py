"""Where the theorems' learning rates rise, which is where Lemma 12 as printed does not apply to them."""

import bisect
import math
from collections.abc import Callable

from bandit_bounds import authoring
from bandit_bounds.authoring import Var, check, control
from bandit_bounds.bandits.algorithms import ALPHA
from bandit_bounds.bandits.tsallis import rates
from bandit_bounds.papers.tsallis.sources import paper

THEOREM_RATES: dict[str, Callable[[int, float], rates.Rate]] = {
    "tsallis-rv": lambda K, alpha: rates.RV_RATE,
    "tsallis-iw": lambda K, alpha: rates.IW_RATE,
    "tsallis-alpha": rates.AlphaRate,
    "tsallis-gap-tuned": lambda K, alpha: rates.GapTunedRate(alpha),
}
"""From a policy's name, K and α to its rate."""

HALF_BY_DEFAULT = ALPHA.but(default=0.5)


def _rises_at(rate: rates.Rate, t: int) -> bool:
    import mpmath

    # Near t = 1e18 neighbouring rates can share 36 digits, and more at the peak.
    with authoring.working_digits(80):
        return bool(rate(mpmath.mpf(t)) > rate(mpmath.mpf(t - 1)))


def rises(rate: rates.Rate, horizon: int) -> range:
    """The rounds t ≤ horizon with η_t > η_{t−1}, for a rate of `rates`.

    Each of those has a single peak from t = 3 on, so its rises are consecutive and bisection finds the last.
    """
    first = next((t for t in range(2, min(horizon, 4) + 1) if _rises_at(rate, t)), None)
    if first is None:
        return range(0)
    later = range(first, horizon + 1)
    return later[: bisect.bisect_left(later, True, key=lambda t: not _rises_at(rate, t))]


def alpha_threshold(name: str, t: int) -> float:
    """The α below which the named rate has η_t > η_{t−1}: 0 if it never has, and 1 if it always has."""
    steps = 2**30

    def falls(step: int) -> bool:
        return not _rises_at(THEOREM_RATES[name](2, step / steps), t)

    return bisect.bisect_left(range(steps), True, key=falls) / steps


def _peak(name: str, alpha: float) -> float:
    """The real t from which the rate falls, by the sign of its derivative."""
    match name:
        case "tsallis-alpha":
            return math.exp(math.log1p(alpha) / alpha) if alpha else math.e
        case "tsallis-gap-tuned" if alpha < 1:
            return (1 / alpha) ** (1 / (1 - alpha)) if alpha else math.inf
        case "tsallis-gap-tuned":
            return math.e
    return 1.0


@authoring.quantity("the last t ≤ T with η_t > η_{t−1}", r"\max\{t \le T : \eta_t > \eta_{t-1}\}")
def last_rise(name: str, n_arms: int, alpha: float, horizon: int) -> authoring.Computed:
    """Neighbouring rates compared in 80 digits."""
    rounds = rises(THEOREM_RATES[name](n_arms, alpha), horizon)
    if rounds:
        span = f"t = {rounds[0]}" + (f" to {rounds[-1]:,}" if len(rounds) > 1 else "")
        notes = [
            f"The rate rises, η_t > η_{{t−1}}, at {span}: Lemma 12 as printed does not apply once T ≥ {rounds[0]}."
        ]
    else:
        notes = [f"The rate does not rise up to T = {horizon:,}."]
    for t in range(2, 6):
        if threshold := alpha_threshold(name, t):
            condition = "for every α" if threshold == 1 else f"exactly where α < {threshold:.6f}"
            notes.append(f"η_{t} > η_{t - 1} {condition}.")
    where = {"first_rise": rounds[0], "last_rise": rounds[-1]} if rounds else {}
    return authoring.Computed(rounds[-1] if rounds else 0, where=where, notes=tuple(notes))


rate = Var("rate", authoring.choice(*THEOREM_RATES), f"whose rate: {', '.join(THEOREM_RATES)}", "tsallis-gap-tuned")
K = Var("K", authoring.integer(2), "the number of arms, which only scales a rate", 2)
T = Var("T", authoring.integer(1), "the horizon", 10**12)
t_peak = Var("t_peak", meaning="where the rate peaks", default=authoring.apply(_peak, rate, HALF_BY_DEFAULT))

played_alpha = authoring.Constant(HALF_BY_DEFAULT)

# A rate that falls from the real number t_peak on has η_t > η_{t−1} only where t − 1 < t_peak.
rising_rates = paper.claim(
    "rates",
    "The rates of Theorems 1, 3 and 4, pp. 9-12",
    last_rise(rate, K, played_alpha, T) <= t_peak + 1,
    title="The rounds in which each theorem's learning rate rises",
    variants={
        "derived": authoring.Variant(
            "derived", "t_peak is 1 in Theorem 1, (1+α)^(1/α) in Theorem 3 and α^(−1/(1−α)) in Theorem 4."
        )
    },
    no_printed_form="the paper does not say where its rates rise",
    trivial=T,
    faults={
        "other-alpha": authoring.Fault(
            "the rate is that of an α smaller by a tenth", {played_alpha: 0.9 * HALF_BY_DEFAULT}, 0.9
        )
    },
    notes=["Lemma 12 asks for a rate that never rises. The result names the rises; with none, the left side is 0."],
    cases=[
        *(check(f"rate={name}") for name in THEOREM_RATES),
        check("rate=tsallis-alpha alpha=0.25"),
        *(check(f"rate=tsallis-gap-tuned alpha={alpha}") for alpha in (0.01, 0.1, 0.65)),
        check("rate=tsallis-gap-tuned alpha=0", expected="vacuous", why="At α = 0 the rate rises for ever."),
        control("rate=tsallis-gap-tuned alpha=0.01 scale=0.9"),
        control("rate=tsallis-gap-tuned alpha=0.01 fault=other-alpha"),
    ],
)
