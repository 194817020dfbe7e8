"""bottleneck, which has medians and no quantiles."""

import bottleneck

from compare.contenders import Call, Contender
from compare.contenders.numpy import selection
from compare.data import Array
from compare.suite import Workload


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    return [selection(bottleneck, work, x)] if work.selects and not work.q else []


def start(threads: int) -> Contender:
    return Contender(bottleneck.__version__, spell)
