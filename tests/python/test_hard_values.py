"""Results that are easy to get wrong, and pickles from earlier releases, as Python sees them."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from exact import assert_exact

import redjit

STATES = Path(__file__).parents[1] / "runtime/states"
SWINGING = np.tile([1e3, 1e-3], 300)


def test_a_product_that_overflows_before_its_zero():
    assert redjit.prod(np.arange(301.0)) == 0
    assert redjit.prod(np.arange(301.0)[::-1]) == 0
    assert redjit.prod(np.arange(301), dtype=np.float64) == 0


@pytest.mark.parametrize("x", [SWINGING, np.sort(SWINGING), np.tile(SWINGING, 40)], ids=len)
def test_a_product_that_leaves_the_range_and_returns(x):
    assert_exact(redjit.prod(x), "prod", x, None)
    accumulator = redjit.Accumulator("prod")
    for batch in np.split(x, 4):
        accumulator.update(batch)
        accumulator = pickle.loads(pickle.dumps(accumulator))
    assert_exact(accumulator.result()[0], "prod", x, None)


def test_integer_results_are_truncated_exactly():
    halves = np.repeat(np.array([0, 2], np.int32), 1750)
    assert redjit.reduce(halves, ["var", "std"], dialect="tensorflow") == (1, 1)
    odd = 2**53 + 1
    assert redjit.reduce(np.array([odd]), "l2", dialect="onnx")[0].tolist() == [odd]


def test_pickles_of_release_1_0_keep_their_results():
    argmax, prod, unstarted = pickle.loads((STATES / "v1_accumulators.pickle").read_bytes())
    assert argmax.result() == (8,)
    argmax.update(np.full((1, 3), 9, np.float32))
    assert argmax.result() == (9,)
    assert prod.result() == (-3 * 2.0**-1074,)
    unstarted.update(SWINGING)
    assert unstarted.result()[0] == pytest.approx(1, rel=1e-12)


def test_a_large_variance_is_truncated_and_not_rounded_up():
    x = np.array([0, 935005, 0], np.float32)  # the variance ends in 5/9
    assert redjit.reduce(x, "var", dtype=np.int64) == (2 * 935005**2 // 9,)
