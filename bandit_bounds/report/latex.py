"""Writes blocks as LaTeX that plain pdflatex takes with amsmath and amssymb alone."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from pylatexenc.latexencode import unicode_to_latex

from bandit_bounds.formula.notation import Notation
from bandit_bounds.formula.text import Text
from bandit_bounds.report.blocks import Block, Command, Facts, Formulas, Heading, Items, Paragraph, Span, Table

_SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "<": "<", ">": ">", "=": "=", "∞": r"\infty", "−": "-", "′": "'"}
_SIGNS |= {"√": r"\surd", "Σ": r"\Sigma", "Φ": r"\Phi", "·": r"\cdot", "→": r"\to", "|": "|", "‖": r"\|"}
_SIGNS |= {"⌈": r"\lceil", "⌉": r"\rceil", "⌊": r"\lfloor", "⌋": r"\rfloor", "±": r"\pm", "×": r"\times"}
_SIGNS |= {"½": r"\tfrac12", "₊": "{}_+", "≈": r"\approx", "∈": r"\in", "Γ\u0304": r"\bar\Gamma"}
_SIGNS |= {sign: f"{{}}^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
_SIGNS |= {sign: f"{{}}_{digit}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
# Some fonts curl a quote, and join a pair of signs into one.
_IN_CODE = {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", "--": r"\mbox{-{}-}"}
_IN_CODE |= {sign * 2: f"{sign}{{}}{sign}{{}}" for sign in "<>,"}
LONGEST_WORD = 40
DEEPEST = 4
"""LaTeX's lists stop at four levels. Deeper items are indented within the last."""
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_SIGN = re.compile("Γ\u0304|.", re.DOTALL)
_IN_PROSE = re.compile(
    r"(\^(?:\d+(?:\.\d+)?(?!\w)|\(-?\d+(?:/\d+)?\))|"
    r"(?<![a-z])_(?:min|max|[A-Za-z0-9])(?![A-Za-z0-9])|(?<![\w.])\d(?:\.\d+)?e[-+]?\d{1,3}\b)"
)


def _sign(sign: str) -> str:
    """Anything that needs another package or font is written as its code point, so that nothing is lost."""
    if sign in _SIGNS:
        return f"\\ensuremath{{{_SIGNS[sign]}}}"
    if sign in "[]":  # After \item or \\ it would open an argument.
        return f"{{{sign}}}"
    latex = unicode_to_latex(sign, unknown_char_policy="keep", unknown_char_warning=False)
    letter, *accents = list(unicodedata.normalize("NFD", sign))
    is_latin = letter.isascii() and letter.isprintable() and all(accent in _ACCENTS for accent in accents)
    is_greek = "α" <= sign <= "ω" or "Α" <= sign <= "Ω"
    is_known = is_latin or is_greek or sign in "–—…‘’“”ßøØłŁæÆœŒ§†"
    return latex if is_known and latex.isascii() else f"(U+{ord(sign):04X})"


def text(words: str) -> str:
    return "".join(map(_sign, _SIGN.findall(re.sub(r"\s+", " ", words))))


def number(typed: str) -> str:
    digits, _, power = typed.partition("e")
    factor = "" if digits == "1" else f"{digits} \\times "
    return "$" + (f"{factor}10^{{{int(power)}}}" if power else digits.replace("inf", r"\infty")) + "$"


def _script(typed: str) -> str:
    if typed[0] == "^":
        return f"${{}}^{{{typed[1:].strip('()')}}}$"
    return f"$_{{\\{typed[1:]}}}$" if typed in ("_min", "_max") else f"${typed}$"


def prose(words: str) -> str:
    """Explanations write subscripts and powers as plain text: η_1, T^(3/2), 1e-10."""
    parts = enumerate(_IN_PROSE.split(words))
    return "".join((_script(part) if part[0] in "_^" else number(part)) if n % 2 else text(part) for n, part in parts)


def code(line: str) -> str:
    """In the typewriter font, sign for sign, so that a command can be copied from the PDF."""

    def typed(match: re.Match[str]) -> str:
        sign = match[0]
        if sign in _IN_CODE:
            return _IN_CODE[sign]
        if sign in '\\{}$&#%_^~"|':
            return f"\\symbol{{{ord(sign)}}}"
        return sign if sign.isascii() and sign.isprintable() else _sign(sign)

    words = [re.sub(r"--|<<|>>|,,|.", typed, word, flags=re.DOTALL) for word in line.split(" ")]
    breakable = (word.replace(",", r",\allowbreak ") if len(word) > LONGEST_WORD else word or "{}" for word in words)
    return f"\\texttt{{{' '.join(breakable)}}}"


def formula(form: Notation, style: str = "") -> str:
    """In the line and not displayed, so that a long one breaks."""
    parts = ("".join(sign if sign.isascii() else _sign(sign) for sign in part) for part in form.parts)
    return ", ".join(f"${style}{part}$" for part in parts)


def _part(part: str | Notation) -> str:
    match part:
        case Notation():
            return formula(part)
        case Span(style="code"):
            return code(part)
        case Span(style="strong"):
            return f"\\textbf{{{prose(part)}}}"
    return prose(part)


def inline(words: str) -> str:
    return "".join(map(_part, Text(words).parts)).strip()


def _nested(lines: Sequence[str]) -> Iterator[str]:
    level = 0
    for line in lines:
        depth = (len(line) - len(line.lstrip())) // 2 + 1
        wanted = min(depth, level + 1, DEEPEST)
        yield from [r"\begin{itemize}"] * (wanted - level) + [r"\end{itemize}"] * (level - wanted)
        level = wanted
        yield r"\item " + r"\quad " * (depth - level) + inline(line)
    yield from [r"\end{itemize}"] * level


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(words):
            yield f"\\par\\noindent\\textbf{{{inline(words)}}}\\par\\noindent"
        case Paragraph(words):
            yield inline(words)
        case Facts(lines):
            for label, group in itertools.groupby(lines, key=lambda line: line[0]):
                first, *others = (words for _, words in group)
                yield f"\\emph{{{text(label.capitalize())}:}}"
                if others:
                    yield from _nested([first, *others])
                elif label == "replay":
                    yield from _lines(Command(first))
                else:
                    yield inline(first).removesuffix(".") + "."
        case Items(lines):
            yield from _nested(lines)
        case Table(columns, rows):
            widths = [min(24, max(map(len, cells))) + 1 for cells in zip(columns, *rows, strict=True)]
            layout = "".join(f"p{{{0.9 * width / sum(widths):.2f}\\linewidth}}" for width in widths)
            yield f"\\begin{{center}}\\footnotesize\\setlength\\tabcolsep{{3pt}}\\begin{{tabular}}{{{layout}}}"
            yield from (row(map(inline, cells)) for cells in (columns, *rows))
            yield r"\end{tabular}\end{center}"
        case Command(line):
            yield _set_off(code(line))
        case Formulas(forms):
            for label, form in forms.items():
                yield f"{prose(label[:1].upper() + label[1:])}:" + _set_off(formula(form, r"\displaystyle "))


def _set_off(typeset: str) -> str:
    return f"\\begin{{quote}}\\raggedright {typeset}\\end{{quote}}"


def row(cells: Iterable[str]) -> str:
    return " & ".join(rf"\raggedright {cell}" for cell in cells) + r" \tabularnewline \hline"


def latex(blocks: Iterable[Block]) -> str:
    """Paragraphs and facts run on, as the sentences of one paragraph."""
    return "\n".join(line for block in blocks for line in _lines(block))
