"""However an array is split, ordered, merged and saved, the results are those of the whole."""

import copy
import doctest
import itertools
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from exact import assert_exact

import redjit
from redjit import Accumulator

ARITHMETIC = ["sum", "prod", "mean", "var", "std", "l2", "logsumexp"]
SELECTIONS = ["min", "max", "argmin", "argmax", "any", "all", "count_nonzero"]


def sample(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).normal(3, 1, shape).astype(dtype)


def fed(batches, *request, **attributes):
    accumulator = Accumulator(*request, **attributes)
    for batch in batches:
        accumulator.update(batch)
    return accumulator


def assert_same(got, expected):
    for one, other in zip(got, expected, strict=True):
        assert type(one) is type(other)
        np.testing.assert_array_equal(one, other, strict=True)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("axis", [0, -1, (0, 2), None])
def test_uneven_batches_meet_the_bounds(dtype, axis):
    x = sample((11, 3, 9), dtype)
    batches = np.split(x, [0, 4, 4, 5], -1 if axis == -1 else 0)
    accumulator = fed(batches, ARITHMETIC, axis, correction=1)
    for stat, got in zip(ARITHMETIC, accumulator.result(), strict=True):
        assert got.dtype == dtype
        assert_exact(got, stat, x, axis, correction=1)
    assert accumulator.count == x.size // x.sum(axis).size


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.float32])
@pytest.mark.parametrize("axis", [0, None])
def test_selections_are_numpys(dtype, axis):
    x = np.random.default_rng(1).integers(0, 9, (20, 5)).astype(dtype)
    got = fed(np.split(x, [3, 3, 11]), SELECTIONS, axis, keepdims=True).result()
    assert_same(got, [getattr(np, stat)(x, axis, keepdims=True) for stat in SELECTIONS])


def test_a_large_mean_and_nan_lose_nothing():
    x = sample(3000, np.float64) + 1e9
    x[:1000] = x[::7] = np.nan
    *results, used = fed(np.split(x, 6), ["var", "mean", "count"], skip_nan=True).result()
    for stat, got in zip(["var", "mean"], results, strict=True):
        assert_exact(got, stat, x, None, skip_nan=True)
    assert used == np.count_nonzero(~np.isnan(x))


def test_images_of_any_size_share_their_channels():
    images = [sample((4, 6, 3)), sample((7, 2, 3), seed=1)]
    (mean,) = fed(images, "mean", (0, 1)).result()
    assert_exact(mean, "mean", np.concatenate([image.reshape(-1, 3) for image in images]), 0)


@pytest.mark.parametrize("last", [False, True])
def test_tiles_in_any_order_give_global_indices(last):
    x = np.random.default_rng(2).integers(0, 4, (9, 8))
    corners = list(itertools.product(range(0, 9, 4), range(0, 8, 3)))
    parts = [Accumulator("argmax", shape=x.shape, select_last_index=last) for _ in range(2)]
    for turn, (row, column) in enumerate(np.random.default_rng(3).permutation(corners)):
        parts[turn % 2].update(x[row : row + 4, column : column + 3], offset=(row, column))
    parts[1].merge(parts[0])
    assert parts[1].result() == (np.flatnonzero(x == x.max())[-1 if last else 0],)


def test_a_flat_index_is_not_guessed_from_a_tile():
    with pytest.raises(ValueError, match="unknown extent on axis 1"):
        Accumulator("argmax").update(sample((2, 3)), offset=(2, 0))


def test_a_merge_appends_and_leaves_the_other_alone():
    x = sample((30, 4))
    parts = [fed([part], ["argmin", "var"], 0) for part in np.split(x, [7, 19])]
    saved = [part.to_bytes() for part in parts]
    total = Accumulator(["argmin", "var"], 0)
    for part in [*parts, Accumulator(["argmin", "var"], 0)]:
        total.merge(part)
    index, var = total.result()
    np.testing.assert_array_equal(index, x.argmin(0))
    assert_exact(var, "var", x, 0)
    assert [part.to_bytes() for part in parts] == saved
    total.merge(total)
    assert total.count == 60
    assert_exact(total.result()[1], "var", np.concatenate([x, x]), 0)


def test_it_takes_whatever_the_functions_take():
    x = sample((4, 6), np.float64)
    batches = [x.tolist(), x[::-1], np.asfortranarray(x), x.astype(">f8"), memoryview(x)]
    assert_exact(fed(batches, "sum", 0).result()[0], "sum", np.tile(x, (5, 1)), 0)
    brain = x.astype(ml_dtypes.bfloat16)
    assert_same(fed(np.split(brain, 2), "max", 0).result(), [brain.max(0)])


