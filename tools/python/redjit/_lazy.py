"""Computes a plain function of a Dask array chunk by chunk, so that it is never loaded whole."""

import functools
import importlib
import inspect
import math
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from redjit import _core
from redjit._containers import is_xarray
from redjit._dynamo import never_compiled
from redjit._loaded import is_instance

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# In these, the float type of `out` acts as `dtype`, so that the result is rounded once.
_ROUND_TO_OUT = frozenset(
    {"sum", "prod", "mean", "var", "std", "var_mean", "std_mean", "logsumexp"}
)
# These may give an index, or must gather whole slices.
_PLACE_ELEMENTS = frozenset({"argmin", "argmax", "reduce", "median", "quantile", "percentile"})


@never_compiled
def chunked_array_of(value: Any) -> Any:
    """The Dask array that `value` is or holds, if that has several chunks. Otherwise None."""
    if is_xarray(value) and value.chunks is not None:  # `data` may read a file
        value = value.data
    if is_instance(value, "dask.dataframe", "Series", "DataFrame"):
        columns = value.dtypes if value.ndim > 1 else [value.dtype]
        # Whether pandas' own types give integers or floats depends on all partitions together.
        if all(isinstance(dtype, np.dtype) for dtype in columns):
            value = value.to_dask_array()
    return value if is_instance(value, "dask.array", "Array") and value.npartitions > 1 else None


def _needs_sizes(name: str, keywords: dict[str, Any]) -> bool:
    """Whether the call must know where each chunk lies, which may take a pass of its own."""
    has_operand = any(np.ndim(keywords.get(side, 0)) for side in ("where", "weights", "x2"))
    return has_operand or name.removeprefix("nan") in _PLACE_ELEMENTS


def _float_dtype_of(outs: tuple[Any, ...]) -> Any:
    dtypes = {getattr(out, "dtype", None) for out in outs}
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    return dtype if "float" in str(dtype) else None


def _stored(results: tuple[Any, ...], outs: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(outs) != len(results):
        raise ValueError(
            f"out needs one array for each result, so {len(results)}, but has {len(outs)}"
        )
    # Over no axis, max checks `out` and fills it.
    return tuple(_core.max(result, (), out=out) for result, out in zip(results, outs, strict=True))


def compute_by_chunks(x: Any, name: str, keywords: dict[str, Any]) -> Any:
    """What the function `name` of redjit gives for `x` and the other arguments."""
    out = keywords.pop("out", None)
    outs = out if isinstance(out, tuple) else (out,)
    if out is not None and name.removeprefix("nan") in _ROUND_TO_OUT:
        keywords.setdefault("dtype", _float_dtype_of(outs))
    if math.isnan(x.size) and _needs_sizes(name, keywords):
        x = x.copy().compute_chunk_sizes()

    lazy = getattr(importlib.import_module("redjit.dask"), name)(x, **keywords)
    is_tuple = isinstance(lazy, tuple)
    results = importlib.import_module("dask").compute(*(lazy if is_tuple else [lazy]))
    if out is not None:
        results = _stored(results, outs)
    return results if is_tuple else results[0]


def by_chunks(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """The same for a function that is written in Python. Its first parameter is the array."""
    first = function.__code__.co_varnames[0]

    @functools.wraps(function)
    def call(*values: _Parameters.args, **keywords: _Parameters.kwargs) -> Any:
        data = values[0] if values else keywords.get(first)
        x = None if type(data) is np.ndarray else chunked_array_of(data)
        if x is None:
            return function(*values, **keywords)
        others = dict(inspect.signature(function).bind(*values, **keywords).arguments)
        del others[first]
        others.pop("overwrite_input", None)
        return compute_by_chunks(x, function.__name__, others)

    return call
