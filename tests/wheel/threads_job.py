"""Many threads share the package's caches, a kernel and an accumulator, with no GIL."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import redjit

THREADS, CALLS = 16, 3000
VALUES = np.random.default_rng(0).integers(0, 99, (60, 60)).astype(np.float32)
kernel = redjit.compile(VALUES, ["min", "max"], 0)
accumulator = redjit.Accumulator("sum", 0)
start = threading.Barrier(THREADS)


def work(seed):
    """Half of the calls are the same in all threads. The others keep pushing those out."""
    rng = np.random.default_rng(seed)
    start.wait()
    for call in range(CALLS):
        rows, columns = rng.integers(1, 61 if call % 2 else 3, 2)
        x = VALUES[:rows, :columns]
        assert (redjit.sum(x, 1) == x.sum(1)).all()
        if call % 20 == 0:
            assert (redjit.median(x.tolist(), 0) == np.median(x, 0)).all()
            assert (kernel(VALUES)[1] == VALUES.max(0)).all()
            assert np.allclose(redjit.softmax(x).sum(1), 1)
            accumulator.update(VALUES)
            redjit.set_num_threads(1 + seed % 2)


before = redjit.cache_info()
with ThreadPoolExecutor(THREADS) as pool:
    list(pool.map(work, range(THREADS)))
after = redjit.cache_info()
assert (accumulator.result()[0] == VALUES.sum(0) * THREADS * CALLS / 20).all()
assert after.hits + after.misses - before.hits - before.misses >= THREADS * CALLS
print("the GIL is", "on" if sys._is_gil_enabled() else "off")
