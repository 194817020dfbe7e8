"""redjit.dask gives what the whole array would, in any chunks and on a real cluster."""

import doctest
import os
import pickle
import signal
import subprocess
import sys

import dask
import dask.array as da
import distributed
import numpy as np
import pytest
from exact import assert_exact
from exact_norms import NAMES as NORMALIZATIONS

import redjit
import redjit.dask as rd

SHAPE = (9, 4, 7)
UNEVEN = ((0, 4, 1, 0, 4), (3, 0, 1), (2, 5))
PAIRS = {"var_mean": ("var", "mean"), "std_mean": ("std", "mean"), "min_max": ("min", "max")}
STATS = {"vector_norm": "l2", "average": "mean"}
ARITHMETIC = {"sum", "prod", "mean", "var", "std", "logsumexp", "l2"}
NEED_MORE = {"reduce", "vecdot", "quantile", "nanquantile", "percentile", "nanpercentile"}
FUNCTIONS = sorted(set(rd.__all__) - NEED_MORE)


def sample(shape=SHAPE, dtype=np.float32):
    return np.random.default_rng(0).normal(3, 1, shape).astype(dtype)


def computed(lazy):
    """The values, which must be of the shape and the type that were promised."""
    lazy = lazy if isinstance(lazy, tuple) else (lazy,)
    results = dask.compute(*lazy, scheduler="synchronous")
    for promise, result in zip(lazy, results, strict=True):
        assert promise.dtype == result.dtype
        assert all(a == b or np.isnan(a) for a, b in zip(promise.shape, result.shape, strict=True))
    return results


def check(name, x, chunked, axis, keepdims=False):
    stats = PAIRS.get(name, [STATS.get(name.removeprefix("nan"), name.removeprefix("nan"))])
    results = computed(getattr(rd, name)(chunked, axis=axis, keepdims=keepdims))
    eager = getattr(redjit, name)(x, axis=axis, keepdims=keepdims)
    for stat, got, like in zip(stats, results, eager if name in PAIRS else [eager], strict=True):
        assert (got.shape, got.dtype) == (like.shape, like.dtype)
        if stat in ARITHMETIC:
            assert_exact(got, stat, x, axis, skip_nan=name.startswith("nan"))
        else:
            reference = getattr(np, stat if name in PAIRS else name)
            np.testing.assert_array_equal(got, reference(x, axis, keepdims=keepdims))


def test_every_reduction_is_there_and_pickles():
    assert set(rd.__all__) == {
        name for name in redjit.__all__ if name[0].islower() and "threads" not in name
    } - {"tile", "compile", "cache_info", *NORMALIZATIONS}
    for name in rd.__all__:
        assert pickle.loads(pickle.dumps(getattr(rd, name))) is getattr(rd, name)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize(("axis", "keepdims"), [(None, False), (0, True)])
def test_uneven_and_empty_chunks(name, axis, keepdims):
    x = sample()
    if name.startswith("nan"):
        x[:4, :2] = np.nan
    check(name, x, da.from_array(x, chunks=UNEVEN), axis, keepdims)


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float64])
@pytest.mark.parametrize("axis", [-1, (2, 0), ()])
def test_types_and_axes(dtype, axis):
    x = sample(dtype=dtype)
    for name in "sum", "var_mean":
        check(name, x, da.from_array(x, chunks=(5, 4, 4)), axis)


@pytest.mark.parametrize("shape", [(), (0,), (0, 3)])
def test_scalars_and_empty_arrays(shape):
    x = sample(shape)
    for name in "sum", "mean", "vector_norm":
        check(name, x, da.from_array(x), None)


@pytest.mark.parametrize("split_every", [2, 100])
@pytest.mark.parametrize("axis", [1, (0, 1)])
def test_ties_go_to_the_first_or_the_last_of_all(axis, split_every):
    x = np.random.default_rng(1).integers(0, 3, (6, 21))
    rows = x if axis == 1 else x.ravel()
    chunked = da.from_array(x, chunks=(4, 2))
    for last, expected in enumerate(
        [rows.argmax(-1), rows.shape[-1] - 1 - rows[..., ::-1].argmax(-1)]
    ):
        lazy = rd.reduce(chunked, "argmax", axis, select_last_index=last, split_every=split_every)
        np.testing.assert_array_equal(computed(lazy)[0], expected)


