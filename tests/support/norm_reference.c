#include "tests/support/norm_reference.h"

#include "tests/support/bounds.h"
#include "tests/support/view.h"

#include <math.h>

/* Slices */

static long double eps_of(const rj_op *op) {
    if (op->eps.set)
        return op->eps.value;
    return op->kind == RJ_LAYER_NORM ? 1e-5 : op->kind == RJ_RMS_NORM ? 1e-6 : 1e-12;
}

/* The product is exact. */
static quad scaled(const norm_slice *slice, quad x) {
    return (quad)(double)x * (slice->op->scale.set ? slice->op->scale.value : 1);
}

static void add_exponentials(norm_slice *slice, const quad *values, int64_t count) {
    quad sum = 0;
    slice->centre = -INFINITY;
    for (int64_t i = 0; i < count; i++)
        slice->centre = quad_max(slice->centre, scaled(slice, values[i]));
    for (int64_t i = 0; i < count; i++)
        sum += expl((long double)(scaled(slice, values[i]) - slice->centre));
    slice->divisor = (long double)(slice->op->kind == RJ_SOFTMAX ? sum : quad_log(sum));
}

static void add_powers(norm_slice *slice, const quad *values, int64_t count) {
    const rj_op *op = slice->op;
    const bool is_l1 = op->p.set && op->p.value == 1;
    quad sum = 0;
    if (op->kind == RJ_LAYER_NORM) {
        for (int64_t i = 0; i < count; i++)
            slice->centre += values[i];
        slice->centre /= count;
    }
    for (int64_t i = 0; i < count; i++) {
        const quad distance = values[i] - slice->centre;
        sum += is_l1 ? quad_abs(distance) : distance * distance;
    }
    if (op->kind == RJ_NORMALIZE) {
        slice->spread = is_l1 ? (long double)sum : sqrtl((long double)sum);
        slice->divisor = slice->spread < eps_of(op) ? eps_of(op) : slice->spread;
    } else {
        slice->spread = sqrtl((long double)sum / count);
        slice->divisor = sqrtl((long double)sum / count + eps_of(op));
    }
}

norm_slice norm_slice_of(const rj_op *op, rj_dtype dtype, const quad *values, int64_t count) {
    norm_slice slice = {op, dtype, 0, 0, 0};
    (is_softmax(op) ? add_exponentials : add_powers)(&slice, values, count);
    return slice;
}

/* Results */

static bool is_half(rj_dtype dtype) {
    return element_types[dtype].bytes == 2;
}

static long double ulp(rj_dtype dtype, long double size) {
    return isfinite(size) ? (long double)element_ulp(dtype, size) : 0;
}

static long double error_of_norm(rj_dtype result, long double size) {
    if (is_half(result))
        return ulp(result, size) + 0x1p-18L * size;
    return 4 * ulp(result, size) + (result == RJ_F64 ? 0x1p-36L * size : 0);
}

static norm_result softmax_element(const norm_slice *slice, quad x, rj_dtype result) {
    const long double below = (long double)(slice->centre - scaled(slice, x));
    if (slice->op->kind == RJ_LOG_SOFTMAX) {
        const long double z = -below - slice->divisor;
        return (norm_result){z, .error = (is_half(result) ? 1 : 8) * ulp(result, fmaxl(-z, 1))};
    }
    const long double z = expl(-below) / slice->divisor;
    if (z == 0 || isnan(z))
        return (norm_result){.value = z};
    const long double error = (is_half(result) ? 1 : 8 + below) * ulp(result, z);
    const long double least_normal = ldexpl(1, element_types[result].min_exponent);
    return (norm_result){z, error, .may_be_zero = z - error < least_normal};
}

norm_result norm_element(const norm_slice *slice, quad x, long double weight, long double bias,
                         rj_dtype result) {
    if (is_softmax(slice->op))
        return softmax_element(slice, x, result);
    const long double z = (long double)(x - slice->centre) / slice->divisor;
    const long double size = fabsl(weight) * fmaxl(fabsl(z), 1) + fabsl(bias);
    const bool is_exactly_zero = bias == 0 && (slice->spread == 0 || isinf(slice->spread));
    return (norm_result){z * weight + bias,
                         .error = is_exactly_zero ? 0 : error_of_norm(result, size)};
}

norm_result norm_masked_element(const rj_op *op) {
    return (norm_result){.value = op->kind == RJ_LOG_SOFTMAX ? -INFINITY : 0};
}

/* A statistic has the digits that the result needs of it. */
norm_result norm_statistic(const norm_slice *slice, int output, rj_dtype result) {
    const rj_dtype type = result == RJ_F64 || slice->dtype == RJ_F64 ? RJ_F64 : RJ_F32;
    const bool is_mean = slice->op->kind == RJ_LAYER_NORM && output == 1;
    const long double value = is_mean                           ? (long double)slice->centre
                              : slice->op->kind == RJ_NORMALIZE ? slice->spread
                                                                : 1 / slice->divisor;
    const long double size = is_mean ? fmaxl(fabsl(value), slice->spread) : value;
    const long double error = error_of_norm(type, size) + (is_half(result) ? 0x1p-18L * size : 0);
    return (norm_result){value, size == 0 ? 0 : error, .may_be_nan = is_mean && isinf(value)};
}

bool norm_admits(const norm_result *exact, rj_dtype result, long double got) {
    if (isnan(got) || isnan(exact->value))
        return isnan(got) && (isnan(exact->value) || exact->may_be_nan);
    if (isinf(exact->value))
        return got == exact->value;
    if (fabsl(got - exact->value) <= exact->error || (got == 0 && exact->may_be_zero))
        return true;
    const allowed_range range = bounds_with_overflow(
        (allowed_range){exact->value - exact->error, exact->value + exact->error, false}, result);
    return isinf(got) && bounds_admit(&range, got);
}
