"""PyTorch's tensors are left as they were, and are refused where PyTorch is watching them."""

import numpy as np
import pytest

import redjit

torch = pytest.importorskip("torch")
forward_ad = pytest.importorskip("torch.autograd.forward_ad")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
FakeTensorMode = pytest.importorskip("torch._subclasses").FakeTensorMode
FlopCounterMode = pytest.importorskip("torch.utils.flop_counter").FlopCounterMode
# Recent releases have torch.jit.trace only under this name.
jit_trace = pytest.importorskip("torch.jit._trace").trace

pytestmark = pytest.mark.filterwarnings("ignore:::torch", "ignore:.*(MaskedTensor|torch.jit)")


def accumulated(x):
    accumulator = redjit.Accumulator("sum")
    accumulator.update(x)
    return accumulator.result()[0]


def into_out(x):
    return redjit.sum(np.arange(4.0), out=x.sum())


# Each gives 6 for the numbers 0 to 3.
USES = {
    "function": lambda x: redjit.sum(x),
    "tile": lambda x: redjit.tile(x, 1).sum(),
    "accumulator": accumulated,
    "kernel": lambda x: redjit.compile(x, "sum")(x)[0],
    "list": lambda x: torch.as_tensor(redjit.sum([x])),
    "out": into_out,
    "norm": lambda x: redjit.normalize(x, p=1, return_stats=True)[1][0],
    "bias": lambda x: torch.as_tensor(redjit.layer_norm(np.ones(4), bias=x).sum()),
}
every_use = pytest.mark.parametrize("use", USES.values(), ids=USES)


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def with_tangent(function, x):
    with forward_ad.dual_level(), torch.no_grad():
        return function(forward_ad.make_dual(x, x))


def with_fake_tensors(function, x):
    with FakeTensorMode() as mode:
        return function(mode.from_tensor(x))


TRACERS = {
    "jit.trace": jit_trace,
    "make_fx": lambda f, x: make_fx(f)(x),
    "make_fx before dispatch": lambda f, x: make_fx(f, pre_dispatch=True)(x),
    "make_fx, symbolic": lambda f, x: make_fx(f, tracing_mode="symbolic")(x),
    "export": lambda f, x: torch.export.export(Module(f), (x,), strict=False).module(),
}
TRANSFORMS = {
    "fake tensors": with_fake_tensors,
    "tangent": with_tangent,
    "functionalize": lambda f, x: torch.func.functionalize(f)(x),
    "vmap": lambda f, x: torch.func.vmap(f)(x[None]),
    "grad": lambda f, x: torch.func.grad(f)(x),
    "jvp": lambda f, x: torch.func.jvp(f, (x,), (x,)),
}


@every_use
@pytest.mark.parametrize("watch", (TRACERS | TRANSFORMS).values(), ids=TRACERS | TRANSFORMS)
def test_tracing_and_transforms_are_refused(watch, use):
    with pytest.raises(redjit.UnsupportedError, match=r"(traced|transform|tangent).*not supported"):
        watch(use, torch.arange(4.0))
    assert use(torch.arange(4.0)) == 6


def test_symbolic_tracing_is_refused():
    with pytest.raises(redjit.UnsupportedError, match=r"torch\.fx"):
        torch.fx.symbolic_trace(USES["function"])


def test_tensors_without_values_are_refused():
    x = torch.ones(2)
    for empty in FakeTensorMode().from_tensor(x), torch._to_functional_tensor(x):
        with pytest.raises(redjit.UnsupportedError, match="not supported"):
            redjit.sum(empty)


def test_a_masked_tensor_is_refused():
    x = torch.masked.masked_tensor(torch.tensor([1.0, 2, 1000]), torch.tensor([True, True, False]))
    with pytest.raises(redjit.UnsupportedError, match=r"masked array.*to_tensor\(nan\)"):
        redjit.mean(x)
    assert redjit.mean(x.to_tensor(torch.nan), where=x.get_mask()) == 1.5


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_masks_and_weights_as_tensors(dtype):
    x, weights = (
        torch.tensor([[1, 2, 4], [-8, 0, 8]], dtype=dtype),
        torch.tensor([2, 1, 1], dtype=dtype),
    )
    pairs = [
        (redjit.sum(x, 1, where=x > 1, initial=x[0, 0]), [7, 9]),
        (redjit.vector_norm(x, axis=1, ord=np.inf, where=x < 0), [0, 8]),
        (redjit.vector_norm(x, ord=np.inf, where=x > 9), 0),
        *zip(redjit.average(x, 1, weights, True), [[2, -2], [4, 4]], strict=True),
        *zip(redjit.average(x[0], 0, weights, True), [2, 4], strict=True),
        *zip(redjit.average(x, returned=True, where=x > 3), [6, 2], strict=True),
        *zip(redjit.average(x[1], returned=True), [0, 3], strict=True),
        (redjit.vecdot(weights, x), [8, -8]),
    ]
    for got, expected in pairs:
        torch.testing.assert_close(got, torch.tensor(expected, dtype=dtype), rtol=0, atol=0)
    with pytest.raises(ZeroDivisionError):
        redjit.average(x, weights=x * 0)
    with pytest.raises(redjit.UnsupportedError, match=f"where has dtype {str(dtype)[6:]}"):
        redjit.sum(x, where=x)
    with pytest.raises(redjit.UnsupportedError, match="weights requires grad"):
        redjit.average(x, 1, weights.requires_grad_())


