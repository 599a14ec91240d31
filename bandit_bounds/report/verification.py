"""Lays out a verification."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bandit_bounds.report import wording
from bandit_bounds.report.blocks import Block, Facts, Heading, Items

if TYPE_CHECKING:
    from bandit_bounds.verifying.records import Finding, Verification

MOST_MOVES_SHOWN = 40


def _chances(probabilities: Sequence[float]) -> str:
    return "(" + ", ".join(f"{probability:.5f}" if probability else "0" for probability in probabilities) + ")"


def _finding(finding: "Finding") -> Iterator[tuple[str, str]]:
    place = [finding.instance, "" if " --log " in finding.replay else f"seed {finding.seed}"]
    place += [] if finding.run is None else [f"run {finding.run}"]
    place += [] if finding.round is None else [f"round {finding.round}" if finding.round else "the constructor"]
    if any(place):
        yield "where", ", ".join(filter(None, place))
    if finding.history or (finding.paper and finding.round == 1):
        moves = [f"arm {move.arm} paid {move.reward:.4g}" for move in finding.history]
        yield (
            "history",
            ("…; " if len(moves) > MOST_MOVES_SHOWN else "") + ("; ".join(moves[-MOST_MOVES_SHOWN:]) or "none"),
        )
    rows = {"indices": finding.indices, "the paper": finding.paper, "the target": finding.target}
    yield from ((label, _chances(values)) for label, values in rows.items() if values)
    if finding.likely_cause:
        yield "likely cause", finding.likely_cause
    if finding.fitted and finding.declare:
        yield from (("it fits", finding.fitted), ("declare it", finding.declare))
    yield "replay", finding.replay


def verification_blocks(record: "Verification") -> Iterator[Block]:
    answers = {True: "yes", False: "NO", None: "not settled"}
    yield Heading(f"{record.target} as {record.policy}: {record.status.upper()}")
    yield Heading(f"Is it the paper's algorithm?  {answers[record.is_the_algorithm]}")
    compared = (
        f"Its {record.compared_by} were compared in {record.rounds_compared:,} rounds, of {record.rounds_played:,} "
        f"played and {record.rounds_planned:,} planned. False alarms: at most {record.false_alarm_rate:.2g}."
    )
    yield Items([compared, *record.notes])
    if record.could_have_missed:
        yield Items(["It could have missed:", *(f"  - {fault}" for fault in record.could_have_missed)])
    yield Heading(f"Does it keep the bound?  {answers[record.keeps_the_bound] if record.results else 'not tested'}")
    lines = []
    for result in record.results:
        instance = " ".join(f"{name}={text}" for name, text in result.settings.items())
        figures = (
            f"{result.measured.value:.4g} against {result.bound:.4g}, {wording.counted(result.runs or 0, 'run')}. "
            if result.measured
            else ""
        )
        lines.append(f"{result.verdict:<13} {instance}: {figures}{' '.join(result.notes[-1:])}".rstrip())
    yield Items(lines)
    for finding in record.findings:
        yield from (Heading(f"Finding ({finding.kind}): {finding.summary}"), Facts(list(_finding(finding))))
