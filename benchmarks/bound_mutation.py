"""Changes one number or operator of a bound's formula at a time, and asks whether its second transcription notices.

python benchmarks/bound_mutation.py
"""

import inspect
import math
import runpy
from pathlib import Path

from bandit_bounds.formula.evaluation import as_function
from bandit_bounds.formula.expression import Expression, Var, as_expression
from bandit_bounds.formula.notation import to_text

TESTS = runpy.run_path(str(Path(__file__).parents[1] / "tests/papers/test_bound_values.py"))
FAMILIES = (("+", "-", "*", "/", "^"), ("min", "max"), ("sqrt", "log", "exp"))


def mutants(tree):
    """Each with the part that was changed."""
    if tree.operator == "number":
        yield from ((as_expression(tree.operands[0] + step),) * 2 for step in (1, -1))
    for family in (family for family in FAMILIES if tree.operator in family):
        changes = (Expression(other, tree.operands) for other in family if other != tree.operator)
        yield from ((changed, changed) for changed in changes)
    for place, operand in enumerate(tree.operands):
        if isinstance(operand, Expression) and not isinstance(operand, Var):
            for mutant, part in mutants(operand):
                operands = (*tree.operands[:place], mutant, *tree.operands[place + 1 :])
                yield Expression(tree.operator, operands), part


def agrees(function, expected):
    try:
        return all(math.isclose(function(**point), value, rel_tol=1e-10) for point, value in expected)
    except (ArithmeticError, ValueError, TypeError):
        return False


if __name__ == "__main__":
    tried = survived = functions = 0
    for paper, table in TESTS["TABLE"].items():
        for name in table:
            function = getattr(TESTS["bounds_of"](paper), name)
            if not hasattr(function, "formula"):
                print(f"not a formula: {paper}.{name}")
                continue
            expected, names = TESTS["expected_values"](paper, name), inspect.signature(function).parameters
            assert agrees(as_function(function.formula, *names), expected)
            functions += 1
            for mutant, part in mutants(function.formula):
                tried += 1
                if agrees(as_function(mutant, *names), expected):
                    survived += 1
                    print(f"survived: {paper}.{name} with {to_text(part)[:80]}")
    print(f"{tried - survived} of {tried} mutants of {functions} formulas killed")
