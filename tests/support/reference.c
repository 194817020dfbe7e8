#include "tests/support/reference.h"

#include <gmp.h>
#include <math.h>
#include <stdlib.h>

static exact_result relative(quad value) {
    return (exact_result){.value = value, .scale = quad_abs(value)};
}

/* Roots, logs and exponentials are good to 2^-63, which is a thousandth of f64's ulp. */
static exact_result root(exact_result square) {
    return relative(sqrtl((long double)square.value));
}

/* Sums and products */

static quad weight_of(const slice_values *slice, int64_t i) {
    return slice->weights ? slice->weights[i] : 1;
}

/* Of each value's distance from `centre`, or the size of that, to a power of 0, 1 or 2. */
static exact_result sum_of_powers(const slice_values *slice, quad centre, int power, bool of_size) {
    exact_result result = {0};
    for (int64_t i = 0; i < slice->count; i++) {
        const quad x = slice->values[i] - centre;
        quad term = power == 0 ? 1 : power == 2 ? x * x : of_size ? quad_abs(x) : x;
        if (slice->weights)
            term *= slice->weights[i];
        result.value += term;
        result.scale += quad_abs(term);
    }
    return result;
}

static exact_result sum(const slice_values *slice) {
    return sum_of_powers(slice, 0, 1, false);
}

static exact_result weight_sum(const slice_values *slice) {
    return slice->weights ? sum_of_powers(slice, 0, 0, false) : relative(slice->count);
}

static exact_result mean(const slice_values *slice) {
    const exact_result total = sum(slice);
    const quad weight = weight_sum(slice).value;
    if (weight == 0)
        return relative(NAN);
    return (exact_result){.value = total.value / weight, .scale = total.scale / weight};
}

static exact_result squares_about(const slice_values *slice, quad centre) {
    return sum_of_powers(slice, centre, 2, false);
}

/* Starting from the heaviest value keeps the weighted mean of constant data exact. */
static quad centre_of(const slice_values *slice) {
    if (!slice->weights)
        return mean(slice).value;
    int64_t heaviest = 0;
    for (int64_t i = 1; i < slice->count; i++)
        heaviest = slice->weights[i] > slice->weights[heaviest] ? i : heaviest;
    const quad start = slice->values[heaviest];
    return start + sum_of_powers(slice, start, 1, false).value / weight_sum(slice).value;
}

static exact_result variance(const slice_values *slice) {
    const rj_op *op = slice->op;
    const quad weight = weight_sum(slice).value;
    const quad freedom = weight - (op->correction.set ? op->correction.value : 0);
    if (weight == 0 || (freedom <= 0 && op->skip_nan && is_float(slice->dtype)))
        return relative(NAN);
    return relative(squares_about(slice, centre_of(slice)).value / quad_max(freedom, 0));
}

/* Even binary128 is too short in range, so whole powers of `stride` are counted apart. */
static exact_result product(const slice_values *slice) {
    const quad stride = 0x1p4000L;
    quad value = 1;
    int64_t strides = 0;
    for (int64_t i = 0; i < slice->count; i++) {
        value *= slice->values[i];
        const int beyond = (quad_abs(value) > stride) - (quad_abs(value) < 1 / stride);
        value *= beyond > 0 ? 1 / stride : beyond < 0 ? stride : 1;
        strides += beyond;
    }
    for (int i = 0; i < 2 && i < llabs(strides); i++) /* two are beyond every type */
        value *= strides > 0 ? stride : 1 / stride;
    return (exact_result){.value = value, .scale = slice->count};
}

static void set_integer(mpz_t integer, quad value) {
    mpz_set_ui(integer, (uint64_t)quad_abs(value));
    if (value < 0)
        mpz_neg(integer, integer);
}

/* var, std or l2 of integers, truncated. Gives false beyond where docs/numerics.md promises it. */
static bool truncate_exactly(rj_stat stat, const slice_values *slice, quad *truncated) {
    const double correction = slice->op->correction.value;
    const double freedom = stat == RJ_L2 ? 1 : (double)slice->count - correction;
    if (slice->count == 0 || freedom <= 0 || freedom != floor(freedom))
        return false;
    mpz_t x, total, squares;
    mpz_inits(x, total, squares, NULL);
    for (int64_t i = 0; i < slice->count; i++) {
        set_integer(x, slice->values[i]);
        mpz_add(total, total, x);
        mpz_addmul(squares, x, x);
    }
    mpz_mul_si(squares, squares, slice->count);
    if (stat != RJ_L2)
        mpz_submul(squares, total, total);
    mpz_tdiv_q_ui(squares, squares, (unsigned long)slice->count);
    bool is_promised = stat == RJ_VAR || mpz_sizeinbase(squares, 2) <= 90;
    mpz_tdiv_q_ui(squares, squares, (unsigned long)freedom);
    if (stat != RJ_VAR)
        mpz_sqrt(squares, squares);
    is_promised &= mpz_sizeinbase(squares, 2) <= 63;
    *truncated = mpz_get_ui(squares);
    mpz_clears(x, total, squares, NULL);
    return is_promised;
}

static exact_result wrapped(rj_stat stat, const slice_values *slice, rj_dtype result) {
    uint64_t total = stat == RJ_PROD;
    for (int64_t i = 0; i < slice->count; i++) {
        const quad value = slice->values[i];
        if (quad_is_nan(value))
            return relative(value);
        const quad weight = weight_of(slice, i);
        const uint64_t factor = weight < 0 ? -(uint64_t)-weight : (uint64_t)weight;
        const uint64_t size = (uint64_t)quad_abs(value);
        const uint64_t term = value < 0 && stat != RJ_L1 ? -size : size;
        if (stat == RJ_PROD)
            total *= term;
        else
            total += factor * (stat == RJ_SUM_SQUARE ? term * term : term);
    }
    return relative(element_value(result, total));
}

