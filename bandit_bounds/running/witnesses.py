"""Saves witnesses, and `replay`: reaches a verdict again from the file alone."""

import base64
import hashlib
import json
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bandit_bounds.bandits.loss_table import MAX_MEGABYTES as MAX_TABLE_MEGABYTES
from bandit_bounds.bandits.loss_table import read_loss_table
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.result import Result
from bandit_bounds.claims.trial import Mapper, prepare
from bandit_bounds.claims.witness import FORMAT
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import read_bytes, read_json, require_format, write_json
from bandit_bounds.core.shell import command_line
from bandit_bounds.core.table_files import npy_bytes
from bandit_bounds.core.verdict import Verdict
from bandit_bounds.evidence.methods import method_of
from bandit_bounds.evidence.sampling import MAX_RUNS
from bandit_bounds.reading.statements import is_statement, runs_a_file
from bandit_bounds.running.catalogue import Catalogue, ClaimFiles, find_claim
from bandit_bounds.running.cores import threads
from bandit_bounds.running.execute import execute
from bandit_bounds.running.old_formulas import with_plain_formulas
from bandit_bounds.running.old_tables import stored_numbers

FOLDER = "witnesses"
MAX_MEGABYTES = 32
LEAST_BUDGET = 2048

_FIELDS: Mapping[str, Any] = {
    "claim": str,
    "variant": str | None,
    "formula": str | None,
    "method": str | None,
    "settings": dict,
    "files": dict,
    "runs": int | None,
    "seed": int,
}


def save_witness(witness: Mapping[str, Any], out: Path) -> Path:
    """Named by its content, so that saving never replaces another."""
    digest = hashlib.sha256(json.dumps(witness).encode()).hexdigest()
    name = "typed" if is_statement(witness["claim"]) else re.sub(r"[^\w.-]", "_", witness["claim"])
    path = out / FOLDER / f"{name}-{digest[:10]}.json"
    write_json(path, witness)
    return path


def command_to_replay(path: str | Path, witness: Mapping[str, Any]) -> str:
    own = [f"policy={witness['settings']['policy']}"] if runs_a_file(witness["settings"]) else []
    return command_line(["bandit-bounds", "replay", str(path), *own])


def _until_decided(claim: Claim, case: Case, seed: int, mapper: Mapper) -> Result:
    """Another release may draw other numbers or ask for more evidence, so the stored runs are only the first look."""
    result = execute(claim, case, seed, mapper)
    if result.verdict is not Verdict.INCONCLUSIVE or case.runs is None:
        return result
    budget = min(MAX_RUNS, max(LEAST_BUDGET, 4 * case.runs))
    return execute(claim, replace(case, runs=None, budget=budget), seed, mapper)


