"""Splits text such as "0 < p, q < 1 and n integer" into clauses, and finds the variables that they speak of."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.expression import Expression, symbol
from bandit_bounds.formula.laws import FAMILIES
from bandit_bounds.formula.notation import ACCENTS, GREEK
from bandit_bounds.formula.parser import parse
from bandit_bounds.formula.tokens import (
    FUNCTIONS,
    MAX_CHARACTERS,
    RELATION,
    RELATIONS,
    UnknownNameError,
    name_of,
    require_distinct_letters,
    sequence_key,
    spelling,
)

MAX_VARIABLES = 12
MAX_CLAUSES = 100

_SEPARATOR = re.compile(r"[,;]|(?<![\w\\])and\b")
_WORDS = re.compile(r"\\(?:text|mbox)\{\s*(and|for all|for|is|integer|real|iid|i\.i\.d\.)\s*\}")
_LAYOUT = re.compile(r"[$~∀]|\\[,;:! ()\[\]]|\\(?:left|right|q?quad|forall)(?![a-zA-Z])|\bfor(?: all| any| every)?\b")
_INFINITY = re.compile(r"\s*([-−+]?)\s*(?:inf|infinity|\\?infty|∞|oo)\s*", re.IGNORECASE)
_MEMBERSHIP = re.compile(r"(.+?)(?:\bin\b|∈|\\in\b)(.+)", re.DOTALL)
_KIND = re.compile(r"(.+?)\s+(?:(?:is|are)\s+)?(?:an?\s+)?(?:(positive)\s+)?(real|integer|whole)(?: number)?s?")
_NUMBER_SET = re.compile(r"(?:\\math(?:bb|bf))?([RZNℝℤℕ])(?:[_^]?(\+|>0|0|(?:>=|≥|\\geq?)0))?")
_SPACE = re.compile(r"(?:\\math(?:bb|bf))?[Rℝ]\^([a-zA-Z]|[1-9][0-9]*)(?:(?:\\times|[x×*])([a-zA-Z]|[1-9][0-9]*))?")
_LISTED = re.compile(r"\\?\{(.+?),(?:\s*([0-9]+)\s*,)?\s*(?:\.\.\.?|…|\\[lc]?dots)\s*,(.+?)\\?\}")
_FAMILY_NAMES = {name.lower(): name for name in FAMILIES} | {
    **dict.fromkeys(("n", "𝒩", "gaussian"), "Normal"),
    **{"ber": "Bernoulli", "bern": "Bernoulli", "bin": "Binomial", "u": "Uniform", "unif": "Uniform"},
    **{"exp": "Exponential", "poi": "Poisson", "rad": "Rademacher"},
}
_DRAWN = re.compile(
    r"(.+?)(?:\\sim(?![a-zA-Z])|∼|\s(?:is |are )?(?=(?:random|iid|i\.i\.d|martingale|sub-?[gG]aussian)\b))(.+)"
)
_LAW = re.compile(
    r"\s*([^\W\d][\w.-]*)(?: differences?| variables?)?\s*(?:\((.*)\)|\[(.*)\])?\s*(?:iid|i\.i\.d\.?)?\s*"
)
_TILDE = re.compile(
    r"((?:^|[,;]|\band\b)[\s$]*\\?[^\W\d][\w{}]*\s*)~"
    r"(?=\s*(?:\\(?:math[a-z]+|text|operatorname)\s*\{?)?"
    rf"(?:(?i:{'|'.join(_FAMILY_NAMES)})\b|[A-Z][a-z]+\}}?\s*(?:\\left)?\())"
)
"""Between a name and a law. Elsewhere it is LaTeX's space."""
_LETTER_NAMES = (*GREEK, "lam", "eps", "ell")
_RESERVED = (*FUNCTIONS, "sum", "gaps")


@dataclass(frozen=True)
class Clause:
    """A chain such as 0 < p, q ≤ 1: each of a group's formulas stands in the relation to each of the next group's."""

    groups: Sequence[Sequence[str]]
    signs: Sequence[str] = ()
    declared: Sequence[str] = ()
    """The names that it is plainly about."""
    is_whole: bool = False
    note: str = ""
    shape: Sequence[str] = ()
    """The dimensions, if what it declares are vectors or matrices."""
    is_hypothesis: bool = False
    """It stood before a ⇒."""
    family: str = ""
    """If it gives a law. Its groups are then the random names, and the law's parameters."""

    @property
    def text(self) -> str:
        return " , ".join(text for group in self.groups for text in group)


def infinity_sign(text: str) -> int:
    """1 for ∞, −1 for −∞, and 0 for anything else."""
    match = _INFINITY.fullmatch(text)
    return 0 if not match else 1 if match[1] in ("", "+") else -1


