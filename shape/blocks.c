#include "shape/blocks.h"

#include "shape/arith.h"
#include "shape/dtype.h"

enum {
    /* A block that is always read twice stays in L1. */
    PREVIEWED_BLOCK_BYTES = 16 << 10,
    /* Few enough rows that a box still has long runs, and enough to pay for a merge. */
    COLUMN_ROWS = 32,
    /* Short rows come in greater numbers, so that blocks merge less often. */
    NARROW_BLOCK_BYTES = 64 << 10,
    /* A run this long is a stream by itself. */
    LONG_RUN_BYTES = 8 << 10,
    /* Keeps an index within a block to 16 bits. */
    NARROW_INDEX_COUNT = 1 << 15,
    UNROLLED_VECTORS = 8
};

int rj_stepping_loop(const rj_plan *plan, const rj_tile *tile, int from) {
    for (int i = from; i < plan->loop_count; i++)
        if (rj_is_reduced(&plan->loops[i]) && tile->lanes[i] < plan->loops[i].extent)
            return i;
    return RJ_NO_LOOP;
}

int64_t rj_tile_count(const rj_plan *plan, const rj_tile *tile, bool reduced) {
    int64_t count = 1;
    for (int i = 0; i < plan->loop_count; i++)
        if (rj_is_reduced(&plan->loops[i]) == reduced)
            count *= rj_tiles_along(plan, tile, i);
    return count;
}

int64_t rj_run_steps(const rj_plan *plan, const rj_nest *nest) {
    int64_t steps = 1;
    for (int i = 0; i < nest->strip_loop; i++)
        steps *= rj_tiles_along(plan, &nest->tile, i);
    return steps;
}

double rj_input_bytes(const rj_plan *plan) {
    double elements = plan->count > 0;
    for (int i = 0; i < plan->loop_count; i++)
        elements *= plan->loops[i].in ? (double)plan->loops[i].extent : 1;
    return elements * rj_dtypes[plan->recipe.dtype].bytes;
}

int64_t rj_tile_bytes(const rj_plan *plan, const rj_nest *nest) {
    return (int64_t)nest->chains.lanes * rj_dtypes[plan->recipe.dtype].bytes;
}

bool rj_walks_columns(const rj_plan *plan, const rj_nest *nest) {
    return rj_stepping_loop(plan, &nest->tile, nest->strip_loop) != RJ_NO_LOOP &&
           rj_run_steps(plan, nest) * rj_tile_bytes(plan, nest) < LONG_RUN_BYTES;
}

/* The steps of a block that walks columns beyond the cache. */
static int64_t column_steps(const rj_plan *plan, const rj_nest *nest) {
    enum { FEWEST_GROUPS = 4 };
    const int64_t run_bytes = rj_run_steps(plan, nest) * rj_tile_bytes(plan, nest);
    const int64_t row_bytes = run_bytes * rj_tiles_along(plan, &nest->tile, nest->strip_loop);
    const int64_t rows = rj_min(COLUMN_ROWS, RJ_BOX_BYTES / (FEWEST_GROUPS * run_bytes));
    const int64_t steps = rj_run_steps(plan, nest) * rj_max(rows, NARROW_BLOCK_BYTES / row_bytes);
    /* Half as many rows again are cheaper than a second block and a merge. */
    const int64_t all_steps = rj_tile_count(plan, &nest->tile, true);
    return 2 * all_steps > 3 * steps ? steps : INT64_MAX;
}

static int64_t step_limit(const rj_plan *plan, const rj_nest *nest) {
    const rj_method *method = &nest->method;
    const int64_t bytes = rj_keeps(method, RJ_TALLY_EXP_SUM) ? PREVIEWED_BLOCK_BYTES : RJ_BOX_BYTES;
    int64_t limit = rj_min(method->max_steps, bytes / rj_tile_bytes(plan, nest));
    if (rj_keeps(method, RJ_TALLY_ARGMIN) || rj_keeps(method, RJ_TALLY_ARGMAX))
        limit = rj_min(limit, NARROW_INDEX_COUNT / nest->tile.reduced);
    if (rj_walks_columns(plan, nest) && rj_input_bytes(plan) > RJ_CACHED_BYTES)
        limit = rj_min(limit, column_steps(plan, nest));
    return limit;
}

void rj_nest_cut_blocks(const rj_plan *plan, int64_t max_steps, rj_nest *nest) {
    const rj_tile *tile = &nest->tile;
    nest->block_loop = RJ_NO_LOOP;
    nest->block_steps = plan->count > 0;
    nest->blocks = nest->slabs = nest->slab_steps = 1;
    for (int i = 0; (i = rj_stepping_loop(plan, tile, i)) != RJ_NO_LOOP; i++) {
        const int64_t steps = rj_tiles_along(plan, tile, i);
        if (nest->block_loop != RJ_NO_LOOP) {
            nest->blocks *= steps;
        } else if (nest->block_steps * steps <= max_steps) {
            nest->block_steps *= steps;
        } else {
            /* The tail goes with the last slab. */
            const int64_t whole = rj_whole_steps(plan, tile, i);
            const int64_t room = rj_max(max_steps / nest->block_steps - (steps - whole), 1);
            nest->block_loop = i;
            nest->slab_steps = rj_ceil_div(whole, rj_ceil_div(whole, room));
            nest->blocks = nest->slabs = rj_ceil_div(whole, nest->slab_steps);
            nest->block_steps *= nest->slab_steps + (steps - whole);
        }
    }
    nest->unrolls = nest->block_loop == RJ_NO_LOOP &&
                    nest->block_steps * nest->chains.vectors <= UNROLLED_VECTORS;
}

void rj_nest_take_tile(const rj_plan *plan, const rj_tuning *tuning, const rj_tile *tile,
                       rj_nest *nest) {
    nest->tile = *tile;
    nest->chains = rj_spread_over(tile->kept * tile->reduced,
                                  tuning->vector_bytes / rj_dtypes[plan->recipe.dtype].bytes);
    nest->fold_width =
        (int)rj_min(nest->chains.width, tuning->vector_bytes / nest->effort.widest_bytes);
    nest->cells = tile->reduced == 1 ? nest->chains : rj_spread_over(tile->kept, nest->fold_width);
    nest->strip_loop = RJ_NO_LOOP;
    for (int i = (int)plan->loop_count - 1; i >= 0; i--)
        if (!rj_is_reduced(&plan->loops[i]) && tile->lanes[i] < plan->loops[i].extent)
            nest->strip_loop = i;
    rj_nest_cut_blocks(plan, step_limit(plan, nest), nest);
}

bool rj_may_stop_early(const rj_plan *plan, const rj_method *method) {
    enum { LONG_ROW_BYTES = 1024 };
    const rj_loop *row = &plan->loops[0];
    return (method->tallies == 1U << RJ_TALLY_ANY || method->tallies == 1U << RJ_TALLY_ALL) &&
           plan->loop_count > 0 && rj_is_reduced(row) &&
           row->extent * rj_dtypes[plan->recipe.dtype].bytes >= LONG_ROW_BYTES;
}
