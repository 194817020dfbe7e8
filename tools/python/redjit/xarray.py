"""Importing this gives every DataArray and Dataset a `.redjit` accessor, with xarray's reductions.

They have xarray's arguments, defaults, coordinates and results, and Dask-backed data stay lazy.
A variable that holds no plain numbers, such as one of strings or times, is left to xarray.

>>> import xarray as xr, redjit.xarray
>>> data = xr.DataArray([[1.0, 2.0], [3.0, float("nan")]], dims=["time", "place"])
>>> data.redjit.mean("time").values
array([2., 2.])
"""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, Generic

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from xarray.core.dtypes import NA

from redjit._xarray_extremes import indices_by_dim, label_of_extreme
from redjit._xarray_labels import Dims, Labelled, check_dims, listed, through_dataset
from redjit._xarray_values import functions_for, quantile_of, reduce_values
from redjit._xarray_weighted import Weighted

__all__ = ["Accessor", "Weighted"]

# A Dataset's other variables are dropped, if they have a reduced dimension.
_NEED_NUMBERS = frozenset({"mean", "sum", "prod", "std", "var", "median"})


def _keeps_attrs(keep_attrs: bool | None) -> bool:
    return xr.get_options()["keep_attrs"] is not False if keep_attrs is None else keep_attrs


def _quantiles(
    data: xr.Dataset, q: Any, dims: list[Hashable], keep_attrs: bool, options: dict[str, Any]
) -> xr.Dataset:
    numeric_only = options.pop("numeric_only")
    reduced = [
        name
        for name, variable in data.variables.items()
        if not variable.dims or not set(dims).isdisjoint(variable.dims)
    ]
    variables = {}
    for name, array in data.data_vars.items():
        variable = array.variable
        if name not in reduced:
            variables[name] = variable
        elif not numeric_only or variable.dtype.kind in "biufcm":
            own = [dim for dim in variable.dims if dim in dims]
            variables[name] = quantile_of(variable, q, own, **options)
            variables[name].attrs = variable.attrs if keep_attrs else {}
    result = xr.Dataset(variables, data.drop_vars(reduced).coords, data.attrs if keep_attrs else {})
    return result.assign_coords(quantile=q)


