"""Arguments, results and errors of the public functions."""

import ctypes
import doctest
import gc
import inspect
import pickle
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.exceptions import AxisError
from numpy.testing import assert_allclose, assert_array_equal

import redjit
import redjit.dask

PLAIN = ["sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax"]
SHARED = [*PLAIN, *(f"nan{name}" for name in PLAIN), "any", "all", "count_nonzero"]
X = np.random.default_rng(1).normal(size=(3, 4, 5))
X.flags.writeable = False


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert_allclose(actual.astype(float), expected.astype(float), rtol=1e-12)


@pytest.mark.parametrize("name", SHARED)
def test_agrees_with_numpy(name):
    x = X.copy()
    x[1, 2, 3], x[0, 0, 0] = np.nan, 0
    for keepdims in (False, True):
        expected = getattr(np, name)(x, 1, keepdims=keepdims)
        assert_same(getattr(redjit, name)(x, 1, keepdims=keepdims), expected)
    assert_same(getattr(redjit, name)(a=X), np.asarray(getattr(np, name)(X))[()])


def test_positions_are_numpys():
    assert_same(redjit.sum(X, 0, None, None, True), np.sum(X, 0, None, None, True))
    assert_same(redjit.var(X, 0, None, None, 1, True), np.var(X, 0, None, None, 1, True))
    assert_same(redjit.max(X, 0, None, True), np.max(X, 0, None, True))


def test_numpy_scalars_and_built_keywords_are_arguments():
    arguments = {"".join(["ax", "is"]): (np.int8(0), np.array(2)), "keepdims": np.True_}
    assert_same(redjit.sum(X, **arguments, where=True), X.sum((0, 2), keepdims=True))


def test_pairs():
    expected = {
        redjit.var_mean: (X.var(1), X.mean(1)),
        redjit.std_mean: (X.std(1), X.mean(1)),
        redjit.min_max: (X.min(1), X.max(1)),
    }
    for function, pair in expected.items():
        assert_allclose(function(X, 1), pair, rtol=1e-12)


def test_logsumexp():
    assert_allclose(redjit.logsumexp(X + 900, 1), np.logaddexp.reduce(X + 900, 1), rtol=1e-14)


@pytest.mark.parametrize("order", [0, 1, 2, np.inf])
@pytest.mark.parametrize("dtype", ["i1", "f4"])
def test_vector_norm(order, dtype):
    x = np.array([[-128, 0, 96], [3, -4, 0]], dtype)
    expected = np.linalg.norm(x.astype(float), order, axis=1).astype(np.result_type(x, 1.0))
    assert_same(redjit.vector_norm(x, axis=1, ord=order), expected)
    assert redjit.vector_norm(x[:0], ord=order) == 0


@pytest.mark.parametrize("reps", [2, (), (2, 1), [1, 2, 0], np.array([2, 1, 1, 3]), range(1, 3)])
def test_tile(reps):
    assert_same(redjit.tile(X.T, reps), np.tile(X.T, reps))
    assert_same(redjit.tile(7, reps), np.tile(7, reps))


def test_requests_that_differ_in_one_argument_are_not_confused():
    x = np.array([[1.0, 5, 5], [2, np.nan, 0]])
    for _ in range(2):
        assert redjit.reduce(x[0], "argmax") == (1,)
        assert redjit.reduce(x[0], "argmax", select_last_index=True) == (2,)
        assert redjit.reduce(x, ["count"]) == (6,)
        assert redjit.reduce(x, ["count"], skip_nan=True) == (5,)
        assert redjit.reduce(x[0], ["min", "max"]) == (1, 5)
        assert redjit.reduce(x[0], ["max", "min"]) == (5, 1)
        assert redjit.reduce(x[0, :2], "var") == (4,)
        assert redjit.reduce(x[0, :2], "var", correction=1.5) == (16,)
        assert redjit.reduce(x[0, :2], "var", dialect="torch") == (8,)
        assert redjit.reduce(x[0, :2], "var", dialect="torch", correction=0) == (4,)


