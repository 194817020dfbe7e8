/* The formulas of the norms: z = (x scale + shift) gain + offset.
 *
 * The scale is a power of two, mostly 1, that keeps the rest within the range of the lanes. The
 * gain is the reciprocal of the divisor. Only a layer norm has the other two: the shift takes off
 * the mean as far as a lane holds it, which is exact for elements near the mean, and the offset
 * takes off what is left of it. That rest is never more than the deviation, since the shift is as
 * near to the mean as any element can be. A 64-bit integer can be nearer, so it takes the rest off
 * before the gain. */
#include "jit/finish/finish.h"
#include "jit/ir/convert.h"
#include "jit/ir/vector.h"
#include "jit/normalize/formulas.h"
#include "jit/tallies/scale.h"

#include <float.h>
#include <math.h>

enum { GAIN, SCALE, SHIFT, OFFSET };

/* Of a slice whose elements are taken times `scale`, in f64s. The scale and the mean may be NULL.
 */
typedef struct {
    ir_value scale;
    ir_pair mean;
    ir_value size; /* a variance, a mean square or a length */
    int power;     /* of the scale, in that size and in eps */
} summary;

static ir_value widened(ir_builder *b, ir_value x) {
    return x ? ir_resize(b, x, 64, true) : NULL;
}

static bool is_long(rj_dtype dtype) {
    return dtype == RJ_I64 || dtype == RJ_U64;
}

static ir_value eps_of(const rj_finisher *f) {
    return ir_splat(f->b, f->slices->parameter_real, f->context.width);
}

static summary rescaled(ir_builder *b, summary s, ir_value factor) {
    return (summary){s.scale ? ir_mul(b, s.scale, factor) : factor,
                     {rj_rescale(b, s.mean.high, factor, 1), rj_rescale(b, s.mean.low, factor, 1)},
                     rj_rescale(b, s.size, factor, s.power),
                     s.power};
}

/* Only f64 data need their tally's scale from here on; and not where it would make eps overflow,
 * beside which such tiny data count for nothing. */
static summary settle_scale(const rj_finisher *f, summary s) {
    ir_builder *b = f->b;
    if (!s.scale)
        return s;
    ir_value inverse = rj_inverse_scale(b, s.scale);
    if (f->recipe->dtype != RJ_F64) {
        s = rescaled(b, s, inverse);
        s.scale = NULL;
        return s;
    }
    ir_value eps = rj_rescale(b, eps_of(f), s.scale, s.power);
    ir_value one = ir_like(eps, 1);
    return rescaled(
        b, s,
        ir_select(b, ir_greater(b, eps, ir_like(eps, 0x1p900)), ir_min(b, inverse, one), one));
}

/* Whether the data may come near the ends of the lanes' range, though their tally had no need to
 * scale them. */
static bool may_leave_range(const rj_recipe *recipe, int bits) {
    if (bits == 32)
        return recipe->dtype == RJ_F32 || recipe->dtype == RJ_BF16;
    return recipe->dtype == RJ_F64 && recipe->norm == RJ_NORM_L1;
}

/* The power of two that brings a number well inside that range. */
static ir_value scale_for(ir_builder *b, ir_value reach, int bits) {
    ir_value large = ir_like(reach, bits == 32 ? 0x1p64 : 0x1p512);
    ir_value small = rj_inverse_scale(b, large);
    return ir_select(b, ir_greater(b, reach, large), small,
                     ir_select(b, ir_less(b, reach, small), large, ir_like(reach, 1)));
}

/* With any eps above 0, a constant slice gives 0. So the gain must then stay finite. */
static ir_value gain_of(const rj_finisher *f, ir_value divisor, int bits) {
    ir_builder *b = f->b;
    ir_value eps = eps_of(f);
    ir_value limit =
        ir_select(b, ir_greater(b, eps, ir_like(eps, 0)),
                  ir_like(eps, bits == 32 ? FLT_MAX : DBL_MAX), ir_like(eps, INFINITY));
    return ir_min(b, limit, ir_div(b, ir_like(divisor, 1), divisor));
}

static rj_factors factors_for(const rj_finisher *f, summary s, ir_value divisor, int bits) {
    ir_builder *b = f->b;
    if (may_leave_range(f->recipe, bits)) {
        ir_value reach = s.mean.high ? ir_add(b, ir_abs(b, s.mean.high), divisor) : divisor;
        ir_value factor = scale_for(b, reach, bits);
        s = rescaled(b, s, factor);
        divisor = ir_mul(b, divisor, factor);
    }
    rj_factors factors = {.at = {[GAIN] = gain_of(f, divisor, bits), [SCALE] = s.scale}};
    if (!s.mean.high)
        return factors;
    ir_value held = widened(b, ir_resize(b, s.mean.high, bits, true));
    ir_value excess = ir_sub(b, ir_sub(b, held, s.mean.high), s.mean.low);
    factors.at[SHIFT] = ir_neg(b, held);
    factors.at[OFFSET] = is_long(f->recipe->dtype) ? excess : ir_mul(b, excess, factors.at[GAIN]);
    return factors;
}

/* For a divisor of sqrt(size + eps). Its reciprocal is statistic `stat`. A scale may have made eps
 * underflow, which shows only if there is nothing beside it. */
