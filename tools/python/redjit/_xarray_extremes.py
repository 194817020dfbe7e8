"""Where the least or the greatest element of a DataArray lies: by index, or by coordinate."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from redjit._xarray_values import functions_for, skips_nan


def indices_by_dim(
    data: xr.DataArray, name: str, dims: list[Hashable], options: dict[str, Any]
) -> dict[Hashable, xr.DataArray]:
    """The order of `dims` decides a tie."""

    def flat_index(values: Any, axis: Any) -> Any:
        skips = skips_nan(options["skipna"], values.dtype)
        return functions_for(values).reduce(values, [name], axis, skip_nan=skips)[0]

    def along(index: Any, place: int) -> Any:
        if np.any(index < 0):
            raise ValueError("All-NaN slice encountered")
        return np.unravel_index(index, [data.sizes[dim] for dim in dims])[place]

    flat = data.transpose(..., *dims).reduce(flat_index, dims, keep_attrs=options["keep_attrs"])
    unravel = partial(
        xr.apply_ufunc, along, flat, dask="parallelized", output_dtypes=[np.intp], keep_attrs=True
    )
    return {dim: unravel(kwargs={"place": place}) for place, dim in enumerate(dims)}


def label_of_extreme(
    data: xr.DataArray, name: str, dim: Hashable | None, options: dict[str, Any]
) -> xr.DataArray:
    if dim is None and data.ndim == 1:
        dim = data.dims[0]
    functions = functions_for(data.data)
    if functions is None or dim not in data.dims or dim not in data.coords:
        return getattr(data, f"idx{name}")(dim, **options)  # which also has the errors
    skips = skips_nan(options["skipna"], data.dtype)
    index = data.reduce(
        lambda values, axis: functions.reduce(values, [f"arg{name}"], axis, skip_nan=skips)[0],
        [dim],
        keep_attrs=options["keep_attrs"],
    )
    labels = data[dim].values
    found = xr.apply_ufunc(
        labels.take, index, dask="parallelized", output_dtypes=[labels.dtype], keep_attrs=True
    )
    if skips:
        found = found.where(index >= 0, options["fill_value"]).assign_attrs(index.attrs)
    return found.rename(dim)
