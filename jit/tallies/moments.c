/* Variance, through M2: the sum of squared distances from the mean. A block sums the distances d
 * from a shift, and their squares; then M2 is the sum of d^2, less (sum of d)^2 / n. For 101, 102
 * and 106, with the first as the shift, that is 26 - 36 / 3 = 14. If the shift lay far from the
 * mean, the two terms cancel, and the block is read again from its mean.
 *
 * A state keeps its mean as a shift and an offset, here 101 and 2, so that a merge sees the gap
 * between two means to full precision. With weights, each term has its weight as a factor, and the
 * count is the sum of the weights. */
#include "jit/ir/convert.h"
#include "jit/ir/elementary.h"
#include "jit/tallies/scale.h"
#include "jit/tallies/tallies.h"

/* The fields of a state. An adjustment has the shift and the scale; and for a 64-bit integer, which
 * takes two floats, the offset too. */
enum {
    SHIFT = RJ_MOMENTS_SHIFT,
    OFFSET = RJ_MOMENTS_OFFSET,
    SCALE = RJ_MOMENTS_SCALE,
    COUNT = RJ_MOMENTS_COUNT,
    M2 = RJ_MOMENTS_M2,
    M2_LOW = RJ_MOMENTS_M2_LOW
};
/* The accumulators. */
enum { DISTANCES, SQUARES };

static int real_bits(const rj_tally_context *c) {
    return c->numerics->precision->real_bits;
}

static rj_fields split(const rj_tally_context *c, ir_value elements) {
    rj_fields x = {0};
    if (c->dtype == RJ_I64 || c->dtype == RJ_U64)
        ir_split_long(c->b, elements, c->dtype == RJ_I64, &x.at[SHIFT], &x.at[OFFSET]);
    else
        x.at[SHIFT] = rj_reals(c, elements, real_bits(c));
    return x;
}

static rj_fields adjustment(const rj_tally_context *c, ir_value first) {
    rj_fields adjustment = split(c, first);
    if (c->numerics->scales)
        adjustment.at[SCALE] = ir_like(adjustment.at[SHIFT], 1);
    return adjustment;
}

static rj_fields begin(const rj_tally_context *c) {
    ir_value zero = ir_constant(rj_floats(c, real_bits(c)), 0);
    return (rj_fields){{[DISTANCES] = c->schedule->borrows_sum ? NULL : zero, [SQUARES] = zero}};
}

static ir_value distance(const rj_tally_context *c, rj_fields adjustment, rj_sample sample) {
    ir_builder *b = c->b;
    const bool shares = c->schedule->shares_nan_mask;
    const rj_fields x = split(c, shares ? rj_used_elements(c, sample) : sample.elements);
    ir_value scale = c->is_quick_look ? NULL : adjustment.at[SCALE];
    ir_value d = scale ? ir_mul_add(b, x.at[SHIFT], scale, ir_neg(b, adjustment.at[SHIFT]))
                       : ir_sub(b, x.at[SHIFT], adjustment.at[SHIFT]);
    if (adjustment.at[OFFSET])
        d = ir_add(b, d, ir_sub(b, x.at[OFFSET], adjustment.at[OFFSET]));
    if (scale && sample.weights)
        d = rj_unless_weightless(b, rj_used_weights(c, sample), x.at[SHIFT], d);
    if (!shares) /* a test of the wide lanes gives a mask of their width */
        sample.elements = x.at[SHIFT];
    return rj_unless(b, rj_is_left_out(c, sample), d, 0);
}

static rj_fields step(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample) {
    ir_value d = ir_named(distance(c, adjustment, sample), "distance");
    if (sample.weights) {
        ir_value weighted = ir_mul(c->b, rj_used_weights(c, sample), d);
        return (rj_fields){{[DISTANCES] = ir_add(c->b, sums.at[DISTANCES], weighted),
                            [SQUARES] = ir_mul_add(c->b, weighted, d, sums.at[SQUARES])}};
    }
    if (sums.at[DISTANCES])
        sums.at[DISTANCES] = rj_add_in_step(c, sums.at[DISTANCES], d);
    sums.at[SQUARES] = rj_add_square(c, sums.at[SQUARES], d);
    return sums;
}

static rj_fields close(const rj_tally_context *c, rj_fields sums, ir_value indices) {
    (void)indices;
    sums.at[SQUARES] = rj_close_squares(c, sums.at[SQUARES]);
    return sums;
}

/* The sum of d is that of x less count * shift. For constant data the two cancel, and a rounding
 * error in the product would pass for variance, so the product is exact with or without FMA. */
static ir_value distances_from_sum(const rj_tally_context *c, const rj_block *block,
                                   ir_value count) {
    ir_builder *b = c->b;
    ir_value sum = rj_real_sum(c, block->totals->of[RJ_TALLY_SUM]).value;
    ir_value shift = block->adjustments->of[c->tally].at[SHIFT];
    if (b->tuning->has_fma)
        return ir_mul_add(b, ir_neg(b, count), shift, sum);
    const ir_pair product = ir_two_product(b, count, shift);
    return ir_sub(b, ir_sub(b, sum, product.high), product.low);
}

