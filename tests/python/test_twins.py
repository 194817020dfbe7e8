"""A call that keeps coming gets a kernel of its own, which changes no bit."""

import numpy as np

import redjit


def test_a_regular_call_compiles_once_more_and_keeps_its_bits() -> None:
    x = np.random.default_rng(5).normal(3, 1, (30_011, 11))
    first = redjit.var(x, axis=1).tobytes()
    misses = redjit.cache_info().misses
    for call in range(1100):
        assert redjit.var(x, axis=1).tobytes() == first
        if call == 100:
            assert redjit.cache_info().misses == misses
    assert redjit.cache_info().misses == misses + 1
