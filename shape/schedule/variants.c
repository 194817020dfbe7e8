/* The ranges of the two loops, and the walk through them. */
#include "shape/schedule/variants.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/streams.h"

#include <string.h>

/* Rows that are long enough to be read one by one; rows that fill a small vector, and are read side
 * by side; and rows that are read an element at a time. If the loop lies further out, few steps
 * make one block, and many make streams or have lanes along them. */
static rj_ranges ranges_in_cache(const rj_plan *plan) {
    enum {
        SMALL_VECTOR_BYTES = 32,
        MOST_LANES = 16,
        MANY_ROWS = 12,
        MANY_FRAMES = 48,
        MANY_NARROW_ROWS = 128
    };
    const int loop = rj_first_unknown_loop(plan, true);
    const int bytes = rj_dtypes[plan->recipe.dtype].bytes;
    if (loop < 0)
        return (rj_ranges){loop, 1, {1}};
    if (rj_is_stack_with_sides(plan))
        return (rj_ranges){loop, 2, {MANY_FRAMES, 1}};
    if (loop > 0)
        return (rj_ranges){loop, 2, {rj_narrow_row_bytes(plan) ? MANY_NARROW_ROWS : MANY_ROWS, 1}};
    return (rj_ranges){
        loop, 3, {RJ_LONG_ROW_BYTES / bytes, rj_min(SMALL_VECTOR_BYTES / bytes, MOST_LANES), 1}};
}

/* A normalisation writes a row in vectors that are no longer than its range's least, and keeps room
 * for the terms of the longest. So its ranges are narrower. */
static rj_ranges ranges_to_normalize(const rj_plan *plan) {
    enum { MANY_ROWS = 48 };
    const int loop = rj_first_unknown_loop(plan, true);
    if (loop < 0)
        return (rj_ranges){loop, 1, {1}};
    if (loop > 0)
        return (rj_ranges){loop, 3, {MANY_ROWS * MANY_ROWS, MANY_ROWS, 1}};
    return (rj_ranges){loop, 6, {4096, 1024, 128, 32, 8, 1}};
}

/* Before a reduction's comes a range for runs that are long enough to be read in streams. */
static rj_ranges reduced_ranges(const rj_plan *plan, const rj_tuning *tuning) {
    if (plan->recipe.work == RJ_WORK_NORMALIZE)
        return ranges_to_normalize(plan);
    rj_ranges ranges = ranges_in_cache(plan);
    if (ranges.loop < 0 || (ranges.loop > 0 && !rj_narrow_row_bytes(plan)))
        return ranges;
    const int64_t least = rj_streamed_extent(plan, tuning, ranges.loop);
    if (least > ranges.least[0]) {
        memmove(ranges.least + 1, ranges.least, (size_t)ranges.count++ * sizeof least);
        ranges.least[0] = least;
    }
    return ranges;
}

/* Whether the slices along the loop have the same mask, or the same weights. */
static bool share_a_side(const rj_plan *plan, int loop) {
    RJ_EACH_SIDE(side, &plan->recipe)
        if (plan->loops[loop].sides[side] == 0)
            return true;
    return false;
}

static rj_ranges kept_ranges(const rj_plan *plan, const rj_tuning *tuning) {
    enum { WIDE_VECTORS = 4, SMALL_VECTOR_BYTES = 16, FEWEST_LANES = 4, MANY_GROUPS = 32 };
    const int loop = rj_first_unknown_loop(plan, false);
    const int bytes = rj_dtypes[plan->recipe.dtype].bytes;
    if (loop < 0 || plan->recipe.role == RJ_ROLE_MERGE)
        return (rj_ranges){loop, 1, {1}};
    if (plan->recipe.role == RJ_ROLE_FINISH)
        return (rj_ranges){loop, 2, {RJ_STATE_LANES, 1}};
    const int reduced = rj_first_unknown_loop(plan, true);
    /* Even long rows are best read side by side, if one load of a side then serves them all. */
    if (reduced == 0 && plan->recipe.work != RJ_WORK_NORMALIZE && share_a_side(plan, loop))
        return (rj_ranges){loop, 3, {FEWEST_LANES, 2, 1}};
    /* Rows that lie apart, or that are long, gain nothing from lanes at constant offsets. */
    if (plan->flexible.loops[loop].in || (reduced >= 0 && reduced < loop))
        return (rj_ranges){loop, 1, {1}};
    if (loop > 0)
        return (rj_ranges){loop, 2, {MANY_GROUPS, 1}};
    const int64_t narrow =
        plan->recipe.work == RJ_WORK_COPY ? SMALL_VECTOR_BYTES / bytes : 2 * FEWEST_LANES;
    const int64_t wide = rj_max(WIDE_VECTORS * tuning->vector_bytes / bytes, 2 * narrow);
    return (rj_ranges){loop, 3, {wide, narrow, 1}};
}

void rj_variants_begin(const rj_plan *plan, const rj_tuning *tuning, rj_variants *variants) {
    variants->plan = plan;
    variants->tuning = rj_tuning_for_plan(plan, tuning);
    variants->next_way = 0;
    if (rj_selects(&plan->recipe))
        return;
    variants->reduced = reduced_ranges(plan, variants->tuning);
    variants->kept = kept_ranges(plan, variants->tuning);
    variants->next_reduced = variants->next_kept = 0;
}

static void begin_reduced_range(rj_variants *v) {
    const rj_ranges *ranges = &v->reduced;
    const int at = v->next_reduced;
    rj_variant_of_all(v->plan, &v->variant);
    v->most_kept = RJ_MAX_ELEMENTS;
    if (ranges->loop >= 0)
        rj_variant_narrow(v->plan, ranges->loop, ranges->least[at],
                          at > 0 ? ranges->least[at - 1] - 1 : RJ_MAX_ELEMENTS, &v->variant);
}

