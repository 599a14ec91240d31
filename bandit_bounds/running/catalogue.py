"""Finds the papers, and looks up their claims and cases."""

import fnmatch
import importlib
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bandit_bounds import papers
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.paper import Paper
from bandit_bounds.claims.source import Access, Source, Text
from bandit_bounds.core.errors import InputError, unknown
from bandit_bounds.reading.statements import is_statement, read_claim
from bandit_bounds.running.claim_files import claims_in_file

PROFILES = ("ci", "nightly")

Selector = str | Claim | Paper
"""An id, a glob, the leading parts of an id, a file of claims, or the object itself."""
ClaimFiles = str | Path | Claim | Paper | Iterable[str | Path | Claim | Paper]


class Catalogue:
    def __init__(self, bundled: Iterable[Paper], files: Sequence[str] = (), objects: Iterable[Claim] = ()) -> None:
        self.files = list(files)
        self.claims = {claim.id: claim for paper in bundled for claim in paper.claims}
        self._file_of: dict[str, str] = {}
        self._unsourced = {name: Source(name, Path(name).name, name) for name in (*files, "your own")}
        for file in files:
            self._file_of |= dict.fromkeys(self._add(claims_in_file(file), file), file)
        self.objects = self._add(objects, "your own claims")
        """The claims that are in no file."""

    def _add(self, claims: Iterable[Claim], origin: str) -> dict[str, Claim]:
        new = {claim.id: claim for claim in claims if self.claims.get(claim.id) is not claim}
        if taken := new.keys() & self.claims.keys():
            raise InputError(f"{origin}: the catalogue already has a claim {min(taken)}")
        self.claims |= new
        return new

    @property
    def papers(self) -> list[Source]:
        return list(dict.fromkeys(map(self.paper_of, self.claims.values())))

    def claim(self, claim_id: str) -> Claim:
        if claim_id not in self.claims:
            raise unknown("claim", claim_id, self.claims)
        return self.claims[claim_id]

    def paper_of(self, claim: Claim) -> Source:
        return claim.source or self._unsourced[self._file_of.get(claim.id, "your own")]

    def text_of(self, claim: Claim) -> Text:
        return claim.text or self.paper_of(claim).text or Text(Access.SECOND_HAND, "whoever stated the claim")

    def new_case(self, claim: Claim, settings: Mapping[str, str], **details: Any) -> Case:
        """A case that is not in the catalogue. `details` are Case's fields."""
        return Case(settings, claim=claim.id, file=self._file_of.get(claim.id), where=claim.where, **details)

    def source_of(self, claim: Claim) -> str:
        return f"{self.paper_of(claim).name}, {claim.citation}"

    def _matching(self, pattern: Selector) -> list[str]:
        if not isinstance(pattern, str):
            return [claim.id for claim in (pattern.claims if isinstance(pattern, Paper) else [pattern])]
        matches = fnmatch.filter(self.claims, pattern) or fnmatch.filter(self.claims, f"{pattern}.*")
        if not (matches := matches or [claim_id for claim_id, file in self._file_of.items() if file == pattern]):
            raise unknown("claim", pattern, self.claims)
        return matches

    def select(self, patterns: Sequence[Selector]) -> list[Claim]:
        chosen = {claim_id for pattern in patterns or ["*"] for claim_id in self._matching(pattern)}
        return [claim for claim in self.claims.values() if claim.id in chosen]

    def cases(self, patterns: Sequence[Selector] = (), profile: str = "ci") -> list[Case]:
        if profile not in PROFILES:
            raise unknown("profile", profile, PROFILES)
        cases = (case for claim in self.select(patterns) for case in claim.cases)
        chosen = (case for case in cases if profile == "nightly" or not case.nightly)
        return [
            replace(case, file=self._file_of[case.claim]) if case.claim in self._file_of else case for case in chosen
        ]


@cache
def _bundled() -> list[Paper]:
    """The papers with most claims come first."""
    names = (f"{papers.__name__}.{module.name}" for module in pkgutil.iter_modules(papers.__path__))
    return sorted((importlib.import_module(name).paper for name in names), key=lambda paper: -len(paper.claims))


@cache
def _catalogue(files: tuple[str, ...], working_folder: Path) -> Catalogue:
    """The folder is part of the key, as `files` may be relative to it."""
    return Catalogue(_bundled(), files)


def catalogue(extra: ClaimFiles = (), patterns: Sequence[Selector] = ()) -> Catalogue:
    """The package's claims, with the user's own: those of `extra`, and of any pattern that is a file or an object."""
    named = [*([extra] if isinstance(extra, str | Path | Claim | Paper) else extra)]
    named += [pattern for pattern in patterns if not isinstance(pattern, str) or pattern.endswith(".py")]
    files = tuple(dict.fromkeys(str(name) for name in named if isinstance(name, str | Path)))
    # A claim brings its whole paper, which has the lemmas that it uses.
    sources = (own if isinstance(own, Paper) else own.source for own in named if isinstance(own, Claim | Paper))
    objects = [claim for paper in sources if isinstance(paper, Paper) for claim in paper.claims]
    objects += [own for own in named if isinstance(own, Claim)]
    return Catalogue(_bundled(), files, objects) if objects else _catalogue(files, Path.cwd())


def find_claim(
    claim: str | Claim,
    extra: ClaimFiles = (),
    settings: Mapping[str, str] | None = None,
    where: str | Iterable[str] = (),
) -> tuple[Catalogue, Claim]:
    """Given `settings`, a typed statement may stand for the id."""
    if settings is not None and isinstance(claim, str) and is_statement(claim):
        claim = read_claim(claim, where, settings)
        return Catalogue((), (), [claim]), claim
    if where:
        raise InputError("--where goes with a typed statement; a claim of the catalogue has its own hypotheses")
    known = catalogue(extra, [claim] if isinstance(claim, Claim) else [])
    return known, known.claim(claim.id if isinstance(claim, Claim) else claim)
