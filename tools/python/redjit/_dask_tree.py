"""The graph of a reduction over a Dask array, and the tasks in it.

States travel as bytes: Dask knows their size, and a task that runs twice cannot change its input.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import dask.array as da
import dask.config
import numpy as np
from numpy.typing import NDArray

from redjit._core import State, request_axes

# Dask has a task on each core already.
THREADS_PER_TASK = 1
# A merge is cheaper than scheduling its task, so the tree is wider than Dask's default.
STATES_PER_MERGE = 16

# Where the chunks start, for each reduced axis.
Starts = dict[int, tuple[int, ...]]
SplitEvery = int | dict[int, int] | None


def stand_in(x: da.Array) -> NDArray[Any]:
    """At most one element, which gets the same errors, result types and result rank as `x`."""
    return np.zeros([int(extent != 0) for extent in x.shape], x.dtype)


def _state_of_chunk(
    chunk: Any,
    request: str,
    shape: tuple[int | None, ...] | None,
    starts: Starts,
    block_id: Sequence[int] = (),
) -> bytes:
    state = State.create(request, chunk, shape)
    offset = [along[block_id[axis]] for axis, along in starts.items()]
    state.update(chunk, offset or None, THREADS_PER_TASK)
    return state.save()


def _in_order(states: bytes | list[Any]) -> Iterator[bytes]:
    if isinstance(states, list):
        for inner in states:
            yield from _in_order(inner)
    else:
        yield states


def _merged(states: bytes | list[Any]) -> State:
    loaded = map(State.load, _in_order(states))
    total = next(loaded)
    for state in loaded:
        total.merge(state)
    return total


# Dask passes these three the axes and keepdims, which a state already knows. To learn the type of
# what they return, it may also call them with an empty array.
def _pass_on(state: bytes, **_: object) -> bytes:
    return state


def _combine(states: Any, **_: object) -> Any:
    return np.empty(0, object) if isinstance(states, np.ndarray) else _merged(states).save()


def _aggregate(states: Any, **_: object) -> Any:
    return states if isinstance(states, np.ndarray) else _merged(states).read(False)


def _pick(index: int, finish: Callable[[Any], Any] | None, results: tuple[Any, ...]) -> Any:
    return finish(results[index]) if finish else results[index]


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


def tree_reduce(
    x: da.Array,
    request: str,
    examples: tuple[Any, ...],
    name: str,
    split_every: SplitEvery,
    finish: Callable[[Any], Any] | None = None,
) -> tuple[da.Array, ...]:
    """One lazy array for each statistic. `examples` are the results for `stand_in(x)`."""
    axes, has_index = request_axes(request, stand_in(x))
    # Along one axis the states merge in order, so an index needs no offsets.
    shape, starts = _locate_chunks(x, axes) if has_index and len(axes) > 1 else (None, {})
    rank = examples[0].ndim
    states = x.map_blocks(
        _state_of_chunk,
        request=request,
        shape=shape,
        starts=starts,
        meta=np.empty((0,) * x.ndim, object),
    )
    results = da.reduction(
        states,
        _pass_on,
        _aggregate,
        combine=_combine,
        axis=axes,
        keepdims=rank == x.ndim,
        dtype=object,
        split_every=_fan_in(x, axes, split_every),
        name=f"redjit_{name}",
        concatenate=False,
        meta=np.empty((0,) * rank, object),
    )
    return tuple(
        results.map_blocks(partial(_pick, index, finish), meta=np.empty((0,) * rank, example.dtype))
        for index, example in enumerate(examples)
    )