/* The least extent of the kept loop with which the schedule works. */
static int64_t extent_needed(const rj_schedule *schedule, int loop) {
    const rj_reduce_schedule *reduce = &schedule->reduce;
    if (loop < 0 || schedule->plan->recipe.role == RJ_ROLE_MERGE)
        return 1;
    if (schedule->plan->recipe.work == RJ_WORK_COPY)
        return schedule->copy.nest.panel.extents[loop];
    if (rj_is_elementwise(&schedule->plan->recipe))
        return reduce->cells.width;
    const rj_rows *rows = &reduce->panel.rows;
    return rows->loop == loop && rows->repeats ? 1 : reduce->panel.lanes[loop];
}

static void give_reduced_lanes(const rj_reduce_schedule *reduce, rj_variant *variant) {
    for (int i = 0; i < reduce->plan->loop_count; i++)
        if (rj_is_reduced(&reduce->plan->loops[i]))
            variant->reduced_lanes[i] = reduce->panel.lanes[i];
}

static bool schedule_empty_slices(rj_variants *v, rj_schedule *schedule) {
    if (v->next_reduced++ > v->reduced.count || v->reduced.loop < 0 ||
        v->plan->flexible.refuses_empty || v->plan->recipe.role != RJ_ROLE_WHOLE ||
        rj_only_marks_kept(&v->plan->recipe))
        return false;
    rj_variant_of_all(v->plan, &v->variant);
    v->variant.typical.count = 0;
    rj_schedule_variant(&v->variant, v->tuning, schedule);
    return true;
}

static bool schedule_next(rj_variants *v, rj_schedule *schedule) {
    const rj_flexible *wanted = &v->plan->flexible;
    if (v->plan->count == 0 && rj_only_marks_kept(&v->plan->recipe))
        return false;
    while (v->next_kept == 0 && v->next_reduced < v->reduced.count && wanted->least_reduced &&
           v->reduced.least[v->next_reduced] != wanted->least_reduced)
        v->next_reduced++;
    if (v->next_reduced >= v->reduced.count)
        return !wanted->least_reduced && schedule_empty_slices(v, schedule);
    if (v->next_kept == 0)
        begin_reduced_range(v);
    const int loop = v->kept.loop;
    if (loop >= 0)
        rj_variant_narrow(v->plan, loop, v->kept.least[v->next_kept], v->most_kept, &v->variant);
    rj_schedule_variant(&v->variant, v->tuning, schedule);

    /* The panel may have turned out to need less than the range offered. */
    const int64_t needed = v->plan->outputs > 0 ? extent_needed(schedule, loop) : 1;
    if (loop >= 0)
        v->variant.least[loop] = needed;
    v->most_kept = needed - 1;
    while (v->next_kept < v->kept.count && v->kept.least[v->next_kept] >= needed)
        v->next_kept++;
    if (v->next_kept == v->kept.count) {
        v->next_kept = 0;
        v->next_reduced++;
    } else if (rj_walks_slices(&v->plan->recipe)) {
        give_reduced_lanes(&schedule->reduce, &v->variant);
    }
    return true;
}

static bool schedule_next_way(rj_variants *v, rj_schedule *schedule) {
    const rj_plan *plan = v->plan;
    const rj_select_schedule *select = &schedule->select;
    while (v->next_way < RJ_WAY_END) {
        const rj_select_way way = v->next_way++;
        rj_variant_of_all(plan, &v->variant);
        if ((plan->flexible.only_way && plan->flexible.only_way != (int)way + 1) ||
            !rj_schedule_way(plan, &v->variant, way, v->tuning, schedule))
            continue;
        if (select->slices > 1)
            v->variant.least[select->kept_loop] =
                rj_max(select->slices, v->variant.least[select->kept_loop]);
        if (rj_selection_serves_all(plan, select))
            v->next_way = RJ_WAY_END;
        return true;
    }
    return false;
}

/* A variant that is not wanted is still scheduled, since it may choose the lanes of later ones. */
bool rj_variants_next(rj_variants *v, rj_schedule *schedule) {
    const rj_flexible *wanted = &v->plan->flexible;
    if (rj_selects(&v->plan->recipe))
        return schedule_next_way(v, schedule);
    const int loop = v->kept.loop;
    while (schedule_next(v, schedule))
        if (!wanted->least_kept ||
            (v->variant.most[loop] >= wanted->least_kept &&
             (!wanted->most_kept || v->variant.least[loop] <= wanted->most_kept)))
            return true;
    return false;
}

static int range_of(const rj_ranges *ranges, int64_t extent) {
    int at = 0;
    while (at < ranges->count - 1 && extent < ranges->least[at])
        at++;
    return at;
}

void rj_want_variants_for(const int64_t *extents, const rj_tuning *tuning, rj_plan *plan) {
    if (rj_selects(&plan->recipe)) {
        plan->flexible.only_way = (int32_t)rj_select_way_for(plan, extents, tuning) + 1;
        return;
    }
    tuning = rj_tuning_for_plan(plan, tuning);
    const rj_ranges reduced = reduced_ranges(plan, tuning);
    const rj_ranges kept = kept_ranges(plan, tuning);
    rj_flexible *wanted = &plan->flexible;
    if (reduced.loop >= 0)
        wanted->least_reduced = (int32_t)reduced.least[range_of(&reduced, extents[reduced.loop])];
    if (kept.loop < 0)
        return;
    const int at = range_of(&kept, extents[kept.loop]);
    wanted->least_kept = (int32_t)kept.least[at];
    wanted->most_kept = at > 0 ? (int32_t)kept.least[at - 1] - 1 : 0;
}
