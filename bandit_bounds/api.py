"""The two public functions that both compute and report."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bandit_bounds.core.errors import InputError
from bandit_bounds.report.publish import page_in, publish
from bandit_bounds.report.terminal import plain_text
from bandit_bounds.report.verification import verification_blocks
from bandit_bounds.running.batch import Progress, run_cases
from bandit_bounds.running.catalogue import ClaimFiles, Selector, catalogue
from bandit_bounds.running.record import Run

if TYPE_CHECKING:
    from bandit_bounds.verifying.records import Verification


def assert_conforms(
    target: str | Callable[..., Any] | None, policy: str, /, *words: str, **options: Any
) -> "Verification":
    """`verify` as one line of a test. It fails with the findings, and also if the budget was too short to tell."""
    from bandit_bounds.verifying.verify import verify

    __tracebackhide__ = True
    record = verify(target, policy, *words, **options)
    if record.status != "conforms":
        raise AssertionError(plain_text(verification_blocks(record)))
    return record


def run(
    *patterns: Selector,
    profile: str = "ci",
    seed: int | None = None,
    jobs: int | None = None,
    out: str | Path = "reports",
    resume: bool = False,
    budget: str | float | None = None,
    scheduler: str | None = None,
    claims: ClaimFiles = (),
    progress: Progress | None = None,
) -> Run:
    """Run the cases of every claim, or of those that match an id or a glob, and write the reports into `out`.

    The seed is 1 by default, and a fresh one for the nightly profile. If a cluster is lost, the reports are written
    and then `InputError` is raised.
    """
    known = catalogue(claims, patterns)
    record, lost = run_cases(
        known,
        patterns,
        profile=profile,
        seed=seed,
        jobs=jobs,
        out=Path(out),
        resume=resume,
        budget=budget,
        scheduler=scheduler,
        progress=progress,
    )
    record = publish(record, Path(out), known)
    if lost:
        reached = f"{len(record.results)} of {len(record.results) + len(record.not_reached)} cases"
        raise InputError(f"{lost}. The report on {reached} is {page_in(Path(out))}; --resume goes on")
    return record
