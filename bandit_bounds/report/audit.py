"""Lays out an audit."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from bandit_bounds.core.verdict import Evidence, Verdict
from bandit_bounds.formula.text import Text, joined
from bandit_bounds.report import wording
from bandit_bounds.report.blocks import Block, Command, Facts, Heading, Paragraph, Span, Table
from bandit_bounds.report.results import facts
from bandit_bounds.report.wording import number
from bandit_bounds.running.witnesses import command_to_replay

if TYPE_CHECKING:
    from bandit_bounds.auditing.audit import Audit
    from bandit_bounds.auditing.audit import Table as Ledger
    from bandit_bounds.auditing.blame import Blame, Trying

MEANINGS = {
    "refuted": "an instance breaks this bound.",
    "supported": "the proof's steps, if granted, are proved to add up to no more than this bound.",
    "scanned": "the proof's steps give this bound at every point scanned. That is a search, and no proof.",
    "unsupported": "this bound is not shown false, and the proof does not give it.",
    "proved": "proved by exact algebra and ball arithmetic.",
    "no ledger": "not shown false; there is no ledger or proof here to give it.",
}


def _say(*sentences: str) -> Paragraph:
    return Paragraph(joined(" ", sentences))


def _constant(value: float) -> str:
    fraction = Fraction(value).limit_denominator(16)
    return str(fraction) if abs(fraction - value) < 2e-4 else f"about {value:.3g}"


def _ledger(table: Ledger) -> Iterator[Block]:
    outcome = "covers the bound" if table.covers else "exceeds the bound"
    sentences = [
        f"From above, {table.route} {outcome}: ledger / bound reaches {number(table.largest_ratio, 7)} "
        f"over {table.points:,} points with {table.region}."
    ]
    if table.first_exceeds_at:
        sentences.append(f"The smallest point found where it does is {wording.point(table.first_exceeds_at)}.")
    if table.proved_for:
        sentences.append(f"It is proved to be at most the bound for {table.proved_for}.")
    if table.why_only_scanned:
        sentences.append(f"It was only scanned, because {table.why_only_scanned}.")
    if table.left_out:
        sentences.append(f"The bound is undefined at {' and '.join(table.left_out)}, which is left out.")
    elif table.undefined_at:
        sentences.append(
            f"Points where the bound is undefined, such as {wording.point(table.undefined_at)}, were left out."
        )
    if table.proof:
        sentences.append(Text(Span("--json", "code"), " gives the steps."))
    yield _say(*sentences, f"At {wording.point(table.at)}:")
    rows = [
        (row.step, row.claim or "", row.evidence or "", number(row.value, 7), number(row.running_sum, 7))
        for row in table.steps
    ]
    rows.append(("the bound", "", "", "", number(table.bound, 7)))
    yield Table(("step", "claim", "its check", "value", "sum"), rows)
    yield from (_say("Conditional on:", condition) for condition in table.conditional_on)


def _with(trying: Trying) -> str:
    effect = f"gives {trying.effect} and " if trying.effect else ""
    proved = f" (proved for {trying.proved_for})" if trying.proved_for else ""
    return f"{effect}{'closes' if trying.closes_gap else 'does not close'} the gap{proved}"


def _sharpest(blame: Blame) -> Iterator[str]:
    if forced := blame.forced:
        yield f"A search over the lemma's states forces only {_constant(forced.value)}, so any valid constant is at"
        yield f"least that; were it valid, it {_with(forced)}."
    if sharpened := blame.sharpened:
        yield f"The {_constant(sharpened.value)} derived here, which is not the authors' claim, {_with(sharpened)}."


def _blame(blame: Blame | None) -> list[str]:
    if blame is None or blame.needed is None:
        return ["No single step could close the gap, even if it cost nothing."]
    limit = "" if blame.needed_in_the_limit is None else f", and {_constant(blame.needed_in_the_limit)} in the limit"
    return [
        f"The step responsible is {blame.claim or 'a trivial one'}: {blame.constant} would have to be",
        f"{_constant(blame.needed)} over the range scanned{limit}.",
        *_sharpest(blame),
    ]


def audit_blocks(audit: Audit) -> Iterator[Block]:
    whose = "your" if audit.provenance == "typed" else "the"
    origin = "" if whose == "your" else f" ({wording.form(audit.variant, audit.provenance)})"
    yield Heading(f"{audit.claim}, with {whose} bound{origin} read as: {audit.reading}")
    yield from (_say("Note:", note) for note in audit.notes)
    hardest = audit.hardest
    is_proved = audit.status == "supported" and hardest is not None and hardest.evidence is Evidence.INTERVAL
    meaning = MEANINGS[audit.status if audit.ledger or audit.witness else "proved" if is_proved else "no ledger"]
    yield _say(Span(f"{audit.status.upper()}:", "strong"), meaning)
    if audit.witness and hardest:
        yield Heading(Text("Witness: ", Span(hardest.case, "code")))
        yield Facts([line for line in facts(hardest) if line[1] != wording.PROXY_CAVEAT])
        if audit.witness_file:
            yield Facts([("saved", command_to_replay(audit.witness_file, audit.witness))])
    if audit.ledger:
        yield from _ledger(audit.ledger)
        if audit.status == "unsupported":
            yield _say(*_blame(audit.blame))
    for table in audit.other_ledgers if not audit.witness else ():
        yield from _ledger(table)
    for theorem, constant in audit.constants.items():
        yield _say(f"On {constant.constant}, fed back into {theorem} as printed:", *_sharpest(constant))
    if hardest and not audit.witness and not is_proved:
        closest = [] if hardest.tightness is None else [f"The hardest came to {wording.share(hardest)}."]
        yield _say(f"From below, a search of {audit.searched} found no violation.", *closest)
        yield Command(hardest.replay)
        if hardest.verdict is Verdict.INCONCLUSIVE:
            yield _say("That instance is undecided.", *hardest.notes)
