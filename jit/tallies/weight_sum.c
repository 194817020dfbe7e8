/* The sum of the weights that are used. It is a float sum, but its scale is that of the weights,
 * and so of every weighted tally. A mean or a variance is the same at any such scale. So if a
 * block's weights add up to something far from 1, it is read again with weights that add up to
 * about 1. */
#include "jit/tallies/scale.h"
#include "jit/tallies/tallies.h"

#include <math.h>

enum { HIGH = RJ_SUM_HIGH, SCALE = RJ_SUM_SCALE };

static rj_fields adjustment(const rj_tally_context *c, ir_value first) {
    (void)first;
    return (rj_fields){.at[SCALE] =
                           c->numerics->scales_weights ? ir_constant(rj_floats(c, 64), 1) : NULL};
}

static rj_fields begin(const rj_tally_context *c) {
    return (rj_fields){.at[HIGH] = ir_constant(rj_floats(c, 64), 0)};
}

static rj_fields step(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    sums.at[HIGH] = rj_add_weighted(c, sums.at[HIGH], sample, NULL);
    return sums;
}

/* A scale changes once. NaN counts as large, since sums that overflowed both ways give it. */
static ir_value review(const rj_tally_context *c, const rj_block *block, rj_fields *adjustment) {
    if (!c->numerics->scales_weights)
        return NULL;
    ir_builder *b = c->b;
    ir_value size = ir_abs(b, block->totals->of[c->tally].at[HIGH]);
    ir_value is_tiny =
        ir_and(b, ir_less(b, size, ir_like(size, 0x1p-64)), ir_greater(b, size, ir_like(size, 0)));
    ir_value is_far = ir_or(b, is_tiny, ir_not(b, ir_less(b, size, ir_like(size, 0x1p64))));
    ir_value again = ir_and(b, is_far, ir_not(b, rj_is_not_one(b, adjustment->at[SCALE])));

    size = ir_max(b, ir_min(b, size, ir_like(size, 0x1p1022)), ir_like(size, 0x1p-1022));
    ir_value power = ir_and(b, ir_as_bits(b, size), ir_as_bits(b, ir_like(size, INFINITY)));
    adjustment->at[SCALE] =
        ir_select(b, again, rj_inverse_scale(b, ir_as_float(b, power)), adjustment->at[SCALE]);
    return again;
}

static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    return rj_real_sum_builder.flush(c, block);
}

/* rj_merge_bundles has given both the same scale. */
static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    ir_value scale = x.at[SCALE];
    x.at[SCALE] = y.at[SCALE] = NULL;
    rj_fields sum = rj_real_sum_builder.merge(c, x, y);
    sum.at[SCALE] = scale;
    return sum;
}

static rj_fields reweigh(const rj_tally_context *c, rj_fields state, ir_value factor) {
    return rj_real_sum_builder.reweigh(c, state, factor);
}

const rj_tally_builder rj_weight_sum_builder = {.adjustment = adjustment,
                                                .begin = begin,
                                                .step = step,
                                                .fold = rj_add_fields,
                                                .review = review,
                                                .flush = flush,
                                                .merge = merge,
                                                .reweigh = reweigh};
