"""Reductions and normalisations with PyTorch's names and arguments, run by redjit.

Each is a registered custom op with a gradient, so it works under torch.compile(fullgraph=True) and
torch.export. They take CPU tensors of any strides. `dim` may always list several dimensions, unless
the result is an index. There is no `out`.

>>> import torch, redjit.torch
>>> redjit.torch.var_mean(torch.tensor([[1.0, 2.0, 6.0]]), dim=1)
(tensor([7.]), tensor([3.]))
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import torch
from torch import Tensor

import redjit._torch_ops  # noqa: F401 (it registers the ops)
from redjit._errors import UnsupportedError

__all__ = [
    "all", "amax", "amin", "aminmax", "any", "argmax", "argmin", "count_nonzero", "layer_norm",
    "log_softmax", "logsumexp", "max", "mean", "min", "nanmean", "nansum", "normalize", "prod",
    "rms_norm", "softmax", "std", "std_mean", "sum", "var", "var_mean", "vector_norm",
]  # fmt: skip

_ops = torch.ops.redjit
_Dims = SupportsIndex | Sequence[SupportsIndex] | None


def _dims(x: Tensor, dim: _Dims, *, empty_means_all: bool = True) -> list[int]:
    """Each from 0 up. A scalar counts as having one dimension, which is then left out."""
    if not isinstance(x, Tensor):
        raise TypeError(f"input is a {type(x).__name__}, but must be a tensor")
    if dim is None or (isinstance(dim, Sequence) and not dim and empty_means_all):
        return list(range(x.ndim))
    rank = x.ndim or 1
    dims = []
    for given in dim if isinstance(dim, Sequence) else [dim]:
        index = operator.index(given)
        if not -rank <= index < rank:
            raise IndexError(f"dim has {index}, but must lie from {-rank} to {rank - 1}")
        if index % rank in dims:
            raise ValueError(f"dim is {dim}, in which a dimension is repeated")
        dims.append(index % rank)
    return sorted(dims) if x.ndim else []


def _one_dim(x: Tensor, dim: SupportsIndex | None) -> list[int]:
    if isinstance(dim, Sequence | Tensor):
        raise TypeError(f"dim is a {type(dim).__name__}, but must be one integer")
    return _dims(x, dim)


def _float_dtype(x: Tensor, dtype: torch.dtype | None = None) -> torch.dtype:
    dtype = dtype or x.dtype
    if not dtype.is_floating_point:
        raise UnsupportedError(f"the type is {dtype}, but this function needs a float type")
    return dtype


def _in_dtype(op: Any, x: Tensor, dims: list[int], keepdim: bool, dtype: torch.dtype) -> Tensor:
    """PyTorch converts the elements first. That needs a copy only if it could change them."""
    keeps_values = torch.promote_types(x.dtype, dtype) == dtype
    return op(x if keeps_values else x.to(dtype), dims, keepdim, dtype)


def _total(op: Any, x: Tensor, dim: _Dims, keepdim: bool, dtype: torch.dtype | None) -> Tensor:
    dims = _dims(x, dim)
    default = x.dtype if x.is_floating_point() or x.is_complex() else torch.int64
    return _in_dtype(op, x, dims, keepdim, dtype or default)


def _spread(
    op: Any, x: Tensor, dim: _Dims, unbiased: bool | None, keepdim: bool, correction: float | None
) -> Any:
    if isinstance(dim, bool):  # as in var(x, False)
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise ValueError("unbiased and correction are both given: give only one of them")
    if correction is None:
        correction = 1 if unbiased is None or unbiased else 0
    dims = _dims(x, dim)
    _float_dtype(x)
    return op(x, dims, keepdim, float(correction))


def _truth(op: Any, x: Tensor, dim: _Dims, keepdim: bool) -> Tensor:
    result = op(x, _dims(x, dim, empty_means_all=False), keepdim)
    return result.to(torch.uint8) if x.dtype == torch.uint8 else result


def _last_dims(x: Tensor, shape: int | Sequence[int], *operands: Tensor | None) -> list[int]:
    extents = tuple(shape) if isinstance(shape, Sequence) else (shape,)
    dims = _dims(x, None)[-len(extents) :]
    if not extents or tuple(x.shape[-len(extents) :]) != extents:
        raise ValueError(
            f"normalized_shape is {extents}, but must be the last extents of {tuple(x.shape)}"
        )
    for name, operand in zip(("weight", "bias"), operands, strict=False):
        if operand is not None and tuple(operand.shape) != extents:
            raise ValueError(f"{name} has shape {tuple(operand.shape)}, but must have {extents}")
    _float_dtype(x)
    return dims


def _softmax(op: Any, x: Tensor, dim: _Dims, dtype: torch.dtype | None) -> Tensor:
    if dim is None:
        raise TypeError("dim is None, but must name the dimension that a slice spans")
    dims, dtype = _dims(x, dim), _float_dtype(x, dtype)
    return op(x if torch.promote_types(x.dtype, dtype) == dtype else x.to(dtype), dims, dtype)


def sum(
    input: Tensor, dim: _Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The sum over `dim`, or over all dimensions. Integers give int64."""
    return _total(_ops.sum, input, dim, keepdim, dtype)


