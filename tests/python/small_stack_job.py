"""Does a chore on a thread with a small stack. The arguments are the chore and the stack's KiB."""

import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import redjit

X = np.arange(1 << 20, dtype="i4").reshape(1024, 1024)


def reduce(small):
    np.testing.assert_allclose(small(redjit.var_mean, X, 0), (X.var(0), X.mean(0)))


def copy(small):
    """A transposing copy has 32 KiB of buffers on the stack. Here it is compiled already."""
    expected = np.tile(X.T, (2, 1))
    np.testing.assert_array_equal(redjit.tile(X.T, (2, 1)), expected)
    np.testing.assert_array_equal(small(redjit.tile, X.T, (2, 1)), expected)


def accumulate(small):
    sums, means = (small(redjit.Accumulator, stat, 0) for stat in ["sum", "mean"])
    small(sums.update, X)
    small(means.update, X)
    small(sums.merge, small(pickle.loads, small(pickle.dumps, sums)))
    np.testing.assert_array_equal(small(sums.result), [2 * X.sum(0)])
    with np.testing.assert_raises_regex(ValueError, "the other accumulator computes"):
        small(sums.merge, means)


threading.stack_size(int(sys.argv[2]) << 10)
with ThreadPoolExecutor(1) as thread:
    globals()[sys.argv[1]](lambda *call: thread.submit(*call).result())
