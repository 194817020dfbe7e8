"""What the C extension calls for an argument or a result that is no plain NumPy array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from redjit import _lazy, _tensors
from redjit._containers import Contents, contents_of
from redjit._dynamo import never_compiled
from redjit._initial import as_number
from redjit._lazy import chunked_array_of as chunked_array_of
from redjit._loaded import is_instance
from redjit._masked_results import Outline, Survey, mask_like, mask_stats, survey_call
from redjit._masks import flags_of, hides_something, is_numpy_masked, refusal_of_mask
from redjit._tensors import is_tensor, view_as_tensor, view_tensor


@never_compiled
def adopt(value: object) -> Contents:
    """The input as an array, in place where it has memory."""
    if type(value) is Contents:
        return value
    if type(value) is np.ndarray:
        return Contents(value)
    if is_tensor(value):
        return Contents(view_tensor(value, "the input"), True)
    return contents_of(value)


def _adopt_unmasked(value: object, name: str, filler: object) -> NDArray[Any]:
    if is_tensor(value):
        return view_tensor(value, name)
    contents = adopt(value)
    if contents.mask is not None:
        raise refusal_of_mask(name, f"fill its masked places, as .filled({filler}) does")
    return contents.array


@never_compiled
def adopt_where(value: object) -> NDArray[Any]:
    array = _adopt_unmasked(value, "where", False)
    is_empty_list = isinstance(value, list | tuple) and not array.size  # its float64 means nothing
    return array.astype(bool) if is_empty_list else array


@never_compiled
def adopt_weights(value: object) -> NDArray[Any]:
    return _adopt_unmasked(value, "weights", 0)


@never_compiled
def adopt_weight(value: object) -> NDArray[Any]:
    return _adopt_unmasked(value, "weight", 1)


@never_compiled
def adopt_bias(value: object) -> NDArray[Any]:
    return _adopt_unmasked(value, "bias", 0)


@never_compiled
def initial_as_number(initial: Any, dtype: np.dtype[Any]) -> int | float:
    is_lone_tensor = is_tensor(initial) and not adopt(initial).array.ndim
    return as_number(initial.item() if is_lone_tensor else initial, dtype)


@never_compiled
def compute_by_chunks(x: Any, call: tuple[str, dict[str, Any]]) -> Any:
    return _lazy.compute_by_chunks(x, *call)


def survey(outline: tuple[Any, ...], call: tuple[Contents, Any, Any, bool]) -> Survey | None:
    return survey_call(Outline(*outline), *call)


def mask_answer(found: Survey, answer: Any) -> Any:
    return found.apply(answer) if isinstance(answer, tuple) else found.apply([answer])[0]


def mask_normalized(answer: Any, call: tuple[Contents, Any, tuple[int, ...], bool]) -> Any:
    x = call[0]
    if isinstance(answer, tuple):
        return mask_like(answer[0], x), *mask_stats(answer[1:], *call)
    return mask_like(answer, x)


@never_compiled
def view_of_out(out: object) -> NDArray[Any]:
    if is_tensor(out):
        return view_tensor(out, "out")
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}, but must be a NumPy array or a tensor")
    if is_numpy_masked(out) or hides_something(flags_of(out)):
        raise refusal_of_mask("out", "its mask would hide results, so give a plain array or tensor")
    return np.asarray(out)


@never_compiled
def shortcuts() -> _tensors.Shortcuts:
    return _tensors.shortcuts()


@never_compiled
def as_tensor(result: NDArray[Any]) -> Any:
    return _tensors.result_as_tensor(result)


def store(out: Any, result: NDArray[Any]) -> None:
    """Copies and casts, where `out` or the result is one that only PyTorch understands."""
    if is_tensor(out):
        out.copy_(view_as_tensor(result))
    else:
        out[...] = view_as_tensor(result).float().numpy()


@never_compiled
def commit(out: Any, view: NDArray[Any]) -> None:
    """Follows a kernel's write to the view of a tensor."""
    _tensors.commit_view(out, view)


def cast(result: Any, dtype: np.dtype[Any]) -> Any:
    if is_tensor(result):
        return result.to(view_as_tensor(np.empty(0, dtype)).dtype)
    return result.astype(dtype)


def zero_unless(result: Any, is_kept: Any) -> Any:
    if not result.ndim and not is_tensor(result):
        return result if is_kept else type(result)(0)
    result[~is_kept] = 0
    return result


@never_compiled
def numpy_dtype(value: object) -> object:
    """NumPy's type for one of PyTorch's. Any other value stays as it is."""
    return _tensors.numpy_dtype(value, "dtype") if is_instance(value, "torch", "dtype") else value
