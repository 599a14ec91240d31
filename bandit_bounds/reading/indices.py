"""Finds out which names of a statement are sequences or functions, and which letters are their indices."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.clauses import Clause, is_letter
from bandit_bounds.formula.tokens import FUNCTIONS, bound_indices, name_of

MOST_INDICES = 2
_SUBSCRIPTED = re.compile(r"(\\?[a-zA-Z]+|[^\W\d_])_(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\\?[a-zA-Z]+|\d+))")
_LAST_INDEX = re.compile(r"=[^{}]+\}\^\{?([a-z])\b")
_FUNCTION = re.compile(r"\s*(\\?[^\W\d]\w*)\s*\(([^()]+)\)\s*")


def _stem(typed: str) -> str | None:
    """In `ka_i` the subscript belongs to a, and in `alpha_i` to all of it."""
    name = name_of(typed) or ""
    if name in (*FUNCTIONS, "sum", "prod", "limits", "Vert", "rVert"):
        return None
    return name if typed[0] == "\\" or is_letter(name) or len(name) > 3 else name[-1:]


def subscripted(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each stem, with its subscript split at the commas."""
    for found in _SUBSCRIPTED.finditer(text):
        below = found[2] or found[3] or ""
        if stem := _stem(found[1]):
            yield stem, (below if found[2] or len(below) > 2 or below.isdigit() else below[:1]).split(",")
        yield from subscripted(found[2] or "")


def _letters(text: str) -> set[str]:
    return {name for word in re.findall(r"\\?[a-zA-Z]+", text) if (name := name_of(word)) and is_letter(name)}


def _indices(text: str, stems: Sequence[str] | dict[str, int] | None = None) -> set[str]:
    return _letters(" ".join(" ".join(below) for stem, below in subscripted(text) if stems is None or stem in stems))


def function_defined_by(clause: Clause) -> tuple[str, list[str]] | None:
    """The name and the arguments of "Phi(R, C) = …"."""
    if list(clause.signs) != ["="] or not (found := _FUNCTION.fullmatch(",".join(clause.groups[0]))):
        return None
    name, arguments = name_of(found[1]), [name_of(argument) or "" for argument in found[2].split(",")]
    return (name, arguments) if name and name not in FUNCTIONS and all(map(is_letter, arguments)) else None


@dataclass
class Indices:
    bound: set[str]
    """The letters that some sum, product, max or min binds."""
    declared: set[str]
    """The letters that --where gives a range."""
    sequences: dict[str, int] = field(default_factory=dict)
    """Each with its number of indices."""

    def free_in(self, clause: Clause) -> set[str]:
        """Those for which the clause holds at every index. In a hypothesis, a declared letter is that one value."""
        text = clause.text
        own = (
            _indices(text, self.sequences) | (_letters(text) & self.bound) if _indices(text, self.sequences) else set()
        )
        if any(stem in self.sequences for stem, _ in subscripted(text)) and list(clause.signs) == ["="]:
            own |= _indices(clause.groups[0][0], self.sequences)
        return own - (self.declared if clause.is_hypothesis else self.declared - self.bound)


def indices_of(statement: str, clauses: Sequence[Clause]) -> Indices:
    """A name is a sequence if a sum binds its subscript, or if it is defined for every value of its subscript."""
    texts = [statement, *(clause.text for clause in clauses)]
    alone = (name_of(text) for c in clauses for group in c.groups for text in group if list(c.signs) != ["="])
    pinned = (name_of(c.groups[0][0]) for c in clauses if list(c.signs) == ["="])
    declared = {name for name in (*alone, *pinned, *(name for c in clauses for name in c.declared)) if name}
    bound = {index for text in texts for index in bound_indices(text)}
    # In "Σ_{j=1}^k a_j ≤ k", a k that stands nowhere else means every k.
    lengths = (name for c in clauses if list(c.signs) != ["="] for name in _LAST_INDEX.findall(c.text))
    bound |= {name for name in lengths if sum(name in _letters(text) for text in texts) == 1}
    found = Indices(bound, declared - {"I"} | {name for clause in clauses for name in clause.declared})
    letters, uses = set(found.bound), [use for text in texts for use in subscripted(text)]
    # With "a_{t+1} ≤ q a_t" and a declared T, the statement's a_T is an entry of that sequence.
    of_clauses = [use for text in texts[1:] for use in subscripted(text)]
    for stem, below in (use for use in subscripted(statement) if use not in of_clauses):
        if (own := _letters(" ".join(below))) and own <= declared:
            letters |= {x for other, at in of_clauses if other == stem for x in _letters(" ".join(at))} - declared
    definitions = [(c.groups[0][0], c.groups[1][0]) for c in clauses if list(c.signs) == ["="]]
    for _ in range(len(definitions) + 1):
        found.sequences = {stem: len(below) for stem, below in uses if _letters(" ".join(below)) & letters}
        for left, right in definitions:
            own = dict(subscripted(left))
            has_start = any(
                stem in own and below[0].isdigit() for text, _ in definitions for stem, below in subscripted(text)
            )
            used = _letters(_SUBSCRIPTED.sub(" ", right)) | _indices(
                right, [*found.sequences, *(own if has_start else ())]
            )
            letters |= (_indices(left) & used) - declared
    for stem, below in uses:
        if stem in found.sequences and (len(below) > MOST_INDICES or len(below) != found.sequences[stem]):
            raise InputError(f"the sequence {stem} must have the same number of indices everywhere: one or two")
    return found
