"""median, quantile, percentile and their nan forms, with NumPy's result types and shapes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redjit import _core
from redjit._containers import Contents
from redjit._dynamo import never_compiled
from redjit._errors import UnsupportedError
from redjit._foreign import adopt, adopt_where, as_tensor
from redjit._lazy import by_chunks
from redjit._masked_results import Outline, survey_call
from redjit._masks import refusal_of_mask
from redjit._weights import named_axes

if TYPE_CHECKING:
    from redjit._core import _Input, _Integers, _Out, _Where

_PER_CALL = 32  # the most outputs that a kernel has
_GIVE_ELEMENTS = frozenset({"lower", "higher", "nearest", "inverted_cdf", "closest_observation"})


class _Wanted(NamedTuple):
    """The quantiles of a call."""

    q: list[float]
    shape: tuple[int, ...]
    method: str
    dtype: np.dtype[Any] | None  # of `q`; None for a Python number, which widens no result


_MIDDLE = _Wanted([0.5], (), "linear", None)


def _wanted(q: ArrayLike, top: int, method: str, weights: object) -> _Wanted:
    if weights is not None:
        raise UnsupportedError(
            "weights= is not supported, since redjit has no weighted quantiles: "
            "where= leaves elements out, and np.quantile takes weights"
        )
    contents = adopt(q)
    given = contents.array
    if contents.mask is not None:
        raise refusal_of_mask("q", "give only the quantiles that are wanted")
    if given.dtype.kind not in "biuf":
        raise TypeError(f"q has dtype {given.dtype}, but must hold real numbers")
    values = given.ravel().tolist()
    for value in values:
        if not 0 <= value <= top:
            raise ValueError(f"q has {value}, but must lie from 0 to {top}")
    is_whole = given.dtype.kind != "f"
    if is_whole and top == 1 and method == "linear":
        method = "lower"  # the least or the greatest element, which keeps its type
    dtype = None if type(q) in (int, float) else np.dtype(float) if is_whole else given.dtype
    return _Wanted([float(value / top) for value in values], given.shape, method, dtype)


def _result_dtype(data: np.dtype[Any], wanted: _Wanted) -> np.dtype[Any]:
    data = data.newbyteorder("=") if data.kind in "iufmM" else data
    if data.kind in "mM" or str(wanted.method).strip().lower() in _GIVE_ELEMENTS:
        return data
    if wanted.dtype is None:
        return np.dtype(float) if data.kind in "biu" else data
    widest = wanted.dtype if wanted.dtype.itemsize <= 8 else np.dtype(float)
    return np.promote_types(data if data.kind in "biuf" else np.float32, widest)


def _check_something_is_chosen(x: Contents, where: _Where, axes: tuple[int, ...]) -> None:
    """An integer has no NaN that could say so."""
    if where is True or where is None or x.masker is not None:
        return
    chosen = _core.any(np.broadcast_to(adopt_where(where), x.array.shape), axes)
    if not chosen.all():
        raise ValueError(
            "where chooses nothing in some slice, so that has no quantile in an integer type: "
            "take a method that gives floats"
        )


def _stacked(x: Contents, wanted: _Wanted, dtype: np.dtype[Any], request: dict[str, Any]) -> Any:
    """One array, with the axes of `q` first."""
    axes, keepdims = request["axis"], request["keepdims"]
    extents = enumerate(x.array.shape)
    shape = [1 if axis in axes else n for axis, n in extents if keepdims or axis not in axes]
    if not wanted.q:  # no call below would check the type or the method
        _core.select(np.zeros(1, x.array.dtype), [0.0], wanted.method)
    stack: NDArray[Any] = np.empty((len(wanted.q), *shape), dtype)
    for first in range(0, len(wanted.q), _PER_CALL):
        q = wanted.q[first : first + _PER_CALL]
        out = tuple(stack[first + i, ...] for i in range(len(q)))
        _core.select(x, q, wanted.method, out=out, **request)
    return stack.reshape((*wanted.shape, *shape))


def _select(
    a: _Input,
    wanted: _Wanted,
    axis: _Integers | None,
    out: _Out,
    keepdims: bool,
    where: _Where,
    *,
    skip_nan: bool,
) -> Any:
    x = adopt(a)
    named = named_axes(axis, x.array.ndim)
    axes = tuple(range(x.array.ndim)) if named is None else named
    dtype = _result_dtype(x.array.dtype, wanted)
    survey = None
    if x.masker is not None:
        outline = Outline(("quantile",), axes, bool(keepdims), skip_nan, 0, False)
        survey = survey_call(outline, x, where, None, out is not None)

    request: dict[str, Any] = {"axis": axes, "keepdims": bool(keepdims), "skip_nan": skip_nan}
    request |= {"where": where, "dtype": dtype if dtype.kind == "f" else None}
    bare = x._replace(masker=None)
    is_integer = dtype.kind in "biu"
    if wanted.shape:
        result = _stacked(bare._replace(is_tensor=False), wanted, dtype, request)
        if out is None and x.is_tensor:
            result = as_tensor(result)
    else:
        (result,) = _core.select(
            bare, wanted.q, wanted.method, out=None if is_integer else out, **request
        )
    if is_integer:
        _check_something_is_chosen(x, where, axes)
    if out is not None and (wanted.shape or is_integer):
        return _core.max(result, (), out=out)  # over no axis, that checks `out` and fills it
    return survey.apply([result])[0] if survey else result


@never_compiled
@by_chunks
def median(
    a: _Input,
    axis: _Integers | None = None,
    out: _Out = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
    *,
    where: _Where = True,
) -> Any:
    """The middle value over `axis`, or over all axes if that is None.

    Of an even count it is the mean of the two middle values. A slice with a NaN, or with no
    element, gives NaN. Only the elements at which `where` is true are used. It is bool, and
    broadcasts to `a`. The input is never changed, whatever `overwrite_input` says.
    """
    return _select(a, _MIDDLE, axis, out, keepdims, where, skip_nan=False)


@never_compiled
@by_chunks
def nanmedian(
    a: _Input,
    axis: _Integers | None = None,
    out: _Out = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
    *,
    where: _Where = True,
) -> Any:
    """As `median`, but NaN is left out. A slice that holds only NaN gives NaN."""
    return _select(a, _MIDDLE, axis, out, keepdims, where, skip_nan=True)


@never_compiled
@by_chunks
def quantile(
    a: _Input,
    q: ArrayLike,
    axis: _Integers | None = None,
    out: _Out = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: None = None,
    where: _Where = True,
) -> Any:
    """The value below which the share `q` of each slice lies, for `q` from 0 to 1.

    A slice spans `axis`, or all axes if that is None. If `q` has several values, its axes come
    first in the result. `method` says what to give between two elements. It is one of NumPy's:
    'linear', 'lower', 'higher', 'midpoint', 'nearest', 'inverted_cdf', 'averaged_inverted_cdf',
    'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'median_unbiased' or
    'normal_unbiased'.

    A slice with a NaN, or with no element, gives NaN. Only the elements at which `where` is true
    are used. It is bool, and broadcasts to `a`. The input is never changed, whatever
    `overwrite_input` says. `weights` is refused. If the result is an integer, a slice with no
    element raises ValueError.
    """
    return _select(a, _wanted(q, 1, method, weights), axis, out, keepdims, where, skip_nan=False)


@never_compiled
@by_chunks
def nanquantile(
    a: _Input,
    q: ArrayLike,
    axis: _Integers | None = None,
    out: _Out = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: None = None,
    where: _Where = True,
) -> Any:
    """As `quantile`, but NaN is left out. A slice that holds only NaN gives NaN."""
    return _select(a, _wanted(q, 1, method, weights), axis, out, keepdims, where, skip_nan=True)


@never_compiled
@by_chunks
def percentile(
    a: _Input,
    q: ArrayLike,
    axis: _Integers | None = None,
    out: _Out = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: None = None,
    where: _Where = True,
) -> Any:
    """As `quantile`, but `q` goes from 0 to 100."""
    return _select(a, _wanted(q, 100, method, weights), axis, out, keepdims, where, skip_nan=False)


@never_compiled
@by_chunks
def nanpercentile(
    a: _Input,
    q: ArrayLike,
    axis: _Integers | None = None,
    out: _Out = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: None = None,
    where: _Where = True,
) -> Any:
    """As `percentile`, but NaN is left out. A slice that holds only NaN gives NaN."""
    return _select(a, _wanted(q, 100, method, weights), axis, out, keepdims, where, skip_nan=True)
