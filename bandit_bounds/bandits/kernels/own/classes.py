"""Reads a user's class: the source of its functions, what their names stand for, and the state of a new player."""

import ast
import builtins
import inspect
import itertools
import linecache
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels.own.values import (
    BOOL,
    EXACT,
    FLOAT,
    INT,
    LARGEST,
    NONE,
    NOTHING,
    NUMPY,
    TEXT,
    UNBOUND,
    UNSET,
    Listed,
    Matrix,
    NotCompiled,
    Number,
    Stream,
    Unsure,
    Vector,
)

MISSING = object()
_KINDS = {bool: BOOL, int: INT, float: FLOAT, np.bool_: BOOL | NUMPY, np.int64: INT | NUMPY, np.float64: FLOAT | NUMPY}
_TEXTS: dict[str, int] = {}


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def definition_of(function: FunctionType) -> ast.FunctionDef:
    """Its source, if that compiles to the code that Python is running. The file may have been edited since."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    try:
        module = ast.parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
        # A notebook compiles each statement alone, which gives other bytecode.
        for body in (module.body, *([part] for part in module.body)):
            compiled = compile(ast.Module(body, []), code.co_filename, "exec", dont_inherit=True)
            if any(code == found.replace(co_flags=code.co_flags) for found in _codes(compiled)):
                return next(
                    node
                    for node in ast.walk(module)
                    if isinstance(node, ast.FunctionDef)
                    and node.name == code.co_name
                    and min([node.lineno, *(part.lineno for part in node.decorator_list)]) == code.co_firstlineno
                )
    except (SyntaxError, ValueError, StopIteration):
        pass
    raise NotCompiled(f"the source of {code.co_name} is not at hand", code.co_filename, code.co_firstlineno)


def outer_value(function: FunctionType, path: Sequence[str]) -> Any:
    """What a name that is not local stands for, with any attributes of modules and classes that follow it."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    name, *attributes = path
    value = cells[name].cell_contents if name in cells else function.__globals__.get(name, MISSING)
    value = getattr(builtins, name, MISSING) if value is MISSING else value
    for attribute in attributes:
        value = getattr(value, attribute, MISSING) if isinstance(value, ModuleType | type) else MISSING
    return value


def attribute_of(player: Any, name: str) -> Any:
    return inspect.getattr_static(player, name, MISSING)


def is_absent(value: Any) -> bool:
    return value is None or value is MISSING


def as_number(value: Any) -> Number | None:
    if is_absent(value):
        return NOTHING if value is None else UNBOUND
    if type(value) is str:
        return Number(TEXT, _TEXTS.setdefault(value, len(_TEXTS)), 0.0)
    if (kind := _KINDS.get(type(value))) is None:
        return None
    if kind & FLOAT == FLOAT:
        return Number(kind, 0, float(value))
    if abs(whole := int(value)) >= (EXACT if kind & NUMPY else LARGEST):
        return None
    return Number(kind, (whole + 2**63) % 2**64 - 2**63, float(whole))


def sort_of(value: Any) -> type | None:
    """None for what compiled code cannot hold."""
    if type(value) is np.random.Generator:
        return Stream
    if type(value) in (list, tuple):
        return Listed if all(map(as_number, value)) else None
    if type(value) is np.ndarray:
        is_held = value.dtype.type in _KINDS and value.flags.c_contiguous and value.dtype.isnative
        is_held = is_held and (value.dtype.kind != "i" or bool((np.abs(value.astype(float)) < EXACT).all()))
        return {1: Vector, 2: Matrix}.get(value.ndim) if is_held else None
    return Number if as_number(value) else None


def overlap(first: Any, second: Any) -> bool:
    """Whether writing to one would change the other."""
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.may_share_memory(first, second)
    return first is second and isinstance(first, list | np.random.Generator)


def _held(value: Any, sort: type, is_shared: bool) -> Any:
    if sort is not Number and sort is not Stream and is_absent(value):
        shape = (0, 0) if sort is Matrix else (0,)
        empty = (np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)) if sort is Listed else np.empty(shape)
        return sort(NONE if value is None else UNSET, empty, False)
    if sort_of(value) is not sort:
        raise Unsure
    if sort is Number:
        return as_number(value)
    if sort is Stream:
        if is_shared:
            raise Unsure
        return Stream(value.bit_generator.ctypes.bit_generator.value)
    if sort is Listed:
        numbers: list[Any] = [as_number(item) for item in value]
        columns: Any = (np.array([number[i] for number in numbers], kind) for i, kind in enumerate((int, int, float)))
        return Listed(0, tuple(columns), is_shared or type(value) is tuple)
    return sort(_KINDS[value.dtype.type] & ~NUMPY, value.astype(float), is_shared or not value.flags.writeable)


def held(values: Sequence[Any], sorts: Sequence[type], of_another: Sequence[Any]) -> tuple[Any, ...]:
    """Copies for compiled code. What another player has too, all runs share. A list comes as three columns."""
    shared = [any(overlap(value, other) for other in of_another) for value in values]
    own = [
        value
        for value, sort, is_shared in zip(values, sorts, shared, strict=True)
        if sort is not Stream and not is_shared
    ]
    if any(itertools.starmap(overlap, itertools.combinations(own, 2))):
        raise NotCompiled("two of its attributes are the same list or array")
    return tuple(map(_held, values, sorts, shared))
