"""Any input of redjit.dask as a Dask array. Dask's own conversion would drop masks and gaps."""

from typing import Any

import dask.array as da
import numpy as np

from redjit._containers import is_xarray, to_array
from redjit._foreign import adopt


def _can_be_checked_by_chunk(value: Any) -> bool:
    """Whether Dask can slice it as it is, so that a file's data stay on disk until `compute`."""
    if isinstance(value, np.ndarray):
        return not hasattr(value, "mask")
    is_sliceable = hasattr(value, "shape") and hasattr(value, "__getitem__")
    return is_sliceable and isinstance(getattr(value, "dtype", None), np.dtype)


def _checked_partition(frame: Any) -> Any:
    to_array(frame)
    return frame


def as_dask_array(value: Any) -> da.Array:
    if isinstance(value, da.Array):
        return value
    if is_xarray(value):
        return as_dask_array(value.data)
    if isinstance(value, list | tuple) and any(isinstance(item, da.Array) for item in value):
        return da.stack([as_dask_array(item) for item in value])
    if hasattr(value, "map_partitions") and hasattr(value, "to_dask_array"):
        return value.map_partitions(_checked_partition, meta=value).to_dask_array()
    if hasattr(value, "to_dask_array") or _can_be_checked_by_chunk(value):
        return da.asanyarray(value)
    array, is_tensor = adopt(value)
    # The graph outlives this call, and a view of a tensor must not.
    return da.asanyarray(array.copy() if is_tensor else array)
