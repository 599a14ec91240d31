"""The ways to decide a statement, and which of them its shape allows. Only they say what evidence a verdict has."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from bandit_bounds.claims.case import Case
from bandit_bounds.claims.claim import Claim
from bandit_bounds.claims.trial import Trial, is_closed_form, prepare, quantities_in
from bandit_bounds.core.errors import InputError, MissingParameterError
from bandit_bounds.core.verdict import Comparison
from bandit_bounds.evidence import minimax
from bandit_bounds.evidence.comparing import compare_at_point
from bandit_bounds.evidence.families import can_be_hunted
from bandit_bounds.evidence.hunting import hardest_instance
from bandit_bounds.evidence.proofs import attempt_proof
from bandit_bounds.evidence.search import worst_found, worst_of
from bandit_bounds.evidence.simulation import cheaper_way, is_mean, simulate
from bandit_bounds.evidence.sweep import NoPointError, sweep
from bandit_bounds.formula.expression import Var, unwrapped, walk
from bandit_bounds.formula.quantity import quantity_of

EVERY_POLICY = "every-policy"


@dataclass(frozen=True)
class Method:
    name: str
    """`--exact` picks the method named "exact", and `--runs` the one named "simulation"."""
    kind: str
    description: str
    compare: Callable[[Trial], Comparison]

    @property
    def chooses_instance(self) -> bool:
        """It completes the settings itself, and tests the hypotheses on each instance that it tries."""
        return self.kind in ("adversaries", "minimax", EVERY_POLICY)

    @property
    def settings(self) -> tuple[Var, ...]:
        """Those that it reads in a way of its own."""
        return (minimax.HORIZON,) if self.kind in ("minimax", EVERY_POLICY) else ()


def _exact(way: str, trial: Trial) -> Comparison:
    if trial.claim.every is not None:
        return worst_of(trial, trial.instance.scope(way=way)(trial.changed(trial.claim.every)), way)
    return compare_at_point(trial, way)


def _search(way: str, trial: Trial) -> Comparison:
    families = trial.instance.scope(way=way)(trial.changed(trial.claim.search))
    return worst_found(trial, families, way) if families else compare_at_point(trial, way)


def _automatic(way: str, trial: Trial) -> Comparison:
    return _exact("exact", trial) if cheaper_way(trial) == "exact" else simulate(trial)


def _whole(way: str, trial: Trial) -> Comparison:
    # These load flint and z3, which reading the catalogue must not.
    from bandit_bounds.evidence.typed_point import at_typed_point
    from bandit_bounds.evidence.whole import decided

    return at_typed_point(trial) if way == "exact" else decided(trial, only_searched=way == "search")


def _under_laws(way: str, trial: Trial) -> Comparison:
    from bandit_bounds.evidence.under_laws import decided_under_laws

    return decided_under_laws(way, trial)


def _every_policy(way: str, trial: Trial) -> Comparison:
    from bandit_bounds.evidence.every_policy.search import compare

    return compare(trial)


def _proof(way: str, trial: Trial) -> Comparison:
    """A proof is of the whole region. Once a variable is typed, the rest are searched or swept."""
    if trial.is_for_the_prover:  # A typed bound can make it so.
        return _whole(way, trial)
    is_searched = trial.claim.search is not None
    if any(name in trial.instance for name in trial.claim.variables):
        if is_searched:
            return _search(way, trial)
        if not trial.is_closed_form and (missing := trial.region.domains):
            raise MissingParameterError(f"missing {next(iter(missing))}=…; give a whole point, or none for a proof")
        return sweep(trial)
    try:
        comparison, is_decided = attempt_proof(trial)
    except NoPointError:  # A sweep misses a thin region, such as a circle, which the prover's search can reach.
        if trial.is_closed_form and all(map(is_closed_form, trial.conditions)):
            return _whole(way, trial)
        raise
    return _search(way, trial) if is_searched and not is_decided else comparison


_KINDS: dict[str, tuple[str, Callable[[str, Trial], Comparison]]] = {
    "proof": ("a proof on the whole region; given a variable, the rest are tried at points", _proof),
    "whole-proof": ("a proof for every length; a given number is pinned, and given arrays are one point", _whole),
    "whole-search": ("a search over lengths and entries, confirmed in balls", _whole),
    "whole-point": ("both sides at the given point, in fractions and balls", _whole),
    "laws-proof": ("a proof for every law and number; a given number is pinned", _under_laws),
    "laws-search": ("a search over the laws and numbers that are not given", _under_laws),
    "laws-point": ("both sides at the given numbers, with their error bounded", _under_laws),
    "high-precision": ("mpmath, sweeping the variables that are not given", lambda _, trial: sweep(trial)),
    "search": ("an optimiser over what is not given, confirmed in high precision", _search),
    "exact": ("both sides at the given point", _exact),
    "simulation": ("Monte Carlo, until the confidence interval decides", lambda _, trial: simulate(trial)),
    "automatic": ("the exact method where it is within reach, and else simulation", _automatic),
    "adversaries": (
        "an optimiser over families of instances, confirmed on fresh seeds",
        lambda _, trial: hardest_instance(trial),
    ),
    "minimax": ("the lower bound that every policy meets; it can only refute", lambda _, t: minimax.lower_bound(t)),
    EVERY_POLICY: ("arguments in balls that hold for every policy; they can only refute", _every_policy),
}
_KNOWN: WeakKeyDictionary[Claim, tuple[Method, ...]] = WeakKeyDictionary()


def _by_shape(trial: Trial, ways: list[str]) -> dict[str, str]:
    claim = trial.claim
    if laws := [array.law for array in claim.arrays.values() if array.law]:
        has_one_law = len(laws) == len(claim.arrays) and not any(law.is_a_class for law in laws)
        return {"proof": "laws-proof", "search": "laws-search"} | ({"exact": "laws-point"} if has_one_law else {})
    if trial.is_for_the_prover:
        return {"proof": "whole-proof", "search": "whole-search", "exact": "whole-point"}
    if "simulation" in ways:
        methods = {way: way for way in ways if way in _KINDS} | (
            {"search": "adversaries"} if can_be_hunted(claim) else {}
        )
        methods |= {"minimax": "minimax"} if minimax.applies_to(claim) else {}
        return methods | ({EVERY_POLICY: EVERY_POLICY} if claim.is_typed and "rewards" in claim.variables else {})
    is_swept = claim.search is None and claim.every is None and trial.is_precise and bool(trial.region.domains)
    applies = {
        "proof": claim.argument is not None or (is_swept and trial.is_closed_form),
        "high-precision": is_swept,
        "search": claim.search is not None and claim.every is None,
        "exact": True,
    }
    kinds = [kind for kind, does in applies.items() if does]
    return {kind: kind for kind in kinds + ["search"] * (claim.search is not None)}


def methods_of(claim: Claim) -> tuple[Method, ...]:
    """The first is the default."""
    if claim not in _KNOWN:
        trial = prepare(claim, Case(), seed=0)
        quantity = quantity_of(next(filter(is_mean, walk(trial.statement)), unwrapped(trial.statement.left)))
        ways = quantity.ways if quantity else {}
        methods = []
        for name, kind in (claim.methods or _by_shape(trial, list(ways))).items():
            description, compare = _KINDS[kind]
            others = (other for other in quantities_in(trial.statement) if other is quantity or len(other.ways) > 1)
            docstrings = (inspect.getdoc(other.ways[name]) for other in others if name in other.ways)
            if kind != "automatic" and (own := next(filter(None, docstrings), None)):
                how = own.split("\n")[0].rstrip(".")
                description = how[0].lower() + how[1:] if how[1:2].islower() and not how.startswith("Monte") else how
            methods.append(Method(name, kind, description, partial(compare, name)))
        _KNOWN[claim] = tuple(methods)
    return _KNOWN[claim]


def method_of(claim: Claim, name: str | None) -> Method:
    methods = {method.name: method for method in methods_of(claim)}
    if name is not None and name not in methods:
        raise InputError(f"{claim.id} has no {name} method; it has: {', '.join(methods)}")
    return methods[name] if name else methods_of(claim)[0]
