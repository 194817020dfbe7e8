"""Keeps torch.compile out of redjit's own Python code.

It compiles every function that runs during a graph break, once for each rank and type. For code
that only inspects an array, that takes seconds and prints warnings.
"""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def never_compiled(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Like torch.compiler.disable, which would import PyTorch's compiler."""
    disabled: Callable[_Parameters, _Result] | None = None

    @functools.wraps(function)
    def call(*values: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        nonlocal disabled
        if "torch._dynamo" not in sys.modules:
            return function(*values, **keywords)
        if disabled is None:
            disabled = sys.modules["torch"].compiler.disable(function)
        return disabled(*values, **keywords)

    return call
