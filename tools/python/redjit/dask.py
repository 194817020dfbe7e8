"""redjit's reductions over Dask arrays, lazily.

A reduction reads each chunk once, and only small partial results, called states, move between
workers. Medians and quantiles may rechunk the array.

The arguments are those of the functions in `redjit`, without `out`. All after `axis` are keywords,
except in the averages. `where` and `weights` may be Dask arrays too. `split_every` is the number of
states that one task merges, or a dict of that for each axis.

>>> import dask.array as da, redjit.dask
>>> float(redjit.dask.var(da.arange(5.0, chunks=2)).compute())
2.0
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeVar

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

import redjit
from redjit import _core
from redjit._containers import Contents
from redjit._dask_input import as_dask_array, declared_masker, operands_of, stretched
from redjit._dask_quantiles import select_lazily
from redjit._dask_tasks import Results
from redjit._dask_tree import SplitEvery, tree_reduce
from redjit._foreign import zero_unless
from redjit._weights import (
    aligned_weights,
    check_vectors,
    check_weight_sums,
    dot_dtype,
    named_axes,
    with_axis_last,
)

if TYPE_CHECKING:
    from redjit._core import _Axes, _DType, _Initial, _Integers, _Stats

__all__ = [
    "all", "any", "argmax", "argmin", "average", "count_nonzero", "logsumexp", "max", "mean",
    "median", "min", "min_max", "nanargmax", "nanargmin", "nanaverage", "nanmax", "nanmean",
    "nanmedian", "nanmin", "nanpercentile", "nanprod", "nanquantile", "nanstd", "nansum", "nanvar",
    "percentile", "prod", "quantile", "reduce", "std", "std_mean", "sum", "var", "var_mean",
    "vecdot", "vector_norm",
]  # fmt: skip

_Function = TypeVar("_Function", bound=Callable[..., Any])
_NORMS = {0: "count_nonzero", 1: "l1", 2: "l2", math.inf: "abs_max"}


def _check_indices(message: str, results: Results) -> None:
    if np.any(results[0] < 0):
        raise ValueError(message)


def _lazily(
    name: str,
    a: Any,
    axis: _Axes,
    where: Any,
    split_every: SplitEvery,
    initial: _Initial = None,
    **attributes: Any,
) -> Any:
    operands = operands_of(a, where)
    like, where_like, _ = operands.stand_ins()
    given: dict[str, Any] = {"where": where_like, **attributes}
    if initial is not None:
        given["initial"] = initial
    # The function has the errors. Its result may be np.ma.masked, which does not show the type.
    getattr(_core, name)(Contents(like, masker=operands.masker), axis, **given)
    examples = _core.reduce(like, name, axis, **given)
    check = None
    if "arg" in name:
        skips_nan = name.startswith("nan")
        reason = "All-NaN slice encountered" if skips_nan else "a slice has no index"
        hint = "" if where_like is None else ": where may have chosen nothing in it"
        check = partial(_check_indices, reason + hint)
    request = _core.request_text(name, axis, **attributes)
    results = tree_reduce(
        operands, request, examples, name, split_every, initial=initial, check=check
    )
    return results if len(results) > 1 else results[0]


def _named(name: str, function: _Function) -> _Function:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Lazily, for a Dask array.\n\n{inspect.getdoc(getattr(redjit, name))}"
    return function


class _Plain(Protocol):
    def __call__(
        self,
        a: Any,
        axis: _Axes = None,
        *,
        keepdims: bool = False,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any: ...


class _Extreme(Protocol):
    def __call__(
        self,
        a: Any,
        axis: _Axes = None,
        *,
        keepdims: bool = False,
        initial: _Initial = None,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any: ...


class _Typed(Protocol):
    def __call__(
        self,
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        keepdims: bool = False,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any: ...


class _Total(Protocol):
    def __call__(
        self,
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        keepdims: bool = False,
        initial: _Initial = None,
        where: Any = True,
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
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any: ...


def _plain(name: str) -> _Plain:
    def function(
        a: Any,
        axis: _Axes = None,
        *,
        keepdims: bool = False,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any:
        return _lazily(name, a, axis, where, split_every, keepdims=keepdims)

    return _named(name, function)


def _extreme(name: str) -> _Extreme:
    def function(
        a: Any,
        axis: _Axes = None,
        *,
        keepdims: bool = False,
        initial: _Initial = None,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any:
        return _lazily(name, a, axis, where, split_every, initial, keepdims=keepdims)

    return _named(name, function)


def _typed(name: str) -> _Typed:
    def function(
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        keepdims: bool = False,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any:
        return _lazily(name, a, axis, where, split_every, dtype=dtype, keepdims=keepdims)

    return _named(name, function)


def _total(name: str) -> _Total:
    def function(
        a: Any,
        axis: _Axes = None,
        *,
        dtype: _DType = None,
        keepdims: bool = False,
        initial: _Initial = None,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any:
        return _lazily(name, a, axis, where, split_every, initial, dtype=dtype, keepdims=keepdims)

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
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any:
        divisor = {"ddof": ddof, "correction": correction}
        return _lazily(name, a, axis, where, split_every, dtype=dtype, keepdims=keepdims, **divisor)

    return _named(name, function)


sum, nansum, prod, nanprod = map(_total, ["sum", "nansum", "prod", "nanprod"])
mean, nanmean, logsumexp = map(_typed, ["mean", "nanmean", "logsumexp"])
var, nanvar, var_mean = map(_corrected, ["var", "nanvar", "var_mean"])
std, nanstd, std_mean = map(_corrected, ["std", "nanstd", "std_mean"])
min, nanmin, max, nanmax, min_max = map(_extreme, ["min", "nanmin", "max", "nanmax", "min_max"])
argmin, nanargmin, argmax, nanargmax = map(_plain, ["argmin", "nanargmin", "argmax", "nanargmax"])
any, all, count_nonzero = map(_plain, ["any", "all", "count_nonzero"])


class _Median(Protocol):
    def __call__(
        self, a: Any, axis: _Integers | None = None, *, keepdims: bool = False, where: Any = True
    ) -> da.Array: ...


class _Quantile(Protocol):
    def __call__(
        self,
        a: Any,
        q: ArrayLike,
        axis: _Integers | None = None,
        *,
        method: str = "linear",
        keepdims: bool = False,
        weights: None = None,
        where: Any = True,
    ) -> da.Array: ...


def _median(name: str) -> _Median:
    def function(
        a: Any, axis: _Integers | None = None, *, keepdims: bool = False, where: Any = True
    ) -> da.Array:
        return select_lazily(name, a, axis, keepdims, where, {})

    return _named(name, function)


def _quantile(name: str) -> _Quantile:
    def function(
        a: Any,
        q: ArrayLike,
        axis: _Integers | None = None,
        *,
        method: str = "linear",
        keepdims: bool = False,
        weights: None = None,
        where: Any = True,
    ) -> da.Array:
        own_q = q if np.isscalar(q) else np.array(q)  # the graph outlives this call
        arguments = {"q": own_q, "method": method, "weights": weights}
        return select_lazily(name, a, axis, keepdims, where, arguments)

    return _named(name, function)


median, nanmedian = map(_median, ["median", "nanmedian"])
quantile, nanquantile = map(_quantile, ["quantile", "nanquantile"])
percentile, nanpercentile = map(_quantile, ["percentile", "nanpercentile"])


def _cast(dtype: np.dtype[Any], results: Results) -> Results:
    return (results[0].astype(dtype),)


def _greatest_size_or_zero(results: Results) -> Results:
    return (zero_unless(*results),)


def vector_norm(
    x: Any,
    *,
    axis: _Axes = None,
    keepdims: bool = False,
    ord: float = 2,
    where: Any = True,
    split_every: SplitEvery = None,
) -> da.Array:
    """The norm of order 0, 1, 2 or inf over `axis`, lazily."""
    operands = operands_of(x, where)
    like, where_like, _ = operands.stand_ins()
    example = _core.vector_norm(like, axis=axis, keepdims=keepdims, ord=ord, where=where_like)
    stats = ["l2" if like.size == 0 else _NORMS.get(ord, "l2")]  # every norm of nothing is 0
    dtype = example.dtype
    finish: Callable[[Results], Results] | None = None
    if stats == ["count_nonzero"]:
        dtype, finish = None, partial(_cast, example.dtype)
    elif stats == ["abs_max"] and where_like is not None:
        stats, finish = ["abs_max", "any"], _greatest_size_or_zero
    request = _core.request_text(stats, axis, keepdims=keepdims, dtype=dtype)
    return tree_reduce(
        operands,
        request,
        (example,),
        "vector_norm",
        split_every,
        finish=finish,
        finished_stats=("l2",),
    )[0]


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
    initial: _Initial = None,
    where: Any = True,
    weights: Any = None,
    split_every: SplitEvery = None,
) -> tuple[da.Array, ...]:
    """A tuple of lazy statistics, which share one pass over `x` if they are computed together."""
    operands = operands_of(x, where, weights)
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
    like, where, weights = operands.stand_ins()
    examples = _core.reduce(
        like, stats, axis, initial=initial, where=where, weights=weights, **attributes
    )
    return tree_reduce(operands, request, examples, "reduce", split_every, initial=initial)


def _check_weight_sums(results: Results) -> None:
    check_weight_sums(results[1].all())


class _Average(Protocol):
    def __call__(
        self,
        a: Any,
        axis: _Integers | None = None,
        weights: Any = None,
        returned: bool = False,
        *,
        keepdims: bool = False,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any: ...


def _average(name: str) -> _Average:
    skip_nan = name.startswith("nan")

    def function(
        a: Any,
        axis: _Integers | None = None,
        weights: Any = None,
        returned: bool = False,
        *,
        keepdims: bool = False,
        where: Any = True,
        split_every: SplitEvery = None,
    ) -> Any:
        x = as_dask_array(a)
        axes = named_axes(axis, x.ndim)
        if weights is not None:
            weights = aligned_weights(as_dask_array(weights), x.shape, axes)
        operands = operands_of(x, where, weights)
        check = None if weights is None or skip_nan else _check_weight_sums
        stats = ["mean", "weight_sum"] if returned or check else ["mean"]
        attributes: dict[str, Any] = {"keepdims": bool(keepdims), "skip_nan": skip_nan}
        like, where, weights = operands.stand_ins()
        examples = _core.reduce(like, stats, axes, where=where, weights=weights, **attributes)
        request = _core.request_text(stats, axes, **attributes)
        results = tree_reduce(operands, request, examples, name, split_every, check=check)
        return results if returned else results[0]

    return _named(name, function)


average, nanaverage = map(_average, ["average", "nanaverage"])


def vecdot(
    x1: Any, x2: Any, *, axis: SupportsIndex = -1, split_every: SplitEvery = None
) -> da.Array:
    """The sum of x1 * x2 along `axis`, lazily. Their other axes broadcast."""
    data, weights = as_dask_array(x1), as_dask_array(x2)
    check_vectors(data.shape, weights.shape, axis)
    data, weights = with_axis_last(data, axis), with_axis_last(weights, axis)
    # Only the data may have a mask. Otherwise the larger operand keeps its chunks.
    if not declared_masker(data) and (declared_masker(weights) or data.size < weights.size):
        data, weights = weights, data
    dtype = dot_dtype(data.dtype, weights.dtype)
    whole = stretched(data, weights)
    return reduce(whole, "sum", -1, dtype=dtype, weights=weights, split_every=split_every)[0]
