"""Takes a stored witness of any format to the newest, so that no other code knows of the older ones."""

import base64
import itertools
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from bandit_bounds.bandits.loss_table import FEW_ARMS, MAX_MEGABYTES, loss_table_of, read_loss_table
from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.witness import FORMAT, embedded_files
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import NPY_MAGIC, decode, read_bytes
from bandit_bounds.core.sampler import Floats
from bandit_bounds.core.table_files import npy_bytes
from bandit_bounds.reading.statements import is_statement
from bandit_bounds.tables.header import is_heading
from bandit_bounds.tables.rows import number, rows_of, separator_of
from bandit_bounds.tables.table import array_table

Witness = dict[str, Any]

_FUNCTION = r"(?:log|ln|exp|abs|Phi|erfc|cosh|sinh|tanh|ceil|floor)(?:_\{?[\d+]+\}?)?"
_REWRITES = (
    (r"(\^|\*\*)\s*([-−]?\s*\d+|[-−]\s*\\?[^\W\d]\w*)(?=\s*/\s*\d)", r"\1(\2)"),  # T^2/3 was (T^2)/3.
    (rf"({_FUNCTION})\s*\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}(?=\s*[\^\w\\])", r"\1(\2)"),  # \log{K}T was log(K) T.
    (rf"({_FUNCTION})\s+(\d+(?:\.\d+)?)(?=\s*[(\\√]|\s+[^\W\d])", r"\1(\2)"),  # log 2 (x) was log(2) x.
    (r"(?<=\d),(?=\d)", ", "),  # min(1,500,T) had three arguments.
)
_FORMULA_SETTINGS = ("index", "eta", "gamma", "ix", "epsilon", "level", "bias")
_INDEX_NAMES = {"", "t", "round", "rounds", "step", "time", "index", "id", "unnamed: 0"}
"""Part of formats 1 and 2, and so not taken from the table reader's words."""
MISREADINGS = {
    ("bayes-ts.conditioning", "printed"): "given-good",
    ("bayes-ts.width", "printed"): "one-radius",
    ("kkm.lemma2.tails", "recalled"): "recalled",
    ("russo.max-ratio", "skipping"): "skips",
    ("russo.shortest-path", "unscaled"): "unscaled",
}
"""Variants that formats 1 and 2 may name, and the fault that makes the same change."""


def _unambiguous(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def _stored_numbers(content: bytes) -> Floats:
    """The rows stay in the file's order. Every column within [0, 1] is an arm, but for a leading index."""
    if content.startswith(NPY_MAGIC):
        return array_table(content, "number").numbers
    text = decode(content)
    rows = rows_of(text, separator_of(text), sys.maxsize)
    top, header = list(itertools.islice(rows, 1000)), list[str]()
    while top and is_heading(top[0].cells, top[1:]):
        cells = top.pop(0).cells
        header = cells if "".join(cells).strip("-:") else header
    width = len(top[0].cells) if top else 1
    padded = ([*cells, *[""] * width][:width] for _, cells in itertools.chain(top, rows))
    numbers = np.fromiter((number(cell) for cells in padded for cell in cells), float).reshape(-1, width)
    is_arm = np.array(((numbers >= 0) & (numbers <= 1)).all(axis=0))
    for column in range(width - 1):
        is_named_index = len(header) == width and header[column].lower() in _INDEX_NAMES
        is_text = np.isnan(numbers[:, column]).all() and (len(top) > 1 or not top[0].cells[column])
        if not (is_named_index or is_text):
            break
        is_arm[column] = False
    if not (top and is_arm.any()):
        raise InputError("the witness is damaged: its table has no column of numbers in [0, 1]")
    return numbers[:, is_arm]


def _with_stored_numbers(witness: Witness) -> Witness:
    """Where `check` would refuse the table or read it otherwise, an array of its numbers takes its place."""
    settings, values = witness["settings"], witness["settings"].get("values", "").lower() or None
    try:
        content = embedded_files(witness).get("table") or read_bytes(settings["table"], MAX_MEGABYTES)
        numbers = _stored_numbers(content)
    except InputError:
        return witness  # Executing the case names the fault.
    n_rounds, n_arms = numbers.shape
    try:
        name = "" if "table" in embedded_files(witness) else settings["table"]
        losses = loss_table_of(content, name, values, n_arms if "K" in settings else None).losses
        if np.array_equal(losses, 1 - numbers if values == "rewards" else numbers):
            return witness
        difference = "takes other rows or columns from it, or another order"
    except InputError as error:
        difference = f"refuses it: {error}"
    return witness | {
        "settings": {"K": str(n_arms)} | settings if n_arms > max(n_rounds, FEW_ARMS) else settings,
        "files": {name: text for name, text in witness["files"].items() if name != "table"},
        "binary_files": witness.get("binary_files", {}) | {"table": base64.b64encode(npy_bytes(numbers)).decode()},
        "notes": [f"The table is read as it was when the witness was saved, though `check` {difference}."],
    }


def _to_format_3(witness: Witness, claim_named: Callable[[str], Claim]) -> Witness:
    """Formats 1 and 2 allow ambiguous formulas and doubtful tables, and do not say which evidence was asked for."""
    settings = {name: _unambiguous(x) if name in _FORMULA_SETTINGS else x for name, x in witness["settings"].items()}
    texts: Witness = {name: _unambiguous(witness[name]) for name in ("claim", "formula") if witness.get(name)}
    if fault := MISREADINGS.get((witness["claim"], witness.get("variant", ""))):
        if settings.setdefault("fault", fault) != fault:
            texts["notes"] = [f"The misreading {witness['variant']} is left out, as a case takes one fault."]
        texts["variant"] = None
    witness = witness | texts | {"settings": settings}
    if not is_statement(witness["claim"]):
        claim = claim_named(witness["claim"])
        witness.setdefault("asymptotic", any(case.asymptotic and case.settings == settings for case in claim.cases))
        if getattr(claim.variables.get("table"), "domain", None) is not read_loss_table:
            return witness
    return _with_stored_numbers(witness) if "table" in settings else witness


def migrated(witness: Witness, claim_named: Callable[[str], Claim]) -> Witness:
    """The witness in the newest format. Its `notes` tell the user what had to be read differently."""
    if witness["format"] < 3:
        witness = _to_format_3(witness, claim_named)
    return witness | {"format": FORMAT}
