"""What the C extension calls for an input, an `out` or a result that is no plain NumPy array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from redjit import _tensors
from redjit._containers import to_array
from redjit._dynamo import never_compiled
from redjit._loaded import is_instance
from redjit._masks import has_masked_elements, refusal_of_mask
from redjit._tensors import is_tensor, view_as_tensor, view_tensor


def _is_numpy_masked(value: object) -> bool:
    """Refused even with nothing masked, since NumPy's result for it is a masked array."""
    return is_instance(value, "numpy.ma", "MaskedArray")


@never_compiled
def adopt(value: object) -> tuple[NDArray[Any], bool]:
    """The input as an array, in place where it has memory, and whether it was a tensor."""
    if type(value) is np.ndarray:
        return value, False
    if is_tensor(value):
        return view_tensor(value, "the input"), True
    if _is_numpy_masked(value):
        raise refusal_of_mask("the input")
    return to_array(value), False


@never_compiled
def view_of_out(out: object) -> NDArray[Any]:
    if is_tensor(out):
        return view_tensor(out, "out")
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}, but must be a NumPy array or a tensor")
    if _is_numpy_masked(out) or has_masked_elements(out):
        raise refusal_of_mask("out")
    return np.asarray(out)


@never_compiled
def as_tensor(result: NDArray[Any]) -> Any:
    return _tensors.result_as_tensor(result)


def store(out: Any, result: NDArray[Any]) -> None:
    """Copies and casts, where `out` or the result is one that only PyTorch understands."""
    if is_tensor(out):
        out.copy_(view_as_tensor(result))
    else:
        out[...] = view_as_tensor(result).float().numpy()


def cast(result: Any, dtype: np.dtype[Any]) -> Any:
    if is_tensor(result):
        return result.to(view_as_tensor(np.empty(0, dtype)).dtype)
    return result.astype(dtype)


@never_compiled
def numpy_dtype(torch_dtype: object) -> np.dtype[Any]:
    return _tensors.numpy_dtype(torch_dtype, "dtype")
