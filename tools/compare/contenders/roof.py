"""jit-bench's memory roof: the input's span read once, and a standing output written once."""

import ctypes
import math
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.lib.array_utils import byte_bounds

from compare.contenders import Call, Contender
from compare.data import Array, aligned_empty
from compare.suite import BENCH, Workload


def build() -> Callable[..., int]:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/roof.so"
        flags = ["-O2", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, BENCH / "roof.c", "-o", library], check=True)
        return ctypes.CDLL(library).roof_pass


def output_bytes(work: Workload, x: Array) -> int:
    if work.op == "tile":
        return x.nbytes * math.prod(work.axes)
    slices = x.size // math.prod(x.shape[axis] for axis in work.axes)
    size = 8 if work.op == "argmax" or x.dtype.kind in "iu" else x.itemsize
    return slices * size * (2 if work.op in ("var_mean", "min_max") else 1)


def spell(roof_pass: Callable[..., int], threads: int, work: Workload, x: Array) -> list[Call]:
    low, high = byte_bounds(x)
    output = aligned_empty((output_bytes(work, x),), np.dtype(np.uint8))
    source = ctypes.c_void_p(low), ctypes.c_size_t(high - low)
    target = output.ctypes.data_as(ctypes.c_void_p), ctypes.c_size_t(output.size)  # keeps it alive
    return [
        partial(roof_pass, *source, *target, streams, team)
        for streams in (1, 4)
        for team in {1, threads}  # small work is quicker on one
    ]


def start(threads: int) -> Contender:
    return Contender("", partial(spell, build(), threads), to_numpy=None)