def _split(text: str, pattern: re.Pattern[str]) -> tuple[list[str], list[str]]:
    """At the matches that are outside all brackets: the parts, and what stood between them."""
    bare = re.sub(r"\\[()\[\]]", "  ", text)  # These only mark LaTeX's mathematics.
    depths = [0, *itertools.accumulate((sign in "([{") - (sign in ")]}") for sign in bare)]
    cuts = [match for match in pattern.finditer(text) if depths[match.start()] <= 0]
    edges = [0, *(edge for cut in cuts for edge in cut.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)], [cut[0] for cut in cuts]


def sides_of(text: str) -> tuple[list[str], list[str]]:
    """The formulas of a chain of relations, and its signs."""
    sides, signs = _split(text, RELATION)
    if not signs:  # An unclosed bracket, or one around all of it, is for the parser to speak of.
        sides, signs = RELATION.split(text), RELATION.findall(text)
    return sides, [RELATIONS[sign] for sign in signs]


def _is_constant(text: str) -> bool:
    try:
        return bool(infinity_sign(text) or parse(text, ()) is not None)
    except InputError:
        return False


def _is_open_ended(text: str, following: str) -> bool:
    """Whether a list of names runs on past the comma: "x, y > 0", "0 < x, y" and "0 < p, q < 1" all do."""
    (sides, signs), (next_sides, next_signs) = sides_of(text), sides_of(following)
    if not all(map(name_of, _split(sides[-1], _SEPARATOR)[0])):
        return False
    if not signs:
        return True
    if len(signs) > 1 or not _is_constant(sides[0]) or not name_of(next_sides[0]):
        return False
    is_closed = len(next_signs) == 1 and _is_constant(next_sides[1]) and next_sides[1].strip() != sides[0].strip()
    return not next_signs or (is_closed and {*signs, *next_signs} in ({*"≤<"}, {"≤"}, {"<"}, {*"≥>"}, {"≥"}, {">"}))


def _pieces(text: str) -> list[str]:
    text = _TILDE.sub(r"\1∼", text)
    parts, separators = _split(_LAYOUT.sub(" ", _WORDS.sub(r" \1 ", text)).strip().rstrip("."), _SEPARATOR)
    pieces: list[str] = []
    for separator, part in zip([";", *separators], parts, strict=True):
        is_listing = pieces and (separator == "," or (separator == "and" and not sides_of(pieces[-1])[1]))
        if is_listing and _is_open_ended(pieces[-1], part):
            pieces[-1] += f",{part}"
        elif part.strip():
            pieces.append(part)
    return [piece.strip() for piece in pieces]


def variable_name(typed: str) -> str:
    if (name := name_of(typed) or name_of(re.sub(r"[\\{}\s]", "", typed))) is None or name in _RESERVED:
        raise InputError(f"{typed.strip()[:40]!r} cannot be the name of a variable")
    return name


def _membership(typed_names: str, place: str) -> Clause | None:
    names = _split(typed_names, _SEPARATOR)[0]
    declared = [variable_name(name) for name in names] if all(map(name_of, names)) or len(names) > 1 else []
    group = declared or names
    if place[:1] in "[(" and place[-1:] in "])" and len(ends := _split(place[1:-1], _SEPARATOR)[0]) == 2:
        return Clause([ends[:1], group, ends[1:]], ["≤<"[place[0] == "("], "≤<"[place[-1] == ")"]], declared)
    if not declared:
        return None
    if (listed := _LISTED.fullmatch(place)) and (not listed[2] or listed[1].strip() == str(int(listed[2][:99]) - 1)):
        return Clause([[listed[1]], group, [listed[3]]], "≤≤", declared, is_whole=True)
    if re.fullmatch(r"\\?\{\s*0\s*,\s*1\s*\\?\}", place):
        return Clause([["0"], group, ["1"]], "≤≤", declared, is_whole=True)
    if first_numbers := re.fullmatch(r"\[([^,]+)\]", place):
        return Clause([["1"], group, [first_numbers[1]]], "≤≤", declared, is_whole=True)
    if space := _SPACE.fullmatch(re.sub(r"[{}()\s]", "", place)):
        return Clause([group], (), declared, shape=[size for size in space.groups() if size])
    if not (numbers := _NUMBER_SET.fullmatch(re.sub(r"[{}\s]", "", place).replace("₊", "+").replace("⁺", "+"))):
        return None
    is_whole, mark = numbers[1] not in "Rℝ", numbers[2]
    if not mark and numbers[1] not in "Nℕ":
        return Clause([group], (), declared, is_whole)
    is_positive = mark == ">0" or (is_whole and mark in (None, "+"))
    note = f"The set {numbers[1]}{mark or ''} is taken to {'exclude' if is_positive else 'include'} 0." * (
        mark in (None, "+")
    )
    return Clause([["0"], group], "≤<"[is_positive], declared, is_whole, note)


