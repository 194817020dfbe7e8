"""Weighted statistics hold their bounds, and average and vecdot follow NumPy's rules."""

import tracemalloc

import numpy as np
import pytest
from exact import assert_exact
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.exceptions import AxisError
from numpy.testing import assert_allclose, assert_array_equal
from random_views import DTYPES, companions, elements, good_axes, masks, poisoned, views

import redjit

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

rng = np.random.default_rng(4)
X = rng.normal(size=(3, 4, 5))
# Pairs of types for which NumPy's promotion has a rule of its own.
TYPE_PAIRS = [
    ("f4", "f4"), ("f4", "f8"), ("f2", "i1"), ("f4", "i4"), ("u1", "f4"), ("f4", "?"),
    ("u1", "u1"), ("i1", "u1"), ("u8", "i1"), ("i8", "i8"), ("?", "?"), ("?", "i2"),
]  # fmt: skip


def positive(*shape):
    return rng.random(shape) + 0.5


def assert_same(got, expected, rtol=1e-13):
    assert type(got) is type(expected)
    assert_allclose(got, expected, rtol=rtol, strict=True)


@settings(max_examples=2 * settings().max_examples)
@given(x=views(), dtype=DTYPES, skip_nan=st.booleans(), data=st.data())
def test_weighted_statistics_hold_their_bounds(x, dtype, skip_nan, data):
    stats = data.draw(st.sampled_from(["sum", "mean,weight_sum", "var", "std,mean", "l2"]))
    weights = data.draw(companions(x.shape, lambda rng, own: (rng.random(own) * 5).astype(dtype)))
    axis, where = data.draw(good_axes(x.ndim)), data.draw(st.just(True) | masks(x.shape))
    if where is not True:
        x = poisoned(x, where)
        weights = poisoned(weights, where) if weights.shape == x.shape else weights
    arguments = {"where": where, "weights": weights, "skip_nan": skip_nan}
    for stat, got in zip(stats.split(","), redjit.reduce(x, stats, axis, **arguments), strict=True):
        assert_exact(got, stat, x, axis, **arguments)


def test_a_correction_is_taken_from_the_sum_of_weights():
    x, repeats = X[0, 0], np.array([3, 1, 0, 2, 4])
    (got,) = redjit.reduce(x, "var", weights=repeats, ddof=1)
    assert_same(got, np.repeat(x, repeats).var(ddof=1))


@pytest.mark.parametrize(
    ("axis", "shape"),
    [
        (None, None),
        (1, None),
        (None, (3, 4, 5)),
        (-1, (3, 4, 5)),
        (1, (4,)),
        (np.array(0), (3,)),
        ((0, 2), (3, 5)),
        ([2, 0], (5, 3)),
        ((1, 2, 0), (4, 5, 3)),
        ((), ()),
    ],
)
@pytest.mark.parametrize("keepdims", [False, True])
def test_average_is_numpys(axis, shape, keepdims):
    weights = None if shape is None else positive(*shape)
    expected = np.average(X, axis, weights, True, keepdims=keepdims)
    for function in redjit.average, redjit.nanaverage:
        assert_same(function(X, axis, weights, keepdims=keepdims), expected[0])
        got = function(X, axis, weights, True, keepdims=keepdims)
        for one, other in zip(got, expected, strict=True):
            assert_same(one, other)
            assert not one.ndim or one.flags.writeable


@pytest.mark.parametrize(("data_type", "weight_type"), TYPE_PAIRS)
def test_average_has_numpys_types(data_type, weight_type):
    x, weights = (positive(3, 4) * 9).astype(data_type), np.arange(1, 5).astype(weight_type)
    got, expected = redjit.average(x, 1, weights, True), np.average(x, 1, weights, True)
    for one, other in zip(got, expected, strict=True):
        assert_same(one, other, rtol=4 * np.finfo(other.dtype).eps)


@pytest.mark.parametrize("shape", [(4, 1), (4, 5), (3, 1, 1), (3, 4, 1), (1, 1)])
@pytest.mark.parametrize("axis", [(1, 2), 0, None])
def test_weights_of_several_dimensions_broadcast(shape, axis):
    weights = positive(*shape)
    expected = np.average(X, axis, np.broadcast_to(weights, X.shape), True)
    for one, other in zip(redjit.average(X, axis, weights, True), expected, strict=True):
        assert_same(one, other, rtol=1e-12)


def test_the_axes_that_are_named_come_before_broadcasting():
    x, weights = positive(3, 3, 3), positive(3, 3)
    for axis in (0, 1), (2, 1):
        assert_same(redjit.average(x, axis, weights), np.average(x, axis, weights))
    assert_same(redjit.average(x, 0, weights[0]), np.average(x, 0, weights[0]))


