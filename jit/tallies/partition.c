/* The divisor of a softmax: the sum of exp(scale (x - shift)), times 2^BIAS so that no term that
 * matters is subnormal.
 *
 * A preview finds each block's peak, but the shift is not simply that. x - peak is rounded, and
 * many small terms would all pass that error on to the largest result. So the shift is 0 while the
 * peak lies within some room of 0, then trails it by that room, and is the peak itself only far
 * out. Either way, x - shift is exact for every x within that room of the peak. */
#include "jit/ir/convert.h"
#include "jit/ir/vector.h"
#include "jit/tallies/tallies.h"

#include <float.h>
#include <math.h>

enum {
    SUM = RJ_PARTITION_SUM,
    SUM_LOW = RJ_PARTITION_SUM_LOW,
    SHIFT = RJ_PARTITION_SHIFT,
    SCALE = RJ_PARTITION_SCALE,
    PENDING /* among the accumulators: a term that is not yet in the sum */
};

/* The peak's own term lies within e^ROOM, or 2^37.5, of 2^BIAS. In f32 that leaves 126 halvings
 * below it, and above it the doublings for 2^48 such terms. */
enum { ROOM = 26, BIAS = 39 };

static const double log2e_low = 0x1.777d0ffda0d24p-56;

/* A log_softmax leaves no room, so that its peak has a whole term, which its log can take off. A
 * scale of 0 leaves all the room there is, and every term is whole. */
rj_exp_rate rj_exp_rate_of(ir_builder *b, const rj_numerics *numerics, ir_value scale) {
    const int bits = numerics->exp_bits;
    const ir_pair product = ir_two_product(b, scale, ir_like(scale, M_LOG2E));
    ir_value high = ir_resize(b, product.high, bits, true);
    ir_value low = ir_add(b, ir_sub(b, product.high, ir_resize(b, high, 64, true)),
                          ir_mul_add(b, scale, ir_like(scale, log2e_low), product.low));
    const int zero_exponent = -(bits == 32 ? FLT_MAX_EXP : DBL_MAX_EXP) + 1 - BIAS;
    ir_value floor = ir_div(b, ir_like(scale, zero_exponent), product.high);
    ir_value room = ir_div(b, ir_like(scale, ROOM), scale);
    if (numerics->recipe->norm == RJ_NORM_LOG_SOFTMAX)
        room = rj_unless(b, ir_greater(b, scale, ir_like(scale, 0)), room, 0);
    return (rj_exp_rate){scale,
                         {high, ir_resize(b, low, bits, true)},
                         ir_resize(b, floor, bits, true),
                         ir_resize(b, room, bits, true)};
}

static ir_value in_lanes(const rj_tally_context *c, ir_value scalar) {
    return ir_splat(c->b, scalar, c->width);
}

ir_value rj_logits(const rj_tally_context *c, ir_value elements) {
    ir_value x = rj_reals(c, elements, c->numerics->exp_bits);
    return c->numerics->recipe->negates ? ir_neg(c->b, x) : x;
}

/* The preview. It passes over a NaN, which then spoils the sum by its own term. It starts from a
 * finite number, so that terms of -inf come out as 0. */

static rj_fields begin_peak(const rj_tally_context *c) {
    const int bits = c->numerics->exp_bits;
    return (rj_fields){{ir_constant(rj_floats(c, bits), bits == 32 ? -FLT_MAX : -DBL_MAX)}};
}

static rj_fields higher(const rj_tally_context *c, rj_fields x, rj_fields y) {
    return (rj_fields){{ir_max(c->b, y.at[0], x.at[0])}};
}

static rj_fields step_peak(const rj_tally_context *c, rj_fields peak, rj_fields adjustment,
                           rj_sample sample) {
    (void)adjustment;
    ir_value x = rj_unless(c->b, sample.masked, rj_logits(c, sample.elements), -INFINITY);
    return higher(c, peak, (rj_fields){{x}});
}

const rj_tally_builder rj_peak_builder = {.begin = begin_peak, .step = step_peak, .fold = higher};

/* The sum */

