"""redjit.dask takes masks, weights and masked chunks in any chunks, and keeps them lazy."""

import dask
import dask.array as da
import numpy as np
import pytest
from astropy.utils.masked import Masked
from exact import assert_exact
from numpy.testing import assert_allclose, assert_array_equal
from random_views import poisoned

import redjit
import redjit.dask as rd

rng = np.random.default_rng(7)
CLEAN = rng.normal(3, 1, (9, 4, 7))
WHERE = rng.random(CLEAN.shape) < 0.6
WHERE[0], WHERE[:, 2] = True, False
X = poisoned(CLEAN, WHERE)
MASKED = np.ma.array(X, mask=~WHERE)
UNEVEN = ((0, 4, 1, 0, 4), (3, 0, 1), (2, 5))


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def chunked(x, chunks=UNEVEN):
    return da.from_array(x, chunks=chunks, asarray=False)


def assert_same(lazy, expected):
    got = lazy.compute()
    assert (lazy.dtype, lazy.shape) == (expected.dtype, expected.shape)
    assert type(got) is type(expected)
    assert_array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(expected))
    assert_allclose(np.ma.filled(got, 0), np.ma.filled(expected, 0), rtol=1e-12)


@pytest.mark.parametrize("shape", [(9, 4, 7), (4, 7), (9, 1, 1), ()])
@pytest.mark.parametrize("wrap", [np.array, lambda x: da.from_array(x, chunks=3)])
def test_masks_and_weights_broadcast_in_any_chunks(shape, wrap):
    where, weights = np.array(rng.random(shape) < 0.7), np.array(rng.random(shape[::-1]).T)
    x, stats = poisoned(CLEAN, where), ["mean", "var", "weight_sum"]
    lazy = rd.reduce(chunked(x), stats, (0, 2), where=wrap(where), weights=wrap(weights))
    for stat, got in zip(stats, dask.compute(*lazy), strict=True):
        assert_exact(got, stat, x, (0, 2), where=where, weights=weights)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sum", {"initial": 100}),
        ("nanmax", {"initial": 3.5}),
        ("std", {"ddof": 1}),
        ("count_nonzero", {}),
        ("vector_norm", {"ord": np.inf}),
        ("average", {}),
    ],
)
def test_where_reaches_each_kind_of_function(name, arguments):
    expected = getattr(redjit, name)(X, axis=(0, 2), where=WHERE, **arguments)
    assert_same(getattr(rd, name)(chunked(X), axis=(0, 2), where=WHERE, **arguments), expected)


def test_indices_count_all_elements():
    assert rd.argmax(chunked(X), where=WHERE).compute() == MASKED.argmax()
    lazy = rd.argmax(chunked(X), 0, where=WHERE)
    with pytest.raises(ValueError, match="chosen nothing"):
        lazy.compute()


def test_operands_are_read_once_and_not_before_compute():
    reads = []

    def read(block, block_id):
        reads.append(block_id)
        return block

    weights = da.ones((4, 7), chunks=(2, 7)).map_blocks(read, meta=np.empty((0, 0)))
    lazy = rd.average(chunked(CLEAN), (1, 2), weights, where=weights > 0)
    assert not reads
    assert_same(lazy, CLEAN.mean((1, 2)))
    assert sorted(reads) == [(0, 0), (1, 0)]


def test_unknown_chunk_sizes():
    x = da.from_array(CLEAN[:, 0], chunks=(2, 3))
    rows = x[x[:, 0] > 3]
    plain = rows.compute()
    assert_same(rd.sum(rows, 0, where=rows > 3), plain.sum(0, where=plain > 3))
    assert_allclose(rd.average(rows, 1, CLEAN[0, 0]).compute(), np.average(plain, 1, CLEAN[0, 0]))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        rd.sum(rows, where=plain > 3)


