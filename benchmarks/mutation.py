"""Changes one constant or operator at a time, with cosmic-ray's operators, and asks whether a test notices.

    python benchmarks/mutation.py evidence --sample 100

It works on a scratch copy, and needs the `mutation` extra and `fork`. bound_mutation.py does the same for the bounds.
"""

import argparse
import ast
import compileall
import contextlib
import importlib
import os
import pkgutil
import py_compile
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import pytest
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

ROOT = Path(__file__).resolve().parents[1]
KERNELS = "bandit_bounds.bandits.kernels"
SCOPES = {
    "evidence": ["evidence/**/*.py"],
    "references": ["bandits/finite/experiment.py", "bandits/linear/policy.py"],
    "papers": ["papers/**/*.py"],
}

# Bitwise operators and `is` on numbers are left out: they die of a TypeError and would only flatter the score.
ORDERINGS = "(Eq|NotEq|Lt|LtE|Gt|GtE)"
OPERATORS = re.compile(
    "NumberReplacer|ReplaceTrueWithFalse|ReplaceFalseWithTrue|ReplaceAndWithOr|ReplaceOrWithAnd"
    "|ReplaceBinaryOperator_(Add|Sub|Mul|Div|Pow|FloorDiv|Mod)_(Add|Sub|Mul|Div|Pow)"
    f"|ReplaceComparisonOperator_({ORDERINGS}_{ORDERINGS}|Is_IsNot|IsNot_Is)|ReplaceUnaryOperator_Delete_(USub|Not)"
)

# The tests of evidence/ and of a reference policy, quickest first. A paper has its own tests and checks.
COVERING = {
    "evidence/confidence.py": "evidence/test_confidence.py",
    "evidence/sampling.py": "evidence/test_sampling*.py",
    "evidence/optimising.py": "evidence/test_optimising.py",
    "evidence/sweep.py": "evidence/test_sweep.py",
    "evidence/comparing.py": "evidence/test_sweep.py evidence/test_regret.py",
    "evidence/simulation.py": "evidence/test_sampling*.py evidence/test_regret.py",
    "evidence/methods.py": "papers/test_contract.py evidence/test_sweep.py",
    "evidence/hunting.py": "evidence/test_hunting.py",
    "evidence/proofs.py": "evidence/test_proofs.py papers/test_tsallis_proofs.py",
    "evidence/prover": "evidence/test_prover*.py auditing/test_prove*.py",
    "bandits/thompson/posteriors.py": "bandits/test_references.py bandits/test_bayesian.py",
    "bandits/finite/experiment.py": "bandits/test_finite_simulation.py",
    "bandits/index.py": "bandits/test_references.py bandits/test_indices.py",
    "bandits/linear/policy.py": "bandits/test_linear.py",
    "bandits/thompson/quadrature.py": "bandits/test_references.py bandits/test_thompson.py",
    "bandits/weights.py": "bandits/test_references.py bandits/test_classic.py bandits/test_tsallis.py",
}


@dataclass(frozen=True)
class Mutant:
    """One change within one top-level statement, since parsing a whole file for each would cost most of the time."""

    path: Path
    first_line: int
    original: str
    operator: object
    occurrence: int

    @cached_property
    def statement(self):
        return mutate_code(self.original, self.operator, self.occurrence)

    def source(self):
        lines, start = self.path.read_text("utf-8").splitlines(keepends=True), self.first_line - 1
        return "".join([*lines[:start], self.statement, *lines[start + self.original.count("\n") :]])

    def __str__(self):
        pairs = enumerate(zip(self.original.splitlines(), self.statement.splitlines(), strict=True), self.first_line)
        number, line = next((number, new) for number, (old, new) in pairs if old != new)
        return f"{self.path}:{number} [{type(self.operator).__name__.split('Operator_')[-1]}] {line.strip()}"


def mutants_of(path):
    provider, source = OperatorProvider(), path.read_text("utf-8")
    operators = [provider[name]() for name in provider if OPERATORS.fullmatch(name)]
    for statement in ast.parse(source).body:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
        code = "".join(source.splitlines(keepends=True)[first - 1 : statement.end_lineno])
        nodes = [node for node in ast_nodes(get_ast(code)) if node.type not in ("name", "string", "newline")]
        for operator in operators:
            count = sum(1 for node in nodes for _ in operator.mutation_positions(node))
            yield from (Mutant(path, first, code, operator, occurrence) for occurrence in range(count))


