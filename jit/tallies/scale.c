/* When a block needs a scale, and which. */
#include "jit/tallies/scale.h"

#include <math.h>

/* Exponents of two: the totals beyond which a block is scaled, and the scales. Each leaves room for
 * the merges of 2^48 elements in f64. */
typedef struct {
    int large_sum;
    int sum_down;
    int large_root; /* of a sum of squares */
    int small_root;
    int squares_down;
    int squares_up;
} range;

static const range f32_range = {.large_sum = 120,
                                .sum_down = -32,
                                .large_root = 50,
                                .small_root = -40,
                                .squares_down = -76,
                                .squares_up = 90};
static const range f64_range = {.large_sum = 900,
                                .sum_down = -128,
                                .large_root = 450,
                                .small_root = -400,
                                .squares_down = -600,
                                .squares_up = 600};

static const range *range_of(ir_value x) {
    return ir_bits(x) == 32 ? &f32_range : &f64_range;
}

static ir_value power(ir_value model, int exponent) {
    return ir_like(model, ldexp(1, exponent));
}

/* A scale changes once. */
static ir_value if_unscaled(ir_builder *b, ir_value scale, ir_value factor) {
    ir_value one = ir_like(scale, 1);
    return ir_select(b, ir_equal(b, scale, one), factor, one);
}

/* NaN counts as large, since sums that overflowed both ways give it. */
ir_value rj_factor_for_sum(ir_builder *b, ir_value scale, ir_value sum) {
    const range *r = range_of(sum);
    ir_value fits = ir_less(b, ir_abs(b, sum), power(sum, r->large_sum));
    return if_unscaled(b, scale, ir_select(b, fits, ir_like(sum, 1), power(sum, r->sum_down)));
}

enum { WEIGHTED_STEP = 160 };

ir_value rj_first_weighted_scale(ir_type lanes) {
    return ir_constant(lanes, ldexp(1, WEIGHTED_STEP));
}

ir_value rj_factor_for_weighted_sum(ir_builder *b, ir_value scale, ir_value sum) {
    ir_value one = ir_like(sum, 1);
    ir_value fits = ir_less(b, ir_abs(b, sum), power(sum, f64_range.large_sum));
    return ir_select(b, ir_or(b, fits, ir_less(b, scale, one)), one, power(sum, -WEIGHTED_STEP));
}

ir_value rj_factor_for_squares(ir_builder *b, ir_value scale, ir_value squares, ir_value shift) {
    const range *r = range_of(squares);
    ir_value size = shift ? ir_mul_add(b, shift, shift, squares) : squares;
    ir_value large = ir_greater(b, size, power(size, 2 * r->large_root));
    ir_value small = ir_less(b, size, power(size, 2 * r->small_root));
    ir_value factor = ir_select(b, large, power(size, r->squares_down),
                                ir_select(b, small, power(size, r->squares_up), ir_like(size, 1)));
    return if_unscaled(b, scale, factor);
}

ir_value rj_is_not_one(ir_builder *b, ir_value factor) {
    return ir_unequal(b, factor, ir_like(factor, 1));
}

static bool subtracts_squares(const rj_tally_context *c) {
    return c->numerics->scales && !c->numerics->weighs && c->b->tuning->has_fma;
}

ir_value rj_add_square(const rj_tally_context *c, ir_value squares, ir_value x) {
    return ir_mul_add(c->b, subtracts_squares(c) ? ir_neg(c->b, x) : x, x, squares);
}

ir_value rj_close_squares(const rj_tally_context *c, ir_value squares) {
    return subtracts_squares(c) ? ir_neg(c->b, squares) : squares;
}

ir_value rj_is_blank(ir_builder *b, ir_value squares, ir_value shift) {
    ir_value is_blank = ir_equal(b, ir_as_bits(b, squares), ir_as_bits(b, ir_like(squares, -0.0)));
    return shift ? ir_and(b, is_blank, ir_equal(b, shift, ir_like(shift, 0))) : is_blank;
}

ir_value rj_scale_of_squares(ir_builder *b, ir_value scale, ir_value squares, ir_value shift) {
    return ir_select(b, rj_is_blank(b, squares, shift), power(scale, range_of(scale)->squares_up),
                     scale);
}

ir_value rj_inverse_scale(ir_builder *b, ir_value scale) {
    ir_value one = ir_as_bits(b, ir_like(scale, 1));
    return ir_as_float(b, ir_sub(b, ir_add(b, one, one), ir_as_bits(b, scale)));
}

ir_value rj_rescale(ir_builder *b, ir_value value, ir_value factor, int power) {
    for (int i = 0; value && factor && i < power; i++)
        value = ir_mul(b, value, factor);
    return value;
}
