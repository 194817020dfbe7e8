/* Each statistic's formula over the states of its tallies. */
#include "jit/finish/finish.h"

#include "jit/finish/integer_mean.h"
#include "jit/finish/truncate.h"
#include "jit/ir/convert.h"
#include "jit/ir/elementary.h"
#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "jit/tallies/scale.h"
#include "jit/tallies/tallies.h"

#include <float.h>
#include <math.h>

typedef struct {
    rj_tally_context context; /* of the statistic's own tally */
    ir_builder *b;
    const rj_recipe *recipe;
    const rj_bundle *states;
    rj_fields state;
    ir_value elements; /* an i64 */
    rj_dtype result;
} ending;

/* A float, or an integer and how to read it. */
typedef struct {
    ir_value value;
    bool is_signed;
} number;

static number real(ir_value value) {
    return (number){value, true};
}

static bool gives_integer(const ending *e) {
    return !rj_dtypes[e->result].is_float && e->result != RJ_BOOL;
}

static bool gives_narrower_float(const ending *e, ir_value x) {
    return rj_dtypes[e->result].is_float && 8 * rj_dtypes[e->result].bytes < ir_bits(x);
}

static bool keeps_integers(const ending *e) {
    return rj_tally_builders[e->context.tally] == &rj_integer_sum_builder;
}

static ir_value real_count(const ending *e, int bits) {
    ir_builder *b = e->b;
    if (e->context.numerics->skips)
        return rj_integer_sum_real(&e->context, RJ_TALLY_COUNT, e->states->of[RJ_TALLY_COUNT],
                                   bits);
    return ir_splat(b, LLVMBuildSIToFP(b->builder, e->elements, ir_float_type(b, bits), "count"),
                    e->context.width);
}

/* Division is slow, so a constant's reciprocal stands in. Where its error would show, one step of
 * Newton's numerics gives back the rounded quotient. */
static ir_value divide(const ending *e, ir_value x, ir_value divisor) {
    ir_builder *b = e->b;
    if (!LLVMIsConstant(divisor) || !(gives_narrower_float(e, x) || b->tuning->has_fma))
        return ir_div(b, x, divisor);
    ir_value inverse = ir_div(b, ir_like(x, 1), divisor);
    ir_value rough = ir_mul(b, x, inverse);
    if (gives_narrower_float(e, x))
        return rough;
    ir_value fine = ir_mul_add(b, ir_mul_add(b, rough, ir_neg(b, divisor), x), inverse, rough);
    const bool is_finite = keeps_integers(e) && !LLVMIsNull(divisor);
    return is_finite ? fine : ir_select(b, ir_is_nan(b, fine), rough, fine);
}

static rj_scaled scaled_sum(const ending *e) {
    if (keeps_integers(e))
        return (rj_scaled){rj_integer_sum_real(&e->context, e->context.tally, e->state, 64), NULL};
    return rj_real_sum(&e->context, e->state);
}

/* "Not 0" is the same at any scale, and must not underflow. */
static number unscaled(const ending *e, ir_value value, ir_value scale, int power) {
    if (!scale || e->result == RJ_BOOL)
        return real(value);
    return real(rj_rescale(e->b, value, rj_inverse_scale(e->b, scale), power));
}

static number wrapped(const ending *e, ir_value integer) {
    return (number){ir_resize(e->b, integer, 8 * rj_dtypes[e->result].bytes, true),
                    rj_dtypes[e->result].is_signed};
}

static number total(const ending *e) {
    if (keeps_integers(e) && gives_integer(e))
        return wrapped(e, rj_integer_sum_low(e->state));
    const rj_scaled sum = scaled_sum(e);
    return unscaled(e, sum.value, sum.scale, e->context.tally == RJ_TALLY_SQUARE_SUM ? 2 : 1);
}

static number product(const ending *e) {
    if (e->context.tally == RJ_TALLY_INT_PRODUCT)
        return wrapped(e, e->state.at[0]);
    return real(e->result == RJ_BOOL ? rj_product_fraction(e->state)
                                     : rj_product_value(&e->context, e->state));
}

static number truth(const ending *e) {
    return real(rj_any_all_truth(&e->context, e->state));
}

