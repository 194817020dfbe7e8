"""Shapes, types and errors are NumPy's; values are those of exact arithmetic."""

import numpy as np
import pytest
from exact import assert_exact
from hypothesis import given
from hypothesis import strategies as st
from random_views import FLOATS, INTEGERS, good_axes, views

import redjit

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def with_nan_forms(*names):
    return [prefix + name for name in names for prefix in ("", "nan")]


ARITHMETIC = with_nan_forms("sum", "prod", "mean", "var", "std")
INDICES = with_nan_forms("argmin", "argmax")
SELECTIONS = [*with_nan_forms("min", "max"), *INDICES, "any", "all", "count_nonzero"]
CORRECTIONS = st.sampled_from([0, 1, 2, 0.5])


def assert_alike(got, expected):
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype.newbyteorder("="))
    assert isinstance(got, np.ndarray) == isinstance(expected, np.ndarray)


def both(name, x, **arguments):
    """redjit's result and NumPy's, or None once both have raised the same type."""
    try:
        expected = getattr(np, name)(x, **arguments)
    except (ValueError, TypeError) as refusal:
        with pytest.raises(type(refusal)):
            getattr(redjit, name)(x, **arguments)
        return None
    got = getattr(redjit, name)(x, **arguments)
    assert_alike(got, np.intp(expected) if type(expected) is int else expected)
    return got, expected


@pytest.mark.parametrize("name", ARITHMETIC)
@given(x=views(), keepdims=st.booleans(), data=st.data())
def test_arithmetic(name, x, keepdims, data):
    stat = name.removeprefix("nan")
    axis = data.draw(good_axes(x.ndim))
    spread = {"ddof": data.draw(CORRECTIONS)} if stat in ("var", "std") else {}
    dtypes = FLOATS if spread or x.dtype.kind == "f" else FLOATS + INTEGERS
    dtype = data.draw(st.none() | st.sampled_from(dtypes))
    got, _ = both(name, x, axis=axis, keepdims=keepdims, dtype=dtype, **spread)
    skip_nan = name != stat and x.dtype.kind == "f"
    assert_exact(got, stat, x, axis, correction=spread.get("ddof", 0), skip_nan=skip_nan)


def first_of_extreme(name, x, **arguments):
    """NumPy's nanargmax takes NaN for -inf, so it may point at a NaN that precedes a true -inf."""
    extreme = getattr(np, name.replace("arg", ""))(x, axis=arguments["axis"], keepdims=True)
    return np.argmax(x == extreme, **arguments)


@pytest.mark.parametrize("name", SELECTIONS)
@given(x=views(), keepdims=st.booleans(), data=st.data())
def test_selections(name, x, keepdims, data):
    axis = data.draw(good_axes(x.ndim, several=name not in INDICES))
    if results := both(name, x, axis=axis, keepdims=keepdims):
        got, expected = results
        if name.startswith("nanarg"):
            expected = first_of_extreme(name, x, axis=axis, keepdims=keepdims)
        np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("spread", ["var", "std"])
@given(x=views(), keepdims=st.booleans(), correction=CORRECTIONS, data=st.data())
def test_a_spread_with_its_mean(spread, x, keepdims, correction, data):
    axis = data.draw(good_axes(x.ndim))
    function = getattr(redjit, f"{spread}_mean")
    results = function(x, axis=axis, keepdims=keepdims, correction=correction)
    for stat, got in zip((spread, "mean"), results, strict=True):
        assert_alike(got, getattr(np, stat)(x, axis=axis, keepdims=keepdims))
        assert_exact(got, stat, x, axis, correction=correction)


@given(x=views().filter(np.size), data=st.data())
def test_min_max(x, data):
    axis = data.draw(good_axes(x.ndim))
    for got, function in zip(redjit.min_max(x, axis=axis), (np.min, np.max), strict=True):
        assert_alike(got, function(x, axis=axis))
        np.testing.assert_array_equal(got, function(x, axis=axis))


@pytest.mark.parametrize(("name", "stat"), [("logsumexp", "logsumexp"), ("vector_norm", "l2")])
@given(x=views(), keepdims=st.booleans(), data=st.data())
def test_real_results_are_typed_as_a_mean(name, stat, x, keepdims, data):
    axis = data.draw(good_axes(x.ndim))
    got = getattr(redjit, name)(x, axis=axis, keepdims=keepdims)
    assert_alike(got, np.mean(x, axis=axis, keepdims=keepdims))
    assert_exact(got, stat, x, axis)


@given(x=views(), stats=st.sets(st.sampled_from(["sum", "mean", "var", "std", "prod"]), min_size=1))
def test_any_statistics_in_one_pass(x, stats):
    names, axis = sorted(stats), -1 if x.ndim else None
    for stat, got in zip(names, redjit.reduce(x, names, axis=axis), strict=True):
        assert_alike(got, getattr(np, stat)(x, axis=axis))
        assert_exact(got, stat, x, axis)


@given(x=views(), reps=st.integers(0, 3) | st.lists(st.integers(0, 3), max_size=5).map(tuple))
def test_tile(x, reps):
    got, expected = both("tile", x, reps=reps)
    np.testing.assert_array_equal(got, expected)
    assert not np.shares_memory(got, x)


@given(x=views(), step=st.sampled_from([1, -1, 2]), data=st.data())
def test_out_takes_any_view(x, step, data):
    axis = data.draw(good_axes(x.ndim))
    expected = np.mean(x, axis=axis)
    whole = np.zeros([extent * abs(step) for extent in expected.shape[::-1]], expected.dtype.type)
    out = whole[(*[slice(None, None, step)] * whole.ndim, ...)].T
    assert redjit.mean(x, axis=axis, out=out) is out
    assert_exact(out, "mean", x, axis)
    assert np.count_nonzero(whole) == np.count_nonzero(out)


@pytest.mark.parametrize("name", ARITHMETIC + SELECTIONS)
@pytest.mark.parametrize("axis", [2, -3, 1.0, "0", [0]], ids=repr)
def test_a_bad_axis_raises_as_in_numpy(name, axis):
    assert both(name, np.ones((2, 3)), axis=axis) is None


@pytest.mark.parametrize("name", ARITHMETIC + SELECTIONS)
def test_bad_tuples_of_axes_raise_as_in_numpy(name):
    for axis in [(0, 1)] if name in INDICES else [(0, 0), (1, -1), (0, 2), (0, None)]:
        assert both(name, np.ones((2, 3)), axis=axis) is None


@pytest.mark.parametrize("name", with_nan_forms("min", "max") + INDICES)
@pytest.mark.parametrize("axis", [None, 0])
def test_an_extreme_of_nothing_raises_as_in_numpy(name, axis):
    assert both(name, np.ones((0, 3)), axis=axis) is None


@pytest.mark.parametrize("reps", [-1, (2, -1), 1.5, "2"], ids=repr)
def test_bad_multiples_raise_as_in_numpy(reps):
    assert both("tile", np.ones((2, 3)), reps=reps) is None


@pytest.mark.parametrize("stat", ["sum", "prod", "mean", "var", "std", "l2"])
def test_the_reference_rejects_an_error_of_two_ulps(stat):
    x = np.float32([1.25, 2.5, 7.75])
    (right,) = redjit.reduce(x, [stat])
    assert_exact(right, stat, x, None)
    with pytest.raises(AssertionError):
        assert_exact(right + 2 * np.spacing(right), stat, x, None)
