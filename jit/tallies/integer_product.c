/* Products of integers, which wrap in the result's width. */
#include "jit/ir/convert.h"
#include "jit/tallies/tallies.h"

static rj_fields begin(const rj_tally_context *c) {
    return (rj_fields){{ir_constant(rj_integers(c, c->numerics->integers[c->tally].lane_bits), 1)}};
}

static rj_fields multiply(const rj_tally_context *c, rj_fields x, rj_fields y) {
    return (rj_fields){{ir_mul(c->b, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_tally_context *c, rj_fields product, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    ir_value x = ir_resize(c->b, ir_decode(c->b, sample.elements, c->dtype), ir_bits(product.at[0]),
                           rj_dtypes[c->dtype].is_signed);
    return multiply(c, product, (rj_fields){{x}});
}

const rj_tally_builder rj_integer_product_builder = {
    .begin = begin, .step = step, .fold = multiply, .merge = multiply};
