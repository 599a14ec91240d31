"""A source with its claims."""

import re
from dataclasses import dataclass, field
from typing import Any

from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.source import Source
from bandit_bounds.formula.expression import Expression


@dataclass(eq=False)
class Paper(Source):
    _claims: dict[str, Claim] = field(default_factory=dict, init=False, repr=False)

    def claim(self, name: str, citation: str, statement: Expression, **details: Any) -> Claim:
        """Add the claim "key.name". `details` are Claim's fields. Stating it again replaces it, as a notebook needs."""
        claim = Claim(f"{self.key}.{name}", citation, statement, source=self, **details)
        claim.require_changes_to_apply()
        self._claims[claim.id] = claim
        return claim

    @property
    def claims(self) -> list[Claim]:
        """By the first page that each cites. One with no page of this source follows the claim stated before it."""
        pages, page = {}, 0
        for claim in self._claims.values():
            cited = re.search(r"\bpp?\. (\d+)", claim.citation.partition("after ")[0])
            pages[claim] = page = int(cited[1]) if cited else page
        return sorted(pages, key=pages.__getitem__)
