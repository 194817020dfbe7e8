/* Float sums of x, |x| or x^2. Blocks are short enough for plain additions; a long run of merges
 * keeps its rounding errors in a second field. */
#include "jit/elementary.h"
#include "jit/tallies/scale.h"
#include "jit/tallies/tallies.h"

enum { HIGH, LOW, SCALE };

static int power_of(const rj_scope *s) {
    return s->tally == RJ_TALLY_SQUARE_SUM ? 2 : 1;
}

static ir_type lanes(const rj_scope *s) {
    return rj_floats(s, s->method->precision->real_bits);
}

static rj_fields aim(const rj_scope *s, ir_value first) {
    (void)first;
    return (rj_fields){.at[SCALE] = s->method->scales ? ir_constant(lanes(s), 1) : NULL};
}

static rj_fields begin(const rj_scope *s) {
    return (rj_fields){.at[HIGH] = ir_constant(lanes(s), 0)};
}

static rj_fields step(const rj_scope *s, rj_fields sums, rj_fields aim, rj_sample sample) {
    ir_builder *b = s->b;
    ir_value x = rj_without_nan(s, sample.elements);
    if (s->tally == RJ_TALLY_ABS_SUM)
        x = ir_is_float(x) ? ir_abs(b, x) : rj_unsigned_bits(s, x);
    x = rj_reals(s, x, s->method->precision->real_bits);
    ir_value factor = s->unshifted ? NULL : aim.at[SCALE];
    if (s->tally == RJ_TALLY_SQUARE_SUM)
        factor = x = rj_rescale(b, x, factor, 1);
    sums.at[HIGH] = factor ? ir_mul_add(b, x, factor, sums.at[HIGH])
                           : rj_add_beside_conversions(s, sums.at[HIGH], x);
    return sums;
}

static ir_value review(const rj_scope *s, const rj_block *block, rj_fields *aim) {
    if (!s->method->scales)
        return NULL;
    ir_value sum = block->totals->of[s->tally].at[HIGH];
    ir_value factor = power_of(s) == 2 ? rj_factor_for_squares(s->b, aim->at[SCALE], sum, NULL)
                                       : rj_factor_for_sum(s->b, aim->at[SCALE], sum);
    aim->at[SCALE] = ir_mul(s->b, aim->at[SCALE], factor);
    return rj_is_not_one(s->b, factor);
}

static rj_fields flush(const rj_scope *s, const rj_block *block) {
    const int bits = s->nest->state_bits;
    ir_value sum = ir_resize(s->b, block->totals->of[s->tally].at[HIGH], bits, true);
    ir_value scale = block->aims->of[s->tally].at[SCALE];
    return (rj_fields){{[HIGH] = sum,
                        [LOW] = s->nest->compensates ? ir_like(sum, 0) : NULL,
                        [SCALE] = scale ? ir_resize(s->b, scale, bits, true) : NULL}};
}

static rj_fields at_scale(const rj_scope *s, rj_fields state, ir_value scale) {
    ir_value factor = ir_mul(s->b, scale, rj_inverse_scale(s->b, state.at[SCALE]));
    return (rj_fields){{[HIGH] = rj_rescale(s->b, state.at[HIGH], factor, power_of(s)),
                        [LOW] = rj_rescale(s->b, state.at[LOW], factor, power_of(s)),
                        [SCALE] = scale}};
}

static rj_fields merge(const rj_scope *s, rj_fields x, rj_fields y) {
    ir_builder *b = s->b;
    if (x.at[SCALE]) {
        ir_value scale = ir_min(b, x.at[SCALE], y.at[SCALE]);
        x = at_scale(s, x, scale);
        y = at_scale(s, y, scale);
    }
    const ir_pair sum = ir_two_sum(b, x.at[HIGH], y.at[HIGH]);
    x.at[HIGH] = sum.high;
    if (x.at[LOW])
        x.at[LOW] = ir_add(b, ir_add(b, x.at[LOW], y.at[LOW]), sum.low);
    return x;
}

const rj_tally_builder rj_real_sum_builder = {.aim = aim,
                                              .begin = begin,
                                              .step = step,
                                              .fold = rj_add_fields,
                                              .review = review,
                                              .flush = flush,
                                              .merge = merge};

rj_scaled rj_real_sum(const rj_scope *s, rj_fields state) {
    ir_value sum = state.at[HIGH];
    ir_value low = state.at[LOW];
    /* The error of an infinite sum is NaN. */
    if (low)
        sum = ir_select(s->b, ir_is_nan(s->b, low), sum, ir_add(s->b, sum, low));
    return (rj_scaled){sum, state.at[SCALE]};
}