def test_an_empty_array():
    x = da.zeros((0, 6), chunks=(1, 2))
    assert_same(rd.max(x, 0, where=np.zeros((0, 6), bool), initial=2), np.full(6, 2.0))


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, r"\(4,\).*\(9, 4, 7\)", lambda x: rd.sum(x, where=WHERE[0, :, 0])),
        (TypeError, "where has dtype float64", lambda x: rd.sum(x, where=x)),
        (ValueError, "initial", lambda x: rd.min(x, where=WHERE)),
        (OverflowError, "int8", lambda x: rd.min(x.astype("i1"), initial=300)),
        (ValueError, "max", lambda x: rd.reduce(x, "max", weights=x)),
        (ValueError, "consistent", lambda x: rd.average(x, 1, np.ones(7))),
        (ValueError, "differ along", lambda x: rd.vecdot(x, np.ones(4))),
    ],
)
def test_errors_come_at_the_call(error, message, call):
    with pytest.raises(error, match=message):
        call(chunked(CLEAN))


@pytest.mark.parametrize(("axis", "shape"), [(1, (4,)), ((2, 0), (7, 9)), ((1, 2), (4, 1))])
def test_averages(axis, shape):
    weights = rng.random(shape)
    gappy = np.where(WHERE, X, np.nan)
    for name, x in ("average", CLEAN), ("nanaverage", gappy):
        lazy = getattr(rd, name)(chunked(x), axis, da.from_array(weights, chunks=2), True)
        for one, other in zip(lazy, getattr(redjit, name)(x, axis, weights, True), strict=True):
            assert_same(one, other)


def test_weights_that_sum_to_zero_raise_at_compute():
    lazy = rd.average(chunked(CLEAN), 1, [1, -1, 0, 0])
    with pytest.raises(ZeroDivisionError):
        lazy.compute()


@pytest.mark.parametrize(("shape", "axis"), [((7,), -1), ((2, 1, 4, 7), -1), ((9, 7), 0)])
def test_vecdot(shape, axis):
    other = rng.integers(0, 99, shape).astype("i1")
    for x in CLEAN, (CLEAN * 9).astype("i1"), MASKED:
        expected = redjit.vecdot(x, other, axis=axis)
        assert_same(rd.vecdot(chunked(x, 3), other, axis=axis), expected)
        assert_same(rd.vecdot(chunked(other, 2), chunked(x, 3), axis=axis), expected)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sum", {}),
        ("max", {"where": CLEAN > 3}),
        ("max", {"initial": 0}),
        ("var", {"ddof": 4}),
        ("argmin", {}),
        ("count_nonzero", {}),
        ("vector_norm", {"ord": 0}),
        ("average", {"weights": np.arange(9) // 8}),
    ],
)
def test_masked_chunks_give_masked_results(name, arguments):
    expected = getattr(redjit, name)(MASKED, axis=0, **arguments)
    lazy = getattr(rd, name)(chunked(MASKED), axis=0, split_every=2, **arguments)
    assert type(lazy._meta) is type(expected)
    assert_same(lazy, expected)


def test_a_masked_scalar():
    assert_same(rd.max(chunked(MASKED)), MASKED.max())
    assert rd.max(chunked(MASKED)[:, 2]).compute() is np.ma.masked


def test_astropys_chunks_give_its_family():
    got = rd.max(da.from_array(Masked(X, ~WHERE), chunks=3, name=False), 0).compute()
    assert isinstance(got, Masked)
    assert_array_equal(got.filled(0), MASKED.max(0).filled(0))


def test_masked_chunks_among_plain_ones():
    parts = [np.ma.array([[9, 9]], mask=[[True, True]]), np.array([[1, 2]])]
    blocks = [da.from_delayed(dask.delayed(part), (1, 2), int) for part in parts]
    assert rd.max(da.concatenate(blocks), 0).compute().tolist() == [1, 2]
    assert rd.max(da.concatenate(blocks), 1).compute().tolist() == [None, 2]
