"""XLA through jax.jit. It takes its thread count from the CPU affinity."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from compare.contenders import Call, Contender
from compare.data import Array
from compare.suite import Workload
from compare.weighing import Formula, Ways


def function_of(work: Workload) -> Callable[[jax.Array], Any]:
    axis = work.axis
    match work.op:
        case "tile":
            return lambda x: jnp.tile(x, work.axes)
        case "var_mean":
            return lambda x: (x.var(axis), x.mean(axis))
        case "min_max":
            return lambda x: (x.min(axis), x.max(axis))
        case "logsumexp":
            return lambda x: jax.nn.logsumexp(x, axis)
        case "l2":
            return lambda x: jnp.linalg.vector_norm(x, axis=axis)
    return lambda x: getattr(jnp, work.op)(x, axis)


def with_operands(work: Workload, arrays: list[Array]) -> list[Call]:
    dtype = jnp.float64 if work.dtype == "f64" else jnp.float32
    ways = Ways(work, jnp, lambda a: a.astype(dtype))
    on_device = [jax.device_put(array).block_until_ready() for array in arrays]

    def call(formula: Formula) -> Call:
        compiled = jax.jit(formula)
        return lambda: compiled(*on_device).block_until_ready()

    return list(map(call, ways.elementwise() + ways.contractions()))


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if operands:
        return with_operands(work, [x, *operands])
    if work.layout:
        return []
    on_device = jax.device_put(x).block_until_ready()
    compiled = jax.jit(function_of(work))
    if work.op in ("var_mean", "min_max"):
        return [lambda: tuple(result.block_until_ready() for result in compiled(on_device))]
    return [lambda: compiled(on_device).block_until_ready()]


def start(threads: int) -> Contender:
    settings = {
        "jax_platforms": "cpu",
        "jax_enable_x64": True,
        "jax_cpu_enable_async_dispatch": False,  # a hand-over only delays a result that we await
    }
    for name, value in settings.items():
        jax.config.update(name, value)
    return Contender(jax.__version__, spell)
