/* Whether to prefetch, how far ahead, and in which order. */
#include "shape/schedule/reduce/prefetch.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/transpose.h"

enum {
    /* A gap this small is cheaper to fetch than to skip. */
    SMALL_GAP = 2 * RJ_LINE_BYTES,
    /* Beyond this, a step's prefetches would be more code than the step. */
    MAX_STEP_BYTES = 32 * RJ_LINE_BYTES
};

/* The elements that a box covers along a loop. */
static int64_t box_extent(const rj_reduce_schedule *s, int i) {
    const int64_t extent = s->plan->loops[i].extent;
    const bool reduced = rj_is_reduced(&s->plan->loops[i]);
    const int cut = reduced ? s->block_loop : s->strip_loop;
    if (i != cut)
        return i < cut ? extent : s->panel.lanes[i];
    return rj_min(extent, (reduced ? s->slab_steps : s->strip_groups) * s->panel.lanes[i]);
}

/* Whether the kernel reads memory from front to back. */
static bool reads_in_order(const rj_reduce_schedule *s) {
    enum { LONG_STREAM_BYTES = 256 << 10 };
    const int bytes = rj_dtypes[s->plan->recipe.dtype].bytes;
    const int stepping = rj_stepping_loop(s, 0);
    int64_t span = bytes;
    for (int i = 0; i < s->plan->loop_count && span < LONG_STREAM_BYTES; i++) {
        const rj_loop *loop = &s->plan->loops[i];
        const bool splits_stream =
            rj_is_reduced(loop) ? i > s->strip_loop : i > stepping && s->panel.lanes[i] > 1;
        if (splits_stream || loop->in * bytes > span + SMALL_GAP)
            return false;
        span += (loop->extent - 1) * loop->in * bytes;
    }
    return true;
}

/* Where groups follow one another in memory, the cursor can stay close and fetch into L1, which
 * draws a third more from memory. It must be a whole group ahead if a group reads rows side by
 * side. */
static int64_t near_bytes(const rj_reduce_schedule *s, int64_t step_bytes) {
    enum { HALF_OF_L1 = 16 << 10 };
    const bool has_rows = s->panel.kept > 1 && s->strip_loop != RJ_NO_LOOP;
    const int64_t bytes =
        rj_max(has_rows ? s->block_steps * step_bytes : 0, s->tuning->prefetch_bytes);
    const bool follow = rj_stepping_loop(s, s->strip_loop) == RJ_NO_LOOP;
    return follow && !rj_transposes(s) && bytes <= HALF_OF_L1 ? bytes : 0;
}

/* A cursor can follow a box that is one run, or evenly spaced runs. Any other gets none. */
static rj_prefetch follow_boxes(const rj_reduce_schedule *s) {
    const int bytes = rj_dtypes[s->plan->recipe.dtype].bytes;
    const int64_t box_bytes = s->strip_groups * s->block_steps * rj_panel_bytes(s);
    int64_t run_bytes = bytes;
    int64_t run_steps = 1;
    int64_t pitch = 0;
    for (int i = 0; i < s->plan->loop_count; i++) {
        const int64_t extent = box_extent(s, i);
        const int64_t stride = s->plan->loops[i].in * bytes;
        const int lanes = s->panel.lanes[i];
        if (extent == 1)
            continue;
        if (pitch || (stride > run_bytes + SMALL_GAP && lanes > 1))
            return (rj_prefetch){0};
        if (stride > run_bytes + SMALL_GAP) {
            pitch = stride;
            continue;
        }
        run_bytes += (extent - 1) * stride;
        run_steps *=
            rj_is_reduced(&s->plan->loops[i]) ? extent / lanes : rj_ceil_div(extent, lanes);
    }
    const int64_t step_bytes = rj_ceil_div(run_bytes, run_steps);
    if (step_bytes > MAX_STEP_BYTES)
        return (rj_prefetch){0};
    return (rj_prefetch){rj_ceil_div(s->tuning->prefetch_bytes, box_bytes), step_bytes,
                         pitch ? run_steps : 0, pitch,
                         .near_bytes = pitch ? 0 : near_bytes(s, step_bytes)};
}

/* Unless its rows are known, a variant cannot tell where its next box lies, but mostly that is
 * further along in memory. So each group starts a cursor a little past its own rows. */
static rj_prefetch run_ahead(const rj_reduce_schedule *s) {
    const bool has_rows = s->panel.rows.in;
    if (s->plan->count > 0 && s->block_loop < s->plan->loop_count && rj_walks_columns(s) &&
        s->strip_loop < s->block_loop && rj_narrow_row_bytes(s->plan))
        return follow_boxes(s);
    const rj_loop *loops = s->plan->loops;
    if (s->plan->count > 0 && s->plan->loop_count > 1 && rj_is_reduced(&loops[0]) &&
        loops[0].in == 1 && rj_is_reduced(&loops[1]) && s->panel.kept == 1 && s->panel.reduced > 1)
        return (rj_prefetch){.boxes = 1, .next_row = true};
    if (s->plan->count == 0 || s->plan->loops[0].in != 1 || rj_walks_columns(s) ||
        (has_rows ? s->panel.reduced == 1 : s->is_memory_bound))
        return (rj_prefetch){0};
    return (rj_prefetch){
        .boxes = 1, .step_bytes = rj_panel_bytes(s), .near_bytes = s->tuning->prefetch_bytes / 2};
}

/* The hardware follows this many long runs at once. */
static bool reads_few_long_runs(const rj_reduce_schedule *s) {
    enum { FEW_RUNS = 16 };
    const rj_loop *across = &s->plan->loops[s->strip_loop];
    return s->block_steps <= FEW_RUNS * rj_run_steps(s) &&
           across->extent * across->in * rj_dtypes[s->plan->recipe.dtype].bytes >=
               RJ_LONG_ROW_BYTES;
}

void rj_choose_prefetch(rj_reduce_schedule *s) {
    if (s->streams > 1 || s->panel.streams > 1)
        return;
    if (s->variant && s->numerics.tallies) {
        s->prefetch = run_ahead(s);
        return;
    }
    if (rj_input_bytes(s->plan) <= s->tuning->cached_bytes || !s->numerics.tallies)
        return;
    const rj_prefetch cursor = follow_boxes(s);
    /* The hardware alone serves reads in order better, unless arithmetic keeps it waiting. */
    const bool pays = rj_transposes(s) ? true
                      : rj_walks_columns(s)
                          ? !reads_few_long_runs(s)
                          : cursor.near_bytes && !(s->is_memory_bound && reads_in_order(s));
    if (pays)
        s->prefetch = cursor;
}
