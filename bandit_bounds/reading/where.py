"""Reads --where: the names that it declares or defines, each with its range, and the conditions that are left."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from bandit_bounds.core.errors import InputError
from bandit_bounds.formula.arithmetic import entry
from bandit_bounds.formula.clauses import Clause, infinity_sign, variables_in
from bandit_bounds.formula.domain import Domain
from bandit_bounds.formula.expression import OVER_AN_INDEX, Expression, Var, node, symbol, symbols_in, unwrapped, walk
from bandit_bounds.formula.notation import to_text
from bandit_bounds.formula.parser import parse, related
from bandit_bounds.formula.region import Region
from bandit_bounds.formula.sequences import Array, Recurrence, Shape, element, elements_in
from bandit_bounds.formula.shapes import Shaped, shaped
from bandit_bounds.formula.tokens import HAS_DRAWS, function_key, name_of, sequence_key, spelling
from bandit_bounds.reading.definitions import Definitions, recurrence
from bandit_bounds.reading.draws import drawn, law_of, with_conditions
from bandit_bounds.reading.indices import function_defined_by, indices_of


def _conditions(clause: Clause, names: Mapping[str, Expression]) -> Iterator[Expression]:
    for sign, groups in zip(clause.signs, itertools.pairwise(clause.groups), strict=not clause.family):
        for left, right in itertools.product(*groups):
            order = infinity_sign(right) - infinity_sign(left)
            if not infinity_sign(left) and not infinity_sign(right):
                yield related(sign, parse(left, names), parse(right, names))
            elif not order or sign not in ("≤<≠" if order > 0 else "≥>≠"):
                raise InputError(f"the region is empty: nothing has {left.strip()} {sign} {right.strip()}")


def _is_whole(tree: Expression, region: Region) -> bool:
    if (tree := unwrapped(tree)).operator in ("+", "-", "*"):
        return all(_is_whole(part, region) for part in tree.operands)
    is_declared = tree.operator == "symbol" and region.domains[tree.name].whole
    return is_declared or tree.operator in ("ceil", "floor") or (tree.operator == "number" and tree.number % 1 == 0)


def for_all(condition: Expression) -> Expression:
    return reduce(lambda inner, name: node("forall", inner, entry(name)), sorted(condition.unbound), condition)


class Where:
    """`known` are the names of a play, and `constants` names that need no mention. They come first."""

    def __init__(
        self, statement: str, clauses: Sequence[Clause], known: Mapping[str, Expression], constants: Sequence[str] = ()
    ) -> None:
        self.notes = [clause.note for clause in clauses if clause.note]
        self._indices = indices_of("" if known else statement, [] if known else clauses)
        self._shapes: dict[str, Shape] = {}
        self.names = {**known, **{sequence_key(stem): element(stem) for stem in self._indices.sequences}}
        functions = filter(None, map(function_defined_by, clauses))
        taken = self._indices.declared | ({"E", "Var"} if any(clause.family for clause in clauses) else set())
        self._functions = {name: arguments for name, arguments in functions if name not in taken}
        self.names |= {function_key(name): node("applied", *map(entry, own)) for name, own in self._functions.items()}
        dimensions = self._declare_arrays(clauses)
        random = drawn(clauses, self._indices.sequences)
        if random and known:
            raise InputError("a statement about a policy takes no variables with laws of their own")
        self.names |= {name: element(name) for name in random if name not in self._indices.sequences}
        self.names |= {HAS_DRAWS: symbol(HAS_DRAWS)} if random else {}
        scalars = variables_in([(c, self._local(c)) for c in clauses], self.names, [*constants, *dimensions])
        self.names |= {name: symbol(name) for name in scalars}
        declared = (parse(name, self.names | self._local(c)) for c in clauses if c.is_whole for name in c.declared)
        whole = {*dimensions, *(name.name for name in declared if name.operator == "symbol")}
        laws = {name: law_of(c, self.names | self._local(c)) for name, c in random.items()}
        counts = [law.parameters[0] for law in laws.values() if law.family == "Binomial"]
        pinned = (c for c in clauses if list(c.signs) == ["="] and c.groups[1][0].strip().isdigit())
        whole |= {
            name for c in pinned if (name := name_of(c.groups[0][0])) in scalars and (self._indices.bound or counts)
        }
        self._definitions = Definitions(set(scalars) - whole - set(constants))
        conditions = [condition for c in clauses for condition in _conditions(c, self.names | self._local(c))]
        conditions = [condition for condition in conditions if not self._definitions.take(condition)]
        defined = {name for kind, name, _ in self._definitions.equations if kind == "symbol"}
        domains = {x: Domain(whole=x in whole, beyond_doubles=x not in whole) for x in scalars if x not in defined}
        self.region = Region(domains, definitions=tuple(self._definitions.equations.values()))
        expanded = self._definitions.expanded
        laws = {name: replace(law, parameters=tuple(map(expanded, law.parameters))) for name, law in laws.items()}
        self._laws, conditions = with_conditions(laws, [*map(expanded, conditions)])
        self._settle(clauses, [*(symbol(name) >= 1 for name in dimensions), *conditions])
        for count in map(expanded, counts):
            if not _is_whole(count, self.region):
                raise InputError(f'the n of Binomial(n, p) must be whole; declare it, as in "{to_text(count)} in N"')
        # A play needs a value for each name, so there "c = 2" is the same as the setting c=2.
        self.variables = {
            name: Var(name, domain, str(line), float(domain.low) if known and domain.low == domain.high else None)
            for (name, domain), line in zip(self.region.domains.items(), self.region.lines, strict=False)
        }

    def _local(self, clause: Clause) -> dict[str, Expression]:
        """A function's arguments, or the indices at which a condition holds."""
        name, arguments = function_defined_by(clause) or ("", [])
        return {x: entry(x) for x in (arguments if name in self._functions else self._indices.free_in(clause))}

    def _declare_arrays(self, clauses: Sequence[Clause]) -> list[str]:
        """Returns the names of their dimensions."""
        dimensions = [name for clause in clauses for name in map(name_of, clause.shape) if name]
        for clause in (clause for clause in clauses if clause.shape):
            for name in clause.declared:
                stem, below = spelling(name)
                if not below and stem in self._indices.sequences:
                    raise InputError(
                        f"{stem} is a vector or matrix, whose entries are not taken; write it as a sequence"
                    )
                name = stem if below and stem in self._indices.sequences else name
                self._shapes[name] = tuple(parse(size, dimensions) for size in clause.shape)
                if not (below and name == stem):
                    self.names[name] = element(name)
        sizes = {size for shape in self._shapes.values() for size in shape}
        self.names |= {f"I_{size.name}": node("identity", size) for size in sizes if size.operator == "symbol"}
        if len(sizes) == 1 and "I" not in (*self._indices.declared, *self._shapes):
            self.names["I"] = node("identity", *sizes)
        return list(dict.fromkeys(dimensions))

    def _settle(self, clauses: Sequence[Clause], conditions: list[Expression]) -> None:
        recurrences: dict[str, Recurrence] = {}
        for rule in list(conditions):
            if (found := recurrence(rule, conditions)) and rule.left.name not in recurrences:
                recurrences[rule.left.name] = self._started(rule.left.name, found[0])
                conditions = [other for other in conditions if other not in (rule, *found[1])]
                self.region = replace(self.region, definitions=(*self.region.definitions, *found[1], rule))
        for name, own in recurrences.items():
            self._shapes[name] = self._shapes.get(name) or shaped(own.initial[0], self._shapes).shape
        for name, own in recurrences.items():
            parts = [shaped(part, self._shapes) for part in (*own.initial, own.rule)]
            if any(part.shape != self._shapes[name] or part.is_row for part in parts):
                raise InputError(f"the first value of {name} and its recurrence must have the same shape")
            trees = tuple(part.tree for part in parts)
            recurrences[name] = replace(own, initial=trees[:-1], rule=trees[-1], shape=self._shapes[name])
        whole = {
            spelling(name)[0] for clause in clauses if clause.is_whole for name in clause.declared if spelling(name)[1]
        }
        defined = {name for kind, name, _ in self._definitions.equations if kind == "element"} | recurrences.keys()
        counts = dict.fromkeys([*self._shapes, *self._laws], 0) | self._indices.sequences
        if clash := [name for name in self._laws if name in defined or name in self._shapes]:
            raise InputError(f"{clash[0]} has a law, so it is a number, and cannot be defined as well")
        arrays = {
            name: Array(count, Domain(whole=name in whole), self._shapes.get(name, ()), self._laws.get(name))
            for name, count in counts.items()
            if name not in defined
        }
        region = replace(self.region, arrays=arrays | dict(self.region.arrays), recurrences=recurrences)
        self.region = region = region.given(*(for_all(self._number(condition)) for condition in conditions))
        if region.has_undefined_end:
            raise InputError("an end of a range is undefined or too large")
        ranges = [*region.domains.values(), *(array.domain for array in region.arrays.values())]
        for domain, line in zip(ranges, region.lines, strict=False):
            if domain.is_empty:
                raise InputError(f"the range {line} is empty")

    def _started(self, name: str, own: Recurrence) -> Recurrence:
        """One with no first value begins at a free one."""
        if own.initial:
            return own
        first, rest, region = f"{name}_{own.start}", [entry(x) for x in own.indices[1:]], self.region
        if not rest and not self._shapes.get(name):
            self.region = replace(region, domains={**region.domains, first: Domain(beyond_doubles=True)})
            return replace(own, initial=(symbol(first),))
        self._shapes[first] = self._shapes.get(name, ())
        self.region = replace(region, arrays={**region.arrays, first: Array(len(rest), shape=self._shapes[first])})
        return replace(own, initial=(element(first, *rest),))

    def _number(self, tree: Expression) -> Expression:
        return shaped(tree, self._shapes).tree

    def meaning(self, tree: Expression) -> Shaped:
        """Of a side of the statement: with its definitions written out, and its variables given their ranges."""
        read = shaped(self._definitions.expanded(tree), self._shapes)
        if loose := [
            x for x in self._indexing(read.tree) if x in self.region.domains and not self.region.domains[x].whole
        ]:
            raise InputError(f'an index must be a whole number; add --where "{loose[0]} integer"')
        return replace(read, tree=read.tree.at(**self.variables))

    def refuse_limits_on_an_index(self, statement: Expression) -> None:
        """They would seem to narrow a sum or a condition, and do not."""
        region = self.region
        for name in sorted((self._indices.bound & region.domains.keys()) - symbols_in(statement)):
            if region.arrays and region.domains[name].low > 1:
                raise InputError(f"{name} is an index, and a condition holds at every index; leave out its range")

    def _indexing(self, tree: Expression) -> set[str]:
        indices = [index for part in elements_in(tree) for index in part.arguments]
        indices += [
            end for part in walk(tree) if part.operator in OVER_AN_INDEX and self.region.arrays for end in part.ends
        ]
        return {name for index in indices if index.operator not in ("ceil", "floor") for name in symbols_in(index)}
