"""A statement that is linear in means of functions of one draw holds if it holds for each value of that draw."""

from bandit_bounds.evidence.prover.formulas import ZERO, NotShownError, negation, slack, total
from bandit_bounds.evidence.prover.ranges import derivative
from bandit_bounds.evidence.prover.steps import Steps, said, under
from bandit_bounds.evidence.prover.tails.known import Known, is_smooth
from bandit_bounds.evidence.prover.tails.sums import Laws, sum_of
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import RELATIONS, Expression, conjuncts, node, substitute, walk
from bandit_bounds.formula.sequences import element, elements_in


def _less_hypotheses(room: Expression, draw: Expression, known: Known) -> Expression:
    """It trades c for E g(X), where that is at most c and the room grows with c. Any multiplier ≥ 0 is sound."""
    for condition in (part for whole in known.laws[draw.name].conditions for part in conjuncts(whole)):
        if condition.operator not in ("≤", "="):
            continue
        (moment, c), rest = condition.operands, known.monomials(room).get((), ZERO)
        if moment.operator == "mean" and c.operator == "symbol" and is_smooth(rest):
            multiplier = known.simple(derivative(rest, c.name, {}))
            if multiplier != ZERO and (condition.operator == "=" or known.shows(multiplier >= 0)):
                room -= multiplier * (c - substitute(moment, {element(draw.name): draw}))
    return room


def by_values(statement: Expression, known: Known, laws: Laws) -> Steps | None:
    """For ≤ or ≥. With a chance in it, this is Markov's inequality for any function of the draw."""
    draws = {part for part in elements_in(statement) if part.name in laws}
    if len(draws) != 1 or statement.operator not in ("≤", "≥"):
        return None
    [own] = draws
    draw = sum_of(own, known, laws).parts[0].draw
    if not (draw.is_bounded or known.laws[own.name].is_a_class):  # A mean might be infinite.
        return None
    monomials = known.monomials(_less_hypotheses(slack(statement), own, known))
    known = known.given()
    x = known.variable("x", Domain())
    for way, end in draw.ends.items():
        known.assume(node("≤" if way > 0 else "≥", x, known.simple(draw.copies * end)))
    terms, chances = [known.finite(monomials.pop((), ZERO))], []
    for key, size in monomials.items():
        if len(key) > 1 or key[0].operator not in ("mean", "chance"):
            raise NotShownError
        inner = substitute(key[0].argument, {own: x})
        if key[0].operator == "mean":
            terms.append(known.finite(size) * known.finite(inner))
        elif inner.operator in RELATIONS:
            known.finite(slack(inner))
            chances.append((inner, known.finite(size)))
        else:
            raise NotShownError
    if len(chances) > 1 or any(part.operator in ("kl", "quotient") for event, _ in chances for part in walk(event)):
        return None
    room = total(terms)
    heading = said(
        "Each E is taken to be finite. Since E is linear and monotone, it is enough that for {} = {}:", own, x
    )
    if not chances:
        return under(heading, known.concludes(room >= 0))
    [(event, size)], steps = chances, list[str]()
    for case, goal in ((event, room + size >= 0), (negation(event), room >= 0)):
        steps += under(said("Where {}:", case), known.given(case).concludes(goal))
    return under(heading, steps)
