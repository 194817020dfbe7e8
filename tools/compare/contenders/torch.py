"""PyTorch, eager."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from compare.contenders import Call, Contender
from compare.data import Array, numpy_type
from compare.suite import Workload
from compare.weighing import Ways


def to_tensor(x: Array) -> torch.Tensor:
    if x.dtype.name == "bfloat16":
        return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(x)


def to_numpy(tensor: torch.Tensor) -> Array:
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.view(torch.int16)).view(numpy_type("bf16"))
    return np.asarray(tensor)


def functions(work: Workload) -> list[Callable[[torch.Tensor], Any]]:
    axes = work.axes
    dim: Any = work.axis
    match work.op:
        case "tile":
            return [lambda x: x.repeat(axes)]
        case "var_mean":
            return [lambda x: torch.var_mean(x, dim, correction=0)]
        case "mean" if work.dtype[0] in "iu":
            return [lambda x: x.mean(dim, dtype=torch.float32)]
        case "max":
            return [lambda x: x.amax(axes)]
        case "min_max":
            return [lambda x: torch.aminmax(x, dim=dim), lambda x: (x.amin(axes), x.amax(axes))]
        case "l2":
            return [lambda x: torch.linalg.vector_norm(x, dim=dim)]
        case "nanvar":
            return []
    function = getattr(torch, work.op)
    return [lambda x: function(x, dim)]


def ways_of(work: Workload) -> Ways:
    dtype = torch.float64 if work.dtype == "f64" else torch.float32
    return Ways(work, torch, lambda a: a.to(dtype))


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if operands:
        ways = ways_of(work)
        formulas = ways.elementwise() + ways.contractions()
        return [partial(formula, *map(to_tensor, [x, *operands])) for formula in formulas]
    return [partial(function, to_tensor(x)) for function in functions(work)]


def start(threads: int) -> Contender:
    torch.set_num_threads(threads)
    return Contender(torch.__version__, spell, to_numpy)
