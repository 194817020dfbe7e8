"""PyTorch, eager."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from compare.contenders import Call, Contender
from compare.data import Array, numpy_type
from compare.normalising import (
    EPS,
    Form,
    composed,
    is_batch_norm,
    is_group_norm,
    slices_last,
    through_f32,
)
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


def in_layer_order(work: Workload) -> Form:
    """Other axes than the last are moved there and back, which leaves the result a view."""
    function, eps = getattr(functional, work.op), EPS[work.op]
    order = slices_last(work)
    back = np.argsort(order).tolist()
    shape = [work.shape[axis] for axis in work.axes]
    if order == sorted(order):
        return lambda x, *operands: function(x, shape, *operands, eps=eps)
    return lambda x, *operands: function(
        x.permute(order), shape, *(a.view(shape) for a in operands), eps=eps
    ).permute(back)


def fused(work: Workload) -> Form:
    shape, axis, eps = work.shape, work.axis, EPS.get(work.op)
    if is_group_norm(work):
        return lambda x, w, b: functional.group_norm(
            x.flatten(1, 2), shape[1], w.flatten(), b.flatten(), eps
        ).view(shape)
    if is_batch_norm(work):
        return lambda x, w, b: functional.batch_norm(x, None, None, w, b, training=True, eps=eps)
    if work.op == "normalize":
        return lambda x: functional.normalize(x, dim=axis, eps=eps)
    if work.op in EPS:
        return in_layer_order(work)
    function = getattr(torch, work.op)
    return lambda x: function(x, axis)


def normalisations(work: Workload) -> list[Form]:
    dtype = torch.bfloat16 if work.dtype == "bf16" else torch.float16
    by_hand = through_f32(work, composed(work, torch), lambda a: a.float(), lambda a: a.to(dtype))
    return [fused(work), by_hand]


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if work.normalises:
        return [partial(form, *map(to_tensor, [x, *operands])) for form in normalisations(work)]
    if operands:
        ways = ways_of(work)
        formulas = ways.elementwise() + ways.contractions()
        return [partial(formula, *map(to_tensor, [x, *operands])) for formula in formulas]
    return [partial(function, to_tensor(x)) for function in functions(work)]


def start(threads: int) -> Contender:
    torch.set_num_threads(threads)
    return Contender(torch.__version__, spell, to_numpy)
