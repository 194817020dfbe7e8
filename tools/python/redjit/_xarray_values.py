"""xarray's reductions on the bare values of one variable, be they NumPy's or Dask's."""

import importlib
from typing import Any

import numpy as np
import xarray as xr

import redjit
from redjit._loaded import is_instance
from redjit._weights import named_axes

_TAKE_NAN_AS_TRUE = frozenset({"any", "all"})


def functions_for(*arrays: Any) -> Any:
    """redjit or redjit.dask. It is None for what redjit would read differently from xarray.

    Those are strings, times, objects and complex numbers, and arrays with units or masks.
    """
    are_lazy = [is_instance(array, "dask.array", "Array") for array in arrays]
    for array, is_lazy in zip(arrays, are_lazy, strict=True):
        is_plain = type(array._meta if is_lazy else array) in (np.ndarray, np.memmap)
        if not (is_plain and array.dtype.kind in "biuf" and array.dtype.itemsize <= 8):
            return None
    return importlib.import_module("redjit.dask") if any(are_lazy) else redjit


def skips_nan(skipna: bool | None, dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" if skipna is None else bool(skipna)


def float_with_room_for(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type that xarray gives to numbers when some are to be NaN."""
    if dtype.kind == "f":
        return dtype
    return np.dtype(np.float32 if dtype.itemsize <= 2 else np.float64)


def _by_xarray(name: str, values: Any, axis: Any, arguments: dict[str, Any]) -> Any:
    variable = xr.Variable([f"axis_{i}" for i in range(values.ndim)], values)
    axes = named_axes(axis, values.ndim)
    dims = None if axes is None else [variable.dims[i] for i in axes]
    if name.startswith("arg") and dims is not None:  # a list would ask for a dict of indices
        return getattr(variable, name)(axis=axis, **arguments).data
    return getattr(variable, name)(dims, **arguments).data


def _total_of_enough(
    functions: Any, name: str, values: Any, axis: Any, min_count: int, arguments: dict[str, Any]
) -> Any:
    total, count = functions.reduce(
        values, [name, "count"], axis, skip_nan=True, index_dtype=np.int64, **arguments
    )
    return np.where(count < min_count, np.nan, total.astype(float_with_room_for(total.dtype)))


def reduce_values(name: str, values: Any, axis: Any = None, **arguments: Any) -> Any:
    """For xarray's `reduce`. The arguments are those of its method `name`."""
    functions = functions_for(values)
    if functions is None or axis == ():  # for a variable that lacks the dimensions
        return _by_xarray(name, values, axis, arguments)
    if name == "count":
        return functions.reduce(values, ["count"], axis, skip_nan=True, **arguments)[0]
    if name in _TAKE_NAN_AS_TRUE:
        return getattr(functions, name)(values, axis, **arguments)

    skips = skips_nan(arguments.pop("skipna", None), values.dtype)
    min_count = arguments.pop("min_count", None)
    if skips and min_count is not None:
        return _total_of_enough(functions, name, values, axis, min_count, arguments)
    has_nan_form = skips and values.dtype.kind == "f"
    return getattr(functions, "nan" + name if has_nan_form else name)(values, axis, **arguments)


def quantile_of(
    variable: xr.Variable, q: Any, dims: list[Any], method: str, skipna: bool | None
) -> xr.Variable:
    """`q` is an array of float64, with no axis or one."""
    functions = functions_for(variable.data)
    if functions is None:
        return variable.quantile(q, dims, method, keep_attrs=False, skipna=skipna)
    name = "nanquantile" if skips_nan(skipna, variable.dtype) else "quantile"
    values = getattr(functions, name)(variable.data, q, variable.get_axis_num(dims), method=method)
    kept = [dim for dim in variable.dims if dim not in dims]
    return xr.Variable(["quantile"] * q.ndim + kept, values)