def nansum(
    input: Tensor, dim: _Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """As `sum`, but NaN is left out."""
    return _total(_ops.nansum, input, dim, keepdim, dtype)


def prod(
    input: Tensor, dim: _Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The product over `dim`, or over all dimensions. Integers give int64."""
    return _total(_ops.prod, input, dim, keepdim, dtype)


def mean(
    input: Tensor, dim: _Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The mean over `dim`, or over all dimensions. Integers need a float `dtype`."""
    return _in_dtype(_ops.mean, input, _dims(input, dim), keepdim, _float_dtype(input, dtype))


def nanmean(
    input: Tensor, dim: _Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """As `mean`, but NaN is left out."""
    return _in_dtype(_ops.nanmean, input, _dims(input, dim), keepdim, _float_dtype(input, dtype))


def var(
    input: Tensor,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The variance. Its divisor is the count less `correction`, which is 1 by default."""
    return _spread(_ops.var, input, dim, unbiased, keepdim, correction)


def std(
    input: Tensor,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The standard deviation, which is the root of `var`."""
    return _spread(_ops.std, input, dim, unbiased, keepdim, correction)


def var_mean(
    input: Tensor,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Any:
    """The pair of `var` and `mean`, from one pass."""
    return _spread(_ops.var_mean, input, dim, unbiased, keepdim, correction)


def std_mean(
    input: Tensor,
    dim: _Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Any:
    """The pair of `std` and `mean`, from one pass."""
    return _spread(_ops.std_mean, input, dim, unbiased, keepdim, correction)


def amin(input: Tensor, dim: _Dims = (), keepdim: bool = False) -> Tensor:
    """The least element over `dim`. Elements that tie share the gradient evenly."""
    return _ops.amin(input, _dims(input, dim), keepdim)


def amax(input: Tensor, dim: _Dims = (), keepdim: bool = False) -> Tensor:
    """The greatest element over `dim`. Elements that tie share the gradient evenly."""
    return _ops.amax(input, _dims(input, dim), keepdim)


def aminmax(input: Tensor, *, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The pair (min, max), from one pass."""
    return torch.return_types.aminmax(_ops.aminmax(input, _dims(input, dim), keepdim))


def min(input: Tensor, dim: SupportsIndex | None = None, keepdim: bool = False) -> Any:
    """Without `dim`, the least element. With `dim`, the pair (values, indices)."""
    if dim is None:
        return amin(input, None, keepdim)
    return torch.return_types.min(_ops.min_with_index(input, _one_dim(input, dim), keepdim))


def max(input: Tensor, dim: SupportsIndex | None = None, keepdim: bool = False) -> Any:
    """Without `dim`, the greatest element. With `dim`, the pair (values, indices)."""
    if dim is None:
        return amax(input, None, keepdim)
    return torch.return_types.max(_ops.max_with_index(input, _one_dim(input, dim), keepdim))


def argmin(input: Tensor, dim: SupportsIndex | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first least element along `dim`, or in the flattened input."""
    return _ops.argmin(input, _one_dim(input, dim), keepdim)


def argmax(input: Tensor, dim: SupportsIndex | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first greatest element along `dim`, or in the flattened input."""
    return _ops.argmax(input, _one_dim(input, dim), keepdim)


def any(input: Tensor, dim: _Dims = None, keepdim: bool = False) -> Tensor:
    """Whether some element over `dim` is true."""
    return _truth(_ops.any, input, dim, keepdim)


def all(input: Tensor, dim: _Dims = None, keepdim: bool = False) -> Tensor:
    """Whether every element over `dim` is true."""
    return _truth(_ops.all, input, dim, keepdim)


def count_nonzero(input: Tensor, dim: _Dims = None) -> Tensor:
    """The number of elements over `dim` that are not 0."""
    return _ops.count_nonzero(input, _dims(input, dim), False)


def logsumexp(input: Tensor, dim: _Dims, keepdim: bool = False) -> Tensor:
    """log(sum(exp(input))) over `dim`, without overflow."""
    dims = _dims(input, dim)
    dtype = input.dtype if input.is_floating_point() else torch.get_default_dtype()
    return _ops.logsumexp(input, dims, keepdim, dtype)


def vector_norm(
    x: Tensor,
    ord: float = 2,
    dim: _Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """As torch.linalg.vector_norm, for the orders 0, 1, 2 and inf."""
    dims, dtype = _dims(x, dim), _float_dtype(x, dtype)
    if ord == 0:
        return _ops.count_nonzero(x, dims, keepdim).to(dtype)
    if ord not in (1, 2, math.inf):
        raise UnsupportedError(f"ord is {ord}, which is not supported: it may be 0, 1, 2 or inf")
    op = _ops.l1_norm if ord == 1 else _ops.l2_norm if ord == 2 else _ops.max_norm
    return _in_dtype(op, x, dims, keepdim, dtype)


def softmax(input: Tensor, dim: _Dims, dtype: torch.dtype | None = None) -> Tensor:
    """exp(input), divided by its sum over `dim`, without overflow."""
    return _softmax(_ops.softmax, input, dim, dtype)


def log_softmax(input: Tensor, dim: _Dims, dtype: torch.dtype | None = None) -> Tensor:
    """The log of `softmax`, which stays finite where that rounds to 0."""
    return _softmax(_ops.log_softmax, input, dim, dtype)


def layer_norm(
    input: Tensor,
    normalized_shape: int | Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """As in torch.nn.functional. A slice spans the last dimensions, of `normalized_shape`."""
    dims = _last_dims(input, normalized_shape, weight, bias)
    return _ops.layer_norm(input, dims, weight, bias, eps)


def rms_norm(
    input: Tensor,
    normalized_shape: int | Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """As in torch.nn.functional. `eps` defaults to float32's epsilon, or float64's for float64."""
    dims = _last_dims(input, normalized_shape, weight)
    if eps is None:
        eps = torch.finfo(torch.promote_types(input.dtype, torch.float32)).eps
    return _ops.rms_norm(input, dims, weight, eps)


def normalize(input: Tensor, p: float = 2.0, dim: _Dims = 1, eps: float = 1e-12) -> Tensor:
    """input / max(length, eps), where the length over `dim` is the norm of order `p`, 1 or 2."""
    dims = _dims(input, dim)
    _float_dtype(input)
    return _ops.normalize(input, dims, float(p), eps)
