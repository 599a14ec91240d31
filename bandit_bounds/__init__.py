"""Checks the regret bounds that bandit papers print. Each command of `bandit-bounds` is a function here.

docs/python.md documents these names. Each loads on first use: pytest imports this package in every project where it
is installed, and reading the catalogue should not wait for the rest.
"""

import importlib
from typing import TYPE_CHECKING, Any

from bandit_bounds.core.shown import Shown

if TYPE_CHECKING:
    from bandit_bounds.api import assert_conforms, run
    from bandit_bounds.auditing.audit import audit
    from bandit_bounds.auditing.prove import prove
    from bandit_bounds.claims.result import Result, to_json
    from bandit_bounds.core.errors import InputError
    from bandit_bounds.core.verdict import Estimate, Evidence, Verdict
    from bandit_bounds.report.figures import figure
    from bandit_bounds.report.layout import to_latex
    from bandit_bounds.running.errata import errata
    from bandit_bounds.running.history import diff
    from bandit_bounds.running.lookup import bound, list_claims, show
    from bandit_bounds.running.single import check, simulate
    from bandit_bounds.running.sweeps import sweep
    from bandit_bounds.running.witnesses import replay
    from bandit_bounds.verifying.verify import verify

__all__ = [
    "Estimate", "Evidence", "InputError", "Result", "Verdict", "assert_conforms", "audit", "bound", "check", "diff",
    "errata", "figure", "list_claims", "prove", "replay", "run", "show", "simulate", "sweep", "to_json", "to_latex",
    "verify",
]  # fmt: skip

_MODULES = {
    "api": ("assert_conforms", "run"),
    "auditing.audit": ("audit",),
    "auditing.prove": ("prove",),
    "core.errors": ("InputError",),
    "claims.result": ("Result", "to_json"),
    "core.verdict": ("Estimate", "Evidence", "Verdict"),
    "report.figures": ("figure",),
    "report.layout": ("to_latex",),
    "running.errata": ("errata",),
    "running.history": ("diff",),
    "running.lookup": ("bound", "list_claims", "show"),
    "running.single": ("check", "simulate"),
    "running.sweeps": ("sweep",),
    "running.witnesses": ("replay",),
    "verifying.verify": ("verify",),
}


def _in_a_notebook(record: Shown) -> str:
    from bandit_bounds.report.layout import to_html

    return to_html(record)


Shown._repr_html_ = _in_a_notebook


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
