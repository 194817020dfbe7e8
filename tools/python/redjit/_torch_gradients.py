"""The gradients of redjit's custom ops. They are made of differentiable ops, to any order."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

ops = torch.ops.redjit


class Slices(NamedTuple):
    """A reduction's call. The results, and their gradients, keep their axes so as to broadcast."""

    x: Tensor  # None if the gradient has no use for it
    results: list[Tensor]  # empty likewise
    shape: torch.Size
    dims: list[int]
    correction: float

    @property
    def count(self) -> Any:
        return math.prod([self.shape[dim] for dim in self.dims])

    def count_of(self, are_chosen: Tensor) -> Tensor:
        return ops.count_nonzero(are_chosen, self.dims, True)


def of_sum(call: Slices, grad: Tensor) -> Tensor:
    return grad.expand(call.shape)


def of_mean(call: Slices, grad: Tensor) -> Tensor:
    return (grad / call.count).expand(call.shape)


def of_nansum(call: Slices, grad: Tensor) -> Tensor:
    return torch.where(call.x.isnan(), 0, grad)


def of_nanmean(call: Slices, grad: Tensor) -> Tensor:
    return of_nansum(call, grad / call.count_of(~call.x.isnan()))


def of_prod(call: Slices, grad: Tensor) -> Tensor:
    """The product of the others is that of those before and those after, even beside a zero."""
    if not call.dims or not call.x.numel():
        return grad.expand(call.shape)
    last = list(range(-len(call.dims), 0))
    moved = call.x.to(grad.dtype).movedim(call.dims, last)
    rows = moved.flatten(last[0])
    one = torch.ones_like(rows[..., :1])
    before = torch.cat([one, rows[..., :-1]], -1).cumprod(-1)
    after = torch.cat([one, rows[..., 1:].flip(-1)], -1).cumprod(-1).flip(-1)
    return grad * (before * after).reshape(moved.shape).movedim(last, call.dims)


def _at_least_float32(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _mean(x: Tensor, dims: list[int]) -> Tensor:
    return ops.mean(x, dims, True, x.dtype)


def _centred(x: Tensor, dims: list[int]) -> Tensor:
    """The second step takes off what the first mean lost in rounding."""
    nearly = x - _mean(x, dims)
    return nearly - _mean(nearly, dims)


def of_var(call: Slices, grad: Tensor, grad_of_mean: Tensor | None = None) -> Tensor:
    divisor = torch.sym_max(call.count - call.correction, 0.0)
    total = _centred(_at_least_float32(call.x), call.dims) * (2 * _at_least_float32(grad) / divisor)
    return total if grad_of_mean is None else total + of_mean(call, grad_of_mean)


def _over(grad: Tensor, size: Tensor) -> Tensor:
    """As in PyTorch, a root of 0 has gradient 0."""
    return torch.where(size == 0, 0, _at_least_float32(grad) / torch.where(size == 0, 1, size))


def of_std(call: Slices, grad: Tensor, grad_of_mean: Tensor | None = None) -> Tensor:
    return of_var(call, _over(grad, call.results[0]) / 2, grad_of_mean)


def of_extremes(call: Slices, *grads: Tensor) -> Tensor:
    """Elements that tie share the gradient evenly."""
    parts = []
    for extreme, grad in zip(call.results, grads, strict=True):
        ties = (call.x == extreme) | call.x.isnan()
        parts.append(torch.where(ties, grad / call.count_of(ties), 0))
    return sum(parts[1:], parts[0])


def of_indexed_extreme(call: Slices, grad: Tensor, _: Tensor) -> Tensor:
    if not call.dims:
        return grad
    return grad.new_zeros(call.shape).scatter(call.dims[0], call.results[0], grad)


def of_logsumexp(call: Slices, grad: Tensor) -> Tensor:
    return grad * ops.softmax(call.x, call.dims, grad.dtype)


def of_l1_norm(call: Slices, grad: Tensor) -> Tensor:
    return grad * call.x.sign()


def of_l2_norm(call: Slices, grad: Tensor) -> Tensor:
    return call.x * _over(grad, call.results[0])


def of_max_norm(call: Slices, grad: Tensor) -> Tensor:
    return call.x.sign() * of_extremes(call._replace(x=call.x.abs()), grad)


# A normalisation's gradient takes that of the result, what the op saved, and its other arguments.


def _sum(x: Tensor, dims: list[int]) -> Tensor:
    return ops.sum(x, dims, True, x.dtype)


def of_softmax(grad: Tensor, result: Tensor, dims: list[int]) -> Tensor:
    grad, result = _at_least_float32(grad), _at_least_float32(result)
    return result * (grad - _sum(grad * result, dims))


def of_log_softmax(grad: Tensor, result: Tensor, dims: list[int]) -> Tensor:
    grad = _at_least_float32(grad)
    return grad - _at_least_float32(result).exp() * _sum(grad, dims)


def of_normalize(grad: Tensor, x: Tensor, dims: list[int], p: float, eps: float) -> Tensor:
    grad, x = _at_least_float32(grad), _at_least_float32(x)
    length = (ops.l2_norm if p == 2 else ops.l1_norm)(x, dims, True, x.dtype)
    divisor = length.clamp_min(eps)
    unit = x / divisor
    outward = (unit if p == 2 else x.sign()) * _sum(grad * unit, dims)
    return (grad - torch.where(length >= eps, outward, 0)) / divisor


def of_norm(
    grad: Tensor, x: Tensor, dims: list[int], weight: Tensor | None, eps: float, *, centres: bool
) -> tuple[Tensor, Tensor | None]:
    """For the data and the weight of a layer norm, which centres, or of an RMS norm."""
    grad, x = _at_least_float32(grad), _at_least_float32(x)
    if centres:
        x = _centred(x, dims)
    factor = (_mean(x * x, dims) + eps).rsqrt()
    z = x * factor
    of_z = grad if weight is None else grad * weight
    of_x = of_z - z * _mean(of_z * z, dims)
    if centres:
        of_x = of_x - _mean(of_z, dims)
    return of_x * factor, None if weight is None else (grad * z).sum_to_size(weight.shape)
