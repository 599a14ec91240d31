"""Lays out a proof."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bandit_bounds.report import wording
from bandit_bounds.report.blocks import Block, Facts, Heading, Span

if TYPE_CHECKING:
    from bandit_bounds.auditing.prove import Proof

LONGEST_FRACTION = 120


def _place(value: float, exact: str) -> str:
    if len(exact) > LONGEST_FRACTION and math.isfinite(value) and value:
        return f"{value!r} (rounded; --json has it exactly)"
    return f"{value!r} (exactly {exact})" if math.isfinite(value) and "/" in exact else exact


def _facts(proof: "Proof") -> Iterator[tuple[str, str]]:
    yield from (("where", region) for region in proof.region)
    at_best = " at the constant below" if proof.sharpest and proof.verdict == "holds" else ""
    yield "verdict", Span(proof.verdict + at_best, "strong")
    if best := proof.sharpest:
        yield "sharpest", f"between {best.low:.12g} and {best.high:.12g}"
    if proof.evidence:
        parts = f", over {wording.counted(proof.boxes, 'part')} of the box" if proof.boxes else " and exact algebra"
        yield "evidence", f"interval arithmetic{parts}"
    yield from (("proof", step) for step in proof.proof)
    if proof.exact_witness is not None and proof.witness is not None:
        for name, text in proof.exact_witness.items():
            yield "witness", f"{name} = {_place(proof.witness[name], text)}"
    if proof.sides:
        yield "sides", " against ".join(repr(side).removesuffix(".0") for side in proof.sides)
    if proof.left_to_prove:
        yield "to prove", proof.left_to_prove
    for box in filter(None, proof.undecided):
        yield "undecided", ", ".join(f"{name} in [{low:.9g}, {high:.9g}]" for name, (low, high) in box.items())
    if proof.undecided:
        extent = "If it holds there, it holds on the rest of the box." if proof.narrowed else "That is the whole box."
        yield "note", extent
    yield from (("note", note) for note in proof.notes)


def proof_blocks(proof: "Proof") -> list[Block]:
    return [Heading(proof.reading), Facts(list(_facts(proof)))]
