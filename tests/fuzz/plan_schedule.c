#include "shape/base/dtype.h"
#include "shape/schedule/normalize/arrays.h"
#include "shape/schedule/reduce/loads.h"
#include "shape/schedule/reduce/measure.h"
#include "tests/fuzz/plan.h"

#include <math.h>

/* The loads stay inside the panel's span, and each lane gets its element. */
static void check_loads(const rj_gather *gather, const rj_windows *windows,
                        const rj_tuning *tuning) {
    REQUIRE(gather->width * gather->element_bytes <= tuning->vector_bytes);
    for (int i = 0; i < windows->count; i++)
        REQUIRE(windows->starts[i] >= gather->low &&
                windows->starts[i] + (windows->length - 1) <= gather->high);
    for (int lane = 0; lane < gather->width; lane++) {
        const int pick = windows->picks[lane];
        REQUIRE(pick >= 0 && pick < windows->count * windows->length);
        REQUIRE(windows->starts[pick / windows->length] + pick % windows->length ==
                gather->offsets[lane]);
    }
}

static void check_panel(const rj_plan *plan, const rj_tuning *tuning,
                        const rj_reduce_schedule *schedule) {
    int kept = 1;
    int reduced = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        REQUIRE(schedule->panel.lanes[i] >= 1 && schedule->panel.lanes[i] <= plan->loops[i].extent);
        *(rj_is_reduced(&plan->loops[i]) ? &reduced : &kept) *= schedule->panel.lanes[i];
    }
    REQUIRE(kept == schedule->panel.kept && reduced == schedule->panel.reduced);
    REQUIRE(schedule->chains.lanes == kept * reduced && schedule->chains.lanes <= RJ_MAX_LANES);
    REQUIRE(schedule->chains.vectors <= RJ_MAX_CHAINS);
    rj_lanes lanes;
    rj_panel_lanes(plan, &schedule->panel, &lanes);
    RJ_EACH_OPERAND(operand, &plan->recipe)
        for (int vector = 0; vector < schedule->chains.vectors; vector++) {
            const rj_gather gather =
                rj_gather_vector(&plan->recipe, operand, &lanes, schedule->chains, vector);
            const rj_windows windows =
                rj_windows_of(schedule, operand, &lanes, schedule->chains, vector);
            check_loads(&gather, &windows, tuning);
        }
}

static void check_nest(const rj_plan *plan, const rj_tuning *tuning,
                       const rj_reduce_schedule *schedule) {
    check_panel(plan, tuning, schedule);
    const int64_t parked_bytes = schedule->parks
                                     ? rj_strip_cells(schedule) * schedule->cells.width *
                                           schedule->tally_cost.accumulator_bytes
                                     : 0;
    REQUIRE(2 * schedule->strip_state_bytes + parked_bytes <=
            RJ_STRIP_BYTES + 2 * RJ_STATE_ALIGNMENT);
    const int64_t groups = rj_group_count(schedule);
    REQUIRE(schedule->units <= groups && schedule->units * schedule->strip_groups >= groups);
    REQUIRE(plan->count == 0 ||
            schedule->blocks * schedule->block_steps >= rj_slice_steps(schedule));
    REQUIRE(schedule->block_steps <= schedule->numerics.max_steps);
    REQUIRE(schedule->chunks <= schedule->blocks && isfinite(schedule->cycles));
    REQUIRE(schedule->prefetch.ahead >= 0 && schedule->prefetch.step_bytes >= 0);
}

/* Each array on the stack may have a few slots to spare, and end within a line. */
static void check_write(const rj_schedule *schedule) {
    enum { SPARE_BYTES = 6 << 10 };
    const rj_normalize_schedule *s = &schedule->normalize;
    const rj_reduce_schedule *reduce = &schedule->reduce;
    const int64_t held =
        s->strip_slots * reduce->revisit.factor_bytes + s->terms * s->real_bits / 8;
    REQUIRE(held + 2 * reduce->strip_state_bytes <= RJ_STRIP_BYTES + SPARE_BYTES);
    REQUIRE(s->panel.vectors.vectors <= RJ_MAX_WRITE_VECTORS);
    for (int i = 0; i < s->plan->loop_count; i++)
        REQUIRE(s->panel.lanes[i] == 1 ||
                s->panel.lanes[i] <= (rj_is_reduced(&s->plan->loops[i]) ? rj_least_extent(reduce, i)
                                                                        : reduce->panel.lanes[i]));
    for (int lane = 0; lane < s->panel.vectors.lanes; lane++)
        REQUIRE(rj_write_offset(s, &s->panel, RJ_ARRAY_FACTORS, lane) < reduce->panel.kept);
}

