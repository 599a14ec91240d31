import sys

import pytest

from bandit_bounds.claims.case import Case, check
from bandit_bounds.running.execute import replay_command


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        (r"C:\data\new.csv", r"C:\data\new.csv"),
        (r"\\server\share\t.csv", r"\\server\share\t.csv"),
        (r'"\\server\my data\t.csv"', r"\\server\my data\t.csv"),
        (r"'C:\my data\t.csv'", r"C:\my data\t.csv"),
        (r"my\ data/Bob\'s.csv", "my data/Bob's.csv"),
        (r'''"C:\Bob's\Ann's.csv"''', r"C:\Bob's\Ann's.csv"),
    ],
)
def test_a_path_keeps_its_backslashes(typed, path):
    assert check(f"table={typed} T=5").settings == {"table": path, "T": "5"}


@pytest.mark.parametrize(
    ("platform", "words"),
    [
        ("win32", r'"table=C:\my data\t.csv" "--bound=T^(2/3)" --claims C:\own.py'),
        ("linux", r"'table=C:\my data\t.csv' '--bound=T^(2/3)' --claims 'C:\own.py'"),
    ],
)
def test_a_replay_is_quoted_for_the_platforms_shell(monkeypatch, platform, words):
    case = Case({"table": r"C:\my data\t.csv"}, formula="T^(2/3)", file=r"C:\own.py", claim="own.c")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        command = replay_command(case, 1)
    assert command == f"bandit-bounds check own.c {words} --seed 1"
