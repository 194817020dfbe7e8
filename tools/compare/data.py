"""Seeded, aligned input."""

import math
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compare.suite import Workload, integers

Array = NDArray[Any]

ALIGNMENT = 64
NAN_SHARE = 0.1
TRUE_SHARE = 0.7


def numpy_type(name: str) -> np.dtype[Any]:
    if name == "bf16":
        import_module("ml_dtypes")  # it registers the name

        return np.dtype("bfloat16")
    return np.dtype(f"{name[0]}{int(name[1:]) // 8}")


def aligned_empty(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    size = math.prod(shape) * dtype.itemsize
    memory = np.empty(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def draw(work: Workload, shape: tuple[int, ...]) -> Array:
    random = np.random.default_rng(1)
    x = aligned_empty(shape, numpy_type(work.dtype))
    if x.dtype.kind in "iu":
        x[...] = random.integers(100, size=shape, dtype=np.uint8)
    else:
        x[...] = random.standard_normal(shape, np.float64 if work.dtype == "f64" else np.float32)
    if work.data_kind == "offset":
        x[...] = 128 + 10 * x if x.itemsize == 2 else 288 + x
    elif work.data_kind == "sorted":
        x.reshape(-1).sort()
    elif work.data_kind:
        x[...] = {"constant": 288.15, "zero": 0}[work.data_kind]
    if work.op.startswith("nan"):
        x[random.random(shape, np.float32) < NAN_SHARE] = np.nan
    return x


def make_input(work: Workload) -> Array:
    if not work.layout:
        return draw(work, work.shape)
    kind, text = work.layout.split(":")
    numbers = integers(text)
    if kind == "order":
        stored = draw(work, tuple(work.shape[axis] for axis in numbers))
        return stored.transpose(np.argsort(numbers))
    whole = draw(work, tuple(n * abs(step) for n, step in zip(work.shape, numbers, strict=True)))
    return whole[tuple(slice(None, None, step) for step in numbers)]


def aligned(values: Array, dtype: np.dtype[Any]) -> Array:
    array = aligned_empty(values.shape, dtype)
    array[...] = values
    return array


def make_operands(work: Workload) -> list[Array]:
    """Those that the workload has of a mask, weights, which are positive, and a bias."""
    random = np.random.default_rng(2)

    def uniform(shape: tuple[int, ...]) -> Array:
        return random.random(shape, np.float32)

    dtype = numpy_type(work.dtype if work.normalises else "f32")
    operands = [aligned(uniform(work.where) < TRUE_SHARE, np.dtype(bool))] if work.where else []
    for shape, least in (work.weights, 0.5), (work.bias, -0.5):
        operands += [aligned(least + uniform(shape), dtype)] if shape else []
    return operands
