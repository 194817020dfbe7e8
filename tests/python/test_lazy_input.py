"""A plain function of a Dask array gives its usual result, and never holds the whole array."""

import threading
import weakref

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import redjit

VALUES = np.random.default_rng(3).integers(0, 9, (12, 5)).astype("f4")
GAPPY = np.where(VALUES == 4, np.nan, VALUES)
CALLS = {
    "nanmean": lambda x: redjit.nanmean(x, 0),
    "to a scalar": lambda x: redjit.nanstd(x, ddof=1),
    "by keyword": lambda x: redjit.nansum(a=x, axis=(1,), dtype="f8", keepdims=None, initial=2),
    "a pair": lambda x: redjit.min_max(x, 0, None, True, 3, VALUES > 1),
    "a flat index": lambda x: redjit.nanargmax(x),
    "reduce": lambda x: redjit.reduce(x, ["mean"], iter([0]), skip_nan=True, weights=VALUES),
    "a norm": lambda x: redjit.vector_norm(x, axis=0, ord=1),
    "average": lambda x: redjit.nanaverage(x, 1, [1, 2, 3, 4, 5], True),
    "vecdot": lambda x: redjit.vecdot(x, VALUES[0]),
    "median": lambda x: redjit.nanmedian(x, 1, overwrite_input=True),
    "percentiles": lambda x: redjit.nanpercentile(x, [10, 60], axis=1),
}


def assert_same(ours, expected):
    assert type(ours) is type(expected)
    if isinstance(expected, tuple):
        for pair in zip(ours, expected, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_allclose(ours, expected, rtol=1e-6, strict=True)


class Watched:
    """A Dask array of GAPPY that knows how many of its 12 chunks were ever alive at once."""

    def __init__(self):
        self.alive = self.most = 0
        self._lock = threading.RLock()
        self.array = da.map_blocks(
            self._make, chunks=((1,) * 12, (5,)), meta=np.empty((0, 0), "f4"), name=str(id(self))
        )

    def _count(self, step):
        with self._lock:
            self.alive += step
            self.most = max(self.most, self.alive)

    def _make(self, block_id):
        chunk = GAPPY[block_id[0], None].copy()
        self._count(1)
        weakref.finalize(chunk, self._count, -1)
        return chunk


@pytest.mark.parametrize("wrap", [lambda x: x, xr.DataArray], ids=["dask", "xarray"])
@pytest.mark.parametrize("name", CALLS)
def test_the_result_is_the_same_and_few_chunks_are_held(name, wrap):
    watched = Watched()
    with dask.config.set(scheduler="synchronous"):
        assert_same(CALLS[name](wrap(watched.array)), CALLS[name](GAPPY))
    assert 1 <= watched.most <= 3


def test_loading_it_whole_would_be_seen():
    watched = Watched()
    with dask.config.set(scheduler="synchronous"):
        assert_same(redjit.softmax(watched.array), redjit.softmax(GAPPY))
    assert watched.most == 12


def test_out():
    x = da.from_array(VALUES / 7, chunks=5)
    wide, pair = np.empty(5), (np.empty(12, "f4"), np.empty(12, "f4"))
    assert redjit.mean(x, 0, out=wide) is wide
    np.testing.assert_allclose(wide, (VALUES / 7).mean(0, np.float64), rtol=1e-14)
    assert redjit.min_max(x, 1, out=pair)[1] is pair[1]
    assert_same(pair, redjit.min_max(VALUES / 7, 1))
    with pytest.raises(ValueError, match="one array for each result"):
        redjit.min_max(x, 1, out=pair[0])
    with pytest.raises(redjit.UnsupportedError, match="mean= is not supported"):
        redjit.var(x, mean=1)


def test_chunks_of_unknown_size():
    x = da.from_array(VALUES, chunks=5)
    x, rows = x[x[:, 0] > 3], VALUES[VALUES[:, 0] > 3]
    assert_same(redjit.mean(x, 0), redjit.mean(rows, 0))
    assert_same(redjit.argmax(x), redjit.argmax(rows))
    assert_same(redjit.sum(x, where=rows > 2), redjit.sum(rows, where=rows > 2))
    assert np.isnan(x.shape[0])


def test_a_data_frame():
    frame = dd.from_pandas(pd.DataFrame(GAPPY), npartitions=3)
    assert_same(redjit.nanmean(frame, 0), redjit.nanmean(GAPPY, 0))
    assert_same(redjit.nanmedian(frame[1]), redjit.nanmedian(GAPPY[:, 1]))
