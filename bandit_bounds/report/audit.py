"""Puts an audit and a proof into words."""

import textwrap
from collections.abc import Iterator
from fractions import Fraction

from bandit_bounds.auditing.audit import Audit, AuditStatus, Table
from bandit_bounds.auditing.blame import Blame, Trying
from bandit_bounds.core.verdict import Evidence, Verdict
from bandit_bounds.report import wording
from bandit_bounds.report.terminal import print_facts, print_record, print_table
from bandit_bounds.report.wording import number
from bandit_bounds.running.witnesses import command_to_replay

MEANINGS = {
    AuditStatus.REFUTED: "an instance breaks this bound.",
    AuditStatus.SUPPORTED: "the proof's steps, if granted, are proved to add up to no more than this bound.",
    AuditStatus.SCANNED: "the proof's steps give this bound at every point scanned. That is a search, and no proof.",
    AuditStatus.UNSUPPORTED: "this bound is not shown false, and the proof does not give it.",
}


def _say(*sentences: str) -> None:
    print(textwrap.fill(" ".join(sentences), 112, break_long_words=False, break_on_hyphens=False), end="\n\n")


def _constant(value: float) -> str:
    fraction = Fraction(value).limit_denominator(16)
    return str(fraction) if abs(fraction - value) < 2e-4 else f"about {value:.3g}"


def ledger_sentences(table: Table) -> list[str]:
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
    return sentences


def _print_ledger(table: Table) -> None:
    _say(*ledger_sentences(table), *["--json gives the steps."] * bool(table.proof), f"At {wording.point(table.at)}:")
    rows = [
        (row.step, row.claim or "", row.evidence or "", number(row.value, 7), number(row.running_sum, 7))
        for row in table.steps
    ]
    print_table(
        ("step", "claim", "its check", "value", "sum"), [*rows, ("the bound", "", "", "", number(table.bound, 7))]
    )
    print()
    for condition in table.conditional_on:
        _say("Conditional on:", condition)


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


def blame_sentences(blame: Blame | None) -> list[str]:
    if blame is None or blame.needed is None:
        return ["No single step could close the gap, even if it cost nothing."]
    limit = "" if blame.needed_in_the_limit is None else f", and {_constant(blame.needed_in_the_limit)} in the limit"
    return [
        f"The step responsible is {blame.claim or 'a trivial one'}: {blame.constant} would have to be",
        f"{_constant(blame.needed)} over the range scanned{limit}.",
        *_sharpest(blame),
    ]


def _is_proved(audit: Audit) -> bool:
    hardest = audit.hardest
    return audit.status is AuditStatus.SUPPORTED and hardest is not None and hardest.evidence is Evidence.INTERVAL


def meaning(audit: Audit) -> str:
    if audit.ledger or audit.witness:
        return MEANINGS[audit.status]
    if _is_proved(audit):
        return "proved by exact algebra and ball arithmetic."
    return "not shown false; there is no ledger or proof here to give it."


def search_sentences(audit: Audit) -> list[str]:
    if not audit.hardest or audit.witness or _is_proved(audit):
        return []
    found = f"From below, a search of {audit.searched} found no violation."
    return [found, *[f"The hardest came to {wording.share(audit.hardest)}."] * (audit.hardest.tightness is not None)]


@print_record.register
def _print_audit(audit: Audit) -> None:
    whose = "your" if audit.provenance == "typed" else "the"
    origin = "" if whose == "your" else f" ({wording.form(audit.variant, audit.provenance)})"
    print(f"{audit.claim}, with {whose} bound{origin} read as: {audit.reading}\n")
    for note in audit.notes:
        _say("Note:", note)
    hardest = audit.hardest
    _say(f"{audit.status.upper()}: {meaning(audit)}")
    if audit.witness and audit.witness_file and hardest:
        print_facts(
            f"Witness: {hardest.case}", [line for line in wording.facts(hardest) if line[1] != wording.PROXY_CAVEAT]
        )
        print(f"{'saved':>12}  {command_to_replay(audit.witness_file, audit.witness)}\n")
    if audit.ledger:
        _print_ledger(audit.ledger)
        if audit.status is AuditStatus.UNSUPPORTED:
            _say(*blame_sentences(audit.blame))
    for table in audit.other_ledgers if not audit.witness else ():
        _print_ledger(table)
    for theorem, constant in audit.constants.items():
        _say(f"On {constant.constant}, fed back into {theorem} as printed:", *_sharpest(constant))
    if hardest and (searched := search_sentences(audit)):
        _say(*searched)
        print(f"    {hardest.replay}")
        if hardest.verdict is Verdict.INCONCLUSIVE:
            print()
            _say("That instance is undecided.", *hardest.notes)
