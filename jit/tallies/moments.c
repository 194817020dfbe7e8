/* Variance. A block sums the distances d from a shift, and their squares. The shift is the block's
 * first element; if that lay far from the mean, the squares cancel, and the block is read again
 * from its mean. A state keeps its mean as a shift and an offset, so that merges see the distance
 * between two means to full precision. */
#include "jit/convert.h"
#include "jit/elementary.h"
#include "jit/tallies/scale.h"
#include "jit/tallies/tallies.h"

/* An aim has the first three. A 64-bit integer needs two floats, so its aim has an offset too. */
enum { SHIFT, OFFSET, SCALE, COUNT, SPREAD, SPREAD_LOW };
enum { DISTANCES, SQUARES };

static int real_bits(const rj_scope *s) {
    return s->method->precision->real_bits;
}

/* The plain sum gives that of d if there is no shift, or if narrow floats add almost exactly in
 * f64. */
static bool borrows_sum(const rj_scope *s) {
    const bool is_exact =
        real_bits(s) == 64 && s->method->precision->spares_digits && s->dtype != RJ_F64;
    return rj_keeps(s->method, RJ_TALLY_SUM) && (s->unshifted || is_exact);
}

static rj_fields split(const rj_scope *s, ir_value elements) {
    rj_fields x = {0};
    if (s->dtype == RJ_I64 || s->dtype == RJ_U64)
        ir_split_long(s->b, elements, s->dtype == RJ_I64, &x.at[SHIFT], &x.at[OFFSET]);
    else
        x.at[SHIFT] = rj_reals(s, elements, real_bits(s));
    return x;
}

static rj_fields aim(const rj_scope *s, ir_value first) {
    rj_fields aim = split(s, rj_without_nan(s, first));
    if (s->method->scales)
        aim.at[SCALE] = ir_like(aim.at[SHIFT], 1);
    return aim;
}

static rj_fields begin(const rj_scope *s) {
    ir_value zero = ir_constant(rj_floats(s, real_bits(s)), 0);
    return (rj_fields){{[DISTANCES] = borrows_sum(s) ? NULL : zero, [SQUARES] = zero}};
}

static ir_value distance(const rj_scope *s, rj_fields aim, ir_value elements) {
    ir_builder *b = s->b;
    if (s->unshifted)
        return rj_reals(s, rj_without_nan(s, elements), real_bits(s));
    /* A mask register serves lanes of any width, so the sum's conversion can serve here too. */
    const bool shares =
        b->tuning->has_masks && rj_keeps(s->method, RJ_TALLY_SUM) && s->dtype != RJ_F64;
    const rj_fields x = split(s, shares ? rj_without_nan(s, elements) : elements);
    ir_value d = aim.at[SCALE] ? ir_mul_add(b, x.at[SHIFT], aim.at[SCALE], ir_neg(b, aim.at[SHIFT]))
                               : ir_sub(b, x.at[SHIFT], aim.at[SHIFT]);
    if (aim.at[OFFSET])
        d = ir_add(b, d, ir_sub(b, x.at[OFFSET], aim.at[OFFSET]));
    if (!s->method->skips)
        return d;
    return ir_select(b, shares ? rj_is_nan(s, elements) : ir_is_nan(b, x.at[SHIFT]), ir_like(d, 0),
                     d);
}

static rj_fields step(const rj_scope *s, rj_fields sums, rj_fields aim, rj_sample sample) {
    ir_builder *b = s->b;
    ir_value d = ir_named(distance(s, aim, sample.elements), "distance");
    if (sums.at[DISTANCES])
        sums.at[DISTANCES] = rj_add_beside_conversions(s, sums.at[DISTANCES], d);
    sums.at[SQUARES] = ir_mul_add(b, d, d, sums.at[SQUARES]);
    return sums;
}

/* The sum of d is that of x less count * shift. For constant data the two cancel, and a rounding
 * error in the product would pass for spread, so the product is exact with or without FMA. */
static ir_value distances_from_sum(const rj_scope *s, const rj_block *block, ir_value count) {
    ir_builder *b = s->b;
    ir_value sum = rj_real_sum(s, block->totals->of[RJ_TALLY_SUM]).value;
    ir_value shift = block->aims->of[s->tally].at[SHIFT];
    if (s->unshifted)
        return sum;
    if (b->tuning->has_fma)
        return ir_mul_add(b, ir_neg(b, count), shift, sum);
    const ir_pair product = ir_two_product(b, count, shift);
    return ir_sub(b, ir_sub(b, sum, product.high), product.low);
}

/* The count, the mean's offset from the aim, and the spread, which rounding may leave negative. */
static rj_fields summarize(const rj_scope *s, const rj_block *block, int bits) {
    ir_builder *b = s->b;
    const rj_fields totals = block->totals->of[s->tally];
    ir_value count = rj_block_count(s, block, bits);
    ir_value distances = totals.at[DISTANCES];
    if (!distances)
        distances = distances_from_sum(s, block, ir_resize(b, count, real_bits(s), true));
    distances = ir_resize(b, distances, bits, true);
    ir_value one = ir_like(count, 1);
    ir_value offset = ir_mul(b, distances, ir_div(b, one, ir_max(b, count, one)));
    ir_value spread =
        ir_mul_add(b, ir_neg(b, distances), offset, ir_resize(b, totals.at[SQUARES], bits, true));
    return (rj_fields){{[COUNT] = count, [OFFSET] = offset, [SPREAD] = spread}};
}

