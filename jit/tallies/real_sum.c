/* Float sums of x, |x| or x^2, each perhaps times a weight. Blocks are short enough for plain
 * additions; a long run of merges keeps its rounding errors in a second field. */
#include "jit/ir/elementary.h"
#include "jit/tallies/scale.h"
#include "jit/tallies/tallies.h"

enum { HIGH = RJ_SUM_HIGH, LOW = RJ_SUM_LOW, SCALE = RJ_SUM_SCALE };
/* Weights of both signs can make a sum of large squares small. A second accumulator then adds the
 * sizes of the terms, and the scale goes by those. */
enum { SIZES = LOW };

static int power_of(const rj_tally_context *c) {
    return c->tally == RJ_TALLY_SQUARE_SUM ? 2 : 1;
}

static ir_type lanes(const rj_tally_context *c) {
    return rj_floats(c, c->numerics->precision->real_bits);
}

static rj_fields adjustment(const rj_tally_context *c, ir_value first) {
    (void)first;
    if (!c->numerics->scales)
        return (rj_fields){0};
    const bool starts_high = c->numerics->weighs && power_of(c) == 1;
    return (rj_fields){.at[SCALE] = starts_high ? rj_first_weighted_scale(lanes(c))
                                                : ir_constant(lanes(c), 1)};
}

static rj_fields begin(const rj_tally_context *c) {
    ir_value zero = ir_constant(lanes(c), 0);
    const bool has_sizes = c->numerics->weighs && c->numerics->scales && power_of(c) == 2;
    return (rj_fields){{[HIGH] = zero, [SIZES] = has_sizes ? zero : NULL}};
}

static rj_fields add_weighted_squares(const rj_tally_context *c, rj_fields sums, ir_value scale,
                                      rj_sample sample) {
    ir_builder *b = c->b;
    ir_value weights = rj_used_weights(c, sample);
    ir_value plain = rj_used_reals(c, sample, 64);
    ir_value x = rj_rescale(b, plain, scale, 1);
    if (sums.at[SIZES]) {
        x = rj_unless_weightless(b, weights, plain, x);
        sums.at[SIZES] = ir_mul_add(b, ir_mul(b, ir_abs(b, weights), x), x, sums.at[SIZES]);
    }
    sums.at[HIGH] = ir_mul_add(b, ir_mul(b, weights, x), x, sums.at[HIGH]);
    return sums;
}

static rj_fields weighted_step(const rj_tally_context *c, rj_fields sums, ir_value scale,
                               rj_sample sample) {
    if (c->tally == RJ_TALLY_SQUARE_SUM)
        return add_weighted_squares(c, sums, scale, sample);
    ir_value x = rj_reals(c, sample.elements, 64);
    x = rj_rescale(c->b, c->tally == RJ_TALLY_ABS_SUM ? ir_abs(c->b, x) : x, scale, 1);
    sums.at[HIGH] = rj_add_weighted(c, sums.at[HIGH], sample, x);
    return sums;
}

static rj_fields step(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample) {
    if (sample.weights)
        return weighted_step(c, sums, adjustment.at[SCALE], sample);
    ir_builder *b = c->b;
    ir_value x = sample.elements;
    if (c->tally == RJ_TALLY_ABS_SUM)
        sample.elements = ir_is_float(x) ? ir_abs(b, x) : rj_unsigned_bits(c, x);
    x = rj_used_reals(c, sample, c->numerics->precision->real_bits);
    ir_value scale = c->is_quick_look ? NULL : adjustment.at[SCALE];
    if (c->tally == RJ_TALLY_SQUARE_SUM)
        sums.at[HIGH] = rj_add_square(c, sums.at[HIGH], rj_rescale(b, x, scale, 1));
    else
        sums.at[HIGH] =
            scale ? ir_mul_add(b, x, scale, sums.at[HIGH]) : rj_add_in_step(c, sums.at[HIGH], x);
    return sums;
}