static number prod(const ending *e) {
    return e->context.tally == RJ_TALLY_ALL ? truth(e) : product(e);
}

static number mean(const ending *e) {
    if (e->recipe->quantized)
        return real(rj_quantized_mean(&e->context, e->state, real_count(e, 64)));
    if (keeps_integers(e) && gives_integer(e))
        return (number){rj_truncated_mean(&e->context, e->state, real_count(e, 64)),
                        rj_dtypes[e->context.dtype].is_signed};
    const rj_scaled sum = scaled_sum(e);
    return unscaled(e, divide(e, sum.value, real_count(e, ir_bits(sum.value))), sum.scale, 1);
}

/* The sums move, exactly, to the whole number nearest the mean; little is then left to cancel. */
static ir_value m2_of_integers(const ending *e, ir_value count) {
    ir_builder *b = e->b;
    const rj_fields sum = e->states->of[RJ_TALLY_INT_SUM];
    ir_value one = ir_like(count, 1);
    ir_value inverse = ir_div(b, one, ir_max(b, count, one));
    ir_value plain = rj_integer_sum_real(&e->context, RJ_TALLY_INT_SUM, sum, 64);
    ir_value centre = ir_round(b, ir_mul(b, plain, inverse));
    ir_value rest = ir_mul_add(b, ir_neg(b, centre), count, plain);
    ir_value squares;
    if (rj_integer_sum_is_small(&e->context, RJ_TALLY_INT_SQUARE_SUM)) {
        squares = rj_integer_sum_real(&e->context, RJ_TALLY_INT_SQUARE_SUM, e->state, 64);
        squares = ir_mul_add(b, ir_neg(b, centre), ir_add(b, plain, rest), squares);
    } else {
        ir_value whole = ir_encode(b, centre, true, RJ_I64);
        ir_value low = ir_resize(b, rj_integer_sum_low(sum), 64, true);
        ir_value left = ir_sub(b, low, ir_mul(b, whole, ir_encode(b, count, true, RJ_I64)));
        squares = ir_sub(b, rj_integer_sum_low(e->state), ir_mul(b, whole, ir_add(b, low, left)));
        squares = ir_to_float(b, squares, false, 64);
        rest = ir_small_to_float(b, left, 64);
    }
    return ir_mul_add(b, ir_neg(b, rest), ir_mul(b, rest, inverse), squares);
}

static rj_scaled scaled_variance(const ending *e) {
    ir_builder *b = e->b;
    rj_scaled m2 = keeps_integers(e) ? (rj_scaled){m2_of_integers(e, real_count(e, 64)), NULL}
                                     : rj_moments_m2(&e->context, e->state);
    ir_value count = real_count(e, 64);
    ir_value zero = ir_like(count, 0);
    ir_value divisor = ir_max(b, ir_sub(b, count, ir_like(count, e->recipe->correction)), zero);
    ir_value has_freedom = ir_greater(b, divisor, zero);
    m2.value = divide(e, m2.value, ir_resize(b, divisor, ir_bits(m2.value), true));
    if (e->recipe->zero_without_freedom || e->recipe->skip_nan)
        m2.value = ir_select(b, has_freedom, m2.value,
                             ir_like(m2.value, e->recipe->zero_without_freedom ? 0 : NAN));
    return m2;
}

/* A variance or a root, which an integer result must not get one too low. */
static number from_squares(const ending *e, rj_stat stat, number estimate) {
    if (!gives_integer(e))
        return estimate;
    ir_value count = stat == RJ_L2 ? ir_like(estimate.value, 1) : real_count(e, 64);
    return (number){rj_truncate_squares(&e->context, stat, e->states, estimate.value, count),
                    false};
}

static number variance(const ending *e) {
    const rj_scaled square = scaled_variance(e);
    return from_squares(e, RJ_VAR, unscaled(e, square.value, square.scale, 2));
}

/* f32 takes roots three times as fast, and its two roundings stay within 1 ulp. Squares beyond its
 * normal range are rare. */
