"""redjit's reductions over Dask arrays, lazily: each chunk is read once, and only states travel.

The arguments are those of the functions in `redjit`, without `out`. All after `axis` are keywords,
and `split_every` is the number of states that one task merges, or a dict of that for each axis.

>>> import dask.array as da, redjit.dask
>>> float(redjit.dask.var(da.arange(5.0, chunks=2)).compute())
2.0
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import dask.array as da
import numpy as np

from redjit import _core
from redjit._dask_input import as_dask_array
from redjit._dask_tree import SplitEvery, stand_in, tree_reduce

if TYPE_CHECKING:
    from redjit._core import _Axes, _DType, _Integers, _Stats

__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "logsumexp", "max", "mean", "min",
    "min_max", "nanargmax", "nanargmin", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd",
    "nansum", "nanvar", "prod", "reduce", "std", "std_mean", "sum", "var", "var_mean",
    "vector_norm",
]  # fmt: skip

_Function = TypeVar("_Function", bound=Callable[..., Any])
_NORMS = {0: "count_nonzero", 1: "l1", 2: "l2", math.inf: "abs_max"}


def _refuse_all_nan(indices: Any) -> Any:
    if np.any(indices < 0):
        raise ValueError("All-NaN slice encountered")
    return indices


def _lazily(name: str, a: Any, axis: _Axes, split_every: SplitEvery, **attributes: Any) -> Any:
    x = as_dask_array(a)
    example = getattr(_core, name)(stand_in(x), axis, **attributes)
    request = _core.request_text(name, axis, **attributes)
    if isinstance(example, tuple):
        return tree_reduce(x, request, example, name, split_every)
    finish = _refuse_all_nan if name.startswith("nanarg") else None
    return tree_reduce(x, request, (example,), name, split_every, finish)[0]


def _named(name: str, function: _Function) -> _Function:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Lazily, for a Dask array.\n\n{getattr(_core, name).__doc__}"
    return function


class _Plain(Protocol):
    def __call__(
        self, a: Any, axis: _Axes = None, *, keepdims: bool = False, split_every: SplitEvery = None
    ) -> Any: ...


class _Typed(Protocol):
    def __call__(
        self,
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        keepdims: bool = False,
        split_every: SplitEvery = None,
    ) -> Any: ...


class _Corrected(Protocol):
    def __call__(
        self,
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        ddof: float = 0,
        correction: float | None = None,
        keepdims: bool = False,
        split_every: SplitEvery = None,
    ) -> Any: ...


def _plain(name: str) -> _Plain:
    def function(
        a: Any, axis: _Axes = None, *, keepdims: bool = False, split_every: SplitEvery = None
    ) -> Any:
        return _lazily(name, a, axis, split_every, keepdims=keepdims)

    return _named(name, function)


def _typed(name: str) -> _Typed:
    def function(
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        keepdims: bool = False,
        split_every: SplitEvery = None,
    ) -> Any:
        return _lazily(name, a, axis, split_every, dtype=dtype, keepdims=keepdims)

    return _named(name, function)


def _corrected(name: str) -> _Corrected:
    def function(
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        ddof: float = 0,
        correction: float | None = None,
        keepdims: bool = False,
        split_every: SplitEvery = None,
    ) -> Any:
        divisor = {"ddof": ddof, "correction": correction}
        return _lazily(name, a, axis, split_every, dtype=dtype, keepdims=keepdims, **divisor)

    return _named(name, function)


sum, nansum, prod, nanprod = map(_typed, ["sum", "nansum", "prod", "nanprod"])
mean, nanmean, logsumexp = map(_typed, ["mean", "nanmean", "logsumexp"])
var, nanvar, var_mean = map(_corrected, ["var", "nanvar", "var_mean"])
std, nanstd, std_mean = map(_corrected, ["std", "nanstd", "std_mean"])
min, nanmin, max, nanmax, min_max = map(_plain, ["min", "nanmin", "max", "nanmax", "min_max"])
argmin, nanargmin, argmax, nanargmax = map(_plain, ["argmin", "nanargmin", "argmax", "nanargmax"])
any, all, count_nonzero = map(_plain, ["any", "all", "count_nonzero"])


def _cast(dtype: np.dtype[Any], result: Any) -> Any:
    return result.astype(dtype)


def vector_norm(
    x: Any,
    *,
    axis: _Axes = None,
    keepdims: bool = False,
    ord: float = 2,
    split_every: SplitEvery = None,
) -> da.Array:
    """The norm of order 0, 1, 2 or inf over `axis`, lazily."""
    x = as_dask_array(x)
    example = _core.vector_norm(stand_in(x), axis=axis, keepdims=keepdims, ord=ord)
    stat = "l2" if x.size == 0 else _NORMS.get(ord, "l2")  # every norm of nothing is 0
    is_count = stat == "count_nonzero"
    dtype = None if is_count else example.dtype
    request = _core.request_text(stat, axis, keepdims=keepdims, dtype=dtype)
    finish = partial(_cast, example.dtype) if is_count else None
    return tree_reduce(x, request, (example,), "vector_norm", split_every, finish)[0]


def reduce(
    x: Any,
    stats: _Stats,
    axis: _Integers | None = None,
    *,
    keepdims: bool | None = None,
    correction: float | None = None,
    ddof: float | None = None,
    dtype: _DType = None,
    skip_nan: bool = False,
    dialect: str | None = None,
    noop_with_empty_axes: bool = False,
    select_last_index: bool = False,
    index_dtype: _DType = None,
    split_every: SplitEvery = None,
) -> tuple[da.Array, ...]:
    """A tuple of lazy statistics, which share one pass over `x` if they are computed together."""
    x = as_dask_array(x)
    axis = tuple(axis) if isinstance(axis, Iterator) else axis
    attributes: dict[str, Any] = {
        "keepdims": keepdims,
        "correction": correction,
        "ddof": ddof,
        "dtype": dtype,
        "skip_nan": skip_nan,
        "dialect": dialect,
        "noop_with_empty_axes": noop_with_empty_axes,
        "select_last_index": select_last_index,
        "index_dtype": index_dtype,
    }
    request = _core.request_text(stats, axis, **attributes)
    examples = _core.reduce(stand_in(x), stats, axis, **attributes)
    return tree_reduce(x, request, examples, "reduce", split_every)
