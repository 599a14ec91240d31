"""A witness: all that is needed to reach one verdict again, as a small JSON document."""

import base64
from collections.abc import Mapping
from typing import Any

from bandit_bounds.claims.trial import Trial
from bandit_bounds.core.files import NPY_MAGIC, decode, read_bytes, user_path
from bandit_bounds.core.verdict import Comparison, Evidence, Verdict

FORMAT = 3
MAX_EMBEDDED_MEGABYTES = 8


def embedded_files(witness: Mapping[str, Any]) -> dict[str, bytes]:
    """The content of each file that it holds, by the setting's name."""
    binary = {name: base64.b64decode(text, validate=True) for name, text in witness.get("binary_files", {}).items()}
    return {name: text.encode(errors="replace") for name, text in witness["files"].items()} | binary


def witness_of(trial: Trial, method: str, comparison: Comparison) -> Mapping[str, Any]:
    case = trial.case
    paths = {name: user_path(text) for name, text in case.settings.items() if trial.instance.is_file(name)}
    small = {name: path for name, path in paths.items() if path.stat().st_size <= MAX_EMBEDDED_MEGABYTES * 2**20}
    contents = {name: read_bytes(path, MAX_EMBEDDED_MEGABYTES) for name, path in small.items() if path.is_file()}
    binary = {name: base64.b64encode(data).decode() for name, data in contents.items() if data.startswith(NPY_MAGIC)}
    return {
        "format": FORMAT,
        "kind": "witness",
        "claim": trial.claim.id,
        "variant": trial.variant_name,
        "formula": case.formula,
        "where": list(case.where),
        "method": method,
        "settings": dict(case.settings),
        "files": {name: decode(data) for name, data in contents.items() if name not in binary},
        **({"binary_files": binary} if binary else {}),
        "runs": comparison.runs,
        "asymptotic": comparison.evidence is Evidence.ASYMPTOTIC,
        "seed": trial.seed,
        "verdict": Verdict.VIOLATED.value,
    }
