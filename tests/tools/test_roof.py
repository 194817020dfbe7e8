"""The roof builds alone, and touches every byte of its buffers and none beside them."""

import ctypes
import itertools
import subprocess
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).parents[2] / "tools" / "bench" / "roof.c"


@pytest.fixture(scope="module")
def roof(tmp_path_factory):
    path = tmp_path_factory.mktemp("roof") / "roof.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", SOURCE, "-o", path], check=True)
    library = ctypes.CDLL(str(path))
    for function in library.roof_pass, library.roof_copy:
        function.argtypes = [ctypes.c_void_p, ctypes.c_size_t] * 2 + [ctypes.c_int] * 2
    library.roof_pass.restype = ctypes.c_uint8
    library.roof_copy.restype = None
    return library


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("streams", [1, 4])
@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 257, 1000, 16384 + 70])
def test_touches_exactly_its_buffers(roof, size, streams, threads):
    start = 77
    source = np.full(size + 2 * start, 0x80, "u1")
    target = np.full_like(source, 0xFF)
    source[start:-start] = 0
    buffers = [source.ctypes.data + start, size, target.ctypes.data + start, size]
    assert roof.roof_pass(*buffers, streams, threads) == 0
    np.testing.assert_array_equal(target, np.where(source, 0xFF, 0))
    for place in range(start, start + size):
        source[place] = 1
        assert roof.roof_pass(*buffers, streams, threads) == 1, place
        source[place] = 0


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("streams", [0, 1, 4])
def test_copies_exactly_its_buffers(roof, streams, threads):
    sizes = [0, 1, 63, 64, 65, 257, 1000, 16384 + 70]
    source = np.random.default_rng(1).integers(1, 255, max(sizes) + 5, "u1")
    kept = source.copy()
    for read, written in itertools.product(sizes, sizes):
        target = np.full(written + 2 * 77, 0xFF, "u1")
        start = source.ctypes.data + 5
        roof.roof_copy(start, read, target.ctypes.data + 77, written, streams, threads)
        expected = np.pad(kept[5:][: min(read, written)], (0, max(written - read, 0)))
        np.testing.assert_array_equal(target, np.pad(expected, 77, constant_values=0xFF))
        roof.roof_copy(start, read, start, read, streams, threads)
        np.testing.assert_array_equal(source, kept)
