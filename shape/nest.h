/* The loops of a reduction, from the outside in:
 *
 *   unit     a strip of outputs; threads share units
 *   chunk    a run of blocks, if the units are too few to share
 *   block    as much of a slice as the accumulators can take; its state merges into the strip's
 *   group    one tile's outputs within the strip
 *   look     the block again, in the rare case that its shift or scale was wrong
 *   step     one tile of input
 */
#ifndef RJ_SHAPE_NEST_H
#define RJ_SHAPE_NEST_H

#include "shape/effort.h"
#include "shape/tile.h"

enum { RJ_NO_LOOP = RJ_MAX_LOOPS };

/* The way that the flat index runs as a lane goes through a block. */
typedef enum { RJ_ORDER_RISING, RJ_ORDER_FALLING, RJ_ORDER_MIXED } rj_order;

/* shape/lookahead.h explains it. */
typedef struct {
    int64_t boxes;      /* how far ahead; 0: nothing is prefetched */
    int64_t step_bytes; /* that a cursor fetches in each step; 0: each step fetches its own tile */
    int64_t run_steps;  /* after which the cursor goes on at the next run, */
    int64_t pitch;      /* which starts this many bytes after the last; 0 if the box is one run */
    int64_t near_bytes; /* if not 0, the cursor runs only this far ahead, and fetches into L1 */
} rj_lookahead;

typedef struct {
    rj_method method;
    rj_effort effort;
    rj_tile tile;
    int tiles_tried;
    rj_spread chains; /* the tile's lanes, as vectors of elements */
    int fold_width;
    rj_spread cells; /* its kept lanes, as the vectors that a fold leaves */

    int strip_loop; /* the innermost kept loop that the tile does not cover, or RJ_NO_LOOP */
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

    rj_lookahead lookahead;

    int looks;
    double max_cancellation; /* beyond which a block is read again from its mean */
    bool recentres;
    bool hurries; /* the first look has code of its own, with no shift, scale or exponent */

    bool compensates;
    int state_bits; /* of float states */
    int position_bits;
    rj_order order;

    double cycles; /* an estimate, for one thread */
} rj_nest;

void rj_nest_make(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest);
/* A merge or a finish has no loops but one over its outputs, `cells.width` at a time. */
void rj_nest_make_elementwise(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest);

/* A reduced loop takes its whole steps and then, if lanes are left over, a tail: a step that
 * overlaps the one before it, with the repeated lanes masked. A kept loop's last group overlaps
 * too, and just gives some outputs twice. */
static inline int64_t rj_whole_steps(const rj_plan *plan, const rj_tile *tile, int loop) {
    return plan->loops[loop].extent / tile->lanes[loop];
}

static inline int rj_tail_lanes(const rj_plan *plan, const rj_tile *tile, int loop) {
    return (int)(plan->loops[loop].extent % tile->lanes[loop]);
}

static inline int64_t rj_tiles_along(const rj_plan *plan, const rj_tile *tile, int loop) {
    return rj_whole_steps(plan, tile, loop) + (rj_tail_lanes(plan, tile, loop) > 0);
}

#endif
