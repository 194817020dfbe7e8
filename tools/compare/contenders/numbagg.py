"""numbagg. It has only the nan forms, which give the same on data with no NaN."""

from dataclasses import replace

import numbagg

from compare.contenders import Call, Contender
from compare.contenders.numpy import selection
from compare.data import Array
from compare.suite import Workload


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    skipping = replace(work, op=f"nan{work.op.removeprefix('nan')}")
    return [selection(numbagg, skipping, x)] if work.selects else []


def start(threads: int) -> Contender:
    return Contender(numbagg.__version__, spell)
