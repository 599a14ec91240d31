"""A witness of format 1 may name a misreading as its variant."""

import json

import bandit_bounds


def test_a_witness_with_a_misreading_and_a_fault_keeps_the_fault_and_says_so(tmp_path):
    settings = {"K": "2", "T": "3", "fault": "wide-posterior"}
    witness = {"format": 1, "kind": "witness", "claim": "bayes-ts.conditioning", "variant": "printed"}
    (tmp_path / "w.json").write_text(json.dumps(witness | {"settings": settings, "files": {}, "seed": 1}))
    result = bandit_bounds.replay(tmp_path / "w.json", jobs=1)
    assert (result.verdict, result.settings["fault"]) == ("violated", "wide-posterior")
    assert any("misreading printed is left out" in note for note in result.notes)
