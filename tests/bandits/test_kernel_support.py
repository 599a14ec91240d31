import importlib.util
import sys

import numpy as np
import pytest

from bandit_bounds.bandits.kernels.compiling import cache_folder
from bandit_bounds.bandits.kernels.general.world import start_runs
from bandit_bounds.bandits.kernels.streams import bits_at


def test_the_stream_is_splitmix64():
    def sequential(state):
        while True:
            z = state = (state + 0x9E3779B97F4A7C15) % 2**64
            z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
            yield z ^ z >> 31

    for position, expected in zip(range(100), sequential(2**63 + 5), strict=False):
        assert bits_at(np.uint64(2**63 + 5), position) == expected


def test_editing_any_file_of_a_family_changes_its_cache_folder(tmp_path):
    (tmp_path / "entry.py").write_text("")
    (tmp_path / "inlined.py").write_text("half = 0.5")
    before = cache_folder(tmp_path)
    assert cache_folder(tmp_path) == before
    (tmp_path / "inlined.py").write_text("half = 0.6")
    assert cache_folder(tmp_path) != before


@pytest.fixture
def load_kernel(tmp_path, monkeypatch):
    """Each call defines a small kernel afresh, as a new process would."""
    monkeypatch.setenv("BANDIT_BOUNDS_CACHE", str(tmp_path / "cache"))
    source = tmp_path / "family/entry.py"
    source.parent.mkdir()
    source.write_text(
        "from bandit_bounds.bandits.kernels.compiling import kernel\n"
        "@kernel('int64(int64)')\n"
        "def triple(n): return 3 * n\n"
    )

    def load():
        spec = importlib.util.spec_from_file_location("entry", source)
        monkeypatch.setitem(sys.modules, "entry", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module.triple

    return load


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.nbi", lambda content: b""),
        ("*.nbc", lambda content: content[: len(content) // 2]),
        ("*.nbc", lambda content: content[:200] + bytes(400) + content[600:]),
        ("checksum", lambda content: b""),
    ],
    ids=["empty index", "truncated code", "a hole in the code", "empty checksum"],
)
def test_a_damaged_cache_is_compiled_again_once(load_kernel, tmp_path, pattern, damage):
    load_kernel()
    [path] = (tmp_path / "cache").rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    mended, loaded = load_kernel(), load_kernel()
    assert (mended(14), loaded(14)) == (42, 42)
    assert (len(mended.stats.cache_hits), len(loaded.stats.cache_hits)) == (0, 1)


def test_an_unusable_cache_folder_is_named_once_and_done_without(load_kernel, tmp_path, capsys):
    (tmp_path / "cache").write_text("a file")
    assert (load_kernel()(14), load_kernel()(5)) == (42, 15)
    assert capsys.readouterr().err.count(str(tmp_path / "cache")) == 1
    assert not list(tmp_path.rglob("*.nbi"))


def uniforms(key, n_runs, n_rounds):
    """The numbers that the kernels read, as [run, round]."""
    numbers = np.empty((n_runs, n_rounds))
    start_runs(np.uint64(key), 0, np.empty(n_runs, dtype=np.uint64), numbers)
    return numbers


def test_no_two_lanes_runs_rounds_or_keys_are_correlated():
    # Each correlation of n pairs is about N(0, 1/n). Of some 400,000, none should pass 6 and their variance is 1.
    u = np.concatenate([uniforms(key, 256, 512) for key in (1, 2)])
    assert len(np.unique(u)) == u.size
    for scores in (np.corrcoef(u), np.corrcoef(u.T), np.corrcoef((u - 0.5) ** 2)):
        z = scores[np.triu_indices(512, 1)] * np.sqrt(511)
        assert np.abs(z).max() < 6
        assert abs(z.var() - 1) < 0.02


def test_neighbouring_rounds_and_lanes_fill_the_square_evenly():
    cells = (uniforms(3, 512, 1024) * 32).astype(int)
    for pairs in (cells[:, ::2] * 32 + cells[:, 1::2], cells[::2] * 32 + cells[1::2]):
        counts = np.bincount(pairs.ravel(), minlength=1024)
        chi_squared = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
        assert abs(chi_squared - 1023) < 5 * np.sqrt(2 * 1023)
