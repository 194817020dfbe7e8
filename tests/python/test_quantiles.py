"""median, quantile and percentile against NumPy, in NumPy's arrays and in Dask's."""

import dask
import dask.array as da
import ml_dtypes
import numpy as np
import pytest

import redjit
import redjit.dask

pytestmark = pytest.mark.filterwarnings("ignore:All-NaN slice")

METHODS = [
    "linear", "lower", "higher", "midpoint", "nearest", "inverted_cdf", "averaged_inverted_cdf",
    "closest_observation", "interpolated_inverted_cdf", "hazen", "weibull", "median_unbiased",
    "normal_unbiased",
]  # fmt: skip
Q = [0.1, 0.5, 0.9]


def draw(shape, dtype="f8", nan_share=0.0):
    random = np.random.default_rng(5)
    x = random.uniform(0, 100, shape).astype(dtype)
    if nan_share:
        x[random.random(shape) < nan_share] = np.nan
    return x


def assert_agrees(found, expected):
    assert type(found) is type(expected)
    tolerance = 4 * np.finfo(found.dtype).eps if found.dtype.kind == "f" else 0
    np.testing.assert_allclose(found, expected, tolerance, strict=True)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_numpys_places_at_every_count(method):
    q = np.concatenate([np.arange(21) / 20, np.arange(13) / 12, [1e-20, 1 - 1e-16, 0.37]])
    x = np.tril(draw((70, 70), nan_share=0)) + np.triu(np.full((70, 70), np.nan), 1)
    expected = np.nanquantile(x, q, 1, method=method)
    assert_agrees(redjit.nanquantile(x, q, 1, method=method), expected)


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8", "f2", "f4", ">f4", "f8"])
@pytest.mark.parametrize("q", [0.3, 1, [0, 1], Q, np.float32(0.25), np.float16([0.5])], ids=repr)
def test_result_types_are_numpys(dtype, q):
    x = draw((5, 3), dtype)
    native = x.astype(x.dtype.newbyteorder("="))
    expected = np.quantile(native.astype("f8"), np.float64(q), 0)  # NumPy subtracts in x's type
    assert_agrees(redjit.quantile(x, q, 0), expected.astype(np.quantile(native, q, 0).dtype))
    assert_agrees(redjit.median(x), np.median(native))


def test_other_types():
    x = draw((6, 4))
    assert_agrees(redjit.median(x > 50, 0), np.median(x > 50, 0))
    assert_agrees(
        redjit.quantile(x > 50, Q, method="lower"), np.quantile(x > 50, Q, method="lower")
    )
    assert_agrees(redjit.percentile(x.astype("i2"), 100), np.percentile(x.astype("i2"), 100))
    halves = x.astype(ml_dtypes.bfloat16)
    expected = np.median(halves.astype("f8"), 0).astype(halves.dtype)
    np.testing.assert_array_equal(redjit.median(halves, 0), expected, strict=True)
    assert_agrees(redjit.quantile(halves, Q, 0), np.quantile(halves.astype("f8"), Q, 0))


def test_times():
    days = np.array(["2026-01-01", "NaT", "2026-01-08", "2026-01-03"], "M8[D]")
    assert np.isnat(redjit.median(days))
    assert redjit.nanmedian(days) == days[3]
    spans = days - days[0]
    np.testing.assert_array_equal(
        redjit.nanquantile(spans, [0.25, 1]), np.array([1, 7], "m8[D]"), strict=True
    )


@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2), [1], (), (2, 1, 0)], ids=repr)
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("q", [30, [], [90, 10], [[5, 50, 5], [0, 100, 1]]], ids=repr)
def test_shapes_are_numpys(axis, keepdims, q):
    x = draw((4, 10, 6), nan_share=0.02)[::-1, ::2].transpose(2, 0, 1)
    before = x.copy()
    found = redjit.percentile(x, q, axis, overwrite_input=True, keepdims=keepdims)
    np.testing.assert_array_equal(x, before)
    if np.size(q):
        assert_agrees(found, np.percentile(x, q, axis, keepdims=keepdims))
    else:
        assert found.shape == (0, *np.shape(np.median(x, axis, keepdims=keepdims)))


def test_nan_forms_and_where():
    x = draw((30, 40), "f4", nan_share=0.3)
    x[:, 7] = np.nan
    assert_agrees(redjit.nanmedian(x, 0), np.nanmedian(x, 0))
    assert_agrees(redjit.nanpercentile(x, 20.0, 0), np.nanpercentile(x, 20.0, 0))
    assert_agrees(redjit.median(x, 0, where=~np.isnan(x)), np.nanmedian(x, 0))
    rows = np.arange(30)[:, None] % 3 == 0
    assert_agrees(redjit.nanmedian(x, 0, where=rows), np.nanmedian(x[::3], 0))
    assert np.isnan(redjit.median([]))
    assert np.isnan(redjit.quantile(np.zeros((0, 2), int), Q, 0)).all()


