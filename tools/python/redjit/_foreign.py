"""Views of other libraries' arrays as NumPy's, and the way back. The C extension calls these.

PyTorch and numpy.ma are never imported here: whoever holds one of their arrays has done that.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redjit._errors import UnsupportedError

# Carries a tensor's bfloat16 through NumPy, which has no such type. It is known by its identity.
BFLOAT16_BITS = np.dtype("V2")

# Host memory: plain, pinned by CUDA, and pinned by ROCm. A GPU may still be writing managed memory.
_DLPACK_HOST_DEVICES = (1, 3, 11)


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_tensor(value: object) -> bool:
    return _is_instance(value, "torch", "Tensor")


def _view_tensor(tensor: Any, name: str) -> NDArray[Any]:
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        raise UnsupportedError(f"{name} requires grad, which is not supported: use .detach()")
    if not tensor.is_cpu:
        raise UnsupportedError(
            f"{name} is on device {tensor.device}, which is not supported: use .cpu()"
        )
    try:
        is_bfloat16 = tensor.dtype is torch.bfloat16
        plain = tensor.resolve_neg() if tensor.is_neg() else tensor
        array: NDArray[Any] = (plain.view(torch.int16) if is_bfloat16 else plain).numpy()
    except (TypeError, RuntimeError) as error:
        raise UnsupportedError(f"{name} is a tensor that is not supported: {error}") from error
    return array.view(BFLOAT16_BITS) if is_bfloat16 else array


def _view_dlpack(value: Any) -> NDArray[Any]:
    try:
        device = value.__dlpack_device__()
        if device[0] in _DLPACK_HOST_DEVICES:
            return np.from_dlpack(value)
    except (BufferError, RuntimeError, TypeError) as error:
        # JAX hands over bfloat16, which NumPy's DLPack lacks, and sharded arrays this way.
        if hasattr(value, "__array__"):
            return np.asarray(value)
        raise UnsupportedError(f"the input's DLPack export is not supported: {error}") from error
    raise UnsupportedError(
        f"the input is on DLPack device {device}, which is not supported: move it to the CPU"
    )


def _view(value: object, name: str) -> NDArray[Any]:
    if _is_instance(value, "numpy.ma", "MaskedArray"):
        raise UnsupportedError(
            f"{name} is a masked array, which is not supported: use .filled(nan) and a nan function"
        )
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    if hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__"):
        return _view_dlpack(value)
    return np.asarray(memoryview(value) if isinstance(value, bytes) else value)


def adopt(value: object) -> tuple[NDArray[Any], bool]:
    """The input as an array, in place where it has memory, and whether it was a tensor."""
    if _is_tensor(value):
        return _view_tensor(value, "the input"), True
    return _view(value, "the input"), False


def view_of_out(out: object) -> NDArray[Any]:
    if _is_tensor(out):
        return _view_tensor(out, "out")
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}, but must be a NumPy array or a tensor")
    return _view(out, "out")


def as_tensor(array: NDArray[Any]) -> Any:
    torch = sys.modules["torch"]
    if array.dtype.kind == "V":  # bfloat16, as bare bits or as ml_dtypes' type
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def store(out: Any, result: NDArray[Any]) -> None:
    """Copies and casts, where `out` or the result is one that only PyTorch understands."""
    if _is_tensor(out):
        out.copy_(as_tensor(result))
    else:
        out[...] = as_tensor(result).float().numpy()


def cast(result: Any, dtype: np.dtype[Any]) -> Any:
    if _is_tensor(result):
        return result.to(as_tensor(np.empty(0, dtype)).dtype)
    return result.astype(dtype)


def numpy_dtype(torch_dtype: object) -> np.dtype[Any]:
    return _view_tensor(sys.modules["torch"].empty(0, dtype=torch_dtype), "dtype").dtype
