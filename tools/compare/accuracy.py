"""Results in higher precision, and a contender's distance from them."""

import math

import numpy as np

from compare.contenders.numpy import spell
from compare.data import Array
from compare.normalising import composed
from compare.suite import Workload

# Bits of the significand, and the exponent of the least subnormal
FLOATS = {
    "bfloat16": (8, -133),
    "float16": (11, -24),
    "float32": (24, -149),
    "float64": (53, -1074),
}


def reference(work: Workload, x: Array, operands: list[Array]) -> list[Array]:
    if work.op != "tile":
        # The mean of integers is an f64, so it too needs more than that.
        x = x.astype(np.float64 if work.dtype in ("f16", "bf16", "f32") else np.longdouble)
    operands = [a.astype(x.dtype) if work.weights else a for a in operands]
    if work.normalises:
        return [composed(work, np)(x, *operands)]
    results = spell(work, x, operands)[0]()
    return [np.asarray(r) for r in (results if isinstance(results, tuple) else [results])]


def error_sizes(work: Workload, x: Array, operands: list[Array]) -> Array | None:
    """The sizes in whose ulps a normalisation's error is bounded; None for the results' own."""
    if not work.normalises or work.op == "softmax":
        return None
    (z,) = reference(work, x, [])
    sizes: Array = np.maximum(np.abs(z), 1)
    for apply, operand in zip([np.multiply, np.add], operands, strict=False):
        sizes = apply(sizes, np.abs(operand.astype(z.dtype)))
    return sizes


def is_near(found: Array, exact: Array) -> bool:
    """Whether it is the same statistic. Any order of adding in f32 passes, as does bf16."""
    share = 2e-2 if found.itemsize == 2 else 1e-3
    return bool(np.abs(found - exact).max() <= share * np.abs(exact).max())


def error_in_ulps(found: Array, exact: Array, sizes: Array | None = None) -> float:
    """The largest error, in the spacing of `found`'s type; 1 for integers.

    The spacing is that at `sizes`, or else at the exact result.
    """
    if found.shape != exact.shape:
        raise ValueError(f"a result has shape {found.shape}, but should have {exact.shape}")
    differs = found != exact
    wide = np.result_type(np.float64, exact.dtype)
    wanted = exact[differs].astype(wide)
    errors = np.abs(found[differs].astype(wide) - wanted)
    if found.dtype.name in FLOATS:
        precision, least = FLOATS[found.dtype.name]
        at = wanted if sizes is None else sizes[differs]
        exponents = np.where(at == 0, least, np.frexp(at)[1] - precision)
        errors = np.ldexp(errors, -np.maximum(exponents, least))
    worst = float(errors.max(initial=0))
    return math.inf if math.isnan(worst) else worst
