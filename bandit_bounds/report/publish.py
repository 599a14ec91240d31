"""Writes a run's reports into its folder, and never over a file that is someone else's."""

import re
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from bandit_bounds.claims.result import to_json
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import write_atomically, write_json
from bandit_bounds.report.errata import errata_latex
from bandit_bounds.report.junit import junit_xml
from bandit_bounds.report.page import page_html
from bandit_bounds.report.runs import summary_markdown
from bandit_bounds.running.catalogue import Catalogue, catalogue
from bandit_bounds.running.errata import Errata, settle_errata
from bandit_bounds.running.history import FOLDER
from bandit_bounds.running.record import RESULTS_FILE, Run, read_run

PAGE = "index.html"

# How each report begins, in every release. The folder may be the user's own, with files of the same names.
_OPENINGS = {
    "junit.xml": rb'<\?xml [^>]*>\s+<testsuites>\s+<testsuite name="bandit-bounds ',
    "summary.md": rb"## bandit-bounds: ",
    "errata.tex": rb"% Needs \\usepackage\{amsmath,amssymb,longtable\}\.\s+\\begin\{longtable\}",
    PAGE: rb"(?s)\s*<!doctype html>.*<title>bandit-bounds: ",
}
_OPENING_BYTES = 2048


def _places(out: Path, name: str) -> tuple[Path, Path]:
    return out / name, out / f"bandit-bounds-{name}"


def _is_free(path: Path, name: str) -> bool:
    """Whether there is nothing at `path`, or only our own report of this name."""
    if path.is_symlink() or not path.is_file():
        return not path.is_symlink() and not path.exists()
    try:
        with path.open("rb") as file:
            return bool(re.match(_OPENINGS[name], file.read(_OPENING_BYTES)))
    except OSError:
        return False


def _free_places(out: Path, name: str) -> list[Path]:
    return [path for path in _places(out, name) if _is_free(path, name)]


def page_in(out: Path) -> Path:
    """Where the page of a folder of reports is, or the folder if it has no place for one."""
    return next(iter(_free_places(out, PAGE)), out)


def _why_not_to_replace(path: Path) -> str | None:
    if path.is_symlink() or path.is_dir():
        return f"{path} was not written by bandit-bounds"
    try:
        if path.exists():
            read_run(path)
    except InputError as error:
        return str(error)
    return None


def _write(run: Run, out: Path, known: Catalogue, errata: Errata) -> Run:
    notices = list(run.notices)
    if reason := _why_not_to_replace(out / RESULTS_FILE):
        notices.append(f"{reason}. It was left as it is; this run is in {out / FOLDER / run.id}.json.")
    places = {name: _free_places(out, name) for name in _OPENINGS}
    for name, free in places.items():
        if out / name not in free:
            instead = f"this run's is {free[0]}" if free else "this run has none"
            notices.append(f"{out / name} was not written by bandit-bounds. It was left as it is; {instead}.")
    run = replace(run, notices=notices)
    if not reason:
        write_json(out / RESULTS_FILE, to_json(run), indent=None)
    reports = {
        "junit.xml": lambda: junit_xml(run),
        "summary.md": lambda: summary_markdown(run, known),
        "errata.tex": lambda: errata_latex(errata),
        PAGE: lambda: page_html(run, known, errata),
    }
    for name, free in places.items():
        if free:
            write_atomically(free[0], reports[name]())
        for outdated in free[1:]:
            outdated.unlink(missing_ok=True)
    return run


def publish(run: Run, out: Path, known: Catalogue | None = None) -> Run:
    """Return the run, with a notice for each file that had to be left alone."""
    known = known or catalogue(run.claim_files)
    tested = {result.claim for result in run.results}
    errata = settle_errata([claim for claim in known.claims.values() if claim.id in tested], run.results, known)
    try:
        # Under the lock, the files of a folder all describe the same run.
        with FileLock(out / ".bandit-bounds.lock"):
            return _write(run, out, known, errata)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or out}: {error.strerror}") from None
