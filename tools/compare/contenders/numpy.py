"""NumPy, whose reductions run on one thread."""

from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np

from compare.contenders import Call, Contender
from compare.data import Array
from compare.normalising import composed, through_f32
from compare.suite import Workload
from compare.weighing import Ways


def var_mean(x: Array, axis: Any) -> tuple[Array, Array]:
    wide = np.float32 if x.itemsize == 2 else None  # or it would add in 16 bits
    mean = x.mean(axis, wide, keepdims=True)
    var = x.var(axis, wide, mean=mean)
    return var.astype(x.dtype, copy=False), mean.squeeze(axis).astype(x.dtype, copy=False)


def logsumexp(x: Array, axis: Any) -> Any:
    most = x.max(axis, keepdims=True)
    return np.log(np.exp(x - most).sum(axis)) + most.squeeze(axis)


def ways_of(work: Workload, x: Array) -> Ways:
    dtype = np.result_type(x, np.float32)
    return Ways(work, np, lambda a: a.astype(dtype, copy=False))


def with_operand(work: Workload, x: Array, operand: Array) -> Call:
    """NumPy's own function for the workload, or the nearest to one."""
    axis: Any = work.axis
    if work.where:
        method = getattr(x, work.op)
        return lambda: method(axis, where=operand)
    if work.op == "sum":
        vecdot: Any = np.vecdot  # its stub lacks `axis`
        return lambda: vecdot(x, operand, axis=axis)
    if work.op == "nanmean":
        return lambda: np.nansum(x * operand, axis) / (~np.isnan(x) * operand).sum(axis)
    is_one_slice = operand.shape == tuple(x.shape[a] for a in work.axes)
    weights = operand if is_one_slice else np.broadcast_to(operand, x.shape)
    return lambda: np.average(x, axis, weights)


def selection(library: Any, work: Workload, x: Array) -> Call:
    """By a function that has NumPy's name and arguments."""
    return partial(getattr(library, work.op), x, *([work.q] if work.q else []), axis=work.axis)


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if work.selects:
        return [selection(np, work, x)]
    if work.normalises:
        widen, narrow = (methodcaller("astype", dtype) for dtype in (np.float32, x.dtype))
        return [partial(through_f32(work, composed(work, np), widen, narrow), x, *operands)]
    if operands:
        by_hand = [partial(formula, x, *operands) for formula in ways_of(work, x).elementwise()]
        return [with_operand(work, x, *operands), *by_hand]
    axis: Any = work.axis
    match work.op:
        case "tile":
            return [lambda: np.tile(x, work.axes)]
        case "var_mean":
            return [lambda: var_mean(x, axis)]
        case "min_max":
            return [lambda: (x.min(axis), x.max(axis))]
        case "logsumexp":
            return [lambda: logsumexp(x, axis)]
        case "l2":
            every = list(range(x.ndim))
            kept = [a for a in every if a not in work.axes]
            return [
                lambda: np.linalg.vector_norm(x, axis=axis),
                lambda: np.sqrt(np.einsum(x, every, x, every, kept)),
            ]
        case "nanmean" | "nanvar":
            function = getattr(np, work.op)
            return [lambda: function(x, axis)]
    method = getattr(x, work.op)
    return [lambda: method(axis)]


def start(threads: int) -> Contender:
    return Contender(np.__version__, spell)
