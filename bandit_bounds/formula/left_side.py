"""Recognises what a typed statement is about, as a user types it or a paper prints it."""

import re
import unicodedata
from dataclasses import dataclass

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.clauses import sides_of

_LAYOUT = re.compile(r"[\s$~{}]|\\[,;:! ()\[\]]|\\(?:left|right|[bB]igg?[lr]?|math[a-z]+|operatorname|text)(?![a-z])")
_AT_HORIZON = r"(?:_?[Tn]|\([Tn]\))?"
_NAMED = {
    "realised_regret": r"(?i:reali[sz]ed[-_]?regret)",
    "regret": rf"(?i:(?:pseudo[-_]?)?regret){_AT_HORIZON}|(?:\\bar|\\overline)R(?:eg)?{_AT_HORIZON}|R̄{_AT_HORIZON}",
    "pulls": rf"(?i:pulls)|[NT]_(?:[aik]|[aik],[Tn]){_AT_HORIZON}",
}
_UNSPECIFIC = rf"R(?:eg)?{_AT_HORIZON}"
_CHANCE = re.compile(
    r"[\s$]*(?:Pr?|ℙ|\\Pr|\\math(?:bb|rm|bf)\s*\{?Pr?\}?)\s*(?:\\(?:left|[bB]igg?l?))?\\?[\[({](.*?)"
    r"(?:\\(?:right|[bB]igg?r?))?\\?[\])}][\s$]*",
    re.DOTALL,
)
READ_AS_PSEUDO_REGRET = (
    "The left side is read as the pseudo-regret, which is never larger than the expected regret to the best arm in "
    "hindsight. For that one write E[realised_regret]."
)
EXAMPLES = "E[regret], E[realised_regret], E[pulls], or a tail such as Pr[realised_regret > FORMULA]"


@dataclass(frozen=True)
class LeftSide:
    measure: str
    sign: str | None = None
    """With the `threshold`, the event whose probability it is. A mean has neither."""
    threshold: str = ""
    notes: tuple[str, ...] = ()


def _bare(text: str) -> str:
    return _LAYOUT.sub("", unicodedata.normalize("NFKC", text))


def _named(bare: str) -> str | None:
    return next((name for name, pattern in _NAMED.items() if re.fullmatch(pattern, bare)), None)


def _mean(text: str) -> LeftSide | None:
    bare = _bare(text)
    inside = re.fullmatch(r"E(?:[\[(](.*)[\])]|(.*))", bare)
    name = _named(inner := (inside[1] or inside[2] or "") if inside else bare)
    if name and (inside or name == "regret"):
        return LeftSide(name)
    return LeftSide("regret", notes=(READ_AS_PSEUDO_REGRET,)) if re.fullmatch(_UNSPECIFIC, inner) else None


def is_regret(text: str) -> bool:
    return (side := _mean(text)) is not None and side.measure == "regret"


def left_side(text: str) -> LeftSide:
    if event := _CHANCE.fullmatch(text):
        sides, signs = sides_of(event[1])
        if len(signs) == 1 and signs[0] in "<≤>≥" and (name := _named(_bare(sides[0]))):
            return LeftSide(name, signs[0], sides[1])
        if re.fullmatch(_UNSPECIFIC, _bare(sides[0])):
            raise InputError("inside Pr[…], say which regret is meant: regret (the pseudo-regret) or realised_regret")
    elif side := _mean(text):
        return side
    raise InputError(f"cannot read the left side {text.strip()[:60]!r}; write {EXAMPLES}")
