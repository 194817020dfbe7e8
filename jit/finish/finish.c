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

/* One output that is being finished. */
typedef struct {
    rj_tally_context context; /* of the statistic's own tally */
    ir_builder *b;
    const rj_recipe *recipe;
    const rj_bundle *states;
    rj_fields state;
    ir_value elements; /* an i64 */
    rj_dtype result;
    const rj_finish_arithmetic *arithmetic;
} finisher;

/* A float, or an integer and how to read it. */
typedef struct {
    ir_value value;
    bool is_signed;
} number;

static number real(ir_value value) {
    return (number){value, true};
}

static bool gives_integer(const finisher *f) {
    return !rj_dtypes[f->result].is_float && f->result != RJ_BOOL;
}

static bool keeps_integers(const finisher *f) {
    return rj_tally_builders[f->context.tally] == &rj_integer_sum_builder;
}

static ir_value real_count(const finisher *f, int bits) {
    ir_builder *b = f->b;
    if (f->context.numerics->skips)
        return rj_integer_sum_real(&f->context, RJ_TALLY_COUNT, f->states->of[RJ_TALLY_COUNT],
                                   bits);
    return ir_splat(b, LLVMBuildSIToFP(b->builder, f->elements, ir_float_type(b, bits), "count"),
                    f->context.width);
}

/* By the count. With a reciprocal, one step of Newton's method gives back the rounded quotient,
 * unless that is not finite. */
static ir_value divide(const finisher *f, ir_value x, ir_value divisor) {
    ir_builder *b = f->b;
    if (f->arithmetic->division == RJ_DIVIDE)
        return ir_div(b, x, divisor);
    ir_value inverse = ir_div(b, ir_like(x, 1), divisor);
    ir_value rough = ir_mul(b, x, inverse);
    if (f->arithmetic->division == RJ_TIMES_RECIPROCAL)
        return rough;
    ir_value fine = ir_mul_add(b, ir_mul_add(b, rough, ir_neg(b, divisor), x), inverse, rough);
    const bool is_finite = keeps_integers(f) && LLVMIsConstant(divisor) && !LLVMIsNull(divisor);
    return is_finite ? fine : ir_select(b, ir_is_nan(b, fine), rough, fine);
}

static rj_scaled scaled_sum(const finisher *f) {
    if (keeps_integers(f))
        return (rj_scaled){rj_integer_sum_real(&f->context, f->context.tally, f->state, 64), NULL};
    return rj_real_sum(&f->context, f->state);
}

/* "Not 0" is the same at any scale, and must not underflow. */
static number unscaled(const finisher *f, ir_value value, ir_value scale, int power) {
    if (!scale || f->result == RJ_BOOL)
        return real(value);
    return real(rj_rescale(f->b, value, rj_inverse_scale(f->b, scale), power));
}

static number wrapped(const finisher *f, ir_value integer) {
    return (number){ir_resize(f->b, integer, 8 * rj_dtypes[f->result].bytes, true),
                    rj_dtypes[f->result].is_signed};
}

static number total(const finisher *f) {
    if (keeps_integers(f) && gives_integer(f))
        return wrapped(f, rj_integer_sum_low(f->state));
    const rj_scaled sum = scaled_sum(f);
    return unscaled(f, sum.value, sum.scale, f->context.tally == RJ_TALLY_SQUARE_SUM ? 2 : 1);
}

static number product(const finisher *f) {
    if (f->context.tally == RJ_TALLY_INT_PRODUCT)
        return wrapped(f, f->state.at[0]);
    return real(f->result == RJ_BOOL ? rj_product_fraction(f->state)
                                     : rj_product_value(&f->context, f->state));
}

static number truth(const finisher *f) {
    return real(rj_any_all_truth(&f->context, f->state));
}

static number prod(const finisher *f) {
    return f->context.tally == RJ_TALLY_ALL ? truth(f) : product(f);
}

static number mean(const finisher *f) {
    if (f->recipe->quantized)
        return real(rj_quantized_mean(&f->context, f->state, real_count(f, 64)));
    if (keeps_integers(f) && gives_integer(f))
        return (number){rj_truncated_mean(&f->context, f->state, real_count(f, 64)),
                        rj_dtypes[f->context.dtype].is_signed};
    const rj_scaled sum = scaled_sum(f);
    return unscaled(f, divide(f, sum.value, real_count(f, ir_bits(sum.value))), sum.scale, 1);
}

/* The sums move, exactly, to the whole number nearest the mean; little is then left to cancel. */
static ir_value m2_of_integers(const finisher *f, ir_value count) {
    ir_builder *b = f->b;
    const rj_fields sum = f->states->of[RJ_TALLY_INT_SUM];
    ir_value one = ir_like(count, 1);
    ir_value inverse = ir_div(b, one, ir_max(b, count, one));
    ir_value plain = rj_integer_sum_real(&f->context, RJ_TALLY_INT_SUM, sum, 64);
    ir_value centre = ir_round(b, ir_mul(b, plain, inverse));
    ir_value rest = ir_mul_add(b, ir_neg(b, centre), count, plain);
    ir_value squares;
    if (f->context.numerics->integers[RJ_TALLY_INT_SQUARE_SUM].is_small) {
        squares = rj_integer_sum_real(&f->context, RJ_TALLY_INT_SQUARE_SUM, f->state, 64);
        squares = ir_mul_add(b, ir_neg(b, centre), ir_add(b, plain, rest), squares);
    } else {
        ir_value whole = ir_encode(b, centre, true, RJ_I64);
        ir_value low = ir_resize(b, rj_integer_sum_low(sum), 64, true);
        ir_value left = ir_sub(b, low, ir_mul(b, whole, ir_encode(b, count, true, RJ_I64)));
        squares = ir_sub(b, rj_integer_sum_low(f->state), ir_mul(b, whole, ir_add(b, low, left)));
        squares = ir_to_float(b, squares, false, 64);
        rest = ir_small_to_float(b, left, 64);
    }
    return ir_mul_add(b, ir_neg(b, rest), ir_mul(b, rest, inverse), squares);
}

