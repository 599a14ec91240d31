"""The setting table=FILE: a user's losses or rewards. docs/formats.md has the rules."""

from pathlib import Path

from bandit_bounds.bandits.environments import LossTable
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.files import NPY_MAGIC, decode, read_bytes
from bandit_bounds.tables.rows import MAX_COLUMNS
from bandit_bounds.tables.table import Table, array_table, text_table
from bandit_bounds.tables.words import LOSS, REWARD, mentioning, named

MAX_MEGABYTES = 256
FEW_ARMS = 10
"""A table with more columns than this, and fewer rows than columns, may be transposed."""
_MEANINGS = {None: "losses (for rewards, add values=rewards)", "rewards": "rewards (each loss is 1 − reward)"}


def _sign_of_rewards(table: Table, file_name: str) -> str | None:
    """The nearest words decide: the arms' names, then the titles and comments, then the file's name."""
    places = {"the header has": table.names, "a line above has": table.above, "the file is": [file_name]}
    for place, names in places.items():
        if mentioning(LOSS, names):
            return None
        if found := mentioning(REWARD, names):
            return f"{place} {found[0]!r}, which suggests rewards"
    if found := named(r"(ad|advert|banner) (\d+|\w)", table.names):
        return f"the header has {found[0]!r}, which suggests clicks, and a click is a reward"
    return None


def read_loss_table(path: str, values: str | None = None, K: int | None = None) -> LossTable:
    return loss_table_of(read_bytes(path, MAX_MEGABYTES), path, values, K)


def loss_table_of(content: bytes, path: str, values: str | None, K: int | None) -> LossTable:
    kind = "reward" if values == "rewards" else "loss"
    try:
        if content.startswith(NPY_MAGIC):
            table = array_table(content, kind)
        else:
            text = decode(content)
            del content  # A large file need not be held twice.
            table = text_table(text, kind)
        losses = 1 - table.numbers if values == "rewards" else table.numbers
    except MemoryError:
        raise InputError("the table does not fit in the memory that is free; keep fewer rounds") from None
    n_rounds, n_arms = losses.shape
    if n_arms > max(n_rounds, FEW_ARMS) and not (K or table.names):
        other_way = f"or else add K={n_arms}" if n_arms <= MAX_COLUMNS else f"or keep {MAX_COLUMNS:,} arms at most"
        raise InputError(f"the table has more columns than rows; transpose it if its rows are the arms, {other_way}")
    if values is None and (sign := _sign_of_rewards(table, Path(path).name)):
        raise InputError(f"{sign}; add values=rewards, or values=losses if they are losses")
    size = f"{n_rounds:,} rounds of {n_arms} arms"
    return LossTable(losses, f"The table was read as {_MEANINGS.get(values, values)}: {size}{table.reading}.")
