"""redjit through its NumPy-like functions, so each call looks its kernel up."""

from functools import partial
from typing import Any

import redjit
from compare.contenders import Call, Contender
from compare.contenders.numpy import selection
from compare.data import Array
from compare.suite import Workload

WEIGHTED = {"sum": "vecdot", "mean": "average", "nanmean": "nanaverage"}


def with_operand(work: Workload, x: Array, operand: Array) -> Call:
    axis: Any = work.axis
    if work.where:
        masked = getattr(redjit, work.op)
        return lambda: masked(x, axis, where=operand)
    weighted = getattr(redjit, WEIGHTED[work.op])
    if work.op == "sum":
        return lambda: weighted(x, operand, axis=axis)
    return lambda: weighted(x, axis, weights=operand)


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if work.selects:
        return [selection(redjit, work, x)]
    if work.normalises:
        return [partial(getattr(redjit, work.op), x, work.axis, *operands)]
    if operands:
        return [with_operand(work, x, *operands)]
    if work.op == "tile":
        return [lambda: redjit.tile(x, work.axes)]
    function = getattr(redjit, "vector_norm" if work.op == "l2" else work.op)
    axis = work.axis
    return [lambda: function(x, axis=axis)]


def start(threads: int) -> Contender:
    redjit.set_num_threads(threads)
    return Contender(redjit.__version__, spell)
