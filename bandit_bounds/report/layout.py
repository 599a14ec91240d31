"""From a record to its blocks, and from those to a notebook or a paragraph of LaTeX."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from bandit_bounds.claims.result import Result
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.verdict import Evidence, Verdict
from bandit_bounds.report import audit, errata, proof, results, runs, verification, wording
from bandit_bounds.report.blocks import Block, Command, Formulas, Heading, Paragraph, Span
from bandit_bounds.report.curves import curve_of
from bandit_bounds.report.latex import latex

if TYPE_CHECKING:
    from bandit_bounds.auditing.audit import Audit
    from bandit_bounds.auditing.prove import Proof

# By the name of the class, so that showing one record does not load the code that makes the others.
LAYOUTS: dict[str, Callable[[Any], Iterable[Block]]] = {
    "Audit": audit.audit_blocks,
    "BoundValue": results.bound_blocks,
    "ClaimDescription": results.description_blocks,
    "Difference": runs.difference_blocks,
    "Errata": errata.errata_blocks,
    "Listing": results.listing_blocks,
    "Proof": proof.proof_blocks,
    "Result": results.result_blocks,
    "Run": runs.run_blocks,
    "Simulation": results.simulation_blocks,
    "Sweep": results.sweep_blocks,
    "Verification": verification.verification_blocks,
}


def blocks_of(record: object) -> list[Block]:
    return list(LAYOUTS[type(record).__name__](record))


def _quoted(record: Any, *, is_for_authors: bool = False) -> Iterator[Block]:
    """For a reader who did not type the command: with the statement, and what is owed to its authors."""
    if not (heading := getattr(record, "heading", None)):
        yield from blocks_of(record)
        return
    is_result = isinstance(record, Result)
    is_ours = record.reading and heading.source if is_result else record.formula
    form = "with our own right side" if is_ours else wording.form(record.variant, record.provenance)
    if is_result or heading.source:
        yield Heading(Span(record.id if is_result else record.claim, "code"))
    yield Formulas(
        {(heading.source or "The statement, as we read it") + (f" ({form})" if form else ""): heading.statement}
    )
    yield from blocks_of(record)[1:] if is_result or not is_for_authors else audit.referee_blocks(record)
    if is_result:
        yield from map(Paragraph, wording.mending(record))
    if is_result and record.verdict is Verdict.HOLDS and record.evidence not in (Evidence.INTERVAL, Evidence.SAMPLED):
        yield Paragraph("We found no violation. That covers only what was tested.")
    yield from map(Paragraph, heading.context)


def to_html(record: Any) -> str:
    from bandit_bounds.report.page.templating import templates

    plotted = getattr(record, "hardest", record)
    curve = curve_of(plotted) if hasattr(plotted, "curve") else None
    return templates().get_template("notebook.html").render(blocks=[*_quoted(record), *filter(None, [curve])])


def to_latex(record: "Result | Audit | Proof") -> str:
    """What `check`, `replay`, `audit` or `prove` found, as a paragraph for a report. It needs amsmath and amssymb."""
    if type(record).__name__ not in ("Result", "Audit", "Proof"):
        raise InputError("a paragraph is made from what check, replay, audit or prove returns")
    blocks = list(_quoted(record, is_for_authors=True))
    if type(record).__name__ == "Proof":
        blocks += proof.mending(record)  # type: ignore[arg-type]
    if not isinstance(record, Result):
        blocks += [Paragraph("To reproduce this, run"), Command(record.replay)]
    return f"% Needs \\usepackage{{amsmath,amssymb}}.\n\\begin{{sloppypar}}\n{latex(blocks)}\n\\end{{sloppypar}}\n"
