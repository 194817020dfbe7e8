"""Where a normalisation puts its result, and what it refuses."""

import gc
import sys
import tracemalloc

import numpy as np
import pytest
from exact_norms import NAMES, assert_normalized
from numpy.exceptions import AxisError
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal
from random_views import packed, swapped, unaligned

import redjit
import redjit.dask
from redjit import UnsupportedError

X = np.random.default_rng(5).normal(size=(6, 40)).astype(np.float32)
X.flags.writeable = False

VIEWS = {
    "dense": lambda x: x,
    "transposed": lambda x: x.T,
    "part of each row": lambda x: x[:, 3:-2],
    "stepped": lambda x: x[::2, ::3],
    "reversed": lambda x: x[::-1, ::-1],
}


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "view"),
    [*((name, "dense") for name in NAMES), *(("layer_norm", view) for view in list(VIEWS)[1:])],
)
def test_in_place_takes_no_temporary_and_leaves_the_gaps_alone(name, view):
    function, part = getattr(redjit, name), VIEWS[view]
    before = np.tile(X, (40, 10))
    whole = before.copy()
    x = part(whole)
    assert peak_bytes(lambda: function(x, out=part(whole))) < x.nbytes / 4
    assert_normalized(x, name, part(before))
    part(before)[...] = x
    assert_array_equal(whole, before)


@pytest.mark.parametrize("name", NAMES)
def test_in_place_changes_no_bit(name):
    x = X.copy()
    assert getattr(redjit, name)(x, out=x) is x
    assert_array_equal(x, getattr(redjit, name)(X))


@pytest.mark.parametrize("store", [swapped, packed, unaligned])
def test_in_place_on_data_that_do_not_lie_natively(store):
    x = store(X)
    assert redjit.softmax(x, out=x) is x
    assert_normalized(x.astype(np.float32), "softmax", X)


def test_integers_become_floats_in_their_own_memory():
    whole_numbers = (X * 100).astype(np.int32)
    x = whole_numbers.copy()
    assert_normalized(redjit.layer_norm(x, out=x.view(np.float32)), "layer_norm", whole_numbers)


@pytest.mark.parametrize(
    "out",
    [
        np.zeros((6, 40), "f4"),
        np.zeros((40, 6), "f4").T,
        np.zeros((6, 80), "f4")[::-1, ::2],
        np.zeros((6, 40), "f8"),
        np.zeros((6, 40), "f2"),
        np.zeros((6, 40), "f4").view(np.recarray),
    ],
)
def test_out_of_any_layout_and_float_type(out):
    answer = redjit.rms_norm(X, out=out, return_stats=True)
    assert answer[0] is out
    assert_normalized(answer, "rms_norm", X)


def test_with_dtype_the_result_is_rounded_to_that_first():
    assert_array_equal(
        redjit.softmax(X, dtype="f2", out=np.zeros(X.shape)), redjit.softmax(X, dtype="f2")
    )


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (lambda a: a[:-1], lambda a: a[1:]),
        (lambda a: a[:, 1:], lambda a: a[:, :-1]),
        (lambda a: a, lambda a: a[::-1]),
        (lambda a: a, lambda a: a.T),
        (lambda a: a[:, ::2], lambda a: a[:, 1::2]),
        (lambda a: a[:, :20], lambda a: a.view("f8")),
        (lambda a: np.broadcast_to(a[0], a.shape), lambda a: a),
    ],
)
def test_out_may_overlap_the_input_in_part(source, target):
    whole = np.resize(X.ravel()[1:], (40, 40))
    x = source(whole).copy()
    assert_normalized(redjit.layer_norm(source(whole), out=target(whole)), "layer_norm", x)


def test_out_may_overlap_the_other_operands():
    x = X.copy()
    redjit.layer_norm(x, weight=x[0], bias=x[1], out=x)
    assert_normalized(x, "layer_norm", X, weight=X[0], bias=X[1])
    out = np.zeros(X.shape, np.float32)
    where = out.view(bool)[0, :40]
    where[::2] = True
    assert_normalized(
        redjit.softmax(X, where=where, out=out), "softmax", X, where=[True, False] * 20
    )


