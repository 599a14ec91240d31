"""What is known of a random variable in a lemma: its law, or a class of laws."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from bandit_bounds.formula.expression import Expression, children, walk

FAMILIES: Mapping[str, tuple[str, Callable[..., list[Expression]]]] = {
    "Bernoulli": ("p", lambda p: [p >= 0, p <= 1]),
    "Binomial": ("n, p", lambda n, p: [n >= 0, p >= 0, p <= 1]),
    "Rademacher": ("", list),
    "Poisson": ("mean", lambda mean: [mean > 0]),
    "Uniform": ("a, b", lambda a, b: [a < b]),
    "Exponential": ("rate", lambda rate: [rate > 0]),
    "Beta": ("a, b", lambda a, b: [a > 0, b > 0]),
    "Normal": ("mean, variance", lambda _, variance: [variance > 0]),
    "random": ("", list),
    "iid": ("", list),
    "martingale": ("", list),
    "subgaussian": ("sigma", lambda sigma: [sigma > 0]),
}
"""Each with its parameters, and the conditions under which it exists."""
CLASSES = ("random", "iid", "martingale", "subgaussian")
OVER_DRAWS = ("mean", "chance")


@dataclass(frozen=True)
class Distribution:
    """The draws of a sequence are independent, unless they are a martingale's differences."""

    family: str
    parameters: tuple[Expression, ...] = ()
    conditions: tuple[Expression, ...] = ()
    """They narrow a class, and speak of one draw with no index: X ≤ 1, or E[X²] ≤ v. For a martingale they hold
    given the past."""

    @property
    def is_a_class(self) -> bool:
        return self.family in CLASSES


def speaks_of_draws(tree: Expression) -> bool:
    return any(part.operator in OVER_DRAWS for part in walk(tree))


def unaveraged(tree: Expression) -> Iterator[Expression]:
    """The elements that stand in no E or Pr."""
    if tree.operator == "element":
        yield tree
    if tree.operator not in OVER_DRAWS:
        for child in children(tree):
            yield from unaveraged(child)
