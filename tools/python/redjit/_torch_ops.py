"""Registers the custom ops torch.ops.redjit.*. Saved programs hold them, so no schema may change.

`dim` lists every axis that a slice spans, each from 0 up. Results are contiguous.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from redjit import _core
from redjit import _torch_gradients as gradients
from redjit._errors import UnsupportedError

_library = torch.library.Library("redjit", "DEF")
_FIXED_DTYPES = {
    "argmin": torch.int64,
    "argmax": torch.int64,
    "count_nonzero": torch.int64,
    "any": torch.bool,
    "all": torch.bool,
}
_DTYPE, _CORRECTION = "ScalarType dtype", "float correction"


def _refuse_forward_mode() -> None:
    """torch.func.jvp hides its tangents from a custom op, and would take the result's for 0."""
    if torch.autograd.forward_ad._current_level >= 0:
        raise UnsupportedError(
            "a forward-mode tangent is not supported: use reverse mode, or PyTorch's own function"
        )


def _register(schema: str, run: Callable[..., Any], fake: Callable[..., Any]) -> str:
    name = _library.define(schema, tags=(torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout))
    # For every device, so that one other than the CPU gets redjit's own message.
    _library.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"redjit::{name}", fake, lib=_library)
    return f"redjit::{name}"


def _add_reduction(
    name: str,
    stats: list[str],
    extra: str = "",
    gradient: Callable[..., Tensor] | None = None,
    *,
    saves_input: bool = True,
    saves_results: tuple[int, ...] = (),
) -> None:
    """It saves only what `gradient` uses, since a saved tensor may no longer be changed."""

    def keywords_of(more: tuple[Any, ...]) -> dict[str, Any]:
        return {extra.split()[1]: more[0]} if extra else {}

    def one_or_all(results: list[Tensor]) -> Any:
        return tuple(results) if len(results) > 1 else results[0]

    def run(x: Tensor, dims: list[int], keepdim: bool, *more: Any) -> Any:
        if gradient:
            _refuse_forward_mode()
        else:
            x = x.detach()  # autograd has passed the op by
        results = _core.reduce(x, stats, dims, keepdims=keepdim, **keywords_of(more))
        return one_or_all([result.contiguous() for result in results])

    def fake(x: Tensor, dims: list[int], keepdim: bool, *more: Any) -> Any:
        shape = [1 if i in dims else n for i, n in enumerate(x.shape) if keepdim or i not in dims]
        dtype = keywords_of(more).get("dtype", x.dtype)
        return one_or_all(
            [x.new_empty(shape, dtype=_FIXED_DTYPES.get(stat, dtype)) for stat in stats]
        )

    def save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        x, ctx.dims, _, *more = inputs
        ctx.shape, ctx.correction = x.shape, keywords_of(tuple(more)).get("correction", 0.0)
        results = output if len(stats) > 1 else [output]
        ctx.save_for_backward(x if saves_input else None, *(results[i] for i in saves_results))

    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        assert gradient is not None
        kept = [1 if i in ctx.dims else n for i, n in enumerate(ctx.shape)]
        x, *results = ctx.saved_tensors
        results = [result.reshape(kept) for result in results]
        call = gradients.Slices(x, results, ctx.shape, ctx.dims, ctx.correction)
        of_input = gradient(call, *(grad.reshape(kept) for grad in grads))
        return of_input, None, None, *[None] * bool(extra)

    arguments = ", ".join(filter(None, ["Tensor input, int[] dim, bool keepdim", extra]))
    returns = "Tensor" if len(stats) == 1 else "(Tensor, Tensor)"
    op = _register(f"{name}({arguments}) -> {returns}", run, fake)
    if gradient:
        torch.library.register_autograd(op, backward, setup_context=save, lib=_library)
    else:
        _library.impl(name, torch.library.fallthrough_kernel, "Autograd")


