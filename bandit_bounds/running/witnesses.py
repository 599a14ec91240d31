"""Saves witnesses, and `replay`: reaches a verdict again from the file alone."""

import hashlib
import json
import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.result import Result
from bandit_bounds.claims.trial import Mapper, prepare
from bandit_bounds.claims.witness import FORMAT, embedded_files
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import read_json, require_format, write_json
from bandit_bounds.core.shell import command_line
from bandit_bounds.core.verdict import Verdict
from bandit_bounds.evidence.methods import method_of
from bandit_bounds.evidence.sampling import MAX_RUNS
from bandit_bounds.reading.plays import runs_a_file
from bandit_bounds.reading.statements import is_statement
from bandit_bounds.running.catalogue import Catalogue, ClaimFiles, find_claim
from bandit_bounds.running.cores import threads
from bandit_bounds.running.execute import execute
from bandit_bounds.running.migrations import migrated

FOLDER = "witnesses"
MAX_MEGABYTES = 32
LEAST_BUDGET = 2048

_FIELDS: Mapping[str, Any] = {
    "claim": str,
    "variant": str | None,
    "formula": str | None,
    "method": str | None,
    "where": list | None,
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

    @property
    def seed(self) -> int:
        return self.document["seed"]

    @property
    def lacks_its_table(self) -> bool:
        return bool(self.document["settings"].keys() & {"table", "model"} - embedded_files(self.document).keys())

    def case(self, known: Catalogue) -> Case:
        """Raises InputError unless the catalogue has its claim, variant and method, and can read its formula."""
        details = {name: self.document.get(name) for name in ("variant", "method", "formula", "runs")}
        claim, is_asymptotic = known.claim(self.document["claim"]), self.document.get("asymptotic") is True
        case = known.new_case(claim, self.document["settings"], asymptotic=is_asymptotic, **details)
        method_of(claim, case.method)
        prepare(claim, replace(case, settings={}), self.seed)
        return case

    def replay(self, claim: Claim, case: Case, mapper: Mapper) -> Result:
        files = {name: content for name, content in embedded_files(self.document).items() if name in case.settings}
        with tempfile.TemporaryDirectory() as folder:
            settings = dict(case.settings)
            for number, (name, content) in enumerate(files.items()):
                suffix = re.sub(r"[^\w.]", "", Path(settings[name]).suffix)[:10]
                settings[name] = str(Path(folder, f"{number}{suffix}"))
                Path(settings[name]).write_bytes(content)
            result = _until_decided(claim, replace(case, settings=settings), self.seed, mapper)
        result = replace(result, notes=(*self.document.get("notes", ()), *result.notes))
        if settings == case.settings:
            return result
        return replace(
            result,
            case=case.name,
            settings=case.settings,
            replay=command_to_replay(self.path, self.document),
            witness=self.document if result.witness else None,
        )


def read_witness(path: Path, claim_named: Callable[[str], Claim]) -> SavedWitness:
    """Also takes the --json output of `check` or `audit`, which holds one."""
    document = read_json(path, MAX_MEGABYTES)
    witness = document.get("witness", document)
    if not isinstance(witness, dict) or witness.get("kind") != "witness":
        raise InputError(f"{path} holds no witness")
    require_format(path, witness, FORMAT)
    for name, kind in _FIELDS.items():
        value = witness.get(name)
        texts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not isinstance(value, kind) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"{path} is damaged: {name!r} is missing or has the wrong type")
    try:
        embedded_files(witness)
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{path} is damaged: 'binary_files' does not hold base64") from None
    return SavedWitness(path, migrated({name: x for name, x in witness.items() if name != "notes"}, claim_named))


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
    witness = _with_policy(read_witness(Path(path), lambda name: find_claim(name, claims)[1]), policy)
    document = witness.document
    known, _ = find_claim(document["claim"], claims, document["settings"], document.get("where") or ())
    case = witness.case(known)
    case = replace(case, asymptotic=asymptotic or case.asymptotic)
    with threads(jobs) as mapper:
        return witness.replay(known.claim(case.claim), case, mapper)
