/* Products of integers, which wrap in the result's width. */
#include "jit/ir/convert.h"
#include "jit/ir/vector.h"
#include "jit/tallies/tallies.h"

static rj_fields begin(const rj_tally_context *c) {
    ir_type lane = ir_int_type(c->b, c->numerics->integers[c->tally].lane_bits);
    return (rj_fields){
        {ir_constant(LLVMVectorType(lane, (unsigned)(c->width / rj_joined_lanes(c))), 1)}};
}

static rj_fields multiply(const rj_tally_context *c, rj_fields x, rj_fields y) {
    return (rj_fields){{ir_mul(c->b, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_tally_context *c, rj_fields product, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    const bool is_signed = rj_dtypes[c->dtype].is_signed;
    ir_value x = rj_unless(c->b, sample.masked, ir_decode(c->b, sample.elements, c->dtype), 1);
    while (ir_width(x) > ir_width(product.at[0]))
        x = ir_multiply_pairs(c->b, x, is_signed);
    return multiply(c, product,
                    (rj_fields){{ir_resize(c->b, x, ir_bits(product.at[0]), is_signed)}});
}

static rj_fields close(const rj_tally_context *c, rj_fields product, ir_value indices) {
    (void)indices;
    return (rj_fields){{rj_unjoin(c, product.at[0], 1)}};
}

const rj_tally_builder rj_integer_product_builder = {.begin = begin,
                                                     .step = step,
                                                     .neutral = 1,
                                                     .close = close,
                                                     .fold = multiply,
                                                     .merge = multiply};