def test_arguments_reach_the_states():
    x = sample()
    chunked = da.from_array(x, chunks=UNEVEN)
    (var,) = computed(rd.var(chunked, 0, ddof=1, dtype=np.float64))
    assert var.dtype == np.float64
    assert_exact(var, "var", x, 0, correction=1)
    (index,) = computed(rd.reduce(chunked, ["argmin"], dialect="onnx"))
    np.testing.assert_array_equal(index, x.argmin(0, keepdims=True), strict=True)


@pytest.mark.parametrize("order", [0, 1, 2, np.inf])
def test_norms(order):
    x = np.array([[3, 0], [-4, 0], [0, -2]], np.int8)
    (got,) = computed(rd.vector_norm(da.from_array(x, chunks=2), axis=0, ord=order))
    np.testing.assert_array_equal(got, np.linalg.norm(x, order, axis=0), strict=True)


def test_unknown_chunk_sizes():
    x = sample((30, 4))
    chunked = da.from_array(x, chunks=(7, 3))
    chosen = chunked[chunked[:, 0] > 3]
    for name, axis in ("var_mean", None), ("mean", 1), ("argmax", 0):
        check(name, x[x[:, 0] > 3], chosen, axis)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        rd.argmax(chosen)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (np.exceptions.AxisError, lambda x: rd.sum(x, 3)),
        (ValueError, lambda x: rd.sum(x, (0, 0))),
        (ValueError, lambda x: rd.sum(x, split_every=1)),
        (ValueError, lambda x: rd.sum(x, split_every={0: 1})),
        (TypeError, lambda x: rd.argmax(x, (0, 1))),
        (ValueError, lambda x: rd.min(x[:0], 0)),
        (ValueError, lambda x: rd.reduce(x, "tile")),
        (redjit.UnsupportedError, lambda x: rd.sum(x.astype(complex))),
        (redjit.UnsupportedError, lambda x: rd.vector_norm(x, ord=3)),
        (
            redjit.UnsupportedError,
            lambda x: computed(rd.average(x, weights=da.ma.masked_less(x, 3))),
        ),
        (ValueError, lambda x: computed(rd.nanargmin(x * np.nan, 0))),
    ],
)
def test_errors(error, call):
    with pytest.raises(error):
        call(da.from_array(sample(), chunks=4))


def test_split_every_is_read_as_dask_reads_it():
    x = da.from_array(sample((8, 8)), chunks=1)

    def tasks(**options):
        return len(rd.sum(x, 0, **options).dask)

    assert tasks(split_every={0: 2}) == tasks(split_every=2) > tasks()
    with dask.config.set(split_every=2):
        assert tasks() == tasks(split_every=2)


