"""The torch dialect against PyTorch itself."""

import os

import numpy as np
import pytest
from by_name import run_op, tool
from hypothesis import assume, given
from hypothesis import strategies as st
from random_views import views

import redjit

if os.environ.get("REDJIT_FULL") != "1":
    pytest.skip("needs PyTorch: tools/dev test --full", allow_module_level=True)

import torch

pytestmark = pytest.mark.filterwarnings("ignore:.*degrees of freedom")

# Each PyTorch function, as a statistic and its attributes.
FUNCTIONS = {
    **{name: (name, {}) for name in ("sum", "prod", "mean", "var", "std", "logsumexp")},
    **{name: (name, {}) for name in ("argmin", "argmax", "any", "all", "count_nonzero")},
    "amin": ("min", {}),
    "amax": ("max", {}),
    "nansum": ("sum", {"skip_nan": True}),
    "nanmean": ("mean", {"skip_nan": True}),
}
ONE_AXIS = {"prod", "argmin", "argmax"}
FLOATS_ONLY = {"var", "std", "nanmean"}


def tensors(dtypes):
    """Small whole numbers and NaN, on which PyTorch's own rounding hardly shows."""

    def tame(x):
        x = np.array(x, x.dtype.newbyteorder("="))
        return torch.from_numpy(np.array(np.sign(x).round() if x.dtype.kind == "f" else x))

    return views(st.sampled_from(dtypes)).map(tame)


def assert_agree(theirs, ours):
    try:
        expected = theirs()
    except (RuntimeError, IndexError):
        with pytest.raises((ValueError, TypeError)):
            ours()
    else:
        torch.testing.assert_close(ours(), expected, equal_nan=True)


@pytest.mark.parametrize("name", FUNCTIONS)
@given(data=st.data())
def test_reductions(name, data):
    stat, attributes = FUNCTIONS[name]
    x = data.draw(tensors(["f4", "f8"] + ([] if name in FLOATS_ONLY else ["u1", "i1", "i4", "i8"])))
    # One past each end, and repeats, so that refusals are compared too.
    axis = st.integers(-x.ndim - 1, x.ndim)
    dim = data.draw(axis if name in ONE_AXIS else axis | st.lists(axis, max_size=3).map(tuple))
    assume((name, dim) != ("logsumexp", ()))  # PyTorch trips over a shape of its own making
    ours, theirs = {"axis": dim}, {"dim": dim}
    if name != "logsumexp" and data.draw(st.booleans()):
        ours, theirs = {}, {}
    elif name != "count_nonzero" and data.draw(st.booleans()):
        ours["keepdims"] = theirs["keepdim"] = True
    assert_agree(
        lambda: getattr(torch, name)(x, **theirs),
        lambda: redjit.reduce(x, [stat], dialect="torch", **attributes, **ours)[0],
    )


@pytest.mark.parametrize("spread", ["var", "std"])
@given(x=tensors(["f4", "f8"]), correction=st.sampled_from([0, 1, 2, 0.5, 100]))
def test_corrections(spread, x, correction):
    assert_agree(
        lambda: getattr(torch, f"{spread}_mean")(x, dim=-1, correction=correction),
        lambda: redjit.reduce(x, [spread, "mean"], axis=-1, correction=correction, dialect="torch"),
    )


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.uint8, torch.int16, torch.bfloat16, torch.half]
)
@pytest.mark.parametrize(
    "name", ["sum", "prod", "mean", "amax", "count_nonzero", "any", "all", "logsumexp"]
)
def test_result_types(name, dtype):
    x = torch.tensor([[1, 0, 2], [3, 1, 2]]).to(dtype)
    assert_agree(
        lambda: getattr(torch, name)(x, dim=1),
        lambda: redjit.reduce(x, [FUNCTIONS[name][0]], axis=1, dialect="torch")[0],
    )


@given(x=tensors(["f4", "i2", "?"]), dims=st.lists(st.integers(0, 3), max_size=5).map(tuple))
def test_tile(x, dims):
    assert_agree(lambda: torch.tile(x, dims), lambda: redjit.tile(x, dims, dialect="torch"))


def to_shape(kind, x, shape):
    return torch.from_numpy(run_op(f"{kind}(dialect=torch, shape={list(shape)})", x.numpy())[kind])


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int32, torch.float32])
@pytest.mark.parametrize(
    ("shape", "size"),
    [((2, 3), (1, 3)), ((2, 3), ()), ((2, 3), (2, 3)), ((1, 3), (3,)), ((), ()), ((2, 3), (-1, 3))],
)
def test_sum_to_size(shape, size, dtype):
    x = torch.full(shape, 200).to(dtype)
    assert_agree(lambda: x.sum_to_size(size), lambda: to_shape("broadcast_gradient", x, size))


@pytest.mark.parametrize(
    "size", [(4, -1, 3), (-1, -1), (-1, 5), (-1, 2, 3), (-2, 3), (1, 3), (3,), (0, -1, -1)]
)
def test_broadcast_to(size):
    x = torch.tensor([[1.0], [2.0]])
    assert_agree(lambda: x.broadcast_to(size), lambda: to_shape("broadcast", x, size))


# Each name, and the outputs that its overloads have here.
ATEN = {
    **{name: [stat] for name, (stat, _) in FUNCTIONS.items()},
    **{name: ["l2"] for name in ("norm", "frobenius_norm", "linalg_norm", "linalg_vector_norm")},
    "linalg_matrix_norm": ["l2"],
    "special_logsumexp": ["logsumexp"],
    "var_mean": ["var", "mean"],
    "std_mean": ["std", "mean"],
    "aminmax": ["min", "max"],
    "min": ["min", "argmin"],
    "max": ["max", "argmax"],
}
REQUIRED = {"dim": 1, "keepdim": False, "p": 2, "dtype": torch.float32}


