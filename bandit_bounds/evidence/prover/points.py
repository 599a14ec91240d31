"""Statements at rational points. A point can refute a statement, or spare the prover a false subgoal."""

import math
from collections.abc import Mapping
from fractions import Fraction

from flint import fmpq

from bandit_bounds.evidence.optimising import Point
from bandit_bounds.evidence.prover.algebra import Algebra
from bandit_bounds.evidence.prover.conventions import INFINITY, Conventions
from bandit_bounds.evidence.prover.formulas import ALLOWED, NotShownError, Signs, fraction, minus
from bandit_bounds.evidence.prover.ranges import NoEnclosureError, Range, UndefinedError, enclose
from bandit_bounds.evidence.prover.terms import Atoms
from bandit_bounds.formula.expression import Expression

Box = Mapping[str, Range]


def exactly(value: Fraction | float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def box_at(point: Point) -> Box:
    return {name: Range(*[exactly(value)] * 2) for name, value in point.items()}


def signs_on(tree: Expression, box: Box, known: dict[int, Range] | None = None) -> Signs:
    low, high = enclose(tree, box, {} if known is None else known)
    return frozenset(sign for sign, may in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if may)


def is_zero_on(tree: Expression, box: Box) -> bool:
    """Whether its normal form is 0 on the box. No ball can show that log(4/3) + log(3/4) is."""
    atoms, values = Atoms(), {name: fraction(x.low) for name, x in box.items() if x.low == x.high}
    try:
        return Algebra(atoms, lambda term: signs_on(atoms.written(term), box), values)(tree).value == 0
    except (NoEnclosureError, NotShownError):
        return False


def _reading(box: Box) -> Conventions:
    return Conventions(lambda tree: signs_on(tree, box), box)


def truth_on(condition: Expression, box: Box) -> bool | None:
    """True or False if that is certain on the whole box. Raises UndefinedError if a side is certainly undefined."""
    if condition.operator in ("and", "or"):
        decisive = condition.operator == "or"
        if (first := truth_on(condition.left, box)) is decisive:
            return decisive
        second = truth_on(condition.right, box)
        return second if first is not None or second is decisive else None
    try:
        signs = signs_on(difference := minus(*_reading(box).relation(condition).operands), box)
    except UndefinedError:
        raise
    except (NoEnclosureError, NotShownError):
        return None
    if len(signs) > 1 and all(low == high for low, high in box.values()) and is_zero_on(difference, box):
        signs = frozenset({0})
    return True if signs <= ALLOWED[condition.operator] else None if signs & ALLOWED[condition.operator] else False


def sides_at(relation: Expression, point: Point) -> list[fmpq | float]:
    """To many digits, where `truth_on` could decide the relation."""
    box = box_at(point)
    sides = map(_reading(box), relation.operands)
    return [math.inf if side is INFINITY else enclose(side, box, {}).low for side in sides]


def is_met(condition: Expression, box: Box) -> bool | None:
    """For a side condition, which is not met where it is undefined."""
    try:
        return truth_on(condition, box)
    except UndefinedError:
        return None
