"""What a run ran on: enough to repeat it, and to know when its results may be reused."""

import hashlib
import json
import platform
import re
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from bandit_bounds.core.files import user_path
from bandit_bounds.core.workers import job_count

PACKAGE = Path(__file__).parents[1]
LIBRARIES = (
    "bandit-bounds", "numpy", "scipy", "numba", "llvmlite", "mpmath", "python-flint", "z3-solver",
    "charset-normalizer", "python-dateutil",
)  # fmt: skip
"""Those that can change a verdict. The last two read the users' tables."""


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in LIBRARIES}


def fingerprint(claim_files: Iterable[str] = ()) -> str:
    """Changes with any source file, the user's files of claims included, with any library, and with Python."""
    # Python 3.12, for one, sums floats otherwise than 3.11. The machines of a cluster may differ in its patch level.
    digest = hashlib.sha256(json.dumps(versions() | {"python": sys.version_info[:2]}).encode())
    for source in (*sorted(PACKAGE.rglob("*.py")), *map(Path, claim_files)):
        digest.update(user_path(source).read_bytes())
    return digest.hexdigest()[:16]


def _commit() -> str | None:
    if (PACKAGE.parent / ".git").exists():
        with suppress(OSError, subprocess.SubprocessError):
            return subprocess.check_output(
                ["git", "rev-parse", "HEAD"], cwd=PACKAGE, stderr=subprocess.DEVNULL, text=True
            ).strip()
    # An install from a git URL records its commit here (PEP 610).
    origin = json.loads(metadata.distribution("bandit-bounds").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


def _processor() -> str:
    with suppress(OSError):
        if model := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text("utf-8")):
            return model[1]
    return platform.processor() or platform.machine()


def environment() -> dict[str, Any]:
    return {
        "versions": versions(),
        "commit": _commit(),
        "hardware": {"processor": _processor(), "cores": job_count(None), "system": platform.platform()},
    }
