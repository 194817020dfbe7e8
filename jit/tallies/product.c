/* Products of floats, in f64. A long product may leave f64's range and come back, so its exponent
 * is kept apart as an integer: 1e300 * 1e300 is held as the fraction 1.11 and the exponent 1993. A
 * zero, an inf or a NaN stays in the fraction, and the exponent then means nothing.
 *
 * Taking each factor apart is slow. So a quick look multiplies plainly, and only checks that no
 * lane came near either end of the range. Both ways round alike, and so give the same bits. */
#include "jit/ir/convert.h"
#include "jit/ir/elementary.h"
#include "jit/tallies/tallies.h"

#include <float.h>
#include <math.h>

/* In a quick look, the second field is the `and` of the bits of every product so far. */
enum { FRACTION = RJ_PRODUCT_FRACTION, EXPONENT = RJ_PRODUCT_EXPONENT, COMMON_BITS = EXPONENT };

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

/* A quick lane starts at 2^512, midway between 2 and overflow. The top bit of an f64's exponent
 * is set from 2 upward, so one `and` in each step notices a lane that has sunk below that. */
enum { HEAD_START = 512, TOP_EXPONENT_BIT = 62 };

static ir_value is_finite(ir_builder *b, ir_value x) {
    return ir_less(b, ir_abs(b, x), ir_like(x, INFINITY));
}

/* x 2^exponent, with a fraction from 1 to below 2 in size. x is not subnormal. */
static rj_fields normalize(ir_builder *b, ir_value x, ir_value exponent) {
    ir_value field = ir_and(b, ir_as_bits(b, x), ir_as_bits(b, ir_like(x, INFINITY)));
    ir_value excess = ir_sub(b, field, ir_as_bits(b, ir_like(x, 1)));
    ir_value fraction = ir_as_float(b, ir_sub(b, ir_as_bits(b, x), excess));
    ir_value is_ordinary = ir_and(b, is_finite(b, x), ir_unequal(b, x, ir_like(x, 0)));
    ir_value own =
        ir_sub(b, ir_shift_right(b, field, FRACTION_BITS, false), ir_like(field, EXPONENT_BIAS));
    return (rj_fields){{[FRACTION] = ir_select(b, is_ordinary, fraction, x),
                        [EXPONENT] = ir_add(b, exponent, own)}};
}

static rj_fields normalized(const rj_tally_context *c, rj_fields x) {
    return x.at[EXPONENT] ? normalize(c->b, x.at[FRACTION], x.at[EXPONENT]) : x;
}

/* Only an f64 element can be a subnormal f64. */
static rj_fields take_apart(const rj_tally_context *c, ir_value x, rj_dtype dtype) {
    enum { LIFT = 64 };
    ir_builder *b = c->b;
    ir_value exponent = ir_constant(rj_integers(c, 64), 0);
    if (dtype == RJ_F64) {
        ir_value is_tiny = ir_less(b, ir_abs(b, x), ir_like(x, DBL_MIN));
        x = ir_mul(b, x, ir_select(b, is_tiny, ir_like(x, ldexp(1, LIFT)), ir_like(x, 1)));
        exponent = ir_select(b, is_tiny, ir_like(exponent, -LIFT), exponent);
    }
    return normalize(b, x, exponent);
}

static bool is_quick(const rj_tally_context *c) {
    return c->is_quick_look && c->numerics->product_has_exponent;
}

/* An f16 lane needs 64 factors to sink to the subnormals, and as many to rise to 2 again. It gets
 * fewer than 128, so its last product tells all. */
static bool watches_each_step(const rj_tally_context *c) {
    return c->dtype != RJ_F16;
}

