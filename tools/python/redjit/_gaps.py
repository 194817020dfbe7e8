"""Checks that the missing values of pandas, Arrow and polars arrive in NumPy as NaN, at no loss.

These libraries turn integers with gaps into floats, which rounds large ones. For some types they
put a number where the gap was.
"""

import importlib
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redjit._errors import UnsupportedError
from redjit._loaded import is_instance


class _Column(NamedTuple):
    gaps: int  # so many elements, at the least, must be NaN after conversion
    integers: NDArray[Any] | None  # the values that are present, if the type is an integer


def _pandas_column(column: Any) -> _Column:
    gaps = int(column.isna().sum())
    if is_instance(column, "pandas.arrays", "SparseArray"):
        present = column.sp_values
    elif column.dtype.kind == "f":
        return _Column(gaps, None)
    else:
        present = np.asarray(column.dropna())
    return _Column(gaps, present if present.dtype.kind in "iu" else None)


def _pandas_columns(value: Any) -> list[_Column]:
    is_frame = is_instance(value, "pandas", "DataFrame")
    if all(isinstance(dtype, np.dtype) for dtype in (value.dtypes if is_frame else [value.dtype])):
        return []
    parts = [series for _, series in value.items()] if is_frame else [value]
    columns = [getattr(part, "array", part) for part in parts]
    has_gaps = any(column.isna().any() for column in columns)
    return list(map(_pandas_column, columns)) if has_gaps else []


def _arrow_decoded(column: Any) -> Any:
    """The column as plain numbers. An encoding's null_count leaves out the nulls within it."""
    arrow = sys.modules["pyarrow"]
    if arrow.types.is_primitive(column.type) or column.null_count == len(column):
        return column
    if isinstance(column, arrow.ChunkedArray):
        column = column.combine_chunks()
    if isinstance(column, arrow.ExtensionArray):
        return _arrow_decoded(column.storage)
    if isinstance(column, arrow.DictionaryArray):
        return _arrow_decoded(column.dictionary_decode())
    if isinstance(column, arrow.RunEndEncodedArray):
        return _arrow_decoded(importlib.import_module("pyarrow.compute").run_end_decode(column))
    if isinstance(column, arrow.FixedSizeListArray) and not column.null_count:
        return _arrow_decoded(column.flatten())
    return column


def _arrow_column(column: Any) -> _Column:
    # NaN counts as a gap, so that it cannot stand in for a null that was lost.
    gaps = column.is_null(nan_is_null=True).to_numpy(zero_copy_only=False).sum()
    is_integer = sys.modules["pyarrow"].types.is_integer(column.type)
    return _Column(int(gaps), np.asarray(column.drop_null()) if is_integer else None)


def _arrow_columns(value: Any) -> list[_Column]:
    columns = list(map(_arrow_decoded, getattr(value, "columns", [value])))
    has_gaps = any(column.null_count for column in columns)
    return list(map(_arrow_column, columns)) if has_gaps else []


def _polars_flattened(value: Any) -> Iterator[Any]:
    polars = sys.modules["polars"]
    if isinstance(value, polars.DataFrame):
        for column in value.get_columns():
            yield from _polars_flattened(column)
    elif value.dtype == polars.Struct:
        yield from _polars_flattened(value.struct.unnest())
    elif value.dtype == polars.Array:
        yield from _polars_flattened(value.arr.explode())
    else:
        yield value


def _polars_column(column: Any) -> _Column:
    integers = column.drop_nulls().to_numpy() if column.dtype.is_integer() else None
    return _Column(column.null_count(), integers)


def _polars_columns(value: Any) -> list[_Column]:
    columns = list(_polars_flattened(value))
    has_gaps = any(column.null_count() for column in columns)
    return list(map(_polars_column, columns)) if has_gaps else []


def _columns_if_gaps(value: object) -> list[_Column]:
    """All columns of a container that has a gap, and none of any other."""
    if is_instance(value, "pandas", "Series", "DataFrame", "Index") or is_instance(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return _pandas_columns(value)
    if is_instance(value, "pyarrow", "Array", "ChunkedArray", "RecordBatch", "Table"):
        return _arrow_columns(value)
    if is_instance(value, "polars", "Series", "DataFrame"):
        return _polars_columns(value)
    return []


def _holds_exactly(floats: np.dtype[Any], integers: NDArray[Any]) -> bool:
    digits = np.finfo(floats).nmant + 1
    if int(integers.min(initial=0)) >= -(2**digits) and int(integers.max(initial=0)) <= 2**digits:
        return True
    wide = integers.astype(np.int64 if integers.dtype.kind == "i" else np.uint64).ravel()
    sizes = np.abs(wide[wide != 0]).view(np.uint64)
    # From its lowest set bit to its highest, a number must span no more than the float's digits.
    return bool(np.all(sizes >> np.uint64(digits) < sizes & -sizes))


def _refuse_rounding(integers: Iterable[NDArray[Any]], floats: np.dtype[Any]) -> None:
    if not all(_holds_exactly(floats, part) for part in integers):
        raise UnsupportedError(
            f"the input has missing values among integers that {floats} cannot hold exactly, "
            "which is not supported: drop or fill the missing values, or cast to float to accept "
            "the rounding"
        )


def check_gaps(value: object, array: NDArray[Any]) -> None:
    """Refuses `array`, which `value` was converted to, if the gaps of `value` have harmed it."""
    columns = _columns_if_gaps(value) if array.size and array.dtype.kind in "biufOmM" else []
    if not columns:
        return
    gaps = sum(column.gaps for column in columns)
    if array.dtype.kind not in "fmM" or np.count_nonzero(np.isnan(array)) < gaps:
        raise UnsupportedError(
            f"the input has missing values that its {type(value).__name__} does not convert to "
            "NaN, which is not supported: drop or fill them, or cast to float and use a nan "
            "function like nanmean"
        )
    if array.dtype.kind != "f":  # times, whose gaps are NaT
        return
    # Beside a column of floats, integers become floats whether or not there is a gap.
    if any(column.integers is None for column in columns):
        columns = [column for column in columns if column.gaps]
    integers = (column.integers for column in columns if column.integers is not None)
    _refuse_rounding(integers, array.dtype)


def check_gaps_of_items(
    items: Iterable[object], parts: list[NDArray[Any]], array: NDArray[Any]
) -> None:
    """Refuses `array`, the stack of the items' `parts`, if one item's gap has rounded another."""
    integers = [part for part in parts if part.dtype.kind in "iu"]
    if integers and array.dtype.kind == "f":
        columns = chain.from_iterable(map(_columns_if_gaps, items))
        if any(column.gaps and column.integers is not None for column in columns):
            _refuse_rounding(integers, array.dtype)
