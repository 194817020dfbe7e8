/* Turns elements into keys and back, and counts those that are absent. */
#include "jit/select/keys.h"

#include "jit/ir/convert.h"
#include "jit/ir/vector.h"
#include "shape/base/arith.h"

static int element_bits(const rj_select_emitter *e) {
    return 8 * rj_dtypes[e->recipe->dtype].bytes;
}

/* The bit patterns that would lie below all values: a float's NaNs with a minus, or NaT. Taking
 * their number off each key wraps them round to the top. */
static int64_t nans_below(const rj_recipe *recipe) {
    static const int fraction_bits[RJ_DTYPE_END] = {
        [RJ_F16] = 10, [RJ_BF16] = 7, [RJ_F32] = 23, [RJ_F64] = 52};
    return recipe->is_of_times ? 1 : (INT64_C(1) << fraction_bits[recipe->dtype]) - 1;
}

int64_t rj_ceiling_key(const rj_select_emitter *e) {
    if (!rj_dtypes[e->recipe->dtype].is_float)
        return rj_top_key(e) - 1;
    return (INT64_MAX >> (64 - element_bits(e))) - 2 * nans_below(e->recipe);
}

/* Its own inverse. */
static ir_value to_signed_order(const rj_select_emitter *e, ir_value bits) {
    const rj_dtype_row *type = &rj_dtypes[e->recipe->dtype];
    if (type->is_float)
        return ir_mirror_negatives(e->b, bits);
    if (type->is_signed || e->recipe->dtype == RJ_BOOL)
        return bits;
    return ir_xor(e->b, bits, ir_bits_like(bits, INT64_MIN >> (64 - ir_bits(bits))));
}

static ir_value keys_of_elements(const rj_select_emitter *e, ir_value elements) {
    ir_builder *b = e->b;
    ir_value keys = to_signed_order(e, e->recipe->dtype == RJ_BOOL ? ir_decode(b, elements, RJ_BOOL)
                                                                   : ir_as_bits(b, elements));
    if (rj_may_be_nan(e->recipe))
        keys = ir_sub(b, keys, ir_bits_like(keys, nans_below(e->recipe)));
    return ir_resize(b, keys, e->schedule->key_bits, true);
}

ir_value rj_elements_of(const rj_select_emitter *e, ir_value keys) {
    ir_builder *b = e->b;
    keys = ir_resize(b, keys, element_bits(e), true);
    if (rj_may_be_nan(e->recipe))
        keys = ir_add(b, keys, ir_bits_like(keys, nans_below(e->recipe)));
    ir_value bits = to_signed_order(e, keys);
    return LLVMBuildBitCast(b->builder, bits,
                            ir_type_like(bits, ir_element_type(b, e->recipe->dtype)), "");
}

/* The census */

rj_census rj_census_begin(const rj_select_emitter *e, int lanes) {
    ir_builder *b = e->b;
    ir_type count = ir_int_type(b, (int)rj_max(e->schedule->key_bits, 16));
    rj_census variables = {0};
    if (rj_leaves_out(e->recipe))
        variables.absent =
            ir_variable(b, ir_constant(LLVMVectorType(count, (unsigned)lanes), 0), "absent");
    if (rj_nan_spoils(e->recipe))
        variables.peak =
            ir_variable(b, ir_constant_bits(rj_key_type(e, lanes), rj_bottom_key(e)), "peak");
    return variables;
}

rj_census rj_census_get(const rj_select_emitter *e, rj_census variables) {
    return (rj_census){variables.absent ? ir_get(e->b, variables.absent) : NULL,
                       variables.peak ? ir_get(e->b, variables.peak) : NULL};
}

static ir_value is_above_values(const rj_select_emitter *e, ir_value keys) {
    return ir_greater(e->b, keys, ir_bits_like(keys, rj_ceiling_key(e)));
}

static ir_value unless_masked(ir_builder *b, rj_sample sample, ir_value keys, int64_t otherwise) {
    return sample.masked ? ir_select(b, sample.masked, ir_bits_like(keys, otherwise), keys) : keys;
}

ir_value rj_keys_of(const rj_select_emitter *e, rj_sample sample, const rj_census *variables) {
    ir_builder *b = e->b;
    ir_value own = keys_of_elements(e, sample.elements);
    ir_value keys = ir_named(unless_masked(b, sample, own, rj_top_key(e)), "keys");
    if (variables && variables->peak)
        ir_set(
            b, variables->peak,
            ir_max(b, ir_get(b, variables->peak), unless_masked(b, sample, own, rj_bottom_key(e))));
    if (variables && variables->absent)
        ir_set(b, variables->absent,
               ir_count_lanes(b, ir_get(b, variables->absent),
                              e->recipe->skip_nan ? is_above_values(e, keys) : sample.masked));
    return keys;
}

rj_presence rj_presence_of(const rj_select_emitter *e, rj_census census) {
    ir_builder *b = e->b;
    rj_presence found = {e->nest.count, census.peak ? is_above_values(e, census.peak) : NULL};
    if (census.absent)
        found.present = ir_sub(
            b,
            ir_spread(b, ir_resize(b, found.present, ir_bits(census.absent), true), census.absent),
            census.absent);
    if (census.absent || !e->schedule->is_network) { /* no network serves a count of 0 */
        ir_value is_empty = ir_equal(b, found.present, ir_like(found.present, 0));
        found.is_void = found.is_void ? ir_or(b, found.is_void, is_empty) : is_empty;
    }
    return found;
}

/* AVX-512 finds the greater from the lesser in one logical instruction, on a port that cannot
 * compare. Without it there is no min of i64s, and one comparison serves both choices. */
void rj_exchange(ir_builder *b, ir_value *low, ir_value *high) {
    ir_value x = *low;
    ir_value y = *high;
    if (b->tuning->has_masks) {
        *low = ir_min(b, x, y);
        *high = ir_xor_of_three(b, x, y, *low);
    } else if (ir_bits(x) == 64) {
        ir_value swaps = ir_opaque(b, ir_resize(b, ir_greater(b, x, y), 64, true));
        ir_value change = ir_and(b, ir_xor(b, x, y), swaps);
        *low = ir_xor(b, x, change);
        *high = ir_xor(b, y, change);
    } else {
        *low = ir_min(b, x, y);
        *high = ir_max(b, x, y);
    }
}
