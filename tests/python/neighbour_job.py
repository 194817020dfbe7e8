"""Shares a process with a library that brings its own libgomp.

The first argument is "torch", or the path of a libgomp to load as PyTorch loads its own. The
others are the steps to take, in order.
"""

import ctypes
import importlib
import os
import signal
import sys

import numpy as np

ROWS = np.arange(1 << 22).reshape(64, -1)


def load_neighbour():
    if sys.argv[1] == "torch":
        return importlib.import_module("torch")
    return ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)


def use_torch():
    torch = load_neighbour()
    torch.set_num_threads(2)
    np.testing.assert_array_equal(torch.from_numpy(ROWS).sum(1).numpy(), ROWS.sum(axis=1))


def use_libgomp():
    libgomp = load_neighbour()
    libgomp.GOMP_parallel(libgomp.omp_get_wtime, None, 2, 0)  # two threads that do no harm


def use_redjit():
    import redjit

    redjit.set_num_threads(2)
    np.testing.assert_array_equal(redjit.sum(ROWS, axis=1), ROWS.sum(axis=1))


def fork():
    """The child takes the remaining steps, and the parent ends as it does."""
    if child := os.fork():
        os._exit(os.waitpid(child, 0)[1] != 0)
    signal.alarm(120)  # a child that hangs must not hang the suite


STEPS = {
    "load": load_neighbour,
    "neighbour": use_torch if sys.argv[1] == "torch" else use_libgomp,
    "import": lambda: importlib.import_module("redjit"),
    "redjit": use_redjit,
    "fork": fork,
}
for step in sys.argv[2:]:
    STEPS[step]()
print("took every step", flush=True)
os._exit(0)  # as multiprocessing does: PyTorch's exit handlers would wait for the parent's threads
