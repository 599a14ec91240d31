import re
from importlib import metadata

import pytest
import z3

from bandit_bounds.running import provenance

PLUMBING = {"cloudpickle", "filelock", "loky", "platformdirs", "psutil"}
PRESENTATION = {"click", "jinja2", "latex2mathml", "markupsafe", "matplotlib", "pylatexenc", "rich"}


def test_every_dependency_that_can_change_a_verdict_is_recorded():
    required = {re.match(r"[\w-]+", line)[0] for line in metadata.requires("bandit-bounds") if "extra" not in line}
    versions = provenance.environment()["versions"]
    assert required - PLUMBING - PRESENTATION == versions.keys() - {"python", "bandit-bounds"}
    assert versions["z3-solver"].startswith(z3.get_version_string())


@pytest.mark.parametrize("library", ["z3-solver", "llvmlite"])
def test_another_version_gives_another_hash(monkeypatch, library):
    before, version = provenance.fingerprint(), metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "0.0" if name == library else version(name))
    assert provenance.fingerprint() != before
