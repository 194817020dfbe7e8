"""Results in higher precision, and a contender's distance from them."""

import math

import numpy as np

from compare.contenders.numpy import spell
from compare.data import Array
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
    results = spell(work, x, operands)[0]()
    return [np.asarray(r) for r in (results if isinstance(results, tuple) else [results])]


def is_near(found: Array, exact: Array) -> bool:
    """Whether it is the same statistic. Any order of adding in f32 passes."""
    return bool(np.abs(found - exact).max() <= 1e-3 * np.abs(exact).max())


def error_in_ulps(found: Array, exact: Array) -> float:
    """The largest error, in the spacing of `found`'s type at the exact result; 1 for integers."""
    if found.shape != exact.shape:
        raise ValueError(f"a result has shape {found.shape}, but should have {exact.shape}")
    differs = found != exact
    wide = np.result_type(np.float64, exact.dtype)
    wanted = exact[differs].astype(wide)
    errors = np.abs(found[differs].astype(wide) - wanted)
    if found.dtype.name in FLOATS:
        precision, least = FLOATS[found.dtype.name]
        exponents = np.where(wanted == 0, least, np.frexp(wanted)[1] - precision)
        errors = np.ldexp(errors, -np.maximum(exponents, least))
    worst = float(errors.max(initial=0))
    return math.inf if math.isnan(worst) else worst
