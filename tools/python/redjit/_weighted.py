"""average, nanaverage and vecdot, as weighted reductions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from redjit import _core
from redjit._containers import Contents
from redjit._dynamo import never_compiled
from redjit._foreign import adopt, adopt_weights
from redjit._lazy import by_chunks
from redjit._masks import refusal_of_mask
from redjit._weights import (
    aligned_weights,
    check_vectors,
    check_weight_sums,
    dot_dtype,
    named_axes,
    with_axis_last,
)

if TYPE_CHECKING:
    from redjit._core import _Input, _Integers, _Where

_Axes = tuple[int, ...] | None


def _sum_of_small_weights(
    weights: NDArray[Any] | None, shape: tuple[int, ...], axes: _Axes, keepdims: bool
) -> Any:
    """In float64, from the weights as they are, so it only broadcasts to the result's shape."""
    reduced = range(len(shape)) if axes is None else axes
    if weights is None:
        return np.float64(math.prod(shape[axis] for axis in reduced))
    repeats = math.prod(shape[axis] for axis in reduced if weights.shape[axis] == 1)
    total = _core.sum(weights, axes, np.float64, keepdims=keepdims)
    return total * repeats if repeats else np.zeros_like(total)


def _shaped_like(mean: Any, total: Any, is_tensor: bool) -> Any:
    """A sum over no axis is a conversion, and one that knows tensors and bfloat16."""
    whole = Contents(np.broadcast_to(total, mean.shape), is_tensor)
    return _core.sum(whole, (), mean.dtype)


def _average(
    a: _Input,
    axis: _Integers | None,
    weights: _Input | None,
    returned: bool,
    *,
    keepdims: bool,
    where: _Where,
    skip_nan: bool,
) -> Any:
    x = adopt(a)
    shape = x.array.shape
    axes = named_axes(axis, len(shape))
    aligned = None if weights is None else aligned_weights(adopt_weights(weights), shape, axes)
    request: dict[str, Any] = {
        "keepdims": bool(keepdims),
        "skip_nan": skip_nan,
        "where": where,
        "weights": aligned,
    }
    refuses_zero = aligned is not None and not skip_nan and x.masker is None
    if not returned and not refuses_zero:
        return _core.reduce(x, ["mean"], axes, **request)[0]

    leaves_some_out = skip_nan or x.masker is not None or not (where is True or where is None)
    if leaves_some_out or (aligned is not None and aligned.shape == shape):
        mean, total = _core.reduce(x, ["mean", "weight_sum"], axes, **request)
        if refuses_zero:
            check_weight_sums(_core.all(total))
        return (mean, total) if returned else mean

    (mean,) = _core.reduce(x, ["mean"], axes, **request)
    total = _sum_of_small_weights(aligned, shape, axes, bool(keepdims))
    if refuses_zero:
        check_weight_sums(total.all())
    return (mean, _shaped_like(mean, total, x.is_tensor)) if returned else mean


@never_compiled
@by_chunks
def average(
    a: _Input,
    axis: _Integers | None = None,
    weights: _Input | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
    where: _Where = True,
) -> Any:
    """The weighted mean over `axis`, or over all axes if that is None.

    `weights` has the shape of `a`, or that of the axes named, or it has two or more dimensions and
    broadcasts to `a`. Only the elements at which `where` is true are used. If the weights used in
    some slice add up to 0, this raises ZeroDivisionError; a masked array's result is masked there.

    With `returned`, the result is the pair (mean, sum of the weights used).
    """
    return _average(a, axis, weights, returned, keepdims=keepdims, where=where, skip_nan=False)


@never_compiled
@by_chunks
def nanaverage(
    a: _Input,
    axis: _Integers | None = None,
    weights: _Input | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
    where: _Where = True,
) -> Any:
    """As `average`, but NaN in `a` is left out, and so is its weight.

    A slice whose remaining weights add up to 0 gives NaN.
    """
    return _average(a, axis, weights, returned, keepdims=keepdims, where=where, skip_nan=True)


def _stretched(x: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    if x.shape[x.ndim - other.ndim :] == other.shape:
        return x
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, other.shape))


@never_compiled
@by_chunks
def vecdot(x1: _Input, x2: _Input, *, axis: SupportsIndex = -1) -> Any:
    """The sum of x1 * x2 along `axis`, along which both must have the same length.

    Their other axes broadcast. The result has the type of x1 * x2, so integers wrap.
    """
    first, second = adopt(x1), adopt(x2)
    check_vectors(first.array.shape, second.array.shape, axis)
    if first.mask is not None and second.mask is not None:
        raise refusal_of_mask("x2", "only one of x1 and x2 may be masked, so use .filled(0)")
    hider = second if first.mask is None else first
    mask = None
    if hider.mask is not None:
        mask = with_axis_last(np.broadcast_to(hider.mask, hider.array.shape), axis)

    # A kernel follows the memory order of its data, so the larger operand serves as those.
    data, weights = with_axis_last(first.array, axis), with_axis_last(second.array, axis)
    if data.size < weights.size:
        data, weights = weights, data
    masker = first.masker or second.masker
    is_tensor = (first.is_tensor or second.is_tensor) and masker is None
    x = Contents(_stretched(data, weights), is_tensor, mask, masker)
    dtype = dot_dtype(data.dtype, weights.dtype)
    return _core.reduce(x, ["sum"], -1, dtype=dtype, weights=weights)[0]
