/* The loops of a reduction, from the outside in:
 *
 *   unit     a strip of outputs; threads share units
 *   chunk    a run of blocks, if the units are too few to share
 *   block    as much of a slice as the accumulators can take; its state merges into the strip's
 *   group    one panel's outputs within the strip
 *   look     the block again, in the rare case that its shift or scale was wrong
 *   step     one panel of input
 */
#ifndef RJ_SCHEDULE_REDUCE_REDUCE_SCHEDULE_H
#define RJ_SCHEDULE_REDUCE_REDUCE_SCHEDULE_H

#include "shape/schedule/reduce/panel.h"
#include "shape/schedule/reduce/tally_cost.h"

enum { RJ_NO_LOOP = RJ_MAX_LOOPS };

/* The way that the flat index runs as a lane goes through a block. */
typedef enum { RJ_ORDER_RISING, RJ_ORDER_FALLING, RJ_ORDER_MIXED } rj_order;

/* shape/schedule/reduce/prefetch.h explains it. */
typedef struct {
    int64_t boxes;      /* how far ahead; 0: nothing is prefetched */
    int64_t step_bytes; /* that a cursor fetches in each step; 0: each step fetches its own panel */
    int64_t run_steps;  /* after which the cursor goes on at the next run, */
    int64_t pitch;      /* which starts this many bytes after the last; 0 if the box is one run */
    int64_t near_bytes; /* if not 0, the cursor runs only this far ahead, and fetches into L1 */
} rj_prefetch;

typedef struct {
    rj_numerics numerics;
    rj_tally_cost tally_cost;
    rj_panel panel;
    int panels_tried;
    rj_packing chains; /* the panel's lanes, as vectors of elements */
    int fold_width;
    rj_packing cells; /* its kept lanes, as the vectors that a fold leaves */

    int strip_loop; /* the innermost kept loop that the panel does not cover, or RJ_NO_LOOP */
    int64_t strip_groups;
    int64_t strips;
    int64_t units;

    int block_loop; /* cut into slabs; reduced loops inside it run whole. Or RJ_NO_LOOP. */
    int64_t slab_steps;
    int64_t slabs;
    int64_t blocks;
    int64_t block_steps; /* at most; 0 if slices are empty */
    int64_t chunks;
    bool unrolls;       /* a block is straight-line code */
    bool stops_early;   /* a slice ends at the first element that settles its result */
    bool merges_seldom; /* so seldom that the code is not worth optimising */
    bool finishes_seldom;

    rj_prefetch prefetch;

    int looks;
    double max_cancellation; /* beyond which a block is read again from its mean */
    bool recentres;
    bool has_quick_look; /* the first look has code of its own, with no shift, scale or exponent */

    bool compensates;
    int state_bits; /* of float states */
    int position_bits;
    rj_order order;

    double cycles; /* an estimate, for one thread */
} rj_reduce_schedule;

void rj_schedule_reduction(const rj_plan *plan, const rj_tuning *tuning,
                           rj_reduce_schedule *schedule);
/* A merge or a finish has no loops but one over its outputs, `cells.width` at a time. */
void rj_schedule_elementwise(const rj_plan *plan, const rj_tuning *tuning,
                             rj_reduce_schedule *schedule);

/* A reduced loop takes its whole steps and then, if lanes are left over, a tail: a step that
 * overlaps the one before it, with the repeated lanes masked. A kept loop's last group overlaps
 * too, and just gives some outputs twice. */
static inline int64_t rj_whole_steps(const rj_plan *plan, const rj_panel *panel, int loop) {
    return plan->loops[loop].extent / panel->lanes[loop];
}

static inline int rj_tail_lanes(const rj_plan *plan, const rj_panel *panel, int loop) {
    return (int)(plan->loops[loop].extent % panel->lanes[loop]);
}

static inline int64_t rj_panels_along(const rj_plan *plan, const rj_panel *panel, int loop) {
    return rj_whole_steps(plan, panel, loop) + (rj_tail_lanes(plan, panel, loop) > 0);
}

#endif
