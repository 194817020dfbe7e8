"""Finds the masks that np.asarray would drop, and makes masked arrays of each family."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redjit._errors import UnsupportedError
from redjit._loaded import is_instance

# Makes a masked array from data and a mask of their shape.
Masker = Callable[[Any, Any], Any]


def as_numpy_masked(data: Any, mask: Any) -> Any:
    return np.ma.MaskedArray(data, mask)


def as_astropy_masked(data: Any, mask: Any) -> Any:
    return importlib.import_module("astropy.utils.masked").Masked(data, mask)


def is_numpy_masked(value: object) -> bool:
    return is_instance(value, "numpy.ma", "MaskedArray")


def is_nddata(value: object) -> bool:
    return is_instance(value, "astropy.nddata", "NDData")


def flags_of(value: object) -> NDArray[Any] | None:
    """As in numpy.ma and astropy, `mask` is true, or has flags, where the data are bad."""
    mask = getattr(value, "mask", None)
    # In pandas `mask` is a method, and in netCDF4 a switch.
    if mask is None or callable(mask) or (isinstance(mask, int) and not is_nddata(value)):
        return None
    flags = np.asarray(mask)
    return flags if flags.dtype.kind in "biuV" else None


def masker_of(value: object) -> Masker | None:
    """What makes masked arrays of the value's family, or None if it has no mask."""
    if is_instance(value, "astropy.utils.masked", "Masked"):
        return as_astropy_masked
    return None if flags_of(value) is None else as_numpy_masked


def hides_something(flags: NDArray[Any] | None) -> bool:
    if flags is None:
        return False
    return bool(np.count_nonzero(flags) if flags.dtype.kind == "V" else flags.any())


def as_bools(flags: NDArray[Any]) -> NDArray[np.bool_]:
    """In place for flags of one byte, since a kernel takes any byte but 0 for true."""
    if flags.dtype.kind == "V":
        raise refusal_of_mask("the input", "its mask has fields, so give one field at a time")
    return flags.view(bool) if flags.itemsize == 1 else flags != 0


def refusal_of_mask(name: str, advice: str) -> UnsupportedError:
    return UnsupportedError(f"{name} is or holds a masked array, which is not supported: {advice}")
