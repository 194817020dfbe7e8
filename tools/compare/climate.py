"""A climate job in xarray: through redjit's accessor, and through bottleneck and numbagg.

Each way runs in a fresh process, so its first calls count. As a program, this is that process.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from compare.measure import cpu_name

DAYS, LATITUDES, LONGITUDES = 1825, 120, 240
SHARES = [0.1, 0.5, 0.9]
MAP = ["lat", "lon"]
PEERS = ("bottleneck", "numbagg")


class Inputs(NamedTuple):
    cube: Any
    area: Any
    region: Any


def make_inputs(scale: float) -> Inputs:
    """Daily sea temperatures in kelvin. About a third of the map is land, which is NaN."""
    import xarray as xr

    shape = (max(round(DAYS * scale), 2), LATITUDES, LONGITUDES)
    values = np.random.default_rng(1).standard_normal(shape, np.float32)
    coords = {"lat": np.linspace(-89, 89, LATITUDES), "lon": np.arange(LONGITUDES) * 1.5}
    cube = xr.DataArray(values, coords, ["time", *MAP])
    area = np.cos(np.deg2rad(cube.lat))
    is_land = np.sin(cube.lat / 20) * np.cos(cube.lon / 35) > 0.2
    cube += xr.where(is_land, np.nan, 272 + 30 * area).astype(np.float32)
    return Inputs(cube, area, (abs(cube.lat) < 30) & (cube.lon > 120) & (cube.lon < 290))


def spellings(x: Inputs, it: Any) -> dict[str, list[Callable[[], tuple[Any, ...]]]]:
    """`it` is the cube or its accessor. The cube has two ways to take a region."""
    by_where = [lambda: (x.cube.where(x.region).mean(MAP),)] if it is x.cube else []
    return {
        "time mean and std": [lambda: (it.mean("time"), it.std("time"))],
        "cos-latitude mean": [lambda: (it.weighted(x.area).mean(MAP),)],
        "regional mean": [lambda: (it.weighted(x.region).mean(MAP),), *by_where],
        "three quantiles": [lambda: (it.quantile(SHARES, "time"),)],
    }


def check(x: Inputs, results: list[Any]) -> None:
    """Against NumPy in f64, to within a rounding of each result's type."""
    is_sea = ~np.isnan(x.cube.values[0])
    sea = x.cube.values[:, is_sea].astype(np.float64)
    area = np.broadcast_to(x.area.values[:, None], is_sea.shape)[is_sea]
    exact = [
        sea.mean(0),
        sea.std(0),
        np.average(sea, 1, area),
        sea[:, x.region.values[is_sea]].mean(1),
        np.quantile(sea, SHARES, 0),
    ]
    for result, expected in zip(results, exact, strict=True):
        values = result.values
        if "lat" in result.dims:
            np.testing.assert_array_equal(values[..., ~is_sea], np.nan)
            values = values[..., is_sea]
        np.testing.assert_allclose(values, expected, max(np.finfo(values.dtype).eps, 1e-13))


def time_steps(way: str, scale: float) -> dict[str, float]:
    import xarray as xr

    __import__("redjit.xarray" if way == "redjit" else way)
    xr.set_options(use_bottleneck=way == "bottleneck", use_numbagg=way == "numbagg")
    x = make_inputs(scale)
    seconds = {}
    results: list[Any] = []
    for step, calls in spellings(x, x.cube.redjit if way == "redjit" else x.cube).items():
        times = []
        for call in calls:
            start = time.perf_counter()
            results += call()
            times.append(time.perf_counter() - start)
        seconds[step] = min(times)
    if way == "redjit":
        check(x, results)
    return seconds


def _in_fresh_process(way: str, scale: float) -> dict[str, float]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "REDJIT_CACHE_DIR": ""}
    command = [sys.executable, "-P", "-m", __name__, way, str(scale)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"compare: the climate job failed with {way}: {done.stderr.strip()}")
    seconds: dict[str, float] = json.loads(done.stdout)
    return seconds


def climate_markdown(rounds: int, scale: float) -> str:
    ways = [*PEERS, "redjit"]
    runs = [[_in_fresh_process(way, scale) for way in ways] for _ in range(rounds)]
    table = []
    for step in runs[0][0]:
        *peers, own = (statistics.median(run[i][step] for run in runs) for i in range(len(ways)))
        table.append((step, [*peers, min(peers), own]))
    table.append(("whole job", [sum(row[i] for _, row in table) for i in range(len(ways) + 1)]))
    lines = [
        f"{cpu_name()}, {len(os.sched_getaffinity(0))} CPUs. Milliseconds, first calls included.\n",
        f"| step | {' | '.join(PEERS)} | the faster | redjit | speedup |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for step, row in table:
        cells = " | ".join(f"{1e3 * seconds:.0f}" for seconds in row)
        lines.append(f"| {step} | {cells} | {row[-2] / row[-1]:.3g} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(json.dumps(time_steps(sys.argv[1], float(sys.argv[2]))))
