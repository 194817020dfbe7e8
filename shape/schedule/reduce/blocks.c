/* How long a block may be, and where the reduced loops are cut to make it so. */
#include "shape/schedule/reduce/blocks.h"

#include "shape/base/arith.h"
#include "shape/schedule/reduce/measure.h"

enum {
    /* logsumexp reads every block twice, so its blocks stay in L1. */
    PREVIEWED_BLOCK_BYTES = 16 << 10,
    /* The rows of a block that walks columns: so few that a strip can be wide and still fit the
     * cache, and enough to pay for the merge. */
    COLUMN_ROWS = 32,
    /* A block takes more rows if they are short, so that it merges less often. */
    NARROW_BLOCK_BYTES = 64 << 10,
    /* Keeps an index within a block to 16 bits. */
    NARROW_INDEX_COUNT = 1 << 15,
    /* A slice that loads no more vectors than this gets no loop. */
    UNROLLED_VECTORS = 8
};

/* The steps of a block that walks columns beyond the cache. */
static int64_t column_steps(const rj_reduce_schedule *s) {
    enum { FEWEST_GROUPS = 4 };
    const int64_t run_bytes = rj_run_steps(s) * rj_panel_bytes(s);
    const int64_t row_bytes = run_bytes * rj_panels_along(s->plan, &s->panel, s->strip_loop);
    const int64_t rows = rj_min(COLUMN_ROWS, RJ_BOX_BYTES / (FEWEST_GROUPS * run_bytes));
    const int64_t steps = rj_run_steps(s) * rj_max(rows, NARROW_BLOCK_BYTES / row_bytes);
    /* One block of up to 1.5 times the rows is cheaper than two blocks and a merge. */
    const int64_t all_steps = rj_slice_steps(s);
    return 2 * all_steps > 3 * steps ? steps : INT64_MAX;
}

static int64_t step_limit(const rj_reduce_schedule *s) {
    const rj_numerics *numerics = &s->numerics;
    const int64_t bytes =
        rj_keeps(numerics, RJ_TALLY_EXP_SUM) ? PREVIEWED_BLOCK_BYTES : RJ_BOX_BYTES;
    int64_t limit = rj_min(numerics->max_steps, bytes / rj_panel_bytes(s));
    if (rj_keeps(numerics, RJ_TALLY_ARGMIN) || rj_keeps(numerics, RJ_TALLY_ARGMAX))
        limit = rj_min(limit, NARROW_INDEX_COUNT / s->panel.reduced);
    if (rj_walks_columns(s) && rj_input_bytes(s->plan) > RJ_CACHED_BYTES)
        limit = rj_min(limit, column_steps(s));
    return limit;
}

void rj_cut_blocks_to(rj_reduce_schedule *s, int64_t max_steps) {
    const rj_panel *panel = &s->panel;
    s->block_loop = RJ_NO_LOOP;
    s->block_steps = s->plan->count > 0;
    s->blocks = s->slabs = s->slab_steps = 1;
    for (int i = 0; (i = rj_stepping_loop(s, i)) != RJ_NO_LOOP; i++) {
        const int64_t steps = rj_panels_along(s->plan, panel, i);
        if (s->block_loop != RJ_NO_LOOP) {
            s->blocks *= steps;
        } else if (s->block_steps * steps <= max_steps) {
            s->block_steps *= steps;
        } else {
            /* Slabs are of equal length, and leave room for the tail, which goes with the last. */
            const int64_t whole = rj_whole_steps(s->plan, panel, i);
            const int64_t room = rj_max(max_steps / s->block_steps - (steps - whole), 1);
            s->block_loop = i;
            s->slab_steps = rj_ceil_div(whole, rj_ceil_div(whole, room));
            s->blocks = s->slabs = rj_ceil_div(whole, s->slab_steps);
            s->block_steps *= s->slab_steps + (steps - whole);
        }
    }
    s->unrolls =
        s->block_loop == RJ_NO_LOOP && s->block_steps * s->chains.vectors <= UNROLLED_VECTORS;
}

void rj_cut_blocks(rj_reduce_schedule *s) {
    rj_cut_blocks_to(s, step_limit(s));
}
