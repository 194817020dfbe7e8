"""What the parts of the xarray accessor share: dimensions by name, and the two kinds of object."""

from collections.abc import Callable, Hashable, Iterable
from types import EllipsisType
from typing import TypeVar

import xarray as xr

Labelled = TypeVar("Labelled", xr.DataArray, xr.Dataset)
Dims = str | Iterable[Hashable] | EllipsisType | None


def listed(dim: Dims, every: Iterable[Hashable]) -> list[Hashable]:
    if dim is None or dim is ...:
        return list(every)
    return [dim] if isinstance(dim, str) or not isinstance(dim, Iterable) else list(dim)


def check_dims(dims: list[Hashable], known: list[Hashable]) -> None:
    if unknown := [dim for dim in dims if dim not in known]:
        raise ValueError(f"dim has {unknown}, but the dimensions are {known}")


def through_dataset(labelled: Labelled, function: Callable[[xr.Dataset], xr.Dataset]) -> Labelled:
    """Applies a function of a Dataset to either kind of object."""
    if isinstance(labelled, xr.Dataset):
        return function(labelled)
    key = object()
    result = function(labelled.to_dataset(name=key))[key]
    result.name = labelled.name
    return result
