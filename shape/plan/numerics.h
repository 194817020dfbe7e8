/* The numerics of a reduction: which tallies it keeps, and how wide their lanes must be for the
 * results to hold the bounds of docs/numerics.md. They follow from the recipe and the length of a
 * slice alone, so they are the same for every layout and CPU. */
#ifndef RJ_SHAPE_PLAN_NUMERICS_H
#define RJ_SHAPE_PLAN_NUMERICS_H

#include "shape/plan/plan.h"
#include "shape/plan/tally.h"

/* The tallies that add floats, in the lanes of an rj_precision. */
enum {
    RJ_REAL_TALLIES = 1 << RJ_TALLY_SUM | 1 << RJ_TALLY_ABS_SUM | 1 << RJ_TALLY_SQUARE_SUM |
                      1 << RJ_TALLY_MOMENTS | 1 << RJ_TALLY_WEIGHT_SUM
};

enum { RJ_ARG_TALLIES = 1 << RJ_TALLY_ARGMIN | 1 << RJ_TALLY_ARGMAX };

/* Those that add exponentials, and so read each block twice: first for its peak. */
enum { RJ_EXP_TALLIES = 1 << RJ_TALLY_EXP_SUM | 1 << RJ_TALLY_PARTITION };

/* The limits that keep float sums within one row of the error bounds. */
typedef struct {
    int real_bits;            /* of a lane */
    int64_t max_steps;        /* additions into one lane before its block must end */
    int64_t max_plain_merges; /* with more blocks than this, merges are compensated */
    double max_cancellation;  /* of a block's squares over its M2, at `max_steps` */
    bool spares_digits;       /* the lanes have many more digits than the results */
} rj_precision;

/* The widths of an integer sum. To add u8s into a u64, for instance: terms of 8 bits, 64 bits
 * needed, and lanes of 16 bits, which hold the 256 steps of a block. */
typedef struct {
    int term_bits;
    int needed_bits; /* the result's if it wraps, else 128 */
    int lane_bits;
    int state_bits; /* 32, 64 or 128; an exact state leaves room for a sign */
    bool is_signed;
    bool splits;   /* a second lane sums each term's upper half, to recover the carries */
    bool is_small; /* the whole sum stays below 2^50, so an f64 holds it with room to spare */
} rj_integer_sum;

typedef struct {
    const rj_recipe *recipe;
    rj_tally_set tallies;
    const rj_precision *precision;
    int64_t max_count; /* of a slice's elements */
    int64_t max_steps; /* of a block, for every tally */
    int exp_bits;      /* of the lanes that take exponentials */
    int index_bits;    /* that hold any index into a slice */
    bool skips;        /* NaN is skipped, and there may be some */
    bool masks;        /* a mask may leave elements out, or NaT is skipped */
    bool weighs;
    bool scales; /* the terms reach the ends of their lanes' range, so sums may need a scale */
    bool scales_weights; /* a sum is divided by that of the weights, and those may need one too */
    bool product_has_exponent;             /* a product could leave f64's range on the way */
    rj_integer_sum integers[RJ_TALLY_END]; /* of the integer tallies */
} rj_numerics;

/* For the plan's slices. In an accumulator's kernels they are for the longest slice that there can
 * be, so that all three kernels agree on the states. The result points into `plan`. */
void rj_numerics_make(const rj_plan *plan, rj_numerics *numerics);

/* The numerics of release 1.0, as far as they shaped the saved states of version 1: products had no
 * exponent, and nothing was truncated exactly. */
void rj_numerics_make_version_1(const rj_plan *plan, rj_numerics *numerics);

/* Whether an integer result of `stat` is checked against exact sums of x and x^2, which takes
 * integer data and a whole correction. */
bool rj_truncates_exactly(const rj_recipe *recipe, rj_stat stat);

/* Whether outputs may differ in how many elements they use. */
static inline bool rj_drops(const rj_numerics *numerics) {
    return numerics->skips || numerics->masks;
}

/* Whether a step of the tally reads only masks and weights. */
static inline bool rj_ignores_data(const rj_numerics *numerics, rj_tally tally) {
    return (tally == RJ_TALLY_COUNT || tally == RJ_TALLY_WEIGHT_SUM) && !numerics->recipe->skip_nan;
}

static inline bool rj_keeps(const rj_numerics *numerics, rj_tally tally) {
    return numerics->tallies >> tally & 1;
}

/* The tally that output `output` is finished from. Where that is RJ_TALLY_INT_SQUARE_SUM for a
 * variance, RJ_TALLY_INT_SUM goes with it. */
rj_tally rj_tally_of(const rj_numerics *numerics, int output);

#endif
