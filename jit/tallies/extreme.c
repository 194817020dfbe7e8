/* min, max and abs_max. NaN either sticks or, when it is skipped, stands for "nothing yet". */
#include "jit/convert.h"
#include "jit/tallies/key.h"
#include "jit/tallies/tallies.h"

#include <math.h>

static bool compares_signed(const rj_scope *s) {
    return rj_has_keys(s) || (rj_dtypes[s->dtype].is_signed && s->tally != RJ_TALLY_ABS_MAX);
}

static bool is_max(const rj_scope *s) {
    return s->tally != RJ_TALLY_MIN;
}

ir_value rj_weakest(const rj_scope *s, bool of_max) {
    const int bits = 8 * rj_dtypes[s->dtype].bytes;
    if (rj_has_keys(s) && s->tally == RJ_TALLY_ABS_MAX && !s->method->skips)
        return rj_key_of(s, ir_constant(rj_integers(s, bits), 0), true);
    if (rj_dtypes[s->dtype].is_float && !rj_has_keys(s)) {
        const double lowest = s->tally == RJ_TALLY_ABS_MAX ? 0 : -INFINITY;
        return ir_constant(rj_floats(s, bits), s->method->skips ? NAN : of_max ? lowest : INFINITY);
    }
    const int64_t highest = compares_signed(s) ? INT64_MAX >> (64 - bits) : -1;
    if (s->dtype == RJ_BOOL)
        return ir_constant_bits(rj_integers(s, bits), !of_max);
    return ir_constant_bits(rj_integers(s, bits), of_max ? ~highest : highest);
}

static ir_value extreme_of(const rj_scope *s, ir_value best, ir_value x) {
    ir_builder *b = s->b;
    if (!ir_is_float(x) && !compares_signed(s))
        return ir_intrinsic(b, is_max(s) ? "llvm.umax" : "llvm.umin", (ir_value[]){x, best}, 2);
    ir_value plain = is_max(s) ? ir_max(b, x, best) : ir_min(b, x, best);
    if (!ir_is_float(x))
        return plain;
    if (s->method->skips || b->tuning->has_masks)
        return ir_select(b, ir_is_nan(b, s->method->skips ? best : x), x, plain);
    /* A lane of ones is a NaN, and an `or` is cheaper than a blend. */
    ir_value ones = ir_resize(b, ir_is_nan(b, x), ir_bits(x), true);
    return ir_as_float(b, ir_or(b, ir_as_bits(b, plain), ones));
}

static rj_fields begin(const rj_scope *s) {
    return (rj_fields){{rj_weakest(s, is_max(s))}};
}

static rj_fields merge(const rj_scope *s, rj_fields x, rj_fields y) {
    return (rj_fields){{extreme_of(s, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_scope *s, rj_fields best, rj_fields aim, rj_sample sample) {
    (void)aim;
    const bool of_size = s->tally == RJ_TALLY_ABS_MAX && rj_dtypes[s->dtype].is_signed;
    ir_value x = sample.elements;
    if (rj_has_keys(s))
        x = rj_key_of(s, of_size ? rj_unsigned_bits(s, x) : x, is_max(s));
    else
        x = of_size ? ir_abs(s->b, x) : ir_decode(s->b, x, s->dtype);
    return merge(s, best, (rj_fields){{x}});
}

const rj_tally_builder rj_extreme_builder = {
    .begin = begin, .step = step, .fold = merge, .merge = merge};

ir_value rj_extreme_value(const rj_scope *s, rj_fields state) {
    if (!rj_has_keys(s))
        return state.at[0];
    return ir_decode(s->b, rj_half_of_key(s, state.at[0], is_max(s)), s->dtype);
}
