"""Takes a statement as it is printed down to continuous goals: its connectives, sums, faces and hints."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import replace

from bandit_bounds.evidence.prover.context import Context, OverBudgetError
from bandit_bounds.evidence.prover.conventions import SplitError
from bandit_bounds.evidence.prover.formulas import (
    ROUNDINGS,
    NotShownError,
    bare,
    is_strict,
    is_whole,
    membership,
    negation,
    slack,
)
from bandit_bounds.evidence.prover.gamma import has_gamma
from bandit_bounds.evidence.prover.hints import Hint, Lemma
from bandit_bounds.evidence.prover.reductions import Reductions
from bandit_bounds.evidence.prover.steps import NO_POINT, Steps, on_region, said, under
from bandit_bounds.evidence.prover.sums import by_telescoping, open_sum
from bandit_bounds.evidence.prover.tactics import Goal, Tactics
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import (
    Expression,
    as_expression,
    equals,
    fresh,
    node,
    substitute,
    symbol,
    symbols_in,
    walk,
)
from bandit_bounds.formula.instance import variables_in
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.text import joined

MOST_DERIVATIVES = 4
FIRST_WHOLE_NUMBERS = 2


class Prover:
    def __init__(self, hints: Sequence[Hint]) -> None:
        self.hints, self.tactics = hints, Tactics()
        self.conventions: dict[str, None] = {}
        self.left_to_prove = ""
        """The last goal that was taken up."""
        self._reductions, self._is_second_pass = Reductions(self.tactics), False
        self._facts: list[Expression] = []
        self._whole: set[str] = set()

    def prove(self, statement: Expression, region: Context) -> Steps | None:
        """Reductions wait for a second pass, so that they cost nothing where the tactics are enough."""
        self._is_second_pass = False
        with contextlib.suppress(OverBudgetError):
            if steps := self._with_lemmas(statement, region):
                return steps
        self._is_second_pass = True
        region.workspace.extend()
        return self._with_lemmas(statement, region)

    def _with_lemmas(self, statement: Expression, region: Context) -> Steps | None:
        self._facts = []
        steps: Steps = []
        facts: list[Expression] = []
        for lemma in (hint for hint in self.hints if isinstance(hint, Lemma)):
            if found := self._lemma(lemma, region):
                steps, facts = steps + found[0], [*facts, found[1]]
        self._facts, self._whole = facts, {name for name, domain in region.domains.items() if domain.whole}
        own = self._establish(statement, region)
        return own and steps + own

    def _lemma(self, lemma: Lemma, region: Context) -> tuple[Steps, Expression] | None:
        """Its proof, and what it says in the statement's variables."""
        variables = variables_in([lemma.statement, *lemma.assuming])
        domains = {name: own.domain for name, own in variables.items() if isinstance(own.domain, Domain)}
        statement, assuming = bare(lemma.statement), [bare(condition) for condition in lemma.assuming]
        values = {name: bare(as_expression(lemma.at.get(name, symbol(name)))) for name in domains}
        if any(not symbols_in(tree) <= domains.keys() for tree in (statement, *assuming)):
            return None
        for name, value in values.items():
            if not symbols_in(value) <= region.domains.keys() or domains[name].whole > is_whole(value, region.domains):
                return None
        if not (steps := self._establish(statement, region.workspace.region(domains, assuming))):
            return None
        # The first guards only make the fact unusable wherever a value may be infinite.
        guards = [symbol(name) >= symbol(name) for name in domains]
        guards += [end for name, domain in domains.items() for end in membership(symbol(name), domain)] + assuming
        fact = statement
        for guard in reversed(guards):
            fact = negation(guard) | fact
        used = joined(", ", (said("{} = {}", symbol(name), values[name]) for name in domains if name in lemma.at))
        where = str(Region(domains, tuple(assuming)))
        heading = said("A lemma{}. For {}, {}:", used and said(", used at {}", used), where, statement)
        return under(heading, steps), substitute(fact, {symbol(n): v for n, v in values.items()})

    def _establish(self, statement: Expression, region: Context) -> Steps | None:
        region.workspace.spend(1000)
        if region.is_empty:
            return [NO_POINT]
        match statement.operator, statement.operands:
            case "or", (first, second):
                return self._establish(second, region.given(negation(first))) or self._establish(first, region)
            case "and", (first, second):
                return self._each([(said("{}:", part), part, region) for part in (first, second)])
            case "=", sides:
                return self._establish(node("≤", *sides) & node("≥", *sides), region)
        self.left_to_prove = on_region(statement, str(region.region))
        if (series := open_sum(statement)) is not None:
            return by_telescoping(statement, series, region, self.hints, self._establish)
        if self._is_second_pass and (steps := self._by_equality(statement, region)):
            return steps
        reading = region.reading()
        try:
            read = reading.relation(statement)
            region.term(slack(read))
        except SplitError as split:
            needs = split.tree > 0, split.tree < 0
            return self._once_defined(statement, region, needs) or self._by_faces(statement, region, split.tree)
        except NotShownError as failure:
            return self._once_defined(statement, region, failure.needs) or self._by_whole_numbers(statement, region)
        if roundings := [part for part in walk(slack(read)) if part.operator in ROUNDINGS]:
            goal = Goal(slack(read), region, is_strict(read))
            steps = self.tactics.show(goal, 0) or self._by_naming(read, region, roundings[-1])
        else:
            steps = self._continuous(read, region)
        if steps:
            self.conventions |= dict.fromkeys(reading.conventions)
        return steps or self._by_whole_numbers(statement, region)

    def _by_naming(self, relation: Expression, region: Context, rounding: Expression) -> Steps | None:
        """A ceiling or a floor, whose operand is defined, becomes a whole variable that is within 1 of it."""
        x, n = rounding.argument, symbol(name := fresh("n", region.domains))
        if is_whole(x, region.domains):
            return self._establish(substitute(relation, {rounding: x}), region)
        near = (n - 1 < x) & (x <= n) if rounding.operator == "ceil" else (n <= x) & (x < n + 1)
        low = next((low for low in range(FIRST_WHOLE_NUMBERS, -1, -1) if region.implies(rounding >= low)), -math.inf)
        conditions = [*(substitute(condition, {rounding: n}) for condition in region.conditions), near]
        named = region.workspace.region({**region.domains, name: Domain(low, whole=True)}, conditions)
        steps = self._establish(substitute(relation, {rounding: n}), named)
        return steps and under(said("With the whole number {} = {}, so that {}:", n, rounding, near), steps)

    def _continuous(self, relation: Expression, region: Context) -> Steps | None:
        goal = Goal(slack(relation), region, is_strict(relation))
        names = {name for name, domain in region.domains.items() if domain.whole or name not in self._whole}
        facts = [fact for fact in self._facts if symbols_in(fact) <= names]
        show = self._reductions.show if self._is_second_pass or has_gamma(goal.tree) else self.tactics.show
        for depth in range(MOST_DERIVATIVES + 1):
            if steps := show(goal, depth):
                return steps
            may_help = facts and not depth and not region.is_seen_to_fail(relation)
            if may_help and (steps := self.tactics.show(replace(goal, region=region.given(*facts)), 0)):
                return under("With the lemmas:", steps)
        return None

    def _each(self, cases: Sequence[tuple[str, Expression, Context]]) -> Steps | None:
        steps = []
        for heading, statement, region in cases:
            if not region.is_empty:
                if not (own := self._establish(statement, region)):
                    return None
                steps += under(heading, own)
        return steps or [NO_POINT]

    def _face(
        self, statement: Expression, region: Context, name: str, value: Expression
    ) -> tuple[str, Expression, Context]:
        return said("At {} = {}:", symbol(name), value), statement.at(**{name: value}), region.at(name, value)

    def _by_equality(self, statement: Expression, region: Context) -> Steps | None:
        """An equality of the region is solved for a variable."""
        for condition in (condition for condition in region.conditions if condition.operator == "="):
            with contextlib.suppress(NotShownError):
                if zeros := region.zeros(region.term(slack(region.reading().relation(condition)))):
                    return self._each([self._face(statement, region, name, value) for name, value in zeros])
        return None

    def _by_faces(self, statement: Expression, region: Context, tree: Expression) -> Steps | None:
        signs, zeros = region.signs(term := region.term(tree)), region.zeros(term)
        conditions = [tree < 0] * (-1 in signs) + [tree > 0] * (1 in signs) + [equals(tree, 0)] * (zeros is None)
        if any(condition in region.conditions or region.given(condition) is region for condition in conditions):
            return None
        faces = [self._face(statement, region, name, value) for name, value in zeros or ()]
        return self._each(faces + [(said("Where {}:", c), statement, region.given(c)) for c in conditions])

    def _once_defined(self, statement: Expression, region: Context, needs: Sequence[Expression]) -> Steps | None:
        for need in needs:
            if need not in region.conditions and (steps := self._continuous(need, region)):
                own = None if region.given(need) is region else self._establish(statement, region.given(need))
                return own and under(said("First, {}:", need), steps) + own
        if needs:
            self.left_to_prove = on_region(needs[0], str(region.region))
        return None

    def _by_whole_numbers(self, statement: Expression, region: Context) -> Steps | None:
        """What fails between two small whole numbers may still hold at each."""
        for name in sorted(symbols_in(statement)):
            domain = region.domains[name]
            if domain.whole and -FIRST_WHOLE_NUMBERS <= domain.low < FIRST_WHOLE_NUMBERS:
                rest = symbol(name) > domain.low
                first = self._face(statement, region, name, as_expression(domain.low))
                return self._each([first, (said("Where {}:", rest), statement, region.given(rest))])
        return None
