"""XLA through jax.jit. It takes its thread count from the CPU affinity."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

import jax
import jax.numpy as jnp

from compare.contenders import Call, Contender
from compare.data import Array
from compare.normalising import EPS, Form, composed, through_f32
from compare.suite import Workload
from compare.weighing import Ways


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


def weighed(work: Workload) -> list[Form]:
    dtype = jnp.float64 if work.dtype == "f64" else jnp.float32
    ways = Ways(work, jnp, lambda a: a.astype(dtype))
    return ways.elementwise() + ways.contractions()


def normalisations(work: Workload, x: Array) -> list[Form]:
    forms, axes = [composed(work, jnp)], work.axes
    if work.op == "layer_norm":
        forms.append(lambda x, w, b: jax.nn.standardize(x, axes, epsilon=EPS[work.op]) * w + b)
    elif work.op not in EPS:
        forms.append(lambda x: getattr(jax.nn, work.op)(x, axes))
    widen, narrow = (methodcaller("astype", dtype) for dtype in (jnp.float32, x.dtype))
    return [through_f32(work, form, widen, narrow) for form in forms]


def calls_of(forms: list[Form], arrays: list[Array]) -> list[Call]:
    on_device = [jax.device_put(array).block_until_ready() for array in arrays]

    def call(form: Form) -> Call:
        compiled = jax.jit(form)
        return lambda: compiled(*on_device).block_until_ready()

    return list(map(call, forms))


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if work.normalises:
        return calls_of(normalisations(work, x), [x, *operands])
    if operands:
        return calls_of(weighed(work), [x, *operands])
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
