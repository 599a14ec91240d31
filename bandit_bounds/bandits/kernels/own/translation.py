"""Writes a function of the user's anew, statement by statement."""

import ast
import copy
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType

from bandit_bounds.bandits.kernels.own.classes import MISSING, attribute_of, definition_of
from bandit_bounds.bandits.kernels.own.expressions import Expressions, comparison, op, unknown
from bandit_bounds.bandits.kernels.own.library import OPERATORS
from bandit_bounds.bandits.kernels.own.program import Program
from bandit_bounds.bandits.kernels.own.values import NotCompiled, Number

_LEAVES = ast.Return, ast.Raise, ast.Break, ast.Continue


def _free_names(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    names = {name for part in ast.iter_child_nodes(node) for name in _free_names(part)}
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        return names - _free_names(node.generators[0].target) | _free_names(node.generators[0].iter)
    return names


class _Writer(Expressions):
    def __init__(self, program: Program, function: FunctionType, self_name: str | None) -> None:
        super().__init__(program, function, self_name)
        self.lines: list[tuple[str, int]] = []
        self.depth, self.line = 0, function.__code__.co_firstlineno

    def translated(self, function: FunctionType, is_method: bool) -> str:
        return _translated(self.program, function, is_method)

    def emit(self, text: str) -> None:
        self.lines.append(("    " * self.depth + text, self.line))

    def kept(self, value: str) -> str:
        self.emit(f"{(name := self.temporary())} = {value}")
        return name

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        before = set(self.bound)
        self.emit(f"{head}:")
        self.depth += 1
        yield
        self.emit("pass")
        self.depth -= 1
        self.bound = before

    def defined(self, parameters: Sequence[str]) -> str:
        return self.program.define([f"v_{name}" for name in parameters], self.lines, self.function.__code__.co_filename)

    def body(self, statements: Sequence[ast.stmt]) -> set[str]:
        """Returns the locals that have a value if the end is reached."""
        for statement in statements:
            self.line = statement.lineno
            self._statement(statement)
        return set(self.locals if statements and isinstance(statements[-1], _LEAVES) else self.bound)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Break() | ast.Continue():
                self.emit(ast.unparse(node))
            case ast.Expr(value):
                self.emit(self.value(value))
            case ast.Return(value):
                self.emit(f"return {self.value(value or ast.Constant(None))}")
            case ast.Raise():
                self.emit("raise Unsure")
            case ast.Assert(test) if __debug__:
                self.emit(f"if not {self.condition(test)}: raise Unsure")
            case ast.Assign(targets, value):
                kept = self.kept(self.value(value))
                for target in targets:
                    self._assign(target, kept, is_none=isinstance(value, ast.Constant) and value.value is None)
            case ast.AnnAssign(target, ast.expr() as value):
                self._assign(target, self.kept(self.value(value)))
            case ast.AugAssign():
                self._augment(node)
            case ast.If(test, body, otherwise):
                with self.block(f"if {self.condition(test)}"):
                    first = self.body(body)
                with self.block("else"):
                    second = self.body(otherwise)
                self.bound = first & second
            case ast.While(test, body, []):
                with self.block(f"while {self.condition(test)}"):
                    self.body(body)
            case ast.For(target, source, body, []):
                with self._loop(target, self._sources(source)):
                    self.body(body)
            case _:
                raise unknown(node)

    def _assign(self, target: ast.AST, value: str, is_none: bool = False) -> None:
        match target:
            case ast.Name(name) if name in self.locals and name != self.self_name:
                self.emit(f"v_{name} = {value}")
                self.bound.add(name)
            case ast.Attribute(owner, name) if self.is_self(owner) and not self.member(name):
                field = self.program.attribute(name)
                if is_none and field.sort is not Number and field.may_be_absent:
                    value = op("none_like", f"state.{field.name}")
                self.emit(f"state.{field.name} = {self.program.checked(field, value)}")
            case ast.Subscript(owner, index):
                self._put(self.value(owner), index, self.indices(index), value)
            case ast.Tuple(parts):
                names = [self.temporary() for _ in parts]
                self.emit(f"{', '.join(names)}, = {op('unpacked', value)}")
                for part, name in zip(parts, names, strict=True):
                    self._assign(part, name)
            case _:
                raise unknown(target)

    def _put(self, owner: str, index: ast.AST, indices: list[str], value: str) -> None:
        is_slice = isinstance(index, ast.Slice)
        self.emit(op("assign", op("cut", owner, *indices), value) if is_slice else op("put", owner, *indices, value))

    def _augment(self, node: ast.AugAssign) -> None:
        def changed(old: str) -> str:
            if isinstance(node.op, ast.MatMult):
                raise unknown(node)
            return self.kept(op("in_place", old, op(OPERATORS[type(node.op)], old, self.value(node.value))))

        if not isinstance(target := node.target, ast.Subscript):
            self._assign(target, changed(self.kept(self.value(target))))
            return
        owner = self.kept(self.value(target.value))
        indices = list(map(self.kept, self.indices(target.slice)))
        old = self.kept(op("cut" if isinstance(target.slice, ast.Slice) else "get", owner, *indices))
        self._put(owner, target.slice, indices, changed(old))

    def _sources(self, node: ast.AST) -> tuple[list[str], str]:
        """The sequences that a loop goes through, and its item, with {0} for the count."""
        if isinstance(node, ast.Call) and not node.keywords and node.args:
            if (function := self.outer(node.func)) is enumerate and len(node.args) == 1:
                sequences, item = self._sources(node.args[0])
                return sequences, f"(integer({{0}}), {item})"
            if function is zip:
                parts = [self._sources(argument) for argument in node.args]
                return [name for names, _ in parts for name in names], f"({', '.join(item for _, item in parts)},)"
        sequence = self.kept(self.value(node))
        return [sequence], op("at", sequence, "{0}")

    @contextmanager
    def _loop(self, target: ast.AST, sources: tuple[list[str], str]) -> Iterator[None]:
        """The length is read at each step, since the body may change it."""
        (sequences, item), count = sources, self.temporary()
        with self.block(f"for {count} in range({2**62})"):
            for sequence in sequences:
                self.emit(f"if {count} >= {op('size', sequence)}: break")
            self._assign(target, self.kept(item.format(count)))
            yield

    def _inner(self, node: ast.AST) -> tuple["_Writer", list[str]]:
        """A function of its own for an expression that needs statements, and the locals that it must be given."""
        inner = copy.copy(self)
        inner.lines, inner.depth, inner.bound = [], 0, set(self.bound)
        return inner, sorted(_free_names(node) & self.locals - {self.self_name})

    def _called(self, given: Sequence[str]) -> str:
        return f"{self.defined(given)}({', '.join(['state', *(f'v_{name}' for name in given)])})"

    def short_circuit(self, node: ast.BoolOp | ast.Compare) -> str:
        inner, given = self._inner(node)
        if isinstance(node, ast.BoolOp):
            for operand in node.values[:-1]:
                kept = inner.kept(inner.value(operand))
                inner.emit(f"if {op('truth', kept)} == {isinstance(node.op, ast.Or)}: return {kept}")
            inner.emit(f"return {inner.value(node.values[-1])}")
            return inner._called(given)
        left = inner.kept(inner.value(node.left))
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            right = inner.kept(inner.value(operand))
            link, left = inner.kept(comparison(node, operator, left, right)), right
            inner.emit(f"if not {op('truth', link)}: return {link}")
        inner.emit(f"return {link}")
        return inner._called(given)

    def comprehension(self, node: ast.ListComp | ast.GeneratorExp, stops_at: bool | None = None) -> str:
        """`stops_at` makes it `any` or `all`."""
        if len(node.generators) > 1:
            raise unknown(node)
        clause, (inner, given) = node.generators[0], self._inner(node)
        sources, out = inner._sources(clause.iter), inner.kept(op("list"))
        inner.locals = self.locals | _free_names(clause.target)
        with inner._loop(clause.target, sources):
            for test in clause.ifs:
                inner.emit(f"if not {inner.condition(test)}: continue")
            if stops_at is None:
                inner.emit(op("append", out, inner.value(node.elt)))
            else:
                inner.emit(f"if {inner.condition(node.elt)} == {stops_at}: return {self.program.constant(stops_at)}")
        inner.emit(f"return {out if stops_at is None else self.program.constant(not stops_at)}")
        return inner._called(given)


def _translated(program: Program, function: FunctionType, is_method: bool) -> str:
    if (key := (function, is_method)) in program.functions:
        if (name := program.functions[key]) is None:
            raise NotCompiled(f"{function.__name__} calls itself")
        return name
    program.functions[key] = None
    program.assume(lambda _: function.__code__)
    program.assume(lambda _: function.__defaults__)
    node = definition_of(function)
    parameters = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    writer = _Writer(program, function, parameters.pop(0) if is_method and parameters else None)
    try:
        if function.__code__.co_flags & inspect.CO_GENERATOR:
            raise NotCompiled(f"{function.__name__} yields")
        if node.args.vararg or node.args.kwarg or (is_method and not writer.self_name):
            raise NotCompiled(f"{function.__name__} has no fixed list of arguments")
        writer.bound = set(parameters)
        for local in sorted(writer.locals - writer.bound):
            if local.isidentifier():
                writer.emit(f"v_{local} = {program.constant(MISSING)}")
        writer.body(node.body)
        writer.emit(f"return {program.constant(None)}")
    except NotCompiled as why:
        raise why if why.file else NotCompiled(why.reason, function.__code__.co_filename, writer.line) from None
    program.functions[key] = name = writer.defined(parameters)
    return name


def translated_method(program: Program, name: str) -> str:
    """The name of the program's function that stands for this method."""
    player = program.player
    for hook in "__getattr__", "__getattribute__", "__setattr__":
        if getattr(type(player), hook, None) is not getattr(object, hook, None):
            raise NotCompiled(f"it has its own {hook}")
    method = program.assume(lambda player: attribute_of(player, name))
    if not isinstance(method, FunctionType) or not hasattr(player, "__dict__") or name in vars(player):
        raise NotCompiled(f"{name} is not a plain method of an object with attributes")
    return _translated(program, method, True)
