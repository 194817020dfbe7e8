/* Each statistic's formula over the states of its tallies. */
#include "jit/finish/finish.h"

#include "jit/finish/extreme.h"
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

static bool gives_integer(const rj_finisher *f) {
    return !rj_dtypes[f->result].is_float && f->result != RJ_BOOL;
}

static bool keeps_integers(const rj_finisher *f) {
    return rj_tally_builders[f->context.tally] == &rj_integer_sum_builder;
}

/* What a mean is divided by, in a float of `bits`; and the scale of the weights, or NULL. */
static rj_scaled total_weight(const rj_finisher *f, int bits) {
    if (f->context.numerics->weighs)
        return rj_real_sum(&f->context, f->states->of[RJ_TALLY_WEIGHT_SUM]);
    return (rj_scaled){rj_real_count(f, bits), NULL};
}

static ir_value weight_scale(const rj_finisher *f) {
    return f->states->of[RJ_TALLY_WEIGHT_SUM].at[RJ_SUM_SCALE];
}

/* Weights that add up to 0 give NaN, whatever is divided by them. */
static ir_value unless_weightless(const rj_finisher *f, ir_value divisor) {
    if (!f->context.numerics->weighs)
        return divisor;
    ir_value weight = total_weight(f, 64).value;
    return rj_unless(f->b, ir_equal(f->b, weight, ir_like(weight, 0)), divisor, NAN);
}

/* A sum of times, or its mean, is NaT if one of them is. */
static rj_result unless_nat(const rj_finisher *f, rj_result result) {
    if (!f->recipe->is_of_times || f->recipe->skip_nan)
        return result;
    ir_value least = f->states->of[RJ_TALLY_MIN].at[0];
    return (rj_result){
        ir_select(f->b, rj_is_nat(f->b, least), least, ir_resize(f->b, result.value, 64, true)),
        true};
}

/* By the count. With a reciprocal, one step of Newton's method gives back the rounded quotient,
 * unless that is not finite. */
