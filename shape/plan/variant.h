/* No one schedule suits rows of 3 and rows of 30,000, so a flexible kernel has a few variants. Each
 * serves a range of extents, and a call runs the first whose range holds its own.
 *
 * A variant is scheduled as an exact plan is, with a typical value in the place of each unknown.
 * The cost model goes by those. Whatever a result depends on goes by the range instead. */
#ifndef RJ_SHAPE_PLAN_VARIANT_H
#define RJ_SHAPE_PLAN_VARIANT_H

#include "shape/plan/plan.h"

typedef struct {
    /* Its `count` is the most that a slice may have, or 0 in the variant for empty slices. */
    rj_plan typical;
    /* Of each loop's extent. */
    int64_t least[RJ_MAX_FLEXIBLE_LOOPS];
    int64_t most[RJ_MAX_FLEXIBLE_LOOPS];
    /* Variants that differ only in their kept extents must add each slice in the same order. So the
     * first chooses the lanes along the reduced loops, and the others are given them. 0: free. */
    int reduced_lanes[RJ_MAX_FLEXIBLE_LOOPS];
} rj_variant;

/* The variant in which each unknown extent may be anything from 1 up. */
void rj_variant_of_all(const rj_plan *plan, rj_variant *variant);

/* Narrows the range of an unknown loop of `plan`, in the variant. */
void rj_variant_narrow(const rj_plan *plan, int loop, int64_t least, int64_t most,
                       rj_variant *variant);

/* The innermost kept or reduced loop whose extent is unknown, or -1. */
int rj_first_unknown_loop(const rj_plan *plan, bool reduced);

#endif
