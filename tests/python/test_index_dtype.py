"""index_dtype gives indices and counts a type of their own, at every entrance."""

import pickle

import dask
import dask.array as da
import numpy as np
import pytest

import redjit
import redjit.dask

STATS = ["max", "argmax", "count_nonzero"]
X = np.random.default_rng(0).random((100, 37), np.float32)


def by_reduce(axis, **types):
    return redjit.reduce(X, STATS, axis, **types)


def by_kernel(axis, **types):
    return redjit.compile(X, STATS, axis, **types)(X)


def by_accumulator(axis, **types):
    accumulator = pickle.loads(pickle.dumps(redjit.Accumulator(STATS, axis, **types)))
    for batch in np.array_split(X, 3, axis or 0):
        accumulator.update(batch)
        accumulator = pickle.loads(pickle.dumps(accumulator))
    return accumulator.result()


def by_dask(axis, **types):
    return dask.compute(*redjit.dask.reduce(da.from_array(X, (50, 20)), STATS, axis, **types))


@pytest.mark.parametrize("entrance", [by_reduce, by_kernel, by_accumulator, by_dask])
@pytest.mark.parametrize("axis", [0, 1, None])
@pytest.mark.parametrize(("dtype", "index_dtype"), [(None, "i4"), ("f8", np.uint16)])
def test_values_keep_their_type(entrance, axis, dtype, index_dtype):
    peak, index, count = entrance(axis, dtype=dtype, index_dtype=index_dtype)
    assert (peak.dtype, index.dtype, count.dtype) == (dtype or X.dtype, index_dtype, index_dtype)
    np.testing.assert_array_equal(peak, X.max(axis))
    np.testing.assert_array_equal(index, X.argmax(axis))
    np.testing.assert_array_equal(count, np.count_nonzero(X, axis))


def test_calls_that_differ_only_in_it_get_their_own_kernels():
    for _ in range(2):
        for index_dtype in [None, "i1", "u1", "i2", "u4", "u8"]:
            (index,) = redjit.reduce(X, "argmin", 1, index_dtype=index_dtype)
            assert index.dtype == (index_dtype or "i8")
            np.testing.assert_array_equal(index, X.argmin(1))


def test_a_slice_of_only_nan_has_index_minus_one():
    x = np.float32([[np.nan, np.nan], [np.nan, 3]])
    _, index = redjit.reduce(x, ["nanmax", "nanargmax"], 1, index_dtype="i1")
    assert index.tolist() == [-1, 1]


@pytest.mark.parametrize("entrance", [by_reduce, by_kernel, by_accumulator, by_dask])
@pytest.mark.parametrize(
    ("index_dtype", "cause"),
    [("i1", "i8 cannot hold"), ("f4", "must be an integer"), ("c8", "is complex64")],
)
def test_a_type_that_will_not_do(entrance, index_dtype, cause):
    with pytest.raises(redjit.UnsupportedError, match=f"index_dtype .*{cause}"):
        entrance(None, index_dtype=index_dtype)
