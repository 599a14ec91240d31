"""Lets a record show itself in a notebook."""

from collections.abc import Callable
from typing import ClassVar


class Shown:
    _repr_html_: ClassVar[Callable[["Shown"], str]]
    """A notebook asks the record itself, but its writer is in a higher layer. The package's `__init__` sets this."""
