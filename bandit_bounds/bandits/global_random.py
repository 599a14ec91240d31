"""The generators behind `np.random` and `random`, lent to a policy that calls them in place of its own."""

import inspect
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

GLOBAL_GENERATORS = (np.random, random, *(getattr(draw, "__self__", None) for draw in (np.random.rand, random.random)))
"""What a copy of a player must share with the original, or its draws would go unseen."""

_LENT = threading.RLock()
_SEED = random.Random.seed
_ENTROPY = random.Random()
"""Stands in for the system's, from which a generator that is given no seed takes one."""


@contextmanager
def borrowed_globals() -> Iterator[None]:
    """One thread at a time may seed and use them. Their states are put back afterwards.

    A generator that is made without a seed, such as `default_rng()`, then follows `seed_globals` too.
    """
    borrower = threading.get_ident()

    def bits(count: int) -> int:
        return (_ENTROPY if threading.get_ident() == borrower else random.SystemRandom()).getrandbits(count)

    def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        _SEED(generator, bits(128) if a is None else a, version)

    with _LENT:
        of_numpy, of_python = np.random.get_state(legacy=False), random.getstate()
        numpys: Any = np.random.bit_generator
        pythons: Any = random.Random
        sources, numpys.randbits, pythons.seed = (numpys.randbits, pythons.seed), bits, seed
        try:
            yield
        finally:
            numpys.randbits, pythons.seed = sources
            np.random.set_state(of_numpy)
            random.setstate(of_python)


def seed_globals(key: int, run: int) -> None:
    """Three streams, unrelated to each other and to the run's own generator."""
    words = np.random.SeedSequence((key, run)).generate_state(8)
    np.random.seed(words[:4])
    random.seed(words[4:].astype("<u4").tobytes())
    _ENTROPY.seed(f"{key} {run}")


def next_global_draws() -> tuple[float, ...]:
    """Tells one state of theirs from another. Normal draws come in pairs, so a spare one is part of the state."""
    return np.random.standard_normal(), np.random.random(), random.gauss(), random.random()


def entropy_state() -> object:
    """It changes when a generator is made without a seed, or is copied."""
    return _ENTROPY.getstate()


def lasting_generators(build: Any) -> dict[str, str]:
    """The state of each generator that a class, or its file, holds. Those outlive a run."""
    members = [vars(base) for base in getattr(build, "__mro__", ())]
    functions = filter(inspect.isfunction, (build, *(member for space in members for member in space.values())))
    files = {id(function.__globals__): function.__globals__ for function in functions}
    states = {}
    for name, value in (item for space in (*members, *files.values()) for item in list(space.items())):
        if isinstance(value, np.random.Generator):
            states[name] = repr(value.bit_generator.state)
        elif isinstance(value, np.random.RandomState):
            states[name] = repr(value.get_state(legacy=False))
        elif type(value) is random.Random:
            states[name] = repr(value.getstate())
    return states
