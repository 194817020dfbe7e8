#include "jit/tallies/key.h"

bool rj_has_keys(const rj_scope *s) {
    return s->dtype == RJ_F16 || s->dtype == RJ_BF16;
}

static bool nan_is_on_top(const rj_scope *s, bool for_max) {
    return for_max != s->method->skips;
}

/* Of one sign. */
static int nan_count(const rj_scope *s) {
    return INT16_MAX - rj_half_infinity(s);
}

/* Its own inverse. */
static ir_value mirror_negatives(ir_builder *b, ir_value x) {
    return ir_xor(b, x,
                  ir_and(b, ir_shift_right(b, x, 15, true), ir_opaque(b, ir_like(x, INT16_MAX))));
}

static ir_value offset_for(const rj_scope *s, bool for_max) {
    return ir_constant(rj_integers(s, 16),
                       nan_is_on_top(s, for_max) ? -nan_count(s) : nan_count(s));
}

ir_value rj_key_of(const rj_scope *s, ir_value halves, bool for_max) {
    return ir_add(s->b, mirror_negatives(s->b, halves), offset_for(s, for_max));
}

ir_value rj_half_of_key(const rj_scope *s, ir_value keys, bool for_max) {
    return mirror_negatives(s->b, ir_sub(s->b, keys, offset_for(s, for_max)));
}

static int tying_offset(const rj_scope *s, bool for_max) {
    return nan_is_on_top(s, for_max) ? -nan_count(s) - 1 : nan_count(s);
}

ir_value rj_tying_key_of_nan(const rj_scope *s, bool for_max) {
    const int beyond = rj_half_infinity(s) + 1;
    return ir_constant(rj_integers(s, 16),
                       (nan_is_on_top(s, for_max) ? beyond : -beyond) + tying_offset(s, for_max));
}

ir_value rj_tying_key_of(const rj_scope *s, ir_value halves, bool for_max) {
    ir_builder *b = s->b;
    ir_value whole = ir_sub(b, mirror_negatives(b, halves), ir_shift_right(b, halves, 15, true));
    ir_value key = ir_add(b, whole, ir_like(whole, tying_offset(s, for_max)));
    ir_value nan = rj_tying_key_of_nan(s, for_max);
    return nan_is_on_top(s, for_max) ? ir_min(b, key, nan) : ir_max(b, key, nan);
}
