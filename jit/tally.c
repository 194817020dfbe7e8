#include "jit/tally.h"

#include "jit/convert.h"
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
    [RJ_TALLY_ANY] = &rj_witness_builder,
    [RJ_TALLY_ALL] = &rj_witness_builder,
    [RJ_TALLY_ARGMIN] = &rj_winner_builder,
    [RJ_TALLY_ARGMAX] = &rj_winner_builder,
    [RJ_TALLY_EXP_SUM] = &rj_exp_sum_builder,
};

rj_scope rj_scope_of(ir_builder *b, const rj_nest *nest, rj_tally tally, int width) {
    return (rj_scope){b, nest, &nest->method, nest->method.recipe->dtype, tally, width, 0, false};
}

rj_tally rj_next_tally(rj_tally_set set, rj_tally tally) {
    const rj_tally_set later = set >> (tally + 1) << (tally + 1);
    return later ? (rj_tally)__builtin_ctz(later) : RJ_TALLY_NONE;
}

ir_type rj_floats(const rj_scope *s, int bits) {
    return LLVMVectorType(ir_float_type(s->b, bits), (unsigned)s->width);
}

ir_type rj_integers(const rj_scope *s, int bits) {
    return LLVMVectorType(ir_int_type(s->b, bits), (unsigned)s->width);
}

ir_value rj_reals(const rj_scope *s, ir_value elements, int bits) {
    return ir_to_float(s->b, ir_decode(s->b, elements, s->dtype), rj_dtypes[s->dtype].is_signed,
                       bits);
}

ir_value rj_unsigned_bits(const rj_scope *s, ir_value elements) {
    if (!rj_dtypes[s->dtype].is_float)
        return elements;
    ir_value bits = ir_as_bits(s->b, elements);
    return ir_and(s->b, bits, ir_bits_like(bits, INT64_MAX >> (64 - ir_bits(bits))));
}

int rj_half_infinity(const rj_scope *s) {
    return s->dtype == RJ_F16 ? 0x7c00 : 0x7f80;
}

ir_value rj_is_nan(const rj_scope *s, ir_value elements) {
    if (ir_is_float(elements))
        return ir_is_nan(s->b, elements);
    return ir_greater(s->b, rj_unsigned_bits(s, elements),
                      ir_bits_like(elements, rj_half_infinity(s)));
}

ir_value rj_without_nan(const rj_scope *s, ir_value elements) {
    if (!s->method->skips)
        return elements;
    return ir_select(s->b, rj_is_nan(s, elements), ir_like(elements, 0), elements);
}

ir_value rj_add_beside_conversions(const rj_scope *s, ir_value sum, ir_value x) {
    const bool multiplies_too = s->unshifted || rj_keeps(s->method, RJ_TALLY_SQUARE_SUM);
    if (!s->b->tuning->has_fma || s->dtype == RJ_F64 || s->nest->unrolls ||
        (multiplies_too && s->chain % 2 == 0))
        return ir_add(s->b, sum, x);
    return ir_mul_add(s->b, x, ir_opaque(s->b, ir_like(x, 1)), sum);
}

rj_fields rj_add_fields(const rj_scope *s, rj_fields x, rj_fields y) {
    for (int i = 0; i < RJ_MAX_FIELDS; i++)
        if (x.at[i])
            x.at[i] = ir_add(s->b, x.at[i], y.at[i]);
    return x;
}
