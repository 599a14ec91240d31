"""The setting model=FILE: a finite model in JSON or TOML."""

import json
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from bandit_bounds.bandits.finite.model import MAX_ENTRIES, FiniteModel
from bandit_bounds.core.errors import InputError, unknown
from bandit_bounds.core.files import read_text
from bandit_bounds.core.sampler import Floats
from bandit_bounds.formula.domain import real
from bandit_bounds.formula.expression import Var

FORMAT = 1
MAX_MEGABYTES = 20
MASS_TOLERANCE = 1e-6
LARGEST_REWARD = 1e12
_AXES = {
    "prior": ("parameter",),
    "means": ("parameter", "arm"),
    "outcomes": ("parameter", "arm", "outcome"),
    "rewards": ("outcome",),
}


def _by_lower_key(pairs: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if (name := key.strip().lower()) in fields:
            raise InputError(f"the key {name[:40]!r} is given twice")
        fields[name] = value
    return fields


def _read_fields(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_MEGABYTES)
    if not text.strip():
        raise InputError("the file is empty")
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
    try:
        fields = json.loads(text, object_pairs_hook=_by_lower_key) if is_json else tomllib.loads(text)
    except RecursionError:
        raise InputError("the file is nested too deeply; a model has at most three levels of lists") from None
    except ValueError as error:
        raise InputError(f"not valid {'JSON' if is_json else 'TOML'}: {error}") from None
    if not isinstance(fields, dict):
        raise InputError('expected an object, such as {"prior": [...], "means": [[...], ...]}')
    return _by_lower_key(fields.items())


def _table(fields: dict[str, Any], key: str, sizes: dict[str, tuple[int, str]]) -> Floats:
    """Read one nested list. `sizes` remembers each axis's length, and the list that set it."""
    axes = _AXES[key]
    layout = key + "".join(f"[{axis}]" for axis in axes)
    if key not in fields:
        raise InputError(f"missing the key {key!r}: {layout}")
    read_number = real(-LARGEST_REWARD, LARGEST_REWARD) if key == "rewards" else real(0, 1)
    entries = 0

    def read(value: Any, place: str, depth: int) -> Any:
        nonlocal entries
        if depth == len(axes):
            if isinstance(value, list | dict):
                raise InputError(f"{place} must be a number: the layout is {layout}")
            if (entries := entries + (2 if key == "means" else 1)) > MAX_ENTRIES:
                raise InputError(f"the model is too large: parameters × arms × outcomes is at most {MAX_ENTRIES:,}")
            try:
                return read_number("null" if value is None else str(value))
            except ValueError as error:
                raise InputError(f"{place}: {error}") from None
        if not isinstance(value, list) or not value:
            raise InputError(f"{place} must be a list with an entry per {axes[depth]}: the layout is {layout}")
        size, source = sizes.setdefault(axes[depth], (len(value), place))
        if len(value) != size:
            raise InputError(
                f"{place} has length {len(value)} but {source} has length {size}; each needs an entry per {axes[depth]}"
            )
        return [read(entry, f"{place}[{index}]", depth + 1) for index, entry in enumerate(value)]

    return np.array(read(fields[key], key, 0))


def _normalised(masses: Floats, key: str) -> Floats:
    totals = masses.sum(axis=-1, keepdims=True)
    if len(wrong := np.argwhere(abs(totals - 1) > MASS_TOLERANCE)):
        place = key + "".join(f"[{index}]" for index in wrong[0][:-1])
        total = totals[tuple(wrong[0])]
        raise InputError(f'{place} adds up to {total:.9g}, not 1 (a fraction may be written as "1/3")')
    return masses / totals


def read_model(path: str) -> FiniteModel:
    fields = _read_fields(Path(path))
    if fields.pop("format", FORMAT) != FORMAT:
        raise InputError(f"this version reads only models of format {FORMAT}")
    for key in fields:
        if key not in _AXES:
            raise unknown("key", key, _AXES)
    if ("means" in fields) == ("outcomes" in fields or "rewards" in fields):
        raise InputError("give either 'means' (Bernoulli arms), or 'outcomes' with 'rewards'")
    sizes: dict[str, tuple[int, str]] = {}
    prior = _normalised(_table(fields, "prior", sizes), "prior")
    if "means" in fields:
        return FiniteModel.bernoulli(prior, _table(fields, "means", sizes))
    rewards = _table(fields, "rewards", sizes)
    return FiniteModel(prior, _normalised(_table(fields, "outcomes", sizes), "outcomes"), rewards)


MODEL = Var("model", read_model, "a JSON or TOML file with a finite prior and its arms", is_file=True)
