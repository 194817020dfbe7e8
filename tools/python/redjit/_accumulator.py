"""Reductions over an array that arrives in batches."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from redjit._core import State, request_text
from redjit._foreign import adopt, adopt_weights

if TYPE_CHECKING:
    from redjit._core import _DType, _Initial, _Input, _Integers, _Shape, _Stats, _Where

# The request, the stated shape, the saved state, whether results are tensors, and `initial`.
# Pickles of release 1.0 lack the last.
_Pickled = tuple[str, Any, bytes | None, bool, *tuple[Any, ...]]


class Accumulator:
    """Statistics of an array that arrives in batches, which may differ along the reduced axes.

    The arguments are those of `reduce`, except `out`; `where` and `weights` go to `update`. The
    first batch sets the type, the extents of the axes that are not reduced, and the type of any
    weights. `initial` counts once, however many accumulators are merged.
    `shape` may state the whole array's extents, with None for those that are not known.

    Any number of threads may share one. A call that is refused leaves it as it was. After Ctrl-C,
    a batch or a merge is either counted whole or not at all, and `count` tells which.

    >>> accumulator = Accumulator(["mean", "argmax"], axis=0)
    >>> accumulator.update([[1.0, 8.0], [2.0, 0.0]])
    >>> accumulator.update([[6.0, 4.0]])
    >>> accumulator.result()
    (array([3., 4.]), array([2, 0]))
    """

    __module__ = "redjit"

    def __init__(
        self,
        stats: _Stats,
        axis: _Integers | None = None,
        *,
        keepdims: bool | None = None,
        correction: float | None = None,
        ddof: float | None = None,
        dtype: _DType = None,
        skip_nan: bool = False,
        dialect: str | None = None,
        noop_with_empty_axes: bool = False,
        select_last_index: bool = False,
        index_dtype: _DType = None,
        initial: _Initial = None,
        shape: _Shape | None = None,
    ) -> None:
        request = request_text(
            stats,
            axis,
            keepdims=keepdims,
            correction=correction,
            ddof=ddof,
            dtype=dtype,
            skip_nan=skip_nan,
            dialect=dialect,
            noop_with_empty_axes=noop_with_empty_axes,
            select_last_index=select_last_index,
            index_dtype=index_dtype,
        )
        extents = tuple(shape) if isinstance(shape, Iterable) else shape
        self._set_up(request, extents, None, False, initial)

    def _set_up(
        self,
        request: str,
        shape: _Shape | None,
        state: State | None,
        gives_tensors: bool,
        initial: _Initial = None,
    ) -> None:
        self._request = request
        self._shape = shape
        self._state = state
        self._gives_tensors = gives_tensors
        # It joins the request with the first batch, whose type it is converted to.
        self._initial = initial
        self._lock = threading.Lock()

    def _started(self) -> State:
        if self._state is None:
            raise ValueError("the accumulator has had no batch, so its type is not known")
        return self._state

    def _state_like(self, like: _Input | State, weights: _Input | None) -> State:
        return State.create(self._request, like, self._shape, weights, self._initial)

    def update(
        self,
        batch: _Input,
        offset: _Integers | None = None,
        *,
        where: _Where = True,
        weights: _Input | None = None,
    ) -> None:
        """Adds a batch.

        `offset` is its start along each reduced axis, and matters only to argmin and argmax. By
        default a batch follows those before it along the first reduced axis.

        `where` and `weights` broadcast to the batch. Either all batches have weights, or none has.
        The masked elements of a masked array are left out, and the results stay plain arrays.
        """
        data = batch if type(batch) is np.ndarray else adopt(batch)
        factors = None if weights is None else adopt_weights(weights)
        with self._lock:
            state = self._state or self._state_like(data, factors)
            state.update(data, offset, where, factors)
            if self._state is None:
                self._state, self._gives_tensors = state, adopt(data).is_tensor

    def merge(self, other: Accumulator) -> None:
        """Adds all that `other`, an accumulator of the same request, has seen.

        If neither was given an offset, the batches of `other` are placed after this accumulator's.
        """
        if not isinstance(other, Accumulator):
            raise TypeError(f"other is a {type(other).__name__}, but must be an Accumulator")
        # One order for all, or a.merge(b) beside b.merge(a) would deadlock.
        first, second = sorted((self._lock, other._lock), key=id)
        # Only a `with` on the lock itself is sure to release it after Ctrl-C; ExitStack is not.
        with first, nullcontext() if second is first else second:
            if other._state is None:
                return
            state = self._state or self._state_like(other._state, None)
            state.merge(other._state)
            if self._state is None:
                self._state, self._gives_tensors = state, other._gives_tensors

    def result(self) -> tuple[Any, ...]:
        """What `reduce` gives for the batches so far: tensors, if the first batch was one."""
        with self._lock:
            if self._gives_tensors:
                importlib.import_module("torch")  # a pickle may have come to a process without it
            return self._started().read(self._gives_tensors)

    @property
    def count(self) -> int:
        """The number of elements that each result has seen, whether they were used or not."""
        with self._lock:
            return self._state.count if self._state else 0

    def to_bytes(self) -> bytes:
        """The request and the state, which any later release reads on any CPU."""
        with self._lock:
            return self._started().save()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """The accumulator that `to_bytes` saved. Damaged data raise ValueError."""
        state = State.load(data if isinstance(data, bytes) else memoryview(data).tobytes())
        accumulator = cls.__new__(cls)
        accumulator._set_up(state.request, None, state, False)
        return accumulator

    def __getstate__(self) -> _Pickled:
        with self._lock:
            saved = self._state.save() if self._state else None
            return self._request, self._shape, saved, self._gives_tensors, self._initial

    def __setstate__(self, pickled: _Pickled) -> None:
        request, shape, saved, gives_tensors, *initial = pickled
        state = None if saved is None else State.load(saved)
        self._set_up(request, shape, state, gives_tensors, *initial)

    def __repr__(self) -> str:
        return f"<redjit.Accumulator {self._request}, count {self.count}>"
