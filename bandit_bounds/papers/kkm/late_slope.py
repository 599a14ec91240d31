"""The stand-in for "left ≤ leading term + C for some C": over a late window, the left side grows no faster."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from bandit_bounds import authoring
from bandit_bounds.authoring import Floats, T, Var, apply
from bandit_bounds.bandits.environments import Bernoulli
from bandit_bounds.bandits.experiment import Engine
from bandit_bounds.bandits.thompson.policy import Thompson
from bandit_bounds.papers.kkm.setting import ONE_SUBOPTIMAL_ARM, WIDE_POSTERIORS, K, arm, arms, paper, thompson

LATE_HORIZON = T.but(meaning="the horizon, at which the window ends", default=10**12)
T0 = Var(
    "T0", authoring.integer(3), "where the window starts; √T by default", apply(lambda T: max(3, math.isqrt(T)), T)
)

ARM_A_ALONE = apply(lambda K, a: [float(arm == a) for arm in range(1, K + 1)], K, arm)
"""The costs per draw that add up to N_a."""

late_claim = partial(paper.claim, hypotheses=ONE_SUBOPTIMAL_ARM, proxy=True, asymptotic=True, faults=WIDE_POSTERIORS)


def _growth_since_first_checkpoint(engine: Engine, key: int, first_run: int, n_runs: int) -> Floats:
    totals = engine.draw(key, first_run, n_runs)
    return totals[:, 1:] - totals[:, :1]


def _simulated_growth(
    arms: Bernoulli,
    costs: Sequence[float],
    start: int,
    horizon: int,
    policy: Thompson,
    one_sided: Literal["upper"] | None,
) -> authoring.Sampled:
    """Monte Carlo of the left side's growth from T0 to T, against the growth of the leading term."""
    if start >= horizon:
        raise authoring.InputError(f"the window from T0={start} to T={horizon} is empty; T must be above T0")
    window = tuple(t for t in authoring.checkpoints_to(horizon) if t > start)
    engine = policy.cost_engine(arms, (start, *window), costs)
    growth = replace(engine, draw=partial(_growth_since_first_checkpoint, engine))
    return authoring.Sampled(
        # No upper limit is declared: it grows like T, and an interval that rests on it would decide nothing.
        authoring.Sampler(
            **vars(growth), label=f"{policy} {arms} from {start} to {horizon}", low=0.0, checkpoints=window
        ),
        one_sided=one_sided,
        limits=(0.0, max(costs) * (horizon - start)),
        where={"T0": start, "T": horizon},
        notes=(f"Each side is its growth from round {start:,} to round {horizon:,}, in which C cancels.",),
        fixed={"T0": start},
    )


_GROWTH = authoring.Quantity("the growth from #3 to #4", simulation=_simulated_growth)


def measured_growth(costs: authoring.Expression, one_sided: Literal["upper"] | None = None) -> authoring.Expression:
    """How much Σ_a cost_a E N_a grows from round T0 to round T."""
    return _GROWTH(arms, costs, T0, T, thompson, one_sided)


def growth_of(term: authoring.Expression) -> authoring.Expression:
    """How much a formula in T grows from T0 to T. An infinite one allows any growth."""
    return authoring.with_limit(term - term.at(T=T0), 1 / term, math.inf)
