"""redjit through `compile`: an exact kernel for each workload, with no policy in front of it."""

from functools import cache
from typing import Any

import redjit
from compare.contenders import Call, Contender
from compare.data import Array
from compare.suite import Workload

STATISTICS = {"var_mean": ["var", "mean"], "min_max": ["min", "max"]}


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    given: dict[str, Any] = {"where" if work.where else "weights": array for array in operands}

    @cache
    def kernel() -> redjit.Kernel:
        if work.op == "tile":
            return redjit.compile(x, "tile", reps=work.axes)
        name = work.op.removeprefix("nan")
        stats = STATISTICS.get(name, name)
        return redjit.compile(x, stats, axis=work.axis, skip_nan=name != work.op, **given)

    return [(lambda: kernel()(x, **given)) if given else lambda: kernel()(x)]


def start(threads: int) -> Contender:
    redjit.set_num_threads(threads)
    return Contender("", spell)
