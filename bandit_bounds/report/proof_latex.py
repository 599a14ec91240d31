"""The steps of a proof as LaTeX. They are sentences, so each formula in them is read back and typeset."""

import itertools
import re
from collections.abc import Iterator, Sequence

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.clauses import is_letter
from bandit_bounds.formula.expression import Expression, node, rewrite
from bandit_bounds.formula.notation import to_latex, to_text
from bandit_bounds.formula.parser import parse
from bandit_bounds.formula.tokens import UnknownNameError
from bandit_bounds.report import latex_text

# LaTeX's own lists stop at four levels, and all kinds together at six. Deeper steps are indented within the last.
DEEPEST = 4

_WORD = re.compile(r"[A-Za-z][a-z]+(?:-[a-z]+)*")
_SPACE_OR_STOP = re.compile(r"[,.:;]?(?:\s+|$)")


def _signed_whole(tree: Expression) -> Expression | None:
    """−a b is read as (−a) b, but was written for −(a b)."""
    if tree.operator not in ("*", "/"):
        return None
    left, right = (rewrite(part, _signed_whole) for part in tree.operands)
    return -node(tree.operator, *left.operands, right) if left.operator == "neg" else node(tree.operator, left, right)


def _formula(text: str, names: Sequence[str]) -> str | None:
    """Only if it reads back as exactly what was written, so that typesetting cannot change a step."""
    known = list(names)
    for _ in range(8):
        try:
            tree = parse(text, known)
        except UnknownNameError as error:
            if not is_letter(error.name):
                return None
            known.append(error.name)
        except InputError:
            return None
        else:
            tree = tree if to_text(tree) == text else rewrite(tree, _signed_whole)
            latex = to_latex(tree)
            return f"${latex}$" if latex.isascii() and (to_text(tree) == text or text in names) else None
    return None


def _tokens(sentence: str) -> Iterator[tuple[str, str]]:
    """Each word, with the space or stop after it. What is in brackets stays in one piece."""
    depths, start = [0, *itertools.accumulate((sign in "([{⌈⌊") - (sign in ")]}⌉⌋") for sign in sentence)], 0
    for gap in _SPACE_OR_STOP.finditer(sentence):
        if (depths[gap.start()] <= 0 or gap.end() == len(sentence)) and start < len(sentence):
            yield sentence[start : gap.start()], gap[0]
            start = gap.end()


def typeset(sentence: str, names: Sequence[str]) -> str:
    parts: list[str] = []
    run: list[str] = []

    def close() -> None:
        if text := "".join(run).strip():
            is_article = text in ("a", "A") and text not in names
            latex = None if is_article else _formula(text, names)
            parts.append((latex or latex_text.text(text)) + " " * run[-1].endswith(" "))
        run.clear()

    for word, gap in _tokens(sentence):
        if (_WORD.fullmatch(word) and word not in names) or word in (*"≤≥≠<>=",):
            close()
            parts.append(latex_text.text(word + gap))
        elif gap.strip():
            run.append(word)
            close()
            parts.append(gap)
        else:
            run.append(word + gap)
    close()
    return "".join(parts)


def nested(steps: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    level = 0
    for step in steps:
        depth = (len(step) - len(step.lstrip())) // 2 + 1
        wanted = min(depth, level + 1, DEEPEST)
        yield from ["  " * level + r"\begin{itemize}"] * (wanted > level)
        yield from ("  " * inner + r"\end{itemize}" for inner in reversed(range(wanted, level)))
        level = wanted
        yield "  " * level + r"\item " + r"\quad " * (depth - level) + typeset(step.strip(), names)
    yield from ("  " * inner + r"\end{itemize}" for inner in reversed(range(level)))
