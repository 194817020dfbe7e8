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


def make_operands(work: Workload) -> list[Array]:
    """The workload's mask or its weights, which are positive."""
    if not work.has_operand:
        return []
    uniform = np.random.default_rng(2).random(work.where or work.weights, np.float32)
    operand = aligned_empty(uniform.shape, np.dtype(bool if work.where else np.float32))
    operand[...] = uniform < TRUE_SHARE if work.where else 0.5 + uniform
    return [operand]
