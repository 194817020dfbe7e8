/* How long a block may be, and where the reduced loops are cut to make it so. */
#include "shape/schedule/reduce/blocks.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/measure.h"

enum {
    /* A block that is read twice, first for its peak, stays in L1. */
    PREVIEWED_BLOCK_BYTES = 16 << 10,
    /* The rows of a block that walks columns: so few that a strip can be wide and still fit the
     * cache, and enough to pay for the merge. */
    COLUMN_ROWS = 32,
    /* A block takes more rows if they are short, so that it merges less often. */
    NARROW_BLOCK_BYTES = 64 << 10,
    /* Keeps an index within a block to 16 bits. */
    NARROW_INDEX_COUNT = 1 << 15,
    /* The rows that a search of columns reads between two tests. */
    SEARCHED_ROWS = 128,
    /* A slice that loads no more vectors than this gets no loop. */
    UNROLLED_VECTORS = 8
};

/* The steps of a block that walks columns beyond the cache. */
static int64_t column_steps(const rj_reduce_schedule *s) {
    enum { FEWEST_GROUPS = 4 };
    const int64_t run_bytes = rj_run_steps(s) * rj_panel_bytes(s);
    const int64_t row_bytes = run_bytes * rj_panels_along(s->plan, &s->panel, s->strip_loop);
    const int64_t rows = rj_min(COLUMN_ROWS, s->tuning->box_bytes / (FEWEST_GROUPS * run_bytes));
    const int64_t steps = rj_run_steps(s) * rj_max(rows, NARROW_BLOCK_BYTES / row_bytes);
    /* One block of up to 1.5 times the rows is cheaper than two blocks and a merge. */
    const int64_t all_steps = rj_slice_steps(s);
    return 2 * all_steps > 3 * steps ? steps : INT64_MAX;
}

/* A variant's blocks must not depend on its kept lanes, so it assumes an ordinary panel. So do
 * groups that park, whose block need not fit the cache. */
static int64_t step_bytes(const rj_reduce_schedule *s) {
    enum { ORDINARY_BYTES = 2 * RJ_LINE_BYTES };
    const int64_t of_one_output =
        (int64_t)s->panel.reduced * rj_dtypes[s->plan->recipe.dtype].bytes;
    return s->variant || s->parks ? rj_max(of_one_output, ORDINARY_BYTES) : rj_panel_bytes(s);
}

static int64_t step_limit(const rj_reduce_schedule *s) {
    const rj_numerics *numerics = &s->numerics;
    const int64_t bytes =
        numerics->tallies & RJ_EXP_TALLIES ? PREVIEWED_BLOCK_BYTES : s->tuning->box_bytes;
    int64_t limit = rj_min(numerics->max_steps, bytes / step_bytes(s));
    if (numerics->tallies & RJ_ARG_TALLIES)
        limit = rj_min(limit, NARROW_INDEX_COUNT / s->panel.reduced);
    if (s->searches && s->streams_rows)
        limit = rj_min(limit, SEARCHED_ROWS);
    const int64_t row_bytes = s->variant ? rj_narrow_row_bytes(s->plan) : 0;
    if (row_bytes)
        limit = rj_min(limit, rj_max(NARROW_BLOCK_BYTES / (row_bytes * s->panel.reduced), 1));
    if (!s->variant && !s->parks && rj_walks_columns(s) &&
        rj_input_bytes(s->plan) > s->tuning->cached_bytes)
        limit = rj_min(limit, column_steps(s));
    return limit;
}

/* The steps that come after the last slab's own: those that make no whole lap, and the tail. */
static int64_t last_steps(const rj_reduce_schedule *s, int loop) {
    const int64_t laps = s->streams_span_loop ? s->streams : 1;
    if (rj_unknowns_of(s->plan, loop).extent)
        return laps - 1 + (s->panel.lanes[loop] > 1);
    return rj_whole_steps(s->plan, &s->panel, loop) % laps +
           (rj_tail_lanes(s->plan, &s->panel, loop) > 0);
}

/* A slab is a whole number of laps. Slabs are of equal length if the extent is known. */
static void cut_slabs(rj_reduce_schedule *s, int loop, int64_t max_steps) {
    const bool is_known = !rj_unknowns_of(s->plan, loop).extent;
    const int64_t lap = s->streams_span_loop ? s->streams : 1;
    const int64_t laps = rj_whole_steps(s->plan, &s->panel, loop) / lap;
    const int64_t room = rj_max((max_steps / s->block_steps - last_steps(s, loop)) / lap, 1);
    s->block_loop = loop;
    s->slab_steps = s->model   ? s->model->slab_steps
                    : is_known ? lap * rj_ceil_div(laps, rj_ceil_div(laps, room))
                               : lap * room;
    s->blocks = s->slabs = rj_max(rj_ceil_div(laps * lap, s->slab_steps), is_known ? 1 : 2);
    s->block_steps *=
        (is_known ? rj_min(s->slab_steps, laps * lap) : s->slab_steps) + last_steps(s, loop);
}

/* Streams are the outermost loop of their block. */
static bool runs_whole(const rj_reduce_schedule *s, int loop, int64_t steps, int64_t max_steps) {
    if (s->model)
        return loop < s->model->block_loop;
    return steps <= max_steps && (s->streams == 1 || rj_stepping_loop(s, loop + 1) == RJ_NO_LOOP);
}

void rj_cut_blocks_to(rj_reduce_schedule *s, int64_t max_steps) {
    bool are_known = true;
    s->block_loop = RJ_NO_LOOP;
    s->block_steps = s->plan->count > 0;
    s->blocks = s->slabs = s->slab_steps = 1;
    for (int i = 0; i < s->plan->loop_count; i++) {
        if (rj_stepping_loop(s, i) != i && !(s->model && i == s->model->block_loop))
            continue;
        const int64_t most_steps = rj_ceil_div(rj_most_extent(s, i), s->panel.lanes[i]);
        are_known &= !rj_unknowns_of(s->plan, i).extent;
        if (s->block_loop != RJ_NO_LOOP)
            s->blocks *= rj_panels_along(s->plan, &s->panel, i);
        else if (runs_whole(s, i, s->block_steps * most_steps, max_steps))
            s->block_steps *= most_steps;
        else
            cut_slabs(s, i, max_steps);
    }
    if (s->blocks == 1)
        s->block_loop = RJ_NO_LOOP;
    s->unrolls = are_known && s->blocks == 1 && s->streams == 1 &&
                 s->block_steps * s->chains.vectors <= UNROLLED_VECTORS;
}

void rj_cut_blocks(rj_reduce_schedule *s) {
    rj_cut_blocks_to(s, step_limit(s));
}
