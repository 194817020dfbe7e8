/* Whether to prefetch, how far ahead, and in which order. */
#include "shape/schedule/reduce/prefetch.h"

#include "shape/base/arith.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/transpose.h"

enum {
    /* A gap this small is cheaper to fetch than to skip. */
    SMALL_GAP = 2 * RJ_LINE_BYTES,
    /* Beyond this, a step's prefetches would be more code than the step. */
    MAX_STEP_BYTES = 32 * RJ_LINE_BYTES,
    /* What is fetched into L1 must not be pushed out before it is read. */
    HALF_OF_L1 = 16 << 10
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
    const int bytes = rj_stride_bytes(&s->plan->recipe, RJ_OPERAND_DATA);
    const int stepping = rj_stepping_loop(s, 0);
    int64_t span = bytes;
    for (int i = 0; i < s->plan->loop_count && span < LONG_STREAM_BYTES; i++) {
        const rj_loop *loop = &s->plan->loops[i];
        const bool splits_stream =
            rj_is_reduced(loop) ? i > s->strip_loop : i > stepping && s->panel.lanes[i] > 1;
        /* As in a batch norm, a group may leave each row before the hardware is up to speed. */
        const bool jumps = i == s->strip_loop && rj_stepping_loop(s, i) != RJ_NO_LOOP &&
                           stepping == 0 && span <= HALF_OF_L1;
        if (splits_stream || jumps || loop->in * bytes > span + SMALL_GAP)
            return false;
        span += (loop->extent - 1) * loop->in * bytes;
    }
    return true;
}

/* A cursor can follow a box that is one run, or evenly spaced runs. Any other gets none. */
static rj_prefetch follow_boxes(const rj_reduce_schedule *s) {
    const int bytes = rj_stride_bytes(&s->plan->recipe, RJ_OPERAND_DATA);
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
    return (rj_prefetch){RJ_FETCH_LATER_BOX,
                         .level = 2,
                         .ahead = rj_ceil_div(s->tuning->prefetch_bytes, box_bytes),
                         .step_bytes = step_bytes,
                         .run_steps = pitch ? run_steps : 0,
                         .pitch = pitch};
}

/* The cursor must be a whole group ahead if a group reads rows side by side. */
static rj_prefetch follow_groups(const rj_reduce_schedule *s) {
    const rj_prefetch box = follow_boxes(s);
    const bool has_rows = s->panel.kept > 1 && s->strip_loop != RJ_NO_LOOP;
    const int64_t ahead =
        rj_max(has_rows ? s->block_steps * box.step_bytes : 0, s->tuning->prefetch_bytes);
    if (!box.kind || box.pitch || ahead > HALF_OF_L1 ||
        rj_stepping_loop(s, s->strip_loop) != RJ_NO_LOOP)
        return (rj_prefetch){0};
    return (rj_prefetch){RJ_FETCH_NEXT_GROUPS, .level = 1, .ahead = ahead,
                         .step_bytes = box.step_bytes};
}

static rj_prefetch follow_runs(const rj_reduce_schedule *s, int64_t runs) {
    enum { LEAST_AHEAD = 1 << 10 };
    if (!rj_prefetches_runs(s->tuning) || rj_panel_bytes(s) > MAX_STEP_BYTES)
        return (rj_prefetch){0};
    return (rj_prefetch){RJ_FETCH_ALONG_RUNS, .level = 1,
                         .ahead = rj_max(s->tuning->prefetch_bytes / runs, LEAST_AHEAD)};
}

/* Rows are read side by side to share a mask or weights, even where the hardware would rather
 * follow one. */
static rj_prefetch follow_sharing_rows(const rj_reduce_schedule *s) {
    return (rj_prefetch){RJ_FETCH_ALONG_RUNS, .level = 2, .ahead = s->tuning->prefetch_bytes / 4};
}

static int64_t least_row_bytes(const rj_reduce_schedule *s) {
    return rj_least_extent(s, 0) * rj_stride_bytes(&s->plan->recipe, RJ_OPERAND_DATA);
}

/* The hardware catches up with an exact plan's rows if they are very long. */
static bool has_long_sharing_rows(const rj_reduce_schedule *s) {
    const rj_loop *inner = s->plan->loops;
    return rj_input_count(&s->plan->recipe) > 1 && rj_is_reduced(inner) && inner->in == 1 &&
           s->panel.kept > s->panel.streams && least_row_bytes(s) >= RJ_LONG_ROW_BYTES &&
           (s->variant || least_row_bytes(s) <= 8 * RJ_LONG_ROW_BYTES);
}

