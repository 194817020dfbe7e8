/* What the emitters of a reduction share. */
#ifndef RJ_JIT_REDUCE_EMITTER_H
#define RJ_JIT_REDUCE_EMITTER_H

#include "jit/tallies/tally.h"

typedef struct {
    ir_builder *b;
    const rj_plan *plan;
    const rj_reduce_schedule *schedule;
    int element_bytes;
    rj_lanes lanes;
    rj_lanes kept;
    bool is_quick_look; /* as in rj_tally_context */
} rj_reduce_emitter;

static inline rj_tally_context rj_context_at(const rj_reduce_emitter *emitter, rj_tally tally,
                                             int width) {
    rj_tally_context context = rj_tally_context_of(emitter->b, emitter->schedule, tally, width);
    context.is_quick_look = emitter->is_quick_look;
    return context;
}

/* All NULL if nothing is prefetched. */
typedef struct {
    ir_value distance; /* in bytes, from a panel to the one that it fetches; or else */
    ir_value cursor;   /* variables */
    ir_value left;
} rj_prefetcher;

/* One group's block, as run-time values. Numbers are i64s. */
typedef struct {
    ir_value input;
    ir_value slab_steps;
    ir_value is_last_slab; /* an i1 */
    ir_value count;        /* of each output's elements */
    ir_value index;        /* of the first of them */
    rj_prefetcher prefetcher;
} rj_block_view;

/* A bundle for each of the panel's cells. */
typedef struct {
    rj_bundle at[RJ_MAX_CHAINS];
} rj_cells;

#endif
