"""`prove`: any lemma, on any region."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from bandit_bounds.claims.claim import Claim
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.shell import command_line
from bandit_bounds.core.shown import Shown
from bandit_bounds.core.verdict import Estimate, Evidence, Verdict
from bandit_bounds.evidence.prover.steps import under
from bandit_bounds.formula.clauses import variable_name
from bandit_bounds.formula.expression import Expression, as_expression, node, symbols_in, walk
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import elements_in
from bandit_bounds.formula.text import Text, joined
from bandit_bounds.reading.statements import read_claim

if TYPE_CHECKING:
    from bandit_bounds.evidence.prover.outcome import Decision


@dataclass(frozen=True)
class Nearest:
    point: Mapping[str, Any]
    sides: Sequence[float]


@dataclass(frozen=True)
class Proof(Shown):
    verdict: Verdict
    evidence: Evidence | None
    reading: str
    region: Sequence[str]
    boxes: int
    witness: Mapping[str, Any] | None = None
    """A number for each variable, and a list for each sequence or vector."""
    exact_witness: Mapping[str, Any] | None = None
    """The same point as fractions, where the inequality was certified to fail."""
    sides: Sequence[float] = ()
    undecided: Sequence[Mapping[str, Sequence[float]]] = field(default_factory=tuple)
    """Boxes that together cover all that was neither proved nor refuted."""
    narrowed: bool = False
    """The undecided boxes are less than the whole, and the rest holds if they do."""
    notes: Sequence[str] = ()
    proof: Sequence[str] = ()
    """The steps that the machine checked. A step's own steps are indented under it."""
    hand_steps: Sequence[str] = ()
    """The steps that it did not check. A typed inequality has none."""
    conventions: Sequence[str] = ()
    left_to_prove: str | None = None
    undefined_at: Mapping[str, Any] | None = None
    """A point of the region at which a side is certainly undefined."""
    sharpest: Estimate | None = None
    """Brackets the best constant. `value` is the proved end, and an end that was not established is infinite."""
    closest: Nearest | None = None
    """Where an undecided statement came nearest to failing."""
    corner: str | None = None
    """Such as "T = 1", if it was found to fail only there."""
    law: Sequence[str] = ()
    """The law or the strategy at the witness or the closest point, where the statement covers a class."""
    typed: str = ""
    typed_where: Sequence[str] = ()
    """The statement and its conditions as they were given."""
    links: Sequence["Proof"] = ()
    """Of a chain, each with a verdict of its own."""
    replay: str = ""


def _double(exact: Any) -> float:
    return float(exact) if abs(exact) <= int(sys.float_info.max) else math.inf if exact > 0 else -math.inf


def _outward(exact: Fraction, direction: int) -> float:
    nearest = float(exact)
    return nearest if (Fraction(nearest) - exact) * direction >= 0 else math.nextafter(nearest, direction * math.inf)


def _covering(boxes: Sequence[Mapping[str, Any]], most: int = 8) -> list[dict[str, list[float]]]:
    """Merge boxes that touch along the first variable, and then the nearest, until few are left."""
    merged: list[dict[str, list[float]]] = []
    ranges = [{name: [_double(low), _double(high)] for name, (low, high) in box.items()} for box in boxes]
    ranges.sort(key=lambda box: list(box.values()))
    for box in ranges:
        is_apart = not merged or any(low > merged[-1][name][1] for name, (low, _) in list(box.items())[:1])
        if is_apart and len(merged) < most:
            merged.append(box)
        for name, (low, high) in box.items():
            merged[-1][name] = [min(low, merged[-1][name][0]), max(high, merged[-1][name][1])]
    return merged


def _each(write: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _each(write, entry) for name, entry in value.items()}
    return [_each(write, entry) for entry in value] if isinstance(value, tuple | list) else write(value)


def _in_full(point: Mapping[str, Any]) -> dict[str, Any]:
    from bandit_bounds.evidence.prover.points import exactly

    return _each(lambda x: str(exactly(x)), point)