static ir_value review(const rj_scope *s, const rj_block *block, rj_fields *aim) {
    ir_builder *b = s->b;
    ir_value squares = block->totals->of[s->tally].at[SQUARES];
    ir_value factor = NULL;
    ir_value again = NULL;
    if (aim->at[SCALE]) {
        factor = rj_factor_for_squares(b, aim->at[SCALE], squares, aim->at[SHIFT]);
        again = rj_is_not_one(b, factor);
    }
    if (s->nest->recentres) {
        const rj_fields summary = summarize(s, block, real_bits(s));
        ir_value limit = ir_like(squares, s->nest->max_cancellation);
        ir_value cancels = ir_greater(b, squares, ir_mul(b, summary.at[SPREAD], limit));
        ir_value moves = again ? ir_and(b, cancels, ir_not(b, again)) : cancels;
        ir_value *finest = &aim->at[aim->at[OFFSET] ? OFFSET : SHIFT];
        *finest = ir_select(b, moves, ir_add(b, *finest, summary.at[OFFSET]), *finest);
        again = again ? ir_or(b, again, cancels) : cancels;
    }
    aim->at[SHIFT] = rj_rescale(b, aim->at[SHIFT], factor, 1);
    aim->at[SCALE] = rj_rescale(b, aim->at[SCALE], factor, 1);
    return again;
}

static rj_fields flush(const rj_scope *s, const rj_block *block) {
    ir_builder *b = s->b;
    const int bits = s->nest->state_bits;
    const rj_fields aim = block->aims->of[s->tally];
    rj_fields state = summarize(s, block, bits);
    ir_value zero = ir_like(state.at[SPREAD], 0);
    state.at[SPREAD] = ir_max(b, zero, state.at[SPREAD]);
    state.at[SPREAD_LOW] = s->nest->compensates ? zero : NULL;
    state.at[SCALE] = aim.at[SCALE] ? ir_resize(b, aim.at[SCALE], bits, true) : NULL;
    state.at[SHIFT] = ir_resize(b, aim.at[SHIFT], bits, true);
    if (aim.at[OFFSET]) {
        const ir_pair shift = ir_two_sum(b, aim.at[SHIFT], aim.at[OFFSET]);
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
                        [SPREAD] = rj_rescale(b, state.at[SPREAD], factor, 2),
                        [SPREAD_LOW] = rj_rescale(b, state.at[SPREAD_LOW], factor, 2)}};
}

/* The update of Chan, Golub and LeVeque. */
static rj_fields merge(const rj_scope *s, rj_fields x, rj_fields y) {
    ir_builder *b = s->b;
    if (x.at[SCALE]) {
        ir_value scale = ir_min(b, x.at[SCALE], y.at[SCALE]);
        x = at_scale(b, x, scale);
        y = at_scale(b, y, scale);
    }
    ir_value count = ir_add(b, x.at[COUNT], y.at[COUNT]);
    ir_value shift = x.at[SHIFT];
    if (s->method->skips)
        shift = ir_select(b, ir_equal(b, x.at[COUNT], ir_like(count, 0)), y.at[SHIFT], shift);
    ir_value gap = ir_add(b, ir_sub(b, y.at[SHIFT], shift), ir_sub(b, y.at[OFFSET], x.at[OFFSET]));
    ir_value move = ir_mul(b, gap, ir_div(b, y.at[COUNT], ir_max(b, count, ir_like(count, 1))));
    ir_value gain = ir_mul_add(b, ir_mul(b, gap, move), x.at[COUNT], y.at[SPREAD]);
    const ir_pair spread = ir_two_sum(b, x.at[SPREAD], gain);
    ir_pair mean = {shift, ir_add(b, x.at[OFFSET], move)};
    if (x.at[SPREAD_LOW]) {
        x.at[SPREAD_LOW] = ir_add(b, ir_add(b, x.at[SPREAD_LOW], y.at[SPREAD_LOW]), spread.low);
        mean = ir_two_sum(b, mean.high, mean.low);
    }
    x.at[SHIFT] = mean.high;
    x.at[OFFSET] = mean.low;
    x.at[COUNT] = count;
    x.at[SPREAD] = spread.high;
    return x;
}

const rj_tally_builder rj_moments_builder = {.aim = aim,
                                             .begin = begin,
                                             .step = step,
                                             .fold = rj_add_fields,
                                             .review = review,
                                             .flush = flush,
                                             .merge = merge};

rj_scaled rj_moments_spread(const rj_scope *s, rj_fields state) {
    ir_value low = state.at[SPREAD_LOW];
    return (rj_scaled){low ? ir_add(s->b, state.at[SPREAD], low) : state.at[SPREAD],
                       state.at[SCALE]};
}