static rj_prefetch follow_rows(const rj_reduce_schedule *s) {
    const int along = rj_stepping_loop(s, 0);
    const int across = along == RJ_NO_LOOP ? RJ_NO_LOOP : rj_stepping_loop(s, along + 1);
    if (across == RJ_NO_LOOP || rj_panel_bytes(s) > MAX_STEP_BYTES)
        return (rj_prefetch){0};
    const int64_t row_bytes = rj_panels_along(s->plan, &s->panel, along) * rj_panel_bytes(s);
    if (row_bytes > HALF_OF_L1)
        return follow_runs(s, s->panel.kept);
    /* A fetch into L1 holds one of its few buffers until memory answers, so long rows go to L2. */
    return (rj_prefetch){RJ_FETCH_NEXT_ROW, .level = row_bytes > RJ_LONG_ROW_BYTES ? 2 : 1,
                         .row_loop = across};
}

/* The runs that a group visits in a block. */
static int64_t column_runs(const rj_reduce_schedule *s) {
    int64_t runs = rj_ceil_div(s->block_steps, rj_run_steps(s));
    for (int i = s->strip_loop; i < s->plan->loop_count; i++)
        runs *= rj_is_reduced(&s->plan->loops[i]) ? s->panel.lanes[i] : 1;
    return runs;
}

/* The hardware follows a few long runs at once. Beyond L2, each step must go on to the next of
 * them. */
static bool walks_few_long_runs(const rj_reduce_schedule *s) {
    enum { FEW_RUNS = 16 };
    const int few = rj_prefetches_runs(s->tuning) && s->blocks == 1 ? 2 * FEW_RUNS : FEW_RUNS;
    return rj_loop_bytes(s->plan, s->strip_loop) >= RJ_LONG_ROW_BYTES && column_runs(s) <= few &&
           (rj_run_steps(s) == 1 || rj_prefetches_runs(s->tuning) || !rj_outgrows_l2(s));
}

static rj_prefetch for_exact_plan(const rj_reduce_schedule *s) {
    if (rj_transposes(s))
        return follow_boxes(s);
    if (rj_walks_columns(s))
        return walks_few_long_runs(s) ? follow_runs(s, column_runs(s)) : follow_boxes(s);
    if (s->hardware_keeps_up && reads_in_order(s))
        return (rj_prefetch){0};
    rj_prefetch found = follow_groups(s);
    if (!found.kind)
        found = follow_rows(s);
    return found.kind ? found : follow_runs(s, s->panel.kept);
}

/* Unless its rows are known, a variant cannot tell where its next box lies, but mostly that is
 * further along in memory. So each group starts a cursor a little past its own rows. */
static rj_prefetch for_variant(const rj_reduce_schedule *s) {
    const rj_loop *loops = s->plan->loops;
    if (s->block_loop < s->plan->loop_count && rj_walks_columns(s) &&
        s->strip_loop < s->block_loop && rj_narrow_row_bytes(s->plan))
        return follow_boxes(s);
    if (s->plan->loop_count > 1 && rj_is_reduced(&loops[0]) && loops[0].in == 1 &&
        rj_is_reduced(&loops[1]) && s->panel.reduced > 1)
        return (rj_prefetch){RJ_FETCH_NEXT_ROW, .level = 2, .row_loop = 1,
                             .ahead = s->panel.kept > 1 ? s->tuning->prefetch_bytes / 2 : 0};
    if (rj_is_stack_with_sides(s->plan) && rj_walks_columns(s))
        return (rj_prefetch){RJ_FETCH_ALONG_RUNS, .level = 2,
                             .ahead = s->tuning->prefetch_bytes / 8};
    if (loops[0].in != 1 || rj_walks_columns(s) ||
        (s->panel.rows.in ? s->panel.reduced == 1 : s->hardware_keeps_up))
        return (rj_prefetch){0};
    return (rj_prefetch){RJ_FETCH_NEXT_GROUPS, .level = 1, .ahead = s->tuning->prefetch_bytes / 2,
                         .step_bytes = rj_panel_bytes(s)};
}

static bool reads_beyond_cache(const rj_reduce_schedule *s) {
    return s->numerics.tallies && s->plan->count > 0 &&
           (s->variant || rj_input_bytes(s->plan) > s->tuning->cached_bytes);
}

static bool previews_rows(const rj_reduce_schedule *s) {
    return rj_keeps(&s->numerics, RJ_TALLY_PARTITION) && rj_is_reduced(&s->plan->loops[0]) &&
           rj_panel_bytes(s) <= MAX_STEP_BYTES;
}

void rj_choose_prefetch(rj_reduce_schedule *s) {
    const int streams = s->streams * s->panel.streams;
    s->prefetch = !reads_beyond_cache(s)     ? (rj_prefetch){0}
                  : previews_rows(s)         ? (rj_prefetch){RJ_FETCH_NEXT_BOX, .level = 2}
                  : has_long_sharing_rows(s) ? follow_sharing_rows(s)
                  : streams > 1              ? follow_runs(s, streams)
                  : s->variant               ? for_variant(s)
                                             : for_exact_plan(s);
}

bool rj_waits_for_memory(const rj_reduce_schedule *s) {
    if (s->variant || !rj_outgrows_l2(s) || s->prefetch.kind || s->streams * s->panel.streams > 1)
        return false;
    return rj_walks_columns(s) ? !walks_few_long_runs(s) : !reads_in_order(s);
}
