"""The errata as a LaTeX table, to \\input into a referee's report."""

from bandit_bounds.formula.notation import Notation
from bandit_bounds.report import wording
from bandit_bounds.report.errata import standing
from bandit_bounds.report.latex_text import formula, prose
from bandit_bounds.running.errata import Errata, SettledErratum

HEAD = r"""% Needs \usepackage{amsmath,amssymb,longtable}.
\begin{longtable}{@{}p{0.26\linewidth}p{0.7\linewidth}@{}}
\hline
Statement & Erratum \\
\hline
\endhead
"""


def _form(label: str, form: Notation | None) -> list[str]:
    return [f"{label}: {formula(form)}"] if form else []


def _row(erratum: SettledErratum) -> str:
    lines = [
        rf"\textbf{{{prose(standing(erratum).capitalize())}.}} {prose(erratum.stands)}",
        prose(erratum.explanation),
        *_form("Printed", erratum.printed),
        *_form("Corrected", erratum.corrected),
    ]
    for witness in erratum.witnesses[:1]:
        instance = " ".join(f"{name}={text}" for name, text in witness.settings.items()) or wording.point(witness.where)
        value = wording.number(witness.measured.value if witness.measured else None)
        figures = f"{value} against a bound of {wording.number(witness.bound)} ({witness.evidence})"
        lines.append(prose(f"Witness: {figures}{', at ' + instance if instance else ''}."))
    lines.append(prose(f"{erratum.credit} {erratum.sourcing}"))
    cells = prose(erratum.source), " \\par\n  ".join(lines)
    return " & ".join(rf"\raggedright {cell}" for cell in cells) + " \\tabularnewline\n\\hline\n"


def errata_latex(record: Errata) -> str:
    return HEAD + "".join(map(_row, record.errata)) + "\\end{longtable}\n"
