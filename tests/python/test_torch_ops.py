"""redjit.torch against PyTorch's own functions, and under its checks of custom ops."""

import importlib
import io
import math

import pytest

import redjit

torch = pytest.importorskip("torch")
ours = importlib.import_module("redjit.torch")
functional = torch.nn.functional

TOTALS = ["sum", "nansum", "mean", "nanmean"]
SPREADS = ["var", "std", "var_mean", "std_mean"]
# A function's name, and its arguments after the input, which has shape (3, 4, 5).
CALLS = [
    *[(name, (), {}) for name in [*TOTALS, *SPREADS, "prod", "min", "max", "aminmax", "argmax"]],
    *[(name, ((2, 0), True), {}) for name in [*TOTALS, "amin", "amax", "logsumexp", "any", "all"]],
    *[(name, (-2,), {}) for name in ["prod", "min", "max", "argmin", "count_nonzero", "amax"]],
    *[(name, (), {"dim": 2, "correction": 0.5, "keepdim": True}) for name in SPREADS],
    ("var", (False,), {}),
    ("std", ((0, 1), False, True), {}),
    ("max", (0, True), {}),
    ("argmax", (), {"keepdim": True}),
    ("aminmax", (), {"dim": 1, "keepdim": True}),
    ("sum", ((),), {}),
    ("any", ((),), {}),
    ("sum", (1,), {"dtype": torch.float64}),
    *[("vector_norm", (order, (0, 2)), {}) for order in [0, 1, 2, math.inf]],
    *[(name, (dim,), {}) for name in ["softmax", "log_softmax"] for dim in [1, -1]],
    ("softmax", (), {"dim": 0, "dtype": torch.float64}),
    ("layer_norm", ((4, 5),), {}),
    ("rms_norm", ([5],), {}),
    ("normalize", (), {}),
    ("normalize", (1, -1), {"eps": 4.0}),
]
each_call = pytest.mark.parametrize(("name", "values", "keywords"), CALLS, ids=str)
VIEWS = {
    "dense": lambda x: x,
    "permuted": lambda x: x.permute(2, 0, 1).contiguous().permute(1, 2, 0),
    "stepped": lambda x: x.repeat_interleave(2, 2)[..., ::2],
    "expanded": lambda x: x[:1].expand(3, 4, 5),
}


def theirs(name):
    if name in ("layer_norm", "rms_norm", "normalize"):
        return getattr(functional, name)
    return getattr(torch.linalg if name == "vector_norm" else torch, name)


