#include "shape/schedule/reduce/blocks.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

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

int rj_stepping_loop(const rj_plan *plan, const rj_panel *panel, int from) {
    for (int i = from; i < plan->loop_count; i++)
        if (rj_is_reduced(&plan->loops[i]) && panel->lanes[i] < plan->loops[i].extent)
            return i;
    return RJ_NO_LOOP;
}

int64_t rj_panel_count(const rj_plan *plan, const rj_panel *panel, bool reduced) {
    int64_t count = 1;
    for (int i = 0; i < plan->loop_count; i++)
        if (rj_is_reduced(&plan->loops[i]) == reduced)
            count *= rj_panels_along(plan, panel, i);
    return count;
}

int64_t rj_run_steps(const rj_plan *plan, const rj_reduce_schedule *schedule) {
    int64_t steps = 1;
    for (int i = 0; i < schedule->strip_loop; i++)
        steps *= rj_panels_along(plan, &schedule->panel, i);
    return steps;
}

double rj_input_bytes(const rj_plan *plan) {
    double elements = plan->count > 0;
    for (int i = 0; i < plan->loop_count; i++)
        elements *= plan->loops[i].in ? (double)plan->loops[i].extent : 1;
    return elements * rj_dtypes[plan->recipe.dtype].bytes;
}

int64_t rj_panel_bytes(const rj_plan *plan, const rj_reduce_schedule *schedule) {
    return (int64_t)schedule->chains.lanes * rj_dtypes[plan->recipe.dtype].bytes;
}

bool rj_walks_columns(const rj_plan *plan, const rj_reduce_schedule *schedule) {
    return rj_stepping_loop(plan, &schedule->panel, schedule->strip_loop) != RJ_NO_LOOP &&
           rj_run_steps(plan, schedule) * rj_panel_bytes(plan, schedule) < LONG_RUN_BYTES;
}

/* The steps of a block that walks columns beyond the cache. */
static int64_t column_steps(const rj_plan *plan, const rj_reduce_schedule *schedule) {
    enum { FEWEST_GROUPS = 4 };
    const int64_t run_bytes = rj_run_steps(plan, schedule) * rj_panel_bytes(plan, schedule);
    const int64_t row_bytes =
        run_bytes * rj_panels_along(plan, &schedule->panel, schedule->strip_loop);
    const int64_t rows = rj_min(COLUMN_ROWS, RJ_BOX_BYTES / (FEWEST_GROUPS * run_bytes));
    const int64_t steps =
        rj_run_steps(plan, schedule) * rj_max(rows, NARROW_BLOCK_BYTES / row_bytes);
    /* Half as many rows again are cheaper than a second block and a merge. */
    const int64_t all_steps = rj_panel_count(plan, &schedule->panel, true);
    return 2 * all_steps > 3 * steps ? steps : INT64_MAX;
}

static int64_t step_limit(const rj_plan *plan, const rj_reduce_schedule *schedule) {
    const rj_numerics *numerics = &schedule->numerics;
    const int64_t bytes =
        rj_keeps(numerics, RJ_TALLY_EXP_SUM) ? PREVIEWED_BLOCK_BYTES : RJ_BOX_BYTES;
    int64_t limit = rj_min(numerics->max_steps, bytes / rj_panel_bytes(plan, schedule));
    if (rj_keeps(numerics, RJ_TALLY_ARGMIN) || rj_keeps(numerics, RJ_TALLY_ARGMAX))
        limit = rj_min(limit, NARROW_INDEX_COUNT / schedule->panel.reduced);
    if (rj_walks_columns(plan, schedule) && rj_input_bytes(plan) > RJ_CACHED_BYTES)
        limit = rj_min(limit, column_steps(plan, schedule));
    return limit;
}

void rj_cut_blocks(const rj_plan *plan, int64_t max_steps, rj_reduce_schedule *schedule) {
    const rj_panel *panel = &schedule->panel;
    schedule->block_loop = RJ_NO_LOOP;
    schedule->block_steps = plan->count > 0;
    schedule->blocks = schedule->slabs = schedule->slab_steps = 1;
    for (int i = 0; (i = rj_stepping_loop(plan, panel, i)) != RJ_NO_LOOP; i++) {
        const int64_t steps = rj_panels_along(plan, panel, i);
        if (schedule->block_loop != RJ_NO_LOOP) {
            schedule->blocks *= steps;
        } else if (schedule->block_steps * steps <= max_steps) {
            schedule->block_steps *= steps;
        } else {
            /* The tail goes with the last slab. */
            const int64_t whole = rj_whole_steps(plan, panel, i);
            const int64_t room = rj_max(max_steps / schedule->block_steps - (steps - whole), 1);
            schedule->block_loop = i;
            schedule->slab_steps = rj_ceil_div(whole, rj_ceil_div(whole, room));
            schedule->blocks = schedule->slabs = rj_ceil_div(whole, schedule->slab_steps);
            schedule->block_steps *= schedule->slab_steps + (steps - whole);
        }
    }
    schedule->unrolls = schedule->block_loop == RJ_NO_LOOP &&
                        schedule->block_steps * schedule->chains.vectors <= UNROLLED_VECTORS;
}

void rj_take_panel(const rj_plan *plan, const rj_tuning *tuning, const rj_panel *panel,
                   rj_reduce_schedule *schedule) {
    schedule->panel = *panel;
    schedule->chains = rj_pack_lanes(panel->kept * panel->reduced,
                                     tuning->vector_bytes / rj_dtypes[plan->recipe.dtype].bytes);
    schedule->fold_width = (int)rj_min(schedule->chains.width,
                                       tuning->vector_bytes / schedule->tally_cost.widest_bytes);
    schedule->cells =
        panel->reduced == 1 ? schedule->chains : rj_pack_lanes(panel->kept, schedule->fold_width);
    schedule->strip_loop = RJ_NO_LOOP;
    for (int i = (int)plan->loop_count - 1; i >= 0; i--)
        if (!rj_is_reduced(&plan->loops[i]) && panel->lanes[i] < plan->loops[i].extent)
            schedule->strip_loop = i;
    rj_cut_blocks(plan, step_limit(plan, schedule), schedule);
}

bool rj_may_stop_early(const rj_plan *plan, const rj_numerics *numerics) {
    enum { LONG_ROW_BYTES = 1024 };
    const rj_loop *row = &plan->loops[0];
    return (numerics->tallies == 1U << RJ_TALLY_ANY || numerics->tallies == 1U << RJ_TALLY_ALL) &&
           plan->loop_count > 0 && rj_is_reduced(row) &&
           row->extent * rj_dtypes[plan->recipe.dtype].bytes >= LONG_ROW_BYTES;
}
