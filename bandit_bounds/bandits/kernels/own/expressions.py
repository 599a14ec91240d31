"""Writes an expression of the user's as calls of checked operations. What it does not know, it refuses."""

import ast
import inspect
import itertools
import random
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import reduce
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels.own.classes import MISSING, attribute_of, outer_value
from bandit_bounds.bandits.kernels.own.library import ATTRIBUTES, CHOICES, FUNCTIONS, METHODS, OPERATORS, Callee
from bandit_bounds.bandits.kernels.own.program import Field, Program
from bandit_bounds.bandits.kernels.own.values import NotCompiled, Number, Stream


def op(name: str, *operands: str) -> str:
    return f"op_{name}({', '.join(operands)})"


def unknown(node: ast.AST) -> NotCompiled:
    return NotCompiled(f"“{ast.unparse(node).splitlines()[0][:60]}” is not among what is compiled")


def comparison(node: ast.AST, operator: ast.cmpop, left: str, right: str) -> str:
    if type(operator) not in OPERATORS:
        raise unknown(node)
    return op(OPERATORS[type(operator)], left, right)


class Expressions(ABC):
    def __init__(self, program: Program, function: FunctionType, self_name: str | None) -> None:
        self.program, self.function, self.self_name = program, function, self_name
        self.locals = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
        self.bound: set[str] = set()
        """The locals that have a value on every path to here."""
        self._count = itertools.count()

    @abstractmethod
    def comprehension(self, node: ast.ListComp | ast.GeneratorExp, stops_at: bool | None = None) -> str: ...

    @abstractmethod
    def short_circuit(self, node: ast.BoolOp | ast.Compare) -> str: ...

    @abstractmethod
    def translated(self, function: FunctionType, is_method: bool) -> str: ...

    def temporary(self) -> str:
        return f"t{next(self._count)}"

    def is_self(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == self.self_name

    def _path(self, node: ast.AST) -> tuple[str, ...] | None:
        """The parts of a global's name, such as np.inf."""
        if isinstance(node, ast.Name):
            return None if node.id in self.locals else (node.id,)
        if isinstance(node, ast.Attribute) and (owner := self._path(node.value)):
            return (*owner, node.attr) if isinstance(outer_value(self.function, owner), ModuleType | type) else None
        return None

    def outer(self, node: ast.AST) -> Any:
        """What a global stands for, which is then taken as fixed."""
        path, function = self._path(node), self.function
        return self.program.assume(lambda _: outer_value(function, path)) if path else MISSING

    def member(self, name: str) -> Any:
        """The method or property of this name, if there is one."""
        if name.startswith("__"):
            raise NotCompiled(f"self.{name} has a private name")
        is_code = isinstance(attribute_of(self.program.player, name), FunctionType | staticmethod | property)
        return self.program.assume(lambda player: attribute_of(player, name)) if is_code else None

    def _loaded(self, field: Field) -> str:
        if not field.may_be_absent or field.sort is Stream:
            return f"state.{field.name}"
        return op("bound" if field.sort is Number else "present", f"state.{field.name}")

    def value(self, node: ast.AST) -> str:
        if path := self._path(node):
            function = self.function
            if outer_value(function, path) is MISSING:
                raise unknown(node)
            key = id(function.__globals__), path, function if path[0] in function.__code__.co_freevars else None
            return self._loaded(self.program.field(key, ".".join(path), lambda _: outer_value(function, path)))
        match node:
            case ast.Constant(value):
                return self.program.constant(value)
            case ast.Name(name) if name != self.self_name:
                return f"v_{name}" if name in self.bound else op("bound", f"v_{name}")
            case ast.Attribute(owner, name) if self.is_self(owner):
                if type(member := self.member(name)) is property and isinstance(member.fget, FunctionType):
                    return f"{self.translated(member.fget, True)}(state)"
                return self._loaded(self.program.attribute(name))
            case ast.Attribute(owner, name) if name in ATTRIBUTES:
                return op(ATTRIBUTES[name], self.value(owner))
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as operator, right):
                return op(OPERATORS[type(operator)], self._operand(left), self._operand(right))
            case ast.BinOp(left, operator, right):
                return op(OPERATORS[type(operator)], self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return f"boolean(not {self.condition(operand)}, 0)"
            case ast.UnaryOp(operator, operand) if type(operator) in OPERATORS:
                return op(OPERATORS[type(operator)], self.value(operand))
            case ast.Compare(left, [ast.Is()], [ast.Constant(None)]):
                return self._is_none(left)
            case ast.Compare(left, [ast.IsNot()], [ast.Constant(None)]):
                return f"boolean(not {op('truth', self._is_none(left))}, 0)"
            case ast.Compare(left, [ast.NotIn()], [right]):
                return self.value(ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.In()], [right])))
            case ast.Compare(left, [operator], [right]):
                return comparison(node, operator, self.value(left), self.value(right))
            case ast.BoolOp() | ast.Compare():
                return self.short_circuit(node)
            case ast.IfExp(test, body, otherwise):
                return f"({self.value(body)} if {self.condition(test)} else {self.value(otherwise)})"
            case ast.Subscript(owner, index):
                return op("cut" if isinstance(index, ast.Slice) else "get", self.value(owner), *self.indices(index))
            case ast.Tuple(items) if items:
                return f"({', '.join(map(self.value, items))},)"
            case ast.List(items):
                return reduce(lambda out, item: op("with_item", out, item), map(self.value, items), op("list"))
            case ast.ListComp():
                return self.comprehension(node)
            case ast.Call():
                return self._call(node)
        raise unknown(node)

    def _operand(self, node: ast.AST) -> str:
        """Allocating is much of the cost of a short vector, so a result that is used once lends its memory."""
        is_new = isinstance(node, ast.BinOp) or (
            isinstance(node, ast.Call) and any(self.outer(node.func) is ufunc for ufunc in (np.exp, np.log, np.sqrt))
        )
        return op("spare", self.value(node)) if is_new else self.value(node)

    def condition(self, node: ast.AST) -> str:
        if isinstance(node, ast.BoolOp):
            return f"({(' or ' if isinstance(node.op, ast.Or) else ' and ').join(map(self.condition, node.values))})"
        return op("truth", self.value(node))

    def indices(self, index: ast.AST) -> list[str]:
        if isinstance(index, ast.Slice) and index.step is None:
            return [self.value(end or ast.Constant(None)) for end in (index.lower, index.upper)]
        return list(map(self.value, index.elts if isinstance(index, ast.Tuple) and len(index.elts) > 1 else [index]))

    def _is_none(self, node: ast.AST) -> str:
        if isinstance(node, ast.Attribute) and self.is_self(node.value) and not self.member(node.attr):
            field = self.program.attribute(node.attr)
            return op("is_none", op("bound", f"state.{field.name}"))
        return op("is_none", self.value(node))

    def _call(self, node: ast.Call) -> str:
        match node.func:
            case ast.Attribute(owner, name) if self.is_self(owner):
                return self._call_member(node, self.member(name), name in vars(self.program.player))
            case ast.Attribute(ast.Call(owner, [], []), name) if self.outer(owner) is super and self.self_name:
                bases = type(self.program.player).__mro__
                later = bases[bases.index(outer_value(self.function, ["__class__"])) + 1 :]
                found = self.program.assume(lambda _: next((vars(b)[name] for b in later if name in vars(b)), None))
                return self._call_member(node, found, False)
            case ast.Attribute(owner, name) if not self._path(node.func) and name in METHODS:
                return op(METHODS[name].operation, self.value(owner), *self._arguments(node, METHODS[name]))
        function = self.outer(node.func)
        if isinstance(getattr(function, "__self__", None), random.Random | np.random.RandomState):
            raise NotCompiled("it draws from np.random or random, and not from its own rng")
        match node.args, node.keywords:
            case [ast.GeneratorExp() as terms], [] if function is any or function is all:
                return self.comprehension(terms, stops_at=function is any)
            case [ast.GeneratorExp() as terms], [] if any(function is known for known in (sum, min, max, list)):
                return op(function.__name__, self.comprehension(terms))
            case [ast.Constant("inf" | "-inf" | "nan" as text)], [] if function is float:
                return self.program.constant(float(text))
            case [_, _, _, *_], [] if function is min or function is max:
                return reduce(lambda best, other: op(function.__name__, best, other), map(self.value, node.args))
        if isinstance(function, Hashable) and function in FUNCTIONS:
            return op(FUNCTIONS[function].operation, *self._arguments(node, FUNCTIONS[function]))
        if isinstance(function, FunctionType) and function.__globals__ is self.function.__globals__:
            return self.call_own(function, False, node.args, node.keywords)
        raise unknown(node.func)

    def _call_member(self, node: ast.Call, member: Any, is_of_instance: bool) -> str:
        function = member.__func__ if type(member) is staticmethod else member
        if not isinstance(function, FunctionType):
            raise unknown(node.func)
        return self.call_own(function, function is member and not is_of_instance, node.args, node.keywords)

    def call_own(
        self, function: FunctionType, is_method: bool, given: Sequence[ast.expr], keywords: Sequence[ast.keyword]
    ) -> str:
        name = self.translated(function, is_method)
        parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())[is_method:]
        try:
            taken = inspect.Signature(parameters).bind(*given, **{str(word.arg): word for word in keywords}).arguments
        except TypeError as error:
            raise NotCompiled(f"{function.__name__}: {error}") from None
        arguments = [*map(self.value, given), *(f"v_{word.arg}={self.value(word.value)}" for word in keywords)]
        arguments += [f"v_{p.name}={self.program.constant(p.default)}" for p in parameters if p.name not in taken]
        return f"{name}({', '.join(['state', *arguments])})"

    def _arguments(self, node: ast.Call, callee: Callee) -> list[str]:
        def passed(argument: ast.AST, name: str = "") -> str:
            if name not in CHOICES:
                return op("asarray", self.value(argument)) if callee.takes_arrays else self.value(argument)
            choice = argument.value if isinstance(argument, ast.Constant) else self.outer(argument)
            if not isinstance(choice, Hashable) or choice not in CHOICES[name]:
                raise unknown(argument)
            return self.program.constant(CHOICES[name][choice])

        if callee.parameters is None and not node.keywords:
            return list(map(passed, node.args))
        names = callee.parameters or ()
        order = [*names[: len(node.args)], *(word.arg for word in node.keywords)]
        # Keywords out of order would be evaluated in another order than Python's.
        if len(node.args) > len(names) or order != [name for name in names if name and name in order]:
            raise unknown(node)
        given: dict[Any, ast.AST] = {name: ast.Constant(value) for name, value in callee.defaults.items()}
        given |= dict(zip(order, [*node.args, *(word.value for word in node.keywords)], strict=True))
        if names and names[0] not in given and given:
            raise unknown(node)
        return [passed(given[name], name) for name in names if name in given]