static rj_fields adjustment(const rj_tally_context *c, ir_value peak) {
    ir_builder *b = c->b;
    ir_value room = in_lanes(c, c->rate->room);
    ir_value trailing = ir_max(b, ir_sub(b, peak, room), ir_like(peak, 0));
    ir_value is_far = ir_or(b, ir_less(b, peak, ir_neg(b, room)), ir_greater(b, trailing, room));
    return (rj_fields){{[SHIFT] = ir_select(b, is_far, peak, trailing)}};
}

static ir_value whole_term(const rj_tally_context *c, int bits) {
    return ir_constant(rj_floats(c, bits), ldexp(1, BIAS));
}

static bool takes_log(const rj_tally_context *c) {
    return c->numerics->recipe->norm == RJ_NORM_LOG_SOFTMAX;
}

/* Plain sums of a block are good enough for a softmax in f16 or bf16. For a log, a lane starts at a
 * whole term, which no other exceeds, so that tiny terms keep their digits beside the peak's. */
static rj_fields begin(const rj_tally_context *c) {
    ir_value whole = whole_term(c, c->numerics->exp_bits);
    ir_value zero = ir_like(whole, 0);
    if (takes_log(c))
        return (rj_fields){{[SUM] = whole, [SUM_LOW] = zero}};
    if (rj_dtypes[c->numerics->recipe->out_dtypes[0]].bytes <= 2)
        return (rj_fields){{[SUM] = zero}};
    return (rj_fields){{[SUM] = zero, [SUM_LOW] = zero, [PENDING] = zero}};
}

/* Dekker's fast two-sum. It is inexact only where a term is larger than the sum so far, and all of
 * those steps together lose about as much as one rounding of the total. */
static rj_fields add_pending(ir_builder *b, rj_fields sums) {
    ir_value sum = ir_add(b, sums.at[SUM], sums.at[PENDING]);
    ir_value lost = ir_add(b, ir_sub(b, sums.at[SUM], sum), sums.at[PENDING]);
    return (rj_fields){{[SUM] = sum, [SUM_LOW] = ir_add(b, sums.at[SUM_LOW], lost)}};
}

static rj_fields close(const rj_tally_context *c, rj_fields sums, ir_value indices) {
    (void)indices;
    if (takes_log(c))
        sums.at[SUM] = ir_sub(c->b, sums.at[SUM], whole_term(c, c->numerics->exp_bits));
    return sums.at[PENDING] ? add_pending(c->b, sums) : sums;
}

static ir_exp_factors term_factors(const rj_tally_context *c, ir_value shift, rj_sample sample) {
    ir_builder *b = c->b;
    const rj_exp_rate *rate = c->rate;
    ir_value depth =
        ir_max(b, in_lanes(c, rate->floor), ir_sub(b, rj_logits(c, sample.elements), shift));
    const ir_pair doublings = {in_lanes(c, rate->doublings.high), in_lanes(c, rate->doublings.low)};
    ir_value left_out = sample.masked;
    /* A masked element may lie above the peak, and its power be anything. */
    ir_exp_factors term = ir_exp2_of_product(b, rj_unless(b, left_out, ir_named(depth, "depth"), 0),
                                             doublings, BIAS, c->schedule->exp_digits);
    term.power = rj_unless(b, left_out, term.power, 0);
    return term;
}

ir_value rj_partition_term(const rj_tally_context *c, ir_value shift, rj_sample sample) {
    const ir_exp_factors factors = term_factors(c, shift, sample);
    return ir_mul(c->b, factors.fraction, factors.power);
}

static ir_pair sum_of(rj_fields fields) {
    return (ir_pair){fields.at[SUM], fields.at[SUM_LOW]};
}

static rj_fields fields_of(ir_pair sum) {
    return (rj_fields){{[SUM] = sum.high, [SUM_LOW] = sum.low}};
}

/* A log keeps no terms, so it need not multiply them out. Otherwise a term is added one step late.
 * The two-sum then does not wait in the core's queue for the exp. */