@pytest.mark.parametrize(
    ("arguments", "shape"),
    [
        ({}, ()),
        ({"axis": ()}, (3, 4, 5)),
        ({"axis": np.array([0, 2])}, (4,)),
        ({"dialect": "onnx"}, (1, 1, 1)),
        ({"dialect": "onnx", "axis": [], "keepdims": 0}, ()),
        ({"dialect": "onnx", "noop_with_empty_axes": True}, (3, 4, 5)),
    ],
)
def test_reduce_leaves_defaults_to_the_dialect(arguments, shape):
    (result,) = redjit.reduce(X, ["sum"], **arguments)
    assert result.shape == shape


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: redjit.sum(), TypeError, "missing its argument 'a'"),
        (lambda: redjit.sum(X, dim=0), TypeError, "unexpected keyword argument 'dim'"),
        (lambda: redjit.sum(X, 0, axis=0), TypeError, "multiple values"),
        (lambda: redjit.argmax(X, 0, None, True), TypeError, "at most 3"),
        (lambda: redjit.sum(X, 3), AxisError, "axis 3"),
        (lambda: redjit.sum(X, (0, -3)), ValueError, "repeated"),
        (lambda: redjit.sum(X, 1.0), TypeError, "axis has 1.0"),
        (lambda: redjit.sum(X, True), TypeError, "axis has True"),
        (lambda: redjit.sum(X, [0]), TypeError, "axis has"),
        (lambda: redjit.sum(X, 2**64), OverflowError, "axis has"),
        (lambda: redjit.sum(X, (0,) * 65), ValueError, "65 entries"),
        (lambda: redjit.sum(X, keepdims="no"), TypeError, "keepdims has 'no'"),
        (lambda: redjit.argmax(X, (0, 1)), TypeError, "axis has"),
        (lambda: redjit.max(X[:0]), ValueError, "max"),
        (lambda: redjit.var(X, ddof=1, correction=1), ValueError, "only one"),
        (lambda: redjit.var(X, ddof="1"), TypeError, "ddof is '1'"),
        (lambda: redjit.tile(X, -1), ValueError, "-1"),
        (lambda: redjit.tile(X, 1.5), TypeError, "reps has 1.5"),
        (lambda: redjit.reduce(X, ["median"]), ValueError, "median"),
        (lambda: redjit.reduce(X, "sum\0min"), ValueError, "null"),
        (lambda: redjit.reduce(X, None), TypeError, "stats has None"),
        (lambda: redjit.reduce(X, "sum", dialect="caffe"), ValueError, "caffe"),
        (lambda: redjit.sum(X, out=[0]), TypeError, "out is a list"),
        (lambda: redjit.sum(X, 0, out=np.empty(5)), ValueError, r"\(5,\).*\(4, 5\)"),
        (lambda: redjit.sum(X, 0, out=X[0]), ValueError, "read-only"),
        (lambda: redjit.argmax(X, out=np.empty(())), TypeError, "index"),
        (lambda: redjit.min_max(X, out=np.empty(())), ValueError, "each result"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: redjit.sum(X + 1j),
        lambda: redjit.sum(X.astype(object)),
        lambda: redjit.sum(["1"]),
        lambda: redjit.tile(np.ma.masked_less(X, 0), 2),
        lambda: redjit.sum(X, out=np.ma.zeros(())),
        lambda: redjit.sum(X, dtype=complex),
        lambda: redjit.var(X, mean=0),
        lambda: redjit.vector_norm(X, ord=3),
    ],
)
def test_what_is_unsupported_says_so(call):
    with pytest.raises(redjit.UnsupportedError, match="not supported"):
        call()


@pytest.mark.parametrize(
    "out",
    [
        np.zeros((4, 5)),
        np.zeros((5, 4)).T,
        np.zeros((4, 10))[::-1, ::2],
        np.zeros((4, 5), "f4"),
        np.zeros((4, 5), ">f8"),
        np.zeros((4, 5), "i2"),
        np.zeros(161, "u1")[1:].view("f8").reshape(4, 5),
    ],
)
def test_out_of_any_layout_and_type(out):
    x = np.round(X * 10)
    assert redjit.sum(x, 0, out=out) is out
    assert_array_equal(out, x.sum(0))


def test_out_may_overlap_the_input():
    x = np.arange(300.0 * 300).reshape(300, 300)
    expected = x.sum(1)
    assert_array_equal(redjit.sum(x, 1, out=x[-1]), expected)
    line = np.arange(1000)
    assert_array_equal(redjit.tile(line[499::-1], 2, out=line), [*range(499, -1, -1)] * 2)


def test_a_float_out_is_rounded_once():
    assert redjit.sum(np.array([2**24, 1], "f4"), out=np.zeros(())) == 2**24 + 1


def test_out_for_a_pair():
    out = np.empty((4, 5)), np.empty((5, 4)).T
    assert all(a is b for a, b in zip(redjit.min_max(X, 0, out), out, strict=True))
    assert_array_equal(out, (X.min(0), X.max(0)))


def test_a_refusal_leaves_out_alone():
    out = np.full(2, 9)
    with pytest.raises(ValueError, match="All-NaN"):
        redjit.nanargmax([[1, 2], [np.nan, np.nan]], 1, out)
    assert_array_equal(out, 9)


def test_a_kernel_runs_and_shows_itself():
    kernel = redjit.compile(np.empty_like(X), ["min", "max"], axis=0)
    assert_array_equal(kernel(X), (X.min(0), X.max(0)))
    assert kernel.form in kernel.plan
    assert all(kernel.name in text for text in (kernel.ir, kernel.optimized_ir, kernel.assembly))
    assert_same(redjit.compile(X, "tile", reps=2)(X), np.tile(X, 2))
    for word, other in ("dtype", X.astype("f4")), ("shape", X[1:]), ("strides", X[::-1]):
        with pytest.raises(ValueError, match=f"x has {word}"):
            kernel(other)


