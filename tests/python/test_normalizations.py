"""The values of layer_norm, rms_norm, normalize, softmax and log_softmax."""

import numpy as np
import pytest
from exact_norms import NAMES, SOFTMAXES, assert_normalized
from hypothesis import given, settings
from hypothesis import strategies as st
from ml_dtypes import bfloat16
from numpy.testing import assert_allclose, assert_array_equal
from random_views import companions, good_axes, masks, poisoned, views

import redjit

NAN, INF = np.nan, np.inf
X = np.random.default_rng(2).normal(size=(3, 4, 5)).astype(np.float32)
X.flags.writeable = False
every_name = pytest.mark.parametrize("name", NAMES)


def factors(shape):
    def make(rng, own):
        return (rng.standard_normal(own) * 3).astype(rng.choice(["f4", "f8", "f2", "i1"]))

    return st.none() | companions(shape, make)


def own_arguments(name, shape):
    if name in SOFTMAXES:
        return {"scale": st.sampled_from([0.125, 0.3, -2.0, 50.0])}
    common = {"eps": st.sampled_from([0.0, 1e-12, 0.5]), "skip_nan": st.booleans()}
    return (
        common
        | {
            "layer_norm": {"weight": factors(shape), "bias": factors(shape)},
            "rms_norm": {"weight": factors(shape)},
            "normalize": {"p": st.sampled_from([1, 2])},
        }[name]
    )


def default_dtype(x):
    if x.dtype.kind == "f":
        return x.dtype.newbyteorder("=")
    return np.dtype("f4" if x.itemsize <= 2 else "f8")


