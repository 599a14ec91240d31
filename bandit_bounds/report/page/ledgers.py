"""The proof ledgers as the page shows them: each at one ordinary point, against each form of its bound."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bandit_bounds.auditing.scanning import Account, Balance, falls_short
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.ledger import Ledger
from bandit_bounds.claims.trial import prepare
from bandit_bounds.formula.notation import Notation, notation_of
from bandit_bounds.report import wording
from bandit_bounds.report.page.claims import ClaimView


@dataclass(frozen=True)
class Bar:
    form: str
    bound: Notation
    balance: Balance

    @property
    def is_covered(self) -> bool:
        return not falls_short(self.balance.ratio())


@dataclass(frozen=True)
class LedgerView:
    view: ClaimView
    ledger: Ledger
    bars: Sequence[Bar]

    def percent(self, value: float) -> float:
        return round(100 * max(0, value) / max(max(bar.balance.total, bar.balance.bound) for bar in self.bars), 2)


def ledger_views(views: Mapping[str, ClaimView]) -> Iterator[LedgerView]:
    for view in views.values():
        for ledger in view.claim.ledgers:
            bars = []
            for name, variant in view.claim.variants.items():
                account = Account(ledger, prepare(view.claim, Case(variant=name), 0))
                if balance := account.at(account.example):
                    bars.append(Bar(wording.form(name, variant.provenance), notation_of(account.bound), balance))
            if bars:
                yield LedgerView(view, ledger, bars)
