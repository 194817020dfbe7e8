"""Any array-like as a NumPy array and its mask, or a refusal where something would be lost."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redjit._errors import UnsupportedError
from redjit._gaps import check_gaps, check_gaps_of_items
from redjit._loaded import is_instance
from redjit._masks import (
    Masker,
    as_bools,
    flags_of,
    hides_something,
    is_nddata,
    masker_of,
    refusal_of_mask,
)
from redjit._tensors import is_tensor, view_tensor
from redjit._tracing import check_is_no_tracer

# Host memory: plain, pinned by CUDA, and pinned by ROCm. A GPU may still be writing managed memory.
_DLPACK_HOST_DEVICES = (1, 3, 11)
_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")
# Values of exactly these types have nothing that np.asarray could lose.
_PLAIN_TYPES = frozenset(
    {bool, int, float, complex, str, bytes, np.ndarray, *np.sctypeDict.values()}
)


class Contents(NamedTuple):
    """What a container holds. The C extension reads the fields by their positions."""

    array: NDArray[Any]
    is_tensor: bool = False  # so results are tensors
    mask: NDArray[np.bool_] | None = None  # true at the elements to leave out; None if none is
    masker: Masker | None = None  # so results are masked arrays, even if `mask` is None


def _from_dlpack(value: Any) -> NDArray[Any]:
    try:
        device = value.__dlpack_device__()
        if device[0] in _DLPACK_HOST_DEVICES:
            return np.from_dlpack(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        # JAX hands over bfloat16, which NumPy's DLPack lacks, and sharded arrays this way.
        if hasattr(value, "__array__"):
            array: NDArray[Any] = np.asanyarray(value)
            return array
        raise UnsupportedError(f"the input's DLPack export is not supported: {error}") from error
    raise UnsupportedError(
        f"the input is on DLPack device {device}, which is not supported: move it to the CPU"
    )


def _is_sequence(value: Any) -> bool:
    """Whether np.asarray would read it item by item."""
    kind = type(value)
    if not (hasattr(kind, "__len__") and hasattr(kind, "__getitem__")):
        return False
    if isinstance(value, str | Mapping) or any(hasattr(value, name) for name in _ARRAY_PROTOCOLS):
        return False
    try:
        memoryview(value).release()
    except TypeError:
        return True
    return False


def _are_plain(items: Iterable[Any]) -> bool:
    """Takes two levels at once, since a Python call for each short row would be slow."""
    kinds = set(map(type, items))
    if kinds <= {list, tuple}:
        kinds = set(map(type, chain.from_iterable(items)))
    return kinds <= _PLAIN_TYPES


def _from_sequence(items: Iterable[Any]) -> NDArray[Any]:
    if _are_plain(items):
        return np.asarray(items)
    contents = [_convert(item) for item in items]
    if any(item.mask is not None for item in contents):
        raise refusal_of_mask("a sequence", "join its items into one array, as np.ma.stack does")
    parts = [item.array for item in contents]
    array = np.asarray(parts)
    check_gaps_of_items(items, parts, array)
    return array


def _with_mask_of(carrier: object, contents: Contents) -> Contents:
    masker = masker_of(carrier)
    if masker is None:
        return contents
    flags, mask = flags_of(carrier), contents.mask
    if flags is not None and hides_something(flags):
        own = as_bools(flags)
        # A container often shows the mask of the array that it holds.
        if mask is None or mask.__array_interface__ == own.__array_interface__:
            mask = own
        else:
            mask = mask | own
    return contents._replace(mask=mask, masker=contents.masker or masker)


def _checked(value: object, array: NDArray[Any]) -> Contents:
    """`array` is what `value` was converted to. Either may have a mask."""
    check_gaps(value, array)
    contents = _with_mask_of(array, Contents(np.asarray(array)))
    return contents if array is value else _with_mask_of(value, contents)


def is_xarray(value: object) -> bool:
    return is_instance(value, "xarray", "DataArray", "Variable", "NamedArray")


def _convert(value: Any) -> Contents:
    """What np.asarray gives, with a look at each container on the way."""
    kind = type(value)
    if kind in _PLAIN_TYPES:
        return Contents(np.asarray(value))
    if kind is list or kind is tuple:
        return Contents(_from_sequence(value))
    if isinstance(value, np.ndarray):
        return _checked(value, value)
    if is_tensor(value):
        return Contents(view_tensor(value, "the input"))
    if is_nddata(value):
        return _with_mask_of(value, _convert(value.data))
    # The __array__ of xarray and of Dask strips the mask from what they hold.
    if is_xarray(value):
        return _convert(value.data)
    if is_instance(value, "dask.base", "DaskMethodsMixin") and hasattr(kind, "__array__"):
        return _convert(value.compute())
    check_is_no_tracer(value)
    return _checked(value, _from_sequence(value) if _is_sequence(value) else np.asanyarray(value))


def contents_of(value: object) -> Contents:
    """In place, where the value has memory."""
    exports = hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__")
    if exports and not isinstance(value, np.ndarray | np.generic):
        check_is_no_tracer(value)
        return _checked(value, _from_dlpack(value))
    return _convert(memoryview(value) if isinstance(value, bytes) else value)
