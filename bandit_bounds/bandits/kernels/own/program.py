"""The compiled form of a class: its functions as they are written anew, and the state that they share."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.experimental import structref

from bandit_bounds.bandits.kernels.own.classes import as_number, attribute_of, is_absent, sort_of
from bandit_bounds.bandits.kernels.own.sequences import new_list
from bandit_bounds.bandits.kernels.own.values import (
    OPERATIONS,
    TYPES,
    Listed,
    NotCompiled,
    Number,
    Unsure,
    boolean,
    inlined,
    integer,
    jit,
)

Read = Callable[[Any], Any]
"""Finds a value, given a new player."""
_FILE = "<translated>"


@structref.register
class _StateType(types.StructRef):  # type: ignore[misc]
    pass


@dataclass(frozen=True)
class Field:
    name: str
    read: Read
    sort: type
    may_be_absent: bool
    """Whether a plain run had it as None, or did not have it yet."""


@jit
def _from_columns(columns: Listed) -> Listed:
    (kinds, wholes, reals), out = columns.data, new_list()
    for i in range(len(kinds)):
        out.data.append(Number(kinds[i], wholes[i], reals[i]))
    return Listed(columns.kind, out.data, columns.is_shared)


@cache
def _only(sort: type) -> Any:
    """numba would cast what is stored in a field. This lets only its own sort through."""
    same = inlined(lambda value: value)
    same.compile((TYPES[sort],))
    same.disable_compile()
    return same


class Program:
    def __init__(self, player: Any, seen: Mapping[str, set[type | None]]) -> None:
        """`seen` holds the sorts that each attribute had in a plain run, whenever it was not None."""
        self.player, self._seen = player, seen
        self.fields: dict[Any, Field] = {}
        self.functions: dict[tuple[FunctionType, bool], str | None] = {}
        self._assumed: list[tuple[Read, Any]] = []
        self._lines: list[tuple[str, str | None, int | None]] = []
        self._space: dict[str, Any] = {f"op_{name}": stub for name, stub in OPERATIONS.items()}
        self._space |= {"Unsure": Unsure, "boolean": boolean, "integer": integer, "jit": jit}

    def named(self, value: Any) -> str:
        self._space[name := f"k{len(self._space)}"] = value
        return name

    def constant(self, value: Any) -> str:
        if (number := as_number(value)) is None:
            raise NotCompiled(f"the value {value!r:.40} is not one that compiled code holds")
        return self.named(number)

    def assume(self, read: Read) -> Any:
        """For what is compiled in, such as the function behind a name."""
        self._assumed.append((read, value := read(self.player)))
        return value

    def fits(self, player: Any) -> bool:
        return type(player) is type(self.player) and all(read(player) is value for read, value in self._assumed)

    def field(self, key: Any, label: str, read: Read) -> Field:
        if key not in self.fields:
            value = read(self.player)
            sorts = (self._seen.get(key, set()) | (set() if is_absent(value) else {sort_of(value)})) or {Number}
            if len(sorts) > 1 or (sort := sorts.pop()) is None:
                raise NotCompiled(f"{label} is not always a number, a list of them, an array with 64 bits or the rng")
            self.fields[key] = Field(f"f{len(self.fields)}", read, sort, is_absent(value))
        return self.fields[key]

    def attribute(self, name: str) -> Field:
        return self.field(name, f"self.{name}", lambda player: attribute_of(player, name))

    def checked(self, field: Field, value: str) -> str:
        return f"{self.named(_only(field.sort))}({value})"

    def define(self, parameters: Sequence[str], body: Sequence[tuple[str, int]], file: str) -> str:
        name = self.named(None)
        self._lines += [("@jit", None, None), (f"def {name}({', '.join(['state', *parameters])}):", None, None)]
        self._lines += [(f"    {text}", file, line) for text, line in body]
        return name

    def built(self) -> dict[str, Any]:
        """Its functions by name, with `start`, which makes the state from a tuple of the fields' values."""
        kind = _StateType([("unused", types.int64), *((f.name, TYPES[f.sort]) for f in self.fields.values())])
        lines = [text for text, _, _ in self._lines]
        lines += ["@jit", "def start(values):", f"    state = {self.named(structref.new)}({self.named(kind)})"]
        for i, field in enumerate(self.fields.values()):
            value = f"{self.named(_from_columns)}(values[{i}])" if field.sort is Listed else f"values[{i}]"
            lines.append(f"    state.{field.name} = {value}")
        exec(compile("\n".join([*lines, "    return state"]), _FILE, "exec"), self._space)
        return self._space

    def blamed(self, error: Exception) -> NotCompiled:
        """The innermost line of the user's own that numba's message points at."""
        text = re.sub(r"\x1b\[\d+m", "", str(error))
        numbers = map(int, re.findall(rf'(?:File "{_FILE}", line |at {_FILE} \()(\d+)', text))
        places = [self._lines[number - 1][1:] for number in numbers if number <= len(self._lines)]
        missing = re.search(r"No implementation of function Function\(<function (?:np_|math_)?(\w+)", text)
        reason = f"“{missing[1]}” is not compiled for such operands" if missing else "a value here has no single type"
        return NotCompiled(reason, *next((place for place in places if place[0]), (None, None)))