static ir_value root_in_f32(ir_builder *b, ir_value square) {
    ir_value narrow = ir_resize(b, square, 32, true);
    ir_value variable = ir_variable(b, ir_sqrt(b, narrow), "root");
    ir_value tiny = ir_and(b, ir_less(b, narrow, ir_like(narrow, FLT_MIN)),
                           ir_greater(b, square, ir_like(square, 0)));
    ir_value beyond = ir_or(b, tiny, ir_greater(b, narrow, ir_like(narrow, FLT_MAX)));
    ir_branch branch = ir_rare_if_begin(b, "wide_root", ir_any(b, beyond));
    ir_set(b, variable,
           ir_select(b, beyond, ir_resize(b, ir_sqrt(b, square), 32, true), ir_get(b, variable)));
    ir_if_end(b, branch);
    return ir_get(b, variable);
}

static number root(const ending *e, rj_scaled square) {
    enum { FEW_ELEMENTS = 16 };
    if (e->context.numerics->max_count <= FEW_ELEMENTS && e->result == RJ_F32 && !square.scale &&
        e->recipe->coeff == 0)
        return real(root_in_f32(e->b, square.value));
    return unscaled(e, ir_sqrt(e->b, square.value), square.scale, 1);
}

static number deviation(const ending *e) {
    return from_squares(e, RJ_STD, root(e, scaled_variance(e)));
}

static number norm(const ending *e) {
    return from_squares(e, RJ_L2, root(e, scaled_sum(e)));
}

static number extreme(const ending *e) {
    return (number){rj_extreme_value(&e->context, e->state),
                    rj_dtypes[e->context.dtype].is_signed && e->context.tally != RJ_TALLY_ABS_MAX};
}

/* Inference has checked that the result type holds any index or count. */
static number index_of_extreme(const ending *e) {
    return wrapped(e, rj_arg_extreme_index(&e->context, e->state));
}

static number count(const ending *e) {
    if (!gives_integer(e))
        return real(real_count(e, 64));
    return wrapped(e, e->context.numerics->skips ? rj_integer_sum_low(e->states->of[RJ_TALLY_COUNT])
                                                 : ir_splat(e->b, e->elements, e->context.width));
}

static number log_sum(const ending *e) {
    ir_builder *b = e->b;
    const rj_scaled sum = scaled_sum(e);
    if (ir_bits(sum.value) == 32)
        return real(ir_coarse_log(b, sum.value, sum.scale));
    return real(ir_log(b, sum.value, sum.scale, gives_narrower_float(e, sum.value) ? 24 : 53));
}

static number logsumexp(const ending *e) {
    return real(rj_exp_sum_log(&e->context, e->state));
}

static number (*const formulas[RJ_STAT_END])(const ending *) = {
    [RJ_SUM] = total,
    [RJ_PROD] = prod,
    [RJ_MEAN] = mean,
    [RJ_VAR] = variance,
    [RJ_STD] = deviation,
    [RJ_MIN] = extreme,
    [RJ_MAX] = extreme,
    [RJ_ARGMIN] = index_of_extreme,
    [RJ_ARGMAX] = index_of_extreme,
    [RJ_ANY] = truth,
    [RJ_ALL] = truth,
    [RJ_COUNT] = count,
    [RJ_COUNT_NONZERO] = total,
    [RJ_L1] = total,
    [RJ_L2] = norm,
    [RJ_SUM_SQUARE] = total,
    [RJ_ABS_MAX] = extreme,
    [RJ_LOG_SUM] = log_sum,
    [RJ_LOGSUMEXP] = logsumexp,
};

ir_value rj_finish(ir_builder *b, const rj_reduce_schedule *schedule, int output,
                   const rj_bundle *states, ir_value count, int width) {
    const rj_recipe *recipe = schedule->numerics.recipe;
    const rj_tally tally = rj_tally_of(&schedule->numerics, output);
    const ending e = {rj_tally_context_of(b, schedule, tally, width),
                      b,
                      recipe,
                      states,
                      states->of[tally],
                      count,
                      recipe->out_dtypes[output]};
    number result = formulas[recipe->stats[output]](&e);
    if (recipe->coeff != 0) {
        ir_value x = ir_to_float(b, result.value, result.is_signed, 64);
        result = real(ir_mul(b, x, ir_like(x, recipe->coeff)));
    }
    return ir_named(ir_encode(b, result.value, result.is_signed, e.result),
                    rj_stat_name(recipe->stats[output]));
}
