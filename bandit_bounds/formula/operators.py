"""The one table of operators and functions: how each is typed, computed and written.

A new function needs only a row here. It is then read, evaluated in every arithmetic and typeset, and the prover
encloses it in balls. To prove anything about it, the prover's algebra must learn it too.
"""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_bounds.formula import arithmetic
from bandit_bounds.formula.expression import Expression, node


@dataclass(frozen=True)
class Operator:
    compute: Callable[..., Any]
    """Follows its arguments' type: doubles, NumPy batches, mpmath numbers or balls."""
    words: tuple[str, ...] = ()
    """The names under which a function is typed."""
    text: str | None = None
    latex: str | None = None
    """With # for all of the arguments, or #1 and #2 for each. By default its name and then brackets."""
    arguments: int | None = 1
    """None for two or more."""
    is_rising: bool = False
    """It never falls as an argument grows."""
    is_reserved: bool = False
    """No variable may have its name. Other functions give way: where k and l are variables, kl is their product."""
    keeps_whole: bool = False
    """It is exact on Python's whole numbers."""


def _divide(x: Any, y: Any) -> Any:
    if isinstance(y, np.ndarray | np.floating) or y != 0:
        return x / y
    return x * math.inf


def power(x: Any, y: Any) -> Any:
    if isinstance(x, np.ndarray | np.floating):
        return x**y
    if x == 1 or (x == 0 and y < 0):
        return x if x == 1 else x + math.inf
    arithmetic.require_tractable(y)
    value = x**y
    return x * math.nan if type(value).__name__ == "mpc" else value


def _common(compute: Callable[..., Any], *words: str, **details: Any) -> Operator:
    return Operator(compute, words, is_rising=True, is_reserved=True, **details)


OPERATORS: Mapping[str, Operator] = {
    "+": Operator(operator.add, is_rising=True, keeps_whole=True),
    "-": Operator(operator.sub, keeps_whole=True),
    "*": Operator(operator.mul, keeps_whole=True),
    "/": Operator(_divide),
    "^": Operator(power),
    "neg": Operator(operator.neg, keeps_whole=True),
    "quotient": Operator(arithmetic.quotient),
    "abs": Operator(abs, ("abs",), latex=r"\left|#\right|", is_reserved=True, keeps_whole=True),
    "sqrt": _common(arithmetic.sqrt, "sqrt", text="√(#)", latex=r"\sqrt{#}"),
    "log": _common(arithmetic.log, "log", "ln"),
    "exp": _common(arithmetic.exp, "exp", latex=r"\exp\left(#\right)"),
    "min": _common(arithmetic.minimum, "min", "minimum", latex=r"\min\left\{#\right\}", arguments=None),
    "max": _common(arithmetic.maximum, "max", "maximum", latex=r"\max\left\{#\right\}", arguments=None),
    "kl": Operator(arithmetic.kl, ("kl", "KL"), arguments=2),
    "binom": Operator(arithmetic.binom, ("binom", "dbinom", "tbinom"), latex=r"\binom{#1}{#2}", arguments=2),
    "Gamma": Operator(arithmetic.Gamma, ("Gamma", "Γ"), "Γ(#)", r"\Gamma\left(#\right)"),
    "Phi": Operator(arithmetic.Phi, ("Phi", "Φ"), "Φ(#)", r"\Phi\left(#\right)", is_rising=True),
    "ceil": Operator(arithmetic.ceil, ("ceil",), "⌈#⌉", r"\left\lceil #\right\rceil", is_rising=True),
    "floor": Operator(arithmetic.floor, ("floor",), "⌊#⌋", r"\left\lfloor #\right\rfloor", is_rising=True),
}

SHORTHANDS: Mapping[str, Callable[[Expression], Expression]] = {
    "erfc": lambda x: 2 * node("Phi", -(node("sqrt", 2) * x)),
    "cosh": lambda x: (node("exp", x) + node("exp", -x)) / 2,
    "sinh": lambda x: (node("exp", x) - node("exp", -x)) / 2,
    "tanh": lambda x: 1 - 2 / (node("exp", 2 * x) + 1),
    "log_+": lambda x: node("log", node("max", x, 1)),
}
"""Functions that are written out in the others as they are read."""