def is_python(mutant):
    """cosmic-ray takes the star before keyword-only arguments for a product."""
    with contextlib.suppress(SyntaxError):
        return bool(ast.parse(mutant.statement))
    return False


def run_forked(test, cpu_seconds):
    """Return whether `test` passed in a silent child within the limit, and the CPU seconds that it took."""
    if (child := os.fork()) == 0:
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            os._exit(int(test() or 0))
        finally:
            os._exit(1)
    _, status, usage = os.wait4(child, 0)
    return status == 0, usage.ru_utime + usage.ru_stime


class Suites:
    """Runs pytest on what covers the mutant's file. A mutant that triples its CPU time counts as killed."""

    def __init__(self):
        self.limits = {}
        for library in ("flint", "hypothesis", "mpmath", "scipy.integrate", "scipy.optimize", "scipy.stats"):
            importlib.import_module(library)

    @staticmethod
    def covering(path):
        if path.parts[1] == "papers":
            patterns = [f"tests/papers/test_{path.parts[2]}*.py", f"checks/test_{path.parts[2]}*.py"]
            patterns += ["tests/auditing/test_ledgers.py"] * ("ledger" in str(path))
            patterns += ["tests/papers/test_contract.py"]
        else:
            key = "evidence/prover" if "prover" in path.parts else Path(*path.parts[1:]).as_posix()
            patterns = [f"tests/{name}" for name in COVERING[key].split()]
        return tuple(str(file) for pattern in patterns for file in sorted(Path().glob(pattern)))

    def passes(self, mutant):
        files = self.covering(mutant.path)
        test = partial(pytest.main, ["-x", "--assert=plain", "--tb=no", "-p", "bandit_bounds.pytest_plugin", *files])
        if files not in self.limits:
            passed, seconds = run_forked(test, cpu_seconds=600)
            if not passed or not files:
                sys.exit(f"the tests of {mutant.path} do not pass unmutated: {' '.join(files)}")
            self.limits[files] = 3 * seconds + 1
        original = mutant.path.read_bytes()
        mutant.path.write_text(mutant.source(), "utf-8")
        try:
            return run_forked(test, self.limits[files])[0]
        finally:
            mutant.path.write_bytes(original)


def load_kernels():
    """Load them from the checkout, where they are compiled already, and forget the rest of the package."""
    for module in pkgutil.walk_packages(importlib.import_module(KERNELS).__path__, f"{KERNELS}."):
        importlib.import_module(module.name)
    for name in [name for name in sys.modules if name.startswith("bandit_bounds") and not name.startswith(KERNELS)]:
        del sys.modules[name]


def enter_copy(scratch):
    for folder in ("bandit_bounds", "checks", "tests", "docs"):
        shutil.copytree(ROOT / folder, scratch / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / file, scratch)
    # Bytecode that is checked by time and size could hide a mutant written within the same second.
    compileall.compile_dir(scratch, quiet=1, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(scratch))


def files_of(scope):
    return {file for pattern in SCOPES[scope] for file in Path("bandit_bounds").glob(pattern)}


def measure(scope, sample, seed, only):
    mutants = [mutant for file in sorted(files_of(scope)) if re.search(only, str(file)) for mutant in mutants_of(file)]
    random.Random(seed).shuffle(mutants)
    judge, killed, survived = Suites(), 0, 0
    for mutant in filter(is_python, mutants):
        if killed + survived == sample:
            break
        if judge.passes(mutant):
            survived += 1
            print(f"survived: {mutant}", flush=True)
        else:
            killed += 1
    print(f"{scope}: {killed} of {killed + survived} killed")
    print(f"The scope has {len(mutants)} candidates. {sum(os.times()[:4]):.0f} CPU seconds.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scope", choices=SCOPES)
    parser.add_argument("--sample", type=int, metavar="N", help="try N mutants drawn at random (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", metavar="REGEX", help="mutate only the files whose path matches")
    options = parser.parse_args()
    os.environ.update(OPENBLAS_NUM_THREADS="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    load_kernels()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        enter_copy(Path(scratch))
        measure(**vars(options))
