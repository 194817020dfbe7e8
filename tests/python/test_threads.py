"""redjit's threads, Python's threads and the GIL."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import redjit

LARGE = np.random.default_rng(3).normal(size=1 << 21)


@pytest.fixture(autouse=True)
def _default_threads():
    yield
    redjit.set_num_threads(None)


def test_bits_do_not_depend_on_the_thread_count():
    results = set()
    for threads in 1, 2, 5:
        redjit.set_num_threads(threads)
        assert redjit.get_num_threads() == threads
        results.add(redjit.var_mean(LARGE))
    assert len(results) == 1


@pytest.mark.parametrize("threads", [0, -1, 2**70])
def test_a_bad_thread_count_changes_nothing(threads):
    redjit.set_num_threads(3)
    with pytest.raises(ValueError, match=f"threads is {threads}"):
        redjit.set_num_threads(threads)
    assert redjit.get_num_threads() == 3


def test_python_threads_share_each_compile():
    arrays = [np.arange(50021 + i, dtype="u4") for i in range(4)]

    def total(x):
        return redjit.compile(x, "sum")(x)[0]

    before = redjit.cache_info().misses
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(total, [x for x in arrays for _ in range(8)]))
    assert sums == [x.sum() for x in arrays for _ in range(8)]
    assert redjit.cache_info().misses - before == len(arrays)


# 32 KiB is the least that Python allows.
@pytest.mark.parametrize("kib", [32, 128])
@pytest.mark.parametrize("chore", ["reduce", "copy", "accumulate"])
def test_a_small_stack_is_enough(chore, kib):
    job = Path(__file__).with_name("small_stack_job.py")
    done = subprocess.run([sys.executable, job, chore, str(kib)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def lets_another_thread_run(call, attempts):
    """With forced switches put off, the other thread runs only if `call` drops the GIL."""
    gate, ran = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: ran.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        for attempt in range(attempts):
            call(attempt)
            if ran:
                return True
        return False
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_compiling_drops_the_gil():
    assert lets_another_thread_run(lambda i: redjit.compile(LARGE[: 977 + i], "std"), 200)


def test_large_work_drops_the_gil():
    redjit.sum(LARGE)
    assert lets_another_thread_run(lambda _: redjit.sum(LARGE), 5000)


def test_small_work_keeps_the_gil():
    # It lets go only to ask for a faster kernel, whenever the number of calls has doubled.
    small = LARGE[:101]
    for _ in range(2**17):
        redjit.sum(small)
    assert not lets_another_thread_run(lambda _: redjit.sum(small), 100_000)
