"""Witnesses of format 1 or 2 may hold formulas that are refused as ambiguous. These rewrites keep their reading."""

import re
from collections.abc import Mapping
from typing import Any

_FUNCTION = r"(?:log|ln|exp|abs|Phi|erfc|cosh|sinh|tanh|ceil|floor)(?:_\{?[\d+]+\}?)?"
_REWRITES = (
    (r"(\^|\*\*)\s*([-−]?\s*\d+|[-−]\s*\\?[^\W\d]\w*)(?=\s*/\s*\d)", r"\1(\2)"),  # T^2/3 was (T^2)/3.
    (rf"({_FUNCTION})\s*\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}(?=\s*[\^\w\\])", r"\1(\2)"),  # \log{K}T was log(K) T.
    (rf"({_FUNCTION})\s+(\d+(?:\.\d+)?)(?=\s*[(\\√]|\s+[^\W\d])", r"\1(\2)"),  # log 2 (x) was log(2) x.
    (r"(?<=\d),(?=\d)", ", "),  # min(1,500,T) had three arguments.
)
_FORMULA_SETTINGS = ("index", "eta", "gamma", "ix", "epsilon", "level", "bias")


def _unambiguous(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def with_plain_formulas(witness: Mapping[str, Any]) -> dict[str, Any]:
    settings = {name: _unambiguous(x) if name in _FORMULA_SETTINGS else x for name, x in witness["settings"].items()}
    texts = {name: _unambiguous(witness[name]) for name in ("claim", "formula") if witness.get(name)}
    return {**witness, **texts, "settings": settings}
