"""A shorthand for the commonest claim, written with plain functions."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bandit_bounds.bandits import process as play
from bandit_bounds.bandits.play import Player
from bandit_bounds.bandits.settings import ANY_ADVERSARY, BERNOULLI, GAPS, K, T
from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim, Fault, Hypothesis, Variant
from bandit_bounds.claims.source import Consequence, Erratum, Flaw, Provenance
from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.arithmetic import Real
from bandit_bounds.formula.binders import E
from bandit_bounds.formula.domain import integer, real
from bandit_bounds.formula.expression import Constant, Expression, Var
from bandit_bounds.formula.quantity import apply


def regret_claim(
    id: str,
    *,
    title: str,
    citation: str,
    bound: Callable[..., Real],
    policy: Callable[..., Player],
    cases: Sequence[Case],
    printed: Callable[..., Real] | None = None,
    settings: Mapping[str, float] | None = None,
    hypotheses: Mapping[str, Callable[..., bool]] | None = None,
    faults: Mapping[str, Callable[..., Player]] | None = None,
    adversarial: bool = False,
) -> Claim:
    """The claim that `policy` has a pseudo-regret of at most `bound`.

    `policy(n_arms, rng, ...)` builds an object with ``select()`` and ``update(arm, reward)``, and so does each of
    `faults`. Their further arguments, and those of `bound`, `printed` and each of `hypotheses`, are filled by name:
    K, T, gaps, and the keys of `settings`, whose values are defaults. With `adversarial`, the claim also takes
    loss tables and adversaries.
    """
    if not any(case.role == "control" for case in cases):
        raise InputError(f"{id} has no control(), so nothing shows that its checks can fail")
    own = [
        Var(name, integer(0) if isinstance(default, int) else real(), f"{default} by default", default)
        for name, default in (settings or {}).items()
    ]
    known = {variable.name: variable for variable in (K, T, GAPS, *own)}

    def wanted(function: Callable[..., Any], skip: int = 0) -> dict[str, Var]:
        arguments = list(inspect.signature(function).parameters.values())[skip:]
        if missing := [a.name for a in arguments if a.name not in known and a.default is a.empty]:
            raise InputError(f"{id}: nothing fills the argument {missing[0]!r}; the names are {', '.join(known)}")
        return {argument.name: known[argument.name] for argument in arguments if argument.name in known}

    def formula(function: Callable[..., Real]) -> Real:
        variables = wanted(function)
        try:
            return function(**variables)
        except (TypeError, ValueError):
            raise InputError(f"{id}: write the bound with the functions of bandit_bounds.authoring alone") from None

    def hypothesis(name: str, is_met: Callable[..., bool]) -> Hypothesis:
        variables = wanted(is_met)
        condition = apply(lambda *values: is_met(**dict(zip(variables, values, strict=True))), *variables.values())
        return Hypothesis(name, condition, inspect.getdoc(is_met) or name)

    def player(build: Callable[..., Player], fault: str | None) -> Expression:
        return play.policy(build, f"{id} {fault}", **wanted(build, skip=2))

    run, right = play.Play(player(policy, None), ANY_ADVERSARY if adversarial else BERNOULLI), Constant(formula(bound))
    variants, errata = {"corrected": Variant(Provenance.DERIVED if printed else Provenance.PRINTED)}, []
    if printed:
        variants["printed"] = Variant(Provenance.PRINTED, changes={right: formula(printed)})
        is_false = any(case.role == "erratum" for case in cases)
        errata.append(
            Erratum(
                Flaw.FALSE if is_false else Flaw.UNPROVEN,
                "The printed bound differs from the corrected one.",
                consequence=Consequence.FALLS if is_false else Consequence.MENDED,
                stands="The corrected bound is claimed in its place.",
                credit="Reported by the file that defines the claim.",
            )
        )
    return Claim(
        id,
        citation,
        E(run.regret) <= right,
        title=title,
        variants=variants,
        settings=own,
        hypotheses=[hypothesis(name, is_met) for name, is_met in (hypotheses or {}).items()],
        faults={
            name: Fault((inspect.getdoc(build) or name).split("\n")[0].rstrip("."), {run.policy: player(build, name)})
            for name, build in (faults or {}).items()
        },
        cases=cases,
        errata=errata,
    )
