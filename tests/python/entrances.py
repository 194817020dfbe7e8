"""Every way in which an array reaches a kernel. Each gives the greatest value that is not NaN."""

import numpy as np

import redjit
import redjit.dask


def through_accumulator(x):
    accumulator = redjit.Accumulator("nanmax")
    accumulator.update(x)
    return accumulator.result()[0]


def through_kernel(x):
    return redjit.compile(x, "nanmax")(x)[0]


ENTRANCES = {
    "function": redjit.nanmax,
    "reduce": lambda x: redjit.reduce(x, "nanmax")[0],
    "tile": lambda x: np.nanmax(redjit.tile(x, 2)),
    "accumulator": through_accumulator,
    "kernel": through_kernel,
    "list": lambda x: redjit.nanmax([(x, x)]),
    "dask": lambda x: redjit.dask.nanmax(x).compute(scheduler="synchronous"),
}