static void check_selection(const rj_schedule *schedule) {
    const rj_select_schedule *s = &schedule->select;
    const int64_t row_bytes = s->lanes * s->key_bits / 8;
    REQUIRE(row_bytes <= RJ_MAX_VECTOR_BYTES && s->tile <= RJ_MAX_TILE);
    REQUIRE(s->slices == 1 ||
            (schedule->variant ? schedule->variant->least[s->kept_loop]
                               : schedule->plan->loops[s->kept_loop].extent) >= s->slices);
    if (s->is_network)
        REQUIRE(s->most_count * row_bytes <= RJ_STACK_KEY_BYTES);
    else
        REQUIRE(s->batch_groups * s->slices <= RJ_MAX_BATCH_SLICES && (s->may_hold || s->may_sift));
}

static void check_stores(const rj_plan *plan, const rj_tuning *tuning, const rj_copy_nest *nest) {
    const rj_copy_panel *panel = &nest->panel;
    REQUIRE(panel->store_count >= 1 && panel->store_count <= RJ_MAX_STORES);
    REQUIRE(panel->store_count * panel->width >= panel->elements);
    for (int i = 0; i < panel->store_count; i++) {
        REQUIRE(panel->stores[i].first + panel->width <= panel->elements);
        const rj_gather gather = rj_copy_panel_gather(panel, plan, i);
        check_loads(&gather, &nest->loads[i], tuning);
    }
}

static void check_stages(const rj_tuning *tuning, const rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->nest.panel;
    const int buffer_bytes = panel->staging.buffer_bytes;
    REQUIRE(buffer_bytes > 0 && buffer_bytes <= RJ_STRIP_BYTES);
    for (int stage = rj_first_stage(panel); stage < RJ_COPY_STAGES; stage++) {
        const rj_plan *part = &schedule->stage_plans[stage];
        REQUIRE(part->outputs ==
                (stage == RJ_COPY_WRITE ? panel->elements : buffer_bytes / panel->element_bytes));
        check_stores(part, tuning, &schedule->stage_nests[stage]);
    }
}

static void check_copying(const rj_plan *plan, const rj_tuning *tuning,
                          const rj_copy_schedule *schedule) {
    const rj_copy_nest *nest = &schedule->nest;
    const rj_copy_panel *panel = &nest->panel;
    int64_t elements = 1;
    int64_t units = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_copy_cut *cut = &nest->cuts[i];
        REQUIRE(panel->extents[i] >= 1 && cut->block >= panel->extents[i] && cut->blocks >= 1);
        REQUIRE(rj_copy_last_block(&plan->loops[i], cut) >= panel->extents[i]);
        elements *= panel->extents[i];
        units *= cut->blocks;
    }
    REQUIRE(elements == panel->elements && units == nest->units && isfinite(schedule->cycles));
    if (panel->is_staged)
        check_stages(tuning, schedule);
    else
        check_stores(plan, tuning, nest);
}

void check_schedule(const rj_plan *plan, const rj_tuning *tuning) {
    rj_schedule schedule;
    rj_schedule_make(plan, tuning, &schedule);
    const bool writes =
        plan->outputs > 0 && (plan->count > 0 || !rj_only_marks_kept(&plan->recipe));
    REQUIRE((schedule.units > 0) == writes && schedule.units <= plan->outputs);
    REQUIRE(schedule.chunks >= 1 && schedule.chunks <= RJ_MAX_CHUNKS && schedule.max_threads >= 1);
    if (!writes)
        return;
    REQUIRE(schedule.max_threads <= schedule.units * schedule.chunks);
    if (schedule.form == RJ_FORM_COPY)
        check_copying(plan, schedule.tuning, &schedule.copy);
    else if (rj_selects(&plan->recipe))
        check_selection(&schedule);
    else if (rj_is_elementwise(&plan->recipe))
        REQUIRE(schedule.reduce.cells.width <= plan->outputs);
    else
        check_nest(schedule.reduce.plan, schedule.tuning, &schedule.reduce);
    if (plan->recipe.norm)
        check_write(&schedule);
}

void check_variant(const rj_schedule *schedule) {
    const rj_plan *plan = schedule->plan;
    REQUIRE(isfinite(schedule->cycles));
    if (plan->recipe.norm)
        check_write(schedule);
    if (rj_selects(&plan->recipe)) {
        check_selection(schedule);
    } else if (plan->recipe.work != RJ_WORK_COPY) {
        check_panel(schedule->reduce.plan, schedule->tuning, &schedule->reduce);
        REQUIRE(schedule->reduce.block_steps <= schedule->reduce.numerics.max_steps);
    } else if (schedule->copy.nest.panel.is_staged) {
        check_stages(schedule->tuning, &schedule->copy);
    } else {
        check_stores(plan, schedule->tuning, &schedule->copy.nest);
    }
}
