"""The one function that turns a statement's text into a claim, for `prove`, `check`, `audit` and `paper.claim`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from bandit_bounds.bandits.process import Play
from bandit_bounds.bandits.settings import AGAINST, names_arms
from bandit_bounds.claims.case import check
from bandit_bounds.claims.claim import Claim, Hypothesis, Variant
from bandit_bounds.claims.source import Provenance
from bandit_bounds.claims.trial import CONTROLS
from bandit_bounds.core.errors import InputError, MissingParameterError
from bandit_bounds.formula.clauses import is_letter, sides_of
from bandit_bounds.formula.expression import Expression, Var, node, symbols_in, walk
from bandit_bounds.formula.instance import variables_in
from bandit_bounds.formula.observables import BINDERS, OBSERVABLES, UNSPECIFIC
from bandit_bounds.formula.parser import aliases, parse, tokens_of
from bandit_bounds.formula.tokens import MAX_CHARACTERS, UnknownNameError, name_of, require_distinct_letters
from bandit_bounds.reading.plays import DELTA, POLICY, best_place, free_name, names_of, play_of
from bandit_bounds.reading.where import read_where

READ_AS_PSEUDO_REGRET = (
    "The left side is read as the pseudo-regret, which is never larger than the expected regret to the best arm in "
    "hindsight. For that one write E[realised_regret]."
)
_REVERSED = {"≤": "≥", "<": ">", "≥": "≤", ">": "<"}


def is_statement(text: str) -> bool:
    """No id has a bracket or a sign of relation in it."""
    return bool(re.search(r"[<>≤≥=\[\\]", text))


def _side(text: str, names: Mapping[str, Expression]) -> Expression:
    try:
        return parse(text, names)
    except UnknownNameError as error:
        name, place = error.name[:40], str(error).split("\n")[1:]
        if "regret" not in names and any(
            pattern.search(text) for pattern in (*BINDERS.values(), OBSERVABLES["regret"])
        ):
            raise MissingParameterError(
                f"missing policy=… ({POLICY.meaning}), which `check` and `audit` take"
            ) from None
        if not is_letter(error.name) and (error.is_called or "regret" in names):
            raise
        if "regret" in names:
            raise MissingParameterError(f"the statement uses {name}; give its value, as in {name}=2") from None
        advice = f'give each variable a range, as in --where "{name} > 0" or --where "{name} real"'
        raise InputError("\n".join([f"unknown name {name!r}; {advice}", *place])) from None


def _loose_ends(statement: Expression, variables: Mapping[str, Var]) -> list[str]:
    ends = (end for part in walk(statement) if part.operator == "series" for end in part.ends)
    names = {name for end in ends if end.operator not in ("ceil", "floor") for name in symbols_in(end)}
    loose = sorted(name for name in names if not getattr(variables[name].domain, "whole", False))
    return [f'The ends of a sum must be whole. If {x} is, add --where "{x} integer".' for x in loose]


def read_claim(
    text: str,
    where: str | Iterable[str] = (),
    settings: Mapping[str, str] | None = None,
    *,
    run: Play | None = None,
    constants: Sequence[str] = (),
) -> Claim:
    """It is about the play `run`, or that of `policy=`, if there is one. `constants` need no mention in `where`."""
    if len(text) > 2 * MAX_CHARACTERS:
        raise InputError(f"a side of the statement is longer than {MAX_CHARACTERS:,} characters")
    text, settings, variables = " ".join(text.split()), settings or {}, dict[str, Var]()
    where = (where,) if isinstance(where, str) else tuple(where)
    require_distinct_letters(text)
    sides, signs = sides_of(text)
    if len(signs) != 1 or signs[0] not in _REVERSED:
        raise InputError('a statement needs exactly one of <=, >=, < and >, as in "E[regret] <= 25 sqrt(KT)"')
    if run:
        variables = variables_in([run.regret])
    elif "policy" in settings:
        run, variables = play_of(settings["policy"], settings)
        variables |= {"policy": POLICY, "against": AGAINST}
    names = names_of(run, variables, bool(OBSERVABLES["pulls"].search(text))) if run else {}
    spare = [name for name in settings if name not in (*variables, *names, *CONTROLS) and name_of(name) == name]
    declared, conditions, notes = read_where(where, names, constants)
    own = {name: free_name(name) for name in spare} | declared
    names = ({"delta": DELTA} if run else {}) | names | own
    names |= {alias: names[meant.name] for alias, meant in aliases(names).items() if run}
    left, right = (_side(side, names) for side in sides)
    statement, variables = node(signs[0], left, right), declared | variables
    hypotheses = [Hypothesis(f"where{number}", condition) for number, condition in enumerate(conditions, 1)]
    if not run:
        notes += _loose_ends(statement, own)
    else:
        if "environment" not in symbols_in(statement):
            raise InputError("the statement says nothing of the policy; write E[regret], E[pulls] or Pr[regret > …]")
        if run.policy not in walk(left):  # What is measured goes on the left.
            statement = node(_REVERSED[signs[0]], right, left)
        hypotheses += best_place(text, statement, is_searched=not names_arms(settings))
        tokens = (token for side in sides for token in tokens_of(side, names))
        notes += [READ_AS_PSEUDO_REGRET] * any((t.kind, t.text) == ("random", UNSPECIFIC) for t in tokens)
    if settings.get("policy", "").startswith("__main__:"):
        notes.append("To replay this elsewhere, save the class in a file and name it as policy=FILE.py:NAME.")
    return Claim(
        text,
        "typed",
        statement,
        variants={"corrected": Variant(Provenance.TYPED)},
        hypotheses=hypotheses,
        settings=list(variables.values()),
        cases=[] if run else [check()],
        notes=list(dict.fromkeys(notes)),
        is_typed=True,
        where=where,
    )
