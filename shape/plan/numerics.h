/* The arithmetic of a reduction: which tallies it keeps, and in what lanes. It follows from the
 * recipe and the count, so it is the same for every form and CPU. docs/numerics.md has the reasons.
 */
#ifndef RJ_SHAPE_PLAN_NUMERICS_H
#define RJ_SHAPE_PLAN_NUMERICS_H

#include "shape/op/stat.h"
#include "shape/plan/plan.h"

typedef uint32_t rj_tally_set;

/* Those that add floats, in the lanes of a precision. */
enum {
    RJ_REAL_TALLIES =
        1 << RJ_TALLY_SUM | 1 << RJ_TALLY_ABS_SUM | 1 << RJ_TALLY_SQUARE_SUM | 1 << RJ_TALLY_MOMENTS
};

/* What keeps float sums within one row of the error bounds. */
typedef struct {
    int real_bits;
    int64_t max_steps;        /* additions into one lane before a flush */
    int64_t max_plain_merges; /* beyond which merges are compensated */
    double max_cancellation;  /* of a block's squares over its spread, at `max_steps` */
    bool spares_digits;       /* the lanes have many more than the results */
} rj_precision;

typedef struct {
    int term_bits;
    int needed_bits; /* the result's if it wraps, else 128 */
    int lane_bits;
    int state_bits; /* 32, 64 or 128; an exact state leaves room for a sign */
    bool is_signed;
    bool splits; /* a second lane sums each term's upper half, to recover the carries */
} rj_integer_sum;

typedef struct {
    const rj_recipe *recipe;
    rj_tally_set tallies;
    const rj_precision *precision;
    int64_t max_count;
    int64_t max_steps;
    int exp_bits;
    bool skips;                            /* NaN, of which there may be some */
    bool scales;                           /* since the data reach the ends of their lanes' range */
    bool product_has_exponent;             /* since it could leave f64's range on the way */
    rj_integer_sum integers[RJ_TALLY_END]; /* of the integer tallies */
} rj_numerics;

/* For the plan's slices; in an accumulator's kernels, for the longest that there can be, so that
 * all agree on the states. The numerics points into `plan`. */
void rj_numerics_make(const rj_plan *plan, rj_numerics *numerics);

/* The numerics of release 1.0, as far as it shaped the saved states of version 1: products had no
 * exponent, and nothing was truncated exactly. */
void rj_numerics_make_version_1(const rj_plan *plan, rj_numerics *numerics);

/* Whether an integer result of `stat` is checked against exact sums of x and x^2, which takes
 * integer data and a whole correction. */
bool rj_truncates_exactly(const rj_recipe *recipe, rj_stat stat);

static inline bool rj_keeps(const rj_numerics *numerics, rj_tally tally) {
    return numerics->tallies >> tally & 1;
}

/* The tally that output `output` is finished from. Where that is RJ_TALLY_INT_SQUARE_SUM for a
 * variance, RJ_TALLY_INT_SUM goes with it. */
rj_tally rj_tally_of(const rj_numerics *numerics, int output);

#endif
