"""Each statistic in exact arithmetic, with the bound that docs/numerics.md gives it."""

import math

import mpmath
import numpy as np
from mpmath import mpf

# Sums and squares of the tests' values fit in far fewer bits, so they are exact.
BITS = 600


def slices(x, axis):
    """The values that each result reduces, in C order."""
    reduced = range(x.ndim) if axis is None else sorted(int(a) % x.ndim for a in np.ravel(axis))
    kept = [a for a in range(x.ndim) if a not in reduced]
    shape = [math.prod(x.shape[a] for a in group) for group in (kept, reduced)]
    return x.transpose(*kept, *reduced).reshape(shape).tolist()


def ulp(value, dtype):
    info = np.finfo(dtype)
    exponent = max(mpmath.frexp(value)[1] - 1, info.minexp) if value else info.minexp
    return mpf(2) ** (exponent - info.nmant)


def ratio(total, count):
    return total / count if count > 0 else total * mpmath.inf


def variance(values, correction, skip_nan):
    if not values or (skip_nan and len(values) <= correction):
        return mpmath.nan
    mean = sum(values) / len(values)
    return ratio(sum((v - mean) ** 2 for v in values), len(values) - correction)


def logsumexp(values):
    """The result, and the size in whose ulps its error counts."""
    if any(map(mpmath.isnan, values)):
        return mpmath.nan, 0
    top = max(values, default=-mpmath.inf)
    if mpmath.isinf(top):
        return top, 0
    terms = [(mpmath.exp(v - top), abs(v)) for v in values if mpmath.isfinite(v)]
    total = sum(weight for weight, _ in terms)
    result = top + mpmath.log(total)
    return result, max(abs(result), sum(weight * size for weight, size in terms) / total)


def slack_of(source, dtype):
    half = np.float16 in (source.type, dtype.type)
    return mpf(2) ** (-18 if half else -40 if dtype == np.float32 else -45)


def real_result(stat, values, source, dtype, correction, skip_nan):
    """The exact result, and the error allowed beyond one ulp."""
    count, sizes = len(values), sum(map(abs, values), mpf(0))
    slack = slack_of(source, dtype)
    if stat == "sum":
        return sum(values, mpf(0)), slack * sizes
    if stat == "mean":
        return ratio(sum(values, mpf(0)), count), slack * ratio(sizes, count)
    if stat == "prod":
        product = math.prod(values, start=mpf(1))
        return product, count * mpf(2) ** -52 * abs(product)
    if stat == "logsumexp":
        result, size = logsumexp(values)
        return result, 7 * ulp(size, dtype)
    if stat == "l2":
        result = mpmath.sqrt(sum(v * v for v in values))
        return result, slack * result
    result = variance(values, correction, skip_nan)
    result = mpmath.sqrt(result) if stat == "std" else result
    return result, max(slack, mpf(2) ** -36 if dtype == np.float64 else 0) * result


def integer_result(stat, values, dtype):
    limits = np.iinfo(dtype)
    if stat == "mean":
        total = sum(values)
        mean = abs(total) // max(len(values), 1) * (-1 if total < 0 else 1)
        return min(max(mean, limits.min), limits.max)
    whole = {"sum": sum, "prod": math.prod}[stat](values)
    return (whole - limits.min) % 2**limits.bits + limits.min


def is_within(got, exact, slack, dtype):
    if mpmath.isnan(exact):
        return math.isnan(got)
    if mpmath.isinf(exact):
        return got == exact
    bound = ulp(exact, dtype) + slack
    if math.isinf(got):
        return got * exact > 0 and abs(exact) + bound > float(np.finfo(dtype).max)
    return abs(mpf(got) - exact) <= bound


def weighted_result(stat, values, weights, source, dtype, correction):
    """As real_result. No weight may be negative in a mean or a variance."""
    slack = slack_of(source, dtype)
    pairs = list(zip(values, weights, strict=True))
    total = sum(weights, mpf(0))
    if stat == "weight_sum":
        return total, slack * total
    if stat in ("sum", "l1", "sum_square", "l2"):
        size = {"sum": lambda v: v, "l1": abs}.get(stat, lambda v: v * v)
        result = sum((w * size(v) for v, w in pairs), mpf(0))
        if stat == "l2":
            return mpmath.sqrt(result), slack * mpmath.sqrt(result)
        return result, slack * sum(abs(w * size(v)) for v, w in pairs)
    if not total:
        return mpmath.nan, 0
    mean = sum(w * v for v, w in pairs) / total
    if stat == "mean":
        return mean, slack * sum(abs(w * v) for v, w in pairs) / total
    result = ratio(sum(w * (v - mean) ** 2 for v, w in pairs), total - correction)
    result = mpmath.sqrt(result) if stat == "std" else result
    return result, max(slack, mpf(2) ** -36 if dtype == np.float64 else 0) * result


def used_elements(x, axis, where, weights, skip_nan):
    """For each result, the values that it uses and their weights."""
    arrays = np.broadcast_arrays(x, where, 1 if weights is None else weights)
    for row in zip(*(slices(array, axis) for array in arrays), strict=True):
        used = [
            (value, weight)
            for value, is_chosen, weight in zip(*row, strict=True)
            if is_chosen and not (skip_nan and math.isnan(value))
        ]
        yield [value for value, _ in used], [weight for _, weight in used]


@mpmath.workprec(BITS)
def assert_exact(result, stat, x, axis, *, correction=0, skip_nan=False, where=True, weights=None):
    dtype = result.dtype
    rows = used_elements(x, axis, where, weights, skip_nan)
    for got, (values, factors) in zip(np.ravel(result).tolist(), rows, strict=True):
        if dtype.kind != "f":
            terms = [v * w for v, w in zip(values, factors, strict=True)]
            assert got == integer_result(stat, terms, dtype), values
            continue
        reals = [mpf(v) for v in values]
        if weights is None and stat != "weight_sum":
            exact, slack = real_result(stat, reals, x.dtype, dtype, correction, skip_nan)
        else:
            factors = [mpf(w) for w in factors]
            exact, slack = weighted_result(stat, reals, factors, x.dtype, dtype, correction)
        assert is_within(got, exact, slack, dtype), f"{got} for {float(exact)} from {values}"