def test_a_kernel_binds_its_arguments_however_it_is_called():
    kernel = redjit.compile(X, "max", axis=2)
    for call in kernel, kernel.__call__:
        out = np.zeros_like(X.max(2))
        assert call(x=X, out=out)[0] is out
        assert_same(out, X.max(2))
        with pytest.raises(TypeError, match="missing its argument 'x'"):
            call(out=out)


def test_a_kernels_address_is_a_c_function():
    kernel = redjit.compile(X, "max", axis=2)
    out, pointers = np.empty((3, 4)), ctypes.c_void_p * 1
    function = ctypes.CFUNCTYPE(None, pointers, pointers)(kernel.address)
    function(pointers(X.ctypes.data), pointers(out.ctypes.data))
    assert_array_equal(out, X.max(2))


def test_cache_info_counts_compiles_and_hits():
    before = redjit.cache_info()
    for shape in (7, 1931), (1931, 7), (7, 1931):
        redjit.sum(np.ones(shape, "u2"))
    after = redjit.cache_info()
    assert (after.misses - before.misses, after.hits - before.hits) == (1, 2)


def test_more_requests_than_are_remembered():
    kernel = redjit.compile(X, "max")
    for i in range(2000):
        shape = [1] * 11
        shape.insert(i % 12, 60)
        x = X.reshape(shape + [1] * (i // 100))
        assert redjit.max(x, keepdims=i // 12 % 2).item() == X.max()
    assert kernel(X) == (X.max(),)


def test_calls_leak_nothing():
    x, out, where = X.copy(), np.empty((4, 5), "f4"), X > 0
    times, masked = np.arange(9).astype("m8[s]"), np.ma.array(x, mask=where)

    def work():
        for _ in range(300):
            redjit.var_mean(x, 0)
            redjit.max(x, 0, out)
            redjit.tile(x.astype(">f8"), [3, 3])
            redjit.vector_norm(x, ord=0)
            redjit.compile(x, "sum")(x)
            redjit.reduce(masked, ["mean", "sum"], 0, where=where, weights=x, initial=1)
            redjit.min_max(times, initial=times[1])
            with pytest.raises(ValueError, match="broadcast"):
                redjit.reduce(masked, "sum", where=where, weights=out.T)
            with pytest.raises(AxisError):
                redjit.sum(x, 9)
        gc.collect()
        return tracemalloc.get_traced_memory()[0], [
            sys.getrefcount(v) for v in (x, out, where, x.dtype)
        ]

    tracemalloc.start()
    (first, references), (second, later_references) = work(), work()
    tracemalloc.stop()
    assert later_references == references
    # Less than one array object a round. Python's attribute cache grows a little by itself.
    assert second - first < 300 * 80


def test_functions_have_signatures_and_docstrings_and_pickle():
    for name in set(redjit.__all__) - {"__version__", "Kernel", "UnsupportedError"}:
        function = getattr(redjit, name)
        assert function.__doc__
        assert inspect.signature(function) is not None
        assert pickle.loads(pickle.dumps(function)) is function


def test_the_examples_in_the_docstrings():
    outcome = doctest.testmod(redjit)
    assert outcome.attempted
    assert not outcome.failed


def test_a_list_of_statistics_takes_pairs_and_nan_forms():
    x = np.array([1.0, 3.0])
    assert redjit.reduce(x, ["var_mean", "max"]) == (1, 2, 3)
    assert redjit.reduce([*x, np.nan], ["nanmin", "nanmean"]) == (1, 2)
    with pytest.raises(ValueError, match="nan"):
        redjit.reduce(x, ["nanmin", "max"])


TAKES_STATS = [
    lambda stats: redjit.reduce(X, stats),
    lambda stats: redjit.compile(X, stats),
    lambda stats: redjit.dask.reduce(X, stats),
    redjit.Accumulator,
]


@pytest.mark.parametrize("take", TAKES_STATS)
@pytest.mark.parametrize("stats", ["meen", ["max", "meen"], "var_mean,meen", ("meen", "nanmin")])
def test_an_unknown_statistic_gets_the_list(take, stats):
    with pytest.raises(ValueError, match=r"^stats has 'meen'.* sum, .*logsumexp.*min_max") as error:
        take(stats)
    assert "tile" not in str(error.value)


@pytest.mark.parametrize("take", TAKES_STATS)
@pytest.mark.parametrize("stats", [["var_mean", "mean"], ["nanmin", "max"]])
def test_statistics_that_do_not_go_together(take, stats):
    with pytest.raises(ValueError, match=r"^stats is .*repeated.*nan"):
        take(stats)


def test_ddof_is_another_name_for_correction():
    x = np.array([1.0, 3.0])
    accumulator = redjit.Accumulator("var", ddof=1)
    accumulator.update(x)
    assert accumulator.result() == redjit.compile(x, "var", ddof=1)(x) == (2,)
    assert redjit.reduce(x, "var", ddof=1) == (2,)
    assert redjit.reduce(x, "var", ddof=0, dialect="torch") == (1,)