static rj_fields close(const rj_tally_context *c, rj_fields sums, ir_value indices) {
    (void)indices;
    if (c->tally == RJ_TALLY_SQUARE_SUM)
        sums.at[HIGH] = rj_close_squares(c, sums.at[HIGH]);
    return sums;
}

static ir_value review(const rj_tally_context *c, const rj_block *block, rj_fields *adjustment) {
    if (!c->numerics->scales)
        return NULL;
    const rj_fields totals = block->totals->of[c->tally];
    ir_value sum = totals.at[SIZES] ? totals.at[SIZES] : totals.at[HIGH];
    ir_value scale = adjustment->at[SCALE];
    ir_value factor = power_of(c) == 2      ? rj_factor_for_squares(c->b, scale, sum, NULL)
                      : c->numerics->weighs ? rj_factor_for_weighted_sum(c->b, scale, sum)
                                            : rj_factor_for_sum(c->b, scale, sum);
    adjustment->at[SCALE] = ir_mul(c->b, adjustment->at[SCALE], factor);
    ir_value again = rj_is_not_one(c->b, factor);
    return power_of(c) == 2 ? ir_and(c->b, again, ir_not(c->b, rj_is_blank(c->b, sum, NULL)))
                            : again;
}

static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    const int bits = c->schedule->state_bits;
    ir_value sum = block->totals->of[c->tally].at[HIGH];
    ir_value scale = block->adjustments->of[c->tally].at[SCALE];
    if (scale && power_of(c) == 2 && !c->numerics->weighs) {
        scale = rj_scale_of_squares(c->b, scale, sum, NULL);
        sum = ir_abs(c->b, sum);
    }
    sum = ir_resize(c->b, sum, bits, true);
    return (rj_fields){{[HIGH] = sum,
                        [LOW] = c->schedule->compensates ? ir_like(sum, 0) : NULL,
                        [SCALE] = scale ? ir_resize(c->b, scale, bits, true) : NULL}};
}

static rj_fields at_scale(const rj_tally_context *c, rj_fields state, ir_value scale) {
    ir_value factor = ir_mul(c->b, scale, rj_inverse_scale(c->b, state.at[SCALE]));
    return (rj_fields){{[HIGH] = rj_rescale(c->b, state.at[HIGH], factor, power_of(c)),
                        [LOW] = rj_rescale(c->b, state.at[LOW], factor, power_of(c)),
                        [SCALE] = scale}};
}

static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    ir_builder *b = c->b;
    if (x.at[SCALE]) {
        ir_value scale = ir_min(b, x.at[SCALE], y.at[SCALE]);
        x = at_scale(c, x, scale);
        y = at_scale(c, y, scale);
    }
    const ir_pair sum = ir_two_sum(b, x.at[HIGH], y.at[HIGH]);
    x.at[HIGH] = sum.high;
    if (x.at[LOW])
        x.at[LOW] = ir_add(b, ir_add(b, x.at[LOW], y.at[LOW]), sum.low);
    return x;
}

static rj_fields reweigh(const rj_tally_context *c, rj_fields state, ir_value factor) {
    state.at[HIGH] = rj_rescale(c->b, state.at[HIGH], factor, 1);
    state.at[LOW] = rj_rescale(c->b, state.at[LOW], factor, 1);
    return state;
}

const rj_tally_builder rj_real_sum_builder = {.adjustment = adjustment,
                                              .begin = begin,
                                              .step = step,
                                              .close = close,
                                              .fold = rj_add_fields,
                                              .review = review,
                                              .flush = flush,
                                              .merge = merge,
                                              .reweigh = reweigh};

rj_scaled rj_real_sum(const rj_tally_context *c, rj_fields state) {
    ir_value sum = state.at[HIGH];
    ir_value low = state.at[LOW];
    /* The error of an infinite sum is NaN. */
    if (low)
        sum = ir_select(c->b, ir_is_nan(c->b, low), sum, ir_add(c->b, sum, low));
    return (rj_scaled){sum, state.at[SCALE]};
}
