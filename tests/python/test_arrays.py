"""The kinds of array that come in, and the memory of those that go out."""

import array
import contextlib
import importlib
import itertools
import os
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from random_views import packed, swapped, unaligned

import redjit

X = np.random.default_rng(2).integers(-99, 99, (256, 512)).astype("f4")


class Exporter:
    """Has DLPack and nothing else."""

    def __init__(self, data):
        self.data = data

    def __dlpack__(self, **options):
        return self.data.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.data.__dlpack_device__()


@contextlib.contextmanager
def no_temporary():
    """Even one byte for each element of X is too much."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < X.size / 2
    finally:
        tracemalloc.stop()


def sum_in_place(x):
    with no_temporary():
        return redjit.sum(x, 0)


@pytest.mark.parametrize(
    "view",
    [X.T, X[::-1, ::-2], np.broadcast_to(X[0], X.shape), sliding_window_view(X.ravel(), 64)],
)
def test_views_are_read_in_place(view):
    assert_array_equal(sum_in_place(view), view.sum(0))


@pytest.mark.parametrize("wrap", [Exporter, memoryview])
def test_protocols_are_read_in_place(wrap):
    assert_array_equal(sum_in_place(wrap(X.T)), X.sum(1))


def test_a_mapped_file_is_read_in_place(tmp_path):
    np.save(tmp_path / "x.npy", X)
    assert_array_equal(sum_in_place(np.load(tmp_path / "x.npy", mmap_mode="r")), X.sum(0))


def test_an_array_that_cannot_export_is_converted():
    class Sharded(Exporter):
        def __dlpack_device__(self):
            raise BufferError("it has several devices")

        def __array__(self, *_, **__):
            return self.data

    assert_array_equal(redjit.sum(Sharded(X), 0), X.sum(0))


def test_other_void_data_are_not_taken_for_bfloat16():
    with pytest.raises(redjit.UnsupportedError, match="V2"):
        redjit.sum(np.zeros(3, "V2"))


def windows_over_swapped(x):
    return sliding_window_view(swapped(x).ravel(), 512)[::97]


AWKWARD = [swapped, unaligned, packed, lambda x: packed(swapped(x)), windows_over_swapped]


@pytest.mark.parametrize("lay", AWKWARD)
def test_awkward_memory_is_read_in_place(lay):
    x = lay(X)
    expected = x.astype("f4").sum(0)
    assert_array_equal(sum_in_place(x), expected, strict=True)
    accumulator = redjit.Accumulator("sum", 0)
    with no_temporary():
        accumulator.update(x)
        (from_kernel,) = redjit.compile(x, "sum", 0)(x)
        as_weights = redjit.vecdot(np.broadcast_to(np.float32(1), x.shape), x, axis=0)
    for got in accumulator.result()[0], from_kernel, as_weights:
        assert_array_equal(got, expected, strict=True)


@pytest.mark.parametrize("lay", AWKWARD)
def test_awkward_memory_is_tiled_in_place(lay):
    x = lay(X)[::-1]
    expected = np.tile(x.astype("f4"), (2, 1, 2))
    for tile in (
        lambda out: redjit.tile(x, (2, 1, 2), out=out),
        lambda out: redjit.compile(x, "tile", reps=(2, 1, 2))(x, out),
    ):
        out = np.zeros_like(expected)
        with no_temporary():
            tile(out)
        assert_array_equal(out, expected)


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8"])
def test_a_tile_of_swapped_data_is_native(dtype):
    x = X[0, :37].astype(dtype)
    assert_array_equal(redjit.tile(swapped(x), 3), np.tile(x, 3), strict=True)


def test_a_packed_field_of_the_highest_rank_is_tiled():
    x = packed(X[0, :3]).reshape((1,) * 63 + (3,))
    assert redjit.tile(x, 2).ravel().tolist() == X[0, :3].tolist() * 2


def test_a_kernel_takes_its_array_in_either_byte_order():
    for example, x in (X, swapped(X)), (swapped(X), X), (packed(X), X), (X, packed(X)):
        assert_array_equal(redjit.compile(example, "sum", 0)(x)[0], X.sum(0), strict=True)


def test_masks_and_weights_need_no_temporary():
    where, weights = X > 0, abs(X[:, :1]) + 1
    masked = np.ma.array(X, mask=where)
    calls = [
        lambda: redjit.var(X, 0, where=where),
        lambda: redjit.var(masked, 0, where=where[0]),
        lambda: redjit.nanmean(masked, 0),
        lambda: redjit.average(X, 0, weights, True),
        lambda: redjit.nanaverage(masked, 0, X, True)[0],
        lambda: redjit.vecdot(X[0], masked),
    ]
    for call in calls:
        expected = call()  # and Python has loaded what it needs
        with no_temporary():
            got = call()
        assert_array_equal(got, expected)


@pytest.mark.parametrize(
    "value", [6, 6.0, np.float16(6), [[1, 2], [3, 0]], range(4), b"\2\4", array.array("q", [2, 4])]
)
def test_python_values_are_converted(value):
    assert redjit.sum(value) == 6


def test_bfloat16():
    x = X.astype(ml_dtypes.bfloat16)
    expected = X.sum(0).astype(x.dtype)
    for result in sum_in_place(x), redjit.sum(X, 0, ml_dtypes.bfloat16):
        assert result.dtype == x.dtype
        assert result.tobytes() == expected.tobytes()
    assert type(redjit.max(x)) is ml_dtypes.bfloat16


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::3])
def test_results_have_numpys_memory_order(order):
    x = X.ravel()[:120].reshape(2, 3, 4, 5).transpose(order)[::-1]
    for axis in 0, 2:
        result, expected = redjit.sum(x, axis), x.sum(axis)
        assert result.strides == expected.strides
        assert_array_equal(result, expected)
        assert_array_equal(redjit.sum(x, axis, keepdims=True), x.sum(axis, keepdims=True))


def test_large_results_start_on_a_cache_line():
    results = [redjit.tile(X[0], 2) for _ in range(16)]
    assert all(result.ctypes.data % 64 == 0 and result.flags.writeable for result in results)


def import_if_full(name):
    if os.environ.get("REDJIT_FULL") != "1":
        pytest.skip(f"{name} is tested when REDJIT_FULL=1")
    return importlib.import_module(name)


@pytest.fixture
def torch():
    return import_if_full("torch")


@pytest.fixture
def jax():
    return import_if_full("jax")


@pytest.mark.parametrize("name", ["float32", "bfloat16", "float16", "int64"])
def test_tensors_give_tensors(torch, name):
    x = torch.from_numpy(X).to(getattr(torch, name)).T
    pairs = [
        (sum_in_place(x), x.double().sum(0).to(x.dtype)),
        (redjit.max(x), x.max()),
        (redjit.argmax(x, 1), x.argmax(1)),
        (redjit.tile(x, (1, 2)), x.tile(1, 2)),
        (redjit.sum(x, 1, torch.bfloat16), x.double().sum(1).bfloat16()),
    ]
    for actual, expected in pairs:
        torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def test_out_with_tensors(torch):
    x = torch.from_numpy(X).bfloat16()
    for source, out in itertools.product((x, X), (torch.zeros(512).bfloat16(), np.zeros(512))):
        out[:] = 0
        assert redjit.max(source, 0, out) is out
        assert out.tolist() == X.max(0).tolist()


def test_tensors_that_are_refused(torch):
    refused = {
        "requires grad": torch.ones(2, requires_grad=True),
        "device meta": torch.ones(2, device="meta"),
        "complex64": torch.ones(2, dtype=torch.complex64),
        "sparse": torch.ones(2).to_sparse(),
    }
    for message, tensor in refused.items():
        with pytest.raises(redjit.UnsupportedError, match=message):
            redjit.sum(tensor)


def test_a_float_tensor_as_out_is_rounded_to_once(torch):
    x = torch.tensor([256, 1], dtype=torch.bfloat16)
    assert redjit.sum(x, out=torch.zeros(())).item() == 257


def test_parameters_are_read_where_grad_is_off(torch):
    with torch.no_grad():
        assert redjit.sum(torch.nn.Parameter(torch.ones(3))).item() == 3


def test_a_lazily_negated_tensor(torch):
    assert redjit.sum(torch.tensor([1 + 2j]).conj().imag).item() == -2


@pytest.mark.parametrize("name", ["float32", "bfloat16", "int8", "bool"])
def test_jax_arrays_give_numpy_arrays(jax, name):
    x = jax.numpy.asarray(X).astype(name)
    assert_array_equal(redjit.max(x, 0), np.asarray(x.max(0)), strict=True)


@pytest.mark.parametrize("transform", ["jit", "grad", "vmap"])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: [x]], ids=["bare", "list"])
def test_a_jax_tracer_is_refused_with_our_error_and_jaxs(jax, transform, wrap):
    with pytest.raises(redjit.UnsupportedError, match="traced by a JAX transform") as refusal:
        getattr(jax, transform)(lambda x: redjit.sum(wrap(x)))(X)
    assert isinstance(refusal.value, jax.errors.TracerArrayConversionError)


def test_a_jax_callback_can_be_traced(jax):
    result = jax.ShapeDtypeStruct((512,), X.dtype)
    total = jax.jit(lambda x: jax.pure_callback(lambda x: redjit.sum(x, 0), result, x))
    assert_array_equal(total(X), X.sum(0))
