"""The roof builds alone, and touches every byte of its buffers and none beside them."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).parents[2] / "tools" / "bench" / "roof.c"


@pytest.fixture(scope="module")
def roof_pass(tmp_path_factory):
    library = tmp_path_factory.mktemp("roof") / "roof.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", SOURCE, "-o", library], check=True)
    function = ctypes.CDLL(str(library)).roof_pass
    function.argtypes = [ctypes.c_void_p, ctypes.c_size_t] * 2 + [ctypes.c_int] * 2
    function.restype = ctypes.c_uint8
    return function


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("streams", [1, 4])
@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 257, 1000, 16384 + 70])
def test_touches_exactly_its_buffers(roof_pass, size, streams, threads):
    start = 77
    source = np.full(size + 2 * start, 0x80, "u1")
    target = np.full_like(source, 0xFF)
    source[start:-start] = 0
    buffers = [source.ctypes.data + start, size, target.ctypes.data + start, size]
    assert roof_pass(*buffers, streams, threads) == 0
    np.testing.assert_array_equal(target, np.where(source, 0xFF, 0))
    for place in range(start, start + size):
        source[place] = 1
        assert roof_pass(*buffers, streams, threads) == 1, place
        source[place] = 0
