/* min, max and abs_max. NaN either sticks or, when it is skipped, stands for "nothing yet". */
#include "jit/ir/convert.h"
#include "jit/tallies/half_key.h"
#include "jit/tallies/tallies.h"

#include <math.h>

static bool compares_signed(const rj_tally_context *c) {
    return rj_has_keys(c) || (rj_dtypes[c->dtype].is_signed && c->tally != RJ_TALLY_ABS_MAX);
}

static bool is_max(const rj_tally_context *c) {
    return c->tally != RJ_TALLY_MIN;
}

/* NaT is the lowest i64, and so 1 less wraps it to the highest. */
static int time_offset(const rj_tally_context *c, bool for_max) {
    const rj_recipe *recipe = c->numerics->recipe;
    return recipe->is_of_times && for_max && !recipe->skip_nan;
}

ir_value rj_time_key_of(const rj_tally_context *c, ir_value elements, bool for_max) {
    return time_offset(c, for_max) ? ir_sub(c->b, elements, ir_like(elements, 1)) : elements;
}

ir_value rj_weakest(const rj_tally_context *c, bool of_max) {
    const int bits = 8 * rj_dtypes[c->dtype].bytes;
    if (rj_has_keys(c) && c->tally == RJ_TALLY_ABS_MAX && !c->numerics->skips)
        return rj_key_of(c, ir_constant(rj_integers(c, bits), 0), true);
    if (rj_dtypes[c->dtype].is_float && !rj_has_keys(c)) {
        const double lowest = c->tally == RJ_TALLY_ABS_MAX ? 0 : -INFINITY;
        return ir_constant(rj_floats(c, bits), c->numerics->skips ? NAN
                                               : of_max           ? lowest
                                                                  : INFINITY);
    }
    const int64_t highest = compares_signed(c) ? INT64_MAX >> (64 - bits) : -1;
    if (c->dtype == RJ_BOOL)
        return ir_constant_bits(rj_integers(c, bits), !of_max);
    return ir_constant_bits(rj_integers(c, bits), of_max ? ~highest : highest);
}

static ir_value extreme_of(const rj_tally_context *c, ir_value best, ir_value x) {
    ir_builder *b = c->b;
    if (!ir_is_float(x) && !compares_signed(c))
        return ir_intrinsic(b, is_max(c) ? "llvm.umax" : "llvm.umin", (ir_value[]){x, best}, 2);
    ir_value plain = is_max(c) ? ir_max(b, x, best) : ir_min(b, x, best);
    if (!ir_is_float(x))
        return plain;
    if (c->numerics->skips || b->tuning->has_masks)
        return ir_select(b, ir_is_nan(b, c->numerics->skips ? best : x), x, plain);
    /* A lane of ones is a NaN, and an `or` is cheaper than a blend. */
    ir_value ones = ir_resize(b, ir_is_nan(b, x), ir_bits(x), true);
    return ir_as_float(b, ir_or(b, ir_as_bits(b, plain), ones));
}

static rj_fields begin(const rj_tally_context *c) {
    return (rj_fields){{rj_weakest(c, is_max(c))}};
}

static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    return (rj_fields){{extreme_of(c, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_tally_context *c, rj_fields best, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    const bool of_size = c->tally == RJ_TALLY_ABS_MAX && rj_dtypes[c->dtype].is_signed;
    ir_value x = rj_time_key_of(c, sample.elements, is_max(c));
    if (rj_has_keys(c))
        x = rj_key_of(c, of_size ? rj_unsigned_bits(c, x) : x, is_max(c));
    else
        x = of_size ? ir_abs(c->b, x) : ir_decode(c->b, x, c->dtype);
    if (sample.masked)
        x = ir_select(c->b, sample.masked, rj_weakest(c, is_max(c)), x);
    return merge(c, best, (rj_fields){{x}});
}

const rj_tally_builder rj_extreme_builder = {
    .begin = begin, .step = step, .fold = merge, .merge = merge};

ir_value rj_extreme_value(const rj_tally_context *c, rj_fields state) {
    if (time_offset(c, is_max(c)))
        return ir_add(c->b, state.at[0], ir_like(state.at[0], 1));
    if (!rj_has_keys(c))
        return state.at[0];
    return ir_decode(c->b, rj_half_of_key(c, state.at[0], is_max(c)), c->dtype);
}
