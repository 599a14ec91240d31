"""The errata page, in Markdown."""

import re
from collections import Counter

from bandit_bounds.claims.source import Flaw
from bandit_bounds.report import wording
from bandit_bounds.running.errata import Errata, SettledErratum

INTRODUCTION = """\
# Errata

Each entry says what still stands, what is printed and where, and who first reported it as far as we know.
A form is called **false** only where we have read the source's own words, and a witness breaks their most charitable
reading. A witness under any other entry shows what goes wrong if the print is taken to the letter.
Conventions that a source leaves unsaid are not errata: `bandit-bounds show ID` has them as notes.

`bandit-bounds errata --out reports/errata.md` writes this page, and runs every witness afresh.
"""
MISREADINGS = """\
## Readings that are not errata

Each of these readings can be refuted, but its source does not make it. They serve as controls.
"""


def standing(erratum: SettledErratum) -> str:
    if erratum.flaw is Flaw.FALSE and not erratum.shown_false:
        return "not shown false in this run"
    return wording.FLAWS[erratum.flaw]


def sections(record: Errata) -> dict[str, list[SettledErratum]]:
    """The errata under their headings, in order."""
    headed: dict[str, list[SettledErratum]] = {}
    for erratum in record.errata:
        headed.setdefault(erratum.group or wording.CONSEQUENCES[erratum.consequence], []).append(erratum)
    return headed


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_<>|\[\]$&~]", r"\\\g<0>", " ".join(text.split()))


def _titled_sections(record: Errata) -> dict[str, dict[str, SettledErratum]]:
    """A claim's later errata are numbered, so that each title has an anchor of its own."""
    titled: dict[str, dict[str, SettledErratum]] = {}
    seen: Counter[str] = Counter()
    for heading, errata in sections(record).items():
        for erratum in errata:
            seen[erratum.claim] += 1
            number = f" ({seen[erratum.claim]})" if seen[erratum.claim] > 1 else ""
            titled.setdefault(heading, {})[erratum.claim + number] = erratum
    return titled


def _link(title: str) -> str:
    anchor = re.sub(r"[.()]", "", title).replace(" ", "-").lower()
    return f"[{title}](#{anchor})"


def _entry(title: str, erratum: SettledErratum) -> list[str]:
    lines = [f"### {title}", "", f"{escaped(erratum.source)}: {standing(erratum)}.", ""]
    lines += [f"**{escaped(erratum.stands)}**", "", escaped(erratum.explanation), ""]
    sides = (
        ("printed", erratum.printed, erratum.printed_provenance),
        ("corrected", erratum.corrected, erratum.corrected_provenance),
    )
    forms = [
        f"{label:<11}{form.text}" + (f"    [{wording.PROVENANCES[origin]}]" if origin not in (None, "printed") else "")
        for label, form, origin in sides
        if form
    ]
    if forms:
        lines += ["```text", *forms, "```", ""]
    for witness in erratum.witnesses:
        place = f" at {escaped(wording.point(witness.where))}" if witness.where else ""
        lines += [
            f"- Witness{place}: the left side is {wording.estimate(witness.measured)}, against a bound of "
            f"{wording.number(witness.bound)} ({wording.verdict(witness)}, {witness.evidence}).",
            f"  `{witness.replay}`",
        ]
    return [*lines, *[""] * bool(erratum.witnesses), escaped(f"{erratum.credit} {erratum.sourcing}"), ""]


def errata_markdown(record: Errata) -> str:
    titled = _titled_sections(record)
    lines = [INTRODUCTION, "| heading | claims |", "|---|---|"]
    lines += [f"| {escaped(heading)} | {', '.join(map(_link, errata))} |" for heading, errata in titled.items()]
    lines.append("")
    for heading, errata in titled.items():
        lines += [f"## {escaped(heading)}", ""]
        for title, erratum in errata.items():
            lines += _entry(title, erratum)
    if record.misreadings:
        lines.append(MISREADINGS)
        lines += [
            f"- `{reading.claim} fault={reading.fault}` ({escaped(reading.source)}). {escaped(reading.explanation)}"
            for reading in record.misreadings
        ]
        lines.append("")
    return "\n".join(lines)
