"""What a file of claims imports, whether it is yours or one of the bundled papers. docs/own-claims.md is the guide."""

from bandit_bounds.authoring import regimes
from bandit_bounds.authoring.paper import Paper
from bandit_bounds.authoring.regret_claim import regret_claim
from bandit_bounds.bandits.process import Play, changed, policy
from bandit_bounds.bandits.settings import (
    ANY_ADVERSARY,
    ANY_ENVIRONMENT,
    BERNOULLI,
    FULL_INFORMATION,
    GAPS,
    K,
    T,
    environments,
)
from bandit_bounds.claims.case import check, control, erratum
from bandit_bounds.claims.claim import Argument, Claim, Fault, Hypothesis, Variant
from bandit_bounds.claims.family import Family
from bandit_bounds.claims.ledger import Ledger, LemmaConstant, Step, branches, summand, terms
from bandit_bounds.claims.source import Access, Consequence, Erratum, Flaw, Text
from bandit_bounds.core.digits import working_digits
from bandit_bounds.core.errors import InputError, MissingParameterError, NumericalError
from bandit_bounds.core.sampler import Floats, Integers, Sampler, checkpoints_to
from bandit_bounds.core.verdict import ROUNDING, CurvePoint, Estimate
from bandit_bounds.evidence.prover.hints import Lemma, Telescope
from bandit_bounds.formula.arithmetic import (
    Real,
    Sum,
    Vector,
    exp,
    expm1,
    kl,
    log,
    log1p,
    maximum,
    minimum,
    norm,
    quotient,
    repeated,
    smallest_gap,
    sqrt,
    sum_over,
    sum_over_gaps,
    with_limit,
)
from bandit_bounds.formula.binders import E, Pr
from bandit_bounds.formula.domain import between, choice, integer, real, reals
from bandit_bounds.formula.evaluation import as_function
from bandit_bounds.formula.expression import GIVEN, PI, Constant, Expression, Var, equals
from bandit_bounds.formula.expression import as_expression as number
from bandit_bounds.formula.instance import Instance
from bandit_bounds.formula.notation import Notation
from bandit_bounds.formula.quantity import Computed, Quantity, Sampled, apply, quantity
from bandit_bounds.formula.series import coefficients
from bandit_bounds.reading.statements import read_claim

__all__ = [
    "ANY_ADVERSARY",
    "ANY_ENVIRONMENT",
    "BERNOULLI",
    "FULL_INFORMATION",
    "GAPS",
    "GIVEN",
    "PI",
    "ROUNDING",
    "Access",
    "Argument",
    "Claim",
    "Computed",
    "Consequence",
    "Constant",
    "CurvePoint",
    "E",
    "Erratum",
    "Estimate",
    "Expression",
    "Family",
    "Fault",
    "Flaw",
    "Floats",
    "Hypothesis",
    "InputError",
    "Instance",
    "Integers",
    "K",
    "Ledger",
    "Lemma",
    "LemmaConstant",
    "MissingParameterError",
    "Notation",
    "NumericalError",
    "Paper",
    "Play",
    "Pr",
    "Quantity",
    "Real",
    "Sampled",
    "Sampler",
    "Step",
    "Sum",
    "T",
    "Telescope",
    "Text",
    "Var",
    "Variant",
    "Vector",
    "apply",
    "as_function",
    "between",
    "branches",
    "changed",
    "check",
    "checkpoints_to",
    "choice",
    "coefficients",
    "control",
    "environments",
    "equals",
    "erratum",
    "exp",
    "expm1",
    "integer",
    "kl",
    "log",
    "log1p",
    "maximum",
    "minimum",
    "norm",
    "number",
    "policy",
    "quantity",
    "quotient",
    "read_claim",
    "real",
    "reals",
    "regimes",
    "regret_claim",
    "repeated",
    "smallest_gap",
    "sqrt",
    "sum_over",
    "sum_over_gaps",
    "summand",
    "terms",
    "with_limit",
    "working_digits",
]  # fmt: skip
