"""Finds the masks that np.asarray would drop."""

import numpy as np

from redjit._errors import UnsupportedError

_ADVICE = (
    "put NaN in the masked places, with .filled(np.nan) or np.where(x.mask, np.nan, np.asarray(x)),"
    " and use a nan function like nanmean"
)


def has_masked_elements(value: object) -> bool:
    """As in numpy.ma and astropy, `mask` is true, or has flags, where the data are bad."""
    mask = getattr(value, "mask", None)
    # In pandas `mask` is a method, and in netCDF4 a switch.
    if mask is None or callable(mask) or isinstance(mask, int):
        return False
    flags = np.asarray(mask)
    return flags.dtype.kind in "biuV" and bool(np.count_nonzero(flags))


def refusal_of_mask(name: str, advice: str = _ADVICE) -> UnsupportedError:
    if name == "out":
        advice = "its mask would hide results, so give a plain array or tensor"
    return UnsupportedError(f"{name} is or holds a masked array, which is not supported: {advice}")
