/* Picks the tallies that a recipe needs, and sizes their lanes and states. */
#include "shape/plan/numerics.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

/* By the precision of the results, from the coarsest up. docs/numerics.md derives the figures. */
enum { HALF, SINGLE, DOUBLE };

static const rj_precision precisions[] = {
    [HALF] = {.real_bits = 32,
              .max_steps = 48,
              .max_plain_merges = INT64_C(1) << 30,
              .max_cancellation = 16,
              .spares_digits = true},
    [SINGLE] = {.real_bits = 64,
                .max_steps = 4096,
                .max_plain_merges = 2048,
                .max_cancellation = 0x1p14,
                .spares_digits = true},
    [DOUBLE] = {.real_bits = 64, .max_steps = 128, .max_plain_merges = 32, .max_cancellation = 128},
};

rj_tally rj_tally_of(const rj_numerics *numerics, int output) {
    const rj_recipe *recipe = numerics->recipe;
    const rj_stat_row *stat = &rj_stat_rows[recipe->stats[output]];
    const rj_dtype result = recipe->out_dtypes[output];
    if (rj_is_softmax(recipe->norm))
        return RJ_TALLY_PARTITION;
    if (numerics->weighs && recipe->stats[output] == RJ_WEIGHT_SUM)
        return RJ_TALLY_WEIGHT_SUM;
    if (rj_dtypes[recipe->dtype].is_float)
        return stat->of_floats;
    if (numerics->weighs) {
        const bool wraps = stat->result == RJ_RESULT_TOTAL && rj_is_integer(result) &&
                           !rj_dtypes[recipe->weight_dtype].is_float;
        return wraps ? stat->of_integers_exact : stat->of_floats;
    }
    /* Saved states hold a product of bools as a product. */
    const bool are_flags = recipe->dtype == RJ_BOOL && recipe->role == RJ_ROLE_WHOLE;
    if (recipe->stats[output] == RJ_PROD && (result == RJ_BOOL || are_flags))
        return RJ_TALLY_ALL;
    const rj_tally tally = rj_dtypes[result].is_float || result == RJ_BOOL
                               ? stat->of_integers
                               : stat->of_integers_exact;
    /* Small squares add up exactly in 64 bits, and in narrower lanes than floats would. */
    const int bytes = rj_dtypes[recipe->dtype].bytes;
    const bool are_small = bytes == 1 || (bytes == 2 && numerics->max_count <= INT32_MAX);
    const bool squares = tally == RJ_TALLY_MOMENTS || tally == RJ_TALLY_SQUARE_SUM;
    return squares && are_small ? RJ_TALLY_INT_SQUARE_SUM : tally;
}

/* The product of an element and its weight takes f64's digits and range. */
static int precision_of(const rj_recipe *recipe, rj_dtype result) {
    const rj_dtype_row *from = &rj_dtypes[recipe->weight_dtype ? RJ_F64 : recipe->dtype];
    const rj_dtype_row *to = &rj_dtypes[result];
    if (!to->is_float || to->bytes == 8)
        return DOUBLE;
    return to->bytes == 2 && from->is_float && from->bytes == 2 ? HALF : SINGLE;
}

static void keep(rj_numerics *numerics, rj_tally tally, int needed_bits) {
    if (tally == RJ_TALLY_NONE)
        return;
    numerics->tallies |= 1U << tally;
    rj_integer_sum *sum = &numerics->integers[tally];
    sum->needed_bits = (int)rj_max(sum->needed_bits, needed_bits);
}

/* An extreme starts at a value that loses to every other. Only a count can tell whether that is the
 * result, or stands for a slice with nothing left. */
static bool extreme_needs_count(const rj_numerics *numerics, int output) {
    const rj_recipe *recipe = numerics->recipe;
    const rj_stat_row *stat = &rj_stat_rows[recipe->stats[output]];
    const bool has_initial = stat->takes_initial && recipe->parameter_source;
    if (!numerics->masks || !stat->needs_element || stat->result == RJ_RESULT_INDEX)
        return false;
    if (rj_dtypes[recipe->dtype].is_float)
        return !numerics->skips && !has_initial;
    return recipe->is_of_times || (has_initial && recipe->out_dtypes[output] != recipe->dtype);
}

