/* The decisions of scheduling a copy, in order. */
#include "shape/schedule/copy/scheduler.h"

#include "shape/schedule/copy/memory.h"
#include "shape/schedule/copy/order.h"
#include "shape/schedule/copy/staging.h"
#include "shape/schedule/copy/units.h"

#include <math.h>
#include <stdlib.h>

static void choose_loads(const rj_plan *plan, const rj_tuning *tuning, rj_copy_nest *nest) {
    for (int store = 0; store < nest->panel.store_count; store++) {
        const rj_gather gather = rj_copy_panel_gather(&nest->panel, plan, store);
        nest->loads[store] = rj_choose_windows(&gather, tuning);
    }
}

static void schedule_stage(const rj_plan *plan, const rj_tuning *tuning, rj_copy_nest *nest) {
    nest->panel = rj_copy_panel_choose(plan, tuning);
    choose_loads(plan, tuning, nest);
    rj_cut_one_unit(plan, nest);
    rj_order_loops(plan, nest);
    rj_choose_skew(plan, nest);
}

static void schedule_stages(const rj_plan *plan, const rj_tuning *tuning,
                            rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->nest.panel;
    for (rj_copy_stage stage = rj_first_stage(panel); panel->is_staged && stage < RJ_COPY_STAGES;
         stage++) {
        schedule->stage_plans[stage] = rj_copy_stage_plan(plan, panel, stage);
        schedule_stage(&schedule->stage_plans[stage], tuning, &schedule->stage_nests[stage]);
    }
}

static double estimate_cycles(const rj_plan *plan, const rj_tuning *tuning,
                              const rj_copy_nest *nest) {
    const rj_copy_panel *panel = &nest->panel;
    const double cost = panel->store_cost + (nest->hoisted ? 0 : panel->load_cost);
    return (double)plan->outputs * fmax(cost / panel->elements / tuning->ops_per_cycle,
                                        (double)panel->element_bytes / tuning->bytes_per_cycle);
}

void rj_schedule_copy(const rj_plan *plan, const rj_tuning *tuning, rj_copy_schedule *schedule) {
    const rj_copy_panel direct = rj_copy_panel_choose(plan, tuning);
    *schedule = (rj_copy_schedule){.nest.panel = rj_copy_stage_panel(plan, tuning, &direct)};
    rj_copy_nest *nest = &schedule->nest;

    choose_loads(plan, tuning, nest);
    rj_cut_units(plan, nest);
    rj_order_loops(plan, nest);
    rj_choose_skew(plan, nest);
    rj_choose_cache_use(plan, tuning, nest);
    schedule_stages(plan, tuning, schedule);
    schedule->cycles = estimate_cycles(plan, tuning, nest);
}

/* The loops along which a variant's panel may lie: those up to the first unknown, as far as every
 * call has them. */
static rj_plan known_loops(const rj_variant *variant) {
    rj_plan known = {.recipe = variant->typical.recipe, .outputs = 1};
    for (int i = 0; i < variant->typical.loop_count; i++) {
        const rj_loop_unknowns unknowns = rj_unknowns_of(&variant->typical, i);
        rj_loop loop = variant->typical.loops[i];
        loop.extent = variant->least[i];
        if (unknowns.in || unknowns.out || loop.extent == 1 || llabs(loop.in) > INT32_MAX ||
            loop.out < 0)
            break;
        known.loops[known.loop_count++] = loop;
        known.outputs *= loop.extent;
        if (unknowns.extent)
            break;
    }
    return known;
}

void rj_schedule_copy_variant(const rj_variant *variant, const rj_tuning *tuning,
                              rj_copy_schedule *schedule) {
    const rj_plan *plan = &variant->typical;
    const rj_plan known = known_loops(variant);
    *schedule = (rj_copy_schedule){.nest.panel = rj_copy_panel_choose(&known, tuning)};
    rj_copy_nest *nest = &schedule->nest;
    choose_loads(plan, tuning, nest);
    rj_leave_units_to_calls(plan, nest);
    rj_order_loops(plan, nest);
    rj_choose_skew(plan, nest);
    schedule->cycles = estimate_cycles(plan, tuning, nest);
}
