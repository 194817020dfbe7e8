"""NumPy, whose reductions run on one thread."""

from typing import Any

import numpy as np

from compare.contenders import Call, Contender
from compare.data import Array
from compare.suite import Workload


def var_mean(x: Array, axis: Any) -> tuple[Array, Array]:
    wide = np.float32 if x.itemsize == 2 else None  # or it would add in 16 bits
    mean = x.mean(axis, wide, keepdims=True)
    var = x.var(axis, wide, mean=mean)
    return var.astype(x.dtype, copy=False), mean.squeeze(axis).astype(x.dtype, copy=False)


def logsumexp(x: Array, axis: Any) -> Any:
    most = x.max(axis, keepdims=True)
    return np.log(np.exp(x - most).sum(axis)) + most.squeeze(axis)


def spell(work: Workload, x: Array) -> list[Call]:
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
