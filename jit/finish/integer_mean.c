/* Estimates a quotient in floats, and corrects it exactly. */
#include "jit/finish/integer_mean.h"

#include "jit/ir/convert.h"
#include "jit/ir/elementary.h"
#include "jit/tallies/tallies.h"
#include "shape/base/arith.h"

#include <math.h>

static ir_value at_least_one(ir_builder *b, ir_value count) {
    return ir_max(b, count, ir_like(count, 1));
}

/* Of a whole float below 2^51: its bits appear at the low end of a sum with 1.5 * 2^52. */
static ir_value nearest_long(ir_builder *b, ir_value real) {
    ir_value magic = ir_like(real, 0x1.8p52);
    return ir_sub(b, ir_as_bits(b, ir_add(b, real, magic)), ir_as_bits(b, magic));
}

/* Floats estimate the quotient in two rounds. Each leaves a remainder that is small enough to be
 * exact in wrapping arithmetic, and the last is less than the count. */
static ir_value long_quotient(ir_builder *b, ir_value low, ir_value real, ir_value count) {
    enum { COARSE_BITS = 14 };
    ir_value divisor = nearest_long(b, count);
    ir_value inverse = ir_div(b, ir_like(count, 1), count);
    ir_value coarse = ir_mul(b, real, ir_mul(b, inverse, ir_like(real, ldexp(1, -COARSE_BITS))));
    ir_value quotient = ir_shift_left(b, nearest_long(b, coarse), COARSE_BITS);
    ir_value remainder = ir_sub(b, low, ir_mul(b, quotient, divisor));
    ir_value fine = nearest_long(b, ir_mul(b, ir_to_float(b, remainder, true, 64), inverse));
    remainder = ir_sub(b, remainder, ir_mul(b, fine, divisor));

    ir_value zero = ir_like(remainder, 0);
    ir_value negative = ir_less(b, real, ir_like(real, 0));
    ir_value too_low = ir_and(b, negative, ir_greater(b, remainder, zero));
    ir_value too_high = ir_and(b, ir_not(b, negative), ir_less(b, remainder, zero));
    ir_value correction =
        ir_sub(b, ir_resize(b, too_low, 64, false), ir_resize(b, too_high, 64, false));
    return ir_add(b, ir_add(b, quotient, fine), correction);
}

ir_value rj_truncated_mean(const rj_tally_context *c, rj_fields sum, ir_value count) {
    ir_builder *b = c->b;
    ir_value real = rj_integer_sum_real(c, RJ_TALLY_INT_SUM, sum, 64);
    count = at_least_one(b, count);
    if (!c->numerics->integers[RJ_TALLY_INT_SUM].is_small)
        return long_quotient(b, rj_integer_sum_low(sum), real, count);
    /* Raised by a few ulp, a whole quotient stays whole, and no other reaches the next. */
    ir_value quotient = ir_mul(b, real, ir_div(b, ir_like(count, 1 + 0x1p-51), count));
    return c->dtype == RJ_U32 ? ir_encode(b, quotient, true, RJ_U32)
                              : LLVMBuildFPToSI(b->builder, quotient, rj_integers(c, 32), "");
}

/* An estimate finds the nearest halfway point, and exact products tell on which side we are. */
ir_value rj_quantized_mean(const rj_tally_context *c, rj_fields sum, ir_value count) {
    enum { FAR_EXPONENT = 100, BEYOND_RANGE = 512 };
    ir_builder *b = c->b;
    const rj_recipe *recipe = c->numerics->recipe;
    int in_exponent;
    int out_exponent;
    const double in_digits = frexp(recipe->in_scale, &in_exponent);
    const double out_scale = frexp(recipe->out_scale, &out_exponent);
    const double in_scale =
        ldexp(in_digits, (int)rj_clamp(in_exponent - out_exponent, -FAR_EXPONENT, FAR_EXPONENT));

    ir_value total = ir_mul_add(b, count, ir_like(count, -recipe->in_zero_point),
                                rj_integer_sum_real(c, RJ_TALLY_INT_SUM, sum, 64));
    ir_value size = ir_abs(b, total);
    count = at_least_one(b, count);
    ir_value estimate = ir_mul(b, size, ir_div(b, ir_like(count, in_scale / out_scale), count));
    ir_value half = ir_like(count, 0.5);
    ir_value below =
        ir_round(b, ir_sub(b, ir_min(b, estimate, ir_like(count, BEYOND_RANGE)), half));
    ir_value halfway = ir_mul(b, ir_add(b, below, half), count);
    ir_value stays = ir_pair_less(b, ir_two_product(b, size, ir_like(count, in_scale)),
                                  ir_two_product(b, halfway, ir_like(count, out_scale)));
    ir_value rounded = ir_select(b, stays, below, ir_add(b, below, ir_like(count, 1)));
    rounded = ir_select(b, ir_less(b, total, ir_like(count, 0)), ir_neg(b, rounded), rounded);
    rounded = ir_add(b, rounded, ir_like(count, recipe->out_zero_point));
    return LLVMBuildFPToSI(b->builder, rounded, rj_integers(c, 32), "");
}