def _drawn(typed_names: str, typed_law: str) -> Clause:
    law = _LAW.fullmatch(re.sub(r"\\(?:math[a-z]+|operatorname|text)\s*(?:\{([\w .-]+)\}|(\w))", r"\1\2", typed_law))
    if not law or not (family := _FAMILY_NAMES.get(re.sub("[.-]", "", law[1].lower()))):
        raise InputError(f"{typed_law.strip()[:40]!r} is no law that is taken; these are: {', '.join(FAMILIES)}")
    parameters, expected = _split(typed, _SEPARATOR)[0] if (typed := law[2] or law[3]) else [], FAMILIES[family][0]
    if len(parameters) != len(expected.split()):
        raise InputError(f"write this law as {family}{f'({expected})' * bool(expected)}")
    names = [variable_name(name) for name in _split(typed_names, _SEPARATOR)[0]]
    return Clause([names, parameters], (), names, family=family)


def _clause(text: str) -> Clause:
    if drawn := _DRAWN.fullmatch(text):
        return _drawn(drawn[1], drawn[2])
    if (member := _MEMBERSHIP.fullmatch(text)) and (clause := _membership(member[1], member[2].strip())):
        return clause
    if kind := _KIND.fullmatch(text):
        names = [variable_name(name) for name in kind[1].split(",")]
        return Clause([["0"], names] if kind[2] else [names], "<" * bool(kind[2]), names, kind[3] != "real")
    sides, signs = sides_of(text)
    if not signs or member:
        raise InputError(f'--where {text[:80]!r} must read like "x in [0, 1]", "0 < x <= y", "x real" or "n integer"')
    groups = [_split(side, _SEPARATOR)[0] for side in sides]
    is_range = len(signs) == 2 and _is_constant(sides[0]) and _is_constant(sides[2]) and all(map(name_of, groups[1]))
    declared = [variable_name(name) for name in groups[1]] if is_range else []
    # Nobody compares a constant with a number, so in "e > 0" the letter is a variable.
    for own, other in itertools.chain(*((pair, pair[::-1]) for pair in itertools.pairwise(groups))):
        if all(re.fullmatch(r"[-−+.\d/\s]+", text) or infinity_sign(text) for text in other):
            declared += [name for text in own if (name := name_of(text)) in ("e", "pi")]
    return Clause(groups, signs, declared)


def clauses_of(where: str | Iterable[str]) -> list[Clause]:
    texts = [where] if isinstance(where, str) else list(where)
    if any(len(text) > MAX_CHARACTERS for text in texts):
        raise InputError(f"a --where is longer than {MAX_CHARACTERS:,} characters")
    require_distinct_letters(" ".join(texts))
    if len(pieces := [piece for text in texts for piece in _pieces(text)]) > MAX_CLAUSES:
        raise InputError(f"--where may have at most {MAX_CLAUSES} conditions")
    return list(map(_clause, pieces))


def is_letter(name: str) -> bool:
    """One letter, perhaps spelled out, perhaps with a subscript."""
    stem = re.split("[_0-9]", name)[0]
    stem = ACCENTS.sub("", stem) or stem
    return (len(stem) == 1 and stem.isalpha() and stem != "Φ") or stem in _LETTER_NAMES


def _formulas(clause: Clause) -> list[str]:
    return [text for group in clause.groups for text in group if not infinity_sign(text)]


def _is_readable(name: str, known: Mapping[str, Expression]) -> bool:
    """Such as T, a_i where a is a sequence, or Δ_min where there are gaps."""
    stem, below = spelling(name)
    is_a_gap = "gaps" in known and name in ("Delta_min", "Delta_max")
    return name in known or is_a_gap or bool(below and sequence_key(stem) in known)


def variables_in(
    clauses: Sequence[tuple[Clause, Mapping[str, Expression]]],
    known: Mapping[str, Expression],
    given: Sequence[str] = (),
) -> list[str]:
    """The new ones, in order of mention. Each clause comes with the names that only it has.

    In "KT >= 4", KT is a product if K and T are variables, and else a name.
    """
    found: dict[tuple[str, str], str] = {}

    def add(name: str) -> None:
        if not _is_readable(name, known):
            found.setdefault(spelling(name), name)
        if len(found) > MAX_VARIABLES:
            raise InputError(f"there may be at most {MAX_VARIABLES} variables")

    for name in given:
        add(name)
    for clause, local in clauses:
        alone = (name for name in map(name_of, _formulas(clause)) if name and name != "e" and is_letter(name))
        for name in (name for name in (*clause.declared, *alone) if name not in local):
            add(name)
    formulas = [(text, local) for clause, local in clauses for text in _formulas(clause)]
    for text, local in sorted(formulas, key=lambda formula: len(formula[0])):
        for _ in range(MAX_VARIABLES):
            try:
                parse(text, {**known, **{name: symbol(name) for name in found.values()}, **local})
                break
            except UnknownNameError as error:
                is_a_word = name_of(text) and not _is_readable(variable_name(text), known)
                if not is_a_word and not is_letter(error.name):
                    raise
                add(variable_name(text) if is_a_word else error.name)
    return list(found.values())