static rj_fields step(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample) {
    ir_value shift = adjustment.at[SHIFT];
    if (takes_log(c))
        return fields_of(ir_add_exp_to_pair(c->b, sum_of(sums), term_factors(c, shift, sample)));
    if (!sums.at[PENDING])
        return (rj_fields){
            {[SUM] = ir_add(c->b, sums.at[SUM], rj_partition_term(c, shift, sample))}};
    sums = add_pending(c->b, sums);
    sums.at[PENDING] = rj_partition_term(c, shift, sample);
    return sums;
}

static rj_fields fold(const rj_tally_context *c, rj_fields x, rj_fields y) {
    if (!x.at[SUM_LOW])
        return rj_add_fields(c, x, y);
    return fields_of(ir_add_pairs(c->b, sum_of(x), sum_of(y)));
}

/* A merge has no other way to learn the scale. */
static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    ir_builder *b = c->b;
    const ir_pair sum = sum_of(block->totals->of[c->tally]);
    ir_value high = ir_resize(b, sum.high, 64, true);
    return (rj_fields){
        {[SUM] = high,
         [SUM_LOW] = sum.low ? ir_resize(b, sum.low, 64, true) : ir_like(high, 0),
         [SHIFT] = ir_resize(b, block->adjustments->of[c->tally].at[SHIFT], 64, true),
         [SCALE] = in_lanes(c, c->rate->scale)}};
}

/* exp(scale (lower - higher)), with what that exponent loses in its two roundings. */
static ir_exp_parts shrinkage(ir_builder *b, ir_value lower, ir_value higher, ir_value scale) {
    ir_value floor = ir_like(scale, -1400);
    const ir_pair gap = ir_two_sum(b, lower, ir_neg(b, higher));
    const ir_pair depth = ir_two_product(b, gap.high, scale);
    ir_value lost = ir_mul_add(b, gap.low, scale, depth.low);
    lost = ir_select(b, ir_greater(b, depth.high, floor), lost, ir_like(lost, 0));
    ir_exp_parts parts = ir_exp_in_parts(b, ir_max(b, depth.high, floor));
    parts.excess = ir_add(b, parts.excess, ir_mul_add(b, parts.excess, lost, lost));
    return parts;
}

static ir_pair choose_sum(ir_builder *b, ir_value condition, rj_fields yes, rj_fields no) {
    return (ir_pair){ir_select(b, condition, yes.at[SUM], no.at[SUM]),
                     ir_select(b, condition, yes.at[SUM_LOW], no.at[SUM_LOW])};
}

static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    ir_builder *b = c->b;
    ir_value rises = ir_less(b, x.at[SHIFT], y.at[SHIFT]);
    ir_value shift = ir_max(b, x.at[SHIFT], y.at[SHIFT]);
    const ir_exp_parts factor =
        shrinkage(b, ir_min(b, x.at[SHIFT], y.at[SHIFT]), shift, x.at[SCALE]);
    const ir_pair shrunk = ir_shrink_pair(b, choose_sum(b, rises, x, y), factor);
    const ir_pair sum = ir_add_pairs(b, choose_sum(b, rises, y, x), shrunk);
    return (rj_fields){
        {[SUM] = sum.high, [SUM_LOW] = sum.low, [SHIFT] = shift, [SCALE] = x.at[SCALE]}};
}

const rj_tally_builder rj_partition_builder = {.previews = RJ_TALLY_PEAK,
                                               .adjustment = adjustment,
                                               .begin = begin,
                                               .step = step,
                                               .close = close,
                                               .fold = fold,
                                               .flush = flush,
                                               .merge = merge};

ir_value rj_partition_log(const rj_tally_context *c, rj_fields state) {
    ir_builder *b = c->b;
    ir_value whole = whole_term(c, 64);
    ir_value rest = ir_add(b, ir_sub(b, state.at[SUM], whole), state.at[SUM_LOW]);
    rest = ir_mul(b, rest, ir_like(rest, ldexp(1, -BIAS)));
    ir_value has_peak = ir_greater(b, rest, ir_like(rest, -0.5));
    ir_value log =
        ir_log1p(b, ir_max(b, rest, ir_like(rest, 0)), c->numerics->exp_bits == 32 ? 24 : 53);
    return ir_select(b, has_peak, log, ir_like(log, NAN));
}
