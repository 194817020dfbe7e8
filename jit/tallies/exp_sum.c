/* logsumexp, as peak + log(1 + rest). A preview finds each block's peak. The rest leaves out one
 * peak's own 1, so that a tiny rest keeps its digits: for 0 and -50 it is exp(-50), which a sum
 * with 1 would lose. It is multiplied by 2^bias, so that it is never subnormal. */
#include "jit/ir/convert.h"
#include "jit/ir/elementary.h"
#include "jit/tallies/tallies.h"

#include <math.h>

enum { PEAK = RJ_EXP_PEAK, REST = RJ_EXP_REST, REST_LOW = RJ_EXP_REST_LOW };
/* The accumulators: the sum of the terms, and what its roundings have lost. */
enum { TERMS, LOST };

/* Below `floor`, 2^48 terms add up to less than the smallest subnormal. */
typedef struct {
    int bias;
    double floor;
} exp_range;

static const exp_range f32_range = {96, -140};
static const exp_range f64_range = {200, -790};

static const exp_range *lane_range(const rj_tally_context *c) {
    return c->numerics->exp_bits == 32 ? &f32_range : &f64_range;
}

static rj_fields adjustment(const rj_tally_context *c, ir_value preview) {
    ir_builder *b = c->b;
    const rj_tally_context of_max = rj_tally_context_of(b, c->schedule, RJ_TALLY_MAX, c->width);
    ir_value greatest = rj_extreme_value(&of_max, (rj_fields){{preview}});
    ir_value peak = ir_to_float(b, greatest, rj_dtypes[c->dtype].is_signed, c->numerics->exp_bits);
    ir_value nothing = ir_like(peak, -INFINITY);
    if (c->numerics->skips)
        peak = ir_max(b, peak, nothing);
    return (rj_fields){{[PEAK] = c->schedule->block_steps ? peak : nothing}};
}

/* The peak's own term. */
static ir_value whole_term(const rj_tally_context *c) {
    return ir_constant(rj_floats(c, c->numerics->exp_bits), ldexp(1, lane_range(c)->bias));
}

/* A lane starts at a whole term. No later one is larger, so Dekker's fast two-sum is exact. */
static rj_fields begin(const rj_tally_context *c) {
    return (rj_fields){{[TERMS] = whole_term(c), [LOST] = ir_like(whole_term(c), 0)}};
}

/* A depth of NaN counts as the floor. Either it is skipped, or the peak is not finite and so is the
 * result. */
static rj_fields step(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample) {
    ir_builder *b = c->b;
    ir_value x = rj_reals(c, sample.elements, c->numerics->exp_bits);
    ir_value depth = ir_max(b, ir_sub(b, x, adjustment.at[PEAK]), ir_like(x, lane_range(c)->floor));
    depth = rj_unless(b, sample.masked, depth, lane_range(c)->floor);
    const ir_exp_factors term =
        ir_exp_scaled(b, ir_named(depth, "depth"), lane_range(c)->bias, c->schedule->exp_digits);
    const ir_pair sum = ir_add_exp_to_pair(b, (ir_pair){sums.at[TERMS], sums.at[LOST]}, term);
    return (rj_fields){{[TERMS] = sum.high, [LOST] = sum.low}};
}

static rj_fields close(const rj_tally_context *c, rj_fields sums, ir_value indices) {
    (void)indices;
    sums.at[TERMS] = ir_sub(c->b, sums.at[TERMS], whole_term(c));
    return sums;
}

/* While the rest is under a whole term, the fold of the terms is exact too. */
static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    ir_builder *b = c->b;
    const rj_fields totals = block->totals->of[c->tally];
    ir_value narrow = ir_add(b, ir_sub(b, totals.at[TERMS], whole_term(c)), totals.at[LOST]);
    ir_value rest = ir_resize(b, ir_max(b, narrow, ir_like(narrow, 0)), 64, true);
    ir_value peak = block->adjustments->of[c->tally].at[PEAK];
    /* Integers that are all masked have the type's limit as their peak, and no term for it. */
    if (c->numerics->masks && !rj_dtypes[c->dtype].is_float) {
        ir_value half = ir_mul(b, whole_term(c), ir_like(peak, 0.5));
        peak = rj_unless(b, ir_less(b, totals.at[TERMS], half), peak, -INFINITY);
    }
    return (rj_fields){
        {[PEAK] = ir_resize(b, peak, 64, true),
         [REST] = ir_mul(b, rest, ir_like(rest, ldexp(1, f64_range.bias - lane_range(c)->bias))),
         [REST_LOW] = ir_like(rest, 0)}};
}

static ir_pair choose_rest(ir_builder *b, ir_value condition, rj_fields yes, rj_fields no) {
    return (ir_pair){ir_select(b, condition, yes.at[REST], no.at[REST]),
                     ir_select(b, condition, yes.at[REST_LOW], no.at[REST_LOW])};
}

/* The side with the lower peak shrinks. */
static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    ir_builder *b = c->b;
    ir_value rises = ir_or(b, ir_less(b, x.at[PEAK], y.at[PEAK]), ir_is_nan(b, y.at[PEAK]));
    ir_value peak = ir_select(b, rises, y.at[PEAK], x.at[PEAK]);
    ir_value lower = ir_select(b, rises, x.at[PEAK], y.at[PEAK]);
    ir_value depth = ir_max(b, ir_sub(b, lower, peak), ir_like(peak, f64_range.floor));
    const ir_exp_parts shrink =
        ir_exp_in_parts(b, ir_select(b, ir_less(b, lower, peak), depth, ir_like(peak, 0)));

    const ir_pair whole =
        ir_add_to_pair(b, choose_rest(b, rises, x, y), ir_like(peak, ldexp(1, f64_range.bias)));
    const ir_pair shrunk = ir_shrink_pair(b, whole, shrink);
    const ir_pair rest = ir_add_pairs(b, choose_rest(b, rises, y, x), shrunk);
    return (rj_fields){{[PEAK] = peak, [REST] = rest.high, [REST_LOW] = rest.low}};
}

const rj_tally_builder rj_exp_sum_builder = {.previews = RJ_TALLY_MAX,
                                             .adjustment = adjustment,
                                             .begin = begin,
                                             .step = step,
                                             .close = close,
                                             .fold = rj_add_fields,
                                             .flush = flush,
                                             .merge = merge};

ir_value rj_exp_sum_log(const rj_tally_context *c, rj_fields state) {
    ir_builder *b = c->b;
    ir_value rest = ir_add(b, state.at[REST], state.at[REST_LOW]);
    rest = ir_mul(b, rest, ir_like(rest, ldexp(1, -f64_range.bias)));
    return ir_add(b, state.at[PEAK], ir_log1p(b, rest, c->numerics->exp_bits == 32 ? 24 : 53));
}
