"""The weighted reductions of the xarray accessor. Each reads the data once, and copies nothing."""

from functools import partial
from typing import Any, Generic, NoReturn

import numpy as np
import xarray as xr

from redjit._errors import UnsupportedError
from redjit._xarray_labels import Dims, Labelled, check_dims, listed, through_dataset
from redjit._xarray_values import float_with_room_for, functions_for, skips_nan


def _result_dtype(name: str, data: np.dtype[Any], weights: np.dtype[Any]) -> np.dtype[Any]:
    """xarray divides a sum of products by a sum of weights, in which 0 has become NaN."""
    if name == "sum":
        return np.result_type(data, weights)
    divisor = float_with_room_for(np.dtype(np.int64) if weights.kind == "b" else weights)
    return divisor if name == "sum_of_weights" else np.result_type(data, weights, divisor)


def _reduce(name: str, skipna: bool | None, x: Any, weights: Any, axes: tuple[int, ...]) -> Any:
    dtype = _result_dtype(name, x.dtype, weights.dtype)
    skips = name == "sum_of_weights" or skips_nan(skipna, x.dtype)
    reduce = partial(
        functions_for(x, weights).reduce, x, axis=axes, dtype=dtype, weights=weights, skip_nan=skips
    )
    nan = np.array(np.nan, float_with_room_for(dtype))
    if name == "sum_of_weights":
        (total,) = reduce(["weight_sum"])
        return np.where(total == 0, nan, total)
    if name == "sum_of_squares":
        var, total = reduce(["var", "weight_sum"])
        return np.where(total == 0, dtype.type(0) if skips else nan, var * total)
    return reduce([name])[0]


def _reduce_variable(
    data: xr.DataArray, weights: xr.DataArray, name: str, wanted: list[Any], options: dict[str, Any]
) -> xr.DataArray:
    dims = [one for one in wanted if one in data.dims or one in weights.dims]
    if functions_for(data.data, weights.data) is None:
        return getattr(data.weighted(weights), name)(dims, **options)
    cores = [[one for one in dims if one in array.dims] for array in (data, weights)]

    def of_values(*arrays: Any) -> Any:
        """Each has the reduced dimensions last, but only those that it had."""
        x, w = (
            array[(..., *(slice(None) if one in core else None for one in dims))]
            for array, core in zip(arrays, cores, strict=True)
        )
        shape = np.broadcast_shapes(x.shape, w.shape)
        whole = x if x.shape == shape else np.broadcast_to(x, shape)
        return _reduce(name, options.get("skipna"), whole, w, tuple(range(-len(dims), 0)))

    join = xr.get_options()["arithmetic_join"]
    return xr.apply_ufunc(
        of_values,
        data,
        weights,
        input_core_dims=cores,
        join="exact" if join == "exact" else "inner",
        dask="allowed",
    )


class Weighted(Generic[Labelled]):
    """What `.redjit.weighted(weights)` gives. Its methods are those of xarray's `weighted`."""

    def __init__(self, labelled: Labelled, weights: xr.DataArray) -> None:
        self._labelled: Labelled = labelled
        self._weights = labelled.weighted(weights).weights  # which xarray has checked for NaN

    def __repr__(self) -> str:
        return f"<redjit weighted along {', '.join(map(str, self._weights.dims))}>"

    def _apply(self, name: str, dim: Dims, keep_attrs: bool | None, **options: Any) -> Labelled:
        labelled: Labelled = self._labelled
        known = list(dict.fromkeys([*labelled.dims, *self._weights.dims]))
        dims = listed(dim, known)
        check_dims(dims, known)
        arguments = (self._weights, name, dims, options)
        return through_dataset(
            labelled, lambda dataset: dataset.map(_reduce_variable, keep_attrs, arguments)
        )

    def sum_of_weights(self, dim: Dims = None, *, keep_attrs: bool | None = None) -> Labelled:
        """The sum of the weights at which the data are not NaN. A sum of 0 becomes NaN."""
        return self._apply("sum_of_weights", dim, keep_attrs)

    def sum(
        self, dim: Dims = None, *, skipna: bool | None = None, keep_attrs: bool | None = None
    ) -> Labelled:
        """The sum of each element times its weight."""
        return self._apply("sum", dim, keep_attrs, skipna=skipna)

    def mean(
        self, dim: Dims = None, *, skipna: bool | None = None, keep_attrs: bool | None = None
    ) -> Labelled:
        """The weighted mean. It is NaN where the weights add up to 0."""
        return self._apply("mean", dim, keep_attrs, skipna=skipna)

    def sum_of_squares(
        self, dim: Dims = None, *, skipna: bool | None = None, keep_attrs: bool | None = None
    ) -> Labelled:
        """The weighted sum of the squared distances from the weighted mean."""
        return self._apply("sum_of_squares", dim, keep_attrs, skipna=skipna)

    def var(
        self, dim: Dims = None, *, skipna: bool | None = None, keep_attrs: bool | None = None
    ) -> Labelled:
        """`sum_of_squares` over `sum_of_weights`."""
        return self._apply("var", dim, keep_attrs, skipna=skipna)

    def std(
        self, dim: Dims = None, *, skipna: bool | None = None, keep_attrs: bool | None = None
    ) -> Labelled:
        """The root of `var`."""
        return self._apply("std", dim, keep_attrs, skipna=skipna)

    def quantile(self, q: Any, **options: Any) -> NoReturn:
        """Refused, since redjit has no weighted quantiles."""
        raise UnsupportedError(
            "a weighted quantile is not supported: use xarray's own .weighted(weights).quantile"
        )
