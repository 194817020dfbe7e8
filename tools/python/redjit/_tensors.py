"""Views of PyTorch's tensors as NumPy's arrays, and the way back."""

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redjit._core import BFLOAT16_BITS, view_memory
from redjit._errors import UnsupportedError
from redjit._loaded import is_instance
from redjit._masks import refusal_of_mask
from redjit._tracing import check_tensor_is_untraced

# A tensor on NumPy's memory cannot be resized. Up to this size, a copy costs a few microseconds.
_LARGEST_COPIED_RESULT = 64 * 1024


def is_tensor(value: object) -> bool:
    return is_instance(value, "torch", "Tensor")


@functools.cache
def _numpy_dtypes() -> dict[object, np.dtype[Any]]:
    torch = sys.modules["torch"]
    shared = {getattr(torch, dtype.name, None): dtype for dtype in map(np.dtype, "?bhilBHILefd")}
    return {**shared, torch.bfloat16: BFLOAT16_BITS}


class Shortcuts(NamedTuple):
    """What the C extension needs to view a plain tensor. It reads the fields by their positions."""

    types: tuple[type, ...]
    dtypes: dict[object, np.dtype[Any]]
    watchers: tuple[Callable[[], int], ...]  # each is 0 while nothing can be recording
    forward_ad: ModuleType
    is_grad_enabled: Callable[[], bool]
    increment_version: Callable[[Any], None]


def shortcuts() -> Shortcuts:
    torch = sys.modules["torch"]
    internals = torch._C
    return Shortcuts(
        (torch.Tensor, torch.nn.Parameter),
        _numpy_dtypes(),
        (
            internals._is_tracing,
            internals._len_torch_dispatch_stack,
            internals._len_torch_function_stack,
        ),
        torch.autograd.forward_ad,
        torch.is_grad_enabled,
        torch.autograd.graph.increment_version,
    )


def numpy_dtype(torch_dtype: object, name: str) -> np.dtype[Any]:
    dtype = _numpy_dtypes().get(torch_dtype)
    if dtype is None:
        raise UnsupportedError(
            f"{name} is {torch_dtype}, which is not supported: redjit takes bool, integers, and "
            "floats of 16 to 64 bits"
        )
    return dtype


def _decides_its_values(tensor: Any) -> bool:
    """Whether it is of a subclass whose values need not be those in its memory."""
    return type(tensor).__torch_dispatch__ is not sys.modules["torch"].Tensor.__torch_dispatch__


def _view_of(tensor: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    torch = sys.modules["torch"]
    if tensor.layout is not torch.strided:
        raise TypeError(f"its layout is {tensor.layout}: use .to_dense()")
    if tensor.is_nested:
        raise TypeError("it is nested: use .unbind()")
    if _decides_its_values(tensor):
        return np.asarray(tensor.numpy())
    if tensor.is_neg():
        tensor = tensor.resolve_neg()
    address = tensor.data_ptr()
    if not address:
        if tensor.numel():
            raise TypeError("it has no memory")
        return np.empty(tensor.shape, dtype)
    # Tensor.numpy() would forbid resizing the tensor, for good.
    return view_memory(tensor, address, dtype, tensor.shape, tensor.stride())


def view_tensor(tensor: Any, name: str) -> NDArray[Any]:
    """The view lasts only until the tensor is resized, so it must not outlive the call."""
    if is_instance(tensor, "torch.masked", "MaskedTensor"):
        raise refusal_of_mask(
            name, "give its .get_mask() as where=, and .to_tensor(nan) as the data"
        )
    check_tensor_is_untraced(tensor, name)
    if not tensor.is_cpu:
        raise UnsupportedError(
            f"{name} is on device {tensor.device}, which is not supported: use .cpu()"
        )
    dtype = numpy_dtype(tensor.dtype, f"{name}'s dtype")
    try:
        return _view_of(tensor, dtype)
    except (TypeError, RuntimeError) as error:
        raise UnsupportedError(f"{name} is a tensor that is not supported: {error}") from error


def view_as_tensor(array: NDArray[Any]) -> Any:
    torch = sys.modules["torch"]
    if array.dtype.kind == "V":  # bfloat16, as bare bits or as ml_dtypes' type
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def commit_view(tensor: Any, view: NDArray[Any]) -> None:
    """Makes a write to what view_tensor gave count as a write to the tensor."""
    if tensor.is_neg() or _decides_its_values(tensor):  # the view may be of a copy
        tensor.copy_(view_as_tensor(view))
    elif not tensor.is_inference():
        # Autograd may have saved the old values, and must refuse to use the new ones for them.
        sys.modules["torch"].autograd.graph.increment_version(tensor)


def result_as_tensor(array: NDArray[Any]) -> Any:
    tensor = view_as_tensor(array)
    return tensor.clone() if array.nbytes <= _LARGEST_COPIED_RESULT else tensor