_add_reduction("sum", ["sum"], _DTYPE, gradients.of_sum, saves_input=False)
_add_reduction("mean", ["mean"], _DTYPE, gradients.of_mean, saves_input=False)
_add_reduction("nansum", ["nansum"], _DTYPE, gradients.of_nansum)
_add_reduction("nanmean", ["nanmean"], _DTYPE, gradients.of_nanmean)
_add_reduction("prod", ["prod"], _DTYPE, gradients.of_prod)
_add_reduction("logsumexp", ["logsumexp"], _DTYPE, gradients.of_logsumexp)
_add_reduction("l1_norm", ["l1"], _DTYPE, gradients.of_l1_norm)
_add_reduction("l2_norm", ["l2"], _DTYPE, gradients.of_l2_norm, saves_results=(0,))
_add_reduction("max_norm", ["abs_max"], _DTYPE, gradients.of_max_norm, saves_results=(0,))
_add_reduction("var", ["var"], _CORRECTION, gradients.of_var)
_add_reduction("var_mean", ["var", "mean"], _CORRECTION, gradients.of_var)
_add_reduction("std", ["std"], _CORRECTION, gradients.of_std, saves_results=(0,))
_add_reduction("std_mean", ["std", "mean"], _CORRECTION, gradients.of_std, saves_results=(0,))
_add_reduction("aminmax", ["min", "max"], "", gradients.of_extremes, saves_results=(0, 1))
for _end in ("min", "max"):
    _add_reduction(f"a{_end}", [_end], "", gradients.of_extremes, saves_results=(0,))
    _add_reduction(
        f"{_end}_with_index",
        [_end, f"arg{_end}"],
        gradient=gradients.of_indexed_extreme,
        saves_input=False,
        saves_results=(1,),
    )
for _stat in _FIXED_DTYPES:
    _add_reduction(_stat, [_stat])


def _add_normalization(
    name: str,
    arguments: str,
    fill: Callable[..., Any],
    save: Callable[..., None],
    backward: Callable[..., Any],
) -> None:
    """`fill` takes the data, a tuple of axes, the other arguments, and `out`."""

    def allocate(x: Tensor, dims: list[int], *more: Any) -> Tensor:
        return x.new_empty(x.shape, dtype=more[0] if arguments == _DTYPE else x.dtype)

    def run(x: Tensor, dims: list[int], *more: Any) -> Tensor:
        _refuse_forward_mode()
        return fill(x, tuple(dims), *more, out=allocate(x, dims, *more))

    op = _register(f"{name}(Tensor input, int[] dim, {arguments}) -> Tensor", run, allocate)
    torch.library.register_autograd(op, backward, setup_context=save, lib=_library)


def _add_softmax(name: str, gradient: Callable[..., Tensor]) -> None:
    function = getattr(_core, name)

    def save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.dims = inputs[1]
        ctx.save_for_backward(output)

    _add_normalization(
        name,
        _DTYPE,
        lambda x, dims, _, out: function(x, dims, out=out),
        save,
        lambda ctx, grad: (gradient(grad, *ctx.saved_tensors, ctx.dims), None, None),
    )


def _save_for_normalize(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, *ctx.others = inputs
    ctx.save_for_backward(x)


def _backward_of_normalize(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return gradients.of_normalize(grad, *ctx.saved_tensors, *ctx.others), None, None, None


def _save_for_norm(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, ctx.dims, weight, *bias, ctx.eps = inputs
    ctx.bias_shapes = [None if one is None else one.shape for one in bias]  # an RMS norm has none
    ctx.save_for_backward(x, weight)


def _backward_of_norm(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    x, weight = ctx.saved_tensors
    shapes = ctx.bias_shapes
    of_x, of_weight = gradients.of_norm(grad, x, ctx.dims, weight, ctx.eps, centres=bool(shapes))
    of_bias = [None if shape is None else grad.sum_to_size(shape) for shape in shapes]
    return of_x, None, of_weight, *of_bias, None


_add_softmax("softmax", gradients.of_softmax)
_add_softmax("log_softmax", gradients.of_log_softmax)
_add_normalization(
    "normalize",
    "float p, float eps",
    lambda x, dims, p, eps, out: _core.normalize(x, dims, eps, p=p, out=out),
    _save_for_normalize,
    _backward_of_normalize,
)
_add_normalization(
    "layer_norm",
    "Tensor? weight, Tensor? bias, float eps",
    _core.layer_norm,
    _save_for_norm,
    _backward_of_norm,
)
_add_normalization(
    "rms_norm", "Tensor? weight, float eps", _core.rms_norm, _save_for_norm, _backward_of_norm
)
