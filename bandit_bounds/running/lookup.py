"""`list`, `show` and `bound`: what the catalogue says, with nothing run."""

import math
import numbers
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim, Hypothesis
from bandit_bounds.claims.trial import prepare
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.settings import gather_settings
from bandit_bounds.core.shown import Shown
from bandit_bounds.evidence.methods import methods_of
from bandit_bounds.formula.expression import symbols_in
from bandit_bounds.running.catalogue import Catalogue, ClaimFiles, Selector, catalogue, find_claim


@dataclass(frozen=True)
class ClaimSummary:
    id: str
    title: str
    variants: list[str]
    source: str


@dataclass(frozen=True)
class Listing(Shown):
    claims: list[ClaimSummary]


@dataclass(frozen=True)
class Statement:
    variant: str
    text: str
    latex: str
    provenance: str
    note: str


@dataclass(frozen=True)
class ClaimDescription(ClaimSummary, Shown):
    reference: str
    sourcing: str
    access: str
    statements: list[Statement]
    hypotheses: list[Mapping[str, Any]]
    parameters: Mapping[str, str]
    uses: list[str]
    used_by: list[str]
    methods: list[Mapping[str, Any]]
    faults: Mapping[str, str]
    cases: list[Mapping[str, Any]]
    errata: list[Mapping[str, str]]
    notes: list[str]


@dataclass(frozen=True)
class BoundValue(Shown):
    claim: str
    variant: str
    reading: str
    value: float
    at: Mapping[str, Any]
    """Every value that went in, defaults included."""
    notes: list[str]


def _summary(known: Catalogue, claim: Claim) -> ClaimSummary:
    return ClaimSummary(claim.id, claim.title, claim.variant_names, known.source_of(claim))


def statements(claim: Claim) -> list[Statement]:
    return [
        Statement(name, **vars(claim.notation(name)), provenance=str(variant.provenance), note=variant.note)
        for name, variant in claim.variants.items()
    ]


def _assuming(claim: Claim, hypothesis: Hypothesis) -> list[str]:
    """The variants that assume it, where not all do."""
    names = [name for name in claim.variant_names if hypothesis in claim.hypotheses_of(claim.variant(name)[1])]
    return names if len(names) < len(claim.variant_names) else []


def list_claims(*patterns: Selector, claims: ClaimFiles = ()) -> Listing:
    """Every claim, or those that match an id or a glob."""
    known = catalogue(claims, patterns)
    return Listing([_summary(known, claim) for claim in known.select(patterns)])


def show(claim_id: str | Claim, *, claims: ClaimFiles = ()) -> ClaimDescription:
    """Everything that the catalogue holds on one claim."""
    known, claim = find_claim(claim_id, claims)
    paper = known.paper_of(claim)
    return ClaimDescription(
        **vars(_summary(known, claim)),
        reference=paper.reference,
        sourcing=str(known.text_of(claim)),
        access=known.text_of(claim).access.value,
        statements=statements(claim),
        hypotheses=[{"name": h.name, "text": h.text, "variants": _assuming(claim, h)} for h in claim.all_hypotheses],
        parameters={
            name: variable.meaning for name, variable in claim.variables.items() if variable.domain is not None
        },
        uses=list(claim.uses),
        used_by=[other.id for other in known.claims.values() if claim.id in other.uses],
        methods=[{"name": m.name, "description": m.description, "proxy": claim.proxy} for m in methods_of(claim)],
        faults={name: fault.description for name, fault in claim.faults.items()},
        cases=[
            {"case": case.name, "role": case.role, "expected": case.expected, "nightly": case.nightly}
            for case in claim.cases
        ],
        errata=[
            {name: getattr(erratum, name) for name in ("flaw", "consequence", "stands", "explanation", "credit")}
            for erratum in claim.errata
        ],
        notes=list(claim.notes),
    )


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | tuple) else float(value) if isinstance(value, numbers.Real) else str(value)


def bound(
    claim_id: str | Claim,
    /,
    *words: str,
    variant: str | None = None,
    bound: str | None = None,
    claims: ClaimFiles = (),
    **values: Any,
) -> BoundValue:
    """Evaluate a claim's right side, or the formula `bound` in its symbols.

    >>> bound("tsallis.thm1.iw-adversarial", K=4, T=100).value
    81.0
    """
    _, claim = find_claim(claim_id, claims)
    trial = prepare(claim, Case(gather_settings(words, values), variant, formula=bound), seed=0)
    instance, reading = trial.instance, trial.reading
    if "scale" in instance:
        reading = f"{instance.settings['scale']} · ({reading})"
    for name in instance.settings.keys() & {"gaps", "losses", "rewards"}:
        if instance.get("K", len(instance[name])) != len(instance[name]):
            raise InputError(f"K={instance['K']}, but {name}= has {len(instance[name])} arms")
    try:
        value = trial.bound()
    except (ArithmeticError, TypeError):
        value = math.nan
    if not value > -math.inf:
        raise InputError(f"{reading} is undefined at these values")
    notes = []
    # A hypothesis may speak of more than the bound does, and then it cannot be tested.
    with suppress(InputError):
        if hypothesis := trial.unmet_hypothesis():
            notes.append(f"The claim does not apply here. It assumes: {hypothesis.text}.")
    scope = instance.scope(way="alone")
    at = {
        name: _plain(scope(variable))
        for name, variable in instance.variables.items()
        if name in symbols_in(trial.right)
    }
    return BoundValue(claim.id, trial.variant_name, reading, value, at, notes)
