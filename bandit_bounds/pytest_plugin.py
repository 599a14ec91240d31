"""Turns the catalogue's cases into pytest tests, and their results into the report that `run` writes.

    @pytest.mark.claims("tsallis.thm3")
    def test_theorem_3(claim_case):
        claim_case.assert_expected_verdict()

pytest loads this module wherever the package is installed. So it imports the rest only for a test that is marked,
and writes nothing unless such a test ran. What runs in every project uses nothing that an old pytest or pluggy lacks.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from bandit_bounds.claims.case import Case
    from bandit_bounds.claims.result import Result


class ClaimCase:
    """What the `claim_case` fixture gives."""

    def __init__(self, case: Case, seed: int) -> None:
        self._case, self._seed = case, seed
        self.result: Result | None = None

    def __repr__(self) -> str:
        return f"<{self._case.role} {self._case.id}>"

    def assert_expected_verdict(self) -> None:
        from bandit_bounds.report.results import failure
        from bandit_bounds.report.terminal import plain_text
        from bandit_bounds.running.tasks import Task

        self.result = Task(self._case, self._seed).carry_out()
        if not self.result.as_expected:
            pytest.fail(plain_text(failure(self.result)), pytrace=False)


_CASE = "bandit_bounds_case"
"""An attribute of the test, since pytest has no stash before version 7."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bandit-bounds")
    group.addoption("--bounds-profile", choices=("ci", "nightly"), default="ci", help="nightly adds the heavy cases")
    group.addoption("--bounds-seed", type=int, default=1, metavar="N", help="the seed of every case (default: 1)")
    group.addoption("--bounds-out", metavar="DIR", help="where the results go (default: reports under the rootdir)")
    group.addoption(
        "--bounds-claims", action="append", default=[], metavar="FILE", help="also test the claims of this Python file"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claims(*ids): run the test once for each case of these bandit-bounds claims")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Collector(config))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("claims")
    if marker and "claim_case" in metafunc.fixturenames:
        from bandit_bounds.core.errors import InputError
        from bandit_bounds.running.catalogue import catalogue

        try:
            cases = catalogue().cases(marker.args, metafunc.config.getoption("bounds_profile"))
        except InputError as error:
            raise pytest.Collector.CollectError(f"{metafunc.definition.name}: {error}") from None
        metafunc.parametrize("claim_case", cases, ids=_test_id, indirect=True)


def _test_id(case: Case) -> str:
    return f"{case.claim} {case.role} {case.name}"


class _ClaimFile(pytest.File):
    """A user's file of claims, with a test for each case."""

    def __init__(self, *, typed: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._typed = typed

    def collect(self) -> Iterator[pytest.Item]:
        from bandit_bounds.core.errors import InputError
        from bandit_bounds.running.catalogue import catalogue

        try:
            cases = catalogue(self._typed).cases([self._typed], self.config.getoption("bounds_profile"))
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        for case in cases:
            claim_case = ClaimCase(case, self.config.getoption("bounds_seed"))
            item = pytest.Function.from_parent(self, name=_test_id(case), callobj=claim_case.assert_expected_verdict)
            setattr(item, _CASE, claim_case)
            yield item


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    for typed in config.getoption("bounds_claims"):
        items += _ClaimFile.from_parent(session, path=Path(typed).resolve(), typed=typed).collect()


@pytest.fixture
def claim_case(request: pytest.FixtureRequest) -> ClaimCase:
    """One case of the claims that the test's `claims` marker names."""
    setattr(request.node, _CASE, case := ClaimCase(request.param, request.config.getoption("bounds_seed")))
    return case


@pytest.hookimpl(hookwrapper=True)  # pluggy has `wrapper` only from version 1.1.
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    outcome = yield
    if not (case := getattr(item, _CASE, None)) or outcome.excinfo:
        return
    report = outcome.get_result()
    report.is_bandit_bounds_case = True
    if report.when == "call" and case.result:
        from bandit_bounds.claims.result import to_json

        # xdist carries a report's extra attributes from its worker to the controller.
        report.bandit_bounds_result = to_json(case.result)


class _Collector:
    """Lives in the one process that sees every report, and writes the results once."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._records: list[tuple[dict[str, Any], float]] = []
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._is_folder_checked = False
        self._closing_lines: list[str] = []

    @property
    def _folder(self) -> Path:
        typed = self._config.getoption("bounds_out")
        return self._config.invocation_params.dir / typed if typed else self._config.rootpath / "reports"

    def _check_folder(self) -> None:
        from bandit_bounds.core.errors import InputError
        from bandit_bounds.running.history import require_room

        self._is_folder_checked = True
        try:
            require_room(self._folder)
        except InputError as error:
            raise pytest.UsageError(f"bandit-bounds: {error}; name another folder with --bounds-out") from None

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if self._config.getoption("bounds_out") and not self._config.getoption("collectonly"):
            self._check_folder()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # The default folder matters only to a project that has cases, which shows as the first is set up.
        if getattr(report, "is_bandit_bounds_case", False) and not self._is_folder_checked:
            self._check_folder()
        if record := getattr(report, "bandit_bounds_result", None):
            self._records.append((record, round(report.duration, 3)))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self._closing_lines:
            terminalreporter.write_line(f"bandit-bounds: {line}")

    # Last, so that the files of other plugins are there to be seen.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._records:
            return
        from bandit_bounds.core.errors import InputError

        try:
            notices = self._publish()
            self._closing_lines = [*notices, f"the report on {len(self._records)} cases is in {self._folder}"]
        except InputError as error:
            self._closing_lines = [str(error)]
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def _publish(self) -> Sequence[str]:
        from bandit_bounds.claims.result import Result
        from bandit_bounds.report.publish import publish
        from bandit_bounds.running.catalogue import catalogue
        from bandit_bounds.running.history import add_to_history
        from bandit_bounds.running.provenance import fingerprint
        from bandit_bounds.running.record import Run

        profile, seed = self._config.getoption("bounds_profile"), self._config.getoption("bounds_seed")
        timed = [(Result.from_json(record), seconds) for record, seconds in self._records]
        results = {result.id: result for result, _ in timed}
        known = catalogue(self._config.getoption("bounds_claims"))
        in_order = [results[case.id] for case in known.cases(profile=profile) if case.id in results]
        code = fingerprint(known.files)
        run = Run(
            profile=profile,
            seed=seed,
            started=self._started,
            code=code,
            claim_files=known.files,
            seconds={result.id: seconds for result, seconds in timed},
            results=in_order,
        )
        return publish(add_to_history(run, self._folder), self._folder).notices