static rj_factors factors_of_root(const rj_finisher *f, summary s, int stat, int bits) {
    ir_builder *b = f->b;
    s = settle_scale(f, s);
    ir_value divisor = ir_sqrt(b, ir_add(b, s.size, rj_rescale(b, eps_of(f), s.scale, 2)));
    rj_factors factors = factors_for(f, s, divisor, bits);
    ir_value one = ir_like(divisor, 1);
    factors.stats[stat] = ir_div(b, s.scale ? s.scale : one, divisor);
    if (s.scale)
        factors.stats[stat] = ir_select(b, ir_equal(b, s.size, ir_like(one, 0)),
                                        ir_div(b, one, ir_sqrt(b, eps_of(f))), factors.stats[stat]);
    return factors;
}

static ir_value unscaled(ir_builder *b, ir_value x, ir_value scale) {
    return scale ? ir_mul(b, x, rj_inverse_scale(b, scale)) : x;
}

/* In two parts, at the scale of the variance. The mean of no elements is NaN. */
static ir_pair mean_of(const rj_finisher *f) {
    ir_builder *b = f->b;
    ir_value count = rj_real_count(f, 64);
    if (f->context.tally == RJ_TALLY_MOMENTS) {
        ir_value shift = rj_unless(b, ir_equal(b, count, ir_like(count, 0)),
                                   widened(b, f->state.at[RJ_MOMENTS_SHIFT]), NAN);
        return ir_two_sum(b, shift, widened(b, f->state.at[RJ_MOMENTS_OFFSET]));
    }
    ir_value sum =
        rj_integer_sum_real(&f->context, RJ_TALLY_INT_SUM, f->states->of[RJ_TALLY_INT_SUM], 64);
    ir_value inverse = ir_div(b, ir_like(count, 1), count);
    ir_value whole = ir_round(b, ir_mul(b, sum, inverse));
    return ir_two_sum(b, whole, ir_mul(b, ir_mul_add(b, ir_neg(b, whole), count, sum), inverse));
}

static rj_factors layer_factors(const rj_finisher *f, int bits) {
    ir_builder *b = f->b;
    const rj_scaled variance = rj_scaled_variance(f);
    const summary s = {widened(b, variance.scale), mean_of(f), widened(b, variance.value), 2};
    rj_factors factors = factors_of_root(f, s, 1, bits);
    factors.stats[0] = unscaled(b, s.mean.high, s.scale);
    return factors;
}

static rj_factors rms_factors(const rj_finisher *f, int bits) {
    ir_builder *b = f->b;
    const rj_scaled squares = rj_scaled_sum(f);
    ir_value count = rj_real_count(f, 64);
    ir_value mean = ir_mul(b, widened(b, squares.value), ir_div(b, ir_like(count, 1), count));
    return factors_of_root(f, (summary){widened(b, squares.scale), .size = mean, .power = 2}, 0,
                           bits);
}

static rj_factors length_factors(const rj_finisher *f, int bits) {
    ir_builder *b = f->b;
    const rj_scaled sum = rj_scaled_sum(f);
    summary s = {widened(b, sum.scale), .size = widened(b, sum.value), .power = 1};
    if (f->recipe->norm == RJ_NORM_L2)
        s.size = ir_sqrt(b, s.size);
    ir_value length = unscaled(b, s.size, s.scale);
    s = settle_scale(f, s);
    ir_value divisor = ir_max(b, rj_rescale(b, eps_of(f), s.scale, 1), s.size);
    rj_factors factors = factors_for(f, s, divisor, bits);
    factors.stats[0] = length;
    return factors;
}

static ir_value rescale(const rj_tally_context *c, const rj_write_vector *v, int bits) {
    const ir_value *factors = v->factors.at;
    ir_value x = rj_rescale(c->b, rj_reals(c, v->sample.elements, bits), factors[SCALE], 1);
    return ir_mul(c->b, x, factors[GAIN]);
}

/* It takes two floats, as the mean does. */
static ir_value standardize_long(const rj_tally_context *c, const rj_write_vector *v) {
    ir_builder *b = c->b;
    const ir_value *factors = v->factors.at;
    ir_pair x;
    ir_split_long(b, v->sample.elements, c->dtype == RJ_I64, &x.high, &x.low);
    x = ir_two_sum(b, x.high, x.low);
    ir_value distance =
        ir_add(b, ir_add(b, x.high, factors[SHIFT]), ir_add(b, x.low, factors[OFFSET]));
    return ir_mul(b, distance, factors[GAIN]);
}

static ir_value standardize(const rj_tally_context *c, const rj_write_vector *v, int bits) {
    ir_builder *b = c->b;
    const ir_value *factors = v->factors.at;
    if (is_long(c->dtype))
        return standardize_long(c, v);
    ir_value x = rj_reals(c, v->sample.elements, bits);
    ir_value distance = factors[SCALE] ? ir_mul_add(b, x, factors[SCALE], factors[SHIFT])
                                       : ir_add(b, x, factors[SHIFT]);
    return ir_mul_add(b, distance, factors[GAIN], factors[OFFSET]);
}

const rj_formula rj_layer_norm_formula = {layer_factors, standardize};
const rj_formula rj_rms_norm_formula = {rms_factors, rescale};
const rj_formula rj_unit_length_formula = {length_factors, rescale};
