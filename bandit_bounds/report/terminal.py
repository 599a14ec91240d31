"""Prints records for a person at a terminal, or reading a CI log."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import singledispatch
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bandit_bounds.claims.result import Result
from bandit_bounds.report import wording
from bandit_bounds.running.lookup import BoundValue, ClaimDescription, Listing
from bandit_bounds.running.single import Simulation
from bandit_bounds.running.sweeps import Sweep

LOG_WIDTH = 200


def console() -> Console:
    # Without markup, users' text stays text. In Jupyter, rich would display each line by itself and print nothing.
    width = None if sys.stdout.isatty() else LOG_WIDTH
    return Console(markup=False, emoji=False, highlight=False, width=width, force_jupyter=False)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading == "claim")
    for row in rows:
        table.add_row(*row)
    console().print(table)


def print_facts(heading: str, lines: Iterable[tuple[str, str]]) -> None:
    """Lines are never broken, so that a command can be copied whole."""
    out, previous = console(), None
    out.print(Text(heading, "bold"), soft_wrap=True)
    for label, text in lines:
        out.print(Text.assemble((f"{'' if label == previous else label:>12}  ", "dim"), text), soft_wrap=True)
        previous = label


@singledispatch
def print_record(record: object) -> None:
    """Print any record that a command returns."""
    raise TypeError(f"no way to print a {type(record).__name__}")


@print_record.register
def _print_listing(listing: Listing) -> None:
    rows = ((claim.id, ", ".join(claim.variants), claim.source) for claim in listing.claims)
    print_table(("claim", "variants", "source"), rows)


@print_record.register
def _print_description(claim: ClaimDescription) -> None:
    lines = [("source", claim.source), ("source", claim.reference), ("source", claim.sourcing)]
    for statement in claim.statements:
        # A claim with no erratum answers to "corrected", though nobody has corrected it.
        is_as_it_was = statement.variant == "corrected" and statement.provenance in ("printed", "unchecked")
        label = "statement" if is_as_it_was else statement.variant
        lines.append((label, statement.text))
        lines.append((label, f"[{wording.PROVENANCES[statement.provenance]}] {statement.note}".rstrip()))
    for hypothesis in claim.hypotheses:
        scope = f"; for {', '.join(hypothesis['variants'])}" if hypothesis["variants"] else ""
        lines.append(("hypotheses", f"{hypothesis['text']} ({hypothesis['name']}{scope})"))
    for erratum in claim.errata:
        standing = wording.FLAWS[erratum["flaw"]]
        lines.append(("errata", f"[{standing}] {erratum['stands']} {erratum['explanation']} {erratum['credit']}"))
    lines += [("notes", note) for note in claim.notes]
    lines += [(label, ", ".join(ids)) for label, ids in (("uses", claim.uses), ("used by", claim.used_by)) if ids]
    lines += [("settings", f"{name}: {meaning}") for name, meaning in claim.parameters.items()]
    for method in claim.methods:
        lines.append(("checked by", f"{method['name']}{' (proxy)' * method['proxy']}: {method['description']}"))
    lines += [("faults", f"{name}: {meaning}") for name, meaning in claim.faults.items()]
    for case in claim.cases:
        lines.append(
            ("cases", f"{case['role']:<7}  {case['case']} → {case['expected']}{' (nightly)' * case['nightly']}")
        )
    print_facts(f"{claim.id}: {claim.title}", lines)


@print_record.register
def _print_bound(bound: BoundValue) -> None:
    print(
        f"{bound.reading} = {bound.value:.12g}",
        *([f"at {wording.point(bound.at)}"] if bound.at else []),
        *bound.notes,
        sep="\n",
    )


@print_record.register
def _print_simulation(simulation: Simulation) -> None:
    sampling = f", {wording.counted(simulation.runs, 'run')}, seed {simulation.seed}" if simulation.runs else ""
    lines = [("regret", wording.estimate(simulation.regret)), ("evidence", f"{simulation.evidence}{sampling}")]
    print_facts(simulation.policy, [*lines, *(("note", note) for note in simulation.notes)])


@print_record.register
def _print_result(result: Result) -> None:
    print_facts(result.id, wording.facts(result))


def brief_table(sweep: Sweep) -> tuple[list[str], list[list[str]]]:
    """The columns that a reader wants at a glance, as text."""
    figures = "verdict", "evidence", "measured", "stderr", "bound", "tightness", "runs"
    columns = [*sweep.varied, *(name for name in figures if name in sweep.columns)]

    def cell(row: Mapping[str, Any], name: str) -> str:
        if name == "verdict" and row["proxy"]:
            return f"{row[name]} (proxy)"
        digits = {"stderr": 2, "tightness": 3}.get(name, 6)
        return wording.number(row[name], digits) if isinstance(row[name], float | None) else str(row[name])

    return columns, [[cell(row, name) for name in columns] for row in sweep.rows]


def sweep_notes(sweep: Sweep) -> list[str]:
    """A note that only some rows have names them."""
    rows: dict[str, list[int]] = {}
    for number, row in enumerate(sweep.rows, 1):
        rows.setdefault(row["notes"], []).append(number)
    return [
        note if len(numbers) == len(sweep.rows) else f"Row {wording.point(numbers)}: {note}"
        for note, numbers in rows.items()
        if note
    ]


@print_record.register
def _print_sweep(sweep: Sweep) -> None:
    print_table(*brief_table(sweep))
    if notes := sweep_notes(sweep):
        print("", *notes, sep="\n")