static exact_result quantized_mean(const slice_values *slice) {
    const rj_quantization *in = &slice->op->in_quantization, *out = &slice->op->out_quantization;
    if (slice->count == 0)
        return relative(out->zero_point);
    const long total = (long)sum(slice).value - in->zero_point * slice->count;
    mpq_t steps, factor;
    mpq_inits(steps, factor, NULL);
    mpq_set_si(steps, total < 0 ? -total : total, (unsigned long)slice->count);
    mpq_canonicalize(steps);
    mpq_set_d(factor, in->scale);
    mpq_mul(steps, steps, factor);
    mpq_set_d(factor, out->scale);
    mpq_div(steps, steps, factor);
    mpq_set_d(factor, 0.5);
    mpq_add(steps, steps, factor);
    const double rounded = floor(mpq_get_d(steps)); /* GMP truncates, so no tie is made here */
    mpq_clears(steps, factor, NULL);
    return relative((total < 0 ? -rounded : rounded) + out->zero_point);
}

/* Extremes and counts */

/* Where the winner is among the values, or -1. NaN beats any number. */
static int64_t winner(rj_stat stat, const slice_values *slice) {
    int64_t best = -1;
    quad best_key = 0;
    for (int64_t step = 0; step < slice->count; step++) {
        const int64_t i = slice->op->last_index ? slice->count - 1 - step : step;
        quad key = stat == RJ_ABS_MAX ? quad_abs(slice->values[i]) : slice->values[i];
        if (stat == RJ_MIN || stat == RJ_ARGMIN)
            key = -key;
        if (quad_is_nan(key))
            return i;
        if (best < 0 || key > best_key) {
            best = i;
            best_key = key;
        }
    }
    return best;
}

static quad extreme(rj_stat stat, const slice_values *slice) {
    const int64_t best = winner(stat, slice);
    if (stat == RJ_ARGMIN || stat == RJ_ARGMAX)
        return best < 0 ? -1 : slice->positions[best];
    const element_type *type = &element_types[slice->dtype];
    if (best < 0 && (is_float(slice->dtype) || slice->op->time_type[0]))
        return NAN;
    if (best < 0)
        return stat == RJ_MIN ? type->highest : stat == RJ_MAX ? type->lowest : 0;
    return stat == RJ_ABS_MAX ? quad_abs(slice->values[best]) : slice->values[best];
}

static int64_t nonzero(const slice_values *slice) {
    int64_t count = 0;
    for (int64_t i = 0; i < slice->count; i++)
        count += slice->values[i] != 0;
    return count;
}

/* Logs */

static exact_result log_sum(const slice_values *slice) {
    exact_result result = sum(slice);
    result.sum = result.value;
    result.value = quad_log(result.sum);
    return result;
}

static exact_result logsumexp(const slice_values *slice) {
    const int64_t best = winner(RJ_MAX, slice);
    const quad top = best < 0 ? -INFINITY : slice->values[best];
    if (!quad_is_finite(top))
        return relative(top);
    quad rest = 0, weighted = quad_abs(top);
    for (int64_t i = 0; i < slice->count; i++) {
        const quad gap = slice->values[i] - top;
        if (i == best || gap < -2000) /* far below any type's smallest value */
            continue;
        const long double head = (long double)gap;
        const quad weight = expl(head) * (1 + (gap - head));
        rest += weight;
        weighted += weight * quad_abs(slice->values[i]);
    }
    return (exact_result){.value = top + log1pl((long double)rest), .scale = weighted / (1 + rest)};
}

exact_result reference(rj_stat stat, const slice_values *slice, rj_dtype result) {
    const bool wraps = !is_float(slice->dtype) && !is_float(slice->weight_dtype) &&
                       !is_float(result) && result != RJ_BOOL;
    quad truncated;
    if (wraps && !slice->weights && (stat == RJ_VAR || stat == RJ_STD || stat == RJ_L2) &&
        truncate_exactly(stat, slice, &truncated))
        return (exact_result){.value = truncated}; /* with a scale of 0, no error is allowed */
    switch (stat) {
    case RJ_SUM:
        return wraps ? wrapped(stat, slice, result) : sum(slice);
    case RJ_PROD:
        return wraps ? wrapped(stat, slice, result) : product(slice);
    case RJ_L1:
        return wraps ? wrapped(stat, slice, result) : sum_of_powers(slice, 0, 1, true);
    case RJ_SUM_SQUARE:
        return wraps ? wrapped(stat, slice, result) : squares_about(slice, 0);
    case RJ_L2:
        return root(squares_about(slice, 0));
    case RJ_MEAN:
        return slice->op->in_quantization.set ? quantized_mean(slice) : mean(slice);
    case RJ_VAR:
        return variance(slice);
    case RJ_STD:
        return root(variance(slice));
    case RJ_MIN:
    case RJ_MAX:
    case RJ_ABS_MAX:
    case RJ_ARGMIN:
    case RJ_ARGMAX:
        return relative(extreme(stat, slice));
    case RJ_ANY:
        return relative(nonzero(slice) > 0);
    case RJ_ALL:
        return relative(nonzero(slice) == slice->count);
    case RJ_COUNT:
        return relative(slice->count);
    case RJ_COUNT_NONZERO:
        return relative(nonzero(slice));
    case RJ_LOG_SUM:
        return log_sum(slice);
    case RJ_LOGSUMEXP:
        return logsumexp(slice);
    case RJ_WEIGHT_SUM:
        return weight_sum(slice);
    }
    return relative(NAN);
}
