"""Proposes values of one variable at which a formula is zero. Nothing rests on their being right, or all there are."""

from collections.abc import Iterator
from fractions import Fraction

from bandit_bounds.evidence.prover.algebra import Algebra
from bandit_bounds.evidence.prover.formulas import NotShownError
from bandit_bounds.evidence.prover.terms import RING, Atom, Polynomial, Term, places_in
from bandit_bounds.formula.expression import Expression, node, symbols_in


def solutions(tree: Expression, name: str, algebra: Algebra) -> list[Expression]:
    found: list[Expression] = []
    try:
        factors = algebra(tree).factors[1]
    except NotShownError:
        return found
    for polynomial in (polynomial for polynomial, power in factors if power > 0):
        places = [place for place in places_in(polynomial) if name in symbols_in(algebra.atoms.all[place].tree)]
        if len(places) == 1:
            try:
                for value in _roots(polynomial, places[0], algebra):
                    found += _inverted(algebra.atoms.all[places[0]], value, name, algebra)
            except NotShownError:
                continue
    return found


def _roots(polynomial: Polynomial, place: int, algebra: Algebra) -> Iterator[Expression]:
    """Of a y^k + c, or of a quadratic, in the atom y."""
    written, y, degree = algebra.atoms.written, RING.gen(place), int(polynomial.degrees()[place])
    a, c = Term(polynomial // y**degree), Term(polynomial % y)
    middle = Term(polynomial % y**degree) - c
    if middle.value == 0:
        power = written(-c / a)
        root = power if degree == 1 else node("sqrt", power) if degree == 2 else power ** Fraction(1, degree)
        yield from (root,) if degree % 2 else (root, -root)
    elif degree == 2:
        vertex = -middle / (Term(2 * y) * a)
        reach = node("sqrt", written(vertex**2 - c / a))
        yield from (written(vertex) + reach, written(vertex) - reach)


def _inverted(atom: Atom, value: Expression, name: str, algebra: Algebra) -> list[Expression]:
    if atom.argument is None:
        return [value]
    inverses = {"exp": node("log", value), "log": node("exp", value), "root": value**atom.degree, "abs": value}
    if atom.kind not in inverses:
        return []
    return solutions(algebra.atoms.written(atom.argument) - inverses[atom.kind], name, algebra)