@pytest.mark.skipif(os.environ.get("REDJIT_FULL") != "1", reason="PyTorch is for REDJIT_FULL=1")
def test_tensors_give_tensors():
    import torch

    x = torch.from_numpy(sample((6, 3))).to(torch.bfloat16)
    (got,) = copy.copy(fed(x.split(4), "max", 0)).result()
    assert got.dtype == torch.bfloat16
    assert torch.equal(got, x.amax(0))


DUPLICATES = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda one: pickle.loads(pickle.dumps(one)),
    "bytes": lambda one: Accumulator.from_bytes(bytearray(one.to_bytes())),
}


@pytest.mark.parametrize("duplicate", DUPLICATES.values(), ids=DUPLICATES)
def test_a_duplicate_goes_on_alone(duplicate):
    first, second = np.split(sample((12, 3)), [5])
    original = fed([first], ["std", "argmax"], 0, correction=1)
    twin = duplicate(original)
    twin.update(second)
    assert (original.count, twin.count) == (5, 12)
    original.update(second)
    assert_same(twin.result(), original.result())


def test_masks_may_come_with_any_batch():
    x, where = sample((12, 3)), sample((12, 3), seed=1) > 3
    where[:4], where[4:8, 0] = True, False
    x[~where] = np.resize([np.nan, np.inf, 1e30], np.count_nonzero(~where))
    accumulator, other = (fed([x[:0]], ["var", "count", "argmax"], 0) for _ in range(2))
    accumulator.update(x[:4])
    accumulator.update(x[4:8], where=where[4:8])
    other.update(np.ma.array(x[8:], mask=~where[8:]))
    accumulator.merge(Accumulator.from_bytes(other.to_bytes()))
    var, count, index = accumulator.result()
    assert_exact(var, "var", x, 0, where=where)
    assert_same([count, index], [where.sum(0), np.where(where, x, -np.inf).argmax(0)])
    assert accumulator.count == 12


@pytest.mark.parametrize("duplicate", DUPLICATES.values(), ids=DUPLICATES)
def test_weights_come_with_every_batch(duplicate):
    x, weights = sample((12, 3)), abs(sample((12, 1), np.float64, seed=1))
    stats = ["mean", "var", "weight_sum"]
    first, total = Accumulator(stats, 0), Accumulator(stats, 0)
    first.update(x[:5], weights=weights[:5].tolist())
    total.merge(duplicate(first))
    for wrong in None, weights[5:].astype("f4"):
        with pytest.raises(ValueError, match="weights"):
            total.update(x[5:], weights=wrong)
    total.update(x[5:], weights=weights[5:].astype(">f8"))
    for stat, got in zip(stats, total.result(), strict=True):
        assert got.dtype == np.float64
        assert_exact(got, stat, x, 0, weights=weights)


@pytest.mark.parametrize("duplicate", DUPLICATES.values(), ids=DUPLICATES)
def test_initial_counts_once(duplicate):
    initial = 2**62 + 1
    total = pickle.loads(pickle.dumps(Accumulator(["sum", "min"], initial=initial)))
    for _ in range(3):
        total.merge(duplicate(fed([np.arange(4)], ["sum", "min"], initial=initial)))
    assert total.result() == (initial + 18, 0)
    with pytest.raises(ValueError, match="initial"):
        total.merge(fed([np.arange(4)], ["sum", "min"], initial=1))


def test_a_pickle_without_initial_is_read():
    accumulator = Accumulator.__new__(Accumulator)
    accumulator.__setstate__(Accumulator("sum").__getstate__()[:4])
    accumulator.update([1, 2])
    assert accumulator.result() == (3,)


def test_before_the_first_batch():
    accumulator = pickle.loads(pickle.dumps(Accumulator("sum", 0, shape=(None, 3))))
    assert accumulator.count == 0
    for method in accumulator.result, accumulator.to_bytes:
        with pytest.raises(ValueError, match="no batch"):
            method()
    for wrong in np.ones((2, 4)), np.ones(3):
        with pytest.raises(ValueError, match=r"shape|extent"):
            accumulator.update(wrong)
    accumulator.update(np.ones((0, 3), np.int8))
    assert_same(accumulator.result(), [np.zeros(3, np.int64)])
    with pytest.raises(ValueError, match="min"):
        fed([np.ones(0)], "min").result()