static ir_value divide(const rj_finisher *f, ir_value x, ir_value divisor) {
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

rj_scaled rj_scaled_sum(const rj_finisher *f) {
    if (keeps_integers(f))
        return (rj_scaled){rj_integer_sum_real(&f->context, f->context.tally, f->state, 64), NULL};
    return rj_real_sum(&f->context, f->state);
}

/* "Not 0" is the same at any scale, and must not underflow. */
static rj_result unscaled(const rj_finisher *f, ir_value value, ir_value scale, int power) {
    if (!scale || f->result == RJ_BOOL)
        return rj_real_result(value);
    return rj_real_result(rj_rescale(f->b, value, rj_inverse_scale(f->b, scale), power));
}

/* A sum has the scale of the weights too. The two may pull opposite ways, so they act as one. */
static ir_value plain_sum(const rj_finisher *f, rj_scaled sum) {
    ir_builder *b = f->b;
    const int power = f->context.tally == RJ_TALLY_SQUARE_SUM ? 2 : 1;
    if (!weight_scale(f) || f->result == RJ_BOOL)
        return unscaled(f, sum.value, sum.scale, power).value;
    ir_value exponent = ir_exponent_of(b, weight_scale(f));
    for (int i = 0; sum.scale && i < power; i++)
        exponent = ir_add(b, exponent, ir_exponent_of(b, sum.scale));
    return ir_times_power_of_two(b, sum.value, ir_neg(b, exponent), 3);
}

/* Like any element, it is skipped if it is NaN. */
static ir_value used_initial(const rj_finisher *f, double neutral) {
    ir_value initial = rj_initial_real(f);
    return rj_unless(f->b, f->recipe->skip_nan ? ir_is_nan(f->b, initial) : NULL, initial, neutral);
}

/* A sum beyond f64's range may come back into it, so then the halves are added. */
static ir_value sum_with_initial(const rj_finisher *f, rj_scaled sum) {
    ir_builder *b = f->b;
    rj_finisher wide = *f;
    wide.result = RJ_F64;
    sum.value = ir_resize(b, sum.value, 64, true);
    sum.scale = sum.scale ? ir_resize(b, sum.scale, 64, true) : NULL;
    ir_value whole = ir_add(b, plain_sum(&wide, sum), used_initial(f, 0));
    if (!sum.scale && !weight_scale(f))
        return whole;
    ir_value half = ir_like(whole, 0.5);
    sum.value = ir_mul(b, sum.value, half);
    ir_value initial = used_initial(f, 0);
    /* Beside an infinity, it only matters whether the sum is finite at its own scale. */
    ir_value rest = ir_select(b, ir_equal(b, ir_abs(b, initial), ir_like(half, INFINITY)),
                              sum.value, plain_sum(&wide, sum));
    ir_value halves = ir_mul_add(b, initial, half, rest);
    return ir_select(b, ir_less(b, ir_abs(b, whole), ir_like(whole, INFINITY)), whole,
                     ir_add(b, halves, halves));
}

static rj_result integer_total(const rj_finisher *f) {
    rj_result sum = rj_wrapped_result(f, rj_integer_sum_low(f->state));
    if (f->has_initial) {
        ir_value initial = rj_initial_whole(f);
        ir_value plain = sum.value;
        sum.value = ir_add(f->b, plain, initial);
        if (f->recipe->is_of_times)
            sum.value = ir_select(f->b, rj_is_nat(f->b, initial),
                                  f->recipe->skip_nan ? plain : initial, sum.value);
    }
    return unless_nat(f, sum);
}

static rj_result total(const rj_finisher *f) {
    if (keeps_integers(f) && gives_integer(f))
        return integer_total(f);
    return rj_real_result((f->has_initial ? sum_with_initial : plain_sum)(f, rj_scaled_sum(f)));
}

/* For a bool result, only whether it is 0 counts. */
static ir_value initial_factor(const rj_finisher *f) {
    ir_value initial = used_initial(f, 1);
    if (f->result != RJ_BOOL)
        return initial;
    return rj_unless(f->b, ir_equal(f->b, initial, ir_like(initial, 0)), ir_like(initial, 1), 0);
}

static rj_result real_product(const rj_finisher *f) {
    const rj_fields state =
        f->has_initial ? rj_product_times(&f->context, f->state, initial_factor(f)) : f->state;
    return rj_real_result(f->result == RJ_BOOL ? rj_product_fraction(state)
                                               : rj_product_value(&f->context, state));
}

static rj_result truth(const rj_finisher *f) {
    return rj_real_result(rj_any_all_truth(&f->context, f->state));
}

static rj_result prod(const rj_finisher *f) {
    ir_builder *b = f->b;
    if (f->context.tally == RJ_TALLY_PRODUCT)
        return real_product(f);
    const rj_result product =
        f->context.tally == RJ_TALLY_ALL ? truth(f) : rj_wrapped_result(f, f->state.at[0]);
    if (!f->has_initial)
        return product;
    if (gives_integer(f))
        return rj_wrapped_result(
            f, ir_mul(b, rj_wrapped_result(f, product.value).value, rj_initial_whole(f)));
    return rj_real_result(ir_mul(b, ir_to_float(b, product.value, true, 64), initial_factor(f)));
}

static rj_result integer_mean(const rj_finisher *f) {
    ir_value count = rj_real_count(f, 64);
    rj_result mean = {rj_truncated_mean(&f->context, f->state, count),
                      rj_dtypes[f->context.dtype].is_signed};
    if (f->recipe->is_of_times)
        mean.value = ir_select(f->b, ir_equal(f->b, count, ir_like(count, 0)),
                               ir_bits_like(mean.value, INT64_MIN), mean.value);
    return unless_nat(f, mean);
}

static rj_result mean(const rj_finisher *f) {
    if (f->recipe->quantized)
        return rj_real_result(rj_quantized_mean(&f->context, f->state, rj_real_count(f, 64)));
    if (keeps_integers(f) && gives_integer(f))
        return integer_mean(f);
    const rj_scaled sum = rj_scaled_sum(f);
    ir_value divisor = unless_weightless(f, total_weight(f, ir_bits(sum.value)).value);
    return unscaled(f, divide(f, sum.value, divisor), sum.scale, 1);
}

/* The sums move, exactly, to the whole number nearest the mean; little is then left to cancel. */
static ir_value m2_of_integers(const rj_finisher *f, ir_value count) {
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
static ir_value counted_m2(const rj_finisher *f, ir_value count) {
    ir_builder *b = f->b;
    ir_value sum =
        rj_integer_sum_real(&f->context, RJ_TALLY_INT_SUM, f->states->of[RJ_TALLY_INT_SUM], 64);
    ir_value squares = rj_integer_sum_real(&f->context, RJ_TALLY_INT_SQUARE_SUM, f->state, 64);
    return ir_mul_add(b, squares, count, ir_neg(b, ir_mul(b, sum, sum)));
}

rj_scaled rj_scaled_variance(const rj_finisher *f) {
    ir_builder *b = f->b;
    const rj_scaled weight = total_weight(f, 64);
    ir_value count = weight.value;
    const bool is_counted = keeps_integers(f) && f->arithmetic->counts_m2;
    rj_scaled m2 = keeps_integers(f)
                       ? (rj_scaled){(is_counted ? counted_m2 : m2_of_integers)(f, count), NULL}
                       : rj_moments_m2(&f->context, f->state);
    ir_value zero = ir_like(count, 0);
    ir_value correction = rj_rescale(b, ir_like(count, f->recipe->correction), weight.scale, 1);
    /* Negative weights that are all alike give the variance of positive ones. */
    const bool may_be_negative = f->context.numerics->weighs && f->recipe->correction == 0;
    ir_value divisor = may_be_negative ? count : ir_max(b, ir_sub(b, count, correction), zero);
    ir_value has_freedom = ir_greater(b, may_be_negative ? ir_abs(b, divisor) : divisor, zero);
    if (is_counted)
        divisor = ir_mul(b, divisor, count);
    divisor = unless_weightless(f, divisor);
    m2.value = divide(f, m2.value, ir_resize(b, divisor, ir_bits(m2.value), true));
    if (f->recipe->zero_without_freedom || f->recipe->skip_nan)
        m2.value = ir_select(b, has_freedom, m2.value,
                             ir_like(m2.value, f->recipe->zero_without_freedom ? 0 : NAN));
    return m2;
}

/* A variance or a root, which an integer result must not get one too low. */
static rj_result from_squares(const rj_finisher *f, rj_stat stat, rj_result estimate) {
    if (!gives_integer(f))
        return estimate;
    ir_value count = stat == RJ_L2 ? ir_like(estimate.value, 1) : total_weight(f, 64).value;
    return (rj_result){rj_truncate_squares(&f->context, stat, f->states, estimate.value, count),
                       false};
}

static rj_result variance(const rj_finisher *f) {
    const rj_scaled square = rj_scaled_variance(f);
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

static rj_result root(const rj_finisher *f, rj_scaled square) {
    if (f->arithmetic->roots_in_f32)
        return rj_real_result(root_in_f32(f->b, square.value));
    return unscaled(f, ir_sqrt(f->b, square.value), square.scale, 1);
}

static rj_result deviation(const rj_finisher *f) {
    return from_squares(f, RJ_STD, root(f, rj_scaled_variance(f)));
}

static rj_result norm(const rj_finisher *f) {
    ir_builder *b = f->b;
    const rj_scaled squares = rj_scaled_sum(f);
    if (!weight_scale(f))
        return from_squares(f, RJ_L2, root(f, squares));
    ir_value length = ir_div(b, ir_sqrt(b, squares.value), ir_sqrt(b, weight_scale(f)));
    return from_squares(f, RJ_L2, unscaled(f, length, squares.scale, 1));
}

/* Inference has checked that the result type holds any index or count. */
static rj_result index_of_extreme(const rj_finisher *f) {
    return rj_wrapped_result(f, rj_arg_extreme_index(&f->context, f->state));
}

static rj_result count(const rj_finisher *f) {
    if (!gives_integer(f))
        return rj_real_result(rj_real_count(f, 64));
    return rj_wrapped_result(f, rj_drops(f->context.numerics)
                                    ? rj_integer_sum_low(f->states->of[RJ_TALLY_COUNT])
                                    : ir_splat(f->b, f->slices->count, f->context.width));
}

static rj_result weight_sum(const rj_finisher *f) {
    const rj_scaled sum = total_weight(f, 64);
    return unscaled(f, sum.value, sum.scale, 1);
}

static rj_result log_sum(const rj_finisher *f) {
    ir_builder *b = f->b;
    const rj_scaled sum = rj_scaled_sum(f);
    if (f->arithmetic->log_digits <= IR_COARSE_LOG_DIGITS)
        return rj_real_result(ir_coarse_log(b, sum.value, sum.scale));
    return rj_real_result(ir_log(b, sum.value, sum.scale, f->arithmetic->log_digits));
}

static rj_result logsumexp(const rj_finisher *f) {
    return rj_real_result(rj_exp_sum_log(&f->context, f->state));
}

static rj_result (*const formulas[RJ_STAT_END])(const rj_finisher *) = {
    [RJ_SUM] = total,
    [RJ_PROD] = prod,
    [RJ_MEAN] = mean,
    [RJ_VAR] = variance,
    [RJ_STD] = deviation,
    [RJ_MIN] = rj_finish_extreme,
    [RJ_MAX] = rj_finish_extreme,
    [RJ_ARGMIN] = index_of_extreme,
    [RJ_ARGMAX] = index_of_extreme,
    [RJ_ANY] = truth,
    [RJ_ALL] = truth,
    [RJ_COUNT] = count,
    [RJ_COUNT_NONZERO] = total,
    [RJ_L1] = total,
    [RJ_L2] = norm,
    [RJ_SUM_SQUARE] = total,
    [RJ_ABS_MAX] = rj_finish_extreme,
    [RJ_LOG_SUM] = log_sum,
    [RJ_LOGSUMEXP] = logsumexp,
    [RJ_WEIGHT_SUM] = weight_sum,
};

ir_value rj_finish(ir_builder *b, const rj_reduce_schedule *schedule, int output,
                   const rj_bundle *states, const rj_plan_values *slices, int width) {
    const rj_recipe *recipe = schedule->numerics.recipe;
    const rj_finisher f = rj_finisher_of(b, schedule, output, states, slices, width);
    rj_result result = formulas[recipe->stats[output]](&f);
    if (recipe->coeff != 0) {
        ir_value x = ir_to_float(b, result.value, result.is_signed, 64);
        result = rj_real_result(ir_mul(b, x, ir_like(x, recipe->coeff)));
    }
    if (f.arithmetic->has_one_nan && ir_is_float(result.value))
        result.value =
            ir_select(b, ir_is_nan(b, result.value), ir_like(result.value, NAN), result.value);
    return ir_named(ir_encode(b, result.value, result.is_signed, f.result),
                    rj_stat_name(recipe->stats[output]));
}