static void keep_for_output(rj_numerics *numerics, int output) {
    const rj_recipe *recipe = numerics->recipe;
    const rj_stat_row *stat = &rj_stat_rows[recipe->stats[output]];
    const rj_dtype result = recipe->out_dtypes[output];
    const rj_tally tally = rj_tally_of(numerics, output);
    const bool wraps =
        stat->result == RJ_RESULT_TOTAL && !rj_dtypes[result].is_float && result != RJ_BOOL;
    keep(numerics, tally, wraps ? 8 * rj_dtypes[result].bytes : 128);
    if (stat->uses_correction && tally == RJ_TALLY_INT_SQUARE_SUM)
        keep(numerics, RJ_TALLY_INT_SUM, 128);
    const bool uses_count = stat->uses_count || rj_norm_rows[recipe->norm].uses_count;
    if (uses_count && numerics->weighs && stat->result == RJ_RESULT_REAL)
        keep(numerics, RJ_TALLY_WEIGHT_SUM, 0);
    else if ((uses_count && rj_drops(numerics)) || extreme_needs_count(numerics, output))
        keep(numerics, RJ_TALLY_COUNT, 128);
    if (recipe->is_of_times && !recipe->skip_nan && tally == RJ_TALLY_INT_SUM)
        keep(numerics, RJ_TALLY_MIN, 0); /* which is NaT if any element is */

    const rj_precision *precision = &precisions[precision_of(recipe, result)];
    if (RJ_REAL_TALLIES >> tally & 1 && precision > numerics->precision)
        numerics->precision = precision;
    if (RJ_EXP_TALLIES >> tally & 1) {
        const bool fits = rj_dtypes[recipe->dtype].bytes <= 2 || recipe->dtype == RJ_F32;
        numerics->exp_bits = fits && precision != &precisions[DOUBLE] ? 32 : 64;
    }
}

bool rj_truncates_exactly(const rj_recipe *recipe, rj_stat stat) {
    const double correction = recipe->correction;
    const bool is_whole = correction >= -RJ_MAX_ELEMENTS && correction <= RJ_MAX_ELEMENTS &&
                          correction == (double)(int64_t)correction;
    return !rj_dtypes[recipe->dtype].is_float && !recipe->weight_dtype &&
           (stat == RJ_L2 || (rj_stat_rows[stat].uses_correction && is_whole));
}

static void keep_for_truncating(rj_numerics *numerics, int output) {
    const rj_stat stat = numerics->recipe->stats[output];
    const rj_dtype result = numerics->recipe->out_dtypes[output];
    if (rj_dtypes[result].is_float || result == RJ_BOOL ||
        !rj_truncates_exactly(numerics->recipe, stat))
        return;
    keep(numerics, RJ_TALLY_INT_SQUARE_SUM, 64);
    if (stat != RJ_L2)
        keep(numerics, RJ_TALLY_INT_SUM, 128);
}

/* A short product of narrow factors cannot leave f64's normal range: six f32s, or 42 f16s. */
static bool product_may_leave_range(const rj_numerics *numerics) {
    enum { F64_NORMAL_EXPONENTS = 1022 };
    static const int smallest_exponents[RJ_DTYPE_END] = {
        [RJ_F16] = -24, [RJ_BF16] = -133, [RJ_F32] = -149, [RJ_F64] = -1074};
    const rj_dtype dtype = numerics->recipe->dtype;
    const int exponents_per_factor =
        rj_dtypes[dtype].is_float ? -smallest_exponents[dtype] : 8 * rj_dtypes[dtype].bytes;
    return numerics->max_count * exponents_per_factor > F64_NORMAL_EXPONENTS;
}

/* The narrowest lane that holds the whole sum, or else enough terms to pay for a flush. Terms that
 * fill their lanes split in three operations, where lanes of twice the width would take four. */
static void size_integer_sum(rj_numerics *numerics, rj_tally tally, int term_bits, bool is_signed) {
    enum { WORTHWHILE_BITS = 7, WORTH_SPLITTING = 32, SMALL_BITS = 50 };
    if (!rj_keeps(numerics, tally))
        return;
    rj_integer_sum *sum = &numerics->integers[tally];
    if (numerics->weighs && tally != RJ_TALLY_COUNT) /* its products wrap as its result does */
        term_bits = sum->needed_bits;
    const int exact_bits = term_bits + rj_ceil_log2(rj_max(numerics->max_count, 1));
    const int total_bits = (int)rj_min(sum->needed_bits, exact_bits);
    const int wanted = (int)rj_min(total_bits, term_bits + WORTHWHILE_BITS);
    sum->term_bits = term_bits;
    sum->is_signed = is_signed;
    sum->is_small = exact_bits <= SMALL_BITS;
    sum->splits = wanted > term_bits && term_bits >= 16 &&
                  (term_bits == 64 || numerics->max_count >= WORTH_SPLITTING);
    sum->lane_bits = sum->splits ? term_bits
                                 : (int)rj_max(rj_ceil_pow2(wanted),
                                               8 * rj_dtypes[numerics->recipe->dtype].bytes);
    sum->state_bits = (int)rj_max(rj_ceil_pow2(rj_min(sum->needed_bits, exact_bits + 1)), 32);
    const int room = sum->splits ? term_bits / 2 : sum->lane_bits - term_bits;
    if (sum->lane_bits < total_bits)
        numerics->max_steps = rj_min(numerics->max_steps, INT64_C(1) << room);
}

