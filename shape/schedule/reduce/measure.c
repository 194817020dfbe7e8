/* Counts the steps, groups and bytes of a schedule. */
#include "shape/schedule/reduce/measure.h"

#include "shape/base/dtype.h"

int rj_stepping_loop(const rj_reduce_schedule *s, int from) {
    for (int i = from; i < s->plan->loop_count; i++)
        if (rj_is_reduced(&s->plan->loops[i]) && s->panel.lanes[i] < s->plan->loops[i].extent)
            return i;
    return RJ_NO_LOOP;
}

static int64_t panel_count(const rj_reduce_schedule *s, bool reduced) {
    int64_t count = 1;
    for (int i = 0; i < s->plan->loop_count; i++)
        if (rj_is_reduced(&s->plan->loops[i]) == reduced)
            count *= rj_panels_along(s->plan, &s->panel, i);
    return count;
}

int64_t rj_group_count(const rj_reduce_schedule *s) {
    return panel_count(s, false);
}

int64_t rj_slice_steps(const rj_reduce_schedule *s) {
    return panel_count(s, true);
}

int64_t rj_run_steps(const rj_reduce_schedule *s) {
    int64_t steps = 1;
    for (int i = 0; i < s->strip_loop; i++)
        steps *= rj_panels_along(s->plan, &s->panel, i);
    return steps;
}

int64_t rj_narrow_row_bytes(const rj_plan *plan) {
    const int bytes = rj_dtypes[plan->recipe.dtype].bytes;
    int64_t elements = 1;
    for (int i = 0; i < plan->loop_count && elements * bytes <= RJ_NARROW_ROW_BYTES; i++) {
        const rj_loop_unknowns unknowns = rj_unknowns_of(plan, i);
        if (unknowns.in || plan->loops[i].in != elements)
            break;
        if (rj_is_reduced(&plan->loops[i]))
            return i > 0 ? elements * bytes : 0;
        if (unknowns.extent)
            break;
        elements *= plan->loops[i].extent;
    }
    return 0;
}

double rj_elements_read(const rj_plan *plan) {
    double count = plan->count > 0;
    for (int i = 0; i < plan->loop_count; i++)
        count *= rj_is_reduced(&plan->loops[i]) ? (double)plan->loops[i].extent : 1;
    return (double)plan->outputs * count;
}

double rj_loop_bytes(const rj_plan *plan, int loop) {
    return (double)plan->loops[loop].extent * (double)plan->loops[loop].in *
           rj_stride_bytes(&plan->recipe, RJ_OPERAND_DATA);
}

double rj_input_bytes(const rj_plan *plan) {
    double bytes = 0;
    RJ_EACH_OPERAND(operand, &plan->recipe) {
        double elements = plan->count > 0;
        for (int i = 0; i < plan->loop_count; i++)
            elements *= rj_stride_of(&plan->loops[i], operand) ? (double)plan->loops[i].extent : 1;
        bytes += elements * rj_element_bytes(&plan->recipe, operand);
    }
    return bytes;
}

bool rj_outgrows_l2(const rj_reduce_schedule *s) {
    return rj_input_bytes(s->plan) > 4.0 * s->tuning->cached_bytes;
}

int64_t rj_panel_bytes(const rj_reduce_schedule *s) {
    return (int64_t)s->chains.lanes * rj_dtypes[s->plan->recipe.dtype].bytes;
}

bool rj_walks_columns(const rj_reduce_schedule *s) {
    /* The hardware's prefetcher follows a run this long by itself. */
    enum { LONG_RUN_BYTES = 8 << 10 };
    return rj_stepping_loop(s, s->strip_loop) != RJ_NO_LOOP &&
           rj_run_steps(s) * rj_panel_bytes(s) < LONG_RUN_BYTES;
}

bool rj_is_stack_with_sides(const rj_plan *plan) {
    return rj_input_count(&plan->recipe) > 1 && plan->loop_count == 2 && plan->loops[0].in == 1 &&
           !rj_is_reduced(&plan->loops[0]) && rj_is_reduced(&plan->loops[1]) &&
           !rj_narrow_row_bytes(plan);
}
