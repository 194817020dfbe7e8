"""A bare np.sort along the slices, from which any quantile could be read."""

import numpy as np

from compare.contenders import Call, Contender
from compare.data import Array
from compare.suite import Workload


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    (axis,) = work.axes
    return [lambda: np.sort(x, axis)]


def start(threads: int) -> Contender:
    return Contender("", spell, to_numpy=None)
