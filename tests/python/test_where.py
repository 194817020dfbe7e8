"""`where=` and `initial=` follow NumPy's rules, and what is not chosen has no effect."""

import ctypes

import numpy as np
import pytest
from exact import assert_exact
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from random_views import good_axes, masks, poisoned, views

import redjit

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

rng = np.random.default_rng(3)
WHERE = rng.random((4, 9)) < 0.6
WHERE[:, 4] = True
X = poisoned(rng.integers(-2, 6, WHERE.shape).astype(float), WHERE)
SOME_EMPTY = WHERE & [[True], [False], [True], [True]]
EXTREMES = ["min", "max", "nanmin", "nanmax"]
INDICES = ["argmin", "argmax", "nanargmin", "nanargmax"]


@settings(max_examples=2 * settings().max_examples)
@given(x=views(), skip_nan=st.booleans(), data=st.data())
def test_arithmetic_is_that_of_the_chosen_elements(x, skip_nan, data):
    stat = data.draw(st.sampled_from(["sum", "mean", "var", "std", "prod", "l2", "logsumexp"]))
    axis, where = data.draw(good_axes(x.ndim)), data.draw(masks(x.shape))
    x = poisoned(x, where) if data.draw(st.booleans()) else x
    (got,) = redjit.reduce(x, stat, axis, where=where, skip_nan=skip_nan)
    assert_exact(got, stat, x, axis, where=where, skip_nan=skip_nan)


@given(x=views(), name=st.sampled_from([*EXTREMES, "any", "all"]), data=st.data())
def test_selections_are_numpys(x, name, data):
    axis, where = data.draw(good_axes(x.ndim)), data.draw(masks(x.shape))
    arguments = {"axis": axis, "where": where, **({"initial": 1} if name in EXTREMES else {})}
    x = poisoned(x, where)
    expected = getattr(np, name)(x.astype(x.dtype.newbyteorder("=")), **arguments)
    assert_array_equal(getattr(redjit, name)(x, **arguments), expected, strict=True)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "std"])
@pytest.mark.parametrize("prefix", ["", "nan"])
def test_functions_agree_with_numpy(prefix, name):
    got = getattr(redjit, prefix + name)(X, 1, where=SOME_EMPTY)
    clean = np.where(WHERE, X, 0)
    assert_allclose(got, getattr(np, prefix + name)(clean, 1, where=SOME_EMPTY), rtol=1e-14)


@pytest.mark.parametrize("name", ["count_nonzero", "logsumexp", "var_mean", "std_mean"])
def test_functions_that_have_no_where_in_numpy(name):
    function = getattr(redjit, name)
    expected = [function(row[chosen]) for row, chosen in zip(X, SOME_EMPTY, strict=True)]
    assert_allclose(np.transpose(function(X, 1, where=SOME_EMPTY)), expected, rtol=1e-14)


@pytest.mark.parametrize("order", [0, 1, 2, np.inf])
def test_a_norm_of_nothing_is_zero(order):
    expected = np.linalg.norm(np.where(SOME_EMPTY, X, 0), order, axis=1)
    assert_allclose(redjit.vector_norm(X, axis=1, ord=order, where=SOME_EMPTY), expected)
    nothing = redjit.vector_norm(X, ord=order, where=False)
    assert (type(nothing), nothing) == (np.float64, 0)


@pytest.mark.parametrize("name", INDICES)
def test_an_index_counts_all_elements_and_needs_one(name):
    function, out = getattr(redjit, name), np.full(4, 9)
    expected = getattr(np, "nan" + name.removeprefix("nan"))(np.where(WHERE, X, np.nan), 1)
    assert_array_equal(function(X, 1, where=WHERE), expected)
    with pytest.raises(ValueError, match="where chooses nothing"):
        function(X, 1, out, where=SOME_EMPTY)
    assert_array_equal(out, 9)
    expected[1] = -1
    assert_array_equal(redjit.reduce(X, name, 1, where=SOME_EMPTY)[0], expected)


@pytest.mark.parametrize("name", [*EXTREMES, "min_max"])
def test_extremes_demand_initial(name):
    with pytest.raises(
        ValueError, match="reduce.a, " if name == "min_max" else "specify 'initial'"
    ):
        getattr(redjit, name)(X, where=WHERE)


def test_reduce_demands_no_initial():
    assert_array_equal(redjit.reduce(X, "min_max", where=False), [np.nan, np.nan])
    assert redjit.reduce(np.int8([1, 2]), "min_max", where=False) == (127, -128)


@pytest.mark.parametrize("everything", [True, np.True_, None])
def test_where_true_is_no_mask(everything):
    kernels = [redjit.compile(X, "max", **where) for where in ({}, {"where": everything})]
    assert kernels[0].name == kernels[1].name
    assert redjit.max([1, 2], where=everything) == 2


def test_positions_and_lists_are_numpys():
    assert redjit.sum([1, 2, 4], None, None, None, False, 8, [True, False, True]) == 13
    assert redjit.max([1, 2, 4], None, None, False, 0, (True, True, False)) == 2
    assert redjit.sum([], where=[]) == 0


@pytest.mark.parametrize(
    ("name", "dtype", "initial"),
    [
        ("sum", "i1", 2**62 + 1),
        ("sum", "i1", -1.7),
        ("sum", "u8", 2**64 - 7),
        ("sum", "f4", 0.1),
        ("prod", "i8", np.array(-3)),
        ("max", "u8", np.uint64(2**63 + 1)),
        ("max", "f2", 1e9),
        ("max", "f8", 2**70),
        ("max", "f8", np.nan),
        ("nanmax", "f8", np.nan),
        ("min", "i8", -(2**63)),
        ("min", "f8", -np.inf),
        ("max", "?", 7),
    ],
)
@pytest.mark.parametrize("size", [3, 0])
def test_initial_is_converted_as_in_numpy(name, dtype, initial, size):
    x = np.arange(1, size + 1).astype(dtype)
    expected = getattr(np, name)(x, initial=initial)
    assert_array_equal(getattr(redjit, name)(x, initial=initial), expected, strict=True)


