"""A masked array gives a masked array of its family, masked where nothing was left."""

import numpy as np
import pytest
from astropy.nddata import CCDData
from astropy.table import MaskedColumn
from astropy.utils.masked import Masked
from exact import assert_exact
from numpy.testing import assert_allclose, assert_array_equal
from random_views import poisoned

import redjit

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# The rows keep 3, 0, 1, 5 and 2 elements.
MASK = np.array([[0, 1, 0, 1, 0], [1] * 5, [1, 1, 0, 1, 1], [0] * 5, [1, 0, 0, 1, 1]], bool)
EMPTY = MASK.all(1)
CLEAN = np.random.default_rng(5).normal(size=MASK.shape)
DATA = poisoned(CLEAN, ~MASK)
X = np.ma.array(DATA, mask=MASK)
NAMES = ["sum", "prod", "mean", "var", "std", "min", "max", "any", "all"]


def assert_same(got, expected):
    assert (type(got), got.dtype, got.shape) == (type(expected), expected.dtype, expected.shape)
    assert_array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(expected))
    assert_allclose(np.ma.compressed(got), np.ma.compressed(expected), rtol=1e-13)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [float, np.int16])
def test_results_are_those_of_numpy_ma(name, dtype):
    clean = np.ma.array((CLEAN * 2).astype(dtype), mask=MASK)
    x = np.ma.array(poisoned(clean.data, ~MASK), mask=MASK)
    for axis, keepdims in (1, False), (1, True), (None, False):
        expected = getattr(clean, name)(axis, keepdims=keepdims)
        assert_same(getattr(redjit, name)(x, axis, keepdims=keepdims), expected)
    assert getattr(redjit, name)(x[1]) is np.ma.masked


@pytest.mark.parametrize("name", ["mean", "var", "min", "max"])
def test_results_are_those_of_astropy(name):
    for rows, axis in (..., 1), (0, None), (1, None):
        got = getattr(redjit, name)(Masked(DATA, MASK)[rows], axis)
        expected = getattr(Masked(CLEAN, MASK)[rows], name)(axis)
        assert type(got) is type(expected)
        assert_array_equal(got.mask, expected.mask, strict=True)
        assert_allclose(got.filled(0), expected.filled(0), rtol=1e-13)


@pytest.mark.parametrize(
    "x", [MaskedColumn(DATA, mask=MASK), CCDData(DATA, mask=MASK, unit="adu")], ids=type
)
def test_other_carriers_give_numpy_ma(x):
    assert_same(redjit.max(x, 1), X.max(1))


def test_the_type_does_not_depend_on_what_is_masked():
    for x in np.ma.array(CLEAN), np.ma.array(CLEAN, mask=False):
        assert_same(redjit.sum(x, 1), x.sum(1))
        assert_same(redjit.var(x, 1, ddof=5), x.var(1, ddof=5))


@pytest.mark.parametrize("ddof", [0, 1, 2.5])
def test_a_spread_needs_more_elements_than_ddof(ddof):
    var, mean = redjit.var_mean(X, 1, ddof=ddof)
    assert_same(var, np.ma.array(CLEAN, mask=MASK).var(1, ddof=ddof))
    assert_array_equal(mean.mask, EMPTY)


def test_the_dialect_sets_the_axes_and_the_correction():
    assert_array_equal(redjit.reduce(X, "std", 1, dialect="torch")[0].mask, X.count(1) <= 1)
    assert_array_equal(redjit.reduce(X.T, "argmax", dialect="onnx")[0].mask, [EMPTY])


def test_counts_stay_plain():
    count, nonzero, total = redjit.reduce(X, ["count", "count_nonzero", "weight_sum"], 1)
    for got in count, nonzero, total.astype(int), redjit.count_nonzero(X, 1):
        assert_same(got, X.count(1))


def test_long_slices_are_counted_in_full():
    x = np.ma.array(np.ones((2, 257)), mask=np.arange(2 * 257) > 255)
    assert redjit.sum(x, 1).tolist() == [256, None]


@pytest.mark.parametrize("name", ["argmin", "argmax", "nanargmin", "nanargmax"])
def test_indices_are_masked_with_zero_underneath(name):
    got = getattr(redjit, name)(X, 1)
    assert_array_equal(got.mask, EMPTY)
    assert_array_equal(got.data, getattr(X, name.removeprefix("nan"))(1))


@pytest.mark.parametrize("order", [0, 2, np.inf])
def test_norms_are_masked(order):
    expected = np.ma.array(np.linalg.norm(X.filled(0), order, axis=1), mask=EMPTY)
    assert_same(redjit.vector_norm(X, axis=1, ord=order), expected)


def test_nan_that_is_skipped_leaves_nothing_either():
    x = np.ma.array([[np.nan, 1], [2, 3]], mask=[[False, True], [False, True]])
    for name in "nanmean", "nanmax", "nansum":
        assert getattr(redjit, name)(x, 1).tolist() == [None, 2]
    assert redjit.nanargmax(x, 1).tolist() == [None, 0]
    assert_array_equal(redjit.max(x, 1).filled(0), [np.nan, 2])


def test_where_joins_the_mask_and_needs_no_initial():
    where = np.array([True, True, False, True, True])
    assert_same(redjit.min(X, 1, where=where), np.ma.array(X, mask=MASK | ~where).min(1))


def test_initial_is_something_left():
    greatest, mean = redjit.reduce(X, ["max", "mean"], 1, initial=-9)
    assert_same(greatest, np.ma.array(X.max(1).filled(-9)))
    assert_array_equal(mean.mask, EMPTY)


def test_weights_and_where_join_the_mask():
    where, weights = np.arange(5) != 4, np.array([1, 2, 0.5, 3, 4])
    stats = ["sum", "mean", "var"]
    got = redjit.reduce(X, stats, 1, where=where, weights=weights, ddof=1)
    assert [result.mask.nonzero()[0].tolist() for result in got] == [[1], [1], [1, 2]]
    for stat, result in zip(stats, got, strict=True):
        shown = ~result.mask
        arguments = {"where": (where & ~MASK)[shown], "weights": weights, "correction": 1}
        assert_exact(result.compressed(), stat, DATA[shown], 1, **arguments)


def test_average_is_masked_where_no_weight_is_left():
    weights = [1, 2, 0, 3, 4]
    expected, total = np.ma.average(np.ma.array(CLEAN, mask=MASK), 1, weights, True)
    assert_same(redjit.average(X, 1, weights), expected)
    assert_same(redjit.average(X, 1, weights, True)[1], total.filled(0))
    assert redjit.average(X[1], weights=weights) is np.ma.masked


def test_either_operand_of_vecdot_may_be_masked():
    other = np.arange(50.0).reshape(2, 5, 5)
    expected = (np.ma.array(CLEAN, mask=MASK) * other).sum(-1)
    assert_same(redjit.vecdot(X, other), expected)
    assert_same(redjit.vecdot(other.swapaxes(1, 2), X.T, axis=-2), expected)
    with pytest.raises(redjit.UnsupportedError, match="only one of x1 and x2"):
        redjit.vecdot(X, X)


def test_out_cannot_take_a_result_that_is_masked():
    out = np.zeros(5)
    with pytest.raises(redjit.UnsupportedError, match=r"masked.*out="):
        redjit.max(X, 1, out)
    assert not out.any()
    assert redjit.max(X, 0, out) is out
    assert_array_equal(out, X.max(0))
