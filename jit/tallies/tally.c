#include "jit/tallies/tally.h"

#include "jit/ir/convert.h"
#include "jit/tallies/tallies.h"

const rj_tally_builder *const rj_tally_builders[RJ_TALLY_END] = {
    [RJ_TALLY_COUNT] = &rj_integer_sum_builder,
    [RJ_TALLY_SUM] = &rj_real_sum_builder,
    [RJ_TALLY_ABS_SUM] = &rj_real_sum_builder,
    [RJ_TALLY_SQUARE_SUM] = &rj_real_sum_builder,
    [RJ_TALLY_PRODUCT] = &rj_product_builder,
    [RJ_TALLY_INT_SUM] = &rj_integer_sum_builder,
    [RJ_TALLY_INT_ABS_SUM] = &rj_integer_sum_builder,
    [RJ_TALLY_INT_SQUARE_SUM] = &rj_integer_sum_builder,
    [RJ_TALLY_INT_PRODUCT] = &rj_integer_product_builder,
    [RJ_TALLY_NONZERO] = &rj_integer_sum_builder,
    [RJ_TALLY_MOMENTS] = &rj_moments_builder,
    [RJ_TALLY_MIN] = &rj_extreme_builder,
    [RJ_TALLY_MAX] = &rj_extreme_builder,
    [RJ_TALLY_ABS_MAX] = &rj_extreme_builder,
    [RJ_TALLY_ANY] = &rj_any_all_builder,
    [RJ_TALLY_ALL] = &rj_any_all_builder,
    [RJ_TALLY_ARGMIN] = &rj_arg_extreme_builder,
    [RJ_TALLY_ARGMAX] = &rj_arg_extreme_builder,
    [RJ_TALLY_EXP_SUM] = &rj_exp_sum_builder,
};

rj_tally_context rj_tally_context_of(ir_builder *b, const rj_reduce_schedule *schedule,
                                     rj_tally tally, int width) {
    return (rj_tally_context){
        b, schedule, &schedule->numerics, schedule->numerics.recipe->dtype, tally, width, 0, false};
}

rj_tally rj_next_tally(rj_tally_set set, rj_tally tally) {
    const rj_tally_set later = set >> (tally + 1) << (tally + 1);
    return later ? (rj_tally)__builtin_ctz(later) : RJ_TALLY_NONE;
}

ir_type rj_floats(const rj_tally_context *c, int bits) {
    return LLVMVectorType(ir_float_type(c->b, bits), (unsigned)c->width);
}

ir_type rj_integers(const rj_tally_context *c, int bits) {
    return LLVMVectorType(ir_int_type(c->b, bits), (unsigned)c->width);
}

ir_value rj_reals(const rj_tally_context *c, ir_value elements, int bits) {
    return ir_to_float(c->b, ir_decode(c->b, elements, c->dtype), rj_dtypes[c->dtype].is_signed,
                       bits);
}

ir_value rj_unsigned_bits(const rj_tally_context *c, ir_value elements) {
    if (!rj_dtypes[c->dtype].is_float)
        return elements;
    ir_value bits = ir_as_bits(c->b, elements);
    return ir_and(c->b, bits, ir_bits_like(bits, INT64_MAX >> (64 - ir_bits(bits))));
}

int rj_half_infinity(const rj_tally_context *c) {
    return c->dtype == RJ_F16 ? 0x7c00 : 0x7f80;
}

ir_value rj_is_nan(const rj_tally_context *c, ir_value elements) {
    if (ir_is_float(elements))
        return ir_is_nan(c->b, elements);
    return ir_greater(c->b, rj_unsigned_bits(c, elements),
                      ir_bits_like(elements, rj_half_infinity(c)));
}

ir_value rj_without_nan(const rj_tally_context *c, ir_value elements) {
    if (!c->numerics->skips)
        return elements;
    return ir_select(c->b, rj_is_nan(c, elements), ir_like(elements, 0), elements);
}

ir_value rj_add_beside_conversions(const rj_tally_context *c, ir_value sum, ir_value x) {
    const bool multiplies_too = c->is_quick_look || rj_keeps(c->numerics, RJ_TALLY_SQUARE_SUM);
    if (!c->b->tuning->has_fma || c->dtype == RJ_F64 || c->schedule->unrolls ||
        (multiplies_too && c->chain % 2 == 0))
        return ir_add(c->b, sum, x);
    return ir_mul_add(c->b, x, ir_opaque(c->b, ir_like(x, 1)), sum);
}

rj_fields rj_add_fields(const rj_tally_context *c, rj_fields x, rj_fields y) {
    for (int i = 0; i < RJ_MAX_FIELDS; i++)
        if (x.at[i])
            x.at[i] = ir_add(c->b, x.at[i], y.at[i]);
    return x;
}
