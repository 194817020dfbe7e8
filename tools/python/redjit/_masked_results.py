"""Masks the results of a masked array where a slice has nothing left.

A census, which is a second reduction over the same slices, counts what is left in each.
A normalisation's own result is masked where its input is.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redjit import _core
from redjit._containers import Contents
from redjit._errors import UnsupportedError
from redjit._masks import Masker, as_numpy_masked

# These have a true value for an empty slice, and are never masked.
COUNTS = frozenset({"count", "count_nonzero", "weight_sum"})
INDICES = frozenset({"argmin", "argmax"})
_TAKE_INITIAL = frozenset({"sum", "prod", "min", "max"})


class Outline(NamedTuple):
    """A request, with its dialect's defaults filled in. The C extension gives the fields."""

    stats: tuple[str, ...]
    axes: tuple[int, ...]
    keepdims: bool
    skip_nan: bool
    correction: float
    has_initial: bool


def census_arguments(outline: Outline, *, is_weighted: bool) -> dict[str, Any]:
    """The arguments of `reduce` for each slice's count, and for its sum of weights if need be."""
    weighs = is_weighted and not {"mean", "var", "std"}.isdisjoint(outline.stats)
    return {
        "stats": ["count", "weight_sum"] if weighs else ["count"],
        "axis": outline.axes,
        "keepdims": outline.keepdims,
        "skip_nan": outline.skip_nan,
        "dtype": np.float64 if weighs else None,
    }


def _mask_of(stat: str, outline: Outline, census: Sequence[Any]) -> NDArray[np.bool_] | None:
    if stat in COUNTS:
        return None
    count, divisor = census[0], census[-1]
    if outline.has_initial and stat in _TAKE_INITIAL:
        return np.zeros_like(count, bool)
    mask = count == 0
    if stat == "mean":
        mask |= divisor == 0
    elif stat in ("var", "std"):
        mask |= divisor <= outline.correction
    return np.asarray(mask)


def _masked(result: Any, stat: str, mask: NDArray[np.bool_] | None, masker: Masker) -> Any:
    if mask is None:
        return result
    if stat in INDICES:
        result = np.maximum(result, 0)  # a masked index is still safe to index with
    if mask.ndim < np.ndim(result):  # several quantiles
        mask = np.broadcast_to(mask, result.shape).copy()
    if masker is as_numpy_masked and not mask.ndim:
        return np.ma.masked if mask else result
    return masker(result, mask)


class Survey:
    """Where each result of a request is to be masked."""

    def __init__(self, outline: Outline, census: Sequence[Any], masker: Masker) -> None:
        self._stats = outline.stats
        self._masks = [_mask_of(stat, outline, census) for stat in outline.stats]
        self._masker = masker

    def masks_something(self) -> bool:
        return any(mask is not None and mask.any() for mask in self._masks)

    def apply(self, results: Sequence[Any]) -> tuple[Any, ...]:
        parts = zip(results, self._stats, self._masks, strict=True)
        return tuple(_masked(*part, self._masker) for part in parts)


def survey_call(
    outline: Outline, x: Contents, where: Any, weights: Any, has_out: bool
) -> Survey | None:
    """None if the results are to stay as they are."""
    if x.masker is None or COUNTS.issuperset(outline.stats):
        return None
    # Short slices have many counts, which in 64 bits could outgrow the input.
    is_short = math.prod(x.array.shape[axis] for axis in outline.axes) <= np.iinfo(np.int8).max
    arguments = census_arguments(outline, is_weighted=weights is not None)
    census = _core.reduce(
        x._replace(masker=None),
        where=where,
        weights=weights if "weight_sum" in arguments["stats"] else None,
        index_dtype=np.int8 if is_short else np.int64,
        **arguments,
    )
    survey = Survey(outline, census, x.masker)
    if has_out and survey.masks_something():
        raise UnsupportedError(
            "some results of this masked array are masked, which is not supported with out=: "
            "call without it"
        )
    return None if has_out else survey


def mask_like(result: Any, x: Contents) -> Any:
    """Gives a result of the input's shape its own copy of the input's mask."""
    assert x.masker is not None
    mask = np.zeros_like(result, bool)
    if x.mask is not None:
        np.not_equal(x.mask, False, out=mask)
    return _masked(result, "", mask, x.masker)


def mask_stats(
    stats: Sequence[Any], x: Contents, where: Any, axes: tuple[int, ...], skip_nan: bool
) -> tuple[Any, ...]:
    """A normalisation's statistics are masked as a mean of the same slices would be."""
    outline = Outline(("mean",) * len(stats), axes, True, skip_nan, 0, False)
    survey = survey_call(outline, x, where, None, False)
    assert survey is not None
    return survey.apply(stats)
