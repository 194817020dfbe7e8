"""NumPy's einsum and matmul, which take a mask or weights as a factor. matmul runs in BLAS."""

from functools import partial

import numpy as np

from compare.contenders import Call, Contender
from compare.contenders.numpy import ways_of
from compare.data import Array
from compare.suite import Workload


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if not work.is_weighed:
        return []
    return [partial(formula, x, *operands) for formula in ways_of(work, x).contractions()]


def start(threads: int) -> Contender:
    return Contender(np.__version__, spell)
