/* Lists the variants of a flexible plan. Two loops tell them apart: the innermost reduced one and
 * the innermost kept one whose extents are unknown.
 *
 * The reduced loop has a few fixed ranges, from long to short, and then comes the variant for
 * empty slices. Within each, the kept loop starts with as many lanes as pay, and each further
 * variant takes the extents that were too few for the one before. The sum over axis 0 of a (?, ?)
 * array of f32 thus has, with AVX2:
 *
 *   rows        columns
 *   12 or more  32 or more, 8 to 31, 1 to 7
 *   1 to 11     32 or more, 8 to 31, 1 to 7
 *   none        any
 *
 * The variants of one row of that table add each slice in the same order. So a slice's bits do not
 * depend on how many other slices the call has.
 *
 * A selection's bits depend on no order. Its variants are its ways, as far as they may be needed.
 */
#ifndef RJ_SHAPE_SCHEDULE_VARIANTS_H
#define RJ_SHAPE_SCHEDULE_VARIANTS_H

#include "shape/schedule/schedule.h"

enum { RJ_MAX_RANGES = 6 };

/* The lower ends of some ranges, falling to 1. */
typedef struct {
    int loop; /* or -1 */
    int count;
    int64_t least[RJ_MAX_RANGES];
} rj_ranges;

typedef struct {
    const rj_plan *plan;
    const rj_tuning *tuning;
    rj_ranges reduced;
    rj_ranges kept;
    int next_reduced; /* at `reduced.count` come the empty slices */
    int next_kept;
    rj_select_way next_way;
    int64_t most_kept;
    rj_variant variant;
} rj_variants;

void rj_variants_begin(const rj_plan *plan, const rj_tuning *tuning, rj_variants *variants);

/* Schedules the next variant, or gives false. The schedule points into `variants`. */
bool rj_variants_next(rj_variants *variants, rj_schedule *schedule);

/* Leaves a plan with only the variants for calls like one whose loops have these extents, none of
 * which is 0. That shortens its compile, and changes no bit. */
void rj_want_variants_for(const int64_t *extents, const rj_tuning *tuning, rj_plan *plan);

#endif
