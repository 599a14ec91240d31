"""What every claim of the catalogue owes its readers. checks/ then shows that each case gets its expected verdict."""

import re
from collections import Counter
from dataclasses import replace
from graphlib import TopologicalSorter

import pytest

from bandit_bounds.claims.trial import prepare
from bandit_bounds.evidence import hunting
from bandit_bounds.evidence.families import can_be_hunted
from bandit_bounds.evidence.methods import method_of
from bandit_bounds.running.catalogue import catalogue
from bandit_bounds.running.execute import execute
from bandit_bounds.running.lookup import statements

every_claim = pytest.mark.parametrize("claim", catalogue().claims.values(), ids=catalogue().claims)


def methods_with(claim, role, *verdicts):
    cases = [case for case in claim.cases if case.role == role and case.expected in verdicts and not case.nightly]
    return {method_of(claim, case.method).name for case in cases}


@every_claim
def test_it_is_cited_and_can_be_typeset(claim):
    assert claim.citation.strip()
    assert claim.id.startswith(catalogue().paper_of(claim).key + ".")
    for statement in statements(claim):
        assert statement.latex.count("{") == statement.latex.count("}")


@every_claim
def test_a_method_that_finds_it_to_hold_also_catches_a_control(claim):
    assert methods_with(claim, "check", "holds") & methods_with(claim, "control", "violated", "not-certified")


@every_claim
def test_its_cases_are_distinct_and_only_controls_plant_faults(claim):
    assert len({case.name for case in claim.cases}) == len(claim.cases)
    for case in claim.cases:
        planted = {"fault", "scale", "waive"} & set(prepare(claim, case, seed=1).instance.settings)
        assert bool(planted) == (case.role == "control"), case.name


@every_claim
def test_it_is_called_false_only_on_a_witness_against_the_sources_own_words(claim):
    witnessed = {case.variant for case in claim.cases if case.role == "erratum" and not case.nightly}
    for erratum in claim.errata:
        if erratum.flaw == "false":
            assert erratum.variant in witnessed
            assert claim.variant(erratum.variant)[1].provenance == "printed"
            assert catalogue().text_of(claim).access != "second-hand"


@every_claim
def test_the_correction_of_a_false_form_holds_on_its_witnesses(claim):
    """A witness that the correction does not cover, or does not survive, is about some other flaw."""
    accused = {erratum.variant for erratum in claim.errata if erratum.flaw == "false"}
    for case in claim.cases:
        if case.role == "erratum" and case.variant in accused and not case.nightly:
            assert execute(claim, replace(case, variant=None), seed=1).verdict == "holds", case.name


@every_claim
def test_a_corrected_form_is_never_labelled_as_printed(claim):
    for erratum in claim.errata:
        if erratum.corrected or erratum.flaw == "misprint":
            assert claim.variant(None)[1].provenance != "printed"
        if erratum.variant is None and erratum.flaw == "misprint":  # No variant has the typo, so each has mended it.
            assert "printed" not in {variant.provenance for variant in claim.variants.values()}


@every_claim
def test_only_a_misprint_is_listed_among_the_typos(claim):
    assert {erratum.flaw for erratum in claim.errata if erratum.consequence == "typo"} <= {"misprint"}


@every_claim
def test_each_witness_belongs_to_one_erratum(claim):
    for variant in {case.variant for case in claim.cases if case.role == "erratum"}:
        assert [erratum.variant for erratum in claim.errata].count(variant) == 1


@every_claim
def test_an_erratum_says_what_stands_and_who_found_it(claim):
    for erratum in claim.errata:
        assert erratum.stands.endswith(".")
        assert erratum.credit.endswith(".")


@every_claim
def test_a_printed_form_that_differs_has_its_erratum(claim):
    accused = {erratum.variant for erratum in claim.errata}
    forms = [claim.variants.get(name) for name in ("printed", "corrected")]
    if all(forms) and [form.provenance == "printed" for form in forms] == [True, False]:
        assert "printed" in accused


def test_proofs_use_only_claims_of_the_catalogue_and_form_no_cycle():
    uses = {claim.id: claim.uses for claim in catalogue().claims.values()}
    assert set(TopologicalSorter(uses).static_order()) == set(uses)


def test_the_suites_name_every_claim_once(pytestconfig):
    sources = "".join(suite.read_text("utf-8") for suite in (pytestconfig.rootpath / "checks").glob("test_*.py"))
    markers = [re.findall(r'"([^"]+)"', ids) for ids in re.findall(r"mark\.claims\(([^)]*)\)", sources)]
    named = Counter(claim.id for patterns in markers for claim in catalogue().select(patterns))
    assert named == Counter(list(catalogue().claims))


SEARCHES = {
    case.id: (claim, case)
    for claim in filter(can_be_hunted, catalogue().claims.values())
    for case in claim.cases
    if case.method == "search"
}


@pytest.mark.slow
@pytest.mark.parametrize(("claim", "case"), SEARCHES.values(), ids=SEARCHES)
def test_a_search_has_an_instance_whatever_its_seed(claim, case, monkeypatch):
    """With no random looks, it is left with the few instances that it tries on every seed."""
    monkeypatch.setattr(hunting, "EXPLORED", 0)
    monkeypatch.setattr(hunting, "STEPS", ())
    assert hunting.hunt(prepare(claim, case, seed=1))