/* The count times M2, which is exact for a few small integers. */
static ir_value counted_m2(const finisher *f, ir_value count) {
    ir_builder *b = f->b;
    ir_value sum =
        rj_integer_sum_real(&f->context, RJ_TALLY_INT_SUM, f->states->of[RJ_TALLY_INT_SUM], 64);
    ir_value squares = rj_integer_sum_real(&f->context, RJ_TALLY_INT_SQUARE_SUM, f->state, 64);
    return ir_mul_add(b, squares, count, ir_neg(b, ir_mul(b, sum, sum)));
}

static rj_scaled scaled_variance(const finisher *f) {
    ir_builder *b = f->b;
    ir_value count = real_count(f, 64);
    const bool is_counted = keeps_integers(f) && f->arithmetic->counts_m2;
    rj_scaled m2 = keeps_integers(f)
                       ? (rj_scaled){(is_counted ? counted_m2 : m2_of_integers)(f, count), NULL}
                       : rj_moments_m2(&f->context, f->state);
    ir_value zero = ir_like(count, 0);
    ir_value divisor = ir_max(b, ir_sub(b, count, ir_like(count, f->recipe->correction)), zero);
    ir_value has_freedom = ir_greater(b, divisor, zero);
    if (is_counted)
        divisor = ir_mul(b, divisor, count);
    m2.value = divide(f, m2.value, ir_resize(b, divisor, ir_bits(m2.value), true));
    if (f->recipe->zero_without_freedom || f->recipe->skip_nan)
        m2.value = ir_select(b, has_freedom, m2.value,
                             ir_like(m2.value, f->recipe->zero_without_freedom ? 0 : NAN));
    return m2;
}

/* A variance or a root, which an integer result must not get one too low. */
static number from_squares(const finisher *f, rj_stat stat, number estimate) {
    if (!gives_integer(f))
        return estimate;
    ir_value count = stat == RJ_L2 ? ir_like(estimate.value, 1) : real_count(f, 64);
    return (number){rj_truncate_squares(&f->context, stat, f->states, estimate.value, count),
                    false};
}

static number variance(const finisher *f) {
    const rj_scaled square = scaled_variance(f);
    return from_squares(f, RJ_VAR, unscaled(f, square.value, square.scale, 2));
}

/* The two roundings stay within 1 ulp. Squares beyond the normal range of f32 are rare. */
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

static number root(const finisher *f, rj_scaled square) {
    if (f->arithmetic->roots_in_f32)
        return real(root_in_f32(f->b, square.value));
    return unscaled(f, ir_sqrt(f->b, square.value), square.scale, 1);
}

static number deviation(const finisher *f) {
    return from_squares(f, RJ_STD, root(f, scaled_variance(f)));
}

static number norm(const finisher *f) {
    return from_squares(f, RJ_L2, root(f, scaled_sum(f)));
}

static number extreme(const finisher *f) {
    return (number){rj_extreme_value(&f->context, f->state),
                    rj_dtypes[f->context.dtype].is_signed && f->context.tally != RJ_TALLY_ABS_MAX};
}

/* Inference has checked that the result type holds any index or count. */
static number index_of_extreme(const finisher *f) {
    return wrapped(f, rj_arg_extreme_index(&f->context, f->state));
}

static number count(const finisher *f) {
    if (!gives_integer(f))
        return real(real_count(f, 64));
    return wrapped(f, f->context.numerics->skips ? rj_integer_sum_low(f->states->of[RJ_TALLY_COUNT])
                                                 : ir_splat(f->b, f->elements, f->context.width));
}

static number log_sum(const finisher *f) {
    ir_builder *b = f->b;
    const rj_scaled sum = scaled_sum(f);
    if (f->arithmetic->log_digits <= IR_COARSE_LOG_DIGITS)
        return real(ir_coarse_log(b, sum.value, sum.scale));
    return real(ir_log(b, sum.value, sum.scale, f->arithmetic->log_digits));
}

static number logsumexp(const finisher *f) {
    return real(rj_exp_sum_log(&f->context, f->state));
}

static number (*const formulas[RJ_STAT_END])(const finisher *) = {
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
    const finisher f = {rj_tally_context_of(b, schedule, tally, width),
                        b,
                        recipe,
                        states,
                        states->of[tally],
                        count,
                        recipe->out_dtypes[output],
                        &schedule->finishes[output]};
    number result = formulas[recipe->stats[output]](&f);
    if (recipe->coeff != 0) {
        ir_value x = ir_to_float(b, result.value, result.is_signed, 64);
        result = real(ir_mul(b, x, ir_like(x, recipe->coeff)));
    }
    if (f.arithmetic->has_one_nan && ir_is_float(result.value))
        result.value =
            ir_select(b, ir_is_nan(b, result.value), ir_like(result.value, NAN), result.value);
    return ir_named(ir_encode(b, result.value, result.is_signed, f.result),
                    rj_stat_name(recipe->stats[output]));
}
