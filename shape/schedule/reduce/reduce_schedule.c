#include "shape/schedule/reduce/reduce_schedule.h"

#include "shape/base/arith.h"
#include "shape/plan/state_layout.h"
#include "shape/schedule/reduce/accuracy.h"
#include "shape/schedule/reduce/blocks.h"
#include "shape/schedule/reduce/prefetch.h"
#include "shape/schedule/reduce/search.h"
#include "shape/schedule/reduce/share.h"

#include <math.h>

/* Arithmetic of up to this many times memory's time barely holds the loads back. */
static const double light_work = 1.3;

/* Unoptimised code is at worst a few times slower, so this costs a few percent. */
static bool is_seldom(const rj_plan *plan, const rj_reduce_schedule *schedule,
                      const rj_work_sum *work, int64_t times) {
    enum { CELL_CYCLES = 4, SHARE = 25 };
    const double cells =
        (double)rj_panel_count(plan, &schedule->panel, false) * schedule->cells.vectors;
    const double each = rj_work_at(work, 1, RJ_MAX_VECTOR_BYTES) + CELL_CYCLES;
    return cells * (double)times * each * SHARE < schedule->cycles;
}

void rj_schedule_reduction(const rj_plan *plan, const rj_tuning *tuning,
                           rj_reduce_schedule *schedule) {
    *schedule = (rj_reduce_schedule){0};
    rj_numerics_make(plan, &schedule->numerics);
    schedule->tally_cost = rj_tally_cost_of(&schedule->numerics);
    schedule->stops_early = rj_may_stop_early(plan, &schedule->numerics);
    rj_search_panel(plan, tuning, schedule);
    const double memory_cycles = rj_input_bytes(plan) / RJ_BYTES_PER_CYCLE;
    const bool is_light = schedule->cycles < light_work * memory_cycles;
    schedule->cycles = fmax(schedule->cycles, memory_cycles);
    rj_share_among_threads(plan, schedule);
    if (rj_input_bytes(plan) > RJ_CACHED_BYTES && schedule->numerics.tallies)
        schedule->prefetch = rj_choose_prefetch(plan, schedule, is_light);
    schedule->merges_seldom =
        is_seldom(plan, schedule, &schedule->tally_cost.merge, schedule->blocks);
    schedule->finishes_seldom = is_seldom(plan, schedule, &schedule->tally_cost.finish, 1);
    rj_choose_accuracy(plan, schedule);
}

void rj_schedule_elementwise(const rj_plan *plan, const rj_tuning *tuning,
                             rj_reduce_schedule *schedule) {
    const int64_t lanes = rj_min(tuning->vector_bytes / (int)sizeof(double), RJ_STATE_LANES);
    const int width = (int)rj_floor_pow2(rj_min(plan->outputs, lanes));
    *schedule = (rj_reduce_schedule){
        .cells = rj_pack_lanes(width, width), .compensates = true, .state_bits = 64};
    rj_numerics_make(plan, &schedule->numerics);
}
