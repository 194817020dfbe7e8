#include "shape/schedule/reduce/prefetch.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/blocks.h"

enum {
    /* A gap this small is cheaper to fetch than to skip. */
    SMALL_GAP = 2 * RJ_LINE_BYTES,
    /* Beyond this, a step's prefetches would be more code than the step. */
    MAX_STEP_BYTES = 32 * RJ_LINE_BYTES
};

/* The elements that a box covers along a loop. */
static int64_t box_extent(const rj_plan *plan, const rj_reduce_schedule *schedule, int i) {
    const int64_t extent = plan->loops[i].extent;
    const bool reduced = rj_is_reduced(&plan->loops[i]);
    const int cut = reduced ? schedule->block_loop : schedule->strip_loop;
    if (i != cut)
        return i < cut ? extent : 1;
    return rj_min(extent, (reduced ? schedule->slab_steps : schedule->strip_groups) *
                              schedule->panel.lanes[i]);
}

/* Whether the schedule reads one stream from front to back. */
static bool reads_in_order(const rj_plan *plan, const rj_reduce_schedule *schedule) {
    enum { LONG_STREAM_BYTES = 256 << 10 };
    const int bytes = rj_dtypes[plan->recipe.dtype].bytes;
    const int stepping = rj_stepping_loop(plan, &schedule->panel, 0);
    int64_t span = bytes;
    for (int i = 0; i < plan->loop_count && span < LONG_STREAM_BYTES; i++) {
        const rj_loop *loop = &plan->loops[i];
        const bool splits_stream = rj_is_reduced(loop)
                                       ? i > schedule->strip_loop
                                       : i > stepping && schedule->panel.lanes[i] > 1;
        if (splits_stream || loop->in * bytes > span + SMALL_GAP)
            return false;
        span += (loop->extent - 1) * loop->in * bytes;
    }
    return true;
}

/* Where groups follow one another in memory, the cursor can stay close and fetch into L1, which
 * draws a third more from memory. It must be a whole group ahead if a group reads rows side by
 * side. */
static int64_t near_bytes(const rj_plan *plan, const rj_reduce_schedule *schedule,
                          int64_t step_bytes) {
    enum { HALF_OF_L1 = 16 << 10 };
    const bool has_rows = schedule->panel.kept > 1 && schedule->strip_loop != RJ_NO_LOOP;
    const int64_t bytes =
        rj_max(has_rows ? schedule->block_steps * step_bytes : 0, RJ_PREFETCH_BYTES);
    const bool follow =
        rj_stepping_loop(plan, &schedule->panel, schedule->strip_loop) == RJ_NO_LOOP;
    return follow && bytes <= HALF_OF_L1 ? bytes : 0;
}

rj_prefetch rj_choose_prefetch(const rj_plan *plan, const rj_reduce_schedule *schedule,
                               bool is_light) {
    /* The hardware alone serves such a stream better, unless arithmetic keeps it waiting. */
    if (is_light && !rj_walks_columns(plan, schedule) && reads_in_order(plan, schedule))
        return (rj_prefetch){0};
    const int bytes = rj_dtypes[plan->recipe.dtype].bytes;
    const int64_t box_bytes =
        schedule->strip_groups * schedule->block_steps * rj_panel_bytes(plan, schedule);
    const rj_prefetch by_panels = {.boxes = rj_ceil_div(RJ_PREFETCH_BYTES, box_bytes)};

    int64_t run_bytes = bytes;
    int64_t run_steps = 1;
    int64_t pitch = 0;
    for (int i = 0; i < plan->loop_count; i++) {
        const int64_t extent = box_extent(plan, schedule, i);
        const int64_t stride = plan->loops[i].in * bytes;
        const int lanes = schedule->panel.lanes[i];
        if (extent == 1)
            continue;
        if (pitch || (stride > run_bytes + SMALL_GAP && lanes > 1))
            return by_panels;
        if (stride > run_bytes + SMALL_GAP) {
            pitch = stride;
            continue;
        }
        run_bytes += (extent - 1) * stride;
        run_steps *= rj_is_reduced(&plan->loops[i]) ? extent / lanes : rj_ceil_div(extent, lanes);
    }
    const int64_t step_bytes = rj_ceil_div(run_bytes, run_steps);
    if (step_bytes > MAX_STEP_BYTES)
        return by_panels;
    return (rj_prefetch){by_panels.boxes, step_bytes, pitch ? run_steps : 0, pitch,
                         pitch ? 0 : near_bytes(plan, schedule, step_bytes)};
}
