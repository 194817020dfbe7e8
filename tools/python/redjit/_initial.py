"""Converts `initial=` as NumPy does."""

from typing import Any

import numpy as np

from redjit._errors import UnsupportedError
from redjit._masks import flags_of, hides_something, refusal_of_mask


def as_number(initial: Any, dtype: np.dtype[Any]) -> int | float:
    """The value that it has in a result of that type. A time becomes its count of ticks."""
    if shape := np.shape(initial):
        raise UnsupportedError(f"initial has shape {tuple(shape)}, but must be a scalar")
    if hides_something(flags_of(initial)):
        raise refusal_of_mask("initial", "give a number")
    # NumPy cannot convert to a tensor's bfloat16, so that is left to the kernel.
    cell = np.empty((), float if dtype.kind == "V" else dtype)
    with np.errstate(over="ignore"):
        cell[()] = initial
    if cell.dtype.kind == "f":
        return float(cell)
    return int(cell.view(np.int64) if dtype.kind in "mM" else cell)