static void size_integer_sums(rj_numerics *numerics) {
    const rj_dtype dtype = numerics->recipe->dtype;
    const int bits = dtype == RJ_BOOL ? 1 : 8 * rj_dtypes[dtype].bytes;
    size_integer_sum(numerics, RJ_TALLY_COUNT, 1, false);
    size_integer_sum(numerics, RJ_TALLY_NONZERO, 1, false);
    size_integer_sum(numerics, RJ_TALLY_INT_SUM, bits, rj_dtypes[dtype].is_signed);
    size_integer_sum(numerics, RJ_TALLY_INT_ABS_SUM, bits, false);
    size_integer_sum(numerics, RJ_TALLY_INT_SQUARE_SUM, bits == 1 ? 1 : 2 * bits, false);

    /* x86 has no instruction that multiplies bytes. */
    rj_integer_sum *product = &numerics->integers[RJ_TALLY_INT_PRODUCT];
    product->lane_bits = (int)rj_max(product->needed_bits, 16);
}

/* Products of narrower factors stay far inside f64's range. So do those of narrow data with weights
 * that are scaled to add up to about 1. */
static void choose_scales(rj_numerics *numerics) {
    const rj_recipe *recipe = numerics->recipe;
    const bool has_wide_weights = recipe->weight_dtype == RJ_F64;
    numerics->scales_weights = rj_keeps(numerics, RJ_TALLY_WEIGHT_SUM) &&
                               rj_dtypes[recipe->weight_dtype].is_float &&
                               (has_wide_weights || recipe->dtype == RJ_F64);
    if (!(numerics->tallies & RJ_REAL_TALLIES & ~(1U << RJ_TALLY_WEIGHT_SUM)))
        return;
    numerics->scales = recipe->dtype == RJ_F64 ||
                       (recipe->dtype == RJ_BF16 && numerics->precision->real_bits == 32) ||
                       (has_wide_weights && !numerics->scales_weights);
}

static void make(const rj_plan *plan, bool is_version_1, rj_numerics *numerics) {
    enum {
        MAX_STEPS = 4096,
        MAX_FACTORS = 256,     /* of ordinary data keep a lane's product within 2^500 of 1 */
        MAX_F16_FACTORS = 127, /* as jit/tallies/product.c explains */
        MAX_TINY_TERMS = 128   /* exponentials may add up plainly, as docs/numerics.md shows */
    };
    const rj_recipe *recipe = &plan->recipe;
    const int64_t max_count = recipe->role == RJ_ROLE_WHOLE ? plan->count : RJ_MAX_ELEMENTS;
    const bool skips = recipe->skip_nan && max_count > 0;
    *numerics = (rj_numerics){.recipe = recipe,
                              .precision = &precisions[HALF],
                              .max_count = max_count,
                              .max_steps = MAX_STEPS,
                              .index_bits = max_count <= INT32_MAX ? 32 : 64,
                              .skips = skips && !recipe->is_of_times,
                              .masks = (skips && recipe->is_of_times) ||
                                       (recipe->is_masked && max_count > 0),
                              .weighs = recipe->weight_dtype != RJ_DTYPE_UNSET};
    for (int output = 0; output < recipe->output_count; output++) {
        keep_for_output(numerics, output);
        if (!is_version_1)
            keep_for_truncating(numerics, output);
    }
    size_integer_sums(numerics);

    numerics->product_has_exponent =
        !is_version_1 && rj_keeps(numerics, RJ_TALLY_PRODUCT) && product_may_leave_range(numerics);
    if (numerics->product_has_exponent)
        numerics->max_steps =
            rj_min(numerics->max_steps, recipe->dtype == RJ_F16 ? MAX_F16_FACTORS : MAX_FACTORS);

    if (numerics->tallies & RJ_EXP_TALLIES)
        numerics->max_steps = rj_min(numerics->max_steps, MAX_TINY_TERMS);
    if (numerics->tallies & RJ_REAL_TALLIES) {
        numerics->max_steps = rj_min(numerics->max_steps, numerics->precision->max_steps);
        choose_scales(numerics);
    }
}

void rj_numerics_make(const rj_plan *plan, rj_numerics *numerics) {
    make(plan, false, numerics);
}

void rj_numerics_make_version_1(const rj_plan *plan, rj_numerics *numerics) {
    make(plan, true, numerics);
}