@pytest.mark.parametrize(
    ("error", "mistake"),
    [
        (ValueError, lambda one: one.update(sample((2, 4)))),
        (ValueError, lambda one: one.update(sample(3))),
        (ValueError, lambda one: one.update(sample((2, 3), np.float64))),
        (ValueError, lambda one: one.update(sample((2, 3), complex))),
        (ValueError, lambda one: one.update(sample((2, 3)), where=[True, False])),
        (TypeError, lambda one: one.update(sample((2, 3)), where=sample(3))),
        (ValueError, lambda one: one.update(sample((2, 3)), weights=sample(3))),
        (ValueError, lambda one: one.update(sample((2, 3)), offset=-1)),
        (ValueError, lambda one: one.update(sample((2, 3)), offset=(1, 2))),
        (TypeError, lambda one: one.update(sample((2, 3)), offset=1.5)),
        (ValueError, lambda one: one.merge(fed([sample((2, 3))], "mean", 0))),
        (ValueError, lambda one: one.merge(fed([sample((2, 4))], "var", 0))),
        (ValueError, lambda one: one.merge(fed([sample((2, 3))], "var", 0, correction=1))),
        (TypeError, lambda one: one.merge(sample((2, 3)))),
    ],
)
def test_a_mistake_changes_nothing(error, mistake):
    accumulator = fed([sample((5, 3))], "var", 0)
    before = accumulator.to_bytes()
    with pytest.raises(error):
        mistake(accumulator)
    assert accumulator.to_bytes() == before


def is_interrupted(call, argument, moment):
    """Raises Ctrl-C where CPython may: as a function starts, or as one written in C returns."""
    moments = itertools.count()

    def interrupt(_frame, event, _function):
        if event in ("call", "c_return") and next(moments) == moment:
            raise KeyboardInterrupt

    try:
        sys.setprofile(interrupt)
        call(argument)
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.parametrize("earlier", [0, 1])
@pytest.mark.parametrize("method", ["update", "merge"])
def test_after_ctrl_c_the_count_tells_whether_to_repeat(method, earlier):
    batch = np.arange(6).reshape(3, 2)
    counted = set()
    for moment in itertools.count():
        accumulator, other = fed([batch] * earlier, "sum", 0), fed([batch], "sum", 0)
        call, argument = getattr(accumulator, method), batch if method == "update" else other
        if not is_interrupted(call, argument, moment):
            break
        # Apart from the assert, whose report would wait for the lock.
        is_stuck = accumulator._lock.locked() or other._lock.locked()
        assert not is_stuck
        counted.add(accumulator.count != 3 * earlier)
        if accumulator.count == 3 * earlier:
            call(argument)
        assert_same(accumulator.result(), [batch.sum(0) * (earlier + 1)])
    assert counted == {False, True}


@pytest.mark.parametrize("stats", ["median", "tile", []])
def test_a_bad_request_is_refused_at_once(stats):
    with pytest.raises(ValueError, match=r"median|stats"):
        Accumulator(stats)


def test_damaged_bytes_are_refused():
    saved = fed([sample((5, 3))], "var", 0).to_bytes()
    for at in range(len(saved)):
        for damaged in saved[:at], saved[:at] + bytes([saved[at] ^ 4]) + saved[at + 1 :]:
            with pytest.raises(ValueError, match="state"):
                Accumulator.from_bytes(damaged)
    with pytest.raises(TypeError):
        Accumulator.from_bytes("text")


def test_threads_lose_no_batch():
    batch = np.arange(1 << 17).reshape(-1, 4)
    shared = Accumulator("sum", 0)

    def work(_):
        shared.update(batch)
        shared.merge(fed([batch], "sum", 0))
        return copy.copy(shared)

    with ThreadPoolExecutor(8) as pool:
        for snapshot in pool.map(work, range(100)):
            assert_same(snapshot.result(), [batch.sum(0) * (snapshot.count // len(batch))])
    assert shared.count == 200 * len(batch)


def test_opposite_merges_do_not_deadlock():
    pair = [fed([np.ones((0, 500))], "sum", 0) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda turn: pair[turn % 2].merge(pair[1 - turn % 2]), range(400)))
    assert [one.count for one in pair] == [0, 0]


def test_the_example_in_its_docstring():
    parser = doctest.DocTestParser()
    example = parser.get_doctest(Accumulator.__doc__, dict(vars(redjit)), "Accumulator", None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted
    assert not outcome.failed
