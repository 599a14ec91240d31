"""How the steps of a proof are written. Nothing here bears on whether it is one."""

import itertools
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from bandit_bounds.evidence.prover.formulas import ONE, ZERO
from bandit_bounds.formula.expression import Expression, as_expression, node, rewrite
from bandit_bounds.formula.text import Part, Text

Steps = list[str]

NO_POINT = "No point is in this case."
_ON_NUMBERS: Mapping[str, Callable[..., Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}


def _folded(name: str, parts: list[Expression]) -> Expression:
    x, y = parts[0], parts[-1]
    if name in _ON_NUMBERS and all(part.operator == "number" for part in parts) and (name, y) != ("/", ZERO):
        return as_expression(_ON_NUMBERS[name](*(part.number for part in parts)))
    if (name in ("+", "-") and y == ZERO) or (name in ("*", "/", "^") and y == ONE):
        return x
    if (name, x) in (("+", ZERO), ("*", ONE)):
        return y
    if (name, x) == ("-", ZERO):
        return _folded("neg", [y])
    if (name, x) in (("log", ONE), ("sqrt", ZERO), ("*", ZERO)) or (name, y) == ("*", ZERO):
        return ZERO
    if (name, x) in (("exp", ZERO), ("sqrt", ONE), ("^", ONE)):
        return ONE
    if name in ("+", "-", "neg") and y.operator == "neg":
        return y.argument if name == "neg" else node("-" if name == "+" else "+", x, y.argument)
    if name == "-" and x.operator == "+" and x.right == y:
        return x.left
    return node(name, *parts)


def _neat(tree: Expression) -> Expression | None:
    if tree.operands and all(isinstance(part, Expression) for part in tree.operands):
        return _folded(tree.operator, [rewrite(part, _neat) for part in tree.operands])
    return None


def said(sentence: str, *parts: Part) -> Text:
    """A step, with a part in place of each {}: `said("At {} = {}:", x, value)`.

    A formula loses the 0s and 1s that substituting and differentiating leave behind.
    """
    neat = [rewrite(part, _neat) if isinstance(part, Expression) else part for part in parts]
    return Text(*itertools.chain(*zip(sentence.split("{}"), [*neat, ""], strict=True)))


def under(heading: str, steps: Sequence[str]) -> Steps:
    return [heading, *(Text("  ", step) for step in steps)]


def on_region(statement: Expression, region: str) -> str:
    return Text(statement, ", for ", region) if region else Text(statement)


def by_boxes(claimed: Expression, count: int) -> Steps:
    return [said("{}, by interval arithmetic on {}.", claimed, "one box" if count == 1 else f"{count:,} boxes")]
