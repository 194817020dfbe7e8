"""The accessor against xarray's own methods: values, types, coordinates, names and attributes."""

import subprocess
import sys

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import redjit
import redjit.xarray

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::FutureWarning")

SIZES = {"time": 12, "lat": 5, "lon": 6}
DIMS = [None, ..., "time", ["lon", "lat"], ("time",), []]
PLAIN = ["count", "all", "any"]
SKIPPING = ["min", "max", "mean", "median", "sum", "prod", "var", "std"]
WEIGHTED = ["sum", "mean", "var", "std", "sum_of_squares", "sum_of_weights"]


def cube(dtype="f4"):
    rng = np.random.default_rng(1)
    values = rng.uniform(0, 3, tuple(SIZES.values())).astype(dtype)
    if values.dtype.kind == "f":
        values[rng.random(values.shape) < 0.1] = np.nan
        values[:, 1, 2] = np.nan
    coords = {
        "time": pd.date_range("2001-01-01", periods=12, freq="MS"),
        "lat": ("lat", np.linspace(-60, 60, 5), {"units": "degrees"}),
        "lon": np.arange(6) * 10,
        "depth": (("lat", "lon"), np.random.default_rng(0).random((5, 6))),
        "level": 850,
    }
    return xr.DataArray(values, coords, tuple(SIZES), "warmth", {"units": "K"})


def dataset():
    variables = {
        "warmth": cube(),
        "flags": cube("i2").drop_vars("depth").isel(lon=0, drop=True).T,
        "height": cube("f8").isel(time=0, drop=True),
        "name": ("time", list("abcdefghijkl")),
        "seen": ("time", pd.date_range("1990", periods=12)),
        "constant": 2.5,
    }
    return xr.Dataset(variables, attrs={"title": "trial"})


def latitude_weights(dtype="f8"):
    return (3 * np.cos(np.deg2rad(cube().lat))).astype(dtype)


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        for key in theirs:
            assert_same(ours[key], theirs[key])
        return
    xr.testing.assert_allclose(ours, theirs, rtol=2e-5, atol=1e-6)
    if isinstance(theirs, xr.Dataset):
        assert ours.dtypes == theirs.dtypes
        assert list(ours) == list(theirs)
    else:
        assert ours.dtype == theirs.dtype
    xr.testing.assert_identical(ours.isnull(keep_attrs=True), theirs.isnull(keep_attrs=True))


def check(data, name, *values, **keywords):
    assert_same(
        getattr(data.redjit, name)(*values, **keywords), getattr(data, name)(*values, **keywords)
    )


def check_weighted(data, weights, name, *values, **keywords):
    ours, theirs = data.redjit.weighted(weights), data.weighted(weights)
    assert_same(
        getattr(ours, name)(*values, **keywords), getattr(theirs, name)(*values, **keywords)
    )


def refuse_to_compute(*_, **__):
    raise AssertionError("it was computed")


@pytest.mark.parametrize("dtype", ["f4", "i4"])
@pytest.mark.parametrize("name", PLAIN + SKIPPING)
def test_reductions_of_a_data_array(name, dtype):
    for dim in DIMS:
        check(cube(dtype), name, dim)
    check(cube(dtype), name, "lat", keepdims=True, keep_attrs=False)
    for skipna in [True, False] if name in SKIPPING else []:
        check(cube(dtype), name, "time", skipna=skipna)


@pytest.mark.parametrize("name", PLAIN + SKIPPING)
def test_reductions_of_a_dataset(name):
    data = dataset().drop_vars(["name", "seen"] if name in ("all", "any") else [])
    data = data.drop_vars("seen") if name in ("sum", "prod", "var", "std", "median") else data
    for dim in [None, "time", ["lat", "time"]]:
        check(data, name, dim)


@pytest.mark.parametrize("dtype", ["f4", "u1"])
@pytest.mark.parametrize("skipna", [None, True, False])
def test_min_count(dtype, skipna):
    for name, dim, least in [("sum", "time", 1), ("sum", "time", 12), ("prod", "lat", 5)]:
        check(cube(dtype), name, dim, skipna=skipna, min_count=least)
    check(cube(dtype), "sum", skipna=skipna, min_count=10**6)


def test_other_keywords():
    check(cube(), "std", "time", ddof=1)
    check(cube(), "mean", "time", dtype=np.float64)
    check(cube(), "max", axis=1)
    with xr.set_options(keep_attrs=False):
        check(cube(), "mean", "time")
        assert not dataset()[["warmth"]].redjit.quantile(0.5, "time").attrs
        check_weighted(cube(), latitude_weights(), "mean", "lat")


@pytest.mark.parametrize("q", [0.3, [0.9, 0.1, 0.5], [0.5]])
def test_quantiles(q):
    for dim in DIMS[:-1]:
        check(cube(), "quantile", q, dim)
    check(cube(), "quantile", q, "time", skipna=False)
    assert not cube().redjit.quantile(q, keep_attrs=False).attrs  # which xarray's own ignores
    check(cube("i4"), "quantile", q, "lon", method="nearest")
    check(dataset(), "quantile", q, "time", numeric_only=True)
    check(dataset().drop_vars("name"), "quantile", q, ["time", "lat"])