@pytest.fixture(scope="module")
def custom_op():
    library = torch.library.Library("redjit_tests", "DEF")
    library.define("total(Tensor x) -> Tensor")
    library.impl("total", USES["function"], "CPU")
    library.impl("total", lambda x: x.new_empty(()), "Meta")
    yield lambda x: torch.ops.redjit_tests.total(x)
    del library


@pytest.mark.parametrize("trace", TRACERS.values(), ids=TRACERS)
def test_a_custom_op_can_be_traced(trace, custom_op):
    assert trace(custom_op, torch.zeros(4))(torch.arange(4.0)) == 6


@every_use
def test_modes_that_record_no_graph_are_no_obstacle(use):
    for mode in torch.inference_mode(), forward_ad.dual_level(), FlopCounterMode(display=False):
        with mode:
            assert use(torch.arange(4.0)) == 6


def test_constants_are_read_under_a_transform():
    scaled = torch.func.vmap(lambda x: x * redjit.sum(torch.ones(3)))
    assert scaled(torch.arange(2.0)).tolist() == [0, 3]


@pytest.mark.parametrize(
    "use", [USES["function"], accumulated, lambda x: 4 * redjit.average(x, 0, x)]
)
def test_compile_breaks_its_graph(use):
    torch.compiler.reset()
    compiled = torch.compile(lambda x: use(x + 1) * 2, backend="eager")
    assert [compiled(torch.full((4,), value)).item() for value in (1.0, 2.0)] == [16, 24]


@every_use
def test_an_input_can_still_be_resized(use):
    x = torch.arange(4.0)
    assert use(x) == 6
    assert x.resize_(100)[:4].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.bool, torch.uint16])
def test_out_and_results_can_be_resized(dtype):
    x, out = torch.ones(2, 3, dtype=dtype), torch.zeros(3, dtype=dtype)
    for tensor in redjit.max(x, 0), redjit.max(x, 0, out), x:
        assert tensor.dtype == dtype
        assert tensor.resize_(100)[:3].tolist() == [1, 1, 1]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_views_of_tensors(dtype):
    x = torch.arange(12, dtype=dtype).reshape(3, 4)
    for view in x.T, x[1:, ::2], x[2].expand(2, 4), x[:0], torch.empty(0, 2), torch._neg_view(x):
        assert redjit.sum(view, 0).tolist() == view.sum(0).tolist()
    out = torch._neg_view(torch.zeros(4, dtype=dtype))
    assert redjit.max(x, 0, out).tolist() == [8, 9, 10, 11]


def test_a_conjugated_tensor_is_refused_for_its_type():
    with pytest.raises(redjit.UnsupportedError, match="complex64"):
        redjit.sum(torch.tensor([1j]).conj())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.half])
def test_normalisations_take_and_give_tensors(dtype):
    x = torch.arange(24.0).reshape(4, 6).sin().to(dtype).T
    weight, bias, keys = x[0] + 2, x[1], torch.tensor([True, False, True, True])
    wide = x.double()
    result, mean, inverse = redjit.layer_norm(x, -1, weight, bias, return_stats=True)
    expected = torch.native_layer_norm(wide, (4,), weight.double(), bias.double(), 1e-5)
    torch.testing.assert_close(result, expected[0].to(dtype))
    torch.testing.assert_close((mean, inverse), (expected[1].float(), expected[2].float()))
    assert result.stride() == x.stride()
    shares = redjit.softmax(x, scale=2, where=keys, dtype=torch.float32)
    torch.testing.assert_close(shares, (2 * wide).where(keys, -torch.inf).softmax(-1).float())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_normalisation_writes_to_any_tensor(dtype):
    x = torch.arange(12.0).reshape(3, 4).sin().to(dtype)
    expected = redjit.softmax(x)
    blank = torch.zeros(4, 4, dtype=dtype)
    with torch.inference_mode():
        of_inference = x.clone()
    for out in blank[:3], blank.T[1:], torch._neg_view(blank[:3]), of_inference:
        assert redjit.softmax(x, out=out) is out
        torch.testing.assert_close(out.clone(), expected)
        with torch.inference_mode():
            out.copy_(x)
        assert redjit.softmax(out, out=out) is out
        torch.testing.assert_close(out.clone(), expected)
    blank[:3] = x
    torch.testing.assert_close(redjit.softmax(blank[:3], out=blank[1:]), expected)
    array = redjit.softmax(x, dtype=dtype, out=np.zeros((3, 4)))
    assert array.tolist() == expected.tolist()


def test_autograd_notices_a_write_in_place():
    weight, x = torch.ones(4, requires_grad=True), torch.arange(4.0)
    loss = (weight * x).sum()
    redjit.softmax(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_normalisation_in_place_under_compile():
    torch.compiler.reset()

    def doubled_shares(x):
        y = x + 1
        redjit.softmax(y, out=y)
        return y * 2

    assert torch.compile(doubled_shares, backend="eager")(torch.ones(4)).tolist() == [0.5] * 4


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_quantiles_of_a_tensor_are_tensors(dtype):
    x = torch.arange(15.0).reshape(5, 3).to(dtype)
    torch.testing.assert_close(redjit.median(x, 0), x[2])
    torch.testing.assert_close(redjit.quantile(x, [0, 1], 0), x[::4])
    out = torch.zeros(2, 3)
    assert redjit.quantile(x, torch.tensor([0.25, 0.5]), 0, out) is out
    torch.testing.assert_close(out, x[1:3].float())
