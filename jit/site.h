/* What the emitters of a reduction share. */
#ifndef RJ_JIT_SITE_H
#define RJ_JIT_SITE_H

#include "jit/tally.h"

typedef struct {
    ir_builder *b;
    const rj_plan *plan;
    const rj_nest *nest;
    int element_bytes;
    rj_lanes lanes;
    rj_lanes kept;
} rj_site;

/* One group's block, as run-time values. All but the pointer are i64s. */
typedef struct {
    ir_value input;
    ir_value slab_steps;
    ir_value is_last_slab; /* an i1 */
    ir_value count;        /* of each output's elements */
    ir_value index;        /* of the first of them */
    ir_value prefetch;     /* bytes ahead; NULL for none */
} rj_place;

/* A bundle for each of the tile's cells. */
typedef struct {
    rj_bundle at[RJ_MAX_CHAINS];
} rj_cells;

#endif
