"""jit-bench's memory roof: each input's span read once, and a standing output written once.

For a normalisation it is a copy of the data.
"""

import ctypes
import math
import subprocess
import tempfile
from functools import partial

import numpy as np
from numpy.lib.array_utils import byte_bounds

from compare.contenders import Call, Contender
from compare.data import Array, aligned_empty
from compare.suite import BENCH, Workload


def build() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/roof.so"
        flags = ["-O2", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, BENCH / "roof.c", "-o", library], check=True)
        return ctypes.CDLL(library)


def output_bytes(work: Workload, x: Array) -> int:
    if work.normalises:
        return x.nbytes
    if work.op == "tile":
        return x.nbytes * math.prod(work.axes)
    slices = x.size // math.prod(x.shape[axis] for axis in work.axes)
    if work.q:
        return slices * 8 * len(work.q)
    if work.weights:
        return slices * np.result_type(x, np.float32).itemsize
    size = 8 if work.op == "argmax" or x.dtype.kind in "iu" else x.itemsize
    return slices * size * (2 if work.op in ("var_mean", "min_max") else 1)


def span_of(array: Array) -> tuple[ctypes.c_void_p, ctypes.c_size_t]:
    low, high = byte_bounds(array)
    return ctypes.c_void_p(low), ctypes.c_size_t(high - low)


def in_turn(passes: list[Call]) -> Call:
    return passes[0] if len(passes) == 1 else lambda: [one() for one in passes]


def spell(
    roof: ctypes.CDLL, threads: int, work: Workload, x: Array, operands: list[Array]
) -> list[Call]:
    output = aligned_empty((output_bytes(work, x),), np.dtype(np.uint8))
    target = output.ctypes.data_as(ctypes.c_void_p)  # keeps it alive
    moves = [(*span_of(operand), target, ctypes.c_size_t(0)) for operand in operands]
    moves.append((*span_of(x), target, ctypes.c_size_t(output.size)))
    teams = {1, threads}  # small work is quicker on one
    if work.normalises:
        return [
            partial(roof.roof_copy, *moves[-1], streams, team)
            for streams in (0, 1, 4)
            for team in teams
        ]
    return [
        in_turn([partial(roof.roof_pass, *move, streams, team) for move in moves])
        for streams in (1, 4)
        for team in teams
    ]


def start(threads: int) -> Contender:
    return Contender("", partial(spell, build(), threads), to_numpy=None)
