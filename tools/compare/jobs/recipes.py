"""The jobs, and their seeded data."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from compare.data import Array
from compare.jobs.work import Axis, Calls, Stream, Work

COMMONEST = ["sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "any", "all"]


def between(rng: Generator, least: int, most: int) -> int:
    return int(rng.integers(least, most + 1))


def noise(rng: Generator, *shape: int) -> Array:
    return rng.standard_normal(shape, np.float32)


def clips(rng: Generator, count: int) -> Work:
    arrays = [noise(rng, between(rng, 16_000, 160_000)) for _ in range(count)]
    return Calls([(name, x, None) for x in arrays for name in ["mean", "std", "max"]])


def photos(rng: Generator, count: int) -> Work:
    shapes = [(between(rng, 200, 640), between(rng, 200, 640), 3) for _ in range(count)]
    arrays = [rng.integers(0, 256, shape, np.uint8) for shape in shapes]
    return Calls([(name, x, (0, 1)) for x in arrays for name in ["mean", "std"]])


def batches(rng: Generator, count: int) -> Work:
    arrays = [noise(rng, between(rng, 1, 2000), 128) for _ in range(count)]
    for x in arrays:
        x[rng.random(x.shape, np.float32) < 0.05] = np.nan
    return Stream(["nanmean", "nanvar"], arrays)


def decode(rng: Generator, count: int) -> Work:
    arrays = [noise(rng, 12, length) for length in range(1, count + 1)]
    return Calls([(name, x, 1) for x in arrays for name in ["max", "sum"]])


def tokens(rng: Generator, count: int) -> Work:
    arrays = [noise(rng, between(rng, 1, 16), between(rng, 1, 256), 384) for _ in range(count)]
    return Calls([("mean", x, axis) for x in arrays for axis in [1, 2]])


def windows(rng: Generator, count: int) -> Work:
    side = 2000
    whole = rng.standard_normal((side, side))

    def span() -> slice:
        length = between(rng, 16, side // 2)
        start = between(rng, 0, side - length)
        return slice(start, start + length)

    return Calls([("mean", whole[span(), span()], None) for _ in range(count)])


def one_off_call(rng: Generator) -> tuple[str, Array, Axis]:
    rank = between(rng, 1, 3)
    digits = rng.uniform(2, 6.5) * rng.dirichlet(np.ones(rank))
    shape = [round(10**share) for share in digits]
    dtype = np.dtype(rng.choice(["f8", "f4", "i8", "u1"]))
    values = rng.random(shape) if dtype.kind == "f" else rng.integers(0, 100, shape)
    axis = between(rng, -1, rank - 1)
    return str(rng.choice(COMMONEST)), values.astype(dtype), None if axis < 0 else axis


def notebook(rng: Generator, count: int) -> Work:
    return Calls([one_off_call(rng) for _ in range(count)])


# Each with its number of arrays.
JOBS: dict[str, tuple[Callable[[Generator, int], Work], int]] = {
    "clips": (clips, 500),
    "photos": (photos, 300),
    "batches": (batches, 300),
    "decode": (decode, 512),
    "tokens": (tokens, 300),
    "windows": (windows, 300),
    "notebook": (notebook, 200),
}


def make_job(name: str, seed: int, scale: float) -> Work:
    make, count = JOBS[name]
    return make(np.random.default_rng([seed, *name.encode()]), max(1, round(count * scale)))
