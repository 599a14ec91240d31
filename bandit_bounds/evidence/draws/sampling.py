"""The chance of an event that no exact method reaches, from a sample.

A search shares one small sample among its points, and decides nothing by it. A careful look has draws of its own,
and a confidence interval that holds at its sample size.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bandit_bounds.evidence.confidence import betting_lower_limit, betting_upper_limit
from bandit_bounds.evidence.draws.spans import CALL, Span, Spans, Values, span_of
from bandit_bounds.evidence.draws.variables import Beta, Binomial, Gamma, Normal, Poisson, Variable, between
from bandit_bounds.evidence.prover.ranges import NoEnclosureError
from bandit_bounds.formula.expression import Expression

ROUGH_DRAWS, CAREFUL_DRAWS, MOST_VARIABLES = 2000, 200_000, 40
ERROR, ERROR_OF_ONE_END = 1e-9, 1e-14
"""An interval costs CAREFUL_DRAWS of work or more, so the budgets allow far fewer than 50,000 of them."""


def _drawn(law: Variable, size: int, rng: np.random.Generator) -> Any:
    match law:
        case Normal():
            return rng.standard_normal(size)
        case Gamma():
            return rng.standard_gamma(law.centre, size)
        case Beta():
            return rng.random(size) if law.is_uniform else rng.beta(float(law.a), float(law.b), size)
        case Binomial() if law.top < 10**9:
            return rng.binomial(law.top, min(max(span_of(law.p).low, 0), 1), size).astype(float)
        case Poisson() if law.mean < 10**9:
            return rng.poisson(max(span_of(law.mean).low, 0), size).astype(float)
    raise NoEnclosureError


def chance_of(event: Expression, laws: Mapping[str, Variable], values: Values, rng: np.random.Generator) -> Any:
    """A draw at which the event is undecided counts against each end."""
    if not 0 < len(laws) <= MOST_VARIABLES:
        raise NoEnclosureError
    size = CAREFUL_DRAWS if values.is_careful else ROUGH_DRAWS
    values.spend(4 * (CALL + size) * len(laws))
    draws = {name: _drawn(law, size, rng) for name, law in laws.items()}
    parts = [
        Spans(values, {name: Span(*[x[k : k + 10_000]] * 2) for name, x in draws.items()}).truth(event)
        for k in range(0, size, 10_000)
    ]
    holds, fails = (np.concatenate(each).astype(float) for each in zip(*parts, strict=True))
    if values.is_careful:
        low, high = betting_lower_limit(holds, 0, ERROR_OF_ONE_END), betting_upper_limit(1 - fails, 1, ERROR_OF_ONE_END)
        return between(low, high)
    low, high = holds.mean(), 1 - fails.mean()
    margin = 2 * math.sqrt(low * (1 - low) / size) + 2 / size
    return between(max(low - margin, 0.0), min(high + margin, 1.0))
