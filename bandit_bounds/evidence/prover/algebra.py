"""Brings a formula to its normal form on a region.

Each operation is shown to be defined on the whole region before anything is cancelled, so x/x is 1 only where x ≠ 0.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from flint import fmpz

from bandit_bounds.evidence.prover.formulas import ALLOWED, NotShownError, Signs, fraction
from bandit_bounds.evidence.prover.gamma import normal_gamma
from bandit_bounds.evidence.prover.terms import HIGHEST_ROOT, RING, Atoms, Term, product
from bandit_bounds.formula.expression import Expression, node, symbol

HIGHEST_MULTIPLE = 4
"""exp(4 u) is written as exp(u)^4, and exp(5 u) is an atom of its own."""
FACTORED_BITS = 64


class Algebra:
    def __init__(
        self, atoms: Atoms, signs: Callable[[Term], Signs], values: Mapping[str, Fraction] | None = None
    ) -> None:
        self.atoms, self.signs = atoms, signs
        self._known = {symbol(name): Term.of(value) for name, value in (values or {}).items()}

    def __call__(self, tree: Expression) -> Term:
        if tree not in self._known:
            self._known[tree] = self._normal(tree)
        return self._known[tree]

    def _normal(self, tree: Expression) -> Term:
        if tree.operator == "number":
            return Term.of(tree.number)
        if tree.operator in ("symbol", "pi"):
            return self.atoms.leaf(tree)
        if not tree.operands or not all(isinstance(operand, Expression) for operand in tree.operands):
            raise NotShownError
        terms = [self(operand) for operand in tree.operands]
        x, y = terms[0], terms[-1]
        match tree.operator:
            case "+":
                return x + y
            case "-":
                return x - y
            case "neg":
                return -x
            case "*":
                return x * y
            case "/":
                return x / self._nonzero(y)
            case "^":
                return self._power(x, y)
            case "sqrt":
                return self._power(x, Term.of(Fraction(1, 2)))
            case "log":
                return self._log(self._required(x, ">"))
            case "exp":
                return self._exp(x)
            case "Phi":
                return self._normal_cdf(x)
            case "Gamma":
                return self._gamma(x)
            case "binom":
                return self._binomial(x, y)
            case "ceil" | "floor":
                if x.value is None:
                    return self.atoms.applied(tree.operator, x)
                return Term.of(math.ceil(x.value) if tree.operator == "ceil" else math.floor(x.value))
            case "abs":
                return self._modulus(x)
            case "min" | "max":
                for other in terms[1:]:
                    distance = self._modulus(x - other)
                    x = (x + other + (distance if tree.operator == "max" else -distance)) / Term.of(2)
                return x
        raise NotShownError

    def _required(self, x: Term, relation: str) -> Term:
        if not self.signs(x) <= ALLOWED[relation]:
            raise NotShownError(node(relation, self.atoms.written(x), 0))
        return x

    def _nonzero(self, x: Term) -> Term:
        if 0 in self.signs(x):
            raise NotShownError(self.atoms.written(x) > 0, self.atoms.written(x) < 0)
        return x

    def _modulus(self, x: Term) -> Term:
        if (signs := self.signs(x)) >= {-1, 1}:
            return self.atoms.applied("abs", x if x.above.leading_coefficient() > 0 else -x)
        return -x if -1 in signs else x

    def _normal_cdf(self, x: Term) -> Term:
        if x.value == 0:
            return Term.of(Fraction(1, 2))
        if x.above.leading_coefficient() < 0:
            return Term.of(1) - self.atoms.applied("Phi", -x)
        return self.atoms.applied("Phi", x)

    def _gamma(self, x: Term) -> Term:
        return normal_gamma(self._required(x, ">"), self.atoms, self.signs)

    def _binomial(self, n: Term, k: Term) -> Term:
        one = Term.of(1)
        whole = self._gamma(n + one)
        if (excess := (k - n).value) is not None and excess > 0 and excess.denominator == 1:
            return Term.of(0)
        return whole / (self._gamma(k + one) * self._gamma(n - k + one))

    def _power(self, base: Term, exponent: Term) -> Term:
        power = exponent.value
        if power is None or power.denominator > HIGHEST_ROOT:
            return self._exp(exponent * self._log(self._required(base, ">")))
        if power.denominator == 1:
            base = self._nonzero(base) if power < 0 else base
            atom = self.atoms.alone(base.above) if base.below.is_one() else None
            if atom and atom.argument and atom.kind == "root" and power % atom.degree == 0:
                return atom.argument ** (int(power) // atom.degree)
            if atom and atom.argument and atom.kind == "abs" and power % 2 == 0:
                return atom.argument ** int(power)
            return base ** int(power)
        return self._root_power(self._required(base, ">" if power < 0 else "≥"), power)

    def _root_power(self, base: Term, power: Fraction) -> Term:
        if power.denominator == 1:
            return base ** int(power)
        if power < 0:
            return Term.of(1) / self._root_power(base, -power)
        degree, (whole, rest) = power.denominator, divmod(power.numerator, power.denominator)
        if (value := base.value) is not None and value >= 0:
            root = Fraction(*(int(fmpz(part).root(degree)) for part in value.as_integer_ratio()))
            if root**degree == value:
                return Term.of(root) ** power.numerator
        return base**whole * self.atoms.applied("root", base, degree) ** rest

    def _log(self, x: Term) -> Term:
        """Of a positive term. Each factor that keeps one sign gets a logarithm of its own."""
        number, factors = x.factors
        if not number:
            raise NotShownError
        result, rest = self._log_of_number(abs(number)), Term.of(1 if number > 0 else -1)
        for polynomial, power in factors:
            factor, atom = Term(polynomial), self.atoms.alone(polynomial)
            if (signs := self.signs(factor)) not in ({1}, {-1}):
                rest *= factor**power
            elif atom and atom.argument and atom.kind in ("exp", "root"):
                inner = atom.argument if atom.kind == "exp" else self._log(atom.argument)
                result += Term.of(Fraction(power, atom.degree)) * inner
            else:
                sign = Term.of(min(signs))
                result, rest = result + Term.of(power) * self.atoms.applied("log", sign * factor), rest * sign**power
        return result if rest.value == 1 else result + self.atoms.applied("log", rest)

    def _log_of_number(self, number: Fraction) -> Term:
        result = Term.of(0)
        for sign, whole in zip((1, -1), number.as_integer_ratio(), strict=True):
            for prime, power in fmpz(whole).factor() if whole.bit_length() <= FACTORED_BITS else [(whole, 1)]:
                result += Term.of(sign * int(power)) * self.atoms.applied("log", Term.of(int(prime)))
        return result

    def _exp(self, x: Term) -> Term:
        """A product, with a factor for each monomial of the exponent."""
        if not x.below.is_one():
            return self._exp_of_multiple(fraction(size := x.above.leading_coefficient()), Term(x.above / size, x.below))
        monomials = ((fraction(size), Term(RING.term(exp_vec=powers))) for powers, size in x.above.terms())
        return product([self._exp_of_multiple(*monomial) for monomial in monomials])

    def _exp_of_multiple(self, size: Fraction, unit: Term) -> Term:
        atom = self.atoms.alone(unit.above) if unit.below.is_one() else None
        if atom and atom.argument and atom.kind == "log" and size.denominator <= HIGHEST_ROOT:
            return self._root_power(atom.argument, size)
        if size.denominator == 1 and abs(size) <= HIGHEST_MULTIPLE:
            return self.atoms.applied("exp", unit) ** int(size)
        return self.atoms.applied("exp", Term.of(abs(size)) * unit) ** (1 if size > 0 else -1)
