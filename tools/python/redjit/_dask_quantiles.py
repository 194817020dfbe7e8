"""Medians and quantiles of a Dask array. They have no small state, so a task has whole slices."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np

import redjit
from redjit._dask_input import as_dask_array, operands_of
from redjit._weights import named_axes

if TYPE_CHECKING:
    from redjit._core import _Integers


def _with_whole_slices(x: da.Array, axes: tuple[int, ...]) -> da.Array:
    """The other axes are cut anew too, so that the chunks do not grow."""
    if all(x.numblocks[axis] == 1 for axis in axes):
        return x
    if not x.size:  # Dask does not rechunk an empty array
        return da.zeros_like(x, chunks=-1)
    others = None if np.isnan(x.size) else "auto"
    return x.rechunk({axis: -1 if axis in axes else others for axis in range(x.ndim)})


def _select(name: str, arguments: dict[str, Any], chunk: Any, where: Any) -> Any:
    return getattr(redjit, name)(chunk, keepdims=True, where=where, **arguments)


def select_lazily(
    name: str, a: Any, axis: _Integers | None, keepdims: bool, where: Any, arguments: dict[str, Any]
) -> da.Array:
    """`arguments` are the others of the function in `redjit` that has that name."""
    x = as_dask_array(a)
    named = named_axes(axis, x.ndim)
    axes = tuple(range(x.ndim)) if named is None else named
    operands = operands_of(_with_whole_slices(x, axes), where)
    task = partial(_select, name, {**arguments, "axis": axes})
    like, where_like, _ = operands.stand_ins()
    example = np.asarray(task(like, where_like))

    first = example.ndim - x.ndim  # the axes of q come before those of the data
    indices = tuple(range(first, example.ndim))
    meta = np.empty((0,) * example.ndim, example.dtype)
    result = da.blockwise(
        task,
        tuple(range(example.ndim)),
        *(operands.x, indices),
        *(operands.where, None if operands.where is None else indices),
        new_axes=dict(enumerate(example.shape[:first])),
        adjust_chunks={first + axis: 1 for axis in axes},
        align_arrays=False,
        meta=operands.masker(meta, False) if operands.masker else meta,
        token=name,
    )
    if keepdims:
        return result
    return result[tuple(0 if i - first in axes else slice(None) for i in range(result.ndim))]
