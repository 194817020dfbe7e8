#include "shape/nest.h"

#include "shape/arith.h"
#include "shape/blocks.h"
#include "shape/guard.h"
#include "shape/lookahead.h"
#include "shape/search.h"
#include "shape/share.h"
#include "shape/states.h"

#include <math.h>

/* Arithmetic of up to this many times memory's time barely holds the loads back. */
static const double light_work = 1.3;

/* Unoptimised code is at worst a few times slower, so this costs a few percent. */
static bool is_seldom(const rj_plan *plan, const rj_nest *nest, const rj_work_sum *work,
                      int64_t times) {
    enum { CELL_CYCLES = 4, SHARE = 25 };
    const double cells = (double)rj_tile_count(plan, &nest->tile, false) * nest->cells.vectors;
    const double each = rj_work_at(work, 1, RJ_MAX_VECTOR_BYTES) + CELL_CYCLES;
    return cells * (double)times * each * SHARE < nest->cycles;
}

void rj_nest_make(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest) {
    *nest = (rj_nest){0};
    rj_method_make(plan, &nest->method);
    nest->effort = rj_effort_of(&nest->method);
    nest->stops_early = rj_may_stop_early(plan, &nest->method);
    rj_search_tile(plan, tuning, nest);
    const double memory_cycles = rj_input_bytes(plan) / RJ_BYTES_PER_CYCLE;
    const bool is_light = nest->cycles < light_work * memory_cycles;
    nest->cycles = fmax(nest->cycles, memory_cycles);
    rj_nest_share(plan, nest);
    if (rj_input_bytes(plan) > RJ_CACHED_BYTES && nest->method.tallies)
        nest->lookahead = rj_plan_lookahead(plan, nest, is_light);
    nest->merges_seldom = is_seldom(plan, nest, &nest->effort.merge, nest->blocks);
    nest->finishes_seldom = is_seldom(plan, nest, &nest->effort.finish, 1);
    rj_nest_guard(plan, nest);
}

void rj_nest_make_elementwise(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest) {
    const int64_t lanes = rj_min(tuning->vector_bytes / (int)sizeof(double), RJ_STATE_LANES);
    const int width = (int)rj_floor_pow2(rj_min(plan->outputs, lanes));
    *nest = (rj_nest){.cells = rj_spread_over(width, width), .compensates = true, .state_bits = 64};
    rj_method_make(plan, &nest->method);
}
