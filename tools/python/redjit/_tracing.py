"""Refuses values whose framework is recording or transforming the operations on them.

A kernel reads memory behind the framework's back, so its result would count as a constant.
"""

import functools
import sys
from typing import Any

from redjit._errors import UnsupportedError
from redjit._loaded import is_instance

_TORCH_ADVICE = "use redjit.torch, or call redjit outside it or inside a torch.library custom op"


def _torch_recorder(torch: Any) -> str | None:
    """What is recording operations on this thread. PyTorch has no public way to ask."""
    internals = torch._C
    if internals._is_tracing():
        return "torch.jit.trace"
    keys = internals._TorchDispatchModeKey
    if torch._ops._get_dispatch_mode_pre_dispatch(keys.PROXY) is not None:
        return "make_fx or torch.export"
    if not internals._len_torch_dispatch_stack():
        return None
    if internals._get_dispatch_mode(keys.PROXY) is not None:
        return "make_fx or torch.export"
    if internals._get_dispatch_mode(keys.FAKE) is not None:
        return "FakeTensorMode or torch.export"
    return None


def check_tensor_is_untraced(tensor: Any, name: str) -> None:
    torch = sys.modules["torch"]
    if recorder := _torch_recorder(torch):
        raise UnsupportedError(
            f"{name} is traced by {recorder}, which is not supported: {_TORCH_ADVICE}"
        )
    if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
        raise UnsupportedError(
            f"{name} is under a torch.func transform, such as vmap, grad or functionalize, which "
            f"is not supported: {_TORCH_ADVICE}"
        )
    if tensor.requires_grad and torch.is_grad_enabled():
        raise UnsupportedError(
            f"{name} requires grad, which is not supported: use .detach(), or redjit.torch"
        )
    if torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise UnsupportedError(
            f"{name} has a forward-mode tangent, which is not supported: use .detach()"
        )


@functools.cache
def _jax_refusal_type() -> type[UnsupportedError]:
    """Also JAX's own error, which is what callers catch to fall back on jax.numpy."""
    bases = UnsupportedError, sys.modules["jax"].errors.TracerArrayConversionError
    members = {"__init__": Exception.__init__, "__module__": "redjit"}
    return type(UnsupportedError.__name__, bases, members)


def check_is_no_tracer(value: object) -> None:
    """Refuses the objects that take an array's place while a function is traced."""
    if is_instance(value, "jax.core", "Tracer"):
        raise _jax_refusal_type()(
            "the input is traced by a JAX transform, such as jit, grad or vmap, which is not "
            "supported: call redjit outside it, or through jax.pure_callback"
        )
    if is_instance(value, "torch.fx", "Proxy"):
        raise UnsupportedError(
            f"the input is traced by torch.fx, which is not supported: {_TORCH_ADVICE}"
        )
