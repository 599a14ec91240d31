"""What the settings pin in a statement about arrays: some of its numbers, or with a typed array one whole point."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from bandit_bounds.claims.arrays import SEPARATORS, typed_fraction
from bandit_bounds.claims.trial import CONTROLS, Trial, UnmetHypothesisError
from bandit_bounds.core.digits import working_bits
from bandit_bounds.core.errors import InputError, MissingParameterError
from bandit_bounds.core.verdict import Comparison, Estimate, Evidence
from bandit_bounds.evidence.comparing import DIGITS
from bandit_bounds.evidence.lemmas.balls import BITS, Balls, Exact
from bandit_bounds.evidence.lemmas.layout import Layout, PastLimitError, sizes_in
from bandit_bounds.evidence.optimising import grid
from bandit_bounds.evidence.prover.formulas import bare, bare_region
from bandit_bounds.evidence.prover.outcome import Values
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, UndefinedError
from bandit_bounds.evidence.sweep import as_setting
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import Expression, equals, symbol
from bandit_bounds.formula.region import Region

FARTHEST_SHIFT = 2
"""By how much a length that was not typed may differ from a number of entries, as T does for x_0, ..., x_{T+1}."""


def _as_text(value: Any) -> str:
    return SEPARATORS[np.ndim(value) - 1].join(map(_as_text, value)) if np.ndim(value) else as_setting(value)


def as_settings(point: Values) -> dict[str, Any]:
    """As they would be typed. A plain sequence stays a list, so that a long one can be cut short in print."""
    return {name: list(map(_as_text, x)) if np.ndim(x) == 1 else _as_text(x) for name, x in point.items()}


def has_typed_array(trial: Trial) -> bool:
    return any(name in trial.instance for name in trial.claim.arrays)


def pinned_region(trial: Trial) -> Region:
    """Under the hypotheses that were not waived, with each number held to its typed value or its default."""
    claim, instance, domains, pins = trial.claim, trial.instance, {}, []
    for name, variable in instance.variables.items():
        if isinstance(variable.domain, Domain) and name not in CONTROLS:
            domains[name] = variable.domain
            if name in instance or variable.default is not None:
                pins.append(equals(symbol(name), typed_fraction(instance.settings.get(name, str(instance[name])))))
    recurrences = {
        name: replace(own, initial=tuple(map(trial.changed, own.initial)), rule=trial.changed(own.rule))
        for name, own in claim.recurrences.items()
    }
    arrays = dict(claim.arrays)
    for name, law in Region({}, arrays=arrays).laws.items():
        parameters, conditions = (tuple(map(trial.changed, trees)) for trees in (law.parameters, law.conditions))
        arrays[name] = replace(arrays[name], law=replace(law, parameters=parameters, conditions=conditions))
    return Region(domains, (), arrays, recurrences, claim.definitions).given(*trial.conditions, *pins)


def _layout(statement: Expression, region: Region, arrays: Mapping[str, Any]) -> Layout:
    """The lengths and dimensions that were not typed follow from the arrays' own."""
    shapes = {name: np.shape(array) for name, array in arrays.items()}
    shifts = range(-FARTHEST_SHIFT, FARTHEST_SHIFT + 1)
    near = {Fraction(n + shift) for n, shift in itertools.product(itertools.chain(*shapes.values()), shifts)}
    domains = {name: region.domains[name] for name in sizes_in(statement, region)}
    choices = {name: [x for x in {*near, *domain.ends} if x in domain] for name, domain in domains.items()}
    fitting, limits = [], []
    for sizes in grid(choices):
        try:
            layout = Layout(statement, region, sizes)
        except NoEnclosureError as error:
            limits += [str(error)] * isinstance(error, PastLimitError)
            continue
        fitting += [layout] * all(layout.axes(name) == shape for name, shape in shapes.items())
    if not fitting:
        typed = " and ".join(f"{name} has {' × '.join(map(str, shape))} entries" for name, shape in shapes.items())
        misfit = f"{typed}, which does not fit the statement's lengths; check them, or give {', '.join(domains)}"
        raise InputError(next(iter(limits), misfit if domains else misfit.partition(";")[0]))
    for name in domains:
        if len({layout.sizes[name] for layout in fitting}) > 1:
            raise MissingParameterError(f"missing {name}=…, which does not follow from the number of entries")
    return fitting[0]


def _fails(balls: Balls, condition: Expression) -> bool:
    """Whether it is certainly not met."""
    for body, at in balls.instances(condition, {}):
        try:
            if balls.truth(body, at) is False:
                return True
        except UndefinedError:
            return True
        except NoEnclosureError:
            continue
    return False


def _typed_point(trial: Trial, statement: Expression, region: Region) -> Exact:
    numbers = {name: domain.low for name, domain in region.domains.items() if domain.low == domain.high}
    known = {*numbers, *sizes_in(statement, region), *trial.instance.settings}
    if missing := [name for name in (*region.arrays, *region.domains) if name not in known]:
        raise MissingParameterError(f"missing {missing[0]}=…; give a whole point, or only numbers for a proof")
    arrays = {name: trial.instance[name] for name in region.arrays}
    layout = _layout(statement, region, arrays)
    return Exact.of({**numbers, **layout.sizes, **arrays}, layout.first_indices)


def at_typed_point(trial: Trial) -> Comparison:
    """In fractions and balls. Sides that agree in DIGITS digits count as equal, as for any closed form."""
    statement, region = bare(trial.statement), bare_region(pinned_region(trial))
    point = _typed_point(trial, statement, region)
    balls, where = Balls(region, point), as_settings(point.values)
    with working_bits(BITS):
        for hypothesis in trial.hypotheses:
            if any(_fails(balls, bare(condition)) for condition in trial.conditions_of(hypothesis)):
                raise UnmetHypothesisError(hypothesis)
        try:
            sides = [balls(side, {}) for side in statement.operands]
        except NoEnclosureError:
            return Comparison(Estimate.exactly(math.nan), math.nan, Evidence.EXACT, where=where)
        left, right = (float(arb(side)) for side in sides)
        there = Comparison(Estimate.exactly(left), right, Evidence.EXACT, where=where)
        if not balls.is_inside():
            note = "Ball arithmetic cannot tell whether the point meets the hypotheses."
            return replace(there, excess=(-math.inf, math.inf), notes=(note,))
        if statement.operator in "<>" and sides[0] == sides[1]:  # Only exact numbers compare as equal.
            return replace(there, excess=(1.0, 1.0) if statement.operator == "<" else (-1.0, -1.0))
        excess = arb(sides[0] - sides[1])
        is_tie = 0 in excess and abs(excess) <= (abs(arb(sides[0])) + abs(arb(sides[1]))) / 10**DIGITS
        # Only the signs matter, and a difference may be too small for a double.
        ends = (0.0, 0.0) if is_tie else (1.0 if excess > 0 else -1.0, -1.0 if excess < 0 else 1.0)
        return replace(there, excess=ends, is_strict=statement.operator in "<>")
