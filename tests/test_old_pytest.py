"""pytest loads our plugin in every project of an environment, whatever the versions of pytest and pluggy there."""

import subprocess
import sys

AS_IF_OLD = """
import sys, pytest

def hookimpl(function=None, hookwrapper=False, optionalhook=False, tryfirst=False, trylast=False, new=pytest.hookimpl):
    return new(function, hookwrapper, optionalhook, tryfirst, trylast)

with pytest.MonkeyPatch.context() as patch:
    patch.setattr(pytest, "hookimpl", hookimpl)
    patch.delattr(pytest, "StashKey")
    from bandit_bounds import pytest_plugin
sys.exit(pytest.main(["-W", "error"], plugins=[pytest_plugin]))
"""


def test_the_plugin_needs_nothing_that_pytest_6_or_pluggy_1_0_lacks(tmp_path, monkeypatch):
    (tmp_path / "test_other.py").write_text("def test_other(): assert 1 + 1 == 2")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    process = subprocess.run([sys.executable, "-c", AS_IF_OLD], cwd=tmp_path, capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")
    assert "1 passed" in process.stdout