def test_with_dasks_query_planning():
    script = """if True:
        import dask.array as da, numpy as np, redjit.dask as rd
        x = np.random.default_rng(0).random((40, 10))
        chunked = da.from_array(x, chunks=(2, 3))
        np.testing.assert_allclose(rd.var(chunked, 0)[2:5].compute(), x.var(0)[2:5])
        assert rd.sum(chunked, 1, keepdims=True).compute().shape == (40, 1)
        assert rd.argmax(chunked).compute() == x.argmax()
        np.testing.assert_allclose(rd.sum(chunked, where=x > 0.5).compute(), x[x > 0.5].sum())
        np.testing.assert_allclose(rd.average(chunked, 1, x[0]).compute(), np.average(x, 1, x[0]))
    """
    environment = {**os.environ, "DASK_ARRAY__QUERY_PLANNING": "True"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_each_chunk_is_read_once_and_not_before_compute():
    reads = []

    def read(block, block_id):
        reads.append(block_id)
        return block

    x = da.ones((8, 6), chunks=(2, 3)).map_blocks(read, meta=np.empty((0, 0)))
    lazy = rd.reduce(x, ["min", "var", "argmax"], 0)
    assert not reads
    computed(lazy)
    assert sorted(reads) == list(np.ndindex(4, 2))


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_names_follow_from_the_request_alone():
    x = da.ones((8, 6), chunks=3)
    variants = [
        rd.var(x),
        rd.var(x, 0),
        rd.var(x, ddof=1),
        rd.std(x),
        rd.var(x + 1),
        rd.var(x, where=x > 0),
        rd.var(x, where=x > 1),
        rd.sum(x),
        rd.sum(x, initial=1),
        rd.average(x, weights=x),
        rd.average(x, weights=x + 1),
        *rd.min_max(x),
    ]
    assert len({lazy.name for lazy in variants}) == len(variants)
    elsewhere = run_python(
        "import dask.array as da, redjit.dask as rd; print(rd.var(da.ones((8, 6), chunks=3)).name)"
    )
    assert elsewhere.stdout.strip() == variants[0].name


def test_redjit_alone_does_not_import_dask():
    assert run_python("import redjit, sys; print('dask' in sys.modules)").stdout == "False\n"


def test_tasks_start_no_threads():
    started = run_python(
        "import os, numpy as np, dask.array as da, redjit.dask as rd, redjit\n"
        "x = np.ones(1 << 23); redjit.set_num_threads(4)\n"
        "def threads(): return len(os.listdir('/proc/self/task'))\n"
        "before = threads()\n"
        "rd.var(da.from_array(x, chunks=-1, name=False)).compute(scheduler='synchronous')\n"
        "wide = da.from_array(x.reshape(16, -1), chunks=(8, -1), name=False)\n"
        "rd.var(wide, 0).compute(scheduler='synchronous')\n"
        "print(threads() > before); redjit.var(x); print(threads() > before)"
    )
    assert started.stdout.split() == ["False", "True"]


def test_the_examples_in_the_docstrings():
    outcome = doctest.testmod(rd)
    assert outcome.attempted
    assert not outcome.failed


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def check_on_cluster(client, x, chunked):
    lazy = rd.reduce(chunked, ["var", "mean", "argmax"], (0, 2))
    var, mean, index = client.gather(client.compute(list(lazy)))
    assert_exact(var, "var", x, (0, 2))
    assert_exact(mean, "mean", x, (0, 2))
    np.testing.assert_array_equal(index, [x[:, channel].argmax() for channel in range(x.shape[1])])


def test_on_two_workers(client):
    x = sample((96, 3, 40)) + 1000
    held = client.persist(da.from_array(x, chunks=(10, 2, 25)).map_blocks(np.copy))
    distributed.wait(held)
    assert len(set(client.run(os.getpid).values()) - {os.getpid()}) == 2
    check_on_cluster(client, x, held)


def test_masks_and_weights_on_two_workers(client):
    x = np.ma.masked_less(sample((40, 3), np.float64), 3)
    x[:, 1] = np.ma.masked
    weights = np.arange(40.0)
    got = client.compute(rd.average(da.from_array(x, chunks=(10, 2)), 0, weights)).result()
    assert got.mask.tolist() == [False, True, False]
    np.testing.assert_allclose(got.compressed(), np.ma.average(x, 0, weights).compressed())


def test_a_worker_that_ends_midway_changes_nothing(client, tmp_path):
    workers = set(client.run(os.getpid).values())

    def end_one_worker_at_its_fourth_chunk(block):
        with (tmp_path / str(os.getpid())).open("a") as tally:
            tally.write("+")
            is_due = tally.tell() == 4
        if is_due and os.getpid() in workers:
            try:
                (tmp_path / "ended").touch(exist_ok=False)
            except FileExistsError:
                return block
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    x = sample((96, 3, 40)) + 1000
    chunked = da.from_array(x, chunks=(4, 3, 40))
    check_on_cluster(client, x, chunked.map_blocks(end_one_worker_at_its_fourth_chunk, meta=x[:0]))
    assert len(workers - set(client.run(os.getpid).values())) == 1
