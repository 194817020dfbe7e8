"""The graph of a reduction over a Dask array."""

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

import dask.array as da
import dask.config
import numpy as np

from redjit import _dask_tasks as tasks
from redjit._core import State, request_outline
from redjit._dask_input import Operands
from redjit._dask_tasks import Results, Starts
from redjit._masked_results import COUNTS, INDICES, Outline
from redjit._masks import Masker

# A merge is cheaper than scheduling its task, so the tree is wider than Dask's default.
STATES_PER_MERGE = 16

SplitEvery = int | dict[int, int] | None


def _locate_chunks(
    x: da.Array, axes: tuple[int, ...]
) -> tuple[tuple[int | None, ...] | None, Starts]:
    """The reduced extents and the chunks' starts, which a flat index needs."""
    if any(math.isnan(x.shape[axis]) for axis in axes):
        raise ValueError(
            f"an index over axes {axes} needs their chunk sizes, but the array has shape "
            f"{x.shape}: call its compute_chunk_sizes() first"
        )
    shape = tuple(extent if axis in axes else None for axis, extent in enumerate(x.shape))
    return shape, {axis: tuple(accumulate(x.chunks[axis], initial=0)) for axis in axes}


def _at_least_two(states: object) -> int:
    if not isinstance(states, int | np.integer) or states < 2:
        raise ValueError(f"split_every has {states!r} where an integer of 2 or more is needed")
    return int(states)


def _fan_in(x: da.Array, axes: tuple[int, ...], split_every: SplitEvery) -> dict[int, int]:
    """Dask would share the number among all reduced axes, even those of one chunk."""
    if split_every is None:
        split_every = dask.config.get("split_every", None) or STATES_PER_MERGE
    if isinstance(split_every, dict):
        return {axis: _at_least_two(split_every.get(axis, 2)) for axis in axes}
    states = _at_least_two(split_every)
    split_axes = sum(x.numblocks[axis] > 1 for axis in axes)
    return dict.fromkeys(axes, max(2, int(states ** (1 / max(split_axes, 1)))))


def _meta(example: Any, stat: str, masker: Masker | None) -> Any:
    plain = np.zeros((0,) * example.ndim, example.dtype)
    return plain if masker is None or stat in COUNTS else masker(plain, np.zeros(plain.shape, bool))


def tree_reduce(
    operands: Operands,
    request: str,
    examples: Results,
    name: str,
    split_every: SplitEvery,
    *,
    initial: object = None,
    check: Callable[[Results], None] | None = None,
    finish: Callable[[Results], Results] | None = None,
    finished_stats: tuple[str, ...] | None = None,
) -> tuple[da.Array, ...]:
    """One lazy array for each of `examples`, which are the results for the operands' stand-ins.

    `finish` may turn the request's results into others, which are masked as `finished_stats` are.
    """
    x = operands.x
    like, _, weights_like = operands.stand_ins()
    if initial is not None:
        request = State.create(request, like, None, weights_like, initial).request
    outline = Outline(*request_outline(request, like, weights_like))
    axes, rank = outline.axes, examples[0].ndim
    # Along one axis the states merge in order, so an index needs no offsets.
    needs_offsets = len(axes) > 1 and not INDICES.isdisjoint(outline.stats)
    shape, starts = _locate_chunks(x, axes) if needs_offsets else (None, {})
    pieces = da.map_blocks(
        tasks.piece_of_chunk,
        *operands,
        request=request,
        outline=outline,
        declared_masker=operands.masker,
        shape=shape,
        starts=starts,
        meta=np.empty((0,) * x.ndim, object),
    )
    stats = finished_stats or outline.stats
    results = da.reduction(
        pieces,
        tasks.pass_on,
        partial(tasks.aggregate, outline._replace(stats=stats), check, finish),
        combine=tasks.combine,
        axis=axes,
        keepdims=outline.keepdims,
        dtype=object,
        split_every=_fan_in(x, axes, split_every),
        name=f"redjit_{name}",
        concatenate=False,
        meta=np.empty((0,) * rank, object),
    )
    return tuple(
        results.map_blocks(partial(tasks.pick, i), meta=_meta(example, stats[i], operands.masker))
        for i, example in enumerate(examples)
    )
