"""datetime64 and timedelta64 keep their type, and NaT is their NaN."""

import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from random_views import packed, swapped

import redjit
import redjit.dask as rd

TICKS = np.random.default_rng(6).integers(-(2**62), 2**62, (4, 7)) * 2
NAT = np.iinfo(np.int64).min
TICKS[1, 2] = TICKS[1, 5] = NAT
DATES = TICKS.view("M8[ns]")
every_type = pytest.mark.parametrize("dtype", ["M8[ns]", "m8[10s]"])
GOOD = TICKS != NAT


def exact_means(dtype, where=GOOD):
    rows = [row[chosen].tolist() for row, chosen in zip(TICKS, where, strict=True)]
    means = [
        abs(sum(row)) // len(row) * (-1 if sum(row) < 0 else 1) if row else NAT for row in rows
    ]
    return np.array(means).view(dtype)


@every_type
@pytest.mark.parametrize("name", ["min", "max", "nanmin", "nanmax", "argmin", "argmax"])
def test_extremes_are_numpys(name, dtype):
    x = TICKS.view(dtype)
    for axis in 1, None:
        got, expected = getattr(redjit, name)(x, axis), getattr(np, name)(x, axis)
        assert type(got) is type(expected)
        assert_array_equal(got, expected, strict=True)


def test_nan_forms_of_indices_skip_nat():
    assert_array_equal(redjit.nanargmax(DATES, 1), TICKS.argmax(1))
    with pytest.raises(ValueError, match="All-NaN"):
        redjit.nanargmin(DATES[1, 2::3])


@every_type
def test_a_mean_of_far_apart_times_is_exact(dtype):
    x, expected = TICKS.view(dtype), exact_means(dtype)
    assert_array_equal(redjit.nanmean(x, 1), expected, strict=True)
    assert_array_equal(redjit.mean(x, 1, where=GOOD), expected, strict=True)
    expected[1] = "NaT"
    assert_array_equal(redjit.mean(x, 1), expected, strict=True)
    assert_array_equal(redjit.average(x, 1), expected, strict=True)


def test_durations_add_up():
    x = np.array([[1, 2], [4, "NaT"]], "m8[s]")
    assert_array_equal(redjit.sum(x, 1), x.sum(1), strict=True)
    assert redjit.nansum(x, initial=np.timedelta64(1, "m")) == np.timedelta64(67, "s")


@pytest.mark.parametrize("initial", ["2030-01-01", np.datetime64("2030-01-01T12"), 5, "NaT"])
def test_initial_takes_the_unit(initial):
    x = np.array(["2020-01-01", "2040-01-01"], "M8[D]")
    arguments = {"initial": initial, "where": [True, False]}
    assert_array_equal(redjit.max(x, **arguments), np.max(x, **arguments), strict=True)


def test_indices_and_counts_are_no_times():
    got = redjit.reduce(DATES, ["nanmax", "nanargmax", "nancount"], 1)
    assert [one.dtype for one in got] == [DATES.dtype, np.int64, np.int64]
    assert_array_equal(got[2], GOOD.sum(1))


def test_units_are_not_confused():
    for _ in range(2):
        for dtype in "i8", "M8[s]", "M8[D]", "m8[s]", "m8":
            assert redjit.max(TICKS.view(dtype), 1).dtype == dtype
    kernel = redjit.compile(DATES, "max", 1)
    assert_array_equal(kernel(DATES)[0], DATES.max(1), strict=True)
    for other in TICKS, TICKS.view("M8[s]"):
        with pytest.raises(ValueError, match=r"compiled for datetime64\[ns\]"):
            kernel(other)
    with pytest.raises(ValueError, match=r"x has dtype datetime64\[ns\]"):
        redjit.compile(TICKS, "max")(DATES)


@pytest.mark.parametrize("lay", [np.array, swapped, packed])
def test_times_as_they_lie(lay):
    assert_array_equal(redjit.max(lay(DATES), 1), DATES.max(1), strict=True)
    assert_array_equal(redjit.tile(lay(DATES), 2), np.tile(DATES, 2), strict=True)


@pytest.mark.parametrize("dtype", ["M8[ns]", ">M8[ns]", "M8[D]", "i8"])
def test_out_is_converted(dtype):
    out = np.zeros(4, dtype)
    assert redjit.max(DATES, 1, out) is out
    assert_array_equal(out, DATES.max(1).astype(dtype))


def test_masked_times():
    mask = ~GOOD | [[False], [False], [True], [False]]
    got = redjit.mean(np.ma.array(DATES, mask=mask), 1)
    assert got.mask.tolist() == [False, False, True, False]
    assert_array_equal(got.data, exact_means(DATES.dtype, ~mask), strict=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda: redjit.sum(DATES),
        lambda: redjit.var(DATES),
        lambda: redjit.vector_norm(DATES - DATES),
        lambda: redjit.mean(DATES, dtype=float),
        lambda: redjit.average(DATES, weights=GOOD),
        lambda: redjit.average(TICKS, weights=DATES),
        lambda: redjit.max(TICKS, out=np.zeros((), "M8[s]")),
    ],
)
def test_what_times_do_not_have(call):
    with pytest.raises(redjit.UnsupportedError, match="time"):
        call()


@every_type
def test_an_accumulator_keeps_the_unit(dtype):
    x = TICKS.view(dtype)
    first, total = (redjit.Accumulator(["nanmean", "nanargmax"], 1) for _ in range(2))
    first.update(x[:, :3])
    total.merge(redjit.Accumulator.from_bytes(first.to_bytes()))
    total = pickle.loads(pickle.dumps(total))
    for other in TICKS, TICKS.view("M8[s]"):
        with pytest.raises(ValueError, match="accumulator holds"):
            total.update(other)
    total.update(swapped(x[:, 3:]))
    mean, index = total.result()
    assert_array_equal(mean, exact_means(dtype), strict=True)
    assert_array_equal(index, TICKS.argmax(1), strict=True)


def test_an_accumulator_of_integers_takes_no_times():
    accumulator = redjit.Accumulator("max")
    accumulator.update(TICKS)
    with pytest.raises(ValueError, match="no times"):
        accumulator.update(DATES)


@every_type
def test_times_in_dask(dtype):
    x = TICKS.view(dtype)
    chunked = da.from_array(x, chunks=(3, 2))
    pairs = [
        (rd.nanmean(chunked, 1), exact_means(dtype)),
        (rd.min(chunked, 1, where=GOOD, initial=x[0, 0]), x.min(1, where=GOOD, initial=x[0, 0])),
    ]
    for lazy, expected in pairs:
        assert lazy.dtype == dtype
        assert_array_equal(lazy.compute(scheduler="synchronous"), expected, strict=True)
