/* Turns halves into keys, and back. */
#include "jit/tallies/half_key.h"

#include "jit/ir/convert.h"

bool rj_has_keys(const rj_tally_context *c) {
    return c->dtype == RJ_F16 || c->dtype == RJ_BF16;
}

static bool nan_is_on_top(const rj_tally_context *c, bool for_max) {
    return for_max != c->numerics->skips;
}

/* Of one sign. */
static int nan_count(const rj_tally_context *c) {
    return INT16_MAX - rj_half_infinity(c);
}

static ir_value offset_for(const rj_tally_context *c, bool for_max) {
    return ir_constant(rj_integers(c, 16),
                       nan_is_on_top(c, for_max) ? -nan_count(c) : nan_count(c));
}

ir_value rj_key_of(const rj_tally_context *c, ir_value halves, bool for_max) {
    return ir_add(c->b, ir_mirror_negatives(c->b, halves), offset_for(c, for_max));
}

ir_value rj_half_of_key(const rj_tally_context *c, ir_value keys, bool for_max) {
    return ir_mirror_negatives(c->b, ir_sub(c->b, keys, offset_for(c, for_max)));
}

static int tying_offset(const rj_tally_context *c, bool for_max) {
    return nan_is_on_top(c, for_max) ? -nan_count(c) - 1 : nan_count(c);
}

ir_value rj_tying_key_of_nan(const rj_tally_context *c, bool for_max) {
    const int beyond = rj_half_infinity(c) + 1;
    return ir_constant(rj_integers(c, 16),
                       (nan_is_on_top(c, for_max) ? beyond : -beyond) + tying_offset(c, for_max));
}

ir_value rj_tying_key_of(const rj_tally_context *c, ir_value halves, bool for_max) {
    ir_builder *b = c->b;
    ir_value whole = ir_sub(b, ir_mirror_negatives(b, halves), ir_shift_right(b, halves, 15, true));
    ir_value key = ir_add(b, whole, ir_like(whole, tying_offset(c, for_max)));
    ir_value nan = rj_tying_key_of_nan(c, for_max);
    return nan_is_on_top(c, for_max) ? ir_min(b, key, nan) : ir_max(b, key, nan);
}