class Accessor(Generic[Labelled]):
    """The reductions of a DataArray or a Dataset, computed by redjit.

    `dim` is a dimension's name, or several; None or `...` means all. `skipna` leaves NaN out, which
    is the default for floats. `keep_attrs` follows xarray's option of that name. Further keywords
    are those of xarray's methods, such as `keepdims` and `dtype`.
    """

    def __init__(self, labelled: Labelled) -> None:
        self._labelled: Labelled = labelled

    def _reduce(self, name: str, dim: Dims, **options: Any) -> Labelled:
        if isinstance(self._labelled, xr.Dataset):
            options.setdefault("numeric_only", name in _NEED_NUMBERS)
        return self._labelled.reduce(partial(reduce_values, name), dim, **options)

    def count(self, dim: Dims = None, *, keep_attrs: bool | None = None, **more: Any) -> Labelled:
        """The number of elements that are not NaN."""
        return self._reduce("count", dim, keep_attrs=keep_attrs, **more)

    def all(self, dim: Dims = None, *, keep_attrs: bool | None = None, **more: Any) -> Labelled:
        """Whether every element is true."""
        return self._reduce("all", dim, keep_attrs=keep_attrs, **more)

    def any(self, dim: Dims = None, *, keep_attrs: bool | None = None, **more: Any) -> Labelled:
        """Whether some element is true."""
        return self._reduce("any", dim, keep_attrs=keep_attrs, **more)

    def min(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The least element."""
        return self._reduce("min", dim, skipna=skipna, keep_attrs=keep_attrs, **more)

    def max(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The greatest element."""
        return self._reduce("max", dim, skipna=skipna, keep_attrs=keep_attrs, **more)

    def mean(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The mean."""
        return self._reduce("mean", dim, skipna=skipna, keep_attrs=keep_attrs, **more)

    def median(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The middle value. Of an even count, it is the mean of the two middle values."""
        return self._reduce("median", dim, skipna=skipna, keep_attrs=keep_attrs, **more)

    def sum(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        min_count: int | None = None,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The sum. With NaN left out, a slice of fewer than `min_count` elements gives NaN."""
        return self._reduce(
            "sum", dim, skipna=skipna, min_count=min_count, keep_attrs=keep_attrs, **more
        )

    def prod(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        min_count: int | None = None,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The product. With NaN left out, a slice of fewer than `min_count` elements gives NaN."""
        return self._reduce(
            "prod", dim, skipna=skipna, min_count=min_count, keep_attrs=keep_attrs, **more
        )

    def var(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        ddof: int = 0,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The variance. Its divisor is the count less `ddof`."""
        return self._reduce("var", dim, skipna=skipna, ddof=ddof, keep_attrs=keep_attrs, **more)

    def std(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        ddof: int = 0,
        keep_attrs: bool | None = None,
        **more: Any,
    ) -> Labelled:
        """The standard deviation, which is the root of `var`."""
        return self._reduce("std", dim, skipna=skipna, ddof=ddof, keep_attrs=keep_attrs, **more)

    def quantile(
        self,
        q: ArrayLike,
        dim: Dims = None,
        *,
        method: str = "linear",
        numeric_only: bool = False,
        keep_attrs: bool | None = None,
        skipna: bool | None = None,
    ) -> Labelled:
        """The value below which the share `q` of each slice lies, for `q` from 0 to 1.

        If `q` is a list, the result has a first dimension named "quantile". `method` is one of
        those of `redjit.quantile`.
        """
        labelled = self._labelled
        dims = listed(dim, labelled.dims)
        check_dims(dims, list(labelled.dims))
        shares = np.asarray(q, np.float64)
        if shares.ndim > 1:
            raise ValueError(f"q has shape {shares.shape}, but must be a number or a list of them")
        options = {"method": method, "skipna": skipna, "numeric_only": numeric_only}
        arguments = (shares, dims, _keeps_attrs(keep_attrs), options)
        return through_dataset(labelled, lambda dataset: _quantiles(dataset, *arguments))

    def _index(self, name: str, dim: Dims, **options: Any) -> Any:
        labelled = self._labelled
        is_several = dim is ... or (isinstance(dim, Sequence) and not isinstance(dim, str))
        if not is_several:
            return self._reduce(name, None if dim is None else listed(dim, ()), **options)
        if isinstance(labelled, xr.Dataset) or functions_for(labelled.data) is None:
            return getattr(labelled, name)(dim, **options)  # a Dataset refuses
        return indices_by_dim(labelled, name, listed(dim, labelled.dims), options)

    def _label(self, name: str, dim: Hashable | None, **options: Any) -> Labelled:
        if isinstance(self._labelled, xr.Dataset):
            return self._labelled.map(label_of_extreme, args=(name, dim, options))
        return label_of_extreme(self._labelled, name, dim, options)

    def argmin(
        self,
        dim: Dims = None,
        *,
        keep_attrs: bool | None = None,
        skipna: bool | None = None,
        **more: Any,
    ) -> Any:
        """The index of the least element along `dim`. Several names give a dict of indices."""
        return self._index("argmin", dim, keep_attrs=keep_attrs, skipna=skipna, **more)

    def argmax(
        self,
        dim: Dims = None,
        *,
        keep_attrs: bool | None = None,
        skipna: bool | None = None,
        **more: Any,
    ) -> Any:
        """The index of the greatest element along `dim`. Several names give a dict of indices."""
        return self._index("argmax", dim, keep_attrs=keep_attrs, skipna=skipna, **more)

    def idxmin(
        self,
        dim: Hashable | None = None,
        *,
        skipna: bool | None = None,
        fill_value: Any = NA,
        keep_attrs: bool | None = None,
    ) -> Labelled:
        """The coordinate of the least element along `dim`, or `fill_value` if all are NaN."""
        return self._label("min", dim, skipna=skipna, fill_value=fill_value, keep_attrs=keep_attrs)

    def idxmax(
        self,
        dim: Hashable | None = None,
        *,
        skipna: bool | None = None,
        fill_value: Any = NA,
        keep_attrs: bool | None = None,
    ) -> Labelled:
        """The coordinate of the greatest element along `dim`, or `fill_value` if all are NaN."""
        return self._label("max", dim, skipna=skipna, fill_value=fill_value, keep_attrs=keep_attrs)

    def weighted(self, weights: xr.DataArray) -> Weighted[Labelled]:
        """For a weighted sum, mean, var or std. The weights align as they do in xarray."""
        return Weighted(self._labelled, weights)


xr.register_dataarray_accessor("redjit")(Accessor)
xr.register_dataset_accessor("redjit")(Accessor)
