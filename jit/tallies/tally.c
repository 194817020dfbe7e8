/* What all builders need: types, elements as floats, and which of them are used. */
#include "jit/tallies/tally.h"

#include "jit/ir/convert.h"
#include "jit/ir/vector.h"

rj_tally_context rj_tally_context_of(ir_builder *b, const rj_reduce_schedule *schedule,
                                     rj_tally tally, int width) {
    return (rj_tally_context){
        b, schedule, &schedule->numerics, schedule->numerics.recipe->dtype, tally, .width = width};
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

ir_value rj_is_nat(ir_builder *b, ir_value elements) {
    return ir_equal(b, elements, ir_bits_like(elements, INT64_MIN));
}

ir_value rj_is_left_out(const rj_tally_context *c, rj_sample sample) {
    if (!c->numerics->skips)
        return sample.masked;
    ir_value is_nan = rj_is_nan(c, sample.elements);
    return sample.masked ? ir_or(c->b, is_nan, sample.masked) : is_nan;
}

ir_value rj_unless(ir_builder *b, ir_value left_out, ir_value x, double neutral) {
    return left_out ? ir_select(b, left_out, ir_like(x, neutral), x) : x;
}

ir_value rj_used_elements(const rj_tally_context *c, rj_sample sample) {
    return rj_unless(c->b, rj_is_left_out(c, sample), sample.elements, 0);
}

ir_value rj_used_reals(const rj_tally_context *c, rj_sample sample, int bits) {
    if (c->schedule->masks_reals)
        return rj_unless(c->b, sample.masked, rj_reals(c, sample.elements, bits), 0);
    return rj_reals(c, rj_used_elements(c, sample), bits);
}

static ir_value scaled_weights(const rj_tally_context *c, rj_sample sample) {
    ir_builder *b = c->b;
    const rj_dtype dtype = c->numerics->recipe->weight_dtype;
    ir_value weights =
        ir_to_float(b, ir_decode(b, sample.weights, dtype), rj_dtypes[dtype].is_signed, 64);
    return sample.weight_scale ? ir_mul(b, weights, sample.weight_scale) : weights;
}

/* A test of the wide lanes gives a mask of their width. */
static ir_value is_weight_left_out(const rj_tally_context *c, rj_sample sample) {
    ir_builder *b = c->b;
    if (!c->numerics->skips)
        return sample.masked;
    ir_value x = rj_reals(c, sample.elements, 64);
    ir_value is_number = ir_equal(b, x, x);
    return ir_not(b, sample.masked ? ir_and(b, is_number, ir_not(b, sample.masked)) : is_number);
}

ir_value rj_used_weights(const rj_tally_context *c, rj_sample sample) {
    return rj_unless(c->b, is_weight_left_out(c, sample), scaled_weights(c, sample), 0);
}

ir_value rj_add_weighted(const rj_tally_context *c, ir_value sum, rj_sample sample, ir_value x) {
    ir_builder *b = c->b;
    ir_value left_out = is_weight_left_out(c, sample);
    ir_value zeroed = b->tuning->has_masks ? NULL : left_out; /* else one masked instruction does */
    ir_value weights = rj_unless(b, zeroed, scaled_weights(c, sample), 0);
    ir_value next =
        x ? ir_mul_add(b, weights, rj_unless(b, zeroed, x, 0), sum) : ir_add(b, sum, weights);
    return left_out && !zeroed ? ir_select(b, left_out, sum, next) : next;
}

ir_value rj_unless_weightless(ir_builder *b, ir_value weights, ir_value x, ir_value scaled) {
    ir_value zero = ir_like(x, 0);
    return ir_select(b, ir_equal(b, weights, zero), ir_mul(b, x, zero), scaled);
}

ir_value rj_add_in_step(const rj_tally_context *c, ir_value sum, ir_value x) {
    if (c->schedule->multiply_adding_chains >> c->chain & 1)
        return ir_mul_add(c->b, x, ir_opaque(c->b, ir_like(x, 1)), sum);
    return ir_add(c->b, sum, x);
}

int rj_joined_lanes(const rj_tally_context *c) {
    return c->schedule->joins[c->tally];
}

ir_value rj_unjoin(const rj_tally_context *c, ir_value joined, int neutral) {
    const int lanes = rj_joined_lanes(c);
    int picks[RJ_MAX_WIDTH];
    for (int slot = 0; slot < c->width; slot++)
        picks[slot] = slot % lanes ? ir_width(joined) : slot / lanes;
    return ir_pick(c->b, (ir_value[]){joined, ir_like(joined, neutral)}, picks, c->width);
}

rj_fields rj_add_fields(const rj_tally_context *c, rj_fields x, rj_fields y) {
    for (int i = 0; i < RJ_MAX_FIELDS; i++)
        if (x.at[i])
            x.at[i] = ir_add(c->b, x.at[i], y.at[i]);
    return x;
}
