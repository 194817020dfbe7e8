/* Products of integers, which wrap in the result's width. */
#include "jit/convert.h"
#include "jit/tallies/tallies.h"

static rj_fields begin(const rj_scope *s) {
    return (rj_fields){{ir_constant(rj_integers(s, s->method->integers[s->tally].lane_bits), 1)}};
}

static rj_fields multiply(const rj_scope *s, rj_fields x, rj_fields y) {
    return (rj_fields){{ir_mul(s->b, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_scope *s, rj_fields product, rj_fields aim, rj_sample sample) {
    (void)aim;
    ir_value x = ir_resize(s->b, ir_decode(s->b, sample.elements, s->dtype), ir_bits(product.at[0]),
                           rj_dtypes[s->dtype].is_signed);
    return multiply(s, product, (rj_fields){{x}});
}

const rj_tally_builder rj_integer_product_builder = {
    .begin = begin, .step = step, .fold = multiply, .merge = multiply};