@pytest.mark.parametrize(
    ("axis", "weights", "error", "message"),
    [
        (None, np.ones(5), TypeError, r"Axis must be specified.*\(5,\).*\(3, 4, 5\)"),
        (None, np.ones((3, 4)), TypeError, "Axis must be specified"),
        (1, np.ones(5), ValueError, r"consistent.*\(5,\).*\(3, 4, 5\)"),
        ((1, 2), np.ones(5), ValueError, "consistent"),
        (1, np.ones((1, 3, 4, 5)), ValueError, "consistent"),
        (1, 2.0, ValueError, "consistent"),
        (3, np.ones(5), AxisError, "axis 3"),
        ((0, 0), np.ones((3, 3)), ValueError, "repeated"),
        (1.0, np.ones(4), TypeError, "integer"),
        (1, [1, -1, 2, -2], ZeroDivisionError, "sum to zero"),
        (2, X * [[1], [1], [0], [1]], ZeroDivisionError, "sum to zero"),
    ],
)
def test_average_raises_as_numpys(axis, weights, error, message):
    with pytest.raises(error):
        np.average(X, axis, weights)
    with pytest.raises(error, match=message):
        redjit.average(X, axis, weights)


def test_averages_of_nothing():
    assert_array_equal(redjit.average(X[:0], 0, returned=True), [X[0] * np.nan, X[0] * 0])
    for weights in np.ones(0), np.ones((1, 5)):
        with pytest.raises(ZeroDivisionError):
            redjit.average(X[:0], 0, weights)
    with pytest.raises(ZeroDivisionError):
        redjit.average(X, 1, np.ones(4), where=X > 1)


def test_what_is_left_out_takes_its_weight_along():
    where, weights = X > -0.5, positive(4)
    where[:, 0] = True
    expected = np.average(X, 1, weights[:, None] * where, True)
    assert_allclose(redjit.average(poisoned(X, where), 1, weights, True, where=where), expected)
    assert_allclose(redjit.nanaverage(np.where(where, X, np.nan), 1, weights, True), expected)
    assert_array_equal(redjit.average(X, 1, returned=True, where=where)[1], where.sum(1))


def test_nanaverage_gives_nan_where_no_weight_is_left():
    mean, total = redjit.nanaverage([[np.nan, 1], [np.nan, np.nan], [2, 3]], 1, [1, 0], True)
    assert_array_equal([mean, total], [[np.nan, np.nan, 2], [0, 0, 1]])
    assert np.isnan(redjit.average([np.nan, 1], weights=[0, 1]))


def test_small_weights_add_no_second_result():
    image = np.ones((200, 300, 3), "u1")
    tracemalloc.start()
    try:
        luminance = redjit.average(image, 2, [0.25, 0.5, 0.25])
        assert tracemalloc.get_traced_memory()[1] < 1.1 * luminance.nbytes
    finally:
        tracemalloc.stop()
    assert_array_equal(luminance, 1)


@pytest.mark.parametrize(
    ("first", "second", "axis"),
    [
        ((5,), (5,), -1),
        ((3, 5), (3, 5), 0),
        ((3, 5), (5,), -1),
        ((5,), (5, 3), 0),
        ((3, 1, 5), (4, 5), -1),
        ((5, 3), (5, 4, 3), 0),
        ((1, 5, 3), (5, 3), -2),
        ((3, 0), (0,), -1),
        ((0, 5), (1, 5), 1),
    ],
)
def test_vecdot_broadcasts_as_numpys(first, second, axis):
    x1, x2 = positive(*first), positive(*second)
    for pair in (x1, x2), (x2, x1):
        assert_same(redjit.vecdot(*pair, axis=axis), np.vecdot(*pair, axis=axis))


@pytest.mark.parametrize("types", TYPE_PAIRS)
def test_vecdot_has_numpys_types_and_wraps(types):
    x1, x2 = (elements(np.random.default_rng(2), (6, 9), np.dtype(one)) for one in types)
    got, expected = redjit.vecdot(x1, x2), np.vecdot(x1, x2)
    assert got.dtype == expected.dtype
    if got.dtype.kind == "f":
        assert_exact(got, "sum", x1, 1, weights=x2)
    else:
        assert_array_equal(got, expected)


@pytest.mark.parametrize(
    ("shape", "axis", "error", "message"),
    [
        ((4, 1), -1, ValueError, r"\(3, 4, 5\).*\(4, 1\).*differ along axis -1"),
        ((2, 5), -1, ValueError, r"\(3, 4, 5\).*\(2, 5\).*do not broadcast"),
        ((), -1, ValueError, "at least one dimension"),
        ((5,), 2, AxisError, "axis 2"),
        ((5,), None, TypeError, "integer"),
    ],
)
def test_vecdot_raises_as_numpys(shape, axis, error, message):
    with pytest.raises(error):
        np.vecdot(X, np.ones(shape), axis=axis)
    with pytest.raises(error, match=message):
        redjit.vecdot(X, np.ones(shape), axis=axis)
