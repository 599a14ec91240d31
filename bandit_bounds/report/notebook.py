"""Records as HTML for a notebook."""

import io
from contextlib import redirect_stdout

from rich.text import Text

from bandit_bounds.auditing.audit import Audit
from bandit_bounds.auditing.prove import Proof
from bandit_bounds.claims.result import Result
from bandit_bounds.report import audit, proof, run_terminal, verification, wording  # noqa: F401  Each prints its records.
from bandit_bounds.report.curves import curve_of
from bandit_bounds.report.errata import errata_markdown
from bandit_bounds.report.page.templating import templates
from bandit_bounds.report.terminal import brief_table, print_record, sweep_notes
from bandit_bounds.running.errata import Errata
from bandit_bounds.running.single import Simulation
from bandit_bounds.running.sweeps import Sweep


def _as_printed(record: object) -> str:
    if isinstance(record, Errata):
        return errata_markdown(record)
    with redirect_stdout(io.StringIO()) as printed:
        print_record(record)
    return Text.from_ansi(printed.getvalue()).plain  # Jupyter's kernel sets FORCE_COLOR.


def record_html(record: object) -> str:
    parts: dict[str, object]
    match record:
        case Result():
            parts = {"title": record.id, "heading": record.heading, "facts": wording.facts(record)}
            parts["curve"] = curve_of(record)
        case Proof():
            parts = {"title": record.reading, "facts": list(proof.facts(record))}
        case Audit():
            parts = {"title": f"{record.claim}: {record.status}", "heading": record.heading}
            parts |= {"text": _as_printed(record), "curve": record.hardest and curve_of(record.hardest)}
        case Simulation():
            parts = {"text": _as_printed(record), "curve": curve_of(record)}
        case Sweep():
            parts = {"table": brief_table(record), "text": "\n".join(sweep_notes(record))}
        case _:
            parts = {"text": _as_printed(record)}
    return templates().get_template("notebook.html").render(parts=parts)
