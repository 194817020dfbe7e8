"""Times redjit.dask against dask.array, on chunks that two local worker processes hold."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import distributed
import numpy as np

import redjit.dask
from compare.measure import cpu_name

CHUNK = (8192, 1024)  # 32 MiB of float32

Spelling = Callable[[Any, int | None], tuple[Any, ...]]

# redjit's spelling, then Dask's.
RACES: dict[str, tuple[Spelling, Spelling]] = {
    "var_mean": (redjit.dask.var_mean, lambda x, axis: (da.var(x, axis), da.mean(x, axis))),
    "nanmean": (
        lambda x, axis: (redjit.dask.nanmean(x, axis),),
        lambda x, axis: (da.nanmean(x, axis),),
    ),
}


def make_input(chunks: int, with_nan: bool) -> Any:
    shape = (chunks * CHUNK[0], CHUNK[1])
    x = da.random.default_rng(0).random(shape, np.float32, chunks=CHUNK)
    held = (da.where(x < 0.01, np.float32("nan"), x) if with_nan else x).persist()
    distributed.wait(held)
    return held


def race(spellings: tuple[Spelling, ...], x: Any, axis: int | None, rounds: int) -> list[float]:
    """Median seconds from building the graph to holding the results, after a round to warm up."""
    times: list[list[float]] = [[] for _ in spellings]
    for _ in range(1 + rounds):
        results = []
        for spell, samples in zip(spellings, times, strict=True):
            time.sleep(0.1)  # until the scheduler has forgotten the last results
            start = time.perf_counter()
            results.append(dask.compute(*spell(x, axis)))
            samples.append(time.perf_counter() - start)
        np.testing.assert_allclose(results[0], results[1], rtol=1e-3)
    return [statistics.median(samples[1:]) for samples in times]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m compare.dask_race", description=__doc__)
    parser.add_argument("--chunks", type=int, default=32, help="of 32 MiB each (default: 32)")
    parser.add_argument("--rounds", type=int, default=5, help="timed, for each row (default: 5)")
    options = parser.parse_args()
    if min(options.chunks, options.rounds) < 1:
        parser.error("--chunks and --rounds must be 1 or more")

    print(f"{cpu_name()}, load {os.getloadavg()[0]:.1f}")
    print(f"Dask {dask.__version__}, NumPy {np.__version__}, {options.chunks} chunks\n")
    print(
        "| Reduction | Axis | redjit.dask, ms | dask.array, ms | Speedup |\n|---|---|--:|--:|--:|"
    )
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster):
        for name, spellings in RACES.items():
            x = make_input(options.chunks, with_nan=name.startswith("nan"))
            for axis in None, 0, 1:
                ours, theirs = race(spellings, x, axis, options.rounds)
                figures = f"{ours * 1e3:.0f} | {theirs * 1e3:.0f} | {theirs / ours:.1f}"
                print(f"| {name} | {axis} | {figures} |", flush=True)
            del x


if __name__ == "__main__":
    main()
