"""What one claim's results come to, as a row of a table or a card of the page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bandit_bounds.claims.case import Role
from bandit_bounds.claims.result import Result
from bandit_bounds.core.verdict import Evidence, Verdict
from bandit_bounds.report import wording
from bandit_bounds.report.blocks import Span

COLUMNS = ("claim", "verdict", "evidence", "tightness", "checks", "controls", "errata")
LEGEND = (
    "Tightness is measured / bound, and ≥ marks a lower bound. The counts are the cases that came out as expected: "
    "a control plants a fault, an erratum takes a flawed printed form to the letter, and both must be caught."
)


@dataclass(frozen=True)
class ClaimOutcome:
    claim: str
    results: Sequence[Result]

    def of_role(self, role: Role) -> list[Result]:
        return [result for result in self.results if result.role is role]

    @property
    def unexpected(self) -> list[Result]:
        return [result for result in self.results if not result.as_expected]

    @cached_property
    def deciding(self) -> list[Result]:
        """The checks that the row speaks for: those with the gravest unexpected verdict, or else those that hold.

        They are all of one form of the statement, which is the default one unless only another has failed.
        """
        checks = self.of_role(Role.CHECK)
        surprises = [result for result in checks if not result.as_expected]
        candidates = surprises or checks
        default = [result for result in candidates if result.case.partition(" ")[0] != result.variant]
        form = next(((result.variant, result.reading) for result in default or candidates), None)
        candidates = [result for result in candidates if (result.variant, result.reading) == form]
        if not surprises:
            candidates = [result for result in candidates if result.verdict is Verdict.HOLDS] or candidates
        gravest = min((result.verdict for result in candidates), key=list(Verdict).index, default=None)
        return [result for result in candidates if result.verdict is gravest]

    @property
    def verdict(self) -> str:
        return wording.verdict(min(self.deciding, key=lambda result: result.proxy)) if self.deciding else "–"

    @property
    def evidence(self) -> list[Evidence]:
        return [kind for kind in Evidence if any(result.evidence is kind for result in self.deciding)]

    @property
    def tightest(self) -> Result | None:
        """The check nearest to failing. An identity has none."""
        ranked = (result for result in self.deciding if wording.closeness(result) is not None)
        return max(ranked, key=lambda result: wording.closeness(result) or 0, default=None)

    def tally(self, role: Role) -> str:
        results = self.of_role(role)
        return f"{sum(result.as_expected for result in results)}/{len(results)}" if results else ""

    @property
    def row(self) -> tuple[str, ...]:
        """The cells under `COLUMNS`."""
        outcome = self.verdict + (f" ({len(self.unexpected)} unexpected)" if self.unexpected else "")
        tallies = (self.tally(role) for role in (Role.CHECK, Role.CONTROL, Role.ERRATUM))
        best = self.tightest
        tightness = wording.number(best.tightness, 3) + " (≥)" * (best.relation in "≥>") if best else "–"
        styled = Span(outcome, "alarm" if self.unexpected else "good")
        return self.claim, styled, ", ".join(self.evidence), tightness, *tallies


def by_claim(results: Iterable[Result]) -> list[ClaimOutcome]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.claim, []).append(result)
    return [ClaimOutcome(claim, group) for claim, group in groups.items()]