def test_initial_takes_the_type_that_was_asked_for():
    assert redjit.sum([1, 2], dtype=float, initial=0.5) == 3.5
    assert redjit.sum([1, 2], out=np.zeros(()), initial=0.5) == 3.5
    assert redjit.reduce([1, 2], "sum", weights=[0.5, 1], initial=0.25) == (2.75,)


def test_an_initial_nan_is_skipped_as_any_other():
    assert redjit.nansum([1.0, 2.0], initial=np.nan) == 3


def test_other_statistics_ignore_initial():
    assert redjit.reduce([1, 2], ["mean", "sum", "max", "count"], initial=5) == (1.5, 8, 5, 2)


def test_a_new_initial_needs_no_new_kernel():
    assert redjit.max(X, 1, initial=10, where=WHERE).tolist() == [10] * 4
    before = redjit.cache_info().compiles
    assert [redjit.max(X, 1, initial=i, where=WHERE)[0] for i in range(11, 20)] == [*range(11, 20)]
    assert redjit.cache_info().compiles == before


SECRET = np.full(5, 777)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"where": SECRET}, TypeError, "where has dtype int64, but must be bool"),
        ({"where": [777.0]}, TypeError, "where has dtype float64"),
        ({"where": SECRET > 0}, ValueError, r"where has shape \(5,\).*\(4, 9\)"),
        ({"where": WHERE[None]}, ValueError, r"\(1, 4, 9\).*\(4, 9\)"),
        ({"weights": SECRET}, ValueError, r"weights has shape \(5,\).*\(4, 9\)"),
        ({"weights": SECRET + 0j}, TypeError, "weights is complex128"),
        ({"weights": np.ones(9)}, ValueError, "max"),
        ({"initial": SECRET}, ValueError, r"initial has shape \(5,\)"),
        ({"initial": 300}, OverflowError, "int8"),
        ({"initial": np.nan}, ValueError, "NaN"),
        ({"initial": 1j}, TypeError, "complex"),
    ],
)
def test_errors_show_no_contents(arguments, error, message):
    with pytest.raises(error, match=message) as refusal:
        redjit.reduce(np.ones((4, 9), "i1"), "max", **arguments)
    assert "777" not in str(refusal.value)


def test_arguments_that_nothing_takes():
    with pytest.raises(ValueError, match="only sum, prod, min and max"):
        redjit.reduce(X, "mean", initial=1)
    with pytest.raises(redjit.UnsupportedError, match="mean=") as refusal:
        redjit.var(X, mean=SECRET)
    assert "777" not in str(refusal.value)


def test_requests_that_differ_in_one_operand_are_not_confused():
    x = np.arange(9.0).reshape(3, 3)
    where = x % 4 != 1
    for _ in range(2):
        for chosen in where, where.T, where[0], where[:, :1], where[::-1]:
            assert redjit.sum(x, where=chosen) == np.sum(x, where=chosen)
            assert redjit.reduce(x, "sum", weights=chosen) == (np.sum(x, where=chosen),)
        assert redjit.sum(np.ma.array(x, mask=where)) == 6
        for weights in x, x.astype(">f8"), x.astype("i8"):
            assert redjit.reduce(x, "sum", weights=weights) == (204,)


def test_out_may_overlap_a_mask_or_weights():
    x = rng.integers(0, 2, (300, 300)).astype(float)
    where, weights = rng.random(x.shape) < 0.004, x.T.copy()
    expected = np.any(x, 1, where=where)
    assert_array_equal(redjit.any(x, 1, out=where[-1], where=where), expected)
    expected = (x * weights).sum(1)
    assert_array_equal(redjit.reduce(x, "sum", 1, weights=weights, out=weights[-1])[0], expected)


def test_a_kernel_takes_the_operands_that_it_was_compiled_with():
    weights = np.arange(9.0)
    kernel = redjit.compile(X, "sum", 1, where=~WHERE, weights=weights * 0, initial=1)
    expected = np.sum(X * weights, 1, where=WHERE)
    assert_array_equal(kernel(X, where=WHERE, weights=weights)[0], expected + 1)
    assert_array_equal(kernel(X, where=WHERE, weights=weights, initial=5)[0], expected + 5)
    assert "weights" in kernel.plan

    out, inputs, outputs = np.empty(4), ctypes.c_void_p * 3, ctypes.c_void_p * 1
    function = ctypes.CFUNCTYPE(None, inputs, outputs)(kernel.address)
    function(inputs(*(a.ctypes.data for a in (X, WHERE, weights))), outputs(out.ctypes.data))
    assert_array_equal(out, expected + 1)

    mistakes = {
        "with where=": {"weights": weights},
        "with weights=": {"where": WHERE},
        "where has shape": {"where": WHERE[0], "weights": weights},
        "where has strides": {"where": WHERE[::-1], "weights": weights},
        "weights has dtype": {"where": WHERE, "weights": weights.astype("f4")},
    }
    for message, arguments in mistakes.items():
        with pytest.raises(ValueError, match=message):
            kernel(X, **arguments)
    with pytest.raises(ValueError, match="without where="):
        redjit.compile(X, "sum")(X, where=WHERE)
