"""Tells numbers, vectors and matrices apart, and turns a product as it is typed into the operator that it means."""

from collections.abc import Mapping
from dataclasses import dataclass

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.expression import Expression, as_expression, node
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.sequences import Shape
from bandit_bounds.formula.series import rational


@dataclass(frozen=True)
class Shaped:
    tree: Expression
    shape: Shape = ()
    is_row: bool = False
    """It is the transpose of `tree`, a vector."""

    @property
    def kind(self) -> str:
        size = " × ".join(map(to_text, self.shape))
        return ("a number", f"a {'row' if self.is_row else 'vector'} of length {size}", f"a {size} matrix")[
            len(self.shape)
        ]

    @property
    def is_square(self) -> bool:
        return len(self.shape) == 2 and self.shape[0] == self.shape[1]


def _misfit(doing: str, *parts: Shaped) -> InputError:
    described = " and ".join(f"{to_text(part.tree)[:40]} ({part.kind})" for part in parts)
    return InputError(f"cannot {doing} {described}")


def _product(x: Shaped, y: Shaped) -> Shaped:
    if not x.shape or not y.shape:
        number, other = (x, y) if not x.shape else (y, x)
        return Shaped(node("scaled", number.tree, other.tree), other.shape, other.is_row)
    if len(x.shape) == 1 and not x.is_row and y.is_row:
        return Shaped(node("outer", x.tree, y.tree), (*x.shape, *y.shape))
    if (len(x.shape) == 1 and not x.is_row) or y.is_row or x.shape[-1] != y.shape[0]:
        raise _misfit("multiply", x, y)
    if not x.is_row:
        return Shaped(node("matmul", x.tree, y.tree), (x.shape[0], *y.shape[1:]))
    if len(y.shape) == 1 and x.tree.operator == "matmul" and x.tree.left.operator == "transpose":
        return Shaped(node("inner", x.tree.right, node("matmul", x.tree.left.argument, y.tree)))
    if len(y.shape) == 1:
        return Shaped(node("inner", x.tree, y.tree))
    return Shaped(node("matmul", node("transpose", y.tree), x.tree), y.shape[1:], is_row=True)


def _power(base: Shaped, exponent: Expression) -> Shaped:
    if not base.is_square or (power := rational(exponent)) not in (-2, -1, 1, 2, 3):
        raise InputError(f"the power {to_text(exponent)} of {base.kind} is not taken; a square matrix has −2 to 3")
    base = result = Shaped(node("inverse", base.tree), base.shape) if power < 0 else base
    for _ in range(abs(int(power)) - 1):
        result = _product(result, base)
    return result


def _of_arrays(name: str, tree: Expression, parts: list[Shaped]) -> Shaped:
    x, y = parts[0], parts[-1]
    if name in ("≻", "⪰"):  # A 0 stands for the zero matrix.
        square = x if x.shape else y
        zero = Shaped(node("scaled", 0, node("identity", *square.shape[:1])), square.shape)
        x, y = (zero if part.tree == as_expression(0) else part for part in parts)
        if x.is_square and x.shape == y.shape:
            return Shaped(node(name, x.tree, y.tree))
    elif name in ("+", "-", "neg") and (x.shape, x.is_row) == (y.shape, y.is_row):
        return Shaped(node(name, *(part.tree for part in parts)), x.shape, x.is_row)
    elif name in ("series", "named") and not any(part.shape for part in parts[1:] if name == "series"):
        return Shaped(Expression(name, (x.tree, *tree.operands[1:])), x.shape, x.is_row)
    elif name == "*":
        return _product(x, y)
    elif name == "/" and not y.shape:
        return _product(Shaped(1 / y.tree), x)
    elif name == "^" and not y.shape:
        return _power(x, y.tree)
    elif name == "transpose":
        is_vector = len(x.shape) == 1
        return Shaped(x.tree, x.shape, not x.is_row) if is_vector else Shaped(node(name, x.tree), x.shape[::-1])
    elif (name == "inner" and len(x.shape) == 1 and x.shape == y.shape) or (name == "norm" and len(x.shape) == 1):
        return Shaped(node(name, *(part.tree for part in parts)))
    elif name in ("det", "trace") and x.is_square:
        return Shaped(node(name, x.tree))
    raise _misfit(f"apply {name} to", *parts[:2])


def shaped(tree: Expression, shapes: Mapping[str, Shape]) -> Shaped:
    """Of a tree as it was parsed. `shapes` has each name that stands for a vector or a matrix."""
    name = tree.operator
    if name in ("element", "identity"):
        return Shaped(tree, shapes.get(tree.name, ()) if name == "element" else (tree.argument,) * 2)
    if name in ("symbol", "shown", "call") or not tree.operands:
        return Shaped(tree)
    parts = [shaped(part, shapes) if isinstance(part, Expression) else None for part in tree.operands]
    if any(part.shape for part in parts if part):
        return _of_arrays(name, tree, [part for part in parts if part])
    if name in ("transpose", "inner", "norm", "det", "trace", "≻", "⪰"):
        raise InputError(rf"{to_text(tree)[:60]} needs vectors or matrices; declare them, as in x \in \mathbb{{R}}^d")
    if all(part is None or part.tree is operand for part, operand in zip(parts, tree.operands, strict=True)):
        return Shaped(tree)
    return Shaped(Expression(name, tuple(p.tree if p else x for p, x in zip(parts, tree.operands, strict=True))))