def noise(*shape, dtype=torch.float64, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def parts(result):
    return tuple(result) if isinstance(result, tuple) else (result,)


def with_gradient(function, x, *values, **keywords):
    x = x.detach().requires_grad_()
    results = parts(function(x, *values, **keywords))
    loss = sum((part * noise(*part.shape, seed=1)).sum() for part in results if part.requires_grad)
    return results, torch.autograd.grad(loss, x) if torch.is_tensor(loss) else None


class Calls(torch.utils._python_dispatch.TorchDispatchMode):
    """Records the calls of redjit's ops."""

    def __enter__(self):
        self.seen = []
        return super().__enter__()

    def __torch_dispatch__(self, op, types, values=(), keywords=None):
        if op.namespace == "redjit":
            self.seen.append((op, values))
        return op(*values, **(keywords or {}))


def test_every_function_is_tried():
    assert {call[0] for call in CALLS} == set(ours.__all__)


@each_call
def test_results_are_pytorchs_on_any_strides(name, values, keywords):
    for view in VIEWS.values():
        x = view(noise(3, 4, 5, dtype=torch.float32))
        result = getattr(ours, name)(x, *values, **keywords)
        expected = theirs(name)(x, *values, **keywords)
        assert type(result) is type(expected)
        torch.testing.assert_close(parts(result), parts(expected))
        assert all(part.is_contiguous() for part in parts(result))


@each_call
def test_gradients(name, values, keywords):
    def function(x):
        results = parts(getattr(ours, name)(x, *values, **keywords))
        return tuple(part for part in results if part.requires_grad) or x.sum()

    x = VIEWS["permuted"](noise(3, 4, 5)).requires_grad_()
    assert torch.autograd.gradcheck(function, x)
    assert torch.autograd.gradgradcheck(function, x, fast_mode=True)


@each_call
def test_opcheck(name, values, keywords):
    x = VIEWS["permuted"](noise(3, 4, 5, dtype=torch.float32))
    with Calls() as calls:
        getattr(ours, name)(x, *values, **keywords)
    ((op, (_, *others)),) = calls.seen
    torch.library.opcheck(op, (x.requires_grad_(), *others))


@pytest.mark.parametrize("name", ["layer_norm", "rms_norm"])
def test_weights_and_biases(name):
    inputs = [noise(3, 4, 5), noise(4, 5, seed=2), noise(4, 5, seed=3)][: 2 + (name[0] == "l")]
    inputs = [one.requires_grad_() for one in inputs]

    def function(x, *operands):
        return getattr(ours, name)(x, (4, 5), *operands, eps=0.1)

    torch.testing.assert_close(
        function(*inputs), theirs(name)(inputs[0], (4, 5), *inputs[1:], eps=0.1)
    )
    assert torch.autograd.gradcheck(function, inputs)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)
    torch.library.opcheck(getattr(torch.ops.redjit, name), (inputs[0], [1, 2], *inputs[1:], 0.1))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *[(name, (1,)) for name in ["prod", "amax", "max", "std", "nansum", "nanmean"]],
        ("min", ()),
        *[("vector_norm", (order, 1)) for order in [1, 2, math.inf]],
        ("normalize", ()),
    ],
)
def test_gradients_at_ties_zeros_and_nan_are_pytorchs(name, values):
    x = torch.tensor([[0.0, 0, 0], [2, 0, 2], [-3, 3, -3]], dtype=torch.float64)
    if name.startswith("nan"):
        x[1, 1] = math.nan
    torch.testing.assert_close(
        with_gradient(getattr(ours, name), x, *values), with_gradient(theirs(name), x, *values)
    )


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize(
    ("name", "value"), [("var_mean", 1), ("softmax", 1), ("layer_norm", [5]), ("amax", 0)]
)
def test_half_types_are_right_to_their_last_bits(name, value, dtype):
    x = VIEWS["permuted"](noise(3, 4, 5, dtype=dtype))
    results, grads = with_gradient(getattr(ours, name), x, value)
    assert {part.dtype for part in (*results, *grads)} == {dtype}
    exact = with_gradient(theirs(name), x.double(), value)
    step = 2 * torch.finfo(dtype).eps
    torch.testing.assert_close((results, grads), exact, rtol=step, atol=step, check_dtype=False)


def test_a_gradient_keeps_its_digits_far_from_zero():
    x = noise(4, 300, dtype=torch.float32) + 10000
    for name, value in [("layer_norm", [300]), ("var", 1)]:
        found = with_gradient(getattr(ours, name), x, value)
        exact = with_gradient(theirs(name), x.double(), value)
        torch.testing.assert_close(found, exact, rtol=1e-5, atol=2e-6, check_dtype=False)


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int32])
def test_integers(dtype):
    x = (3 * noise(4, 6).abs()).to(dtype)
    for name in [
        "sum",
        "nansum",
        "prod",
        "amax",
        "max",
        "any",
        "all",
        "count_nonzero",
        "logsumexp",
    ]:
        torch.testing.assert_close(parts(getattr(ours, name)(x, 1)), parts(theirs(name)(x, 1)))
    torch.testing.assert_close(ours.mean(x, dtype=torch.float32), x.float().mean())
    assert ours.sum(torch.tensor([0.6, 0.6]), dtype=torch.int64) == 0


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "max", "argmin", "softmax", "logsumexp"])
def test_scalars_and_empty_tensors(name):
    for x in [torch.tensor(2.5), torch.empty(0, 3)]:
        torch.testing.assert_close(
            with_gradient(getattr(ours, name), x, -1), with_gradient(theirs(name), x, -1)
        )


