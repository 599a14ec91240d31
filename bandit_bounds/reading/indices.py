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
    if name in (*FUNCTIONS, "sum", "prod", "exists", "forall", "limits", "Vert", "rVert"):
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

    general: list[Clause] = field(default_factory=list)
    """The equations that define a sequence in a letter which is also declared, as in S_t = … with t in N."""

    def free_in(self, clause: Clause) -> set[str]:
        """Those for which the clause holds at every index. In a hypothesis, a declared letter is that one value."""
        if not (own := _indices(clause.text, self.sequences)):
            return set()
        own |= _letters(clause.text) & self.bound
        if any(clause is other for other in self.general):
            return own - (self.declared - self.bound - _indices(clause.groups[0][0]))
        return own - (self.declared if clause.is_hypothesis else self.declared - self.bound)

    def refuse_if_ambiguous(self, clauses: Sequence[Clause]) -> None:
        """With t declared, is a_t > 0 about every entry or one? It is one if something else is said of them all."""
        told = {stem for c in clauses for stem, at in subscripted(c.text) if _letters(" ".join(at)) & self.free_in(c)}
        for clause in (clause for clause in clauses if not clause.is_hypothesis):
            for stem, below in subscripted(clause.text):
                if stem in self.sequences.keys() - told and (own := _letters(" ".join(below)) - self.free_in(clause)):
                    raise InputError(
                        f'ambiguous: for a condition on every entry of {stem}, add "for all {min(own)}"; '
                        "for one on that entry alone, put it before a =>"
                    )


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
    drawn = (below for c in clauses if c.family for name in c.declared for _, below in subscripted(name))
    bound |= {name for below in drawn for name in _letters(" ".join(below))}
    found = Indices(bound, declared - {"I"} | {name for clause in clauses for name in clause.declared})
    letters, uses = set(found.bound), [use for text in texts for use in subscripted(text)]
    # With "a_{t+1} ≤ q a_t" and a declared T, the statement's a_T is an entry of that sequence.
    of_clauses = [use for text in texts[1:] for use in subscripted(text)]
    for stem, below in (use for use in subscripted(statement) if use not in of_clauses):
        if (own := _letters(" ".join(below))) and own <= declared:
            letters |= {x for other, at in of_clauses if other == stem for x in _letters(" ".join(at))} - declared
    equations = [c for c in clauses if list(c.signs) == ["="] and not c.is_hypothesis]
    heads = [use for clause in equations for use in subscripted(clause.groups[0][0])]
    started = [stem for stem, below in heads if below[0].isdigit()]
    varied = [stem for stem, below in uses if any(other == stem and at != below for other, at in uses)]
    for _ in range(len(equations) + 1):
        found.sequences = {stem: len(below) for stem, below in uses if _letters(" ".join(below)) & letters}
        defined: set[str] = set()
        for clause in sorted(equations, key=lambda clause: len(_indices(clause.groups[0][0]) & declared)):
            (left, *_), (right, *_) = clause.groups
            if (
                not _SUBSCRIPTED.fullmatch(left.strip())
                or not (own := _indices(left))
                or not name_of(left.split("_")[0])
            ):
                continue
            stem, values = next(subscripted(left))[0], _letters(_SUBSCRIPTED.sub(" ", right))
            letters |= own & (values | _indices(right, [*found.sequences, *started])) - declared
            is_a_sequence = stem in (*found.sequences, *varied) or _indices(right, found.sequences)
            if stem not in defined and is_a_sequence and own & declared & (values | _indices(right)):
                letters |= own
                found.general.append(clause)
            defined.add(stem)
    for stem, below in uses:
        if stem in found.sequences and (len(below) > MOST_INDICES or len(below) != found.sequences[stem]):
            raise InputError(f"the sequence {stem} must have the same number of indices everywhere: one or two")
    found.refuse_if_ambiguous(clauses)
    return found
