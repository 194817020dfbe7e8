"""Missing values arrive as NaN with every other value unchanged, or they are refused."""

from datetime import datetime

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import xarray as xr
from entrances import ENTRANCES
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import redjit

# NumPy asks for DLPack a second time, in the old way, when Arrow refuses an array with nulls.
pytestmark = pytest.mark.filterwarnings("ignore:Exporting an unversioned DLPack")

ROUNDED = 2**53 + 1
every_entrance = pytest.mark.parametrize("enter", ENTRANCES.values(), ids=ENTRANCES)


def sparse(values):
    dense = np.array([np.nan if value is None else value for value in values], object)
    return pd.arrays.SparseArray(dense, dtype=pd.SparseDtype(np.int64, np.nan))


def tensors(values):
    rows = pa.array([values], pa.list_(pa.int64(), len(values)))
    return pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.int64(), [len(values)]), rows)


CONTAINERS = {
    "pandas array": lambda values: pd.array(values, "Int64"),
    "pandas Series": lambda values: pd.Series(values, dtype="UInt64"),
    "pandas Index": lambda values: pd.Index(values, "Int64"),
    "pandas DataFrame": lambda values: pd.DataFrame({"a": pd.array(values, "Int64")}),
    "pandas on Arrow": lambda values: pd.Series(values, dtype="int64[pyarrow]"),
    "pandas Categorical": lambda values: pd.Categorical(pd.array(values, object)),
    "pandas sparse": sparse,
    "Arrow array": pa.array,
    "Arrow chunks": lambda values: pa.chunked_array([values[:1], values[1:]]),
    "Arrow table": lambda values: pa.table({"a": values}),
    "Arrow batch": lambda values: pa.record_batch({"a": values}),
    "Arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
    "Arrow null in dictionary": lambda values: pa.array(values).dictionary_encode("encode"),
    "Arrow runs": lambda values: pc.run_end_encode(pa.array(values)),
    "polars Series": pl.Series,
    "polars DataFrame": lambda values: pl.DataFrame({"a": values}),
    "polars Array": lambda values: pl.Series([values], dtype=pl.Array(pl.Int64, len(values))),
    "polars Struct": lambda values: pl.Series([{"a": value} for value in values]),
    "xarray": lambda values: xr.DataArray(pd.array(values, "Int64")),
    "Dask DataFrame": lambda values: dd.from_pandas(
        pd.DataFrame({"a": pd.array(values, "Int64")}), npartitions=1
    ),
}


@every_entrance
@pytest.mark.parametrize("contain", CONTAINERS.values(), ids=CONTAINERS)
def test_gaps_are_refused_only_among_integers_that_floats_round(contain, enter):
    with pytest.raises(redjit.UnsupportedError, match=r"missing values.*exactly.*drop or fill"):
        enter(contain([ROUNDED, 2, None]))
    assert int(enter(contain([2**60, 2, None]))) == 2**60
    assert int(enter(contain([ROUNDED, 2, 3]))) == ROUNDED


@pytest.mark.parametrize("contain", CONTAINERS.values(), ids=CONTAINERS)
def test_gaps_in_small_integers_are_nan(contain):
    assert_array_equal(redjit.tile(contain([1, 2, None]), 1).ravel(), [1, 2, np.nan])


@pytest.mark.parametrize(
    "x",
    [
        pd.Series([1, 2, None], dtype="Float32"),
        pd.Series([1, 2, None], dtype="double[pyarrow]"),
        pa.array([1.0, 2.0, None]),
        pa.array([1.0, 2.0, np.nan, None]),
        pl.Series([1.0, 2.0, None]),
        pl.Series([1, 2, None], dtype=pl.Int16),
    ],
)
def test_gaps_in_floats_and_narrow_integers_are_nan(x):
    assert redjit.nanmean(x) == 1.5
    assert np.isnan(redjit.mean(x))


@given(st.integers(-(2**55), 2**55), st.integers(0, 11), st.sampled_from([pa.int64(), pa.uint64()]))
def test_the_line_is_where_float64_rounds(digits, shift, kind):
    limits = np.iinfo(kind.to_pandas_dtype())
    for value in min(max(digits << shift, limits.min), limits.max), limits.min, limits.max:
        x = pa.array([0, value, None], kind)
        if float(value) == value:
            assert int(redjit.nansum(x)) == value
        else:
            with pytest.raises(redjit.UnsupportedError, match="exactly"):
                redjit.nansum(x)


@pytest.mark.parametrize("table", [pa.table, pl.DataFrame, lambda c: [*map(pa.array, c.values())]])
def test_a_gap_may_not_round_another_column(table):
    with pytest.raises(redjit.UnsupportedError, match="exactly"):
        redjit.nanmax(table({"a": [1, None], "b": [ROUNDED, 2]}))


def test_nan_in_plain_lists_is_no_gap():
    assert redjit.nanmax([[[np.nan]], [[ROUNDED]]]) == float(ROUNDED)


@pytest.mark.parametrize("table", [pa.table, pl.DataFrame])
def test_a_column_of_floats_promotes_the_others_as_in_numpy(table):
    means = redjit.nanmean(table({"a": [1.5, None], "b": [ROUNDED, ROUNDED]}), axis=0)
    assert means.tolist() == [1.5, float(ROUNDED)]


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@every_entrance
@pytest.mark.parametrize(
    "x",
    [
        pd.DataFrame({"a": pd.Categorical([1, 2, None]), "b": [1, 2, 3]}),
        pd.Series([True, None], dtype="boolean"),
        pa.chunked_array([pa.array([1, 2, None]).dictionary_encode()]),
        pa.chunked_array([pa.array([np.nan, 2, None]).dictionary_encode()]),
        pa.table({"a": pa.array([1.0, None]).dictionary_encode(), "b": [np.nan, 1]}),
        pa.array([True, None]),
        pl.Series([True, None]),
    ],
    ids=lambda x: type(x).__name__,
)
def test_gaps_that_would_not_become_nan_are_refused(x, enter):
    with pytest.raises(redjit.UnsupportedError, match=r"missing values.*NaN.*drop or fill"):
        enter(x)


@pytest.mark.parametrize("contain", [pd.Series, pa.array, pl.Series])
def test_gaps_in_times_are_nat(contain):
    x = contain([datetime(2001, 1, 1), None, datetime(2003, 1, 1)])
    assert redjit.nanmean(x) == np.datetime64("2002-01-01")
    assert np.isnat(redjit.min(x))


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_a_gap_that_would_become_a_time_is_refused():
    x = pa.chunked_array([pa.array([datetime(2001, 1, 1), None]).dictionary_encode()])
    with pytest.raises(redjit.UnsupportedError, match="missing values"):
        redjit.max(x)


def test_a_gap_that_dlpack_would_hide_is_refused():
    assert redjit.sum(tensors([1, 2])) == 3
    with pytest.raises(redjit.UnsupportedError, match="missing values"):
        redjit.sum(tensors([1, None]))
