"""A case: a variant, an instance and a method, with the verdict that it should get."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from bandit_bounds.core.settings import split_settings
from bandit_bounds.core.shell import split_words
from bandit_bounds.core.verdict import Verdict


class Role(StrEnum):
    CHECK = "check"
    ERRATUM = "erratum"
    CONTROL = "control"


@dataclass(frozen=True)
class Case:
    """Plain data, so that any case can be typed on the command line, stored, and sent to a worker."""

    settings: Mapping[str, str] = field(default_factory=dict)
    variant: str | None = None
    method: str | None = None
    role: Role = Role.CHECK
    expected: Verdict = Verdict.HOLDS
    why: str = ""
    """What the case shows, where its settings do not say."""
    nightly: bool = False
    """Too heavy for the ci profile."""
    budget: int | None = None
    """The most runs to sample before giving up, where the default is too few."""
    runs: int | None = None
    """Sample exactly this many runs, with no early stop."""
    asymptotic: bool = False
    """Let a normal interval, which has no guarantee, decide where a finite-sample one is out of reach."""
    formula: str | None = None
    """A typed right side, in place of the variant's."""
    where: Sequence[str] = ()
    """The --where of a typed statement."""
    file: str | None = None
    """The user's file that defines the claim, if the package does not."""
    claim: str = ""
    """Filled in by the claim that lists the case."""

    @property
    def name(self) -> str:
        """Unique within the claim."""
        words = [self.variant, self.method, *(f"{name}={text}" for name, text in self.settings.items())]
        words.append(self.formula and f"bound={self.formula}")
        return " ".join(word for word in words if word) or "default"

    @property
    def id(self) -> str:
        return f"{self.claim} {self.name}"


def check(settings: str = "", *, expected: str = Verdict.HOLDS, **options: Any) -> Case:
    """A case that tests the claim as stated. `settings` reads as on the command line."""
    return Case(split_settings(split_words(settings)), expected=Verdict(expected), **options)


def erratum(settings: str = "", *, variant: str = "printed", **options: Any) -> Case:
    """A case that shows a printed form to be false."""
    return replace(check(settings, variant=variant, expected=Verdict.VIOLATED, **options), role=Role.ERRATUM)


def control(settings: str, *, expected: str = Verdict.VIOLATED, **options: Any) -> Case:
    """A case with one thing wrong on purpose, by `fault=`, `scale=` or `waive=`. It shows that a check can fail."""
    return replace(check(settings, expected=expected, **options), role=Role.CONTROL)
