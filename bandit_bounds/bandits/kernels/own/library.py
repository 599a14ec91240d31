"""The functions and methods that compiled code may call. Any other keeps a class in plain Python."""

import ast
import builtins
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels.own import generator, indexing  # noqa: F401  (They register operations.)
from bandit_bounds.bandits.kernels.own.values import BOOL, FLOAT, INT, OPERATIONS

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "np_dot",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.USub: "neg",
    ast.Invert: "invert",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.In: "is_in",
}
CHOICES: dict[str, dict[Any, int]] = {
    "dtype": {None: -1, float: FLOAT, np.float64: FLOAT, int: INT, np.int64: INT, bool: BOOL, np.bool_: BOOL},
    "side": {"left": 0, "right": 1},
}
"""Arguments that must be known when the class is compiled."""


@dataclass(frozen=True)
class Callee:
    operation: str
    parameters: tuple[str, ...] | None = None
    """None if it takes no keywords. One that is left out and has no default is not passed."""
    defaults: dict[str, Any] = field(default_factory=dict)
    takes_arrays: bool = False
    """Whether a list among its arguments is made an array."""


def _numpy(name: str, *parameters: str, **defaults: Any) -> Callee:
    return Callee(f"np_{name}", parameters or None, defaults, takes_arrays=True)


def _draw(name: str, *parameters: str, **defaults: Any) -> Callee:
    return Callee(name, parameters, defaults, takes_arrays=True)


_NUMPYS = {name[3:]: _numpy(name[3:]) for name in OPERATIONS if name.startswith("np_")} | {
    "array": _numpy("array", "object", "dtype", dtype=None),
    "asarray": _numpy("asarray", "a", "dtype", dtype=None),
    "full": _numpy("full", "shape", "fill_value", "dtype", dtype=None),
    "searchsorted": _numpy("searchsorted", "a", "v", "side", side="left"),
    **{name: _numpy(name, "shape", "dtype", dtype=None) for name in ("zeros", "ones")},
    **{name: _numpy(name, "a", "dtype", dtype=None) for name in ("zeros_like", "ones_like")},
}
_BUILTINS = "abs", "bool", "float", "int", "len", "list", "max", "min", "range", "round", "sum"
FUNCTIONS: dict[Any, Callee] = {
    **{getattr(builtins, name): Callee(name) for name in _BUILTINS},
    **{getattr(math, name[5:]): Callee(name) for name in OPERATIONS if name.startswith("math_")},
    **{getattr(np, name): callee for name, callee in _NUMPYS.items()},
    np.amax: _NUMPYS["max"],
    np.amin: _NUMPYS["min"],
}
_OF_ARRAYS = "all", "any", "argmax", "argmin", "cumsum", "dot", "max", "mean", "min", "nonzero", "sum"
METHODS: dict[str, Callee] = {
    **{name: Callee(f"np_{name}") for name in _OF_ARRAYS},
    **{name: Callee(name) for name in ("append", "copy", "fill", "index", "pop", "remove", "shuffle", "tolist")},
    "astype": Callee("astype", ("dtype",)),
    "searchsorted": Callee("np_searchsorted", ("v", "side"), {"side": "left"}),
    "beta": _draw("beta", "a", "b", "size", b=None),
    "choice": _draw("choice", "a", "", "", "p"),
    "exponential": _draw("exponential", "scale", "size", scale=1.0),
    "gamma": _draw("gamma", "shape", "scale", "size", scale=1.0),
    "integers": _draw("integers", "low", "high", high=None),
    "normal": _draw("normal", "loc", "scale", "size", loc=0.0, scale=1.0),
    "permutation": _draw("permutation", "x"),
    "random": _draw("random", "size"),
    "standard_normal": _draw("standard_normal", "size"),
    "uniform": _draw("uniform", "low", "high", "size", low=0.0, high=1.0),
}
ATTRIBUTES = {"shape": "shape", "size": "np_size"}