/* Nothing is divided by a count of 0 but 0, so any other divisor will do there. */
static ir_value as_divisor(const rj_tally_context *c, ir_value count) {
    if (c->numerics->weighs)
        return rj_unless(c->b, ir_equal(c->b, count, ir_like(count, 0)), count, 1);
    return ir_max(c->b, count, ir_like(count, 1));
}

/* The count, the mean's offset from the shift, and M2, which rounding may leave negative. */
static rj_fields summarize(const rj_tally_context *c, const rj_block *block, int bits) {
    ir_builder *b = c->b;
    const rj_fields totals = block->totals->of[c->tally];
    ir_value count = rj_block_count(c, block, bits);
    ir_value distances = totals.at[DISTANCES];
    if (!distances)
        distances = distances_from_sum(c, block, ir_resize(b, count, real_bits(c), true));
    distances = ir_resize(b, distances, bits, true);
    ir_value offset = ir_mul(b, distances, ir_div(b, ir_like(count, 1), as_divisor(c, count)));
    ir_value m2 =
        ir_mul_add(b, ir_neg(b, distances), offset, ir_resize(b, totals.at[SQUARES], bits, true));
    return (rj_fields){{[COUNT] = count, [OFFSET] = offset, [M2] = m2}};
}

/* Moves the shift by `offset` in the lanes of `moves`. A shift that is no element, or one of little
 * weight, may lie any distance from the mean, and then that sum would keep too few digits. */
static void recentre(const rj_tally_context *c, ir_value moves, ir_value offset,
                     rj_fields *adjustment) {
    ir_builder *b = c->b;
    ir_value *shift = &adjustment->at[SHIFT];
    ir_value *finest = adjustment->at[OFFSET] ? &adjustment->at[OFFSET] : shift;
    ir_value moved = ir_add(b, *finest, offset);
    if (finest != shift) /* only a whole number leaves each half of a distance exact */
        moved = ir_round(b, moved);
    if (finest != shift && (c->numerics->masks || c->numerics->weighs)) {
        ir_value words = ir_round(b, ir_mul(b, moved, ir_like(moved, 0x1p-32)));
        ir_value carry = ir_mul(b, words, ir_like(words, 0x1p32));
        *shift = ir_select(b, moves, ir_add(b, *shift, carry), *shift);
        moved = ir_sub(b, moved, carry);
    } else if (c->numerics->weighs) {
        ir_value noise = ir_mul(b, ir_abs(b, *shift), ir_like(moved, 0x1p-20));
        moved = rj_unless(b, ir_less(b, ir_abs(b, moved), noise), moved, 0);
    }
    *finest = ir_select(b, moves, moved, *finest);
}

static ir_value review(const rj_tally_context *c, const rj_block *block, rj_fields *adjustment) {
    ir_builder *b = c->b;
    ir_value squares = block->totals->of[c->tally].at[SQUARES];
    if (c->numerics->weighs) /* negative weights must not make it look tiny */
        squares = ir_abs(b, squares);
    ir_value factor = NULL;
    ir_value again = NULL;
    if (adjustment->at[SCALE]) {
        factor = rj_factor_for_squares(b, adjustment->at[SCALE], squares, adjustment->at[SHIFT]);
        again = ir_and(b, rj_is_not_one(b, factor),
                       ir_not(b, rj_is_blank(b, squares, adjustment->at[SHIFT])));
    }
    if (c->schedule->recentres) {
        const rj_fields summary = summarize(c, block, real_bits(c));
        ir_value limit = ir_like(squares, c->schedule->max_cancellation);
        ir_value cancels = ir_greater(b, squares, ir_mul(b, summary.at[M2], limit));
        ir_value moves = again ? ir_and(b, cancels, ir_not(b, again)) : cancels;
        recentre(c, moves, summary.at[OFFSET], adjustment);
        again = again ? ir_or(b, again, cancels) : cancels;
    }
    adjustment->at[SHIFT] = rj_rescale(b, adjustment->at[SHIFT], factor, 1);
    adjustment->at[SCALE] = rj_rescale(b, adjustment->at[SCALE], factor, 1);
    return again;
}

