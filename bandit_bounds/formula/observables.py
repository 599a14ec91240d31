"""How papers write E, Pr, the regret and an arm's pulls."""

import re


def _upright(word: str) -> str:
    font = r"\\(?:math[a-z]+|operatorname|text)"
    return rf"(?:{font}\s*\{{\s*{word}\s*\}}|{font}\s+{word}|{word})"


_HORIZON = r"(?:_?[Tn]|_\{\s*[Tn]\s*\}|(?:\\left)?\(\s*[Tn]\s*(?:\\right)?\))?(?![a-zA-Z_])"
_R = _upright("R(?:eg)?")
_REGRET = _upright("(?i:(?:pseudo[-_ ]?)?regret)")
_ARM_IN_BRACKETS = r"(?:N_(?:[Tn]|\{\s*[Tn]\s*\})|T_(?:n|\{\s*n\s*\}))\s*(?:\\left)?\(\s*[aik]\s*(?:\\right)?\)"
_ARM_BELOW = rf"[NT]_(?:[aik]|\{{\s*[aik]\s*(?:,\s*[Tn]\s*)?\}}){_HORIZON}"
_BRACKET = r"\s*(?:\\[,;!]\s*)?(?:\\(?:left|[bB]igg?l?)\s*)?\\?[\[({]"

UNSPECIFIC = "R"
"""R_n or Reg_T, which is the pseudo-regret in some papers and the realised one in others."""
OBSERVABLES = {
    "realised_regret": re.compile(_upright(r"(?i:reali[sz]ed(?:[- ]|\\?_)?regret)")),
    "regret": re.compile(rf"(?:{_REGRET}|\\(?:bar|overline)\s*(?:\{{\s*{_R}\s*\}}|{_R})|R̄){_HORIZON}"),
    "pulls": re.compile(rf"{_upright('(?i:pulls)')}|{_ARM_IN_BRACKETS}|{_ARM_BELOW}"),
    UNSPECIFIC: re.compile(f"{_R}{_HORIZON}"),
}
BINDERS = {
    "E": re.compile(rf"{_upright('E')}(?={_BRACKET}|\s*(?:\\(?:bar|overline)|{_R}))"),
    "Pr": re.compile(rf"(?:\\Pr|{_upright('Pr?')})(?={_BRACKET})"),
}
_ONLY_THE_REGRET = re.compile(
    rf"[\s$]*(?:{BINDERS['E'].pattern}(?:{_BRACKET})?)?\s*"
    rf"(?:{OBSERVABLES['regret'].pattern}|{OBSERVABLES[UNSPECIFIC].pattern})\s*(?:\\right)?[\])]?[\s$]*"
)


def is_regret(text: str) -> bool:
    return bool(_ONLY_THE_REGRET.fullmatch(text))
