"""Any input of redjit.dask as a Dask array. Dask's own conversion would drop masks and gaps."""

import math
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from numpy.typing import NDArray

from redjit._containers import Contents, contents_of, is_xarray
from redjit._foreign import adopt
from redjit._masks import Masker, masker_of
from redjit._weights import broadcasts_to


def _can_be_checked_by_chunk(value: Any) -> bool:
    """Whether Dask can slice it as it is, so that a file's data stay on disk until `compute`."""
    if masker_of(value):
        return False
    is_sliceable = hasattr(value, "shape") and hasattr(value, "__getitem__")
    return is_sliceable and isinstance(getattr(value, "dtype", None), np.dtype)


def _checked_partition(frame: Any) -> Any:
    contents_of(frame)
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
    array, is_tensor, mask, masker = adopt(value)
    # The graph outlives this call, and a view of a tensor must not.
    data = da.asanyarray(array.copy() if is_tensor else array)
    if masker is None:
        return data
    # Dask cannot hash astropy's Masked, so each chunk is joined with its mask in a task.
    flags = _chunked_like(data, da.asarray(False if mask is None else mask), "the mask")
    return da.map_blocks(
        masker,
        data,
        da.broadcast_to(flags, data.shape, data.chunks),
        meta=masker(data._meta, False),
    )


def declared_masker(x: da.Array) -> Masker | None:
    """That of the chunks, as far as Dask knows them before it has computed any."""
    return masker_of(x._meta)


def _chunks_beside(operand: da.Array, x: da.Array, axis: int, name: str) -> Any:
    own, wanted = operand.chunks[axis], x.chunks[axis]
    if operand.shape[axis] == 1:
        return 1
    if not math.isnan(operand.shape[axis] + x.shape[axis]):
        return wanted
    if len(own) == len(wanted):
        return None
    raise ValueError(
        f"{name} has shape {operand.shape} and the input has shape {x.shape}, with other chunks "
        "where their sizes are unknown: call compute_chunk_sizes() first"
    )


def _chunked_like(x: da.Array, operand: da.Array, name: str) -> da.Array:
    """With the rank of `x`, and a chunk for each of its chunks, or one that broadcasts to them."""
    if not broadcasts_to(operand.shape, x.shape):
        raise ValueError(
            f"{name} has shape {operand.shape}, which does not broadcast to the input's shape "
            f"{x.shape}"
        )
    if operand.ndim < x.ndim:
        operand = operand[(None,) * (x.ndim - operand.ndim)]
    wanted = {axis: _chunks_beside(operand, x, axis, name) for axis in range(x.ndim)}
    if not operand.size:  # Dask does not rechunk an empty array
        return da.zeros(operand.shape, chunks=tuple(wanted.values()), dtype=operand.dtype)
    return operand.rechunk({axis: chunks for axis, chunks in wanted.items() if chunks is not None})


class Operands(NamedTuple):
    """The arrays of a reduction, in chunks that go together."""

    x: da.Array
    where: da.Array | None
    weights: da.Array | None

    @property
    def masker(self) -> Masker | None:
        return declared_masker(self.x)

    def stand_ins(self) -> tuple[NDArray[Any], NDArray[Any] | None, NDArray[Any] | None]:
        """At most one element each, which get the same errors, result types and result rank."""
        x = np.zeros([int(extent != 0) for extent in self.x.shape], self.x.dtype)
        where, weights = (None if one is None else np.ones((), one.dtype) for one in self[1:])
        return x, where, weights


def operands_of(a: Any, where: Any = None, weights: Any = None) -> Operands:
    x = as_dask_array(a)
    if where is None or where is True or where is np.True_:
        where = None
    else:
        where = _chunked_like(x, as_dask_array(where), "where")
    if weights is not None:
        weights = _chunked_like(x, as_dask_array(weights), "weights")
    return Operands(x, where, weights)


def _stretched_chunk(chunk: Any, other: Any) -> Contents:
    contents = adopt(chunk)
    shape = np.broadcast_shapes(contents.array.shape, np.shape(other))
    return contents._replace(array=np.broadcast_to(contents.array, shape))


def stretched(x: da.Array, other: da.Array) -> da.Array:
    """`x` broadcast against `other`, for a reduction alone. da.broadcast_to would drop a mask."""
    if broadcasts_to(other.shape, x.shape):
        return x
    axes = tuple(range(max(x.ndim, other.ndim)))
    meta = x._meta.reshape((0,) * len(axes))
    return da.blockwise(
        _stretched_chunk, axes, x, axes[-x.ndim :], other, axes[-other.ndim :], meta=meta
    )
