"""The shape rules of average and vecdot, for NumPy's arrays and for Dask's."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

# An extent that Dask does not know is NaN, and matches any other.
Shape = Sequence[float]


def _are_alike(first: Shape, second: Shape) -> bool:
    return len(first) == len(second) and all(
        a == b or math.isnan(a + b) for a, b in zip(first, second, strict=True)
    )


def broadcasts_to(shape: Shape, whole: Shape) -> bool:
    pairs = zip(reversed(shape), reversed(whole), strict=False)
    return len(shape) <= len(whole) and all(a in (1, b) or math.isnan(a + b) for a, b in pairs)


def _axis_index(axis: Any, rank: int) -> int:
    index = operator.index(axis)
    if not -rank <= index < rank:
        raise np.exceptions.AxisError(index, rank)
    return index % rank


def named_axes(axis: Any, rank: int) -> tuple[int, ...] | None:
    """Each from 0 up, in the order given."""
    if axis is None:
        return None
    is_several = isinstance(axis, Iterable) and getattr(axis, "ndim", None) != 0
    axes = tuple(_axis_index(one, rank) for one in (axis if is_several else [axis]))
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis is {axes}, in which an axis is repeated")
    return axes


def aligned_weights(weights: Any, shape: Shape, axes: tuple[int, ...] | None) -> Any:
    """A view of the weights of an average that has the data's rank, and broadcasts to `shape`."""
    given = weights.shape
    if _are_alike(given, shape):
        return weights
    if axes is not None and _are_alike(given, [shape[axis] for axis in axes]):
        rising = weights.transpose([axes.index(axis) for axis in sorted(axes)])
        return rising[(*(slice(None) if a in axes else None for a in range(len(shape))), ...)]
    # Weights of one dimension would broadcast along the last axis, whichever axis was meant.
    if len(given) >= 2 and broadcasts_to(given, shape):
        return weights[(None,) * (len(shape) - len(given))]
    shapes = f"weights has shape {given}, and a has shape {shape}"
    if axes is None:
        raise TypeError(f"Axis must be specified when shapes of a and weights differ: {shapes}")
    raise ValueError(
        "Shape of weights must be consistent with shape of a along specified axis, or have two or "
        f"more dimensions and broadcast to a: {shapes}, with axis {axes}"
    )


def check_weight_sums(are_all_nonzero: object) -> None:
    if not are_all_nonzero:
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")


def with_axis_last(x: Any, axis: Any) -> Any:
    index = _axis_index(axis, x.ndim)
    if index == x.ndim - 1:
        return x
    return x.transpose([*range(index), *range(index + 1, x.ndim), index])


def check_vectors(first: Shape, second: Shape, axis: Any) -> None:
    """The vectors along `axis` must be of one length, and the other axes must broadcast."""
    shapes = f"x1 has shape {first} and x2 has shape {second}"
    if not first or not second:
        raise ValueError(f"{shapes}, but vecdot needs at least one dimension in each")
    rests = list(first), list(second)
    lengths = [rest.pop(_axis_index(axis, len(rest))) for rest in rests]
    if not _are_alike(lengths[:1], lengths[1:]):
        raise ValueError(f"{shapes}, which differ along axis {axis}")
    pairs = zip(*map(reversed, rests), strict=False)
    if not all(a == 1 or broadcasts_to([b], [a]) for a, b in pairs):
        raise ValueError(f"{shapes}, whose other axes than {axis} do not broadcast together")


def dot_dtype(first: np.dtype[Any], second: np.dtype[Any]) -> np.dtype[Any] | None:
    """A weighted sum of integers would be 64 bits wide. For floats its type is NumPy's as it is."""
    return np.result_type(first, second) if {first.kind, second.kind} <= set("biu") else None
