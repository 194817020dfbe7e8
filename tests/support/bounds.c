#include "tests/support/bounds.h"

#include <math.h>

static allowed_range exactly(quad value) {
    return (allowed_range){value, value, quad_is_nan(value)};
}

static allowed_range around(quad value, quad error) {
    return (allowed_range){value - error, value + error, false};
}

/* The multiple of S, from the coarser of the two types. */
static quad tolerance(rj_stat stat, rj_dtype input, rj_dtype result) {
    if (input == RJ_F16 || input == RJ_BF16 || result == RJ_F16 || result == RJ_BF16)
        return 0x1p-18;
    if (input == RJ_F32 || result == RJ_F32)
        return 0x1p-40;
    return stat == RJ_VAR || stat == RJ_STD ? 0x1p-36 : 0x1p-45;
}

/* A real result on its way to an integer has an ulp of f64. */
static quad ulp(rj_dtype result, quad value) {
    return quad_is_finite(value) ? element_ulp(is_float(result) ? result : RJ_F64, value) : 0;
}

static allowed_range log_sum_range(const exact_result *exact, rj_dtype input, rj_dtype result) {
    const quad error = ulp(result, exact->sum) + tolerance(RJ_SUM, input, result) * exact->scale;
    const allowed_range sums = around(exact->sum, error);
    if (sums.high < 0)
        return exactly(NAN);
    const quad low = quad_log(quad_max(sums.low, 0)), high = quad_log(sums.high);
    return (allowed_range){low - 2 * ulp(result, low), high + 2 * ulp(result, high), sums.low < 0};
}

static bool is_exact(rj_stat stat, quad value, rj_dtype input, rj_dtype result) {
    switch (stat) {
    case RJ_MIN:
    case RJ_MAX:
    case RJ_ABS_MAX:
        return is_float(input) || !is_float(result) || element_convert(result, value) == value;
    case RJ_SUM:
    case RJ_PROD:
    case RJ_MEAN:
    case RJ_L1:
    case RJ_SUM_SQUARE:
        return !is_float(input) && !is_float(result);
    case RJ_WEIGHT_SUM:
    case RJ_VAR:
    case RJ_STD:
    case RJ_L2:
    case RJ_LOG_SUM:
    case RJ_LOGSUMEXP:
        return false;
    default:
        return true;
    }
}

static allowed_range real_range(rj_stat stat, const exact_result *exact, rj_dtype input,
                                rj_dtype result) {
    const quad value = exact->value;
    if (stat == RJ_LOG_SUM && quad_is_finite(exact->sum) && exact->scale != 0)
        return log_sum_range(exact, input, result);
    if (stat == RJ_LOGSUMEXP && quad_is_finite(value))
        return around(value, 8 * ulp(result, quad_max(quad_abs(value), exact->scale)));
    /* A scale of 0 means that all terms are 0, as for the variance of constant data. */
    if (!quad_is_finite(value) || exact->scale == 0 || is_exact(stat, value, input, result))
        return exactly(is_float(result) ? element_convert(result, value) : value);
    const quad error = stat == RJ_PROD ? exact->scale * 0x1p-52 * quad_abs(value)
                                       : exact->scale * tolerance(stat, input, result);
    allowed_range range = around(value, ulp(result, value) + error);
    if (stat == RJ_VAR || stat == RJ_STD)
        range.low = quad_max(range.low, 0);
    return range;
}

static allowed_range with(allowed_range range, quad value) {
    return (allowed_range){-quad_max(-range.low, -value), quad_max(range.high, value), false};
}

allowed_range bounds_with_overflow(allowed_range range, rj_dtype result) {
    if (range.high > element_types[result].highest)
        range.high = INFINITY;
    if (range.low < element_types[result].lowest)
        range.low = -INFINITY;
    return range;
}

allowed_range bounds_of(rj_stat stat, const exact_result *exact, rj_dtype input, rj_dtype result) {
    allowed_range range = real_range(stat, exact, input, result);
    if (is_float(result))
        return bounds_with_overflow(range, result);
    allowed_range whole =
        with(exactly(element_convert(result, range.low)), element_convert(result, range.high));
    if (range.takes_nan)
        whole = with(whole, element_convert(result, NAN));
    return bounds_admit(&range, 0) ? with(whole, 0) : whole;
}

bool bounds_admit(const allowed_range *range, quad value) {
    return quad_is_nan(value) ? range->takes_nan : range->low <= value && value <= range->high;
}