static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    ir_builder *b = c->b;
    const int bits = c->schedule->state_bits;
    const rj_fields adjustment = block->adjustments->of[c->tally];
    rj_fields state = summarize(c, block, bits);
    ir_value zero = ir_like(state.at[M2], 0);
    if (!c->numerics->weighs) /* a block of negative weights has a negative M2 */
        state.at[M2] = ir_max(b, zero, state.at[M2]);
    state.at[M2_LOW] = c->schedule->compensates ? zero : NULL;
    state.at[SCALE] = adjustment.at[SCALE];
    if (adjustment.at[SCALE] && !c->numerics->weighs) {
        ir_value squares = block->totals->of[c->tally].at[SQUARES];
        ir_value scale =
            rj_scale_of_squares(b, adjustment.at[SCALE], squares, adjustment.at[SHIFT]);
        state.at[SCALE] = ir_resize(b, scale, bits, true);
        state.at[M2] = ir_abs(b, state.at[M2]);
    }
    state.at[SHIFT] = ir_resize(b, adjustment.at[SHIFT], bits, true);
    if (adjustment.at[OFFSET]) {
        const ir_pair shift = ir_two_sum(b, adjustment.at[SHIFT], adjustment.at[OFFSET]);
        state.at[SHIFT] = shift.high;
        state.at[OFFSET] = ir_add(b, shift.low, state.at[OFFSET]);
    }
    return state;
}

static rj_fields at_scale(ir_builder *b, rj_fields state, ir_value scale) {
    ir_value factor = ir_mul(b, scale, rj_inverse_scale(b, state.at[SCALE]));
    return (rj_fields){{[SHIFT] = rj_rescale(b, state.at[SHIFT], factor, 1),
                        [OFFSET] = rj_rescale(b, state.at[OFFSET], factor, 1),
                        [SCALE] = scale,
                        [COUNT] = state.at[COUNT],
                        [M2] = rj_rescale(b, state.at[M2], factor, 2),
                        [M2_LOW] = rj_rescale(b, state.at[M2_LOW], factor, 2)}};
}

/* A mean of little weight may lie far from the merged one, and must not be where that starts. */
static void put_heavier_first(ir_builder *b, rj_fields *x, rj_fields *y) {
    ir_value swaps = ir_less(b, ir_abs(b, x->at[COUNT]), ir_abs(b, y->at[COUNT]));
    for (int i = 0; i < RJ_MAX_FIELDS; i++) {
        ir_value first = x->at[i];
        if (!first)
            continue;
        x->at[i] = ir_select(b, swaps, y->at[i], first);
        y->at[i] = ir_select(b, swaps, first, y->at[i]);
    }
}

/* The update of Chan, Golub and LeVeque. */
static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    ir_builder *b = c->b;
    if (x.at[SCALE]) {
        ir_value scale = ir_min(b, x.at[SCALE], y.at[SCALE]);
        x = at_scale(b, x, scale);
        y = at_scale(b, y, scale);
    }
    if (c->numerics->weighs)
        put_heavier_first(b, &x, &y);
    ir_value count = ir_add(b, x.at[COUNT], y.at[COUNT]);
    ir_value shift = x.at[SHIFT];
    if (rj_drops(c->numerics))
        shift = ir_select(b, ir_equal(b, x.at[COUNT], ir_like(count, 0)), y.at[SHIFT], shift);
    ir_value gap = ir_add(b, ir_sub(b, y.at[SHIFT], shift), ir_sub(b, y.at[OFFSET], x.at[OFFSET]));
    ir_value move = ir_mul(b, gap, ir_div(b, y.at[COUNT], as_divisor(c, count)));
    ir_value gain = ir_mul_add(b, ir_mul(b, gap, move), x.at[COUNT], y.at[M2]);
    const ir_pair m2 = ir_two_sum(b, x.at[M2], gain);
    ir_pair mean = {shift, ir_add(b, x.at[OFFSET], move)};
    if (x.at[M2_LOW]) {
        x.at[M2_LOW] = ir_add(b, ir_add(b, x.at[M2_LOW], y.at[M2_LOW]), m2.low);
        mean = ir_two_sum(b, mean.high, mean.low);
    }
    x.at[SHIFT] = mean.high;
    x.at[OFFSET] = mean.low;
    x.at[COUNT] = count;
    x.at[M2] = m2.high;
    return x;
}

static rj_fields reweigh(const rj_tally_context *c, rj_fields state, ir_value factor) {
    state.at[COUNT] = rj_rescale(c->b, state.at[COUNT], factor, 1);
    state.at[M2] = rj_rescale(c->b, state.at[M2], factor, 1);
    state.at[M2_LOW] = rj_rescale(c->b, state.at[M2_LOW], factor, 1);
    return state;
}

const rj_tally_builder rj_moments_builder = {.adjustment = adjustment,
                                             .begin = begin,
                                             .step = step,
                                             .close = close,
                                             .fold = rj_add_fields,
                                             .review = review,
                                             .flush = flush,
                                             .merge = merge,
                                             .reweigh = reweigh};

rj_scaled rj_moments_m2(const rj_tally_context *c, rj_fields state) {
    ir_value low = state.at[M2_LOW];
    return (rj_scaled){low ? ir_add(c->b, state.at[M2], low) : state.at[M2], state.at[SCALE]};
}