def test_masked_arrays_are_masked_where_nothing_is_left():
    x = np.ma.masked_greater(draw((5, 4)), 60)
    x[:, 2] = np.ma.masked
    found = redjit.median(x, 0)
    np.testing.assert_array_equal(found.mask, [False, False, True, False])
    np.testing.assert_allclose(found.compressed(), np.ma.median(x, 0).compressed())
    several = redjit.quantile(x, Q, 0)
    np.testing.assert_array_equal(several.mask, np.tile(found.mask, (3, 1)))
    np.testing.assert_array_equal(several[1].compressed(), found.compressed())
    assert redjit.median(x[:, 2]) is np.ma.masked


@pytest.mark.parametrize("q", [0.5, Q, np.linspace(0, 1, 40)], ids=np.size)
def test_out_may_be_a_part_of_the_input(q):
    x = draw((50, 6))
    expected = np.quantile(x, q, 0)
    out = x[: np.size(q)].reshape(expected.shape)
    assert redjit.quantile(x, q, 0, out) is out
    assert_agrees(out, expected)
    with pytest.raises(ValueError, match=r"out has shape \(2,\)"):
        redjit.quantile(x, q, 0, np.zeros(2))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: redjit.quantile(x, -0.1), ValueError, "q has -0.1"),
        (lambda x: redjit.quantile(x, [0.5, np.nan]), ValueError, "q has nan"),
        (lambda x: redjit.percentile(x, 101), ValueError, "q has 101, but must lie from 0 to 100"),
        (lambda x: redjit.quantile(x, "half"), TypeError, "q has dtype"),
        (lambda x: redjit.quantile(x, 0.5, method="cubic"), ValueError, "unknown method 'cubic'"),
        (lambda x: redjit.quantile(x, [], method="cubic"), ValueError, "unknown method 'cubic'"),
        (lambda x: redjit.quantile(x, 0.5, weights=x), redjit.UnsupportedError, "no weighted"),
        (lambda x: redjit.median(x, 2), np.exceptions.AxisError, "axis 2"),
        (lambda x: redjit.median(x * 1j), redjit.UnsupportedError, "complex"),
        (lambda x: redjit.quantile(x * 1j, Q), redjit.UnsupportedError, "complex"),
        (lambda x: redjit.quantile(x.astype(str), Q), redjit.UnsupportedError, "dtype"),
        (lambda x: redjit.quantile(x, 1, 0, where=x < 0), ValueError, "where chooses nothing"),
        (lambda x: redjit.Accumulator("median"), redjit.UnsupportedError, "all of a slice"),
        (
            lambda x: redjit.reduce(x, ["mean", "nanmedian"]),
            redjit.UnsupportedError,
            "redjit.median",
        ),
    ],
)
def test_refusals_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(draw((3, 4), "i4"))


def test_a_long_slice_has_the_same_bits_on_any_threads():
    x = draw(700_001)
    try:
        redjit.set_num_threads(1)
        alone = redjit.quantile(x, Q)
        redjit.set_num_threads(5)
        np.testing.assert_array_equal(redjit.quantile(x, Q), alone)
    finally:
        redjit.set_num_threads(None)
    assert_agrees(alone, np.quantile(x, Q))


# Dask


@pytest.mark.parametrize("axis", [0, 1, (0, 2), None], ids=repr)
@pytest.mark.parametrize("keepdims", [False, True])
def test_dask_agrees_and_is_lazy(axis, keepdims):
    x, where = draw((6, 7, 5), "f4", 0.1), draw((7, 1)) > 30
    chunks = da.from_array(x, (6, 3, 2))
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it computed")):
        middle = redjit.dask.nanmedian(chunks, axis, keepdims=keepdims)
        several = redjit.dask.nanpercentile(chunks, [10, 90], axis, keepdims=keepdims, where=where)
    for lazy, expected in [
        (middle, redjit.nanmedian(x, axis, keepdims=keepdims)),
        (several, redjit.nanpercentile(x, [10, 90], axis, keepdims=keepdims, where=where)),
    ]:
        assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_array_equal(lazy.compute(), expected, strict=True)


def test_dask_keeps_the_chunks_if_they_hold_whole_slices():
    chunks = da.from_array(draw((6, 7)), (6, 3))
    assert redjit.dask.quantile(chunks, Q, 0).chunks == ((3,), (3, 3, 1))
    assert redjit.dask.median(chunks[:, :0], 1).compute().shape == (6,)
    assert redjit.dask.median(chunks, 0).name != redjit.dask.quantile(chunks, 0.4, 0).name
    with pytest.raises(ValueError, match="q has 2"):
        redjit.dask.quantile(chunks, 2)


def test_dask_masks_its_results():
    x = np.ma.masked_greater(draw((6, 4)), 50)
    x[:, 1] = np.ma.masked
    found = redjit.dask.quantile(da.from_array(x, 2), Q, 0).compute()
    np.testing.assert_array_equal(found.mask, np.tile([False, True, False, False], (3, 1)))
    np.testing.assert_array_equal(found, redjit.quantile(x, Q, 0))
