/* The rules for the arithmetic of a step, of a fold and of a finish. */
#include "shape/schedule/reduce/arithmetic.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

#include <float.h>
#include <math.h>

/* Steps */

/* On some CPUs, converting an element to a wider float takes the ports that add. A multiply-add by
 * 1 gives the same sum on the ports that multiply, so enough chains use it to load both evenly. */
static uint32_t multiply_adding_chains(const rj_reduce_schedule *s) {
    static const uint32_t by_quarters[] = {0, 0x88888888, 0xaaaaaaaa, 0xeeeeeeee, UINT32_MAX};
    const rj_numerics *numerics = &s->numerics;
    const bool is_scaled = numerics->scales && !s->has_quick_look;
    if (!s->tuning->adds_by_fma || s->plan->recipe.dtype == RJ_F64 || is_scaled || s->unrolls ||
        numerics->weighs)
        return 0;
    const int moments = rj_keeps(numerics, RJ_TALLY_MOMENTS);
    /* The subtraction of a shift, and the conversion, which for bf16 only moves bits. */
    const int adds =
        moments + (s->plan->recipe.dtype != RJ_BF16 || numerics->precision->real_bits == 64);
    const int multiplies = moments + rj_keeps(numerics, RJ_TALLY_SQUARE_SUM);
    const int either = rj_keeps(numerics, RJ_TALLY_SUM) + rj_keeps(numerics, RJ_TALLY_ABS_SUM) +
                       (moments && !rj_borrows_sum(numerics));
    return either ? by_quarters[rj_clamp(2 * (adds + either - multiplies) / either, 0, 4)] : 0;
}

/* A softmax is a quotient of exponentials, and so has their errors twice. */
static int exp_digits(const rj_reduce_schedule *s) {
    const rj_recipe *recipe = &s->plan->recipe;
    if (recipe->norm == RJ_NORM_SOFTMAX && s->numerics.exp_bits == 32)
        return recipe->out_dtypes[0] == RJ_BF16 ? 13 : 24;
    for (int i = 0; i < recipe->output_count; i++)
        if (recipe->stats[i] == RJ_LOGSUMEXP && s->numerics.exp_bits == 32)
            return recipe->out_dtypes[i] == RJ_F32 ? 24 : 13;
    return 53;
}

/* A mask register serves lanes of any width, so one test for NaN and one conversion can serve both
 * the sum and the moments. */
static bool shares_nan_mask(const rj_reduce_schedule *s) {
    return s->tuning->has_masks && s->numerics.skips && rj_keeps(&s->numerics, RJ_TALLY_SUM) &&
           s->plan->recipe.dtype != RJ_F64;
}

/* With a mask register, one instruction loads, converts and masks. */
static bool masks_reals(const rj_reduce_schedule *s) {
    return s->tuning->has_masks && !s->numerics.skips && s->plan->recipe.dtype == RJ_F32;
}

/* Folds */

/* A lane holds its own steps' terms, and the fold must hold those of all lanes. */
static int integer_fold_bits(const rj_reduce_schedule *s, const rj_integer_sum *sum) {
    const int64_t count =
        rj_clamp(s->block_steps * s->panel.reduced, 1, rj_max(s->numerics.max_count, 1));
    const int64_t needed = rj_min(sum->needed_bits, sum->term_bits + rj_ceil_log2(count));
    return (int)rj_clamp(rj_ceil_pow2(needed), sum->lane_bits, 64);
}

/* Finishes */

/* Division is slow, so a constant's reciprocal stands in. Its error shows only in a result that is
 * as wide as the state, and there an FMA can refine it. */
static rj_division division_of(const rj_reduce_schedule *s, bool is_narrower) {
    const bool count_is_constant =
        s->plan->recipe.role == RJ_ROLE_WHOLE && !rj_drops(&s->numerics) && !s->numerics.weighs;
    if (!count_is_constant)
        return RJ_DIVIDE;
    return is_narrower          ? RJ_TIMES_RECIPROCAL
           : s->tuning->has_fma ? RJ_TIMES_RECIPROCAL_REFINED
                                : RJ_DIVIDE;
}

/* f32 takes roots three times as fast as f64, which matters where slices are short. */
static bool roots_in_f32(const rj_reduce_schedule *s, rj_dtype result) {
    enum { FEW_ELEMENTS = 16 };
    return s->numerics.max_count <= FEW_ELEMENTS && result == RJ_F32 && !s->numerics.scales &&
           !s->numerics.scales_weights && s->plan->recipe.coeff == 0;
}

static bool counts_m2(const rj_reduce_schedule *s) {
    const int term_bits = s->numerics.integers[RJ_TALLY_INT_SQUARE_SUM].term_bits;
    const int64_t count = s->numerics.max_count;
    return count > 0 && term_bits + 2 * rj_ceil_log2(count) <= DBL_MANT_DIG &&
           fabs(s->plan->recipe.correction) <= RJ_MAX_ELEMENTS;
}

/* Where two NaNs meet, LLVM's choice of registers decides whose bits survive. That must not show in
 * kernels that stand in for each other. */
static bool has_one_nan(const rj_reduce_schedule *s, rj_dtype result) {
    return (s->variant || s->plan->is_twin) && rj_dtypes[result].is_float;
}

static rj_finish_arithmetic finish_arithmetic(const rj_reduce_schedule *s, int output) {
    const rj_dtype result = s->plan->recipe.out_dtypes[output];
    const int state_bits =
        RJ_REAL_TALLIES >> rj_tally_of(&s->numerics, output) & 1 ? s->state_bits : 64;
    const bool is_narrower = rj_dtypes[result].is_float && 8 * rj_dtypes[result].bytes < state_bits;
    return (rj_finish_arithmetic){.division = division_of(s, is_narrower),
                                  .roots_in_f32 = roots_in_f32(s, result),
                                  .counts_m2 = counts_m2(s),
                                  .has_one_nan = has_one_nan(s, result),
                                  .log_digits = state_bits == 32 ? 13
                                                : is_narrower    ? 24
                                                                 : 53};
}

void rj_choose_arithmetic(rj_reduce_schedule *s) {
    s->multiply_adding_chains = multiply_adding_chains(s);
    s->borrows_sum = rj_borrows_sum(&s->numerics);
    s->exp_digits = exp_digits(s);
    s->interleaves = s->numerics.tallies & RJ_EXP_TALLIES;
    s->shares_nan_mask = shares_nan_mask(s);
    s->masks_reals = masks_reals(s);
    RJ_EACH_TALLY(tally, s->numerics.tallies)
        if (s->numerics.integers[tally].term_bits > 0)
            s->integer_fold_bits[tally] = integer_fold_bits(s, &s->numerics.integers[tally]);
    for (int output = 0; output < s->plan->recipe.output_count; output++)
        s->finishes[output] = finish_arithmetic(s, output);
}
