"""Lets threads be told to stop. Ctrl-C reaches only the main thread, and Python cannot end another."""

from contextvars import ContextVar

import numpy as np
from numpy.typing import NDArray

Flag = NDArray[np.uint8]
"""One byte, which compiled code can read without the GIL."""


def new_flag() -> Flag:
    return np.zeros(1, np.uint8)


_NEVER_RAISED = new_flag()
FLAG: ContextVar[Flag] = ContextVar("flag", default=_NEVER_RAISED)
"""The flag that this thread obeys."""


def stop_if_asked() -> None:
    """The exception is one that nothing takes for a result, or keeps in a cache."""
    if FLAG.get()[0]:
        raise KeyboardInterrupt