@dataclass(frozen=True)
class SavedWitness:
    path: Path
    document: Mapping[str, Any]
    files: Mapping[str, bytes]

    @property
    def seed(self) -> int:
        return self.document["seed"]

    def case(self, known: Catalogue) -> Case:
        """Raises InputError unless the catalogue has its claim, variant and method, and can read its formula."""
        details = {name: self.document.get(name) for name in ("variant", "method", "formula", "runs")}
        claim = known.claim(self.document["claim"])
        settings = self.document["settings"]
        # Formats 1 and 2 do not say which evidence was asked for, but the catalogue may.
        is_asked_for = any(case.asymptotic and case.settings == settings for case in claim.cases)
        case = known.new_case(
            claim, settings, asymptotic=self.document.get("asymptotic", is_asked_for) is True, **details
        )
        method_of(claim, case.method)
        prepare(claim, replace(case, settings={}), self.seed)
        return case

    def _migrate_table(self, settings: dict[str, str], folder: str) -> list[str]:
        """Where the table of an old witness would be refused or read otherwise, its numbers take its place."""
        path, values = settings["table"], settings.get("values", "").lower() or None
        try:
            numbers = stored_numbers(read_bytes(path, MAX_TABLE_MEGABYTES))
        except InputError:
            return []  # Executing the case names the fault.
        try:
            losses = read_loss_table(path, values, numbers.shape[1] if "K" in settings else None).losses
            if np.array_equal(losses, 1 - numbers if values == "rewards" else numbers):
                return []
            difference = "takes other rows or columns from it, or another order"
        except InputError as error:
            difference = f"refuses it: {error}"
        settings["table"] = str(Path(folder, "table.npy"))
        settings.setdefault("K", str(numbers.shape[1]))
        Path(settings["table"]).write_bytes(npy_bytes(numbers))
        return [f"The table is read as it was when the witness was saved, though `check` {difference}."]

    def replay(self, claim: Claim, case: Case, mapper: Mapper) -> Result:
        files = {name: content for name, content in self.files.items() if name in case.settings}
        with tempfile.TemporaryDirectory() as folder:
            settings = dict(case.settings)
            for number, (name, content) in enumerate(files.items()):
                suffix = re.sub(r"[^\w.]", "", Path(settings[name]).suffix)[:10]
                settings[name] = str(Path(folder, f"{number}{suffix}"))
                Path(settings[name]).write_bytes(content)
            is_a_table = (
                "table" in settings and getattr(claim.variables.get("table"), "domain", None) is read_loss_table
            )
            notes = self._migrate_table(settings, folder) if is_a_table and self.document["format"] < 3 else []
            result = _until_decided(claim, replace(case, settings=settings), self.seed, mapper)
        if settings == case.settings:
            return result
        return replace(
            result,
            case=case.name,
            notes=(*notes, *result.notes),
            settings=case.settings,
            replay=command_to_replay(self.path, self.document),
            witness=self.document if result.witness else None,
        )


def read_witness(path: Path) -> SavedWitness:
    """Also takes the --json output of `check` or `audit`, which holds one."""
    document = read_json(path, MAX_MEGABYTES)
    witness = document.get("witness", document)
    if not isinstance(witness, dict) or witness.get("kind") != "witness":
        raise InputError(f"{path} holds no witness")
    require_format(path, witness, FORMAT)
    for name, kind in _FIELDS.items():
        value = witness.get(name)
        texts = value.values() if isinstance(value, dict) else ()
        if not isinstance(value, kind) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"{path} is damaged: {name!r} is missing or has the wrong type")
    files = {name: text.encode(errors="replace") for name, text in witness["files"].items()}
    try:
        files |= {name: base64.b64decode(text, validate=True) for name, text in witness.get("binary_files", {}).items()}
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{path} is damaged: 'binary_files' does not hold base64") from None
    return SavedWitness(path, with_plain_formulas(witness) if witness["format"] < 3 else witness, files)


def _with_policy(witness: SavedWitness, named: str | None) -> SavedWitness:
    """A witness may come from anyone, so it never runs a file of Python that the user did not name."""
    settings = witness.document["settings"]
    is_own = is_statement(witness.document["claim"]) and runs_a_file(settings)
    if is_own and named is None:
        again = command_line([f"policy={settings['policy']}"])
        raise InputError(f"this witness is about a class in Python; if you trust that file, name it again: {again}")
    if named is not None and not (is_own and ":" in named):
        raise InputError("policy= is for a witness about your own class, and names it as file.py:Name")
    return (
        replace(witness, document={**witness.document, "settings": settings | {"policy": named}}) if named else witness
    )


def replay(
    path: str | Path,
    *,
    policy: str | None = None,
    asymptotic: bool = False,
    jobs: int | None = None,
    claims: ClaimFiles = (),
) -> Result:
    """Run a witness afresh. Nothing in the file is trusted but the instance that it describes."""
    witness = _with_policy(read_witness(Path(path)), policy)
    known, _ = find_claim(witness.document["claim"], claims, witness.document["settings"])
    case = witness.case(known)
    case = replace(case, asymptotic=asymptotic or case.asymptotic)
    with threads(jobs) as mapper:
        return witness.replay(known.claim(case.claim), case, mapper)