def call_overload(op, ours, *arguments, **keywords):
    places = [a.name for a in op._schema.arguments if a.is_out]
    outs = {place: got.new_empty(0) for place, got in zip(places, ours, strict=bool(places))}
    expected = op(*arguments, **keywords, **outs)
    return expected if isinstance(expected, tuple) else (expected,)


def overloads_of(name):
    packet = getattr(torch.ops.aten, name)
    return [(f"aten::{name}.{each}", getattr(packet, each)) for each in packet.overloads()]


def arguments_of(schema):
    """What an overload needs besides its input, or None if it is no reduction of one tensor."""
    needed = [a for a in schema.arguments[1:] if not a.has_default_value() and not a.is_out]
    if str(schema.arguments[0].type) != "Tensor" or any(a.name not in REQUIRED for a in needed):
        return None
    return {a.name: [1] if "List" in str(a.type) else REQUIRED[a.name] for a in needed}


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("name", ATEN)
def test_every_overload(name):
    x = torch.arange(24.0).reshape(2, 3, 4).sin()
    for full_name, op in overloads_of(name):
        arguments = arguments_of(op._schema)
        if arguments is None:
            with pytest.raises(ValueError, match="unknown op"):
                run_op(full_name, x.numpy(), "--dialect", "torch")
            continue
        axes = ["--axes", "1"] if "dim" in arguments else []
        found = run_op(full_name, x.numpy(), "--dialect", "torch", *axes)
        got = tuple(torch.from_numpy(found[stat]) for stat in ATEN[name] if stat in found)
        torch.testing.assert_close(got, call_overload(op, got, x, **arguments))


@pytest.mark.parametrize(
    "name", ["tile", "repeat", "broadcast_to", "expand", "expand_as", "expand_copy", "sum_to_size"]
)
def test_every_overload_of_a_copy_is_found(name):
    for overload in getattr(torch.ops.aten, name).overloads():
        done = tool("jit-dump", f"aten::{name}.{overload}", "--dialect", "torch", "--shape", "2")
        assert ("needs multiples" if name in ("tile", "repeat") else "needs shape") in done.stderr


def run_norm(name, x, *flags, **operands):
    """The outputs in PyTorch's order."""
    arrays = {flag: tensor.numpy() for flag, tensor in operands.items()}
    found = run_op(name, x.numpy(), "--dialect", "torch", *flags, **arrays)
    order = sorted(found, key=lambda output: (output == "mean") + 2 * ("inverse" in output))
    return tuple(torch.from_numpy(found[output]) for output in order)


def waves(*shape, dtype=torch.float32):
    return torch.arange(float(np.prod(shape))).reshape(shape).sin().to(dtype)


# The data are so small that a wrong default for eps shows.
@pytest.mark.parametrize(
    ("dtype", "size"), [(torch.half, 1e-3), (torch.float32, 1e-3), (torch.float64, 1e-8)]
)
@pytest.mark.parametrize("extents", [(4,), (3, 4)])
@pytest.mark.parametrize("name", ["layer_norm", "native_layer_norm", "rms_norm", "_fused_rms_norm"])
def test_every_overload_of_a_norm(name, extents, dtype, size):
    x, weight = waves(2, 3, 4, dtype=dtype) * size, waves(*extents, dtype=dtype) + 2
    operands = {"weights": weight} | ({"bias": weight * 3} if "layer" in name else {})
    eps = {"native_layer_norm": [1e-5], "_fused_rms_norm": [None]}.get(name, [])
    for full_name, op in overloads_of(name):
        got = run_norm(full_name, x, **operands)
        if (name, dtype) == ("native_layer_norm", torch.half):
            # On a CPU, PyTorch rounds these statistics to half.
            got = tuple(output.half() for output in got)
        expected = call_overload(op, got, x, extents, *operands.values(), *eps)
        torch.testing.assert_close(got, expected)


@pytest.mark.parametrize("dim", [0, -1])
@pytest.mark.parametrize("kind", ["softmax", "log_softmax"])
@pytest.mark.parametrize("prefix", ["", "_", "special_"])
def test_every_overload_of_a_softmax(prefix, kind, dim):
    x, half_to_float = waves(2, 3, 4), [False] if prefix == "_" else []
    for full_name, op in overloads_of(prefix + kind):
        got = run_norm(full_name, x, f"--axes={dim}")
        torch.testing.assert_close(got, call_overload(op, got, x, dim, *half_to_float))


@pytest.mark.parametrize("shape", [(), (2, 0), (3,)])
@pytest.mark.parametrize("dim", [0, -1, 1])
def test_softmax_of_scalars_and_of_nothing(shape, dim):
    x = waves(*shape) if shape else torch.tensor(2.0)
    assert_agree(lambda: x.softmax(dim), lambda: run_norm("aten::softmax", x, f"--axes={dim}")[0])


@pytest.mark.parametrize("size", [1, 1e-13, 0])
def test_normalize(size):
    x = waves(2, 3, 4) * size
    for flags, arguments in ([], {}), (["--p=1", "--axes=0,2"], {"p": 1, "dim": (0, 2)}):
        (got,) = run_norm("nn.functional.normalize", x, *flags)
        torch.testing.assert_close(got, torch.nn.functional.normalize(x, **arguments))
