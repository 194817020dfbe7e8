/* Products: of floats in f64, and of integers wrapping in the result's width. */
#include "jit/convert.h"
#include "jit/tallies/tallies.h"

static rj_fields begin(const rj_scope *s) {
    ir_type lanes = s->tally == RJ_TALLY_PRODUCT
                        ? rj_floats(s, 64)
                        : rj_integers(s, s->method->integers[s->tally].lane_bits);
    return (rj_fields){{ir_constant(lanes, 1)}};
}

static rj_fields multiply(const rj_scope *s, rj_fields x, rj_fields y) {
    return (rj_fields){{ir_mul(s->b, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_scope *s, rj_fields product, rj_fields aim, rj_sample sample) {
    (void)aim;
    ir_builder *b = s->b;
    const bool is_signed = rj_dtypes[s->dtype].is_signed;
    ir_value x = ir_decode(b, sample.elements, s->dtype);
    if (s->method->skips)
        x = ir_select(b, ir_is_nan(b, x), ir_like(x, 1), x);
    x = s->tally == RJ_TALLY_PRODUCT ? ir_to_float(b, x, is_signed, 64)
                                     : ir_resize(b, x, ir_bits(product.at[0]), is_signed);
    return multiply(s, product, (rj_fields){{x}});
}

const rj_tally_builder rj_product_builder = {
    .begin = begin, .step = step, .fold = multiply, .merge = multiply};
