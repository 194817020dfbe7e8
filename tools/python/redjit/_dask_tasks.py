"""The tasks of a reduction over a Dask array.

States travel as bytes: Dask knows their size, and a task that runs twice cannot change its input.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from redjit._core import State, request_text
from redjit._foreign import adopt
from redjit._masked_results import Outline, Survey, census_arguments
from redjit._masks import Masker

# Dask has a task on each core already.
THREADS_PER_TASK = 1

# Where the chunks start, for each reduced axis.
Starts = dict[int, tuple[int, ...]]
Results = tuple[Any, ...]


class Piece(NamedTuple):
    """What is known of some chunks. Only masked arrays have the last two."""

    state: bytes
    census: bytes | None
    masker: Masker | None


def piece_of_chunk(
    chunk: Any,
    where: Any,
    weights: Any,
    *,
    request: str,
    outline: Outline,
    declared_masker: Masker | None,
    shape: tuple[int | None, ...] | None,
    starts: Starts,
    block_id: Sequence[int] = (),
) -> Piece:
    contents = adopt(chunk)
    state = State.create(request, contents, shape, weights, None)
    offset = [along[block_id[axis]] for axis, along in starts.items()]
    state.update(contents, offset or None, where, weights, THREADS_PER_TASK)
    masker = declared_masker or contents.masker
    if masker is None:
        return Piece(state.save(), None, None)

    arguments = census_arguments(outline, is_weighted=weights is not None)
    weights = weights if "weight_sum" in arguments["stats"] else None
    census = State.create(request_text(**arguments), contents, None, weights, None)
    census.update(contents, None, where, weights, THREADS_PER_TASK)
    return Piece(state.save(), census.save(), masker)


def _in_order(pieces: Piece | list[Any]) -> Iterator[Piece]:
    if isinstance(pieces, list):
        for inner in pieces:
            yield from _in_order(inner)
    else:
        yield pieces


def _merged(states: Iterable[bytes]) -> State:
    loaded = map(State.load, states)
    total = next(loaded)
    for state in loaded:
        total.merge(state)
    return total


def _joined(nested: Piece | list[Any]) -> tuple[State, State | None, Masker | None]:
    pieces = list(_in_order(nested))
    censuses = [piece.census for piece in pieces if piece.census]
    masker = next((piece.masker for piece in pieces if piece.masker), None)
    return _merged(piece.state for piece in pieces), _merged(censuses) if masker else None, masker


# Dask passes these three the axes and keepdims, which a state already knows. To learn the type of
# what they return, it may also call them with an empty array.
def pass_on(piece: Piece, **_: object) -> Piece:
    return piece


def combine(pieces: Any, **_: object) -> Any:
    if isinstance(pieces, np.ndarray):
        return np.empty(0, object)
    state, census, masker = _joined(pieces)
    return Piece(state.save(), census.save() if census else None, masker)


def aggregate(
    outline: Outline,
    check: Callable[[Results], None] | None,
    finish: Callable[[Results], Results] | None,
    pieces: Any,
    **_: object,
) -> Any:
    """`check` refuses what only a mask could express. `outline` is that of the finished results."""
    if isinstance(pieces, np.ndarray):
        return pieces
    state, census, masker = _joined(pieces)
    results = state.read(False)
    if check and not masker:
        check(results)
    if finish:
        results = finish(results)
    if not census or not masker:
        return results
    # An array whose meta is plain may still have some masked chunks. The others hide nothing.
    uncounted = state.count - census.count
    return Survey(outline, [part + uncounted for part in census.read(False)], masker).apply(results)


def pick(index: int, results: Results) -> Any:
    return results[index]