def test_an_out_whose_rows_are_one_row_gets_the_last():
    row = X[0].copy()
    x = as_strided(row, X.shape, (0, 4))
    redjit.softmax(x, out=x)
    assert_normalized(row, "softmax", X[0])


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("layer_norm", {"eps": -1}, ValueError, "eps is -1"),
        ("rms_norm", {"eps": np.nan}, ValueError, "eps is -?nan"),
        ("normalize", {"eps": "1"}, TypeError, "eps is '1'"),
        ("normalize", {"p": 3}, ValueError, "p is 3"),
        ("softmax", {"scale": np.inf}, ValueError, "scale is inf"),
        ("softmax", {"axis": 2}, AxisError, "axis 2"),
        ("softmax", {"axis": (1, -1)}, ValueError, "repeated"),
        ("softmax", {"axis": 1.0}, TypeError, "axis has 1.0"),
        ("softmax", {"dim": 1}, TypeError, "unexpected keyword argument 'dim'"),
        ("softmax", {"skip_nan": True}, TypeError, "unexpected keyword"),
        ("rms_norm", {"bias": 1}, TypeError, "unexpected keyword"),
        ("layer_norm", {"axis": (40,)}, AxisError, r"\(40,\).*normalized_shape.*axis=-1$"),
        ("rms_norm", {"axis": (6, 40)}, AxisError, r"normalized_shape.*axis=\(-2, -1\)$"),
        ("layer_norm", {"axis": (41,)}, AxisError, "axis 41 is out of range"),
        ("layer_norm", {"weight": np.ones(6)}, ValueError, r"^weight has shape \(6,\).*\(6, 40\)"),
        ("layer_norm", {"bias": np.ones((1, 1, 1))}, ValueError, "^bias has shape"),
        ("layer_norm", {"bias": 1j}, UnsupportedError, "dtype of bias is complex"),
        ("rms_norm", {"weight": np.ma.masked_less(X, 0)}, UnsupportedError, "^weight is.* masked"),
        ("softmax", {"where": np.ones(40)}, UnsupportedError, "where has dtype float64"),
        ("softmax", {"where": [True] * 6}, ValueError, "where has shape"),
        ("softmax", {"dtype": int}, UnsupportedError, "gives floats"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(name, arguments, error, message):
    x = X.copy()
    with pytest.raises(error, match=message):
        getattr(redjit, name)(x, out=x, **arguments)
    assert_array_equal(x, X)


@pytest.mark.parametrize(
    ("x", "out", "error", "message"),
    [
        (X, X, ValueError, "read-only"),
        (X, np.zeros(40), ValueError, r"out has shape \(40,\).*\(6, 40\)"),
        (X, np.zeros(X.shape, int), UnsupportedError, "out's dtype is int64.*floats"),
        (X, X.tolist(), TypeError, "out is a list"),
        (X, np.ma.zeros(X.shape), UnsupportedError, "masked"),
        (np.ma.masked_less(X, 0), np.zeros(X.shape), UnsupportedError, "masked.*out="),
        (X + 1j, None, UnsupportedError, "complex"),
        (np.zeros(3, "m8[s]"), None, UnsupportedError, "timedelta64"),
        (1.0, None, AxisError, "rank 0"),
    ],
)
def test_inputs_and_outs_that_are_refused(x, out, error, message):
    with pytest.raises(error, match=message):
        redjit.layer_norm(x, out=out)


@pytest.mark.parametrize(
    "take",
    [
        lambda stats: redjit.reduce(X, stats),
        lambda stats: redjit.compile(X, stats),
        lambda stats: redjit.dask.reduce(X, stats),
        redjit.Accumulator,
    ],
)
@pytest.mark.parametrize("name", NAMES)
def test_a_normalisation_is_no_statistic(take, name):
    for stats in name, [name], ["max", name], f"{name}(axes=[0])":
        with pytest.raises(UnsupportedError, match=f"no statistic: call redjit.{name} "):
            take(stats)


def test_calls_leak_nothing():
    x, row, out = X.copy(), X[0].copy(), swapped(X)
    masked = np.ma.masked_less(x, 0)

    def work():
        for _ in range(300):
            redjit.layer_norm(x, -1, row, row, out=x, return_stats=True)
            redjit.softmax(x, where=[True], out=out)
            redjit.normalize(masked, return_stats=True)
            for refused in {"axis": (40,)}, {"weight": row, "bias": row[1:]}, {"out": row}:
                with pytest.raises(ValueError, match="shape"):
                    redjit.layer_norm(x, **{"out": x, **refused})
        gc.collect()
        return tracemalloc.get_traced_memory()[0], [sys.getrefcount(v) for v in (x, row, out)]

    tracemalloc.start()
    (first, references), (second, later_references) = work(), work()
    tracemalloc.stop()
    assert later_references == references
    assert second - first < 300 * 80
