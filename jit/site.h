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
    bool unshifted; /* as in rj_scope */
} rj_site;

static inline rj_scope rj_scope_at(const rj_site *site, rj_tally tally, int width) {
    rj_scope scope = rj_scope_of(site->b, site->nest, tally, width);
    scope.unshifted = site->unshifted;
    return scope;
}

/* All NULL if nothing is prefetched. */
typedef struct {
    ir_value distance; /* in bytes, from a tile to the one that it fetches; or else */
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
} rj_place;

/* A bundle for each of the tile's cells. */
typedef struct {
    rj_bundle at[RJ_MAX_CHAINS];
} rj_cells;

#endif
