"""Writes a formula tree as plain text and as LaTeX."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from bandit_bounds.formula.expression import (
    RELATIONS,
    Constant,
    Expression,
    Var,
    opened,
    rewrite,
    unwrapped,
)
from bandit_bounds.formula.operators import OPERATORS
from bandit_bounds.formula.quantity import quantity_of

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "eta": "η", "theta": "θ",
    "lambda": "λ", "mu": "μ", "xi": "ξ", "rho": "ρ", "sigma": "σ", "tau": "τ", "Gamma": "Γ", "Delta": "Δ",
    "Psi": "Ψ",
}  # fmt: skip

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


@dataclass(frozen=True)
class Notation:
    """One piece of mathematics, for a terminal and for typesetting."""

    text: str
    latex: str

    @property
    def parts(self) -> list[str]:
        """The LaTeX of the formula, and of each definition after it."""
        return self.latex.split(r", \quad ")


_SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "−": "-", "Σ": r"\sum", "‖": r"\|", "·": r"\cdot", "√": r"\surd"}


def latex_of(text: str) -> str:
    """For a name in plain text, such as "Δ_min" or "Pr(not G)"."""
    commands = _SIGNS | {letter: f"\\{name}" for name, letter in GREEK.items()}
    worded = re.sub(r"[A-Za-z]{2,}", r"{\\mathrm{\g<0>}}", text)
    return "".join(f"{commands[sign]} " if sign in commands else sign for sign in worded)


def _filled(template: str, arguments: list[str]) -> str:
    return re.sub(r"#([1-9]?)", lambda at: arguments[int(at[1]) - 1] if at[1] else ", ".join(arguments), template)


def _written(text: str, latex: str | None, arguments: tuple[Expression, ...] = ()) -> Expression:
    def filled(template: str, write: Callable[[Expression], str]) -> str:
        return re.sub(r"#([1-9])", lambda place: write(arguments[int(place[1]) - 1]), template)

    return Expression("written", (filled(text, to_text), filled(latex or latex_of(text), to_latex)))


def _shown(part: Expression) -> Expression | None:
    """What stands in print for a node that is no plain mathematics."""
    if isinstance(part, Constant) and part.label.text:
        return _written(part.label.text, part.label.latex)
    if isinstance(part, Var):
        return _written(part.shown, None) if part.shown else part
    if quantity := quantity_of(part):
        arguments = part.arguments
        name = getattr(quantity.way("exact"), "__name__", "f").strip("_<>").replace("_", " ")
        return _written(quantity.text or name, quantity.latex, arguments)
    match part.operator:
        case "constant" | "cited" | "limit":
            return rewrite(part.argument, _shown)
        case "quotient":
            return rewrite(Expression("/", part.operands), _shown)
        case "integrand":
            return rewrite(opened(part), _shown)
        case "entry":
            return Expression("symbol", part.operands)
        case "value":
            return _written("∞", r"\infty") if part.operands[0] == math.inf else _written(str(part.operands[0]), None)
    return None


def to_text(tree: Expression) -> str:
    """Write the tree so that it has one reading."""
    return _text(rewrite(tree, _shown))


def to_latex(tree: Expression) -> str:
    return _latex(rewrite(tree, _shown))


def _definitions(tree: Expression) -> dict[str, Constant]:
    """The named parts that show in print, and that are more than another name for a quantity."""
    quantity, found = quantity_of(tree), {}
    if isinstance(tree, Constant) and tree.label.text:
        if unwrapped(tree).operator in ("call", "symbol", "entry"):
            return {}
        found[tree.label.text] = tree
    for place, part in enumerate(tree.operands):
        if isinstance(part, Expression) and (not quantity or f"#{place}" in (quantity.text or "")):
            found |= _definitions(part)
    return found


def notation_of(tree: Expression) -> Notation:
    """The formula, and after it what each of its named parts stands for."""
    defined = [Expression("=", (part, part.content)) for part in _definitions(tree).values()]
    text = ", with ".join([to_text(tree), *filter(None, [", ".join(map(to_text, defined))])])
    return Notation(text, r", \quad ".join(map(to_latex, [tree, *defined])))


def _decimal(value: Fraction) -> str | None:
    """The number as a decimal, or None where a paper would print a fraction."""
    if value.denominator == 1:
        return str(value.numerator)
    decimal = Decimal(value.numerator) / value.denominator
    is_plain_fraction = value.denominator in (2, 4, 8, 16) and value.numerator < 16
    return None if is_plain_fraction or decimal != value else f"{decimal:f}"


def _binding(tree: Expression) -> int:
    if tree.operator == "number":
        value = tree.number
        return _SUM if value < 0 else _ATOM if _decimal(value) else _PRODUCT
    bindings = {"+": _SUM, "-": _SUM, "neg": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
    bindings |= dict.fromkeys(("sum", "series"), _PRODUCT)
    return bindings.get(tree.operator, _ATOM)


def _is_fraction(tree: Expression) -> bool:
    return tree.operator in ("/", "number") and _binding(tree) == _PRODUCT


def _ends_in_bare_exponent(tree: Expression) -> bool:
    if tree.operator == "*":
        return _ends_in_bare_exponent(tree.right)
    return tree.operator == "^" and _binding(tree.right) == _ATOM


def _split_name(name: str) -> tuple[str, str]:
    """Split "Delta_min" or "h3" into letter and subscript. A trailing underscore only dodges a keyword."""
    parts = re.fullmatch(r"([^_\d]+)_?(.*)", name)
    return (parts[1], parts[2]) if parts else (name, "")


def _text(tree: Expression) -> str:
    def operand(child: Expression, at_least: int) -> str:
        return _text(child) if _binding(child) >= at_least else f"({_text(child)})"

    def factor(child: Expression) -> str:
        return _text(child) if child.operator == "*" else operand(child, _POWER)

    match tree.operator, tree.operands:
        case "number", (value,):
            return _decimal(value) or str(value)
        case "symbol", (name,):
            letter = _split_name(name)[0]
            return (GREEK.get(letter, letter) + name.removeprefix(letter)).rstrip("_")
        case "pi", _:
            return "π"
        case "+", (left, right):
            return f"{_text(left)} + {operand(right, _SUM if right.operator == '+' else _PRODUCT)}"
        case "-", (left, right):
            return f"{_text(left)} − {operand(right, _PRODUCT)}"
        case "neg", (inner,):
            return f"−{operand(inner, _PRODUCT)}"
        case "*", (left, right):
            second = factor(right)
            return factor(left) + (" · " if second[0].isdigit() else " ") + second
        case "/", (left, right):
            above = f"({_text(left)})" if _ends_in_bare_exponent(left) else factor(left)  # T^2/3 looks like a rate.
            return f"{above}/{operand(right, _POWER)}"
        case "^", (base, exponent):
            power = operand(exponent, _ATOM)
            return f"({_text(base)})^{power}" if base.operator == "sqrt" else f"{operand(base, _ATOM)}^{power}"
        case "sum", (term, index, *_):
            return f"Σ_{{{index}}}({_text(term)})"
        case "series", (term, index, first, last, *_):
            return f"Σ_{{{_text(index)}={_text(first)}..{_text(last)}}}({_text(term)})"
        case "written", (text, _):
            return text
        case name, (left, right) if name in (*RELATIONS, "and", "or"):
            return f" {name} ".join(
                f"({_text(x)})" if (name, x.operator) == ("and", "or") else _text(x) for x in (left, right)
            )
    template = OPERATORS[tree.operator].text if tree.operator in OPERATORS else None
    return _filled(template or f"{tree.operator}(#)", [*map(_text, tree.operands)])


def _latex_name(name: str) -> str:
    letter, subscript = _split_name(name)
    head = f"\\{letter}" if letter in GREEK else letter if len(letter) == 1 else f"\\mathrm{{{letter}}}"
    if subscript.startswith("{"):
        subscript = subscript[1:-1]
    elif len(subscript) > 1 and not subscript.isdigit():
        subscript = f"\\mathrm{{{subscript.replace('_', ',')}}}"
    return f"{head}_{{{subscript}}}" if subscript else head


def _latex(tree: Expression) -> str:
    def operand(child: Expression, at_least: int) -> str:
        return _latex(child) if _binding(child) >= at_least else f"\\left({_latex(child)}\\right)"

    def is_open_on_the_right(child: Expression) -> bool:
        if child.operator == "*":
            return is_open_on_the_right(child.right)
        is_power_of_log = child.operator == "^" and child.left.operator == "log"
        return is_power_of_log or child.operator in ("log", "sum", "series")

    match tree.operator, tree.operands:
        case "number", (value,):
            return _decimal(value) or f"\\frac{{{value.numerator}}}{{{value.denominator}}}"
        case "symbol", (name,):
            return _latex_name(name)
        case "pi", _:
            return "\\pi"
        case "+", (left, right):
            return f"{_latex(left)} + {operand(right, _SUM if right.operator == '+' else _PRODUCT)}"
        case "-", (left, right):
            return f"{_latex(left)} - {operand(right, _PRODUCT)}"
        case "neg", (inner,):
            return f"-{operand(inner, _PRODUCT)}"
        case "*", (left, right):
            first, second = operand(left, _SUM + 1), operand(right, _PRODUCT)
            if left.operator in ("sum", "series"):
                first = f"\\left({first}\\right)"
            runs_together = second[0].isdigit() or (left.operator == "number" and _is_fraction(right))
            return first + (" \\cdot " if runs_together or is_open_on_the_right(left) else " ") + second
        case "/", (left, right):
            return f"\\frac{{{_latex(left)}}}{{{_latex(right)}}}"
        case "^", (base, exponent):
            if base.operator == "log":
                return _latex(base).replace("\\log", f"\\log^{{{_latex(exponent)}}}", 1)
            return f"{{{operand(base, _ATOM)}}}^{{{_latex(exponent)}}}"
        case "written", (_, latex):
            return latex
        case "series", (term, index, first, last, *_):
            return f"\\sum_{{{_latex(index)}={_latex(first)}}}^{{{_latex(last)}}} {operand(term, _PRODUCT)}"
        case name, (left, right) if name in (*RELATIONS, "and", "or"):
            sign = f"\\text{{ {name} }}" if name.isalpha() else _SIGNS.get(name, name)
            return f" {sign} ".join(
                f"({_latex(x)})" if (name, x.operator) == ("and", "or") else _latex(x) for x in (left, right)
            )
        case "sum", (term, index, *_):
            limits = index.replace("≠", " \\ne ").replace("≤", " \\le ").replace("*", "^*")
            return f"\\sum_{{{limits}}} {operand(term, _PRODUCT)}"
        case "log", (inner,):
            return f"\\log {operand(inner, _ATOM)}"
    template = OPERATORS[tree.operator].latex if tree.operator in OPERATORS else None
    return _filled(template or rf"\mathrm{{{tree.operator}}}\left(#\right)", [*map(_latex, tree.operands)])