static rj_fields begin(const rj_tally_context *c) {
    ir_value one = ir_constant(rj_floats(c, 64), 1);
    ir_value zero = ir_constant(rj_integers(c, 64), 0);
    if (is_quick(c))
        return (rj_fields){{[FRACTION] = ir_like(one, ldexp(1, HEAD_START)),
                            [COMMON_BITS] = watches_each_step(c) ? ir_like(zero, -1) : NULL}};
    return (rj_fields){
        {[FRACTION] = one, [EXPONENT] = c->numerics->product_has_exponent ? zero : NULL}};
}

/* Each factor at most doubles the fraction, and neither a block nor a fold has enough of them to
 * make it overflow. */
static rj_fields multiply(const rj_tally_context *c, rj_fields x, rj_fields y) {
    x.at[FRACTION] = ir_mul(c->b, x.at[FRACTION], y.at[FRACTION]);
    if (x.at[EXPONENT])
        x.at[EXPONENT] = ir_add(c->b, x.at[EXPONENT], y.at[EXPONENT]);
    return x;
}

static rj_fields step(const rj_tally_context *c, rj_fields product, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    ir_builder *b = c->b;
    ir_value x = ir_decode(b, sample.elements, c->dtype);
    if (c->numerics->skips)
        x = ir_select(b, ir_is_nan(b, x), ir_like(x, 1), x);
    x = ir_to_float(b, rj_unless(b, sample.masked, x, 1), rj_dtypes[c->dtype].is_signed, 64);
    if (!is_quick(c))
        return multiply(c, product,
                        product.at[EXPONENT] ? take_apart(c, x, c->dtype) : (rj_fields){{x}});

    product.at[FRACTION] = ir_mul(b, product.at[FRACTION], x);
    if (watches_each_step(c))
        product.at[COMMON_BITS] =
            ir_and(b, product.at[COMMON_BITS], ir_as_bits(b, product.at[FRACTION]));
    return product;
}

/* A quick lane that strayed becomes NaN, which the fold carries to the review. */
static rj_fields close(const rj_tally_context *c, rj_fields product, ir_value indices) {
    (void)indices;
    if (!is_quick(c))
        return normalized(c, product);
    ir_builder *b = c->b;
    ir_value plain = product.at[FRACTION];
    ir_value bits = watches_each_step(c) ? product.at[COMMON_BITS] : ir_as_bits(b, plain);
    ir_value stayed_high =
        ir_less(b, ir_shift_left(b, bits, 63 - TOP_EXPONENT_BIT), ir_like(bits, 0));
    ir_value is_trusted = ir_and(b, stayed_high, is_finite(b, plain));
    return normalize(b, ir_select(b, is_trusted, plain, ir_like(plain, NAN)),
                     ir_like(bits, -HEAD_START));
}

static ir_value review(const rj_tally_context *c, const rj_block *block, rj_fields *adjustment) {
    (void)adjustment;
    return is_quick(c) ? ir_is_nan(c->b, block->totals->of[c->tally].at[FRACTION]) : NULL;
}

static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    const rj_fields product = block->totals->of[c->tally];
    return c->schedule->panel.reduced > 1 ? normalized(c, product) : product;
}

static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    return normalized(c, multiply(c, x, y));
}

const rj_tally_builder rj_product_builder = {.begin = begin,
                                             .step = step,
                                             .close = close,
                                             .fold = multiply,
                                             .review = review,
                                             .flush = flush,
                                             .merge = merge};

ir_value rj_product_fraction(rj_fields state) {
    return state.at[FRACTION];
}

rj_fields rj_product_times(const rj_tally_context *c, rj_fields state, ir_value factor) {
    return merge(c, state,
                 state.at[EXPONENT] ? take_apart(c, factor, RJ_F64) : (rj_fields){{factor}});
}

/* The first step is exact, and the second rounds. */
ir_value rj_product_value(const rj_tally_context *c, rj_fields state) {
    if (!state.at[EXPONENT])
        return state.at[FRACTION];
    return ir_times_power_of_two(c->b, state.at[FRACTION], state.at[EXPONENT], 2);
}
