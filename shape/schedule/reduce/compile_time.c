/* Finds the code that runs too seldom to be optimised, or to be written out for each cell. */
#include "shape/schedule/reduce/compile_time.h"

#include "shape/schedule/reduce/measure.h"

/* Whether `work`, done `times` for each cell, takes under 1/25 of the kernel's time. Unoptimised
 * code is at worst a few times slower, so leaving it so costs a few percent. */
static bool is_seldom(const rj_reduce_schedule *s, const rj_work_sum *work, int64_t times) {
    enum { CELL_CYCLES = 4, SHARE = 25 };
    const double cells = (double)rj_group_count(s) * s->cells.vectors;
    const double each = rj_work_at(work, 1, RJ_MAX_VECTOR_BYTES) + CELL_CYCLES;
    return cells * (double)times * each * SHARE < s->cycles;
}

/* Then every cell stores by the same pattern. */
static bool outputs_are_evenly_spaced(const rj_lanes *kept) {
    for (int lane = 2; lane < kept->count; lane++)
        if (kept->at[lane].out - kept->at[lane - 1].out != kept->at[1].out)
            return false;
    return true;
}

void rj_save_compile_time(rj_reduce_schedule *s) {
    s->merges_seldom = !s->variant && is_seldom(s, &s->tally_cost.merge, s->blocks);
    s->finishes_seldom = !s->variant && is_seldom(s, &s->tally_cost.finish, 1);
    s->finishes_by_cell = s->cells.vectors > 1 && outputs_are_evenly_spaced(&s->kept) &&
                          !s->panel.rows.out && !s->panel.rows.repeats;
}
