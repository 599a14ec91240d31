"""A result, an audit or a proof as a paragraph of LaTeX: the statement, the verdict, the evidence and the command."""

import math
from collections.abc import Iterable, Iterator

from bandit_bounds.auditing.audit import Audit
from bandit_bounds.auditing.prove import Proof
from bandit_bounds.claims.result import Heading, Result
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.verdict import Evidence, Verdict
from bandit_bounds.report import audit as audit_words
from bandit_bounds.report import proof as proof_words
from bandit_bounds.report import wording
from bandit_bounds.report.latex_text import code, formula, number, prose, text
from bandit_bounds.report.proof_latex import nested, typeset

HEAD = "% Needs \\usepackage{amsmath,amssymb}."
VERDICTS = {
    Verdict.HOLDS: "holds",
    Verdict.VIOLATED: "is violated",
    Verdict.VACUOUS: "is vacuous",
    Verdict.NOT_APPLICABLE: "does not apply",
    Verdict.NOT_CERTIFIED: "is not certified",
    Verdict.INCONCLUSIVE: "is undecided",
    Verdict.ERROR: "could not be tested",
}


def _set_off(latex: str) -> str:
    return f"\\begin{{quote}}\\raggedright {latex}\\end{{quote}}"


def _number(value: float | None) -> str:
    return "undefined" if value is None or math.isnan(value) else number(wording.number(value))


def _opening(verb: str, claim: str, heading: Heading | None, form: str) -> Iterator[str]:
    subject = prose(heading.source) if heading and heading.source else "the statement" if heading else code(claim)
    yield f"We {verb} {subject}" + (f" ({prose(form)})" if form else "") + (":" if heading else ".")
    if heading:
        yield _set_off(formula(heading.statement) + ".")


def _outcome(result: Result) -> Iterator[str]:
    settings = " ".join(f"{name}={value}" for name, value in result.settings.items())
    place = f"With {code(settings)}, the" if settings else "The"
    subject = "finite stand-in for the statement" if result.proxy else "statement"
    yield f"{place} {subject} \\textbf{{{VERDICTS[result.verdict]}}}."
    if measured := result.measured:
        where = f"At {code(wording.point(result.where))}, the" if result.where else "The"
        is_a_range = wording.number(measured.low) != wording.number(measured.high)
        within = f" (between {_number(measured.low)} and {_number(measured.high)})" * is_a_range
        yield f"{where} left side is {_number(measured.value)}{within}, and the right side is {_number(result.bound)}."
        yield f"The evidence is {prose(wording.evidence(result))}."
        if result.verdict is Verdict.HOLDS and result.evidence not in (Evidence.INTERVAL, Evidence.SAMPLED):
            yield "That covers only what was tested."
    yield from map(prose, [*result.notes, *[wording.PROXY_CAVEAT] * result.proxy])
    yield from (f"Done by hand: {prose(step)}" for step in result.hand_steps)


def _of_result(result: Result) -> Iterator[str]:
    form = "with our own right side" if result.reading and result.heading and result.heading.source else ""
    yield from _opening("tested", result.claim, result.heading, form or wording.form(result.variant, result.provenance))
    yield from _outcome(result)


def _of_audit(audit: Audit) -> Iterator[str]:
    form = "with our own right side" if audit.formula else wording.form(audit.variant, audit.provenance)
    yield from _opening("audited", audit.claim, audit.heading, form)
    yield f"It is \\textbf{{{audit.status}}}: {prose(audit_words.meaning(audit))}"
    if audit.witness and audit.hardest:
        yield from _outcome(audit.hardest)
        yield f"This replays the witness alone:{_set_off(code(audit.hardest.replay))}"
    for table in (audit.ledger, *audit.other_ledgers) if audit.ledger and not audit.witness else ():
        yield from map(prose, audit_words.ledger_sentences(table))
        yield f"At {code(wording.point(table.at))} its steps add up to {_number(table.total)},"
        yield f"against a bound of {_number(table.bound)}."
        yield from (f"It is conditional on this: {prose(condition)}" for condition in table.conditional_on)
        if table is audit.ledger and audit.status == "unsupported":
            yield from map(prose, audit_words.blame_sentences(audit.blame))
    yield from map(prose, [*audit_words.search_sentences(audit), *audit.notes])


def _of_proof(proof: Proof) -> Iterator[str]:
    def written(sentences: Iterable[str]) -> str:
        return "; ".join(typeset(sentence, proof.variables) for sentence in sentences)

    region = f", where {written(proof.region)}" if proof.region else ""
    yield f"We examined the inequality{_set_off(written([proof.reading]) + region + '.')}"
    at_best = " at the constant below" if proof.sharpest and proof.verdict is Verdict.HOLDS else ""
    yield f"It \\textbf{{{VERDICTS[proof.verdict]}}}{at_best}."
    facts: dict[str, list[str]] = {}
    for label, sentence in proof_words.facts(proof):
        facts.setdefault(label, []).append(sentence)
    for label, sentences in facts.items():
        if label == "note":
            yield from (typeset(sentence, proof.variables) for sentence in sentences)
        elif label not in ("where", "verdict", "proof"):
            yield f"{text(label.capitalize())}: {written(sentences)}."
    if proof.proof:
        yield from ("The machine checked these steps.", *nested(proof.proof, proof.variables))


def to_latex(record: Result | Audit | Proof) -> str:
    """What `check`, `replay`, `audit` or `prove` found, as a paragraph for a report. It needs amsmath and amssymb."""
    match record:
        case Result():
            sentences = _of_result(record)
        case Audit():
            sentences = _of_audit(record)
        case Proof():
            sentences = _of_proof(record)
        case _:
            raise InputError("a paragraph is made from what check, replay, audit or prove returns")
    context = map(prose, record.heading.context) if not isinstance(record, Proof) and record.heading else ()
    closing = f"To reproduce this with \\textsf{{bandit-bounds}}, run{_set_off(code(record.replay))}"
    return "\n".join([HEAD, r"\begin{sloppypar}", *sentences, *context, closing, r"\end{sloppypar}", ""])
