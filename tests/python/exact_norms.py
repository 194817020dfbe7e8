"""Each normalisation in long double, with the bound that docs/numerics.md gives it."""

import ml_dtypes
import numpy as np

LONG = np.longdouble
DEFAULT_EPS = {"layer_norm": 1e-5, "rms_norm": 1e-6, "normalize": 1e-12}
SOFTMAXES = ("softmax", "log_softmax")
NAMES = (*DEFAULT_EPS, *SOFTMAXES)


def widened(x):
    x = np.asarray(x)
    return (x.astype(np.float32) if x.dtype == ml_dtypes.bfloat16 else x).astype(LONG)


def ulp(size, dtype):
    info = ml_dtypes.finfo(dtype)
    exponent = np.frexp(np.maximum(np.abs(size), LONG(float(info.smallest_normal))))[1] - 1
    return np.ldexp(LONG(1), exponent - info.nmant)


def norm_of(name, x, axis, used, eps, p):
    """The value before weight and bias, and the statistics."""

    def total(terms):
        return np.where(used, terms, 0).sum(axis, keepdims=True, dtype=LONG)

    if name == "normalize":
        length = total(np.abs(x)) if p == 1 else np.sqrt(total(x * x))
        return x / np.maximum(length, eps), [length]
    count = total(1)
    if name == "rms_norm":
        inverse = 1 / np.sqrt(total(x * x) / count + eps)
        return x * inverse, [inverse]
    # An element of the slice comes off first, so that the mean of what is left loses no digit.
    shift = np.max(x, axis, keepdims=True, where=used & np.isfinite(x), initial=-np.inf)
    shift = np.where(np.isfinite(shift), shift, 0)
    mean = total(x - shift) / count
    centred = x - shift - mean
    inverse = 1 / np.sqrt(total(centred * centred) / count + eps)
    return centred * inverse, [shift + mean, inverse]


def exact_norm(name, x, axis, dtype, used, eps, p=2, weight=None, bias=None):
    z, stats = norm_of(name, x, axis, used, LONG(eps), p)
    weight, bias = widened(1 if weight is None else weight), widened(0 if bias is None else bias)
    size = np.abs(weight) * np.maximum(np.abs(z), 1) + np.abs(bias)
    ulps, share = {2: (1, 2.0**-18), 4: (4, 0), 8: (4, 2.0**-36)}[dtype.itemsize]
    return z * weight + bias, ulps * ulp(size, dtype) + share * size, stats


def exact_softmax(name, x, axis, dtype, used, scale=1.0):
    top = (np.max if scale >= 0 else np.min)(
        x, axis, keepdims=True, where=used, initial=-np.inf if scale >= 0 else np.inf
    )
    below = (x - top) * LONG(scale)
    z = below - np.log(np.where(used, np.exp(below), 0).sum(axis, keepdims=True))
    is_half = dtype.itemsize == 2
    if name == "log_softmax":
        return z, (1 if is_half else 8) * ulp(np.maximum(np.abs(z), 1), dtype)
    tiny = LONG(float(ml_dtypes.finfo(dtype).smallest_normal))
    exact = np.exp(z)
    bound = (1 if is_half else 8 - np.maximum(below, -1e4)) * ulp(exact, dtype)
    return exact, np.where(exact < tiny, np.maximum(bound, exact), bound)


def assert_within(result, exact, bound):
    got, largest = widened(result), LONG(float(ml_dtypes.finfo(result.dtype).max))
    assert got.shape == exact.shape
    is_right = (got == exact) | (np.isnan(got) & np.isnan(exact))
    is_right |= np.isfinite(exact) & (np.abs(got - exact) <= bound)
    is_right |= np.isinf(got) & (got * exact > 0) & (np.abs(exact) + bound > largest)
    assert is_right.all(), f"{got[~is_right]} for {exact[~is_right]}"


@np.errstate(all="ignore")
def assert_normalized(answer, name, x, axis=-1, *, where=True, skip_nan=False, **arguments):
    """`answer` is a result, or a tuple of that and the statistics."""
    result, *stats = map(np.asarray, answer if isinstance(answer, tuple) else [answer])
    x = np.asarray(x)
    if name in SOFTMAXES and x.dtype.kind in "iu":
        x = x.astype(np.float64)
    x, where = widened(x), np.broadcast_to(where, x.shape)
    used = where & ~np.isnan(x) if skip_nan else where
    if name in SOFTMAXES:
        exact, bound = exact_softmax(name, x, axis, result.dtype, used, **arguments)
    else:
        arguments.setdefault("eps", DEFAULT_EPS[name])
        exact, bound, exact_stats = exact_norm(name, x, axis, result.dtype, used, **arguments)
        largest = np.max(np.abs(x), axis, keepdims=True, where=used, initial=0)
        for index, (got, expected) in enumerate(zip(stats, exact_stats, strict=bool(stats))):
            size = np.abs(expected)
            if (name, index) == ("layer_norm", 0):  # an infinite mean may be given as NaN
                size = largest
                expected = np.where(np.isinf(expected) & np.isnan(got), np.nan, expected)
            share = 2.0**-18 if result.itemsize == 2 else 2.0**-36
            assert_within(got, expected, 4 * ulp(size, got.dtype) + share * size)
    left_out = -np.inf if name == "log_softmax" else 0
    assert_within(result, np.where(where, exact, left_out), np.where(where, bound, 0))