def _sides(relation: Expression, point: Mapping[str, Any]) -> list[float]:
    from bandit_bounds.evidence.prover.formulas import bare
    from bandit_bounds.evidence.prover.points import sides_at

    if any(isinstance(value, tuple) for value in point.values()) or list(elements_in(relation)):
        return []
    try:
        return list(map(_double, sides_at(bare(relation), point)))
    except ArithmeticError:  # Too large or too long to write out.
        return []


def _witness(statement: Expression, point: Mapping[str, Any], sides: Sequence[float] = ()) -> dict[str, Any]:
    """It also has the value of each number that the statement uses and --where defines."""
    named = (part for part in walk(statement) if part.operator == "named" and "symbol" in part.right.operands[1:])
    defined = {part.right.name: x for part in named for x in _sides(part.left <= 0, point)[:1]}
    return {
        "witness": _each(_double, point) | defined,
        "exact_witness": _in_full(point),
        "sides": list(sides) or _sides(statement, point),
    }


def _emptiness(region: Region) -> list[str]:
    """Anything holds on an empty region, so a counterexample to 1 ≤ 0 is asked for: it is a point of the region."""
    from bandit_bounds.evidence.capped import decide_capped

    if not region.conditions and not any(law.conditions for law in region.laws.values()):
        return []
    decision = decide_capped(node("≤", 1, 0), region)
    if decision.is_proved:
        raise InputError(f"the region is empty: no point has {region}")
    return ["No point of the region was found, so it may be empty."] * (decision.counterexample is None)


def _record(claim: Claim, region: Region, decision: "Decision") -> Proof:
    from bandit_bounds.evidence.capped import Stopped

    notes, reading = list(claim.notes), Text(claim.statement)
    record = Proof(Verdict.INCONCLUSIVE, None, reading, region.lines, decision.boxes, sides=list(decision.sides))
    record = replace(record, law=decision.law)
    evidence = Evidence.FINITE_SAMPLE if decision.sampled else Evidence.INTERVAL
    notes += filter(None, [*decision.remarks, decision.sampled])
    late = {name: starts for name, starts in decision.first_indices.items() if set(starts) - {1}}
    notes += [f"The entries of {name} are counted from {' and '.join(map(str, at))}." for name, at in late.items()]
    if (point := decision.undefined_at) is not None:
        place = ", ".join(f"{name} = {x}".replace("'", "") for name, x in _in_full(point).items())
        notes.append(f"A side is undefined{f' at {place}' if place else ''}.")
        record = replace(record, undefined_at=_each(_double, point))
    if decision.counterexample is not None:
        record = replace(
            record, corner=decision.corner, **_witness(claim.statement, decision.counterexample, decision.sides)
        )
        return replace(record, verdict=Verdict.VIOLATED, evidence=evidence, notes=notes)
    if decision.is_proved and point is None:
        notes += [*_emptiness(region), *(f"By convention, {convention}." for convention in decision.conventions)]
        record = replace(record, proof=decision.steps, conventions=decision.conventions, notes=notes)
        return replace(record, verdict=Verdict.HOLDS, evidence=evidence)
    if isinstance(decision, Stopped):
        notes.append(decision.note)
    elif decision.closest:
        record = replace(record, closest=Nearest(_each(_double, decision.closest.point), list(decision.closest.sides)))
    elif point is None:
        notes += _emptiness(region)
    notes += filter(None, [decision.searched])
    whole = _covering([{name: (domain.low, domain.high) for name, domain in region.domains.items()}])
    whole = [] if region.arrays else whole
    undecided = _covering(decision.undecided) or whole
    left = (decision.left_to_prove or reading) if point is None else None
    return replace(record, undecided=undecided, narrowed=undecided != whole, notes=notes, left_to_prove=left)