@pytest.mark.parametrize("name", ["min", "max"])
def test_places_of_extremes(name):
    gappy, full = cube(), cube().fillna(1)
    for dim in [None, "lon", ["lon", "lat"], ["lon"], ...]:
        check(gappy, f"arg{name}", dim)
    check(cube("u1"), f"arg{name}", ["lon", "time"])  # with many ties
    check(gappy, f"arg{name}", "time", skipna=False)
    check(xr.Dataset({"a": full, "b": -full}), f"arg{name}", "time")
    for data in [gappy, cube("i4"), xr.Dataset({"a": gappy, "b": -full}, attrs={"k": 1})]:
        check(data, f"idx{name}", "time")
        check(data, f"idx{name}", "lon", skipna=False, keep_attrs=False)
    check(gappy.assign_coords(time=range(12)), f"idx{name}", "time", fill_value=-1)
    check(gappy[:, 0, 0], f"idx{name}")
    for dim in ["time", ["time"]]:
        with pytest.raises(ValueError, match="All-NaN"):
            getattr(gappy.redjit, f"arg{name}")(dim)


@pytest.mark.parametrize("name", WEIGHTED)
def test_weighted(name):
    weights = latitude_weights()
    for dim in [None, ["lat", "lon"], "lat", "time"]:
        check_weighted(cube(), weights, name, dim)
    check_weighted(cube(), weights.astype("f4") * (cube().depth > 0.5), name, "lat")
    check_weighted(cube(), cube().depth > 0.7, name, "lon", keep_attrs=False)
    check_weighted(cube("i4"), weights.astype("i2"), name, "lat")
    check_weighted(cube(), weights[[3, 0, 1]], name, "lat")  # matched by coordinate
    check_weighted(cube().isel(lat=0, drop=True), weights, name, "time")  # which add a dimension
    check_weighted(dataset()[["warmth", "flags", "height"]], weights, name, "lat")
    check_weighted(dataset()[["warmth", "flags"]], weights, name, ["lat", "time"])
    if name != "sum_of_weights":
        check_weighted(cube(), weights, name, "lat", skipna=False)


def test_what_is_no_plain_number_is_left_to_xarray():
    waves = cube().astype(complex) * (1 + 2j)
    check(waves, "mean", "time")
    check_weighted(waves, latitude_weights(), "mean", "lat")
    check(dataset().seen, "mean")
    check(dataset().seen, "argmax", "time")
    check(dataset().name, "max")


def test_it_is_accurate_where_float32_is_not():
    values = np.random.default_rng(2).normal(10000, 1, (20000, 3)).astype("f4")
    spread = xr.DataArray(values, dims=["time", "place"]).redjit.std("time")
    np.testing.assert_array_max_ulp(spread.values, values.astype("f8").std(0).astype("f4"), 1)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *[(name, {"dim": "time"}) for name in [*PLAIN, *SKIPPING, "idxmax"]],
        ("sum", {"dim": "time", "min_count": 11}),
        ("argmin", {"dim": ["lon", "lat"]}),
        ("quantile", {"q": [0.2, 0.7], "dim": "time"}),
        ("quantile", {"q": 0.2}),
    ],
)
def test_dask_backed_data_stay_lazy(name, arguments):
    with dask.config.set(scheduler=refuse_to_compute):
        lazy = getattr(cube().chunk(time=5, lon=4).redjit, name)(**arguments)
    results = lazy.values() if isinstance(lazy, dict) else [lazy]
    assert all(result.chunks is not None for result in results)
    assert_same(dask.compute(lazy)[0], getattr(cube(), name)(**arguments))


@pytest.mark.parametrize("name", WEIGHTED)
def test_weighted_dask_backed_data_stay_lazy(name):
    weights = latitude_weights()
    for data, by in [(cube().chunk(lat=2), weights), (cube(), weights.chunk(lat=3))]:
        with dask.config.set(scheduler=refuse_to_compute):
            lazy = getattr(data.redjit.weighted(by), name)(["lat", "lon"])
        assert lazy.chunks is not None
        assert_same(lazy.compute(), getattr(cube().weighted(weights), name)(["lat", "lon"]))


@pytest.mark.parametrize("chunks", [None, {"time": 5}])
@pytest.mark.parametrize(
    "split",
    [
        lambda data: data.groupby("time.season"),
        lambda data: data.resample(time="QS"),
        lambda data: data.coarsen(time=3, lon=2),
        lambda data: data.rolling(time=3, min_periods=1),
    ],
)
def test_plain_functions_reduce_groups_and_windows(split, chunks):
    data = cube().chunk(chunks) if chunks else cube()
    assert_same(split(data).reduce(redjit.nanmean).compute(), split(cube()).reduce(np.nanmean))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda it: it.mean("year"), ValueError, "year"),
        (lambda it: it.quantile(0.5, "year"), ValueError, "year.*'time', 'lat', 'lon'"),
        (lambda it: it.quantile(50, "time"), ValueError, "q has 50"),
        (lambda it: it.quantile([[0.5]], "time"), ValueError, "q has shape"),
        (lambda it: it.idxmax(), ValueError, "dim"),
        (lambda it: it.weighted(np.ones(5)), ValueError, "must be a DataArray"),
        (lambda it: it.weighted(latitude_weights() * np.nan), ValueError, "missing values"),
        (lambda it: it.weighted(latitude_weights()).mean("year"), ValueError, "year"),
        (lambda it: it.weighted(latitude_weights()).quantile(0.5), redjit.UnsupportedError, "own"),
    ],
)
def test_refusals_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(cube().redjit)


def test_redjit_alone_imports_no_other_library():
    script = (
        "import sys, redjit; redjit.nanmean([1.0]); redjit.median([1]); "
        "print([name for name in ('xarray', 'dask', 'torch', 'pandas') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
