"""redjit through its NumPy-like functions, so each call looks its kernel up."""

import redjit
from compare.contenders import Call, Contender
from compare.data import Array
from compare.suite import Workload


def spell(work: Workload, x: Array) -> list[Call]:
    if work.op == "tile":
        return [lambda: redjit.tile(x, work.axes)]
    function = getattr(redjit, "vector_norm" if work.op == "l2" else work.op)
    axis = work.axis
    return [lambda: function(x, axis=axis)]


def start(threads: int) -> Contender:
    redjit.set_num_threads(threads)
    return Contender(redjit.__version__, spell)