def test_a_sum_saves_no_tensor():
    x = noise(3, 4).requires_grad_()
    doubled = 2 * x
    total = ours.sum(doubled, 1)
    doubled.zero_()
    total.add_(1).sum().backward()
    assert (x.grad == 2).all()


class Model(torch.nn.Module):
    def __init__(self, functions):
        super().__init__()
        self.functions = functions
        self.weight = torch.nn.Parameter(noise(5, dtype=torch.float32))

    def forward(self, x):
        normal = self.functions("layer_norm")(x.transpose(0, 1), (5,), self.weight)
        var, mean = self.functions("var_mean")(normal, dim=1, keepdim=True)
        peak = self.functions("max")(normal, 2, True)
        scores = self.functions("softmax")(normal * var + mean, dim=2)
        return self.functions("sum")(scores * peak.values * peak.indices * normal, 0)


def from_redjit(name):
    return getattr(ours, name)


def test_every_function_compiles_as_one_graph():
    def everything(x):
        return [parts(getattr(ours, name)(x, *values, **more)) for name, values, more in CALLS]

    x = noise(3, 4, 5).requires_grad_()
    compiled = torch.compile(everything, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(x), everything(x))


def test_inductor_trains_a_model_whose_shapes_change():
    model, expected = Model(from_redjit), Model(theirs)
    compiled = torch.compile(model, fullgraph=True, dynamic=True)
    for batch in [3, 7]:
        x = noise(batch, 4, 5, dtype=torch.float32)
        torch.testing.assert_close(
            with_gradient(compiled, x), with_gradient(expected, x), rtol=1e-4, atol=1e-4
        )


def test_an_exported_program_holds_the_ops_and_can_be_saved():
    x = noise(3, 4, 5, dtype=torch.float32)
    shapes = [{0: torch.export.Dim("batch")}]
    program = torch.export.export(Model(from_redjit), (x,), dynamic_shapes=shapes)
    assert torch.ops.redjit.var_mean.default in {node.target for node in program.graph.nodes}
    saved = io.BytesIO()
    torch.export.save(program, saved)
    saved.seek(0)
    x = noise(9, 4, 5, dtype=torch.float32)
    found = torch.export.load(saved).module()(x)
    torch.testing.assert_close(found, Model(theirs)(x), rtol=1e-4, atol=1e-4)


def test_a_forward_mode_tangent_is_refused_and_not_dropped():
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level(), pytest.raises(redjit.UnsupportedError, match="tangent"):
        ours.sum(forward_ad.make_dual(noise(3), noise(3)))
    for function in [ours.sum, lambda x: ours.softmax(x, 0)]:
        with pytest.raises(redjit.UnsupportedError, match="tangent"):
            torch.func.jvp(function, (noise(3),), (noise(3),))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ours.sum(x, 2), IndexError, "dim has 2, but must lie from -2 to 1"),
        (lambda x: ours.sum(x, (1, -1)), ValueError, "repeated"),
        (lambda x: ours.sum(x.numpy()), TypeError, "must be a tensor"),
        (lambda x: ours.sum(x.cfloat()), redjit.UnsupportedError, "complex64"),
        (lambda x: ours.max(x, x), TypeError, "one integer"),
        (lambda x: ours.mean(x.int()), redjit.UnsupportedError, "needs a float type"),
        (lambda x: ours.var(x, unbiased=True, correction=1), ValueError, "only one"),
        (lambda x: ours.vector_norm(x, 3), redjit.UnsupportedError, "ord is 3"),
        (lambda x: ours.normalize(x, 3), ValueError, "p is 3"),
        (lambda x: ours.softmax(x, None), TypeError, "dim is None"),
        (lambda x: ours.layer_norm(x, [3]), ValueError, r"last extents of \(3, 4\)"),
        (lambda x: ours.layer_norm(x, [4], bias=x), ValueError, r"bias has shape \(3, 4\)"),
    ],
)
def test_refusals_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(noise(3, 4))