# Nearly every example compiles a kernel.
@every_name
@settings(max_examples=settings().max_examples // 2)
@given(x=views(), data=st.data())
def test_any_request_is_within_its_bound(name, x, data):
    axis = data.draw(good_axes(x.ndim))
    optional = {"where": masks(x.shape), **own_arguments(name, x.shape)}
    arguments = data.draw(st.fixed_dictionaries({}, optional=optional))
    if "where" in arguments:
        x = poisoned(x, arguments["where"])
    dtype = data.draw(st.sampled_from([None, None, "f4", "f8", "f2", bfloat16]))
    stats = {} if name in SOFTMAXES else {"return_stats": data.draw(st.booleans())}
    answer = getattr(redjit, name)(x, axis, dtype=dtype, **stats, **arguments)
    result = answer[0] if stats.get("return_stats") else answer
    assert result.dtype == (dtype or default_dtype(x))
    assert_normalized(answer, name, x, axis, **arguments)


@every_name
@pytest.mark.parametrize("dtype", ["f4", "f8", "f2", bfloat16])
def test_long_slices_far_from_zero(name, dtype):
    x = (np.random.default_rng(3).normal(size=(3, 40_001)) * 4 + 10_000).astype(dtype)
    assert_normalized(getattr(redjit, name)(x), name, x)


@pytest.mark.parametrize(
    ("name", "dtype", "x", "arguments", "expected"),
    [
        ("layer_norm", "f4", [30000, 30001, 30002], {"eps": 0}, [-1.2247449, 0, 1.2247449]),
        ("layer_norm", "f4", [0.1] * 5, {}, [0] * 5),
        ("layer_norm", "f4", [0.1] * 2, {"eps": 0}, [NAN] * 2),
        ("layer_norm", "f8", [1e308, -1e308], {}, [1, -1]),
        ("layer_norm", "f4", [1, INF, 3], {}, [NAN] * 3),
        ("layer_norm", "f4", [1, NAN, 3], {"eps": 0, "skip_nan": True}, [-1, NAN, 1]),
        (
            "layer_norm",
            "f4",
            [1, NAN, 3],
            {"eps": 0, "bias": 5, "where": [True, False, True]},
            [4, 0, 6],
        ),
        ("layer_norm", "u1", [250, 254], {"eps": 0}, [-1, 1]),
        ("rms_norm", "f2", [300, -300], {}, [1, -1]),
        ("rms_norm", "f4", [1e30, -1e30], {}, [1, -1]),
        ("rms_norm", "f4", [INF, 1], {}, [NAN, 0]),
        ("normalize", "f4", [0, 0], {}, [0, 0]),
        ("normalize", "f4", [3, -1], {"p": 1}, [0.75, -0.25]),
        ("softmax", "f4", [10000, 10000, -INF], {}, [0.5, 0.5, 0]),
        (
            "softmax",
            "f4",
            [[-INF, -INF], [NAN, 0], [INF, 0], [7, 7]],
            {},
            [[NAN] * 2] * 3 + [[0.5] * 2],
        ),
        ("softmax", "f4", [1, NAN, 1], {"where": [True, False, True]}, [0.5, 0, 0.5]),
        ("softmax", "f4", [1, NAN, 1], {"where": False}, [0, 0, 0]),
        ("softmax", "f4", [1, 9], {"scale": 0}, [0.5, 0.5]),
        ("log_softmax", "f4", [0, -200], {}, [0, -200]),
        ("log_softmax", "f4", [5, NAN], {"where": [True, False]}, [0, -INF]),
    ],
)
def test_hard_inputs(name, dtype, x, arguments, expected):
    result = getattr(redjit, name)(np.array(x, dtype), **arguments)
    assert_allclose(result, expected, rtol=2.0**-22, atol=0)


@every_name
def test_the_last_axis_is_the_default_and_none_is_all(name):
    function = getattr(redjit, name)
    assert_normalized(function(X), name, X, 2)
    assert_normalized(function(X, None), name, X, (0, 1, 2))
    assert_normalized(function(x=X.tolist(), axis=np.int8(0)), name, X, 0)


def test_positions():
    weight, bias = X[0, 0], X[1, 1]
    for name, arguments in {
        "layer_norm": {"weight": weight, "bias": bias, "eps": 9},
        "rms_norm": {"weight": weight, "eps": 9},
        "normalize": {"eps": 9},
    }.items():
        assert_normalized(getattr(redjit, name)(X, 1, *arguments.values()), name, X, 1, **arguments)


def test_scalars_and_lists_as_weight_and_bias_keep_the_result_type():
    for weight, bias in (2, 0.1), ([1, 2, 3, 4, 5], np.float64(3)), (None, [[0.5]] * 4):
        result = redjit.layer_norm(X, weight=weight, bias=bias)
        assert result.dtype == np.float32
        assert_normalized(result, "layer_norm", X, weight=weight, bias=bias)


def test_requests_that_differ_in_one_argument_are_not_confused():
    row = X[0, 0]
    requests = [
        ("layer_norm", {}),
        ("layer_norm", {"eps": 1}),
        ("layer_norm", {"weight": row}),
        ("layer_norm", {"bias": row}),
        ("normalize", {}),
        ("normalize", {"p": 1}),
        *[("softmax", {"scale": scale}) for scale in (1, 2, -2)],
    ]
    for name, arguments in requests * 3:
        assert_normalized(getattr(redjit, name)(X, **arguments), name, X, **arguments)


def test_a_new_eps_or_scale_compiles_nothing():
    redjit.rms_norm(X), redjit.softmax(X)
    before = redjit.cache_info().compiles
    for value in 0.1, 0.2, 0.3:
        redjit.rms_norm(X, eps=value), redjit.softmax(X, scale=value)
    assert redjit.cache_info().compiles == before


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_the_result_lies_in_the_inputs_order_and_the_statistics_in_c_order(order):
    x = X[::-1, :, ::2].transpose(order)
    answer = result, mean, inverse = redjit.layer_norm(x, 1, return_stats=True)
    assert result.strides == np.empty_like(x).strides
    assert mean.flags.c_contiguous
    assert inverse.flags.c_contiguous
    assert_normalized(answer, "layer_norm", x, 1)


def test_empty_arrays_and_scalars():
    result, length = redjit.normalize(np.ones((2, 0)), return_stats=True)
    assert (result.shape, length.tolist()) == ((2, 0), [[0], [0]])
    assert redjit.softmax(np.ones((0, 3)), out=np.empty((0, 3))).shape == (0, 3)
    assert redjit.softmax(np.float32(7), None) == np.float32(1)
    assert type(redjit.normalize(-3.0, None)) is np.float64


@every_name
def test_threads_change_no_bit(name):
    x = np.random.default_rng(4).normal(size=(2, 300_000)).astype(np.float32)
    try:
        results = []
        for threads in 1, 3:
            redjit.set_num_threads(threads)
            results.append(getattr(redjit, name)(x))
    finally:
        redjit.set_num_threads(None)
    assert_array_equal(*results)


@every_name
def test_a_masked_array_gives_one_with_its_own_copy_of_the_mask(name):
    hidden, where = X > 0.5, np.arange(5) != 1
    x = np.ma.array(poisoned(X, ~hidden), mask=hidden)
    result = getattr(redjit, name)(x, where=where)
    assert_array_equal(result.mask, hidden)
    assert not np.shares_memory(result.mask, x.mask)
    assert_normalized(result.data, name, X, where=where & ~hidden)


def test_statistics_are_masked_where_nothing_is_left():
    x = np.ma.array([[1, 3, 9], [4, 5, 6], [NAN, 1, 2]], mask=[[0, 0, 1], [1, 1, 1], [0, 0, 1]])
    where = [[True] * 3, [True] * 3, [True, False, True]]
    result, mean, inverse = redjit.layer_norm(
        x, weight=2, bias=1, eps=0, where=where, skip_nan=True, return_stats=True
    )
    assert result[0].tolist() == [-1, 3, None]
    assert (mean.tolist(), inverse.tolist()) == ([[2], [None], [None]], [[1], [None], [None]])


def test_other_masked_inputs():
    masked = pytest.importorskip("astropy.utils.masked").Masked([3.0, 4, 9], [False, False, True])
    result = redjit.normalize(masked, p=1)
    assert type(result) is type(masked)
    assert result.mask.tolist() == [False, False, True]
    assert_allclose(result.unmasked, [3 / 7, 4 / 7, 0])
    assert redjit.softmax(np.ma.array([1.0, 1.0])).mask.tolist() == [False, False]
    assert redjit.softmax(np.ma.array(1.0, mask=True), None) is np.ma.masked


def test_chunks_of_a_dask_array():
    x = pytest.importorskip("dask.array").from_array(X, chunks=(2, -1, 3))
    lazy = x.map_blocks(redjit.softmax, axis=1)
    assert lazy.dtype == np.float32
    assert_normalized(lazy.compute(scheduler="synchronous"), "softmax", X, 1)