def _decided(claim: Claim) -> Proof:
    from bandit_bounds.evidence.capped import decide_capped

    if not claim.links:
        return _record(claim, claim.region, decide_capped(claim.statement, claim.region))
    links = [_decided(replace(claim, statement=link, links=(), notes=())) for link in claim.links]
    verdicts = {link.verdict for link in links}
    verdict = next(worst for worst in (Verdict.VIOLATED, Verdict.INCONCLUSIVE, Verdict.HOLDS) if worst in verdicts)
    deciding = next(link for link in links if link.verdict is verdict)
    steps = [step for link in links for step in under(Text(link.reading, ":"), link.proof)]
    return replace(
        deciding,
        reading=joined("; ", [link.reading for link in links]),
        proof=steps if verdict is Verdict.HOLDS else (),
        notes=claim.notes,
        links=links,
    )


def _sharpest(claim: Claim, name: str) -> Proof:
    from bandit_bounds.auditing.sharpest import BisectedConstant, Constant, bracket
    from bandit_bounds.evidence.prover.decision import is_about_sequences
    from bandit_bounds.evidence.prover.outcome import Decision

    region = claim.region
    if claim.links or claim.statement.operator == "=":
        raise InputError("--sharpest takes one inequality, and no chain or identity")
    if name not in symbols_in(claim.statement):
        raise InputError(f"--sharpest {name}: the inequality has no {name}")
    fixed = [*region.conditions, *(part for law in region.laws.values() for part in (*law.parameters, *law.conditions))]
    fixed += [part for own in region.recurrences.values() for part in (*own.initial, own.rule)]
    if region.domains[name].whole or any(name in symbols_in(part) for part in fixed):
        raise InputError(f"--sharpest {name}: --where may only give {name} a range of real numbers, with rational ends")
    others = region.without(name)
    kind = BisectedConstant if is_about_sequences(claim.statement, region) else Constant
    found = bracket(kind(claim.statement, others, name, region.domains[name]))
    record = _record(
        replace(claim, notes=[*claim.notes, *found.notes]),
        others,
        found.decision if found.decision.counterexample is None else Decision(),
    )
    record = replace(record, undecided=(), narrowed=False)
    if (refuted := found.refuted) is None:
        return replace(record, left_to_prove=None)
    ends = [_outward(refuted.value, -refuted.direction), refuted.direction * math.inf]
    sides = refuted.found.sides if kind is BisectedConstant else ()
    fails = f"fails at {name} = {to_text(as_expression(refuted.value))}"
    if found.proved is None:
        note = f"It {fails}. No {'larger' if refuted.direction > 0 else 'smaller'} value of {name} was proved."
    else:
        ends[1] = _outward(found.proved, refuted.direction)
        note = f"It is proved at {name} = {to_text(as_expression(found.proved))}, and {fails}."
    return replace(
        record,
        sharpest=Estimate(math.nan if found.proved is None else float(found.proved), 0.0, min(ends), max(ends)),
        notes=[note, *filter(None, [refuted.found.sampled]), *record.notes],
        law=refuted.found.law,
        closest=None,
        **_witness(claim.statement, {name: refuted.value, **refuted.point}, sides),
    )


def prove(inequality: str, where: str | Iterable[str] = (), *, sharpest: str | None = None) -> Proof:
    """Prove an inequality on a region, refute it, or say what is left. `sharpest` names a constant to bracket.

    >>> prove("log(1 + x) <= x", "x > -1").verdict.value
    'holds'
    """
    where = [where] if isinstance(where, str) else list(where)
    words = ["bandit-bounds", "prove", inequality, *(word for clause in where for word in ("--where", clause))]
    if sharpest is None:
        record = _decided(read_claim(inequality, where))
        return replace(record, typed=inequality, typed_where=where, replay=command_line(words))
    name = variable_name(sharpest)
    record = _sharpest(read_claim(inequality, where, constants=[name]), name)
    return replace(record, replay=command_line([*words, "--sharpest", sharpest]))
